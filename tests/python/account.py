"""A user with an account at a stand-in, and a machine with nothing else on it."""

import json
import os
import subprocess
import sys
import time

import pexpect
from stand_ins.server import SECRET

# A capture by a split piece: the third move makes one measurement.
CAPTURE = ["checkers", "c3^b4d4", "f6-e5", "d4xf6", "--black", "human"]
PLAY = ["play", *CAPTURE, "--save", "game.json"]
RESUME = ["play", "--file", "game.json"]

# Its answer is not its own mirror image, no qubit is read into its own bit, and three are idle.
LOPSIDED = """qubit[10] q; bit[10] c; x q[0]; x q[3]; h q[6]; barrier q;
    cx q[0], q[1]; cx q[3], q[8]; cx q[8], q[0]; h q[6]; x q[4]; barrier q; cx q[4], q[2];
""" + "".join(f"c[{(3 * qubit + 1) % 10}] = measure q[{qubit}];" for qubit in range(10))
LOPSIDED_ANSWER = "0010111001"


class Account:
    def __init__(self, ketboard, stand_in):
        self.path, self.folder, self.stand_in = ketboard.path, ketboard.folder, stand_in
        url = stand_in.url
        # Every provider's address is the stand-in's, and so is the proxy for any other, so that no
        # mistake can reach a real one.
        self.environment = stand_in.environment() | {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "HTTPS_PROXY": url,
            "TERM": "xterm",
            "VIRTUAL_ENV": sys.prefix,
            "KETBOARD_HOME": str(self.folder / "home"),
            "KETBOARD_SETTLE": "0.3",
            "KETBOARD_IBM_URL": f"{url}/api/v1",
            "KETBOARD_IBM_IAM_URL": url,
            "KETBOARD_IONQ_URL": f"{url}/v0.4",
            "KETBOARD_IQM_URL": f"{url}/api/v1",
            "AWS_ENDPOINT_URL": url,
            "AWS_EC2_METADATA_DISABLED": "true",
            "IAM_URL": url,
            "GLOBAL_SEARCH_URL": url,
            "GLOBAL_CATALOG_URL": f"{url}/catalog",
            "IONQ_API_URL": f"{url}/v0.4",
        }
        self.backend = ["--backend", stand_in.backend]
        self.said, self.processes = "", []

    def start(self, *words, stdout=subprocess.PIPE):
        command, pipe = [self.path, *map(str, words)], subprocess.PIPE
        self.processes.append(
            subprocess.Popen(
                command,
                stdin=pipe,
                stdout=stdout,
                stderr=pipe,
                text=True,
                cwd=self.folder,
                env=self.environment,
            )
        )
        return self.processes[-1]

    def finish(self, process, code=0, typed=""):
        out, self.err = process.communicate(typed, timeout=200)
        self.said += (out or "") + self.err
        assert code in (None, process.returncode), f"{self.err}\n{self.stand_in.violations}"
        return out

    def text(self, *words, code=0, typed=""):
        return self.finish(self.start(*words), code, typed)

    def json(self, *words, **options):
        return json.loads(self.text(*words, "--json", **options))

    def fails(self, *words, code, saying):
        self.text(*words, code=code)
        assert saying in self.err, self.err

    def at_terminal(self, *words):
        words = list(map(str, words))
        options = {"env": self.environment, "cwd": self.folder, "encoding": "utf-8"}
        return pexpect.spawn(self.path, words, timeout=100, dimensions=(50, 200), **options)

    def counts(self, qasm, *words, backend=None):
        backend = ["--backend", backend] if backend else self.backend
        return self.json("run", "-", *backend, "--yes", *words, typed=qasm)["counts"]

    def record(self, name="game.json"):
        return json.loads((self.folder / name).read_text())

    def wait_for(self, step, times=1):
        deadline = time.monotonic() + 100
        while len(self.stand_in.steps(step)) < times:
            assert time.monotonic() < deadline, f"no {step} came"
            time.sleep(0.01)

    def assert_no_secret_got_out(self):
        files = [path for path in self.folder.rglob("*") if path.is_file()]
        kept = b"".join(path.read_bytes() for path in files if "/." not in str(path))
        for secret in [SECRET, *getattr(self.stand_in, "tokens", [])]:
            assert secret not in self.said and secret.encode() not in kept
