"""Scrapy's settings: safe and polite by default. Each of the user's either works, or is refused by its name."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from importlib.metadata import version
from math import isfinite
from urllib.parse import urlsplit

from scrapy.settings import BaseSettings, Settings, default_settings

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.reservations import AGENT
from themecrawl.spiders.crawl.plan import Access
from themecrawl.spiders.download.downloads import MAX_URL_LENGTH
from themecrawl.spiders.download.failures import Interrupted

_SCRAPYS = "scrapy.downloadermiddlewares"
_OURS = "themecrawl.spiders.download"
_SITEMAP_SIZE = 50 * 2**20

_DEFAULTS: dict[str, object] = {
    "CONCURRENT_REQUESTS": 256,
    "CONTACT": None,
    "DEFAULT_REQUEST_HEADERS": {"Accept": "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"},
    "DOWNLOAD_MAXSIZE": 16 * 2**20,  # Scrapy applies it to the decompressed body as well.
    "DOWNLOAD_TIMEOUT": 60,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "METAREFRESH_MAXDELAY": 15,  # A page that waits longer is one to be read.
    "PROXY": None,
    "REDIRECT_MAX_TIMES": 10,
    "RESPONSE_MAX_ACTIVE_SIZE": 0,  # The crawl bounds the pages under way itself.
    "RETRY_EXCEPTIONS": [Interrupted],
    "RETRY_GIVE_UP_LOG_LEVEL": "INFO",
    "RETRY_TIMES": 2,
    "URLLENGTH_LIMIT": MAX_URL_LENGTH,
}

_FIXED: dict[str, object] = {
    "COOKIES_ENABLED": False,
    "DOWNLOAD_FAIL_ON_DATALOSS": True,
    "HTTPCACHE_ENABLED": False,  # A cached theme page would pass for today's.
    "JOBDIR": None,
    "REDIRECT_ENABLED": True,
    "REFERRER_POLICY": "no-referrer",
    "REMOTE_CONTROL_ENABLED": False,
    "ROBOTSTXT_OBEY": True,
    "ROBOTSTXT_USER_AGENT": AGENT,
    "TELNETCONSOLE_ENABLED": False,
}

# These belong to parts of Scrapy that we replace or leave out: setting one would silently do nothing.
_UNUSED = re.compile(
    "CONCURRENT_CONNECTIONS|CONCURRENT_REQUESTS_PER_IP|CONNECTION_|COOKIES_|DEPTH_LIMIT|DEPTH_PRIORITY|DNS|DOWNLOADER_CLIENT"
    "|DOWNLOAD_(BIND|HANDLERS|TLS|WARNSIZE)|DOWNLOADER_MIDDLEWARES_BASE|FTP_|HTTP2_|HTTPCACHE_|HTTPERROR_|HTTPX_|JOBDIR_"
    "|REFERRER_POLICIES|REMOTE_CONTROL_|ROBOTSTXT_|TELNETCONSOLE_|TWISTED_DNS|UPLOAD_"
)
_ANOTHERS_NAME = re.compile(
    r"mozilla/|(google|bing|apple|duckduck|yandex|gpt|claude|cc|twitter)-?bot|baidu|slurp", re.IGNORECASE
)
_PROXY_SCHEMES = ("http", "https", "socks4", "socks4a", "socks5", "socks5h")

_REPLACED_MIDDLEWARES: dict[str, int | None] = {
    f"{_OURS}.middlewares.PrefetchedMiddleware": 0,
    f"{_SCRAPYS}.robotstxt.RobotsTxtMiddleware": None,
    f"{_OURS}.manners.MannersMiddleware": 100,
    f"{_SCRAPYS}.redirect.MetaRefreshMiddleware": None,
    f"{_OURS}.middlewares.QuickMetaRefreshMiddleware": 580,
    f"{_SCRAPYS}.cookies.CookiesMiddleware": None,
    f"{_OURS}.middlewares.IdentityMiddleware": 700,
    f"{_SCRAPYS}.httpcache.HttpCacheMiddleware": None,
}
# They are always off, and Scrapy would still import them, with a web server.
_UNUSED_EXTENSIONS = ("scrapy.extensions.remote_control.RemoteControl", "scrapy.extensions.telnet.TelnetConsole")


def configure(settings: BaseSettings, access: Access, is_mining: bool) -> None:
    """Complete the user's settings with ours. A crawl that `is_mining` collects text, and reads reservations."""
    chosen = {str(name): settings[name] for name in settings if settings.getpriority(name)}
    for name, value in chosen.items():
        _refuse_unusable(name, value)
    settings.setdict(_DEFAULTS, priority="default")
    handler = f"{_OURS}.replay.ReplayHandler" if access.replay else f"{_OURS}.handler.NetworkHandler"
    no_handlers = dict.fromkeys([*default_settings.DOWNLOAD_HANDLERS_BASE, "ftps"])
    ours = {
        "DOWNLOAD_HANDLERS": no_handlers | {"http": handler, "https": handler},
        "DOWNLOADER_MIDDLEWARES_BASE": default_settings.DOWNLOADER_MIDDLEWARES_BASE | _REPLACED_MIDDLEWARES,
        "EXTENSIONS_BASE": settings.getdict("EXTENSIONS_BASE") | dict.fromkeys(_UNUSED_EXTENSIONS),
        "SITEMAP_MAXSIZE": chosen.get("DOWNLOAD_MAXSIZE", _SITEMAP_SIZE),
        "THEMECRAWL_COOKIES": access.cookies and str(access.cookies),
        "THEMECRAWL_DELAY": access.delay,
        "THEMECRAWL_MINES": is_mining,
        "THEMECRAWL_REPLAY": [str(path) for path in access.replay],
        "USER_AGENT": _user_agent(chosen),
    }
    settings.setdict(_FIXED | ours, priority="cmdline")
    _check_values(settings)


def typed_settings(typed: Mapping[str, object]) -> Settings:
    """The settings for a crawl that we start ourselves, from what was given to --set or in Python."""
    chosen = {name.upper(): _parsed(name.upper(), value) for name, value in typed.items()}
    # Without Twisted's reactor, which cannot restart, one process can crawl any number of times.
    if chosen.setdefault("TWISTED_REACTOR_ENABLED", False):
        raise ThemecrawlError("TWISTED_REACTOR_ENABLED cannot be changed here. Run ThemeSpider with `scrapy crawl`.")
    return Settings(chosen)


def _refuse_unusable(name: str, value: object) -> None:
    if name in _FIXED:
        fixed = _FIXED[name]
        given = BaseSettings({name: value}).getbool(name) if isinstance(fixed, bool) else value
        is_usable = given == fixed
    else:
        is_usable = not (hasattr(default_settings, name) or name.endswith("_PER_IP")) or not _UNUSED.match(name)
    if not is_usable:
        raise ThemecrawlError(f"{name} cannot be changed. The manual's page on Scrapy lists the settings that cannot.")


def _check_values(settings: BaseSettings) -> None:
    proxy = settings.get("PROXY")
    if proxy and not _is_proxy(str(proxy)):
        raise ThemecrawlError("PROXY must look like http://host:3128 or socks5h://host:1080.")
    if settings.getint("REDIRECT_MAX_TIMES") < 5:
        raise ThemecrawlError("REDIRECT_MAX_TIMES must be 5 or more, or a robots.txt that has moved could be missed.")
    if settings.getint("CONCURRENT_REQUESTS_PER_DOMAIN") < 1:
        raise ThemecrawlError("CONCURRENT_REQUESTS_PER_DOMAIN must be 1 or more.")
    if "USER-AGENT" in map(str.upper, settings.getdict("DEFAULT_REQUEST_HEADERS")):
        raise ThemecrawlError("DEFAULT_REQUEST_HEADERS must not hold a User-Agent. Set USER_AGENT or CONTACT.")


def _is_proxy(address: str) -> bool:
    try:
        parts = urlsplit(address if "://" in address else f"http://{address}")
        return parts.scheme in _PROXY_SCHEMES and bool(parts.hostname) and bool(parts.port or "://" in address)
    except ValueError:
        return False


def _parsed(name: str, value: object) -> object:
    known = {*_DEFAULTS, *filter(str.isupper, dir(default_settings))}
    if name not in known:
        guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, known, 1))
        raise ThemecrawlError(f"There is no setting {name}.{guess}")
    usual = (_DEFAULTS | _FIXED).get(name, getattr(default_settings, name, None))
    given = BaseSettings({name: value})
    try:
        match usual:
            case bool():
                return given.getbool(name)
            case int() | float():
                return _amount(given.getfloat(name))
            case dict():
                return given.getdict(name)
    except (TypeError, ValueError):
        raise ThemecrawlError(f"{name} cannot be {value!r}. Its usual value is {usual!r}.") from None
    return value


def _amount(number: float) -> float:
    if not (isfinite(number) and number >= 0):
        raise ValueError(number)
    return number


def _user_agent(chosen: Mapping[str, object]) -> str:
    """Our name and version, with the user's own name before it and a contact address behind."""
    own = str(chosen.get("USER_AGENT") or "")
    if _ANOTHERS_NAME.search(own):
        raise ThemecrawlError("themecrawl does not pose as a browser or another crawler. Change USER_AGENT.")
    contact = f"(+{chosen['CONTACT']})" if chosen.get("CONTACT") else ""
    return " ".join(f"{own} {AGENT}/{version(AGENT)} {contact}".split())
