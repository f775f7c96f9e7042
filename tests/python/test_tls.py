"""HTTPS works with a certificate that the system trusts, and with no other."""

import shutil
import ssl
import subprocess
import sys

import pytest
from stand_ins import Iqm

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or not shutil.which("openssl"),
    reason="needs openssl, and a system that takes its certificates from SSL_CERT_FILE",
)


def self_signed(folder, name):
    certificate = folder / f"{name}.pem"
    key = folder / f"{name}.key"
    command = [
        *("openssl", "req", "-x509", "-nodes", "-days", "2", "-subj", f"/CN={name}"),
        *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1"),
        *("-addext", "subjectAltName=IP:127.0.0.1"),
        *("-addext", "basicConstraints=critical,CA:FALSE"),
        *("-out", certificate, "-keyout", key),
    ]
    subprocess.run(command, check=True, capture_output=True)
    return certificate, key


@pytest.mark.parametrize("version", [ssl.TLSVersion.TLSv1_2, ssl.TLSVersion.TLSv1_3])
def test_a_token_goes_only_to_a_server_with_a_trusted_certificate(account_at, tmp_path, version):
    certificate, key = self_signed(tmp_path, "server")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.maximum_version = version
    context.load_cert_chain(certificate, key)
    account = account_at(Iqm)
    account.stand_in.use_tls(context)
    account.environment["KETBOARD_IQM_URL"] = account.stand_in.url

    account.environment["SSL_CERT_FILE"] = str(self_signed(tmp_path, "other")[0])
    account.fails("devices", "iqm", code=1, saying="certificate")
    assert account.stand_in.requests == []

    account.environment["SSL_CERT_FILE"] = str(certificate)
    assert account.stand_in.backend in account.text("devices", "iqm")
