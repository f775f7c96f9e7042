"""A caller's Qiskit backend or sampler, as the bridge to Qiskit uses it."""

import contextlib
import random
import re
import threading
from collections.abc import Iterator
from typing import Any

_SIMULATORS = (
    "qiskit_aer.",
    "qiskit.primitives.statevector_sampler",
    "qiskit.providers.basic_provider.",
    "qiskit.providers.fake_provider.",
    "qiskit_ibm_runtime.fake_provider.",
)
# Games on several threads may share a sampler, whose seed each sets in turn.
_RESEEDING = threading.RLock()


def _is_backend(thing: Any) -> bool:
    return hasattr(thing, "target")


def _runs(thing: Any) -> bool:
    return not isinstance(thing, type) and callable(getattr(thing, "run", None))


def _within(thing: Any, depth: int = 4) -> Iterator[Any]:
    """It, and the samplers and backends that it holds. One that wraps another is judged by both."""
    yield thing
    if depth and not _is_backend(thing):
        for held in getattr(thing, "__dict__", {}).values():
            for each in filter(_runs, held if isinstance(held, list | tuple) else [held]):
                yield from _within(each, depth - 1)


def _is_simulator(thing: Any) -> bool:
    return any(kind.__module__.startswith(_SIMULATORS) for kind in type(thing).__mro__)


def _provider_of(thing: Any) -> Any:
    return getattr(thing, "service", None) or getattr(thing, "provider", None)


def _is_remote(thing: Any) -> bool:
    can_fetch = _provider_of(thing) is not None or hasattr(thing, "retrieve_job")
    return can_fetch and not _is_simulator(thing)


class Loan:
    def __init__(self, given: Any) -> None:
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
        self.is_remote = bool(remote)
        self.is_simulator = _is_simulator(runner) and not remote
        name = str(getattr(runner, "name", type(runner).__name__))
        self.name = re.sub(r"[^\w.-]", "_", name, flags=re.ASCII)

    def sample(self, circuits: list[Any], shots: int, seed: int) -> list[Any]:
        """Runs a local sampler, with a seed for each circuit.

        Qiskit's samplers use their seed afresh for every job, and some for every circuit. Each first
        shot would then have the same luck, and independent measurements would agree.
        """
        seeds = random.Random(seed)
        return [self._sample(circuit, shots, seeds.getrandbits(31)) for circuit in circuits]

    def _sample(self, circuit: Any, shots: int, seed: int) -> Any:
        with _RESEEDING, contextlib.ExitStack() as restore:
            for part in (part for part in self._parts if not _is_backend(part)):
                options = getattr(part, "options", None)
                for owner, field in [
                    (part, "_seed") if _is_simulator(part) else (options, "seed_simulator"),
                    (getattr(options, "simulator", None), "seed_simulator"),
                ]:
                    if hasattr(owner, field):
                        restore.callback(setattr, owner, field, getattr(owner, field))
                        setattr(owner, field, seed)
            return self.sampler.run([circuit], shots=shots).result()[0]  # type: ignore[union-attr]
