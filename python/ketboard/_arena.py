"""`experiment` and `tournament`: many games, on this machine or on a cluster."""

import os
import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from ._backends import Backend
from ._cluster import play_on
from ._command import flags, packed
from ._errors import whole
from ._game import Agent, Mode, Path, given
from ._report import Report
from ._run import Run


def _listed(value: object) -> str:
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return ",".join(map(str, value)) if is_list else str(value)  # type: ignore[call-overload]


def _named(agents: Iterable[Agent]) -> tuple[list[str], dict[str, bytes]]:
    """Each agent's name, and those that are functions."""
    names, functions = [], dict[str, Agent]()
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
    return names, {name: packed(agent) for name, agent in functions.items() if callable(agent)}


def _settings(game: str, options: Mapping[str, object], **others: object) -> list[str]:
    lists = [f"{name}={_listed(value)}" for name, value in options.items()]
    return [*flags(option=lists, **others), "--", game]


def _finished(run: Run, games: int, seed: int | None, save: Path | None, client: Any) -> Report:
    games, file = whole("games", games), save and os.fspath(save)
    seed = None if seed is None else whole("seed", seed)
    if run.functions and file and os.path.exists(file):
        note = f"{file} knows a function only by its name; if that has changed, save to a new file"
        warnings.warn(note, stacklevel=3)
    if client is None:
        return run.report(flags(games=games, seed=seed, save=file))
    return play_on(client, run, games, seed, file or None)


def experiment(
    game: str,
    games: int = 1000,
    *,
    white: Agent = "random",
    black: Agent = "random",
    seed: int | None = None,
    backend: Backend = None,
    mode: Mode | None = None,
    max_moves: int | None = None,
    move_time: str | float | None = None,
    threads: int | None = None,
    save: Path | None = None,
    client: Any = None,
    options: Mapping[str, object] | None = None,
    **more: object,
) -> Report:
    """Plays so many games for each combination of options, as `ketboard experiment` does.

    An option that is a list or a range is swept. `client` is a Dask client or cluster, or a
    scheduler's address. With `save`, a run that was stopped goes on from that file.
    """
    names, functions = _named([white, black])
    words = _settings(
        game,
        given(options, more),
        white=names[0],
        black=names[1],
        mode=mode,
        max_moves=max_moves,
        move_time=move_time,
    )
    return _finished(
        Run("experiment", words, backend, functions, threads), games, seed, save, client
    )


def tournament(
    game: str,
    agents: Iterable[Agent],
    games: int = 100,
    *,
    seed: int | None = None,
    backend: Backend = None,
    mode: Mode | None = None,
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
    names, functions = _named(agents.split() if isinstance(agents, str) else agents)
    words = _settings(
        game, given(options, more), agent=names, mode=mode, max_moves=max_moves, move_time=move_time
    )
    return _finished(
        Run("tournament", words, backend, functions, threads), games, seed, save, client
    )
