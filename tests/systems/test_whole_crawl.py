"""From a real WordPress's address to the library."""

import pytest

import themecrawl
from tests.systems.wordpress import LOCKED, REVIEW, STORIES, labels_of, tags_of
from themecrawl import Library

PUBLIC = [story for story in STORIES if story is not LOCKED]


def plain(text):
    """WordPress curls the quotation marks."""
    return text.replace("’", "'")


def records(library):
    return {
        plain(resource.article.title): (
            sorted(resource.labels),
            [(plain(paragraph.text), paragraph.page) for paragraph in resource.article.content],
        )
        for resource in library.resources()
    }


def truth(stories, labels=labels_of):
    return {story.title: (labels(story), [(part.text, part.page) for part in story.content]) for story in stories}


@pytest.mark.parametrize("setup", [{}, {"permalinks": "", "theme": "twentytwentythree", "subfolder": "/blog"}])
def test_a_site_is_crawled_and_refreshed_in_few_requests(wordpress, library, setup):
    url = wordpress.configure(**setup)
    themecrawl.crawl(library, site=url, delay=0)
    assert records(library) == truth(PUBLIC)
    assert len(wordpress.requests()) < 0.45 * len(STORIES)
    wordpress.configure(**setup)
    themecrawl.crawl(library, site=url, delay=0)
    assert len(wordpress.requests()) <= 10
    assert records(library) == truth(PUBLIC)


def test_texts_from_the_api_survive_reextraction_and_an_archive(wordpress, library, tmp_path):
    url = wordpress.configure()
    themecrawl.crawl(library, site=url, delay=0)
    themecrawl.reextract(library)
    assert records(library) == truth(PUBLIC)
    themecrawl.export(library, tmp_path / "site.warc.gz")
    wordpress.configure()
    with Library(tmp_path / "imported") as imported, Library(tmp_path / "replayed") as replayed:
        themecrawl.import_files(imported, [tmp_path / "site.warc.gz"])
        themecrawl.crawl(replayed, site=url, replay=[tmp_path / "site.warc.gz"])
        assert records(imported) == records(replayed) == truth(PUBLIC)
    assert wordpress.requests() == []


def test_a_chosen_theme_is_crawled_through_the_api(wordpress, library):
    themecrawl.crawl(library, [f"{wordpress.configure()}tag/qa/"], delay=0)
    members = [story for story in PUBLIC if "Q&A" in tags_of(story)]
    assert records(library) == truth(members, lambda _: ["Q&A"])
    assert len(wordpress.requests()) < len(members) / 2


def test_a_site_with_a_closed_api_is_crawled_through_its_feed(wordpress, library):
    themecrawl.crawl(library, site=wordpress.configure(closed_api=True), delay=0)
    posts = [story for story in PUBLIC if story is not REVIEW]
    assert records(library) == truth(posts, lambda story: [label for label in labels_of(story) if label != "Coast"])


def test_no_paid_text_is_stored(wordpress, library):
    themecrawl.crawl(library, site=wordpress.configure(paid_tag="plus"), delay=0)
    found = {title: [text for text, _ in content] for title, (_, content) in records(library).items()}
    for story in PUBLIC:
        is_whole = found.get(story.title) == [paragraph.text for paragraph in story.content]
        assert is_whole != ("Plus" in tags_of(story)), story.title
