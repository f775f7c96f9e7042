"""An experiment or a tournament, which can be played whole or in parts."""

import dataclasses
from collections.abc import Callable
from typing import Literal

from . import _command
from ._backends import Backend, Backends
from ._command import flags
from ._report import Report


@dataclasses.dataclass(frozen=True)
class Run:
    command: Literal["experiment", "tournament"]
    words: list[str]
    backend: Backend
    functions: dict[str, bytes]
    threads: int | None

    @property
    def seatings(self) -> int:
        """The games that share a number. A tournament plays each in both colours."""
        return 2 if self.command == "tournament" else 1

    def _call(self, more: list[str]) -> tuple[list[str], Backends, dict[str, bytes]]:
        lent = Backends([] if self.backend is None else [self.backend])
        words = [self.command, *more, *flags(backend=lent.names, threads=self.threads), *self.words]
        return words, lent, self.functions

    def report(self, more: list[str]) -> Report:
        return _command.report(*self._call(more))

    def part(self, seed: int, numbers: range, is_unwanted: Callable[[], bool]) -> str:
        """Plays the games with these numbers, and returns their saved run."""
        first, games = numbers.start * self.seatings, len(numbers) * self.seatings
        # Dask has already given each of a worker's cores a task.
        own = dataclasses.replace(self, threads=self.threads or 1)
        with _command.scratch() as folder:
            words = flags(first=first, games=games, seed=seed, save=folder / "part")
            _command.run(*own._call(words), is_unwanted=is_unwanted)
            return (folder / "part").read_text("utf-8")
