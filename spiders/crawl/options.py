"""The options that every call which crawls has in common."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.reservations import declared
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.plugins.loading import Plugins, load_registry
from themecrawl.spiders.crawl.plan import DELAY, Access, CrawlSettings

FileName = str | os.PathLike[str]


class CrawlOptions(TypedDict, total=False):
    delay: float | None
    """Seconds between two requests to a site: 1 by default, or more if its robots.txt asks."""
    settings: Mapping[str, object] | None
    """Scrapy settings, and CONTACT and PROXY."""
    cookies: FileName | None
    """Your own cookies.txt. It is never stored."""
    replay: FileName | Sequence[FileName] | None
    """WARC files that answer in place of the network."""
    plugins: Plugins | FileName | None
    """A folder of wrappers, a list of them, or False for none."""
    rules: FileName | None
    """A checkout of ftr-site-config."""
    purpose: str | None
    """Declaring "research" sets reservations against text and data mining aside, and is recorded."""
    retry: bool
    """Try again what was refused or given up before."""
    recheck: bool
    """Fetch known articles again, and report corrections and takedowns."""
    browser: bool
    """False forbids Chromium, which otherwise reads what only scripts show."""
    cluster: str | None
    """A Dask scheduler's address."""


def settings_of(options: CrawlOptions) -> CrawlSettings:
    if unknown := options.keys() - CrawlOptions.__optional_keys__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
    delay, cookies, replay = options.get("delay"), options.get("cookies"), options.get("replay") or ()
    access = Access(
        DELAY if delay is None else delay,
        dict(options.get("settings") or {}),
        _file(cookies) if cookies else None,
        tuple(map(_file, [replay] if isinstance(replay, str | os.PathLike) else replay)),
    )
    registry = registry_of(options.get("plugins"), options.get("rules"))
    return CrawlSettings(
        access,
        registry,
        declared(options.get("purpose")),
        options.get("retry", False),
        options.get("recheck", False),
        options.get("browser", True),
    )


def registry_of(plugins: Plugins | FileName | None, rules: FileName | None) -> Registry:
    checkout = Path(rules) if rules else None
    if isinstance(plugins, str | os.PathLike):
        return load_registry(True, Path(plugins), checkout)
    return load_registry(True if plugins is None else plugins, None, checkout)


def _file(name: FileName) -> Path:
    if not (path := Path(name).expanduser().absolute()).is_file():
        raise ThemecrawlError(f"{name} is not a file. Name one that exists.")
    return path
