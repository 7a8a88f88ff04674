"""Parses a page as browsers do, with turbohtml, unless that would lose some of it."""

import re

from turbohtml import Element, XPath, parse

_TABLE_ROWS = re.compile(r"\s*<(?:tr|td|th|tbody|thead)[\s>]", re.IGNORECASE)
_DEEPEST_LEVEL = XPath("/*" * 512)
_END_OF_BOX = re.compile("</(?:p|div)>", re.IGNORECASE)
_WITHOUT_MARKUP = "iframe, script[src], textarea, title"


def parse_as_browser(markup: str) -> Element | None:
    """The root of the tree. None if it is so deep that the parser has flattened it, or has swallowed markup."""
    if _TABLE_ROWS.match(markup):
        markup = f"<table>{markup}"  # Outside a table, the rows of a fragment would lose their tags.
    root = parse(markup, positions=False, allow_declarative_shadow_roots=False).root
    if root is None or _DEEPEST_LEVEL(root) or _has_swallowed_markup(root):
        return None
    return root


def _has_swallowed_markup(root: Element) -> bool:
    """XHTML's <iframe/> is an open tag in HTML5, and all that follows becomes its text."""
    return _END_OF_BOX.search("".join([element.text for element in root.select(_WITHOUT_MARKUP)])) is not None
