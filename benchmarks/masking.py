"""What masking unknown labels gains on a crawl with uneven depths.

python -m benchmarks.masking NEWSSTAND [--seeds 3] [--stories 1500]

NEWSSTAND is a Python file whose `Site(count, seed, unpublished)` makes a news site of labelled stories, and whose
`Server` serves it. The unpublished stories are never crawled, so their labels are whole: they are the test.
"""

import argparse
import importlib
import random
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
from sklearn.metrics import f1_score, recall_score

import themecrawl
from benchmarks.measuring import print_table
from themecrawl import Article, Library, Paragraph
from themecrawl.ingest.library.crawls.coverage import unknown_pairs

DEPTHS = (1, 2, 4, 50)
TEST_SHARE = 0.25


def crawl_unevenly(library: Library, newsstand: ModuleType, site: Any, seed: int) -> None:
    themes = sorted(site.themes)
    random.Random(seed).shuffle(themes)
    with newsstand.Server(lambda: site.pages) as server:
        for place, depth in enumerate(DEPTHS):
            urls = [f"{server.url}/thema/{newsstand.slug(theme)}/" for theme in themes[place :: len(DEPTHS)]]
            themecrawl.crawl(library, urls, depth=depth, delay=0)
        server.shutdown()


def scores(library: Library, stories: list[dict[str, Any]], themes: list[str]) -> tuple[float, float, float]:
    articles = [
        Article(title=story["title"], summary=story["summary"], content=tuple(map(Paragraph, story["paragraphs"])))
        for story in stories
    ]
    truth = [[theme in story["labels"] for theme in themes] for story in stories]
    chosen = [[theme in answer.labels for theme in themes] for answer in themecrawl.predict(library, articles)]
    micro, macro = (f1_score(truth, chosen, average=average) for average in ("micro", "macro"))
    return micro, macro, recall_score(truth, chosen, average="micro")


def trials(newsstand: ModuleType, stories: int, seeds: int) -> Iterator[tuple[object, ...]]:
    results = []
    for seed in range(seeds):
        site = newsstand.Site(stories, seed)
        unpublished = int(len(site.stories) * TEST_SHARE)
        site.publish(unpublished)
        themes = sorted(site.themes)
        with tempfile.TemporaryDirectory() as folder, Library(folder) as library:
            crawl_unevenly(library, newsstand, site, seed)
            unknown = unknown_pairs(library, library.numbers(), themes)
            share = unknown.count / np.prod(unknown.shape) if unknown else 0.0
            figures = []
            for mask in (False, True):
                themecrawl.train(library, mask=mask)
                figures.append(scores(library, site.stories[:unpublished], themes))
            results.append(np.transpose(figures).ravel())
            yield seed, library.count(), f"{share:.0%}", *(f"{figure:.3f}" for figure in results[-1])
    yield "mean", "", "", *(f"{figure:.3f}" for figure in np.mean(results, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("newsstand", type=Path)
    parser.add_argument("--stories", type=int, default=1500)
    parser.add_argument("--seeds", type=int, default=3)
    given = parser.parse_args()
    sys.path.insert(0, str(given.newsstand.parent))
    measures = [f"{name}{way}" for name in ("Micro-F1", "Macro-F1", "Recall") for way in (" unmasked", " masked")]
    rows = trials(importlib.import_module(given.newsstand.stem), given.stories, given.seeds)
    print_table(("Seed", "Crawled", "Pairs unknown", *measures), rows)


if __name__ == "__main__":
    main()
