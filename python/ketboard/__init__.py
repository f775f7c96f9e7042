"""Quantum board games, played on quantum computers.

>>> game = Game("checkers", level=3, seed=1)
>>> game.play("c3^b4d4")
'c3^b4d4'
>>> game.squares["b4"]
0.5

`ketboard.learning` and `ketboard.checkers_v0` are for agents that learn.
"""

from . import _native
from ._arena import experiment, tournament
from ._backends import Budget, Free
from ._circuit import Circuit, Readout
from ._compare import compare
from ._errors import BackendError, Error, InputError, NoValidShot
from ._game import Game
from ._lessons import Lesson, Verdict
from ._report import Report
from ._rules import Rules, Side, Status, check_rules
from ._run import Result, run
from ._world import World

__version__ = _native.VERSION

__all__ = [
    "BackendError",
    "Budget",
    "Circuit",
    "Error",
    "Free",
    "Game",
    "InputError",
    "Lesson",
    "NoValidShot",
    "Readout",
    "Report",
    "Result",
    "Rules",
    "Side",
    "Status",
    "Verdict",
    "World",
    "check_rules",
    "compare",
    "experiment",
    "run",
    "tournament",
]

# Tracebacks and pickles then hold the public names, which stay when a private module moves.
for _name in __all__:
    if _name not in ("Side", "Status"):
        globals()[_name].__module__ = __name__
