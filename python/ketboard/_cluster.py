"""Shares a run out among Dask's workers.

A game's random numbers come from the seed and its own number, and results are sums of whole
numbers. So it makes no difference who plays which part, or how often Dask has one played again.
"""

import contextlib
import json
import os
import secrets
import shutil
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import _command
from ._command import flags
from ._errors import InputError
from ._extras import extra
from ._report import Report
from ._run import Run

# Short parts lose little with a worker, and keep busy those that join late.
_PARTS_A_THREAD = 8
_FEWEST_PARTS, _MOST_PARTS = 32, 4096
_SECONDS_BETWEEN_SAVES = 10


def _parts(wanted: int, done: list[range], count: int) -> Iterator[range]:
    """About `count` runs of numbers, which cover all that is wanted and not yet done."""
    length = -(-wanted // count)
    starts, ends = [0, *(own.stop for own in done)], [*(own.start for own in done), wanted]
    for start, end in zip(starts, ends, strict=True):
        yield from (range(first, min(first + length, end)) for first in range(start, end, length))


def _play_part(run: Run, seed: int, numbers: range) -> str:
    """Dask cannot stop a task that has begun, so this one looks whether it is still wanted."""
    worker = extra("distributed", "dask").get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return run.part(seed, numbers, lambda: bool(task.state == "cancelled"))


class _Ledger:
    """The parts that have come back, and the file that they are kept in."""

    def __init__(self, run: Run, save: str | None) -> None:
        self.run, self.save = run, save
        self.parts: list[str] = []
        self.joined: str | None = None
        self.seed: int | None = None
        self.done: list[range] = []
        if save and os.path.exists(save) and os.path.getsize(save):
            self._take_up(save)

    def _take_up(self, save: str) -> None:
        # The command refuses a file that is no saved run, and writes a clean copy of one that is.
        with _command.scratch() as folder:
            _command.run([self.run.command, *flags(load=save, save=folder / "copy")])
            self.joined = (folder / "copy").read_text("utf-8")
        earlier = json.loads(self.joined)
        done = [account["done"] for account in earlier["accounts"]]
        if any(own != done[0] for own in done):
            raise InputError(f"{save} was begun without a cluster, so finish it without one")
        self.seed = earlier["plan"]["seed"]
        self.done = [range(own["start"], own["end"]) for own in done[0]]

    def join(self) -> Report:
        """Reports on all the games so far, and saves them. It refuses another run's file."""
        texts = [*self.parts, *filter(None, [self.joined])]
        with _command.scratch() as folder:
            files = [folder / str(number) for number in range(len(texts))]
            for file, text in zip(files, texts, strict=True):
                file.write_text(text, "utf-8")
            try:
                report = _command.report(
                    [self.run.command, *flags(load=files, save=folder / "all")]
                )
            except InputError as error:
                raise InputError(
                    str(error).replace(str(files[-1]), self.save or "a part")
                ) from None
            self.joined, self.parts = (folder / "all").read_text("utf-8"), []
            if self.save:
                os.replace(shutil.copyfile(folder / "all", f"{self.save}.part"), self.save)
        return report


def play_on(cluster: Any, run: Run, games: int, seed: int | None, save: str | None) -> Report:
    distributed, wanted = extra("distributed", "dask"), -(-games // run.seatings)
    if save and not Path(save).absolute().parent.is_dir():
        raise InputError(f"cannot write {save}: its folder does not exist")
    ledger = _Ledger(run, save)
    seed = next(own for own in (seed, ledger.seed, secrets.randbits(53)) if own is not None)
    if sum(map(len, ledger.done)) >= wanted or ledger.done and ledger.done[-1].stop > wanted:
        # There is nothing to play, so the command only has to report, or to refuse.
        return run.report(flags(games=games, seed=seed, save=save))
    with contextlib.ExitStack() as stack:
        client = cluster
        if not isinstance(cluster, distributed.Client):
            client = stack.enter_context(distributed.Client(cluster, set_as_default=False))
        count = _PARTS_A_THREAD * sum(client.nthreads().values())
        parts = _parts(wanted, ledger.done, min(max(count, _FEWEST_PARTS), _MOST_PARTS))
        futures = [client.submit(_play_part, run, seed, numbers, pure=False) for numbers in parts]
        stack.callback(client.cancel, futures)
        due = time.monotonic()
        try:
            for future in distributed.as_completed(futures, loop=client.loop):
                ledger.parts.append(future.result())
                if save and time.monotonic() >= due:
                    ledger.join()
                    due = time.monotonic() + _SECONDS_BETWEEN_SAVES
        except BaseException:
            if save and ledger.parts:
                ledger.join()
            raise
    return ledger.join()
