"""Rules over a world, which make a game."""

import copy
import inspect
import os
import sys
import traceback
import types
from collections.abc import Iterable
from pathlib import Path
from typing import Literal, TypeAlias

from . import _native
from ._errors import InputError, whole
from ._world import Cells, World, empty_world

Side: TypeAlias = Literal["white", "black"]
Status: TypeAlias = Literal["ongoing", "white", "black", "draw"]


class Rules:
    """Subclass this to make a game, and give it `cells`, `moves`, `play` and `status`.

    Keep classical state in attributes of `self`. Every method must be deterministic, since a move
    is played again, on a deep copy, each time that one of its measurements gets an outcome.
    """

    #: What records call the game. By default it is the name of the class, in lower case.
    name: str
    #: Names, or rows of names for a grid.
    cells: Cells = ()
    kinds: Iterable[str] = ("piece",)

    def start(self, world: World) -> None:
        """Sets up the first position. It may not measure anything that is uncertain."""

    def moves(self, world: World) -> Iterable[str]:
        """The legal moves of a game that goes on."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `moves`")

    def play(self, world: World, move: str) -> None:
        """Plays one of those. It can call `world.measure` and use the answer at once."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `play`")

    def status(self, world: World) -> Status:
        """`"ongoing"`, `"draw"`, or the side that has won."""
        raise NotImplementedError(f"{type(self).__name__} needs a method `status`")

    def turn(self, world: World) -> Side:
        """Who moves next, or in `play` who is moving. By default the sides alternate."""
        return "black" if world.moves_played % 2 else "white"

    def evaluate(self, world: World) -> float:
        """How well White stands, from -1 to 1. Search uses it where it cannot see the end."""
        return 0.0


# A built-in game's name, or a class of rules.
GameName: TypeAlias = str | type[Rules]


def _one_of(method: str, answer: object, *allowed: str) -> str:
    if not isinstance(answer, str) or answer not in allowed:
        raise InputError(f"`{method}` must return one of {', '.join(allowed)}, not {answer!r}")
    return answer


def _plain(value: object) -> object:
    """As much of a value as can be compared with a copy of it."""
    if isinstance(value, dict):
        return {key: _plain(own) for key, own in value.items() if isinstance(key, str | int)}
    if isinstance(value, list | tuple):
        return [_plain(own) for own in value]
    return repr(value) if isinstance(value, str | int | float) else None


class Referee:
    """What the native code calls. It changes only copies, and checks what the rules return."""

    def __init__(self, game: type[Rules], rules: Rules) -> None:
        self.game, self.rules = game, rules

    def start(self, world: _native.World) -> "Referee":
        rules = self.game()
        self.game.start(rules, World._of(world))
        return Referee(self.game, rules)

    def play(self, world: _native.World, move: str) -> "Referee":
        rules = copy.deepcopy(self.rules)
        self.game.play(rules, World._of(world), move)
        return Referee(self.game, rules)

    def moves(self, world: _native.World) -> list[str]:
        moves = self.game.moves(self.rules, World._of(world))
        listed = list(moves) if isinstance(moves, Iterable) and not isinstance(moves, str) else None
        if listed is None or not all(isinstance(move, str) for move in listed):
            raise InputError(f"`moves` must return a list of strings, not {listed or moves!r}")
        return listed

    def status(self, world: _native.World) -> str:
        status = self.game.status(self.rules, World._of(world))
        return _one_of("status", status, "ongoing", "white", "black", "draw")

    def turn(self, world: _native.World) -> str:
        return _one_of("turn", self.game.turn(self.rules, World._of(world)), "white", "black")

    def is_same(self, again: "Referee") -> bool:
        return _plain(vars(self.rules)) == _plain(vars(again.rules))

    def evaluate(self, world: _native.World) -> float:
        return float(self.game.evaluate(self.rules, World._of(world)))


def described(error: BaseException) -> str:
    """An exception, with the part of its traceback that is in the author's code."""
    report = traceback.TracebackException.from_exception(error)
    ours = (os.path.dirname(__file__) + os.sep, "<frozen ")
    report.stack[:] = [frame for frame in report.stack if not frame.filename.startswith(ours)]
    if not report.stack and isinstance(error, InputError):
        return str(error)
    return "the rules failed:\n" + "".join(report.format()).rstrip()


_made: dict[type[Rules], _native.OwnGame] = {}


def own_game(game: type[Rules]) -> _native.OwnGame:
    if not (isinstance(game, type) and issubclass(game, Rules)):
        raise InputError(f"a game is a name or a subclass of ketboard.Rules, not {game!r}")
    if game not in _made:
        name = str(getattr(game, "name", game.__name__.lower()))
        summary = " ".join(inspect.cleandoc(game.__doc__ or "").split("\n\n")[0].split())
        empty = empty_world(game.cells, game.kinds)
        summary = summary.rstrip(".") or "a game of one's own"
        _made[game] = _native.OwnGame(name, summary, empty, Referee(game, Rules()))
    return _made[game]


def named(game: GameName) -> tuple[str, _native.OwnGame | None]:
    """A game's name, and the game itself unless it is built in."""
    if isinstance(game, str):
        return game, None
    own = own_game(game)
    return own.name(), own


def load(path: Path) -> _native.OwnGame:
    """Runs a file that the user has named, and makes a game of its one class of rules."""
    if not path.is_file():
        raise InputError(f"cannot read {path}: there is no such file")
    # As with `python FILE`, it can import what lies beside it.
    sys.path.insert(0, str(path.resolve().parent))
    name = f"ketboard_rules_{len(sys.modules)}"
    module = sys.modules[name] = types.ModuleType(name)
    module.__file__ = str(path)
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))  # noqa: S102 (the user named it)
    except (Exception, SystemExit) as error:  # noqa: BLE001 (it is the author's code)
        raise InputError(f"{path}: {described(error)}") from None
    classes = {own for own in vars(module).values() if isinstance(own, type)}
    games = {own for own in classes if issubclass(own, Rules) and own is not Rules}
    games = {own for own in games if own.__module__ == name} or games
    games -= {base for own in games for base in own.__mro__[1:]}
    if len(games) != 1:
        raise InputError(f"{path} must have one subclass of ketboard.Rules, but has {len(games)}")
    return own_game(games.pop())


def check_rules(game: type[Rules], games: int = 10, max_moves: int = 40) -> dict[str, int]:
    """Runs the suite that every built-in game passes, on so many random games.

    It returns how many things each check looked at. A failure raises `InputError`, with the moves
    that led to it.
    """
    return dict(own_game(game).check(whole("games", games), whole("max_moves", max_moves)))
