"""Takes posts from a site's API or feed, a batch at a time, with the themes that it states for them."""

from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from datetime import UTC, date, datetime
from functools import partial
from math import ceil

from themecrawl.ingest.library.crawls import Transaction, members
from themecrawl.ingest.library.crawls.frontier import Address
from themecrawl.ingest.library.crawls.own_links import link_key
from themecrawl.ingest.library.packing import Link
from themecrawl.ingest.library.storing import Origin
from themecrawl.ingest.records import Theme
from themecrawl.spiders.crawl.articles.tasks import ArticleTask
from themecrawl.spiders.crawl.listings.loading import keep_pages, may_take_texts, wanted_urls
from themecrawl.spiders.crawl.listings.record import ListingRecord
from themecrawl.spiders.crawl.sites.site_themes import SiteThemeRecords
from themecrawl.spiders.crawl.sites.visit import SiteVisit
from themecrawl.spiders.crawl.systems.catalogue import Catalogue, ListedPost, PostBatch, Scope
from themecrawl.spiders.download.failures import Declined, Failure

_POSTS_A_REQUEST = 15
"""With the pages that are sampled."""


async def read_theme_catalogue(visit: SiteVisit, record: ListingRecord, api: Catalogue, theme: Theme) -> bool:
    """False if the API has failed on the way."""
    began = datetime.now(UTC)
    try:
        async for batch, addresses in _batches(visit, record, api, theme):
            await _fetch(visit, record, batch, addresses)
    except Failure as failure:
        visit.context.on_notice(f"{visit.site}: the {api.name} has failed ({failure.reason}). Reading the pages.")
        return False
    await visit.context.write(record.cover, record.source, date.today(), _synced(record, began))
    return True


async def read_site_catalogue(
    visit: SiteVisit, record: ListingRecord, themes: SiteThemeRecords, catalogue: Catalogue
) -> bool:
    """False if the catalogue has failed on the way."""
    began = datetime.now(UTC)
    try:
        async for batch, addresses in _batches(visit, record, catalogue, None):
            await themes.add([theme for post in batch.posts for theme in post.themes])
            await visit.context.write(_note_themes, themes, batch.posts, addresses)
            await _fetch(visit, record, batch, addresses)
    except Failure as failure:
        visit.context.on_notice(f"{visit.site}: the {catalogue.name} has failed ({failure.reason}). Reading the pages.")
        return False
    await visit.context.write(themes.cover, themes.all())
    await visit.context.write(record.cover, record.source, date.today(), _synced(record, began))
    return True


async def _batches(
    visit: SiteVisit, record: ListingRecord, catalogue: Catalogue, theme: Theme | None
) -> AsyncIterator[tuple[PostBatch, dict[str, Address]]]:
    context = visit.context
    source = record.source
    changed_after = None if context.settings.retry or context.settings.recheck else _last_reading(record)
    take_texts = not visit.lists_only and await may_take_texts(context, source.url)
    scope = Scope(source.since, source.until, changed_after, theme, take_texts)
    has_doubted = False
    async for batch in catalogue.batches(scope, partial(wanted_urls, context)):
        if batch.total and not changed_after:
            _estimate(visit, catalogue, batch.total, is_by_pages=bool(batch.doubt) or not take_texts)
        if batch.doubt and not has_doubted:
            has_doubted = True
            context.on_notice(f"{visit.site}: fetching each article's page, because {batch.doubt}.")
        links = [Link.to(post.url, post.day, post.title) for post in batch.posts]
        found, _ = await context.write(record.note, links, visit.local, Origin.API)
        record.pages += 1
        by_identity = dict(zip(dict.fromkeys(link.identity for link in links), found, strict=True))
        yield batch, {post.url: by_identity[link.identity] for post, link in zip(batch.posts, links, strict=True)}


async def _fetch(visit: SiteVisit, record: ListingRecord, batch: PostBatch, addresses: dict[str, Address]) -> None:
    if visit.lists_only:
        return
    queue = visit.queue
    posts = {addresses[post.url].id: post for post in batch.posts}
    due = queue.due(ArticleTask(addresses[post.url], (record.source,), themes=post.themes) for post in posts.values())
    tasks = []
    for task in due:
        post = posts[task.address.id]
        if post.refusal:
            queue.store.note_failure(task, Declined(post.url, post.refusal))
        else:
            keep_pages(visit.context, [post], visit.local)
            tasks.append(task)
    await queue.fetch(tasks)
    await visit.withdraw(batch.withdrawn, record.source)


def _note_themes(
    connection: Transaction, themes: SiteThemeRecords, posts: Sequence[ListedPost], addresses: dict[str, Address]
) -> None:
    """The catalogue states a post's themes in full, so one that it no longer states is taken back."""
    stated: dict[str, dict[int, Address]] = defaultdict(dict)
    for post in posts:
        for theme in post.themes:
            stated[link_key(theme.url)][addresses[post.url].id] = addresses[post.url]
    earlier = members.listings_naming(connection, {address.id for address in addresses.values()}, Origin.API)
    for key, record in themes.records.items():
        if stated.get(key) and record.is_filed:
            record.note_addresses(connection, list(stated[key].values()), Origin.API)
        gone = [number for number, named in earlier.items() if record.begun.id in named and number not in stated[key]]
        members.drop_members(connection, record.begun.id, gone)


def _last_reading(record: ListingRecord) -> datetime | None:
    """When the catalogue was last read in full, if that reading reached as far back as this one is to."""
    state = record.begun
    since = record.source.since
    reaches_back = state.exhausted or bool(since and state.covered_from and state.covered_from <= since)
    return state.synced if reaches_back else None


def _synced(record: ListingRecord, began: datetime) -> datetime | None:
    """A reading that stopped short of today has not seen all that was there at its time."""
    state = record.begun
    has_skipped_changes = state.synced is not None and state.exhausted and record.source.since is not None
    if (record.source.until or date.max) < date.today() or has_skipped_changes:
        return state.synced
    return began


def _estimate(visit: SiteVisit, catalogue: Catalogue, total: int, is_by_pages: bool) -> None:
    if is_by_pages:
        visit.estimate(total, total)
    else:
        otherwise = f" If the pages turn out to differ from the {catalogue.name}, each article takes a request."
        visit.estimate(total, ceil(total / _POSTS_A_REQUEST), otherwise)
