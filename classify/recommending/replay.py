"""Replays a history in time order: each post is first suggested for, and then learned."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum
from itertools import count, pairwise

from themecrawl.classify.recommending.baselines import MostRecent, MostUsed
from themecrawl.classify.recommending.ensemble import EnsembleRecommender, Mode, Weights, search_weights
from themecrawl.classify.recommending.folders import FolderRecommender
from themecrawl.classify.recommending.measures import Outcome, folder_scores, tag_scores
from themecrawl.classify.recommending.posts import Post, Recommender
from themecrawl.classify.recommending.tags import TagRecommender
from themecrawl.ingest.workers.progress import OnProgress, unwatched

PERIODS = 5


class Task(StrEnum):
    FOLDERS = "folders"
    TAGS = "tags"


@dataclass(frozen=True, slots=True)
class Period:
    posts: int
    start: datetime | None
    end: datetime | None


@dataclass(frozen=True, slots=True)
class MethodScores:
    method: str
    total: Mapping[str, float]
    over_time: tuple[Mapping[str, float], ...]
    """The same measures for each period."""


@dataclass(frozen=True, slots=True)
class Replay:
    task: Task
    fitted: int
    replayed: int
    undated: int
    periods: tuple[Period, ...]
    methods: tuple[MethodScores, ...]
    searched_weights: Mapping[str, float]
    """The ensemble's best weights on the last three months of the fitted part."""


def replay(task: Task, posts: Sequence[Post], share: float = 0.2, on_progress: OnProgress = unwatched) -> Replay:
    """Fit every method on the beginning of the history, and score it on the last `share`."""
    cut = min(int(len(posts) * (1 - share)), len(posts) - 1)
    fitted = posts[:cut]
    replayed = posts[cut:]
    weights = search_weights(fitted)
    bounds = list(pairwise(sorted({len(replayed) * step // PERIODS for step in range(PERIODS + 1)})))
    measure = folder_scores if task is Task.FOLDERS else tag_scores
    makers = _methods(task, weights)
    steps = count(1)
    methods = []
    for name, make in makers.items():
        outcomes = []
        for outcome in outcomes_of(make().fit(fitted), replayed):
            outcomes.append(outcome)
            on_progress(next(steps), len(makers) * len(replayed))
        methods.append(MethodScores(name, measure(outcomes), tuple(measure(outcomes[a:b]) for a, b in bounds)))
    periods = tuple(Period(end - start, replayed[start].time, replayed[end - 1].time) for start, end in bounds)
    undated = sum(post.time is None for post in posts)
    return Replay(task, cut, len(replayed), undated, periods, tuple(methods), weights._asdict())


def outcomes_of(recommender: Recommender, posts: Sequence[Post]) -> Iterator[Outcome]:
    for post in posts:
        # A page's text is fetched only after it has been filed.
        suggestions = recommender.recommend(replace(post, labels=(), text=""))
        recommender.learn(post)
        yield post.labels, [suggestion.label for suggestion in suggestions]


def _methods(task: Task, searched: Weights) -> dict[str, Callable[[], Recommender]]:
    return {
        "themecrawl": FolderRecommender if task is Task.FOLDERS else TagRecommender,
        "most used": MostUsed,
        "most recent": MostRecent,
        "ensemble, static": lambda: EnsembleRecommender(Mode.STATIC),
        "ensemble, insert-only": lambda: EnsembleRecommender(Mode.INSERT_ONLY),
        "ensemble, incremental": lambda: EnsembleRecommender(Mode.INCREMENTAL),
        "ensemble, searched weights": lambda: EnsembleRecommender(Mode.INCREMENTAL, searched),
    }
