"""Writes a new plugin from sample pages."""

import keyword
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from urllib.parse import quote

from themecrawl.ingest.addresses import is_web, site_of
from themecrawl.ingest.errors import NotAnArticle, ThemecrawlError
from themecrawl.ingest.extraction.article import read_article
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.page import MAX_SIZE, Page
from themecrawl.ingest.formats.files import reading
from themecrawl.ingest.records import Article, RawPage
from themecrawl.ingest.wrappers.fixtures import Fixture, PageKind, Values, fixture_folder, values_of
from themecrawl.ingest.wrappers.induction.fields import induce_article, induce_listing
from themecrawl.ingest.wrappers.loading import PluginFile
from themecrawl.ingest.wrappers.registry import Registry, address_of

_HOST = re.compile(r"[^\W_][\w-]{0,62}(?:\.[\w-]{1,63}){0,8}(?::\d{1,5})?")


@dataclass(frozen=True, slots=True)
class Sample:
    source: str
    fixture: Path
    found: Values


@dataclass(frozen=True, slots=True)
class NewPlugin:
    path: Path
    selectors: dict[str, str]
    left_to_fallback: tuple[str, ...]
    samples: tuple[Sample, ...]


@dataclass(frozen=True, slots=True)
class _Source:
    name: str
    kind: PageKind
    page: Page
    live: bool
    """Its address is a real one."""


def new_plugin(
    site: str,
    folder: Path | str,
    articles: Sequence[Path | str] = (),
    listing: Path | str | None = None,
    *,
    delay: float = 1.0,
) -> NewPlugin:
    """Infer a site's selectors from samples, which are files or addresses; write the plugin and its fixtures.

    Nothing that exists is overwritten.
    """
    host = _host(site)
    path = Path(folder).expanduser() / f"{re.sub(r'[^a-z0-9]+', '_', host.encode('idna').decode())}.py"
    if taken := next((found for found in (path, fixture_folder(path)) if found.exists()), None):
        raise ThemecrawlError(f"{taken} exists already. Move it away, or name another folder with --plugins.")
    given = [(str(name), PageKind.ARTICLE) for name in ([articles] if isinstance(articles, str | Path) else articles)]
    given += [(str(listing), PageKind.LISTING)] if listing else []
    if not given:
        raise ThemecrawlError("A plugin is inferred from samples. Name two articles, each with --article URL or FILE.")
    sources = _sources(list(dict.fromkeys(given)), host, delay)
    selectors = _induced(sources)
    code = _code(host, selectors, sources)
    registry = Registry(files=[PluginFile(str(path), code.encode())])
    samples = []
    for number, source in enumerate(sources, 1):
        name = f"article-{number}" if source.kind is PageKind.ARTICLE else "listing"
        found = values_of(registry.read(source.page, source.kind.selectors), source.kind)
        fixture = Fixture(fixture_folder(path) / f"{name}.json", source.page.url, source.kind, found, source.live)
        fixture.save(source.page)
        samples.append(Sample(source.name, fixture.path, found))
    path.write_text(code, "utf-8")
    return NewPlugin(path, selectors, _left_out(selectors, sources), tuple(samples))


def _host(site: str) -> str:
    host = site_of(address_of(site))
    if not _HOST.fullmatch(host) or not (is_web(site) or _HOST.fullmatch(site.removesuffix("/"))):
        raise ThemecrawlError(f"{site} is not a site. Name its host, such as news.example.")
    try:
        host.encode("idna")
    except UnicodeError:
        raise ThemecrawlError(f"{site} is not a valid host name. Name one such as news.example.") from None
    return host


def _sources(given: Sequence[tuple[str, PageKind]], host: str, delay: float) -> list[_Source]:
    pages = _fetched([name for name, _ in given if is_web(name)], delay)
    sources = [
        _Source(name, kind, pages[name], live=True) if name in pages else _saved(Path(name), kind, host)
        for name, kind in given
    ]
    if stray := next((source for source in sources if not _is_on(host, source.page.url)), None):
        raise ThemecrawlError(f"{stray.page.url} is not on {host}. Name the site that the samples are from.")
    return sources


def _fetched(urls: Sequence[str], delay: float) -> dict[str, Page]:
    if not urls:
        return {}
    from themecrawl.spiders.fetching import fetch_pages

    pages = {}
    for url, raw in zip(urls, fetch_pages(urls, delay=delay), strict=True):
        if not isinstance(raw, RawPage):
            raise ThemecrawlError(f"{str(raw).rstrip('.')}. Save the page from a browser, and name its file.")
        pages[url] = Page(raw.body, raw.url, raw.content_type)
    return pages


def _saved(path: Path, kind: PageKind, host: str) -> _Source:
    """A file, under the address that it states, or else a made-up one."""
    if not path.is_file():
        raise ThemecrawlError(f"{path} is neither a file nor a web address. Name a saved page or its address.")
    with reading(path) as file:
        page = Page(file.read(MAX_SIZE + 1), f"https://{host}/{quote(path.name, errors='replace')}")
    stated = page.select("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
    url = next((url for link in stated if _is_on(host, url := page.absolute(str(link)) or "")), None)
    return _Source(str(path), kind, Page(page.markup, url) if url else page, live=bool(url))


def _is_on(host: str, url: str) -> bool:
    site = site_of(url) if ":" in host else site_of(url).partition(":")[0]
    return f".{site}".endswith(f".{host}")


def _induced(sources: Sequence[_Source]) -> dict[str, str]:
    selectors: dict[str, str] = {}
    for source in sources:
        if source.kind is PageKind.LISTING:
            if not (listing := read_listing(source.page)).article_urls:
                raise ThemecrawlError(f"{source.name} lists no articles. Name a theme page with --listing.")
            selectors |= induce_listing(source.page, listing)
    if examples := [(source.page, _article(source)) for source in sources if source.kind is PageKind.ARTICLE]:
        selectors |= induce_article(examples)
    return selectors


def _article(source: _Source) -> Article:
    try:
        return read_article(source.page)
    except NotAnArticle as refusal:
        raise ThemecrawlError(f"{source.name} is not an article: {refusal.reason}. Name another sample.") from None


def _left_out(selectors: Mapping[str, str], sources: Sequence[_Source]) -> tuple[str, ...]:
    kinds = [kind for kind in PageKind if any(source.kind is kind for source in sources)]
    return tuple(name for kind in kinds for name in kind.selectors if name not in selectors)


def _code(host: str, selectors: Mapping[str, str], sources: Sequence[_Source]) -> str:
    """Whatever comes from a page is written as a string literal."""
    name = "".join(map(str.capitalize, re.findall(r"[a-z0-9]+", host)))
    if not name.isidentifier() or keyword.iskeyword(name) or name == "Wrapper":
        name = f"Site{name}"
    today = f"{date.today():%Y-%m}"
    # A file's age is unknown, so only a fetched page dates the check.
    when = today if all(is_web(source.name) for source in sources) else "undated"
    lines = [
        f'"""Inferred from samples, {today}."""',
        "",
        f"domains = ({_literal(host)},)",
        f"checked = {{{_literal(when)}: {_literal(' '.join(name for name in selectors if name != 'strip'))}}}",
        "",
        *(f"{name} = {_literal(selector)}" for name, selector in selectors.items()),
    ]
    if left_out := _left_out(selectors, sources):
        lines.append(f"# Left to the fallback: {', '.join(left_out)}.")
    body = "".join(f"    {line}".rstrip() + "\n" for line in lines)
    return f"from themecrawl import Wrapper\n\n\nclass {name}(Wrapper):\n{body}"


def _literal(text: str) -> str:
    literal = repr(text)
    return literal if '"' in literal or "\\" in literal else f'"{text}"'
