"""Shares a run out among Dask's workers.

A game's random numbers come from the seed and its own number, and results are sums of whole
numbers. So it makes no difference who plays which part, or how often Dask has one played again.
"""

import contextlib
import dataclasses
import os
import secrets
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ._errors import InputError
from ._extras import extra
from ._native import SavedRun
from ._series import Series

# Short parts lose little with a worker, and keep busy those that join late.
_PARTS_A_THREAD = 8
_FEWEST_PARTS = 32
_MOST_PARTS = 4096
_SECONDS_BETWEEN_SAVES = 10


def _parts(wanted: int, done: list[range], count: int) -> Iterator[range]:
    """About `count` runs of numbers, which cover all that is wanted and not yet done."""
    length = -(-wanted // count)
    starts = [0, *(own.stop for own in done)]
    ends = [*(own.start for own in done), wanted]
    for start, end in zip(starts, ends, strict=True):
        yield from (range(first, min(first + length, end)) for first in range(start, end, length))


def _play_part(part: Series) -> str:
    """Dask cannot stop a task that has begun, so this one looks whether it is still wanted."""
    worker = extra("distributed", "dask").get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    return part.play(is_unwanted=lambda: bool(task.state == "cancelled")).text()


def _saved_so_far(save: str | None) -> tuple[SavedRun | None, list[range]]:
    """The run in a file, if there is one, and the numbers of its games."""
    if save and not Path(save).absolute().parent.is_dir():
        raise InputError(f"cannot write {save}: its folder does not exist")
    if not save or not os.path.exists(save) or not os.path.getsize(save):
        return None, []
    run = SavedRun.open(save)
    played = run.numbers_played()
    if played is None:
        raise InputError(f"{save} was begun without a cluster, so finish it without one")
    return run, [range(start, end) for start, end in played]


def _joined(parts: Iterator[SavedRun], whole: SavedRun | None, save: str | None) -> SavedRun:
    """Adds up the parts as they come, and saves them. It refuses another run's file."""
    is_saved = whole is not None
    if whole is None:
        whole = next(parts)
    due = time.monotonic()
    try:
        for part in parts:
            whole.merge(part, save or "a part")
            is_saved = False
            if save and time.monotonic() >= due:
                whole.save(save)
                due = time.monotonic() + _SECONDS_BETWEEN_SAVES
    finally:
        if save and not is_saved:
            whole.save(save)
    return whole


def play_on(cluster: Any, series: Series) -> SavedRun:
    distributed = extra("distributed", "dask")
    wanted = -(-series.games // series.seatings)
    earlier, done = _saved_so_far(series.save)
    if series.seed is None:
        series = dataclasses.replace(
            series, seed=earlier.seed() if earlier else secrets.randbits(53)
        )
    if sum(map(len, done)) >= wanted or done and done[-1].stop > wanted:
        # There is nothing to play, so this only reads the file, or refuses it.
        return series.play()
    with contextlib.ExitStack() as stack:
        client = cluster
        if not isinstance(cluster, distributed.Client):
            client = stack.enter_context(distributed.Client(cluster, set_as_default=False))
        count = _PARTS_A_THREAD * sum(client.nthreads().values())
        parts = _parts(wanted, done, min(max(count, _FEWEST_PARTS), _MOST_PARTS))
        futures = [client.submit(_play_part, series.part(numbers), pure=False) for numbers in parts]
        stack.callback(client.cancel, futures)
        finished = distributed.as_completed(futures, loop=client.loop)
        return _joined((SavedRun.read(part.result()) for part in finished), earlier, series.save)
