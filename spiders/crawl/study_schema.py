"""The keys that a study file may have, and what their values must be."""

from collections.abc import Mapping
from datetime import date
from difflib import get_close_matches
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, ValidationError, model_validator
from pydantic_core import ErrorDetails

from themecrawl.ingest.dates import day_of, parse_date
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import join_label
from themecrawl.spiders.crawl.plan import MAX_DEPTH

_SINGULARS = {"theme": "themes", "site": "sites"}
_A_DAY = "a day that can be read only one way, such as 2026-03-01"
_WANTED = {
    "depth": f"a number of pages from 1 to {MAX_DEPTH}",
    "delay": "a number of seconds, such as 1.5",
    "since": _A_DAY,
    "until": _A_DAY,
    "themes": "a list of tables",
    "sites": "a list of tables",
}


def _as_day(value: object) -> date | None:
    moment = parse_date(value) if isinstance(value, str) else value
    return day_of(moment) if isinstance(moment, date) else None


def _as_label(value: object) -> object:
    is_path = isinstance(value, list) and all(isinstance(name, str) and name.strip() for name in value)
    return join_label(name.strip() for name in value) if isinstance(value, list) and is_path else value


def _as_tables(value: object) -> object:
    """One table may stand for a list of one, and an address for its table."""
    entries = [value] if isinstance(value, dict) else value
    if not isinstance(entries, list):
        return value
    return [{"url": entry} if isinstance(entry, str) else entry for entry in entries]


def _no_boolean(value: object) -> object:
    return None if isinstance(value, bool) else value


Text = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Day = Annotated[date, BeforeValidator(_as_day)]


class StudyTable(BaseModel):
    """What may stand at every level. Keys count in any letter case."""

    model_config = ConfigDict(extra="forbid")

    depth: Annotated[int, BeforeValidator(_no_boolean), Field(ge=1, le=MAX_DEPTH)] | None = None
    delay: Annotated[float, BeforeValidator(_no_boolean), Field(ge=0)] | None = None
    since: Day | None = None
    until: Day | None = None

    @model_validator(mode="before")
    @classmethod
    def _with_plain_keys(cls, table: object) -> object:
        if not isinstance(table, dict):
            return table
        plain: dict[str, object] = {}
        for spelling, value in table.items():
            key = _SINGULARS.get(spelling.lower(), spelling.lower())
            if key in plain:
                raise ValueError(f"{key} is given twice, in two spellings. Keep one.")
            plain[key] = value
        return plain

    def limits(self) -> dict[str, Any]:
        """What the themes in this table inherit."""
        return self.model_dump(include={"label", *StudyTable.model_fields}, exclude_none=True)


class ThemeTable(StudyTable):
    url: Text
    label: Annotated[Text, BeforeValidator(_as_label)] | None = None


class SiteTable(ThemeTable):
    match: Text | None = None
    themes: Annotated[list[ThemeTable], BeforeValidator(_as_tables)] = []


class TopTable(StudyTable):
    themes: Annotated[list[ThemeTable], BeforeValidator(_as_tables)] = []
    sites: Annotated[list[SiteTable], BeforeValidator(_as_tables)] = []
    purpose: Text | None = None
    contact: Text | None = None
    plugins: Text | None = None
    rules: Text | None = None


def checked(document: Mapping[str, object]) -> TopTable:
    """The study, or an error that names its first wrong key."""
    try:
        return TopTable.model_validate(document)
    except ValidationError as error:
        # A misspelt key also leaves the right one missing.
        raise ThemecrawlError(_explained(min(error.errors(), key=lambda found: found["type"] == "missing"))) from None


def _explained(error: ErrorDetails) -> str:
    place = error["loc"]
    where = "".join(f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in place).removeprefix(".")
    match error["type"]:
        case "missing":
            return f"{where} is missing. Give an address."
        case "extra_forbidden":
            table = TopTable if len(place) == 1 else SiteTable if place[-3] == "sites" else ThemeTable
            return f"{where} is not a key here. {_advice(str(place[-1]), list(table.model_fields))}"
        case "value_error":
            return f"{where}.{error['ctx']['error']}".removeprefix(".")
        case "model_type":
            return f"{where} must be a table with a url."
    return f"{where} must be {_WANTED.get(str(place[-1]), 'some text in quotes')}."


def _advice(key: str, known: list[str]) -> str:
    if key in TopTable.model_fields:
        return "Move it to the top of the file, above the first table."
    close = get_close_matches(key, known, 1)
    return f"Did you mean {close[0]}?" if close else f"The keys are {', '.join(known)}."
