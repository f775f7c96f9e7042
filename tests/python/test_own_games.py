"""A game of one's own, and a bare world, on a provider."""

import signal
import sys
from pathlib import Path

from test_package_paying import fails, start

EXAMPLE = Path(__file__).parents[2] / "examples" / "tic_tac_toe.py"
WORLD = """
world = ketboard.World(list("sab"), backend=NAME, budget=BUDGET)
world.place("s")
world.split("s", "a", "b")
"""


def test_a_whole_game_is_resumed_after_a_kill_with_no_second_job(account_at):
    account = account_at("ibm")
    account.path = str(Path(sys.executable).with_name("ketboard"))
    account.stand_in.queue = 10**6
    players = ["--white", "random", "--black", "random", "--seed", 1]
    process = account.start(
        "play", EXAMPLE, *players, *account.backend, "--yes", "--save", "g.json"
    )
    account.wait_for("status")
    process.send_signal(signal.SIGKILL)
    process.wait()
    account.stand_in.queue = 0
    # These rules differ only in the move that waits, and ask about the same cells.
    waiting = f"if world.moves_played == {len(account.record('g.json')['moves'])}:"
    changed = f"{waiting} world.phase('a1', 1)\n        mark = "
    (account.folder / "other.py").write_text(EXAMPLE.read_text().replace("mark = ", changed))
    account.fails("play", "other.py", "--file", "g.json", code=2, saying="another measurement")
    game = account.json("play", EXAMPLE, "--file", "g.json", "--yes")
    used = list(dict.fromkeys(own["job"] for own in game["measurements"]))
    assert game["status"] != "ongoing" and used == [job.id for job in account.stand_in.jobs]


def test_a_world_needs_a_budget_that_its_copies_share(account_at):
    account = account_at("iqm")
    fails(account, f"BUDGET = None{WORLD}world.measure('a')", "`budget=`")
    assert account.stand_in.jobs == []
    script = f"BUDGET = ketboard.Budget(jobs=2){WORLD}while 1: world.copy().measure('a')"
    fails(account, script, "the budget's `jobs` is 2")
    assert len(account.stand_in.jobs) == 2


def test_a_world_takes_up_its_job_again_after_ctrl_c(account_at):
    account = account_at("ibm")
    account.stand_in.queue = 10**6
    script = "try: world.measure('a')\nexcept KeyboardInterrupt: print(flush=True); input()\n"
    script += "world.measure('a'); print(world.measurements[0]['job'])"
    process = start(account, f"BUDGET = ketboard.Budget(){WORLD}{script}")
    account.wait_for("status")
    process.send_signal(signal.SIGINT)
    process.stdout.readline()
    account.stand_in.queue = 0
    assert [account.finish(process, typed="\n").strip()] == [
        job.id for job in account.stand_in.jobs
    ]
