import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.classify.recommending.habits import labels, post
from themecrawl.classify import EnsembleRecommender, search_weights
from themecrawl.classify.recommending.ensemble import GRID, Weights
from themecrawl.classify.recommending.measures import folder_scores, tag_scores

POSTS = [
    post("Open source news", "Open-Source", "news", url="https://a.example/linux"),
    post("Daily news", "linux", url="https://b.example/linux"),
    post("Other", "daily", user="other", url="https://a.example/linux"),
]


def scores(recommender, one):
    return {found.label: pytest.approx(found.score) for found in recommender.recommend(one)}


def test_a_score_is_the_weighted_sum_of_four_shares():
    assert scores(EnsembleRecommender().fit(POSTS), post("open source news", url="https://a.example/linux")) == {
        "Open-Source": 0.9 * 1 + 0.3 / 2 + 0.9 / 2,
        "news": 0.9 / 2 + 0.3 / 2 + 0.9 / 2,
        "linux": 0.1 / 3 + 0.9 / 2,
        "daily": 0.3 / 2,
    }


def test_weak_tags_and_the_words_of_a_papers_address_are_left_out():
    assert scores(EnsembleRecommender().fit(POSTS), post("", user="new", url="https://c.example/linux")) == {}
    recommender = EnsembleRecommender(weights=(0.9, 0.9, 0.3, 0.9)).fit(POSTS)
    assert scores(recommender, post("", user="new", url="https://c.example/linux")) == {"linux": 0.3}
    assert scores(recommender, post("", user="new", url="bibtex:linux")) == {}


@pytest.mark.parametrize(
    ("mode", "expected"),
    [("static", {}), ("insert-only", {"first": 0.9}), ("incremental", {"first": 0.45, "second": 0.45})],
)
def test_the_modes_differ_in_the_profiles_and_none_updates_the_words(mode, expected):
    recommender = EnsembleRecommender(mode).fit(POSTS)
    for tag in ("first", "second"):
        recommender.learn(post(tag, tag, user="new", url=f"urn:{tag}"))
    assert scores(recommender, post("first second", user="new")) == expected
    assert labels(recommender.recommend(post("first second", user="stranger"))) == []


def changed_habits(last_days):
    """Ten users with six tags of their own, who at last follow the resource's earlier tags instead."""
    old = [post("", *"abcdef", user=str(n), url=f"urn:{n}", day=0) for n in range(10)]
    shared = [post("", f"t{n}", user="pioneer", url=f"urn:shared{n}", day=1) for n in range(10)]
    users = ["0"] * 10 if len(set(last_days)) == 1 else map(str, range(10))
    last = enumerate(zip(users, last_days, strict=True))
    return old + shared + [post("", f"t{n}", user=user, url=f"urn:shared{n}", day=day) for n, (user, day) in last]


def test_weights_are_searched_on_the_last_three_months():
    weights = EnsembleRecommender(weights="search").fit(changed_habits(range(200, 210))).weights
    assert weights.resource >= weights.user
    assert set(weights) <= set(GRID)


def test_a_bulk_import_plays_no_part_in_the_search():
    assert search_weights(changed_habits([200] * 10)) == Weights()


def test_f1_is_that_of_the_mean_precision_and_the_mean_recall():
    found = tag_scores([(["Web 2.0", "b"], ["web20"]), (["a"], [*"vwxyz", "a"]), (["!"], ["a"])])
    assert found == pytest.approx({"precision": 0.5, "recall": 0.25, "f1_at_5": 1 / 3, "tags_offered": 3})


@given(st.lists(st.tuples(st.lists(st.sampled_from("abcde")), st.lists(st.sampled_from("abcde")))))
def test_measures_lie_between_zero_and_one(outcomes):
    assert 0 <= tag_scores(outcomes)["f1_at_5"] <= 1
    assert 0 <= folder_scores(outcomes)["top_1"] <= folder_scores(outcomes)["top_3"] <= 1
