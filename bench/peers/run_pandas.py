"""Time pandas from a long table to indices: run_pandas.py ENGINE FILE."""
# mypy: disable-error-code="import-untyped, import-not-found"

import sys

import pandas as pd
from protocol import Run, serve, timed


def main(engine: str, path: str) -> None:
    """Serve reads of a table whose last column holds the values."""

    def read() -> list[object]:
        table = pd.read_csv(path, engine=engine)
        return [pd.factorize(table[mode]) for mode in table.columns[:-1]]

    serve(pd.__version__, lambda _: Run(timed(read)[0]))


if __name__ == "__main__":
    main(*sys.argv[1:])
