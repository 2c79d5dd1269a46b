"""Time an epoch of ComplEx-N3 in PyTorch: run_torch.py FILE RANK BATCH.

The method is that of Lacroix, Usunier and Obozinski (2018): reciprocal
relations, cross-entropy over all entities, the N3 penalty and Adagrad. Every
step does the same work, so a run times a few seconds of them and scales up.
"""
# mypy: disable-error-code="import-not-found"

import sys
import time

import numpy as np
import torch
from protocol import Run, serve

WARM_STEPS, TIMED_SECONDS = 3, 3.0
PENALTY, STEP, START_SCALE = 0.05, 0.1, 1e-3


def read_triples(path: str) -> torch.Tensor:
    """Return numbered (head, relation, tail) rows, each with its reciprocal."""
    names = np.loadtxt(path, dtype=str, comments=None)
    head, tail = np.unique(names[:, ::2], return_inverse=True)[1].reshape(-1, 2).T
    relation = np.unique(names[:, 1], return_inverse=True)[1]
    reciprocal = relation + relation.max() + 1
    rows = np.hstack([[head, relation, tail], [tail, reciprocal, head]]).T
    return torch.tensor(rows)


def loss(
    entities: torch.Tensor, relations: torch.Tensor, batch: torch.Tensor
) -> torch.Tensor:
    """Return a batch's mean loss. A row holds real parts, then imaginary ones."""
    ends = entities.index_select(0, batch[:, ::2].T.flatten())
    links = relations.index_select(0, batch[:, 1])
    (a, b), (c, d) = ends[: len(batch)].chunk(2, 1), links.chunk(2, 1)
    scores = torch.cat([a * c - b * d, a * d + b * c], 1) @ entities.T
    real, imaginary = torch.cat([ends, links]).chunk(2, 1)
    squares = real * real + imaginary * imaginary
    n3 = (squares * squares.sqrt()).sum() / len(batch)
    return torch.nn.functional.cross_entropy(scores, batch[:, 2]) + PENALTY * n3


def main(path: str, rank: str, batch_size: str) -> None:
    """Serve estimates of an epoch's time."""
    torch.set_flush_denormal(True)
    triples = read_triples(path)
    sizes = (triples.max(0).values[:2] + 1).tolist()

    def run(seed: int) -> Run:
        torch.manual_seed(seed)
        entities, relations = (
            torch.nn.Parameter(START_SCALE * torch.randn(size, 2 * int(rank)))
            for size in sizes
        )
        adagrad = torch.optim.Adagrad([entities, relations], lr=STEP, fused=True)
        batches = torch.split(triples[torch.randperm(len(triples))], int(batch_size))
        ends: list[float] = []
        for batch in batches:
            adagrad.zero_grad()
            torch.autograd.backward(loss(entities, relations, batch))
            adagrad.step()
            ends.append(time.perf_counter())
            if len(ends) > WARM_STEPS and ends[-1] - ends[0] > TIMED_SECONDS:
                break
        return Run(float(np.diff(ends[WARM_STEPS - 1 :]).mean()) * len(batches))

    serve(torch.__version__, run)


if __name__ == "__main__":
    main(*sys.argv[1:])
