"""Checkers as arrays, for agents that learn. `docs/learning.md` has the layout."""

import random
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._errors import InputError, whole
from ._game import Game

__all__ = ["Batch", "Step", "actions", "observe"]


def _observed(
    batch: _native.Batch, side: Literal["white", "black"] | None = None
) -> tuple[NDArray[np.float32], NDArray[np.int8]]:
    games, size, planes, count = batch.shape()
    data, length = batch.observe(side), games * size * size * planes
    observations = np.frombuffer(data, np.float32, length).reshape(games, size, size, planes)
    return observations, np.frombuffer(data, np.int8, offset=4 * length).reshape(games, count)


def observe(game: Game, side: Literal["white", "black"] | None = None) -> dict[str, NDArray[Any]]:
    """A game's `observation` and `action_mask`, as a side sees them: by default the mover."""
    if side not in (None, "white", "black"):
        raise InputError(f"`side` is `white` or `black`, not {side!r}")
    observations, masks = _observed(game._session.batch(1), side)
    return {"observation": observations[0], "action_mask": masks[0]}


def actions(game: Game) -> dict[int, str]:
    """The move of each legal action."""
    return dict(game._session.batch(1).legal(0) or ())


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
        return self._after(bytes(self._games))

    def step(self, actions: ArrayLike) -> Step:
        """Plays an action in each game. If any is illegal, none is played."""
        actions = np.asarray(actions)
        if actions.ndim != 1 or actions.dtype.kind not in "iu" or (actions < 0).any():
            raise InputError("the actions must be one row of whole numbers from 0 up")
        return self._after(self._batch.step(actions.astype(np.uint64)))

    def sample(self) -> NDArray[np.int64]:
        """A uniformly random legal action for each game."""
        drawn = np.empty(self._games, np.int64)
        self._batch.random_actions(drawn)
        return drawn

    def _after(self, endings: bytes) -> Step:
        ending, turn = (
            np.frombuffer(endings, np.uint8),
            np.frombuffer(self._batch.turns(), np.uint8),
        )
        return Step(
            *_observed(self._batch), turn.copy(), (ending == 1).astype(np.float32), ending > 0
        )

    def __len__(self) -> int:
        return self._games
