"""Amazon Braket, S3 and STS. botocore checks each signature and each request's shape."""

import functools
import json
import re
from math import pi

from . import braket_devices as devices
from .server import NOW, SECRET, Reply, StandIn, digits, frequencies, gate, program, route

KEY_ID, ACCOUNT = "AKIDSTANDIN", "123456789012"
STATUSES = {"done": "COMPLETED"}
FAILURE = {"failureReason": "the fridge is warm", "retryable": True, "category": "DEVICE"}
STATEMENT = re.compile(r"(?:b\[\d+\] = )?(\w+)(?:\((.*)\))? ((?:\$\d+|q\[\d+\])(?:, .+)?);")


@functools.cache
def service_model():
    from botocore.session import get_session

    return get_session().get_service_model("braket")


def validate(operation, parameters):
    from botocore.validate import validate_parameters

    validate_parameters(parameters, service_model().operation_model(operation).input_shape)


def translated(source, arn):
    """Checks Braket's dialect. Returns a program for the simulator, and the qubits that it reads."""
    verbatim, lines, touched, read = "#pragma braket verbatim\nbox" in source, [], set(), []
    allowed = [name.lower() for name in devices.NATIVE[arn]] if verbatim else devices.OPERATIONS
    for text in source.splitlines():
        if re.fullmatch(
            r"OPENQASM 3.0;|(qu)?bit\[\d+\] [qb];|#pragma braket verbatim|box ?{|}", text
        ):
            continue
        name, angles, operands = STATEMENT.fullmatch(text).groups()
        qubits = [int(qubit) for qubit in re.findall(r"\d+", operands)]
        angles = [float(angle) for angle in angles.split(",")] if angles else []
        assert operands.startswith("$") == verbatim, text
        if name == "measure":
            read += qubits
            continue
        assert name in allowed, text
        if verbatim and devices.is_lattice(arn):
            assert tuple(sorted(qubits)) in devices.EDGES or len(qubits) == 1 and qubits[0] > 0, (
                text
            )
        if name == "prx" and arn == devices.IBEX:
            assert 0 <= angles[0] <= pi and 0 <= angles[1] <= 2 * pi, text
        touched.update(qubits)
        if name in ("gpi", "gpi2"):
            name, angles = "prx", [pi if name == "gpi" else pi / 2, *angles]
        elif name == "ms":
            assert angles[:2] == [0, 0]
            name, angles = "xx", angles[2:]
        lines.append(gate({"cnot": "cx"}.get(name, name), angles, qubits))
    assert touched == set(read), "each qubit needs a gate, and must be read"
    assert verbatim and devices.is_lattice(arn) or touched == set(range(len(touched)))
    # `measuredQubits` need not be sorted.
    read = read[1:] + read[:1]
    return program(max(touched) + 1, lines, read), read


class Braket(StandIn):
    backend, secret_variable, unauthorised = (
        f"braket:{devices.GARNET}",
        "AWS_SECRET_ACCESS_KEY",
        403,
    )

    def __init__(self, ketboard):
        super().__init__(ketboard)
        self.buckets, self.files = {"amazon-braket-mine": "eu-north-1"}, {}
        self.has_shots, self.has_sets, self.remembers_tokens = True, True, True
        # For each key that AWS knows. A lasting key has none.
        self.session_tokens = {KEY_ID: None}

    def environment(self):
        keys = {"AWS_ACCESS_KEY_ID": KEY_ID, "AWS_SECRET_ACCESS_KEY": SECRET}
        return keys | {"AWS_DEFAULT_REGION": "us-west-2"}

    def error(self, status, message):
        return Reply({"message": message}, status, {"x-amzn-ErrorType": "SomeException:internal"})

    def is_authorised(self, request):
        from botocore import auth, awsrequest, credentials

        pattern = (
            r"Credential=(\w+)/\d+/(.+)/(.+)/aws4_request, ?SignedHeaders=(.+), ?Signature=(.+)"
        )
        found = re.search(pattern, request.headers["Authorization"])
        request.key_id, request.region, service, names, signature = found.groups()
        assert service == {"results": "s3", "bucket": "s3", "account": "sts"}.get(
            request.step, "braket"
        )
        assert service != "s3" or "x-amz-content-sha256" in names
        headers = {name: request.headers[name] for name in names.split(";")}
        own = awsrequest.AWSRequest(
            request.method, self.url + request.target, headers, request.body
        )
        own.context["timestamp"] = request.headers["X-Amz-Date"]
        kind = auth.S3SigV4Auth if service == "s3" else auth.SigV4Auth
        signer = kind(credentials.Credentials(KEY_ID, SECRET), service, request.region)
        expected = signer.signature(signer.string_to_sign(own, signer.canonical_request(own)), own)
        session = (request.key_id, request.headers["X-Amz-Security-Token"])
        return signature == expected and session in self.session_tokens.items()

    @route("account", "POST", "/")
    def identity(self, request):
        assert b"Action=GetCallerIdentity" in request.body
        result = f"<GetCallerIdentityResult><Account>{ACCOUNT}</Account></GetCallerIdentityResult>"
        return Reply(f"<GetCallerIdentityResponse>{result}</GetCallerIdentityResponse>".encode())

    @route("bucket", "PUT", "/(amazon-braket-[^/]+)")
    def create_bucket(self, request, name):
        assert (request.region.encode() in request.body) == (request.region != "us-east-1")
        if name in self.buckets:
            return Reply(b"<Error><Code>BucketAlreadyOwnedByYou</Code></Error>", 409)
        self.buckets[name] = request.region
        return Reply()

    def summary(self, arn):
        kind = "SIMULATOR" if arn == devices.SV1 else "QPU"
        provider, name = arn.split("/")[-2:]
        names = {"deviceArn": arn, "deviceName": name, "providerName": provider}
        return names | {"deviceType": kind, "deviceStatus": "ONLINE"}

    def hosted(self, request):
        return [arn for arn in devices.NATIVE if arn.split(":")[3] in ("", request.region)]

    @route("devices", "POST", "/devices")
    def search_devices(self, request):
        validate("SearchDevices", request.json)
        hosted, page = self.hosted(request), int(request.json.get("nextToken", 0))
        more = {"nextToken": str(page + 2)} if page + 2 < len(hosted) else {}
        return {"devices": [self.summary(arn) for arn in hosted[page : page + 2]], **more}

    @route("calibration", "GET", "/device/([^/:]+)")
    def device(self, request, arn):
        next(own for own in self.hosted(request) if own == arn)
        described = devices.capabilities(arn, self.calibrated, self.bad_qubits, self.has_sets)
        queue = [{"queue": "QUANTUM_TASKS_QUEUE", "queueSize": "12", "queuePriority": "Normal"}]
        return self.summary(arn) | {
            "deviceCapabilities": json.dumps(described),
            "deviceQueueInfo": queue,
        }

    @route("submit", "POST", "/quantum-task")
    def submit(self, request):
        from braket.schema_common import BraketSchemaBase

        body = request.json
        validate("CreateQuantumTask", body)
        for job in self.jobs * self.remembers_tokens:
            if job.tag == body["clientToken"]:
                assert job.request == body
                return Reply({"quantumTaskArn": job.id}, 201)
        arn, action = body["deviceArn"], BraketSchemaBase.parse_raw_schema(body["action"])
        assert arn in self.hosted(request)
        if self.buckets.get(body["outputS3Bucket"]) != request.region:
            return self.error(400, "the bucket does not exist in this region")
        programs = getattr(action, "programs", [action])
        shots, spare = divmod(body["shots"], len(programs))
        least, most = devices.capabilities(arn)["service"]["shotsRange"]
        assert least <= shots <= most and spare == 0 and (self.has_sets or len(programs) == 1)
        runs = [translated(each.source, arn) for each in programs]
        job = self.add_job(
            body, [self.simulate(qasm, shots) for qasm, _ in runs], body["clientToken"]
        )
        job.folder = f"{body['outputS3KeyPrefix']}/{job.id}"
        job.id = f"arn:aws:braket:{request.region}:{ACCOUNT}:quantum-task/{job.id}"
        self.write_results(job, [read for _, read in runs], hasattr(action, "programs"))
        return Reply({"quantumTaskArn": job.id}, 201)

    def write_results(self, job, reads, is_set):
        def write(path, schema, content):
            header = {"name": f"braket.task_result.{schema}", "version": "1"}
            whole = f"{job.request['outputS3Bucket']}/{job.folder}/{path}"
            self.files[whole] = {"braketSchemaHeader": header, **content}
            return path

        def measured(rows, read):
            if self.has_shots:
                return {"measuredQubits": read, "measurements": rows}
            chances = frequencies(rows, digits, len(rows))
            return {"measuredQubits": read, "measurementProbabilities": chances}

        action, shots = json.loads(job.request["action"]), job.request["shots"]
        task = {"id": job.id, "deviceId": job.request["deviceArn"]}
        if not is_set:
            about = {
                "taskMetadata": task | {"shots": shots},
                "additionalMetadata": {"action": action},
            }
            write(
                "results.json", "gate_model_task_result", measured(job.shots[0], reads[0]) | about
            )
            return
        paths = []
        for index, (rows, read) in enumerate(zip(job.shots, reads, strict=True)):
            folder = f"programs/{index}/"
            schema, content = "program_set_executable_result", measured(rows, read)
            if index in job.failing:
                schema, content = "program_set_executable_failure", {"failureMetadata": FAILURE}
            write(folder + "executables/0.json", schema, content | {"inputsIndex": 0})
            content = {"executableResults": ["executables/0.json"], "additionalMetadata": {}}
            self.files[f"{job.request['outputS3Bucket']}/{job.folder}/{folder}source.json"] = (
                action["programs"][index]
            )
            paths.append(
                write(
                    folder + "results.json", "program_result", content | {"source": "source.json"}
                )
            )
        lost = len(job.failing) * len(job.shots[0])
        task |= {"requestedShots": shots, "successfulShots": shots - lost}
        task["totalFailedExecutables"] = len(job.failing)
        task["programMetadata"] = [{"executables": [{}]}] * len(paths)
        content = {
            "programResults": paths,
            "s3Location": [job.request["outputS3Bucket"], job.folder],
        }
        content["taskMetadata"] = write("metadata.json", "program_set_task_metadata", task)
        write("results.json", "program_set_task_result", content)

    def describe(self, job, state):
        kept = {name: job.request[name] for name in ("deviceArn", "shots", "outputS3Bucket")}
        return kept | {
            "quantumTaskArn": job.id,
            "status": STATUSES.get(state, state.upper()),
            "failureReason": "the fridge is warm" if state == "failed" else None,
            "outputS3Directory": job.folder,
            "deviceParameters": "{}",
            "createdAt": NOW,
            "queueInfo": {
                "queue": "QUANTUM_TASKS_QUEUE",
                "position": "4" if state == "queued" else "None",
            },
        }

    @route("find", "POST", "/quantum-tasks")
    def search_tasks(self, request):
        validate("SearchQuantumTasks", request.json)
        return {"quantumTasks": [self.describe(job, self.state(job)) for job in self.jobs]}

    @route("status", "GET", "/quantum-task/([^/:]+)")
    def status(self, request, arn):
        assert f":{request.region}:" in arn
        return self.describe(self.job(arn), self.look(self.job(arn)))

    @route("cancel", "PUT", "/quantum-task/([^/:]+)/cancel")
    def cancel(self, request, arn):
        validate("CancelQuantumTask", request.json | {"quantumTaskArn": arn})
        if not self.try_cancel(self.job(arn)):
            return self.error(409, "too late")
        return {"quantumTaskArn": arn, "cancellationStatus": "CANCELLING"}

    @route("results", "GET", "/(amazon-braket-.+)")
    def results(self, request, path):
        # Amazon's client follows S3's redirects to a bucket's region. Ours follows none.
        if request.headers["User-Agent"].startswith("ketboard"):
            assert self.buckets[path.split("/")[0]] == request.region
        return self.files.get(path) or Reply(b"<Error><Code>NoSuchKey</Code></Error>", 404)
