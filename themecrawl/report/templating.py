"""The template settings that the report and the web page share."""

from datetime import date
from math import ceil

from jinja2 import BaseLoader, Environment, StrictUndefined

from themecrawl.ingest.addresses import is_web, site_of
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.plurals import counted

SHADES = 5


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
        "named": named,
        "shade_steps": shade_steps,
        "site": site_of,
    }
    templates.tests["web"] = is_web
    return templates


def named(label: str, tree: Tree | None) -> str:
    """A label as people read it: each code in its path gives way to what it stands for."""
    path = split_label(label)
    folders = (tree.find(path[: depth + 1]) if tree else None for depth in range(len(path)))
    names = (folder.title if folder and folder.title else name for name, folder in zip(path, folders, strict=True))
    return " › ".join(names)


def shade_steps(largest: int) -> list[int]:
    """The least count of each shade in a heat map. They grow by one factor, so a large cell hides no small one."""
    return sorted({ceil(largest ** (shade / SHADES)) for shade in range(SHADES)}) if largest else []


def _day(day: date) -> str:
    return f"{day.day} {day:%b %Y}"


def _path(label: str) -> str:
    return " › ".join(split_label(label))
