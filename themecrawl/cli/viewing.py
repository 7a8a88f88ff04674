"""The `report` and `serve` commands."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

import themecrawl
from themecrawl.cli.options import DEFAULT_LIBRARY, DatabaseOption, JsonOption, LibraryOption, OverwriteOption
from themecrawl.cli.output import hint, say, show, show_json
from themecrawl.ingest.plurals import counted

app = typer.Typer()


@app.command()
def report(
    file: Annotated[Path, typer.Argument(metavar="FILE.html", help="Where to write it.")] = Path("report.html"),
    overwrite: OverwriteOption = False,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write counts, coverage, scores and mistakes to one self-contained HTML file."""
    with themecrawl.Library(library, database, create=False) as opened:
        written = themecrawl.write_report(opened, file, overwrite=overwrite)
    if as_json:
        show_json(written)
    say(f"Wrote {written.path}, on {counted(written.labels, 'label')}. Open it in a browser.")
    if not written.has_scores:
        say("It has no scores, as no model has been trained and evaluated.")
    hint("serve" if written.has_scores else "train")


@app.command()
def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 is any free one.")] = 8000,
    host: Annotated[str, typer.Option(help="The address to listen on. Any but loopback needs a token.")] = "127.0.0.1",
    token: Annotated[
        str | None, typer.Option(envvar="THEMECRAWL_TOKEN", help="What callers must send. Made up if one is needed.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Another name to answer to, such as a proxy's.")
    ] = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Serve the web page and the HTTP API, until Ctrl-C."""
    with (
        themecrawl.Library(library, database, create=False) as opened,
        themecrawl.serve(opened, port=port, host=host, token=token, allow_hosts=allow_host or ()) as server,
        suppress(KeyboardInterrupt),
    ):
        made_up = None if token else server.token
        if as_json:
            show_json({"url": server.url, "token": made_up})
        else:
            show(f"{server.url}/")
        sys.stdout.flush()
        if made_up:
            say(f"Callers need this token, which a browser asks for as the password: {made_up}")
        say(f"Serving {opened.path}. Press Ctrl-C to stop.")
        server.wait()
