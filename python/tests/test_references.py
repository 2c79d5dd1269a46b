"""A DataFrame serves as a library of references."""

import numpy as np
import pandas as pd
import pytest

import polyad

pytestmark = pytest.mark.filterwarnings("ignore::polyad.PolyadWarning")

LIBRARY = pd.DataFrame({"one": [0.5, 0.25, 0.25, 0], "two": [0, 0.25, 0.25, 0.5]}, index=list("abcd"))
AMOUNTS = pd.DataFrame({"one": [20, 0, 8], "two": [40, 8, 0]}, index=["s1", "s2", "s3"])
COUNTS = AMOUNTS @ LIBRARY.T


@pytest.mark.parametrize("library", [LIBRARY, LIBRARY[::-1].T, LIBRARY.reset_index(names="type")])
def test_references_are_fitted_and_name_components(library):
    refit = polyad.project(library, COUNTS, report=True)
    assert refit.loss == "poisson"
    assert "Leading references" in refit.page
    np.testing.assert_allclose(refit.frame("amounts").set_index("sample")[["one", "two"]], AMOUNTS, atol=1e-6)
    assert list(refit.loadings(0)) == ["one", "two"]
    nearest = polyad.compare(polyad.nmf(COUNTS, rank=2), library).nearest
    assert sorted(match["reference"] for match in nearest) == ["one", "two"]


def test_a_series_is_one_sample():
    np.testing.assert_allclose(polyad.project(LIBRARY, COUNTS.loc["s1"]).scores, [[20, 40]], atol=1e-6)


def test_ten_times_the_fluorescence_has_ten_times_the_fmax():
    polyad.eem("study", write_example=True)
    model = polyad.eem("study/samples", rank=3, starts=1, no_split_half=True)
    fmax = model.frame("fmax").set_index("sample")
    np.testing.assert_allclose(model.project(10 * model.tensor, "sample"), 10 * fmax, atol=1e-3)
    again = polyad.eem("study/samples", model=model)
    np.testing.assert_allclose(again.frame("fmax").set_index("sample"), fmax, atol=1e-4)
    assert again.frame("indices")["fi"].notna().all()
