"""`ketboard.run`, against the command and against Qiskit."""

from pathlib import Path

import pytest
from qiskit import QuantumCircuit
from qiskit_aer import AerSimulator

import ketboard

BELL = "qubit[2] q; h q[0]; cx q[0], q[1];"


def test_it_gives_the_commands_counts(command):
    Path("bell.qasm").write_text(BELL)
    words = ["--backend", "noisy:ibm_fez", "--shots", "900", "--seed", "3"]
    printed = command("run", "bell.qasm", *words)
    for circuit in [BELL, "bell.qasm", Path("bell.qasm")]:
        result = ketboard.run(circuit, "noisy:ibm_fez", 900, seed=3)
        assert result == ketboard.Result(
            counts=printed["counts"], shots=900, backend="noisy:ibm_fez"
        )


@pytest.mark.parametrize("backend", ["sim", AerSimulator()])
def test_bits_are_in_qiskits_order(backend):
    circuit = QuantumCircuit(3)
    circuit.x(0)
    circuit.measure_all()
    theirs = AerSimulator().run(circuit, shots=20).result().get_counts()
    assert ketboard.run(circuit, backend, 20).counts == theirs == {"001": 20}


def test_a_games_circuit_gives_only_its_outcomes():
    (readout,) = ketboard.Game("checkers", "c3^b4d4").circuits()
    assert ketboard.run(readout, seed=1).counts.keys() == readout.outcomes.keys()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((BELL, "sim", 0), "`shots` must be"),
        ((BELL, "simm"), "did you mean"),
        (("qubit q; hh q;",), "hh"),
        (("absent.qasm",), "absent.qasm"),
    ],
)
def test_bad_input_names_its_cause(arguments, cause):
    with pytest.raises(ketboard.InputError, match=f"(?i){cause}") as raised:
        ketboard.run(*arguments)
    assert "--" not in str(raised.value)
