"""Checks requests on standard input with IQM's validator, then runs a lopsided circuit."""

import json
import math
import os
import sys
from collections import Counter

from iqm.iqm_client import IQMClient
from iqm.pulse import Circuit, CircuitOperation
from iqm.station_control.interface.models import CircuitJobDefinition

server = os.environ["KETBOARD_IQM_URL"].removesuffix("/api/v1")
for alias, body in json.load(sys.stdin):
    definition = CircuitJobDefinition.model_validate(body)
    assert definition.dd_mode == body.get("dd_mode", "disabled")
    IQMClient.from_url(server, quantum_computer=alias).create_circuit_job_definition(
        definition.circuits, shots=definition.shots
    )

client = IQMClient.from_url(server, quantum_computer="garnet")
metrics = client.get_calibration_quality_metrics()
assert metrics.get_gate_fidelity("cz", "own", ("QB1", "QB2")) == 0.99
cz = client.get_dynamic_quantum_architecture().gates["cz"]
assert cz.get_default_implementation(("QB1", "QB2")) == "own"
assert cz.get_default_implementation(("QB2", "QB3")) == "spare"
assert metrics.get_gate_fidelity("prx", "own", ("QB1",)) == 0.999
assert metrics.get_measure_errors("measure", "own", ("QB1",)) == (0.01, 0.02)
assert metrics.get_coherence_times(["QB1"]) == ({"QB1": 4e-5}, {"QB1": 1e-5})

qubits = tuple(f"QB{number + 1}" for number in range(10))
flips = [CircuitOperation("prx", (qubits[n],), {"angle": math.pi, "phase": 0.0}) for n in (0, 1, 8)]
circuit = Circuit("lopsided", (*flips, CircuitOperation("measure", qubits, {"key": "all"})))
job = client.submit_circuits([circuit], shots=20)
job.wait_for_completion()
print(json.dumps([Counter("".join(map(str, row[::-1])) for row in job.result()[0]["all"])]))
