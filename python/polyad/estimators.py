"""Estimators with scikit-learn's interface, for its pipelines and searches."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

import polyad

from ._types import Floats

__all__ = ["NMF"]

# The parameters that are keywords of polyad.nmf.
_PASSED_ON = ("loss", "method", "init", "l1", "l2", "starts", "tol", "max_iter", "threads")


class NMF(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Nonnegative matrix factorisation, X ≈ W·H. Cells that are NaN are left out of the fit.

    Parameters
    ----------
    n_components
        The rank, or "auto" to choose it from the data.
    loss, method, init, l1, l2, starts, tol, max_iter, threads
        As for `polyad.nmf`. None is the default there.
    random_state
        A seed, or a RandomState to draw one from. With None, fits repeat.

    Attributes
    ----------
    components_
        H, whose rows have unit norm.
    model_
        The `polyad.Model`.
    n_components_, n_iter_, reconstruction_err_
        The rank, the number of sweeps, and ‖X − W·H‖.
    """

    def __init__(
        self,
        n_components: int | Literal["auto"] = "auto",
        *,
        loss: str | None = None,
        method: str | None = None,
        init: str | None = None,
        l1: float | None = None,
        l2: float | None = None,
        starts: int | None = None,
        tol: float | None = None,
        max_iter: int | None = None,
        threads: int | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_components = n_components
        self.loss = loss
        self.method = method
        self.init = init
        self.l1 = l1
        self.l2 = l2
        self.starts = starts
        self.tol = tol
        self.max_iter = max_iter
        self.threads = threads
        self.random_state = random_state

    def fit(self, X: Any, y: object = None) -> NMF:
        """Learn the components."""
        options = {name: getattr(self, name) for name in _PASSED_ON}
        self.model_ = polyad.nmf(self._validate(X, reset=True), self.n_components, seed=self._seed(), **options)
        self.components_ = self.model_.factors[1].T.copy()
        self.n_components_ = self._n_features_out = len(self.components_)
        run = self.model_.metadata["run"]
        self.n_iter_ = run["sweeps"]
        self.reconstruction_err_ = self.model_.error * run["data_norm"]
        return self

    def fit_transform(self, X: Any, y: object = None) -> Floats:
        """Learn the components, and return W."""
        model = self.fit(X).model_
        return model.factors[0] * model.weights

    def transform(self, X: Any) -> Floats:
        """Return W for new rows."""
        check_is_fitted(self)
        rows = self._validate(X, reset=False)
        scores = self.model_.project(rows, mode=0, threads=self.threads)
        return scores * self.model_.weights

    def inverse_transform(self, X: Any) -> Floats:
        """Return W·H, given W."""
        check_is_fitted(self)
        return np.asarray(check_array(X, accept_sparse=True) @ self.components_)

    def _validate(self, X: Any, reset: bool) -> Any:
        return validate_data(
            self,
            X,
            reset=reset,
            accept_sparse=("csr", "csc", "coo"),
            dtype=[np.float64, np.float32],
            ensure_all_finite="allow-nan",
            ensure_non_negative=True,
        )

    def _seed(self) -> int | None:
        if self.random_state is None:
            return None
        if isinstance(self.random_state, int | np.integer):
            return int(self.random_state)
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = True
        tags.input_tags.sparse = True
        tags.input_tags.allow_nan = True
        return tags
