"""The lessons, and their judge."""

import dataclasses
import json
import numbers
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from . import _native
from ._circuit import Circuit
from ._errors import InputError, whole, whole_or_none
from ._report import Report
from ._run import program_or_file
from ._world import Path

if TYPE_CHECKING:
    from qiskit import QuantumCircuit


@dataclasses.dataclass(frozen=True, kw_only=True)
class Verdict:
    """What the judge says of an answer. It is true if the answer passed."""

    passed: bool
    message: str
    #: The lesson's hint after a wrong answer, or its explanation after a right one.
    remark: str
    #: The same as HTML, with its maths set.
    remark_html: str = dataclasses.field(default="", repr=False)
    #: The places of a program's faults, each with its `line`, `column` and `message`.
    marks: list[dict[str, Any]]
    #: An input on which a program goes wrong, with the `expected` and `obtained` states.
    failing: dict[str, Any] | None

    def __bool__(self) -> bool:
        return self.passed


class Step(dict[str, Any]):
    """A step's `number`, `html`, `position`, `qasm` and `task`. It draws itself in Jupyter."""

    _drawn = ""

    def _repr_html_(self) -> str:
        return self._drawn


class Lesson:
    """A built-in lesson such as `circuit`, or a lesson file. The seed chooses its variant."""

    def __init__(self, lesson: Path, seed: int | None = None) -> None:
        self._name = os.fspath(lesson)
        self._seed = whole_or_none("seed", seed)
        self._lesson = _native.Lesson(self._name, self._seed)
        view = json.loads(self._lesson.view())
        self.title: str = view["title"]
        self.steps = [Step(fields) for fields in view["steps"]]
        for step in self.steps:
            step._drawn = self._lesson.step_html(step["number"])

    def handout(self, *, answers: bool = False) -> str:
        """A page of HTML to print, with room for the answers or else with them."""
        return self._lesson.handout(answers)

    def starter(self, step: int | None = None) -> str:
        """The program that a step begins from, by default the first that has one."""
        return self._lesson.starter(whole_or_none("step", step))

    def judge(self, step: int, answer: "str | float | Circuit | QuantumCircuit") -> Verdict:
        """Judges an answer to one step: moves, a number, a choice, OpenQASM or a circuit."""
        if isinstance(answer, Circuit) or hasattr(answer, "num_clbits"):
            answer = str(program_or_file(answer))
        if not isinstance(answer, str | numbers.Number):
            raise TypeError("an answer is text, a number or a circuit")
        return Verdict(**json.loads(self._lesson.judge(whole("step", step), str(answer))))

    def grade(self, files: Path | Iterable[Path], step: int | None = None) -> Report:
        """Grades students' files. One that cannot be read gets a row that says why."""
        paths = [files] if isinstance(files, str | os.PathLike) else list(files)
        if not paths:
            raise InputError("there are no files to grade")
        return Report._of(self._lesson.grade(paths, whole_or_none("step", step)))

    def __reduce__(self) -> tuple[type["Lesson"], tuple[str, int | None]]:
        return type(self), (self._name, self._seed)

    def __repr__(self) -> str:
        return f"<Lesson: {self.title}, {len(self.steps)} steps>"
