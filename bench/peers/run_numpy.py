"""Time the two products of a dimension tree's sweep: run_numpy.py FILE RANK."""

import math
import sys

import numpy as np
from protocol import Run, serve, timed


def main(path: str, rank: str) -> None:
    """Serve the products of the squarest unfolding with each side's factors, in the file's precision."""
    x = np.load(path)
    splits = (math.prod(x.shape[:n]) for n in range(1, x.ndim))
    rows = min(splits, key=lambda size: size + x.size // size)
    unfolding = x.reshape(rows, -1)

    def run(seed: int) -> Run:
        rng = np.random.default_rng(seed)
        left, right = (
            rng.random((size, int(rank)), x.dtype) for size in unfolding.shape
        )
        return Run(timed(lambda: (unfolding @ right, left.T @ unfolding))[0])

    serve(np.__version__, run)


if __name__ == "__main__":
    main(*sys.argv[1:])
