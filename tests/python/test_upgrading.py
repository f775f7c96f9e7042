"""A paid command that the first release left unfinished takes up its jobs, and buys none again.

`tests/fixtures/format-1-unfinished` holds that release's journal, and the stand-in's side of each
job. Commit 90cb9ee wrote it: each call below was run once, and stopped while its job was queued.
"""

import contextlib
import json
import sqlite3
import sys
from pathlib import Path

import pytest
from stand_ins.server import Job

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1-unfinished"
PAID = ["--backend", "iqm:garnet", "--yes"]
SPLIT = ["checkers", "-o", "level=2", "c3^b4d4", "f6-e5"]
# The comment tries the escapes of the key.
PROGRAM = '// "é" \\ \t\nqubit[2] q; x q[0];'

COMMANDS = {
    "run": ["run", "-", "--shots", 5],
    "run, with every setting": ["run", "-", "--seed", 7, "--mode", "literal", "--qubits", "3,2,1"],
    "show": ["show", *SPLIT, "d4xf6"],
    "compare": ["compare", *SPLIT, "--shots", 5, "--backend", "sim"],
    "compare a move": ["compare", *SPLIT, "--next", "d4xf6", "--shots", 5, "--calibrate"],
    "compare a trace": ["compare", *SPLIT, "--trace", "--shots", 5, "--mode", "compact"],
    "compare a fringe": ["compare", "--fringe", 3, "--shots", 5],
    "compare a program": ["compare", "--qasm", "-", "--shots", 5],
    "bank": ["bank", "fill", "checkers", "-o", "size=5", "--games", 1, "--circuits", 1],
}
CHECK_JOB = ["devices", "iqm:garnet", "--check-job", "--yes"]
SCRIPTS = {
    "a game": "ketboard.Game('checkers', 'c3^b4d4', level=2)",
    "a program": repr(PROGRAM),
}


def script(subject):
    call = f"ketboard.compare({subject}, 'iqm:garnet', shots=5, budget=ketboard.Budget())"
    return f"import ketboard; {call}"


def start(account, *words):
    """A command's key holds its folder, and the root is the one folder that every machine has."""
    own_folder, account.folder = account.folder, Path("/")
    process = account.start(*words)
    account.folder = own_folder
    return process


@pytest.fixture
def upgraded(account_at):
    account = account_at("iqm")
    (account.folder / "home").mkdir()
    with contextlib.closing(sqlite3.connect(account.folder / "home" / "journal.sqlite")) as journal:
        journal.executescript((FIXTURE / "journal.sql").read_text("utf-8"))
    for stored in json.loads((FIXTURE / "provider.json").read_text()):
        shots = [[list(map(int, row)) for row in rows.split()] for rows in stored["shots"]]
        job = Job(None, shots, id=stored["id"], looks=1)
        job.keys = [{key: slice(*ends) for key, ends in own.items()} for own in stored["keys"]]
        account.stand_in.jobs.append(job)
    return account


def assert_takes_up_its_job(account, process):
    account.finish(process, typed=PROGRAM)
    assert "takes up the same jobs" in account.err
    assert account.stand_in.steps("submit") == []
    assert len(account.stand_in.steps("results")) == 1


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_takes_up_the_first_releases_job(upgraded, name):
    assert_takes_up_its_job(upgraded, start(upgraded, *COMMANDS[name], *PAID))


def test_a_live_check_takes_up_the_first_releases_job(upgraded):
    assert_takes_up_its_job(upgraded, start(upgraded, *CHECK_JOB))


@pytest.mark.parametrize("name", SCRIPTS)
def test_a_python_call_takes_up_the_first_releases_job(upgraded, name):
    upgraded.path = sys.executable
    assert_takes_up_its_job(upgraded, start(upgraded, "-c", script(SCRIPTS[name])))


def test_another_command_buys_its_own(upgraded):
    upgraded.finish(start(upgraded, "run", "-", "--shots", 6, *PAID), typed=PROGRAM)
    assert len(upgraded.stand_in.steps("submit")) == 1
