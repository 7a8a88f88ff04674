import re
from datetime import UTC, datetime

import pytest

import themecrawl
from tests.api.datasets.test_releases import prose
from themecrawl import Library, Wrapper
from themecrawl.api.crawl.archives import import_warc
from themecrawl.ingest.formats.warc import Archive, Capture
from themecrawl.ingest.records import RawPage
from themecrawl.ingest.workers.pages import OVERRAN


class Stuck(Wrapper):
    domains = ("b.example",)

    def title(self, page):
        return re.match(r"(a+)+b", "a" * 99)


@pytest.fixture
def archive(tmp_path):
    with (tmp_path / "pages.warc").open("wb") as file:
        for number, host in enumerate("aba"):
            markup = f"<article><h1>Story {number}</h1><p>{prose(number)}</p><p>{prose(number + 9)}</p></article>"
            page = RawPage(f"https://{host}.example/story-{number}", markup.encode(), datetime.now(UTC))
            Archive(file, gzip=False).write(Capture(page))
    return tmp_path / "pages.warc"


def test_a_page_that_never_ends_costs_only_itself(library, archive, monkeypatch):
    monkeypatch.delenv("THEMECRAWL_WORKERS", raising=False)
    monkeypatch.setattr("themecrawl.ingest.workers.pages.SECONDS_A_PAGE", 3)
    imported = import_warc(library, archive, registry=themecrawl.load_registry([Stuck]))
    assert (imported.read, imported.new, imported.refused) == (3, 2, {OVERRAN: 1})
    import_warc(library, archive)
    again = themecrawl.reextract(library, themecrawl.Selection(sites="b.example"), plugins=[Stuck])
    assert again.refused == {"https://b.example/story-1": OVERRAN}


def test_background_articles_come_from_an_archive_and_go_into_one(library, archive, tmp_path, monkeypatch):
    monkeypatch.setenv("THEMECRAWL_WORKERS", "0")
    themecrawl.import_files(library, archive, background=True)
    themecrawl.export(library, tmp_path / "again.warc.gz")
    with Library(tmp_path / "other") as other:
        themecrawl.import_files(other, tmp_path / "again.warc.gz")
        assert [resource.background for resource in other.resources()] == [True] * 3
