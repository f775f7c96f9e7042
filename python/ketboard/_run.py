"""`run`: any circuit on any backend."""

import dataclasses
import os
import pathlib
from typing import TYPE_CHECKING

from . import _native
from ._backends import Backend, Backends, Budget, checked
from ._circuit import Circuit
from ._errors import whole, whole_or_none
from ._extras import extra
from ._world import Path

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


@dataclasses.dataclass(frozen=True, kw_only=True)
class Result:
    """A circuit's shots."""

    #: How many shots gave each bitstring. Bit 0 is on the right, as in Qiskit.
    counts: dict[str, int] = dataclasses.field(hash=False)
    shots: int
    #: The backend that ran them.
    backend: str


def program_or_file(circuit: object) -> str | pathlib.Path:
    """A circuit as OpenQASM text, or as the file that holds it."""
    if isinstance(circuit, Circuit):
        return circuit.qasm()
    if hasattr(circuit, "num_clbits"):
        return str(extra("qiskit.qasm3", "qiskit").dumps(circuit))
    if isinstance(circuit, str) and ";" in circuit:
        return circuit
    if isinstance(circuit, str | os.PathLike):
        return pathlib.Path(circuit)
    raise TypeError(
        f"a circuit is a Circuit, a QuantumCircuit, OpenQASM or a file; not {circuit!r}"
    )


def run(
    circuit: "Circuit | QuantumCircuit | Path",
    backend: Backend = "sim",
    shots: int = 1000,
    *,
    seed: int | None = None,
    budget: Budget | None = None,
) -> Result:
    """Runs a circuit, as `ketboard run` does. It is compiled for the backend's device if need be."""
    backends = Backends([backend], budget)
    with backends.lent():
        name, counts = _native.run(
            program_or_file(circuit),
            backends.names[0],
            whole("shots", shots),
            whole_or_none("seed", seed),
            checked(budget),
        )
    return Result(counts=counts, shots=sum(counts.values()), backend=name)
