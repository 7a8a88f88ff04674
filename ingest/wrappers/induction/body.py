"""Infers `paragraphs` and `strip`."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import islice

from lxml.html import HtmlElement
from turbohtml.etree import from_lxml

from themecrawl.ingest.extraction.blocks import cut_into_blocks, legible
from themecrawl.ingest.extraction.dom import subtree
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Article
from themecrawl.ingest.wrappers.induction.candidates import anchors, cost, is_named, names, steps, tag_of
from themecrawl.ingest.wrappers.induction.covering import PRICE_OF_COST, Cover, Found
from themecrawl.ingest.wrappers.paragraphs import paragraphs_of

_LEAST_AGREEMENT = 0.9
_MOST_CANDIDATES = 400
_FINALISTS = 12
# Other articles will have some of these among their paragraphs, whether or not the samples do.
_USUAL_STRIPS = ("figure", "aside")
_COST_OF_CHILD = 3
_COST_OF_CONTAINER = 6
_ENDS_IN_TAG = re.compile(r"^p\b| p$|\)$")
_PARAGRAPH_TAGS = frozenset({"p", "h2", "h3", "h4", "li"})
# Two samples seldom show every kind of paragraph, so the widest set that does no harm on them is taken.
_TAG_SETS = (":is(p, h2, h3, h4, ul, ol, blockquote)", ":is(p, h2, h3, h4)", ":is(p, h2)", ":is(p, h3)")


class _SampleText:
    """A page's text as sets of paragraphs."""

    def __init__(self, page: Page, article: Article) -> None:
        self.page = page
        self.wanted = frozenset(article.paragraphs)
        self._dropped_anyway = {article.title, article.summary}
        self._texts: dict[HtmlElement, frozenset[str]] = {}
        self.texts = cache(self._texts_of)

    def _texts_of(self, selector: str) -> frozenset[str]:
        matches = (match for match in self.page.select(selector) if isinstance(match, HtmlElement))
        return frozenset[str]().union(*map(self._texts_in, matches))

    def holders(self, texts: frozenset[str]) -> list[HtmlElement]:
        return [holder for text, holder in self._blocks if text in texts]

    @cached_property
    def _blocks(self) -> list[tuple[str, HtmlElement]]:
        """Each block's text, with its box in the tree that selectors are for."""
        copy = from_lxml(self.page.tree).node
        originals = dict(zip(subtree(copy), self.page.tree.iter("*"), strict=True))
        layout = cut_into_blocks(copy)
        return [(legible(block.text), originals[layout.boxes[block.box]]) for block in layout.blocks]

    def _texts_in(self, element: HtmlElement) -> frozenset[str]:
        if element not in self._texts:
            self._texts[element] = frozenset(found.text for found in paragraphs_of([element])) - self._dropped_anyway
        return self._texts[element]


@dataclass(frozen=True, slots=True)
class _Proposal:
    paragraphs: list[str]
    strip: list[str]
    agreement: float

    @property
    def merit(self) -> float:
        # Children only, unlike descendants, lose the text of an article that wraps some of it in a further element.
        brittle = _COST_OF_CHILD * (" > " in self.paragraphs[0])
        brittle += _COST_OF_CONTAINER * (not _ENDS_IN_TAG.search(self.paragraphs[0]))
        return self.agreement - PRICE_OF_COST * (
            sum(cost(part)[0] for part in self.paragraphs) + len(self.strip) + brittle
        )


def induce_body(examples: Sequence[tuple[Page, Article]]) -> dict[str, str]:
    """Nothing, unless selectors reproduce the examples closely."""
    samples = [_SampleText(page, article) for page, article in examples]
    cover = Cover([sample.wanted for sample in samples], len)
    holders = [holder for sample in samples for holder in sample.holders(sample.wanted)]
    matches = _matches(_commonest(map(_paragraph_selectors, holders)), samples)
    # What matches in one sample only may name that article, not the site's layout.
    candidates = {selector: texts for selector, texts in matches.items() if all(texts)}
    finalists = sorted(candidates, key=lambda selector: -cover.merit(selector, candidates[selector]))[:_FINALISTS]
    proposals = (_completed(selector, candidates, cover, samples) for selector in finalists)
    best = max(proposals, key=lambda proposal: proposal.merit, default=None)
    if best is None or best.agreement < _LEAST_AGREEMENT:
        return {}
    return {"paragraphs": ", ".join(best.paragraphs)} | ({"strip": ", ".join(best.strip)} if best.strip else {})


def _completed(
    selector: str, candidates: Mapping[str, Found], cover: Cover, samples: Sequence[_SampleText]
) -> _Proposal:
    """A main selector, with what it misses added and what it wrongly takes stripped."""
    widened = (selector.removesuffix("p") + tags for tags in _TAG_SETS if selector.endswith(" p"))
    forms = _matches([*widened, selector], samples)
    main = max(forms, key=lambda form: cover.agreement(forms[form]))
    # Were the main selector to stop matching, a second would pass off scraps as the whole. So it must add much.
    named = {other: texts for other, texts in candidates.items() if is_named(other)}
    others, found = cover.choose(named, forms[main], least_gain=0.05)
    usual = [tag for tag in _USUAL_STRIPS if not any(sample.texts(tag) & sample.wanted for sample in samples)]
    found = [texts.difference(*map(sample.texts, usual)) for sample, texts in zip(samples, found, strict=True)]
    wrong = zip(samples, found, strict=True)
    intruders = [holder for sample, texts in wrong for holder in sample.holders(texts - sample.wanted)]
    strips = _matches(_commonest(map(_strip_selectors, intruders)), samples)
    strip, found = cover.choose(strips, found, frozenset.difference)
    return _Proposal([main, *others], usual + strip, cover.agreement(found))


def _paragraph_selectors(holder: HtmlElement) -> Iterator[str]:
    tag = tag_of(holder)
    parent = holder.getparent()
    yield from (tag + step for step in steps(holder))
    if tag in _PARAGRAPH_TAGS:
        yield from (f"{anchor} {tag}" for anchor in anchors(holder))
    elif parent is not None:
        # A whole container takes in whatever other articles embed, so it serves only text that is in no paragraph.
        yield from names(parent)
    if parent is not None:
        yield from (f"{name} > {tag}" for name in names(parent))
        grandparent = parent.getparent()
        if grandparent is not None:
            yield from (f"{name} > {tag_of(parent)} > {tag}" for name in names(grandparent))


def _strip_selectors(intruder: HtmlElement) -> Iterator[str]:
    return (name for element in (intruder, *islice(intruder.iterancestors(), 5)) for name in names(element))


def _commonest(selectors: Iterable[Iterable[str]]) -> list[str]:
    counts = Counter(selector for group in selectors for selector in dict.fromkeys(group))
    return sorted((selector for selector, _ in counts.most_common(_MOST_CANDIDATES)), key=cost)


def _matches(selectors: Iterable[str], samples: Sequence[_SampleText]) -> dict[str, Found]:
    return {selector: [sample.texts(selector) for sample in samples] for selector in selectors}
