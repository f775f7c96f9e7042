"""`decode` reads results as each tool really prints or saves them."""

import json
from collections import Counter

import cirq
import numpy as np
import pytest
from braket.devices import LocalSimulator
from braket.ir.openqasm import Program
from qiskit import qasm3
from qiskit.primitives import StatevectorSampler
from qiskit_aer import AerSimulator
from qiskit_ibm_runtime import RuntimeEncoder

POSITION = ["checkers", "c3^b4d4", "h6-g5", "b4^a5c5"]
SHOTS = 300


@pytest.fixture
def entry(ketboard):
    (only,) = ketboard.json("circuit", *POSITION)["circuits"]
    return only


@pytest.fixture
def check(ketboard, entry):
    """Each text must give the outcomes of these shots, whose bit 0 is on the right."""

    def check(shots, texts, *flags):
        want = Counter(entry["outcomes"][bits] for bits in shots)
        for text in texts:
            read = ketboard.json("decode", *POSITION, "--counts", "-", *flags, typed=str(text))
            assert read["circuits"][0]["outcomes"] == want, text

    return check


def test_qiskits_results(entry, check):
    circuit = qasm3.loads(entry["qasm"])
    result = AerSimulator().run(circuit, shots=SHOTS, memory=True, seed_simulator=1).result()
    shots = result.get_memory()
    unique = dict(zip(*np.unique(shots, return_counts=True), strict=True))
    whole = result.to_dict()
    counts = result.get_counts()
    check(shots, [whole, json.dumps(whole, default=str), counts, counts.int_outcomes(), unique])
    check(shots, [shots, np.array(shots), "\n".join(shots), Counter(shots).most_common()])

    sampled = StatevectorSampler(seed=1).run([circuit], shots=SHOTS).result()
    check(sampled[0].data.c.get_bitstrings(), [json.dumps(sampled, cls=RuntimeEncoder)])


def test_brakets_results(ketboard, check):
    program = Program(source=ketboard.text("circuit", *POSITION, "--format", "braket"))
    result = LocalSimulator().run(program, shots=SHOTS).result()
    shots = ["".join(map(str, row[::-1])) for row in result.measurements]
    check(shots, [result.measurement_counts], "--bit-order", "left")
    saved = {
        "measurements": result.measurements[:, [2, 0, 1]].tolist(),
        "measuredQubits": [result.measured_qubits[place] for place in [2, 0, 1]],
    }
    shares = {
        "measurementProbabilities": result.measurement_probabilities,
        "measuredQubits": result.measured_qubits,
        "taskMetadata": {"shots": SHOTS},
    }
    rows = result.measurements
    check(
        shots, [json.dumps(saved), json.dumps(shares), rows, repr(rows), Counter(map(tuple, rows))]
    )


@pytest.mark.parametrize("keys", [["m"], ["c_2", "c_0", "c_1"]])
def test_cirqs_results(check, keys):
    qubits = cirq.LineQubit.range(3)
    state = np.zeros(8, complex)
    state[[0b100, 0b010, 0b001]] = np.sqrt([0.5, 0.25, 0.25])
    each = [
        cirq.measure(*(qubits if key == "m" else [qubits[int(key[2])]]), key=key) for key in keys
    ]
    circuit = cirq.Circuit(cirq.StatePreparationChannel(state)(*qubits), each)
    result = cirq.Simulator(seed=1).run(circuit, repetitions=SHOTS)
    rows = np.hstack([result.measurements[key] for key in sorted(keys)])
    shots = ["".join(map(str, row[::-1])) for row in rows]
    check(shots, [cirq.to_json(result)])
    if keys == ["m"]:
        check(shots, [result.histogram(key="m")], "--bit-order", "left")
