"""Write a device file from a calibration that qiskit-ibm-runtime ships.

Usage: python tools/ibm_profile.py FakeFez > circuits/devices/ibm_fez.json
"""

import json
import sys
from importlib.metadata import version
from typing import Any

from qiskit_ibm_runtime import fake_provider


def figure(value: float) -> float:
    """Six digits are far more than a calibration knows."""
    return float(f"{value:.6g}")


def qubit_entry(backend: Any, qubit: int) -> dict[str, Any]:
    target, measured = backend.target, backend.properties().qubit_property(qubit)
    figures = {
        "t1_us": target.qubit_properties[qubit].t1 * 1e6,
        "t2_us": target.qubit_properties[qubit].t2 * 1e6,
        "gate_error": target["sx"][qubit,].error,
        "readout_error": target["measure"][qubit,].error,
        "misread_0": measured["prob_meas1_prep0"][0],
        "misread_1": measured["prob_meas0_prep1"][0],
    }
    return {
        "qubit": qubit,
        **{name: figure(value) for name, value in figures.items()},
        "position": backend.configuration().coords[qubit],
    }


def profile(class_name: str) -> dict[str, Any]:
    backend = getattr(fake_provider, class_name)()
    target = backend.target
    entangler = "cz" if "cz" in target else "ecr"
    family = backend.configuration().processor_type["family"]
    lengths = {"gate_ns": "sx", "readout_ns": "measure", "reset_ns": "reset"}
    return {
        "format": 1,
        "name": backend.name.replace("fake", "ibm"),
        "description": f"IBM {family}: superconducting qubits on a heavy-hexagon lattice",
        "source": f"IBM's calibration, as qiskit-ibm-runtime {version('qiskit-ibm-runtime')}"
        f" (Apache-2.0) ships it for {class_name}",
        "date": backend.properties().last_update_date.date().isoformat(),
        "gates": ["rz", "sx", "x", entangler],
        "tick_ns": figure(target.dt * 1e9),
        "qubit_count": backend.num_qubits,
        "every_qubit": {
            name: figure(common([gate.duration for gate in target[op].values()]) * 1e9)
            for name, op in lengths.items()
        },
        "qubits": [qubit_entry(backend, qubit) for qubit in range(backend.num_qubits)],
        "couplings": [
            {"qubits": pair, "error": figure(gate.error), "gate_ns": figure(gate.duration * 1e9)}
            for pair, gate in sorted(target[entangler].items())
            if entangler == "ecr" or pair[0] < pair[1]
        ],
    }


def common(values: list[float]) -> float:
    """The value that every qubit shares."""
    (value,) = set(values)
    return value


def one_entry_a_line(fields: dict[str, Any]) -> str:
    def text(name: str, value: Any) -> str:
        if name not in ("qubits", "couplings"):
            return json.dumps(value)
        return "[\n" + ",\n".join(f"    {json.dumps(entry)}" for entry in value) + "\n  ]"

    return "{\n" + ",\n".join(f'  "{k}": {text(k, v)}' for k, v in fields.items()) + "\n}"


if __name__ == "__main__":
    print(one_entry_a_line(profile(sys.argv[1])))
