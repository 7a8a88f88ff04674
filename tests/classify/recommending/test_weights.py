"""The shipped weights, on a generated history. Each bar lies a little below what they reach."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.folksonomy import generate
from tests.classify.recommending.habits import history, post
from themecrawl import ThemecrawlError
from themecrawl.classify import FolderRecommender, TagRecommender
from themecrawl.classify.recommending.measures import folder_scores, tag_scores
from themecrawl.classify.recommending.scoring import shipped
from training.suggestions import TrainingHistory, candidate_tables, train


def unadapted(recommender, posts):
    """Each later post's labels and suggestions. Nothing adapts, so the shipped weights alone decide."""
    answers = []
    for position, one in enumerate(posts):
        if position >= len(posts) // 2:
            answers.append((one.labels, recommender.recommend(replace(one, labels=()))))
        recommender.remember(one)
    return answers


def outcomes(answers):
    return [(given, [one.label for one in found]) for given, found in answers]


def calibration_error(answers):
    return abs(np.mean([found[0].score - (found[0].label in given) for given, found in answers]))


def test_the_folder_weights_rank_well_and_give_probabilities():
    posts = [replace(one, labels=(f"Subject {topic}",)) for topic, one in generate(400, 1, 30)]
    answers = unadapted(FolderRecommender(), posts)
    assert folder_scores(outcomes(answers))["top_1"] > 0.7
    assert calibration_error(answers) < 0.22


def test_the_tag_weights_rank_well_and_give_probabilities():
    answers = unadapted(TagRecommender(), [one for _, one in generate(400, 1, 30)])
    assert tag_scores(outcomes(answers))["f1_at_5"] > 0.31
    assert calibration_error(answers) < 0.15


@pytest.mark.parametrize("kind", [FolderRecommender, TagRecommender])
def test_weights_for_other_features_are_refused(kind):
    names = tuple(kind().fit(history(5)).judge(post("rye loaf", "Food")).features)
    assert list(shipped(kind.task, names).feature_names) == list(names)
    with pytest.raises(ThemecrawlError, match=r"other features \(new one\)"):
        shipped(kind.task, (*names, "new one"))


def test_training_gives_weights_that_a_recommender_can_use():
    tables = list(candidate_tables(FolderRecommender, TrainingHistory("made up", history(200), 200)))
    recommender = FolderRecommender(pretrained=train(FolderRecommender, tables * 10))
    assert folder_scores(outcomes(unadapted(recommender, history(60, seed=1))))["top_1"] > 0.9
