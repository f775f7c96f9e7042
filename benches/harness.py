"""What the benchmarks share: a release build, and ways to run and time it."""

import json
import subprocess
from functools import cache
from pathlib import Path
from typing import Any

ROOT = Path(__file__).parents[1]
POSITIONS = ROOT / "tests" / "fixtures" / "clusters.jsonl"


def cargo(*words: str) -> str:
    return subprocess.check_output(["cargo", *words], cwd=ROOT, text=True)


@cache
def binary() -> str:
    messages = cargo("build", "--release", "--quiet", "--message-format", "json").splitlines()
    return str(next(path for line in messages if (path := json.loads(line).get("executable"))))


def ketboard(*words: object) -> Any:
    return json.loads(subprocess.check_output([binary(), *map(str, words), "--json"]))


def positions() -> list[list[str]]:
    return [json.loads(line)["moves"] for line in POSITIONS.read_text().splitlines()]
