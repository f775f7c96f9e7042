"""The memory that reading and running the longest program takes.

Usage: python3 benches/long.py
"""

import random

from harness import timed_run

QUBITS, GATES = 10, 2_000_000


def main() -> None:
    """Random gates and then their inverses, so that the right answer is known."""
    chooser = random.Random(1)
    half = []
    for _ in range((GATES - QUBITS) // 2):
        a, b = chooser.sample(range(QUBITS), 2)
        half.append(chooser.choice([f"h q[{a}];", f"t q[{a}];", *[f"cx q[{a}], q[{b}];"] * 2]))
    back = [line.replace("t q", "tdg q") for line in reversed(half)]
    head = f'OPENQASM 2.0; include "qelib1.inc"; qreg q[{QUBITS}]; creg c[{QUBITS}];'
    program = "\n".join([head, *half, *back, "measure q -> c;"])
    result, cost = timed_run(program, "--shots", 100)
    assert result["counts"] == {"0" * QUBITS: 100}
    print(f"{GATES:,} gates: {cost.mebibytes * 2**20 / 1e6:.0f} MB and {cost.cpu:.1f} s of CPU")


if __name__ == "__main__":
    main()
