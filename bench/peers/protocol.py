"""What every peer shares: it loads its input once, then makes one run a seed."""

import json
import sys
import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
T = TypeVar("T")


class Run(NamedTuple):
    """The time of one run, and the error or objective at which it stopped."""

    seconds: float
    reached: float = 0.0


def serve(version: str, run: Callable[[int], Run]) -> None:
    """Answer each seed on standard input with a line of JSON."""
    answers, sys.stdout = sys.stdout, sys.stderr  # some solvers print regardless
    for line in sys.stdin:
        answer = {**run(int(line))._asdict(), "version": version}
        print(json.dumps(answer), file=answers, flush=True)


def timed(work: Callable[[], T]) -> tuple[float, T]:
    """Return how many seconds the work takes, and its result."""
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def load_dense(path: str) -> Array:
    """Read a .npy file as float64."""
    return np.asarray(np.load(path), dtype=np.float64)


def parse_ranks(text: str) -> list[int]:
    """Read a list such as 16,16,16 or a range such as 1-8."""
    first, dash, last = text.partition("-")
    if dash:
        return list(range(int(first), int(last) + 1))
    return [int(rank) for rank in text.split(",")]


def relative_error(x: Array, model: Array) -> float:
    """Return |x - model| / |x| over the cells of x that are not NaN."""
    return float(np.sqrt(np.nansum((x - model) ** 2) / np.nansum(x**2)))
