import json
import os
import subprocess
from pathlib import Path

import pytest
from account import Account
from stand_ins import PROVIDERS

ROOT = Path(__file__).parents[2]


class Ketboard:
    """The command, run in a folder of its own."""

    def __init__(self, path, folder):
        self.path, self.folder = path, folder

    def text(self, *words, typed=None):
        command = [self.path, *map(str, words)]
        ran = subprocess.run(
            command, input=typed, capture_output=True, text=True, cwd=self.folder, check=False
        )
        assert ran.returncode == 0, f"{ran.stderr}\n{typed or ''}"
        return ran.stdout

    def json(self, *words, typed=None):
        return json.loads(self.text(*words, "--json", typed=typed))


@pytest.fixture
def ketboard(tmp_path):
    target = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")).resolve()
    return Ketboard(str(target / "debug" / "ketboard"), tmp_path)


@pytest.fixture(scope="session")
def positions():
    lines = (ROOT / "tests" / "fixtures" / "clusters.jsonl").read_text().splitlines()
    return [json.loads(line)["moves"] for line in lines]


@pytest.fixture
def account_at(ketboard):
    """Opens an account at a provider's stand-in. No test may upset that, or let a secret out."""
    accounts = []

    def open_account(provider):
        stand_in = PROVIDERS[provider] if isinstance(provider, str) else provider
        accounts.append(Account(ketboard, stand_in(ketboard.path)))
        return accounts[-1]

    yield open_account
    for account in accounts:
        for process in account.processes:
            process.kill()
        account.stand_in.close()
        assert account.stand_in.violations == []
        account.assert_no_secret_got_out()


@pytest.fixture(params=PROVIDERS)
def account(request, account_at):
    return account_at(request.param)
