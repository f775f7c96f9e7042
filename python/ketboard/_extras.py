"""The packages that only some calls need."""

import importlib
from typing import Any


def extra(module: str, name: str) -> Any:
    """Imports a module, or says which of the package's extras brings it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            f"{error}; ketboard's extra `{name}` installs it", name=error.name
        ) from None
