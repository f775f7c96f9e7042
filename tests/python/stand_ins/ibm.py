"""IBM Quantum Platform, with its token service, instance search and catalogue."""

import base64
import copy
import functools
import importlib.util
import json
import time
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import parse_qs

from .server import NOW, SECRET, Reply, StandIn, number, route

FREE = "crn:v1:bluemix:public:quantum-computing:us-east:a/1:free::"
PAID = "crn:v1:bluemix:public:quantum-computing:eu-de:a/1:paid::"
INSTANCES = {PAID: ("work", "pay-as-you-go", "paygo"), FREE: ("play", "open", "free")}
STATUSES = {"done": "Completed", "queued": "Queued", "running": "Running"}
STATUSES |= {"failed": "Failed", "cancelled": "Cancelled", "stopped": "Cancelled"}
REASONS = {
    "failed": {"reason": "the fridge is warm", "reason_code": 1517},
    "stopped": {"reason": "out of time", "reason_code": 1305},
}


@functools.cache
def sample(kind, device):
    """A real configuration or calibration, as qiskit-ibm-runtime ships it."""
    package = Path(importlib.util.find_spec("qiskit_ibm_runtime").origin).parent
    name = device.partition("_")[2]
    path = package / "fake_provider" / "backends" / name / f"{kind}_{name}.json"
    return json.loads(path.read_text()) | {"backend_name": device}


def is_mock(device):
    return device.startswith("mock_")


def is_listed(device, request):
    return not is_mock(device) or request.query.get("include_mocks", "").lower() == "true"


class Ibm(StandIn):
    backend, secret_variable = "ibm:ibm_fez", "QISKIT_IBM_TOKEN"

    def __init__(self, ketboard):
        super().__init__(ketboard)
        self.tokens, self.token_life, self.form, self.seconds = [], 3600, None, 2
        self.devices = {"ibm_fez": ("online", 12), "ibm_brisbane": ("online", 3)}
        self.devices |= {"ibm_torino": ("paused", 0), "ibm_miami": ("online", 40)}
        self.devices["mock_fez"] = ("online", 0)
        self.programs = ["sampler", "executor"]
        self.allowance = {"usage_limit_seconds": 600, "usage_consumed_seconds": 45}

    def environment(self):
        return {"QISKIT_IBM_TOKEN": SECRET, "QISKIT_IBM_INSTANCE": FREE}

    def error(self, status, message):
        return Reply({"trace": "t", "errors": [{"code": 1217, "message": message}]}, status)

    def is_authorised(self, request):
        if request.target.startswith("/api/"):
            assert request.headers["Service-CRN"] in INSTANCES
            assert request.headers["IBM-API-Version"] == "2026-04-15"
        return request.headers["Authorization"].removeprefix("Bearer ") in self.tokens

    @route("token", "POST", "/identity/token", public=True)
    def token(self, request):
        form = parse_qs(request.body.decode())
        assert form["grant_type"] == ["urn:ibm:params:oauth:grant-type:apikey"]
        if form["apikey"] != [SECRET]:
            error = f"Provided API key {form['apikey'][0]} could not be found."
            return Reply({"errorCode": "BXNIM0415E", "errorMessage": error}, 400)
        now = int(time.time())
        parts = [{"alg": "none"}, {"iat": now, "exp": now + 3600, "n": len(self.requests)}, "sig"]
        encoded = (base64.urlsafe_b64encode(json.dumps(part).encode()).decode() for part in parts)
        self.tokens.append(".".join(part.rstrip("=") for part in encoded))
        return {"access_token": self.tokens[-1], "expires_in": self.token_life}

    @route("instances", "POST", "/v3/resources/search")
    def search(self, request):
        assert request.json["query"] == "service_name:quantum-computing"
        page = int(request.json.get("search_cursor") or 0)
        items = [
            {"crn": crn, "name": name, "tags": [], "service_plan_unique_id": plan}
            | {"doc": {"extensions": {"instance": {"backends": ["ANY"]}}}}
            for crn, (name, plan, _) in INSTANCES.items()
        ]
        more = {"search_cursor": str(page + 1)} if page < len(items) else {}
        return {"items": items[page : page + 1], **more}

    @route("instances", "GET", "/catalog/(.+)")
    def catalog(self, request, wanted):
        pricing = next(pricing for _, plan, pricing in INSTANCES.values() if plan == wanted)
        overview = {"en": {"display_name": wanted.title()}}
        return {"overview_ui": overview, "metadata": {"pricing": {"type": pricing}}}

    @route("usage", "GET", "/api/v1/instances/usage")
    def usage(self, request):
        return self.allowance

    @route("devices", "GET", "/api/v1/backends")
    def backends(self, request):
        devices = [
            {"name": name, "qubits": 156, "queue_length": queue, "status": {"name": status}}
            | {"class": "mock" if is_mock(name) else "production"}
            for name, (status, queue) in self.devices.items()
            if is_listed(name, request)
        ]
        return {"devices": devices}

    @route("device", "GET", "/api/v1/backends/(.+)/configuration")
    def configuration(self, request, name):
        return sample("conf", name)

    @route("calibration", "GET", "/api/v1/backends/(.+)/properties")
    def properties(self, request, name):
        if not self.calibrated:
            return self.error(404, "no properties")
        properties = dict(sample("props", name))
        properties["qubits"] = list(properties["qubits"])
        for qubit in self.bad_qubits:
            properties["qubits"][qubit] = [{"name": "readout_error", "unit": "", "value": 1}]
        return properties

    @route("queue", "GET", "/api/v1/backends/(.+)/status")
    def backend_status(self, request, name):
        return {"state": True, "status": "active", "length_queue": self.devices[name][1]}

    def circuits(self, body):
        """Each circuit with its shots, once IBM's schema has passed all but a `null` in a pub."""
        import numpy as np
        from ibm_quantum_schemas.executor import version_2_0 as executor
        from ibm_quantum_schemas.sampler import version_0_1 as sampler
        from qiskit import qasm3
        from qiskit_ibm_runtime import RuntimeDecoder, RuntimeEncoder

        params = copy.deepcopy(body["params"])
        if body["program_id"] == "executor":
            program = executor.ParamsModel.model_validate(params).quantum_program
            return [(circuit, program.shots) for circuit in program.circuits.to_python()]
        assert body["program_id"] == "sampler"
        for pub in params["pubs"]:
            # The REST guide documents `null` where the schema wants an empty array.
            pub[1] = pub[1] or json.loads(json.dumps(np.zeros(0), cls=RuntimeEncoder))
        sampler.ParamsModel.model_validate(params)
        pubs = json.loads(json.dumps(params["pubs"]), cls=RuntimeDecoder)
        return [
            (qasm3.loads(pub[0]) if isinstance(pub[0], str) else pub[0], pub[2]) for pub in pubs
        ]

    @route("submit", "POST", "/api/v1/jobs")
    def submit(self, request):
        from qiskit import qasm3

        body, shots, registers = request.json, [], []
        if body["program_id"] not in self.programs:
            return self.error(404, "no such program")
        assert "private" not in body and 1 <= body.get("cost", 1) <= 10800
        assert all(len(tag) <= 86 for tag in body.get("tags", []))
        configuration = sample("conf", body["backend"])
        circuits, seconds = self.circuits(body), 2
        assert len(circuits) <= configuration["max_experiments"]
        for circuit, count in circuits:
            assert count <= configuration["max_shots"]
            seconds += count * shot_seconds(circuit, configuration)
            for instruction in circuit.data:
                name = instruction.name
                qubits = [circuit.find_bit(qubit).index for qubit in instruction.qubits]
                assert name in [*configuration["supported_instructions"], "barrier"], name
                if len(qubits) == 2 and name in configuration["basis_gates"]:
                    assert qubits in configuration["coupling_map"], qubits
            shots.append(self.simulate(qasm3.dumps(circuit), count))
            registers.append([(register.name, register.size) for register in circuit.cregs])
        if is_mock(body["backend"]):
            shots = [self.scrambled(rows) for rows in shots]
        job = self.add_job(body, shots, next(iter(body.get("tags", [])), None))
        job.registers, job.instance = registers, request.headers["Service-CRN"]
        if seconds > body.get("cost", 10800):
            job.fate = "stopped"
        return {"id": job.id, "backend": body["backend"]}

    def describe(self, job, state):
        return {
            "id": job.id,
            "backend": job.request["backend"],
            "program": {"id": job.request["program_id"]},
            "tags": job.request.get("tags", []),
            "created": NOW,
            "state": {"status": STATUSES.get(state, state), **REASONS.get(state, {})},
        }

    @route("find", "GET", "/api/v1/jobs")
    def find(self, request):
        found = [job for job in self.jobs if job.tag == request.query["tags"]]
        found = [job for job in found if is_listed(job.request["backend"], request)]
        return {"jobs": [self.describe(job, self.state(job)) for job in found], "count": len(found)}

    @route("status", "GET", "/api/v1/jobs/([^/]+)")
    def status(self, request, job_id):
        assert request.headers["Service-CRN"] == self.job(job_id).instance
        return self.describe(self.job(job_id), self.look(self.job(job_id)))

    @route("bill", "GET", "/api/v1/jobs/([^/]+)/metrics")
    def metrics(self, request, job_id):
        return {"usage": {"status": "completed", "qpu_charge_time_seconds": self.seconds}}

    @route("cancel", "POST", "/api/v1/jobs/([^/]+)/cancel")
    def cancel(self, request, job_id):
        in_time = self.try_cancel(self.job(job_id))
        return Reply(status=204) if in_time else self.error(409, "too late")

    @route("results", "GET", "/api/v1/jobs/([^/]+)/results")
    def results(self, request, job_id):
        job, circuits = self.job(job_id), []
        if self.state(job) != "done":
            return Reply(status=204)
        for rows, registers in zip(job.shots, job.registers, strict=True):
            circuits.append({})
            for name, size in registers:
                circuits[-1][name], rows = [row[:size] for row in rows], [r[size:] for r in rows]
        params = job.request["params"]
        if job.request["program_id"] == "executor":
            return executor_form(circuits, params["quantum_program"])
        wants_qiskit = self.form == "qiskit" or params.get("support_qiskit", True)
        return qiskit_form(circuits) if wants_qiskit else plain_form(circuits)


def shot_seconds(circuit, configuration):
    """The least that a shot takes: the rest after it, and its longest delay."""
    units = {"dt": configuration["dt"] * 1e-9, "ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1}
    delays = [each.operation for each in circuit.data if each.name == "delay"]
    longest = max((delay.params[0] * units[delay.unit] for delay in delays), default=0)
    return configuration["default_rep_delay"] * 1e-6 + longest


def plain_form(circuits):
    def register(rows):
        return {"samples": [hex(number(row)) for row in rows], "num_bits": len(rows[0])}

    data = ({name: register(rows) for name, rows in each.items()} for each in circuits)
    return {"results": [{"data": each} for each in data]}


def qiskit_form(circuits):
    """Encoded by IBM's own client."""
    from qiskit.primitives import BitArray, DataBin, PrimitiveResult, SamplerPubResult
    from qiskit_ibm_runtime import RuntimeEncoder

    def pub(registers):
        arrays = {
            name: BitArray.from_bool_array(r, order="little") for name, r in registers.items()
        }
        return SamplerPubResult(DataBin(**arrays))

    result = PrimitiveResult([pub(each) for each in circuits], {"version": 2})
    return json.dumps(result, cls=RuntimeEncoder).encode()


def executor_form(circuits, program):
    """Encoded by IBM's own schemas."""
    import numpy as np
    from ibm_quantum_schemas.executor.version_2_0 import models

    def item(registers):
        tensors = {
            name: models.CompressedTensorModel.from_numpy(np.array(rows, dtype=bool))
            for name, rows in registers.items()
        }
        return {"results": tensors, "metadata": {}}

    now = datetime.now(UTC)
    parts = [
        {"idx_item": index, "size": 1, "permutation": [], "element_range": (0, 1, 1)}
        for index in range(len(circuits))
    ]
    result = models.QuantumProgramResultModel(
        data=[item(each) for each in circuits],
        metadata={"chunk_timing": [{"start": now, "stop": now, "parts": parts}]},
        passthrough_data=program.get("passthrough_data"),
        semantic_role=program.get("semantic_role"),
    )
    return result.model_dump_json().encode()
