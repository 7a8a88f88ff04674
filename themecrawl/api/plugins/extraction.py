"""Extracts articles and listings, and stores nothing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import NotAnArticle, Refusal, ThemecrawlError
from themecrawl.ingest.extraction.article import read_article
from themecrawl.ingest.extraction.listings.reading import read_listing
from themecrawl.ingest.extraction.metadata.reading import read_metadata
from themecrawl.ingest.extraction.page import MAX_SIZE, Page
from themecrawl.ingest.formats.files import reading
from themecrawl.ingest.records import Article, Listing, RawPage
from themecrawl.ingest.workers.progress import OnProgress, unwatched
from themecrawl.ingest.wrappers.registry import Registry
from themecrawl.plugins.loading import Plugins, load_registry


@dataclass(frozen=True, slots=True)
class Extraction:
    """What became of one file or address. It has an article, a refusal or an error."""

    source: str
    article: Article | None = None
    refusal: Refusal | None = None
    error: str | None = None
    """Why it could not be read or fetched."""


def extract_article(html: bytes | str, url: str = "", plugins: Plugins = True) -> Article:
    """The article on one page. Raises `NotAnArticle`, with the reason, if there is none.

    `plugins` is True for the built-in and installed wrappers, False for none, or a list of your own.
    """
    return read_article(Page(html, url), load_registry(plugins))


def extract_listing(html: bytes | str, url: str = "", plugins: Plugins = True) -> Listing:
    """The theme, members and next page of a theme page. An empty page gives an empty listing."""
    return read_listing(Page(html, url), load_registry(plugins))


def extract(
    sources: str | Path | Iterable[str | Path],
    *,
    url: str = "",
    plugins: Plugins = True,
    folder: Path | str | None = None,
    rules: Path | str | None = None,
    on_progress: OnProgress = unwatched,
) -> Iterator[Extraction]:
    """The outcome for each saved page, gzipped or not, and each web address, in order.

    `url` is the address that the files came from. Without it, each file's own canonical address chooses its plugin.
    `folder` holds your own wrappers, and `rules` is a checkout of ftr-site-config.
    """
    if url and not is_web(url):
        raise ThemecrawlError(f"{url} is not a web address. Give --url as https://news.example/story.")
    names = [str(source) for source in ([sources] if isinstance(sources, str | Path) else sources)]
    return _extractions(names, url, load_registry(plugins, folder, rules), on_progress)


def _extractions(sources: Sequence[str], url: str, registry: Registry, on_progress: OnProgress) -> Iterator[Extraction]:
    fetched = _fetched([source for source in sources if is_web(source)])
    for done, source in enumerate(sources, 1):
        try:
            page = _received(fetched[source]) if source in fetched else _saved(Path(source), url)
            outcome = Extraction(source, read_article(page, registry))
        except NotAnArticle as refused:
            outcome = Extraction(source, refusal=refused.reason)
        except (ThemecrawlError, OSError) as error:
            outcome = Extraction(source, error=str(error))
        on_progress(done, len(sources))
        yield outcome


def _fetched(urls: Sequence[str]) -> dict[str, RawPage | ThemecrawlError]:
    if not urls:
        return {}
    from themecrawl.spiders.fetching import fetch_pages

    distinct = list(dict.fromkeys(urls))
    return dict(zip(distinct, fetch_pages(distinct), strict=True))


def _received(response: RawPage | ThemecrawlError) -> Page:
    if isinstance(response, ThemecrawlError):
        raise response
    return Page(response.body, response.url, response.content_type)


def _saved(path: Path, url: str) -> Page:
    with reading(path) as file:
        page = Page(file.read(MAX_SIZE + 1), url)
    own = None if url else read_metadata(page).canonical_url
    return Page(page.markup, own) if own else page
