"""The README and the two tutorials run as they are shown, and the manual's links resolve.

Those pages may have these kinds of code block:

- `sh`: a command on each line, which must succeed.
- `console`: commands after `$ `, each followed by all that it prints. A line that starts with a
  game's prompt, such as `white> `, is typed into the command.
- `python`: a whole program. A `text` block straight after it is all that it prints. If its
  first line is a comment such as `# shells.py`, it is also saved under that name.

In shown output, a line of `...` stands for any number of lines.
"""

import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from conftest import COMMAND

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"]
PAGES += sorted(page.relative_to(ROOT).as_posix() for page in (ROOT / "docs").rglob("*.md"))

BLOCK = re.compile(r"^ *```(?P<kind>[^\n]*)\n(?P<body>.*?)^ *```$", re.MULTILINE | re.DOTALL)
PROMPT = re.compile(r"(?:white|black)> (?P<typed>.*)")
PROVIDER = re.compile(r"\b(?:ibm|ionq|braket|iqm)\b")

# The only commands that are not run: those that build or test the project, and marked ones.
SET_UP = ("cargo ", "pip ", "tools/test")
NEEDS_ACCOUNT = "# needs an account"


@dataclass
class Example:
    """A command or a Python program. `shown` is its output, if the page gives that."""

    source: str
    is_python: bool = False
    shown: list[str] | None = None
    typed: list[str] = field(default_factory=list)

    @property
    def is_skipped(self):
        if self.is_python:
            return False
        return self.source.startswith(SET_UP) or self.source.endswith(NEEDS_ACCOUNT)


def console_examples(lines):
    assert lines[0].startswith("$ "), f"a console block must start with a command: {lines[0]}"
    examples = []
    for line in lines:
        if line.startswith("$ "):
            examples.append(Example(line.removeprefix("$ "), shown=[]))
        elif prompt := PROMPT.fullmatch(line):
            examples[-1].typed.append(prompt["typed"])
        else:
            examples[-1].shown.append(line)
    return examples


def examples_in(page):
    """A page's examples, in order. Any that could not be checked, or run safely, is an error."""
    prose = BLOCK.sub("", page)
    assert "```" not in prose and "~~~" not in prose, "a code block could not be read"
    examples = []
    previous_kind = None
    for block in BLOCK.finditer(page):
        kind = block["kind"]
        lines = block["body"].splitlines()
        if kind == "sh":
            examples += [Example(line) for line in lines if line]
        elif kind == "console":
            examples += console_examples(lines)
        elif kind == "python":
            examples.append(Example(block["body"], is_python=True))
        elif kind == "text" and previous_kind == "python":
            examples[-1].shown = lines
        else:
            raise AssertionError(f"a block of an unknown kind: ```{kind}")
        previous_kind = kind

    for example in examples:
        if example.is_skipped:
            assert not example.shown, f"output is shown, but never checked: {example.source}"
        else:
            assert not PROVIDER.search(example.source), f"it may need an account: {example.source}"
    runnable = [example for example in examples if not example.is_skipped]
    assert any(not example.is_python for example in runnable), "there are no commands to run"
    return runnable


def run(example):
    """What an example prints on both streams. Its input ends after what the page types."""
    words = [sys.executable, "-c"] if example.is_python else ["sh", "-c"]
    # None of the caller's credentials or terminal settings reach it.
    environment = {
        "PATH": os.pathsep.join([str(Path(COMMAND).parent), os.defpath]),
        "HOME": os.getcwd(),
        "KETBOARD_HOME": os.environ["KETBOARD_HOME"],
        "AWS_EC2_METADATA_DISABLED": "true",
        "PYTHONUTF8": "1",
    }
    for name in ("LD_LIBRARY_PATH", "PYTHONDONTWRITEBYTECODE"):
        if name in os.environ:
            environment[name] = os.environ[name]
    finished = subprocess.run(
        [*words, example.source],
        input="".join(f"{line}\n" for line in example.typed),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        env=environment,
        timeout=120,
        check=False,
    )
    assert finished.returncode == 0, f"{example.source}\nfailed:\n{finished.stdout}"
    return finished.stdout


def matches(shown, printed):
    pattern = ""
    for line in shown:
        pattern += r"(?:.*\n)*?" if line == "..." else re.escape(line) + r" *\n"
    return re.fullmatch(pattern, printed) is not None


@pytest.mark.parametrize("name", ["README.md", "docs/tutorial.md", "docs/adding-a-game.md"])
def test_a_page_runs_as_it_is_shown(name):
    for example in examples_in((ROOT / name).read_text(encoding="utf-8")):
        if saved := re.match(r"# (\w+\.py)\n", example.source):
            Path(saved[1]).write_text(example.source)
        printed = run(example)
        if example.shown is not None:
            shown = "\n".join(example.shown)
            problem = f"{example.source}\nThe page shows:\n{shown}\nBut it printed:\n{printed}"
            assert matches(example.shown, printed), problem


@pytest.mark.parametrize(
    ("page", "saying"),
    [
        ("Only prose.\n", "no commands"),
        ("```sh\ncargo build\n```\n", "no commands"),
        ("```bash\nketboard games\n```\n", "unknown kind"),
        ("```sh\nketboard games\n```\n```text\ncheckers\n```\n", "unknown kind"),
        ("```sh\nketboard games\n", "could not be read"),
        ("```console\nketboard games\n```\n", "must start with a command"),
        ("```console\n$ cargo build\nFinished\n```\n", "never checked"),
        ("```sh\nketboard play checkers --backend ibm:least-busy\n```\n", "need an account"),
    ],
)
def test_a_page_that_cannot_be_checked_fails(page, saying):
    with pytest.raises(AssertionError, match=saying):
        examples_in(page)


def test_only_an_ellipsis_leaves_output_out():
    printed = "one\ntwo\nthree\n"
    assert matches(["one", "two", "three"], printed)
    assert matches(["...", "two", "..."], printed)
    assert not matches(["one", "two"], printed)
    assert not matches(["one", "three"], printed)
    assert not matches(["...", "tw", "..."], printed)
    assert not matches(["...", "three", "...", "one", "..."], printed)


def prose_of(path):
    return BLOCK.sub("", path.read_text(encoding="utf-8"))


def anchors_of(path):
    """The anchors that GitHub gives to a page's headings."""
    anchors = set()
    for heading in re.findall(r"^#+ (.*)", prose_of(path), re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)", "", heading).strip().lower()
        plain = re.sub(r"[^\w\- ]", "", words).replace(" ", "-")
        anchor = plain
        repeats = 0
        while anchor in anchors:
            repeats += 1
            anchor = f"{plain}-{repeats}"
        anchors.add(anchor)
    return anchors


def links_of(path):
    """The targets of a page's relative links and images."""
    prose = re.sub(r"`[^`\n]*`", "", prose_of(path))
    targets = re.findall(r"\]\(([^)\s]+)", prose)
    targets += re.findall(r"^\[[^\]]+\]: +(\S+)", prose, re.MULTILINE)
    return [target for target in targets if not re.match(r"[a-z]+:", target)]


def resolves(link, page):
    file, _, anchor = link.partition("#")
    target = (page.parent / file).resolve() if file else page.resolve()
    if not target.exists() or not target.is_relative_to(ROOT.resolve()):
        return False
    return not anchor or (target.suffix == ".md" and anchor in anchors_of(target))


@pytest.mark.parametrize("name", PAGES)
def test_a_pages_links_resolve(name):
    page = ROOT / name
    assert [link for link in links_of(page) if not resolves(link, page)] == []
