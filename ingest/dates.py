"""Dates as machines and people write them. Nothing is filled in: a date needs its year, month and day."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime

from themecrawl.ingest.calendars import dates_in_other_calendars
from themecrawl.ingest.clock import time_at
from themecrawl.ingest.months import month_named

_YEAR = r"(?P<year>(?:1[6-9]|20)\d\d)"
_ANY_YEAR = r"(?P<year>(?:1[6-9]|20)\d\d|\d\d(?![:.]\d))"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|°)?"
# Indic and Thai vowel marks are no letters to `re`, and two Levantine names have a second word.
_NAME = r"(?P<name>(?:كانون |تشرين )?(?:[^\W\d_]|[\u0900-\u0e7f]){2,14})\.?"
_SPELLINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"(?<!\d){_YEAR}\u200f?(?P<mark>[-/.]) ?(?P<month>\d\d?)\u200f?(?P=mark) ?(?P<day>\d\d?)(?!\d)",
        rf"(?<!\d){_YEAR} ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일]?",
        rf"(?<![\d.])(?P<day>\d\d?)\. ?(?P<month>\d\d?)\.(?: (?=\d{{4}}))?{_ANY_YEAR}(?!\d)",
        rf"(?<![\d/])(?P<one>\d\d?)(?P<mark>\u200f?[-/]| / )(?P<other>\d\d?)(?P=mark){_ANY_YEAR}(?!\d)",
        rf"(?<!\d)(?P<day>\d\d?) tháng (?P<month>\d\d?),? (?:năm )?{_YEAR}(?!\d)",
        rf"(?<![\d:]){_DAY}\.?[-/ ]?(?:of |de |d['’])?{_NAME},?[-/ ]?(?:del? )?{_YEAR}(?!\d)",
        rf"\b{_NAME}[-/ ]?{_DAY}(?:[,.] ?|[-/ ]| , ){_YEAR}(?!\d)",
        rf"(?<!\d){_YEAR}(?:\. |[-/ ]| m\. ){_NAME}[-/ ](?P<day>\d\d?)(?![\d:])",
        rf"^(?:\w+, )?(?P<day>\d\d?)[-/ ]{_NAME}[-/ ](?P<year>\d\d)(?=$| \d\d?:)",
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?=$|[T ]\d|\d{{4}}(?:\d\d)?$)",
    )
]
_EPOCH = re.compile(r"(\d{9,10})(?:\.\d+)?|(1\d{9})(?:\d{3}|\d{6})")
_ISO = re.compile(r"(?:1[6-9]|20)\d\d-?\d\d-?\d\dT\d\d")
# C's asctime and JavaScript put the time before the year: "Fri Mar 1 23:30:00 EST 2024".
_YEAR_LAST = re.compile(r"(\w{3} \d\d?)( \d\d:\d\d:\d\d(?: \S{1,5})?)( \d{4})$")
_DIGITS = re.compile(r"\d\D{0,24}\d\d|\d月\d")
_OTHER_DIGIT = re.compile(r"[^\D0-9]")
_LONGEST_NAME = 18
_MONTH_FIRST = {"en", "en-us", "en-ph", "fil", "tl"}


@dataclass(frozen=True, slots=True)
class Mention:
    """A date within a text."""

    value: datetime | date
    start: int
    end: int


def parse_date(text: str, language: str | None = None, *, day_first: bool | None = None) -> datetime | date | None:
    """The first date in the text, with its time and offset where it has them; Unix time counts too.

    Whether 01/02/2024 begins with the day is settled by `day_first`, or else by the language ("de", "en-GB").
    With neither it gives None, and `is_ambiguous` tells the reason.
    """
    text = " ".join(text.split())
    if _ISO.match(text):
        with suppress(ValueError):
            return datetime.fromisoformat(text).replace(microsecond=0)
    if epoch := _EPOCH.fullmatch(text):
        return datetime.fromtimestamp(int(epoch[1] or epoch[2]), UTC)
    mentions = find_dates(_YEAR_LAST.sub(r"\1\3\2", text), language, day_first=day_first)
    return mentions[0].value if mentions else None


def find_dates(text: str, language: str | None = None, *, day_first: bool | None = None) -> list[Mention]:
    """Every date in one line of text, from left to right."""
    digits = _DIGITS.search(text)
    if not digits:
        return []
    if not text.isascii():
        text = _OTHER_DIGIT.sub(lambda digit: str(int(digit[0])), text).replace("،", ",")
    if day_first is None and language:
        day_first = language.lower().replace("_", "-") not in _MONTH_FIRST
    gregorian = list(_mentions(text, max(digits.start() - _LONGEST_NAME, 0), language, day_first))
    others = [_with_time(day, match) for day, match in dates_in_other_calendars(text, language)]
    # Countries differ by a day in the Hijri calendar, so a Gregorian date beside one is the better source.
    beside = [mention for mention in gregorian if all(mention.start != other.start for other in others)]
    mentions: list[Mention] = []
    for mention in sorted(beside or others, key=lambda mention: mention.start):
        if not mentions or mention.start >= mentions[-1].end:
            mentions.append(mention)
    return mentions


def is_ambiguous(text: str) -> bool:
    """Whether the text means one day if the day comes first, and another if the month does."""
    one, other = parse_date(text, day_first=True), parse_date(text, day_first=False)
    return one != other


def day_comes_first(texts: Iterable[str]) -> bool | None:
    """The order of a column of dates, as one like 25/02/2024 proves it. None if none does, or if two disagree."""
    orders = set()
    for match in filter(None, map(_SPELLINGS[3].search, texts)):
        first_is_day = int(match["one"]) > 12
        if first_is_day != (int(match["other"]) > 12):
            orders.add(first_is_day)
    return orders.pop() if len(orders) == 1 else None


def day_of(moment: datetime | date) -> date:
    """The day where the writer is."""
    return moment.date() if isinstance(moment, datetime) else moment


def _mentions(text: str, start: int, language: str | None, day_first: bool | None) -> Iterator[Mention]:
    for spelling in _SPELLINGS:
        for match in spelling.finditer(text, start):
            if day := _day(match.groupdict(), language, day_first):
                yield _with_time(day, match)


def _with_time(day: date, match: re.Match[str]) -> Mention:
    clock = time_at(match.string, match.end())
    if clock is None:
        return Mention(day, match.start(), match.end())
    time_of_day, end = clock
    return Mention(datetime.combine(day, time_of_day), match.start(), end)


def _day(parts: dict[str, str], language: str | None, day_first: bool | None) -> date | None:
    year = int(parts["year"])
    if year < 100:
        year += 2000 if year < 69 else 1900
    if "one" in parts:
        day, month = int(parts["one"]), int(parts["other"])
        either_way = day != month and max(day, month) <= 12
        if either_way and day_first is None:
            return None
        if month > 12 or (either_way and not day_first):
            day, month = month, day
    else:
        day = int(parts["day"])
        month = month_named(parts["name"], language) if "name" in parts else int(parts["month"])
    try:
        return date(year, month, day)
    except ValueError:
        return None
