"""Shows trainings, evaluations and predictions."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from themecrawl.cli.output import say, show, show_json, show_table

if TYPE_CHECKING:
    from themecrawl.api.models.training import Training
    from themecrawl.classify.evaluation.results import Evaluation, LevelScores, Summary
    from themecrawl.classify.learning.model import Prediction

_LEVEL_COLUMNS = (
    *("Precision", "Recall", "F1", "Hamming loss", "min", "max", "Ranking loss", "min", "max"),
    *("Average precision", "Macro-F1"),
)


def show_training(training: "Training") -> None:
    show(f"Trained {training.approach} on {training.documents:,} documents with {training.labels:,} labels.")
    if found := training.evaluation:
        show(f"On {found.tested_on:,} documents held back beforehand: micro-F1 {found.micro_f1:.3f}.")
    notes = {
        "Kept {:,} documents of the test part unseen.": training.test_documents,
        "Left out {:,} documents that have no label.": training.unlabelled,
        "Masked {:,} pairs of an article and a theme that no crawl has covered.": training.unknown_pairs,
        "With one label there is nothing to tell apart: every text gets it.": training.labels == 1,
    }
    for note, count in notes.items():
        if count:
            say(note.format(count))


def show_evaluation(evaluation: "Evaluation") -> None:
    show_table(
        ("Label", "Support", "Precision", "Recall", "F1", "95% interval"),
        (
            (one.label, one.support, one.precision, one.recall, one.f1, _interval(one.f1_low, one.f1_high))
            for one in evaluation.labels
            if one.support
        ),
    )
    show()
    show_table(
        ("Level", "Labels", "Cardinality", "Density", *_LEVEL_COLUMNS),
        ((one.level, one.labels, one.cardinality, one.density, *_level_cells(one)) for one in _levels(evaluation)),
    )
    show()
    _show_summaries([evaluation])


def show_comparison(evaluations: Sequence["Evaluation"]) -> None:
    """A table for each level, as in the thesis."""
    for levels in zip(*map(_levels, evaluations), strict=True):
        first = levels[0]
        show(
            f"Level {first.level}: {first.labels} labels, "
            f"cardinality {first.cardinality:.2f}, density {first.density:.4f}"
        )
        rows = zip(evaluations, levels, strict=True)
        show_table(("Approach", *_LEVEL_COLUMNS), ((one.approach, *_level_cells(level)) for one, level in rows))
        show()
    _show_summaries(evaluations)


def show_prediction(prediction: "Prediction", name: str, explain: bool, as_json: bool) -> None:
    if as_json:
        ranking = [{"label": one.label, "score": one.score} for one in prediction.ranking]
        show_json({"id": name, "labels": prediction.labels, "ranking": prediction.ranking if explain else ranking})
        return
    show(f"{name}: {'; '.join(prediction.labels) or 'no label'}")
    width = max(len(one.label) for one in prediction.ranking)
    for one in prediction.ranking:
        mark = "*" if one.label in prediction.labels else " "
        show(f"  {mark} {one.score:.3f}  {one.label:{width}}  {', '.join(one.words)}".rstrip())


def _show_summaries(evaluations: Sequence["Evaluation"]) -> None:
    first, rows = evaluations[0], []
    for one in evaluations:
        figures = (f"{getattr(one, name):.3f} ({_interval(*ends)})" for name, ends in one.intervals.items())
        rows.append((one.approach, *figures, *one.precision_at.values()))
        if one.unmasked:
            rows.append(_plain_row(f"{one.approach}, unknown pairs counted as negative", one.unmasked))
    rows.append(_plain_row("most frequent labels", first.baseline))
    show_table(("Approach", "Micro-F1", "Macro-F1", "Average precision", *(f"P@{k}" for k in first.precision_at)), rows)
    say(f"Split: {first.split}. Learned from {first.trained_on:,} documents, tested on {first.tested_on:,} others.")
    if first.unknown_pairs:
        say(f"{first.unknown_pairs:,} pairs of an article and a theme are unknown, and do not count.")
    if first.overlap:
        say(f"{first.overlap:,} test documents have a near-duplicate in the training part, which flatters the scores.")
    if first.unlearned:
        say(
            f"Never seen in training, and counted as missed: {'; '.join(first.unlearned[:10])} "
            f"({len(first.unlearned)} in all)."
        )


def _levels(evaluation: "Evaluation") -> Sequence["LevelScores"]:
    """Where all labels are on one level, it would only repeat level 0."""
    return evaluation.levels if len(evaluation.levels) > 2 else evaluation.levels[:1]


def _plain_row(name: str, summary: "Summary") -> tuple[object, ...]:
    figures = (summary.micro_f1, summary.macro_f1, summary.average_precision)
    return (name, *(f"{figure:.3f}" for figure in figures), None, None, None)


def _level_cells(level: "LevelScores") -> list[str]:
    losses = [
        value for loss in (level.hamming_loss, level.ranking_loss) for value in (loss.mean, loss.minimum, loss.maximum)
    ]
    figures = (level.precision, level.recall, level.micro_f1, *losses, level.average_precision, level.macro_f1)
    return [f"{figure:.4f}" for figure in figures]


def _interval(low: float, high: float) -> str:
    return f"{low:.3f}–{high:.3f}"
