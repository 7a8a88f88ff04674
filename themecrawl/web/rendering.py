"""Turns a template into a response."""

from urllib.parse import urlencode

from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import ChoiceLoader, PackageLoader

from themecrawl.report.templating import environment


def link(path: str, **query: object) -> str:
    """One of our own addresses, without its empty parameters."""
    parameters = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{parameters}" if parameters else path


_TEMPLATES = environment(ChoiceLoader([PackageLoader("themecrawl.web"), PackageLoader("themecrawl.report")]))
_TEMPLATES.globals["link"] = link


def compile_templates() -> None:
    """Spares each page's first visitor a tenth of a second."""
    for name in _TEMPLATES.list_templates(["html"]):
        _TEMPLATES.get_template(name)


def render(template: str, status: int = 200, /, **values: object) -> HTMLResponse:
    # A page that the browser kept would show labels as they were before a correction.
    return HTMLResponse(
        _TEMPLATES.get_template(f"{template}.html").render(values), status, {"Cache-Control": "no-cache"}
    )


def see(address: str) -> RedirectResponse:
    """The answer to a form, so that reloading does not send it again."""
    return RedirectResponse(address, 303)
