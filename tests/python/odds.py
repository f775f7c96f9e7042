"""Odds by Qiskit's and Aer's own arithmetic."""

from collections import Counter

import numpy as np
from qiskit import QuantumCircuit, qasm3
from qiskit.quantum_info import Statevector
from qiskit.transpiler import Target
from qiskit_aer import AerSimulator
from qiskit_aer.noise import NoiseModel


def narrowed(circuit):
    """The circuit on the qubits that it uses, and those qubits' indices."""
    used = sorted({circuit.find_bit(q).index for step in circuit.data for q in step.qubits})
    narrow = QuantumCircuit(len(used), circuit.num_clbits)
    for step in circuit.data:
        qubits = [used.index(circuit.find_bit(qubit).index) for qubit in step.qubits]
        narrow.append(step.operation, qubits, [circuit.find_bit(bit).index for bit in step.clbits])
    return narrow, used


def exact_odds(circuit):
    """For a circuit that measures each bit once, at the end."""
    narrow, _ = narrowed(circuit)
    read = {
        narrow.find_bit(step.clbits[0]).index: narrow.find_bit(step.qubits[0]).index
        for step in narrow.data
        if step.name == "measure"
    }
    state = Statevector(narrow.remove_final_measurements(inplace=False))
    return state.probabilities_dict([read[bit] for bit in range(len(read))])


def shares(counts):
    total = sum(counts.values())
    return {bits.replace(" ", ""): count / total for bits, count in counts.items()}


def decoded(odds, outcomes):
    totals = Counter()
    for bits, chance in odds.items():
        totals[outcomes.get(bits, "invalid")] += chance
    return totals


def distance(a, b):
    return sum(abs(a.get(key, 0) - b.get(key, 0)) for key in {*a, *b}) / 2


def narrowed_noise(backend, used, **switches):
    """Aer's model of a backend, cut down to the qubits in use."""
    whole = backend.target
    target = Target(num_qubits=len(used), dt=whole.dt)
    target.qubit_properties = [whole.qubit_properties[qubit] for qubit in used]
    for name in ("rz", "sx", "x", "id", "cz", "ecr", "measure", "reset", "delay"):
        figures = {
            tuple(map(used.index, qubits)): properties
            for qubits, properties in whole.get(name, {}).items()
            if set(qubits) <= set(used)
        }
        if figures:
            target.add_instruction(whole.operation_from_name(name), figures)
    return NoiseModel.from_backend(AerSimulator(target=target), **switches)


def aer_odds(backend, program, **switches):
    """Exact: Aer's density matrix, then the symmetric readout flips."""
    circuit, used = narrowed(qasm3.loads(program))
    read = {
        circuit.find_bit(step.clbits[0]).index: circuit.find_bit(step.qubits[0]).index
        for step in circuit.data
        if step.name == "measure"
    }
    order = [read[bit] for bit in range(len(read))]
    circuit.remove_final_measurements()
    circuit.save_probabilities(order)
    aer = AerSimulator(
        method="density_matrix", noise_model=narrowed_noise(backend, used, **switches)
    )
    odds, flips = aer.run(circuit).result().data()["probabilities"], np.ones((1, 1))
    for qubit in order:
        error = backend.target["measure"][used[qubit],].error
        flips = np.kron([[1 - error, error], [error, 1 - error]], flips)
    return {f"{index:0{len(order)}b}": chance for index, chance in enumerate(flips @ odds)}
