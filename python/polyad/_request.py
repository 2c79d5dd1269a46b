"""From a function's arguments to a request, and from the reply to a result or an exception."""

from __future__ import annotations

import enum
import math
import os
from collections.abc import Callable, Iterable, Mapping
from datetime import date, time, timedelta
from typing import Any, TypeVar, cast

import numpy as np

from . import _frames, _hdf5, _samples, _values
from ._engine import Call, Message
from ._errors import exception_for, warn
from ._progress import ProgressBar, in_notebook
from ._result import Model, Result
from ._types import Json

R = TypeVar("R", bound=Result)


class Form(enum.Enum):
    """What an option takes in place of a file."""

    PLAIN = "nothing"
    SOURCE = "data or a model"
    SOURCES = "one or several of those"
    SIDES = "a matrix for each of some modes"
    TABLE = "a table, or one column"
    TABLES = "a table for each of some modes"
    RATINGS = "a value for each of some labels"


def run(command: str, returns: type[R], arguments: dict[str, Any], forms: Mapping[str, Form]) -> R:
    """Carry out a command. The engine checks the arguments, and supplies the defaults."""
    quiet = arguments.pop("quiet")
    request = _Request(command, arguments, forms)
    bar = ProgressBar()
    call = Call(request)
    try:
        call.start()
        reply = call.wait(None if quiet else bar.show)
    except BaseException as interrupt:
        best = Model._from_reply(call.wait(), request).model if call.cancel() else None
        vars(interrupt)["model"] = best
        raise
    finally:
        call.close()
        bar.clear()
    result = returns._from_reply(reply, request)
    for warning in result.warnings:
        warn(warning)
    if "failure" in reply.head:
        error = exception_for(reply.head["failure"])
        vars(error)["model"] = result.model
        raise error
    return cast(R, result)


class _Request(Message):
    """What `DecodeRequest` takes, with the values in memory that it names."""

    def __init__(self, command: str, arguments: dict[str, Any], forms: Mapping[str, Form]) -> None:
        super().__init__()
        self._values: list[Json] = []
        self._variable = arguments.get("var")
        self._took_variable = False
        self._takes_samples = _samples.are_taken(command, arguments)
        request: Json = {"command": command}
        for keyword, value in arguments.items():
            if value is not None:
                request[keyword.rstrip("_")] = self._encode(keyword, value, forms.get(keyword, Form.PLAIN))
        if self._took_variable:
            request.pop("var", None)
        self.head = {"request": request, "values": self._values, "illustrate": in_notebook()}

    def _encode(self, name: str, value: Any, form: Form) -> object:
        if form is Form.RATINGS:
            return self._encode(name, _frames.by_label(value), Form.PLAIN)
        if form in _BY_KEY and isinstance(value, Mapping):
            encode = _BY_KEY[form]
            return [
                {"key": _plain(name, key), "value": encode(self, f"{name}[{key}]", item)} for key, item in value.items()
            ]
        if form is Form.TABLES and (hasattr(value, "iloc") or isinstance(value, np.ndarray)):
            raise TypeError(f"`{name}` takes a table or column by its mode, as in {name}={{0: column}}")
        if form is Form.SOURCES and isinstance(value, list | tuple):
            return [self.source(f"{name}[{k}]", item) for k, item in enumerate(value)]
        if form in (Form.SOURCE, Form.SOURCES):
            return self.source(name, value)
        return self.table(name, value) if form is Form.TABLE else _plain(name, value)

    def source(self, name: str, value: object) -> str:
        if name == "data" and self._takes_samples and _samples.is_list(value):
            return self._lend(name, value, _samples.describe)
        if not isinstance(value, str | os.PathLike):
            return self._lend(name, value, _values.describe)
        path = os.fsdecode(value)
        if _hdf5.is_hdf5(path):
            self._values.append({"name": path, **self._read_hdf5(path)})
        return path

    def side(self, name: str, value: object) -> object:
        """Encode a matrix, or a pair of a matrix and its weight."""
        if isinstance(value, tuple) and len(value) == 2 and np.isscalar(value[1]):
            return [self.source(name, value[0]), _plain(name, value[1])]
        return self.source(name, value)

    def table(self, name: str, value: object) -> object:
        """Encode a table or a column, or a pair of a frame or a file and the name of its column."""
        if np.isscalar(value) or isinstance(value, os.PathLike):
            return _plain(name, value)
        if isinstance(value, tuple) and len(value) == 2 and _has_columns(value[0]):
            return [self.table(name, value[0]), _plain(name, value[1])]
        return self._lend(name, value, _frames.describe_table)

    def _lend(self, name: str, value: object, describe: Callable[[Message, Any], Json]) -> str:
        """Add a value in memory, and return what the request and the engine's messages call it."""
        title = f"<{name}>".replace(":", " ")  # a colon would begin a column's name
        try:
            self._values.append({"name": title, **describe(self, value)})
        except TypeError as error:
            raise TypeError(f"`{name}`: {error}") from None
        except ValueError as error:
            raise ValueError(f"`{name}`: {error}") from None
        return title

    def _read_hdf5(self, path: str) -> Json:
        try:
            found = _hdf5.read(path, self._variable)
        except OSError as error:  # h5py does not name the file
            raise OSError(f"{path}: {error}") from error
        if isinstance(found, bytes):
            return {"contents": self.add(found)}
        self._took_variable = True
        return _values.describe(self, found)


_BY_KEY: Mapping[Form, Callable[[_Request, str, Any], object]] = {
    Form.PLAIN: lambda _, name, value: _plain(name, value),
    Form.SIDES: _Request.side,
    Form.TABLES: _Request.table,
}


def _has_columns(value: object) -> bool:
    """Tell a frame or a file from a label."""
    is_file = isinstance(value, os.PathLike) or (isinstance(value, str) and os.path.isfile(value))
    return is_file or hasattr(value, "columns")


def _plain(name: str, value: object) -> object:
    """Return a scalar, or a list of them, as JSON holds it."""
    if isinstance(value, np.generic | np.ndarray):
        if value.dtype.kind in "mM":  # a finer unit would give a bare count
            value = value.astype(f"{value.dtype.kind}8[us]")
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if isinstance(value, float) and value.is_integer() and abs(value) < 2**53:  # as R gives every number
        return int(value)
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, timedelta):
        return value.total_seconds()
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Iterable) and not isinstance(value, bytes | Mapping):
        items = [_plain(name, item) for item in value]
        if not any(isinstance(item, list) for item in items):
            return items
    raise TypeError(f"`{name}` takes text, a number or a list of those, not {type(value).__name__}")
