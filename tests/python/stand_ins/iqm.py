"""IQM Resonance, with a square lattice and a star."""

import random
import uuid

from .server import NOW, SECRET, Reply, StandIn, digits, frequencies, gate, program, route

STATUSES = {"done": "completed", "queued": "waiting", "running": "processing"}
QUBITS = [f"QB{number}" for number in range(1, 21)]
LATTICE = [[QUBITS[n], QUBITS[n + 1]] for n in range(19) if n % 5 < 4]
LATTICE += [[QUBITS[n + 5], QUBITS[n]] for n in range(15)]
STAR = [[qubit, "COMPR1"] for qubit in QUBITS]


class Iqm(StandIn):
    backend, secret_variable = "iqm:garnet", "IQM_TOKEN"

    def __init__(self, ketboard):
        super().__init__(ketboard)
        self.has_shots, self.most_executions = True, 100_000
        self.most_circuits, self.most_shots = 200, 20_000

    def environment(self):
        return {"IQM_TOKEN": SECRET}

    def error(self, status, message):
        return Reply({"error_code": "trouble", "message": message, "request_id": "r"}, status)

    def is_authorised(self, request):
        return request.headers["Authorization"] == f"Bearer {SECRET}"

    def loci(self, alias):
        alone = [[qubit] for qubit in QUBITS]
        pairs = {"cz": STAR, "move": STAR[::2]} if alias == "sirius" else {"cz": LATTICE}
        return {"prx": alone, "measure": alone, **pairs}

    @route("devices", "GET", "/api/v1/quantum-computers")
    def computers(self, request):
        return {
            "quantum_computers": [
                {"id": str(uuid.UUID(int=index)), "alias": alias, "display_name": alias.title()}
                for index, alias in enumerate(["garnet", "sirius", "garnet:mock"])
            ]
        }

    @route("device", "GET", "/api/v1/calibration-sets/(.+)/default/dynamic-quantum-architecture")
    def architecture(self, request, alias):
        gates = {
            name: {"implementations": {"spare": {"loci": loci}, "own": {"loci": loci}}}
            | {"default_implementation": "own", "override_default_implementation": {}}
            for name, loci in self.loci(alias).items()
        }
        if alias != "sirius":
            gates["cz"]["override_default_implementation"] = {"QB2,QB3": "spare"}
        return {
            "calibration_set_id": str(uuid.UUID(int=7)),
            "qubits": QUBITS,
            "computational_resonators": ["COMPR1"] * (alias == "sirius"),
            "gates": gates,
        }

    def observations(self, kind, figures):
        if not self.calibrated:
            return self.error(404, "no calibration")
        stamps = {"created_timestamp": NOW, "modified_timestamp": NOW}
        observations = [
            {"dut_field": name, "value": value, "unit": unit, "observation_id": index, **stamps}
            for index, (name, value, unit) in enumerate(figures)
        ]
        return stamps | {
            "observation_set_type": kind,
            "observation_set_id": str(uuid.UUID(int=7)),
            "dut_label": "chip",
            "end_timestamp": NOW,
            "observations": observations,
        }

    @route("calibration", "GET", "/api/v1/calibration-sets/([^/]+)/default/metrics")
    def metrics(self, request, alias):
        figures = []
        for index, qubit in enumerate(QUBITS):
            wrong = 0.6 if index in self.bad_qubits else 0.01 + index / 1000
            figures += [
                (f"characterization.model.{qubit}.t1_time", 4e-5, "s"),
                (f"characterization.model.{qubit}.t2_time", 1e-5, "s"),
                (f"metrics.rb.prx.own.{qubit}.fidelity:par=d2", 0.999, ""),
                (f"metrics.ssro.measure.own.{qubit}.error_0_to_1", wrong, ""),
                (f"metrics.ssro.measure.own.{qubit}.error_1_to_0", wrong + 0.01, ""),
            ]
        for name in "cz", "move":
            for a, b in self.loci(alias).get(name, []):
                figures.append((f"metrics.irb.{name}.own.{a}__{b}.fidelity:par=d2", 0.99, ""))
        # IQM also gives figures for other implementations and another readout, in no order.
        for name, value, unit in list(figures):
            if ".own." in name:
                figures.append((name.replace(".own.", ".spare."), value * 0.97, unit))
            if ".measure." in name:
                figures.append((name.replace(".measure.", ".measure_fidelity."), value / 2, unit))
        random.Random(1).shuffle(figures)
        return self.observations("quality-metric-set", figures)

    @route("calibration", "GET", "/api/v1/calibration-sets/([^/]+)/default")
    def settings(self, request, alias):
        lengths = [(f"gates.prx.own.{qubit}.duration", 2e-8, "s") for qubit in QUBITS]
        return self.observations("calibration-set", lengths)

    @route("device", "GET", "/api/v1/quantum-computers/(.+)/limits")
    def limits(self, request, alias):
        return {
            "max_circuits_per_job": self.most_circuits,
            "max_executions_per_job": self.most_executions,
            "max_instructions_per_circuit": 999,
            "max_shots_per_circuit": self.most_shots,
        }

    def run(self, circuit, alias, shots):
        lines, read, places = [], [], {name: n for n, name in enumerate([*QUBITS, "COMPR1"])}
        keys = {}
        for instruction in circuit["instructions"]:
            name, arguments = instruction["name"], instruction["args"]
            locus = instruction.get("locus") or instruction["qubits"]
            qubits = [places[each] for each in locus]
            if name == "measure":
                keys[arguments["key"]] = slice(len(read), len(read) + len(qubits))
                read += qubits
                continue
            assert locus in self.loci(alias)[name], instruction
            angles = [arguments["angle"], arguments["phase"]] if name == "prx" else []
            lines.append(gate("swap" if name == "move" else name, angles, qubits))
        rows = self.simulate(program(len(places), lines, read), shots)
        return keys, self.scrambled(rows) if alias.endswith(":mock") else rows

    @route("submit", "POST", "/api/v1/jobs/(.+)/circuit")
    def submit(self, request, alias):
        body = request.json
        assert body["shots"] * len(body["circuits"]) <= self.most_executions
        assert body["shots"] <= self.most_shots and len(body["circuits"]) <= self.most_circuits
        assert len(request.query.get("tag", "")) <= 50
        runs = [self.run(circuit, alias, body["shots"]) for circuit in body["circuits"]]
        job = self.add_job(body, [rows for _, rows in runs], request.query.get("tag"))
        job.keys, job.alias = [keys for keys, _ in runs], alias
        return {"id": job.id, "type": "circuit", "status": "waiting"}

    @route("status", "GET", "/api/v1/jobs/([^/]+)")
    def status(self, request, job_id):
        state = self.look(self.job(job_id))
        errors = [{"source": "iqm-server", "message": "the fridge is warm"}] * (state == "failed")
        status = {"id": job_id, "type": "circuit", "status": STATUSES.get(state, state)}
        return status | {"errors": errors, "queue_position": 4 if state == "queued" else None}

    @route("results", "GET", "/api/v1/jobs/([^/]+)/artifacts/(measurements|measurement_counts)")
    def results(self, request, job_id, form):
        runs = zip(self.job(job_id).keys, self.job(job_id).shots, strict=True)
        if form == "measurement_counts":
            return [
                {"measurement_keys": list(k), "counts": frequencies(r, digits)} for k, r in runs
            ]
        if not self.has_shots:
            return self.error(404, "no such artifact")
        return [{key: [row[at] for row in rows] for key, at in keys.items()} for keys, rows in runs]

    @route("cancel", "POST", "/api/v1/jobs/([^/]+)/cancel")
    def cancel(self, request, job_id):
        return Reply() if self.try_cancel(self.job(job_id)) else self.error(403, "too late")
