"""Suggests where a bookmark belongs."""

from collections.abc import Callable, Iterable
from dataclasses import replace

import numpy as np

from themecrawl.classify.blas import one_core
from themecrawl.classify.recommending.arrays import Array, Column, State
from themecrawl.classify.recommending.catch_alls import is_catch_all
from themecrawl.classify.recommending.folder_features import FolderCandidates, folder_candidates
from themecrawl.classify.recommending.folder_history import FolderHistory
from themecrawl.classify.recommending.folder_parents import children_first, with_parent_of_tie
from themecrawl.classify.recommending.history import History
from themecrawl.classify.recommending.posts import LIKELY, Post, Suggestion
from themecrawl.classify.recommending.reranking import JudgedCandidates, Reranker
from themecrawl.classify.recommending.scoring import Pretrained
from themecrawl.classify.recommending.wording import address_words, name_parts, root
from themecrawl.ingest.addresses import site_of

_SHORTEST_TELLING_WORD = 3


class FolderRecommender(Reranker):
    """Ranks existing folders. A score is the probability that the user picks the folder.

    With nothing preselected it is unsure. `catch_all` tells the labels that are never suggested.
    """

    task = "folders"
    exclusive = True
    learning_rate = 0.002

    def __init__(
        self, top: int = 10, catch_all: Callable[[str], bool] = is_catch_all, *, pretrained: Pretrained | None = None
    ) -> None:
        self.top = top
        self.catch_all = catch_all
        super().__init__(pretrained)

    def _restore_history(self, state: State) -> None:
        self._tree = FolderHistory(state)
        self._allowed = Column((), bool)

    def _history_state(self) -> State:
        return self._tree.state()

    @property
    def history(self) -> History:
        return self._tree.history

    def add_folders(self, labels: Iterable[str]) -> None:
        """Make folders known that hold nothing yet. They can be suggested by their names."""
        for label in labels:
            self._tree.folder(label)

    def remember(self, post: Post) -> None:
        labels = tuple(label for label in post.labels if not self.catch_all(label))
        if labels:
            self._tree.add(replace(post, labels=labels))

    def forget(self, url: str) -> None:
        """Overlook from now on where this address was filed."""
        self._tree.forget(url)

    def judge(self, post: Post) -> JudgedCandidates | None:
        candidates = None if all(map(self.catch_all, post.labels)) else self._candidates(post)
        if not candidates:
            return None
        chosen = [self._tree.labels[folder] in post.labels for folder in candidates.folders]
        return JudgedCandidates(candidates.features, np.array(chosen))

    def _candidates(self, post: Post, as_if_new: bool = False) -> FolderCandidates | None:
        self._allowed.extend([not self.catch_all(label) for label in self._tree.labels[len(self._allowed) :]])
        allowed = self._allowed.values
        return folder_candidates(self._tree, post, allowed, as_if_new) if allowed.any() else None

    @one_core()
    def recommend(self, post: Post, *, as_if_new: bool = False) -> list[Suggestion]:
        """The best folders, best first. With `as_if_new`, where this address is filed already plays no part."""
        candidates = self._candidates(post, as_if_new)
        if not candidates:
            return []
        scores = self._probabilities(candidates.features, len(candidates.folders))
        holds_address = candidates.features["holds address"]
        if holds_address.any():  # Few histories repeat an address, so the network cannot learn this.
            scores = 0.4 * scores + 0.6 * holds_address / holds_address.sum()
        order = np.argsort(-scores, kind="stable")[: max(self.top, 10)]
        words = _telling_words(candidates, post)
        ranking = []
        for row, score in zip(order.tolist(), scores[order].tolist(), strict=True):
            reason = _reason(candidates, row, words[row], site_of(post.url))
            ranking.append(Suggestion(self._tree.labels[candidates.folders[row]], score, reason, score >= LIKELY))
        if len(ranking) > 1 and not holds_address.any():
            ranking = children_first(self._tree, ranking)
            ranking = with_parent_of_tie(self._tree, ranking, _are_worded_alike(candidates, order[:2]))
        return [suggestion for suggestion in ranking if not self.catch_all(suggestion.label)][: self.top]


def _are_worded_alike(candidates: FolderCandidates, rows: Array) -> bool:
    """Whether the post's words point strongly, and about equally, to these candidates."""
    strengths = candidates.features["all words' shares"][rows]
    return bool(strengths.min() > max(0.25, 0.9 * strengths.max()))


def _telling_words(candidates: FolderCandidates, post: Post) -> list[str]:
    """For each candidate the post's word that points to it most, if any points to it clearly."""
    spellings = {root(word): word for word in (*address_words(post.url), *name_parts(post.title))}
    ending = site_of(post.url).rpartition(".")[2]
    words = [spellings.get(word, word) for word in candidates.words]
    can_tell = [word != ending and (len(word) >= _SHORTEST_TELLING_WORD or not word.isascii()) for word in words]
    strengths = candidates.word_strengths * np.array(can_tell)[:, None]
    least = np.full((1, len(candidates.folders)), 0.12)
    words.append("")
    return [words[row] for row in np.concatenate([strengths, least]).argmax(axis=0).tolist()]


def _reason(candidates: FolderCandidates, row: int, word: str, site: str) -> str:
    features = candidates.features
    if features["holds address"][row]:
        return "this address is filed here"
    reasons = []
    if features["share of site"][row] >= 0.2:
        reasons.append(f"holds {np.expm1(features['log count from site'][row]):.0f} from {site}")
    if features["share of name in post"][row] > 0.45:
        reasons.append("its name matches")
    elif word:
        reasons.append(f"holds others with “{word}”")
    if features["recency"][row] >= 1 / 5:
        reasons.append("used last" if features["used last"][row] else "used recently")
    if not reasons:
        return "holds similar bookmarks" if features["closest bookmark"][row] > 0.1 else "a guess"
    return "; ".join(reasons[:2])
