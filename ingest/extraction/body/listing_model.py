"""Tells a listing from an article. `python -m training.listings` makes the weights."""

import json
import re
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
from turbohtml import Element

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.extraction.body.outline import Flags, Outline
from themecrawl.ingest.extraction.body.surroundings import headline_of
from themecrawl.ingest.extraction.body.verdict import Verdict
from themecrawl.ingest.extraction.metadata.reading import Metadata
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.network import check_features

WEIGHTS = Path(__file__).with_name("listing.json")

_FEWEST_TEASERS = 3
_TEASER_BLOCKS = 8
_LONG_STRETCH = 1500
_CHILDLESS_LINK = "a[href]:not([href^='#'], :has(*))"
_COLLECTIONS = frozenset({"collectionpage", "searchresultspage"})
_LISTING_ADDRESS = re.compile(
    r"/(?:tags?|them(?:a|en)|topics?|categor(?:y|ies)|kategorie|dossiers?|authors?|archive?s?|search|suche)(?:/[^/]*)?/?$"
    r"|/categor(?:y|ies)(?:/[^/-]+(?:-[^/-]+)?){2,5}/?$|/page/\d+/?$",
    re.IGNORECASE,
)
_ARTICLE_TYPE = re.compile("article|posting|recipe|review")


def looks_like_listing(page: Page, metadata: Metadata, verdict: Verdict) -> bool:
    if "liveblogposting" in metadata.types and metadata.published is not None:
        return False  # Its dated posts are built like teasers.
    if verdict.confidence > 0.9 and (is_declared_article(metadata) or _is_long_story(page, metadata, verdict)):
        return False
    features = listing_features(page, metadata, verdict)
    if features is None:
        return False
    check_features(list(_weights()), list(features), "Run python -m training.listings.")
    only_links = (verdict.outline.linked[verdict.chosen] > 0.9).all() and not is_declared_article(metadata)
    return bool(only_links) or log_odds(features, _weights()) > 0


def is_declared_article(metadata: Metadata) -> bool:
    """Whether the page has a date and a schema.org type such as NewsArticle. Many sites share any page as "article"."""
    return metadata.published is not None and any(_ARTICLE_TYPE.search(kind) for kind in metadata.types - {"article"})


def log_odds(features: dict[str, float], weights: dict[str, float]) -> float:
    return sum(weight * features[name] for name, weight in weights.items())


def listing_features(page: Page, metadata: Metadata, verdict: Verdict) -> dict[str, float] | None:
    """None for a page that has too few teasers to be one."""
    outline = Outline(page.layout) if verdict.outline.layout is not page.layout else verdict.outline
    teasers = _teasers(outline)
    if teasers.sum() < _FEWEST_TEASERS:
        return None
    return (
        {"bias": 1.0}
        | _declared(page, metadata)
        | _of_body(verdict, teasers)
        | _of_cards(verdict, metadata)
        | _of_teasers(outline, teasers, metadata, verdict)
    )


def _is_long_story(page: Page, metadata: Metadata, verdict: Verdict) -> bool:
    """Whether one headline stands over a long text that no link interrupts, so that there is nothing to weigh."""
    outline, headline = verdict.outline, headline_of(verdict.outline, metadata)
    if outline.layout is not page.layout or headline < 0 or outline.linked[headline]:
        return False
    if metadata.types & _COLLECTIONS or _LISTING_ADDRESS.search(page.url.partition("?")[0]):
        return False
    if _longest_stretch(verdict, outline.linked > 0.15) <= _LONG_STRETCH:
        return False
    return outline.tags.count("article") < _FEWEST_TEASERS or _of_cards(verdict, metadata)["share in cards"] < 0.5


def _longest_stretch(verdict: Verdict, breaks: Flags) -> float:
    """Text between two teasers is a blurb, however much of it there is in all."""
    mass = verdict.mass
    return float(np.bincount(np.cumsum(breaks[: len(mass)]), mass).max())


def _teasers(outline: Outline) -> Flags:
    """The links that are as long as a headline."""
    opens_with_link = [block.opener is not None and block.opener.tag == "a" for block in outline.layout.blocks]
    linked = (outline.linked > 0.6) | (opens_with_link & (outline.linked > 0.15))
    linked |= outline.is_heading & _covered(outline)
    return np.array(linked & (outline.size > np.where(outline.is_heading, 6, 25)))


def _covered(outline: Outline) -> Flags:
    """The blocks of each small <article> that has an empty link, which a style sheet spreads over all of it."""
    covered = np.zeros(len(outline.texts), bool)
    for box, tag in enumerate(outline.tags):
        if tag == "article" and outline.held[box] < _TEASER_BLOCKS and _has_empty_link(outline.layout.boxes[box]):
            covered[outline.starts[box] : outline.ends[box]] = True
    return covered


def _has_empty_link(box: Element) -> bool:
    return any(not link.text.strip() for link in box.select(_CHILDLESS_LINK))


def _declared(page: Page, metadata: Metadata) -> dict[str, float]:
    path = urlsplit(page.url).path if is_web(page.url) else "/of-unknown-name"
    name = path.rstrip("/").rpartition("/")[2]
    kinds = metadata.types
    return {
        "declared article": is_declared_article(metadata),
        "shared as article": "article" in kinds,
        "declared collection": bool(kinds & _COLLECTIONS),
        "dated": metadata.published is not None,
        "declared date": "published" in metadata.sources.get("published", "").lower(),
        "times": np.log1p(len(page.dom.select("time"))),
        "lead": bool(metadata.lead),
        "title size": np.log(min(len(metadata.title.encode()), 80) + 5),
        "listing address": bool(_LISTING_ADDRESS.search(path)),
        "home address": name.partition(".")[0] in ("", "index"),
        "address words": min(len(re.findall(r"[-_]", name)), 4),
        "dated address": bool(re.search(r"/(?:19|20)\d\d[/-]", path)),
    }


def _of_body(verdict: Verdict, teasers: Flags) -> dict[str, float]:
    outline, chosen = verdict.outline, verdict.chosen
    mass = verdict.mass
    stretch = _longest_stretch(verdict, teasers)
    endings = [outline.texts[block][-12:] for block in np.flatnonzero(chosen)]
    return {
        "best chance": float(verdict.probabilities.max()),
        "confidence": verdict.confidence,
        "longest stretch": np.log(stretch + 50),
        "share of longest stretch": stretch / mass.sum(),
        "share of largest family": np.bincount(outline.families, mass).max() / mass.sum(),
        "breaks off": sum("…" in ending or "..." in ending for ending in endings) / (len(endings) + 1),
    }


def _of_cards(verdict: Verdict, metadata: Metadata) -> dict[str, float]:
    """A card is an <article> with neither the headline nor most of the text."""
    outline, mass = verdict.outline, verdict.mass
    articles = np.array([tag == "article" for tag in outline.tags])
    has_headline = outline.around(headline_of(outline, metadata))
    has_most = outline.total(mass) > mass.sum() / 2
    in_card = outline.inherited(articles & ~has_headline & ~has_most)[outline.box]
    return {
        "share in cards": mass[in_card].sum() / mass.sum(),
        "own article": (articles & has_headline & has_most).any(),
    }


def _of_teasers(outline: Outline, teasers: Flags, metadata: Metadata, verdict: Verdict) -> dict[str, float]:
    aside = outline.inherited(np.array([tag == "aside" for tag in outline.tags], float))[outline.box]
    main = teasers & (aside == 0)
    headline = headline_of(outline, metadata)
    is_linked = headline >= 0 and outline.linked[headline] > 0.5
    first = next(iter(np.flatnonzero(main & outline.is_heading & (outline.order > headline))), len(main))
    mass = verdict.mass
    # A blurb shares a small box with a link that is as long as a headline.
    group = outline.groups
    in_teaser = (outline.total(teasers)[group] > 0) & (outline.held[group] < _TEASER_BLOCKS)
    return {
        "text outside teasers": np.log(mass[~in_teaser[: len(mass)]].sum() + 10),
        "teasers": np.log1p(np.bincount(outline.routes, main).max()),
        "teaser headings": np.log1p(np.bincount(outline.routes, main & outline.is_heading).max()),
        "share of page": np.log(mass.sum() / outline.size.sum() + 0.01),
        "text before teasers": np.log(mass[max(headline, 0) : first].sum() + 20),
        "no headline": headline < 0,
        "linked headline": is_linked,
        "several linked stories": is_linked and outline is not verdict.outline,
    }


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS.read_bytes())
    return weights
