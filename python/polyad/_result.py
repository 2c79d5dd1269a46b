"""What a function returns."""

from __future__ import annotations

import html
import io
import json
import operator
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

import polyad

from ._engine import Message
from ._errors import warn
from ._types import Axis, Data, Entries, Floats, Json, Mode, Path

Columns = dict[str, Floats | list[str]]


class Result:
    """What a run found. Printing it gives the command's summary.

    Each of the `facts` is also an attribute and an item, as in `result.score` or `result["score"]`.
    """

    #: What the inputs were understood to be, and what was saved.
    notes: Sequence[str] = ()
    warnings: Sequence[str] = ()
    #: The summary for people.
    summary: str = ""
    #: The tensor that was predicted, filled, prepared, generated or read.
    tensor: NDArray[Any] | Entries | None = None
    #: The report as a page of HTML, if one was made.
    page: str | None = None

    _facts = b"{}"
    _axes: Sequence[Json] = ()
    _model: Model | None = None

    def __init__(self) -> None:
        #: Each table as a dict of columns, under the name of the keyword that saves it.
        self.tables: dict[str, Columns] = {}

    @classmethod
    def _from_reply(cls, reply: Message, request: Message) -> Result:
        """Return a Model if this is that class and the run made one, and otherwise a plain Result."""
        head = reply.head
        result = Result()
        if streams := head.get("model"):
            records = reply.bytes(streams["records"]) if streams["records"] else None
            model = Model(reply.bytes(streams["parameters"]), records)
            if cls is Model:
                result = model
            else:
                result._model = model
        result.notes = head.get("notes", [])
        result.warnings = head.get("warnings", [])
        result.summary = head.get("summary", "").strip("\n")
        if "facts" in head:
            result._facts = reply.bytes(head["facts"])
        if "page" in head:
            result.page = reply.bytes(head["page"]).decode()
        if "tensor" in head:
            result.tensor = _read_tensor(head["tensor"], reply, request)
            result._axes = head["tensor"]["axes"]
        for name, columns in head.get("tables", {}).items():
            result.tables[name] = {
                column["name"]: reply.array(column["numbers"]) if "numbers" in column else column.get("text", [])
                for column in columns
            }
        return result

    @cached_property
    def facts(self) -> Json:
        """The object that the command prints with --json. Modes and components in it count from 1."""
        return dict(json.loads(self._facts))

    @property
    def model(self) -> Model | None:
        """The model that was fitted, generated or read."""
        return self._model

    @property
    def axes(self) -> list[Axis]:
        """What each mode stands for."""
        return [Axis._from_json(axis) for axis in self._axes]

    def frame(self, table: str = "output") -> Any:
        """Return one of the `tables` as a pandas frame."""
        import pandas

        if table not in self.tables:
            raise ValueError(f"there is no table {table!r}; the result has {', '.join(self.tables) or 'none'}")
        return pandas.DataFrame(self.tables[table])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self.facts:
            raise AttributeError(f"{type(self).__name__} has no attribute {name!r}")
        return self.facts[name]

    def __getitem__(self, name: Any) -> Any:
        return self.facts[name]

    def __contains__(self, name: object) -> bool:
        return name in self.facts

    def __iter__(self) -> Iterator[Any]:
        return iter(self.facts)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.facts]

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if not isinstance(self.tensor, np.ndarray):
            raise TypeError("the result holds no dense tensor")
        return np.array(self.tensor, dtype) if copy else np.asarray(self.tensor, dtype)

    def __repr__(self) -> str:
        return self.summary or "\n".join(self.notes)

    def _repr_html_(self) -> str | None:
        return _framed(self.page) if self.page else None


class Model(Result):
    """A fitted model, with the result of the run that made it.

    It unpacks as TensorLy's do: `weights, factors = model`, or for Tucker `core, factors = model`.
    Its arrays are read-only. A pickle of it, like its file, holds no rows of the data.
    """

    def __init__(self, parameters: bytes, records: bytes | None = None) -> None:
        """Take the bytes of a model's file. `load` and `from_factors` are the usual ways to make one."""
        super().__init__()
        self._parameters = parameters
        self._records = records

    @staticmethod
    def from_factors(weights_or_core: ArrayLike | None, factors: Sequence[ArrayLike]) -> Model:
        """Return the CP model with those weights, which may be None, or the Tucker model with that core."""
        return load((weights_or_core, [np.asarray(factor) for factor in factors]))

    @staticmethod
    def from_tensorly(model: object) -> Model:
        """Convert a CPTensor or a TuckerTensor. Every function also takes one as it is."""
        return load(model)

    @staticmethod
    def from_pyttb(model: object) -> Model:
        """Convert a ktensor or a ttensor. Every function also takes one as it is."""
        return load(model)

    @cached_property
    def arrays(self) -> dict[str, NDArray[Any]]:
        """Every array of the model's file, by its name there."""
        with np.load(io.BytesIO(self._parameters)) as archive:
            arrays = dict(archive)
        for array in arrays.values():
            array.flags.writeable = False
        return arrays

    @cached_property
    def metadata(self) -> Json:
        """The rest of the model's file: its kind, its axes and the record of its run."""
        return dict(json.loads(self.arrays["meta"].tobytes()))

    @property
    def model(self) -> Model:
        return self

    @property
    def kind(self) -> str:
        """The family of models, such as "cp" or "tucker"."""
        return str(self.metadata["kind"])

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.metadata["shape"])

    @property
    def rank(self) -> Any:
        """The number of components, or for Tucker a tuple with that of each mode."""
        return self.core.shape if self._has_core else len(self.weights)

    @property
    def weights(self) -> Floats:
        """The size of each component. A Tucker model has a core instead."""
        return self._array("weights")

    @property
    def core(self) -> Floats:
        """The tensor that joins a Tucker model's factors."""
        return self._array("core")

    @property
    def profiles(self) -> Floats:
        """A PARAFAC2 model's factor of mode 1 for each sample, as samples × length × rank, with 0 past its end."""
        return self._array("profiles")

    @property
    def factors(self) -> list[Floats]:
        """A matrix for each mode, with a column for each component."""
        return [self._array(f"mode{mode + 1}") for mode in range(len(self.shape))]

    @property
    def error(self) -> float:
        """‖X − M‖/‖X‖ over the known cells, or NaN if the model records no fit."""
        error = self.metadata.get("run", {}).get("error")
        return np.nan if error is None else float(error)

    @property
    def axes(self) -> list[Axis]:
        return [Axis._from_json(axis) for axis in self.metadata.get("axes", [{}] * len(self.shape))]

    @property
    def _has_core(self) -> bool:
        return "core" in self.arrays

    def _array(self, name: str) -> Floats:
        if name not in self.arrays:
            raise AttributeError(name)
        return self.arrays[name]

    def loadings(self, mode: Mode) -> Any:
        """Return a mode's factor as a pandas frame, with its labels or coordinates as the index."""
        number = self._find_mode(mode)
        return self._labelled(number, self.factors[number])

    def bands(self, mode: Mode) -> tuple[Any, Any]:
        """Return the low and high ends of the bands that `bootstrap` put on a mode's `loadings`, as two such frames."""
        number = self._find_mode(mode)
        if f"low{number + 1}" not in self.arrays:
            raise ValueError(f"mode {mode!r} has no bands, which `bootstrap` gives to free modes but the samples")
        low, high = self.arrays[f"low{number + 1}"], self.arrays[f"high{number + 1}"]
        return self._labelled(number, low), self._labelled(number, high)

    def _find_mode(self, mode: Mode) -> int:
        axes = self.axes
        names = [axis.name for axis in axes]
        number = names.index(mode) if mode in names else mode
        if isinstance(number, str) or not -len(axes) <= operator.index(number) < len(axes):
            known = ", ".join(f"{k} ({name})" if name else str(k) for k, name in enumerate(names))
            raise ValueError(f"there is no mode {mode!r}; the modes are {known}")
        return operator.index(number) % len(axes)

    def _labelled(self, number: int, factor: Floats) -> Any:
        import pandas

        axis = self.axes[number]
        index = pandas.Index(axis.labels or axis.coords or range(len(factor)), name=axis.name or None)
        references = self.metadata.get("run", {}).get("references")
        columns = references or [f"component{k + 1}" for k in range(factor.shape[1])]
        return pandas.DataFrame(factor, index, columns, copy=True)

    def predict(self, cells: Data = None, **options: Any) -> Floats:
        """Return the model's values, in the data's units, at every cell or at those listed.

        `cells` is a frame with a column of labels for each mode, a path, or a tuple with an array of
        indices for each mode, as `numpy.nonzero` gives. The options are those of `polyad.predict`.
        """
        if isinstance(cells, tuple):
            cells = Entries(self.shape, cells)
        result = polyad.predict(self, cells, **options)
        return np.asarray(result if cells is None else result.tables["output"]["prediction"])

    def project(self, data: Data, mode: Mode, **options: Any) -> Floats:
        """Return the scores of new samples along a mode. `polyad.project` gives their whole model."""
        projected = polyad.project(self, data, mode=mode, **options)
        return projected.factors[int(projected["mode"]) - 1].copy()

    def save(self, path: Path) -> None:
        """Save the files that the command would. The extension gives the format, and .npz holds everything."""
        polyad.convert(self, path)

    def to_tensorly(self) -> Any:
        """Return a CPTensor or a TuckerTensor with copies of the arrays."""
        import tensorly

        sizes, factors = self._multilinear()
        kind = tensorly.tucker_tensor.TuckerTensor if self._has_core else tensorly.cp_tensor.CPTensor
        return kind((tensorly.tensor(sizes), [tensorly.tensor(factor) for factor in factors]))

    def to_pyttb(self) -> Any:
        """Return a ktensor or a ttensor with copies of the arrays."""
        import pyttb

        sizes, factors = self._multilinear()
        return pyttb.ttensor(pyttb.tensor(sizes), factors) if self._has_core else pyttb.ktensor(factors, sizes)

    @property
    def _had_overrides(self) -> bool:
        return "overrides" in (self.metadata.get("records", {}).get("names") or ())

    def _multilinear(self) -> tuple[Floats, list[Floats]]:
        """Return copies of the arrays, with a warning if they alone do not give the model's values."""
        extras = [name for name in ("mean", "link", "preprocessing", "draws") if self.metadata.get(name)]
        extras += ["offsets"] if "offsets1" in self.arrays else []
        extras += ["forecasts of single cells"] if self._had_overrides else []
        if self.kind not in ("cp", "nmf", "tucker"):
            raise ValueError(f"a model of the kind {self.kind} is neither CP nor Tucker")
        if extras:
            warn(f"the converted model lacks this one's {', '.join(extras)}, so its values differ from predict's")
        sizes, factors = self
        return sizes.copy(), [factor.copy() for factor in factors]

    def __iter__(self) -> Iterator[Any]:
        return iter((self.core if self._has_core else self.weights, self.factors))

    def __getitem__(self, name: Any) -> Any:
        return self.facts[name] if isinstance(name, str) else tuple(self)[name]

    def __getstate__(self) -> Json:
        kept = ("_parameters", "_facts", "notes", "warnings", "summary", "tables")
        return {"_records": None, **{name: getattr(self, name) for name in kept}}

    def __copy__(self) -> Model:
        """Keep the records, which a pickle leaves out. Nothing changes a model, so it is its own copy."""
        return self

    def __deepcopy__(self, memo: object) -> Model:
        return self

    def __repr__(self) -> str:
        heading = f"{self.kind} model of {'×'.join(map(str, self.shape))}, rank {self.rank}"
        return f"{heading}\n{self.summary}".rstrip()

    def _repr_html_(self) -> str | None:
        return _framed(self.page or polyad.report(self).page or "")


def load(source: Data) -> Model:
    """Open a model's file, in any format that the command reads, or convert another package's model."""
    result = polyad.info(source)
    if result.model is None:
        raise ValueError(f"{result.notes[0]}, not a model")
    result.model.summary = result.summary
    result.model._facts = result._facts
    return result.model


def _read_tensor(tensor: Json, reply: Message, request: Message) -> NDArray[Any] | Entries:
    lent = tensor["values"].get("lent")
    values = (request if lent else reply).array(tensor["values"])
    if lent:
        values.flags.writeable = False
    if tensor["index"]:
        index = tuple(reply.array(indices) for indices in tensor["index"])
        return Entries(tuple(tensor["shape"]), index, values, tensor["absent"])
    return values.reshape(tensor["shape"], order="F" if tensor["column_major"] else "C")


def _framed(page: str) -> str:
    """Put a page in a frame of its own, so that its styles and the notebook's stay apart."""
    style = "width: 100%; height: 40em; border: 0; resize: vertical"
    return f'<iframe sandbox title="polyad report" style="{style}" srcdoc="{html.escape(page)}"></iframe>'
