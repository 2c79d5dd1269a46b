"""Counts are filtered, prepared, penalised and grouped as the command does it."""

import numpy as np
import pandas as pd
import pytest

import polyad

pytestmark = pytest.mark.filterwarnings("ignore::polyad.PolyadWarning")


def test_counts_are_predicted_in_their_own_units():
    x = np.outer([1.0, 10, 3], [1, 2, 3, 0])
    for step in ({"normalise": 1}, {"clr": 1}):
        model = polyad.cp(x, rank=1, min_cells={1: 1}, **step)
        np.testing.assert_allclose(model.predict(), x[:, :3], rtol=1e-6)


def test_counts_end_in_groups():
    x = np.array([[9.0, 3, 0, 0], [0, 0, 4, 8], [3, 1, 0, 0], [0, 0, 2, 4]])
    model = polyad.nmf(x, rank=2, loss="kl", cluster={0: 2}, truth=pd.Series(list("abab"), name="kind"))
    assert model.clusters["adjusted_rand"] == 1
    assert model.clusters["sizes"] == [2, 2]


def test_counts_of_spikes_are_smoothed():
    random = np.random.default_rng(1)
    spikes = pd.DataFrame({"trial": random.integers(5, size=400), "t_ms": random.normal(300, 80, size=400)})

    def roughness(**options):
        model = polyad.cp(spikes, rank=1, modes=["trial", "t_ms:20"], loss="poisson", **options)
        return np.sum(np.diff(model.factors[1], 2, axis=0) ** 2)

    assert roughness(constraint={"t_ms": "smooth"}) < roughness() / 10
