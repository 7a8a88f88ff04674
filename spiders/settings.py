"""Scrapy's settings: safe and polite, with what the user may change."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from importlib.metadata import version
from math import isfinite

from scrapy.settings import Settings, default_settings

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.spiders.crawl.plan import Access
from themecrawl.spiders.download.failures import Interrupted
from themecrawl.spiders.download.handler import NetworkHandler
from themecrawl.spiders.download.middlewares import IdentityMiddleware, ReservationMiddleware, RobotsMiddleware
from themecrawl.spiders.download.site_rules import AGENT

_SCRAPYS = "scrapy.downloadermiddlewares"

_ADJUSTABLE: dict[str, object] = {
    "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
    "CONTACT": None,
    "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"},
    "DOWNLOAD_MAXSIZE": 16 * 2**20,  # Scrapy applies it to the decompressed body as well.
    "DOWNLOAD_TIMEOUT": 60,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "PROXY": None,
    "REDIRECT_MAX_TIMES": 10,
    "RETRY_EXCEPTIONS": [Interrupted],
    "RETRY_GIVE_UP_LOG_LEVEL": "INFO",
    "RETRY_TIMES": 2,
}

_FIXED: dict[str, object] = {
    # Without Twisted's reactor, which cannot restart, one process can crawl any number of times.
    "TWISTED_REACTOR_ENABLED": False,
    "EXTENSIONS_BASE": {},
    "REMOTE_CONTROL_ENABLED": False,
    "TELNETCONSOLE_ENABLED": False,
    "JOBDIR": None,
    "ROBOTSTXT_OBEY": True,
    "ROBOTSTXT_USER_AGENT": AGENT,
    "REDIRECT_ENABLED": True,
    "COOKIES_ENABLED": False,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,  # The spiders bound the pages under way themselves.
    "SPIDER_MIDDLEWARES_BASE": {"scrapy.spidermiddlewares.referer.RefererMiddleware": 700},  # for redirects
    "REFERRER_POLICY": "no-referrer",
    "DOWNLOADER_MIDDLEWARES_BASE": {
        RobotsMiddleware: 100,
        ReservationMiddleware: 150,
        f"{_SCRAPYS}.httpauth.HttpAuthMiddleware": 300,
        f"{_SCRAPYS}.defaultheaders.DefaultHeadersMiddleware": 400,
        f"{_SCRAPYS}.useragent.UserAgentMiddleware": 500,
        f"{_SCRAPYS}.retry.RetryMiddleware": 550,
        f"{_SCRAPYS}.httpcompression.HttpCompressionMiddleware": 590,
        f"{_SCRAPYS}.redirect.RedirectMiddleware": 600,
        IdentityMiddleware: 700,
        f"{_SCRAPYS}.httpproxy.HttpProxyMiddleware": 750,
    },
}

# Scrapy has these, but they belong to parts that we replace or leave out: setting one would silently do nothing.
_UNUSED = re.compile(
    "AUTOTHROTTLE|CLOSESPIDER|DEPTH|DNS|DOWNLOAD_(BIND|HANDLERS|TLS)|FEED|HTTPCACHE|ITEM|MEMUSAGE|METAREFRESH|REFERR?ER"
)
_ANOTHERS_NAME = re.compile(
    r"mozilla/|(google|bing|apple|duckduck|yandex|gpt|claude|cc|twitter)-?bot|baidu|slurp", re.IGNORECASE
)


def scrapy_settings(access: Access) -> Settings:
    chosen = {name.upper(): _checked(name.upper(), value) for name, value in access.settings.items()}
    handler = "themecrawl.spiders.download.replay.ReplayHandler" if access.replay else NetworkHandler
    handlers = {
        "DOWNLOAD_HANDLERS": dict.fromkeys(default_settings.DOWNLOAD_HANDLERS_BASE)
        | {"http": handler, "https": handler}
    }
    settings = Settings(_ADJUSTABLE | chosen | _FIXED | handlers | {"USER_AGENT": _user_agent(chosen)})
    if (proxy := settings.get("PROXY")) and not is_web(str(proxy)):
        raise ThemecrawlError("PROXY must look like http://host:3128. SOCKS is not supported.")
    if settings.getint("REDIRECT_MAX_TIMES") < 5:
        raise ThemecrawlError("REDIRECT_MAX_TIMES must be 5 or more, or a robots.txt that has moved could be missed.")
    if settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") < 1:
        raise ThemecrawlError("CONCURRENT_REQUESTS_PER_DOMAIN must be 1 or more.")
    if "USER-AGENT" in map(str.upper, settings.getdict("DEFAULT_REQUEST_HEADERS")):
        raise ThemecrawlError("DEFAULT_REQUEST_HEADERS must not hold a User-Agent. Set USER_AGENT or CONTACT.")
    return settings


def _checked(name: str, value: object) -> object:
    known = {*_ADJUSTABLE, *filter(str.isupper, dir(default_settings))}
    if name not in known:
        guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, 1))
        raise ThemecrawlError(f"There is no setting {name}.{guess}")
    if name in _FIXED or _UNUSED.match(name):
        if str(value).lower() == str(_FIXED.get(name)).lower():
            return value
        raise ThemecrawlError(f"{name} cannot be changed. The manual's page on crawling lists the settings that can.")
    usual, given = _ADJUSTABLE.get(name, getattr(default_settings, name, None)), Settings()
    given.set("VALUE", value)
    try:
        match usual:
            case bool():
                return given.getbool("VALUE")
            case int() | float():
                return _amount(given.getfloat("VALUE"))
            case dict():
                return given.getdict("VALUE")
    except (TypeError, ValueError):
        raise ThemecrawlError(f"{name} cannot be {value!r}. Its usual value is {usual!r}.") from None
    return value


def _amount(number: float) -> float:
    if not (isfinite(number) and number >= 0):
        raise ValueError(number)
    return number


def _user_agent(chosen: Mapping[str, object]) -> str:
    """Our name and version, with the user's own name before it and a contact address behind."""
    own, contact = str(chosen.get("USER_AGENT") or ""), chosen.get("CONTACT")
    if _ANOTHERS_NAME.search(own):
        raise ThemecrawlError("themecrawl does not pose as a browser or another crawler. Name your own project.")
    return " ".join(f"{own} {AGENT}/{version(AGENT)} {f'(+{contact})' if contact else ''}".split())
