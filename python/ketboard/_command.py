"""Runs a long command in a process of its own, where Ctrl-C can stop it at any point.

`_child` is that process. When it needs one of the caller's Qiskit objects, it asks here.
"""

import contextlib
import json
import os
import pickle
import shlex
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import IO, Any

from . import _native
from ._backends import Backends
from ._errors import BackendError, InputError
from ._extras import extra
from ._report import Report


@contextlib.contextmanager
def scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="ketboard-") as folder:
        yield Path(folder)


def flags(**values: object) -> list[str]:
    """`max_moves=9, agent=["a", "b"], csv=True, seed=None` as `--max-moves=9 --agent=a --agent=b --csv`."""
    return [
        f"--{name.replace('_', '-')}" + ("" if each is True else f"={each}")
        for name, value in values.items()
        for each in (value if isinstance(value, list) else [value])
        if each is not None and each is not False
    ]


def packed(function: Callable[..., Any]) -> bytes:
    """A function as another process can get it. A notebook's have no module to be imported from."""
    with contextlib.suppress(pickle.PicklingError, AttributeError):
        if "cloudpickle" not in sys.modules and function.__module__ != "__main__":
            return pickle.dumps(function)
    return bytes(extra("cloudpickle", "notebook").dumps(function))


def _relay(stream: IO[str], complaint: list[str], show: Callable[[str], object]) -> None:
    """Shows the child's notes as they come, and keeps its closing error for the exception."""
    with stream:
        for line in stream:
            if complaint or line.startswith("error: "):
                complaint.append(line)
            else:
                show(line)


def _start(folder: Path) -> "subprocess.Popen[str]":
    # It imports what this process would, and -P keeps the current folder from getting in the way.
    python = [sys.executable, "-P", "-m"]
    # Jupyter sets variables that would force colour codes into its text.
    environment = {name: value for name, value in os.environ.items() if "COLOR" not in name} | {
        "PYTHONPATH": os.pathsep.join(path or os.getcwd() for path in map(str, sys.path)),
        "PYTHONIOENCODING": "utf-8",
        "KETBOARD_FUNCTIONS": shlex.join([*python, "ketboard._bot", str(folder)]),
    }
    return subprocess.Popen(
        [*python, "ketboard._child", folder],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        env=environment,
        start_new_session=True,
    )


def _attend(child: "subprocess.Popen[str]", is_unwanted: Callable[[], bool] | None) -> str:
    """Answers the child until it ends, and returns its error, if it had one."""
    answers, complaint, ended = child.stdin, list[str](), threading.Event()
    assert answers and child.stdout and child.stderr

    # The end of its input is its Ctrl-C. It then keeps what it has done, or paid for.
    def stop() -> None:
        with contextlib.suppress(OSError):
            answers.close()

    def watch() -> None:
        while is_unwanted and not ended.wait(0.5):
            if is_unwanted():
                stop()

    relay = threading.Thread(
        target=_relay, args=(child.stderr, complaint, sys.stderr.write), daemon=True
    )
    relay.start()
    threading.Thread(target=watch, daemon=True).start()
    with child.stdout as requests:
        try:
            for request in requests:
                answer = _native.bridge().answer(*json.loads(request))
                with contextlib.suppress(OSError, ValueError):
                    print(answer, file=answers, flush=True)
        finally:
            ended.set()
            stop()
            child.wait()
            relay.join(timeout=5)
    return "".join(complaint).removeprefix("error: ")


def run(
    words: Iterable[str],
    backends: Backends | None = None,
    functions: Mapping[str, bytes] | None = None,
    *,
    may_refuse: bool = False,
    is_unwanted: Callable[[], bool] | None = None,
) -> str:
    """What a command prints. With `may_refuse`, that counts even if it then ends with an error."""
    with scratch() as folder, (backends or Backends()).lent():
        (folder / "words").write_text(json.dumps(list(words)))
        (folder / "functions").write_bytes(pickle.dumps(dict(functions or {})))
        (folder / "printed").touch()
        child = _start(folder)
        complaint = _attend(child, is_unwanted)
        printed = (folder / "printed").read_text("utf-8")
    if child.returncode == 0 or may_refuse and printed:
        return printed
    error = InputError if child.returncode == 2 else BackendError
    raise error._of(complaint or f"its process ended with code {child.returncode}")


def report(
    words: list[str], backends: Backends | None = None, functions: Mapping[str, bytes] | None = None
) -> Report:
    """Runs a command that has `--out`, and gathers each form of its report."""
    with scratch() as folder:
        files = {ending: folder / f"report.{ending}" for ending in ("html", "csv", "json")}
        text = run([words[0], *flags(out=list(files.values())), *words[1:]], backends, functions)
        forms = {ending: path.read_text("utf-8") for ending, path in files.items()}
    return Report(json.loads(forms["json"]), forms | {"txt": text})
