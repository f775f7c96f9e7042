"""Qiskit loads what we write, with default settings, and finds our odds in it."""

import pytest
from odds import decoded, distance, exact_odds
from qiskit import qasm2, qasm3
from qiskit_ibm_runtime.fake_provider import FakeBrisbane, FakeFez

LOADERS = {"qasm2": qasm2.loads, "qasm3": qasm3.loads}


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
