"""Shows what a crawl did, and what the user can do about the rest."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from themecrawl.cli.output import hint, say, show, show_json, show_table
from themecrawl.ingest.errors import Refusal, ThemecrawlError
from themecrawl.ingest.plurals import counted
from themecrawl.ingest.reservations import RESERVED

if TYPE_CHECKING:
    from themecrawl.api.crawl.themes import Preview
    from themecrawl.ingest.records import Theme
    from themecrawl.spiders.crawl.discovery import SiteThemes
    from themecrawl.spiders.crawl.reports import CrawlReport, ThemeReport


_THEMES_SHOWN = 20
_ADDRESSES_SHOWN = 10


def show_report(report: "CrawlReport", as_json: bool) -> None:
    if as_json:
        show_json(report)
    else:
        _show_listings(report.themes)
    _summarise(report)
    broken = [theme for theme in report.themes if theme.failed]
    if broken:
        say(f"{len(broken):,} of {len(report.themes):,} themes could not be read to the end, and are incomplete:")
    for reason, count in Counter(theme.stopped for theme in broken).most_common(5):
        say(f"  {count:,}: {reason}")
    if report.failed:
        say("Later runs try the failed ones again, on five different days. --json lists them.")
    if report.given_up:
        say("Those given up have failed on five days. Try them with --retry, or drop them with `themecrawl remove`.")
    _list_addresses(report.corrected, "corrected since they were stored")
    _list_addresses(report.taken_down, "taken down by their site; to delete them, use `themecrawl remove`")
    for stale in report.stale_selectors:
        say(
            f"Warning: the plugin {stale.plugin} found no {stale.selector} on {stale.missed:,} of {stale.pages:,} "
            "pages, so the fallback was used. The site may have changed: see `themecrawl plugins check --live`."
        )


def show_themes(found: "SiteThemes", as_json: bool) -> None:
    if as_json:
        show_json(
            {
                "index_url": found.index_url,
                "themes": found.themes,
                "failures": found.failures,
                "is_local": found.is_local,
                "way": found.way,
                "is_complete": found.is_complete,
            }
        )
    elif any(theme.count is not None for theme in found.themes):
        show_table(("Theme", "Articles", "Address"), ((_path(theme), theme.count, theme.url) for theme in found.themes))
    else:
        show_table(("Theme", "Address"), ((_path(theme), theme.url) for theme in found.themes))
    for failure in found.failures:
        say(f"Left out {failure.url}: {failure.reason}.")
    say(f"{counted(len(found.themes), 'theme')} from {found.index_url} ({found.way}).")
    if not found.is_complete:
        say("They come from part of the site, so there may be more.")
    guessed = sum(theme.name_is_guessed for theme in found.themes)
    if guessed:
        say(f"{guessed:,} of the names are made from addresses. A crawl reads the real ones.")


def show_dead_links(report: "CrawlReport", as_json: bool) -> None:
    dead = [(problem.url, problem.reason) for problem in report.problems if problem.state == "failed"]
    if as_json:
        show_json(report)
    elif dead:
        show_table(("Dead link", "Reason"), sorted(dead))
    _summarise(report)
    if dead and not (report.stored or report.known):
        raise ThemecrawlError("No bookmark's page could be fetched. Check the connection, and run this again.")
    hint("suggest --unfiled")


def show_previews(previews: Sequence["Preview"], as_json: bool) -> None:
    if as_json:
        show_json(previews)
    for preview in () if as_json else previews:
        theme = preview.theme
        show(f"{theme.label or theme.url}: {theme.members:,} members on {theme.pages:,} pages ({theme.stopped})")
        for url in preview.members:
            show(f"  {url}")
    if not (members := {url for preview in previews for url in preview.members}):
        raise ThemecrawlError(f"Found no members. {previews[0].theme.url}: {previews[0].theme.stopped}.")
    say(f"{len(members):,} articles in {len(previews):,} themes. Nothing was stored: to crawl, leave out --dry-run.")


def _path(theme: "Theme") -> str:
    return " > ".join((*theme.parents, theme.name))


def _show_listings(themes: Sequence["ThemeReport"]) -> None:
    """Of many, only the failed and the largest."""
    shown = list(themes)
    if len(shown) > _THEMES_SHOWN:
        shown = sorted(themes, key=lambda theme: (not theme.failed, -theme.members))[:_THEMES_SHOWN]
    rows = [(t.label, t.url, t.pages, t.members, t.new_members, t.stopped) for t in shown]
    show_table(("Label", "Theme", "Pages", "Members", "New", "Paging stopped"), rows)
    if len(themes) > len(shown):
        say(f"And {len(themes) - len(shown):,} more themes. --json lists them all.")


def _list_addresses(urls: Sequence[str], what: str) -> None:
    if urls:
        say(f"{len(urls):,} {what}:")
    for url in urls[:_ADDRESSES_SHOWN]:
        say(f"  {url}")
    if len(urls) > _ADDRESSES_SHOWN:
        say("  and more, which --json lists")


def _summarise(report: "CrawlReport") -> None:
    counts = {"refused": report.refused, "failed": report.failed}
    if report.given_up:
        counts["given up"] = report.given_up
    totals = ", ".join(f"{sum(reasons.values()):,} {state}" for state, reasons in counts.items())
    say(f"{report.stored:,} stored, {report.known:,} known, {totals}.")
    for state, reasons in counts.items():
        for reason, count in reasons.items():
            say(f"  {count:,} {state}: {reason}")
    if report.background:
        say(f"{report.background:,} of those stored are background: they belong to no theme.")
    if report.removed:
        say(f"  {report.removed:,} left out, as you have removed them")
    if report.cut_short:
        say(f"{report.cut_short:,} of those stored lack their end, as behind a paywall, and are marked as cut short.")
    if Refusal.CONSENT_WALL in report.refused:
        say("themecrawl gives no consent for you. Consent in your browser, then add --cookies cookies.txt --retry.")
    if reserved := report.refused.get(RESERVED):
        say(
            f"Publishers reserve {reserved:,} against text and data mining. If the law exempts your research, "
            'declare purpose = "research" in the study, or --purpose research. It is recorded.'
        )
