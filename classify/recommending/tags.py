"""Suggests a bookmark's tags."""

import numpy as np

from themecrawl.classify.blas import one_core
from themecrawl.classify.recommending.arrays import Array, State
from themecrawl.classify.recommending.history import History
from themecrawl.classify.recommending.measures import TOP
from themecrawl.classify.recommending.posts import LIKELY, Post, Suggestion
from themecrawl.classify.recommending.reranking import JudgedCandidates, Reranker
from themecrawl.classify.recommending.tag_features import TagCandidates, tag_candidates
from themecrawl.classify.recommending.tag_history import Habits, TagHistory
from themecrawl.classify.recommending.wording import tag_key


class TagRecommender(Reranker):
    """Offers up to five tags, as many as are likely to be right. A score is the probability that the user picks it."""

    task = "tags"
    exclusive = False
    learning_rate = 0.0005

    def _restore_history(self, state: State) -> None:
        self._known = TagHistory(state)

    def _history_state(self) -> State:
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

    def judge(self, post: Post) -> JudgedCandidates | None:
        candidates = tag_candidates(self._known, post)
        if not candidates.keys:
            return None
        chosen = set(map(tag_key, post.labels))
        return JudgedCandidates(candidates.features, np.array([key in chosen for key in candidates.keys]))

    @one_core()
    def recommend(self, post: Post) -> list[Suggestion]:
        candidates = tag_candidates(self._known, post)
        if not candidates.keys:
            return []
        scores = self._probabilities(candidates.features, len(candidates.keys))
        habits = self._known.habits.get(post.user) or Habits()
        suggestions = []
        for row in worth_offering(scores):
            score = float(scores[row])
            spelling = self._spelling(candidates, row, habits)
            suggestions.append(Suggestion(spelling, score, _reason(candidates, row), score >= LIKELY))
        return suggestions

    def _spelling(self, candidates: TagCandidates, row: int, habits: Habits) -> str:
        """The user's own; for a tag that is new to the user, in the user's manner or as others write it."""
        key = candidates.keys[row]
        if key in habits.uses:
            return habits.spellings.get(key, key)
        if key in candidates.phrases:
            return habits.coin(candidates.phrases[key])
        return self._known.spellings[self._known.numbers[key]]


def worth_offering(probabilities: Array) -> list[int]:
    """The best few, cut where expected precision and expected recall add up to most."""
    order = np.argsort(-probabilities, kind="stable")[:TOP]
    best = probabilities[order]
    precision = best.cumsum() / np.arange(1, len(order) + 1)
    recall = (best / (1 + probabilities.sum() - best)).cumsum()
    return list(order[: 1 + np.argmax(precision + recall)])


def _reason(candidates: TagCandidates, row: int) -> str:
    features = candidates.features
    if features["address"][row] or features["address for others"][row]:
        return "given to this address before"
    if candidates.keys[row] in candidates.phrases:
        return "in the title, address or note"
    if features["site"][row] > max(0.4, features["best word"][row]):
        return "usual for this site"
    if features["best word"][row] > 0.4:
        return "given to similar bookmarks"
    return "used recently" if features["log posts since last use"][row] <= np.log(10) else "used before"
