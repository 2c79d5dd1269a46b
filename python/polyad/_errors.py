"""The engine's failures and warnings, as Python's."""

import sys
import warnings
from collections.abc import Mapping


class PolyadWarning(UserWarning):
    """A warning about the data or a fit."""

    __module__ = "polyad"


class InternalError(RuntimeError):
    """A bug in polyad. The message holds the engine's stack."""

    __module__ = "polyad"


_EXCEPTIONS: Mapping[str, type[Exception]] = {
    "value": ValueError,
    "not found": FileNotFoundError,
    "permission": PermissionError,
    "system": OSError,
    "memory": MemoryError,
    "panic": InternalError,
}


def exception_for(failure: Mapping[str, str]) -> Exception:
    return _EXCEPTIONS[failure["kind"]](failure["message"])


def warn(message: str) -> None:
    """Issue a warning in the name of the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == "polyad":
        level, frame = level + 1, frame.f_back
    warnings.warn(message, PolyadWarning, stacklevel=level)
