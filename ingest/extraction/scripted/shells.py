"""Tells whether a page is a shell, which its scripts fill."""

import re
from itertools import islice, takewhile

from turbohtml import Element

from themecrawl.ingest.extraction.dom import ancestors, attribute, xpath_texts
from themecrawl.ingest.extraction.page import Page

_SCRIPTS = "//script[not(@type) or contains(@type, 'script') or @type='module' or @type=''] | //*[@onclick]"
_BOX = "*[self::div or self::main or self::section or self::article or contains(name(), '-')]"
_EMPTY_BOXES = f"//{_BOX}[not(normalize-space()) or (@id and string-length(normalize-space()) < 150)]"
_EMPTY_AFTER_HEADLINE = f"(//h1)[1]/following::{_BOX}[string-length(normalize-space()) < 20][not(.//img)]"
_MEDIA = "//*[self::main or self::article][.//video or .//audio or .//iframe or count(.//figure) > 2]"
_TEXT = "//text()[not(ancestor::script or ancestor::style or ancestor::noscript or ancestor::template or ancestor::a)]"
_SHELL_TEXT = 3000
_NAMED_BODY = re.compile(r"(?:(?:article|story|post|entry)[-_]*)(?:body|content|text)|body|text", re.IGNORECASE)
_NAMED_EXTRA = re.compile(r"comment|share|related|recommend|advert|\bads?\b|like|newsletter|player", re.IGNORECASE)
_REQUESTING = re.compile(r"\bfetch\(|XMLHttpRequest|JSON\.parse")


def has_scripts(page: Page) -> bool:
    return bool(page.dom.xpath(_SCRIPTS))


def needs_scripts(page: Page) -> bool:
    """Whether a page without an article may get one from its scripts, and is no video or gallery."""
    if awaits_body(page):
        return True
    if not has_scripts(page) or not page.dom.xpath(_EMPTY_BOXES) or page.dom.xpath(_MEDIA):
        return False
    return sum(len(text.strip()) for text in xpath_texts(page.dom, _TEXT)) < _SHELL_TEXT


def awaits_body(page: Page) -> bool:
    """Whether an empty element below the headline is named as a story's text, or is known to a script with data.

    Then the little text that the page has, such as a lead or a notice, is not its article.
    """
    if not has_scripts(page):
        return False
    scripts = "\n".join(filter(_REQUESTING.search, (script.text for script in page.dom.select("script"))))
    boxes = [box for box in islice(page.dom.xpath_iter(_EMPTY_AFTER_HEADLINE), 5) if isinstance(box, Element)]
    return any(_is_for_body(box, scripts) for box in boxes)


def _is_for_body(box: Element, scripts: str) -> bool:
    identifier = attribute(box, "id")
    names = [identifier, *attribute(box, "class").split()]
    apart_from_headline = takewhile(lambda outer: not outer.select_one("h1"), (box, *ancestors(box)))
    if any(_NAMED_EXTRA.search(f"{outer.attr('id')} {outer.attr('class')}") for outer in apart_from_headline):
        return False
    is_known_to_script = identifier and re.search(
        rf"""['"#]{re.escape(identifier)}['"]|\b{re.escape(identifier)}\.""", scripts
    )
    return any(map(_NAMED_BODY.fullmatch, names)) or bool(is_known_to_script)
