"""What markup hides from a sighted reader. Style sheets are not read, so only the usual class names count."""

import re
from functools import lru_cache

from turbohtml import Element

_HIDING_STYLE = re.compile(r"display ?: *none|visibility ?: *hidden|(?:left|indent) ?: *-\d{4}|clip ?: *rect\( ?[01]")
_HIDING_CLASS = re.compile(
    r"(?:[a-z]{1,5}-{1,2})?(?:hidden|hide|d-none|display-none|invisible|offscreen|off-screen|show-for-sr)"
    r"|.*(?:\bsr[-_]?only|visually[-_]?hidden|hidden[-_]?visually|screen[-_]?reader|assistive[-_]?text"
    r"|(?:a11y|accessib[a-z]+)[-_]?(?:hidden|only|text|label)|element-invisible).*"
)
# "hidden md:block" and "d-none d-lg-inline" show on a wide screen, and "xs-hidden" hides only on a narrow one.
_SHOWING_CLASS = re.compile(r"(?:(?:sm|md|lg|\d?xl)(?::|-)|d-(?:sm|md|lg|x+l)-)(?:block|inline|flex|grid|not-sr)")
_CONDITIONAL = re.compile(r"(?:xs|sm|md|lg|xl|js|not?|print|phone|label|aria|small)-")


def is_hidden(element: Element) -> bool:
    """Whether the element's own attributes hide it. `aria-hidden` hides only from screen readers."""
    classes = element.attr("class")
    if classes and _is_hiding_class(classes):
        return True
    style = element.attr("style")
    if style and _HIDING_STYLE.search(style.lower()):
        return True
    return element.matches("[hidden]:not([hidden=until-found]), [popover]")


@lru_cache(maxsize=4096)
def _is_hiding_class(classes: str) -> bool:
    classes = classes[:300].lower()
    if not any(
        word in classes for word in ("hid", "none", "sr", "screen", "invisible", "assistive", "a11y", "accessib")
    ):
        return False
    names = [name for name in classes.split() if ":" not in name and not _CONDITIONAL.match(name)]
    return any(map(_HIDING_CLASS.fullmatch, names)) and not _SHOWING_CLASS.search(classes)
