"""Reads a spider's arguments, which Scrapy's command line gives as text."""

import re
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any

from scrapy import Spider

from themecrawl.ingest.dates import day_of, parse_date
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.spiders.crawl.jobs import job_for
from themecrawl.spiders.crawl.plan import Job


def read_arguments(spider: Spider) -> Job:
    given: dict[str, Any] = {}
    for name, read in _READERS.items():
        value = getattr(spider, name, None)
        try:
            given[name] = read(value) if isinstance(value, str) else value
        except ValueError:
            raise ThemecrawlError(f"The argument {name} cannot be {value!r}. See `themecrawl crawl --help`.") from None
    sources = given.pop("sources") or spider.start_urls
    return job_for(sources, **{name: value for name, value in given.items() if value is not None})


def _sources(text: str) -> list[str]:
    """A comma may also stand inside an address."""
    return (
        [text]
        if Path(text[:200]).is_file()
        else re.split(r"\s*,\s+|\s+|,(?=https?://)|(?<=\.toml),|(?<=\.txt),", text.strip())
    )


def _day(text: str) -> date:
    moment = parse_date(text)
    if moment is None:
        raise ValueError(text)
    return day_of(moment)


def _flag(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "0", "false", "no"):
        raise ValueError(text)
    return text.lower() in ("1", "true", "yes")


_READERS: dict[str, Callable[[str], object]] = {
    "sources": _sources,
    "depth": int,
    "background": int,
    "delay": float,
    "since": _day,
    "until": _day,
    **dict.fromkeys(("label", "site", "match", "cookies", "replay", "plugins", "rules", "purpose"), str),
    **dict.fromkeys(("retry", "recheck", "browser"), _flag),
}
