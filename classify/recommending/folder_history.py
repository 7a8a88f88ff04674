"""A tree, and what was filed in it."""

from functools import lru_cache

import numpy as np

from themecrawl.classify.recommending.arrays import Array, Column, State, part, within
from themecrawl.classify.recommending.catch_alls import is_catch_all
from themecrawl.classify.recommending.history import (
    ADDRESS,
    DOMAIN,
    GRAM,
    NOBODY,
    PAIR,
    SECTION,
    SITE,
    History,
    Numbering,
    address_terms,
    pair_terms,
)
from themecrawl.classify.recommending.posts import Post
from themecrawl.classify.recommending.wording import address_words, name_parts, root
from themecrawl.ingest.labels import join_label, split_label

_KEYWORDS = 30
_OPENING_WORDS = 32
_ROOT_SHARE = 0.7
_WEIGHTS = {DOMAIN: 0.5, SITE: 0.5, SECTION: 0.5, ADDRESS: 0.0, GRAM: 0.55, PAIR: 0.5}


class FolderHistory:
    """Each folder's name is a post too, so a folder is known before its first use."""

    def __init__(self, state: State | None = None) -> None:
        state = state or {}
        self.history = History(part("history", state))
        self.labels: list[str] = list(state.get("labels", ()))
        self.numbers = Numbering(self.labels)
        self.parents = Column(state.get("parents", ()), np.intp)
        self.sizes = Column(state.get("sizes", ()), np.intp)
        self.name_posts = Column(state.get("name_posts", ()), np.intp)
        self._kind_weights = Column(state.get("kind_weights", ()), np.float64)
        self.weights = Column(state.get("weights", ()), np.float64)
        """For each term, the weight of its kind times its rarity."""
        self.lengths = Column(state.get("lengths", ()), np.float64)
        """For each post, the norm of its terms' weights."""
        self._names: tuple[Array, Array, Array] | None = None
        self._branches: Array | None = None

    def state(self) -> State:
        return within("history", self.history.state()) | {
            "labels": self.labels,
            "parents": self.parents.values,
            "sizes": self.sizes.values,
            "name_posts": self.name_posts.values,
            "kind_weights": self._kind_weights.values,
            "weights": self.weights.values,
            "lengths": self.lengths.values,
        }

    def folder(self, label: str) -> int:
        """The folder's number. A new one is entered, after its parents."""
        if label not in self.numbers:
            *above, name = split_label(label) or (label,)
            parent = self.folder(join_label(above)) if above else NOBODY
            self.parents.extend([parent])
            self._branches = None
            self.sizes.extend([0])
            self.name_posts.extend([len(self.history)])
            self.labels.append(label)
            self._enter(None, list(dict.fromkeys(_word_terms(name_parts(name)))), [self.numbers.enter(label)])
        return self.numbers[label]

    def branches(self) -> Array:
        """For each folder, the topmost one above it that says something about its subject, or else itself.

        A catch-all says nothing, and neither does a folder that holds most of the tree.
        """
        if self._branches is None:
            parents = self.parents.values.tolist()
            below = [0] * len(parents)
            for folder in reversed(range(len(parents))):
                if parents[folder] != NOBODY:
                    below[parents[folder]] += below[folder] + 1
            roots = {NOBODY} | {parent for parent in set(parents) - {NOBODY} if self._is_root(parent, below[parent])}
            branches: list[int] = []
            for folder, parent in enumerate(parents):
                branches.append(folder if parent in roots else branches[parent])
            self._branches = np.array(branches, np.intp)
        return self._branches

    def _is_root(self, folder: int, descendants: int) -> bool:
        return descendants > _ROOT_SHARE * len(self.labels) or is_catch_all(self.labels[folder])

    def add(self, post: Post) -> None:
        folders = [self.folder(label) for label in dict.fromkeys(post.labels)]
        self.sizes.values[folders] += 1
        self._enter(post, list(self.terms(post)), folders)

    def forget(self, url: str) -> None:
        np.subtract.at(self.sizes.values, self.history.labels.gather(self.history.forget(url))[0], 1)

    def _enter(self, post: Post | None, terms: list[str], folders: list[int]) -> None:
        history = self.history
        new = [_WEIGHTS.get(term[0], 1.0) for term in terms if term not in history.vocabulary]
        self._kind_weights.extend(new)
        self.weights.extend(new)
        own = self._reweigh(history.add(post, terms, folders))
        self.lengths.extend([np.sqrt(own @ own + 1)])
        self._names = None
        # Rarities drift as posts come, so all weights and lengths are renewed each time the history has grown a little.
        if len(history) % (1 << max(0, len(history).bit_length() - 4)) == 0:
            self._reweigh(slice(None))
            squares = np.append(0, self.weights.values[history.terms.items.values] ** 2).cumsum(dtype=float)
            self.lengths.values[:] = np.sqrt(np.diff(squares[history.terms.starts.values]) + 1)

    def _reweigh(self, terms: Array | slice) -> Array:
        rarity = self.history.rarity(self.history.frequencies.values[terms])
        self.weights.values[terms] = self._kind_weights.values[terms] * rarity
        return self.weights.values[terms]

    def names(self) -> tuple[Array, Array, Array]:
        """The terms of all folders' names, the folder of each, and its share of the name's weight."""
        if self._names is None:
            terms, folders = self.history.terms.gather(self.name_posts.values)
            squares = self.weights.values[terms] ** 2
            self._names = terms, folders, squares / np.bincount(folders, squares)[folders]
        return self._names

    def terms(self, post: Post) -> dict[str, float]:
        """Each with its emphasis, which is greatest for the title's first words and those that the address repeats."""
        title = name_parts(post.title)[:_OPENING_WORDS]
        # After a short title, the note's beginning is read like the rest of it.
        title += name_parts(post.description)[: _OPENING_WORDS - len(title)]
        keywords = self.history.keywords(f"{post.description} {post.text}", _KEYWORDS)
        terms = dict.fromkeys([*map(root, keywords), *_word_terms(address_words(post.url)[:16])], 0.6)
        in_title: dict[str, float] = {}
        for position, word in enumerate(title):
            for term in _terms_of(word):
                in_title.setdefault(term, 1.3 / (1 + position / 20))
        in_title |= dict.fromkeys([*pair_terms(title), *address_terms(post.url)], 1.0)
        return terms | {term: 1.4 * emphasis if term in terms else emphasis for term, emphasis in in_title.items()}


def _word_terms(found: list[str]) -> list[str]:
    """Roots, and the runs of three letters that find a word inside another. In Chinese a character is a word."""
    return [term for word in found for term in _terms_of(word)]


@lru_cache(maxsize=2**14)
def _terms_of(word: str) -> tuple[str, ...]:
    word = word[:24]
    padded = f" {word} "
    runs = [padded[start : start + 3] for start in range(len(word))]
    return root(word), *(GRAM + run for run in (word if "\u3400" <= word[0] <= "\u9fff" else runs))
