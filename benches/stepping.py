"""Random checkers from Python on one core, with an observation and a mask for every step.

Usage: pip install '.[pettingzoo]' open_spiel && python benches/stepping.py
"""

import random
import statistics
import time
from collections.abc import Callable
from functools import partial

import numpy as np
import pyspiel
from open_spiel.python import observation, rl_environment

from ketboard import checkers_v0
from ketboard.learning import Batch

ROUNDS, SECONDS = 5, 1.0
GAME_LENGTH = 70

# Takes some steps, and says how many.
Stepper = Callable[[], int]


def batch(games: int) -> Stepper:
    """It takes a game's worth of steps between looks at the clock, as the others do."""
    own = Batch(games, seed=1)

    def steps() -> int:
        for _ in range(GAME_LENGTH):
            own.step(own.sample())
        return GAME_LENGTH * games

    return steps


def pettingzoo() -> Stepper:
    env = checkers_v0.env()

    def game() -> int:
        env.reset()
        steps = 0
        while not (last := env.last())[2] and last[0]:
            env.step(random.choice(np.flatnonzero(last[0]["action_mask"])))
            steps += 1
        return steps

    return game


def open_spiel(observes: bool) -> Stepper:
    """Its quickest way to an array is an observer that fills one in place."""
    checkers = pyspiel.load_game("checkers")
    observer = observation.make_observation(checkers)

    def game() -> int:
        state = checkers.new_initial_state()
        while not state.is_terminal():
            if observes:
                observer.set_from(state, state.current_player())
            state.apply_action(random.choice(state.legal_actions()))
        return int(state.move_number())

    return game


def open_spiel_environment() -> Stepper:
    env = rl_environment.Environment("checkers")

    def game() -> int:
        step, steps = env.reset(), 0
        while not step.last():
            step = env.step(
                [random.choice(step.observations["legal_actions"][step.current_player()])]
            )
            steps += 1
        return steps

    return game


def rate(stepper: Stepper) -> float:
    began, steps = time.process_time(), 0
    while time.process_time() - began < SECONDS:
        steps += stepper()
    return steps / (time.process_time() - began)


def main() -> None:
    peer = "OpenSpiel, with its observer"
    makers: dict[str, Callable[[], Stepper]] = {
        **{f"`Batch({games})`": partial(batch, games) for games in (1, 64, 256, 4096)},
        "`checkers_v0.env()`": pettingzoo,
        peer: partial(open_spiel, True),
        "OpenSpiel, with no observation": partial(open_spiel, False),
        "OpenSpiel's `rl_environment`": open_spiel_environment,
    }
    rounds = [{name: rate(make()) for name, make in makers.items()} for _ in range(ROUNDS)]
    print("| Stepper | Steps a second | Against OpenSpiel's observer |\n|---|---|---|")
    for name in makers:
        own = statistics.median(rates[name] for rates in rounds)
        ratio = statistics.median(rates[name] / rates[peer] for rates in rounds)
        print(f"| {name} | {round(own, -2):,.0f} | {ratio:.2f} |")


if __name__ == "__main__":
    main()
