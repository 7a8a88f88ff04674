"""The commands that fill a library from the web and keep it: crawl, themes, remove and reextract."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import themecrawl
from themecrawl.cli.crawl_summary import show_dead_links, show_previews, show_report, show_themes
from themecrawl.cli.options import (
    DEFAULT_LIBRARY,
    ClusterOption,
    CollectionOption,
    DatabaseOption,
    JsonOption,
    LabelFilter,
    LibraryOption,
    PluginsOption,
    RulesOption,
    SinceOption,
    SiteFilter,
    UntilOption,
)
from themecrawl.cli.output import hint, progress, say, show_json, show_table
from themecrawl.ingest.errors import ThemecrawlError

if TYPE_CHECKING:
    from themecrawl.spiders.crawl.options import CrawlOptions

app = typer.Typer()

_CHANGES_SHOWN = 20

DelayOption = Annotated[float | None, typer.Option(min=0, help="Seconds between requests to a site.", show_default="1")]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="A Scrapy setting, or CONTACT or PROXY.")
]
CookiesOption = Annotated[Path | None, typer.Option(metavar="FILE", help="Your own cookies.txt. It is never stored.")]
ReplayOption = Annotated[list[Path] | None, typer.Option(metavar="FILE", help="Answer from WARC, not the network.")]
MatchOption = Annotated[str | None, typer.Option(metavar="PATTERN", help="Only themes like energy|climate or energ*.")]
DryRunOption = Annotated[bool, typer.Option("--dry-run", help="Show what would happen, and store nothing.")]


@app.command()
def crawl(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[URL… | FILE | DIR]", help="Themes, feeds, sitemaps; a .txt of them; a study; a release."
        ),
    ] = None,
    label: Annotated[str | None, typer.Option(help="File the articles here, not under the theme's name.")] = None,
    depth: Annotated[
        int | None, typer.Option(min=1, help="Listing pages for each theme.", show_default="50, or all of a site")
    ] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    site: Annotated[str | None, typer.Option(help="Crawl this whole site, or its themes that --match.")] = None,
    match: MatchOption = None,
    background: Annotated[
        int, typer.Option(min=0, metavar="N", help="Also keep N articles of each site that belong to no theme.")
    ] = 0,
    bookmarks: Annotated[bool, typer.Option("--bookmarks", help="Fetch the bookmarks' pages instead.")] = False,
    delay: DelayOption = None,
    dry_run: DryRunOption = False,
    retry: Annotated[bool, typer.Option("--retry", help="Try again what was refused or given up.")] = False,
    recheck: Annotated[bool, typer.Option("--recheck", help="Fetch known articles again, for corrections.")] = False,
    browser: Annotated[bool, typer.Option(help="Read in Chromium what only scripts show.")] = True,
    purpose: Annotated[str | None, typer.Option(help='"research" sets mining reservations aside.')] = None,
    allow_private: Annotated[
        bool, typer.Option("--allow-private", help="Fetch the private addresses among bookmarks or in a release.")
    ] = False,
    cookies: CookiesOption = None,
    replay: ReplayOption = None,
    settings: SetOption = None,
    plugins: PluginsOption = None,
    rules: RulesOption = None,
    cluster: ClusterOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Store the articles of a site or of themes, labelled with their themes. Run it again to refresh or to resume."""
    sources = sources or []
    options: CrawlOptions = {"delay": delay, "settings": _settings(settings), "cookies": cookies, "replay": replay}
    options |= {"plugins": plugins, "rules": rules, "purpose": purpose, "retry": retry, "cluster": cluster}
    options |= {"recheck": recheck, "browser": browser}
    scope: dict[str, Any] = {
        "label": label,
        "depth": depth,
        "since": since,
        "until": until,
        "site": site,
        "match": match,
    }
    release = next((Path(source) for source in sources if "://" not in source and Path(source).is_dir()), None)
    if (bookmarks or release) and (dry_run or background or any(scope.values()) or len(sources) + bookmarks > 1):
        raise ThemecrawlError("Bookmarks and releases are crawled by themselves. Leave out themes and their options.")
    if dry_run:
        return show_previews(themecrawl.preview_crawl(sources, **scope, **options), as_json)
    with themecrawl.Library(library, database, create=not bookmarks) as opened:
        if bookmarks:
            with progress("Fetching") as advance:
                report = themecrawl.crawl_bookmarks(opened, allow_private=allow_private, on_progress=advance, **options)
            return show_dead_links(report, as_json)
        if release:
            return _rebuild(opened, release, as_json, allow_private=allow_private or None, **options)
        return _crawl_themes(opened, sources, as_json, background=background, **scope, **options)


def _crawl_themes(library: "themecrawl.Library", sources: list[str], as_json: bool, **options: Any) -> None:
    from themecrawl.spiders.crawl.reports import CrawlFailed

    try:
        with progress("Crawling") as advance:
            report = themecrawl.crawl(library, sources, on_progress=advance, on_notice=say, **options)
    except CrawlFailed as failure:
        show_report(failure.report, as_json)
        raise
    except KeyboardInterrupt:
        say("Stopped. Nothing is lost: the same command goes on from here.")
        raise
    show_report(report, as_json)
    hint("train")


def _rebuild(library: "themecrawl.Library", release: Path, as_json: bool, **options: Any) -> None:
    from themecrawl.cli.files import show_rebuilt

    with progress("Rebuilding") as advance:
        rebuilt = themecrawl.rebuild(library, release, on_progress=advance, **options)
    show_rebuilt(rebuilt, as_json)


@app.command()
def themes(
    site: Annotated[str, typer.Argument(metavar="SITE|URL", help="A site, or the address of its index or sitemap.")],
    match: MatchOption = None,
    study: Annotated[Path | None, typer.Option(metavar="FILE.toml", help="Write them to a new study file.")] = None,
    delay: DelayOption = None,
    cookies: CookiesOption = None,
    replay: ReplayOption = None,
    settings: SetOption = None,
    plugins: PluginsOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    as_json: JsonOption = False,
) -> None:
    """List a site's themes."""
    options: CrawlOptions = {"delay": delay, "settings": _settings(settings), "cookies": cookies, "replay": replay}
    with progress("Finding themes") as advance:
        found = themecrawl.find_themes(site, match, study=study, on_progress=advance, **options | {"plugins": plugins})
    show_themes(found, as_json)
    if study:
        say(f"They are written to {study}.")
    hint(f"crawl {study}" if study else f"crawl --site {site}" + (f" --match {shlex.quote(match)}" if match else ""))


@app.command()
def remove(
    urls: Annotated[list[str] | None, typer.Argument(metavar="[URL…]", help="The articles' addresses.")] = None,
    sites: Annotated[list[str] | None, typer.Option("--site", help="Everything from this host.")] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Let later crawls fetch them again.")] = False,
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Delete articles, bookmarks or whole sites, with their pages and XML files. Later crawls leave them out."""
    with themecrawl.Library(library, database, create=False) as opened:
        removal = themecrawl.remove(opened, urls or (), sites=sites or (), collection=collection, undo=undo)
    if as_json:
        show_json(removal)
    if undo:
        return say("Later crawls may fetch them again.")
    for name in removal.unknown:
        say(f"The library holds nothing from {name}.")
    is_articles = removal.collection == "articles"
    say(f"{removal.deleted:,} deleted. Later {'crawls' if is_articles else 'imports'} leave out all that you named.")
    if not removal.deleted:
        raise typer.Exit(1)
    return hint("train") if is_articles else None


@app.command()
def reextract(
    labels: LabelFilter = None,
    sites: SiteFilter = None,
    dry_run: DryRunOption = False,
    plugins: PluginsOption = None,
    rules: RulesOption = None,
    cluster: ClusterOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Apply today's plugins to the stored pages, and report what changed."""
    selection = themecrawl.Selection(labels=labels or (), sites=sites or ())
    with themecrawl.Library(library, database, create=False) as opened, progress("Extracting") as advance:
        result = themecrawl.reextract(
            opened, selection, plugins=plugins, rules=rules, cluster=cluster, dry_run=dry_run, on_progress=advance
        )
    rows = [(change.url, ", ".join(change.fields)) for change in result.changes[:_CHANGES_SHOWN]]
    rows += [(url, f"none, as it is now refused: {why}") for url, why in result.refused.items()][:_CHANGES_SHOWN]
    if as_json:
        show_json(result)
    elif rows:
        show_table(("Article", "Changes"), rows)
    fields = ", ".join(f"{name} in {count:,}" for name, count in result.fields.items())
    say(f"{result.read:,} read, {len(result.changes):,} {'would change' if dry_run else 'changed'}. {fields}".strip())
    if result.refused:
        say(f"{len(result.refused):,} are now refused, and keep their old text.")
    if result.without_pages:
        say(f"{result.without_pages:,} were imported without pages, and stay as they are.")
    if result.changes:
        hint("reextract" if dry_run else "train")


def _settings(pairs: list[str] | None) -> dict[str, str]:
    if odd := next((pair for pair in pairs or () if "=" not in pair), None):
        raise ThemecrawlError(f"--set {odd} has no value. Write it as --set NAME=VALUE.")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in pairs or ())}
