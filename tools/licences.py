"""Checks the licence of every dependency: the crates for all platforms, npm's and Python's extras.

Usage: .venv/package/bin/python tools/licences.py [--notices FILE]
"""

import argparse
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

from license_expression import Licensing
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]

PERMISSIVE = {
    *("0BSD", "Apache-2.0", "BSD-2-Clause", "BSD-3-Clause", "BSL-1.0", "BlueOak-1.0.0", "CC0-1.0"),
    *("CDLA-Permissive-2.0", "ISC", "MIT", "MIT-0", "MIT-CMU", "NCSA", "PSF-2.0", "Python-2.0"),
    *("Unicode-3.0", "Unlicense", "Zlib"),
}
# Copyleft for its own files only, so it may be in what is not built into ketboard.
BESIDE = {"MPL-2.0"}
# Older Python packages give only a classifier, or a few words.
NAMES = {
    "Apache 2.0 License": "Apache-2.0",
    "BSD": "BSD-3-Clause",
    "Apache Software License": "Apache-2.0",
    "BSD License": "BSD-3-Clause",
    "ISC License (ISCL)": "ISC",
    "MIT License": "MIT",
    "Mozilla Public License 2.0 (MPL 2.0)": "MPL-2.0",
    "Python Software Foundation License": "PSF-2.0",
}


class Dependency(NamedTuple):
    name: str
    licence: str
    # Where its files are, if it is built into ketboard.
    folder: Path | None = None


def crates(manifest: str, *flags: str) -> Iterator[Dependency]:
    words = ["cargo", "metadata", "--format-version=1", "--all-features", *flags]
    found = json.loads(subprocess.check_output([*words, "--manifest-path", ROOT / manifest]))
    uses = {node["id"]: node["deps"] for node in found["resolve"]["nodes"]}
    linked, waiting = set(), list(found["workspace_members"])
    while waiting:
        if (own := waiting.pop()) not in linked:
            linked.add(own)
            waiting += [
                use["pkg"] for use in uses[own] if any(not way["kind"] for way in use["dep_kinds"])
            ]
    for crate in (crate for crate in found["packages"] if crate["source"]):
        folder = Path(crate["manifest_path"]).parent if crate["id"] in linked else None
        licence = (crate["license"] or "none").replace("/", " OR ")
        yield Dependency(f"{crate['name']} {crate['version']}", licence, folder)


def npm() -> Iterator[Dependency]:
    packages = json.loads((ROOT / "web" / "package-lock.json").read_text())["packages"]
    for path, own in ((path, own) for path, own in packages.items() if path):
        name = f"{path.rpartition('node_modules/')[2]} {own['version']} (npm)"
        yield Dependency(
            name, own.get("license", "none"), None if own.get("dev") else ROOT / "web" / path
        )


def extras(wanted: Requirement, seen: set[tuple[str, str]]) -> Iterator[Dependency]:
    about: Any = metadata.metadata(wanted.name)
    classifiers = [line.split(" :: ") for line in about.get_all("Classifier", [])]
    named = [line[-1] for line in classifiers if line[0] == "License" and len(line) > 2]
    licence = " AND ".join(NAMES.get(name, name) for name in named or [about["License"] or "none"])
    yield Dependency(f"{about['Name']} (Python)", about["License-Expression"] or licence)
    for extra in {"", *wanted.extras}:
        if (about["Name"], extra) not in seen:
            seen.add((about["Name"], extra))
            for need in map(Requirement, metadata.requires(wanted.name) or []):
                if not need.marker or need.marker.evaluate({"extra": extra}):
                    yield from extras(need, seen)


def is_allowed(dependency: Dependency) -> bool:
    allowed, spdx = PERMISSIVE | (set() if dependency.folder else BESIDE), Licensing()

    def holds(term: Any) -> bool:
        if term.isliteral:
            return str(term).partition(" WITH ")[0] in allowed
        return (any if isinstance(term, spdx.OR) else all)(map(holds, term.args))

    return bool(re.fullmatch(r"[\w.+() -]+", dependency.licence)) and holds(
        spdx.parse(dependency.licence)
    )


def notices(dependencies: list[Dependency]) -> str:
    """The licence files of all that is built in, each text once."""
    users: dict[str, list[str]] = {}
    for name, licence, folder in dependencies:
        files = (
            [file for file in folder.iterdir() if re.match("(?i)licen|copy|notice", file.name)]
            if folder
            else []
        )
        texts = [file.read_text("utf-8", "replace") for file in sorted(files) if file.is_file()]
        for text in texts or ([f"Licensed under {licence}."] if folder else []):
            users.setdefault(text.strip(), []).append(name)
    return "".join(f"{'=' * 79}\n{', '.join(names)}\n\n{text}\n\n" for text, names in users.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notices", type=Path, help="write what must go with a binary")
    path = parser.parse_args().notices
    found = {*crates("Cargo.toml", "--locked"), *crates("python/Cargo.toml", "--locked"), *npm()}
    if not path:
        found |= {*crates("fuzz/Cargo.toml"), *extras(Requirement("ketboard[all]"), set())}
    dependencies = sorted(found, key=lambda own: own.name)
    if refused := [
        f"{own.name}: {own.licence[:80]}" for own in dependencies if not is_allowed(own)
    ]:
        sys.exit("\n  ".join(["These licences are not allowed:", *refused]))
    if path:
        path.write_text(notices(dependencies), "utf-8")
    print(f"All {len({own.name for own in dependencies})} dependencies have an allowed licence.")


if __name__ == "__main__":
    main()
