"""What a theme's first page gives away about further members."""

import re
from dataclasses import dataclass
from enum import IntEnum

from themecrawl.ingest.extraction.dom import xpath_texts
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.pagers import LinkAddress, page_number
from themecrawl.ingest.extraction.scripted.answers import Answer, embedded_members, link_styles
from themecrawl.ingest.extraction.scripted.controls import Certainty, find_controls, member_links
from themecrawl.ingest.extraction.scripted.more_addresses import MoreAddress, find_more_address
from themecrawl.ingest.extraction.scripted.shells import has_scripts
from themecrawl.ingest.records import Listing, RawPage

_PARAMETER = re.compile(r"""[?&'"`](\w{1,20})=(?:['"`]|\$\{)""")
_SCROLLING = re.compile(r"""IntersectionObserver|onscroll|['"]scroll['"]|\.scroll\(""")
_REQUESTING = re.compile(r"\bfetch\(|XMLHttpRequest|\.(?:ajax|get|post|getJSON|load)\(|axios")
_ENDLESS = re.compile(rb"load[-_]?more|(?:infinite|endless)[-_]?(?:scroll|load)|sentinel", re.IGNORECASE)
_STATED_MORE = re.compile(
    rb'(?:has_?(?:more|next(?:_?page)?)\\?"\s*:\s*true|(?:end|next)_?cursor\\?"\s*:\s*\\?"\w)', re.IGNORECASE
)


class Likelihood(IntEnum):
    """How much speaks for a theme having more members than its first page shows."""

    NONE = 0
    SCRIPTS = 1
    """The page has scripts, and an endless list need leave no other trace."""
    TRACES = 2
    """Its markup or an inline script is like that of an endless list."""
    CLEAR = 3
    """It has a control that says so, or no member at all."""


@dataclass(frozen=True, slots=True)
class Clues:
    likelihood: Likelihood
    embedded: Listing | None = None
    """The members that only its JSON has."""
    more_address: MoreAddress | None = None
    link_styles: frozenset[str] = frozenset()
    page_parameters: tuple[str, ...] = ()
    """The names to try for a page number."""


def read_clues(first: RawPage, members: tuple[str, ...]) -> Clues:
    answer = Answer(first, first.url)
    page = answer.page
    if not has_scripts(page) and not _pages_by_form(page, members):
        return Clues(Likelihood.NONE)
    embedded = embedded_members(answer, members)
    likelihood = _likelihood(page, members) if members or embedded else Likelihood.CLEAR
    address = find_more_address(answer, members)
    likelihood = max(likelihood, Likelihood.TRACES) if address else likelihood
    return Clues(likelihood, embedded, address, link_styles(page, members), _page_parameters(page))


def _pages_by_form(page: Page, members: tuple[str, ...]) -> bool:
    if page.dom.select_one("form") is None:
        return False
    controls = find_controls(page, member_links(page, members))
    return any(control.certainty > Certainty.PLACE and control.element.closest("form") for control in controls)


def _page_parameters(page: Page) -> tuple[str, ...]:
    """The one that its scripts or buttons mention, if any, and the usual one."""
    in_scripts = (name for script in page.dom.iter_elements("script") for name in _PARAMETER.findall(script.text))
    names = dict.fromkeys([*xpath_texts(page.dom, "//button[@value='2']/@name"), *in_scripts])
    mentioned = [name for name in names if name.isalnum() and page_number(LinkAddress("", "", {name: "2"}))]
    return tuple(dict.fromkeys([*mentioned[:1], "page"]))


def _likelihood(page: Page, members: tuple[str, ...]) -> Likelihood:
    controls = find_controls(page, member_links(page, members))
    if any(control.certainty > Certainty.PLACE for control in controls):
        return Likelihood.CLEAR
    inline = (script.text for script in page.dom.iter_elements("script"))
    loads_on_scroll = any(_SCROLLING.search(script) and _REQUESTING.search(script) for script in inline)
    if controls or loads_on_scroll or _ENDLESS.search(page.utf8) or _STATED_MORE.search(page.utf8):
        return Likelihood.TRACES
    return Likelihood.SCRIPTS
