"""Shows what a crawl did, and what the user can do about the rest."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from themecrawl.cli.output import hint, say, show, show_json, show_table
from themecrawl.ingest.errors import Refusal, ThemecrawlError
from themecrawl.ingest.reservations import RESERVED

if TYPE_CHECKING:
    from themecrawl.api.crawl.themes import Preview
    from themecrawl.spiders.crawl.reports import CrawlReport


def show_report(report: "CrawlReport", as_json: bool) -> None:
    if as_json:
        show_json(report)
    else:
        rows = [(t.label, t.url, t.pages, t.members, t.new_members, t.stopped) for t in report.themes]
        show_table(("Label", "Theme", "Pages", "Members", "New", "Paging stopped"), rows)
    _summarise(report)
    if broken := sum(theme.failed for theme in report.themes):
        say(f"{broken:,} of {len(report.themes):,} themes could not be read to the end.")
    if report.failed:
        say("Later runs try the failed ones again, five times in all. --json lists them.")
    for stale in report.stale_selectors:
        say(
            f"Warning: the plugin {stale.plugin} found no {stale.selector} on {stale.missed:,} of {stale.pages:,} "
            "pages, so the fallback was used. The site may have changed: see `themecrawl plugins check --live`."
        )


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


def _summarise(report: "CrawlReport") -> None:
    counts = {"refused": report.refused, "failed": report.failed}
    totals = ", ".join(f"{sum(reasons.values()):,} {state}" for state, reasons in counts.items())
    say(f"{report.stored:,} stored, {report.known:,} known, {totals}.")
    for state, reasons in counts.items():
        for reason, count in reasons.items():
            say(f"  {count:,} {state}: {reason}")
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
