"""Describing tables to the engine, which reads them as it would a Parquet file."""

from __future__ import annotations

from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._engine import Message
from ._types import Json


def describe_table(message: Message, value: Any) -> Json:
    """Describe a frame, a series, or a list that is one column."""
    if not hasattr(value, "iloc"):
        column = np.asarray(value)
        if column.ndim != 1:
            raise TypeError("it must be a path, a frame, a series or a list")
        return {"table": [{"name": "", **_array_values(message, column)}]}
    if value.ndim == 1:
        value = value.to_frame("value" if value.name is None else value.name)
    columns = [
        {"name": "" if level.name is None else _text(level.name), "index": True, **_values(message, level)}
        for level in _index_levels(value.index)
    ]
    for name, (_, series) in zip(texts(value.columns), value.items(), strict=True):
        columns.append({"name": name, **_values(message, series)})
    return {"table": columns}


def by_label(ratings: Any) -> Any:
    """Return a series of numbers as a dict from its index, and anything else as it is."""
    if not hasattr(ratings, "iloc") or ratings.ndim != 1 or ratings.dtype.kind not in "biuf":
        return ratings
    if ratings.index.has_duplicates:
        raise ValueError(f"`rated` gives {ratings.index[ratings.index.duplicated()][0]} twice")
    return dict(zip(texts(ratings.index), map(float, ratings), strict=True))


def texts(index: Any) -> list[str]:
    """Spell the labels of a pandas index."""
    if index.nlevels == 1 and index.dtype.kind == "M":
        index = index.astype(str)  # which leaves the time out if all are midnight
    return [_text(label) for label in index]


def _text(label: object) -> str:
    return " ".join(map(str, label)) if isinstance(label, tuple) else str(label)


def _index_levels(index: Any) -> list[Any]:
    """Leave out an index that merely counts the rows."""
    import pandas

    if index.name is None and index.equals(pandas.RangeIndex(len(index))):
        return []
    return [index.get_level_values(level) for level in range(index.nlevels)]


def _values(message: Message, column: Any) -> Json:
    """Describe a series or an index. Text and nullable types go as categories."""
    import pandas

    if isinstance(column.dtype, pandas.CategoricalDtype):
        categorical = column.array
        codes, categories, ordered = categorical.codes, categorical.categories, categorical.ordered
    elif isinstance(column.dtype, pandas.DatetimeTZDtype) or _is_plain(column.dtype):
        return _distinct_values(message, column)
    else:
        try:
            codes, distinct = pandas.factorize(column)
        except TypeError:  # a cell is a list, which has no hash
            codes, distinct = pandas.factorize(column.map(_list_text))
        categories, ordered = pandas.Index(distinct.tolist(), tupleize_cols=False), False
    codes = message.add_array(codes.astype(np.int32, copy=False))
    return {**_distinct_values(message, categories), "codes": codes, "ordered": bool(ordered)}


def _list_text(cell: object) -> object:
    """Spell a list, such as a path's links or a film's genres, with bars between its items."""
    return "|".join(map(str, cell)) if isinstance(cell, list | np.ndarray) else cell


def _is_plain(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind != "O"


def _distinct_values(message: Message, column: Any) -> Json:
    if zone := getattr(column.dtype, "tz", None):
        in_utc = column.array.tz_convert(None).to_numpy()
        return {**_array_values(message, in_utc), "zone": _zone_name(zone)}
    return _array_values(message, column.to_numpy())


def _zone_name(zone: Any) -> str:
    """Return a name such as Europe/Paris, or an offset such as +02:00."""
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return str(name)
    if zone.utcoffset(None) is None:
        raise TypeError(f"the time zone {zone} has no name: convert the times with tz_convert")
    return datetime(2000, 1, 1, tzinfo=zone).isoformat()[-len("+02:00") :]


def _array_values(message: Message, array: NDArray[Any]) -> Json:
    kind = array.dtype.kind
    if kind in "mM":
        if np.datetime_data(array.dtype)[0] in ("Y", "M"):  # which vary in length
            array = array.astype(f"{kind}8[D]")
        unit, count = np.datetime_data(array.dtype)
        nanoseconds = np.array(count, f"m8[{unit}]").astype("m8[ns]").astype(np.int64)
        return {"numbers": message.add_array(array), "unit": int(nanoseconds)}
    if kind == "b" or array.dtype.name in ("float32", "uint64"):
        return {"numbers": message.add_array(array)}
    if kind in "iuf":
        return {"numbers": message.add_array(array.astype(np.float64 if kind == "f" else np.int64, copy=False))}
    if kind == "c":
        raise TypeError("complex numbers are not read")
    return {"text": ["" if item is None else _text(item) for item in array.astype(str if kind == "S" else object)]}
