"""Turns a template into a response."""

import re
from collections.abc import Sequence
from urllib.parse import urlencode

from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, PackageLoader
from markupsafe import Markup, escape

from themecrawl.classify.searching.terms import WORD
from themecrawl.report.templating import environment


def link(path: str, **query: object) -> str:
    """One of our own addresses, without its empty parameters."""
    parameters = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{parameters}" if parameters else path


def marked(text: str, matches: Sequence[str]) -> Markup:
    """The text with a search's matches highlighted, where they are whole words."""
    if not matches:
        return escape(text)
    pattern = re.compile("|".join(map(re.escape, sorted(matches, key=len, reverse=True))))
    words = list(WORD.finditer(text))
    ends = {word.end() for word in words}
    parts = []
    done = 0
    for word in words:
        match = pattern.match(text, word.start())
        if match and match.start() >= done and match.end() in ends:
            parts += [text[done : match.start()], Markup("<mark>%s</mark>") % match[0]]
            done = match.end()
    return Markup().join([*parts, text[done:]])


_TEMPLATES = environment(ChoiceLoader([PackageLoader("themecrawl.web"), PackageLoader("themecrawl.report")]))
_TEMPLATES.globals["link"] = link
_TEMPLATES.filters["marked"] = marked


def compile_templates() -> None:
    """Spares each page's first visitor a tenth of a second."""
    for name in _TEMPLATES.list_templates(["html"]):
        _TEMPLATES.get_template(name)


def render(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    # A page that the browser kept for Back would show labels as they were before a correction.
    return HTMLResponse(
        _TEMPLATES.get_template(f"{template}.html").render(values), status, {"Cache-Control": "no-store"}
    )


def see(address: str) -> RedirectResponse:
    """The answer to a form, so that reloading does not send it again."""
    return RedirectResponse(address, 303)
