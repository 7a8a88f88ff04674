"""Trains the body model, and reports how it does on sites that it has not seen.

python -m training.body FOLDER [--folds FOLDS]
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from benchmarks.corpus import body_f1, has_body, saved_pages
from benchmarks.measuring import print_table
from themecrawl.ingest.errors import NotAnArticle
from themecrawl.ingest.extraction.article import read_article
from themecrawl.ingest.extraction.body.model import WEIGHTS
from themecrawl.ingest.extraction.page import Page
from training.body.examples import examples_from, fold_of
from training.body.fitting import fit


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="gold.jsonl and pages/<id>.html.gz")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    parser.add_argument("--folds", type=Path, help="a folder for each fold's model, which training.listings needs")
    options = parser.parse_args()
    models = fit(list(examples_from(saved_pages(options.folder))))
    models[-1].save(options.output)
    if options.folds:
        options.folds.mkdir(parents=True, exist_ok=True)
        for fold, model in enumerate(models[:-1]):
            model.save(options.folds / f"{fold}.npz")
    scores = defaultdict(list)
    for gold, markup in saved_pages(options.folder):
        if has_body(gold):
            try:
                text = read_article(Page(markup, gold["url"]), model=models[fold_of(gold["site"])]).text
            except NotAnArticle:
                text = ""
            scores[gold["set"]].append(body_f1(gold, text))
    rows = ((name, len(found), fmean(found), sum(score < 0.5 for score in found)) for name, found in scores.items())
    print_table(("Set", "Pages", "Body F1 on unseen sites", "Pages under 0.5"), rows)


if __name__ == "__main__":
    main()
