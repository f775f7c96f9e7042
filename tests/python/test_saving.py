"""No game or run is lost to another process, a signal or a full disk."""

import fcntl
import json
import os
import re
import resource
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from account import RESUME

PEOPLE = ["play", "checkers", "--black", "human"]


@pytest.fixture
def user(account_at):
    return account_at("iqm")


def read_until(stream, words):
    assert any(words in line for line in iter(stream.readline, "")), f"`{words}` never came"


def type_move(game, move):
    print(move, file=game.stdin, flush=True)
    read_until(game.stdout, f"plays {move}")


def test_a_second_player_of_a_file_waits_and_goes_on_from_the_firsts_last_move(user):
    first = user.start(*PEOPLE, "--save", "game.json")
    type_move(first, "c3-d4")
    (user.folder / "link.json").symlink_to("game.json")
    user.environment["KETBOARD_HOME"] += "-other"
    second = user.start("play", "--file", "link.json")
    read_until(second.stderr, "another process is saving to link.json")
    type_move(first, "h6-g5")
    user.fails(*RESUME, "--max-wait", 0, code=2, saying="another process")
    user.fails(*PEOPLE, "--save", "game.json", "--max-wait", 0, code=2, saying="another process")
    user.text(*PEOPLE, typed="save game.json\n")
    assert "another process" in user.err
    assert user.json("show", "--file", "game.json")["moves"] == ["c3-d4", "h6-g5"]
    first.kill()
    user.finish(second, typed="g3-h4\n")
    assert user.record()["moves"] == ["c3-d4", "h6-g5", "g3-h4"]
    assert sorted(path.name for path in user.folder.iterdir()) == ["game.json", "link.json"]


def test_two_players_of_a_paid_game_record_every_job_that_they_buy(user):
    agents = ["--white", "random", "--black", "random"]
    user.text(
        "play", "checkers", *agents, "--seed", 3, *user.backend, "--save", "game.json", code=2
    )
    both = [user.start(*RESUME, "--yes", "--json", "--max-jobs", 500) for _ in range(2)]
    first, second = (json.loads(user.finish(process)) for process in both)
    assert first["moves"] == second["moves"] == user.record()["moves"]
    recorded = {measured["job"] for measured in user.record()["measurements"]}
    assert recorded == {job.id for job in user.stand_in.jobs}


SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
# It plays some moves, says so, and then thinks for ever.
BOT = """
import json, os, sys, time
for _ in range(int(sys.argv[1])):
    print(json.dumps(json.loads(input())["legal"][0]), flush=True)
input()
print("thinking", os.getpid(), file=sys.stderr, flush=True)
time.sleep(1000)
"""
needs_full_disk = pytest.mark.skipif(not Path("/dev/full").exists(), reason="it needs a full disk")


def start_with_bot(user, moves, *words):
    """The command's process, and its bot's once that is thinking."""
    (user.folder / "bot.py").write_text(BOT)
    bot = f"cmd:{shlex.quote(sys.executable)} bot.py {moves}"
    process = user.start(*words, "--black", bot, "--move-time", "1h")
    line = next(line for line in iter(process.stderr.readline, "") if "thinking" in line)
    return process, psutil.Process(int(line.split()[1]))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("saving", [[], ["--save", "game.json"]])
@pytest.mark.parametrize("sent", SIGNALS)
def test_a_signal_keeps_a_game_and_stops_its_bot_without_a_forfeit(user, sent, saving):
    game, bot = start_with_bot(user, 1, "play", "checkers", "c3-b4", "--white", "random", *saving)
    game.send_signal(sent)
    user.finish(game, code=1)
    record = user.record(re.search(r"To go on: ketboard play --file (\S+)", user.err)[1])
    assert len(record["moves"]) == 3 and record["moves"][0] == "c3-b4" and "forfeit" not in record
    wait_until(lambda: has_ended(bot))


def test_ctrl_c_while_the_search_thinks_keeps_an_unsaved_game(user):
    game = user.at_terminal("play", "checkers", "--black", "search:50s")
    game.expect_exact("White> ")
    game.sendline("c3^b4d4")
    game.expect_exact("White plays c3^b4d4")
    game.sendintr()
    game.expect(r"To go on: ketboard play --file (\S+)\r")
    assert user.record(game.match[1])["moves"] == ["c3^b4d4"]


@pytest.mark.parametrize("hangs_up", [False, True])
def test_a_game_at_its_prompt_outlives_sigterm_and_its_terminal(user, hangs_up):
    game = user.at_terminal(*PEOPLE, "c3-d4")
    game.expect_exact("Black> ")
    if hangs_up:
        game.ptyproc.fileobj.close()
    else:
        game.kill(signal.SIGTERM)
        game.expect_exact("To go on")
    wait_until(lambda: not game.isalive())
    assert hangs_up or game.getecho(), "the terminal is left as it was found"
    saved = next((user.folder / "home" / "games").glob("*.json"))
    assert user.record(saved)["moves"] == ["c3-d4"]


SHORT_GAMES = ["experiment", "checkers", "--max-moves", 2, "--threads", 1, "--seed", 1]


@pytest.mark.parametrize("sent", SIGNALS)
def test_a_signal_keeps_a_run_and_stops_its_bot(user, sent):
    run, bot = start_with_bot(user, 5, *SHORT_GAMES)
    run.send_signal(sent)
    user.finish(run, code=1)
    saved = re.search(r"with --save (\S+)", user.err)[1]
    assert user.json("experiment", "--load", saved)["cells"][0]["games"] == 5
    wait_until(lambda: has_ended(bot))


def test_a_game_under_nohup_ignores_a_hangup(user):
    ketboard, user.path = user.path, "nohup"
    game = user.start(ketboard, *PEOPLE)
    type_move(game, "c3-d4")
    game.send_signal(signal.SIGHUP)
    time.sleep(0.3)
    type_move(game, "h6-g5")
    user.finish(game)


@needs_full_disk
@pytest.mark.parametrize("flag", ["--out", "--save"])
def test_a_run_that_meets_a_full_disk_is_kept(user, flag):
    (user.folder / "full.json").symlink_to("/dev/full")
    words = [*SHORT_GAMES, "--games", 20]
    printed = user.text(*words, flag, "full.json", "--json", code=1)
    assert "No space left" in user.err
    saved = re.search(r"with --save (\S+)", user.err)[1]
    whole = user.json(*words)
    assert user.json("experiment", "--load", saved) == whole
    assert flag == "--save" or json.loads(printed) == whole


def test_a_backup_that_does_not_fit_is_not_left_half_written(ketboard):
    words = ["compare", "checkers", "c3^b4d4", "--backend", "sim", "--save", "kept.json"]
    ketboard.text(*words)
    kept = (ketboard.folder / "kept.json").read_bytes()
    ran = subprocess.run(
        [ketboard.path, *words],
        cwd=ketboard.folder,
        capture_output=True,
        text=True,
        check=False,
        # SIGXFSZ stays ignored, so a write past the limit fails as it would on a full disk.
        restore_signals=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
    )
    assert ran.returncode == 1 and "cannot write kept.json.1.bak" in ran.stderr
    assert {path.name: path.read_bytes() for path in ketboard.folder.iterdir()} == {
        "kept.json": kept
    }


def test_only_the_temporary_files_of_dead_processes_are_removed(ketboard):
    dead = {".ketboard-Killed": "{", ".ketboard-0Empty": ""}
    others = {".ketboard-InUse1": "{", ".ketboard-BornAt": "", ".ketboard-my-notes": "mine"}
    for name, text in (dead | others).items():
        (ketboard.folder / name).write_text(text)
    os.utime(ketboard.folder / ".ketboard-0Empty", (0, 0))
    with open(ketboard.folder / ".ketboard-InUse1") as in_use:
        fcntl.flock(in_use, fcntl.LOCK_EX)
        ketboard.text(*PEOPLE, "--save", "game.json", typed="")
    assert {path.name for path in ketboard.folder.iterdir()} == {*others, "game.json"}
