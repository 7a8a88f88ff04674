import random
from copy import deepcopy
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.classify.recommending.habits import history, labels, post
from themecrawl.classify import FolderRecommender, Post
from themecrawl.classify.recommending.wording import domain_of


@pytest.fixture
def recommender():
    return FolderRecommender().fit(history(60))


def test_the_likely_folder_is_preselected_with_a_reason(recommender):
    first, *others = recommender.recommend(post("A rye starter"))
    assert (first.label, first.preselected) == ("Food > Bread", True)
    assert "rye" in first.reason or "starter" in first.reason
    assert all(other.reason and not other.preselected for other in others)


def test_it_is_unsure_of_a_page_like_no_other(recommender):
    assert not any(one.preselected for one in recommender.recommend(post("Quarterly tax return")))


def test_a_folder_of_one_bookmark_is_found_by_text_and_by_site(recommender):
    recommender.learn(post("Tuning a cello", "Music", url="https://strings.example/tuning", day=30))
    recommender.learn_all(replace(one, time=post("", day=40 + n).time) for n, one in enumerate(history(10, seed=1)))
    assert labels(recommender.recommend(post("Cello bows")))[0] == "Music"
    by_site = recommender.recommend(post("", url="https://strings.example/17"))[0]
    assert (by_site.label, by_site.reason.partition(";")[0]) == ("Music", "holds 1 from strings.example")


def test_an_empty_folder_is_found_by_its_name(recommender):
    recommender.add_folders(["Travel > Iceland"])
    first = recommender.recommend(post("Ten days in Iceland"))[0]
    assert (first.label, first.reason) == ("Travel > Iceland", "its name matches")


def test_the_last_folder_leads_for_somebody_who_files_in_bursts():
    chance = random.Random(0)
    folders = [folder for _ in range(25) for folder in [chance.choice("ABCDEF")] * 4]
    posts = [post("", folder, url=f"urn:{n}", day=n // 4 + n % 4 / 1000) for n, folder in enumerate(folders)]
    first = FolderRecommender().fit(posts[:-1]).recommend(posts[-1])[0]
    assert (first.label, first.reason) == (folders[-1], "used last")


@pytest.mark.parametrize("pairs", [1, 3, 10, 40])
@pytest.mark.parametrize("minutes", [0, 1, 1440])
def test_the_parent_follows_two_siblings_that_tie(pairs, minutes):
    titles = {"Sport > Tennis": "match report score", "Sport > Golf": "match report score", "Food": "lentil soup"}
    rows = enumerate([*titles.items()] * pairs)
    posts = [post(title, folder, url=f"https://a.example/{n}", day=n * minutes / 1440) for n, (folder, title) in rows]
    ranking = FolderRecommender().fit(posts).recommend(post("match report"))
    assert set(labels(ranking[:2])) == {"Sport > Tennis", "Sport > Golf"}
    assert "fit alike" in next(one.reason for one in ranking[2:4] if one.label == "Sport")


def test_a_parent_that_holds_only_folders_comes_after_its_best_child(recommender):
    assert labels(recommender.recommend(post("Food")))[0].startswith("Food > ")
    for day in range(30, 34):
        recommender.learn(post("Food and drink", "Food", url=f"urn:{day}", day=day))
    assert labels(recommender.recommend(post("Food")))[0] == "Food"


def test_a_folder_that_holds_the_whole_tree_is_not_offered_for_a_tie():
    posts = [replace(one, labels=(f"Links > {one.labels[0].split()[-1]}",)) for one in history(60)]
    recommender = FolderRecommender().fit(posts)
    for title in ("rye broth", "compost query", "pandas loaf", "links"):
        assert "Links" not in labels(recommender.recommend(post(title))[:1])
        assert not any("fit alike" in one.reason for one in recommender.recommend(post(title)))


@pytest.mark.parametrize(
    ("site", "domain"),
    [
        ("blog.taz.de", "taz.de"),
        ("news.bbc.co.uk", "bbc.co.uk"),
        ("a.b.gouv.fr", "b.gouv.fr"),
        ("10.0.0.7", "10.0.0.7"),
    ],
)
def test_a_sites_domain_comes_from_the_bundled_suffix_list(site, domain):
    assert domain_of(site) == domain


@pytest.mark.parametrize(
    "catch_all", ["Other Bookmarks", "Imported > Other bookmarks", "Weitere Lesezeichen", "Unsorted"]
)
def test_a_catch_all_is_never_suggested_but_its_subfolders_are(catch_all):
    posts = [replace(one, labels=(catch_all,)) for one in history(20)]
    assert FolderRecommender().fit(posts).recommend(post("rye loaf")) == []
    posts += [post("rye loaf", f"{catch_all} > {name}", url=f"urn:{name}") for name in ("One", "Two")]
    found = labels(FolderRecommender().fit(posts).recommend(post("rye loaf")))
    assert catch_all not in found
    assert f"{catch_all} > One" in found


def test_titles_without_spaces_are_understood():
    titles = {
        "料理": ["红烧肉的做法", "家常豆腐做法"],
        "编程": ["数据库索引优化", "如何优化查询"],
        "旅行": ["云南旅游攻略"],
    }
    posts = [Post(title=title, labels=(folder,)) for folder, own in titles.items() for title in own]
    assert labels(FolderRecommender().fit(posts).recommend(Post(title="数据库备份")))[0] == "编程"


def test_a_forgotten_bookmark_no_longer_speaks_for_its_folder(recommender):
    recommender.learn(post("Tuning a cello", "Garden", url="https://strings.example/", day=30))
    recommender.forget("https://strings.example")
    recommender.learn(post("Tuning a cello", "Music", url="https://strings.example/", day=31))
    assert [one.label for one in recommender.recommend(post("Tuning a cello")) if one.score > 0.2] == ["Music"]


def test_a_restored_recommender_goes_on_exactly_as_the_original(recommender):
    restored = FolderRecommender().restore(deepcopy(recommender.state()))
    for later in history(20, seed=2):
        assert restored.recommend(later) == recommender.recommend(later)
        restored.learn(later)
        recommender.learn(later)


@given(st.lists(st.tuples(st.text(), st.text(), st.sampled_from(["A", "A > B", "A > C", "!", ""])), max_size=4))
def test_any_text_gives_probabilities(rows):
    recommender = FolderRecommender()
    for title, path, folder in rows:
        one = post(title, folder, url=f"https://a.example/{path}", description=path)
        assert all(0 <= found.score <= 1 for found in recommender.recommend(one))
        recommender.learn(one)
