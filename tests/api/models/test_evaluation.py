import json
import random
from dataclasses import replace

import numpy as np
import pyarrow.parquet as pq
import pytest

from tests.classify.themed import FILLER, corpus, resource, resources
from themecrawl import ThemecrawlError, evaluate, evaluate_predictions, load_model, predict, train
from themecrawl.api.models.evaluation import stored_evaluation
from themecrawl.classify.evaluation.held_out import held_out_scores

BREAD = "Knead the dough with flour and yeast, and bake the loaf early in the morning, people said."


def background(count):
    """Stories that share only everyday words with the themes."""
    chance = random.Random(0)
    words = [*FILLER.split(), *FILLER.split(), "weather", "traffic", "rain", "harvest", "holiday", "market"]
    return [resource(" ".join(chance.choices(words, k=30)), background=True) for _ in range(count)]


def write_lines(path, rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    return path


def test_an_off_topic_text_gets_no_label_unless_one_is_forced(library, cli):
    library.add(resources(60))
    train(library)
    [free], [forced] = predict(library, BREAD), predict(library, BREAD, force_label=True)
    assert free.labels == ()
    assert free.ranking[0].score < 0.2
    assert forced.labels[0] == free.ranking[0].label
    assert cli("predict", "-", stdin=BREAD).stdout.startswith("-: none of these")
    assert evaluate(library).off_topic is None
    assert "is unknown" in cli("evaluate").stdout


@pytest.mark.parametrize("approach", ["auto", "3"])
def test_background_articles_are_learned_from_and_tested_on(library, cli, approach):
    library.add([*resources(60), *background(40), resource("not labelled yet")])
    training = train(library, approach)
    assert (training.documents, training.background, training.unlabelled) == (100, 40, 1)
    found = evaluate(library).off_topic
    assert found.documents == 8
    assert approach != "auto" or found.labelled == 0
    assert "of 8 off-topic documents" in cli("evaluate").stdout
    assert next(predict(library, background(41)[-1])).ranking[0].score < 0.7


def test_a_background_article_counts_for_the_labels_that_it_is_known_to_lack(library, cli, tmp_path):
    library.add(resources(60))
    rows = [{"text": one.article.text, "unknown_labels": ["Culture"]} for one in background(40)]
    cli("import", write_lines(tmp_path / "others.jsonl", rows), "--background")
    assert train(library).evaluation.off_topic.documents == 8


def test_one_theme_is_enough_beside_background_articles(library):
    library.add([*(one for one in resources(100) if one.labels == ("Culture",)), *background(25)])
    train(library)
    assert [one.labels for one in predict(library, ["soprano and orchestra", BREAD])] == [("Culture",), ()]


def test_labels_can_be_chosen_by_folder_and_by_count(library, cli):
    library.add([*resources(60), resource("chess gambit", ["Sport > Chess"])])
    cli("train", "--label", "Sport", "--min-count", 2)
    assert load_model(library).labels == ("Sport > Football", "Sport > Tennis")
    assert next(predict(library, "The soprano and the orchestra at the premiere.")).labels == ()
    for found in (evaluate(library), evaluate(library, split="k-fold", folds=2)):
        assert [one.label for one in found.labels] == ["Sport > Football", "Sport > Tennis"]
        assert found.off_topic.documents


def test_a_model_for_validation_has_seen_neither_the_validation_nor_the_test_part(library):
    library.add(resources(100))
    training = train(library, validation=True)
    assert (training.documents, training.evaluation.split, training.evaluation.tested_on) == (70, "validation", 10)
    found = evaluate(library)
    assert (found.trained_on, found.tested_on) == (70, 20)
    assert evaluate(library, split="validation") == training.evaluation


def test_test_articles_stay_unseen_as_the_library_grows(library):
    stories = resources(100)
    library.add(stories[:60])
    train(library, validation=True)
    unseen = set(library.numbers()) - set(load_model(library).history["numbers"])
    library.add(stories[60:])
    train(library, validation=True)
    assert unseen
    assert not unseen & set(load_model(library).history["numbers"])


def test_the_headline_comes_first_and_many_labels_are_cut_short(library, cli):
    library.add(resource(f"word{n % 60}x filler{n}y", [f"Label {n % 60}"]) for n in range(300))
    cli("train")
    lines = cli("evaluate").stdout.splitlines()
    assert "Micro-F1" in lines[0]
    assert len(lines) < 25 < 50 < len(cli("evaluate", "--details").stdout.splitlines())


def test_a_removed_article_is_not_quoted(library):
    odd = resource("soprano orchestra", ["Sport > Tennis"], split="test", title="Private matter")
    library.add([*resources(20, split="train"), odd])
    train(library)
    assert [mistake.title for mistake in evaluate(library).mistakes] == ["Private matter"]
    library.delete(library.numbers()[-1:])
    assert stored_evaluation(library).mistakes == ()
    assert not any(b"Private matter" in path.read_bytes() for path in library.models.iterdir())


@pytest.mark.parametrize("name", ["answers.csv", "answers.parquet", "answers.jsonl"])
def test_our_own_answers_for_a_release_score_as_evaluate_does(library, cli, tmp_path, name):
    rows = [{"text": text, "labels": labels} for text, labels in zip(*corpus(160), strict=True)]
    for row in rows[::3]:
        row["unknown_labels"] = [] if "Culture" in row["labels"] else ["Culture"]
    for row in rows[::9]:
        row["labels"] = ["Sport > Football"]
    cli("import", write_lines(tmp_path / "stories.jsonl", rows))
    cli("export", "--release", tmp_path / "release")
    train(library, validation=True)
    cli("predict", tmp_path / "release" / "test.parquet", "--top", 0, "--output", tmp_path / name)
    ours, found = evaluate(library), evaluate_predictions(library, tmp_path / name)
    assert 0.5 < found.micro_f1 == ours.micro_f1 < 1
    assert (found.approach, found.labels, found.unknown_pairs) == (name, ours.labels, ours.unknown_pairs)
    assert found.unknown_pairs
    assert found.average_precision == pytest.approx(ours.average_precision, abs=0.02)


def test_answers_are_matched_by_address_and_what_does_not_fit_is_named(library, cli, tmp_path):
    stories = resources(40)
    library.add(replace(s, article=replace(s.article, url=f"https://news.example/{n}")) for n, s in enumerate(stories))
    cli("export", "--release", tmp_path / "release")
    test = pq.read_table(tmp_path / "release" / "test.parquet").to_pylist()
    rows = [{"url": row["url"], "labels": [label.split(" > ")[-1] for label in row["labels"]]} for row in test]
    path = write_lines(tmp_path / "answers.jsonl", [*rows, {"url": "https://other.example/", "labels": ["Other"]}])
    assert json.loads(cli("evaluate", "--predictions", path, "--json").stdout)["micro_f1"] == 1
    upside_down = [row | {"scores": {"Culture": -1.0, "Tennis": -2.0}} for row in rows]
    assert evaluate_predictions(library, write_lines(path, upside_down)).average_precision < 0.8
    for broken, cause in [
        (rows[1:], "no answer for 1 of the 8"),
        ([*rows, rows[0] | {"labels": []}], "different answers"),
        ([row | {"labels": ["Chess"]} for row in rows], "no label 'Chess'"),
        ([row | {"scores": [0.1, 0.9]} for row in rows], "numbers by label"),
        ([{"url": row["url"]} for row in rows], "no column `labels`"),
    ]:
        with pytest.raises(ThemecrawlError, match=cause):
            evaluate_predictions(library, write_lines(path, broken))


def test_answers_are_matched_by_ids_that_were_saved_as_decimals(library, tmp_path):
    tested = [replace(story, id=str(number)) for number, story in enumerate(resources(8, split="test"), 1)]
    library.add([*resources(40, split="train")[8:], *tested])
    path = tmp_path / "answers.csv"
    path.write_text("id,labels\n" + "".join(f"{story.id}.0,{'|'.join(story.labels)}\n" for story in tested))
    assert evaluate_predictions(library, path).micro_f1 == 1


def test_held_out_scores_cover_the_whole_library_and_disagree_with_a_wrong_label(library):
    wrong = resource("the umpire and a serve in the tiebreak", ["Culture"], split="test")
    library.add([*resources(60), *background(5), wrong, resource("not labelled yet")])
    found = held_out_scores(library)
    assert found.numbers.tolist() == library.numbers()[:-1]
    assert found.labels[found.scores[-1].argmax()] == "Sport > Tennis"
    own = np.where(found.truth.toarray() > 0, found.scores, 1).min(axis=1)
    assert own.argmin() == len(own) - 1
