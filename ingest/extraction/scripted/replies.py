"""What workers read from a server's answers and a browser's snapshots."""

from dataclasses import dataclass, field

from themecrawl.ingest.extraction.dom import attribute
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.scripted.answers import Answer
from themecrawl.ingest.extraction.scripted.controls import NUMBER, Certainty, find_controls, member_links
from themecrawl.ingest.extraction.scripted.more_addresses import find_more_address
from themecrawl.ingest.extraction.scripted.story_lists import StoryList
from themecrawl.ingest.records import Listing, RawPage
from themecrawl.ingest.wrappers.paging import CURSOR, Paging, theme_values
from themecrawl.ingest.wrappers.registry import Registry

_LAST_LINKS = 50
_MOST_CONTROLS = 4


@dataclass(frozen=True, slots=True)
class Reply:
    """What an answer to a request for more says."""

    listing: Listing = field(default_factory=Listing)
    page: RawPage | None = None
    cursor: str = ""
    more_url: str | None = None
    problem: str = ""
    """Why its lack of members is not the theme's end."""


@dataclass(frozen=True, slots=True)
class Pressable:
    number: int
    certainty: Certainty
    description: str
    """It stays the same from one snapshot to the next, as the number does not."""


@dataclass(frozen=True, slots=True)
class View:
    """What a snapshot shows."""

    listing: Listing
    last_links: tuple[int, ...]
    """The numbers of the links to its last members."""
    controls: tuple[Pressable, ...]


def paging_for(url: str, registry: Registry) -> Paging | None:
    """The request that a plugin declares for this theme."""
    return next((plugin.wrapper.paging for plugin in registry.plugins_for(url) if plugin.wrapper.paging), None)


def first_values(first: RawPage, theme: str | None, paging: Paging) -> dict[str, str] | None:
    """The values of a request's placeholders for this theme, or None if it lacks one. The cursor may be empty."""
    answer = Answer(first, first.url)
    values = {CURSOR: ""} | theme_values(first.url, theme)
    values |= {name: answer.value(source) for name, source in paging.values.items()}
    return values if all(values.get(name) for name in paging.names if name != CURSOR) else None


def read_reply(
    raw: RawPage, theme_url: str, paging: Paging | None, registry: Registry | None, link_styles: frozenset[str]
) -> Reply:
    """Read an answer as `paging` says. Without one, it is also searched for the next address."""
    answer = Answer(raw, theme_url)
    if paging and paging.items:
        listing = answer.read(StoryList(paging.items, paging.link, paging.title, paging.date))
    else:
        listing = answer.members(registry, link_styles)
    if not listing.article_urls:
        return Reply(listing, raw, problem=_problem(answer, paging))
    if paging:
        return Reply(listing, raw, answer.value(paging.cursor) if paging.cursor else "")
    address = find_more_address(answer, listing.article_urls)
    return Reply(listing, raw, more_url=address.url if address else listing.next_url)


def read_snapshot(raw: RawPage, registry: Registry | None, page_number: int) -> View:
    page = Page(raw.body, raw.url, raw.content_type)
    listing = read_listing(page, registry)
    links = member_links(page, listing.article_urls)
    numbers = [int(attribute(link, NUMBER)) for link in links[-_LAST_LINKS:] if attribute(link, NUMBER).isdecimal()]
    controls = []
    for control in find_controls(page, links, page_number)[:_MOST_CONTROLS]:
        element = control.element
        description = f"{element.attr('class')} {element.attr('aria-label')} {element.text[:100]}"
        controls.append(Pressable(int(attribute(element, NUMBER)), control.certainty, description))
    return View(listing, tuple(numbers), tuple(controls))


def _problem(answer: Answer, paging: Paging | None) -> str:
    if isinstance(answer.json, dict) and (answer.json.get("error") or answer.json.get("errors")):
        return "the answer reports an error"
    if answer.is_broken_json:
        return "the answer breaks off"
    if answer.is_whole_page and paging and paging.items:
        return "the answer is a page, where JSON was due"
    return ""
