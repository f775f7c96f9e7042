"""Bots, stopped runs, and the study."""

import json
import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pexpect
import psutil
import pytest
from scipy import stats

ROOT = Path(__file__).parents[2]
EXAMPLE = "cmd:" + shlex.join([sys.executable, str(ROOT / "examples" / "bot.py")])


def bot(ketboard, act):
    """A bot that plays its first legal move, but does `act` at one request in five."""
    (ketboard.folder / "my bot.py").write_text(f"""
import json, os, subprocess, sys, time
for line in sys.stdin:
    asked = json.loads(line)
    move = asked["legal"][0]
    if asked["seed"] % 5 == 0:
        {act}
    print(json.dumps({{"move": move}}), flush=True)
""")
    return f"cmd:{shlex.quote(sys.executable)} 'my bot.py'"


def test_the_example_bot_plays_the_same_on_any_number_of_threads(ketboard):
    words = ["tournament", "checkers", "--agent", EXAMPLE, "random", "--games", 40, "--seed", 1]
    report = ketboard.json(*words, "--threads", 1)
    assert report == ketboard.json(*words, "--threads", 3)
    (pair,) = report["pairs"]
    assert report["forfeits"] == 0 and pair["games"] == 40
    decisive = pair["wins"] + pair["losses"]
    assert pair["p_value"] == pytest.approx(stats.binomtest(pair["wins"], decisive).pvalue)


@pytest.mark.parametrize(
    ("act", "reason"),
    [
        ("os._exit(3)", "crashed"),
        ("subprocess.run(['sleep', '1000'])", "no move within 2s"),
        ("move = 'a1-h8'", "not legal"),
        ("move += '@d4'", "choose an outcome"),
        ("print('<b>thinking</b>', flush=True)", "answer was not"),
        ("[print('x' * 9999, end='') for _ in iter(int, 1)]", "answer was not"),
    ],
)
def test_a_bad_bot_forfeits_that_game_and_the_run_goes_on(ketboard, act, reason):
    words = ["experiment", "checkers", "-o", "size=4", "--games", 8, "--seed", 1, "--threads", 4]
    words += ["--black", bot(ketboard, act), "--move-time", 2, "--out", "report.html"]
    (cell,) = ketboard.json(*words)["cells"]
    assert cell["games"] == 8 and 0 < cell["forfeits"] < 8 and cell["white"] >= cell["forfeits"] / 8
    assert all(reason in forfeit["reason"] for forfeit in cell["first_forfeits"])
    page = (ketboard.folder / "report.html").read_text()
    assert reason in page and "<b>" not in page


def test_a_bot_that_exits_after_its_game_does_not_forfeit_the_next(ketboard):
    (ketboard.folder / "once.py").write_text(
        "import json; print(json.dumps({'move': json.loads(input())['legal'][0]}))"
    )
    words = ["experiment", "checkers", "--white", f"cmd:{shlex.quote(sys.executable)} once.py"]
    (cell,) = ketboard.json(*words, "--max-moves", 2, "--games", 4, "--threads", 1)["cells"]
    assert (cell["forfeits"], cell["stopped"]) == (0, 4)


def test_a_forfeit_ends_a_saved_game_whose_bot_must_be_named_again(ketboard):
    game = ketboard.json("play", "checkers", "--white", "cmd:false", "--save", "game.json")
    assert (game["status"], game["forfeit"]["side"], game["legal"]) == ("black", "white", [])
    assert "White forfeits: it crashed" in ketboard.text("show", "--file", "game.json")
    command = [ketboard.path, "play", "--file", "game.json"]
    ran = subprocess.run(command, cwd=ketboard.folder, capture_output=True, text=True, check=False)
    assert ran.returncode == 2 and "name it again with --white" in ran.stderr


def test_a_killed_run_resumes_to_the_same_results(ketboard):
    words = ["experiment", "checkers", "-o", "size=5,6", "--seed", "1", "--games"]
    run = subprocess.Popen(
        [ketboard.path, *words, "1_000_000_000", "--save", "run.json"], cwd=ketboard.folder
    )
    while not (ketboard.folder / "run.json").exists():
        time.sleep(0.05)
    run.kill()
    run.wait()
    reached = json.loads((ketboard.folder / "run.json").read_text())["accounts"][0]["done"][-1][
        "end"
    ]
    assert ketboard.json(*words, reached + 5, "--save", "run.json") == ketboard.json(
        *words, reached + 5
    )


def test_ctrl_c_keeps_a_run_that_was_not_being_saved_and_stops_its_bots(ketboard):
    environment = {**os.environ, "KETBOARD_HOME": str(ketboard.folder), "TERM": "xterm"}
    stalling = bot(ketboard, "len(asked['moves']) > 20 and time.sleep(1000)")
    words = [
        "experiment",
        "checkers",
        "-o",
        "size=5",
        "--black",
        stalling,
        "--move-time",
        "1h",
        "--games",
        "100000",
    ]
    run = pexpect.spawn(
        ketboard.path, words, env=environment, cwd=ketboard.folder, encoding="utf-8"
    )
    run.expect(r" [1-9]\d* of 100,000 games")
    bots = psutil.Process(run.pid).children()
    run.kill(signal.SIGINT)
    run.expect(r"Stopped after (\d+) games.* with --save (\S+)")
    assert ketboard.json("experiment", "--load", run.match[2])["cells"][0]["games"] == int(
        run.match[1]
    )
    assert run.wait() == 1 and bots
    _, alive = psutil.wait_procs(bots, timeout=2)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


def test_the_study_runs(ketboard):
    command = [sys.executable, ROOT / "examples" / "cheqqers_study.py", ketboard.folder]
    command += ["--scale", "0.002", "--ketboard", ketboard.path]
    tables = subprocess.check_output(command, text=True).split("## ")[1:]
    assert [table.count("\n|") - 2 for table in tables] == [10, 4, 5, 5, 9, 3, 4]
    assert (ketboard.folder / "random.svg").exists()


# From the results that the Cheqqers authors published, of 1,000 random games each:
# github.com/raatmarien/cheqqers, commit 9a6a970.
@pytest.mark.parametrize(
    ("draw", "level", "mean_moves", "draws"),
    [
        (40, 0, 49.054, 223),
        (40, 1, 55.318, 360),
        (40, 2, 59.489, 402),
        (40, 3, 58.064, 388),
        (0, 0, 53.689, 0),
        (0, 3, 88.869, 0),
    ],
)
def test_the_paper_dialect_gives_the_cheqqers_authors_figures(
    ketboard, draw, level, mean_moves, draws
):
    options = [f"draw={draw}", f"level={level}", "size=8", "rows=1", "rules=paper"]
    flags = [word for option in options for word in ("-o", option)]
    (cell,) = ketboard.json("experiment", "checkers", *flags, "--games", 5000, "--seed", 1)["cells"]
    error = cell["stdev_moves"] * (1 / 1000 + 1 / 5000) ** 0.5
    assert abs(cell["mean_moves"] - mean_moves) < 3 * error
    ours = round(cell["draws"] * 5000)
    assert stats.fisher_exact([[draws, ours], [1000 - draws, 5000 - ours]]).pvalue > 0.002
