"""One crawl from its plan to its tally. Sites go side by side: on each, first the listings, then the articles."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.labels import fold
from themecrawl.ingest.library.crawls import frontier
from themecrawl.ingest.library.packing import Link
from themecrawl.spiders.crawl.articles.queue import ArticleQueue
from themecrawl.spiders.crawl.articles.tasks import ArticleTask
from themecrawl.spiders.crawl.belief.mending import mark_suspects
from themecrawl.spiders.crawl.context import Context
from themecrawl.spiders.crawl.discovery import discover_themes
from themecrawl.spiders.crawl.matching import matching_themes, theme_pattern
from themecrawl.spiders.crawl.plan import Plan, SiteSource, ThemeSource
from themecrawl.spiders.crawl.scripted.paging import ScriptedPaging
from themecrawl.spiders.crawl.sites.background import fetch_background
from themecrawl.spiders.crawl.sites.themes import read_themes
from themecrawl.spiders.crawl.sites.visit import SiteVisit
from themecrawl.spiders.crawl.sites.whole import read_whole_site
from themecrawl.spiders.download.failures import Failure

SITE_REMOVED = "site removed"


async def run_crawl(
    context: Context, queue: ArticleQueue, plan: Plan, until_idle: Callable[[], Awaitable[None]]
) -> None:
    """Fill the library, and the context's tally. `until_idle` returns once no item is with the pipelines."""
    for source in (*plan.themes, *(site.limits for site in plan.sites)):
        if source.delay is not None:
            context.fetcher.set_delay(source.url, source.delay)
    scripted = ScriptedPaging(context.fetcher, context.workers, context.settings.registry, context.browser)
    visits = {SiteVisit(site, context, queue, scripted, plan.lists_only): part for site, part in plan.by_site().items()}
    try:
        async with asyncio.TaskGroup() as background:
            writing = background.create_task(queue.store.writer.flow())
            async with asyncio.TaskGroup() as sites:
                for visit, part in visits.items():
                    sites.create_task(_crawl_site(visit, part))
            await until_idle()
            queue.store.note_dropped()
            await queue.store.writer.flush()
            writing.cancel()
    except asyncio.CancelledError:
        await queue.store.writer.flush()
        raise
    finally:
        context.tally.themes = [record.report() for visit in visits for record in visit.records]
    for visit in visits:
        await context.write(visit.close)
        if plan.lists_only:
            context.tally.members += [tuple(record.members.values()) for record in visit.records]


async def _crawl_site(visit: SiteVisit, plan: Plan) -> None:
    context = visit.context
    sources = [*plan.themes, *(site.limits for site in plan.sites)]
    if visit.site in await context.read(frontier.removed_site_names):
        visit.note_unread(Failure(source.url, SITE_REMOVED) for source in sources)
        plan = replace(plan, themes=(), sites=(), background=0)
    await context.database.run(mark_suspects, context.library, visit.site)

    themes = list(plan.themes)
    for site in plan.sites:
        if site.match:
            themes += await _matching_themes(visit, site)
    distinct = {(address_key(theme.url), fold(theme.label or "")): theme for theme in themes}
    await read_themes(visit, list(distinct.values()))
    for site in plan.sites:
        if not site.match:
            await read_whole_site(visit, site.limits)
    if plan.articles:
        found = await context.write(
            frontier.enlist, [Link.to(url) for url in plan.articles], plan.articles_may_be_local
        )
        visit.backlog.add(ArticleTask(replace(address, local=plan.articles_may_be_local)) for address in found)
    await visit.fetch_backlog()

    if plan.background and themes and not visit.lists_only:
        await visit.queue.store.settle()
        await context.write(visit.close)
        await fetch_background(visit, themes[0], plan.background)
    elif plan.background and any(not site.match for site in plan.sites):
        context.on_notice(f"{visit.site}: its articles without a theme are crawled anyway, and serve as background.")
    context.fetcher.forget(visit.site)


async def _matching_themes(visit: SiteVisit, site: SiteSource) -> list[ThemeSource]:
    context = visit.context
    is_wanted = theme_pattern(site.match).search
    try:
        found = await discover_themes(
            context.fetcher.keeping(), context.settings.registry, site.name, is_wanted=is_wanted
        )
        themes = matching_themes(found, site.name, site.match)
    except ThemecrawlError as error:
        visit.note_unread([error if isinstance(error, Failure) else Failure(site.url, str(error).rstrip("."))])
        return []
    visit.note_unread(found.failures)
    return [_within(site.limits, ThemeSource.of(theme, found.is_local)) for theme in themes]


def _within(limits: ThemeSource, theme: ThemeSource) -> ThemeSource:
    return replace(theme, label=limits.label or theme.label, depth=limits.depth, since=limits.since, until=limits.until)
