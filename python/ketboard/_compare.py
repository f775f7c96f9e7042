"""`compare`: backends against the exact odds."""

import dataclasses
import json
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from . import _native
from ._backends import Backend, Backends, Budget, checked, listed
from ._circuit import Circuit
from ._errors import InputError, whole, whole_or_none
from ._game import Game
from ._report import Report
from ._run import program_or_file
from ._world import Mode, Path

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


@dataclasses.dataclass(frozen=True, kw_only=True)
class Comparison:
    subject: dict[str, object]
    backends: list[str]
    shots: int | None
    repeat: int | None
    seed: int | None
    mode: Mode | None
    tolerance: float | None
    qubits: list[int] | None
    calibrate: bool
    with_model: bool
    witness: bool
    mitigate: list[str]
    budget: Budget | None
    save: Path | None


def _described(subject: object) -> dict[str, object]:
    """A subject that is not a game."""
    if isinstance(subject, str) and subject in ("fringe", "graded"):
        return {"positions": subject} if subject == "graded" else {"fringe_steps": 12}
    if isinstance(subject, list | tuple):
        return {"saved": list(subject)}
    source = program_or_file(subject)
    if isinstance(source, str):
        return {"program": source}
    if source.suffix.lower() == ".json":
        return {"saved": [source]}
    return {"positions" if source.suffix.lower() == ".jsonl" else "program_file": source}


def compare(
    subject: "Game | Circuit | QuantumCircuit | Path | Sequence[Path]",
    backends: Backend | Iterable[Backend] = (),
    *,
    move: str | None = None,
    trace: bool = False,
    shots: int | None = None,
    repeat: int | None = None,
    seed: int | None = None,
    mode: Mode | None = None,
    tolerance: float | None = None,
    qubits: Iterable[int] | None = None,
    calibrate: bool = False,
    with_model: bool = False,
    witness: bool = False,
    mitigate: str | Iterable[str] = (),
    budget: Budget | None = None,
    save: Path | None = None,
) -> Report:
    """Runs the same circuits on several backends, as `ketboard compare` does.

    The subject is a game's position, a circuit, OpenQASM text, `"fringe"`, `"graded"`, or a file:
    a program, positions (.jsonl) or a saved comparison (.json). A list of saved comparisons is
    joined. With `move` it is that move's first measurement, and with `trace` the position after
    each move. `mitigate` names any of `postselect`, `readout` and `zne`.
    """
    if move and trace:
        raise InputError("give `move` or `trace`, not both")
    if isinstance(subject, Game):
        # By its moves and not by a file, so that a paid comparison knows itself again when resumed.
        record = json.loads(subject._session.record())
        mode = mode or record["mode"]
        tolerance = record.get("tolerance") if tolerance is None else tolerance
        described = {
            "game": record["game"],
            "own": subject._own_game(),
            "options": [(name, str(value)) for name, value in record["options"].items()],
            "moves": record["moves"],
            "next": move,
            "trace": bool(trace),
        }
    elif move or trace:
        raise InputError("`move` and `trace` need a game")
    else:
        described = _described(subject)
    lent = Backends(listed(backends), budget)
    settings = [shots, repeat, seed, mode, tolerance, qubits]
    would_run = lent.names or calibrate or witness or any(own is not None for own in settings)
    if "saved" in described and would_run:
        raise InputError(
            "a saved comparison is only reported on, so it takes no backend or setting"
        )
    comparison = Comparison(
        subject=described,
        backends=lent.names,
        shots=whole_or_none("shots", shots),
        repeat=whole_or_none("repeat", repeat, 1000),
        seed=whole_or_none("seed", seed),
        mode=mode,
        tolerance=tolerance,
        qubits=[whole("qubits", qubit) for qubit in ([] if qubits is None else qubits)] or None,
        calibrate=bool(calibrate),
        with_model=bool(with_model),
        witness=bool(witness),
        mitigate=mitigate.split(",") if isinstance(mitigate, str) else list(mitigate),
        budget=checked(budget),
        save=save or None,
    )
    with lent.lent():
        return Report._of(_native.compare(comparison))
