"""Whether a page is this theme's, and whether it continues the page before it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit, urlunsplit

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.assembly.listings import ListingPage
from themecrawl.ingest.extraction.identity import is_front_page
from themecrawl.ingest.extraction.listings.spelling import spelling
from themecrawl.ingest.extraction.listings.theme_addresses import shape_of, slugs_of, spells, theme_key
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.crawls.listings import ListingState
from themecrawl.ingest.library.crawls.mending import MANY
from themecrawl.ingest.library.crawls.own_links import link_key
from themecrawl.ingest.records import Article, Listing

TO_FRONT_PAGE = "redirected to the front page"
SAME_FOR_ALL = "the site shows this page for other addresses too"
ONLY_LATEST = "the page has another name and only the front page's stories; if that is right, add --retry"
NOT_THIS_THEME = "the page is not this theme's"


@dataclass(frozen=True, slots=True)
class FirstPage:
    """What a theme's address gave, and what was expected there."""

    url: str
    page: ListingPage
    own_name: str | None
    """As the page alone reads, before it is compared with the site's others."""
    is_detour: bool = False
    label: str | None = None
    state: ListingState | None = None

    @property
    def members(self) -> frozenset[str]:
        return frozenset(link.identity for link in self.page.members)

    @property
    def is_redirected(self) -> bool:
        return theme_key(self.page.listing.url) != theme_key(self.url)

    @property
    def has_expected_name(self) -> bool:
        """Whether the page bears the name that the typed address, the label or an earlier run gives it."""
        listing = self.page.listing
        if listing.name_is_confirmed and not self.is_redirected:
            return True
        if not listing.theme:
            return False
        names = [split_label(self.label)[-1] if self.label else None, self.state.name if self.state else None]
        if spelling(listing.theme) in {spelling(name) for name in names if name}:
            return True
        return spells(self.url, listing.theme)


def doubt_first_page(first: FirstPage, alike: Sequence[FirstPage], total: int) -> str | None:
    """What speaks against a first page. Of the site's `total` in this run, those `alike` have the same members."""
    final_url = first.page.listing.url
    if is_front_page(final_url) and not is_front_page(first.url):
        return TO_FRONT_PAGE
    if first.page.is_feed:
        return None
    twins = [other for other in alike if theme_key(other.url) != theme_key(first.url) and _is_twin(first, other)]
    if len(first.members) >= MANY and len(twins) + 1 >= max(MANY, total / 2):
        return SAME_FOR_ALL
    if first.has_expected_name:
        return None
    if first.page.notice:
        return str(first.page.notice)
    if first.is_redirected and (first.is_detour or not first.page.listing.name_is_confirmed):
        return f"redirected to {final_url}, which is not this theme's page"
    if any(other.own_name == first.own_name for other in twins):
        return SAME_FOR_ALL
    return None


def missing_sibling(url: str) -> str | None:
    """An address like this theme's, at which the site has no page."""
    slugs = slugs_of(url)
    if not slugs:
        return None
    invented = "987654321" if slugs[0].isdecimal() else "no-such-theme-987654321"
    parts = urlsplit(unquote(url))
    path, query = (re.sub(f"(.*){re.escape(slugs[0])}", rf"\g<1>{invented}", part) for part in parts[2:4])
    return urlunsplit(parts._replace(query=query) if query != parts.query else parts._replace(path=path))


def is_same_notice(first: FirstPage, missing: ListingPage) -> bool:
    """Whether a page is what the site also shows where it has none."""
    shared = first.members & {link.identity for link in missing.members}
    is_front = is_front_page(missing.listing.url)
    return missing.listing.theme == first.own_name and 2 * len(shared) >= len(first.members) and not is_front


def may_be_suggestions(first: FirstPage) -> bool:
    """Whether this could be a notice that offers some stories: one page, at an address that spells another name."""
    is_worded = any(not slug.isdecimal() for slug in slugs_of(first.url))
    return is_worded and len(first.members) >= MANY and not first.page.listing.next_url


def link_elsewhere(first: FirstPage, articles: Sequence[Article]) -> bool:
    """Whether most of these members link to themes of this kind, and none to this one."""
    own_keys = {link_key(first.url), link_key(first.page.listing.url)}
    shapes = {shape_of(first.url), shape_of(first.page.listing.url)}
    links = [[theme.url for theme in article.theme_links if shape_of(theme.url) in shapes] for article in articles]
    elsewhere = [urls for urls in links if urls and own_keys.isdisjoint(map(link_key, urls))]
    return len(articles) > 1 and 2 * len(elsewhere) > len(articles)


def doubt_later_page(url: str, page: ListingPage, first: Listing, previous: Listing | None) -> str | None:
    """What speaks against a later page. `previous` is the page before it, if this run has read that."""
    listing = page.listing
    if address_key(listing.url) != address_key(url) and is_front_page(listing.url) and not is_front_page(first.url):
        return TO_FRONT_PAGE
    if page.is_feed:
        return None
    is_datable = previous is not None and _goes_back_in_time(previous) and len(listing.dates) >= MANY
    if previous and is_datable and min(listing.dates.values()) > max(previous.dates.values()):
        return "the page does not continue the one before"
    if _shows(listing, first.theme):
        return None
    if page.notice:
        return str(page.notice)
    # A page that loads into the one before it has no heading at all.
    if not (_shows(first, first.theme) and listing.captions):
        return None
    has_own_pager = bool(listing.next_url) and theme_key(listing.next_url or "") == theme_key(url)
    return None if has_own_pager and not _names_another(listing, first) else NOT_THIS_THEME


def _names_another(listing: Listing, first: Listing) -> bool:
    """Whether something else than a page number or the site's name stands where the first page has the theme's."""
    places = [place for place, text in first.captions.items() if spelling(first.theme or "") in spelling(text)]
    texts = [(listing.captions[place], first.captions[place]) for place in places if place in listing.captions]
    return any(text not in original and not re.search(r"\d", text) for text, original in texts)


def _is_twin(one: FirstPage, other: FirstPage) -> bool:
    return bool(one.members) and not other.page.is_feed


def _shows(listing: Listing, name: str | None) -> bool:
    if name and listing.sources.get("theme", "").startswith("plugin"):
        return spelling(name) == spelling(listing.theme or "")
    return bool(name) and any(spelling(name or "") in spelling(text) for text in listing.captions.values())


def _goes_back_in_time(listing: Listing) -> bool:
    days = [listing.dates[url] for url in listing.article_urls if url in listing.dates]
    return len(set(days)) >= MANY and days == sorted(days, reverse=True)
