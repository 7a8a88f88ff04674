"""Dates in other calendars and eras: Buddhist, Japanese, Minguo, Solar Hijri and Hijri. Digits must be ASCII."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date

from themecrawl.ingest.months import HIJRI_MONTHS, SOLAR_HIJRI_MONTHS, THAI_MONTHS

Found = Iterator[tuple[date, re.Match[str]]]

_SCRIPTS = re.compile("[\u0600-\u06ff\u0e00-\u0e7f年]")
_THAI_SCRIPT = re.compile("[\u0e00-\u0e7f]")
_LANGUAGES = ("th", "lo", "fa", "ar", "zh-tw", "zh-hant")

_YEAR_FIRST = re.compile(r"(?<![\d/.])(?P<year>\d{3,4})([-/.])(?P<month>\d\d?)\2(?P<day>\d\d?)(?!\d)")
_DAY_FIRST = re.compile(r"(?<![\d/.])(?P<day>\d\d?)([-/.])(?P<month>\d\d?)\2(?P<year>\d{4}|\d\d)(?!\d)")
_NAMED = re.compile(r"(?<!\d)(?P<day>\d\d?)[ /-]?(?P<name>\D{2,20}?)[ ,/-]*(?:พ\.ศ\. ?)?(?P<year>\d{4}|\d\d)(?![\d:])")
_REIGN = re.compile(
    r"(?:(?P<era>令和|平成|昭和|民[國国]) ?|(?<!\d))(?P<year>\d{1,3}|元) ?年"
    r" ?(?P<month>\d\d?) ?月 ?(?P<day>\d\d?) ?日"
)

# The Gregorian year before each era's first.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911, "民国": 1911}
_BUDDHIST_ERA = -543
_BUDDHIST_YEARS = range(2450, 2650)
_MINGUO_YEARS = range(100, 150)
# The two Hijri calendars count alike, but are over forty years apart.
_SOLAR_HIJRI_YEARS = range(1340, 1420)
_HIJRI_YEARS = range(1420, 1500)
_LETTER_VARIANTS = str.maketrans("أإآيىك", "اااییک", " \u200c.")


def dates_in_other_calendars(text: str, language: str | None) -> Found:
    """Each such date as a Gregorian one, with its match. Bare numbers count only in the script or language for them."""
    language = (language or "").lower()
    if not language.startswith(_LANGUAGES) and (text.isascii() or not _SCRIPTS.search(text)):
        return
    is_thai = language.startswith(("th", "lo")) or _THAI_SCRIPT.search(text) is not None
    for spelling in (_YEAR_FIRST, _DAY_FIRST, _NAMED, _REIGN):
        for match in spelling.finditer(text):
            with suppress(ValueError, OverflowError):
                if day := _gregorian(match.groupdict(), is_thai):
                    yield day, match


def _gregorian(parts: dict[str, str], is_thai: bool) -> date | None:
    year = 1 if parts["year"] == "元" else int(parts["year"])
    if is_thai and 40 <= year < 100:
        year += 2500
    day = int(parts["day"])
    if era := parts.get("era"):
        return date(year + _ERAS[era], int(parts["month"]), day)
    if year in _MINGUO_YEARS:
        return date(year + _ERAS["民國"], _month(parts, ()), day)
    if year in _BUDDHIST_YEARS:
        return date(year + _BUDDHIST_ERA, _month(parts, THAI_MONTHS), day)
    if year in _SOLAR_HIJRI_YEARS:
        import jdatetime  # type: ignore[import-untyped]

        converted: date = jdatetime.date(year, _month(parts, SOLAR_HIJRI_MONTHS), day).togregorian()
        return converted
    if year in _HIJRI_YEARS:
        from hijridate import Hijri

        return date(*Hijri(year, _month(parts, HIJRI_MONTHS), day).to_gregorian().datetuple())
    return None


def _month(parts: dict[str, str], months: tuple[str, ...]) -> int:
    """0 for an unknown name."""
    if "month" in parts:
        return int(parts["month"])
    name = parts["name"].translate(_LETTER_VARIANTS).removesuffix("ماه")
    spellings = (month.translate(_LETTER_VARIANTS).split("/") for month in months)
    return next((number for number, names in enumerate(spellings, 1) if name in names), 0)
