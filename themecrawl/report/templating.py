"""The template settings that the report and the web page share."""

from datetime import date

from jinja2 import BaseLoader, Environment, StrictUndefined

from themecrawl.ingest.addresses import is_web, site_of
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.plurals import counted


def environment(loader: BaseLoader) -> Environment:
    """Whatever a template is given stays text."""
    templates = Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "number": "{:,}".format,
        "score": "{:.2f}".format,
        "percent": "{:.2%}".format,
        "counted": counted,
        "day": _day,
        "path": _path,
        "site": site_of,
    }
    templates.tests["web"] = is_web
    return templates


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def _path(label: str) -> str:
    return " › ".join(split_label(label))
