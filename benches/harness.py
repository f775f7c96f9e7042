"""What the benchmarks share: a release build, and ways to run and time it."""

import json
import resource
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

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


class Cost(NamedTuple):
    cpu: float
    wall: float
    mebibytes: float = 0


def timed_run(program: str, *flags: object) -> tuple[Any, Cost]:
    """Runs a program in a fresh process, so that starting up and parsing are counted."""
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(program)
        file.flush()
        # A child inherits its parent's peak memory, so a small process does the measuring.
        command = [sys.executable, __file__, binary(), "run", file.name, "--json", *map(str, flags)]
        printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    result, cost = map(json.loads, printed.splitlines())
    return result, Cost(*cost)


if __name__ == "__main__":
    start = time.perf_counter()
    subprocess.run(sys.argv[1:], check=True)
    wall, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    print(json.dumps([usage.ru_utime + usage.ru_stime, wall, usage.ru_maxrss / 1024]))
