"""Braket's SDK and local simulator agree with what we read from it and write for it."""

import numpy as np
import pytest
from braket.circuits import Circuit, Gate, Instruction
from braket.devices import LocalSimulator
from braket.ir.openqasm import Program
from odds import decoded, distance
from qiskit.quantum_info import random_unitary
from test_reading import amplitudes

ANGLES = [0.3, -1.1, 2.5]
NOT_OF_ANGLES = {"Unitary", "PulseGate", "GPhase"}


def scrambled():
    circuit = Circuit()
    for qubit in range(4):
        circuit.ry(qubit, 1 + qubit / 3).rz(qubit, 2 + qubit)
    return circuit


def check_state(ketboard, circuit):
    # Braket's first qubit is the highest bit, and ours the lowest.
    want = circuit.to_unitary()[:, 0].reshape([2] * 4).transpose().flatten()
    program = circuit.to_ir("OPENQASM").source
    assert np.allclose(amplitudes(ketboard, program, 4), want, atol=1e-9), program


def test_every_gate_of_brakets_has_its_matrix_and_phase(ketboard):
    kinds = [
        kind
        for name, kind in vars(Gate).items()
        if isinstance(kind, type) and issubclass(kind, Gate) and name not in NOT_OF_ANGLES
    ]
    assert len(kinds) >= 36
    for kind in kinds:
        gate = kind(*ANGLES[: kind.__init__.__code__.co_argcount - 1])
        check_state(ketboard, scrambled().add(Instruction(gate, [3, 0, 2][: gate.qubit_count])))


@pytest.mark.parametrize("targets", [[2], [3, 1], [2, 0, 3]])
def test_a_unitary_pragma_is_its_matrix(ketboard, targets):
    matrix = random_unitary(2 ** len(targets), seed=len(targets)).data
    check_state(ketboard, scrambled().unitary(targets, matrix))


@pytest.mark.parametrize(
    "flags",
    [
        ["--mode", "literal"],
        ["--mode", "faithful"],
        ["--mode", "compact"],
        ["--device", "iqm_garnet"],
        ["--device", "ionq_forte"],
        ["--device", "ibm_brisbane"],
    ],
)
def test_brakets_simulator_runs_what_we_write(ketboard, positions, flags):
    games = [["checkers", *moves] for moves in positions[::6]]
    games.append(["split-chess", "b1^a3c3 e7e5 c3e4 a7a6 e4c3 a6a5 a3c3^b5"])
    ran = 0
    for game in games:
        for entry in ketboard.json("circuit", *game, *flags, "--format", "braket")["circuits"]:
            if entry["qubits"] > 12:
                continue
            ran += 1
            result = LocalSimulator().run(Program(source=entry["qasm"]), shots=20_000).result()
            shares = {bits[::-1]: own for bits, own in result.measurement_probabilities.items()}
            assert distance(decoded(shares, entry["outcomes"]), entry["odds"]) < 0.04
    assert ran >= 3
