"""Article extraction beside trafilatura, on any folder of gold.jsonl and pages/<id>.html.gz; and on extreme pages.

python -m benchmarks.articles [FOLDER] [--every N] [--extremes]
"""

import argparse
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from statistics import fmean

import trafilatura

from benchmarks.corpus import body_f1, has_body, saved_pages
from benchmarks.measuring import print_table
from themecrawl import NotAnArticle, extract_article

_SENTENCE = "The council has approved eleven turbines off the northern pier, after six years of argument. "
_EXTREMES: dict[str, tuple[int, Callable[[int], str]]] = {
    "bytes in paragraphs": (10_000_000, lambda n: "".join(f"<p>{i} {_SENTENCE}</p>" for i in range(n // 106))),
    "bytes in one paragraph": (10_000_000, lambda n: f"<p>{_SENTENCE * (n // len(_SENTENCE))}</p>"),
    "links": (
        100_000,
        lambda n: "".join(f'<li><a href="/story-{i}">Ferry {i} is late again this week</a></li>' for i in range(n)),
    ),
    "levels": (2_000, lambda n: f"<div>{_SENTENCE}" * n),
    "levels, past the limit": (50_000, lambda n: f"<div>{_SENTENCE}" * n),
}


def ours(markup: bytes, url: str) -> list[str]:
    """The running text, and the paragraphs without the lead."""
    try:
        article = extract_article(markup, url, plugins=False)
    except NotAnArticle:
        return ["", ""]
    return [article.text, " ".join(article.paragraphs)]


def theirs(markup: bytes, url: str) -> list[str]:
    """With metadata, since ours includes it too."""
    found = trafilatura.bare_extraction(markup, url=url, with_metadata=True, include_comments=False)
    return [getattr(found, "text", None) or ""]


def compare(folder: Path, every: int) -> None:
    corpus = list(islice(saved_pages(folder), 0, None, every))
    seconds: dict[object, float] = defaultdict(float)
    scores: dict[str, list[list[float]]] = defaultdict(list)
    for extract in (ours, theirs):
        extract(corpus[0][1], corpus[0][0]["url"])
    for gold, markup in corpus:
        texts = []
        for extract in (ours, theirs):
            start = time.process_time()
            texts += extract(markup, gold["url"])
            seconds[extract] += time.process_time() - start
        if has_body(gold):
            scores[gold.get("set", folder.name)].append([body_f1(gold, text) for text in texts])
    scores["all"] = [row for rows in scores.values() for row in rows]
    header = ("Set", "Pages", "Text F1", "Paragraphs alone", "trafilatura's", "Pages under 0.5", "trafilatura's")
    print_table(header, ((name, len(rows), *_summary(rows)) for name, rows in scores.items() if rows))
    rates = [len(corpus) / seconds[extract] for extract in (ours, theirs)]
    print_table(("Pages per CPU second", "trafilatura's", "Times as fast"), [(*rates, rates[0] / rates[1])])


def _summary(rows: list[list[float]]) -> list[float]:
    text, paragraphs, peer = zip(*rows, strict=True)
    return [*map(fmean, (text, paragraphs, peer)), *(sum(score < 0.5 for score in side) for side in (text, peer))]


def extremes() -> Iterator[tuple[object, ...]]:
    for unit, (size, make) in _EXTREMES.items():
        tenth, whole = (_timed(f"<h1>The harbour gets a wind park</h1>{make(count)}") for count in (size // 10, size))
        yield f"{size:,} {unit}", *whole, tenth[1]


def _timed(markup: str) -> tuple[str, float]:
    start = time.process_time()
    try:
        outcome = f"{len(extract_article(markup, 'https://news.example/wind').content):,} paragraphs"
    except NotAnArticle as refused:
        outcome = refused.reason
    return outcome, time.process_time() - start


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--corpora", type=Path, help="instead of a folder: its articles/check")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth page")
    parser.add_argument("--extremes", action="store_true", help="also time huge and deeply nested pages")
    options = parser.parse_args()
    folder = options.folder or (options.corpora and options.corpora / "articles/check")
    if folder:
        compare(folder, options.every)
    if options.extremes or not folder:
        _timed(f"<p>{_SENTENCE}")
        print_table(("Page", "Outcome", "CPU seconds", "At a tenth of the size"), extremes())


if __name__ == "__main__":
    main()
