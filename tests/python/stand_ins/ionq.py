"""IonQ's API, version 0.4."""

from math import pi, tau

from .server import (
    NOW,
    SECRET,
    Job,
    Reply,
    StandIn,
    digits,
    frequencies,
    gate,
    number,
    program,
    route,
)

STATUSES = {"done": "completed", "queued": "ready", "running": "started", "cancelled": "canceled"}
FORMS = {
    "ionq.result.shots.json.v2": lambda rows: {
        "shots": [{"registers": {"output_all": row}} for row in rows]
    },
    "ionq.result.shots.json.v1": lambda rows: [str(number(row)) for row in rows],
    "ionq.result.histogram.json.v2": lambda rows: {
        "histogram": {"registers": {"output_all": frequencies(rows, digits)}}
    },
    "ionq.result.probabilities.json.v2": lambda rows: {
        "probabilities": {"registers": {"output_all": frequencies(rows, digits, len(rows))}}
    },
    "ionq.result.probabilities.json.v1": lambda rows: frequencies(rows, number, len(rows)),
}
FORMS["shots"] = FORMS["ionq.result.shots.json.v1"]
FORMS["probabilities"] = FORMS["ionq.result.probabilities.json.v1"]
NATIVE = {"simulator": "zz", "qpu.forte-1": "zz", "qpu.aria-1": "ms"}


def line(step, gateset, backend):
    name, qubits = step["gate"], step.get("targets") or [step["target"]]
    if gateset == "qis":
        controls = step.get("controls") or ([step["control"]] if "control" in step else [])
        name = "c" * len(controls) + {"cnot": "x"}.get(name, name)
        return gate(name, [step["rotation"]] if "rotation" in step else [], controls + qubits)
    if name in ("gpi", "gpi2"):
        assert 0 <= step["phase"] <= 1
        return gate("prx", [pi if name == "gpi" else pi / 2, step["phase"] * tau], qubits)
    assert name == NATIVE[backend] and 0 <= step["angle"] <= 0.25
    assert step.get("phases", [0, 0]) == [0, 0]
    return gate("xx" if name == "ms" else "zz", [step["angle"] * tau], qubits)


class Ionq(StandIn):
    backend, secret_variable = "ionq:qpu.forte-1", "IONQ_API_KEY"

    def __init__(self, ketboard):
        super().__init__(ketboard)
        self.forms, self.price, self.takes_several, self.children = list(FORMS), 0.01, True, {}

    def environment(self):
        return {"IONQ_API_KEY": SECRET}

    def error(self, status, message):
        return Reply({"statusCode": status, "error": "Error", "message": message}, status)

    def is_authorised(self, request):
        return request.headers["Authorization"] == f"apiKey {SECRET}"

    @route("devices", "GET", "/v0.4/backends", public=True)
    def backends(self, request):
        common = {"status": "available", "qubits": 36, "last_updated": NOW}
        return [
            common
            | {"backend": name, "average_queue_time": 120_000}
            | {"supported_native_gates": ["gpi", "gpi2", entangler]}
            for name, entangler in NATIVE.items()
        ]

    @route("devices", "GET", "/v0.4/backends/([^/]+)", public=True)
    def one_backend(self, request, name):
        return next(each for each in self.backends(request) if each["backend"] == name)

    @route("calibration", "GET", "/v0.4/backends/(.+)/characterizations")
    def characterizations(self, request, name):
        good = [qubit for qubit in range(36) if qubit not in self.bad_qubits]
        latest = {
            "date": NOW,
            "qubits": 36,
            "connectivity": [[a, b] for b in good for a in good if a < b],
            "fidelity": {
                "spam": {"median": 0.995},
                "1q": {"median": 0.9998},
                "2q": {"median": 0.99},
            },
            "timing": {"t1": 100, "t2": 1, "1q": 1.3e-4, "2q": 9.7e-4, "readout": 2e-4, "reset": 0},
        }
        return {"characterizations": [latest] * self.calibrated, "pages": 1}

    @route("price", "GET", "/v0.4/jobs/estimate")
    def estimate(self, request):
        if self.price is None:
            return self.error(404, "no rate card")
        cost = self.price * int(request.query["shots"])
        return {"estimated_total_cost": cost, "estimated_unit": "usd"}

    @route("submit", "POST", "/v0.4/jobs")
    def submit(self, request):
        from ionq_core import models

        body, given = request.json, request.json["input"]
        several = body["type"] == "ionq.multi-circuit.v1"
        if several and not self.takes_several:
            return self.error(400, "one circuit at a time")
        model = models.JSONMultiCircuitJob if several else models.CircuitJobCreationPayload
        assert model.from_dict(body).to_dict() == body or "metadata" in body
        if request.headers["User-Agent"].startswith("ketboard"):
            off = {"debiasing": False, "symmetry_verification": False}
            assert body["settings"]["error_mitigation"] == off
        shots, qubits = [], range(given["qubits"])
        for circuit in given["circuits"] if several else [given]:
            assert circuit["circuit"]
            lines = [line(step, given["gateset"], body["backend"]) for step in circuit["circuit"]]
            shots.append(self.simulate(program(len(qubits), lines, qubits), body["shots"]))
        job = self.add_job(body, shots, body.get("name"))
        job.children = []
        for circuit, rows in zip(given.get("circuits", []), shots, strict=False):
            single = body | {"type": "ionq.circuit.v1"}
            job.children.append(Job(single, [rows], circuit.get("name"), looks=10**6))
            self.children[job.children[-1].id] = job.children[-1]
        for index in job.failing:
            job.children[index].fate = "failed"
        return Reply({"id": job.id, "status": "submitted", "session_id": None}, 201)

    def job(self, job_id):
        return self.children.get(job_id) or super().job(job_id)

    def offered(self, job):
        is_ideal = job.request["backend"] == "simulator" and "noise" not in job.request
        return [form for form in self.forms if "probabilities" in form or not is_ideal]

    def describe(self, job, state):
        results = {
            form: {"id": form, "format": form, "media_type": "application/json"}
            | ({} if "." in form else {"url": f"/v0.4/jobs/{job.id}/results/{form}"})
            for form in self.offered(job)
        }
        for legacy in {"shots", "probabilities"} & set(results) if len(self.forms) == 1 else ():
            results[legacy] = {"url": results[legacy]["url"]}
        absent = "project_id parent_job_id session_id started_at completed_at"
        absent += " predicted_execution_duration_ms"
        failure = {"code": "SystemCancel", "message": "the fridge is warm"}
        return dict.fromkeys(absent.split()) | {
            "id": job.id,
            "status": STATUSES.get(state, state),
            "type": job.request["type"],
            "backend": job.request["backend"],
            "name": job.tag,
            "metadata": job.request.get("metadata"),
            "dry_run": False,
            "submitter_id": "someone",
            "submitted_at": NOW,
            "predicted_wait_time_ms": 90_000,
            "execution_duration_ms": 1,
            "failure": failure if state == "failed" else None,
            "output": {},
            "settings": {},
            "stats": {"qubits": job.request["input"]["qubits"]},
            "results": results if state == "done" else None,
            # Nothing promises their order.
            "child_job_ids": [child.id for child in getattr(job, "children", [])][::-1] or None,
        }

    @route("find", "GET", "/v0.4/jobs")
    def find(self, request):
        """Someone else's job fills the first page."""
        if "next" not in request.query:
            other = Job(
                {"type": "ionq.circuit.v1", "backend": "simulator", "input": {"qubits": 1}}, []
            )
            return {"jobs": [self.describe(other, "queued")], "next": "page 2"}
        assert request.query["next"] == "page 2"
        return {"jobs": [self.describe(job, self.state(job)) for job in self.jobs], "next": None}

    @route("status", "GET", "/v0.4/jobs/([0-9a-f-]{36})")
    def status(self, request, job_id):
        return self.describe(self.job(job_id), self.look(self.job(job_id)))

    @route("results", "GET", "/v0.4/jobs/([^/]+)/(?:artifacts|results)/(.+)")
    def results(self, request, job_id, form):
        assert form in self.offered(self.job(job_id)) and "sharpen" not in request.query
        return FORMS[form](self.job(job_id).shots[0])

    @route("bill", "GET", "/v0.4/jobs/([^/]+)/cost")
    def cost(self, request, job_id):
        job = self.job(job_id)
        shots = sum(map(len, job.shots)) * (self.state(job) == "done")
        return {"dry_run": False, "cost": {"value": (self.price or 0) * shots, "unit": "usd"}}

    @route("cancel", "PUT", "/v0.4/jobs/([^/]+)/status/cancel")
    def cancel(self, request, job_id):
        in_time = self.try_cancel(self.job(job_id))
        return {"id": job_id, "status": "canceled"} if in_time else self.error(400, "too late")
