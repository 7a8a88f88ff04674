"""Shows trainings and evaluations."""

from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING

from themecrawl.cli.output import say, show, show_table
from themecrawl.ingest.plurals import counted

if TYPE_CHECKING:
    from themecrawl.api.models.training import Training
    from themecrawl.classify.evaluation.results import Evaluation, LevelScores, Summary

_MOST_LABELS = 15
_LEVEL_COLUMNS = (
    *("Precision", "Recall", "F1", "Hamming loss", "min", "max", "Ranking loss", "min", "max"),
    *("Average precision", "Macro-F1"),
)


def show_training(training: "Training") -> None:
    documents = counted(training.documents, "document")
    background = f", {training.background:,} of them background," if training.background else ""
    show(f"Trained {training.approach} on {documents}{background} with {counted(training.labels, 'label')}.")
    found = training.evaluation
    if found:
        part = "of the validation part" if found.split == "validation" else "held back beforehand"
        show(f"On {found.tested_on:,} documents {part}: micro-F1 {found.micro_f1:.3f}.")
    notes = {
        "Kept {:,} documents unseen, for testing.": training.test_documents,
        "Left out {:,} documents that have no label. `predict --unlabelled` labels them.": training.unlabelled,
        "Masked {:,} pairs of an article and a theme that no crawl has covered.": training.unknown_pairs,
        "With one label and no background articles, nearly every text gets it. See `import --background`.": (
            training.labels == 1 and not training.background
        ),
    }
    for note, count in notes.items():
        if count:
            say(note.format(count))


def show_evaluation(evaluation: "Evaluation", details: bool) -> None:
    """The headline, and then the commonest labels or, with `details`, every label and level."""
    _show_summaries([evaluation])
    tested = [one for one in evaluation.labels if one.support]
    shown = tested if details else sorted(tested, key=attrgetter("support"), reverse=True)[:_MOST_LABELS]
    show()
    show_table(
        ("Label", "Support", "Precision", "Recall", "F1", "95% interval"),
        (
            (one.label, one.support, one.precision, one.recall, one.f1, _interval(one.f1_low, one.f1_high))
            for one in shown
        ),
    )
    if len(shown) < len(tested):
        say(f"These are the {len(shown)} commonest of {len(tested):,} tested labels. --details shows all.")
    if details:
        show()
        show_table(
            ("Level", "Labels", "Cardinality", "Density", *_LEVEL_COLUMNS),
            ((one.level, one.labels, one.cardinality, one.density, *_level_cells(one)) for one in _levels(evaluation)),
        )


def show_comparison(evaluations: Sequence["Evaluation"]) -> None:
    """The headline, and then a table for each level, as in the thesis."""
    _show_summaries(evaluations)
    for levels in zip(*map(_levels, evaluations), strict=True):
        first = levels[0]
        show()
        show(
            f"Level {first.level}: {first.labels} labels, "
            f"cardinality {first.cardinality:.2f}, density {first.density:.4f}"
        )
        rows = zip(evaluations, levels, strict=True)
        show_table(("Approach", *_LEVEL_COLUMNS), ((one.approach, *_level_cells(level)) for one, level in rows))


def _show_summaries(evaluations: Sequence["Evaluation"]) -> None:
    first = evaluations[0]
    rows = []
    for one in evaluations:
        figures = (f"{getattr(one, name):.3f} ({_interval(*ends)})" for name, ends in one.intervals.items())
        rows.append((one.approach, *figures, *one.precision_at.values()))
        if one.unmasked:
            rows.append(_plain_row(f"{one.approach}, unknown pairs counted as negative", one.unmasked))
    rows.append(_plain_row("most frequent labels", first.baseline))
    show_table(("Approach", "Micro-F1", "Macro-F1", "Average precision", *(f"P@{k}" for k in first.precision_at)), rows)
    _show_off_topic(evaluations)
    say(f"Split: {first.split}. Learned from {first.trained_on:,} documents, tested on {first.tested_on:,} others.")
    if first.unknown_pairs:
        say(f"{first.unknown_pairs:,} pairs of an article and a theme are unknown, and do not count.")
    if first.overlap:
        say(f"{first.overlap:,} test documents have a near-duplicate in the training part, which flatters the scores.")
    if first.unlearned:
        say(
            f"Never seen in training, and counted as missed: {'; '.join(first.unlearned[:3])} "
            f"({len(first.unlearned)} in all)."
        )


def _show_off_topic(evaluations: Sequence["Evaluation"]) -> None:
    for one in evaluations:
        if one.off_topic:
            share = f"{one.off_topic.labelled:,} of {one.off_topic.documents:,}"
            show(f"{one.approach} gave a label to {share} off-topic documents ({one.off_topic.rate:.0%}).")
    if not evaluations[0].off_topic:
        show("How often off-topic texts get a label is unknown: every test document belongs to a theme.")
        say("To measure and lower it, add other articles with `import --background` or `crawl --background N`.")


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
