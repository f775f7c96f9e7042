"""The `ketboard` command."""

import signal
import sys

from . import _native

__all__ = ["main"]


def main() -> None:
    # Python's own handler would only take a note of Ctrl-C, which nothing reads while Rust runs.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Whatever Qiskit prints must stay out of the results, which Rust writes itself.
    sys.stdout = sys.stderr
    sys.exit(_native.main(["ketboard", *sys.argv[1:]]))


if __name__ == "__main__":
    main()
