"""A game in progress."""

import copy
import json
import os
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

from . import _native
from ._backends import Backend, Backends, Budget, checked, listed
from ._circuit import Circuit, Readout
from ._errors import InputError, whole, whole_or_none
from ._extras import extra
from ._report import Report
from ._rules import GameName, Rules, named, own_game
from ._world import Mode, Path

if TYPE_CHECKING:
    from qiskit import QuantumCircuit

# A name such as `mcts:200`, or a function from a position to one of its `legal` moves.
Agent: TypeAlias = str | Callable[[dict[str, Any]], str]


def given(options: Mapping[str, object] | None, more: Mapping[str, object]) -> dict[str, object]:
    """The options that are set, by dictionary or by keyword."""
    return {name: value for name, value in {**(options or {}), **more}.items() if value is not None}


def _text(path: Path | None) -> str | None:
    return None if path is None else os.fspath(path)


class Game:
    """A game whose measurements are decided by the bitstrings of a backend.

    `game` is a name, or a subclass of `Rules`. `moves` are played first. `shots` takes that many of each circuit, and `verify` runs every
    merge too, both for a `review`. Other keywords are the game's options, which `ketboard games` lists.
    """

    _lacks_backend = False
    _rules: type[Rules] | None = None

    def __init__(
        self,
        game: GameName,
        moves: str | Iterable[str] = (),
        *,
        backend: Backend = "sim",
        budget: Budget | None = None,
        seed: int | None = None,
        mode: Mode | None = None,
        tolerance: float | None = None,
        shots: int | None = None,
        verify: bool = False,
        options: Mapping[str, object] | None = None,
        **more: object,
    ) -> None:
        texts = [(name, str(value)) for name, value in given(options, more).items()]
        self._rules = None if isinstance(game, str) else game
        self._adopt(_native.Session(*named(game), texts), backend, budget, seed, mode, tolerance)
        self._session.collect(whole_or_none("shots", shots), bool(verify))
        if note := self._session.idle_backend_note():
            warnings.warn(note, stacklevel=2)
        for move in moves.split() if isinstance(moves, str) else moves:
            self.play(move)

    def _adopt(
        self,
        session: _native.Session,
        backend: Backend,
        budget: Budget | None,
        seed: int | None = None,
        mode: Mode | None = None,
        tolerance: float | None = None,
    ) -> Self:
        backends = Backends(["sim" if backend is None else backend], budget)
        seed = whole_or_none("seed", seed)
        with backends.lent():
            session.set(backends.names[0], checked(budget), seed, mode, tolerance)
        self._session = session
        self._budget = budget
        self._backend = backend
        self._backends = backends
        return self

    @classmethod
    def load(
        cls,
        path: Path,
        rules: type[Rules] | None = None,
        *,
        backend: Backend = None,
        budget: Budget | None = None,
        seed: int | None = None,
    ) -> Self:
        """Opens a saved game. Whichever backend the file names, it measures on `backend`.

        That is by default `sim`, but a move that the file leaves waiting needs it named.
        A game of one's own needs its `rules`, since a record never names code.
        """
        game = cls.__new__(cls)
        game._rules = rules
        game._adopt(_native.Session.open(path, game._own_game()), backend, budget, seed)
        game._lacks_backend = backend is None and "pending" in game.position
        return game

    def _own_game(self) -> _native.OwnGame | None:
        return None if self._rules is None else own_game(self._rules)

    def save(self, path: Path, *, always: bool = False) -> None:
        """Saves the game, and with `always` again after every move and before every wait."""
        self._session.save(path, always)

    def use(self, backend: Backend, budget: Budget | None = None) -> None:
        """Measures on another backend, or within another budget, from now on."""
        earlier = self._backends.loans
        self._adopt(self._session, backend, budget)
        # The old one may still have a job to cancel.
        self._backends.loans = earlier | self._backends.loans
        self._lacks_backend = False

    @property
    def seed(self) -> int:
        """The seed from which it goes on. An undo, or a job with no valid shot, changes it."""
        return self._session.seed()

    @property
    def squares(self) -> dict[str, float]:
        """The chance that each square is occupied. Those that are certainly empty are left out."""
        return self._session.squares()

    @property
    def legal(self) -> list[str]:
        """The legal moves. There are none once the game is over."""
        return self._session.legal()

    @property
    def moves(self) -> list[str]:
        """The moves so far, each with its outcomes."""
        return self._session.moves()

    @property
    def turn(self) -> Literal["white", "black"]:
        return self._session.turn()

    @property
    def status(self) -> Literal["ongoing", "white", "black", "draw"]:
        return self._session.status()

    @property
    def position(self) -> dict[str, Any]:
        """All that `ketboard show --json` prints."""
        return dict(json.loads(self._session.position()))

    @property
    def measurements(self) -> list[dict[str, Any]]:
        """How each outcome was decided: its backend, bitstring and rejected shots."""
        return list(json.loads(self._session.record())["measurements"])

    def play(self, move: str) -> str:
        """Plays a move, and returns it with its outcomes. Those that it lacks are measured."""
        with self._backends.lent():
            return self._session.play(move)

    def resume(self) -> None:
        """Finishes a move that waits for its measurement, if there is one."""
        if self._lacks_backend and "pending" in self.position:
            raise InputError(
                "the saved game waits for a job, so name its backend in `load` or `use`"
            )
        with self._backends.lent():
            self._session.resume()

    def verify(self) -> None:
        """With `verify`, runs the merges that no job has carried yet. The end of a game does so."""
        with self._backends.lent():
            self._session.verify_merges()

    def plan(
        self, white: str = "random", black: str = "random", *, games: int | None = None
    ) -> Report:
        """What the rest of the game is likely to cost on its backend. It buys nothing."""
        with self._backends.lent():
            fields, text = self._session.plan(
                self._backends.names[0], self._budget, (white, black), whole_or_none("games", games)
            )
        return Report._of(([("json", fields), ("txt", text)], []))

    def review(
        self,
        backends: Backend | Iterable[Backend] = (),
        *,
        shots: int | None = None,
        seed: int | None = None,
        budget: Budget | None = None,
    ) -> Report:
        """What noise did to the game, as `ketboard review` says.

        With `backends`, its measurements and merges are also run again on each of those.
        """
        lent = Backends(listed(backends), budget)
        shots = whole_or_none("shots", shots)
        seed = whole_or_none("seed", seed)
        with lent.lent():
            return Report._of(self._session.review(lent.names, checked(budget), shots, seed))

    def undo(self) -> None:
        """Takes back the last move, or the one that waits."""
        with self._backends.lent():
            self._session.undo()
        self._lacks_backend = False

    def outcomes(self, move: str) -> dict[str, float]:
        """Each way that a move can come out, as text that `play` takes, with its exact chance."""
        return dict(self._session.outcomes(move))

    def choose(self, agent: Agent = "search") -> str | None:
        """The move that an agent would make. There is none once the game is over."""
        if not callable(agent):
            return self._session.choose(agent)
        if self.status != "ongoing":
            return None
        move = agent(json.loads(self._session.request()) | {"seconds": 10.0})
        # Text with an `@` would let it choose its own luck.
        if move not in self.legal:
            raise InputError(f"the agent chose {move!r}, which is not among the legal moves")
        return move

    def play_out(
        self, white: Agent = "random", black: Agent = "random", *, max_moves: int = 100_000
    ) -> Self:
        """Lets two agents play on to the end, or for at most so many more moves."""
        self.resume()
        for _ in range(whole("max_moves", max_moves)):
            if (move := self.choose(white if self.turn == "white" else black)) is None:
                break
            self.play(move)
        self.verify()
        return self

    def circuit(self, *, mode: Mode | None = None, device: Path | None = None) -> Circuit:
        """The one circuit that would measure the whole position, its parts side by side."""
        return Circuit(**json.loads(self._session.circuit(mode, _text(device))))

    def circuits(
        self,
        move: str | None = None,
        *,
        mode: Mode | None = None,
        device: Path | None = None,
        tolerance: float | None = None,
    ) -> list[Readout]:
        """A circuit for each independent part of the position, or of a move's first measurement."""
        found = self._session.circuits(move, mode, _text(device), tolerance)
        return [Readout(**fields) for fields in json.loads(found)]

    def qasm(
        self, version: int = 3, *, mode: Mode | None = None, device: Path | None = None
    ) -> str:
        """`circuit()` as one OpenQASM program."""
        return self.circuit(mode=mode, device=device).qasm(version)

    def to_qiskit(
        self, *, mode: Mode | None = None, device: Path | None = None, measure: bool = True
    ) -> "QuantumCircuit":
        """`circuit()` as a `QuantumCircuit`.

        With `measure=False` it leaves the position's true state, up to a global phase. Each qubit
        is then a register of its own, named after its square.
        """
        if measure:
            return self.circuit(mode=mode, device=device).to_qiskit()
        if device is not None:
            raise InputError("with `measure=False` the qubits are squares, so give no `device`")
        fields, squares = self._session.state(mode)
        gates = Circuit(**json.loads(fields)).to_qiskit()
        qiskit = extra("qiskit", "qiskit")
        registers = [qiskit.QuantumRegister(1, square) for square in squares]
        return qiskit.QuantumCircuit(*registers, name=gates.name).compose(gates)

    def copy(self, *, seed: int | None = None) -> Self:
        """The same game on the same backend. It gets the same outcomes, unless `seed` is new."""
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self))
        return twin._adopt(self._session.copy(), self._backend, self._budget, seed)

    def __copy__(self) -> Self:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = memo[id(self)] = self.copy()
        vars(twin).update(copy.deepcopy(self._callers_fields(), memo))
        return twin

    def _callers_fields(self) -> dict[str, Any]:
        own = ("_session", "_backend", "_backends", "_budget")
        return {name: value for name, value in vars(self).items() if name not in own}

    # A pickle holds a saved game. Like one, it holds no consent to pay.
    def __getstate__(self) -> dict[str, Any]:
        return {
            "record": self._session.record(),
            "seed": self._session.seed(),
            "backend": self._backend,
            "fields": self._callers_fields(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state["fields"])
        session = _native.Session.read(state["record"], self._own_game())
        self._adopt(session, state["backend"], None, state["seed"])

    def __str__(self) -> str:
        return self._session.text()

    def __repr__(self) -> str:
        return f"<Game of {self.position['game']} at move {len(self.moves)}: {self.status}>"

    def _repr_svg_(self) -> str:
        return self._session.svg()
