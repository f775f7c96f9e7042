"""A caller's Qiskit backend or sampler, as the bridge to Qiskit uses it."""

import contextlib
import numbers
import random
import re
import threading
from collections.abc import Iterator, Mapping
from typing import Any

_SIMULATORS = (
    "qiskit_aer.",
    "qiskit.primitives.statevector_sampler",
    "qiskit.providers.basic_provider.",
    "qiskit.providers.fake_provider.",
    "qiskit_ibm_runtime.fake_provider.",
)
# These samplers run on the one backend that they were made with.
_SAMPLERS_OF_A_BACKEND = ("qiskit.primitives.backend_sampler_v2", "qiskit_ibm_runtime.")
# Games on several threads may share a sampler, whose seed each sets in turn.
_RESEEDING = threading.RLock()


def _is_backend(thing: Any) -> bool:
    return hasattr(thing, "target")


def _runs(thing: Any) -> bool:
    return not isinstance(thing, type) and callable(getattr(thing, "run", None))


def _contents(held: Any) -> list[Any]:
    if isinstance(held, Mapping):
        return list(held.values())
    return list(held) if isinstance(held, list | tuple) else [held]


def _within(thing: Any, depth: int = 4) -> Iterator[Any]:
    """It, and the samplers and backends that it can be seen to hold."""
    yield thing
    if depth and not _is_backend(thing):
        for held in getattr(thing, "__dict__", {}).values():
            for each in filter(_runs, _contents(held)):
                yield from _within(each, depth - 1)


def _home(thing: Any) -> str:
    """The module whose code runs its jobs. A subclass may have replaced that code."""
    return str(getattr(thing.run, "__module__", ""))


def _is_simulator(thing: Any) -> bool:
    """Whether it is one of Qiskit's local simulators, or one of Qiskit's samplers on such a one."""
    if _home(thing).startswith(_SIMULATORS):
        return True
    if _is_backend(thing) or not _home(thing).startswith(_SAMPLERS_OF_A_BACKEND):
        return False
    backend = getattr(thing, "_backend", None)
    return _runs(backend) and _is_simulator(backend)


def _provider_of(thing: Any) -> Any:
    return getattr(thing, "service", None) or getattr(thing, "provider", None)


def _is_remote(thing: Any) -> bool:
    can_fetch = _provider_of(thing) is not None or hasattr(thing, "retrieve_job")
    return can_fetch and not _is_simulator(thing)


class Loan:
    """Nothing can show that an object is free, so only Qiskit's simulators are taken to be."""

    def __init__(self, given: Any, is_said_free: bool = False) -> None:
        if not _runs(given):
            raise TypeError(f"a backend is a name, or a Qiskit backend or sampler; not {given!r}")
        self._parts = list(_within(given))
        remote = [part for part in self._parts if _is_remote(part)]
        self.backend = next(filter(_is_backend, remote + self._parts), None)
        runner = given if self.backend is None else self.backend
        # This sampler would hide the provider's id of a job, and adds nothing to its backend.
        is_bare = _is_backend(given) or remote and type(given).__name__ == "BackendSamplerV2"
        self.sampler = None if is_bare else given
        self.provider = next(filter(None, map(_provider_of, remote)), None)
        self.is_simulator = _is_simulator(given)
        self.is_paid = not (self.is_simulator or is_said_free)
        name = str(getattr(runner, "name", type(runner).__name__))
        self.name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)

    def _seeds(self) -> Iterator[tuple[Any, str]]:
        """Where its samplers keep a seed: an object, and an attribute's name."""
        for part in self._parts:
            if _is_backend(part):
                continue
            options = getattr(part, "options", None)
            if _home(part).startswith(_SIMULATORS) and hasattr(part, "_seed"):
                yield part, "_seed"
            for owner in (options, getattr(options, "simulator", None)):
                if hasattr(owner, "seed_simulator"):
                    yield owner, "seed_simulator"

    @property
    def has_fixed_seed(self) -> bool:
        """Whether its sampler would give every job the same luck."""
        seeds = (getattr(owner, field) for owner, field in self._seeds())
        return self.sampler is not None and any(isinstance(own, numbers.Integral) for own in seeds)

    def sample(self, circuits: list[Any], shots: int, seed: int) -> list[Any]:
        """Runs a free sampler, with a seed for each circuit.

        Qiskit's samplers use their seed afresh for every job, and some for every circuit. Each first
        shot would then have the same luck, and independent measurements would agree.
        """
        seeds = random.Random(seed)
        jobs = (self._reseeded([circuit], shots, seeds.getrandbits(31)) for circuit in circuits)
        return [job.result()[0] for job in jobs]

    def send(self, circuits: list[Any], shots: int) -> Any:
        """Begins one job on a paid sampler."""
        if self.has_fixed_seed:
            return self._reseeded(circuits, shots, random.SystemRandom().getrandbits(31))
        return self._parts[0].run(circuits, shots=shots)

    def _reseeded(self, circuits: list[Any], shots: int, seed: int) -> Any:
        """A finished job, since a sampler may read its seed at any time until then."""
        with _RESEEDING, contextlib.ExitStack() as restore:
            for owner, field in list(self._seeds()):
                restore.callback(setattr, owner, field, getattr(owner, field))
                setattr(owner, field, seed)
            job = self._parts[0].run(circuits, shots=shots)
            job.result()
            return job
