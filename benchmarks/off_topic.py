"""Learns a few of a corpus's themes, and labels its whole test part, most of which is about none of them."""

import argparse
import random
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.classification import Row, article, records
from benchmarks.measuring import print_table
from themecrawl.classify import TextClassifier

THEMES = {"reuters21578": slice(2, 8), "gnad": slice(1, 5)}
"""Among each corpus's labels, from the commonest down."""


def trials(corpus: Path) -> Iterator[Row]:
    train = records(corpus / "train.jsonl.gz")
    test = records(corpus / "test.jsonl.gz")
    counts = Counter(label for row in train for label in row["labels"])
    themes = [label for label, _ in counts.most_common()][THEMES[corpus.name]]

    def truth(rows: list[dict[str, Any]]) -> list[list[int]]:
        return [[int(theme in row["labels"]) for theme in themes] for row in rows]

    members = [row for row in train if set(themes) & set(row["labels"])]
    others = [row for row in train if not set(themes) & set(row["labels"])]
    for background in ([], random.Random(0).sample(others, len(members) // 4)):
        known = members + background
        ours = TextClassifier().fit(map(article, known), truth(known)).predict(map(article, test))
        peer = make_pipeline(TfidfVectorizer(sublinear_tf=True), OneVsRestClassifier(LinearSVC()))
        theirs = peer.fit(map(_text, known), truth(known)).predict(map(_text, test))
        scores = (f"{f1_score(truth(test), found, average='micro'):.3f}" for found in (ours, theirs))
        yield corpus.name, len(background), *scores


def _text(row: dict[str, Any]) -> str:
    return f"{row['title']} {row['text']}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    texts = parser.parse_args().corpora / "texts"
    rows = (row for name in THEMES for row in trials(texts / name))
    print_table(("Corpus", "Background documents", "auto", "LinearSVC"), rows)


if __name__ == "__main__":
    main()
