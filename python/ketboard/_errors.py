"""What can go wrong, sorted by what the caller should do about it."""

import re
from typing import Self

# The messages are the command line's, so its flags are put into Python's words.
_FLAGS = [
    (r"--max-(jobs|shots|seconds|cost)\b", r"the budget's `\1`"),
    (r"; --fallback names a backend to measure on instead", "; `use` sets another backend"),
    (r"`play` finishes it", "`resume()` finishes it"),
    (r"there is no terminal to ask at; --yes agrees", "it may cost money; a `budget=` agrees"),
    (r"`--mode compact`", '`mode="compact"`'),
    (r"; take one at a time with --part", "; `circuits()` gives one at a time"),
    (r" for '--([a-z-]+) <[^>]*>(\.\.\.)?'", lambda found: f" for `{found[1].replace('-', '_')}`"),
    (r"\s+For more information, try '--help'\.", ""),
]


class Error(Exception):
    """Any error of ketboard's own."""

    @classmethod
    def _of(cls, message: str) -> Self:
        for flag, words in _FLAGS:
            message = re.sub(flag, words, message)  # type: ignore[call-overload]
        return cls(message.strip())


class InputError(Error, ValueError):
    """The input is wrong, or a paid job lacks credentials or consent, or would pass a limit."""


class BackendError(Error, RuntimeError):
    """A backend or a chess engine failed. A game waits at its measurement, and can `resume()`."""


class NoValidShot(BackendError):
    """Every shot was invalid. `resume()` takes more."""


def whole(name: str, value: object, most: int = 2**64 - 1) -> int:
    """An argument that must be a whole number. NumPy's count too."""
    index = getattr(value, "__index__", None)
    if index is None or not 0 <= (number := int(index())) <= most:
        raise InputError(f"`{name}` must be a whole number from 0 to {most}, not {value!r}")
    return number
