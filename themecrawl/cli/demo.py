"""The `demo` command."""

import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import themecrawl
from themecrawl.cli.options import JsonOption
from themecrawl.cli.output import hint, progress, say, show, show_json, show_table

if TYPE_CHECKING:
    from themecrawl.demo.job import Demo

app = typer.Typer()

# Unlike every other command's, it ignores $THEMECRAWL_LIBRARY: made-up stories must not reach a real library.
DemoLibrary = Annotated[Path, typer.Option("--library", metavar="DIR", help="A folder for the demo alone.")]


@app.command()
def demo(
    library: DemoLibrary = Path("demo-library"),
    site: Annotated[bool, typer.Option("--site", help="Only serve the made-up site, to practise on.")] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The port for --site.")] = 8765,
    as_json: JsonOption = False,
) -> None:
    """Crawl a made-up news site on this machine, then index, train, evaluate and predict."""
    if site:
        _keep_serving(port, as_json)
        return
    say("Crawling a made-up news site on this machine, then learning from it.")
    with themecrawl.Library(library) as opened, progress("Running the demo") as advance:
        done = themecrawl.run_demo(opened, on_progress=advance)
    if as_json:
        show_json(done)
    else:
        _show(done)
    say(done.note)
    hint(f"serve --library {shlex.quote(str(library))}")


def _show(done: "Demo") -> None:
    crawled, scores = done.crawl, done.evaluation
    show(f"Crawled {len(crawled.themes)} themes: {crawled.stored} stories stored, {crawled.known} known.")
    for reason, count in {**crawled.refused, **crawled.failed}.items():
        show(f"  {count} left out: {reason}")
    show(f"\nIndexed, trained, and evaluated on held-back stories: micro-F1 {scores.micro_f1:.3f}.")
    rows = [(label.label, label.support, label.precision, label.recall, label.f1) for label in scores.labels]
    show_table(("Label", "Stories", "Precision", "Recall", "F1"), sorted(rows))
    show(f'\nA new text: "{done.text}"')
    show(f"Predicted: {', '.join(done.prediction.labels)}\n")


def _keep_serving(port: int, as_json: bool) -> None:
    with themecrawl.demo_site(port) as site, suppress(KeyboardInterrupt):
        if as_json:
            show_json({"url": site.url, "index_url": site.index_url, "themes": site.themes})
        say(f"A made-up news site is at {site.url}/ until you press Ctrl-C. In another terminal, try:")
        theme, samples = next(iter(site.themes.values())), [*site.stories][:7:6]
        say(f"  themecrawl themes {site.index_url}")
        say(f"  themecrawl crawl {theme} --delay 0 --library practice")
        articles = "".join(f" \\\n    --article {url}" for url in samples)
        say(f"  themecrawl plugins new 127.0.0.1 --plugins practice-plugins --listing {theme}{articles}")
        sys.stdout.flush()
        while True:
            time.sleep(3600)
