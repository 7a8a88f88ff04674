import json
import subprocess
import sys
from dataclasses import replace
from datetime import date, timedelta

import pytest

import themecrawl
from tests import manual
from tests.classify.themed import THEMES, corpus, resource, resources
from themecrawl import ThemecrawlError, evaluate, load_model, predict, train
from themecrawl.api.models.evaluation import stored_evaluation
from themecrawl.api.models.files import CurrentModel, model_path
from themecrawl.classify import TextClassifier
from themecrawl.classify.learning.auto import ridge

TENNIS = "The umpire called the serve out in the tiebreak."


@pytest.fixture
def dated(library):
    """Sixty stories from three sites, a day apart."""
    stories = []
    for n, one in enumerate(resources(60)):
        about = {"url": f"https://site-{n % 3}.example/{n}", "published": date(2026, 1, 1) + timedelta(n)}
        stories.append(replace(one, article=replace(one.article, **about)))
    library.add(stories)
    return library


def test_without_a_split_a_fifth_is_scored_and_then_all_is_learned(any_library):
    any_library.add([*resources(60), resource("no label")])
    training = train(any_library)
    assert (training.documents, training.labels, training.unlabelled) == (60, 4, 1)
    found = evaluate(any_library)
    assert found == training.evaluation == stored_evaluation(any_library)
    assert (found.trained_on, found.tested_on, [level.level for level in found.levels]) == (48, 12, [0, 2, 3])
    assert found.micro_f1 > 0.85 > 0.5 > found.baseline.micro_f1


def test_labels_that_the_text_cannot_tell_score_no_better_than_chance(library):
    library.add(resource(f"word{n}a word{n}b word{n}c", ["AB"[n % 2]]) for n in range(200))
    assert train(library).evaluation.average_precision < 0.85


def test_a_given_test_part_is_never_learned_from(library):
    learned = resources(40, split="train")
    copy = replace(learned[0], id="copy", split="test")
    odd = resource("orchestra soprano premiere zeppelin", ["Only here"], split="test")
    library.add([*learned, *resources(10, seed=1, split="test"), copy, odd])
    assert (train(library).test_documents, stored_evaluation(library)) == (12, None)
    assert "zeppelin" not in load_model(library).classifier.vectoriser.stems
    found = evaluate(library)
    assert (found.split, found.tested_on, found.overlap, found.unlearned) == ("given", 12, 1, ("Only here",))
    assert (found.mistakes[0].number, found.mistakes[0].wrong) == (library.numbers()[-1], ("Culture",))
    assert ("Only here", "Culture") in [(pair.label, pair.mistaken_for) for pair in found.confusions]
    assert stored_evaluation(library) == found


def test_a_document_that_became_a_test_document_is_not_scored_by_the_model_that_saw_it(library):
    riddles = [resource(f"word{n}a word{n}b", [f"Label {n}"], split="train") for n in range(5)]
    library.add([*resources(20, split="train"), *riddles])
    train(library)
    library.add(replace(one, split="test") for one in riddles)
    assert evaluate(library).micro_f1 == 0


@pytest.mark.parametrize(("split", "tested"), [("stratified", 12), ("k-fold", 60), ("time", 12), ("site", 60)])
def test_splits(dated, split, tested):
    found = evaluate(dated, split=split, folds=3)
    assert (found.split, found.tested_on) == (split, tested)
    assert found.average_precision > 0.9


def test_unknown_labels_are_masked_and_both_scores_are_shown(library, cli, tmp_path):
    rows = [{"text": text, "labels": labels} for text, labels in zip(*corpus(160), strict=True)]
    for row in rows[60:]:
        if "Culture" in row["labels"]:
            row["labels"] = ["Sport > Tennis"]
        row["unknown_labels"] = ["Culture"]
    (path := tmp_path / "gaps.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cli("import", path)
    assert train(library).unknown_pairs == 100
    found = evaluate(library)
    assert found.unknown_pairs
    assert found.unmasked.micro_f1 < found.micro_f1
    assert "counted as negative" in cli("evaluate").stdout
    assert train(library, mask=False).unknown_pairs == 0


def test_the_estimator_and_the_library_give_the_same_model(library):
    library.add(resources(40, split="train"))
    train(library)
    estimator = TextClassifier().fit(*corpus(40))
    assert load_model(library).judge([TENNIS]).scores == pytest.approx(estimator.predict_proba([TENNIS]), abs=1e-3)


def test_a_new_process_gives_the_same_scores_without_opening_the_database(dated):
    train(dated)
    script = "import sys, themecrawl; print(*themecrawl.predict(*sys.argv[1:])); print(*sys.modules)"
    shown, modules = subprocess.check_output([sys.executable, "-c", script, dated.path, TENNIS], text=True).splitlines()
    assert shown == str(next(predict(dated, TENNIS)))
    assert "sqlalchemy" not in modules.split()


def test_an_interrupted_training_leaves_the_old_model_and_a_finished_one_is_noticed(dated, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    train(dated)
    current = CurrentModel(dated)
    first = current.get()
    with monkeypatch.context() as patched:
        patched.setattr("os.fsync", interrupt)
        with pytest.raises(KeyboardInterrupt):
            train(dated, "3")
    assert current.get() is first
    assert next(predict(dated, TENNIS)).labels == ("Sport > Tennis",)
    train(dated, "3")
    assert current.get().settings.approach == "3"
    assert first.classify([TENNIS])[0].labels == ("Sport > Tennis",)


@pytest.mark.parametrize("approach", ["auto", "3"])
def test_the_words_behind_a_label(dated, approach):
    train(dated, approach)
    [prediction] = predict(dated, TENNIS, explain=True)
    assert set(prediction.ranking[0].words) == {"umpire", "serve", "tiebreak"}
    assert set(load_model(dated).top_words(3)["Culture"]) <= set(THEMES["Culture"].lower().split())


def test_predict_reads_text_pages_corpora_and_standard_input(dated, cli, tmp_path):
    cli("train")
    files = {
        "a.txt": TENNIS,
        "b.html": f"<html><h1>Match</h1><article>{''.join(f'<p>{n}. {TENNIS * 4}</p>' for n in range(4))}</article>",
        "c.csv": f"id;text\nx;{TENNIS}\n",
        "d.jsonl": json.dumps({"text": TENNIS}),
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    output = cli("predict", *(tmp_path / name for name in files), "-", "--json", "--top", 0, stdin=TENNIS).stdout
    lines = [json.loads(line) for line in output.splitlines()]
    assert [line["id"] for line in lines[2:]] == ["x", "4", "-"]
    assert [(line["labels"], len(line["ranking"])) for line in lines] == [(["Sport > Tennis"], 4)] * 5


def test_worker_processes_answer_alike_and_in_order(dated, monkeypatch):
    train(dated)
    texts, _ = corpus(25, seed=2)
    alone = [(one.id, one.labels) for one in predict(dated, texts)]
    monkeypatch.setattr("themecrawl.api.models.prediction.CHUNK", 2)
    monkeypatch.setenv("THEMECRAWL_WORKERS", "2")
    assert [(one.id, one.labels) for one in predict(dated, texts)] == alone
    started = predict(dated, texts)
    train(dated, "2.1")
    assert [(one.id, one.labels) for one in started] == alone


def test_each_binary_task_is_written_as_arff(dated, tmp_path):
    sport, tennis = (dated.tree().lookup(name).id for name in ("Sport", "Tennis"))
    names = [path.stem for path in themecrawl.export_tasks(dated, tmp_path / "tasks")]
    assert len(names) == 5
    assert {f"MLC_0_BR_{sport}", f"MLC_{sport}_BR_{tennis}"} < set(names)
    rows = (tmp_path / "tasks" / f"MLC_{sport}_BR_{tennis}.arff").read_text().partition("@data")[2].strip().splitlines()
    assert len(rows) == dated.count(themecrawl.Selection(labels=["Sport"]))
    assert len(themecrawl.export_tasks(dated, tmp_path / "flat", "1")) == 4


def test_training_on_a_cluster_gives_the_same_model(dated, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(ridge, "EXACT_UP_TO", 0)
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with distributed.LocalCluster(n_workers=2, processes=False, **local) as cluster:
        for approach in ("auto", "3"):
            assert train(dated, approach, cluster=cluster.scheduler_address).evaluation.micro_f1 > 0.5
            remote = load_model(dated).judge([TENNIS]).scores
            train(dated, approach)
            assert remote == pytest.approx(load_model(dated).judge([TENNIS]).scores, abs=1e-3)


def test_what_is_missing_is_named(library):
    with pytest.raises(ThemecrawlError, match="has a label"):
        train(library)
    with pytest.raises(ThemecrawlError, match="themecrawl train"):
        predict(library, "text")
    library.add(resources(2))
    assert train(library).evaluation is None
    for options, cause in [({}, "too few"), ({"split": "time"}, "two days"), ({"split": "site"}, "two sites")]:
        with pytest.raises(ThemecrawlError, match=cause):
            evaluate(library, **options)
    model_path(library).write_bytes(model_path(library).read_bytes()[:-500])
    with pytest.raises(ThemecrawlError, match="damaged"):
        predict(library, "text")


def test_the_manuals_examples(dated, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "story.txt").write_text(TENNIS)
    (tmp_path / "stories.csv").write_text(f"text\n{TENNIS}\n")
    for page in ("docs/classification.md", "docs/methods/classification.md"):
        for command in manual.commands(page):
            assert cli(*command).output
    names = {}
    for block in manual.blocks("docs/classification.md", "python"):
        code = compile(block, "the manual", "exec")
        if "import torch" not in block:
            exec(code, names)
