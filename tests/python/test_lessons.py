"""Qiskit loads the lessons' programs, and finds in them what the lessons say."""

import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from qiskit import qasm3
from qiskit.quantum_info import Operator, Statevector

# What each input becomes, as the lessons' texts state it.
WANTED = {
    ("entangle", 3): {"00": {"00": 0.5**0.5, "11": 0.5**0.5}},
    ("circuit", 1): {"00": {"00": 1}, "01": {"10": 1j}},
    ("circuit", 2): {"000": {"000": 1}, "001": {"010": 0.5 + 0.5j, "100": 0.5 - 0.5j}},
    ("circuit", 3): {"001": {"001": 1}, "011": {"100": 1j}},
}


@pytest.mark.parametrize(("lesson", "step"), WANTED)
def test_model_answers_do_what_is_asked(ketboard, lesson, step):
    assert qasm3.loads(ketboard.text("check", lesson, "--starter", "--step", step)).size() == 0
    model = qasm3.loads(ketboard.json("check", lesson, "--key")["answers"][str(step)])
    for bits, image in WANTED[lesson, step].items():
        wanted = sum(Statevector.from_label(out).data * size for out, size in image.items())
        assert np.allclose(Operator(model).data[:, int(bits, 2)], wanted)

    (ketboard.folder / "exported.qasm").write_text(qasm3.dumps(model))
    graded = ketboard.json("check", lesson, "exported.qasm", "--step", step, "--seed", 1)
    assert graded["files"][0]["passed"] == 1


def test_the_circuits_in_questions_load(ketboard):
    files = (Path(__file__).parents[2] / "workflows" / "lessons").glob("*.toml")
    steps = [step for file in files for step in ketboard.json("check", file)["steps"]]
    circuits = [qasm3.loads(step["qasm"]) for step in steps if step["qasm"]]
    assert circuits and all(circuit.count_ops()["measure"] for circuit in circuits)


def example(ketboard, name, figure):
    """The state of each circuit that an example prints, and a figure from each of its runs."""
    path = Path(ketboard.path).parent / "examples" / name
    text = subprocess.run([path], capture_output=True, text=True, check=True).stdout
    programs = re.findall(r"OPENQASM.*?(?=c\[0\] = measure)", text, re.DOTALL)
    figures = re.findall(rf"^{figure}: (\S+) ± (\S+)", text, re.MULTILINE)
    return [Statevector(qasm3.loads(text)) for text in programs], np.array(figures, dtype=float)


def test_bb84_has_the_error_rate_of_its_circuit(ketboard):
    states, figures = example(ketboard, "bb84", "Error rate")
    for state, (rate, error), theory in zip(states, figures, [0, 0.25], strict=True):
        # From the left: Bob's bit, Bob's basis, Alice's basis, Alice's bit.
        odds = state.probabilities_dict(range(4))
        kept = {bits: chance for bits, chance in odds.items() if bits[1] == bits[2]}
        exact = sum(kept[bits] for bits in kept if bits[0] != bits[3]) / sum(kept.values())
        assert exact == pytest.approx(theory)
        assert rate == pytest.approx(exact, abs=3 * error + 1e-9)


def test_the_bell_test_has_the_s_of_its_circuits(ketboard):
    states, figures = example(ketboard, "bell_test", "S")
    runs = np.reshape([state.probabilities([0, 1]) @ [1, -1, -1, 1] for state in states], (2, 4))
    for correlations, (s, error), theory in zip(runs, figures, [8**0.5, 2**0.5], strict=True):
        assert correlations @ [1, 1, 1, -1] == pytest.approx(theory)
        assert error == pytest.approx(np.sqrt(sum(1 - correlations**2) / 1000), abs=0.003)
        assert s == pytest.approx(theory, abs=3 * error)
