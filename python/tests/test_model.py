import copy
import html
import pickle
import sys
import types

import numpy as np
import pandas as pd
import pytest
import tensorly
from numpy.testing import assert_allclose, assert_array_equal

import polyad


@pytest.fixture
def ratings():
    random = np.random.default_rng(0)
    rows = [(f"u{u}", f"i{i}", 1 + (u * i) % 5) for u in range(12) for i in range(9) if random.random() < 0.7]
    return pd.DataFrame(rows, columns=["user", "item", "stars"])


@pytest.fixture
def recommender(ratings):
    return polyad.cp(ratings, 2, modes=["user", "item"], value="stars", absent="missing", l2=0.1)


def test_the_arrays_give_the_error_and_the_predictions(x):
    model = polyad.cp(x, rank=3, nonneg=True)
    weights, factors = model
    fitted = np.einsum("r,ir,jr,kr->ijk", weights, *factors)
    assert (model.kind, model.shape, model.rank) == ("cp", x.shape, 3)
    assert_allclose(model.error, np.linalg.norm(x - fitted) / np.linalg.norm(x))
    assert_allclose(model.predict(), fitted)
    cells = ([5, 0, 5], [9, 1, 9], [2, 7, 2])
    assert_allclose(model.predict(cells), fitted[cells])
    assert_allclose(model.project(fitted[:4], mode=0), factors[0][:4], atol=1e-6)
    assert_array_equal(model.loadings(-1), factors[2])


def test_arrays_cannot_drift_from_the_model(x):
    with pytest.raises(ValueError, match="read-only"):
        polyad.cp(x, 2).factors[0][0, 0] = 1


def test_a_frame_of_cells_keeps_its_order(recommender):
    cells = pd.DataFrame({"item": ["i3", "i0"], "user": ["u11", "u2"]})
    fitted = pd.DataFrame(recommender.predict(), *(axis.labels for axis in recommender.axes))
    assert_allclose(recommender.predict(cells), [fitted.loc["u11", "i3"], fitted.loc["u2", "i0"]])


def test_records_are_saved_and_copied_but_not_pickled(ratings, recommender):
    listed = polyad.recommend(recommender, for_={"user": "u3"}).frame()
    assert set(listed["item"]) == set(ratings["item"]) - set(ratings.query("user == 'u3'")["item"])
    recommender.save("m.npz")
    for same in (polyad.load("m.npz"), copy.deepcopy(recommender)):
        assert polyad.recommend(same, for_={"user": "u3"}).frame().equals(listed)

    shared = pickle.loads(pickle.dumps(recommender))
    assert_array_equal(shared.predict(), recommender.predict())
    assert shared.facts == recommender.facts
    with pytest.raises(ValueError, match="`seen`"):
        polyad.recommend(shared, for_={"user": "u3"})
    assert polyad.recommend(shared, for_={"user": "u3"}, seen=ratings, value="stars").frame().equals(listed)


def test_a_pickle_leaves_out_the_tensor():
    model = polyad.eeg("example:eeg", 1)
    assert len(pickle.dumps(model)) < model.tensor.nbytes / 10


def test_tensorly_models_convert_both_ways(x):
    for model, full in [
        (polyad.cp(x, 3), tensorly.cp_to_tensor),
        (polyad.tucker(x, (3, 2, 2)), tensorly.tucker_to_tensor),
    ]:
        theirs = model.to_tensorly()
        assert_allclose(full(theirs), model.predict())
        assert_allclose(polyad.Model.from_tensorly(theirs).predict(), model.predict())


def test_a_conversion_warns_of_what_it_loses(x):
    with pytest.warns(polyad.PolyadWarning, match="preprocessing"):
        polyad.cp(x, 2, center=0).to_tensorly()


def test_pyttb_models_convert_both_ways(x, monkeypatch):
    """pyttb is not on conda-forge, so this has a stand-in with its constructor and attributes."""

    class Ktensor:
        def __init__(self, factor_matrices, weights):
            self.factor_matrices = factor_matrices
            self.weights = weights

    monkeypatch.setitem(sys.modules, "pyttb", types.SimpleNamespace(ktensor=Ktensor))
    model = polyad.cp(x, 3)
    assert_array_equal(polyad.Model.from_pyttb(model.to_pyttb()).predict(), model.predict())


def test_a_start_may_be_a_pair_that_leaves_modes_out(x):
    spectra = polyad.cp(x, 3).factors[1]
    assert_allclose(polyad.cp(x, init=(None, [None, spectra, None]), fix=1).factors[1], spectra)


def test_factors_that_disagree_are_refused():
    with pytest.raises(ValueError, match=r"column|component|rank"):
        polyad.Model.from_factors(None, [np.ones((3, 2)), np.ones((3, 4))])


def test_data_is_not_a_model(x):
    with pytest.raises(ValueError, match="not a model"):
        polyad.load(x)


def test_a_notebook_shows_figures_and_labels_as_text(x):
    model = polyad.cp(x, 2, axis={2: ['"><b>', *"abcdefg"]})
    assert "Fit 0." in repr(model)
    shown = model._repr_html_()
    assert "&lt;svg" in shown
    assert '"><b>' not in html.unescape(shown)


def test_a_notebook_gets_a_fields_own_figures_and_a_progress_bar(monkeypatch):
    shown = []
    handle = types.SimpleNamespace(update=lambda bundle, raw: shown.append(bundle["text/html"]))
    ipython = types.SimpleNamespace(
        get_ipython=lambda: types.SimpleNamespace(kernel=None),
        display=types.SimpleNamespace(display=lambda bundle, raw, display_id: handle.update(bundle, raw) or handle),
    )
    monkeypatch.setitem(sys.modules, "IPython", ipython)
    assert "its loading on the channels" in polyad.eeg("example:eeg", 1, quiet=True).page

    monkeypatch.setattr(polyad._progress, "_DELAY_SECONDS", 0)
    bar = polyad._progress.ProgressBar()
    bar.show({"sweep": 3, "max_iter": 10, "measure": "fit", "value": 0.5})
    bar.clear()
    assert shown == ['<progress value="3" max="10"></progress> sweep 3 of at most 10, fit 0.500000', ""]
