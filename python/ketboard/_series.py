"""An experiment or a tournament, which can be played whole or in parts."""

import dataclasses
import os
import pickle
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import _native
from ._backends import Backend, Backends
from ._report import Report
from ._rules import GameName, named


@dataclasses.dataclass(frozen=True, kw_only=True)
class Series:
    game: GameName
    options: list[tuple[str, str]]
    # White and Black, or a tournament's entrants.
    agents: list[str]
    # The pickle of each agent that is a function, by its name.
    functions: dict[str, bytes]
    is_tournament: bool
    games: int
    first: int = 0
    seed: int | None
    backend: Backend
    noise_scales: list[float]
    mode: str | None
    tolerance: float | None
    max_moves: int | None
    move_time: str | None
    threads: int | None
    save: str | None

    @property
    def named(self) -> tuple[str, _native.OwnGame | None]:
        return named(self.game)

    @property
    def seatings(self) -> int:
        """The games that share a number. A tournament plays each in both colours."""
        return 2 if self.is_tournament else 1

    def part(self, numbers: range) -> "Series":
        """Only the games with these numbers, on one thread unless more were asked for."""
        return dataclasses.replace(
            self,
            first=numbers.start * self.seatings,
            games=len(numbers) * self.seatings,
            threads=self.threads or 1,
            save=None,
        )

    def play(self, is_unwanted: Callable[[], bool] | None = None) -> _native.SavedRun:
        backends = Backends([] if self.backend is None else [self.backend], budget=None)
        with tempfile.TemporaryDirectory(prefix="ketboard-") as folder, backends.lent():
            # A function's process imports what this one would, and nothing from the current folder.
            handover = Path(folder, "functions")
            paths = [str(path) or os.getcwd() for path in sys.path]
            handover.write_bytes(pickle.dumps((paths, self.functions)))
            bot = Path(__file__).with_name("_bot.py")
            command = [sys.executable, "-P", str(bot), str(handover)]
            return _native.play_series(self, next(iter(backends.names), None), command, is_unwanted)

    def report(self, run: _native.SavedRun) -> Report:
        return Report._of(run.report(self.is_tournament))
