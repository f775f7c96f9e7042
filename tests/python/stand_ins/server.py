"""What the stand-ins share: routes, jobs, and trouble on demand."""

import json
import random
import re
import subprocess
import threading
import traceback
import uuid
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

SECRET = "s3cret+key/0123456789abcdef"
NOW = "2026-12-25T00:00:00Z"
# Qiskit crashes if a thread that has used it ends, so one lasting thread does all the work.
WORKER = ThreadPoolExecutor(1)


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes
    step: str = "unknown"

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        assert "application/json" in self.headers["Content-Type"]
        return json.loads(self.body)


@dataclass
class Reply:
    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    # The connection closes after this share of the body, or with `None` before any reply.
    share: float | None = 1.0


DROPPED = Reply(share=None)


@dataclass
class Job:
    request: object
    # For each circuit, for each shot, each bit from bit 0.
    shots: list
    tag: str | None = None
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    looks: int = 0
    cancelled: bool = False
    fate: str = "done"
    failing: set = field(default_factory=set)


def route(step, method, pattern, public=False):
    def mark(handler):
        handler.route = (step, method, re.compile(pattern), public)
        return handler

    return mark


class StandIn:
    def __init__(self, ketboard):
        self.ketboard, self.random = ketboard, random.Random(1)
        self.jobs, self.requests, self.violations, self.troubles = [], [], [], []
        # Looks at a job before it runs, and what then becomes of the next jobs.
        self.queue, self.fates = 1, []
        # Whether calibration is to be had, and the qubits that have gone bad since.
        self.calibrated, self.bad_qubits = True, set()
        # The circuits that fail in the next job, though the job itself completes.
        self.failing = set()
        self.tamper = lambda shots: shots
        # What runs the programs, and what is done to them first.
        self.simulator, self.rewrite = "sim", lambda qasm: qasm
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), self.handler())
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, args=(0.01,), daemon=True).start()

    def use_tls(self, context):
        self.server.socket = context.wrap_socket(self.server.socket, server_side=True)
        self.url = self.url.replace("http:", "https:")

    def close(self):
        self.server.shutdown()
        self.server.server_close()

    def trouble(self, step, action, times=1):
        """At `step`, or every step for `None`, calls `action(proceed)` for the reply."""
        self.troubles.append([step, action, times])

    def steps(self, step):
        return [request for request in self.requests if request.step == step]

    def simulate(self, qasm, shots):
        words = ["run", "-", "--json", "--shots", shots, "--seed", self.random.getrandbits(32)]
        command = [self.ketboard, *map(str, words), "--backend", self.simulator]
        qasm = self.rewrite(qasm)
        ran = subprocess.run(command, input=qasm, capture_output=True, text=True, check=False)
        assert ran.returncode == 0, ran.stderr
        counts = json.loads(ran.stdout)["counts"]
        rows = [[int(bit) for bit in key[::-1]] for key, n in counts.items() for _ in range(n)]
        self.random.shuffle(rows)
        return self.tamper(rows)

    def scrambled(self, rows):
        """What a mock device answers."""
        return [[self.random.getrandbits(1) for _ in row] for row in rows]

    def add_job(self, request, shots, tag=None):
        self.jobs.append(Job(request, shots, tag, fate=self.fates.pop(0) if self.fates else "done"))
        self.jobs[-1].failing, self.failing = self.failing, set()
        return self.jobs[-1]

    def job(self, job_id):
        return next(job for job in self.jobs if job.id == job_id)

    def look(self, job):
        """`queued`, `running`, `done`, `failed` or `cancelled`, unless its fate is another word."""
        job.looks += 1
        return self.state(job)

    def state(self, job):
        if job.cancelled:
            return "cancelled"
        if job.looks <= self.queue:
            return "queued" if job.looks < self.queue or self.queue == 1 else "running"
        return job.fate

    def try_cancel(self, job):
        job.cancelled = self.state(job) != "done"
        return job.cancelled

    def answer(self, request):
        self.requests.append(request)
        for handler in (getattr(self, name) for name in dir(type(self))):
            step, method, pattern, public = getattr(handler, "route", (None,) * 4)
            found = method == request.method and pattern.fullmatch(urlsplit(request.target).path)
            if found:
                request.step = step
                return self.troubled(request, handler, map(unquote, found.groups()), public)
        self.violations.append(f"no such route: {request.method} {request.target}")
        return self.error(404, "no such route")

    def troubled(self, request, handler, arguments, public):
        def proceed():
            try:
                assert request.method == "GET" or "Content-Length" in request.headers
                if not public and not self.is_authorised(request):
                    return self.error(self.unauthorised, "bad credentials")
                reply = WORKER.submit(handler, request, *arguments).result()
            except StopIteration:
                return self.error(404, "no such thing")
            except Exception:  # noqa: BLE001 (the test fails on it later)
                self.violations.append(traceback.format_exc())
                return self.error(400, "the stand-in found fault with the request")
            return reply if isinstance(reply, Reply) else Reply(reply)

        for trouble in self.troubles:
            if trouble[0] in (None, request.step) and trouble[2] > 0:
                trouble[2] -= 1
                return trouble[1](proceed)
        return proceed()

    unauthorised = 401

    def handler(stand_in):
        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                reply = stand_in.answer(Request(self.command, self.path, self.headers, body))
                if reply.share is None:
                    return
                body = reply.body
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                try:
                    self.send_response(reply.status)
                    headers = {"Content-Type": "application/json", "Content-Length": len(body)}
                    for name, value in (headers | reply.headers).items():
                        self.send_header(name, str(value))
                    self.end_headers()
                    self.wfile.write(body[: int(len(body) * reply.share)])
                except OSError:
                    pass  # The client was killed, or has had enough.

            do_GET = do_POST = do_PUT = serve

            def log_message(self, *_):
                pass

        return Handler


def frequencies(rows, key, total=1):
    keys = [key(row) for row in rows]
    return {each: keys.count(each) / total if total > 1 else keys.count(each) for each in set(keys)}


def digits(row):
    return "".join(map(str, row))


def number(row):
    return sum(bit << place for place, bit in enumerate(row))


def program(width, lines, read):
    """OpenQASM for the simulator, with the native gates built from the standard ones."""
    head = f"""qubit[{width}] q; bit[{len(read)}] c;
        gate prx(angle, phase) a {{ rz(-phase) a; rx(angle) a; rz(phase) a; }}
        gate zz(angle) a, b {{ cx a, b; rz(angle) b; cx a, b; }}
        gate xx(angle) a, b {{ h a; h b; zz(angle) a, b; h a; h b; }}"""
    readings = (f"c[{bit}] = measure q[{qubit}];" for bit, qubit in enumerate(read))
    return "\n".join([head, *lines, *readings])


def gate(name, angles, qubits):
    angles = f"({', '.join(map(str, angles))})" if angles else ""
    return f"{name}{angles} {', '.join(f'q[{qubit}]' for qubit in qubits)};"
