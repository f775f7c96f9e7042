"""The lessons, and their judge."""

import dataclasses
import json
import numbers
import os
from collections.abc import Iterable
from typing import Any

from ._command import flags, run, scratch
from ._errors import InputError, whole
from ._game import Path
from ._report import Report


@dataclasses.dataclass(frozen=True, kw_only=True)
class Verdict:
    """What the judge says of an answer. It is true if the answer passed."""

    passed: bool
    message: str
    #: The lesson's hint after a wrong answer, or its explanation after a right one.
    remark: str
    #: The places of a program's faults, each with its `line`, `column` and `message`.
    marks: list[dict[str, Any]]
    #: An input on which a program goes wrong, with the `expected` and `obtained` states.
    failing: dict[str, Any] | None

    def __bool__(self) -> bool:
        return self.passed


class Lesson:
    """A built-in lesson such as `circuit`, or a lesson file. The seed chooses its variant."""

    def __init__(self, lesson: Path, seed: int | None = None) -> None:
        self._name, self._seed = os.fspath(lesson), seed
        self._view = json.loads(self._check(json=True))
        self.title: str = self._view["title"]
        #: Each has its `number`, `html`, `position`, `qasm` and `task`.
        self.steps: list[dict[str, Any]] = self._view["steps"]

    def _check(self, *files: str, **settings: object) -> str:
        words = ["check", *flags(seed=self._seed, **settings), "--", self._name, *files]
        return run(words, may_refuse=True)

    def starter(self, step: int | None = None) -> str:
        """The program that a step begins from, by default the first that has one."""
        return self._check(starter=True, step=step)

    def judge(self, step: int, answer: str | float) -> Verdict:
        """Judges an answer to one step: moves, a number, a choice or OpenQASM."""
        step = whole("step", step)
        if not isinstance(answer, str | numbers.Number):
            raise TypeError("an answer is text or a number; give a program as OpenQASM")
        with scratch() as folder:
            answers = self._view["download"] | {"answers": {step: str(answer)}}
            (folder / "answer.json").write_text(json.dumps(answers))
            printed = self._check(str(folder / "answer.json"), step=step, json=True)
        (grade,) = json.loads(printed)["files"]
        if grade["error"]:
            raise InputError(grade["error"])
        return Verdict(**grade["steps"][str(step)])

    def grade(self, files: Path | Iterable[Path], step: int | None = None) -> Report:
        """Grades students' files. One that cannot be read gets a row that says why."""
        names = [
            os.fspath(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)
        ]
        if not names:
            raise InputError("there are no files to grade")
        forms = {form: self._check(*names, step=step, **{form: True}) for form in ("json", "csv")}
        return Report(json.loads(forms["json"]), forms | {"txt": self._check(*names, step=step)})

    def __repr__(self) -> str:
        return f"<Lesson: {self.title}, {len(self.steps)} steps>"
