"""Plans, reviews, witnesses and a position's true state, from Python."""

import json
import random

import numpy as np
import pytest
from qiskit.quantum_info import DensityMatrix, Statevector, partial_trace

import ketboard
from ketboard import Game

SHORT = "b1^a3c3 h7h6 a3c3^b5 h6h5 g1^f3h3 g7g6 f2f3"
MODES = ["faithful", "literal", "compact"]


def random_game(name, seed, moves, **options):
    """It favours splits and merges."""
    game, chooser = Game(name, seed=seed, **options), random.Random(seed)
    while game.status == "ongoing" and len(game.moves) < moves:
        weights = [8 if move.find("^") > 3 else 2 if "^" in move else 1 for move in game.legal]
        game.play(chooser.choices(game.legal, weights)[0])
    return game


def state_on(circuit, squares):
    """Qiskit's state of the qubits with these names. The first is the lowest bit."""
    names = [register.name for register in circuit.qregs]
    others = [place for place, name in enumerate(names) if name not in squares]
    state = Statevector(circuit)
    reduced = partial_trace(state, others) if others else DensityMatrix(state)
    return reduced.data, [name for name in names if name in squares]


def vector(terms, order):
    found = np.zeros(2 ** len(order), complex)
    for squares, term in terms:
        index = sum(1 << order.index(square) for square in squares if square in order)
        found[index] += complex(term["re"], term["im"])
    return found


@pytest.mark.parametrize("mode", MODES)
def test_an_unmeasured_circuit_of_checkers_leaves_each_clusters_amplitudes(mode):
    checked = 0
    for seed in range(20):
        game = random_game("checkers", seed, 3 + seed % 4, rows=1)
        circuit = game.to_qiskit(measure=False, mode=mode)
        assert circuit.num_clbits == 0
        for cluster in game.position["clusters"] if circuit.num_qubits <= 14 else []:
            made, order = state_on(circuit, cluster["squares"])
            wanted = vector([(term["squares"], term) for term in cluster["terms"]], order)
            assert (wanted.conj() @ made @ wanted).real == pytest.approx(1), game.moves
            checked += 1
    assert checked > 12


@pytest.mark.parametrize("mode", MODES)
def test_an_unmeasured_circuit_of_split_chess_leaves_its_layers(mode):
    names = [f"{file}{rank}" for rank in range(1, 9) for file in "abcdefgh"]
    checked = 0
    for seed in range(20):
        game = random_game("split-chess", seed, 2 + seed, terms=6)
        circuit = game.to_qiskit(measure=False, mode=mode)
        uncertain = [square for square, chance in game.squares.items() if chance < 1 - 1e-9]
        if not uncertain or circuit.num_qubits > 12:
            continue
        made, order = state_on(circuit, uncertain)
        wanted = np.zeros_like(made)
        for layer in game.position["layers"]:
            boards = [
                [name for bit, name in enumerate(names) if int(term["board"], 16) >> bit & 1]
                for term in layer
            ]
            own = vector(zip(boards, layer, strict=True), order)
            wanted += np.outer(own, own.conj())
        assert sorted(order) == sorted(uncertain) and np.allclose(made, wanted), game.moves
        checked += 1
    assert checked > 10


def test_a_game_is_planned_verified_and_reviewed(tmp_path):
    game = Game("split-chess", SHORT, backend="noisy:ibm_fez", shots=500, verify=True, seed=1)
    review = game.review(["sim"], shots=100)
    assert [own["shots"] for own in review["measurements"] + review["merges"]] == [500, 500]
    assert (
        review["merge_test"]["interferes"] and review["backends"][0]["merges"][0]["measured"] == 1
    )
    assert "Move by move" in review._repr_html_() and review.rows[-1]["classical"] == pytest.approx(
        0.5
    )
    review.export(tmp_path / "figures")
    assert len(list((tmp_path / "figures").glob("*.svg"))) == 6
    game.save(tmp_path / "game.json")
    assert Game.load(tmp_path / "game.json").review()["merges"] == review["merges"]

    plan = Game("checkers", backend="noisy:ibm_fez", shots=10, seed=1).plan(games=20)
    assert plan["shots"]["median"] == 10 * plan["jobs"]["median"] > 0 and "median" in repr(plan)


def test_comparisons_are_witnessed_mitigated_and_joined(tmp_path):
    files = [tmp_path / "a.json", tmp_path / "b.json"]
    for file in files:
        ketboard.compare(
            Game("checkers", "c3^b4d4"), "noisy:ibm_fez", witness=True, mitigate="zne", save=file
        )
    joined = ketboard.compare(files, with_model=True, mitigate=["postselect", "zne"])
    assert [own["witness"]["entangled"] for own in joined["backends"]] == [True] * 4
    assert set(joined["backends"][3]["circuits"][0]["mitigated"]) == {"postselect", "zne"}
    assert json.loads(files[0].read_text())["mitigations"] == ["zne"]
    swept = ketboard.experiment("checkers", 2, backend="noisy:ibm_fez", noise_scale=[0, 2])
    assert [row["noise_scale"] for row in swept.rows] == [0, 2]
