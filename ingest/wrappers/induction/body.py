"""Infers `paragraphs` and `strip`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from lxml.html import HtmlElement

from themecrawl.ingest.extraction.blocks import legible
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Article
from themecrawl.ingest.wrappers.induction.candidates import anchors, cost, names, steps, tag_of
from themecrawl.ingest.wrappers.induction.covering import Cover, Found
from themecrawl.ingest.wrappers.paragraphs import paragraphs_of

_LEAST_AGREEMENT = 0.9
_MOST_CANDIDATES = 400
# Two samples seldom show every kind of paragraph, so the widest set that does no harm on them is taken.
_TAG_SETS = (":is(p, h2, h3, h4, ul, ol, blockquote)", ":is(p, h2, h3, h4)", ":is(p, h2)", ":is(p, h3)")


class _Sample:
    """A page's text as sets of paragraphs."""

    def __init__(self, page: Page, article: Article) -> None:
        self.page = page
        self.wanted = frozenset(article.paragraphs)
        self._dropped_anyway = {article.title, article.summary}
        self._texts: dict[HtmlElement, frozenset[str]] = {}

    def texts(self, selector: str) -> frozenset[str]:
        matches = (match for match in self.page.select(selector) if isinstance(match, HtmlElement))
        return frozenset[str]().union(*map(self._texts_in, matches))

    def holders(self, texts: frozenset[str]) -> list[HtmlElement]:
        layout = self.page.layout
        return [layout.boxes[block.box] for block in layout.blocks if legible(block.text) in texts]

    def _texts_in(self, element: HtmlElement) -> frozenset[str]:
        if element not in self._texts:
            self._texts[element] = frozenset(found.text for found in paragraphs_of([element])) - self._dropped_anyway
        return self._texts[element]


def induce_body(examples: Sequence[tuple[Page, Article]]) -> dict[str, str]:
    """Nothing, unless selectors reproduce the examples closely."""
    samples = [_Sample(page, article) for page, article in examples]
    cover = Cover([sample.wanted for sample in samples], len)
    holders = [holder for sample in samples for holder in sample.holders(sample.wanted)]
    candidates = _matches(_commonest(map(_paragraph_selectors, holders)), samples)
    # What matches in one sample only may name that article, not the site's layout.
    chosen, found = cover.choose({selector: texts for selector, texts in candidates.items() if all(texts)})
    chosen, found = _widened(chosen, found, cover, samples)
    intruders = [
        holder for sample, texts in zip(samples, found, strict=True) for holder in sample.holders(texts - sample.wanted)
    ]
    strip, found = cover.choose(
        _matches(_commonest(map(_strip_selectors, intruders)), samples), found, frozenset.difference
    )
    if cover.agreement(found) < _LEAST_AGREEMENT:
        return {}
    return {"paragraphs": ", ".join(chosen)} | ({"strip": ", ".join(strip)} if strip else {})


def _paragraph_selectors(holder: HtmlElement) -> Iterator[str]:
    tag, parent = tag_of(holder), holder.getparent()
    yield from (tag + step for step in steps(holder))
    for anchor in anchors(holder):
        yield anchor
        if tag != "div":
            yield f"{anchor} {tag}"
    if parent is not None:
        yield from (f"{name} > {tag}" for name in names(parent))
        if (grandparent := parent.getparent()) is not None:
            yield from (f"{name} > {tag_of(parent)} > {tag}" for name in names(grandparent))


def _strip_selectors(intruder: HtmlElement) -> Iterator[str]:
    return (name for element in (intruder, *islice(intruder.iterancestors(), 5)) for name in names(element))


def _widened(chosen: list[str], found: Found, cover: Cover, samples: Sequence[_Sample]) -> tuple[list[str], Found]:
    """With subheadings, lists and quotes beside the paragraphs."""
    if not chosen or not chosen[0].endswith(" p"):
        return chosen, found
    options = _matches((chosen[0].removesuffix("p") + tags for tags in _TAG_SETS), samples)
    trials = {selector: list(map(frozenset.union, found, texts)) for selector, texts in options.items()}
    best = max(trials, key=lambda selector: cover.agreement(trials[selector]))
    if cover.agreement(trials[best]) < cover.agreement(found):
        return chosen, found
    still_needed = (
        other for other in chosen[1:] if any(sample.texts(other) - sample.texts(best) for sample in samples)
    )
    return [best, *still_needed], trials[best]


def _commonest(selectors: Iterable[Iterable[str]]) -> list[str]:
    counts = Counter(selector for group in selectors for selector in dict.fromkeys(group))
    return sorted((selector for selector, _ in counts.most_common(_MOST_CANDIDATES)), key=cost)


def _matches(selectors: Iterable[str], samples: Sequence[_Sample]) -> dict[str, Found]:
    return {selector: [sample.texts(selector) for sample in samples] for selector in selectors}
