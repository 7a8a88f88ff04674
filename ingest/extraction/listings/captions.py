"""The texts of a listing page that may hold its theme's name: its titles, its headings, and the links to itself."""

from dataclasses import dataclass
from itertools import islice

from turbohtml import Element

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.extraction.blocks import Block, legible
from themecrawl.ingest.extraction.dom import attribute, enclosing
from themecrawl.ingest.extraction.listings.link_names import link_name
from themecrawl.ingest.extraction.listings.places import signature
from themecrawl.ingest.extraction.listings.theme_addresses import slugs_of, theme_key, with_folders
from themecrawl.ingest.extraction.metadata.declared import Declared
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.pagers import address_parts

_MAX_LENGTH = 150
_MAX_HEADINGS = 8
_MAX_LINES = 25
_MAX_LINKS = 3000


@dataclass(frozen=True, slots=True)
class Caption:
    text: str
    source: str
    """The tag that holds it, such as "h1" or "title tag"."""
    element: Element | None = None

    @property
    def place(self) -> str:
        """Equal for the same caption on the site's other listings."""
        return self.source if self.element is None else signature(self.element)

    @property
    def is_heading(self) -> bool:
        return self.source in ("h1", "h2")

    @property
    def is_title(self) -> bool:
        return self.element is None


def read_captions(page: Page, declared: Declared) -> list[Caption]:
    """The main headings, then the declared titles, then the page's first short lines. Logos and teasers are none."""
    headings: list[Caption] = []
    lines: list[Caption] = []
    layout = page.layout
    for block in layout.blocks:
        box, outer = layout.boxes[block.box], layout.boxes[layout.parents[block.box]]
        box = outer if outer.tag == "h1" else box
        kept, most = (headings, _MAX_HEADINGS) if box.tag in ("h1", "h2") else (lines, _MAX_LINES)
        if len(kept) < most and len(block.text) < _MAX_LENGTH and not _leads_away(page, block, box, kept is headings):
            kept.append(Caption(legible(block.text), box.tag, box))
        if len(headings) == _MAX_HEADINGS:
            break
    headings.sort(key=lambda heading: heading.source)
    stated = [*declared.tagged("og:title"), (declared.title, "title tag")]
    titles = [Caption(text[:300], source) for text, source in stated if text]
    return [*headings, *titles, *lines]


def names_in_links(page: Page) -> list[str]:
    """What the links to this very theme call it. A heading that links to itself is no second witness."""
    own = theme_key(page.url)
    # Comparing whole addresses is dear, and most links have nothing in common with this one.
    hints = [slug for slug in slugs_of(page.url) if slug.isascii()][:1]
    names = []
    for link in islice(page.dom.iter_elements("a"), _MAX_LINKS):
        href = attribute(link, "href")
        if "#" in href or (hints and hints[0] not in href and "%" not in href and "+" not in href):
            continue
        url = page.absolute(href)
        if url and theme_key(url) == own and enclosing(link, "h1, h2") is None:
            names.append(link_name(link)[0])
    return [name for name in dict.fromkeys(names) if name and not name.isdecimal()]


def _leads_away(page: Page, block: Block, box: Element, is_heading: bool) -> bool:
    links = [*block.links, *filter(None, [enclosing(box, "a")])]
    if not is_heading:
        return block.linked == len(block.text) or len(links) > len(block.links)
    urls = filter(None, (page.absolute(link.attr("href")) for link in links))
    return not all(_is_here_or_above(url, page.url) for url in urls)


def _is_here_or_above(url: str, own_url: str) -> bool:
    """A heading may link to its own theme, or to the section that holds it. A logo links to the front page."""
    if not is_web(own_url):
        return False
    there = address_parts(with_folders(url))
    is_above = bool(there.path) and not there.query and address_parts(with_folders(own_url)).path.startswith(there.path)
    return is_above or theme_key(url) == theme_key(own_url)
