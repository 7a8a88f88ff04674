"""A tree, and what was filed in it."""

import numpy as np

from themecrawl.classify.recommending.arrays import Array, Column, State, as_array, from_array, part, within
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
_WEIGHTS = {DOMAIN: 0.5, SITE: 0.5, SECTION: 0.5, ADDRESS: 0.0, GRAM: 0.6, PAIR: 0.5}


class FolderHistory:
    """Each folder's name is a post too, so a folder is known before its first use."""

    def __init__(self, state: State | None = None) -> None:
        state = state or {}
        self.history = History(part("history", state))
        self.labels: list[str] = from_array(state["labels"]) if state else []
        self.numbers = Numbering(self.labels)
        self.parents, self.sizes, self.name_posts = (
            Column(state.get(name, ()), np.intp) for name in ("parents", "sizes", "name_posts")
        )
        self._weights, self.lengths = (Column(state.get(name, ()), np.float64) for name in ("weights", "lengths"))

    def state(self) -> State:
        return within("history", self.history.state()) | {
            "labels": as_array(self.labels),
            "parents": self.parents.values,
            "sizes": self.sizes.values,
            "name_posts": self.name_posts.values,
            "weights": self._weights.values,
            "lengths": self.lengths.values,
        }

    def folder(self, label: str) -> int:
        """The folder's number. A new one is entered, after its parents."""
        if label not in self.numbers:
            *above, name = split_label(label) or (label,)
            self.parents.extend([self.folder(join_label(above)) if above else NOBODY])
            self.sizes.extend([0])
            self.name_posts.extend([len(self.history)])
            self.labels.append(label)
            self._enter(None, list(dict.fromkeys(_word_terms(name_parts(name)))), [self.numbers.enter(label)])
        return self.numbers[label]

    def add(self, post: Post) -> None:
        folders = [self.folder(label) for label in dict.fromkeys(post.labels)]
        self.sizes.values[folders] += 1
        self._enter(post, self.terms(post), folders)

    def forget(self, url: str) -> None:
        np.subtract.at(self.sizes.values, self.history.labels.gather(self.history.forget(url))[0], 1)

    def _enter(self, post: Post | None, terms: list[str], folders: list[int]) -> None:
        vocabulary = self.history.vocabulary
        self._weights.extend([_WEIGHTS.get(term[0], 1.0) for term in terms if term not in vocabulary])
        weights = self.weigh(self.history.add(post, terms, folders))
        self.lengths.extend([np.sqrt(weights @ weights + 1)])
        # Rarities drift as posts come, so the lengths of the posts' vectors are renewed a few at a time.
        if (count := len(self.history)) % 16 == 0:
            due = np.unique((np.arange(128) + 8 * count) * 7919 % count)
            terms_due, positions = self.history.terms.gather(due)
            self.lengths.values[due] = np.sqrt(np.bincount(positions, self.weigh(terms_due) ** 2, len(due)) + 1)

    def weigh(self, terms: Array) -> Array:
        weights: Array = self._weights.values[terms] * self.history.rarity(self.history.frequencies.values[terms])
        return weights

    def terms(self, post: Post) -> list[str]:
        title = name_parts(post.title)
        keywords = self.history.keywords(f"{post.description} {post.text}", _KEYWORDS)
        terms = [
            *_word_terms(title),
            *_word_terms(address_words(post.url)[:20]),
            *pair_terms(title),
            *map(root, keywords),
            *address_terms(post.url),
        ]
        return list(dict.fromkeys(terms))


def _word_terms(found: list[str]) -> list[str]:
    """Roots, and the runs of four letters that find a word inside another. In Chinese a character is a word."""
    terms = [root(word) for word in found]
    for word in found:
        padded = f" {word[:24]} "
        is_ideographic = "\u3400" <= word[0] <= "\u9fff"
        terms += [
            GRAM + gram for gram in (word if is_ideographic else [padded[n : n + 4] for n in range(len(padded) - 3)])
        ]
    return terms
