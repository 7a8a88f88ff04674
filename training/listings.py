"""Trains the model that tells a listing from an article, and reports how it does on sites that it has not seen.

python -m training.listings FOLDS ARTICLES LISTINGS...
"""

import argparse
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks.corpus import has_body, saved_pages
from benchmarks.measuring import print_table
from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.extraction.body.listing_model import WEIGHTS, listing_features, log_odds
from themecrawl.ingest.extraction.body.model import BodyModel
from themecrawl.ingest.extraction.body.verdict import Verdict
from themecrawl.ingest.extraction.metadata.reading import read_metadata
from themecrawl.ingest.extraction.page import Page
from training.body.examples import FOLDS, fold_of
from training.body.variants import plain_brief, plain_listing, plain_page, shortened

_MARGIN = 0.25
"""In log odds. Refusing an article loses it, while a listing that slips through is one odd resource."""


@dataclass(frozen=True)
class Sample:
    site: str
    group: str
    features: dict[str, float] | None
    is_listing: bool
    weight: float


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folds", type=Path, help="as training.body wrote them")
    parser.add_argument("articles", type=Path, help="gold.jsonl and pages/<id>.html.gz")
    parser.add_argument("listings", type=Path, nargs="+", help="the same layout; each folder weighs alike")
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    options = parser.parse_args()
    # The body model is too sure of the sites that it was trained on, so each page is judged by one that wasn't.
    bodies = [BodyModel.load(options.folds / f"{fold}.npz") for fold in range(FOLDS)]
    samples = [*_real(options.articles, False, bodies), *_made_up(options.articles, bodies)]
    samples += (sample for folder in options.listings for sample in _real(folder, True, bodies))
    options.output.write_text(json.dumps(_fit(samples), indent=1) + "\n")
    models = [_fit([sample for sample in samples if fold_of(sample.site) != fold]) for fold in range(FOLDS)]
    pages = Counter(sample.group for sample in samples)
    refused = Counter(s.group for s in samples if s.features and log_odds(s.features, models[fold_of(s.site)]) > 0)
    print_table(("Pages", "Count", "Refused on unseen sites"), ((name, n, refused[name]) for name, n in pages.items()))


def _real(folder: Path, is_listing: bool, bodies: Sequence[BodyModel]) -> Iterator[Sample]:
    """Each page with its address and without, since a saved page often comes with none."""
    corpus = [(gold, markup) for gold, markup in saved_pages(folder) if is_listing or has_body(gold)]
    weight = 50 / len(corpus) if is_listing else 1
    for gold, markup in corpus:
        site = gold.get("site") or site_of(gold["url"])
        body = bodies[fold_of(site)]
        yield Sample(site, folder.name, _features(Page(markup, gold["url"]), body), is_listing, weight)
        yield Sample(site, f"{folder.name}, no address", _features(Page(markup), body), is_listing, weight / 2)


def _made_up(folder: Path, bodies: Sequence[BodyModel]) -> Iterator[Sample]:
    for gold, markup in saved_pages(folder):
        random, texts = Random(gold["id"]), [line for line in gold.get("text", "").splitlines() if len(line) > 80]
        if len(texts) > 7:
            url = random.choice([gold["url"], "https://news.example/energy", "https://news.example/", ""])
            body, real = bodies[fold_of(gold["site"])], Page(markup, gold["url"])
            pages = [
                ("plain articles", Page(plain_page(texts[::2], texts[1::2], random)[0], url), False, 0.3),
                ("plain listings", Page(plain_listing(texts, random), url), True, 0.15),
                ("plain briefs", Page(plain_brief(texts, random), gold["url"]), False, 0.1),
            ]
            if real.layout.blocks:
                chosen = Verdict.on(real, read_metadata(real), body).chosen
                pages.append(("shortened articles", Page(shortened(real, chosen, random)[0], real.url), False, 0.3))
            for group, page, is_listing, weight in pages:
                yield Sample(gold["site"], group, _features(page, body), is_listing, weight)


def _features(page: Page, body: BodyModel) -> dict[str, float] | None:
    metadata = read_metadata(page)
    return listing_features(page, metadata, Verdict.on(page, metadata, body)) if page.layout.blocks else None


def _fit(samples: Sequence[Sample]) -> dict[str, float]:
    known = [(sample, sample.features) for sample in samples if sample.features]
    scaler = StandardScaler(with_mean=False)
    table = scaler.fit_transform([list(features.values()) for _, features in known])
    model = LogisticRegression(C=0.05, max_iter=1000)
    model.fit(table, [sample.is_listing for sample, _ in known], [sample.weight for sample, _ in known])
    weights = dict(zip(known[0][1], model.coef_[0] / scaler.scale_, strict=True))
    weights["bias"] += model.intercept_[0] - _MARGIN
    return {name: round(float(weight), 3) for name, weight in weights.items()}


if __name__ == "__main__":
    main()
