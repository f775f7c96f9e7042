"""The study of docs/study.md. It prints its tables, and writes plots and raw results to a folder.

Usage: python3 examples/cheqqers_study.py [FOLDER] [--scale 0.1] [--theirs FIGURE7.csv]

Every run is saved as it goes, so the same command resumes a study that was stopped.
"""

import argparse
import csv
import json
import math
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import Any

Cell = dict[str, Any]

MANIFEST = Path(__file__).parents[1] / "Cargo.toml"
SIZES = "size=5..14 level=0..3 draw=40,0 rows=1"
SEARCH = "search:nodes=5000"
# For the open questions: a name for its files, an agent, and its games.
SELF_PLAYERS = [("random", "random", 100_000), ("mcts", "mcts:200", 300), ("search", SEARCH, 400)]
KINDS = ["splits", "merges", "entangling_captures", "lost_turns"]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", nargs="?", type=Path, default=Path("study"))
parser.add_argument("--scale", type=float, default=1, help="a share of the games, for a quick look")
parser.add_argument("--theirs", type=Path, help="the Cheqqers authors' results, to check against")
parser.add_argument("--ketboard", help="the program [default: a release build of this checkout]")
arguments = parser.parse_args()


def run(name: str, command: str, options: str, games: int, *flags: str) -> Any:
    cargo = ["cargo", "run", "--quiet", "--release", "--manifest-path", str(MANIFEST), "--"]
    words = [arguments.ketboard] if arguments.ketboard else cargo
    words += [command, "checkers", *(word for each in options.split() for word in ("-o", each))]
    words += ["--games", str(2 * math.ceil(games * arguments.scale / 2)), "--seed", "1", "--json"]
    path = arguments.folder / name
    words += ["--save", f"{path}.json", "--out", f"{path}.svg", "--out", f"{path}.html", *flags]
    return json.loads(subprocess.check_output(words))


def experiment(name: str, options: str, games: int, *flags: str) -> list[Cell]:
    return list(run(name, "experiment", options, games, *flags)["cells"])


def table(title: str, header: list[str], rows: Iterable[Iterable[object]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print(f"## {title}\n", *(f"| {' | '.join(map(str, line))} |" for line in lines), "", sep="\n")


def score(figures: Cell, name: str = "white_score", flipped: bool = False) -> str:
    """A score with its 95% interval, or else the other side's."""
    points, *ends = (abs(flipped - each) for each in [figures[name], *figures[f"{name}_interval"]])
    return f"{points:.3f} ({min(ends):.3f}-{max(ends):.3f})"


def by_setting(cells: list[Cell]) -> dict[tuple[int, ...], Cell]:
    names = ["draw", "level", "size"]
    return {tuple(int(cell["options"][name]) for name in names): cell for cell in cells}


def random_play() -> None:
    cells = by_setting(experiment("random", f"{SIZES} rules=paper", 20_000))
    rows = [
        [size]
        + [
            f"{cell['mean_moves']:.1f}" + (f" ({cell['draws']:.0%})" if draw else "")
            for draw in (40, 0)
            for cell in (cells[draw, level, size] for level in range(4))
        ]
        for size in range(5, 15)
    ]
    header = [f"Level {level}{rule}" for rule in ("", ", no draw rule") for level in range(4)]
    table("Mean length, and draws, in random play", ["Size", *header], rows)
    if arguments.theirs:
        check_against(cells, arguments.theirs)


def check_against(cells: dict[tuple[int, ...], Cell], path: Path) -> None:
    """How far their figures are from ours, in standard errors of the difference."""
    lengths, draws = [], []
    for row in csv.DictReader(path.read_text().splitlines()):
        ours = cells[int(row["draw"]), int(row["level"]), int(row["size"])]
        spread = math.sqrt(1 / int(row["games"]) + 1 / ours["games"])
        lengths.append(
            (float(row["mean_moves"]) - ours["mean_moves"]) / ours["stdev_moves"] / spread
        )
        if row["draw"] != "0":
            # A share that is near 0 or 1 has the same error as any other on this scale.
            theirs, own = (2 * math.asin(math.sqrt(float(each["draws"]))) for each in (row, ours))
            draws.append((theirs - own) / spread)
    rows = [
        [
            name,
            len(gaps),
            f"{math.hypot(*gaps) / len(gaps) ** 0.5:.2f}",
            f"{max(map(abs, gaps)):.2f}",
        ]
        for name, gaps in (("mean length", lengths), ("share of draws", draws))
    ]
    table(
        "Their figures, in standard errors from ours", ["Figure", "Cells", "RMS", "Largest"], rows
    )


def mcts_against_random() -> None:
    white, black = (
        experiment(f"mcts-{side}", "level=0..3", 50, f"--{side}", "mcts")
        for side in ("white", "black")
    )
    rows = [[level, score(white[level]), score(black[level], flipped=True)] for level in range(4)]
    table("The score of mcts:800 against random", ["Level", "As White", "As Black"], rows)


def ratings() -> None:
    agents = ["random", "mcts:200", "mcts:400", "mcts:800", SEARCH]
    for size, games in (5, 2000), (8, 120):
        options = f"size={size} rows={1 if size == 5 else 3}"
        report = run(f"ratings-{size}", "tournament", options, games, "--agent", *agents)
        ranked = [each["agent"] for each in report["ratings"]]
        pairs = {tuple(pair["agents"]): pair for pair in report["pairs"]}
        rows = [
            [
                f"`{each['agent']}`",
                f"{each['rating']:.1f} ± {1.96 * each['sigma']:.1f}",
                *([f"{pair['score']:.3f}", f"{pair['p_value']:.1g}"] if pair else ["", ""]),
            ]
            for each, below in zip(report["ratings"], [*ranked[1:], ""], strict=True)
            for pair in [pairs.get((each["agent"], below))]
        ]
        table(f"Ratings with {options}", ["Agent", "TrueSkill", "Against the next", "p"], rows)


def quantum_against_classical() -> None:
    rows = []
    for name, agent, games in SELF_PLAYERS:
        for level in 1, 2, 3:
            flags = ["--agent", agent, f"classical:{agent}"]
            (pair,) = run(f"quantum-{name}-{level}", "tournament", f"level={level}", games, *flags)[
                "pairs"
            ]
            points = score(pair, "score", flipped=pair["agents"][0] != agent)
            rows.append(
                [
                    f"`{agent}`",
                    level,
                    pair["games"],
                    points,
                    f"{pair['p_value']:.1g}",
                ]
            )
    table(
        "An agent against itself without quantum moves",
        ["Agent", "Level", "Games", "Score", "p"],
        rows,
    )

    rows = []
    for name, agent, games in SELF_PLAYERS:
        (cell,) = experiment(f"self-{name}", "level=3", games, "--white", agent, "--black", agent)
        rates = [cell["events"][kind] for kind in KINDS]
        rows.append([f"`{agent}`", round(cell["games"] * (1 - cell["draws"]))])
        rows[-1] += [f"{rate['winner'] or 0:.2f} / {rate['loser'] or 0:.2f}" for rate in rates]
    header = ["Both sides", "Games won", *(kind.replace("_", " ").capitalize() for kind in KINDS)]
    table("Moves in a game by its winner / its loser", header, rows)


def noise() -> None:
    rows = []
    for number, backend in enumerate(
        ["", "noisy:ibm_fez", "noisy:iqm_garnet", "noisy:iqm_garnet,scale=5"]
    ):
        flags = ["--backend", backend] if backend else []
        (even,) = experiment(f"noise-{number}-even", "level=3", 2000, *flags)
        (uneven,) = experiment(
            f"noise-{number}-uneven", "level=3", 2000, "--white", "search:depth=1", *flags
        )
        rejected = f"{even['rejected_shots'] / even['games']:.2f}"
        rows.append(
            [
                f"`{backend}`" if backend else "exact odds",
                rejected,
                score(even),
                score(uneven),
            ]
        )
    header = [
        "Outcomes",
        "Invalid shots a game",
        "White in random play",
        "`search:depth=1` against `random`",
    ]
    table("Scores under simulated noise", header, rows)


arguments.folder.mkdir(parents=True, exist_ok=True)
for part in random_play, mcts_against_random, ratings, quantum_against_classical, noise:
    part()
