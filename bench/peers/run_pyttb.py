"""Time pyttb from random starts: run_pyttb.py METHOD FILE RANKS [SECONDS]."""
# mypy: disable-error-code="import-untyped, import-not-found, attr-defined"

import sys
from collections.abc import Callable
from typing import Literal

import numpy as np
import pyttb
from protocol import Run, load_dense, parse_ranks, serve, timed

Algorithm = Literal["mu", "pdnr", "pqnr"]


def load_sparse(path: str) -> pyttb.sptensor:
    """Read a .tns file that counts from 1."""
    table = np.loadtxt(path)
    cells, values = table[:, :-1].astype(np.int64) - 1, table[:, -1:]
    return pyttb.sptensor(cells, values, tuple(cells.max(axis=0) + 1))


def least_squares(method: str, path: str, ranks: list[int]) -> Callable[[int], Run]:
    """Return a run of cp_als or tucker_als, under its own stopping rule."""
    x: pyttb.tensor | pyttb.sptensor
    if method == "sparse":
        x = load_sparse(path)
    else:
        x = pyttb.tensor(np.asfortranarray(load_dense(path)), copy=False)

    def error() -> float:
        if method == "tucker":
            return 1 - float(pyttb.tucker_als(x, ranks, printitn=0)[2]["fit"])
        return 1 - float(pyttb.cp_als(x, ranks[0], printitn=0)[2]["fit"])

    def run(seed: int) -> Run:
        np.random.seed(seed)
        return Run(*timed(error))

    return run


def poisson(path: str, rank: int, limit: float) -> Callable[[int], Run]:
    """Return a run of cp_apr, which reaches minus a log-likelihood.

    The first run tries every algorithm and keeps the fastest: the first to
    converge or, if none does within the limit, the one that gets furthest.
    """
    x = load_sparse(path)
    candidates: list[Algorithm] = ["mu", "pdnr", "pqnr"]

    def fit(algorithm: Algorithm, seed: int) -> Run:
        np.random.seed(seed)
        seconds, (_, _, output) = timed(
            lambda: pyttb.cp_apr(x, rank, algorithm, stoptime=limit, printitn=0)
        )
        return Run(seconds, -float(output["obj"]))

    def run(seed: int) -> Run:
        runs = {}
        for algorithm in candidates:
            try:
                runs[algorithm] = fit(algorithm, seed)
            except AssertionError as error:  # how pqnr gives up on a row
                print(f"{algorithm}: {error}", file=sys.stderr)
        best = min(runs, key=lambda a: (min(runs[a].seconds, limit), runs[a].reached))
        candidates[:] = [best]
        return runs[best]

    return run


def main(method: str, path: str, rank_list: str, limit: str = "inf") -> None:
    """Serve cp, sparse (cp on a .tns file), tucker or poisson."""
    ranks = parse_ranks(rank_list)
    if method == "poisson":
        serve(pyttb.__version__, poisson(path, ranks[0], float(limit)))
    else:
        serve(pyttb.__version__, least_squares(method, path, ranks))


if __name__ == "__main__":
    main(*sys.argv[1:])
