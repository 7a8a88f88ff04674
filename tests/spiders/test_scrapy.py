"""ThemeSpider under Scrapy's own commands, and Scrapy's components under ours."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from scrapy.exceptions import DropItem, IgnoreRequest

from tests import manual
from tests.spiders.newsroom import crawl, labels, paragraphs, path_of, paths
from themecrawl import Library, ThemecrawlError

SCRAPY = Path(sys.executable).with_name("scrapy")


def scrapy(folder, *arguments):
    return subprocess.run([SCRAPY, *map(str, arguments)], cwd=folder, capture_output=True, text=True, timeout=200)


def test_the_manuals_spider_runs_in_a_new_project(site, tmp_path):
    scrapy(tmp_path, "startproject", "newsdesk", ".")
    [code] = manual.blocks("docs/scrapy.md", "python")
    (tmp_path / "newsdesk" / "spiders" / "energy.py").write_text(code)
    sources = f"sources={site.theme('Energy', range(6))},{site.theme('Trade', range(4, 8))}"
    done = scrapy(
        tmp_path, "crawl", "energy", "-a", sources, "-a", "delay=0", "-s", "DOWNLOAD_DELAY=0", "-O", "feed.jsonl"
    )
    assert (done.returncode, "Traceback" in done.stderr) == (0, False), done.stderr[-3000:]
    items = {item["url"]: item for item in map(json.loads, (tmp_path / "feed.jsonl").read_text().splitlines())}
    assert (len(items), items[site.url + path_of(5)]["labels"]) == (8, ["Energy", "Trade"])
    with Library(tmp_path / "library", create=False) as library:
        assert labels(library)[path_of(5)] == ["Energy", "Trade"]


def test_a_refused_setting_is_named_without_a_traceback(site, tmp_path):
    (tmp_path / "mine.py").write_text(
        "from themecrawl.spiders import ThemeSpider\nclass Mine(ThemeSpider): name = 'mine'"
    )
    done = scrapy(tmp_path, "runspider", "mine.py", "-a", f"sources={site.url}/t/", "-s", "JOBDIR=state")
    assert ("JOBDIR cannot be changed" in done.stderr, "Traceback" in done.stderr) == (True, False)
    assert (done.returncode, site.visits) == (1, [])


def test_the_library_gets_what_the_users_pipeline_leaves(library, site):
    class Edit:
        def process_item(self, item):
            if item["url"].endswith(path_of(0)):
                raise DropItem
            return item | {"title": item["title"].upper(), "paragraphs": item["paragraphs"][:1], "labels": ["Mine"]}

    report = crawl(library, site.theme("Energy", range(3)), settings={"ITEM_PIPELINES": {Edit: 100}})
    assert report.failed == {"dropped by a Scrapy pipeline or middleware": 1}
    resource = library.get(site.url + path_of(1))
    assert (resource.article.title, resource.article.paragraphs) == ("REPORT NUMBER 1", paragraphs(1)[:1])
    assert (resource.labels, len(library.pages(resource.number))) == (("Mine",), 1)


def test_a_spider_middleware_sees_each_articles_response_and_item(library, site):
    seen = []

    class Sign:
        def process_spider_input(self, response):
            seen.append(response.css("h1::text").get())

        async def process_spider_output(self, response, result):
            async for item in result:
                yield item | {"authors": ["The desk"]}

    crawl(library, site.theme("Energy", range(3)), settings={"SPIDER_MIDDLEWARES": {Sign: 500}})
    assert sorted(seen) == [f"Report number {n}" for n in range(3)]
    assert {resource.article.authors for resource in library.resources()} == {("The desk",)}


def test_a_downloader_middleware_may_post_ignore_and_lose_requests(library, site):
    class Meddle:
        def process_request(self, request):
            if request.url.endswith(path_of(0)) and request.method == "GET":
                return request.replace(method="POST", body=b"key=1")
            if request.url.endswith(path_of(1)):
                raise IgnoreRequest
            if request.url.endswith(path_of(2)):
                return type(request)(f"{site.url}/elsewhere", dont_filter=True)
            return None

    report = crawl(library, site.theme("Energy", range(4)), settings={"DOWNLOADER_MIDDLEWARES": {Meddle: 50}})
    assert set(labels(library)) == paths(0, 3)
    assert report.failed == {"ignored by a Scrapy middleware": 1, "dropped by a Scrapy pipeline or middleware": 1}
    assert [visit.headers["Content-Length"] for visit in site.visits if visit.path == path_of(0)] == ["5"]


def test_a_spider_that_scrapy_closes_early_loses_nothing(library, site, tmp_path):
    theme = site.theme("Energy", range(200), per_page=200)
    feeds = {str(tmp_path / "feed.jsonl"): {"format": "jsonlines"}}
    crawl(library, theme, settings={"CLOSESPIDER_ITEMCOUNT": 2, "FEEDS": feeds, "CONCURRENT_REQUESTS": 1})
    assert 2 <= library.count() == len((tmp_path / "feed.jsonl").read_text().splitlines()) < 200
    crawl(library, theme)
    assert library.count() == 200


@pytest.mark.parametrize("name", ["HTTPCACHE_ENABLED", "COOKIES_ENABLED", "DEPTH_LIMIT", "TELNETCONSOLE_ENABLED"])
def test_a_setting_that_cannot_work_is_refused_by_name(library, site, name):
    with pytest.raises(ThemecrawlError, match=f"{name} cannot be changed"):
        crawl(library, site.theme("Energy", range(3)), settings={name: 1})
