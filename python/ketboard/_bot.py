"""The process in which a caller's function plays as a bot, under the name `python:NAME`."""

import json
import os
import pickle
import sys
from pathlib import Path


def main(folder: Path, name: str) -> None:
    # Whatever it or its libraries print must not be taken for a move.
    moves, sys.stdout = os.fdopen(os.dup(1), "w"), sys.stderr
    os.dup2(2, 1)
    choose = pickle.loads(pickle.loads((folder / "functions").read_bytes())[name])
    for line in sys.stdin:
        print(json.dumps({"move": choose(json.loads(line))}), file=moves, flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
