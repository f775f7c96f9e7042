"""We read what Qiskit and Cirq export, and find their odds in it."""

import cirq
import numpy as np
import pytest
from odds import distance, exact_odds, shares
from qiskit import ClassicalRegister, QuantumCircuit, QuantumRegister, qasm2, qasm3, transpile
from qiskit.circuit import Gate, library
from qiskit.circuit.classical import expr
from qiskit.circuit.random import random_circuit
from qiskit.quantum_info import Statevector, random_unitary
from qiskit_aer import AerSimulator
from qiskit_ibm_runtime.fake_provider import FakeFez

EXPORTERS = [qasm2.dumps, qasm3.dumps]
GATES = {
    name: gate
    for name, gate in library.get_standard_gate_name_mapping().items()
    if isinstance(gate, Gate) and gate.num_qubits
}


def exact(ketboard, program):
    return ketboard.json("run", "-", "--exact", typed=program)


def amplitudes(ketboard, program, qubits):
    state = np.zeros(2**qubits, complex)
    for bits, number in exact(ketboard, program)["amplitudes"].items():
        state[int(bits, 2)] = complex(number["re"], number["im"])
    return state


def scrambled(qubits):
    circuit = QuantumCircuit(qubits)
    for qubit in range(qubits):
        circuit.u(1 + qubit / 3, 2 + qubit, 0.5, qubit)
    return circuit


@pytest.mark.parametrize("export", EXPORTERS)
def test_every_standard_gate(ketboard, export):
    for name, template in GATES.items():
        gate = template.base_class(*[0.3, -1.1, 2.5, 0.7][: len(template.params)])
        circuit = scrambled(5)
        circuit.append(gate, [3, 0, 4, 1][: gate.num_qubits])
        overlap = np.vdot(amplitudes(ketboard, export(circuit), 5), Statevector(circuit).data)
        assert abs(overlap) == pytest.approx(1, abs=1e-9), name


def test_every_name_in_qiskits_qelib1(ketboard):
    for known in qasm2.LEGACY_CUSTOM_INSTRUCTIONS:
        angles = f"({', '.join('2341'[: known.num_params])})" if known.num_params else ""
        qubits = ", ".join(f"q[{qubit}]" for qubit in [3, 0, 4, 1, 2][: known.num_qubits])
        opaque = "opaque delay(t) a;" * (known.name == "delay")
        program = f"{qasm2.dumps(scrambled(5))} {opaque} {known.name}{angles} {qubits};"
        want = Statevector(QuantumCircuit.from_qasm_str(program)).data
        assert np.allclose(amplitudes(ketboard, program, 5), want, atol=1e-9), known.name


def test_modifiers_keep_their_phases(ketboard):
    calls = [
        "ctrl @ g(0.4) q[2], q[0], q[3];",
        "negctrl(2) @ inv @ g(1.3) q[1], q[3], q[2], q[0];",
        "pow(0.3) @ g(2) q[1], q[2];",
        "ctrl @ pow(-1.5) @ ry(0.8) q[0], q[1];",
        "pow(2) @ ctrl @ rz(0.6) q[3], q[1];",
        "ctrl @ U(1, 2, 3) q[3], q[1];",
        "ctrl @ pow(0.5) @ swap q[3], q[1], q[0];",
    ]
    for call in calls:
        program = f"{qasm3.dumps(scrambled(4))} gate g(w) a, b {{ h a; crx(w) a, b; t b; }} {call}"
        want = Statevector(qasm3.loads(program)).data
        assert np.allclose(amplitudes(ketboard, program, 4), want, atol=1e-9), call


def library_circuits():
    for seed in range(15):
        yield random_circuit(5, 6, max_operands=4, seed=seed)
    for gate in [
        library.QFTGate(5),
        library.MCXGate(4, ctrl_state=5),
        library.RYGate(0.7).control(4, annotated=False),
        library.XXPlusYYGate(0.4, 0.2).control(2, annotated=False),
        library.UnitaryGate(random_unitary(8, seed=1)),
        library.StatePreparation(np.arange(8) / np.sqrt(140)),
        library.PermutationGate([2, 0, 1]),
    ]:
        circuit = scrambled(5)
        circuit.append(gate, range(gate.num_qubits))
        circuit.h(range(5))
        yield circuit


@pytest.mark.parametrize("export", EXPORTERS)
def test_random_and_library_circuits(ketboard, export):
    for circuit in library_circuits():
        circuit.measure_all()
        assert distance(exact(ketboard, export(circuit))["odds"], exact_odds(circuit)) < 1e-9


@pytest.mark.parametrize("export", EXPORTERS)
def test_circuits_transpiled_and_scheduled_for_156_qubits(ketboard, export):
    circuit = random_circuit(4, 5, measure=True, seed=7)
    for scheduling in [None, "alap"]:
        native = transpile(circuit, FakeFez(), seed_transpiler=1, scheduling_method=scheduling)
        assert distance(exact(ketboard, export(native))["odds"], exact_odds(circuit)) < 1e-7


def branching_circuit():
    q, a, b = QuantumRegister(3, "θ"), ClassicalRegister(2, "a"), ClassicalRegister(3, "b")
    circuit = QuantumCircuit(q, a, b)
    circuit.ry(1.2, q)
    circuit.measure(q[:2], a)
    with circuit.if_test(expr.logic_and(a[0], expr.logic_not(a[1]))) as otherwise:
        circuit.h(2)
    with otherwise, circuit.if_test(expr.less(expr.bit_xor(a, 1), 2)):
        circuit.cx(2, 0)
    with circuit.switch(a) as case:
        with case(0, 3):
            circuit.x(1)
        with case(case.DEFAULT):
            circuit.reset(1)
    with circuit.for_loop(range(3)) as turn:
        circuit.rx(turn, 0)
    circuit.measure(q, b)
    return circuit


def test_measurement_reset_and_branches_agree_with_aer(ketboard):
    aer = AerSimulator(seed_simulator=1)
    circuits = [
        random_circuit(3, 6, measure=True, conditional=True, reset=True, seed=seed)
        for seed in range(6)
    ]
    cases = [(circuit, export) for circuit in circuits for export in EXPORTERS]
    for circuit, export in [*cases, (branching_circuit(), qasm3.dumps)]:
        counts = aer.run(transpile(circuit, aer, optimization_level=0), shots=20_000).result()
        odds = exact(ketboard, export(circuit))["odds"]
        assert distance(odds, shares(counts.get_counts())) < 0.02


@pytest.mark.parametrize("version", ["2.0", "3.0"])
def test_cirq_exports(ketboard, version):
    qubits = cirq.LineQubit.range(4)
    gates = [
        *(cirq.X**0.3, cirq.X**-0.5, cirq.Y**0.5, cirq.Z**0.7, cirq.H, cirq.H**0.4, cirq.S, cirq.I),
        *(cirq.PhasedXPowGate(phase_exponent=0.2), cirq.CZ**0.3, cirq.ISWAP**0.5, cirq.SWAP**0.2),
        *(cirq.FSimGate(0.4, 0.9), cirq.XX**0.3, cirq.ZZ**0.6, cirq.CNOT, cirq.H.controlled()),
        *(cirq.CCZ, cirq.CCX**0.5, cirq.CSWAP, cirq.rx(0.4).controlled()),
    ]
    domain = {gate: cirq.num_qubits(gate) for gate in gates}
    for seed in range(15):
        circuit = cirq.testing.random_circuit(qubits, 10, 0.9, domain, random_state=seed)
        state = circuit.final_state_vector(qubit_order=qubits[::-1], dtype=np.complex128)
        want = {f"{index:04b}": abs(number) ** 2 for index, number in enumerate(state)}
        program = (circuit + cirq.measure(*qubits, key="m")).to_qasm(version=version)
        assert distance(exact(ketboard, program)["odds"], want) < 1e-6


@pytest.mark.parametrize("version", ["2.0", "3.0"])
def test_cirq_feedback(ketboard, version):
    a, b = cirq.LineQubit.range(2)
    circuit = cirq.Circuit(
        cirq.H(a),
        cirq.measure(a, key="first"),
        cirq.X(b).with_classical_controls("first"),
        cirq.reset(a),
        cirq.measure(a, b, key="odd key", invert_mask=(True,)),
    )
    odds = exact(ketboard, circuit.to_qasm(version=version))["odds"]
    assert distance(odds, {"010": 0.5, "111": 0.5}) < 1e-12
