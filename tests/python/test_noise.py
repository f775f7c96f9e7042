"""Our noise model against Aer's, and our statistics against SciPy's and Qiskit's."""

import json

import pytest
from odds import aer_odds, distance, narrowed, narrowed_noise, shares
from qiskit import qasm3
from qiskit.quantum_info import hellinger_fidelity
from qiskit_aer import AerSimulator
from qiskit_ibm_runtime.fake_provider import FakeBrisbane, FakeFez
from scipy.stats import chi2_contingency

AER = "readout=symmetric,idle=off"
UNEVEN = ["checkers", "-o", "fen=W:Wc1:BKh8", "c1^b2d2 h8-g7 d2^c3e3 g7-h8 b2-a3 h8-g7 a3c3^b4"]


@pytest.mark.parametrize(
    ("fake", "options", "switches"),
    [
        (FakeFez, "ibm_fez", {}),
        (FakeFez, "ibm_fez,method=trajectories", {}),
        (FakeFez, "ibm_fez,gates=off", {"gate_error": False}),
        (FakeFez, "ibm_fez,relaxation=off", {"thermal_relaxation": False}),
        (FakeBrisbane, "ibm_brisbane", {}),
    ],
)
def test_game_circuits_have_aers_odds(ketboard, fake, options, switches):
    flags = ["--device", options.split(",")[0], "--qubits", "0,1,2,3"]
    program = ketboard.text("circuit", *UNEVEN, *flags)
    run = ["run", "-", "--backend", f"noisy:{options},{AER}", "--shots", 4_000_000, "--seed", 1]
    ours = ketboard.json(*run, typed=program)
    assert not ours["compiled"]
    assert distance(shares(ours["counts"]), aer_odds(fake(), program, **switches)) < 0.001


def test_measurement_reset_and_if_have_aers_odds(ketboard):
    program = """OPENQASM 3.0; include "stdgates.inc"; bit[3] c;
        sx $113; c[0] = measure $113; if (c[0]) { x $114; } else { sx $114; } reset $113;
        sx $113; cz $113, $114; delay[5000dt] $113; sx $113;
        c[1] = measure $113; c[2] = measure $114;"""
    circuit, used = narrowed(qasm3.loads(program))
    aer = AerSimulator(noise_model=narrowed_noise(FakeFez(), used), seed_simulator=1)
    theirs = shares(aer.run(circuit, shots=100_000).result().get_counts())
    run = ["run", "-", "--backend", f"noisy:ibm_fez,{AER}", "--shots", 1_000_000, "--seed", 1]
    assert distance(shares(ketboard.json(*run, typed=program)["counts"]), theirs) < 0.008


def test_the_statistics_are_scipys_and_qiskits(ketboard):
    tables = [{"001": 130, "010": 240, "100": 590, "000": 40}, {"001": 60, "010": 130, "100": 300}]
    for name, counts in zip("ab", tables, strict=True):
        (ketboard.folder / name).write_text(json.dumps(counts))
    report = ketboard.json("compare", *UNEVEN, "--counts", "a", "--counts", "b")
    test = chi2_contingency([[counts.get(bits, 0) for bits in tables[0]] for counts in tables])
    (pair,) = report["pairs"]
    assert (pair["chi_square"], pair["p_value"]) == pytest.approx((test.statistic, test.pvalue))
    want = hellinger_fidelity(tables[0], {"001": 1, "010": 2, "100": 5})
    assert report["backends"][0]["hellinger_fidelity"] == pytest.approx(want)
