"""Rounds of splitting a piece and measuring it, in a `World` and in plain Cirq.

Usage: .venv/bin/python benches/rounds.py

A round splits a piece that is on one of three cells over the other two, and measures one of those.
Both sides build that round's circuit anew, and run it on their own exact simulator for the outcome.
"""

import statistics
import time
from collections.abc import Callable

import cirq

import ketboard

TRIALS, SECONDS = 5, 1.0
CELLS = ["a", "b", "c"]

# Takes the cell that has the piece, and returns the one that has it after the round.
Round = Callable[[int], int]


def in_world() -> Round:
    world = ketboard.World(CELLS, seed=1)
    world.place(CELLS[0])

    def play(source: int) -> int:
        first, second = (source + 1) % 3, (source + 2) % 3
        world.split(CELLS[source], CELLS[first], CELLS[second])
        return first if world.measure(CELLS[first])[CELLS[first]] else second

    return play


def in_cirq() -> Round:
    qubits, simulator = cirq.LineQubit.range(3), cirq.Simulator(seed=1)

    def play(source: int) -> int:
        first, second = (source + 1) % 3, (source + 2) % 3
        circuit = cirq.Circuit(
            cirq.X(qubits[source]),
            cirq.SQRT_ISWAP(qubits[source], qubits[first]),
            cirq.ISWAP(qubits[source], qubits[second]),
            cirq.measure(qubits[first], key="found"),
        )
        return first if simulator.run(circuit).measurements["found"][0, 0] else second

    return play


def rate(play: Round) -> float:
    began, rounds, source = time.process_time(), 0, 0
    while (spent := time.process_time() - began) < SECONDS:
        for _ in range(50):
            source = play(source)
        rounds += 50
    return rounds / spent


if __name__ == "__main__":
    trials = [(rate(in_world()), rate(in_cirq())) for _ in range(TRIALS)]
    ours, theirs = (statistics.median(rates) for rates in zip(*trials, strict=True))
    print(f"World: {ours:,.0f} rounds a second")
    print(f"Cirq {cirq.__version__}: {theirs:,.0f} rounds a second")
    print(f"ratio: {ours / theirs:.1f}")
