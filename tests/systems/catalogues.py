"""Reads a catalogue to its end, as a crawl does."""

from concurrent.futures import ThreadPoolExecutor

from themecrawl import load_registry
from themecrawl.ingest.assembly.articles import read_page, whole
from themecrawl.ingest.labels import join_label
from themecrawl.ingest.systems.made_pages import is_made
from themecrawl.spiders.crawl.plan import Access
from themecrawl.spiders.crawl.systems.catalogue import Scope
from themecrawl.spiders.crawl.systems.opening import open_catalogue, system_themes
from themecrawl.spiders.crawl.workers import Workers
from themecrawl.spiders.running import run_with_fetcher


class Result:
    def __init__(self, catalogue, batches):
        self.catalogue = catalogue
        self.batches = batches
        self.posts = [post for batch in batches for post in batch.posts]
        self.withdrawn = {url for batch in batches for url in batch.withdrawn}
        self.doubt = batches[-1].doubt if batches else None
        self.made = [
            post for post in self.posts if post.page and is_made(post.page.body) and post.url not in self.withdrawn
        ]


def listed(url, *, known=(), theme_url=None, opener=open_catalogue, registry=None, **scope):
    async def unknown(urls):
        return set(urls) - set(known)

    async def job(fetcher):
        first = await fetcher.fetch(url, local=True)
        catalogue = await opener(fetcher, Workers(pool), registry or load_registry(), first)
        if catalogue is None:
            return None
        theme = await catalogue.theme_at(theme_url) if theme_url else None
        if theme_url and not theme:
            return None
        return Result(catalogue, [batch async for batch in catalogue.batches(Scope(theme=theme, **scope), unknown)])

    with ThreadPoolExecutor(1) as pool:
        return run_with_fetcher(Access(0), job, is_mining=True)


def themes(url, registry=None):
    async def job(fetcher):
        return await system_themes(fetcher, registry or load_registry(), await fetcher.fetch(url, local=True))

    return run_with_fetcher(Access(0), job)


def label_of(theme):
    return join_label((*theme.parents, theme.name))


def article_of(post):
    return whole([read_page(page, load_registry()) for page in (post.page, *post.later_pages)])
