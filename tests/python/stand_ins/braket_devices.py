"""Devices for the Braket stand-in, one for each native gate set. The figures are made up."""

from .server import NOW

PREFIX = "arn:aws:braket:{}::device/{}"
GARNET = PREFIX.format("eu-north-1", "qpu/iqm/Garnet")
FORTE = PREFIX.format("us-east-1", "qpu/ionq/Forte-1")
ARIA = PREFIX.format("us-east-1", "qpu/ionq/Aria-1")
IBEX = PREFIX.format("eu-north-1", "qpu/aqt/Ibex-Q1")
CEPHEUS = PREFIX.format("us-west-1", "qpu/rigetti/Cepheus-1-108Q")
ANKAA = PREFIX.format("us-west-1", "qpu/rigetti/Ankaa-3")
SV1 = PREFIX.format("", "quantum-simulator/amazon/sv1")

NATIVE = {
    GARNET: ["cz", "prx"],
    FORTE: ["GPI", "GPI2", "ZZ"],
    ARIA: ["GPI", "GPI2", "MS"],
    IBEX: ["prx", "xx", "rz"],
    CEPHEUS: ["rx", "rz", "cz"],
    ANKAA: ["rx", "rz", "iswap"],
    SV1: [],
}
OPERATIONS = ["x", "h", "rx", "rz", "cnot"]
# A lattice whose qubits are numbered from 1, as Garnet's are.
EDGES = [(n, n + 1) for n in range(1, 20) if n % 5] + [(n, n + 5) for n in range(1, 16)]


def is_lattice(arn):
    return arn in (GARNET, CEPHEUS, ANKAA)


def header(name):
    return {"braketSchemaHeader": {"name": f"braket.device_schema.{name}", "version": "1"}}


def standardized(arn, bad_qubits):
    def fidelity(name, value):
        return {"fidelityType": {"name": name}, "fidelity": value}

    def qubit(number):
        readout = 0.4 if number in bad_qubits else 0.99 - number / 1000
        figures = {"RANDOMIZED_BENCHMARKING": 0.999, "READOUT": readout}
        if arn == GARNET:
            figures["READOUT_ERROR_0_TO_1"] = (1 - readout) * 0.5
            figures["READOUT_ERROR_1_TO_0"] = (1 - readout) * 1.5
        if arn == CEPHEUS:
            # Rigetti gives 0 for what it has not measured, and 0.5 for a dead qubit.
            figures["SIMULTANEOUS_RANDOMIZED_BENCHMARKING"] = {1: 0.998, 20: 0.5}.get(number, 0)
        return {
            "T1": {"value": 4e-5, "unit": "S"},
            "T2": {"value": 1e-5, "unit": "S"},
            "oneQubitFidelity": [fidelity(*figure) for figure in figures.items()],
        }

    pair = {"twoQubitGateFidelity": [fidelity("INTERLEAVED", 0.99) | {"gateName": "CZ"}]}
    return header("standardized_gate_model_qpu_device_properties") | {
        "oneQubitProperties": {str(number): qubit(number) for number in range(1, 21)},
        "twoQubitProperties": {f"{a}-{b}": pair for a, b in EDGES},
    }


def capabilities(arn, calibrated=True, bad_qubits=(), sets=True):
    program = {
        "actionType": "braket.ir.openqasm.program",
        "version": ["1"],
        "supportedOperations": OPERATIONS,
        "supportedResultTypes": [{"name": "Probability"}],
        "supportedPragmas": ["verbatim"] * (arn != SV1),
        "supportPhysicalQubits": arn != SV1,
        "requiresContiguousQubitIndices": arn in (IBEX, SV1),
    }
    actions = [program] + sets * [
        {"actionType": "braket.ir.openqasm.program_set", "version": ["1"]}
        | {"maximumExecutables": 100, "maximumTotalShots": 200_000}
    ]
    graph = {}
    for a, b in EDGES * is_lattice(arn):
        graph.setdefault(str(a), []).append(str(b))
        graph.setdefault(str(b), []).append(str(a))
    window = {"executionDay": "Weekdays", "windowStartHour": "09:00", "windowEndHour": "18:00"}
    price = {"price": 0.075, "unit": "minute"} if arn == SV1 else {"price": 0.002, "unit": "shot"}
    described = header("ionq.ionq_device_capabilities") | {
        "service": {"executionWindows": [window], "deviceCost": price, "updatedAt": NOW}
        | {"shotsRange": [100, 5000] if arn == FORTE else [1, 20_000]},
        "action": {action["actionType"]: action for action in actions},
        "deviceParameters": {},
        "paradigm": {"qubitCount": 20, "nativeGateSet": NATIVE[arn]}
        | {"connectivity": {"fullyConnected": not graph, "connectivityGraph": graph}},
    }
    if arn == SV1:
        simulator = header("simulators.gate_model_simulator_device_capabilities")
        return described | simulator | {"paradigm": {"qubitCount": 34}}
    if is_lattice(arn):
        described |= header("iqm.iqm_device_capabilities")
        return described | ({"standardized": standardized(arn, bad_qubits)} if calibrated else {})
    fidelities = {"1Q": {"mean": 0.9998}, "2Q": {"mean": 0.99}, "spam": {"mean": 0.995}}
    return described | {"provider": {"fidelity": fidelities, "timing": {"T1": 100, "T2": 1}}}
