"""`plugins list`, `plugins new` and `plugins check`."""

import shlex
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated

import typer

import themecrawl
from themecrawl.cli.options import DEFAULT_LIBRARY, JsonOption, LibraryOption, PluginsOption, RulesOption
from themecrawl.cli.output import hint, progress, say, show, show_json

if TYPE_CHECKING:
    from themecrawl.api.plugins.catalogue import PluginEntry
    from themecrawl.api.plugins.checks import PageCheck

app = typer.Typer(help="Show, write and test the wrappers that know a site's markup.", no_args_is_help=True)

Delay = Annotated[float, typer.Option(min=0, metavar="SECONDS", help="The pause between two requests to a site.")]
_WIDTH = 100


@app.command("list")
def list_(
    plugins: PluginsOption = None,
    rules: RulesOption = None,
    as_json: JsonOption = False,
    library: LibraryOption = DEFAULT_LIBRARY,
) -> None:
    """Show the plugins, and which of their selectors a saved page has confirmed."""
    listed = themecrawl.list_plugins(folder=plugins, rules=rules)
    if as_json:
        show_json(listed)
    else:
        for entry in listed.plugins:
            _show_entry(entry)
        for system in listed.systems:
            show(f"{system.name}: publishing system ({system.origin})")
    rule_files = f", {listed.rule_files:,} rule files" if rules else ""
    counts = f"{len(listed.plugins)} wrappers, {len(listed.systems)} publishing systems{rule_files}"
    say(f"{counts}; {len(listed.failures)} failed to load.")
    hint("plugins new SITE --plugins DIR --article URL --article URL")


@app.command()
def new(
    site: Annotated[str, typer.Argument(help="Its host, such as news.example.")],
    plugins: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write the plugin to.")],
    article: Annotated[list[str] | None, typer.Option(metavar="URL|FILE", help="A sample; give two or more.")] = None,
    listing: Annotated[str | None, typer.Option(metavar="URL|FILE", help="The first page of a theme.")] = None,
    delay: Delay = 1.0,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Do not watch the theme in Chromium.")] = False,
    as_json: JsonOption = False,
    library: LibraryOption = DEFAULT_LIBRARY,
) -> None:
    """Write a plugin with selectors inferred from samples, which become its fixtures."""
    made = themecrawl.new_plugin(site, plugins, article or (), listing, delay=delay, browser=not no_browser)
    if as_json:
        show_json(made)
    else:
        show(made.path.read_text("utf-8"))
        for sample in made.samples:
            show(sample.source)
            _show_values(sample.found)
    say(f"Wrote {made.path}, and a fixture for each sample.")
    if made.paging_note:
        say(f"The theme has no link to a next page, and the plugin declares no paging. {made.paging_note}")
    if len(article or ()) == 1:
        say("One article cannot tell the site's layout from its own. Two or more give safer selectors.")
    hint(f"plugins check --plugins {shlex.quote(str(plugins))}")


@app.command()
def check(
    names: Annotated[
        list[str] | None, typer.Argument(help="Plugins or sites; by default those of --plugins, or all.")
    ] = None,
    plugins: PluginsOption = None,
    live: Annotated[
        bool, typer.Option("--live", help="Also try an index, a theme and an article of the site.")
    ] = False,
    update: Annotated[bool, typer.Option("--update", help="Accept the new values into your fixtures.")] = False,
    delay: Delay = 1.0,
    as_json: JsonOption = False,
    library: LibraryOption = DEFAULT_LIBRARY,
) -> None:
    """Replay the plugins' fixtures, and show how each field differs."""
    with progress("Checking") as advance:
        result = themecrawl.check_plugins(
            names or (), plugins, live=live, update=update, delay=delay, on_progress=advance
        )
    if as_json:
        show_json(result)
    else:
        for page in result.pages:
            _show_check(page)
    if result.untested:
        say(f"No fixtures: {', '.join(result.untested)}.")
    wrong = sum(bool(page.problems) and not page.updated for page in result.pages)
    say(
        f"{len(result.pages) - wrong} of {len(result.pages)} pages pass; {len(result.failures)} plugins failed to load."
    )
    option = f" --plugins {shlex.quote(str(plugins))}" if plugins else ""
    if result.passed:
        hint(f"crawl URL{option}")
        return
    say("Mend the selectors. If a fixture's new values are the right ones, accept them with --update.")
    raise typer.Exit(1)


def _show_entry(entry: "PluginEntry") -> None:
    places = ", ".join(domain + path for domain in entry.domains for path in entry.paths or ("",))
    show(f"{entry.name}: {places}{f', until {entry.until}' if entry.until else ''} ({entry.origin})")
    by_date = defaultdict(list)
    for name, day in entry.checked.items():
        by_date[day].append(name)
    for day, names in sorted(by_date.items(), reverse=True):
        show(f"  checked against a saved page ({day}): {', '.join(names)}")
    if entry.unchecked:
        show(f"  not checked: {', '.join(entry.unchecked)}")


def _show_values(values: Mapping[str, str | bool | list[str]]) -> None:
    for name, value in values.items():
        if isinstance(value, list) and name in ("paragraphs", "members", "themes", "more_themes"):
            show(f"  {name:13}{len(value)} in all")
            for line in value if len(value) <= 3 else (value[0], "…", value[-1]):
                show(f"{'':15}{_clipped(line)}")
        else:
            show(f"  {name:13}{_clipped('; '.join(value) if isinstance(value, list) else str(value))}")


def _clipped(text: str) -> str:
    return shorten(text, _WIDTH, placeholder=" …") if " " in text[:_WIDTH] else text


def _show_check(page: "PageCheck") -> None:
    verdict = "updated" if page.updated else "FAILED" if page.problems else "ok"
    show(f"{verdict:8}{page.plugin}  {page.page}")
    if "://" in page.page:
        _show_values(page.found)
    for name, lines in page.problems.items():
        show(f"  {name}")
        for line in lines:
            show(f"    {line}")
