"""Accuracy of folder and tag suggestions on the last 20% of real histories.

usage: python -m benchmarks.suggestions --corpora DIR
"""

import argparse
import gzip
import json
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import print_table
from themecrawl.classify import FolderRecommender, Post
from themecrawl.classify.recommending.measures import folder_scores
from themecrawl.classify.recommending.replay import Task, outcomes_of, replay
from training.trees import read_history


def page_text_gain(stories: Path) -> Iterator[tuple[str, float, float]]:
    """Stories of one label stand in for bookmarks. A suggestion sees the title alone either way."""
    with gzip.open(stories, "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if len(row["labels"]) == 1][:1000]
    for name, field in (("titles alone", ""), ("with the pages' text", "text")):
        posts = [Post(title=row["title"], labels=tuple(row["labels"]), text=row.get(field, "")) for row in rows]
        scores = folder_scores(list(outcomes_of(FolderRecommender().fit(posts[:500]), posts[500:])))
        yield name, scores["top_1"], scores["top_3"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    corpora = parser.parse_args().corpora
    for task in Task:
        paths = sorted((corpora / task).glob("*.jsonl.gz"))
        replays = [replay(task, read_history(path)).methods for path in paths]
        print_table(
            (f"{task}: {' / '.join(replays[0][0].total)}", *(path.name.partition(".")[0] for path in paths)),
            (
                (row[0].method, *(" / ".join(f"{value:.3f}" for value in one.total.values()) for one in row))
                for row in zip(*replays, strict=True)
            ),
        )
    print_table(("Learned from", "Top 1", "Top 3"), page_text_gain(corpora / "texts/reuters21578/train.jsonl.gz"))


if __name__ == "__main__":
    main()
