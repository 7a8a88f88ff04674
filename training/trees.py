"""Histories for training and validating the recommenders. Few trees are public, so other data stands in for more."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import numpy as np

from themecrawl.classify.recommending.catch_alls import is_catch_all
from themecrawl.classify.recommending.posts import Post
from themecrawl.ingest.labels import join_label, split_label

Histories = dict[str, list[Post]]

_TITLE_WORDS = 18
_STAND_IN_POSTS = 1400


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


def read_histories(folder: Path) -> Histories:
    """The first 80% of each. The rest is for testing."""
    whole = {path.name.partition(".")[0]: read_history(path) for path in sorted(folder.glob("*.jsonl.gz"))}
    return {name: history[: int(len(history) * 0.8)] for name, history in whole.items()}


def by_user(histories: Histories) -> Iterator[tuple[str, list[Post]]]:
    for name, history in histories.items():
        for user in sorted({post.user for post in history}):
            yield name, [post for post in history if post.user == user]


def shuffled(history: Sequence[Post], seed: int) -> list[Post]:
    """Some of the posts at each other's times, as from a user whose last folder says nothing about the next."""
    order = np.random.default_rng(seed).permutation(len(history))[:900]
    return [replace(history[position], time=post.time) for position, post in zip(order, history, strict=False)]


def tags_as_tree(posts: Sequence[Post], size: int) -> list[Post]:
    """Each post goes into the rarest of its tags that are among the user's commonest."""
    common = dict(Counter(label for post in posts for label in post.labels).most_common(size))
    kept = ((post, [label for label in post.labels if label in common]) for post in posts)
    return [replace(post, labels=(min(labels, key=common.__getitem__),)) for post, labels in kept if labels]


def below_one_root(history: Sequence[Post]) -> list[Post]:
    """The same folders side by side in a single one, so that all are siblings."""
    return [replace(post, labels=tuple(map(_flattened, post.labels))) for post in history]


def _flattened(label: str) -> str:
    return label if is_catch_all(label) else join_label(["Links", " - ".join(split_label(label))])


def texts_as_tree(corpus: Path) -> list[Post]:
    """The beginnings of a corpus's training texts as titles, each filed two levels deep in its hierarchy."""
    edges = (line.split("\t") for line in (corpus / "hierarchy.tsv").read_text(encoding="utf-8").splitlines())
    parents = {child: parent for parent, child in edges}
    with gzip.open(corpus / "train.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    posts = []
    start = datetime(2020, 1, 1, tzinfo=UTC)
    for day, position in enumerate(np.random.default_rng(0).permutation(len(rows))[:_STAND_IN_POSTS].tolist()):
        row = rows[position]
        path = max((_path(label, parents) for label in row["labels"]), key=len)
        title = " ".join(f"{row['title']} {row['text']}".split()[:_TITLE_WORDS])
        url = f"https://texts.example/{day}"
        posts.append(Post("", url, title, time=start + timedelta(days=day), labels=(join_label(path[:2]),)))
    return posts


def _path(label: str, parents: dict[str, str]) -> list[str]:
    return [*_path(parents[label], parents), label] if parents.get(label, "Root") != "Root" else [label]
