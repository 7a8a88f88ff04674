"""The command line. A command parses, calls the public API and shows the result."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from themecrawl.cli import (
    bookmarks,
    crawling,
    demo,
    extracting,
    files,
    labels,
    learning,
    plugins,
    search,
    upkeep,
    viewing,
)
from themecrawl.cli.output import say, show, write_utf8
from themecrawl.ingest.errors import ThemecrawlError

app = typer.Typer(
    help="Build a multilabel dataset from news sites' theme pages, learn from it, and file bookmarks.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for commands in (demo, crawling, extracting, files, learning, search, bookmarks, upkeep, viewing):
    app.add_typer(commands.app)
app.add_typer(labels.app, name="labels")
app.add_typer(plugins.app, name="plugins")
# A list of commands wraps their summaries only if these are given; else it cuts them off.
for group in app.registered_groups:
    for command in group.typer_instance.registered_commands if group.typer_instance else ():
        command.short_help = (command.callback.__doc__ or "").partition("\n")[0]


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        show(f"themecrawl {version('themecrawl')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run one command. What the user can mend is told in a sentence, without a traceback."""
    # Imports and batches make many objects and few cycles: searching them as often as usual takes a third of a start.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    write_utf8()
    try:
        app()
    except ThemecrawlError as error:
        say(str(error))
        sys.exit(1)
    except OSError as error:
        say(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        sys.exit(1)
