"""Times import, index, search, train and evaluate on generated stories of RCV1-v2's shape."""

import argparse
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import print_table, run
from benchmarks.stories import Tree, even_tree, read_tree, vocabulary, write_stories

Row = tuple[object, ...]


def rcv1_shape(folder: Path, tree: Tree, scale: float) -> Iterator[Row]:
    library = folder / "rcv1"
    for seed, (split, count) in enumerate({"train": 23_149, "test": 200_000}.items()):
        file = write_stories(folder / f"{split}.jsonl", int(count * scale), tree, seed)
        yield _step(f"import {int(count * scale):,} stories", library, "import", file, "--split", split)
    yield _step("index", library, "index")
    for approach in ("3", "auto"):
        yield _step(f"train {approach}", library, "train", "--approach", approach)
        yield _step(f"evaluate {approach}", library, "evaluate")
    yield _step("search", library, "search", *vocabulary()[5:2000:700])


def many_labels(folder: Path, labels: int, scale: float) -> Iterator[Row]:
    library = folder / "many"
    count = int(200_000 * scale)
    file = write_stories(folder / "many.jsonl", count, labels)
    yield _step(f"import {count:,} stories, {labels:,} labels", library, "import", file, "--split", "train")
    yield _step("train auto, with indexing", library, "train")


def _step(name: str, library: Path, *arguments: object) -> Row:
    cost = run(library, *arguments, "--json")
    return name, cost.seconds, cost.megabytes, json.loads(cost.output).get("micro_f1", "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, help="for RCV1's real tree, texts/rcv1-topics/hierarchy.tsv")
    parser.add_argument("--scale", type=float, default=1.0)
    parser.add_argument("--labels", type=int, help="instead, train on 200,000 stories with this many labels")
    options = parser.parse_args()
    tree = read_tree(options.corpora / "texts/rcv1-topics/hierarchy.tsv") if options.corpora else even_tree(103)
    header = ("Step", "Seconds", "MB", "Micro-F1")
    with tempfile.TemporaryDirectory() as folder:
        if options.labels:
            print_table(header, many_labels(Path(folder), options.labels, options.scale))
        else:
            print_table(header, rcv1_shape(Path(folder), tree, options.scale))


if __name__ == "__main__":
    main()
