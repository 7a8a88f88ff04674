"""What a bookmark manager does without looking at the page."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest
from typing import Self

from themecrawl.classify.recommending.measures import TOP
from themecrawl.classify.recommending.posts import Post, Suggestion


class MostUsed:
    def __init__(self) -> None:
        self._scores: dict[str, dict[str, int]] = defaultdict(dict)
        self._posts = 0

    def fit(self, posts: Iterable[Post]) -> Self:
        self._scores.clear()
        for post in posts:
            self.learn(post)
        return self

    def learn(self, post: Post) -> None:
        self._posts += 1
        scores = self._scores[post.user]
        for label in post.labels:
            scores[label] = self._raised(scores.get(label, 0))

    def _raised(self, score: int) -> int:
        return score + 1

    def recommend(self, post: Post) -> list[Suggestion]:
        scores = self._scores[post.user]
        return [Suggestion(label, scores[label]) for label in nlargest(TOP, scores, key=scores.__getitem__)]


class MostRecent(MostUsed):
    def _raised(self, score: int) -> int:
        return self._posts
