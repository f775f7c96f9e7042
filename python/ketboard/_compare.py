"""`compare`: backends against the exact odds."""

import json
import os
from collections.abc import Iterable
from pathlib import Path as File
from typing import TYPE_CHECKING

from ._backends import Backend, Backends, Budget, checked
from ._circuit import Circuit
from ._command import flags, report, scratch
from ._errors import InputError, whole
from ._extras import extra
from ._game import Game, Mode, Path
from ._report import Report

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


def _words_for(subject: object, mode: Mode | None, folder: File) -> list[str]:
    if isinstance(subject, Game):
        # As words and not as a file, so that a paid comparison knows itself again when resumed.
        record = json.loads(subject._session.record())
        options = [f"{name}={value}" for name, value in record["options"].items()]
        settings = flags(mode=mode or record.get("mode"), option=options)
        return [*settings, "--", record["game"], *record["moves"]]
    if isinstance(subject, os.PathLike):
        kinds = {".json": "load", ".jsonl": "positions"}
        return flags(
            mode=mode, **{kinds.get(File(subject).suffix.lower(), "qasm"): os.fspath(subject)}
        )
    if isinstance(subject, Circuit):
        subject = subject.qasm()
    elif hasattr(subject, "num_clbits"):
        subject = extra("qiskit.qasm3", "qiskit").dumps(subject)
    if not isinstance(subject, str):
        raise TypeError(f"cannot compare {subject!r}: give a game, a circuit, a program or a file")
    if subject in ("fringe", "graded"):
        return flags(
            mode=mode, fringe=subject == "fringe" and 12, positions=subject == "graded" and subject
        )
    if ";" not in subject:
        return _words_for(File(subject), mode, folder)
    (folder / "program.qasm").write_text(subject, encoding="utf-8")
    return flags(mode=mode, qasm=folder / "program.qasm")


def compare(
    subject: "Game | Circuit | QuantumCircuit | Path",
    backends: Backend | Iterable[Backend] = (),
    *,
    move: str | None = None,
    trace: bool = False,
    shots: int | None = None,
    repeat: int | None = None,
    seed: int | None = None,
    mode: Mode | None = None,
    qubits: Iterable[int] | None = None,
    calibrate: bool = False,
    with_model: bool = False,
    budget: Budget | None = None,
    save: Path | None = None,
) -> Report:
    """Runs the same circuits on several backends, as `ketboard compare` does.

    The subject is a game's position, a circuit, OpenQASM text, `"fringe"`, `"graded"`, or a file:
    a program, positions (.jsonl) or a saved comparison (.json). With `move` it is that move's
    first measurement, and with `trace` the position after each move.
    """
    if (move or trace) and not isinstance(subject, Game):
        raise InputError("`move` and `trace` need a game")
    is_many = isinstance(backends, Iterable) and not isinstance(backends, str)
    lent = Backends(backends if is_many else [backends])
    limits = {f"max_{name}": limit for name, limit in vars(checked(budget) or Budget()).items()}
    settings = flags(
        backend=lent.names,
        next=move,
        trace=bool(trace),
        shots=shots,
        repeat=repeat,
        seed=None if seed is None else whole("seed", seed),
        qubits=None if qubits is None else list(qubits),
        calibrate=bool(calibrate),
        with_model=bool(with_model),
        save=save and os.fspath(save),
        yes=budget is not None,
        **limits,
    )
    with scratch() as folder:
        return report(["compare", *settings, *_words_for(subject, mode, folder)], lent)
