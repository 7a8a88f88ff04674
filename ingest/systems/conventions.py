"""Learns from sampled pages how a site presents its posts, so as to tell what any other page would say.

One site's pages state the time in UTC and another's only the day; one shows the excerpt as a lead and another not at
all. Each field has a few candidate rules, and the samples choose among them.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime, tzinfo
from functools import partial
from typing import Generic, TypeVar
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, available_timezones

from themecrawl.ingest.dates import day_of, parse_date
from themecrawl.ingest.records import Article, Paragraph
from themecrawl.ingest.systems.texts import PostText

V = TypeVar("V")
_Names = Callable[[PostText], tuple[str, ...]]

_LANGUAGE_IN_ADDRESS = re.compile(r"(?:/|[?&]lang=)([a-z]{2}(?:-[a-z]{2})?)(?=/|&|$)", re.IGNORECASE)
_LONGEST_SUMMARY = 500


class Undecided(Exception):
    """The samples so far do not tell what this post's page says."""


@dataclass(frozen=True, slots=True)
class ShownSummary:
    text: str = ""
    is_lead: bool = False


class Conventions:
    def __init__(self, knows_timezone: bool = True) -> None:
        """A feed gives its times in UTC, so there the site's time zone is one more thing to learn."""
        zones = [] if knows_timezone else [ZoneInfo(name) for name in sorted(available_timezones())]
        self._published = _Rules(_time_rules([UTC, *zones]))
        self._summary = _Rules(_SUMMARY_RULES)
        self._topics = _Rules(list(_topic_rules()))
        self._canonical = _Rules[str | None]([lambda text: text.post.url, lambda text: None])
        self._authors = _Lookup[tuple[str, ...]](lambda text: text.post.author)
        self._language = _Lookup[str | None](_edition)
        self._furniture = _Furniture()

    def learn(self, text: PostText, real: Article) -> None:
        self._published.learn(text, real.published.isoformat() if real.published else "")
        self._summary.learn(text, ShownSummary(real.summary, real.has_lead))
        self._topics.learn(text, real.topics)
        self._canonical.learn(text, real.canonical_url)
        self._authors.learn(text, real.authors)
        self._language.learn(text, real.language)
        self._furniture.learn(text, real)

    def article(self, text: PostText) -> Article | None:
        """What the post's page should say; None if only the page itself can tell."""
        content = self._furniture.without(text)
        if not content:
            return None
        try:
            summary = self._summary.apply(text)
            repeats = (text.post.title, summary.text if summary.is_lead else "")
            return Article(
                url=text.post.url,
                title=text.post.title,
                published=parse_date(self._published.apply(text)),
                summary=summary.text,
                authors=self._authors.apply(text),
                topics=self._topics.apply(text),
                language=self._language.apply(text),
                content=tuple(paragraph for paragraph in content if paragraph.text not in repeats),
                canonical_url=self._canonical.apply(text),
                has_lead=summary.is_lead,
            )
        except Undecided:
            return None


class _Rules(Generic[V]):
    """Goes by the rules that the fewest samples contradict, where those agree with each other."""

    def __init__(self, rules: Sequence[Callable[[PostText], V]]) -> None:
        self._misses = dict.fromkeys(rules, 0)
        self._best = list(rules)

    def learn(self, text: PostText, real: V) -> None:
        for rule in self._misses:
            self._misses[rule] += rule(text) != real
        fewest = min(self._misses.values())
        self._best = [rule for rule, misses in self._misses.items() if misses == fewest]

    def apply(self, text: PostText) -> V:
        values = {rule(text) for rule in self._best}
        if len(values) > 1:
            raise Undecided
        return values.pop()


class _Lookup(Generic[V]):
    """Goes by the samples that have the same key, where those agree with each other."""

    def __init__(self, key: Callable[[PostText], str]) -> None:
        self._key = key
        self._values: dict[str, set[V]] = {}

    def learn(self, text: PostText, real: V) -> None:
        self._values.setdefault(self._key(text), set()).add(real)

    def apply(self, text: PostText) -> V:
        values = self._values.get(self._key(text), set())
        if len(values) != 1:
            raise Undecided
        return next(iter(values))


class _Furniture:
    """What the posts hold besides their text, as shown by the paragraphs that the samples' records leave out."""

    def __init__(self) -> None:
        self._kept_styles: set[str] = set()
        self._dropped_styles: set[str] = set()
        self._dropped_texts = Counter[str]()

    def learn(self, text: PostText, real: Article) -> None:
        kept = {real.title, real.summary, *real.paragraphs}
        for paragraph, style in zip(text.content, text.styles, strict=True):
            (self._kept_styles if paragraph.text in kept else self._dropped_styles).add(style)
        self._dropped_texts.update({paragraph.text for paragraph in text.content} - kept)
        for kept_text in kept:
            del self._dropped_texts[kept_text]

    def without(self, text: PostText) -> list[Paragraph]:
        """Leaves out the styles that were never kept, and the standing lines that were dropped more than once."""
        dropped = self._dropped_styles - self._kept_styles
        styled = zip(text.content, text.styles, strict=True)
        return [part for part, style in styled if style not in dropped and self._dropped_texts[part.text] < 2]


def _edition(text: PostText) -> str:
    """A site in several languages tells them apart by the host, a folder or a parameter."""
    url = text.post.url
    return " ".join([urlsplit(url).netloc, *_LANGUAGE_IN_ADDRESS.findall(url)])


def _time_rules(zones: Iterable[tzinfo]) -> list[Callable[[PostText], str]]:
    """They give ISO text, because two times in different zones would compare equal."""
    forms: list[Callable[[datetime], date]] = [
        lambda moment: moment.replace(microsecond=0),
        lambda moment: moment.replace(microsecond=0, tzinfo=None),
        lambda moment: moment.replace(microsecond=0, second=0, tzinfo=None),
        day_of,
    ]
    return [partial(_time, zone, form) for zone in (None, *zones) for form in forms]


def _time(zone: tzinfo | None, form: Callable[[datetime], date], text: PostText) -> str:
    moment = text.post.published
    if not isinstance(moment, datetime):
        return moment.isoformat() if moment else ""
    return form(moment.astimezone(zone) if zone and moment.tzinfo else moment).isoformat()


def _first_paragraph(text: PostText) -> str:
    return text.content[0].text


def _uncut(description: str, text: PostText) -> str:
    """Extraction tells a description whole if it was cut from a first paragraph of moderate length."""
    first = _first_paragraph(text)
    is_cut_from_it = bool(description) and first.startswith(description[:50])
    return first if is_cut_from_it and len(first) < _LONGEST_SUMMARY else description


def _written_excerpt(text: PostText) -> str:
    """The excerpt, unless the system cut it from the text."""
    return "" if _first_paragraph(text).startswith(text.post.excerpt[:50]) else text.post.excerpt


def _lead_or(description: str, text: PostText) -> ShownSummary:
    lead = _written_excerpt(text)
    return ShownSummary(lead, is_lead=True) if lead else ShownSummary(description)


_SUMMARY_RULES: list[Callable[[PostText], ShownSummary]] = [
    lambda text: ShownSummary(),
    lambda text: ShownSummary(text.post.excerpt),
    lambda text: ShownSummary(text.post.description),
    lambda text: ShownSummary(_written_excerpt(text)),
    lambda text: ShownSummary(_uncut(text.post.excerpt, text)),
    lambda text: ShownSummary(_uncut(text.post.description, text)),
    lambda text: ShownSummary(_first_paragraph(text), is_lead=True),
    lambda text: _lead_or("", text),
    lambda text: _lead_or(_uncut(text.post.excerpt, text), text),
    lambda text: _lead_or(_uncut(text.post.description, text), text),
]


def _topic_rules() -> Iterator[_Names]:
    """A page shows its categories in one of several ways, and its tags before them, after them or not at all."""
    for sections in (_no_names, _sections, _first_section, _themed_sections, _sections_with_parents):
        yield sections
        for tags in (_tags, _other_themes):
            yield partial(_joined, sections, tags)
            yield partial(_joined, tags, sections)


def _joined(first: _Names, second: _Names, text: PostText) -> tuple[str, ...]:
    return tuple(dict.fromkeys(first(text) + second(text)))


def _no_names(text: PostText) -> tuple[str, ...]:
    return ()


def _sections(text: PostText) -> tuple[str, ...]:
    return text.post.sections


def _first_section(text: PostText) -> tuple[str, ...]:
    return text.post.sections[:1]


def _themed_sections(text: PostText) -> tuple[str, ...]:
    """Without the default category."""
    return tuple(theme.name for theme in text.post.themes if theme.name in text.post.sections)


def _sections_with_parents(text: PostText) -> tuple[str, ...]:
    themes = (theme for theme in text.post.themes if theme.name in text.post.sections)
    return tuple(dict.fromkeys(name for theme in themes for name in (*theme.parents, theme.name)))


def _tags(text: PostText) -> tuple[str, ...]:
    return text.post.tags


def _other_themes(text: PostText) -> tuple[str, ...]:
    """The tags, and the terms of custom taxonomies."""
    return tuple(theme.name for theme in text.post.themes if theme.name not in text.post.sections)
