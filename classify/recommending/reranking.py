"""What the two default recommenders share: evidence for a few dozen candidates, weighed by a network."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import ClassVar, Self

from themecrawl.classify.blas import one_core
from themecrawl.classify.recommending.arrays import State, part, within
from themecrawl.classify.recommending.history import History
from themecrawl.classify.recommending.network import Example, Network
from themecrawl.classify.recommending.posts import Post
from themecrawl.ingest.arrays import read_arrays

PRIORS = Path(__file__).with_name("priors.npz")
ADAPTING_POSTS = 400
"""`fit` adapts the network to the end of a history. Earlier posts serve as evidence only."""


@cache
def _priors() -> State:
    return read_arrays(PRIORS)


class Reranker(ABC):
    """Not thread-safe."""

    kind: ClassVar[str]
    exclusive: ClassVar[bool]
    rate: ClassVar[float]

    def __init__(self) -> None:
        self.restore({})

    def restore(self, state: State) -> Self:
        """Go on from where `state` was taken."""
        self.network = Network(part("network", state) or part(self.kind, _priors()), exclusive=self.exclusive)
        self._restore_evidence(part("evidence", state))
        return self

    def state(self) -> State:
        """All that was learned, for `write_arrays`."""
        return within("network", self.network.state()) | within("evidence", self._evidence_state())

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
        if post.labels and (seconds > 1).all() and (example := self.example(post)):
            self.network.step([example], self.rate)
        self.remember(post)

    @property
    @abstractmethod
    def history(self) -> History: ...

    @abstractmethod
    def example(self, post: Post) -> Example | None:
        """The candidates for a post that is not yet known, beside what its user chose."""

    @abstractmethod
    def remember(self, post: Post) -> None:
        """Keep a post as evidence, and leave the network as it is."""

    @abstractmethod
    def _restore_evidence(self, state: State) -> None: ...

    @abstractmethod
    def _evidence_state(self) -> State: ...
