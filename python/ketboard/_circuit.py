"""Circuits, and what their bitstrings mean."""

import dataclasses
from typing import TYPE_CHECKING

from ._errors import InputError
from ._extras import extra

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Circuit:
    """A compiled circuit. It draws itself in Jupyter, and with `print`."""

    title: str
    #: What each classical bit reads, from bit 0, which is a bitstring's rightmost.
    bits: list[str] = dataclasses.field(hash=False)
    #: How many it acts on.
    qubits: int
    depth: int
    two_qubit_gates: int
    _forms: dict[str, str] = dataclasses.field(hash=False)

    def qasm(self, version: int = 3) -> str:
        """The program, in OpenQASM 3 or 2."""
        if version not in (2, 3):
            raise InputError(f"`version` is 2 or 3, not {version!r}")
        return self._forms[f"qasm{version:.0f}"]

    def svg(self, *, open_state: bool = False) -> str:
        """The drawing as SVG. A prepared state is one box, unless `open_state` asks for its gates."""
        return self._forms["open svg" if open_state else "svg"]

    def latex(self, *, open_state: bool = False) -> str:
        """The same for LaTeX's quantikz package."""
        return self._forms["open latex" if open_state else "latex"]

    def to_qiskit(self) -> "QuantumCircuit":
        """The same gates and measurements, with a barrier before each merge."""
        qasm2 = extra("qiskit.qasm2", "qiskit")
        gates = extra("qiskit.circuit.library", "qiskit").get_standard_gate_name_mapping()
        # The program defines these for other readers, but a device takes only Qiskit's own.
        own = [
            qasm2.CustomInstruction(name, len(gate.params), gate.num_qubits, gate.base_class)
            for name, gate in gates.items()
            if f"\ngate {name}" in self.qasm(2)
        ]
        circuit = qasm2.loads(self.qasm(2), custom_instructions=own)
        circuit.name = self.title
        return circuit

    def __str__(self) -> str:
        return self._forms["text"]

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self.title}>"

    def _repr_svg_(self) -> str:
        return self.svg()


@dataclasses.dataclass(frozen=True, repr=False, kw_only=True)
class Readout(Circuit):
    """A circuit that measures part of a position, with its decoder."""

    #: The outcome that each valid bitstring names. Any other bitstring is invalid.
    outcomes: dict[str, str] = dataclasses.field(hash=False)
    #: The exact chance of each outcome.
    odds: dict[str, float] = dataclasses.field(hash=False)
    #: The numbers of the moves whose gates it runs.
    moves_run: list[int] = dataclasses.field(hash=False)
    #: On a device, how far a deciding circuit's odds among valid shots should be from the exact ones.
    expected_bias: float | None
