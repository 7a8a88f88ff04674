"""Declares the request that a theme's page makes for more members."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from urllib.parse import parse_qsl, quote, unquote, urljoin, urlsplit

PLACEHOLDER = re.compile(r"<(?:(?P<first>\d+), ?(?P<second>\d+), ?\.\.\.|(?P<name>[a-z][\w.-]*))>")
CURSOR = "cursor"

_FILE_NAME = re.compile(r"(?:/index)?\.(?:s?html?|php|aspx?)$")
_FROM_THE_ADDRESS = re.compile(r"theme|path|slug|segment\d+|query\..+")


@dataclass(frozen=True, slots=True)
class PagingRequest:
    url: str
    body: bytes | None = None
    """None in a GET request."""
    headers: Mapping[str, str] = field(default_factory=dict)

    @property
    def method(self) -> str:
        return "GET" if self.body is None else "POST"

    def mentions(self, theme_url: str) -> bool:
        """Whether it has the last word of a theme's address in it."""
        slug = theme_values(theme_url, None).get("slug")
        text = unquote(f"{self.url} {(self.body or b'').decode(errors='replace')}")
        return slug is not None and bool(re.search(rf"(?<![\w-]){re.escape(slug)}(?![\w-])", text, re.IGNORECASE))


@dataclass(frozen=True)
class Paging:
    """A request with placeholders, and where its answer keeps the members.

    `<6, 12, ...>` counts, and `<cursor>` is what the previous answer gave. `<slug>`, `<path>`, `<segment2>` and
    `<query.NAME>` are parts of the theme's address, `<theme>` is its name, and `values` defines any other.
    """

    url: str
    body: str | None = None
    """Makes it a POST request: of JSON if it starts like JSON, else of a form."""
    headers: Mapping[str, str] = field(default_factory=dict)
    values: Mapping[str, str] = field(default_factory=dict)
    """For each placeholder, where the theme's page has its value: a selector, "json:PATH" or "re:PATTERN"."""
    cursor: str = ""
    """Where an answer has the next cursor, in the same notation."""
    items: str = ""
    """The JMESPath of the list in a JSON answer. Without it, the answer is read as any listing is."""
    link: str = ""
    """The path of the address in an item, or a template such as "/news/<slug>"."""
    title: str = ""
    date: str = ""
    embedded: bool = True
    """False if the stories in the JSON of a theme's own page are not its first members."""

    def __post_init__(self) -> None:
        unknown = [
            name for name in self.names if name not in (CURSOR, *self.values) and not _FROM_THE_ADDRESS.fullmatch(name)
        ]
        if unknown:
            raise ValueError(f"<{unknown[0]}> has no value. Add it to `values`, or count with <2, 3, ...>")
        if (CURSOR in self.names) != bool(self.cursor):
            raise ValueError("<cursor> in the request, and `cursor` for its place in the answer, need each other")
        if bool(self.items) != bool(self.link):
            raise ValueError("`items` and `link` need each other")
        sources = [
            source.removeprefix("json:")
            for source in (self.cursor, *self.values.values())
            if source.startswith("json:")
        ]
        for path in filter(None, (self.items, self.title, self.date, *sources)):
            _check_path(path)
        if not self.cursor and not any(found["first"] for found in PLACEHOLDER.finditer(self._text)):
            raise ValueError("the request never changes. Give it a counter such as <2, 3, ...>, or a <cursor>")

    @property
    def names(self) -> list[str]:
        """Its placeholders, but for counters."""
        return list(dict.fromkeys(found["name"] for found in PLACEHOLDER.finditer(self._text) if found["name"]))

    @property
    def arguments(self) -> dict[str, str | bool | Mapping[str, str]]:
        """Those that differ from the defaults."""
        values = {each: getattr(self, each.name) for each in fields(self)}
        return {each.name: value for each, value in values.items() if value not in (each.default, {})}

    @property
    def can_count_back(self) -> bool:
        """Whether there is a request before the first."""
        counters = [found for found in PLACEHOLDER.finditer(self._text) if found["first"]]
        return not self.cursor and all(int(_value(counter, {}, -1)) >= 0 for counter in counters)

    def request(self, theme_url: str, values: Mapping[str, str], index: int) -> PagingRequest:
        """The request after `index` earlier ones. `values` has one for each of `names`."""

        def filled(template: str, escape: Callable[[str], str]) -> str:
            return PLACEHOLDER.sub(lambda found: escape(_value(found, values, index)), template)

        if self.url == f"<{CURSOR}>":
            href = values[CURSOR]
        else:
            path, mark, query = self.url.partition("?")
            href = filled(path, quote) + mark + filled(query, partial(quote, safe=""))
        url = urljoin(theme_url, href)
        headers = {"Referer": theme_url} | {name: filled(value, str) for name, value in self.headers.items()}
        if self.body is None:
            return PagingRequest(url, None, headers)
        if self.body.lstrip().startswith(("{", "[")):
            template = self.body if values.get(CURSOR) else self.body.replace(f'"<{CURSOR}>"', "null")
            body = filled(template, lambda value: json.dumps(value, ensure_ascii=False)[1:-1])
            content_type = "application/json"
        else:
            body = filled(self.body, partial(quote, safe=""))
            content_type = "application/x-www-form-urlencoded"
        return PagingRequest(url, body.encode(errors="replace"), {"Content-Type": content_type} | headers)

    @property
    def _text(self) -> str:
        return " ".join((self.url, self.body or "", *self.headers.values()))


def theme_values(url: str, name: str | None) -> dict[str, str]:
    """The placeholders that a theme's address and name fill, the most telling first."""
    address = urlsplit(url)
    path = unquote(address.path)
    segments = [segment for segment in _FILE_NAME.sub("", path).split("/") if segment]
    values = {"path": path, "slug": segments[-1] if segments else ""}
    values |= {f"query.{key}": value for key, value in parse_qsl(address.query)}
    values |= {f"segment{number}": segment for number, segment in enumerate(segments, 1)}
    values["theme"] = name or ""
    return {key: value for key, value in values.items() if value.strip("/")}


def _check_path(path: str) -> None:
    import jmespath

    try:
        jmespath.compile(path)
    except ValueError:
        raise ValueError(f"{path} is no JMESPath, such as data.stories[].node") from None


def _value(placeholder: re.Match[str], values: Mapping[str, str], index: int) -> str:
    if placeholder["name"]:
        return values[placeholder["name"]]
    first = int(placeholder["first"])
    return str(first + index * (int(placeholder["second"]) - first))
