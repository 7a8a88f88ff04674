"""The signs that a page has more to show once its scripts run."""

import re
from dataclasses import dataclass
from enum import IntEnum

from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.pagers import Address, page_number
from themecrawl.ingest.extraction.scripted.answers import Answer, embedded_members, link_styles
from themecrawl.ingest.extraction.scripted.controls import Certainty, find_controls, member_links
from themecrawl.ingest.extraction.scripted.more_addresses import MoreAddress, find_more_address
from themecrawl.ingest.records import Listing, RawPage

_SCRIPTS = "//script[not(@type) or contains(@type, 'script') or @type='module' or @type=''] | //*[@onclick]"
_MOUNT_POINTS = (
    "//body//*[self::div or self::main or self::section or self::ul or self::ol or self::article"
    " or contains(name(), '-')][not(normalize-space())]"
)
_TEXT = "//body//text()[not(ancestor::script or ancestor::style or ancestor::noscript or ancestor::template)]"
_PARAMETER = re.compile(r"""[?&'"`](\w{1,20})=(?:['"`]|\$\{)""")
_SHELL_TEXT = 3000
_SCROLLING = re.compile(r"""IntersectionObserver|onscroll|['"]scroll['"]|\.scroll\(""")
_REQUESTING = re.compile(r"\bfetch\(|XMLHttpRequest|\.(?:ajax|get|post|getJSON|load)\(|axios")
_ENDLESS = re.compile(rb"load[-_]?more|(?:infinite|endless)[-_]?(?:scroll|load)|sentinel", re.IGNORECASE)
_STATED_MORE = re.compile(
    rb'(?:has_?(?:more|next(?:_?page)?)\\?"\s*:\s*true|(?:end|next)_?cursor\\?"\s*:\s*\\?"\w)', re.IGNORECASE
)


class Evidence(IntEnum):
    """How much speaks for a theme having more members than its first page shows."""

    NONE = 0
    SCRIPTS = 1
    """The page has scripts, and an endless list need leave no other trace."""
    TRACES = 2
    """Its markup or an inline script is like that of an endless list."""
    CLEAR = 3
    """It has a control that says so, or no member at all."""


@dataclass(frozen=True, slots=True)
class Signs:
    evidence: Evidence
    embedded: Listing | None = None
    """The members that only its JSON has."""
    more_address: MoreAddress | None = None
    link_styles: frozenset[str] = frozenset()
    page_parameters: tuple[str, ...] = ()
    """The names to try for a page number."""


def read_signs(first: RawPage, members: tuple[str, ...]) -> Signs:
    """All that a theme's first page gives away."""
    answer = Answer(first, first.url)
    page = answer.page
    if not page.select(_SCRIPTS):
        return Signs(Evidence.NONE)
    embedded = embedded_members(answer, members)
    evidence = _evidence(page, members) if members or embedded else Evidence.CLEAR
    address = find_more_address(answer, members)
    return Signs(evidence, embedded, address, link_styles(page, members), _page_parameters(page))


def may_be_shell(page: Page) -> bool:
    """Whether a page without members may get them from its scripts: it has some, and an empty element for them."""
    return bool(page.select(_SCRIPTS) and page.select(_MOUNT_POINTS))


def needs_scripts(page: Page) -> bool:
    """Whether a page without an article may get one from its scripts: it is a shell, with little text of its own."""
    return may_be_shell(page) and sum(len(str(text).strip()) for text in page.select(_TEXT)) < _SHELL_TEXT


def _page_parameters(page: Page) -> tuple[str, ...]:
    """The one that its scripts or buttons mention, if any, and the usual one."""
    in_scripts = (name for script in page.tree.iter("script") for name in _PARAMETER.findall(script.text or ""))
    names = dict.fromkeys([*map(str, page.select("//button[@value='2']/@name")), *in_scripts])
    mentioned = [name for name in names if name.isalnum() and page_number(Address("", "", {name: "2"}))]
    return tuple(dict.fromkeys([*mentioned[:1], "page"]))


def _evidence(page: Page, members: tuple[str, ...]) -> Evidence:
    controls = find_controls(page, member_links(page, members))
    if any(control.certainty > Certainty.PLACE for control in controls):
        return Evidence.CLEAR
    inline = (script.text or "" for script in page.tree.iter("script"))
    loads_on_scroll = any(_SCROLLING.search(script) and _REQUESTING.search(script) for script in inline)
    if controls or loads_on_scroll or _ENDLESS.search(page.utf8) or _STATED_MORE.search(page.utf8):
        return Evidence.TRACES
    return Evidence.SCRIPTS
