"""The results of a command."""

import csv
import dataclasses
import io
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from ._errors import InputError
from ._extras import extra

if TYPE_CHECKING:
    import os

    from pandas import DataFrame

# Columns that stay text, however much a cell looks like a number.
_TEXT = {"backend", "point", "circuit", "file", "student", "notes", "question", "outcome"}
_COUNTS = {"games", "moves", "stopped", "forfeits", "wins", "losses", "seed", "passed", "total"}
_COUNTS |= {"repeat", "qubits", "two_qubit_gates", "shots", "move", "rejected_shots"}

# Each form by its file ending, and each file to export by its name.
Forms: TypeAlias = tuple[list[tuple[str, str]], list[tuple[str, str]]]


def _value(column: str, cell: str, counts: set[str]) -> str | float | None:
    if column in _TEXT:
        # The CSV marks as text what a spreadsheet would run.
        return re.sub(r"^'(?=\s*[-+=@])", "", cell)
    if re.fullmatch(r"-?\d+(\.\d+)?(e-?\d+)?", cell):
        return int(cell) if column in counts and cell.isdigit() else float(cell)
    return {"true": True, "false": False, "": None}.get(cell, cell)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Report(Mapping[str, Any]):
    """A mapping with the fields of the command's JSON. It draws itself in Jupyter."""

    _fields: dict[str, Any]
    # Its `txt`, `json` and perhaps `csv`, `html` and `svg`.
    _forms: dict[str, str]
    _exported: dict[str, str] = dataclasses.field(default_factory=dict)

    @classmethod
    def _of(cls, forms: Forms) -> Self:
        by_ending, exported = map(dict, forms)
        return cls(json.loads(by_ending["json"]), by_ending, exported)

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows of its CSV, with numbers as numbers."""
        rows = csv.DictReader(io.StringIO(self._forms.get("csv", "")))
        # An experiment's options are whole numbers too, but its draws are a share.
        counts = _COUNTS | (set(self["cells"][0]["options"]) if "cells" in self else {"draws"})
        return [
            {column: _value(column, cell, counts) for column, cell in row.items()} for row in rows
        ]

    def to_pandas(self) -> "DataFrame":
        """`rows` as a table."""
        return extra("pandas", "notebook").DataFrame(self.rows)

    def write(self, path: "str | os.PathLike[str]") -> None:
        """Writes it in the form that the file's ending names: .html, .svg, .csv, .json or .txt."""
        ending = Path(path).suffix[1:].lower()
        if ending not in self._forms:
            raise InputError(f"this report is written as .{' or .'.join(self._forms)}, not {path}")
        Path(path).write_text(self._forms[ending], encoding="utf-8", newline="")

    def export(self, folder: "str | os.PathLike[str]") -> None:
        """Writes each plot as an SVG file of its own, and any counts as CSV, into a folder."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, text in self._exported.items():
            Path(folder, name).write_text(text, encoding="utf-8", newline="")

    def __getitem__(self, field: str) -> Any:
        return self._fields[field]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        return self._forms["txt"].rstrip()

    def _repr_html_(self) -> str | None:
        page = re.search(
            r"<style>(.*?)</style>\s*<main>(.*)</main>", self._forms.get("html", ""), re.DOTALL
        )
        if page is None:
            return None
        # Nested in one class, the page's style cannot reach the rest of the notebook.
        style = page[1].replace("body {", "& {")
        return f'<div class="ketboard"><style>.ketboard {{ {style} }}</style>{page[2]}</div>'
