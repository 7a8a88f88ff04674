"""The signs that a page is a shell, which its scripts fill."""

from themecrawl.ingest.extraction.page import Page

_SCRIPTS = "//script[not(@type) or contains(@type, 'script') or @type='module' or @type=''] | //*[@onclick]"
_MOUNT_POINTS = (
    "//body//*[self::div or self::main or self::section or self::ul or self::ol or self::article"
    " or contains(name(), '-')][not(normalize-space())]"
)
_TEXT = "//body//text()[not(ancestor::script or ancestor::style or ancestor::noscript or ancestor::template)]"
_SHELL_TEXT = 3000


def has_scripts(page: Page) -> bool:
    return bool(page.select(_SCRIPTS))


def may_be_shell(page: Page) -> bool:
    """Whether a page without members may get them from its scripts: it has some, and an empty element for them."""
    return has_scripts(page) and bool(page.select(_MOUNT_POINTS))


def needs_scripts(page: Page) -> bool:
    """Whether a page without an article may get one from its scripts: it is a shell, with little text of its own."""
    return may_be_shell(page) and sum(len(str(text).strip()) for text in page.select(_TEXT)) < _SHELL_TEXT
