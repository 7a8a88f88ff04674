"""Earlier posts, found by their terms. Learning a post is appending it, so nothing is ever refitted."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from itertools import pairwise

import numpy as np

from themecrawl.classify.recommending.arrays import Array, Column, RaggedArray, State, part, within
from themecrawl.classify.recommending.posts import Post
from themecrawl.classify.recommending.wording import MAX_TEXT, folded_words, places, root
from themecrawl.ingest.addresses import address_key

NOBODY = -1
_FORGOTTEN = -2

# The kinds of term. All but a word begin with their kind's character.
WORD = " "
GRAM = "~"
PAIR = "&"
DOMAIN = "*"
SITE = "@"
SECTION = "/"
ADDRESS = "="
_KINDS = GRAM + PAIR + DOMAIN + SITE + SECTION + ADDRESS


def kinds_of(terms: Iterable[str]) -> Array:
    return np.array([term[0] if term[0] in _KINDS else WORD for term in terms], "U1")


def pair_terms(found: list[str]) -> list[str]:
    return [f"{PAIR}{one} {other}" for one, other in pairwise(map(root, found[:32]))]


@lru_cache(maxsize=16)
def address_terms(url: str) -> tuple[str, ...]:
    """The address's own term comes last."""
    around = (kind + place for kind, place in zip((DOMAIN, SITE, SECTION), places(url), strict=False))
    own = ADDRESS + blake2b(address_key(url, any_fragment=True).encode(errors="replace"), digest_size=8).hexdigest()
    return (*around, own) if url else ()


class Numbering(dict[str, int]):
    """Numbers names in the order they come."""

    def __init__(self, names: Sequence[str] = ()) -> None:
        super().__init__(zip(names, range(len(names)), strict=True))

    def enter(self, name: str) -> int:
        return self.setdefault(name, len(self))


class History:
    """Posts are numbered from 0. Each has terms, labels, a user and a time, which is NaN where unknown."""

    def __init__(self, state: State | None = None) -> None:
        state = state or {}
        self.vocabulary = Numbering(state.get("vocabulary", ()))
        self.user_numbers = Numbering(state.get("user_names", ()))
        self.terms = RaggedArray(part("terms", state))
        self.labels = RaggedArray(part("labels", state))
        self.users = Column(state.get("users", ()), np.int32)
        self.times = Column(state.get("times", ()), np.float64)
        self._stored_postings = RaggedArray(part("postings", state))
        self.frequencies = Column(np.diff(self._stored_postings.starts.values))
        self._postings: dict[int, array[int]] = {}
        self._timelines: dict[int, array[int]] = defaultdict(lambda: array("i"))
        self._has_forgotten = bool((self.users.values == _FORGOTTEN).any())
        dated = np.flatnonzero(~np.isnan(self.times.values))
        for number, user in zip(dated.tolist(), self.users.values[dated].tolist(), strict=True):
            self._timelines[user].append(number)

    def __len__(self) -> int:
        return len(self.users.values)

    def add(self, post: Post | None, terms: Iterable[str], labels: Sequence[int]) -> Array:
        """Append a post, or terms that nobody posted. Returns the terms' numbers."""
        number = len(self)
        user = self.user_numbers.enter(post.user) if post else NOBODY
        vocabulary = self.vocabulary
        postings = self._postings
        numbers = [vocabulary.setdefault(term, len(vocabulary)) for term in terms]
        for term in numbers:
            (postings.get(term) or self._posting_list(term)).append(number)
        self.terms.append(numbers)
        self.frequencies.extend([0] * (len(vocabulary) - len(self.frequencies)))
        self.frequencies.values[self.terms[number]] += 1
        self.labels.append(labels)
        self.users.extend([user])
        self.times.extend([post.time.timestamp() if post and post.time else math.nan])
        if post and post.time:
            self._timelines[user].append(number)
        return self.terms[number]

    def _posting_list(self, term: int) -> "array[int]":
        if term not in self._postings:
            is_stored = term < len(self._stored_postings)
            self._postings[term] = array("i", self._stored_postings[term].tobytes() if is_stored else b"")
        return self._postings[term]

    def known(self, terms: Iterable[str]) -> tuple[list[str], list[int]]:
        """The terms that some post has, and their numbers."""
        names = [*filter(self.vocabulary.__contains__, terms)]
        return names, [*map(self.vocabulary.__getitem__, names)]

    def postings(self, terms: Iterable[int], newest: int) -> tuple[Array, Array]:
        """The newest posts of each term, oldest first, and for each the position of its term."""
        lists = [(self._postings.get(term) or self._posting_list(term))[-newest:] for term in terms]
        posts = np.frombuffer(b"".join(lists), np.int32).astype(np.intp)
        positions = np.arange(len(lists)).repeat(np.fromiter(map(len, lists), np.intp, len(lists)))
        if self._has_forgotten:
            kept = self.users.values[posts] != _FORGOTTEN
            return posts[kept], positions[kept]
        return posts, positions

    def posts_of(self, url: str) -> Array:
        return self.postings(self.known(address_terms(url)[-1:])[1], len(self))[0]

    def forget(self, url: str) -> Array:
        """From now on no search finds the posts of this address. Returns them."""
        posts = self.posts_of(url)
        for post in posts[~np.isnan(self.times.values[posts])]:
            self._timelines[self.users.values[post]].remove(post)
        self.users.values[posts] = _FORGOTTEN
        self.times.values[posts] = math.nan
        self._has_forgotten |= len(posts) > 0
        return posts

    def latest(self, post: Post, count: int) -> tuple[Array, Array]:
        """The dated posts that its user made last, newest first, and how many seconds lie between them and it."""
        timeline = self._timelines.get(self.user_numbers.get(post.user, NOBODY)) if post.time else None
        if not (timeline and post.time):
            return np.zeros(0, np.intp), np.zeros(0)
        posts = np.array(timeline[-count:], np.intp)[::-1]
        return posts, np.abs(post.time.timestamp() - self.times.values[posts])

    def frequency(self, term: str) -> int:
        number = self.vocabulary.get(term)
        return 0 if number is None else self.frequencies.values.item(number)

    def rarity(self, frequencies: Array | int) -> Array:
        rarity: Array = np.log((len(self) + 2) / (frequencies + 0.5))
        return rarity

    def keywords(self, text: str, count: int) -> list[str]:
        """The words that set a long text apart from the posts so far."""
        counts = Counter(word for word in folded_words(text, MAX_TEXT) if len(word) > 1 and not word.isdigit())
        if len(counts) <= count:
            return list(counts)
        frequencies = [self.frequency(root(word)) for word in counts]
        # A word that no post has yet is more often an accident than a subject.
        weights = (1 + np.log(list(counts.values()))) * self.rarity(np.maximum(frequencies, 3))
        candidates = list(counts)
        return [candidates[position] for position in np.argsort(-weights, kind="stable")[:count]]

    def state(self) -> State:
        terms, posts = self.terms.gather(np.arange(len(self)))
        postings = {
            "items": posts[np.argsort(terms.astype(np.int32), kind="stable")].astype(np.int32),
            "starts": np.append(0, self.frequencies.values.cumsum()),
        }
        return {
            "vocabulary": list(self.vocabulary),
            "user_names": list(self.user_numbers),
            "users": self.users.values,
            "times": self.times.values,
            **within("terms", self.terms.state()),
            **within("labels", self.labels.state()),
            **within("postings", postings),
        }
