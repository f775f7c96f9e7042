"""What can go wrong, sorted by what the caller should do about it."""


class Error(Exception):
    """Any error of ketboard's own."""


class InputError(Error, ValueError):
    """The input is wrong, or a paid job lacks credentials or consent, or would pass a limit."""


class BackendError(Error, RuntimeError):
    """A backend or a chess engine failed. A game waits at its measurement, and can `resume()`."""


class NoValidShot(BackendError):
    """Every shot was invalid. `resume()` takes more."""


class Waiting(BaseException):
    """Leaves a move that waits for its measurement. An author's `except Exception` lets it by."""


def whole(name: str, value: object, most: int = 2**64 - 1) -> int:
    """An argument that must be a whole number. NumPy's count too."""
    index = getattr(value, "__index__", None)
    if index is None or not 0 <= (number := int(index())) <= most:
        raise InputError(f"`{name}` must be a whole number from 0 to {most}, not {value!r}")
    return number


def whole_or_none(name: str, value: object, most: int = 2**64 - 1) -> int | None:
    return None if value is None else whole(name, value, most)
