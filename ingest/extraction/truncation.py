"""Whether a page's markup breaks off, as it does when a connection closes or a script dies halfway."""

import re

from lxml.html import HtmlElement

from themecrawl.ingest.extraction.lxml_tree import lxml_tree
from themecrawl.ingest.extraction.page import Page

_CLOSED = re.compile(rb"</(?:body|html)\s*>", re.IGNORECASE)
_PROBE = "end-of-markup"
# HTML lets authors leave out these end tags, so being open at the end says nothing about them.
_END_TAG_OPTIONAL = frozenset({"html", "body", "p", "li", "dd", "dt"})
_HEAD_TAG = re.compile(rb"<head[\s>]", re.IGNORECASE)
_HEAD_CONTENT = frozenset({"base", "link", "meta", "noscript", "script", "style", "template", "title", _PROBE})
_SENTENCE_END = re.compile(r"""[.!?…。！？؟।։:]["'”’»«」)\]]*$""")
_ENDING = 3000
_SHORTEST_SENTENCE = 60


def breaks_off(page: Page) -> bool:
    """Whether the markup ends inside a tag, an open box or a sentence. Merely omitting `</body></html>` is fine.

    Only a page without those tags is parsed again.
    """
    if not page.utf8.strip() or _is_closed(page.utf8):
        return False
    # The parser puts an appended element into whatever is still open, or loses it in a tag, script or comment.
    probe = next(lxml_tree(page.utf8 + f"<{_PROBE}>".encode(), page.url).iter(_PROBE), None)
    if probe is None:
        return True
    still_open = list(probe.iterancestors())
    unclosed = [element for element in still_open if element.tag not in _END_TAG_OPTIONAL]
    if unclosed and unclosed[-1].tag == "head" and _may_stay_open(unclosed[-1], page):
        unclosed.pop()
    if unclosed:
        # A sloppy template leaves its outer wrappers open, but the page's footer still shows that the story is over.
        return not any(map(_is_page_footer, unclosed[0].iterdescendants("div", "footer", "section")))
    return still_open[0].tag == "p" and _is_unfinished(still_open[0], page)


def _is_closed(markup: bytes) -> bool:
    """Scripts often follow the end tags. Those before the headline belong to something embedded."""
    if _CLOSED.search(markup[-_ENDING:]):
        return True
    headline = markup.find(b"<h1")
    return headline >= 0 and _CLOSED.search(markup, headline) is not None


def _may_stay_open(head: HtmlElement, page: Page) -> bool:
    """Without a <body> tag, the parser leaves elements such as <main> in the head, and it may have made that up too."""
    holds_the_body = any(child.tag not in _HEAD_CONTENT for child in head)
    return holds_the_body or not _HEAD_TAG.search(page.utf8)


def _is_page_footer(box: HtmlElement) -> bool:
    is_named = box.tag == "footer" or "footer" in f"{box.get('id')} {box.get('class')}".lower()
    is_in_story = next(box.iterancestors("article", "blockquote", "figure"), None) is not None
    return is_named and not is_in_story and next(box.itersiblings("p"), None) is None


def _is_unfinished(paragraph: HtmlElement, page: Page) -> bool:
    """An open paragraph, on a page that closes the others or in the middle of a long sentence."""
    text = paragraph.text_content().strip()
    if not text or _SENTENCE_END.search(text):
        return False
    return b"</p>" in page.utf8 or len(text) > _SHORTEST_SENTENCE
