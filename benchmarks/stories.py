"""Generates labelled stories of any number: made-up words with the statistics of news."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import product
from pathlib import Path

import numpy as np
import orjson

from themecrawl.ingest.labels import join_label

Tree = Sequence[tuple[str, ...]]
"""The path of every folder."""

_SYLLABLES = [first + second for first, second in product("bdfgklmnprtvz", "aiou")]
_VOCABULARY, _THEME_WORDS, _WORDS, _ON_THEME = 48_000, 60, 125, 0.1


def read_tree(path: Path) -> Tree:
    """From lines of a parent and a child, with `Root` on top."""
    parents = {child: parent for parent, child in (line.split("\t") for line in path.read_text().splitlines())}

    def path_of(name: str) -> tuple[str, ...]:
        return (*path_of(parents[name]), name) if name in parents else ()

    return [path_of(name) for name in parents]


def even_tree(labels: int) -> Tree:
    """Two levels, with about as many sections as themes in each."""
    sections = max(1, round(labels**0.5))
    return [(f"section {n % sections}", *([f"theme {n}"] if n >= sections else [])) for n in range(labels)]


def vocabulary() -> list[str]:
    """The commonest word first."""
    random = np.random.default_rng(0)
    drawn = ("".join(random.choice(_SYLLABLES, random.integers(2, 5))) + "k" for _ in range(2 * _VOCABULARY))
    return [*dict.fromkeys(drawn)][:_VOCABULARY]


def stories(count: int, tree: Tree, seed: int = 0) -> Iterator[dict[str, object]]:
    """Words and themes follow Zipf's law. As in RCV1, a story is filed under its themes' ancestors too."""
    words, fixed, random = np.array(vocabulary(), object), np.random.default_rng(0), np.random.default_rng(seed + 1)
    word_odds, theme_odds = _zipf(len(words), 10), _zipf(len(tree), 3)
    by_popularity = [tree[place] for place in fixed.permutation(len(tree))]
    own_words = {path: fixed.integers(100, len(words) // 4, _THEME_WORDS) for path in tree}
    for number in range(count):
        themes = [by_popularity[place] for place in np.searchsorted(theme_odds, random.random(1 + random.poisson(0.5)))]
        folders = sorted({path[:depth] for path in themes for depth in range(1, len(path) + 1)})
        drawn = np.searchsorted(word_odds, random.random(int(_WORDS * random.lognormal(-0.08, 0.4)) + 1))
        on_theme = random.random(len(drawn)) < _ON_THEME
        drawn[on_theme] = random.choice(np.concatenate([own_words[path] for path in folders]), on_theme.sum())
        yield {
            "url": f"https://site-{number % 5}.example/{seed}/{number}",
            "title": " ".join(words[drawn[:6]]),
            "text": " ".join(words[drawn[6:]]),
            "published": date(2026, 1, 1) + timedelta(number * 365 // count),
            "language": "en",
            "labels": [join_label(path) for path in folders],
        }


def write_stories(path: Path, count: int, labels: int | Tree, seed: int = 0) -> Path:
    """As JSON Lines. `labels` is a tree, or the size of an even one."""
    tree = even_tree(labels) if isinstance(labels, int) else labels
    with path.open("wb") as file:
        file.writelines(orjson.dumps(story) + b"\n" for story in stories(count, tree, seed))
    return path


def _zipf(size: int, flatness: float) -> np.ndarray:
    odds = np.cumsum(1 / (np.arange(size) + flatness))
    return odds / odds[-1]
