"""Who wrote an article."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from turbohtml import Element

from themecrawl.ingest.dates import find_dates
from themecrawl.ingest.extraction.blocks import Block, legible
from themecrawl.ingest.extraction.dom import ancestors, attribute, parent_of
from themecrawl.ingest.extraction.metadata.declared import Declared
from themecrawl.ingest.extraction.metadata.ranking import Candidate, band, hints, letters, naming
from themecrawl.ingest.extraction.metadata.titles import names_site
from themecrawl.ingest.extraction.page import Page, text_of

Byline = Candidate[tuple[str, ...]]

_TAGS = (
    *("author", "article:author", "og:article:author", "dc.creator", "dcterms.creator", "citation_author", "byl"),
    *("parsely-author", "sailthru.author", "cxenseparse:author", "authors", "creator", "og:author"),
)
_BY = (
    r"(?:(?:written|posted|published|words|story|text|geschrieben|verfasst|veröffentlicht|ein \w+|écrit|publié"
    r"|escrito) )?(?:by|von|par|por|door|av|af|di)(?::| )|(?:authors?|autor(?:in|en|a)?|auteur|autore|text"
    r"|автор|yazar) ?:|(?:作者|记者|記者|文)[:：/／ ]"
)
_LABEL = re.compile(rf"(?:{_BY}|author |autor(?:in)? |about |über ) ?", re.IGNORECASE)
_CREDIT = re.compile(rf"(?:^|[|·•–—,/-] ?|\d |[ap]m |uhr )(?:{_BY}) ?", re.IGNORECASE)
_CREDIT_WORD = re.compile(r"(?:by|von|par|por|door|av|af|di|aut[a-z]+|text|автор|yazar)\b|者|文")
_END = re.compile(
    r" ?[|·•(\[©]| [-–—/] | (?:on|am|in|at|for|für|le|el)\b|,? ?(?i:updated|published|posted|last |aktualisiert"
    r"|veröffentlicht|reviewed|edited)| \d"
)
_AND = re.compile(r" ?[,;、，] ?(?:and |und )?| (?:and|und|et|y|e|och|og|en|и|&|/) ")
_ROLE = re.compile(
    r"\b(?:editor|writer|reporter|correspondent|contributor|columnist|director|manager|founder|ceo|expert|specialist"
    r"|redakteur(?:in)?|korrespondent(?:in)?|ph\.?d|m\.?d|[jsJS]r|mba|cpa|rd|inc|llc)\b\.?",
    re.IGNORECASE,
)
_NO_NAME = re.compile(
    r"https?:|www\.|@|^\W*\d|^(?:by|von|authors?|autor(?:in|en)?|written by|about.*|share.*|follow.*|comments?"
    r"|(?:view|see|read|more|all|alle|mehr|weitere)\b.*|unknown|null|none|twitter|facebook|linkedin|e-?mail"
    r"|website)\W*$",
    re.IGNORECASE,
)
_NAMED = re.compile(r"author|autor|auteur|byline|by-line|writer|creator|contributor|signature|vcard")
_PROFILE = re.compile(r"/(?:authors?|autor(?:en|in|es)?|auteurs?|by|profile?s?|people|staff|writers?|contributors?)/")
_COMMENTS = re.compile(r"comment|kommentar|related|sidebar|teaser|recent")
_MAX_BYLINE = 200
_NEAR, _FAR = 10, 200


def author_candidates(page: Page, declared: Declared, headline: int, sites: set[str]) -> list[Byline]:
    """Each distinct list of names, and the empty one."""
    bylines = list(_declared_bylines(declared))
    people = [
        byline for byline in bylines if " " in byline.value[0] and not names_site(letters(byline.value[0]), sites)
    ]
    if not people or (len(bylines) == 1 and people[0].source.startswith("meta")):
        near = list(_shown_bylines(page, headline, range(headline - 4, headline + _NEAR)))
        bylines += near
        if not people and all(byline.source == "visible text" for byline in near):
            bylines += islice(_shown_bylines(page, headline, range(headline + _NEAR, headline + _FAR)), 3)
    found: dict[frozenset[str], Byline] = {}
    for byline in bylines:
        first = found.setdefault(frozenset(map(letters, byline.value)), byline)
        first.features |= byline.features if first is byline else {*byline.features, "repeated"}
    for keys, byline in found.items():
        byline.features |= _shape(byline.value)
        facts = {
            "is site": any(names_site(key, sites) for key in keys),
            "rivals json-ld": byline.source != "json-ld author" and bylines[0].source == "json-ld author",
            "within another": any(keys < other for other in found),
            "around another": any(keys > other for other in found),
        }
        byline.features.update(fact for fact, holds in facts.items() if holds)
    return [*found.values(), Candidate((), "", {"nobody"})]


def names_in(byline: str) -> list[str]:
    """The names in "By A. Writer and B. Other, Staff Reporter | 1 March"."""
    text = legible(byline[:_MAX_BYLINE]).strip(" |·•–—-,:")
    if label := _LABEL.match(text):
        text = text[label.end() :]
    if dates := find_dates(text, day_first=True):
        text = text[: dates[0].start]
    if end := _END.search(text, 1):
        text = text[: end.start()]
    first, *others = [part.strip(" ,:;–—-/") for part in _AND.split(text)]
    if "," in text and " " not in first and len(others) == 1 and first.istitle():
        return [] if _NO_NAME.search(text) else [text.strip(" ,")]  # "Surname, Given name"
    # After a full name, a single word behind a comma is a place or a degree.
    others = [name for name in others if not _ROLE.search(name) and (" " in name or " " not in first)]
    return [
        name for name in (first, *others) if 1 < len(name) < 60 and name.count(" ") < 6 and not _NO_NAME.search(name)
    ]


def _byline(texts: Iterable[str], source: str, *features: str) -> Iterator[Byline]:
    if names := {letters(name): name for text in texts for name in names_in(text)}:
        yield Candidate(tuple(names.values()), source, {source, *features})


def _declared_bylines(declared: Declared) -> Iterator[Byline]:
    for name in ("author", "creator"):
        yield from _byline(declared.texts(declared.article.get(name))[:30], f"{declared.syntax} {name}")
    for name in _TAGS:
        if name in declared.meta:
            yield from _byline(declared.texts(list(declared.meta[name][:30])), f"meta {name}")
    if any(_CREDIT_WORD.search(label.lower()) for label, _ in declared.tagged("twitter:label1")):
        yield from _byline((text for text, _ in declared.tagged("twitter:data1")), "meta twitter:data1")


def _shown_bylines(page: Page, headline: int, places: range) -> Iterator[Byline]:
    layout = page.layout
    for place in range(max(places.start, 0), min(places.stop, len(layout.blocks))):
        block = layout.blocks[place]
        if len(block.text) > _MAX_BYLINE or place == headline:
            continue
        box, outer = layout.boxes[block.box], layout.boxes[layout.parents[block.box]]
        earlier = layout.blocks[place - 1].text if place else ""
        introduced = len(earlier) < 20 and _LABEL.fullmatch(f"{earlier} ")
        near = place - headline < _NEAR
        if not (near or introduced or _may_credit(block, box, outer)):
            continue
        for byline in _credits(block, box, outer, bool(introduced), near):
            byline.features |= {band("distance", place - headline, -2, 0, 2, 4, 8, 16, 50), *hints("box", box)}
            byline.features.add(band("share", len(" ".join(byline.value)) / len(block.text), 0.2, 0.5, 0.9))
            around = (element for element in (box, *ancestors(box, 4)) if element.tag != "body")
            if any(_COMMENTS.search(naming(element).lower()) for element in around):
                byline.features.add("elsewhere")
            yield byline


def _may_credit(block: Block, box: Element, outer: Element) -> bool:
    """A quick first look, as most of a page's blocks are far from the headline."""
    marked = (box, outer, *block.links[:3], *([] if block.opener is None else [block.opener]))
    names = " ".join([attribute(element, "class") for element in marked]).lower()
    return (
        "aut" in names or "byline" in names or bool(_LABEL.match(block.text) or (block.links and " by " in block.text))
    )


def _credits(block: Block, box: Element, outer: Element, introduced: bool, near: bool) -> Iterator[Byline]:
    profiles = [
        link for link in block.links if link.attr("rel") == "author" or _PROFILE.search(attribute(link, "href"))
    ]
    yield from _byline(map(text_of, profiles), "author link")
    credit = _CREDIT_WORD.search(block.text.lower()) and _CREDIT.search(block.text)
    if credit and not (block.text.endswith(".") and block.text[credit.end() :][:1].islower()):
        label = f"label {letters(credit[0]).lstrip('0123456789')}"
        yield from _byline([block.text[credit.end() :]], "byline", label, band("credit at", credit.start(), 1))
        links = [text for text in map(text_of, block.links) if block.text.startswith(text, credit.end())]
        yield from _byline(links[:1], "byline", label, "credited link")
    if introduced:
        yield from _byline([block.text], "byline", "introduced")
    inner = [element for element in islice(box.iter_elements(("span", "a")), 12) if _is_named(element)]
    inner = [element for element in inner if not any(parent_of(other) is element for other in inner)]
    if texts := [text for text in map(text_of, inner) if text and text in block.text]:
        yield from _byline(texts, "author element", "inline", *hints("inline", inner[0]))
    elif _is_named(box):
        yield from _byline([block.text], "author element", "named box")
    elif _is_named(outer) and outer.tag not in ("body", "article") and len(block.text) < 60:
        yield from _byline([block.text], "author element", "named outer", *hints("outer", outer))
    elif near and len(block.text) < 30 and block.text.istitle() and 0 < block.text.count(" ") < 3:
        yield from _byline([block.text], "visible text")


def _is_named(element: Element) -> bool:
    return _NAMED.search(naming(element).lower()) is not None


def _shape(names: tuple[str, ...]) -> set[str]:
    words = names[0].split()
    case = "capitals" if all(word[0].isupper() for word in words) else "lower" if names[0].islower() else "mixed"
    shape = {band("names", len(names), 2, 3), band(f"{case} words", len(words), 2, 3, 4, 5)}
    if re.search(r"[\d!?:]|\w\w\w\.", " ".join(names)):
        shape.add("odd characters")
    if re.search(r"(?i)admin|redaktion|staff|team|editor", names[0]):
        shape.add("collective")
    return shape
