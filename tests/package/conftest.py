import json
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = str(Path(sys.executable).with_name("ketboard"))


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    """Each test runs outside the checkout, with a data folder of its own."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KETBOARD_HOME", str(tmp_path / "home"))


@pytest.fixture
def command():
    """The JSON of the package's own `ketboard` command."""
    return lambda *words: json.loads(subprocess.check_output([COMMAND, *map(str, words), "--json"]))
