"""Long calls let other threads run, and stop on Ctrl-C."""

import signal
import subprocess
import sys
import time

import psutil
import pytest
from conftest import COMMAND

# The thread can only raise the signal if the call has let go of the GIL.
SCRIPT = """
import os, signal, sys, threading, ketboard, psutil
signal.signal(signal.SIGINT, signal.default_int_handler)
game = ketboard.Game("checkers")
layer = "h q; t q;" + "".join("cx q[%d], q[%d];" % (n, (7 * n + 1) % 24) for n in range(24))
threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
try:
    {call}
except KeyboardInterrupt:
    print(game.play("c3-d4"), psutil.Process().children())
"""


@pytest.mark.parametrize(
    "call",
    [
        "game.choose('cmd:sleep 1000')",
        "game.choose('search:1h')",
        "game.choose('search:depth=60')",
        "ketboard.Game('checkers', size=16, draw=0).choose('mcts:2000000')",
        "ketboard.Game('hidden-chess').choose('search:1h')",
        "ketboard.experiment('checkers', 10**11)",
        "ketboard.tournament('checkers', ['search:1h', 'random'])",
        "ketboard.compare('graded', 'noisy:ibm_fez', shots=10**5, repeat=1000)",
        "ketboard.run('qubit[24] q;' + layer * 40)",
    ],
)
def test_ctrl_c_stops_a_call_that_would_take_hours(call):
    words = [sys.executable, "-c", SCRIPT.format(call=call)]
    assert subprocess.check_output(words, text=True, timeout=120) == "c3-d4 []\n"


def test_a_run_whose_caller_is_killed_keeps_its_games(tmp_path, command):
    script = "import ketboard; ketboard.experiment('checkers', 10**11, threads=1, save='run.json')"
    with subprocess.Popen([sys.executable, "-c", script]) as caller:
        while not (tmp_path / "run.json").exists():
            assert caller.poll() is None
            time.sleep(0.05)
        children = psutil.Process(caller.pid).children()
        caller.kill()
    assert children == [], "nothing may be left to play on"
    assert command("experiment", "--load", "run.json")["cells"][0]["games"] > 0


def test_the_command_stops_on_ctrl_c():
    # A shell's background job ignores the signal, and would pass that on.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([COMMAND, "serve", "--port", "0"], stdout=subprocess.PIPE) as server:
        signal.signal(signal.SIGINT, before)
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(timeout=60) in (1, -signal.SIGINT)
