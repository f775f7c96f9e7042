"""Each way of logging in to AWS ends in a Braket task that is signed with the right key."""

import hashlib
import json

import pytest
from account import PLAY
from stand_ins import aws_login
from stand_ins.aws_login import FUTURE, ROLE, AwsLogin
from stand_ins.braket import ACCOUNT, KEY_ID
from stand_ins.server import DROPPED, SECRET

PAST = "2020-01-01T00:00:00Z"
START_URL = "https://sso.example/start"
KEYS = f"aws_access_key_id = {KEY_ID}\naws_secret_access_key = {SECRET}\n"
SSO_ROLE = f"sso_account_id = {ACCOUNT}\nsso_role_name = player\n"
SSO_PORTAL = f"sso_start_url = {START_URL}\nsso_region = us-east-1\n"
SSO_SESSION = f"sso_session = school\n{SSO_ROLE}[sso-session school]\n{SSO_PORTAL}"


@pytest.fixture
def account(account_at):
    return account_at(AwsLogin)


def write(account, name, text):
    path = account.folder / ".aws" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def use_profile(account, settings, region="us-west-2"):
    write(account, "config", f"[profile lab]\nregion = {region}\n{settings}")
    account.environment["AWS_PROFILE"] = "lab"


def cache_sso_token(account, name, token=aws_login.SSO_TOKEN, expires=FUTURE):
    """Leaves what `aws sso login` does."""
    cached = {
        "accessToken": token,
        "expiresAt": expires,
        "refreshToken": aws_login.REFRESH_TOKEN,
        "clientId": "client",
        "clientSecret": "client-secret",
        "registrationExpiresAt": FUTURE,
        "region": "us-east-1",
        "startUrl": START_URL,
    }
    digest = hashlib.sha1(name.encode()).hexdigest()
    return write(account, f"sso/cache/{digest}.json", json.dumps(cached))


def use_container(account):
    account.environment |= {
        "AWS_CONTAINER_CREDENTIALS_FULL_URI": f"{account.stand_in.url}/container-credentials",
        "AWS_CONTAINER_AUTHORIZATION_TOKEN": aws_login.CONTAINER_TOKEN,
    }


def assert_plays_with(account, key_id):
    account.text(*PLAY, *account.backend, "--yes")
    assert len(account.record()["measurements"]) == 1
    for step in "calibration", "submit", "status", "results":
        assert {request.key_id for request in account.stand_in.steps(step)} == {key_id}


def test_keys_in_the_config_file(account):
    use_profile(account, KEYS)
    assert_plays_with(account, KEY_ID)


def test_the_profile_gives_the_region_of_a_simulator(account):
    use_profile(account, "", region="eu-west-2")
    write(account, "credentials", f"[lab]\n{KEYS}")
    account.text(*PLAY, "--backend", "braket:SV1", "--yes")
    assert [request.region for request in account.stand_in.steps("submit")] == ["eu-west-2"]


def test_a_credential_process(account):
    key = account.stand_in.temporary_key("ASIAPROCESS")
    output = write(account, "key.json", json.dumps({"Version": 1, **key}))
    use_profile(account, f'credential_process = cat "{output}"\n')
    assert_plays_with(account, "ASIAPROCESS")


def test_legacy_sso(account):
    use_profile(account, SSO_ROLE + SSO_PORTAL)
    cache_sso_token(account, START_URL)
    assert_plays_with(account, "ASIASSO")


def test_an_sso_session(account):
    use_profile(account, SSO_SESSION)
    cache_sso_token(account, "school")
    assert_plays_with(account, "ASIASSO")
    assert account.stand_in.steps("refresh") == []


def test_an_expired_sso_token_is_refreshed_and_kept(account):
    use_profile(account, SSO_SESSION)
    cache = cache_sso_token(account, "school", token="expired", expires=PAST)
    assert_plays_with(account, "ASIASSO")
    assert len(account.stand_in.steps("refresh")) == 1
    assert json.loads(cache.read_text())["accessToken"] == aws_login.SSO_TOKEN


def test_a_refused_sso_token_asks_for_a_new_login(account):
    use_profile(account, SSO_SESSION)
    cache_sso_token(account, "school", token="revoked")
    account.text(*PLAY, *account.backend, "--yes", code=None)
    assert "login may have expired" in account.err and "aws sso login" in account.err
    assert account.processes[-1].returncode != 0 and account.stand_in.jobs == []


def test_a_dropped_connection_during_login_is_tried_again(account):
    use_profile(account, SSO_SESSION)
    cache_sso_token(account, "school")
    account.stand_in.trouble("sso", lambda _: DROPPED)
    assert_plays_with(account, "ASIASSO")


def test_a_role_from_a_source_profile(account):
    use_profile(account, f"role_arn = {ROLE}\nsource_profile = own\n")
    write(account, "credentials", f"[own]\n{KEYS}")
    assert_plays_with(account, "ASIAROLE")
    assert account.stand_in.role_sources == [KEY_ID]


def test_a_role_from_a_credential_source(account):
    use_profile(account, f"role_arn = {ROLE}\ncredential_source = EcsContainer\n")
    use_container(account)
    assert_plays_with(account, "ASIAROLE")
    assert account.stand_in.role_sources == ["ASIACONTAINER"]


def test_a_web_identity(account):
    account.environment |= {
        "AWS_REGION": "us-west-2",
        "AWS_ROLE_ARN": ROLE,
        "AWS_WEB_IDENTITY_TOKEN_FILE": str(write(account, "token", aws_login.WEB_TOKEN)),
    }
    assert_plays_with(account, "ASIAWEB")


def test_a_containers_credentials(account):
    use_container(account)
    assert_plays_with(account, "ASIACONTAINER")
