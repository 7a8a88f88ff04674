"""Names for places in the markup that are the same on all pages made from one template."""

import re

from turbohtml import Axis, Element

from themecrawl.ingest.extraction.dom import ancestors, attribute

_DEPTH = 60
_AFTER_FIRST_CLASS = re.compile(r"\d+|\s.*", re.DOTALL)


def signature(element: Element) -> str:
    """The tag and its first class. Numbers and further classes often tell of the content, as in "post-12 tag-oil"."""
    return f"{element.tag}.{_AFTER_FIRST_CLASS.sub('', attribute(element, 'class').strip())}"


def path_to(element: Element) -> list[Element]:
    """The element and those around it within the body, innermost first."""
    around = ancestors(element, _DEPTH)
    return [element, *(box for box in around if box.tag not in ("body", "html"))]


def rank(element: Element) -> int:
    """How many like elements stand before this one in their parent."""
    own = signature(element)
    earlier = element.find_all(element.tag, axis=Axis.PREVIOUS_SIBLINGS, limit=30)
    return sum(signature(sibling) == own for sibling in earlier)
