"""Describing the caller's arrays and models to the engine."""

from __future__ import annotations

import io
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _frames, _memmap, _mne
from ._engine import Message
from ._result import Model, Result
from ._types import Entries, Json


class Labelled(NamedTuple):
    """A tensor that was read from a file, with the JSON of its axes."""

    entries: Entries
    axes: Sequence[Json]


def is_a(value: object, module: str, *classes: str) -> bool:
    """Test a value's class with no import: if its package is not loaded, there is no such value."""
    loaded = sys.modules.get(module)
    return any(isinstance(value, getattr(loaded, name, ())) for name in classes)


def describe(message: Message, value: Any) -> Json:
    """Add a value's arrays to a message, and return the JSON that refers to them."""
    if isinstance(value, np.ndarray):
        return {**_tensor(message, value), "mapped": _memmap.locate(value)}
    if isinstance(value, Labelled):
        return _tensor(message, value.entries, value.axes)
    if isinstance(value, Model):
        return _model(message, value._parameters, value._records)
    if isinstance(value, Result) and value.tensor is not None:
        return _tensor(message, value.tensor, [asdict(axis) for axis in value.axes])
    if is_a(value, "pandas", "DataFrame", "Series"):
        return _frames.describe_table(message, value)
    if is_a(value, "xarray", "DataArray"):
        return _tensor(message, value.data, [_xarray_axis(value, dimension) for dimension in value.dims])
    if is_a(value, "anndata", "AnnData"):
        return _anndata(message, value)
    if is_a(value, "mne.epochs", "BaseEpochs") or is_a(value, "mne.io", "BaseRaw"):
        values, axes, recording = _mne.recording(value)
        return {**_tensor(message, values, axes), "recording": recording}
    if is_a(value, "polars", "DataFrame") or is_a(value, "pyarrow", "Table"):
        return _frames.describe_table(message, value.to_pandas())
    if parts := _model_parts(value):
        return _model(message, archive_of(*parts))
    return _tensor(message, value)


def _tensor(message: Message, value: Any, axes: Sequence[Json] = ()) -> Json:
    if is_a(value, "scipy.sparse", "sparray", "spmatrix"):
        listed = value.tocoo()
        index = listed.coords if hasattr(listed, "coords") else (listed.row, listed.col)
        value = Entries(listed.shape, index, listed.data)
    elif is_a(value, "pyttb", "sptensor"):
        value = Entries(value.shape, value.subs.T, value.vals.ravel())
    elif is_a(value, "pyttb", "tensor"):
        value = value.data
    tensor = _entries(message, value) if isinstance(value, Entries) else _dense(message, value)
    return {"tensor": {**tensor, "axes": axes}}


def _dense(message: Message, value: ArrayLike) -> Json:
    array = _floats(value)
    column_major = array.flags.f_contiguous and not array.flags.c_contiguous
    values = message.add_array(array.T if column_major else array)
    return {"shape": array.shape, "values": values, "column_major": column_major}


def _entries(message: Message, entries: Entries) -> Json:
    index = [message.add_array(_indices(indices)) for indices in entries.index]
    tensor = {"shape": [int(size) for size in entries.shape], "index": index, "absent": entries.absent}
    if entries.values is None:
        return tensor
    return {**tensor, "values": message.add_array(_floats(entries.values).astype(np.float64, copy=False))}


def _floats(value: ArrayLike) -> NDArray[Any]:
    """Return float32 or float64 values, with NaN for those that are masked."""
    if isinstance(value, list | tuple):
        value = np.ma.asarray(value)  # which keeps the masks of its slices
    array = np.asarray(value)
    if array.dtype.kind == "O" and array.ndim > 0:
        array = array.astype(np.float64)
    if array.dtype.kind not in "biuf" or array.ndim == 0:
        found = f"an array of {array.dtype}" if array.ndim else type(value).__name__
        raise TypeError(f"it must be a path, a model, a frame or an array of real numbers, not {found}")
    array = array.astype(np.float32 if array.dtype.char == "f" else np.float64, copy=False)
    if is_a(value, "numpy.ma", "MaskedArray") and np.ma.is_masked(value):
        return np.where(np.ma.getmask(value), array.dtype.type(np.nan), array)
    return array


def _indices(value: ArrayLike) -> NDArray[Any]:
    array = np.asarray(value)
    if array.dtype.kind not in "iu" and array.size > 0:
        raise TypeError(f"indices must be whole numbers, not {array.dtype}")
    return array if array.dtype == np.int32 else array.astype(np.int64, copy=False)


def _xarray_axis(array: Any, dimension: object) -> Json:
    """Numbers that rise or fall, such as wavelengths, are coordinates. Anything else is labels."""
    axis: Json = {"name": str(dimension)}
    if dimension not in array.coords:
        return axis
    index = array.get_index(dimension)
    ordered = index.is_unique and (index.is_monotonic_increasing or index.is_monotonic_decreasing)
    if index.dtype.kind in "iuf" and ordered and np.all(np.abs(index) < 2**53):
        return {**axis, "coords": index.tolist(), "unit": str(array[dimension].attrs.get("units", ""))}
    return {**axis, "labels": _frames.texts(index)}


def _anndata(message: Message, data: Any) -> Json:
    matrix = data.X.to_memory() if hasattr(data.X, "to_memory") else data.X
    axes = [
        {"name": str(index.name or name), "labels": _frames.texts(index)}
        for name, index in (("obs", data.obs_names), ("var", data.var_names))
    ]
    return _tensor(message, matrix, axes)


def _model(message: Message, parameters: bytes, records: bytes | None = None) -> Json:
    return {"model": {"parameters": message.add(parameters), "records": message.add(records) if records else 0}}


def _model_parts(value: Any) -> tuple[Any, Any] | None:
    """Return the weights or core and the factors of another package's model, or of such a pair."""
    if is_a(value, "pyttb", "ktensor"):
        return value.weights, value.factor_matrices
    if is_a(value, "pyttb", "ttensor"):
        return value.core.double(), value.factor_matrices
    if is_a(value, "tensorly.cp_tensor", "CPTensor"):
        return value.weights, value.factors
    if is_a(value, "tensorly.tucker_tensor", "TuckerTensor"):
        return value.core, value.factors
    is_pair = isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], list | tuple)
    if is_pair and any(getattr(factor, "ndim", 0) == 2 for factor in value[1]):
        return value[0], value[1]
    return None


def archive_of(weights_or_core: ArrayLike | None, factors: Sequence[ArrayLike | None]) -> bytes:
    """Return the file of a model that has only those arrays. A start may leave factors out."""
    arrays: Json = {f"mode{mode + 1}": _floats(factor) for mode, factor in enumerate(factors) if factor is not None}
    if weights_or_core is not None:
        sizes = _floats(weights_or_core)
        arrays["weights" if sizes.ndim == 1 else "core"] = sizes
    stream = io.BytesIO()
    np.savez(stream, **arrays)
    return stream.getvalue()
