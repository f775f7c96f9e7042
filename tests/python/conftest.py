import json
import os
import subprocess
from pathlib import Path

import pytest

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
