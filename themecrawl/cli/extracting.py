"""`extract`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

import themecrawl
from themecrawl.cli.options import DEFAULT_LIBRARY, JsonOption, LibraryOption, PluginsOption, RulesOption
from themecrawl.cli.output import hint, say, show, show_json
from themecrawl.ingest.errors import NotAnArticle, Refusal
from themecrawl.ingest.records import Article, ArticleKind

if TYPE_CHECKING:
    from themecrawl.api.plugins.extraction import Extraction

app = typer.Typer()

_FLAGS = ("paywalled", "cut_short", "mining_reserved")
_FIELDS = (
    "url",
    "title",
    "published",
    "summary",
    "authors",
    "topics",
    "language",
    "kind",
    "next_url",
    "single_page_url",
)


@app.command()
def extract(
    sources: Annotated[list[str], typer.Argument(metavar="FILE|URL...", help="Saved pages (.gz too) or addresses.")],
    url: Annotated[str, typer.Option(metavar="ADDRESS", help="Where the files came from; it chooses the plugin.")] = "",
    explain: Annotated[bool, typer.Option("--explain", help="Say where each field came from.")] = False,
    plugins: PluginsOption = None,
    rules: RulesOption = None,
    as_json: JsonOption = False,
    library: LibraryOption = DEFAULT_LIBRARY,
) -> None:
    """Print the article on each page, or the reason why there is none. Nothing is stored."""
    articles, errors, refusals = 0, 0, Counter[Refusal]()
    for outcome in themecrawl.extract(sources, url=url, folder=plugins, rules=rules):
        if as_json:
            show_json(_record(outcome))
        if article := outcome.article:
            articles += 1
            if not as_json:
                _show_article(outcome.source, article, explain)
            if article.unmatched:
                say(f"{outcome.source}: plugin {article.wrapper} did not match {', '.join(article.unmatched)}.")
        elif outcome.refusal:
            refusals[outcome.refusal] += 1
            say(str(NotAnArticle(outcome.refusal, outcome.source)))
        else:
            errors += 1
            say(str(outcome.error))
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in refusals.most_common())
    say(f"{articles:,} extracted, {refusals.total():,} refused{f' ({reasons})' if reasons else ''}, {errors:,} failed.")
    if articles or Refusal.LISTING in refusals:
        hint("crawl THEME-URL")
    if errors or not articles:
        raise typer.Exit(1)


def _record(outcome: "Extraction") -> dict[str, object]:
    """The fields have the names of an exported record's, so the output can be imported."""
    article = outcome.article
    if not article:
        return {"source": outcome.source, "refusal": outcome.refusal, "error": outcome.error}
    names = (*_FIELDS, "paragraphs", "has_lead", "canonical_url", *_FLAGS, "wrapper", "sources", "unmatched")
    kinds = [paragraph.kind for paragraph in article.content]
    return {"source": outcome.source, **{name: getattr(article, name) for name in names}, "kinds": kinds}


def _show_article(source: str, article: Article, explain: bool) -> None:
    def origin(name: str) -> str:
        return f"  [{article.sources[name]}]" if explain and name in article.sources else ""

    show(f"==> {source}")
    for name in (*_FIELDS, *_FLAGS):
        value = getattr(article, name)
        if value and value is not ArticleKind.ARTICLE:
            text = ", ".join(value) if isinstance(value, tuple) else "yes" if value is True else value
            show(f"{name + ':':17}{text}{origin(name)}")
    if explain:
        show(f"{'paragraphs:':17}{len(article.content)}{origin('content')}")
        show(f"{'plugin:':17}{article.wrapper or 'none'}")
    for paragraph in article.content:
        show(f"\n{paragraph.marked}")
    show()
