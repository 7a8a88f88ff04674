"""Finds the address of a list's next part where it is no link: in an attribute, or in JSON."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from turbohtml import Element

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.dom import attributes
from themecrawl.ingest.extraction.scripted.answers import Answer
from themecrawl.ingest.extraction.scripted.controls import after_list, find_controls, is_commitment, member_links
from themecrawl.ingest.extraction.scripted.embedded import nodes
from themecrawl.ingest.extraction.scripted.story_lists import is_same_publisher
from themecrawl.ingest.wrappers.paging import PagingRequest

_ATTRIBUTE = re.compile(r"data-[\w-]*(?:url|href|next|endpoint|src|link|more|path|feed|source)[\w-]*|formaction")
_PAGING = re.compile(r"next|more|page|paging|offset|cursor|after|before|start|skip|from|infinite|older", re.IGNORECASE)
_NEXT_KEY = re.compile(
    r"(?:next|more|older)(?:[_-]?(?:page|url|link|href|uri|path)){0,2}(?:\.(?:href|url))?$", re.IGNORECASE
)
_LOCATION = re.compile(r"""location(?:\.href)?\s*=\s*['"]([^'"]+)['"]\s*;?\s*$""")


@dataclass(frozen=True, slots=True)
class MoreAddress:
    url: str
    is_complete: bool
    """It is requested as it stands. To any other, a script may add which theme it wants."""


def find_more_address(answer: Answer, members: Collection[str]) -> MoreAddress | None:
    """The first address after the members that may lead to more of them."""
    taken = {*map(address_key, members), address_key(answer.theme_url), address_key(answer.raw.url)}
    for href, is_complete in _candidates(answer, members):
        url = answer.page.absolute(href) if href.startswith(("/", "?", "http")) else None
        if url and is_same_publisher(url, answer.theme_url) and address_key(url) not in taken:
            return MoreAddress(url, is_complete)
    return None


def _candidates(answer: Answer, members: Collection[str]) -> Iterator[tuple[str, bool]]:
    links = member_links(answer.page, members)
    controls = {control.element for control in find_controls(answer.page, links)}
    for element in after_list(answer.page, links):
        label = element.text[:200]
        for name, href, is_complete in _addresses_of(element):
            is_for_more = element in controls or _PAGING.search(
                f"{name} {href} {element.attr('class')} {element.attr('id')}"
            )
            is_for_theme = "?" in href and not label.strip() and PagingRequest(href).mentions(answer.theme_url)
            if (is_for_more or is_for_theme) and not is_commitment(label):
                yield href, is_complete
    for document in answer.documents:
        for path, value in nodes(document):
            if isinstance(value, str) and _NEXT_KEY.search(path):
                yield value, False


def _addresses_of(element: Element) -> Iterator[tuple[str, str, bool]]:
    """Each attribute that may hold an address, with that address and whether it is complete."""
    for name, value in attributes(element).items():
        location = _LOCATION.search(value) if name == "onclick" else None
        if location:
            yield name, location[1], True
        elif name.endswith("hx-get") or (element.tag, name) == ("turbo-frame", "src"):
            yield name, value, "hx-vals" not in element.attrs and "hx-include" not in element.attrs
        elif _ATTRIBUTE.fullmatch(name) and element.tag not in ("img", "iframe"):
            yield name, value, False
