"""Finds lists of stories in JSON, and which fields hold their addresses, headlines and dates."""

import html
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from urllib.parse import unquote, urljoin, urlsplit

import jmespath

from themecrawl.ingest.addresses import address_key, is_web, site_of, without_tracking
from themecrawl.ingest.dates import day_of, parse_date
from themecrawl.ingest.extraction.scripted.embedded import Json, nodes
from themecrawl.ingest.records import Listing

_FIELD = re.compile(r"<([^<>]+)>")
_LINK_NAME = re.compile(r"url|link|href|path|uri|canonical", re.IGNORECASE)
_OF_ANOTHER_THING = re.compile(
    r"image|img|thumb|photo|picture|media|author|byline|section|categor|tag|share|comment|(?<![a-z])(?:amp|api)",
    re.IGNORECASE,
)
_FILE = re.compile(r"\.(?:jpe?g|png|gif|webp|avif|svg|pdf|mp[34]|m3u8|css|js|json|xml)$", re.IGNORECASE)
_TITLE_NAME = re.compile(r"headline|title|titel|titre|titulo|heading", re.IGNORECASE)
_PUBLISHED_NAME = re.compile(r"publi|created|date|time", re.IGNORECASE)
_CHANGED_NAME = re.compile(r"updat|modif|chang|edit|expir|last", re.IGNORECASE)
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SAMPLE = 30
_MOST_FIELDS = 300

Fields = Mapping[str, Sequence[str]]
"""The values that a list's items have at each path."""


@dataclass(frozen=True, slots=True)
class StoryList:
    """Where a document keeps its stories, in JMESPath. `link` is a path too, or a template with <paths> in it."""

    items: str
    link: str
    title: str = ""
    date: str = ""

    def read(self, document: Json, base_url: str) -> Listing:
        titles: dict[str, str] = {}
        dates: dict[str, date] = {}
        urls = []
        items = jmespath.search(self.items, document)
        for item in items if isinstance(items, list) else ():
            url = _address(self.link, item, base_url)
            if not url:
                continue
            urls.append(url)
            if title := _text_at(self.title, item):
                titles[url] = html.unescape(title)
            if moment := parse_date(_text_at(self.date, item)[:60]):
                dates[url] = day_of(moment)
        return Listing(base_url, article_urls=tuple(dict.fromkeys(urls)), dates=dates, titles=titles)


def story_lists(document: Json, base_url: str, known: Collection[str] = ()) -> Iterator[StoryList]:
    """Each list whose items have an address on this site and a headline, or whose items are `known` members."""
    for path, value in nodes(document):
        if not isinstance(value, list):
            continue
        items = [item for item in value if isinstance(item, dict)][:_SAMPLE]
        fields = _fields(items)
        title = _title_field(fields, len(items))
        link = _link_like(items, fields, base_url, known) or (title and _link_field(fields, len(items), base_url))
        if link:
            yield StoryList(path or "@", link, title, _date_field(fields, len(items)))


def is_same_publisher(url: str, other: str) -> bool:
    """Whether two addresses are on one site, or one is on a subdomain of the other's."""
    sites = sorted((f".{site_of(url)}", f".{site_of(other)}"), key=len)
    return sites[1].endswith(sites[0])


def _fields(items: Iterable[Json]) -> Fields:
    fields = defaultdict(list)
    for item in items:
        for path, value in islice(nodes(item), _MOST_FIELDS):
            # What an item keeps in a list of its own is its tags, pictures or related stories.
            if "[" not in path and _is_text(value):
                fields[path].append(str(value))
    return fields


def _is_text(value: Json) -> bool:
    return isinstance(value, str | int) and not isinstance(value, bool) and value != ""


def _text_at(path: str, item: Json) -> str:
    value = jmespath.search(path, item) if path else None
    return str(value) if _is_text(value) else ""


def _address(link: str, item: Json, base_url: str) -> str | None:
    template = link if _FIELD.search(link) else f"<{link}>"
    values = {path: _text_at(path, item) for path in _FIELD.findall(template)}
    if not all(values.values()):
        return None
    return _absolute(_FIELD.sub(lambda field: values[field[1]], template), base_url)


def _absolute(href: str, base_url: str) -> str | None:
    try:
        url = urljoin(base_url, href)
    except ValueError:
        return None
    return without_tracking(url) if is_web(url) else None


def _link_field(fields: Fields, size: int, base_url: str) -> str:
    def is_story(href: str) -> bool:
        url = _absolute(href, base_url) if href.startswith(("/", "http")) else None
        return url is not None and is_same_publisher(url, base_url) and not _FILE.search(urlsplit(url).path)

    counts = {path: sum(map(is_story, set(values))) for path, values in fields.items()}
    paths = [path for path, count in counts.items() if count > size / 2 and not _OF_ANOTHER_THING.search(path)]
    return max(paths, key=lambda path: (bool(_LINK_NAME.search(path)), counts[path], -len(path)), default="")


def _link_like(items: Sequence[Json], fields: Fields, base_url: str, known: Collection[str]) -> str:
    """The field, or the template of fields, that gives the most of the known addresses."""
    keys = set(map(address_key, known))
    addresses = [unquote(url) for url in known]
    long_values = {value for values in fields.values() for value in values if 3 < len(value) < 300}
    everything = "\n".join(addresses)
    if not any(unquote(value) in everything for value in long_values):
        return ""
    templates = Counter(template for item in items[:5] for template in _templates(item, addresses, base_url))

    def hits(template: str) -> int:
        return len(keys & {address_key(_address(template, item, base_url) or "") for item in items})

    best = max((template for template, _ in templates.most_common(5)), key=hits, default="")
    # One match proves no template, as any address can be spelled with one item's fields.
    if not best or hits(best) < (2 if _FIELD.search(best) else 1):
        return ""
    return best


def _templates(item: Json, addresses: Sequence[str], base_url: str) -> Iterator[str]:
    fields = {path: unquote(values[0]) for path, values in _fields([item]).items() if len(values[0]) < 300}
    keys = set(map(address_key, addresses))
    for path, value in fields.items():
        if "/" in value and address_key(_absolute(value, base_url) or "") in keys:
            yield path
            return
    origin = urljoin(base_url, "/").removesuffix("/")
    paths = {value: path for path, value in reversed(fields.items()) if len(value) > 1}
    any_value = "|".join(map(re.escape, sorted(paths, key=len, reverse=True)))
    whole_value = re.compile(rf"(?<![^\W_])(?:{any_value})(?![^\W_])")
    hrefs = [address.removeprefix(origin) for address in addresses] if paths else []
    best = max(hrefs, key=lambda href: sum(map(len, whole_value.findall(href))), default="")
    if paths and whole_value.search(best):
        yield whole_value.sub(lambda value: f"<{paths[value[0]]}>", best)


def _title_field(fields: Fields, size: int) -> str:
    def is_headline(text: str) -> bool:
        # Bytes, because a headline in Chinese has few characters and no spaces.
        return 15 < len(text.encode()) < 400 and (" " in text or not text.isascii()) and not _ISO_DAY.match(text)

    paths = [path for path, values in fields.items() if sum(map(is_headline, set(values))) > size / 2]
    own = [path for path in paths if not _OF_ANOTHER_THING.search(path)]
    return max(own, key=lambda path: (bool(_TITLE_NAME.search(path)), -path.count(".")), default="")


def _date_field(fields: Fields, size: int) -> str:
    def is_date(path: str, text: str) -> bool:
        return bool(_PUBLISHED_NAME.search(path) or _ISO_DAY.match(text)) and len(text) < 60 and bool(parse_date(text))

    paths = [
        path
        for path, values in fields.items()
        if len(values) > size / 2 and is_date(path, values[0])
        if not _CHANGED_NAME.search(path) and not _OF_ANOTHER_THING.search(path)
    ]
    return max(paths, key=lambda path: ("publi" in path.lower(), -path.count(".")), default="")
