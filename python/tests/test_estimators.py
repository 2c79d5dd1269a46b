import numpy as np
import pytest
import scipy.sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import parametrize_with_checks

from polyad.estimators import NMF

pytestmark = pytest.mark.filterwarnings("ignore::polyad.PolyadWarning")


@parametrize_with_checks([NMF(), NMF(2)])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_the_factors_give_the_stated_error(x):
    matrix = x.reshape(12, -1)
    nmf = NMF(3, random_state=0)
    fitted = nmf.inverse_transform(nmf.fit_transform(matrix))
    np.testing.assert_allclose(np.linalg.norm(matrix - fitted), nmf.reconstruction_err_)


def test_a_search_finds_enough_components():
    random = np.random.default_rng(0)
    classes = np.arange(60) % 3
    counts = random.poisson(1 + 20 * np.repeat(np.eye(3), 4, axis=1)[classes])
    search = GridSearchCV(make_pipeline(NMF(), LogisticRegression()), {"nmf__n_components": [1, 3]}, cv=3)
    assert search.fit(counts, classes).best_params_ == {"nmf__n_components": 3}
    assert search.best_score_ == 1


@pytest.mark.parametrize("kind", [np.asarray, scipy.sparse.csr_matrix])
def test_a_row_of_zeros_scores_the_same_alone_as_among_others(x, kind):
    fitted = NMF(2).fit(x[0])
    rows = np.vstack([np.zeros(8), x[1]])
    np.testing.assert_array_equal(fitted.transform(kind(rows[:1])), fitted.transform(kind(rows))[:1])
