"""Qiskit gets the board's odds from literal circuits and from whole games."""

import random
from collections import Counter

import pytest
from odds import decoded, distance, exact_odds
from qiskit import qasm3, transpile
from qiskit_aer import AerSimulator

GAMES = {
    "checkers": ["checkers", "-o", "size=5", "-o", "rows=1"],
    "split-chess": ["split-chess", "-o", "fen=2b1k3/8/2n5/3p4/4P3/8/8/R3K3_w", "-o", "terms=6"],
    "paired-chess": ["paired-chess", "-o", "fen=4k3/8/2n5/3p4/4P3/8/8/R3K3_w", "-o", "coins=2"],
}
MOST_QUBITS = 15
SHOTS = 6000


def positions(ketboard, game, seed, length):
    """Each position of a random game, as its words and as `show` gives it."""
    chooser = random.Random(seed)
    shown = ketboard.json("show", *game)
    while shown["legal"] and len(shown["moves"]) < length:
        # Most moves are splits or pairs, so the plain ones get half of the draws.
        plain = [move for move in shown["legal"] if "^" not in move and "+" not in move]
        move = chooser.choice(plain if plain and chooser.random() < 0.5 else shown["legal"])
        shown = ketboard.json("show", *game, *shown["moves"], move, "--seed", seed)
        yield [*game, *shown["moves"]], shown


@pytest.mark.parametrize("name", GAMES)
def test_literal_circuits_give_each_squares_chance(ketboard, name):
    checked = 0
    for seed in range(4):
        for words, shown in positions(ketboard, GAMES[name], seed, 10):
            for entry in ketboard.json("circuit", *words, "--mode", "literal")["circuits"]:
                if entry["qubits"] > MOST_QUBITS:
                    continue
                odds = exact_odds(qasm3.loads(entry["qasm"]))
                assert distance(decoded(odds, entry["outcomes"]), entry["odds"]) < 1e-9
                for bit, square in enumerate(entry["bits"]):
                    if len(square) == 2 and name != "checkers":
                        chance = sum(own for bits, own in odds.items() if bits[~bit] == "1")
                        assert chance == pytest.approx(shown["squares"].get(square, 0), abs=1e-9)
                checked += 1
    assert checked >= 15


@pytest.mark.parametrize("name", GAMES)
def test_aers_shots_that_agree_with_a_whole_game_give_the_board(ketboard, name):
    simulator = AerSimulator(shot_branching_enable=True, seed_simulator=1)
    measured = 0
    for seed in range(8):
        entry = None
        for words, position in positions(ketboard, GAMES[name], seed, 12):
            (longer,) = ketboard.json("circuit", *words, "--from-start")["circuits"]
            if longer["qubits"] > MOST_QUBITS or "".join(words).count("@") > 2:
                break
            entry, shown = longer, position
        circuit = transpile(qasm3.loads(entry["qasm"]), simulator, optimization_level=0)
        counts = simulator.run(circuit, shots=SHOTS).result().get_counts()
        valid = Counter({bits: n for bits, n in counts.items() if bits in entry["outcomes"]})
        margin = 2.5 / valid.total() ** 0.5
        for bit, square in enumerate(entry["bits"]):
            if len(square) == 2:
                share = sum(n for bits, n in valid.items() if bits[~bit] == "1") / valid.total()
                assert share == pytest.approx(shown["squares"].get(square, 0), abs=margin)
        is_measured = "@" in "".join(shown["moves"])
        assert (valid.total() < SHOTS) == is_measured
        measured += is_measured
    assert measured >= 2
