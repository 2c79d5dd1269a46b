"""Conditions, bands and leading labels."""

import numpy as np
import pandas as pd
import pytest

import polyad

pytestmark = pytest.mark.filterwarnings("ignore::polyad.PolyadWarning")

ARMS = ["drug", "placebo", "placebo"] * 4


def test_any_column_serves_as_the_group_file(x, command):
    people = pd.DataFrame({"arm": ARMS, "age": np.arange(12.0) ** 1.5}, index=[f"p{k}" for k in range(12)])
    people.to_csv("people.csv")
    np.save("x.npy", x)
    want = pd.DataFrame(command("cp x.npy --rank 3 --group 1=people.csv:arm")["groups"])
    arm = people["arm"]
    for group in (arm, arm.astype("category"), arm.to_numpy(), ARMS, (people, "arm"), np.array(ARMS) != "drug"):
        got = pd.DataFrame(polyad.cp(x, rank=3, group={0: group}).groups)
        pd.testing.assert_frame_equal(got[["component", "effect", "p"]], want[["component", "effect", "p"]])

    model = polyad.cp(x, rank=3)
    for found, scores in zip(polyad.report(model, group={0: people["age"]}).groups, model.factors[0].T, strict=True):
        assert found["effect"] == pytest.approx(np.corrcoef(scores, people["age"])[0, 1])


def test_a_series_is_matched_by_its_index(x):
    frame = pd.DataFrame(x[:, :, 0], index=[f"p{k}" for k in range(12)])
    arm = pd.Series(ARMS, frame.index, name="arm")
    want = polyad.nmf(frame, rank=2, group={0: ARMS}).groups
    got = polyad.nmf(frame, rank=2, group={0: arm.sort_values()}).groups
    assert [found["effect"] for found in got] == [found["effect"] for found in want]
    with pytest.warns(match="no value for 1 slice"):
        polyad.nmf(frame, rank=2, group={0: arm[1:]})
    with pytest.raises(TypeError, match="by its mode"):
        polyad.nmf(frame, rank=2, group=arm)


def test_bands_are_frames_like_the_loadings(x, command):
    model = polyad.cp(x, rank=3, nonneg=True, bootstrap=40, samples=1, leaders=True)
    low, high = model.bands(-1)
    assert ((low < model.loadings(2)) & (model.loadings(2) < high)).to_numpy().mean() > 0.9
    assert set(model.frame("leaders")["component"]) == {1, 2, 3}
    with pytest.raises(ValueError, match="no bands"):
        model.bands(1)
    np.save("x.npy", x)
    command("cp x.npy --rank 3 --nonneg --bootstrap 40 --samples 2 -o model.npz")
    pd.testing.assert_frame_equal(polyad.load("model.npz").bands(2)[0], low)


def test_a_file_of_groups_has_its_own_options(x, tmp_path):
    path = tmp_path / "arms.txt"
    path.write_text("n~arm\n" + "".join(f"{k}~{arm}\n" for k, arm in enumerate(ARMS, 1)))
    with pytest.raises(ValueError, match=r"read_as=.*arms.txt:separator"):
        polyad.cp(x, rank=1, group={0: f"{path}:arm"})
    got = polyad.cp(x, rank=1, group={0: f"{path}:arm"}, read_as=f"{path}:separator=~").groups
    assert got[0]["effect"] == polyad.cp(x, rank=1, group={0: ARMS}).groups[0]["effect"]
    paired = polyad.cp(x, rank=1, group={0: (str(path), "arm")}, read_as={f"{path}:separator": "~"}).groups
    assert paired == got
