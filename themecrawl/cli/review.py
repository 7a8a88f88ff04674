"""The `labels review` command."""

from typing import Annotated

import typer

import themecrawl
from themecrawl.cli.options import (
    DEFAULT_LIBRARY,
    DatabaseOption,
    JsonOption,
    LabelFilter,
    LanguageFilter,
    LibraryOption,
    SinceOption,
    SiteFilter,
    UntilOption,
)
from themecrawl.cli.output import hint, progress, say, show_json, show_table
from themecrawl.ingest.plurals import counted


def review(
    label: LabelFilter = None,
    site: SiteFilter = None,
    language: LanguageFilter = None,
    since: SinceOption = None,
    until: UntilOption = None,
    limit: Annotated[int, typer.Option(min=1, help="Articles to show.")] = 20,
    offset: Annotated[int, typer.Option(min=0, help="Articles to skip.")] = 0,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """List the articles whose labels are probably wrong or incomplete, the most doubtful first."""
    selection = themecrawl.Selection(None, label or (), site or (), language or (), since, until)
    with themecrawl.Library(library, database, create=False) as opened, progress("Scoring") as advance:
        queue = themecrawl.review_labels(opened, selection, limit, offset, on_progress=advance)
    if as_json:
        for article in queue.articles:
            show_json(article)
        return
    if not queue.total:
        say("No label is in doubt.")
        return
    rows = [
        (
            article.doubt,
            article.title[:60],
            ", ".join(one.label for one in article.wrong),
            ", ".join(one.label for one in article.missing),
            article.id,
        )
        for article in queue.articles
    ]
    show_table(("Doubt", "Title", "Probably wrong", "Probably missing", "Address or id"), rows)
    say(f"Showing {len(rows):,} of {counted(queue.total, 'doubted article')}. Decide on them on the Review page.")
    hint("serve")
