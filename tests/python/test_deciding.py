"""Deciding circuits of whole games, run by Qiskit and by Aer."""

import json
from collections import Counter
from pathlib import Path

import pytest
from odds import aer_odds, distance, exact_odds
from qiskit import qasm3
from qiskit_ibm_runtime.fake_provider import FakeFez

FIXTURES = Path(__file__).parents[1] / "fixtures"


def deciding(ketboard, game, moves, move):
    words = ["circuit", game, *moves, "--next", move.partition("@")[0], "--device", "ibm_fez"]
    return ketboard.json(*words)["circuits"][0]


def by_outcome(circuit, odds):
    found = Counter()
    for bits, chance in odds.items():
        found[circuit["outcomes"].get(bits)] += chance
    return found


def test_qiskit_finds_the_rules_odds_at_the_cuts_of_a_whole_game(ketboard):
    games = map(json.loads, (FIXTURES / "games.jsonl").read_text().splitlines())
    moves = [game["moves"] for game in games if game["game"] == "split-chess"][2]
    measuring = [number for number, move in enumerate(moves) if "@" in move]
    circuits = [deciding(ketboard, "split-chess", moves[:own], moves[own]) for own in measuring]
    assert sum(bool(own["moves_run"] and own["checkpoint"]) for own in circuits) > 3
    for circuit in circuits:
        found = by_outcome(circuit, exact_odds(qasm3.loads(circuit["qasm"])))
        assert found.pop(None, 0) < 1e-9 and found == pytest.approx(circuit["odds"], abs=1e-9)


def test_a_rare_outcome_late_in_a_game_stays_rare_under_aers_noise(ketboard):
    moves = (FIXTURES / "split-chess-99.txt").read_text().split()
    circuit = deciding(ketboard, "split-chess", moves, "h4g3")
    found = by_outcome(circuit, aer_odds(FakeFez(), circuit["qasm"]))
    invalid = found.pop(None)
    among_valid = {outcome: chance / (1 - invalid) for outcome, chance in found.items()}
    assert circuit["moves_run"] and invalid > 0.01
    assert distance(among_valid, circuit["odds"]) < 0.01


def test_the_quote_warns_of_a_bias_over_the_tolerance_and_a_double_jump_is_one_job(account_at):
    account = account_at("ibm")
    jump = ["checkers", "c3^b4d4", "f6^e5g5", "d4xf6", "--black", "human", *account.backend]
    account.fails("play", *jump, "--mode", "literal", "--tolerance", 0, code=2, saying="over the")
    account.text("play", *jump, code=2)
    assert "tolerance" not in account.err
    # Every shot finds the captor, so the victim is measured too.
    account.stand_in.tamper = lambda shots: [[0, 1]] * len(shots)
    account.text("play", *jump, "--yes", "--save", "game.json")
    (job,) = account.stand_in.jobs
    measurements = account.record()["measurements"]
    assert len(job.shots) == 2 and [own["moves_run"] for own in measurements] == [[1], [2]]
    assert all(0 < own["expected_bias"] < 0.01 for own in measurements)
