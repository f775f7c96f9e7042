"""noisy:ibm_fez beside Aer, on game circuits of 3 to 12 qubits at 200,000 shots.

Usage: .venv/bin/python benches/noise.py
"""

import sys
import time

from harness import ROOT, ketboard, positions, timed_run
from qiskit import qasm3
from qiskit_aer import AerSimulator
from qiskit_ibm_runtime.fake_provider import FakeFez

sys.path.append(str(ROOT / "tests" / "python"))
from odds import distance, narrowed, narrowed_noise, shares  # type: ignore[import-not-found]

SHOTS = 200_000


def programs() -> dict[int, str]:
    """For each width, the game circuit with the most two-qubit gates."""
    found = [
        entry
        for mode in ("faithful", "literal")
        for moves in positions()
        for entry in ketboard("circuit", "checkers", *moves, "--device=ibm_fez", "--mode", mode)[
            "circuits"
        ]
    ]
    found.sort(key=lambda entry: (entry["qubits"], entry["mode"] == "faithful", entry["depth"]))
    return {entry["qubits"]: entry["qasm"] for entry in found if 3 <= entry["qubits"] <= 12}


def main() -> None:
    fez, totals = FakeFez(), [0.0, 0.0]
    print("qubits  CZ  ketboard-Aer  Aer-Aer  ketboard s  Aer s")
    for width, program in programs().items():
        circuit, used = narrowed(qasm3.loads(program))
        aer = AerSimulator(noise_model=narrowed_noise(fez, used))
        start = time.process_time()
        theirs = [
            shares(aer.run(circuit, shots=SHOTS, seed_simulator=seed).result().get_counts())
            for seed in (1, 10**7)
        ]
        seconds = (time.process_time() - start) / 2
        ours, cost = timed_run(
            program,
            "--backend",
            "noisy:ibm_fez,readout=symmetric,idle=off",
            "--shots",
            SHOTS,
            "--seed",
            1,
        )
        apart, floor = distance(shares(ours["counts"]), theirs[0]), distance(*theirs)
        gates = circuit.count_ops()["cz"]
        print(f"{width:6} {gates:3} {apart:13.4f} {floor:8.4f} {cost.cpu:11.3f} {seconds:6.2f}")
        assert apart <= floor + 0.005
        totals = [totals[0] + cost.cpu, totals[1] + seconds]
    print(f"CPU time: ketboard {totals[0]:.2f} s, Aer {totals[1]:.1f} s", end=" ")
    print(f"({totals[0] / totals[1]:.4f})")


if __name__ == "__main__":
    main()
