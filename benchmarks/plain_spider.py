"""The crawl benchmark's baseline, on Scrapy's defaults: python -m benchmarks.plain_spider OUTPUT.jsonl THEME…"""

import sys
from collections.abc import Iterator
from typing import Any

import extruct
import trafilatura
from scrapy import Request, Spider
from scrapy.crawler import AsyncCrawlerProcess
from scrapy.http import TextResponse


class PlainSpider(Spider):
    name = "baseline"

    def parse(self, response: TextResponse) -> Iterator[Request]:
        yield from response.follow_all(css="main article a", callback=self.article)
        yield from response.follow_all(css="a[rel=next]")

    def article(self, response: TextResponse) -> Iterator[dict[str, Any]]:
        yield {
            "url": response.url,
            "markup": extruct.extract(response.text, errors="ignore", syntaxes=["json-ld", "microdata", "opengraph"]),
            "text": trafilatura.extract(response.text, include_comments=False, with_metadata=True),
        }


if __name__ == "__main__":
    output, *themes = sys.argv[1:]
    switched_off = dict.fromkeys(("LOG_ENABLED", "METAREFRESH_ENABLED", "REMOTE_CONTROL_ENABLED"), False)
    process = AsyncCrawlerProcess(switched_off | {"TELNETCONSOLE_ENABLED": False, "FEEDS": {output: {"format": "jl"}}})
    process.crawl(PlainSpider, start_urls=themes)
    process.start()
