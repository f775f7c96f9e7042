"""A 22-qubit, depth 12 quantum volume circuit, beside Aer and qsim.

Usage: .venv/bin/pip install qsimcirq && .venv/bin/python benches/dense.py
"""

import time
from collections.abc import Callable
from statistics import median

import cirq
import numpy as np
import qsimcirq
from harness import Cost, timed_run
from qiskit import qasm3, transpile
from qiskit.circuit.library import quantum_volume
from qiskit.quantum_info import Statevector
from qiskit_aer import AerSimulator

QUBITS, DEPTH, SHOTS, ROUNDS = 22, 12, 1024, 5


def timed(work: Callable[[], object]) -> Cost:
    cpu, wall = time.process_time(), time.perf_counter()
    work()
    return Cost(time.process_time() - cpu, time.perf_counter() - wall)


def main() -> None:
    blocks = quantum_volume(QUBITS, DEPTH, seed=1)
    measured = blocks.measure_all(inplace=False)
    program = qasm3.dumps(transpile(measured, basis_gates=["u", "cx"], optimization_level=0))

    # The peers get the two-qubit matrices whole, and are not charged for starting up.
    line = cirq.LineQubit.range(QUBITS)
    circuit = cirq.Circuit(
        cirq.MatrixGate(step.matrix).on(
            *(line[blocks.find_bit(q).index] for q in step.qubits[::-1])
        )
        for step in blocks.data
    ) + cirq.measure(*line)
    aer = AerSimulator(method="statevector", precision="double")
    qsim = qsimcirq.QSimSimulator(qsimcirq.QSimOptions(cpu_threads=2, max_fused_gate_size=3))

    costs: dict[str, list[Cost]] = {"ketboard": [], "Aer": [], "qsim (single precision)": []}
    for _ in range(ROUNDS):
        ours, cost = timed_run(program, "--shots", SHOTS)
        costs["ketboard"].append(cost)
        costs["Aer"].append(timed(lambda: aer.run(measured, shots=SHOTS).result()))
        costs["qsim (single precision)"].append(timed(lambda: qsim.run(circuit, repetitions=SHOTS)))

    baseline = median(cost.cpu for cost in costs["Aer"])
    for name, taken in costs.items():
        cpu, wall = median(cost.cpu for cost in taken), median(cost.wall for cost in taken)
        print(
            f"{name}: {cpu:.2f} s of CPU ({cpu / baseline:.2f} of Aer's), {wall:.2f} s of wall time"
        )
    peak = max(cost.mebibytes for cost in costs["ketboard"])
    print(f"ketboard's peak memory: {peak:.0f} MiB, for a state of {2**QUBITS * 16 >> 20} MiB")

    # Shots from the right state score as its own odds predict; wrong ones score 1.
    odds = Statevector(blocks).probabilities() * 2**QUBITS
    score = sum(odds[int(bits, 2)] * count for bits, count in ours["counts"].items()) / SHOTS
    print(f"cross-entropy score of our shots: {score:.2f}, expected {np.mean(odds**2):.2f}")
    assert abs(score / np.mean(odds**2) - 1) < 0.15


if __name__ == "__main__":
    main()
