"""Chojnacki and Kłopotek's ensemble of incremental multilabel classifiers for tag recommending."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from enum import StrEnum
from itertools import pairwise, product
from typing import NamedTuple, Self

import numpy as np

from themecrawl.classify.indexing.words import words
from themecrawl.classify.recommending.measures import TOP, f1, plain
from themecrawl.classify.recommending.posts import Post, Suggestion
from themecrawl.ingest.addresses import address_key, is_web

GRID = (0.1, 0.3, 0.6, 0.9)
THRESHOLD = 0.05
VALIDATION_PERIOD = timedelta(days=91)
_BULK = 5
"""This many posts of one user in one second were imported, not typed."""
_REASONS = ("in the title", "in the address", "given to this page before", "one of your tags")


class Mode(StrEnum):
    """What `learn` does. The statistics of words never change after `fit`."""

    STATIC = "static"
    INSERT_ONLY = "insert-only"
    """An unseen user or resource gets a profile, which is never updated."""
    INCREMENTAL = "incremental"


class Weights(NamedTuple):
    title: float = 0.9
    url: float = 0.1
    resource: float = 0.3
    user: float = 0.9


@dataclass(slots=True)
class _Profile:
    posts: int = 0
    tags: dict[str, int] = field(default_factory=dict)
    _commonest: list[str] | None = None

    def count(self, tags: list[str]) -> None:
        self.posts += 1
        for tag in tags:
            self.tags[tag] = self.tags.get(tag, 0) + 1
        if self._commonest:
            self._commonest = heapq.nlargest(TOP, dict.fromkeys(self._commonest + tags), key=self.tags.__getitem__)

    def commonest(self) -> list[str]:
        if not self._commonest:
            self._commonest = heapq.nlargest(TOP, self.tags, key=self.tags.__getitem__)
        return self._commonest

    def shares(self, wanted: Iterable[str]) -> dict[str, float]:
        return {tag: self.tags[tag] / self.posts for tag in wanted if tag in self.tags}


class _WordStatistics:
    """How often a word that a post contains is also its tag."""

    def __init__(self) -> None:
        self._contained: Counter[str] = Counter()
        self._tagged: Counter[str] = Counter()

    def count(self, words: list[str], tags: Iterable[str]) -> None:
        self._contained.update(words)
        self._tagged.update(set(words).intersection(tags))

    def shares(self, words: list[str]) -> dict[str, float]:
        return {word: self._tagged[word] / self._contained[word] for word in words if word in self._tagged}


class EnsembleRecommender:
    """Adds up four weighted probabilities, from the title, the address, the resource's posts and the user's.

    With `weights="search"`, `fit` chooses them as `search_weights` does. The default is the published ones.
    """

    def __init__(self, mode: Mode | str = Mode.INCREMENTAL, weights: Sequence[float] | str = Weights()) -> None:
        self.mode = Mode(mode)
        self._searches = weights == "search"
        self.weights = Weights() if self._searches else Weights(*map(float, weights))
        self._forget()

    def _forget(self) -> None:
        self._title = _WordStatistics()
        self._url = _WordStatistics()
        self._resources: dict[str, _Profile] = defaultdict(_Profile)
        self._users: dict[str, _Profile] = defaultdict(_Profile)
        self._spellings: dict[str, str] = {}

    def fit(self, posts: Iterable[Post]) -> Self:
        if self._searches:
            posts = list(posts)
            self.weights = search_weights(posts, self.mode)
        self._forget()
        for post in posts:
            tags = self._tags(post)
            if tags:
                self._title.count(_title_words(post), tags)
                self._url.count(_url_words(post), tags)
                self._resources[address_key(post.url)].count(tags)
                self._users[post.user].count(tags)
        return self

    def learn(self, post: Post) -> None:
        tags = [] if self.mode is Mode.STATIC else self._tags(post)
        if tags:
            for profiles, key in ((self._resources, address_key(post.url)), (self._users, post.user)):
                if self.mode is Mode.INCREMENTAL or key not in profiles:
                    profiles[key].count(tags)

    def recommend(self, post: Post) -> list[Suggestion]:
        tags, probabilities = self.probabilities(post)
        weighted = probabilities * self.weights
        scores = weighted.sum(axis=1)
        return [
            Suggestion(self._spellings[tags[row]], float(scores[row]), _REASONS[weighted[row].argmax()])
            for row in np.argsort(-scores, kind="stable")[:TOP]
            if scores[row] > THRESHOLD
        ]

    def probabilities(self, post: Post) -> tuple[list[str], np.ndarray]:
        """The candidates, and for each a row with the four sources' probabilities."""
        title = self._title.shares(_title_words(post))
        url = self._url.shares(_url_words(post))
        posted = self._resources.get(address_key(post.url), _Profile()) if post.url else _Profile()
        resource = posted.shares(posted.tags)
        own = self._users.get(post.user, _Profile())
        # No other tag of the user's can be among the best.
        user = own.shares([*own.commonest(), *title, *url, *resource])
        tags = list(title | url | resource | user)
        rows = [(title.get(tag, 0), url.get(tag, 0), resource.get(tag, 0), user.get(tag, 0)) for tag in tags]
        return tags, np.array(rows, float).reshape(-1, len(Weights._fields))

    def _tags(self, post: Post) -> list[str]:
        spelled = {plain(tag): tag for tag in post.labels if plain(tag)}
        self._spellings |= spelled
        return list(spelled)


def _title_words(post: Post) -> list[str]:
    return list(dict.fromkeys(_candidates(post.title) + _candidates(post.description)))


def _url_words(post: Post) -> list[str]:
    """A BibTeX post has no web address, and so none."""
    return list(dict.fromkeys(_candidates(post.url))) if is_web(post.url) else []


def _candidates(text: str) -> list[str]:
    found = words(text)
    return found + [one + other for one, other in pairwise(found)]


def search_weights(
    posts: Sequence[Post], mode: Mode | str = Mode.INCREMENTAL, period: timedelta = VALIDATION_PERIOD
) -> Weights:
    """The weights of the grid with the best F1@5 on the history's last `period`, bulk imports left out.

    The published weights are kept unless others beat them.
    """
    times = [post.time for post in posts if post.time]
    if not times:
        return Weights()
    start = max(times) - period
    bursts = Counter(map(_burst, posts))
    ensemble = EnsembleRecommender(mode).fit(post for post in posts if not post.time or post.time <= start)
    grid = np.array([Weights(), *product(GRID, repeat=len(Weights._fields))])
    precision, recall = np.zeros((2, len(grid)))
    for post in posts:
        if not post.time or post.time <= start:
            continue
        truth = set(map(plain, post.labels)) - {""}
        if truth and bursts[_burst(post)] < _BULK:
            tags, probabilities = ensemble.probabilities(post)
            scores = grid @ probabilities.T
            top = np.argsort(-scores, axis=1, kind="stable")[:, :TOP]
            offered = np.take_along_axis(scores, top, axis=1) > THRESHOLD
            right = (np.array([tag in truth for tag in tags], bool)[top] & offered).sum(axis=1)
            precision += right / np.maximum(offered.sum(axis=1), 1)
            recall += right / len(truth)
        ensemble.learn(post)
    return Weights(*grid[np.argmax(list(map(f1, precision, recall)))].tolist())


def _burst(post: Post) -> tuple[str, int | None]:
    return post.user, int(post.time.timestamp()) if post.time else None
