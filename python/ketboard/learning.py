"""Checkers as arrays, for agents that learn. `docs/learning.md` has the layout."""

import random
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError, whole
from ._game import Game

__all__ = ["Batch", "Step", "actions", "observe"]

_ACTION = np.dtype(np.int64)


def _as_actions(row: NDArray[Any]) -> NDArray[np.int64]:
    if row.ndim != 1 or row.dtype.kind not in "iu":
        raise InputError("the actions must be one row of whole numbers from 0 up")
    return row.astype(_ACTION)


def observe(game: Game, side: Literal["white", "black"] | None = None) -> dict[str, NDArray[Any]]:
    """A game's `observation` and `action_mask`, as a side sees them: by default the mover."""
    if side not in (None, "white", "black"):
        raise InputError(f"`side` is `white` or `black`, not {side!r}")
    observation, mask = game._session.observe(side)
    return {"observation": observation, "action_mask": mask}


def actions(game: Game) -> dict[int, str]:
    """The move of each legal action."""
    return dict(game._session.actions())


class Step(NamedTuple):
    """What a step led to, with a row for each game. The arrays are the caller's to keep."""

    #: Of the next position, which is the start if the game has ended.
    observation: NDArray[np.float32]
    action_mask: NDArray[np.int8]
    #: 0 if White moves next, and 1 if Black does. A side may move twice in a row.
    turn: NDArray[np.uint8]
    #: For the side that has just moved: 1 if it has won, and otherwise 0.
    reward: NDArray[np.float32]
    done: NDArray[np.bool_]


class Batch:
    """Games of checkers that all take one step at a time. One that ends begins again at once.

    Outcomes are drawn from the exact odds, so no circuit runs. Other keywords are the options.
    """

    def __init__(self, games: int, *, seed: int | None = None, **options: Any) -> None:
        if unused := sorted({"backend", "budget", "mode", "tolerance"} & set(options)):
            raise InputError(f"a batch runs no circuit, so it takes no `{unused[0]}`")
        self._games, self._start = whole("games", games), Game("checkers", **options)
        if self._start.status != "ongoing":
            raise InputError("the game is over at its start")
        self._seeds = random.Random(None if seed is None else whole("seed", seed))
        self._begin()

    def _begin(self) -> None:
        self._batch = self._start.copy(seed=self._seeds.getrandbits(53))._session.batch(self._games)

    def reset(self, seed: int | None = None) -> Step:
        """Begins all the games again, with new luck. A seed makes that repeat itself."""
        if seed is not None:
            self._seeds.seed(whole("seed", seed))
        self._begin()
        return Step._make(self._batch.observe())

    def step(self, actions: ArrayLike) -> Step:
        """Plays an action in each game. If any is illegal, none is played."""
        row = np.asarray(actions)
        if row.ndim != 1 or row.dtype is not _ACTION:
            row = _as_actions(row)
        return Step._make(self._batch.step(row))

    def sample(self) -> NDArray[np.int64]:
        """A uniformly random legal action for each game."""
        return self._batch.random_actions()

    def __len__(self) -> int:
        return self._games
