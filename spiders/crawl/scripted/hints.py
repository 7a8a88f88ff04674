"""What a run leaves for the next about a theme, as one string."""

import json
from collections.abc import Sequence
from contextlib import suppress

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.scripted.clues import Likelihood
from themecrawl.ingest.wrappers.paging import Paging

BROWSER = "browser"
"""Only the browser found more."""

_SINGLE_PAGE = "single page"


def for_paging(paging: Paging) -> str:
    return json.dumps(paging.arguments)


def paging_in(hint: str) -> Paging | None:
    with suppress(ValueError, TypeError):
        return Paging(**json.loads(hint))
    return None


def for_single_page(members: Sequence[str], likelihood: Likelihood) -> str:
    """It names a member from the page's middle, as those at the top may be pinned there."""
    return _single_page(members[len(members) // 2], likelihood) if members else ""


def is_single_page(hint: str) -> bool:
    return hint.startswith(_SINGLE_PAGE)


def rules_out_more(hint: str, members: Sequence[str], likelihood: Likelihood) -> bool:
    """Whether the theme had a single page, and still shows a member of then: no newer one can have left the page."""
    return any(hint == _single_page(url, likelihood) for url in members)


def _single_page(member: str, likelihood: Likelihood) -> str:
    return f"{_SINGLE_PAGE}, {likelihood.name.lower()}: {address_key(member)}"
