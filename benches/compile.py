"""Two-qubit gates and compile time on ibm_fez, beside Qiskit's level 3.

Usage: .venv/bin/python benches/compile.py
"""

import itertools
import json
import random
import tempfile
import time

from harness import cargo, ketboard, positions
from qiskit import QuantumCircuit, qasm3
from qiskit.transpiler import generate_preset_pass_manager
from qiskit_ibm_runtime.fake_provider import FakeFez


def textbook(program: str) -> QuantumCircuit:
    """The rules' gates, with SWAPs as relabellings and only the wires that are left."""
    literal = qasm3.loads(program)
    wire = {qubit: index for index, qubit in enumerate(literal.qubits)}
    steps = []
    for step in literal.data:
        if step.name in ("swap", "iswap"):
            source, target = step.qubits
            if step.name == "iswap":
                steps.append(("s", None, [wire[source]]))
            wire[source], wire[target] = wire[target], wire[source]
        else:
            steps.append((step.name, step.operation, [wire[qubit] for qubit in step.qubits]))
    used = sorted({q for name, _, on in steps if name not in ("measure", "barrier") for q in on})
    circuit = QuantumCircuit(len(used))
    for name, operation, wires in steps:
        if name == "barrier":
            circuit.barrier()
        elif name == "s":
            circuit.s(used.index(wires[0]))
        elif name != "measure":
            circuit.append(operation, [used.index(qubit) for qubit in wires])
    circuit.measure_all()
    return circuit


def random_positions(count: int) -> list[list[str]]:
    """One position with quantum squares from each of some fresh random games."""
    found: list[list[str]] = []
    for seed in range(1000, 1000 + count):
        agents = ["--white", "random", "--black", "random"]
        moves = ketboard("play", "checkers", *agents, "--seed", seed)["moves"]
        cuts = random.Random(seed).sample(range(len(moves)), len(moves))
        quantum = (n for n in cuts if ketboard("show", "checkers", *moves[:n])["clusters"])
        found.extend(moves[:n] for n in itertools.islice(quantum, 1))
    return found


def compare(title: str, games: list[list[str]]) -> None:
    with tempfile.NamedTemporaryFile("w") as file:
        file.writelines(json.dumps({"moves": moves}) + "\n" for moves in games)
        file.flush()
        printed = cargo("bench", "--quiet", "--bench", "compile", "--", file.name)
    ours = [json.loads(line) for line in printed.splitlines()]

    manager = generate_preset_pass_manager(3, FakeFez(), seed_transpiler=1)
    manager.run(QuantumCircuit(1))
    gates, seconds = 0, 0.0
    for moves in games:
        for entry in ketboard("circuit", "checkers", *moves, "--mode", "literal")["circuits"]:
            circuit, start = textbook(entry["qasm"]), time.perf_counter()
            compiled = manager.run(circuit)
            seconds += time.perf_counter() - start
            gates += compiled.count_ops().get("cz", 0)

    own = {field: sum(line[field] for line in ours) for field in ours[0]}
    each = 1000 / len(games)
    print(f"{title} ({len(games)})")
    print(f"  two-qubit gates: ketboard {own['gates']} ({own['routing']} for routing),", end=" ")
    print(f"Qiskit {gates}, ratio {own['gates'] / gates:.3f}")
    print(f"  ms a position: ketboard {own['seconds'] * each:.2f}, Qiskit", end=" ")
    print(f"{seconds * each:.1f}, {seconds / own['seconds']:.0f} times faster")


if __name__ == "__main__":
    compare("The fixed positions", positions())
    compare("Positions from 200 other random games", random_positions(200))
