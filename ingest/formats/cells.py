"""What one cell of a table or one value of a JSON record means."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from datetime import date, datetime

import orjson

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.dates import is_ambiguous, parse_date
from themecrawl.ingest.labels import fold

_PARAGRAPH_BREAK = re.compile(r"\n\s+")
_WITHOUT_SCHEME = re.compile(r"(?:[a-z0-9-]{1,63}\.){1,9}[a-z]{2,24}/\S+$")
_MISSING = {"", "-", "na", "n/a", "#n/a", "nan", "nat", "none", "null", "\\n"}


class BadCell(ValueError):
    """Says what is wrong with a value. The reader adds the file and the line."""


def text_of(value: object) -> str:
    if isinstance(value, str):
        return value.strip()
    match value:
        case None:
            return ""
        case float():  # pandas turns a column of integers with a gap into floats, and the gap into NaN.
            return "" if value != value else str(value).removesuffix(".0")
        case list() | dict() | bytes():
            raise BadCell(f"{str(value)[:60]} is not text. Give a string there, or name another column.")
        case _:
            return str(value)


def language_of(value: object) -> str | None:
    """The code in "de" or "en-GB". Anything else is left to detection."""
    found = re.match(r"[a-z]{2,3}(?![^\W_])", fold(text_of(value))) if value else None
    return found[0] if found and found[0] not in _MISSING else None


def address_of(value: object) -> str:
    """A web address, whose "https://" may be left out; empty for anything else."""
    text = text_of(value)
    url = f"https://{text}" if _WITHOUT_SCHEME.match(text) else text
    return url if url and is_web(url) else ""


def paragraphs_of(value: object) -> list[str]:
    """Empty or indented lines part paragraphs. In a text with neither, each line is one."""
    if isinstance(value, list):
        return list(filter(None, map(text_of, value)))
    text = text_of(value).replace("\r\n", "\n")
    items = _written_list(text) if text.startswith(('["', "['")) else None
    if items is not None:
        return paragraphs_of(items)
    blocks = _PARAGRAPH_BREAK.split(text)
    if len(blocks) == 1:
        blocks = text.split("\n")
    return [block.replace("\n", " ").strip() for block in blocks if block]


def items_of(value: object) -> list[object] | None:
    """The items of a list, or of one written out in JSON or Python; None for anything else."""
    if isinstance(value, list):
        return value
    return _written_list(value.strip()) if isinstance(value, str) else None


def _written_list(text: str) -> list[object] | None:
    if not (text.startswith("[") and text.endswith("]")):
        return None
    with suppress(orjson.JSONDecodeError):
        return list(orjson.loads(text))
    with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        # NumPy prints no commas, and Python would join the strings.
        return list(ast.literal_eval(re.sub(r"""(?<=[^\s,\[]['"])\s+(?=['"][^\s,\]])""", ", ", text)))
    return None


def list_cell(items: Sequence[object]) -> str:
    """Joined with "|" or, where that could be misread, as JSON."""
    texts = list(map(str, items))
    return orjson.dumps(texts).decode() if re.search(r"[|;,\[\n]", "".join(texts)) else "|".join(texts)


def list_separator(cells: Iterable[object], plural: bool) -> str | None:
    """What parts the items in a column's cells. None where a comma may as well belong to a name."""
    texts = {cell.strip() for cell in cells if isinstance(cell, str) and items_of(cell) is None}
    for separator in "|;\n":
        if any(separator in text for text in texts):
            return separator
    listed = [[part.strip() for part in text.split(",")] for text in texts]
    company = Counter(part for parts in listed for part in set(parts))
    with_comma = [parts for parts in listed if len(parts) > 1]
    # A part of a name keeps the same company, while a label also turns up alone or beside others.
    recurring = sum(any(company[part] > 1 for part in parts) for parts in with_comma)
    if recurring * 2 > len(with_comma) or not any(", " in text for text in texts):
        return ","
    return None if plural else "|"


def date_of(value: object, day_first: Callable[[], bool | None]) -> datetime | date | None:
    """`day_first` is asked only about a date that can be read both ways."""
    if isinstance(value, date):
        return value
    text = text_of(value)[:200]
    if text.lower() in _MISSING:
        return None
    if len(text) == len("2026-03-01") and text[4] == "-":
        with suppress(ValueError):
            return date.fromisoformat(text)
    parsed = parse_date(text) or parse_date(text, day_first=day_first())
    if parsed:
        return parsed
    if is_ambiguous(text):
        raise BadCell(f"{text!r} can be read day first or month first. Say which with --date-order dmy or mdy.")
    raise BadCell(f"{text[:60]!r} is not a date. Write it as 2026-03-01, or skip the dates with --date-column ''.")
