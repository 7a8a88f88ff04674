"""When two web addresses name the same thing."""

import re
from functools import lru_cache
from urllib.parse import quote, urlsplit

_TRACKING = re.compile(
    r"(?:utm_\w+|wt_z?mc|wt\.\w+|at_(?:medium|campaign\w*|custom\d)|(?:pk|mtm)_(?:campaign|kwd|source|medium|content)"
    r"|(?:fb|g|d|ms|y|tw)clid|mc_[ce]id|igshid|xtor|ocid|cmpid|sara_\w+|ns_(?:campaign|mchannel|source)|_ga|_hs\w+)"
    r"(?:=|$)|ref=(?:rss|twitter|facebook|newsletter)$",
    re.IGNORECASE,
)
_PLAIN_HOST = re.compile(r"https?://[a-z0-9.-]+/")
_ESCAPE = re.compile(r"%([0-9a-fA-F]{2})")
_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def is_web(url: str) -> bool:
    """Whether this is a well-formed http or https address."""
    if _PLAIN_HOST.match(url):
        return True
    try:
        parts = urlsplit(url)
        return parts.scheme in _DEFAULT_PORTS and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False


def without_tracking(url: str) -> str:
    """The address as we request and show it: no fragment and no tracking parameters."""
    address, _, query = url.strip().partition("#")[0].partition("?")
    kept = [pair for pair in query.split("&") if pair and not _TRACKING.match(pair)]
    return f"{address}?{'&'.join(kept)}" if kept else address


@lru_cache(maxsize=256)
def site_of(url: str) -> str:
    """The host without "www.", with its port if that is unusual; empty for anything but a web address."""
    if not is_web(url):
        return ""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    return host.removesuffix(_DEFAULT_PORTS[parts.scheme]).removeprefix("www.")


def address_key(url: str) -> str:
    """A resource's identity: equal for addresses that differ only in spelling.

    The scheme, "www.", a trailing slash, the order of parameters, tracking and percent-encoding do not count.
    A fragment counts only where it is a single-page application's route.
    """
    url = url.strip()
    if not (site := site_of(url)):
        return url
    parts = urlsplit(without_tracking(url))
    key = site + parts.path.rstrip("/")
    if parts.query:
        key += "?" + "&".join(sorted(parts.query.split("&")))
    if (route := url.partition("#")[2]).startswith(("!", "/")):
        key += f"#{route}"
    return _ESCAPE.sub(_plainest_escape, quote(key, safe="%/?#[]@:!$&'()*+,;=", errors="replace"))


def _plainest_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    unreserved = character.isascii() and (character.isalnum() or character in "-._~")
    return character if unreserved else escape[0].upper()
