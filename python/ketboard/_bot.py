"""The script in which a caller's function plays as a bot, under the name `python:NAME`."""

import json
import os
import pickle
import sys
from pathlib import Path


def main(handover: Path, name: str) -> None:
    # Whatever it or its libraries print must not be taken for a move.
    moves = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    with open(2, "w", encoding="utf-8", buffering=1, closefd=False) as sys.stdout:
        paths, functions = pickle.loads(handover.read_bytes())
        sys.path[:] = paths
        choose = pickle.loads(functions[name])
        for line in sys.stdin.buffer:
            print(json.dumps({"move": choose(json.loads(line))}), file=moves, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
