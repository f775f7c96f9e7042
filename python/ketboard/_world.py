"""Named cells whose pieces may be in superposition."""

import itertools
import json
import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, TypeAlias

from . import _native
from ._backends import Backend, Backends, Budget, checked
from ._circuit import Readout
from ._errors import InputError, whole_or_none

Path: TypeAlias = str | os.PathLike[str]
Mode: TypeAlias = Literal["literal", "faithful", "compact"]
# Names, or rows of names. In a row, `None` leaves a gap.
Cells: TypeAlias = Iterable[str] | Iterable[Iterable[str | None]]
# Each cell, and the kind that it must hold. With `None` it must be empty.
When: TypeAlias = Mapping[str, str | None] | None

_MOST_BITSTRINGS = 65_536


def _names(what: str, names: Iterable[object]) -> list[str]:
    if isinstance(names, str):
        raise InputError(f"`{what}` takes a list of names, not the one string {names!r}")
    listed = []
    for name in names:
        if not isinstance(name, str):
            raise InputError(f"`{what}` takes names that are strings, not {name!r}")
        listed.append(name)
    return listed


def empty_world(cells: Cells, kinds: Iterable[str]) -> _native.World:
    rows: list[Any] | str = cells if isinstance(cells, str) else list(cells)
    is_grid = all(isinstance(row, Iterable) and not isinstance(row, str) for row in rows)
    names = [
        _names("cells", ("" if name is None else name for name in row) if is_grid else row)
        for row in (rows if is_grid else [rows])
    ]
    return _native.World(names, _names("kinds", kinds), is_grid)


def _conditions(when: When) -> list[tuple[str, str | None]]:
    return list(when.items()) if when else []


def _entries(matrix: Any) -> list[list[tuple[float, float]]]:
    """Those of nested lists, an array, or one of Qiskit's gates or operators."""
    rows = matrix.__array__() if hasattr(matrix, "__array__") else matrix
    try:
        return [[(own.real, own.imag) for own in map(complex, row)] for row in rows]
    except (TypeError, ValueError):
        raise InputError("`gate` takes a name, OpenQASM, or the rows of a matrix") from None


def _joint(parts: list[dict[str, Any]]) -> dict[str, Any]:
    """The decoder of some independent circuits side by side. The first has the lowest bits."""
    if math.prod(len(part["outcomes"]) for part in parts) > _MOST_BITSTRINGS:
        raise InputError(
            f"that circuit has over {_MOST_BITSTRINGS} valid bitstrings; name fewer cells"
        )
    outcomes = {}
    odds = {}
    for each in itertools.product(*(part["outcomes"].items() for part in parts)):
        names = [name for _, name in each]
        outcomes["".join(bits for bits, _ in reversed(each))] = "@".join(names)
        chances = (part["odds"][name] for part, name in zip(parts, names, strict=True))
        odds["@".join(names)] = math.prod(chances)
    biases = [part["expected_bias"] for part in parts]
    return {
        "outcomes": outcomes,
        "odds": odds,
        "moves_run": sorted({number for part in parts for number in part["moves_run"]}),
        "expected_bias": None if None in biases else 1 - math.prod(1 - own for own in biases),
    }


class World:
    """A set of named cells. Each is empty or holds one of the `kinds` of piece, and any of that
    may be in superposition. The bitstrings of `backend` decide what `measure` finds.

    `cells` is a list of names, or rows of names for a grid. Each operation can take
    `when={cell: kind or None}`, and then acts only where those cells hold that. One that is
    refused changes nothing.
    """

    # One that some rules are given has none, since the game's backend measures it.
    _apparatus: _native.Apparatus | None = None

    def __init__(
        self,
        cells: Cells,
        kinds: Iterable[str] = ("piece",),
        *,
        backend: Backend = "sim",
        budget: Budget | None = None,
        seed: int | None = None,
        mode: Mode | None = None,
        tolerance: float | None = None,
    ) -> None:
        self._world = empty_world(cells, kinds)
        self._apparatus = _native.Apparatus(whole_or_none("seed", seed), mode, tolerance)
        self.use(backend, budget)

    @classmethod
    def _of(cls, world: _native.World) -> Self:
        own = cls.__new__(cls)
        own._world = world
        return own

    @classmethod
    def load(
        cls,
        path: Path,
        *,
        backend: Backend = "sim",
        budget: Budget | None = None,
        seed: int | None = None,
        mode: Mode | None = None,
        tolerance: float | None = None,
    ) -> Self:
        """Opens a saved world. Nothing is measured again."""
        own = cls._of(_native.World.open(path))
        own._apparatus = _native.Apparatus(whole_or_none("seed", seed), mode, tolerance)
        own.use(backend, budget)
        return own

    def save(self, path: Path) -> None:
        """Saves its operations and outcomes as JSON."""
        self._world.save(path)

    def use(self, backend: Backend, budget: Budget | None = None) -> None:
        """Measures on another backend, or within another budget, from now on."""
        if self._apparatus is None:
            raise InputError("this world is a game's, so it measures on the game's backend")
        backends = Backends(["sim" if backend is None else backend], budget)
        with backends.lent():
            self._apparatus.set_backend(backends.names[0], checked(budget))
        self._backend, self._budget, self._backends = backend, budget, backends

    def copy(self, *, seed: int | None = None) -> Self:
        """The same world on the same backend. It gets the same outcomes, unless `seed` is new."""
        twin = self._of(self._world.copy())
        if self._apparatus is not None:
            twin._apparatus = self._apparatus.copy(whole_or_none("seed", seed))
            twin.use(self._backend, self._budget)
        return twin

    def undo(self) -> None:
        """Takes back the last operation or measurement. Measuring again takes new shots."""
        self._world.undo()

    @property
    def cells(self) -> list[str]:
        """Their names, row by row."""
        return self._world.cells()

    @property
    def kinds(self) -> list[str]:
        return self._world.kinds()

    @property
    def moves_played(self) -> int:
        """In a game, how many moves are complete."""
        return self._world.moves_played()

    @property
    def measurements(self) -> list[dict[str, Any]]:
        """How each outcome was decided: its backend, bitstring and rejected shots."""
        return list(json.loads(self._world.measurements()))

    def place(self, cell: str, kind: str | None = None, *, when: When = None) -> None:
        """Puts a piece on an empty cell. By default it is of the first kind."""
        self._world.place(cell, kind, _conditions(when))

    def move(self, a: str, b: str, *, when: When = None) -> None:
        """An iSWAP: a piece on either cell crosses to the other, if that is empty."""
        self._world.move_piece(a, b, _conditions(when))

    def split(self, source: str, a: str, b: str, *, when: When = None) -> None:
        """Puts a piece in a superposition of two cells: √iSWAP with `a`, then iSWAP with `b`."""
        self._world.split(source, a, b, _conditions(when))

    def merge(self, a: str, b: str, target: str, *, when: When = None) -> None:
        """Makes two parts of a piece interfere. What does not reach `target` is left on `b`."""
        self._world.merge(a, b, target, _conditions(when))

    def capture(self, a: str, b: str, *, when: When = None) -> None:
        """Where there is a piece on `a`, it removes whatever is on `b` and takes its place."""
        self._world.capture(a, b, _conditions(when))

    def phase(self, cell: str, angle: float, *, when: When = None) -> None:
        """Turns the phase of the terms in which a cell is occupied, by an angle in radians."""
        self._world.phase(cell, angle, _conditions(when))

    def apply(
        self, gate: Any, cells: str | Iterable[str], kind: str | None = None, *, when: When = None
    ) -> None:
        """Applies a named gate such as `"cx"` or `"ry(pi/3)"`, a unitary matrix, or OpenQASM.

        Each cell is a qubit, which is 1 if it holds `kind`. As in Qiskit, the first is the lowest
        bit. A matrix can also have a level for empty and one for each kind.
        """
        names = [cells] if isinstance(cells, str) else _names("cells", cells)
        operator = gate if isinstance(gate, str) else _entries(gate)
        self._world.apply(operator, names, kind, _conditions(when))

    def chances(self, kind: str | None = None) -> dict[str, float]:
        """Each cell's exact chance of holding `kind`, or any piece. Certainty is exactly 0 or 1."""
        return dict(self._world.chances(kind))

    def odds(self, *cells: str) -> dict[tuple[str | None, ...], float]:
        """Each way that these cells can be, or by default all, with its exact chance."""
        return {tuple(way): chance for way, chance in self._world.odds(cells or self.cells)}

    def measure(self, *cells: str) -> dict[str, str | None]:
        """Finds the kind that is on each of these cells, or by default on all."""
        names = cells or self.cells
        if self._apparatus is None:
            found = self._world.measure(names)
        elif self._backends.loans:
            with self._backends.lent():
                found = self._apparatus.measure(self._world, names)
        else:
            found = self._apparatus.measure(self._world, names)
        return {name: found[name] for name in names}

    def circuit(self, *cells: str, mode: Mode | None = None, device: Path | None = None) -> Readout:
        """What `measure` would run. Independent groups of the cells are side by side."""
        apparatus = self._apparatus or _native.Apparatus(None, None, None)
        name = None if device is None else os.fspath(device)
        with (self._backends if self._apparatus else Backends([], None)).lent():
            whole, parts = json.loads(
                apparatus.circuit(self._world, cells or self.cells, mode, name)
            )
        return Readout(**parts[0]) if len(parts) == 1 else Readout(**whole, **_joint(parts))

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.copy()

    # A pickle holds a saved world and its backend, but no seed and no consent to pay.
    def __getstate__(self) -> dict[str, Any]:
        return {"record": self._world.record(), "backend": self._backend}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._world = _native.World.read(state["record"])
        self._apparatus = _native.Apparatus(None, None, None)
        self.use(state["backend"])

    def __str__(self) -> str:
        return self._world.text()

    def __repr__(self) -> str:
        return f"<World of {len(self.cells)} cells>"

    def _repr_svg_(self) -> str:
        return self._world.svg()
