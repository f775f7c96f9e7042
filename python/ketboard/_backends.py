"""What `backend=` and `budget=` take."""

import contextlib
import dataclasses
import math
import numbers
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from . import _native
from ._errors import InputError, whole
from ._loan import Loan

# One of ketboard's names, or a Qiskit backend or sampler, which may be marked as `Free`.
Backend: TypeAlias = Any


@dataclasses.dataclass(frozen=True, kw_only=True)
class Budget:
    """Consent to paid jobs, within limits that hold for one game or one comparison.

    The defaults are 50 jobs, 100,000 shots, 180 processor seconds and 50 US dollars.
    """

    jobs: int | None = None
    shots: int | None = None
    seconds: float | None = None
    cost: float | None = None

    def __post_init__(self) -> None:
        for name, limit in dataclasses.asdict(self).items():
            if limit is not None and name in ("jobs", "shots"):
                whole(name, limit)
            elif limit is not None and not (isinstance(limit, numbers.Real) and is_amount(limit)):
                raise InputError(f"`{name}` must be a number from 0 up, not {limit!r}")


@dataclasses.dataclass(frozen=True)
class Free:
    """Says that your own Qiskit backend or sampler costs nothing, so that it needs no budget.

    If you give a budget all the same, its limits hold.
    """

    backend: Any


def is_amount(number: numbers.Real) -> bool:
    return math.isfinite(number) and not number < 0


NOTHING_LENT = contextlib.nullcontext()


def checked(budget: Budget | None) -> Budget | None:
    if not isinstance(budget, Budget | None):
        raise TypeError("`budget` takes a ketboard.Budget, as in Budget(jobs=10)")
    return budget


def listed(backends: Backend | Iterable[Backend]) -> list[Backend]:
    """One backend or several, as a list."""
    is_many = isinstance(backends, Iterable) and not isinstance(backends, str)
    return list(backends) if is_many else [backends]


class Backends:
    """Some backends, each with the name that the native code knows it by."""

    def __init__(self, given: Iterable[Backend], budget: Budget | None) -> None:
        self.names: list[str] = []
        self.loans: dict[str, Loan] = {}
        for backend in given:
            if isinstance(backend, str):
                self.names.append(backend)
            elif isinstance(backend, Free):
                self.names.append(self._lend(Loan(backend.backend, is_said_free=budget is None)))
            else:
                self.names.append(self._lend(Loan(backend)))

    def _lend(self, loan: Loan) -> str:
        name, copy = f"object:{loan.name}", 1
        while name in self.loans:
            copy += 1
            name = f"object:{loan.name}-{copy}"
        self.loans[name] = loan
        return f"qiskit:{name}"

    def lent(self) -> contextlib.AbstractContextManager[None]:
        """Lets this thread's calls reach the objects."""
        return self._lending() if self.loans else NOTHING_LENT

    @contextlib.contextmanager
    def _lending(self) -> Iterator[None]:
        loans = _native.bridge().loans
        earlier = loans.set(self.loans)
        try:
            yield
        finally:
            loans.reset(earlier)
