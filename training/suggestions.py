"""Trains the weights from which the folder and tag recommenders start.

usage: python -m training.suggestions CORPORA [--validate]

CORPORA holds tags/*.jsonl.gz and folders/*.jsonl.gz: histories with a post on each line, oldest first. Only the first
80% of each is used. With --validate nothing is written: each history is replayed with weights trained on the others.
"""

import argparse
import gzip
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from themecrawl.classify.recommending.arrays import within
from themecrawl.classify.recommending.folders import FolderRecommender
from themecrawl.classify.recommending.measures import folder_scores, tag_scores
from themecrawl.classify.recommending.network import Example, Network
from themecrawl.classify.recommending.posts import Post
from themecrawl.classify.recommending.replay import outcomes_of
from themecrawl.classify.recommending.reranking import PRIORS, Reranker
from themecrawl.classify.recommending.tags import TagRecommender

WIDTH, EPOCHS, BATCH, RATE, DECAY = 32, 8, 32, 0.005, 0.005
TREE_SIZES = (100, 30, 60, 15, 50, 25)

Histories = dict[str, list[Post]]


@dataclass(frozen=True)
class Lesson:
    """A history to learn from, of which the last `posts` become examples."""

    source: str
    history: Sequence[Post]
    posts: int
    folders: Sequence[str] = ()
    """Those that exist from the start."""


def read_histories(folder: Path) -> Histories:
    """The first 80% of each."""
    whole = {path.name.partition(".")[0]: read_history(path) for path in sorted(folder.glob("*.jsonl.gz"))}
    return {name: history[: int(len(history) * 0.8)] for name, history in whole.items()}


def read_history(path: Path) -> list[Post]:
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    return [
        Post(
            str(row["user"]),
            row["url"],
            row["title"],
            row["description"],
            datetime.fromtimestamp(row["time"], UTC),
            tuple(row["labels"]),
        )
        for row in rows
    ]


def by_user(histories: Histories) -> Iterator[tuple[str, list[Post]]]:
    for name, history in histories.items():
        for user in sorted({post.user for post in history}):
            yield name, [post for post in history if post.user == user]


def tag_lessons(tagged: Histories) -> Iterator[Lesson]:
    for name, history in tagged.items():
        yield Lesson(name, history, 3000)
    for name, own in by_user(tagged):
        yield Lesson(name, own[-700:], 700)
        yield Lesson(name, [replace(post, time=None) for post in own[:600]], 100)
        # Many short beginnings teach it to work from the first post.
        for start in range(0, len(own), len(own) // 12):
            yield Lesson(name, own[start : start + 12], 12)


def folder_lessons(filed: Histories, tagged: Histories) -> Iterator[Lesson]:
    for name, history in filed.items():
        yield Lesson(name, history, len(history))
        folders = sorted({label for post in history for label in post.labels})
        yield Lesson(name, [replace(post, time=None) for post in shuffled(history, 0)], 900, folders)
        yield from (Lesson(name, shuffled(history, seed), 700) for seed in (1, 2))
    # Few trees are public, so each user's commonest tags stand in for folders.
    for position, (name, own) in enumerate(by_user(tagged)):
        yield Lesson(name, as_tree(own[-1300:], TREE_SIZES[position % len(TREE_SIZES)]), 700)
        yield Lesson(name, as_tree(own[:300], 15), 300)
        for start in range(0, len(own), len(own) // 4):
            yield Lesson(name, as_tree(own[start : start + 60], 4), 30)


def shuffled(history: Sequence[Post], seed: int) -> list[Post]:
    """Some of the posts at each other's times, as from a user whose last folder says nothing about the next."""
    order = np.random.default_rng(seed).permutation(len(history))[:900]
    return [replace(history[position], time=post.time) for position, post in zip(order, history, strict=False)]


def as_tree(posts: Sequence[Post], size: int) -> list[Post]:
    common = dict(Counter(label for post in posts for label in post.labels).most_common(size))
    kept = ((post, [label for label in post.labels if label in common]) for post in posts)
    return [replace(post, labels=(min(labels, key=common.__getitem__),)) for post, labels in kept if labels]


def examples_of(kind: type[Reranker], lesson: Lesson) -> Iterator[Example]:
    recommender = kind()
    if isinstance(recommender, FolderRecommender):
        recommender.add_folders(lesson.folders)
    for position, post in enumerate(lesson.history):
        if position >= len(lesson.history) - lesson.posts and (example := recommender.example(post)):
            yield example
        recommender.remember(post)


def train(kind: type[Reranker], examples: Sequence[Example]) -> Network:
    random = np.random.default_rng(0)
    sample = np.vstack([example.features for example in examples[::5]])
    network = Network.untrained(sample, WIDTH, random, exclusive=kind.exclusive)
    steps = EPOCHS * len(examples) // BATCH
    for step in range(steps):
        batch = [examples[position] for position in random.integers(len(examples), size=BATCH)]
        network.step(batch, RATE * (1 - step / steps), DECAY)
    return network


def validate(recommender: Reranker, history: Sequence[Post]) -> dict[str, float]:
    cut = len(history) * 2 // 3
    recommender.learn_all(history[:cut])
    outcomes = list(outcomes_of(recommender, history[cut:]))
    return folder_scores(outcomes) if recommender.exclusive else tag_scores(outcomes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--validate", action="store_true")
    options = parser.parse_args()
    tagged, filed = read_histories(options.corpora / "tags"), read_histories(options.corpora / "folders")
    priors = {}
    for kind, lessons, histories in (
        (FolderRecommender, folder_lessons(filed, tagged), filed),
        (TagRecommender, tag_lessons(tagged), tagged),
    ):
        examples = [(lesson.source, example) for lesson in lessons for example in examples_of(kind, lesson)]
        priors |= within(kind.kind, train(kind, [example for _, example in examples]).state())
        for name, history in histories.items() if options.validate else ():
            recommender = kind()
            recommender.network = train(kind, [example for source, example in examples if source != name])
            print(name, *(f"{measure} {value:.3f}" for measure, value in validate(recommender, history).items()))
    if not options.validate:
        np.savez_compressed(PRIORS, allow_pickle=False, **priors)


if __name__ == "__main__":
    main()
