"""A list of matrices, one for each sample, whose lengths may differ."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from . import _frames, _values
from ._engine import Message
from ._result import Model
from ._types import Json


def are_taken(command: str, arguments: Mapping[str, Any]) -> bool:
    """Tell whether a request fits a PARAFAC2 model, or uses one that is in memory."""
    model = arguments.get("model")
    kind = model.kind if isinstance(model, Model) else model
    return command == "parafac2" or (isinstance(kind, str) and kind == "parafac2")


def is_list(value: object) -> bool:
    """Tell whether a value is a list of matrices."""
    return isinstance(value, list | tuple) and len(value) > 0 and all(np.ndim(item) == 2 for item in value)


def describe(message: Message, matrices: Sequence[Any]) -> Json:
    """Stack the matrices, with NaN after the shorter ones. The columns of frames label the channels."""
    samples = [np.ma.filled(np.ma.asarray(matrix, np.float64), np.nan) for matrix in matrices]
    channels = samples[0].shape[1]
    stacked = np.full((len(samples), max(len(sample) for sample in samples), channels), np.nan)
    for k, sample in enumerate(samples):
        if sample.shape[1] != channels:
            raise ValueError(f"matrix {k} has {sample.shape[1]} columns, but matrix 0 has {channels}")
        stacked[k, : len(sample)] = sample
    described = _values.describe(message, stacked)
    if all(_values.is_a(matrix, "pandas", "DataFrame") for matrix in matrices):
        described["tensor"]["axes"] = [{}, {}, _channel_axis(matrices)]
    return described


def _channel_axis(frames: Sequence[Any]) -> Json:
    columns = frames[0].columns
    for k, frame in enumerate(frames):
        if not frame.columns.equals(columns):
            raise ValueError(f"frame {k} has other columns than frame 0, or has them in another order")
    return {"name": str(columns.name or ""), "labels": _frames.texts(columns)}
