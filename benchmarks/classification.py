"""Accuracy and speed on real corpora, beside scikit-learn's LinearSVC and LibMultiLabel.

A corpus is a folder under texts/ with train.jsonl.gz, test.jsonl.gz and perhaps hierarchy.tsv and label_names.tsv.
"""

import argparse
import gzip
import json
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np

import themecrawl
from benchmarks import measuring
from benchmarks.measuring import print_table, run
from themecrawl.classify.evaluation.measures import measure
from themecrawl.ingest.labels import split_label

Row = tuple[object, ...]
PEERS = Path(__file__).with_name("peer_classifiers.py")


def records(path: Path) -> list[dict[str, Any]]:
    with gzip.open(path) as lines:
        return [json.loads(line) for line in lines]


def few_shots(corpus: Path, shots: int, target: Path) -> Path:
    """Random training documents, each kept while one of its labels has fewer than `shots`."""
    rows = records(corpus / "train.jsonl.gz")
    seen = Counter[str]()
    with gzip.open(target, "wt") as file:
        for row in map(rows.__getitem__, np.random.default_rng(0).permutation(len(rows))):
            if any(seen[label] < shots for label in row["labels"]):
                seen.update(row["labels"])
                print(json.dumps(row), file=file)
    return target


def trials(corpus: Path, scratch: Path, options: argparse.Namespace) -> Iterator[Row]:
    """Only the labels seen in training count, and only the test documents that have one."""
    train = few_shots(corpus, options.shots, scratch / "few.jsonl.gz") if options.shots else corpus / "train.jsonl.gz"
    test = scratch / "test.jsonl.gz"
    library = scratch / corpus.name
    with gzip.open(corpus / "test.jsonl.gz") as whole:
        test.write_bytes(gzip.compress(b"".join(whole.readlines()[:: options.every]), 1))
    labels = sorted({label for row in records(train) for label in row["labels"]})
    truth = np.array([[label in row["labels"] for label in labels] for row in records(test)])
    counted = truth.any(axis=1)

    def figures(scores: Any, chosen: Any) -> list[str]:
        return [
            f"{value:.3f}" for value in astuple(measure(truth[counted], chosen[counted], scores[counted]).summary())
        ]

    for peer, python in {
        "LinearSVC": options.linearsvc and sys.executable,
        "LibMultiLabel": options.libmultilabel,
    }.items():
        if python:
            cost = measuring.measure(python, PEERS, peer, train, test, scratch / "scores.npy")
            scores = np.load(scratch / "scores.npy")
            yield corpus.name, peer, *figures(scores, scores > 0), cost.seconds
    tables = {"--hierarchy": corpus / "hierarchy.tsv", "--label-names": corpus / "label_names.tsv"}
    run(
        library,
        "import",
        train,
        "--split",
        "train",
        *(part for pair in tables.items() if pair[1].exists() for part in pair),
    )
    variants = [["--approach", *approach.split()] for approach in options.approach or ["auto"]]
    for arguments in variants + [["--approach", "auto", "--embeddings", model] for model in options.embeddings]:
        cost = run(library, "train", *arguments)
        yield corpus.name, " ".join(arguments[1:]), *figures(*_answers(library, test, labels)), cost.seconds


def _answers(library: Path, test: Path, labels: list[str]) -> tuple[Any, Any]:
    model = themecrawl.load_model(library)
    verdicts = model.judge([article(row) for row in records(test)])
    names = [split_label(label)[-1] for label in model.labels]
    columns = [names.index(label) for label in labels]
    return verdicts.scores[:, columns], verdicts.chosen[:, columns]


def article(row: dict[str, Any]) -> themecrawl.Article:
    return themecrawl.Article(title=row["title"], content=(themecrawl.Paragraph(row["text"]),))


def prediction_speed(corpus: Path, scratch: Path) -> Iterator[Row]:
    library = scratch / corpus.name
    rows = records(corpus / "test.jsonl.gz") + records(corpus / "train.jsonl.gz")
    run(library, "train")
    one = scratch / "one.txt"
    one.write_text(rows[0]["text"])
    many = scratch / "many.jsonl"
    many.write_text("".join(json.dumps(row) + "\n" for row in rows) * 3)
    yield "one text, from a cold start: seconds", min(run(library, "predict", one).seconds for _ in range(3))
    yield "a file, as a whole process: texts a second", 3 * len(rows) / run(library, "predict", many, "--json").seconds
    articles = [*map(article, rows)]
    start = time.perf_counter()
    yield (
        "from Python: texts a second",
        len(list(themecrawl.predict(library, articles))) / (time.perf_counter() - start),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--corpus", action="append", help="by default reuters21578, blurbs_de and gnad")
    parser.add_argument("--approach", action="append", help="with any options, as in '3 --decide-by-path'")
    parser.add_argument("--embeddings", action="append", default=[], metavar="MODEL")
    parser.add_argument("--shots", type=int, help="train on this many documents a label")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="test on every Nth document only")
    parser.add_argument("--linearsvc", action="store_true")
    parser.add_argument("--libmultilabel", metavar="PYTHON", help="an interpreter that has it, with SciPy 1.13")
    parser.add_argument("--predict", action="store_true", help="also time predict, on the first corpus")
    options = parser.parse_args()
    corpora = [options.corpora / "texts" / name for name in options.corpus or ("reuters21578", "blurbs_de", "gnad")]
    with tempfile.TemporaryDirectory() as folder:
        rows = (row for corpus in corpora for row in trials(corpus, Path(folder), options))
        print_table(("Corpus", "Classifier", "Micro-F1", "Macro-F1", "Average precision", "Seconds to train"), rows)
        if options.predict:
            print_table(("Predict", "Result"), prediction_speed(corpora[0], Path(folder)))


if __name__ == "__main__":
    main()
