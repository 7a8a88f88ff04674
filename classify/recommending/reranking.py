"""What the two default recommenders share: features for a few dozen candidates, and a network that scores them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

from themecrawl.classify.blas import one_core
from themecrawl.classify.recommending.arrays import Array, Features, State, as_table, part, within
from themecrawl.classify.recommending.history import History
from themecrawl.classify.recommending.posts import Post
from themecrawl.classify.recommending.scoring import Pretrained, Scorer, shipped

ADAPTING_POSTS = 400
"""`fit` adapts the scores to the end of a history. Earlier posts are only remembered."""


@dataclass(frozen=True, slots=True)
class JudgedCandidates:
    features: Features
    chosen: Array
    """For each candidate, whether the user chose it."""


class Reranker(ABC):
    """Not thread-safe. `pretrained` takes the place of the shipped weights."""

    task: ClassVar[str]
    exclusive: ClassVar[bool]
    learning_rate: ClassVar[float]

    def __init__(self, pretrained: Pretrained | None = None) -> None:
        self._pretrained = pretrained
        self.restore({})

    def restore(self, state: State) -> Self:
        """Go on from where `state` was taken."""
        self._scorer: Scorer | None = None
        self._restored_weights: Array | None = state.get("weights")
        self._restore_history(part("history", state))
        return self

    def state(self) -> State:
        """All that was learned, for `write_arrays`."""
        weights = self._scorer.weights if self._scorer else self._restored_weights
        return {"weights": weights} | within("history", self._history_state())

    def fit(self, posts: Iterable[Post]) -> Self:
        """Start afresh from a history, oldest post first."""
        self.restore({})
        self.learn_all(posts)
        return self

    def learn_all(self, posts: Iterable[Post]) -> None:
        labelled = [post for post in posts if post.labels]
        for post in labelled[:-ADAPTING_POSTS]:
            self.remember(post)
        for post in labelled[-ADAPTING_POSTS:]:
            self.learn(post)

    @one_core()
    def learn(self, post: Post) -> None:
        """Take in one more post."""
        seconds = self.history.latest(post, 1)[1]
        # Posts of one second were filed by a program, whose order says nothing about the user.
        judged = self.judge(post) if post.labels and (seconds > 1).all() else None
        if judged:
            self._scorer_for(judged.features).learn(as_table(judged.features, len(judged.chosen)), judged.chosen)
        self.remember(post)

    def _probabilities(self, features: Features, candidates: int) -> Array:
        return self._scorer_for(features).probabilities(as_table(features, candidates))

    def _scorer_for(self, features: Features) -> Scorer:
        """The weights are loaded on first use, when the features' names are at hand to check them by."""
        if not self._scorer:
            pretrained = self._pretrained or shipped(self.task, tuple(features))
            self._scorer = Scorer(pretrained, self.learning_rate, exclusive=self.exclusive)
            if self._restored_weights is not None:
                self._scorer.weights = self._restored_weights
        return self._scorer

    @property
    @abstractmethod
    def history(self) -> History: ...

    @abstractmethod
    def judge(self, post: Post) -> JudgedCandidates | None:
        """The candidates for a post that is not yet known, beside what its user chose."""

    @abstractmethod
    def remember(self, post: Post) -> None:
        """Add a post to the history, and leave the weights as they are."""

    @abstractmethod
    def _restore_history(self, state: State) -> None: ...

    @abstractmethod
    def _history_state(self) -> State: ...
