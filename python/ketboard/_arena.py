"""`experiment` and `tournament`: many games, on this machine or on a cluster."""

import contextlib
import os
import pickle
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ._backends import Backend
from ._cluster import play_on
from ._errors import whole, whole_or_none
from ._extras import extra
from ._game import Agent, given
from ._report import Report
from ._rules import GameName
from ._series import Series
from ._world import Mode, Path


def _pickled(function: Callable[..., Any]) -> bytes:
    """A function as another process can get it. A notebook's have no module to be imported from."""
    with contextlib.suppress(pickle.PicklingError, AttributeError):
        if "cloudpickle" not in sys.modules and function.__module__ != "__main__":
            return pickle.dumps(function)
    return bytes(extra("cloudpickle", "notebook").dumps(function))


def _listed(value: object) -> str:
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return ",".join(map(str, value)) if is_list else str(value)  # type: ignore[call-overload]


def _named(agents: Iterable[Agent]) -> tuple[list[str], dict[str, bytes]]:
    """Each agent's name, and those that are functions."""
    names = []
    functions: dict[str, Agent] = {}
    for agent in agents:
        if not callable(agent):
            names.append(str(agent))
            continue
        name = stem = re.sub(r"\W", "", getattr(agent, "__name__", type(agent).__name__))
        copy = 1
        while functions.setdefault(name, agent) is not agent:
            copy += 1
            name = f"{stem}-{copy}"
        names.append(f"python:{name}")
    return names, {name: _pickled(agent) for name, agent in functions.items() if callable(agent)}


def _play(
    game: GameName,
    agents: Iterable[Agent],
    *,
    is_tournament: bool,
    games: int,
    seed: int | None,
    backend: Backend,
    mode: Mode | None,
    tolerance: float | None,
    max_moves: int | None,
    move_time: str | float | None,
    threads: int | None,
    save: Path | None,
    client: Any,
    options: Mapping[str, object],
    noise_scale: Iterable[float] = (),
) -> Report:
    names, functions = _named(agents)
    series = Series(
        game=game,
        options=[(name, _listed(value)) for name, value in options.items()],
        agents=names,
        functions=functions,
        is_tournament=is_tournament,
        games=whole("games", games),
        seed=whole_or_none("seed", seed),
        backend=backend,
        noise_scales=[float(scale) for scale in noise_scale],
        mode=mode,
        tolerance=tolerance,
        max_moves=whole_or_none("max_moves", max_moves, 2**32 - 1),
        move_time=None if move_time is None else str(move_time),
        threads=whole_or_none("threads", threads),
        save=os.fspath(save) if save else None,
    )
    if functions and series.save and os.path.exists(series.save):
        note = "knows a function only by its name; if that has changed, save to a new file"
        warnings.warn(f"{series.save} {note}", stacklevel=3)
    return series.report(series.play() if client is None else play_on(client, series))


def experiment(
    game: GameName,
    games: int = 1000,
    *,
    white: Agent = "random",
    black: Agent = "random",
    seed: int | None = None,
    backend: Backend = None,
    noise_scale: Iterable[float] = (),
    mode: Mode | None = None,
    tolerance: float | None = None,
    max_moves: int | None = None,
    move_time: str | float | None = None,
    threads: int | None = None,
    save: Path | None = None,
    client: Any = None,
    options: Mapping[str, object] | None = None,
    **more: object,
) -> Report:
    """Plays so many games for each combination of options, as `ketboard experiment` does.

    An option that is a list or a range is swept, and so is a noisy backend's `noise_scale`.
    `client` is a Dask client or cluster, or a scheduler's address. With `save`, a run that was
    stopped goes on from that file.
    """
    return _play(
        game,
        [white, black],
        is_tournament=False,
        noise_scale=noise_scale,
        games=games,
        seed=seed,
        backend=backend,
        mode=mode,
        tolerance=tolerance,
        max_moves=max_moves,
        move_time=move_time,
        threads=threads,
        save=save,
        client=client,
        options=given(options, more),
    )


def tournament(
    game: GameName,
    agents: Iterable[Agent],
    games: int = 100,
    *,
    seed: int | None = None,
    backend: Backend = None,
    mode: Mode | None = None,
    tolerance: float | None = None,
    max_moves: int | None = None,
    move_time: str | float | None = None,
    threads: int | None = None,
    save: Path | None = None,
    client: Any = None,
    options: Mapping[str, object] | None = None,
    **more: object,
) -> Report:
    """Rates agents by so many games for each pair, as `ketboard tournament` does.

    The other arguments are those of `experiment`.
    """
    return _play(
        game,
        agents.split() if isinstance(agents, str) else agents,
        is_tournament=True,
        games=games,
        seed=seed,
        backend=backend,
        mode=mode,
        tolerance=tolerance,
        max_moves=max_moves,
        move_time=move_time,
        threads=threads,
        save=save,
        client=client,
        options=given(options, more),
    )
