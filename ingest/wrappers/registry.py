"""Holds the plugins, and finds the wrapper that is in charge of a page."""

import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cached_property, lru_cache
from urllib.parse import unquote, urlsplit

from w3lib.url import safe_url_string

from themecrawl.ingest.addresses import is_web, site_of
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.systems.base import System
from themecrawl.ingest.wrappers.base import (
    ARTICLE_SELECTORS,
    INDEX_SELECTORS,
    LISTING_SELECTORS,
    Wrapper,
    as_tuple,
    declared,
)
from themecrawl.ingest.wrappers.loading import (
    LoadFailure,
    Plugin,
    PluginFile,
    PluginOrigin,
    SystemPlugin,
    plugins_in,
    run,
)
from themecrawl.ingest.wrappers.reading import Reading, read
from themecrawl.ingest.wrappers.rules import rule_wrapper

_PRECEDENCE = list(PluginOrigin)


class Registry:
    """Wrappers by site, and publishing systems. It can be sent to other processes, where it is unpacked once."""

    def __init__(
        self,
        wrappers: Iterable[type[Wrapper] | type[System] | Plugin | SystemPlugin] = (),
        files: Iterable[PluginFile] = (),
        rules: Mapping[str, str] | None = None,
        failures: Iterable[LoadFailure] = (),
    ) -> None:
        self._classes = [entry if isinstance(entry, Plugin | SystemPlugin) else _given(entry) for entry in wrappers]
        self._files: list[PluginFile] = []
        self.rules = rules or {}
        self.failures = list(failures)
        loaded = [*self._classes, *(plugin for file in files for plugin in self._load(file))]
        self.plugins = [plugin for plugin in loaded if isinstance(plugin, Plugin)]
        systems = (plugin for plugin in loaded if isinstance(plugin, SystemPlugin))
        self.systems = sorted(systems, key=lambda plugin: _PRECEDENCE.index(plugin.origin))
        self._by_site: dict[str, list[Plugin]] = defaultdict(list)
        for plugin in self.plugins:
            for domain in as_tuple(plugin.wrapper.domains):
                for site in _spellings(domain):
                    self._by_site[site].append(plugin)

    def read_article(self, page: Page) -> Reading:
        return self.read(page, ARTICLE_SELECTORS)

    def read_listing(self, page: Page) -> Reading:
        return self.read(page, LISTING_SELECTORS)

    def read_index(self, page: Page) -> Reading:
        return self.read(page, INDEX_SELECTORS)

    def theme_index(self, site: str) -> str | None:
        """The address of a site's theme index, if a plugin knows it. The site is a host, or a name like "spiegel"."""
        named = (known for known in self._by_site if known.partition(".")[0] == site.lower())
        address = address_of(next(named, site))
        plugins = sorted(self._serving(address), key=lambda plugin: _rank(plugin, address))
        return next((plugin.wrapper.theme_index for plugin in plugins if plugin.wrapper.theme_index), None)

    def plugins_for(self, url: str) -> list[Plugin]:
        """The plugins that serve an address, in the order in which they are tried."""
        serving = [plugin for plugin in self._serving(url) if _path_length(plugin, url) is not None]
        if not serving and self.rules and (wrapper := rule_wrapper(self.rules, url)):
            return [Plugin(wrapper, PluginOrigin.RULES)]
        return sorted(serving, key=lambda plugin: _rank(plugin, url))

    def read(self, page: Page, names: Sequence[str]) -> Reading:
        """Apply the named selectors of the version that fits the page best."""
        if not self._by_site and not self.rules:
            return Reading()
        relevant = (*names, "strip") if "paragraphs" in names else names
        plugins = [plugin for plugin in self.plugins_for(page.url) if declared(plugin.wrapper, relevant)]
        readings = []
        for plugin in plugins:
            if plugin.origin is not plugins[0].origin:
                break
            readings.append(reading := read(plugin.wrapper(), page, names))
            if not reading.unmatched and (reading.sources or reading.stripped):
                break
        return max(readings, key=_fit, default=Reading())

    def _serving(self, url: str) -> Iterator[Plugin]:
        site = site_of(url)
        for host in dict.fromkeys((site, site.rpartition(":")[0] or site)):
            while host:
                yield from self._by_site.get(host, ())
                host = host.partition(".")[2]

    def _load(self, file: PluginFile) -> list[Plugin | SystemPlugin]:
        try:
            plugins = plugins_in(run(file), PluginOrigin.FOLDER, file.path)
        except (Exception, SystemExit) as error:
            self.failures.append(LoadFailure.of(file.path, error))
            return []
        self._files.append(file)
        return plugins

    @cached_property
    def _parcel(self) -> bytes:
        import cloudpickle

        try:
            # cloudpickle sends a notebook's class by value, as a worker could not import it.
            return zlib.compress(cloudpickle.dumps((self._classes, self._files, self.rules)), 1)
        except Exception as error:
            advice = "Put it in a file, and name the file's folder with --plugins."
            raise ThemecrawlError(f"A wrapper cannot be sent to the workers: {error}. {advice}") from error

    def __reduce__(self) -> tuple[Callable[[bytes], "Registry"], tuple[bytes]]:
        return _unpacked, (self._parcel,)


def address_of(site: str) -> str:
    """A web address for what may be a bare host."""
    return site if is_web(site) else f"https://{site}"


def _spellings(domain: str) -> set[str]:
    """A crawl meets münchen.de as xn--mnchen-3ya.de."""
    url = address_of(domain)
    return {site_of(url), site_of(safe_url_string(url))} if is_web(url) else set()


@lru_cache(maxsize=4)
def _unpacked(parcel: bytes) -> Registry:
    import cloudpickle

    registry = Registry(*cloudpickle.loads(zlib.decompress(parcel)))
    if registry.failures:
        raise ThemecrawlError(f"On a worker: {registry.failures[0]}. Install there what the plugin needs.")
    return registry


def _given(plugin: type[Wrapper] | type[System]) -> Plugin | SystemPlugin:
    try:
        return plugins_in([plugin])[0]
    except (TypeError, ValueError) as error:
        raise ThemecrawlError(f"This plugin cannot be used: {error}.") from None


def _path_length(plugin: Plugin, url: str) -> int | None:
    path = unquote(urlsplit(url).path) + "/"
    prefixes = map(unquote, as_tuple(plugin.wrapper.paths) or ("",))
    return max((len(prefix) for prefix in prefixes if path.startswith(prefix)), default=None)


def _rank(plugin: Plugin, url: str) -> tuple[int, int, int]:
    """The user's before ours, a part of a site before the whole, and the newest layout first."""
    newness = (plugin.wrapper.until or date.max).toordinal()
    return _PRECEDENCE.index(plugin.origin), -(_path_length(plugin, url) or 0), -newness


def _fit(reading: Reading) -> tuple[bool, int, int]:
    """How well a version fits the page. Among equals, the first that was tried wins."""
    has_core = bool(reading.content or reading.article_urls or reading.themes)
    return has_core, -len(reading.unmatched) * has_core, len(reading.sources)
