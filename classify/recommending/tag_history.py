"""Who used which tags, on what, and in which spelling."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from itertools import pairwise

import numpy as np

from themecrawl.classify.indexing.words import is_unspaced
from themecrawl.classify.recommending.arrays import Column, State, part, within
from themecrawl.classify.recommending.history import History, Numbering, address_terms, pair_terms
from themecrawl.classify.recommending.posts import Post
from themecrawl.classify.recommending.wording import (
    address_words,
    name_parts,
    root,
    run_together,
    tag_key,
    title_words,
)

_KEYWORDS = 15
_FADING = 0.98
_JOINT = re.compile(r"(?<=\w)[-_. ](?=[^\W\d])|(?<=[^\W_])_(?=\w)")


@dataclass(frozen=True, slots=True)
class PostWords:
    post: Post
    spelled: list[str]
    """The title's words as written; `title` has them in lower case."""
    title: list[str]
    address: list[str]
    keywords: list[str]
    """Of the note and the page's text."""
    terms: list[str]


@dataclass(slots=True)
class Habits:
    """One user's way of tagging."""

    posts: int = 0
    uses: dict[str, list[int]] = field(default_factory=dict)
    """For each tag's key: how often it was used, and in which of the user's posts first and last."""
    spellings: dict[str, str] = field(default_factory=dict)
    """Only where the user does not write a tag as its key."""
    traits: dict[str, float] = field(default_factory=dict)
    """Counts that fade with each post."""

    def note(self, tags: dict[str, str], title: list[str]) -> None:
        seen = Counter(posts=1, tags=len(tags))
        in_title = run_together(title)
        for key, tag in tags.items():
            is_new = key not in self.uses
            is_copied = key in in_title
            parts = len(name_parts(tag))
            seen.update(new=is_new, copied=is_copied, coined=is_new and is_copied, phrases=parts > 1)
            if is_new and is_copied:
                seen.update({"capitals": not tag.islower(), "coined phrases": parts > 1})
            joint = _JOINT.search(tag)
            if joint:
                seen[f"joint{joint[0]}"] += 1
            elif parts > 1 or any(key == one + other for one, other in pairwise(title)):
                seen["joint"] += 1
            self._use(key, tag)
        self.traits = {name: self.traits.get(name, 0) * _FADING + seen[name] for name in self.traits | seen}
        self.posts += 1

    def _use(self, key: str, tag: str) -> None:
        use = self.uses.setdefault(key, [0, self.posts, 0])
        use[0] += 1
        use[2] = self.posts
        if tag == key:
            self.spellings.pop(key, None)
        else:
            self.spellings[key] = tag

    def retract(self, keys: Iterable[str]) -> None:
        """Take back one use of each tag."""
        for key in keys:
            self.uses[key][0] -= 1
            if not self.uses[key][0]:
                del self.uses[key]
                self.spellings.pop(key, None)

    def share(self, trait: str, of: str, usual: float) -> float:
        """One count over another, near `usual` while little is known."""
        return (self.traits.get(trait, 0) + 2 * usual) / (self.traits.get(of, 0) + 2)

    def coin(self, phrase: list[str]) -> str:
        """Words as this user would make a new tag of them."""
        joint = max("- _.", key=lambda joint: self.traits.get(f"joint{joint}", 0))
        is_joined = self.traits.get("joint", 0) <= self.traits.get(f"joint{joint}", 0) and not is_unspaced(phrase[0])
        tag = joint.join(phrase) if is_joined else run_together(phrase)
        return tag if self.share("capitals", "coined", 0.1) > 0.5 else tag.lower()


class TagHistory:
    def __init__(self, state: State | None = None) -> None:
        state = state or {}
        self.history = History(part("history", state))
        self.names = History(part("names", state))
        """Each tag as a post of its own, whose terms are the words in it."""
        self.keys: list[str] = list(state.get("keys", ()))
        self.spellings: list[str] = list(state.get("spellings", ()))
        self.numbers = Numbering(self.keys)
        self.habits = defaultdict(Habits, {user: Habits(**own) for user, own in state.get("habits", {}).items()})
        self.uses = Column(state.get("uses", ()), np.intp)

    def state(self) -> State:
        return {
            "keys": self.keys,
            "spellings": self.spellings,
            "habits": {user: asdict(own) for user, own in self.habits.items()},
            "uses": self.uses.values,
            **within("history", self.history.state()),
            **within("names", self.names.state()),
        }

    def add(self, post: Post) -> None:
        tags = {tag_key(tag): tag for tag in reversed(post.labels)}
        numbers = [self._number(key, tag) for key, tag in tags.items()]
        for number, tag in zip(numbers, tags.values(), strict=True):
            if not self.uses.values[number]:
                self.spellings[number] = tag
        self.uses.values[numbers] += 1
        wording = self.read(post)
        self.history.add(post, wording.terms, numbers)
        self.habits[post.user].note(tags, wording.title)

    def forget(self, url: str) -> None:
        """A tag that only this address had is no longer known."""
        users = list(self.history.user_numbers)
        for post in self.history.posts_of(url):
            tags = self.history.labels[post]
            self.uses.values[tags] -= 1
            self.habits[users[self.history.users.values[post]]].retract(self.keys[tag] for tag in tags)
        self.history.forget(url)

    def is_in_use(self, key: str) -> bool:
        return key in self.numbers and self.uses.values.item(self.numbers[key]) > 0

    def _number(self, key: str, tag: str) -> int:
        if key not in self.numbers:
            self.keys.append(key)
            self.spellings.append(tag)
            self.uses.extend([0])
            self.names.add(None, dict.fromkeys(map(root, name_parts(tag))), ())
        return self.numbers.enter(key)

    def read(self, post: Post) -> PostWords:
        spelled = title_words(post.title)
        address = address_words(post.url)
        title = [word.casefold() for word in spelled]
        keywords = self.history.keywords(f"{post.description} {post.text}", _KEYWORDS)
        terms = [*map(root, (*title, *address[:20], *keywords)), *pair_terms(title), *address_terms(post.url)]
        return PostWords(post, spelled, title, address, keywords, list(dict.fromkeys(terms)))
