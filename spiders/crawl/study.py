"""Study files: a whole crawl, written down in TOML, or a plain list of its themes' addresses."""

import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

import orjson

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import extension, reading_text
from themecrawl.ingest.records import Theme
from themecrawl.ingest.reservations import declared
from themecrawl.ingest.wrappers.registry import address_of
from themecrawl.spiders.crawl.plan import DEPTH, SiteSource, ThemeSource

if TYPE_CHECKING:
    from themecrawl.spiders.crawl.study_schema import ThemeTable

MAX_SIZE = 8 * 2**20

# tomllib's memory grows with the square of a key's parts.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")


@dataclass(frozen=True, slots=True)
class Study:
    themes: tuple[ThemeSource, ...]
    sites: tuple[SiteSource, ...]
    options: Mapping[str, Any]
    """Arguments for `crawl`, for those that the caller leaves open."""


def read_study(path: Path) -> Study:
    with reading_text(path) as file:
        text = file.read(MAX_SIZE + 1)
    try:
        if len(text) > MAX_SIZE:
            raise ThemecrawlError("it is over 8 MB. Split it.")
        if extension(path) == ".txt":
            return Study(tuple(_listed(text)), (), {})
        text = text.replace("\xa0", " ")
        if _ENDLESS_KEY.search(text):
            raise ThemecrawlError("a key has over 50 parts. The manual's page on crawling lists the keys.")
        return _study(tomllib.loads(text), path.parent)
    except (ValueError, RecursionError) as error:
        raise ThemecrawlError(f"{path} is not TOML: {error}. Text and addresses go in straight quotes.") from None
    except ThemecrawlError as error:
        raise ThemecrawlError(f"{path}: {error}") from None


def study_text(themes: Iterable[Theme]) -> str:
    """A study of these themes, for the user to edit."""
    heading = (
        '# Delete the themes that you do not want. A label may be a path: "Politics > Energy".\n\n'
        f'# depth = {DEPTH}\n# since = 2026-01-01\n# contact = "mailto:you@example.org"\n# purpose = "research"\n'
    )
    return heading + "".join(map(_entry, themes))


def _entry(theme: Theme) -> str:
    label = f"label = {_quoted(theme.label)}\n" if theme.label else ""
    return f"\n[[themes]]\nurl = {_quoted(theme.url)}\n{label}"


def _quoted(text: str) -> str:
    """A JSON string is a TOML string, once DEL is escaped too."""
    return orjson.dumps(text).decode().replace("\x7f", "\\u007f")


def _listed(text: str) -> Iterator[ThemeSource]:
    for number, line in enumerate(text.split("\n"), 1):
        if not (words := list(takewhile(lambda word: not word.startswith("#"), line.split()))):
            continue
        if len(words) > 1:
            raise ThemecrawlError(f"line {number} holds more than an address. For labels, write a study in TOML.")
        try:
            yield ThemeSource(words[0])
        except ThemecrawlError as error:
            raise ThemecrawlError(f"line {number}: {error}") from None


def _study(document: Mapping[str, object], folder: Path) -> Study:
    from themecrawl.spiders.crawl.study_schema import checked  # Most crawls have no study, and need not wait for it.

    top = checked(document)
    themes = list(_themes(top.themes, None, top.limits(), "themes"))
    sites = []
    for number, site in enumerate(top.sites, 1):
        limits = top.limits() | site.limits()
        if site.match or not site.themes:
            with _naming(f"sites[{number}]"):
                sites.append(SiteSource.named(site.url, site.match, **limits))
        themes += _themes(site.themes, site.url, limits, f"sites[{number}].themes")
    if not (themes or sites):
        raise ThemecrawlError("themes is missing. Add a [[themes]] or a [[sites]] table with a url.")
    options = {
        "purpose": declared(top.purpose),
        "delay": top.delay,
        "plugins": _folder(folder, top.plugins),
        "rules": _folder(folder, top.rules),
        "settings": {"CONTACT": top.contact},
    }
    return Study(tuple(themes), tuple(sites), {name: value for name, value in options.items() if value is not None})


def _themes(tables: "list[ThemeTable]", site: str | None, limits: dict[str, Any], where: str) -> Iterator[ThemeSource]:
    for number, table in enumerate(tables, 1):
        with _naming(f"{where}[{number}]"):
            url = urljoin(address_of(site), table.url) if site else table.url
            source = ThemeSource(url, **limits | table.limits())
        yield source


def _folder(base: Path, name: str | None) -> Path | None:
    return base / os.path.expanduser(name) if name else None  # noqa: PTH111  Path's raises for an unknown user.


@contextmanager
def _naming(where: str) -> Iterator[None]:
    try:
        yield
    except (ThemecrawlError, ValueError) as error:
        raise ThemecrawlError(f"{where}: {error}") from None
