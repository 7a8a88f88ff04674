"""Study files: a whole crawl, written down in TOML, or a plain list of its themes' addresses."""

import os
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from difflib import get_close_matches
from itertools import takewhile
from pathlib import Path
from typing import Any
from urllib.parse import urljoin

import orjson

from themecrawl.ingest.dates import day_of, parse_date
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import extension, reading_text
from themecrawl.ingest.labels import join_label
from themecrawl.ingest.records import Theme
from themecrawl.ingest.reservations import declared
from themecrawl.ingest.wrappers.registry import address_of
from themecrawl.spiders.crawl.plan import DEPTH, MAX_DEPTH, SiteSource, ThemeSource

MAX_SIZE = 8 * 2**20

# tomllib's memory grows with the square of a key's parts.
_ENDLESS_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){50}""")

Table = dict[str, Any]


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
        if _ENDLESS_KEY.search(text := text.replace("\xa0", " ")):
            raise ThemecrawlError("a key has over 50 parts. The manual's page on crawling lists the keys.")
        return _study(_checked(tomllib.loads(text), _STUDY, ""), path.parent)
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


def _study(top: Table, folder: Path) -> Study:
    themes = list(_themes(top, _limits(top), ""))
    sites = []
    for number, entry in enumerate(top.get("sites", ()), 1):
        where = f"sites[{number}]."
        site = _checked(entry, _SITE, where)
        limits = _limits(top) | _limits(site)
        if "url" not in site:
            raise ThemecrawlError(f"{where}url is missing. Give the site's address or host.")
        if "match" in site or not site.get("themes"):
            try:
                sites.append(SiteSource.named(site["url"], site.get("match"), **limits))
            except ThemecrawlError as error:
                raise ThemecrawlError(f"{where.rstrip('.')}: {error}") from None
        themes += _themes(site, limits, where)
    if not (themes or sites):
        raise ThemecrawlError("themes is missing. Add a [[themes]] or a [[sites]] table with a url.")
    options: Table = {key: top[key] for key in ("purpose", "delay") if key in top}
    for key in top.keys() & {"plugins", "rules"}:
        options[key] = folder / os.path.expanduser(top[key])  # noqa: PTH111  Path's raises for an unknown user.
    return Study(tuple(themes), tuple(sites), options | {"settings": {"CONTACT": top.get("contact")}})


def _themes(parent: Table, limits: Table, where: str) -> Iterator[ThemeSource]:
    for number, entry in enumerate(parent.get("themes", ()), 1):
        name = f"{where}themes[{number}]"
        theme = _checked({"url": entry} if isinstance(entry, str) else entry, _THEME, f"{name}.")
        if "url" not in theme:
            raise ThemecrawlError(f"{name}.url is missing. Give the theme page's address.")
        try:
            url = urljoin(address_of(parent["url"]), theme["url"]) if "url" in parent else theme["url"]
            yield ThemeSource(url, **limits | _limits(theme))
        except (ThemecrawlError, ValueError) as error:
            raise ThemecrawlError(f"{name}: {error}") from None


def _limits(table: Table) -> Table:
    return {key: value for key, value in table.items() if key in ("label", *_LIMITS)}


def _checked(table: object, readers: Mapping[str, Callable[[Any], Any]], where: str) -> Table:
    if not isinstance(table, dict):
        raise ThemecrawlError(f"{where.rstrip('.')} must be a table with a url.")
    checked: Table = {}
    for spelling, value in table.items():
        key = _SINGULARS.get(spelling.lower(), spelling.lower())
        if key not in readers:
            raise ThemecrawlError(f"{where}{spelling} is not a key here. {_advice(key, readers)}")
        if key in checked:
            raise ThemecrawlError(f"{where}{key} is given twice, in two spellings. Keep one.")
        try:
            checked[key] = readers[key](value)
        except ValueError as wanted:
            raise ThemecrawlError(f"{where}{spelling} must be {wanted}, not {str(value)[:60]!r}.") from None
    return checked


def _advice(key: str, known: Iterable[str]) -> str:
    if key in _STUDY:
        return "Move it to the top of the file, above the first table."
    close = get_close_matches(key, list(known), 1)
    return f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(known)}."


def _text(value: object) -> str:
    if not isinstance(value, str) or not value.strip():
        raise ValueError("some text in quotes")
    return value.strip()


def _label(value: object) -> str:
    return join_label(map(_text, value)) if value and isinstance(value, list) else _text(value)


def _depth(value: object) -> int:
    if not (str(value).isdecimal() and 1 <= int(str(value)) <= MAX_DEPTH):
        raise ValueError(f"a number of pages from 1 to {MAX_DEPTH}")
    return int(str(value))


def _delay(value: object) -> float:
    if not str(value).replace(".", "", 1).isdecimal():
        raise ValueError("a number of seconds, such as 1.5")
    return float(str(value))


def _day(value: object) -> date:
    moment = value if isinstance(value, date) else parse_date(value) if isinstance(value, str) else None
    if not (day := moment and day_of(moment)):
        raise ValueError("a day that can be read only one way, such as 2026-03-01")
    return day


def _tables(value: object) -> list[object]:
    if not isinstance(value, list | dict):
        raise ValueError("a list of tables")
    return value if isinstance(value, list) else [value]


_SINGULARS = {"theme": "themes", "site": "sites"}
_LIMITS: Table = {"depth": _depth, "since": _day, "until": _day, "delay": _delay}
_THEME = {"url": _text, "label": _label} | _LIMITS
_SITE = _THEME | {"match": _text, "themes": _tables}
_STUDY = _LIMITS | {
    "themes": _tables,
    "sites": _tables,
    "purpose": lambda value: declared(_text(value)),
    "contact": _text,
    "plugins": _text,
    "rules": _text,
}
