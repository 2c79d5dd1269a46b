"""The types of arguments, and the plain values in results."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Path: TypeAlias = str | os.PathLike[str]
Scalar: TypeAlias = str | float
#: A mode's name, or its number from 0.
Mode: TypeAlias = str | int
#: A dict whose keys are modes, or tuples of them.
ByMode: TypeAlias = Mapping[Any, object]
#: A path, an array, a frame, a model or another of the objects that the manual lists. Their
#: packages are optional, so their classes cannot be named here.
Data: TypeAlias = object
#: A path, a frame, a series, or a list with a value for each index.
Table: TypeAlias = object

Floats: TypeAlias = NDArray[np.float64]
Json: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Axis:
    """What a mode and its indices stand for. Each part may be empty."""

    name: str = ""
    #: A key for each index.
    labels: Sequence[str] = ()
    #: What to show for each label, such as a film's name.
    titles: Sequence[str] = ()
    #: Each index's place on a continuous scale, such as wavelength.
    coords: Sequence[float] = ()
    unit: str = ""

    @classmethod
    def _from_json(cls, axis: Json) -> Axis:
        return cls(**{field: axis[field] for field in cls.__dataclass_fields__ if field in axis})


@dataclass(frozen=True, eq=False)
class Entries:
    """A tensor of any order as a list: entry e has `values[e]` at `index[0][e], index[1][e], …`."""

    shape: Sequence[int]
    index: Sequence[ArrayLike]
    #: Cells to predict need no values.
    values: ArrayLike | None = None
    #: What the cells that are not listed are.
    absent: Literal["zero", "missing"] = "zero"
