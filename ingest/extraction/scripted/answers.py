"""Reads a theme's first page, or a server's answer to a request for more, whether that is JSON or markup."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cached_property

import jmespath
from turbohtml import Element

from themecrawl.ingest.addresses import address_key, without_tracking
from themecrawl.ingest.extraction.dom import ancestors, attribute
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.scripted.controls import member_links
from themecrawl.ingest.extraction.scripted.embedded import Json, embedded_documents, nodes, parsed
from themecrawl.ingest.extraction.scripted.story_lists import StoryList, is_same_publisher, story_lists
from themecrawl.ingest.records import Listing, RawPage
from themecrawl.ingest.wrappers import selecting
from themecrawl.ingest.wrappers.paragraphs import line_of
from themecrawl.ingest.wrappers.registry import Registry

_JSON = re.compile(rb"(?:\xef\xbb\xbf)?\s*[\[{]")
_WHOLE_PAGE = re.compile(rb"<(?:html|head|body)[\s>]", re.IGNORECASE)
_LINK = re.compile(r"<a\s[^<>]*href")
_STORY_ADDRESS = re.compile(r"//[^/]*/.*(?:\d{4}|\w(?:[-_]\w+){3})")
_BESIDE_THE_LIST = re.compile(
    r"popular|trending|most.?(?:read|viewed)|top.?(?:stories|news)|related|recommend|breaking|ticker|sidebar|menu|footer"
    r"|header|(?<![a-z])nav|breadcrumb|promo|sponsor",
    re.IGNORECASE,
)


class Answer:
    """A response as markup and as JSON. Its links are relative to the theme's page, where a script would put them."""

    def __init__(self, raw: RawPage, theme_url: str) -> None:
        self.raw = raw
        self.theme_url = theme_url
        is_json = bool(_JSON.match(raw.body))
        self.json: Json = parsed(raw.body.decode("utf-8-sig", "replace")) if is_json else None
        self.is_broken_json = is_json and self.json is None
        self.is_whole_page = not is_json and bool(_WHOLE_PAGE.search(raw.body[:5000]))

    @cached_property
    def page(self) -> Page:
        """Its markup. That of a JSON answer is in its strings."""
        if self.json is not None:
            strings = (value for _, value in nodes(self.json) if isinstance(value, str))
            return Page("".join(filter(_LINK.search, strings)), self.theme_url)
        if self.is_whole_page:
            return Page(self.raw.body, self.raw.url, self.raw.content_type)
        # Scripts read a fragment as UTF-8, whatever it is said to be.
        return Page(self.raw.body, self.theme_url, "text/html; charset=utf-8")

    @cached_property
    def documents(self) -> list[Json]:
        return embedded_documents(self.page) if self.json is None else [self.json]

    def value(self, source: str) -> str:
        """What "json:PATH", "re:PATTERN" or a selector finds first; empty if nothing."""
        kind, _, expression = source.partition(":")
        if kind == "json":
            values = (jmespath.search(expression, document) for document in self.documents)
            return next((str(value) for value in values if type(value) in (str, int)), "")
        if kind == "re":
            found = re.search(expression, self.page.markup)
            return found[found.lastindex or 0] if found else ""
        matches = (match for found in selecting.alternatives(source, self.page) for match in found)
        return next(map(line_of, matches), "")

    def read(self, stories: StoryList) -> Listing:
        listings = (stories.read(document, self.theme_url) for document in self.documents)
        return next((listing for listing in listings if listing.article_urls), Listing(self.theme_url))

    def story_lists(self, known: Collection[str] = (), *, with_all: bool = False) -> dict[StoryList, Listing]:
        """The lists in its JSON. Those that are named as menus and rankings are count only `with_all`."""
        return {
            stories: stories.read(document, self.theme_url)
            for document in self.documents
            for stories in story_lists(document, self.theme_url, known)
            if with_all or not _BESIDE_THE_LIST.search(stories.items)
        }

    def members(self, registry: Registry | None, link_styles: Collection[str]) -> Listing:
        """Its members, when nothing says where they are. `link_styles` are those of the theme's first page."""
        if self.json is not None:
            longest = max(self.story_lists().values(), key=lambda listing: len(listing.article_urls), default=None)
            if longest:
                return longest
        listing = read_listing(self.page, registry)
        if self.is_whole_page:
            return listing if listing.article_urls else embedded_members(self, ()) or listing
        listing = replace(listing, theme=None)
        # A fragment may be too short to be known for a list, but its links look like those of the first page.
        alike = [link for link in self.page.dom.iter_elements("a") if link_style(link) in link_styles]
        urls = [without_tracking(self.page.absolute(link.attr("href")) or "") for link in alike]
        urls = [url for url in dict.fromkeys(urls) if url and is_same_publisher(url, self.theme_url)]
        if len(urls) > len(listing.article_urls) and "plugin" not in listing.sources.get("article_urls", ""):
            return replace(listing, article_urls=tuple(urls))
        return listing


def link_style(link: Element) -> str:
    """How a link and its parent are marked up."""
    boxes = (link, *ancestors(link, 1))
    return " ".join(box.tag + "." + re.sub(r"\d+| .*", "", attribute(box, "class")) for box in boxes)


def link_styles(page: Page, members: Collection[str]) -> frozenset[str]:
    """The styles that only links to members have, within the list."""
    links = member_links(page, members)
    keys = set(map(address_key, members))
    holders = {holder for link in links for holder in ancestors(link, 3)}
    nearby = (link for link in page.dom.iter_elements("a") if not holders.isdisjoint(ancestors(link, 3)))
    others = (link for link in nearby if address_key(page.absolute(link.attr("href")) or "") not in keys)
    return frozenset(map(link_style, links)) - frozenset(map(link_style, others))


def embedded_members(answer: Answer, shown: Collection[str]) -> Listing | None:
    """The members that a page holds in JSON and does not show, if there is no doubt which list is the theme's.

    It is the list that goes on from the members shown or, where none is shown, the only list of stories.
    """
    listings = [
        listing for listing in answer.story_lists(shown).values() if _are_stories(listing, listing.article_urls)
    ]
    longest = max(listings, key=lambda listing: len(listing.article_urls), default=None)
    if not shown:
        is_only = longest and all(keys_of(other.article_urls) <= keys_of(longest.article_urls) for other in listings)
        return longest if is_only else None
    keys = keys_of(shown)
    for listing in listings:
        places = [place for place, url in enumerate(listing.article_urls) if address_key(url) in keys]
        rest = listing.article_urls[places[-1] + 1 :] if places else ()
        if _are_stories(listing, rest) and len(places) >= 0.7 * max(len(keys), places[-1] + 1):
            return replace(listing, article_urls=rest)
    return None


def _are_stories(listing: Listing, urls: Collection[str]) -> bool:
    """Most have a date, or an address with a number or a headline in it, as the entries of a menu do not."""
    return sum(url in listing.dates or bool(_STORY_ADDRESS.search(url)) for url in urls) > len(urls) / 2


def keys_of(urls: Iterable[str]) -> set[str]:
    return set(map(address_key, urls))
