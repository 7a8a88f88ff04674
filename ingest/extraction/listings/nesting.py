"""How a site's themes stand to each other: which lies below which, and which is only its system's default."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.listings.theme_addresses import is_default_category, shape_of
from themecrawl.ingest.records import Theme

_CATEGORY = re.compile(r"[/?](?:[ck]at[eé]gor\w+|cat)$", re.IGNORECASE)


def nested_by_address(themes: Sequence[Theme]) -> list[Theme]:
    """/category/politics/energy/ lies below /category/politics/. Parents that the site has stated stay."""
    names = {_folder(theme.url): theme.name for theme in themes if "?" not in theme.url}
    nested = []
    for theme in themes:
        steps = _folder(theme.url).split("/")
        above = ("/".join(steps[:depth]) for depth in range(2, len(steps)))
        parents = tuple(names[folder] for folder in above if folder in names)
        nested.append(replace(theme, parents=theme.parents or parents))
    return nested


def parent_addresses(url: str) -> list[str]:
    """/category/politics/ for /category/politics/energy/. Only categories nest so reliably."""
    shape = shape_of(url)
    if "?" in url or not _CATEGORY.search(shape):
        return []
    steps = url.rstrip("/").split("/")
    first = len(shape.split("/")) + 3
    return ["/".join(steps[:depth]) + "/" * url.endswith("/") for depth in range(first, len(steps))]


def without_default_categories(themes: Sequence[Theme]) -> list[Theme]:
    """A default category is known by its name or, in any language, by being the only category beside many tags."""
    kinds = Counter(shape_of(theme.url) for theme in themes)
    largest = max((theme.count or 0 for theme in themes), default=0)

    def is_only_category(theme: Theme) -> bool:
        shape = shape_of(theme.url)
        is_alone = kinds[shape] == 1 and len(themes) > 3 and _CATEGORY.search(shape)
        return bool(is_alone) and theme.count in (None, largest)

    return [theme for theme in themes if not is_default_category(theme) and not is_only_category(theme)]


def _folder(url: str) -> str:
    return address_key(url).removesuffix(".html").removesuffix("/index")
