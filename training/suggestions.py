"""Trains the weights from which the folder and tag recommenders start.

usage: python -m training.suggestions CORPORA [--validate]

CORPORA holds tags/*.jsonl.gz and folders/*.jsonl.gz: histories with a post on each line, oldest first. Only the first
80% of each is used. texts/wikivitals and texts/blurbs_de stand in for two more trees; the second is never trained on.
With --validate nothing is written: the last third of each history is replayed with weights trained on the others.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

import numpy as np
from sklearn.neural_network import MLPClassifier

from themecrawl.classify.recommending.arrays import Array, State, as_table, within
from themecrawl.classify.recommending.folders import FolderRecommender
from themecrawl.classify.recommending.measures import folder_scores, tag_scores
from themecrawl.classify.recommending.posts import Post
from themecrawl.classify.recommending.replay import outcomes_of
from themecrawl.classify.recommending.scoring import WEIGHTS_FILE, Pretrained, Scaling
from themecrawl.classify.recommending.tags import TagRecommender
from themecrawl.ingest.arrays import write_arrays
from themecrawl.ingest.labels import SEPARATOR
from themecrawl.ingest.network import Network
from training.trees import Histories, below_one_root, by_user, read_histories, shuffled, tags_as_tree, texts_as_tree

Kind = type[FolderRecommender] | type[TagRecommender]

NETWORK = {"hidden_layer_sizes": 48, "batch_size": 512, "learning_rate_init": 0.003}
L2_PENALTY = {"folders": 1.0, "tags": 0.05}
EPOCHS = 12
NEGATIVES_KEPT = 0.25
"""Each epoch sees this share of the candidates that were not chosen."""
TREE_SIZES = (100, 30, 60, 15, 50, 25)


@dataclass(frozen=True)
class TrainingHistory:
    """A history whose last `posts` are trained on."""

    source: str
    history: Sequence[Post]
    posts: int
    folders: Sequence[str] = ()
    """Those that exist from the start."""


@dataclass(frozen=True)
class CandidateTable:
    """The candidates of one post."""

    source: str
    feature_names: Sequence[str]
    features: Array
    chosen: Array


def tag_histories(tagged: Histories) -> Iterator[TrainingHistory]:
    for name, history in tagged.items():
        yield TrainingHistory(name, history, 3000)
    for name, own in by_user(tagged):
        yield TrainingHistory(name, own[-700:], 700)
        yield TrainingHistory(name, [replace(post, time=None) for post in own[:600]], 100)
        # Many short beginnings teach it to work from the first post.
        for start in range(0, len(own), len(own) // 12):
            yield TrainingHistory(name, own[start : start + 12], 12)


def folder_histories(filed: Histories, tagged: Histories) -> Iterator[TrainingHistory]:
    for name, history in filed.items():
        yield TrainingHistory(name, history, len(history))
        folders = sorted({label for post in history for label in post.labels})
        yield TrainingHistory(name, [replace(post, time=None) for post in shuffled(history, 0)], 900, folders)
        for seed in (1, 2):
            yield TrainingHistory(name, shuffled(history, seed), 700)
    for position, (name, own) in enumerate(by_user(tagged)):
        yield TrainingHistory(name, tags_as_tree(own[-1300:], TREE_SIZES[position % len(TREE_SIZES)]), 700)
        yield TrainingHistory(name, tags_as_tree(own[:300], 15), 300)
        for start in range(0, len(own), len(own) // 4):
            yield TrainingHistory(name, tags_as_tree(own[start : start + 60], 4), 30)


def candidate_tables(kind: Kind, given: TrainingHistory) -> Iterator[CandidateTable]:
    recommender = kind()
    if isinstance(recommender, FolderRecommender):
        recommender.add_folders(given.folders)
    first = len(given.history) - given.posts
    for position, post in enumerate(given.history):
        judged = recommender.judge(post) if position >= first else None
        if judged:
            features = as_table(judged.features, len(judged.chosen))
            yield CandidateTable(given.source, list(judged.features), features, judged.chosen)
        recommender.remember(post)


def train(kind: Kind, tables: Sequence[CandidateTable]) -> Pretrained:
    """The mean of the weights after the later epochs, which is steadier than the last."""
    features = np.concatenate([table.features for table in tables])
    chosen = np.concatenate([table.chosen for table in tables])
    scaling = Scaling(features.mean(axis=0), features.std(axis=0) + 0.05)
    inputs = scaling.apply(features)
    random = np.random.RandomState(0)
    classifier = MLPClassifier(**NETWORK, alpha=L2_PENALTY[kind.task], random_state=random)
    snapshots = []
    for _ in range(EPOCHS):
        rows = chosen | (random.random(len(chosen)) < NEGATIVES_KEPT)
        classifier.partial_fit(inputs[rows], chosen[rows], classes=[False, True])
        snapshots.append([array.copy() for array in (*classifier.coefs_, *classifier.intercepts_)])
    means = [np.mean(arrays, axis=0) for arrays in zip(*snapshots[EPOCHS // 3 :], strict=True)]
    means[-1] += np.log(NEGATIVES_KEPT)  # The odds were learned from too few negatives.
    return Pretrained(tables[0].feature_names, scaling, Network(means[:2], means[2:]))


def validate(kind: Kind, pretrained: Pretrained, history: Sequence[Post]) -> dict[str, float]:
    cut = len(history) * 2 // 3
    outcomes = list(outcomes_of(kind(pretrained=pretrained).fit(history[:cut]), history[cut:]))
    if kind is TagRecommender:
        return tag_scores(outcomes)
    is_ancestor = [bool(found) and given[0].startswith(found[0] + SEPARATOR) for given, found in outcomes]
    return folder_scores(outcomes) | {"ancestor_first": fmean(is_ancestor)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--validate", action="store_true")
    options = parser.parse_args()
    tagged = read_histories(options.corpora / "tags")
    filed = read_histories(options.corpora / "folders")
    filed["wikivitals"] = texts_as_tree(options.corpora / "texts" / "wikivitals")
    trees = filed | {"blurbs_de": texts_as_tree(options.corpora / "texts" / "blurbs_de")}
    tasks: list[tuple[Kind, Iterator[TrainingHistory], Histories]] = [
        (FolderRecommender, folder_histories(filed, tagged), trees),
        (TagRecommender, tag_histories(tagged), tagged),
    ]
    weights: State = {}
    for kind, training, validation in tasks:
        tables = [table for given in training for table in candidate_tables(kind, given)]
        if options.validate:
            print_validation(kind, tables, validation)
        else:
            weights |= within(kind.task, train(kind, tables).state())
    if weights:
        write_arrays(WEIGHTS_FILE, weights, compressed=True)


def print_validation(kind: Kind, tables: Sequence[CandidateTable], histories: Histories) -> None:
    for name, history in histories.items():
        pretrained = train(kind, [table for table in tables if table.source != name])
        forms = {name: history}
        if kind is FolderRecommender:
            forms[f"{name}, below one root"] = below_one_root(history)
        for form, posts in forms.items():
            scores = validate(kind, pretrained, posts)
            print(f"{form}:", *(f"{measure} {value:.3f}" for measure, value in scores.items()), flush=True)


if __name__ == "__main__":
    main()
