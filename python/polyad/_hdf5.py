"""Opening HDF5 files through h5py, since the engine has no reader for them."""

from __future__ import annotations

import importlib.util
import io
import os
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._types import Entries, Json
from ._values import Labelled

_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# MATLAB's own header comes before the signature.
_MATLAB_HEADER = 512


def is_hdf5(path: str) -> bool:
    """Report whether the file is one to open here. Otherwise the engine says what it is."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with open(path, "rb") as file:
        head = file.read(_MATLAB_HEADER + len(_SIGNATURE))
    signed = head.startswith(_SIGNATURE) or head[_MATLAB_HEADER:] == _SIGNATURE
    return signed and importlib.util.find_spec("h5py") is not None


def read(path: str, variable: str | None) -> object:
    """Return the data in a file, or the bytes of a MAT-file of version 5 for the engine to read."""
    import h5py

    with open(path, "rb") as start:
        from_matlab = start.read(len(b"MATLAB")) == b"MATLAB"
    with h5py.File(path, "r") as file:
        if from_matlab:
            return _read_matlab(file, variable)
        if variable is None and "sample/matrix/indptr" in file:
            return _read_biom(file)
        if variable is None and "matrix/features/id" in file:
            return _read_tenx(file["matrix"])
        if variable is not None or file.attrs.get("encoding-type") != "anndata":
            return _read_data_set(path, file, variable)
    import anndata

    return anndata.read_h5ad(path)


def _is_array(node: Any) -> bool:
    return hasattr(node, "dtype") and node.dtype.kind in "biuf" and sum(size > 1 for size in node.shape or ()) >= 2


def _read_data_set(path: str, file: Any, variable: str | None) -> object:
    names: list[str] = []
    file.visititems(lambda name, node: names.append(name) if _is_array(node) else None)
    if variable is None and len(names) == 1:
        variable = names[0]
    if variable is None or not hasattr(file.get(variable), "dtype"):
        raise ValueError(f"{path}: choose an array with `var`; it has {', '.join(names) or 'none'}")
    return file[variable][()]


def _read_biom(file: Any) -> Labelled:
    """Read a table of BIOM 2, which QIIME writes: taxa or other observations, by samples."""
    axes = [{"name": name, "labels": _texts(file[name]["ids"])} for name in ("observation", "sample")]
    return _by_columns(file["sample/matrix"], axes)


def _read_tenx(matrix: Any) -> Labelled:
    """Read the matrix of Cell Ranger 3 or later, with the axes that its folder has."""
    features = matrix["features"]
    axes = [
        {"name": "feature", "labels": _texts(features["id"]), "titles": _texts(features["name"])},
        {"name": "barcode", "labels": _texts(matrix["barcodes"])},
    ]
    return _by_columns(matrix, axes)


def _texts(node: Any) -> list[str]:
    return list(node.asstr("utf-8")[()])


def _by_columns(group: Any, axes: Sequence[Json]) -> Labelled:
    """Read a matrix of compressed sparse columns."""
    lengths = np.diff(group["indptr"][()].astype(np.int64))
    columns = np.repeat(np.arange(len(lengths)), lengths)
    shape = [len(axis["labels"]) for axis in axes]
    return Labelled(Entries(shape, (group["indices"][()], columns), group["data"][()]), axes)


def _read_matlab(file: Any, variable: str | None) -> object:
    """A plain array of any size is read as it is. The engine knows what structs and objects mean."""
    variables = {name: node for name, node in file.items() if not name.startswith("#")}
    if variable is None and len(variables) == 1:
        (variable,) = variables
    node: Any = variables.get(variable)
    if _is_array(node) and _matlab_class(node) != "char" and "MATLAB_object_decode" not in node.attrs:
        return file[variable][()].T
    import scipy.io

    stream = io.BytesIO()
    scipy.io.savemat(stream, {name: _matlab_value(node) for name, node in variables.items()}, long_field_names=True)
    return stream.getvalue()


def _matlab_class(node: Any) -> str:
    name = node.attrs.get("MATLAB_class", "")
    return name.decode() if isinstance(name, bytes) else str(name)


def _matlab_value(node: Any) -> Any:
    """Return a value as scipy.io.savemat takes it. HDF5 has its dimensions in reverse."""
    if "MATLAB_sparse" in node.attrs:
        return _matlab_sparse(node)
    if not hasattr(node, "dtype"):
        return _matlab_struct(node)
    is_text = _matlab_class(node) == "char"
    if node.attrs.get("MATLAB_empty") or node.attrs.get("MATLAB_object_decode") == 3:  # 3 is an opaque object
        return "" if is_text else np.empty((0, 0))
    array = node[()].T
    if is_text:
        return np.array([row.astype("<u2").tobytes().decode("utf-16-le", "replace") for row in array])
    if array.dtype.kind == "O":
        return _matlab_cells(node)
    return array["real"] + 1j * array["imag"] if array.dtype.names else array


def _matlab_cells(node: Any) -> Any:
    references = node[()].T
    cells = np.empty(references.shape, object)
    for place, reference in np.ndenumerate(references):
        cells[place] = _matlab_value(node.file[reference])
    return cells


def _matlab_struct(group: Any) -> Any:
    """In an array of structs, each field has no class, and holds a reference for each struct."""
    import scipy.io.matlab

    fields = {name: _matlab_value(node) for name, node in group.items()}
    if not fields:
        return np.empty((0, 0))
    is_array = not any(_matlab_class(node) for node in group.values())
    structs = np.empty(next(iter(fields.values())).shape if is_array else (1, 1), [(name, object) for name in fields])
    for name, value in fields.items():
        structs[name][... if is_array else (0, 0)] = value
    name = _matlab_class(group)
    return structs if name in ("struct", "") else scipy.io.matlab.MatlabObject(structs, name)


def _matlab_sparse(group: Any) -> Any:
    import scipy.sparse

    starts = group["jc"][()]
    rows, values = (group[name][()] if name in group else np.empty(0, int) for name in ("ir", "data"))
    shape = (int(group.attrs["MATLAB_sparse"]), len(starts) - 1)
    return scipy.sparse.csc_matrix((values.astype(np.float64), rows, starts), shape)
