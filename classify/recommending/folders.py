"""Suggests where a bookmark belongs."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import compress

import numpy as np

from themecrawl.classify.blas import one_core
from themecrawl.classify.recommending.arrays import Array, Column, State
from themecrawl.classify.recommending.catch_alls import is_catch_all
from themecrawl.classify.recommending.folder_evidence import Evidence, weigh_up
from themecrawl.classify.recommending.folder_history import FolderHistory
from themecrawl.classify.recommending.history import NOBODY, History
from themecrawl.classify.recommending.network import Example
from themecrawl.classify.recommending.posts import Post, Suggestion
from themecrawl.classify.recommending.reranking import Reranker
from themecrawl.classify.recommending.wording import address_words, name_parts, root
from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.labels import split_label

LIKELY = 0.5
"""The probability from which a folder is preselected."""
_TIE = 0.6
"""Siblings tie when the second is at least this likely, measured against the first."""


class FolderRecommender(Reranker):
    """Ranks existing folders. A score is the probability that the user picks the folder.

    With nothing preselected it is unsure. `catch_all` tells the labels that are never suggested.
    """

    kind, exclusive, rate = "folders", True, 0.001

    def __init__(self, top: int = 10, catch_all: Callable[[str], bool] = is_catch_all) -> None:
        self.top, self.catch_all = top, catch_all
        super().__init__()

    def _restore_evidence(self, state: State) -> None:
        self._tree = FolderHistory(state)
        self._allowed = Column((), bool)

    def _evidence_state(self) -> State:
        return self._tree.state()

    @property
    def history(self) -> History:
        return self._tree.history

    def add_folders(self, labels: Iterable[str]) -> None:
        """Make folders known that hold nothing yet. They can be suggested by their names."""
        for label in labels:
            self._tree.folder(label)

    def remember(self, post: Post) -> None:
        if labels := tuple(label for label in post.labels if not self.catch_all(label)):
            self._tree.add(replace(post, labels=labels))

    def forget(self, url: str) -> None:
        """Overlook from now on where this address was filed."""
        self._tree.forget(url)

    def example(self, post: Post) -> Example | None:
        if all(map(self.catch_all, post.labels)) or not (evidence := self._evidence(post)):
            return None
        chosen = [self._tree.labels[folder] in post.labels for folder in evidence.folders]
        return Example(evidence.features, np.array(chosen))

    def _evidence(self, post: Post, as_if_new: bool = False) -> Evidence | None:
        self._allowed.extend([not self.catch_all(label) for label in self._tree.labels[len(self._allowed) :]])
        return weigh_up(self._tree, post, self._allowed.values, as_if_new) if self._allowed.values.any() else None

    @one_core()
    def recommend(self, post: Post, *, as_if_new: bool = False) -> list[Suggestion]:
        """The best folders, best first. With `as_if_new`, where this address is filed already plays no part."""
        if not (evidence := self._evidence(post, as_if_new)):
            return []
        chances = self.network.probabilities(evidence.features)
        if evidence.holds_address.any():  # Few histories repeat an address, so the network cannot learn this.
            chances = 0.4 * chances + 0.6 * evidence.holds_address / evidence.holds_address.sum()
        order = np.argsort(-chances, kind="stable")[: max(self.top, 2)]
        spelled = {root(word): word for word in (*address_words(post.url), *name_parts(post.title))}
        site = site_of(post.url)
        ranking = [
            Suggestion(self._tree.labels[folder], chance, _reason(evidence, row, site, spelled), chance >= LIKELY)
            for row, folder, chance in zip(
                order.tolist(), evidence.folders[order], chances[order].tolist(), strict=True
            )
        ]
        if not evidence.holds_address[order[0]]:
            ranking = self._with_parent(ranking, evidence.folders[order], evidence.wording[order])
        return ranking[: self.top]

    def _with_parent(self, ranking: list[Suggestion], folders: Array, wording: Array) -> list[Suggestion]:
        """Where the best two are siblings that tie, their parent is offered too: first, if nothing tells them apart."""
        parents = self._tree.parents.values[folders]
        if len(ranking) < 2 or parents[0] != parents[1] or parents[0] == NOBODY or not self._allowed.values[parents[0]]:
            return ranking
        first, second = ranking[:2]
        worded_alike = wording[:2].min() > max(0.25, 0.9 * wording[:2].max())
        if not (worded_alike or (second.score >= _TIE * first.score and first.score + second.score >= 0.3)):
            return ranking
        label, is_inside = self._tree.labels[parents[0]], (parents == parents[0]) | (folders == parents[0])
        inside = min(1.0, sum(one.score for one in compress(ranking, is_inside)))
        is_level = worded_alike or second.score >= 0.9 * first.score
        leads = is_level and inside >= 0.75 * sum(one.score for one in ranking)
        reason = f"{split_label(first.label)[-1]} and {split_label(second.label)[-1]} fit alike"
        others = [replace(one, preselected=False) if leads else one for one in ranking if one.label != label]
        place = 0 if leads else 2 + any(one.score > 0.03 for one in others[2:3])
        earlier = next((position for position, one in enumerate(ranking) if one.label == label), place)
        others.insert(min(place, earlier), Suggestion(label, inside, reason, bool(leads) and inside >= LIKELY))
        return others


def _reason(evidence: Evidence, row: int, site: str, spelled: dict[str, str]) -> str:
    if evidence.holds_address[row]:
        return "this address is filed here"
    reasons = []
    if evidence.named[row] > 0.45:
        reasons.append("its name matches")
    elif evidence.word_strength[row] >= 0.12 and not site.endswith(f".{(word := evidence.words[row])}"):
        reasons.append(f"holds others with “{spelled.get(word, word)}”")
    if evidence.site_share[row] >= 0.2:
        reasons.insert(0, f"holds {evidence.from_site[row]:.0f} from {site}")
    if evidence.posts_ago[row] < 5.5:
        reasons.append("used last" if evidence.posts_ago[row] < 1.5 else "used recently")
    return "; ".join(reasons[:2]) or ("holds similar bookmarks" if evidence.likeness[row] > 0.1 else "a guess")
