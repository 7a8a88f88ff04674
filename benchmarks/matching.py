"""How well `labels match` finds one theme under several sites' names, from the articles alone.

python -m benchmarks.matching CORPUS… [--seeds 5]

A labelled corpus is dealt to three sites. Each of its commonest labels is kept on one to three of them, under a
meaningless name of that site's own.
"""

import argparse
import random
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import themecrawl
from benchmarks.measuring import print_table
from themecrawl import Library, Resource
from themecrawl.ingest.formats.corpus import read_corpus

SITES = 3
THEMES = 24
MOST_STORIES = 3000


def trial(stories: Sequence[Resource], seed: int) -> Counter[str]:
    """How many pairs of labels are wanted, proposed, and both."""
    chance = random.Random(seed)
    names = {}
    for theme, _ in Counter(label for story in stories for label in story.labels).most_common(THEMES):
        for site in chance.sample(range(SITES), chance.randint(1, SITES)):
            names[site, theme] = f"t{chance.getrandbits(32):x}"
    placed = []
    for number, story in enumerate(chance.sample(stories, len(stories))):
        site = number % SITES
        labels = tuple(names[site, label] for label in story.labels if (site, label) in names)
        if labels:
            placed.append(Resource(replace(story.article, url=f"https://site-{site}.example/{number}"), labels))
    with tempfile.TemporaryDirectory() as folder, Library(folder, files=False) as library:
        library.add(placed)
        matches = themecrawl.match_labels(library)
    wanted = {frozenset((names[one], names[other])) for one, other in combinations(names, 2) if one[1] == other[1]}
    proposed = {frozenset(pair) for match in matches for pair in combinations(match.labels, 2)}
    return Counter(wanted=len(wanted), proposed=len(proposed), right=len(wanted & proposed))


def rows(corpora: Sequence[Path], seeds: int) -> Iterator[tuple[object, ...]]:
    for corpus in corpora:
        stories = list(read_corpus(corpus))[:MOST_STORIES]
        pairs = sum((trial(stories, seed) for seed in range(seeds)), Counter[str]())
        shares = (pairs["right"] / max(pairs[name], 1) for name in ("proposed", "wanted"))
        yield corpus.parent.name, len(stories), *(f"{share:.2f}" for share in shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--seeds", type=int, default=5)
    given = parser.parse_args()
    print_table(("Corpus", "Articles", "Precision", "Recall"), rows(given.corpora, given.seeds))


if __name__ == "__main__":
    main()
