"""Reads what a site asks of crawlers: robots.txt (RFC 9309) and tdmrep.json (TDMRep)."""

import re
from codecs import BOM_UTF8
from urllib.parse import quote

import orjson
from protego import Protego

from themecrawl.ingest.reservations import HEADER

AGENT = "themecrawl"
MAX_SIZE = 512 * 1024  # RFC 9309 asks for at least 500 KiB.
MAX_LOCATIONS = 5000

_AGENT_LINE = re.compile(r"user[\s-]*+agent[\s:]++(\*(?![^\s#])|[a-z_-]*)", re.IGNORECASE)


def robots_rules(file: bytes) -> Protego:
    if len(file) > MAX_SIZE:  # Half a rule would say something else than the whole.
        file = b"".join(file[: MAX_SIZE + 1].splitlines(keepends=True)[:-1])
    return Protego.parse("\n".join(map(_plain_line, file.decode("utf-8-sig", errors="replace").splitlines())))


def _plain_line(line: str) -> str:
    """Protego would take a group for "theme" as ours, and not one for "themecrawl/1.0". The whole token decides."""
    if not (named := _AGENT_LINE.match(line.lstrip())):
        return line
    return f"User-agent: {named[1] if named[1].lower() in (AGENT, '*') else 'another'}"


class Reservations:
    """A tdmrep.json. One that is no JSON reserves nothing, and one too long to go through whatever it leaves open."""

    def __init__(self, file: bytes) -> None:
        try:
            stated = orjson.loads(file.removeprefix(BOM_UTF8))
        except orjson.JSONDecodeError:
            stated = []
        rules = stated if isinstance(stated, list) else [stated]
        self._is_cut = len(rules) > MAX_LOCATIONS
        self._rules = [
            (_location(rule["location"]), rule.get(HEADER) in (1, "1"))
            for rule in rules[:MAX_LOCATIONS]
            if isinstance(rule, dict) and isinstance(rule.get("location"), str)
        ]

    def __contains__(self, url: str) -> bool:
        """The first location that matches decides."""
        matches = (reserved for location, reserved in self._rules if not location.can_fetch(url, AGENT))
        return next(matches, self._is_cut)


def _location(pattern: str) -> Protego:
    """TDMRep matches paths as robots.txt does, wildcards and percent-encoding included."""
    return Protego.parse(f"User-agent: *\nDisallow: {quote(pattern or '/', safe='/%*$')}")
