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
from themecrawl.ingest.wrappers.paging import Paging
from themecrawl.ingest.wrappers.registry import Registry, address_of

_HOST = re.compile(r"[^\W_][\w-]{0,62}(?:\.[\w-]{1,63}){0,8}(?::\d{1,5})?")


@dataclass(frozen=True, slots=True)
class PluginSample:
    source: str
    fixture: Path
    found: Values


@dataclass(frozen=True, slots=True)
class NewPlugin:
    path: Path
    selectors: dict[str, str]
    left_to_fallback: tuple[str, ...]
    samples: tuple[PluginSample, ...]
    paging: Paging | None = None
    paging_note: str = ""
    """Why a theme page without a link to the next has no `paging`."""


@dataclass(frozen=True, slots=True)
class _Source:
    name: str
    kind: PageKind
    page: Page
    live: bool
    """Its address is a real one."""
    paging: Paging | None = None
    paging_note: str = ""


def new_plugin(
    site: str,
    folder: Path | str,
    articles: Sequence[Path | str] = (),
    listing: Path | str | None = None,
    *,
    delay: float = 1.0,
    browser: bool = True,
) -> NewPlugin:
    """Infer a site's selectors from samples, which are files or addresses; write the plugin and its fixtures.

    A theme that loads more by script is watched in the browser, and its request is declared. Nothing is overwritten.
    """
    host = _host(site)
    path = Path(folder).expanduser() / f"{re.sub(r'[^a-z0-9]+', '_', host.encode('idna').decode())}.py"
    for target in (path, fixture_folder(path)):
        if target.exists():
            raise ThemecrawlError(f"{target} exists already. Move it away, or name another folder with --plugins.")
    names = [articles] if isinstance(articles, str | Path) else articles
    if not names and not listing:
        raise ThemecrawlError("A plugin is inferred from samples. Name two articles, each with --article URL or FILE.")
    sources = _article_sources(list(dict.fromkeys(map(str, names))), host, delay)
    if listing:
        sources.append(_listing_source(str(listing), host, delay, browser))
    for source in sources:
        if not _is_on(host, source.page.url):
            raise ThemecrawlError(f"{source.page.url} is not on {host}. Name the site that the samples are from.")
    selectors = _induced(sources)
    code = _code(host, selectors, sources)
    registry = Registry(files=[PluginFile(str(path), code.encode())])
    samples = []
    for number, source in enumerate(sources, 1):
        name = f"article-{number}" if source.kind is PageKind.ARTICLE else "listing"
        found = values_of(registry.read(source.page, source.kind.selectors), source.kind)
        fixture = Fixture(fixture_folder(path) / f"{name}.json", source.page.url, source.kind, found, source.live)
        fixture.save(source.page)
        samples.append(PluginSample(source.name, fixture.path, found))
    path.write_text(code, "utf-8")
    last = sources[-1]
    return NewPlugin(path, selectors, _left_out(selectors, sources), tuple(samples), last.paging, last.paging_note)


def _host(site: str) -> str:
    host = site_of(address_of(site))
    if not _HOST.fullmatch(host) or not (is_web(site) or _HOST.fullmatch(site.removesuffix("/"))):
        raise ThemecrawlError(f"{site} is not a site. Name its host, such as news.example.")
    try:
        host.encode("idna")
    except UnicodeError:
        raise ThemecrawlError(f"{site} is not a valid host name. Name one such as news.example.") from None
    return host


def _article_sources(names: Sequence[str], host: str, delay: float) -> list[_Source]:
    pages = _fetched([name for name in names if is_web(name)], delay)
    kind = PageKind.ARTICLE
    return [
        _Source(name, kind, pages[name], live=True) if name in pages else _saved(Path(name), kind, host)
        for name in names
    ]


def _listing_source(name: str, host: str, delay: float, browser: bool) -> _Source:
    if not is_web(name):
        return _saved(Path(name), PageKind.LISTING, host)
    from themecrawl.api.plugins.watching import watch_theme
    from themecrawl.spiders.fetching import Failure

    try:
        watched = watch_theme(name, delay, browser)
    except Failure as failure:
        raise _unfetched(failure) from None
    page = Page(watched.first.body, watched.first.url, watched.first.content_type)
    return _Source(name, PageKind.LISTING, page, live=True, paging=watched.paging, paging_note=watched.note)


def _unfetched(failure: ThemecrawlError) -> ThemecrawlError:
    return ThemecrawlError(f"{str(failure).rstrip('.')}. Save the page from a browser, and name its file.")


def _fetched(urls: Sequence[str], delay: float) -> dict[str, Page]:
    if not urls:
        return {}
    from themecrawl.spiders.fetching import fetch_pages

    pages = {}
    for url, raw in zip(urls, fetch_pages(urls, delay=delay), strict=True):
        if not isinstance(raw, RawPage):
            raise _unfetched(raw)
        pages[url] = Page(raw.body, raw.url, raw.content_type)
    return pages


def _saved(path: Path, kind: PageKind, host: str) -> _Source:
    """A file, under the address that it states, or else a made-up one."""
    if not path.is_file():
        raise ThemecrawlError(f"{path} is neither a file nor a web address. Name a saved page or its address.")
    with reading(path) as file:
        page = Page(file.read(MAX_SIZE + 1), f"https://{host}/{quote(path.name, errors='replace')}")
    stated = page.select("//link[@rel='canonical']/@href | //meta[@property='og:url']/@content")
    urls = (page.absolute(str(link)) or "" for link in stated)
    url = next((url for url in urls if _is_on(host, url)), None)
    return _Source(str(path), kind, Page(page.markup, url) if url else page, live=bool(url))


def _is_on(host: str, url: str) -> bool:
    site = site_of(url) if ":" in host else site_of(url).partition(":")[0]
    return f".{site}".endswith(f".{host}")


def _induced(sources: Sequence[_Source]) -> dict[str, str]:
    selectors: dict[str, str] = {}
    for source in sources:
        if source.kind is PageKind.LISTING:
            listing = read_listing(source.page)
            if not listing.article_urls and not source.paging:
                advice = source.paging_note or "Name a theme page with --listing."
                raise ThemecrawlError(f"{source.name} lists no articles. {advice}")
            selectors |= induce_listing(source.page, listing)
    examples = [(source.page, _article(source)) for source in sources if source.kind is PageKind.ARTICLE]
    if examples:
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
    if not name.isidentifier() or keyword.iskeyword(name) or name in ("Wrapper", "Paging"):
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
    paging = sources[-1].paging
    if paging:
        lines += [
            "paging = Paging(",
            *(f"    {name}={_literal(value)}," for name, value in paging.arguments.items()),
            ")",
        ]
    left_out = _left_out(selectors, sources)
    if left_out:
        lines.append(f"# Left to the fallback: {', '.join(left_out)}.")
    body = "".join(f"    {line}".rstrip() + "\n" for line in lines)
    imported = "Paging, Wrapper" if paging else "Wrapper"
    return f"from themecrawl import {imported}\n\n\nclass {name}(Wrapper):\n{body}"


def _literal(value: str | bool | Mapping[str, str]) -> str:
    if isinstance(value, bool):
        return str(value)
    if not isinstance(value, str):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(text)}" for key, text in value.items()) + "}"
    literal = repr(value)
    return literal if '"' in literal or "\\" in literal else f'"{value}"'
