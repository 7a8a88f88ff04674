"""Memory and latency of the tag recommenders on a generated folksonomy of the Discovery Challenge's size.

usage: python -m benchmarks.folksonomy [--posts 420000] [--users 3600]
"""

import argparse
import json
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import numpy as np

from benchmarks.measuring import measure, print_table
from themecrawl.classify import EnsembleRecommender, Post, TagRecommender

RECOMMENDERS = {"TagRecommender": TagRecommender, "EnsembleRecommender": EnsembleRecommender}
REPLAYED = 2000
_SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvwz" for vowel in "aeiou"]


def generate(posts: int, users: int, topics: int = 2000) -> Iterator[tuple[int, Post]]:
    """Posts with their topics. Users, words, sites and pages follow power laws, and a post has 3.3 tags."""
    random = np.random.default_rng(0)
    start = datetime(2006, 1, 1, tzinfo=UTC)

    def skewed(size: int, *shape: int) -> np.ndarray:
        return (size ** random.random(shape)).astype(int) - 1

    words = ["".join(random.choice(_SYLLABLES, random.integers(2, 5))) for _ in range(200_000)]
    pages = np.where(random.random(posts) < 0.15, skewed(posts, posts), np.arange(posts))
    owners = skewed(users + 1, posts)
    owners[:: posts // users][:users] = np.arange(users)
    subjects = skewed(topics + 1, posts)
    sites = skewed(60_000, posts)
    common = skewed(len(words), posts, 5)
    special = skewed(60, posts, 3)
    tag_counts = random.poisson(2.75, posts) + 1
    for number, (page, owner) in enumerate(zip(pages.tolist(), owners.tolist(), strict=True)):
        topic = int(subjects[page])
        title = [words[n] for n in (*(1000 + topic * 60 + special[page]), *common[page])]
        pool = [*title[:3], words[owner + 150_000], *(words[1000 + topic * 60 + n] for n in skewed(60, 8))]
        tags = tuple(dict.fromkeys(pool[n] for n in random.permutation(len(pool))[: tag_counts[number]]))
        url = f"https://{words[sites[page]]}.example/{title[0]}/{title[3]}-{page}"
        yield topic, Post(str(owner), url, " ".join(title), "", start + timedelta(minutes=4 * number), tags)


def time_one(name: str, posts: int, users: int) -> None:
    history = [post for _, post in generate(posts + REPLAYED, users)]
    begun = time.perf_counter()
    recommender = RECOMMENDERS[name]().fit(history[:posts])
    fitting, steps = time.perf_counter() - begun, []
    for post in history[posts:]:
        begun, cpu = time.perf_counter(), time.thread_time()
        recommender.recommend(replace(post, labels=()))
        steps.append((time.perf_counter() - begun, time.thread_time() - cpu))
        recommender.learn(post)
    (median, _), (slow, slow_cpu) = 1000 * np.percentile(steps, (50, 99), axis=0)
    print(json.dumps([sum(len(post.labels) for post in history[:posts]), fitting, median, slow, slow_cpu]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--posts", type=int, default=420_000)
    parser.add_argument("--users", type=int, default=3600)
    parser.add_argument("--only", choices=RECOMMENDERS, help="measure this one, in this process")
    options = parser.parse_args()
    if options.only:
        return time_one(options.only, options.posts, options.users)
    command = (sys.executable, "-m", __spec__.name, "--posts", options.posts, "--users", options.users, "--only")
    costs = ((name, measure(*command, name)) for name in RECOMMENDERS)
    return print_table(
        ("Recommender", "Assignments", "Fit, s", "Recommend, median ms", "p99 ms", "p99 CPU ms", "Peak MB"),
        ((name, *json.loads(cost.output), cost.megabytes) for name, cost in costs),
    )


if __name__ == "__main__":
    main()
