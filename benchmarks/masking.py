"""What masking unknown labels gains on a crawl with uneven depths.

python -m benchmarks.masking [CORPUS] [--seeds 3] [--stories 1500]

The stories of a labelled corpus file, or else generated ones, are served as a news site on loopback. A quarter is
never published, so their labels are whole: they are the test.
"""

import argparse
import random
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, timedelta
from functools import partial
from html import escape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
from sklearn.metrics import f1_score, recall_score

import themecrawl
from benchmarks.measuring import print_table
from benchmarks.stories import write_stories
from themecrawl import Library, Resource, ThemeSource
from themecrawl.ingest.formats.corpus import read_corpus

THEMES = 12
DEPTHS = (1, 2, 4, 50)
PER_LISTING = 12
SHORTEST_TEXT = 400


def corpus_stories(corpus: Path | None, count: int) -> list[Resource]:
    with tempfile.TemporaryDirectory() as folder:
        path = corpus or write_stories(
            Path(folder, "stories.jsonl"), 2 * count, [(f"theme {n}",) for n in range(THEMES)]
        )
        return [story for story in read_corpus(path) if story.article.title and len(story.article.text) > SHORTEST_TEXT]


def write_site(folder: Path, stories: Sequence[Resource], themes: Sequence[str]) -> None:
    """The first story is the newest."""
    teasers = []
    for number, story in enumerate(stories):
        title = escape(story.article.title)
        day = date(2026, 1, 1) - timedelta(number // 4)
        time = f'<time datetime="{day}">{day}</time>'
        text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in story.article.paragraphs)
        name = f"story-{100000 + number}.html"
        write_page(folder / name, title, f"<article><h1>{title}</h1>{time}{text}</article>")
        teasers.append(f'<article><h3><a href="/{name}">{title}</a></h3>{time}</article>')
    for place, theme in enumerate(themes):
        listed = [teaser for teaser, story in zip(teasers, stories, strict=True) if theme in story.labels]
        for page, start in enumerate(range(0, len(listed), PER_LISTING), 1):
            is_last = start + PER_LISTING >= len(listed)
            pager = "" if is_last else f'<a rel="next" href="{page + 1}.html">Next page</a>'
            main = f"<h1>{escape(theme)}</h1>{''.join(listed[start : start + PER_LISTING])}{pager}"
            write_page(folder / f"theme-{place}" / f"{page}.html", escape(theme), main)


def write_page(path: Path, title: str, main: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    head = f'<head><meta charset="utf-8"><title>{title}</title></head>'
    path.write_text(f"<html>{head}<body><main>{main}</main></body></html>", "utf-8")


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def served(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def crawl_unevenly(library: Library, url: str, themes: Sequence[str]) -> None:
    sources = [ThemeSource(f"{url}/theme-{place}/1.html", theme) for place, theme in enumerate(themes)]
    for place, depth in enumerate(DEPTHS):
        themecrawl.crawl(library, sources[place :: len(DEPTHS)], depth=depth, delay=0)


def scores(library: Library, stories: Sequence[Resource], themes: Sequence[str]) -> tuple[float, float, float]:
    answers = themecrawl.predict(library, [story.article for story in stories])
    truth = [[theme in story.labels for theme in themes] for story in stories]
    chosen = [[theme in answer.labels for theme in themes] for answer in answers]
    micro, macro = (f1_score(truth, chosen, average=average) for average in ("micro", "macro"))
    return micro, macro, recall_score(truth, chosen, average="micro")


def trials(corpus: Sequence[Resource], count: int, seeds: int) -> Iterator[tuple[object, ...]]:
    themes = [label for label, _ in Counter(label for story in corpus for label in story.labels).most_common(THEMES)]
    members = [story for story in corpus if not set(themes).isdisjoint(story.labels)]
    results = []
    for seed in range(seeds):
        chance = random.Random(seed)
        chance.shuffle(themes)
        stories = chance.sample(members, min(count, len(members)))
        unpublished = len(stories) // 4
        with tempfile.TemporaryDirectory() as folder, Library(Path(folder, "library")) as library:
            write_site(Path(folder, "site"), stories[unpublished:], themes)
            with served(Path(folder, "site")) as url:
                crawl_unevenly(library, url, themes)
            figures = []
            for mask in (False, True):
                training = themecrawl.train(library, mask=mask)
                figures.append(scores(library, stories[:unpublished], themes))
            share = training.unknown_pairs / (training.documents * training.labels)
            results.append(np.transpose(figures).ravel())
            yield seed, library.count(), f"{share:.0%}", *(f"{figure:.3f}" for figure in results[-1])
    yield "mean", "", "", *(f"{figure:.3f}" for figure in np.mean(results, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?")
    parser.add_argument("--stories", type=int, default=1500)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    measures = [f"{name}{way}" for name in ("Micro-F1", "Macro-F1", "Recall") for way in (" unmasked", " masked")]
    rows = trials(corpus_stories(given.corpus, given.stories), given.stories, given.seeds)
    print_table(("Seed", "Crawled", "Pairs unknown", *measures), rows)


if __name__ == "__main__":
    main()
