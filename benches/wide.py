"""noisy:ibm_fez beside Aer, on circuits of 12 to 18 qubits from split chess.

Usage: .venv/bin/python benches/wide.py
"""

import json
import sys
import time

from harness import ROOT, ketboard, timed_run
from qiskit import qasm3
from qiskit_aer import AerSimulator
from qiskit_ibm_runtime.fake_provider import FakeFez

sys.path.append(str(ROOT / "tests" / "python"))
from odds import narrowed, narrowed_noise  # type: ignore[import-not-found]

SHOTS = 100
BACKEND = "noisy:ibm_fez,readout=symmetric,idle=off"


def programs() -> dict[int, str]:
    """For each width, the stored games' circuit with the most two-qubit gates."""
    found = []
    for line in (ROOT / "tests" / "fixtures" / "games.jsonl").read_text().splitlines():
        game = json.loads(line)
        for end in range(10, len(game["moves"]), 3) if game["game"] == "split-chess" else ():
            words = ["circuit", "split-chess", *game["moves"][:end], "--device=ibm_fez"]
            found += ketboard(*words)["circuits"]
    found.sort(key=lambda entry: (entry["qubits"], entry["two_qubit_gates"]))
    return {entry["qubits"]: entry["qasm"] for entry in found if 12 <= entry["qubits"] <= 18}


def ones(counts: dict[str, int]) -> list[float]:
    """The share of shots in which each bit is 1."""
    width = len(next(iter(counts)))
    return [sum(n for bits, n in counts.items() if bits[k] == "1") / SHOTS for k in range(width)]


def main() -> None:
    fez = FakeFez()
    print("| Qubits | CZ gates | CPU seconds | Aer's | Times as fast |")
    for width, program in programs().items():
        circuit, used = narrowed(qasm3.loads(program))
        aer = AerSimulator(noise_model=narrowed_noise(fez, used))
        start = time.process_time()
        theirs = aer.run(circuit, shots=SHOTS, seed_simulator=1).result().get_counts()
        seconds = time.process_time() - start
        ours, cost = timed_run(program, "--backend", BACKEND, "--shots", SHOTS, "--seed", 1)
        gaps = [abs(a - b) for a, b in zip(ones(ours["counts"]), ones(theirs), strict=True)]
        # Four standard errors of a difference between two shares.
        assert max(gaps) < 4 * (0.5 / SHOTS) ** 0.5
        gates = circuit.count_ops()["cz"]
        print(f"| {width} | {gates} | {cost.cpu:.3f} | {seconds:.1f} | {seconds / cost.cpu:.0f} |")


if __name__ == "__main__":
    main()
