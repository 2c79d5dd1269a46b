"""A prepared recommender gives the lists of the function recommend."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

import polyad


@pytest.fixture(scope="module")
def tastes():
    return polyad.cp("example:ratings", rank=2, starts=1)


def rows(result):
    return list(result.frame().itertuples(index=False, name=None))


def test_threads_get_the_lists_of_the_function(tastes):
    recommender = polyad.Recommender(tastes)
    users = ["U001", "U042", "U100"]
    with ThreadPoolExecutor(3) as threads:
        lists = threads.map(lambda user: recommender.recommend(user, context={2: "family"}, top=3), users)
    for user, best in zip(users, lists, strict=True):
        wanted = polyad.recommend(tastes, for_={"user": user, "context": "family"}, top=3)
        assert [(s.label, s.score) for s in best] == rows(wanted)


def test_items_can_be_allowed_barred_rated_and_compared(tastes):
    recommender = polyad.Recommender(tastes, user="user", item=1)
    best = recommender.recommend(rated={"I01": 5}, only=["I01", "I02", "I03"], except_="I03")
    assert [s.label for s in best] == ["I02"]
    nearest = recommender.similar("I07", top=2)
    assert [(s.label, s.score) for s in nearest] == rows(polyad.recommend(tastes, like="item=I07", top=2))
    with pytest.raises(ValueError, match="no label"):
        recommender.recommend("nobody")


def test_a_series_of_ratings_has_its_items_in_the_index(tastes):
    rated = {"I07": 5, "I12": 1.5}
    wanted = rows(polyad.recommend(tastes, rated=rated))
    assert rows(polyad.recommend(tastes, rated=pd.Series(rated))) == wanted
    assert [(s.label, s.score) for s in polyad.Recommender(tastes).recommend(rated=pd.Series(rated))] == wanted
    with pytest.raises(ValueError, match="I07 twice"):
        polyad.recommend(tastes, rated=pd.Series([5, 1], index=["I07", "I07"]))


def test_a_label_that_the_model_lacks_is_a_warning(tastes):
    with pytest.warns(polyad.PolyadWarning, match='such as "7"'):
        assert len(polyad.Recommender(tastes, item=-2).recommend("U042", except_=7)) == 10


@pytest.mark.parametrize(("top", "exception"), [(0, ValueError), (2.5, TypeError)])
def test_the_length_of_a_list_is_a_count(tastes, top, exception):
    with pytest.raises(exception):
        polyad.Recommender(tastes).similar("I07", top=top)
