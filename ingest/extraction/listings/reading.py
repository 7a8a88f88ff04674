"""A theme's page: its name, its members and its next page."""

from collections.abc import Sequence
from itertools import islice, takewhile

from turbohtml import Element

from themecrawl.ingest.extraction.dom import ancestors, attribute, subtree
from themecrawl.ingest.extraction.hiding import is_hidden
from themecrawl.ingest.extraction.listings.captions import Caption, read_captions
from themecrawl.ingest.extraction.listings.members import Landmarks, find_members
from themecrawl.ingest.extraction.listings.spelling import find_mention
from themecrawl.ingest.extraction.listings.teaser_details import teaser_boxes, teaser_days, teaser_titles
from themecrawl.ingest.extraction.listings.teasers import Teaser, find_teasers, teasers_for
from themecrawl.ingest.extraction.listings.theme_addresses import theme_key
from themecrawl.ingest.extraction.listings.theme_names import ThemeName, find_theme
from themecrawl.ingest.extraction.metadata.declared import read_declared
from themecrawl.ingest.extraction.metadata.languages import declared_locale
from themecrawl.ingest.extraction.metadata.titles import site_keys
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.next_pages import next_listing_page
from themecrawl.ingest.extraction.pagination.pagers import address_parts, step_between
from themecrawl.ingest.records import Listing
from themecrawl.ingest.wrappers.reading import Reading
from themecrawl.ingest.wrappers.registry import Registry


def read_listing(page: Page, registry: Registry | None = None) -> Listing:
    """Each field from the site's plugin if that finds it, else from what listings have in common.

    A page that lists nothing gives a listing without members.
    """
    reading = registry.read_listing(page) if registry else Reading()
    declared = read_declared(page)
    captions = read_captions(page, declared)
    name = find_theme(page, captions, site_keys(page, declared))
    following, pager = (None if reading.next_url and reading.article_urls else next_listing_page(page)) or (None, None)
    all_teasers = [] if reading.article_urls else [teaser for teaser in find_teasers(page) if teaser.url != following]
    if reading.article_urls:
        teasers = teasers_for(page, reading.article_urls)
    else:
        landmarks = Landmarks(name.heading, pager, name.is_confirmed) if name else Landmarks(pager=pager)
        teasers = find_members(page, all_teasers, landmarks)
    members = reading.article_urls or tuple(dict.fromkeys(teaser.url for teaser in teasers))
    next_url = reading.next_link(page, following)
    locale = declared_locale(page, declared)
    sources = {"theme": name and name.source, "article_urls": members and "teasers", "next_url": next_url and "pager"}
    return Listing(
        url=page.url,
        theme=reading.theme or (name.text if name else None),
        article_urls=members,
        next_url=next_url,
        dates=teaser_days(teasers, locale.value if locale else None),
        wrapper=reading.wrapper,
        sources={key: source for key, source in sources.items() if isinstance(source, str)} | dict(reading.sources),
        unmatched=reading.unmatched,
        titles=teaser_titles(teasers),
        name_is_confirmed=_is_confirmed(name, reading.theme),
        furthest_url=_furthest_page(page, pager) or next_url,
        next_is_hidden=pager is not None and next_url == following and _is_switched_off(pager),
        captions=_by_place(_above(teasers, captions, page), name),
        boxes=teaser_boxes(all_teasers, teasers),
    )


def _furthest_page(page: Page, pager: Element | None) -> str | None:
    """Among the links around the one to the next page."""
    around = [] if pager is None or not page.absolute(page.url) else ancestors(pager, 3)
    urls = (page.absolute(link.attr("href")) for box in around[-1:] for link in islice(subtree(box, "a"), 200))
    steps = {url: step_between(address_parts(page.url), address_parts(url)) for url in urls if url}
    numbers = {
        url: step.new for url, step in steps.items() if step and step.named and theme_key(url) == theme_key(page.url)
    }
    return max(numbers, key=numbers.__getitem__, default=None)


def _is_switched_off(link: Element) -> bool:
    boxes = (link, *ancestors(link, 1))
    return any(is_hidden(box) or "disabled" in attribute(box, "class") for box in boxes)


def _is_confirmed(name: ThemeName | None, from_plugin: str | None) -> bool:
    if name is None or not name.is_confirmed:
        return False
    return not from_plugin or find_mention(name.text, from_plugin) is not None


def _above(members: Sequence[Teaser], captions: Sequence[Caption], page: Page) -> list[Caption]:
    """Without the small lines from the first member on, which differ from page to page as a name does."""
    first = members[0].link if members else None
    earlier = set(takewhile(lambda element: element is not first, subtree(page.dom)))
    return [caption for caption in captions if caption.is_title or caption.source == "h1" or caption.element in earlier]


def _by_place(captions: Sequence[Caption], name: ThemeName | None) -> dict[str, str]:
    """The first caption in each place. Those that show the name come first, and small lines last."""
    ranked = sorted(captions, key=lambda caption: not (name and name.text in caption.text))
    ranked.sort(key=lambda caption: not (caption.source == "h1" or caption.is_title))
    found: dict[str, str] = {}
    for caption in ranked:
        found.setdefault(caption.place, caption.text)
    return found
