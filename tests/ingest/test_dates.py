from datetime import UTC, date, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from themecrawl.ingest.dates import day_comes_first, day_of, find_dates, is_ambiguous, parse_date

MOMENTS = st.datetimes(
    datetime(1971, 1, 1),
    datetime(2068, 1, 1),
    timezones=st.integers(-48, 56).map(lambda quarters: timezone(timedelta(minutes=15 * quarters))),
).map(lambda moment: moment.replace(microsecond=0))


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-01", "2024/3/1", "2024. 03. 01.", "20240301", "01.03.2024", "1. 3. 2024", "01.03.24", "1-Mar-24"),
        *("March 1st, 2024", "Friday, Mar. 1 2024", "1st of March 2024", "01-MAR-2024", "Stand: 1. März 2024"),
        *("1er mars 2024", "1 de marzo de 2024", "1º de março de 2024", "1 maart 2024", "1 marca 2024", "1 Mart 2024"),
        *("1. března 2024", "2024. március 1.", "1. maaliskuuta 2024", "1 марта 2024 г.", "1 Μαρτίου 2024"),
        *("2024年3月1日", "2024년 3월 1일", "1 مارس 2024", "١ مارس 2024", "1 मार्च 2024", "ngày 1 tháng 3 năm 2024"),
    ],
)
def test_spellings_of_one_day(text):
    assert parse_date(text) == date(2024, 3, 1)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-01T23:30-05:00", "2024-03-01T23:30:00-05:00"),
        ("2024-03-01 23:30:15.250 +0100", "2024-03-01T23:30:15+01:00"),
        ("Fri, 01 Mar 24 23:30 EST", "2024-03-01T23:30:00-05:00"),
        ("Fri Mar  1 23:30:00 UTC 2024", "2024-03-01T23:30:00+00:00"),
        ("March 1, 2024 at 12:05 a.m.", "2024-03-01T00:05:00"),
        ("01.03.2024 • 14.30 Uhr", "2024-03-01T14:30:00"),
        ("1 mars 2024 à 14h30", "2024-03-01T14:30:00"),
        ("01.03.2024, 10:00-12:00", "2024-03-01T10:00:00"),
        ("1709335800000", "2024-03-01T23:30:00+00:00"),
    ],
)
def test_time_and_offset_are_kept(text, expected):
    assert parse_date(text).isoformat() == expected


@pytest.mark.parametrize(
    "text", ["", "2024", "March 2024", "1 March", "yesterday", "31.02.2024", "10.0.12.24", "© 2021"]
)
def test_nothing_is_filled_in(text):
    assert parse_date(text, "en") is None


@pytest.mark.parametrize(
    ("text", "language"),
    [
        *((text, None) for text in ("١٤ مارس ٢٠٢٥", "١٤ آذار، ٢٠٢٥", "१४ मार्च २०२५")),
        *((text, None) for text in ("১৪ মার্চ ২০২৫", "２０２５年３月１４日")),
        *((text, None) for text in ("14 มีนาคม 2568", "๑๔ มี.ค. ๖๘", "วันที่ 14 มีนาคม พ.ศ. 2568", "14 มีนาคม 2025")),
        *((text, None) for text in ("令和7年3月14日", "民國114年3月14日", "۲۴ اسفند ۱۴۰۳", "14 رمضان 1446 هـ")),
        ("13 رمضان 1446 - 14 مارس 2025", "ar"),
        ("١٤\u200f/٣\u200f/٢٠٢٥", "ar"),
        ("14/03/68", "th"),
        ("2568-03-14", "th"),
        ("114/03/14", "zh-TW"),
        ("۱۴۰۳/۱۲/۲۴", "fa"),
    ],
)
def test_other_digits_and_calendars(text, language):
    assert parse_date(text, language) == date(2025, 3, 14)


@pytest.mark.parametrize(
    ("clock", "hour"),
    [
        *((clock, 15) for clock in ("03:25 오후", "오후 3시 25분", "午後3時25分", "下午03:25", "3:25 م", "03:25 مساءً")),
        *(
            (clock, 15)
            for clock in ("3:25 μ.μ.", "3:25 p. m.", "ÖS 3:25", "3:25 CH", "3:25 अपराह्न", "3:25 de la tarde")
        ),
        *((clock, 3) for clock in ("03:25 오전", "凌晨3:25", "م 03:25", "3:25 ночи", "3:25 Chiara Rossi", "3:25 Sam")),
        ("3:25 बजे शाम", 15),
        ("à 3h25 de l’après-midi", 15),
        ("午前12:25", 0),
        ("晚上11:25", 23),
        ("中午12:25", 12),
    ],
)
def test_halves_of_the_day_in_other_languages(clock, hour):
    assert parse_date(f"2025-03-14 {clock}") == datetime(2025, 3, 14, hour, 25)


def test_a_month_that_two_languages_number_differently():
    assert [parse_date("5 listopada 2024", language).month for language in ("pl", "hr")] == [11, 10]


def test_an_ambiguous_date_needs_a_language_or_an_order():
    assert parse_date("01/02/2024") is None
    assert is_ambiguous("01/02/2024")
    assert not any(map(is_ambiguous, ["13/02/2024", "02/02/2024", "01.02.2024", "soon"]))
    assert parse_date("01/02/2024", "en-US") == parse_date("01/02/2024", "de", day_first=False) == date(2024, 1, 2)
    assert parse_date("01/02/2024", "en-GB") == parse_date("01/02/2024", "fr") == date(2024, 2, 1)
    assert parse_date("02/13/2024", "fr") == date(2024, 2, 13)


def test_a_column_proves_its_order():
    assert day_comes_first(["01/02/2024", "25/02/2024"]) is True
    assert day_comes_first(["01/02/2024", "2/25/24"]) is False
    assert day_comes_first(["01/02/2024", "2024-02-25"]) is None
    assert day_comes_first(["25/02/2024", "02/25/2024"]) is None


def test_every_date_is_found_with_its_span():
    text = "Published 1 March 2024, updated 05.03.2024 10:00"
    assert [text[found.start : found.end] for found in find_dates(text)] == ["1 March 2024", "05.03.2024 10:00"]


@given(MOMENTS)
def test_machine_spellings_round_trip(moment):
    for text in (moment.isoformat(), format_datetime(moment), f"{moment:%Y-%m-%d %H:%M:%S %z}"):
        assert parse_date(text).isoformat() == moment.isoformat()
    assert day_of(moment) == moment.date()


@given(MOMENTS.filter(lambda moment: moment.year > 1973))
def test_unix_time_round_trips(moment):
    assert parse_date(str(int(moment.timestamp()))) == moment.astimezone(UTC)


@given(
    st.lists(st.sampled_from([*"0123456789-/.:T +Z²٣", "2024", "12", "31", "März", "pm", "年"])).map("".join)
    | st.text()
)
def test_any_text_gives_a_date_or_none(text):
    assert isinstance(parse_date(text, "de"), date | None)
