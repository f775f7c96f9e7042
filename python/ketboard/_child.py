"""The process that `_command` starts. It runs one command, and ends if its parent does."""

import json
import os
import queue
import signal
import sys
import threading
from pathlib import Path

from . import _native


def main(folder: Path) -> int:
    # The pipes become its line to the parent, so the command gets other input and output.
    answers = os.fdopen(os.dup(0), encoding="utf-8")
    requests = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(folder / "printed", os.O_WRONLY), 1)
    sys.stdout = sys.stderr
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    bridge, answered, turn = _native.bridge(), queue.SimpleQueue[str](), threading.Lock()
    own_answer = bridge.answer

    def listen() -> None:
        for line in answers:
            answered.put(line)
        signal.raise_signal(signal.SIGINT)
        answered.put(json.dumps({"raised": "the caller has stopped"}))

    def answer(function: str, arguments: str) -> str:
        if not json.loads(arguments)[0].startswith("object:"):
            return str(own_answer(function, arguments))
        with turn:
            print(json.dumps([function, arguments]), file=requests, flush=True)
            return answered.get()

    vars(bridge)["answer"] = answer
    threading.Thread(target=listen, daemon=True).start()
    return _native.main(["ketboard", *json.loads((folder / "words").read_text())])


if __name__ == "__main__":
    code = main(Path(sys.argv[1]))
    sys.stderr.flush()
    # Python would wait at its exit for the thread that still reads.
    os._exit(code)
