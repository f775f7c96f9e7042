"""What ketboard asks of Qiskit. The Rust side embeds this file, and calls only `answer`."""

import contextlib
import functools
import importlib
import json
import os
import site
import sys
import sysconfig
from contextvars import ContextVar
from pathlib import Path
from typing import Any

Json = Any

NAMES = (
    "name aer, basic, a fake backend such as fake_fez, an IBM device such as ibm_fez,"
    " or any provider's backend as PACKAGE.PROVIDER/BACKEND"
)
STATUSES = {
    "DONE": "completed",
    "ERROR": "failed",
    "INITIALIZING": "created",
    "VALIDATING": "queued",
}

# Transpiled circuits that wait to be submitted, by their job's tag.
prepared: dict[str, list[Any]] = {}
# Qiskit's jobs, by backend and id. Some providers cannot fetch one again.
jobs: dict[tuple[str, str], Any] = {}
# The Python package's `Loan` for each name `object:…`, during one of its calls.
loans: ContextVar[dict[str, Any]] = ContextVar("loans")


class Refusal(Exception):
    """The user asked for something that is not there."""


def settle_in(built_with: str | None) -> None:
    """An embedded Python knows of no virtual environment: add the active one, or the build's."""
    if "ketboard._native" in sys.modules:
        return
    # Whatever a provider prints must stay out of our JSON.
    sys.stdout = sys.stderr
    home = os.environ.get("VIRTUAL_ENV") or built_with and str(Path(built_with).parent.parent)
    if home and home != sys.prefix and Path(home, "pyvenv.cfg").exists():
        others = list(sys.path)
        site.addsitedir(sysconfig.get_path("purelib", "venv", {"base": home, "platbase": home}))
        sys.path.sort(key=lambda folder: folder in others)


def answer(function: str, arguments: str) -> str:
    """Calls a function of this file."""
    try:
        return json.dumps({"value": globals()[function](*json.loads(arguments))})
    except ModuleNotFoundError as error:
        package = (error.name or "qiskit").partition(".")[0].replace("_", "-")
        return json.dumps({"refused": f"{error}; activate an environment that has {package}"})
    except Refusal as error:
        return json.dumps({"refused": str(error)})
    except Exception as error:  # noqa: BLE001 (each provider has exceptions of its own)
        return json.dumps({"raised": described(error)})


def described(error: Exception) -> str:
    return without_secrets(f"{type(error).__name__}: {error}")


def without_secrets(text: str) -> str:
    """A provider's words, without any secret of the environment or of a saved IBM account."""
    marks = ("KEY", "TOKEN", "SECRET", "PASSWORD")
    secrets = [value for name, value in os.environ.items() if any(mark in name for mark in marks)]
    with contextlib.suppress(Exception):
        accounts = json.loads((Path.home() / ".qiskit" / "qiskit-ibm.json").read_bytes())
        secrets += [str(account.get("token")) for account in accounts.values()]
    for secret in secrets:
        text = text.replace(secret, "[secret]") if len(secret) > 5 else text
    return text[:600]


def loan(name: str) -> Any:
    if not name.startswith("object:"):
        return None
    if name not in loans.get({}):
        raise Refusal(f"`{name}` was given in Python; give it again there, or name another backend")
    return loans.get()[name]


def provider(name: str) -> Any:
    return lent.provider if (lent := loan(name)) else named_provider(name)


def backend(name: str) -> Any:
    return lent.backend if (lent := loan(name)) else named_backend(name)


@functools.cache
def named_provider(name: str) -> Any:
    if "/" not in name:
        return importlib.import_module("qiskit_ibm_runtime").QiskitRuntimeService()
    package, _, class_name = name.partition("/")[0].rpartition(".")
    if not package or not class_name.endswith(("Provider", "Service")):
        raise Refusal(f"`{name}` names no provider's class; {NAMES}")
    return getattr(importlib.import_module(package), class_name)()


def fake(name: str) -> Any:
    fakes = importlib.import_module("qiskit_ibm_runtime.fake_provider")
    wanted = name.lower().replace("_", "").removesuffix("v2")
    for own in dir(fakes):
        if own.lower().removesuffix("v2") == wanted:
            return getattr(fakes, own)()
    raise Refusal(f"qiskit-ibm-runtime has no fake backend `{name}`")


@functools.cache
def named_backend(name: str) -> Any:
    importlib.import_module("qiskit")
    plain = name.lower()
    if "/" in name or plain.startswith(("ibm", "mock_")):
        source = provider(name)
        return (getattr(source, "get_backend", None) or source.backend)(name.split("/", 1)[-1])
    if plain in ("aer", "aersimulator"):
        return importlib.import_module("qiskit_aer").AerSimulator()
    if plain.startswith("aer_"):
        return importlib.import_module("qiskit_aer").Aer.get_backend(plain)
    if plain in ("basic", "basic_simulator"):
        return importlib.import_module("qiskit.providers.basic_provider").BasicSimulator()
    if plain.startswith("fake"):
        return fake(name)
    raise Refusal(f"there is no backend `{name}`; {NAMES}")


def is_ibm(name: str) -> bool:
    return type(backend(name)).__name__ == "IBMBackend"


def is_mock(name: str) -> bool:
    return is_ibm(name) and backend(name).name.startswith("mock_")


def fetcher(name: str) -> Any:
    """The method that finds a job by its id, if the provider has one."""
    for owner, method in (backend, "retrieve_job"), (provider, "job"), (provider, "get_job"):
        if hasattr(owner(name), method):
            return getattr(owner(name), method)
    return None


def describe(name: str) -> Json:
    own, lent = backend(name), loan(name)
    is_local = name.lower().startswith(("aer", "fake", "basic")) and "/" not in name
    if is_local or lent and not lent.is_paid:
        return {"remote": False, "simulator": is_local or lent.is_simulator}
    simulator = "simulator" in (lent or own).name.lower()
    about = {
        "remote": True,
        "simulator": simulator,
        # IonQ's provider draws its "shots" from the ideal simulator's exact probabilities.
        "ideal": simulator
        and getattr(getattr(own, "options", None), "noise_model", None) == "ideal",
        "ibm": is_ibm(name),
        "mock": is_mock(name),
        "can_fetch": fetcher(name) is not None,
        "may_be_free": bool(lent and lent.provider is None),
        "most_circuits": getattr(own, "max_circuits", None),
        "most_shots": getattr(own, "max_shots", None),
    }
    if is_ibm(name):
        about["queue"] = own.status().pending_jobs
        about["most_circuits"] = getattr(own, "max_experiments", None)
        about["rep_delay"] = getattr(own, "default_rep_delay", None)
    if lent and lent.has_fixed_seed:
        # Such a sampler may give each circuit of a job the same luck.
        about["most_circuits"] = 1
    # Someone's own backend may have anything under these names.
    return {key: value for key, value in about.items() if isinstance(value, int | float)}


def gate(step: Json) -> Any:
    from qiskit.circuit import library

    standard = library.get_standard_gate_name_mapping().get(step["gate"].lower())
    if standard is not None:
        plain = standard.base_class(*step["angles"])
    else:
        entries = [complex(*entry) for entry in step["matrix"]]
        size = round(len(entries) ** 0.5)
        plain = library.UnitaryGate([entries[row : row + size] for row in range(0, size**2, size)])
    if not step["controls"]:
        return plain
    state = sum(on << place for place, on in enumerate(step["controls"]))
    return plain.control(len(step["controls"]), ctrl_state=state, annotated=False)


def circuit(program: Json) -> Any:
    from qiskit import QuantumCircuit, qasm3

    if "qasm" in program:
        return qasm3.loads(program["qasm"])
    built = QuantumCircuit(program["qubits"], program["bits"])
    for step in program["steps"]:
        qubits = step["qubits"]
        if "gate" in step:
            built.append(gate(step), qubits)
        elif "measure" in step:
            built.measure(qubits[0], step["measure"])
        elif "delay" in step:
            built.delay(step["delay"], qubits[0], unit=step["unit"])
        elif "reset" in step:
            built.reset(qubits[0])
        else:
            built.barrier(qubits)
    return built


def transpiled(name: str, programs: list[Json], seed: int = 0) -> list[Any]:
    from qiskit import transpile

    # Some samplers have no backend to say which gates they take.
    own = backend(name)
    target = {"basis_gates": ["u", "cx"]} if own is None else {"backend": own}
    # One at a time, since an embedded Python cannot start worker processes.
    return [transpile(circuit(each), **target, seed_transpiler=seed) for each in programs]


def lengths(name: str, programs: list[Json]) -> list[float]:
    """How many seconds each circuit takes, or 0 if Qiskit cannot tell."""

    def length(circuit: Any) -> float:
        with contextlib.suppress(Exception):
            return float(circuit.estimate_duration(backend(name).target))
        return 0.0

    return [length(each) for each in transpiled(name, programs)]


def bitstrings(result: Any) -> list[list[str]]:
    return [each.join_data().get_bitstrings() for each in result]


def simulate(name: str, programs: list[Json], shots: int, seed: int) -> Json:
    from qiskit.primitives import BackendSamplerV2

    circuits, lent = transpiled(name, programs, seed), loan(name)
    if lent and lent.sampler:
        return bitstrings(lent.sample(circuits, shots, seed))
    sampler = BackendSamplerV2(backend=backend(name), options={"seed_simulator": seed})
    return bitstrings(sampler.run(circuits, shots=shots).result())


def prepare(name: str, tag: str, programs: list[Json]) -> None:
    prepared[tag] = transpiled(name, programs)


def has_memory(own: Any) -> bool:
    """Whether a backend can list its shots in order."""
    allowed = getattr(getattr(own, "options", None), "validator", {}).get("memory")
    return not isinstance(allowed, list) or True in allowed


def send(name: str, tag: str, shots: int, most_seconds: int) -> Any:
    """Qiskit's general sampler hides its job's id, so other providers get the call that it makes."""
    circuits, lent = prepared.pop(tag), loan(name)
    if lent and lent.sampler:
        return lent.send(circuits, shots)
    if not is_ibm(name):
        return backend(name).run(circuits, shots=shots, memory=has_memory(backend(name)))
    options = {"environment": {"job_tags": [tag]}, "max_execution_time": most_seconds}
    sampler = importlib.import_module("qiskit_ibm_runtime").SamplerV2(backend(name), options)
    return sampler.run(circuits, shots=shots)


def submit(name: str, tag: str, shots: int, most_seconds: int) -> str:
    sent = send(name, tag, shots, most_seconds)
    # Quantum Inspire's jobs have no id, and someone's own may have nothing but a result.
    job_id = str(hasattr(sent, "job_id") and sent.job_id() or tag)
    jobs[name, job_id] = sent
    return job_id


def find(name: str, tag: str) -> list[str] | None:
    # Someone's own sampler does not tag its jobs.
    if not is_ibm(name) or (lent := loan(name)) and lent.sampler:
        return None
    # Older clients know of no mock devices.
    options = {"include_mocks": True} if is_mock(name) else {}
    return [job.job_id() for job in provider(name).jobs(job_tags=[tag], **options)]


def job(name: str, job_id: str) -> Any:
    if (name, job_id) not in jobs:
        fetch = fetcher(name)
        if fetch is None:
            raise Refusal(
                f"{name} cannot fetch a job, so only the process that sent it can read it"
            )
        jobs[name, job_id] = fetch(job_id)
    return jobs[name, job_id]


def status(name: str, job_id: str) -> list[str]:
    try:
        own = job(name, job_id)
        found = own.status() if hasattr(own, "status") else "DONE"
    except Exception as error:
        # Some providers raise a job's failure instead of returning it.
        if "Failure" not in type(error).__name__:
            raise
        return ["failed", described(error)]
    word = str(getattr(found, "name", found))
    return [STATUSES.get(word, word), ""]


def experiment(result: Any, index: int) -> Json:
    """One circuit's shots, or else its counts, or else the reason why it failed."""
    own = result.results[index]
    if not getattr(own, "success", True):
        return without_secrets(str(getattr(own, "status", None) or ""))
    with contextlib.suppress(Exception):
        return [str(shot) for shot in result.get_memory(index)]
    return {str(bits): int(n) for bits, n in result.get_counts(index).items()}


def results(name: str, job_id: str) -> Json:
    result = job(name, job_id).result()
    # Scaleway gives a list, with a `Result` for each circuit.
    parts = result if isinstance(result, list) else [result]
    if not all(hasattr(part, "get_counts") for part in parts):
        return bitstrings(result)
    return [experiment(part, index) for part in parts for index in range(len(part.results))]


def cancel(name: str, job_id: str) -> None:
    job(name, job_id).cancel()
