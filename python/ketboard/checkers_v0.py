"""Quantum checkers as a PettingZoo environment.

>>> from ketboard import checkers_v0
>>> env = checkers_v0.env(level=3, size=8)
"""

import random
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv
from pettingzoo.utils.env_logger import EnvLogger

from ._errors import InputError
from ._game import Game
from .learning import observe

__all__ = ["env", "raw_env"]

Observation = dict[str, NDArray[Any]]

SIDES: dict[str, Literal["white", "black"]] = {"player_0": "white", "player_1": "black"}
WHITES_REWARD = {"ongoing": 0.0, "draw": 0.0, "white": 1.0, "black": -1.0}


class raw_env(AECEnv[str, Observation, int]):  # type: ignore[misc]
    """The agents are `player_0`, who is White, and `player_1`. Keywords are those of `Game`.

    An illegal action is an error. `game` is the game in progress.
    """

    metadata = {  # noqa: RUF012 (as PettingZoo declares it)
        "name": "checkers_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        super().__init__()
        if render_mode not in (None, "ansi", "human"):
            raise InputError(f"`render_mode` is `ansi`, `human` or None, not {render_mode!r}")
        self.render_mode = render_mode
        self.game = self._start = Game("checkers", **settings)
        # Until it is seeded it has no stream, so its copies do not share their luck.
        self._seeds = None if settings.get("seed") is None else random.Random(self.game.seed)
        self.possible_agents = ["player_0", "player_1"]
        board, mask = observe(self.game).values()
        self._actions = len(mask)
        self.action_spaces = {agent: spaces.Discrete(len(mask)) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-1, 1, board.shape, np.float32),
                action_mask=spaces.Box(0, 1, mask.shape, np.int8),
            )
            for agent in self.possible_agents
        }

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seeds = random.Random(int(seed))
        self.game = self._start.copy(seed=(self._seeds or random.SystemRandom()).getrandbits(53))
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.truncations = dict.fromkeys(self.agents, False)
        self._take_stock(None, self.game.status, self.game.turn)

    def observe(self, agent: str) -> Observation:
        return observe(self.game, SIDES[agent])

    def step(self, action: int | None) -> None:
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None or not 0 <= (number := int(action)) < self._actions:
            raise InputError(f"{action} is not among the {self._actions} actions")
        with self.game._backends.lent():
            played = self.game._session.act(number)
        if played is None:
            self._on_illegal(number)
            return
        self._cumulative_rewards[agent] = 0.0
        self._take_stock(*played)
        if self.render_mode == "human":
            self.render()

    def _on_illegal(self, action: int) -> None:
        raise InputError(f"action {action} is not legal; see the observation's `action_mask`")

    def _take_stock(self, move: str | None, status: str, turn: str) -> None:
        white = WHITES_REWARD[status]
        is_over = status != "ongoing"
        self.rewards = {"player_0": white, "player_1": 0.0 - white}
        self.terminations = {"player_0": is_over, "player_1": is_over}
        self.infos = {"player_0": {"move": move}, "player_1": {"move": move}}
        self.agent_selection = self.possible_agents[turn == "black"]
        if is_over:
            self._accumulate_rewards()

    def render(self) -> str | None:
        if self.render_mode == "human":
            print(self.game)
        return str(self.game) if self.render_mode == "ansi" else None

    def close(self) -> None:
        """It holds nothing that needs closing."""


class _ForfeitingEnv(raw_env):
    """PettingZoo's own wrappers would do the same, but they take longer than the game does."""

    def _on_illegal(self, action: int) -> None:
        EnvLogger.warn_on_illegal_move()
        agent = self.agent_selection
        self._cumulative_rewards[agent] = 0.0
        self.rewards = dict.fromkeys(self.agents, 0.0) | {agent: -1.0}
        self.terminations = dict.fromkeys(self.agents, True)
        self.truncations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()
        self._deads_step_first()


def env(**settings: Any) -> AECEnv[str, Observation, int]:
    """As `raw_env`, but an illegal action loses the game."""
    return _ForfeitingEnv(**settings)
