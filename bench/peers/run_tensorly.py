"""Time TensorLy, from random starts but for "default": run_tensorly.py METHOD FILE RANKS."""
# mypy: disable-error-code="import-untyped, import-not-found"

import sys

import numpy as np
import tensorly
from protocol import Run, load_dense, parse_ranks, relative_error, serve, timed
from tensorly.decomposition import non_negative_parafac_hals, parafac, parafac2, tucker


def main(method: str, path: str, rank_list: str) -> None:
    """Serve one of the methods below, each under TensorLy's own stopping rule."""
    x, ranks = load_dense(path), parse_ranks(rank_list)
    missing = np.isnan(x)
    mask = (~missing).astype(np.float64) if missing.any() else None
    data = x if mask is None else np.where(missing, 0, x)

    def cp(seed: int, rank: int = ranks[0]) -> object:
        return parafac(data, rank, init="random", random_state=seed, mask=mask)

    def default(seed: int) -> object:
        return parafac(data, ranks[0], random_state=seed, mask=mask)

    def hals(seed: int) -> object:
        return non_negative_parafac_hals(x, ranks[0], init="random", random_state=seed)

    def hooi(seed: int) -> object:
        return tucker(x, ranks, init="random", random_state=seed)

    def shifting(seed: int) -> object:
        return parafac2(x, ranks[0], init="random", random_state=seed)

    def each_rank(seed: int) -> object:
        return [cp(seed, rank) for rank in ranks][-1]

    fit = {
        "cp": cp,
        "default": default,
        "hals": hals,
        "tucker": hooi,
        "parafac2": shifting,
        "ranks": each_rank,
    }[method]
    full = {
        "tucker": tensorly.tucker_to_tensor,
        "parafac2": tensorly.parafac2_tensor.parafac2_to_tensor,
    }.get(method, tensorly.cp_to_tensor)

    def run(seed: int) -> Run:
        seconds, model = timed(lambda: fit(seed))
        return Run(seconds, relative_error(x, full(model)))

    serve(tensorly.__version__, run)


if __name__ == "__main__":
    main(*sys.argv[1:])
