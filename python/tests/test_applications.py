"""The functions for particular kinds of data and models give the command's results."""

import pickle
from datetime import datetime, time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from test_commands import lasting

import polyad

pytestmark = pytest.mark.filterwarnings("ignore::polyad.PolyadWarning")


def assert_same_model(model, path):
    saved = polyad.load(path)
    assert model.axes == saved.axes
    np.testing.assert_equal({**model.arrays, "meta": None}, {**saved.arrays, "meta": None})


def assert_same_table(frame, path):
    pd.testing.assert_frame_equal(frame, pd.read_csv(path), check_dtype=False)


def test_eem_corrects_fits_and_calibrates(command):
    polyad.eem("study", write_example=True)
    fitted = command(
        "eem study/samples --absorbance study/absorbance --standards study/standards.csv --rank 3 --starts 1"
        " --ex-range 250:400 --rayleigh 20:5,10 --no-split-half -o m.npz --fmax fmax.csv --concentrations found.csv"
    )
    model = polyad.eem(
        "study/samples",
        3,
        absorbance=Path("study/absorbance"),
        standards=pd.read_csv("study/standards.csv"),
        starts=1,
        ex_range=(250, 400),
        rayleigh="20:5,10",
        no_split_half=True,
    )
    assert lasting(model.facts) == lasting(fitted)
    assert_same_model(model, "m.npz")
    assert_same_table(model.frame("fmax"), "fmax.csv")
    assert_same_table(model.frame("concentrations"), "found.csv")


def test_eem_counts_an_arrays_samples_from_zero(x):
    wavelengths = {1: np.arange(400, 500, 10), 2: np.arange(250, 330, 10)}
    model = polyad.eem(x[:4], 2, axis=wavelengths, exclude=[1], starts=1, no_split_half=True)
    assert list(model.frame("fmax")["sample"]) == ["0", "2", "3"]


@pytest.mark.parametrize(
    ("keywords", "flags"),
    [
        ({"window": (0, 500), "baseline": (-200, 0)}, "--window 0:500 --baseline=-200:0"),
        ({"freqs": [6, 10, 20], "average": True}, "--freqs 6,10,20 --average"),
    ],
)
def test_eeg_prepares_and_fits(command, keywords, flags):
    fitted = command(f"eeg example:eeg --rank 2 --group type --starts 1 --max-iter 10 -o m.npz {flags}")
    model = polyad.eeg("example:eeg", 2, group="type", starts=1, max_iter=10, **keywords)
    assert lasting(model.facts) == lasting(fitted)
    assert_same_model(model, "m.npz")


def test_recommend_lists_what_the_saved_model_does(command):
    tastes = polyad.cp("example:ratings", rank=2, starts=1)
    tastes.save("m.npz")
    for keywords, flags in [
        ({"for_": {"user": "U042", 2: "family"}, "except_": ["I07"]}, "--for user=U042,context=family --except I07"),
        ({"rated": {"I07": 5, "I12": 1.5}}, "--rated I07=5,I12=1.5"),
        ({"like": {"item": "I07"}}, "--like item=I07"),
        ({"all": True, "top": 2}, "--all --top 2"),
    ]:
        listed = polyad.recommend(tastes, **keywords)
        assert lasting(listed.facts) == lasting(command(f"recommend m.npz -o list.csv {flags}"))
        assert_same_table(listed.frame(), "list.csv")


def test_report_draws_the_same_page(x, command):
    np.save("x.npy", x)
    command("cp x.npy --rank 2 -o m.npz")
    command("report m.npz x.npy -o page.html")
    assert polyad.report("m.npz", "x.npy").page == Path("page.html").read_text("utf-8")


@pytest.mark.parametrize("name", ["x.npy", "x.tns", "x.csv", "x.mat"])
def test_convert_writes_the_same_bytes(x, command, name):
    np.save("given.npy", x)
    command(f"convert given.npy theirs.{name}")
    polyad.convert(x, f"ours.{name}", out_index_base=1 if name == "x.tns" else None)
    assert Path(f"ours.{name}").read_bytes() == Path(f"theirs.{name}").read_bytes()


def trips_on(day):
    """Sixty trips along three links, which are slower later in the day."""
    random = np.random.default_rng(day)
    rows = []
    for trip in range(60):
        enter = pd.Timestamp(2025, 3, day, 6) + pd.Timedelta(minutes=13 * trip)
        for link in (100, 101, 102):
            seconds = int(20 + trip + random.integers(30))
            rows.append((trip, f"car{trip % 4}", link, enter, seconds))
            enter += pd.Timedelta(seconds=seconds)
    return pd.DataFrame(rows, columns=["trip", "vehicle_id", "link_id", "enter_time", "seconds"])


def test_travel_takes_frames_of_trips_and_links(command):
    history, today = trips_on(3), trips_on(4)
    links = pd.DataFrame({"link_id": [100, 101, 102, 103], "length": [90.0, 120, 200, 150]})
    for name, frame in {"history": history, "today": today, "links": links}.items():
        frame.to_csv(f"{name}.csv", index=False)
    fitted = command("travel history.csv --links links.csv --test today.csv -o m.npz")
    model = polyad.travel(history, links=links, test=today)
    assert lasting(model.facts) == lasting(fitted)
    assert_same_model(model, "m.npz")
    wanted = command("travel m.npz --recent today.csv --path 101,102,103 --driver car1 --depart 2025-03-04T17:30")
    for depart in (datetime(2025, 3, 4, 17, 30), np.datetime64("2025-03-04T17:30", "ns")):
        asked = polyad.travel(model, recent=today, path=[101, 102, 103], driver="car1", depart=depart)
        assert asked.estimate == wanted["estimate"]
    usual = command("travel m.npz --path 101 --depart 08:30")
    assert polyad.travel(model, path=101, depart=time(8, 30)).estimate == usual["estimate"]
    paths = pd.DataFrame({"path": ["101", "101 102"], "depart": ["08:30", "09:00"]})
    assert polyad.travel(model, paths=paths).frame()["seconds"][0] == usual["estimate"]["seconds"]
    as_lists = paths.assign(path=[[101], np.array([101, 102])])
    assert polyad.travel(model, paths=as_lists).frame().equals(polyad.travel(model, paths=paths).frame())


def test_a_forecast_of_single_cells_is_saved_but_not_pickled():
    levels = np.array([[9.0, 1.0], [1.0, 7.0]])
    model = polyad.forecast(np.dstack([levels] * 5), time=2, rank=1)
    np.testing.assert_allclose(model.predict()[:, :, 0], levels, atol=0.1)
    model.save("m.npz")
    np.testing.assert_array_equal(polyad.load("m.npz").predict(), model.predict())
    with pytest.warns(polyad.PolyadWarning, match="only its components"):
        pickle.loads(pickle.dumps(model)).predict()
    with pytest.warns(polyad.PolyadWarning, match="only its components"):
        polyad.Recommender(pickle.loads(pickle.dumps(model)))
    with pytest.warns(polyad.PolyadWarning, match="single cells"):
        model.to_tensorly()
