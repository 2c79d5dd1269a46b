"""Time 200 sweeps of scikit-learn's NMF: run_sklearn.py LOSS FILE RANK."""
# mypy: disable-error-code="import-untyped, import-not-found"

import sys

import numpy as np
import sklearn
from protocol import Run, load_dense, serve, timed
from scipy.io import mmread
from sklearn.decomposition import NMF

LOSSES = {"gaussian": ("frobenius", "cd"), "kl": ("kullback-leibler", "mu")}


def main(loss: str, path: str, rank: str) -> None:
    """Serve runs that reach a relative error, or a generalised KL divergence."""
    sparse = path.endswith(".mtx")
    x = mmread(path).tocsr() if sparse else load_dense(path)
    norm = float(np.linalg.norm(x.data if sparse else x))
    beta_loss, solver = LOSSES[loss]

    def run(seed: int) -> Run:
        nmf = NMF(
            int(rank),
            init="random",
            solver=solver,
            beta_loss=beta_loss,
            tol=0,
            max_iter=200,
            random_state=seed,
        )
        seconds, _ = timed(lambda: nmf.fit(x))
        root = float(nmf.reconstruction_err_)  # the root of twice the divergence
        return Run(seconds, root**2 / 2 if loss == "kl" else root / norm)

    serve(sklearn.__version__, run)


if __name__ == "__main__":
    main(*sys.argv[1:])
