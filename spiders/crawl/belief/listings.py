"""Whether a page is this theme's, and whether it continues the page before it."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from statistics import median_low
from urllib.parse import unquote, urljoin, urlsplit

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.assembly.listings import ListingPage
from themecrawl.ingest.extraction.identity import is_front_page
from themecrawl.ingest.extraction.listings.spelling import spelling
from themecrawl.ingest.extraction.listings.theme_addresses import shape_of, slugs_of, spells, theme_key
from themecrawl.ingest.extraction.pagination import pagers
from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.crawls.listings import ListingState
from themecrawl.ingest.library.crawls.mending import MANY
from themecrawl.ingest.library.crawls.own_links import link_key
from themecrawl.ingest.records import Article, Listing

TO_FRONT_PAGE = "redirected to the front page"
SAME_FOR_ALL = "the site shows this page for other addresses too"
ONLY_LATEST = "the page shows only the site's latest stories; if that is right, add --retry"
NOT_THIS_THEME = "the page is not this theme's"
NO_SEQUEL = "the page does not continue the one before"
OTHERS_STORIES = "the page has lost its pager and shows other themes' stories; if that is right, add --retry"

_INVENTED = "987654321"
_LATEST_SLACK = 2
"""A front page may put so many other stories among its latest."""
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,3}|[^\W\d_]+")
"""Where a script has no spaces, about three characters make a word."""
_PHRASE = 2
"""One word beside a name only says what it is, as in "Tag: Energy". So many may say that nothing was found."""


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
    def is_unpaged(self) -> bool:
        """Whether it shows several stories and no pager, as a notice with suggestions does."""
        return len(self.members) >= MANY and not self.page.listing.next_url

    @property
    def wording(self) -> frozenset[str]:
        """The words of its main caption, but for the theme's name."""
        listing = self.page.listing
        caption = next(iter(listing.captions.values()), "")
        return frozenset(_words(caption.replace(listing.theme or "", " ") if listing.theme else caption))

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
    others = [other for other in alike if theme_key(other.url) != theme_key(first.url)]
    twins = [other for other in others if other.members and not other.page.is_feed]
    is_usual = len(twins) + 1 >= max(MANY, total / 2)
    if is_usual and len(first.members) >= MANY:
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


def may_echo_address(first: FirstPage, paged: Sequence[FirstPage]) -> bool:
    """Whether the name may stand in a notice, as in "Nothing found for energy". The `paged` themes are surely real."""
    is_usual = any(other.wording == first.wording for other in paged)
    return first.is_unpaged and len(first.wording) >= _PHRASE and not is_usual


def missing_sibling(url: str) -> str | None:
    """An address like this theme's, at which the site has no page."""
    slugs = slugs_of(url)
    if not slugs:
        return None
    slug = slugs[0]
    invented = _INVENTED if slug.isdecimal() else f"no-such-theme-{_INVENTED}"
    parts = urlsplit(unquote(url))
    if slug in parts.query:
        return parts._replace(query=invented.join(parts.query.rsplit(slug, 1))).geturl()
    return parts._replace(path=invented.join(parts.path.rsplit(slug, 1))).geturl()


def is_same_notice(first: FirstPage, missing: ListingPage) -> bool:
    """Whether a page is what the site also shows where it has none. Each may echo its own address."""
    shared = first.members & {link.identity for link in missing.members}
    is_named_alike = missing.listing.theme == first.own_name or (first.is_unpaged and first.has_expected_name)
    return is_named_alike and 2 * len(shared) >= len(first.members) and not is_front_page(missing.listing.url)


def may_be_suggestions(first: FirstPage) -> bool:
    """Whether this could be a notice that offers some stories: one page, at an address that spells a name."""
    return first.is_unpaged and spells_a_name(first.url)


def spells_a_name(url: str) -> bool:
    return any(not slug.isdecimal() for slug in slugs_of(url))


def shows_only_latest(first: FirstPage, front: ListingPage) -> bool:
    """A small theme may be all on the front page too, but scattered."""
    latest = front.members[: len(first.members) + _LATEST_SLACK]
    return first.members <= {link.identity for link in latest}


def link_back(first: FirstPage, articles: Sequence[Article]) -> bool:
    """Whether all of these members link to the theme."""
    return bool(articles) and all(_links_to(first, article) for article in articles)


def link_elsewhere(first: FirstPage, articles: Sequence[Article]) -> bool:
    """Whether most of these members link to other themes of this kind, and not to this one.

    A section's stories may link only to their subsections. So a page with a pager must bear such a link's name.
    """
    shapes = {shape_of(first.url), shape_of(first.page.listing.url)}
    name = spelling(first.page.listing.theme or "")

    def speaks_against(article: Article) -> bool:
        themes = [theme for theme in article.theme_links if shape_of(theme.url) in shapes]
        if first.page.has_pager:
            themes = [theme for theme in themes if spelling(theme.name) == name]
        return bool(themes) and not _links_to(first, article)

    return len(articles) > 1 and 2 * sum(map(speaks_against, articles)) > len(articles)


def doubt_later_page(
    url: str, page: ListingPage, first: Listing, previous: Listing | None, other_names: Collection[str]
) -> str | None:
    """What speaks against a later page. `previous` is the page before it, if this run has read that."""
    listing = page.listing
    if address_key(listing.url) != address_key(url) and is_front_page(listing.url) and not is_front_page(first.url):
        return TO_FRONT_PAGE
    if page.is_feed:
        return None
    if (previous and _is_all_newer(listing, previous)) or _pages_front_page(listing, first):
        return NO_SEQUEL
    is_named = _shows(listing, first.theme)
    if page.notice and not is_named:
        return str(page.notice)
    # A page that loads into the one before it has no heading at all.
    if not (_shows(first, first.theme) and listing.captions):
        return None
    if not is_named and _bears_another_name(listing, first, other_names):
        return NOT_THIS_THEME
    goes_on_in_time = previous is not None and _is_all_older(listing, previous)
    if page.has_pager or goes_on_in_time or _shows_page_number(listing, url):
        return None
    new_words = _new_words(listing, [first, previous or first])
    return NOT_THIS_THEME if len(new_words) >= (_PHRASE if is_named else 1) else None


def is_before_offered_page(listing: Listing, first: Listing) -> bool:
    """Whether the first page's pager has offered a higher number than this page's."""
    if first.furthest_url in (None, first.next_url):
        return False
    return 0 < _page_number(listing.url) < _page_number(first.furthest_url or "")


def following_page(url: str) -> str | None:
    """The address with the next page number, if its last number is one."""
    number = _page_number(url)
    if not number or pagers.page_number(pagers.address_parts(url)) != number:
        return None
    return str(number + 1).join(url.rsplit(str(number), 1))


def _page_number(url: str) -> int:
    """The last number in a later page's address, or 0."""
    parts = urlsplit(url)
    numbers = re.findall(r"\d{1,9}", unquote(f"{parts.path}?{parts.query}"))
    return int(numbers[-1]) if numbers else 0


def _pages_front_page(listing: Listing, first: Listing) -> bool:
    """Whether its next page is the front page's or a section's, where the first page's was not."""
    if not (listing.next_url and first.next_url):
        return False
    above = {theme_key(urljoin(first.url, path)) for path in ("/", ".", "..", "../..")}
    return theme_key(listing.next_url) in above - {theme_key(first.url), theme_key(first.next_url)}


def _links_to(first: FirstPage, article: Article) -> bool:
    own_keys = {link_key(first.url), link_key(first.page.listing.url)}
    return any(link_key(theme.url) in own_keys for theme in article.theme_links)


def _bears_another_name(listing: Listing, first: Listing, other_names: Collection[str]) -> bool:
    """Whether another of the site's themes is named where the first page has this one's name."""
    places = [place for place, text in first.captions.items() if _has_name(text, first.theme)]
    return any(
        _has_name(listing.captions.get(place, ""), name) and not _has_name(first.captions[place], name)
        for place in places
        for name in other_names
    )


def _new_words(listing: Listing, earlier: Sequence[Listing]) -> set[str]:
    """Those of the main captions that the earlier pages have in none of theirs."""
    known = {word for page in earlier for text in page.captions.values() for word in _words(text)}
    return {word for text in _main_captions(listing) for word in _words(text)} - known


def _shows_page_number(listing: Listing, url: str) -> bool:
    return any(str(_page_number(url)) in re.findall(r"\d+", text) for text in _main_captions(listing))


def _main_captions(listing: Listing) -> list[str]:
    """The likeliest places for a name, which are mostly the heading and the title."""
    return list(listing.captions.values())[:2]


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _shows(listing: Listing, name: str | None) -> bool:
    if name and listing.sources.get("theme", "").startswith("plugin"):
        return spelling(name) == spelling(listing.theme or "")
    return any(_has_name(text, name) for text in listing.captions.values())


def _has_name(text: str, name: str | None) -> bool:
    return bool(name) and spelling(name or "") in spelling(text)


def _is_all_newer(listing: Listing, previous: Listing) -> bool:
    """Whether a list that went back in time starts again from the top."""
    days = _days(previous)
    goes_back = len(set(days)) >= MANY and days == sorted(days, reverse=True)
    return goes_back and len(listing.dates) >= MANY and min(listing.dates.values()) > days[0]


def _is_all_older(listing: Listing, previous: Listing) -> bool:
    """Whether the days go on where the page before has ended. Its lower half is clear of pinned teasers."""
    days = _days(previous)
    return bool(days and listing.dates) and max(listing.dates.values()) <= median_low(days[len(days) // 2 :])


def _days(listing: Listing) -> list[date]:
    return [listing.dates[url] for url in listing.article_urls if url in listing.dates]
