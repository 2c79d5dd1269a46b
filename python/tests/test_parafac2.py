"""PARAFAC2 from arrays and from lists of matrices."""

import numpy as np
import pandas as pd
import pytest

import polyad


@pytest.fixture
def runs():
    rng = np.random.default_rng(1)
    amounts, spectra = rng.uniform(0.2, 1, (10, 2)), rng.random((12, 2)) ** 3
    matrices = []
    for row in amounts:
        time = np.arange(rng.integers(40, 60))[:, None]
        matrices.append((np.exp(-(((time - rng.uniform(15, 22) - [0, 4]) / 3) ** 2)) * row) @ spectra.T)
    return matrices, amounts


def test_matrices_of_unequal_length_give_their_amounts(runs):
    matrices, amounts = runs
    model = polyad.parafac2(matrices, rank=2)
    assert model.kind == "parafac2"
    assert model.lengths == [len(matrix) for matrix in matrices]
    assert np.corrcoef(amounts.T, model.factors[0].T)[:2, 2:].max(axis=1).min() > 0.9999
    found, _, spectra = model.factors
    first = (model.profiles[0] * found[0] * model.weights) @ spectra.T
    np.testing.assert_allclose(first[: len(matrices[0])], matrices[0], atol=1e-4)
    np.testing.assert_allclose(model.predict()[0], first, atol=1e-12)
    np.testing.assert_allclose(model.project(matrices[:3], mode=0), found[:3], atol=1e-4)
    assert polyad.rank(matrices, model="parafac2").suggested == 2


def test_frames_label_the_channels(runs):
    frames = [pd.DataFrame(matrix, columns=list("abcdefghijkl")) for matrix in runs[0]]
    assert list(polyad.parafac2(frames, rank=2).loadings(2).index) == list("abcdefghijkl")
    with pytest.raises(ValueError, match="frame 1 has other columns"):
        polyad.parafac2([frames[0], frames[1].iloc[:, ::-1]], rank=2)


def test_matrices_must_share_their_columns():
    with pytest.raises(ValueError, match="matrix 1 has 3 columns"):
        polyad.parafac2([np.ones((5, 4)), np.ones((6, 3))], rank=1)
