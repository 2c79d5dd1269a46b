"""Loading the shared library, which internal/capi/libpolyad describes."""

import ctypes
import os
import shutil
import sys
import threading
from collections.abc import Sequence
from ctypes import c_bool, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

#: A part of a message: bytes, or a contiguous array.
Part = bytes | NDArray[Any]

_PATH = Path(__file__).with_name("libpolyad.dll" if sys.platform == "win32" else "libpolyad.so")

_PARTS = [c_void_p, c_void_p, c_size_t]
_SIGNATURES: dict[str, tuple[Any, Sequence[Any]]] = {
    "polyad_start": (None, [c_int64, *_PARTS]),
    "polyad_wait": (c_bool, [c_int64, c_int64]),
    "polyad_size": (c_int64, [c_int64, c_int64]),
    "polyad_read": (None, [c_int64, c_int64, c_void_p]),
    "polyad_cancel": (c_bool, [c_int64]),
    "polyad_release": (None, [c_int64]),
    "polyad_main": (c_int, _PARTS),
}

_library: ctypes.CDLL | None = None
_lock = threading.Lock()
# Whether a parent process had loaded the library before it forked this one.
_inherited = False


def load() -> ctypes.CDLL:
    """Return this process's library. Its functions release the GIL."""
    global _library
    if _library is not None:  # with no lock, since a finaliser may call this in a thread that holds it
        return _library
    with _lock:
        if _library is None:
            library = _open_copy() if _inherited else ctypes.CDLL(str(_PATH))
            for name, (result, arguments) in _SIGNATURES.items():
                function = getattr(library, name)
                function.restype = result
                function.argtypes = arguments
            _library = library
        return _library


def _open_copy() -> ctypes.CDLL:
    """Start a Go runtime of this process's own.

    A fork leaves the runtime's threads behind, so a call to the inherited library would hang. The
    loader takes a copy of the file for another library, and starts it afresh.
    """
    cause = None
    if sys.platform == "linux":
        try:
            # Some builds of Python, such as conda's, lack os.memfd_create.
            descriptor = ctypes.CDLL(None).memfd_create(b"libpolyad", 0)
            with open(descriptor, "wb") as copy, _PATH.open("rb") as original:
                shutil.copyfileobj(original, copy)
                copy.flush()
                # The loader knows a library by its path, so this must differ from any ancestor's.
                return ctypes.CDLL(f"/proc/{os.getpid()}/fd/{copy.fileno()}")
        except (OSError, ValueError, AttributeError) as error:
            cause = error
    raise RuntimeError(
        "polyad cannot run in a process that was forked after its parent had used polyad: start the "
        'process with multiprocessing.get_context("spawn"), or use threads'
    ) from cause


def _forget_after_fork() -> None:
    global _library, _lock, _inherited
    _inherited = _inherited or _library is not None or _lock.locked()
    _library = None
    _lock = threading.Lock()


if sys.platform != "win32":
    os.register_at_fork(after_in_child=_forget_after_fork)


def pointers_to(parts: Sequence[Part]) -> tuple[object, object, int]:
    """Return the arguments that pass some parts. The caller must keep the parts alive."""
    arrays = [np.frombuffer(part, np.uint8) if isinstance(part, bytes) else part for part in parts]
    count = len(arrays)
    addresses = (c_void_p * count)(*(array.ctypes.data for array in arrays))
    sizes = (c_size_t * count)(*(array.nbytes for array in arrays))
    return addresses, sizes, count
