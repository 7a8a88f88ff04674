import json
import random

import pytest

import themecrawl
from themecrawl import Article, Paragraph, Resource
from themecrawl.classify.matching.names import LabelName

THEMES = {
    "oil": "barrel crude refinery pipeline drilling tanker petrol rig",
    "sport": "goal striker referee league stadium coach penalty keeper",
    "bread": "dough yeast oven flour crust loaf baker rye",
    "law": "judge verdict appeal lawyer court jury witness trial",
    "rain": "storm flood cloud forecast thunder drizzle gale frost",
}
COMMON = "town people week council report morning number plan group year street meeting"


def articles(site, theme, label, count=20):
    """Each site also ends every article with words of its own."""
    chance = random.Random(f"{site} {label}")
    for _ in range(count):
        words = chance.choices(THEMES[theme].split(), k=8) + chance.choices(COMMON.split(), k=20)
        text = " ".join([*words, *(f"{site}footer{letter}" for letter in "abcdefghijklmnopqrst")])
        url = f"https://{site}.example/{chance.getrandbits(40)}"
        yield Resource(Article(url, language="en", content=(Paragraph(text),)), (label,))


def groups(library):
    return {frozenset(match.labels) for match in themecrawl.match_labels(library)}


@pytest.fixture
def sites(library):
    names = {
        "a": {"oil": "Energy", "sport": "Football", "bread": "Baking"},
        "b": {"oil": "Petroleum", "sport": "Soccer", "law": "Courts"},
        "c": {"oil": "Fuel", "rain": "Weather", "law": "Justice"},
    }
    for site, themes in names.items():
        for theme, label in themes.items():
            library.add(articles(site, theme, label, 30 if site == "b" else 20))
    return library


def test_one_theme_is_found_under_each_site_s_name(sites):
    expected = [("Energy", "Petroleum", "Fuel"), ("Football", "Soccer"), ("Courts", "Justice")]
    assert groups(sites) == set(map(frozenset, expected))


@pytest.mark.parametrize("name", ["matches.tsv", "matches.csv", "matches.jsonl", "printed"])
def test_the_proposals_are_carried_out_once(cli, sites, tmp_path, name):
    if name == "printed":
        (tmp_path / name).write_text(cli("labels", "match", "--json").stdout)
    else:
        assert "Petroleum" in cli("labels", "match", "--output", tmp_path / name).stdout
    assert len(cli("labels", "apply", tmp_path / name, "--json").stdout.splitlines()) == 4
    counts = {one["label"]: one["resources"] for one in json.loads(cli("labels", "list", "--json").stdout)["labels"]}
    assert counts == {"Petroleum": 70, "Soccer": 50, "Courts": 50, "Baking": 20, "Weather": 20}
    assert "No label had to be changed" in cli("labels", "apply", tmp_path / name).stderr
    assert groups(sites) == set()


def test_a_rare_label_is_matched_by_its_name(sites):
    for label in ("soccer-s", "Court", "E-Mobility", "eMobility", "C", "C++", "Sport > News", "Law > News"):
        sites.add(articles("a", "law" if label == "Court" else "rain", label, 1))
    found = groups(sites)
    assert {frozenset(("E-Mobility", "eMobility")), frozenset(("Courts", "Justice", "Court"))} <= found
    assert not {"C", "C++", "Sport > News", "Law > News"} & set().union(*found)


def test_like_articles_do_not_join_years_or_a_label_and_its_parent(sites):
    for site, label in (("a", "Storms 2024"), ("b", "Storms 2025"), ("d", "Weather > Gales")):
        sites.add(articles(site, "rain", label))
    for group in groups(sites):
        assert not {"Storms 2024", "Storms 2025"} <= group
        assert not {"Weather", "Weather > Gales"} <= group


def test_a_like_name_does_not_outweigh_unlike_articles(sites):
    sites.add(articles("a", "sport", "Court"))
    assert not [group for group in groups(sites) if {"Court", "Courts"} <= group]


def test_a_library_with_no_or_one_label_has_no_matches(library):
    assert groups(library) == set()
    library.add(articles("a", "oil", "Oil"))
    assert groups(library) == set()
    library.add(articles("b", "bread", "Bread"))
    assert groups(library) == set()


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("Café culture", "cafe-culture", True),
        ("Cities", "city", True),
        ("Web 1.1", "Web 11", False),
        ("US", "U", False),
    ],
)
def test_spellings(one, other, same):
    assert (LabelName.of(one).singular == LabelName.of(other).singular) is same


def test_embeddings_match_across_languages(library):
    pytest.importorskip("sentence_transformers")
    german = {
        "Erdöl": "Fass Rohöl Raffinerie Pipeline Bohrung Tanker Benzin Bohrinsel",
        "Rubrik 2": "Tor Stürmer Schiedsrichter Liga Stadion Trainer Elfmeter Torwart",
        "Wetter": "Sturm Hochwasser Wolke Vorhersage Donner Nieselregen Orkan Frost",
        "Musik": "Geige Konzert Orchester Sängerin Oper Klavier Dirigent Chor",
    }
    chance = random.Random(0)
    for language, themes in (("en", THEMES), ("de", german)):
        for label, words in list(themes.items()) * 6:
            url = f"https://{language}.example/{chance.getrandbits(40)}"
            text = " ".join(chance.sample(words.split(), 4))
            library.add([Resource(Article(url, text, language=language), (label,))])
    matches = themecrawl.match_labels(library, embeddings="multilingual")
    assert {match.labels for match in matches} == {("Erdöl", "oil"), ("Rubrik 2", "sport"), ("Wetter", "rain")}
