"""Qiskit loads what we write, with default settings, and finds our odds in it."""

import pytest
from odds import decoded, distance, exact_odds
from qiskit import qasm2, qasm3
from qiskit_ibm_runtime.fake_provider import FakeBrisbane, FakeFez

LOADERS = {"qasm2": qasm2.loads, "qasm3": qasm3.loads}
CHESS = [
    "split-chess b1^a3c3 e7e5 c3e4 a7a6 e4c3 a6a5 a3c3^b5",
    "split-chess e2e4 a7a6 g1^h3f3 a6a5 f1^e2b5 b7b6 d1h5 a5a4 d1h5 h7h6 h3f3^g1",
    "split-chess -o fen=4k3/8/8/2n5/8/8/8/R3K3_b c5^a4e4 a1^a6c1 e8e7 c1d1 e7e8 a6d1^a1",
    "split-chess -o fen=1n2k3/2p5/8/1P6/8/8/8/4K3_b b8^a6c6 e1e2 c7c5 b5c6",
    "split-chess b1^a3c3 g8^f6h6 e2e4 d7d5 e4e5 a7a6 e5f6 a6a5 c2c3@1",
    "paired-chess d2d4+e2e4 d7d5+e7e5 a2a3+e4d5@a2a3",
    "paired-chess g1f3+e2e4 d7d5+b7b6 d2d3 e7e5 b1c3 --next a7a6+d5e4",
    "eigen-chess g1f3+g1h3 e7e6+e7e5",
]


def check_odds(entry, circuit):
    assert distance(decoded(exact_odds(circuit), entry["outcomes"]), entry["odds"]) < 1e-9


@pytest.mark.parametrize("version", LOADERS)
@pytest.mark.parametrize("mode", ["literal", "faithful", "compact"])
def test_every_mode_has_the_rules_odds(ketboard, positions, mode, version):
    for moves in positions:
        printed = ketboard.json("circuit", "checkers", *moves, "--mode", mode, "--format", version)
        assert printed["circuits"]
        for entry in printed["circuits"]:
            check_odds(entry, LOADERS[version](entry["qasm"]))


@pytest.mark.parametrize("rules", ["standard", "cheqqers", "paper"])
def test_each_dialects_literal_gates_interfere_as_its_rules_say(ketboard, rules):
    line = "c1^b2d2 h8-g7 d2^c3e3 g7-h8 b2-a3 h8-g7 a3c3^b4"
    options = ["-o", f"rules={rules}", "-o", "fen=W:Wc1:BKh8", "--mode", "literal"]
    (entry,) = ketboard.json("circuit", "checkers", line, *options)["circuits"]
    check_odds(entry, qasm3.loads(entry["qasm"]))


@pytest.mark.parametrize("version", LOADERS)
@pytest.mark.parametrize("device", ["ibm_fez", "ibm_brisbane", "ionq_forte", "iqm_garnet"])
def test_native_gates_have_the_rules_odds(ketboard, positions, device, version):
    for moves in positions[::4]:
        flags = ["--device", device, "--format", version]
        for entry in ketboard.json("circuit", "checkers", *moves, *flags)["circuits"]:
            circuit = LOADERS[version](entry["qasm"])
            check_odds(entry, circuit)
            assert circuit.depth() == entry["depth"]
            assert circuit.num_nonlocal_gates() == entry["two_qubit_gates"]


@pytest.mark.parametrize(("device", "fake"), [("ibm_fez", FakeFez), ("ibm_brisbane", FakeBrisbane)])
@pytest.mark.parametrize("mode", ["literal", "faithful", "compact"])
def test_ibms_target_accepts_every_instruction(ketboard, positions, device, fake, mode):
    target = fake().target
    for moves in positions[:: 4 if mode == "literal" else 1]:
        flags = ["--device", device, "--mode", mode]
        for entry in ketboard.json("circuit", "checkers", *moves, *flags)["circuits"]:
            circuit, clean = qasm3.loads(entry["qasm"]), 1.0
            for step in circuit.data:
                qubits = tuple(circuit.find_bit(qubit).index for qubit in step.qubits)
                if step.name != "barrier":
                    assert target.instruction_supported(step.name, qubits), (step.name, qubits)
                    clean *= 1 - target[step.name][qubits].error
            assert clean > 0
            assert entry["error_free_chance"] == pytest.approx(clean, rel=1e-4)


def test_a_split_lands_on_the_best_pair_of_ibm_fez(ketboard):
    target = FakeFez().target
    (entry,) = ketboard.json("circuit", "checkers", "c3^b4d4", "--device", "ibm_fez")["circuits"]
    circuit = qasm3.loads(entry["qasm"])

    def clean_on(pair):
        place, clean = dict(zip(entry["physical_qubits"], pair, strict=True)), 1.0
        for step in circuit.data:
            qubits = tuple(place[circuit.find_bit(qubit).index] for qubit in step.qubits)
            clean *= 1 - target[step.name][qubits].error
        return clean

    assert entry["error_free_chance"] == pytest.approx(max(map(clean_on, target["cz"])), rel=1e-6)


@pytest.mark.parametrize("mode", ["literal", "faithful", "compact"])
@pytest.mark.parametrize("version", ["qasm2", "qasm3"])
def test_qiskit_finds_the_odds_of_chess_positions(ketboard, mode, version):
    for position in CHESS:
        flags = ["--mode", mode, "--format", version]
        for entry in ketboard.json("circuit", *position.split(), *flags)["circuits"]:
            check_odds(entry, LOADERS[version](entry["qasm"]))
