"""When two web addresses name the same thing."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from urllib.parse import quote, urlsplit

import idna

_TRACKING = re.compile(
    r"(?:utm_\w+|wt_z?mc|wt\.\w+|at_(?:medium|campaign\w*|custom\d)|(?:pk|mtm)_(?:campaign|kwd|source|medium|content)"
    r"|(?:fb|g|d|ms|y|tw)clid|mc_[ce]id|igshid|xtor|ocid|cmpid|sara_\w+|ns_(?:campaign|mchannel|source)|_ga|_hs\w+)"
    r"(?:=|$)|ref=(?:rss|twitter|facebook|newsletter)$",
    re.IGNORECASE,
)
_SESSION = re.compile(
    r"(?:phpsessid|jsessionid|aspsessionid\w*|cfid|cftoken|oscsid|zenid|fe_typo_user)="
    r"|(?:sess|sess(?:ion)?[-_]?id)=[\w.-]{16,}$",
    re.IGNORECASE,
)
_SESSION_IN_PATH = re.compile(r";(?:\w*sess\w*|sid)=[^/;]*|/\((?:[A-Z]\([\w-]+\))+\)(?=/)", re.IGNORECASE)
_TOKEN = re.compile(r"(?=\D*+\d\D*+\d)(?=\d*+\D)(?:[0-9a-zA-Z]{16,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_PARAMETER = re.compile(r"[;?&]([^=;?&/]+)=([^;?&/]*)")
NAMES_ONE_STORY = re.compile(r"\d{5}|(?:[^\W\d]+[-_]){3}")
"""In a path: a long number, or a slug of several words."""
_PLAIN_HOST = re.compile(r"https?://(?P<host>[a-z0-9.-]+(?::[1-5]\d{3,4})?)/")
"""Most addresses begin so, and need no parser."""
_FOLDER_INDEX = re.compile(r"/index\.(?:html?|php)$")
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
    """The address as we request and show it: no fragment, no tracking parameters and no session id."""
    address, _, query = url.strip().partition("#")[0].partition("?")
    if ";" in address or "/(" in address:
        address = _SESSION_IN_PATH.sub("", address)
    kept = [pair for pair in query.split("&") if pair and not _TRACKING.match(pair) and not _SESSION.match(pair)]
    return f"{address}?{'&'.join(kept)}" if kept else address


def without_sessions(urls: Sequence[str]) -> list[str]:
    """The links of one page, without the session ids that have no well-known name.

    Such an id is a long random value that every link carries under one name, and that is not needed to tell them apart.
    """
    tokens = [{name for name, value in _PARAMETER.findall(url) if _TOKEN.fullmatch(value)} for url in urls]
    cleaned = list(urls)
    has_evidence = len(urls) > 1 or any(NAMES_ONE_STORY.search(urlsplit(url).path.partition(";")[0]) for url in urls)
    for name in sorted(set.intersection(*tokens)) if has_evidence else ():
        shorter = [_without_parameter(url, name) for url in cleaned]
        if len(set(shorter)) == len(set(cleaned)):
            cleaned = shorter
    return cleaned


def _without_parameter(url: str, name: str) -> str:
    address, _, query = url.partition("?")
    address = re.sub(f";{re.escape(name)}=[^/;]*", "", address)
    kept = [pair for pair in query.split("&") if pair and not pair.startswith(f"{name}=")]
    return f"{address}?{'&'.join(kept)}" if kept else address


def site_of(url: str) -> str:
    """The host in Punycode and without "www.", with its port if that is unusual; empty if this is no web address."""
    plain = _PLAIN_HOST.match(url)
    if plain:
        return plain["host"].removeprefix("www.")
    if not is_web(url):
        return ""
    parts = urlsplit(url)
    host = parts.netloc.rpartition("@")[2].lower()
    if not host.isascii():
        name, colon, port = host.partition(":")
        with suppress(UnicodeError):
            host = idna.encode(name, uts46=True).decode() + colon + port
    return host.removesuffix(_DEFAULT_PORTS[parts.scheme]).removeprefix("www.")


@lru_cache(maxsize=1024)
def address_key(url: str, *, any_fragment: bool = False) -> str:
    """A resource's identity: equal for addresses that differ only in spelling.

    The scheme, "www.", a trailing slash, the order of parameters, tracking and percent-encoding do not count.
    Unless `any_fragment` is set, a fragment counts only where it is a single-page application's route.
    """
    url = url.strip()
    if not (site := site_of(url)):
        return url
    parts = urlsplit(without_tracking(url))
    key = site + parts.path.rstrip("/")
    if parts.query:
        key += "?" + "&".join(sorted(parts.query.split("&")))
    route = url.partition("#")[2]
    if route.startswith(("!", "/")) or (any_fragment and route):
        key += f"#{route}"
    return _ESCAPE.sub(_plainest_escape, quote(key, safe="%/?#[]@:!$&'()*+,;=", errors="replace"))


def page_key(url: str) -> str:
    """As `address_key`, and also equal for a folder and its index file."""
    return _FOLDER_INDEX.sub("", address_key(url))


def _plainest_escape(escape: re.Match[str]) -> str:
    character = chr(int(escape[1], 16))
    unreserved = character.isascii() and (character.isalnum() or character in "-._~")
    return character if unreserved else escape[0].upper()
