"""What a recommender learns from, and what it answers."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol, Self

LIKELY = 0.5
"""The probability from which a suggestion is preselected."""


@dataclass(frozen=True, slots=True)
class Post:
    """A user's bookmark. Its labels are tags or folders, as the recommender at hand suggests."""

    user: str = ""
    url: str = ""
    title: str = ""
    description: str = ""
    time: datetime | None = None
    """Without one, the post says nothing of what its user is busy with."""
    labels: tuple[str, ...] = ()
    text: str = ""
    """The page's own text, if it was fetched."""


@dataclass(frozen=True, slots=True)
class Suggestion:
    label: str
    score: float
    reason: str = ""
    preselected: bool = False
    """Likely enough to be ticked in advance."""


class Recommender(Protocol):
    def fit(self, posts: Iterable[Post]) -> Self:
        """Start afresh from a history, oldest post first."""

    def recommend(self, post: Post) -> list[Suggestion]:
        """The best labels, best first. The post's own are not looked at."""

    def learn(self, post: Post) -> None:
        """Take in one more post."""
