"""Suggests a bookmark's tags."""

import numpy as np

from themecrawl.classify.blas import one_core
from themecrawl.classify.recommending.arrays import Array, State
from themecrawl.classify.recommending.history import History
from themecrawl.classify.recommending.measures import TOP
from themecrawl.classify.recommending.network import Example
from themecrawl.classify.recommending.posts import Post, Suggestion
from themecrawl.classify.recommending.reranking import Reranker
from themecrawl.classify.recommending.tag_evidence import Evidence, weigh_up
from themecrawl.classify.recommending.tag_history import Habits, TagHistory
from themecrawl.classify.recommending.wording import tag_key

LIKELY = 0.5
"""The probability from which a tag is preselected."""


class TagRecommender(Reranker):
    """Offers up to five tags, as many as are likely to be right. A score is the probability that the user picks it."""

    kind, exclusive, rate = "tags", False, 0.0004

    def _restore_evidence(self, state: State) -> None:
        self._known = TagHistory(state)

    def _evidence_state(self) -> State:
        return self._known.state()

    @property
    def history(self) -> History:
        return self._known.history

    def remember(self, post: Post) -> None:
        if post.labels:
            self._known.add(post)

    def forget(self, url: str) -> None:
        """Overlook from now on how this address was tagged."""
        self._known.forget(url)

    def example(self, post: Post) -> Example | None:
        evidence, chosen = weigh_up(self._known, post), set(map(tag_key, post.labels))
        return Example(evidence.features, np.array([key in chosen for key in evidence.keys])) if evidence.keys else None

    @one_core()
    def recommend(self, post: Post) -> list[Suggestion]:
        evidence = weigh_up(self._known, post)
        if not evidence.keys:
            return []
        chances = self.network.probabilities(evidence.features)
        habits = self._known.habits.get(post.user) or Habits()
        return [
            Suggestion(self._spelling(evidence, row, habits), chance, _reason(evidence, row), chance >= LIKELY)
            for row in worth_offering(chances)
            for chance in [float(chances[row])]
        ]

    def _spelling(self, evidence: Evidence, row: int, habits: Habits) -> str:
        """The user's own; for a tag that is new to the user, in the user's manner or as others write it."""
        key = evidence.keys[row]
        if key in habits.uses:
            return habits.spellings.get(key, key)
        if key in evidence.phrases:
            return habits.coin(evidence.phrases[key])
        return self._known.spellings[self._known.numbers[key]]


def worth_offering(chances: Array) -> list[int]:
    """The best few, cut where expected precision and expected recall add up to most."""
    order = np.argsort(-chances, kind="stable")[:TOP]
    best = chances[order]
    precision = best.cumsum() / np.arange(1, len(order) + 1)
    recall = (best / (1 + chances.sum() - best)).cumsum()
    return list(order[: 1 + np.argmax(precision + recall)])


def _reason(evidence: Evidence, row: int) -> str:
    if evidence.on_address[row]:
        return "given to this address before"
    if evidence.keys[row] in evidence.phrases:
        return "in the title, address or note"
    if evidence.on_site[row] > max(0.4, evidence.by_word[row]):
        return "usual for this site"
    if evidence.by_word[row] > 0.4:
        return "given to similar bookmarks"
    return "used recently" if evidence.posts_ago[row] <= 10 else "used before"
