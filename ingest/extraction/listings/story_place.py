"""Where an article stands on its page, and which links stand by it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice

from turbohtml import Element

from themecrawl.ingest.extraction.blocks import legible
from themecrawl.ingest.extraction.dom import ancestors, earlier_siblings, later_siblings, subtree
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Article

# A tag box stands by the headline or by the text's end, so only so many links around those are looked at.
_BEFORE_HEADLINE = 6
_AFTER_HEADLINE = 10
_BEFORE_END = 4
_AFTER_END = 22
_BOXES = 16
_LAST_BOXES = 2
_COMPARED = 40


@dataclass(frozen=True, slots=True)
class StoryPlace:
    headline: Element
    end: Element
    """The box of the last paragraph."""
    around: frozenset[Element]
    """The elements that hold the headline or the last paragraph."""
    outside: frozenset[Element]
    """Those of them that hold much more than the article."""

    def nearby_links(self) -> list[Element]:
        """Those around the headline, then those around the text's end."""
        before_headline = list(islice(_links_before(self.headline), _BEFORE_HEADLINE))
        after_headline = islice(_links_from(self.headline, self.end), _AFTER_HEADLINE)
        before_end = list(islice(_links_before(self.end, _LAST_BOXES), _BEFORE_END))
        after_end = islice(_links_from(self.end), _AFTER_END)
        return list(dict.fromkeys([*before_headline[::-1], *after_headline, *before_end[::-1], *after_end]))


def _links_before(mark: Element, boxes: int = _BOXES) -> Iterator[Element]:
    """The nearest first."""
    earlier = (box for outer in (mark, *ancestors(mark)) for box in earlier_siblings(outer, boxes))
    for box in islice(earlier, boxes):
        yield from reversed(list(subtree(box, "a")))


def _links_from(mark: Element, stop: Element | None = None) -> Iterator[Element]:
    later = (box for outer in (mark, *ancestors(mark)) for box in later_siblings(outer, _BOXES))
    for box in islice(chain([mark], later), _BOXES):
        if box is stop:
            return
        yield from subtree(box, "a")


def locate_story(page: Page, article: Article) -> StoryPlace | None:
    """By its title and its last paragraph. If only one of them is on the page, that stands for both."""
    headline = _headline(page, article.title)
    end = _end(page, article)
    if headline is None:
        headline = end
    if end is None:
        end = headline
    if headline is None or end is None:
        return None
    above_headline = {headline, *ancestors(headline)}
    above_end = [end, *ancestors(end)]
    shared = [box for box in above_end if box in above_headline]
    # The tag box may stand just behind the element that holds headline and text.
    reach = next((depth for depth, box in enumerate(shared[:4]) if box.tag == "article"), 0) + 2
    outside = {*shared[reach:], *(box for box in shared[-2:] if box.tag in ("body", "html") and box is not shared[0])}
    return StoryPlace(headline, end, frozenset(above_headline.union(above_end)), frozenset(outside))


def _headline(page: Page, title: str) -> Element | None:
    layout = page.layout
    titled = [layout.boxes[block.box] for block in layout.blocks if title in block.text] if title else []
    headings = [box for tag in ("h1", "h2") for box in titled if box.tag == tag]
    return next(iter(headings or titled or page.dom.iter_elements("h1")), None)


def _end(page: Page, article: Article) -> Element | None:
    layout = page.layout
    texts = [paragraph.text for paragraph in article.content[-3:]] or [article.summary]
    openings = {text[:_COMPARED].replace("\n", " ") for text in texts}
    for block in reversed(layout.blocks):
        opening = block.text[:_COMPARED]
        if opening in openings or (not opening.isprintable() and legible(block.text)[:_COMPARED] in openings):
            return layout.boxes[block.box]
    return None
