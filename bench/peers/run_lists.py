"""Time every user's ten best items: run_lists.py FILE RANK."""

import sys

import numpy as np
from protocol import Run, serve, timed

TOP = 10
USERS_AT_ONCE = 256


def main(path: str, rank: str) -> None:
    """Serve lists from random factors of the log's shape. It neither leaves out seen items nor saves them."""
    shape = np.loadtxt(path, np.int64, usecols=(0, 1)).max(axis=0)

    def run(seed: int) -> Run:
        rng = np.random.default_rng(seed)
        users, items = (
            rng.standard_normal((size, int(rank)), np.float32) for size in shape
        )

        def lists() -> None:
            for first in range(0, len(users), USERS_AT_ONCE):
                np.argpartition(
                    users[first : first + USERS_AT_ONCE] @ items.T, -TOP, axis=1
                )

        return Run(timed(lists)[0])

    serve(np.__version__, run)


if __name__ == "__main__":
    main(*sys.argv[1:])
