"""Each function gives the command's result."""

import inspect
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import polyad

pytestmark = pytest.mark.filterwarnings("ignore::polyad.PolyadWarning")


def lasting(facts):
    """Leave out what depends on the clock, or on where the data came from."""
    return {name: fact for name, fact in facts.items() if name not in ("seconds", "format", "index_base", "command")}


@pytest.mark.parametrize(
    ("function", "keywords", "line"),
    [
        (polyad.cp, {"rank": 3, "nonneg": [0, 2], "max_iter": 30}, "cp --rank 3 --nonneg=1,3 --max-iter 30"),
        (
            polyad.cp,
            {"rank": 2, "constraint": {1: "unimodal"}, "tol": 0.01},
            "cp -r 2 --constraint 2=unimodal --tol 0.01",
        ),
        (polyad.tucker, {"rank": np.array([3.0, 2, 2]), "center": 0}, "tucker --rank 3,2,2 --center 1"),
        (polyad.rank, {"ranks": range(2, 5), "starts": 2}, "rank --ranks 2-4 --starts 2"),
        (polyad.info, {}, "info"),
    ],
)
def test_an_array_gives_the_result_of_its_file(x, command, function, keywords, line):
    np.save("x.npy", x)
    assert lasting(function(x, **keywords).facts) == lasting(command(f"{line} x.npy"))


def test_a_model_in_memory_gives_the_results_of_its_file(x, command):
    matrix = x.reshape(12, -1)
    np.save("x.npy", matrix)
    fitted = command("nmf x.npy --rank 3 -o m.npz")
    model = polyad.nmf(matrix, 3)
    assert lasting(model.facts) == lasting(fitted)
    assert polyad.compare(model, "m.npz").facts == command("compare m.npz m.npz")
    assert lasting(polyad.project(model, matrix, mode=0).facts) == lasting(command("project m.npz x.npy --mode 1"))
    command("predict m.npz -o fitted.npy")
    np.testing.assert_array_equal(polyad.predict(model), np.load("fitted.npy"))
    command("cluster m.npz --mode 1 -o groups.csv")
    assert list(polyad.cluster(model, mode=0).frame()["group"].astype(int)) == list(pd.read_csv("groups.csv")["group"])


def test_completion_fills_the_holes_as_the_command_does(x, command):
    x[np.random.default_rng(0).random(x.shape) < 0.2] = np.nan
    np.save("x.npy", x)
    command("complete x.npy --rank 3 --method als --filled filled.npy")
    np.testing.assert_array_equal(polyad.complete(x, 3, method="als", filled=True).tensor, np.load("filled.npy"))


def test_saving_writes_the_bytes_that_the_command_does(command):
    command("cp example:fluorescence --rank 3 -o theirs.npz")
    polyad.cp("example:fluorescence", 3).save("ours.npz")
    with open("ours.npz", "rb") as ours, open("theirs.npz", "rb") as theirs:
        assert ours.read() == theirs.read()


def test_generated_data_comes_with_its_model(command):
    command("generate --shape 6,5,4 --noise 0 --seed 3 -o x.npy")
    problem = polyad.generate(shape=(6, 5, 4), noise=0, seed=3)
    np.testing.assert_array_equal(problem.tensor, np.load("x.npy"))
    np.testing.assert_allclose(polyad.generate(from_=problem.model, noise=0).tensor, problem.tensor)
    assert polyad.compare(polyad.cp(problem, 2), problem.model).score > 0.999


def test_a_frame_of_triples_trains_and_answers(command):
    triples = pd.DataFrame([(f"e{i}", f"plus{k}", f"e{(i + k) % 9}") for i in range(9) for k in (1, 2, 3)])
    triples.columns = ["head", "relation", "tail"]
    triples.to_csv("triples.csv", index=False)
    fitted = command("kg triples.csv --rank 4 --tol 0 --max-iter 5 -o kg.npz")
    model = polyad.kg(triples, 4, tol=0, max_iter=5)
    assert lasting(model.facts) == lasting(fitted)
    asked = polyad.kg(model, head="e1", relation="plus2", new=True)
    assert lasting(asked.facts) == lasting(command("kg kg.npz --head e1 --relation plus2 --new"))


def test_a_graph_takes_dates_and_scores_facts(command):
    days = pd.date_range("2020-01-01", periods=6)
    rows = [(f"e{i}", "calls", f"e{(i + 1 + k // 3) % 7}", day) for i in range(7) for k, day in enumerate(days)]
    facts = pd.DataFrame(rows, columns=["head", "relation", "tail", "date"])
    facts.to_csv("facts.csv", index=False)
    fitted = command("kg facts.csv --rank 4 --tol 0 --max-iter 5 -o kg.npz")
    model = polyad.kg(facts, 4, tol=0, max_iter=5)
    assert model.kind == "tntcomplex"
    assert lasting(model.facts) == lasting(fitted)
    asked = polyad.kg(model, head="e1", tail="e3", time=days[4])
    assert asked.answers == command("kg kg.npz --head e1 --tail e3 --time 2020-01-05")["answers"]
    scores = polyad.kg(model, facts=facts).frame()
    assert list(scores["score"]) == [row["score"] for row in command("kg kg.npz --facts facts.csv")["scores"]]


def test_every_command_has_a_documented_function():
    usage = subprocess.run([sys.executable, "-m", "polyad", "help"], check=True, capture_output=True, text=True).stdout
    commands = set(re.findall(r"^  (\w+)  +[A-Z]", usage, re.MULTILINE)) - {"help", "version", "completion"}
    assert "cp" in commands
    for name in commands:
        function = getattr(polyad, name)
        for keyword in inspect.signature(function).parameters:
            assert f"{keyword}\n" in function.__doc__


def test_the_command_gives_its_exit_status():
    run = subprocess.run([sys.executable, "-m", "polyad", "cp", "é.npy"], capture_output=True, text=True)
    assert run.returncode == 2
    assert "--rank" in run.stderr


@pytest.mark.parametrize(
    ("keywords", "exception", "message"),
    [
        ({}, ValueError, "`rank`"),
        ({"rank": 2.5}, ValueError, "`rank`"),
        ({"rank": 2, "max_iter": -1}, ValueError, "`max_iter` must be"),
        ({"rank": 2, "max_iter": "many"}, ValueError, "`max_iter`: .* whole number"),
        ({"rank": 2, "tol": np.nan}, ValueError, "`tol`"),
        ({"rank": 2, "nonneg": [3]}, ValueError, "counts from 1"),
        ({"rank": 2, "seed": {1: 2}}, ValueError, "`seed`: it takes no keys"),
        ({"rank": 2, "seed": object()}, TypeError, "`seed`"),
        ({"rank": 2, "weights": 5}, TypeError, "`weights`"),
        ({"rank": 2, "output": True}, ValueError, "`output`: it takes a path"),
        ({"rank": 2, "maxiter": 5}, TypeError, "maxiter"),
        ({"rank": 2, "test": "absent.csv"}, FileNotFoundError, "absent.csv"),
        ({"rank": 2, "output": "nowhere/m.npz"}, FileNotFoundError, "there is no folder nowhere"),
    ],
)
def test_bad_arguments_are_named_in_pythons_way(x, keywords, exception, message):
    with pytest.raises(exception, match=message):
        polyad.cp(x, **keywords)


def test_a_warning_points_at_the_caller(x):
    x[3] = np.nan
    with pytest.warns(polyad.PolyadWarning) as caught:
        model = polyad.cp(x, 2)
    assert [str(warning.message) for warning in caught] == model.warnings
    assert caught[0].filename == __file__


def test_known_amounts_may_be_a_frame():
    polyad.eem("study", write_example=True)
    known = pd.read_csv("study/standards.csv")
    amounts = [
        polyad.eem("study/samples", 3, standards=standards, no_split_half=True, dilution=2).frame("concentrations")
        for standards in ("study/standards.csv", known, known.set_index("sample"))
    ]
    assert amounts[0].equals(amounts[1])
    assert amounts[0].equals(amounts[2])


def test_negative_modes_count_from_the_last(x):
    model = polyad.cp(x, 2, nonneg=[-3], constraint={-1: "unimodal"}, max_iter=10)
    np.testing.assert_equal(model.arrays, polyad.cp(x, 2, nonneg=[0], constraint={2: "unimodal"}, max_iter=10).arrays)
    np.testing.assert_array_equal(model.project(x, -3), model.project(x, 0))
    with pytest.raises(ValueError, match='no mode "-4"'):
        model.project(x, -4)
