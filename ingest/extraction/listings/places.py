"""Names for places in the markup that are the same on all pages made from one template."""

import re
from itertools import islice

from lxml.html import HtmlElement

_DEPTH = 60
_AFTER_FIRST_CLASS = re.compile(r"\d+|\s.*", re.DOTALL)


def signature(element: HtmlElement) -> str:
    """The tag and its first class. Numbers and further classes often tell of the content, as in "post-12 tag-oil"."""
    return f"{element.tag!s}.{_AFTER_FIRST_CLASS.sub('', element.get('class', '').strip())}"


def path_to(element: HtmlElement) -> list[HtmlElement]:
    """The element and those around it within the body, innermost first."""
    around = islice(element.iterancestors(), _DEPTH)
    return [element, *(box for box in around if box.tag not in ("body", "html"))]


def rank(element: HtmlElement) -> int:
    """How many like elements stand before this one in their parent."""
    own = signature(element)
    return sum(
        signature(sibling) == own for sibling in islice(element.itersiblings(str(element.tag), preceding=True), 30)
    )
