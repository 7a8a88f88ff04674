from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.classify.recommending.habits import SUBJECTS, history, labels, post
from themecrawl.classify import TagRecommender
from themecrawl.classify.recommending.tags import worth_offering
from themecrawl.classify.recommending.wording import tag_key


@pytest.fixture
def recommender():
    return TagRecommender().fit(history(60, tags=True))


def test_it_works_from_the_first_post():
    recommender = TagRecommender()
    first = labels(recommender.recommend(post("The art of sourdough", url="https://a.example/the-art-of-sourdough")))
    assert "sourdough" in first
    assert not {"the", "of"} & set(first)
    recommender.learn(post("The art of sourdough", "Baking"))
    assert "Baking" in labels(recommender.recommend(post("Sourdough again", url="https://b.example/")))


def test_two_thousand_bookmarks_get_the_users_own_vocabulary(recommender):
    offered = {tag for one in history(2000, seed=1) for tag in labels(recommender.recommend(one))}
    assert offered == {tag for tag, _ in SUBJECTS.values()}


def test_tags_come_in_each_users_own_spelling(recommender):
    for user, spelling in (("one", "Machine_Learning"), ("other", "machine-learning")):
        recommender.learn(post("Machine learning basics", spelling, user=user, url=f"urn:{user}"))
    assert "Machine_Learning" in labels(recommender.recommend(post("More machine learning", user="one")))
    assert "machine-learning" in labels(recommender.recommend(post("More machine learning", user="other")))


def test_a_new_tag_is_joined_as_the_user_joins_them():
    names = ["Amber Valley", "Birch Hollow", "Cedar Point", "Dune Harbour", "Elm Ridge", "Fern Creek", "Gorse Hill"]
    posts = [post(f"{name} on foot", name.replace(" ", "_"), url=f"urn:{n}", day=n) for n, name in enumerate(names)]
    assert "Heather_Moor" in labels(TagRecommender().fit(posts).recommend(post("Heather Moor on foot")))


def test_old_habits_fade():
    posts = [post("rye loaf", "bread" if n < 40 else "baking", url=f"urn:{n}", day=n) for n in range(50)]
    assert labels(TagRecommender().fit(posts).recommend(post("rye loaf", day=51))) == ["baking"]


def test_other_users_tags_for_the_same_address_are_offered(recommender):
    for user in "abc":
        recommender.learn(post("Home", "origami", user=user, url="https://folds.example/"))
    found = recommender.recommend(post("Home", user="newcomer", url="http://www.folds.example"))[0]
    assert (found.label, found.reason) == ("origami", "given to this address before")


def test_a_known_tag_is_found_inside_a_title_without_spaces():
    posts = [post("机器学习入门", "机器学习", url="urn:1"), post("红烧肉的做法", "菜谱", url="urn:2", day=901)]
    assert labels(TagRecommender().fit(posts).recommend(post("什么是机器学习", day=950)))[0] == "机器学习"


def test_the_list_is_as_long_as_the_post_deserves():
    assert worth_offering(np.array([0.05, 0.9, 0.05])) == [1]
    assert worth_offering(np.array([0.9, 0.8, 0.02, 0.7])) == [0, 1, 3]
    assert len(worth_offering(np.full(9, 0.9))) == 5


def test_spellings_share_a_key_but_languages_do_not():
    assert len(set(map(tag_key, ["Open Source", "open-source", "open_source", "#opensource", "open+source"]))) == 1
    assert len(set(map(tag_key, ["C", "C#", "C++", "★", "☆"]))) == 5


def test_a_restored_recommender_goes_on_exactly_as_the_original(recommender):
    restored = TagRecommender().restore(deepcopy(recommender.state()))
    for later in history(20, seed=2, tags=True):
        assert restored.recommend(later) == recommender.recommend(replace(later, labels=()))
        restored.learn(later)
        recommender.learn(later)


@given(st.lists(st.tuples(st.text(), st.text(), st.lists(st.text(min_size=1), max_size=3)), max_size=4))
def test_any_text_gives_at_most_five_probabilities(rows):
    recommender = TagRecommender()
    for title, path, tags in rows:
        one = post(title, *tags, url=f"https://a.example/{path}", description=path)
        found = recommender.recommend(one)
        assert len(found) <= 5
        assert all(tag.label and 0 <= tag.score <= 1 for tag in found)
        recommender.learn(one)
