"""Whatever holds the data, the result is the same."""

import datetime

import anndata
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal

import polyad

pytestmark = pytest.mark.filterwarnings("ignore::polyad.PolyadWarning")


def read(data, **keywords):
    return polyad.info(data, **keywords).tensor


def mapped(x):
    np.save("x.npy", x)
    return np.load("x.npy", mmap_mode="r")


def unaligned(x):
    return np.frombuffer(b"\0" + x.tobytes(), offset=1).reshape(x.shape)


def strided(x):
    return np.repeat(x[::-1], 2, axis=1)[::-1, ::2]


@pytest.mark.parametrize(
    "convert", [np.asfortranarray, mapped, unaligned, strided, np.ndarray.tolist, lambda x: x.astype(">f8")]
)
def test_any_layout_gives_the_same_fit(x, convert):
    assert_array_equal(read(convert(x)), x)
    assert_allclose(polyad.cp(convert(x), 3).error, polyad.cp(x, 3).error, rtol=1e-3)


@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int64, np.float16, np.longdouble, object])
def test_other_types_are_converted(x, dtype):
    values = (10 * x).astype(dtype)
    assert_array_equal(read(values), values.astype(float))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("order", "CF")
def test_floats_are_not_copied(x, dtype, order):
    values = x.astype(dtype, order=order)
    assert np.shares_memory(read(values), values)


def test_masked_cells_are_missing(x):
    masked = np.ma.masked_greater(x, 0.5)
    assert_array_equal(read(masked), masked.filled(np.nan))


def test_options_leave_the_input_as_it_was(x):
    x[0, 0] = -999
    original = x.copy()
    polyad.cp(x, 2, missing=-999, center=0, scale=1, exclude={0: [1]}, test=polyad.Entries(x.shape, [[2]] * 3, [1]))
    assert_array_equal(x, original)


@pytest.mark.parametrize(
    ("data", "exception"),
    [
        (np.ones((3, 3), complex), TypeError),
        (np.full((3, 3), "a"), TypeError),
        ({"a": 1}, TypeError),
        (None, ValueError),
        (np.ones((3, 0)), ValueError),
        (np.ones(3), ValueError),
        (np.full((3, 3), np.inf), ValueError),
        (pd.DataFrame(), ValueError),
        (polyad.Entries((2, 2), [[0], [2]], [1]), ValueError),
        (polyad.Entries((2, 2), [[0], [-1]], [1]), ValueError),
        (polyad.Entries((2, 2), [[0], [2**32]], [1]), ValueError),
        (polyad.Entries((2, 2), [[0], [0, 1]], [1]), ValueError),
        (polyad.Entries((2, 2), [[0], [0]]), ValueError),
        (polyad.Entries((2, 2), [], [1]), ValueError),
    ],
)
def test_bad_data_is_refused(data, exception):
    with pytest.raises(exception):
        polyad.cp(data, 1)


@pytest.mark.parametrize("kind", [scipy.sparse.csr_matrix, scipy.sparse.csc_array, scipy.sparse.lil_array])
def test_a_sparse_matrix_stays_sparse(x, kind):
    matrix = np.where(x[0] > 0.1, x[0], 0)
    entries = read(kind(matrix))
    assert_array_equal(entries.index, np.nonzero(matrix))
    assert_array_equal(entries.values, matrix[np.nonzero(matrix)])


def test_a_stored_zero_is_known_where_the_rest_is_missing():
    ratings = scipy.sparse.coo_array(([0.0, 4.0], ([0, 1], [1, 0], [2, 2])), shape=(2, 2, 3))
    assert list(read(ratings, absent="missing").values) == [0, 4]


def test_indices_without_labels_count_from_zero():
    clicks = scipy.sparse.csr_array(np.array([[1, 1, 0, 0], [1, 1, 1, 0], [0, 0, 0, 1.0]]))
    best = polyad.recommend(polyad.cp(clicks, 1), for_={0: 0}, top=1)
    assert best.frame().iloc[0, 0] == "2"
    assert_array_equal(read(np.eye(3), exclude={0: [0, 1]}), [[0, 0, 1]])


def test_a_long_frame_reads_as_its_parquet_file():
    times = pd.date_range("2021-03-27", periods=40, freq="97min", tz="Europe/Paris")
    frame = pd.DataFrame(
        {
            "text": ["b", "é", None, "a"] * 10,
            "size": pd.Categorical(["small", "large"] * 20, ["small", "medium", "large"], ordered=True),
            "number": pd.array([7, 10, None, 7, 9] * 8, "Int64"),
            "flag": [True, False] * 20,
            "day": [datetime.date(2020, 1, 1 + k % 3) for k in range(40)],
            "zoned": times,
            "offset": times.tz_convert("+05:30"),
            "clock": times.tz_localize(None),
            "wait": pd.to_timedelta(np.arange(40), "min"),
            "value": np.arange(40, dtype=np.float32) / 10,
        }
    )
    frame.to_parquet("frame.parquet")
    for modes, value in [
        (["text", "size", "number"], "value"),
        (["flag", "day:weekday"], "wait"),
        (["zoned:hour", "offset:hour", "clock:hour"], None),
    ]:
        ours, theirs = (polyad.info(data, modes=modes, value=value, absent="zero") for data in (frame, "frame.parquet"))
        assert ours.axes == theirs.axes
        assert_array_equal(polyad.cp(ours, 1).predict(), polyad.cp(theirs, 1).predict())


def test_a_frame_is_a_labelled_matrix(x):
    frame = pd.DataFrame(x[0], pd.Index([f"s{k}" for k in range(10)], name="sample"), list("abcdefgh"))
    model = polyad.nmf(frame, 2)
    assert list(model.loadings("sample").index) == list(frame.index)
    assert list(model.loadings(1).index) == list(frame.columns)
    assert_allclose(model.project(frame.iloc[:3, ::-1], 0), model.project(x[0, :3], 0))
    assert_array_equal(read(pd.DataFrame(x[0])), x[0])


def test_a_frame_may_test_a_fit_to_a_file():
    frame = pd.DataFrame([(f"u{u}", f"i{i}", u + i, 0) for u in range(6) for i in range(5)], columns=list("uivw"))
    frame.to_csv("all.csv", index=False)
    frame[::7].to_csv("test.csv", index=False)
    scores = [
        polyad.cp(data, 2, modes=["u", "i"], value="v", test=test)["test"]
        for data in ("all.csv", frame)
        for test in ("test.csv", frame[::7])
    ]
    assert scores == [scores[0]] * 4


def test_xarray_gives_names_labels_and_coordinates(x):
    coords = {"sample": list("abcdefghijkl"), "emission": ("emission", 300 + 5.0 * np.arange(10), {"units": "nm"})}
    array = xr.DataArray(x, coords, ["sample", "emission", "other"])
    model = polyad.cp(array, 3, nonneg="emission")
    assert model.axes == [
        polyad.Axis("sample", labels=coords["sample"]),
        polyad.Axis("emission", coords=list(range(300, 350, 5)), unit="nm"),
        polyad.Axis("other"),
    ]


def test_anndata_gives_its_names_from_memory_or_a_file(x):
    cells = anndata.AnnData(scipy.sparse.csr_matrix(x[0].astype(np.float32)))
    cells.var_names = [f"gene{k}" for k in range(8)]
    cells.write_h5ad("cells.h5ad")
    for data in (cells, "cells.h5ad", anndata.read_h5ad("cells.h5ad", backed="r")):
        assert list(polyad.nmf(data, 2).loadings("var").index) == list(cells.var_names)


def test_options_by_mode_take_values_in_memory(x):
    features = x.reshape(12, -1)[:, :4]
    np.save("features.npy", features)
    typed = polyad.cp(x, 2, side="1=features.npy:0.5", constraint=["2=smooth+nonneg"])
    model = polyad.cp(x, 2, side={0: (features, 0.5)}, constraint={1: ["smooth", "nonneg"]})
    assert_array_equal(model.predict(), typed.predict())

    names = ["a,b", *"cdefghijklm"]
    axes = polyad.info(x, axis={0: names, 1: np.arange(300, 310)}, exclude={0: ["a,b", "c"]}).axes
    assert axes[0].labels == names[2:]
    assert axes[1].coords == list(range(300, 310))


def test_classes_are_joined_by_label():
    names = list("abcdef")
    model = polyad.nmf(pd.DataFrame(np.kron(np.eye(2), np.ones((3, 3))), names), 2)
    classes = pd.Series(list("xxxyyy"), names).iloc[[0, 3, 1, 4, 2, 5]]
    for truth in (classes, (classes.to_frame("kind").assign(other="z"), "kind"), list("xxxyyy"), [0, 0, 0, 1, 1, 1]):
        assert polyad.cluster(model, mode=0, truth=truth)["adjusted_rand"] == 1


def test_a_list_of_masked_slices_keeps_their_masks(x):
    slices = [np.ma.masked_greater(matrix, 0.5) for matrix in x]
    np.testing.assert_array_equal(polyad.info(slices).tensor, np.where(x > 0.5, np.nan, x))


def test_dimensions_in_another_order_are_refused_even_if_their_sizes_agree(x):
    square = xr.DataArray(x[:, :8], dims=["sample", "origin", "destination"])
    swapped = square.transpose("sample", "destination", "origin")
    with pytest.raises(ValueError, match="the model's order"):
        polyad.cp(square, 2).project(swapped, "sample")
    with pytest.raises(ValueError, match="the model's order"):
        polyad.cp(square, 2, weights=swapped)


def test_ragged_data_is_blamed_on_its_argument(x):
    with pytest.raises(ValueError, match="`weights`"):
        polyad.cp(x, 2, weights=[[1, 2], [3]])
