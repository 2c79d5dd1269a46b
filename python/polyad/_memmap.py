"""Finding the file behind a NumPy memmap, so that a fit can read that in place."""

import mmap
import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._types import Json

_SAMPLES = 16
_SAMPLE_BYTES = 4096


def locate(array: NDArray[Any]) -> Json | None:
    """Say where a memmap's cells lie in its file, if they lie together and the file still holds them."""
    if not isinstance(array, np.memmap) or array.filename is None or array.mode == "c" or array.size == 0:
        return None
    if array.dtype not in (np.float32, np.float64) or not (array.flags.c_contiguous or array.flags.f_contiguous):
        return None
    whole: Any = array
    while isinstance(whole.base, np.ndarray):
        whole = whole.base
    if not isinstance(whole.base, mmap.mmap):
        return None
    path, offset = os.fspath(array.filename), array.offset + array.ctypes.data - whole.ctypes.data
    if whole.base.size() < offset + array.nbytes:  # reading it would end the process
        raise ValueError(f"{path} has been cut short since it was mapped")
    column_major = not array.flags.c_contiguous
    if not _holds(path, offset, (array.T if column_major else array).reshape(-1).view(np.uint8)):
        return None
    return {"Path": path, "Offset": offset, "Shape": array.shape, "Type": array.dtype.name, "ColumnMajor": column_major}


def _holds(path: str, offset: int, mapped: NDArray[np.uint8]) -> bool:
    """Compare samples of a mapping with a file, since another may have taken the path."""
    try:
        with open(path, "rb") as file:
            for start in np.linspace(0, max(0, len(mapped) - _SAMPLE_BYTES), _SAMPLES, dtype=np.int64):
                sample = mapped[start : start + _SAMPLE_BYTES].tobytes()
                file.seek(offset + int(start))
                if file.read(len(sample)) != sample:
                    return False
    except OSError:
        return False
    return True
