"""The time of day that follows a date, on a clock of 24 or 12 hours."""

import re
from datetime import time, timedelta, timezone, tzinfo

_ZONES = {
    **dict.fromkeys(("Z", "UT", "UTC", "GMT", "WET"), 0),
    **dict.fromkeys(("CET", "MEZ", "BST", "WEST"), 1),
    **dict.fromkeys(("CEST", "MESZ", "EET"), 2),
    "EEST": 3,
    "MSK": 3,
    "HKT": 8,
    "SGT": 8,
    "JST": 9,
    "KST": 9,
    "AEST": 10,
    "AEDT": 11,
    "NZST": 12,
    "NZDT": 13,
    "EDT": -4,
    "EST": -5,
    "CDT": -5,
    "CST": -6,
    "MDT": -6,
    "MST": -7,
    "PDT": -7,
    "PST": -8,
}
_MORNING = (
    r"a\.? ?m|오전|새벽|午前|上午|早上|凌晨|清晨|صباح\w*|فجر\w*|ص|ق\.ظ|صبح|بامداد|पूर्वाह्न|सुबह"
    r"|সকাল|ভোর|পূর্বাহ্ণ|முற்பகல்|π\.?μ"
    r"|öö|sa(?!\.)|sáng|pagi|утра|de la (?:mañana|madrugada)|da manhã|in the morning|בבוקר|ก่อนเที่ยง"
)
_AFTERNOON = (
    r"p\.? ?m|오후|저녁|午後|下午|傍晚|مساء\w*|ظهر\w*|عصر\w*|بعد ?(?:ال|از ?)ظهر|م|ب\.ظ|شام|अपराह्न|दोपहर|शाम"
    r"|দুপুর|বিকাল|বিকেল"
    r"|সন্ধ্যা|অপরাহ্ণ|பிற்பகல்|மாலை|μ\.?μ|ös|ch|chiều|tối|petang|ptg|sore|дня|вечера|de la tarde|da tarde"
    r"|in the (?:afternoon|evening)|nachm(?:ittags)?|abends|de l.après-midi|du soir"
    r"|del pomeriggio|di sera|du\.|délután|בערב|אחה.צ|หลังเที่ยง"
)
# These may be before or after midnight, or noon.
_NIGHT = r"밤|晚上|夜|ليل\w*|شب|رات|रात|রাত|இரவு|đêm|malam|ночи|de la noche|da noite|at night|nachts|בלילה"
_NOON = r"中午|siang|trưa"
_HALVES = [re.compile(words, re.IGNORECASE) for words in (_MORNING, _AFTERNOON, _NIGHT, _NOON)]
_HALF = f"{_MORNING}|{_AFTERNOON}|{_NIGHT}|{_NOON}"
_CLOCK = re.compile(
    # A lone "م" after a year says that it is Gregorian.
    r"(?: ?م\b| ?هـ)?(?: ?[(（]\w{1,3}[)）])?[\s,.|·•@/–—-]{0,4}"
    r"(?:T|(?:at|um|à|a las|às|alle(?: ore)?|ore|om|kl\.?|klo|o|в|г\.,?|เวลา|الساعة|ساعت) ?)?"
    rf"(?:(?P<before>{_HALF})\.? ?)?"
    r"(?P<hour>\d\d?)(?:[:h時时点]|시 ?|\.(?=\d\d ?(?:Uhr|น\.|[ap]\.?m|$)))(?P<minute>\d\d)"
    r"(?::(?P<second>\d\d)(?:[.,]\d+)?)?(?!\d)[分분]?"
    rf" ?(?:(?:Uhr|बजे|بجے) ?)?(?:(?P<after>{_HALF})(?!\w)\.?)? ?"
    rf"(?:(?P<zone>{'|'.join(_ZONES)})\b)?(?:(?P<sign>[-+−])(?P<hours>\d\d?):?(?P<minutes>\d\d)?(?!\d))?",
    re.IGNORECASE,
)


def time_at(text: str, start: int) -> tuple[time, int] | None:
    """The time that stands at a place in the text, with its offset if it has one, and the place where it ends."""
    clock = _CLOCK.match(text, start)
    if clock is None:
        return None
    hour = _hour(int(clock["hour"]), clock["before"] or clock["after"])
    try:
        return time(hour, int(clock["minute"]), int(clock["second"] or 0), tzinfo=_zone(clock)), clock.end()
    except ValueError:
        return None


def _hour(shown: int, half: str | None) -> int:
    if not half or shown > 12:
        return shown
    hour = shown % 12
    morning, afternoon, night, _ = (words.fullmatch(half) for words in _HALVES)
    if morning or afternoon:
        return hour if morning else hour + 12
    if night:
        return hour if hour < 6 else hour + 12
    return hour if hour > 9 else hour + 12


def _zone(clock: re.Match[str]) -> tzinfo | None:
    # In "10:00-12:00" the second time ends a span, unless a machine wrote it.
    spans = (
        clock["sign"] == "-" and not (clock["second"] or clock["zone"] or "T" in clock[0]) and clock[0].count(":") > 1
    )
    if clock["sign"] and not spans:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(offset if clock["sign"] == "+" else -offset)
    hours = _ZONES.get((clock["zone"] or "").upper())
    return None if hours is None else timezone(timedelta(hours=hours))
