"""The headline that a reader sees, without the site's name or a kicker."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from lxml.html import defs
from turbohtml import Element

from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.extraction.blocks import HEADINGS, Block, legible
from themecrawl.ingest.extraction.dom import children, enclosing, leading_text, text_after
from themecrawl.ingest.extraction.identity import is_front_page
from themecrawl.ingest.extraction.metadata.declared import Declared
from themecrawl.ingest.extraction.metadata.ranking import Candidate, band, hints, letters, naming
from themecrawl.ingest.extraction.page import Page, text_of

SEPARATOR = re.compile(r" (?:[-–—|·•»«›>/~]|::|--|//) |\s?[|｜]\s?")
"""What stands between a page's own title and its section or site."""

_KICKER = re.compile(r": |：")
_KICKER_NAME = re.compile(
    r"kicker|overline|topline|dachzeile|eyebrow|label|badge|supertitle|hidden|sr-only", re.IGNORECASE
)
_NAMED_TITLE = re.compile(r"(?:entry|post|article|page|news)[-_]*(?:main[-_]*)?(?:title|head)|headline", re.IGNORECASE)
_TAGS = ("og:title", "twitter:title", "title", "dc.title", "dcterms.title", "parsely-title", "citation_title")
_MAX_LENGTH = 300
_MAX_BLOCKS = 1500
_NEAR_TOP = 30
_BRACKETED = re.compile("<[^<>]*>")


def title_candidates(page: Page, declared: Declared, sites: set[str]) -> list[Candidate[str]]:
    """Each distinct wording, with everything that speaks for it. Where the page shows it, the page's spelling wins."""
    stated = [*declared.stated("headline", "name", "alternativeHeadline"), *declared.tagged(*_TAGS)]
    stated = [(text, source) for text, source in (*stated, (declared.title, "title tag")) if text][:12]
    if agreed := _agreed(page, stated, sites) or _named_title(page, stated):
        return [agreed]
    worded = [candidate for text, source in stated for candidate in _wordings(text[:_MAX_LENGTH], source, sites)]
    wholes = [(letters(text), source) for text, source in stated]
    found: dict[str, Candidate[str]] = {}
    for candidate in (*_shown(page, worded, wholes), *worded):
        if key := letters(candidate.value):
            found.setdefault(key, candidate).features |= candidate.features
    if len(found) > 1:
        found.pop(letters(_masthead(page)), None)
    shown = [key for key, candidate in found.items() if "in h1" in candidate.features]
    for key, candidate in found.items():
        candidate.features |= _standing(key, candidate, wholes, shown, sites)
    return list(found.values())


def _agreed(page: Page, stated: Sequence[tuple[str, str]], sites: set[str]) -> Candidate[str] | None:
    """On most pages the first main heading is a declared title or its first part, and there is nothing to weigh."""
    layout = page.layout
    if "h1" not in layout.tags:
        return None
    box = layout.tags.index("h1")
    place = next((place for place, block in enumerate(layout.blocks) if block.box == box), None)
    text = "" if place is None else layout.blocks[place].text
    if place is None or len(text) > _MAX_LENGTH or not _is_one_title(text, stated, sites):
        return None
    key, heading = letters(text), layout.boxes[layout.blocks[place].box]
    if len(key) <= 15 or names_site(key, sites) or _parts(heading):
        return None
    for title, _ in stated:
        for wording in (title, SEPARATOR.split(title)[0]):
            # "<ACME>" in a heading is read as a tag, or loses its brackets on the way.
            if "<" in wording and key in (letters(wording), letters(_BRACKETED.sub("", wording))):
                return Candidate(wording, "h1", place=place)
            if letters(wording) == key:
                return Candidate(legible(text), "h1", place=place)
    return None


def _is_one_title(heading: str, stated: Sequence[tuple[str, str]], sites: set[str]) -> bool:
    """A dash may part a title from its subtitle. Then every declared title has both, and neither names the site."""
    parts = SEPARATOR.split(heading)
    if len(parts) == 1:
        return True
    is_declared_whole = all(letters(heading) in letters(title) for title, _ in stated)
    return is_declared_whole and "|" not in heading and not any(names_site(letters(part), sites) for part in parts)


def _masthead(page: Page) -> str:
    """The site's name, where the first main heading shows it as a link to the front page."""
    layout = page.layout
    heading = next((block for block in layout.blocks if layout.tags[block.box] == "h1"), None)
    if heading is None or not heading.links:
        return ""
    url = page.absolute(heading.links[0].attr("href"))
    return text_of(heading.links[0]) if url and is_front_page(url) and not is_front_page(page.url) else ""


def _named_title(page: Page, stated: Sequence[tuple[str, str]]) -> Candidate[str] | None:
    """On a page with no headings that declares only its site's name, a box that is named as the title."""
    layout = page.layout
    if len(stated) > 1 or not HEADINGS.isdisjoint(layout.tags):
        return None
    for place, block in enumerate(layout.blocks[:_NEAR_TOP]):
        if not block.linked and len(block.text) < _MAX_LENGTH and _NAMED_TITLE.search(naming(layout.boxes[block.box])):
            return Candidate(legible(block.text), "visible text", place=place)
    return None


def site_keys(page: Page, declared: Declared) -> set[str]:
    """The site's names, as `letters`."""
    host = site_of(page.url).partition(":")[0]
    return {letters(name) for name in (*declared.site_names, _masthead(page), host, *host.split(".")[:-1])} - {""}


def names_site(key: str, sites: set[str]) -> bool:
    return key in sites or any(len(site) > 3 and site in key and len(key) < len(site) + 9 for site in sites)


def _wordings(text: str, source: str, sites: set[str]) -> Iterator[Candidate[str]]:
    """A declared title whole, and without what may be a site, a section or a kicker."""
    kind = "tag" if source == "title tag" else "headline" if source.endswith(" headline") else "other"
    yield Candidate(text, source, {f"whole {source.replace('microdata', 'json-ld')}"})
    cuts = list(islice(SEPARATOR.finditer(text), 4))
    for cut in cuts:
        left, right = text[: cut.start()].strip(), text[cut.end() :].strip()
        for side, kept, rest in (("left", left, right), ("right", right, left)):
            features = {f"{side} of {kind}", f"{side} of {'bar' if '|' in cut[0] else 'dash'}"}
            if names_site(letters(rest), sites):
                features |= {f"site cut from {kind}", "site cut"}
            yield Candidate(kept, source, features | {band("kept", len(kept) / len(text), 0.3, 0.5, 0.7)})
    if len(cuts) > 1:
        yield Candidate(text[cuts[0].end() : cuts[1].start()], source, {"middle"})


def _shown(page: Page, worded: Sequence[Candidate[str]], wholes: Sequence[tuple[str, str]]) -> Iterator[Candidate[str]]:
    """The main headings, and any other block that says what a declared title says."""
    blocks, boxes, tags = page.layout.blocks, page.layout.boxes, page.layout.tags
    starts = {candidate.value[:10].lower() for candidate in worded}
    keys = {letters(candidate.value) for candidate in worded}
    seen = dict.fromkeys(HEADINGS, 0)
    found = []
    for place, block in enumerate(blocks[:_MAX_BLOCKS]):
        tag = tags[block.box]
        if tag not in HEADINGS and block.text[:10].lower() not in starts:
            if tags[page.layout.parents[block.box]] != "h1":
                continue
            tag = "h1"
        if len(block.text) > _MAX_LENGTH:
            continue
        rank = seen[tag] = seen.get(tag, 0) + 1
        key = letters(block.text)
        echoed = key in keys or (len(key) > 15 and any(key in whole for whole, _ in wholes))
        if (
            echoed
            or (tag in HEADINGS and not block.linked and rank < 6 and _NAMED_TITLE.search(naming(boxes[block.box])))
            or rank <= {"h1": 5, "h2": 3, "h3": 1}.get(tag, 0)
        ):
            found.append((place, tag if tag in HEADINGS else "text", rank))
    # Of several blocks with the same words, the one that heads the article comes first and lends its place.
    found.sort(key=lambda entry: (entry[1] != "h1", entry[1] == "text", blocks[entry[0]].linked > 0, entry[1]))
    for place, tag, rank in found[:16]:
        yield from _headings(page, place, tag, rank)


def _headings(page: Page, place: int, tag: str, rank: int) -> Iterator[Candidate[str]]:
    layout = page.layout
    block = layout.blocks[place]
    box = layout.boxes[block.box]
    prose = next((n for n, later in enumerate(layout.blocks[place + 1 : place + 26]) if _is_prose(later)), 25)
    features = {f"in {tag}", band(f"{tag} rank", rank, 2, 3), band("prose", prose, 1, 3, 8, 25), *hints("box", box)}
    mass = sum(len(later.text) - later.linked for later in layout.blocks[place + 1 : place + 16])
    features.add(band("text below", mass, 100, 300, 700, 1500))
    features.add(band("place", place / len(layout.blocks), 0.02, 0.2, 0.5, 0.8))
    features.update(hints("outer", layout.boxes[layout.parents[block.box]]))
    if block.links:
        target = page.absolute(block.links[0].attr("href")) or ""
        features.add("links here" if target == page.url else "links home" if target.count("/") < 4 else "links away")
    if enclosing(box, "article") is not None:
        features.add("in article")
    source = tag if tag in HEADINGS else "visible text"
    parts = _parts(box) if tag in ("h1", "h2") else []
    kickers = [text for text, element in parts if element is not None and _KICKER_NAME.search(naming(element))]
    shape = "with kicker" if kickers else "with parts" if parts else "plain"
    yield Candidate(legible(block.text), source, {*features, f"whole {tag}", f"{shape} {tag}"}, place)
    for number, (text, element) in enumerate(parts):
        own = {"part", band("part share", len(text) / len(block.text), 0.3, 0.5, 0.7, 0.9), f"part {min(number, 1)}"}
        own.add("kicker" if text in kickers else "beside kicker" if kickers else "part of equals")
        own.update(hints("part", element) if element is not None else ("bare part",))
        yield Candidate(text, source, features | own, place)


def _is_prose(block: Block) -> bool:
    return len(block.text) - block.linked > 110


def _parts(heading: Element) -> list[tuple[str, Element | None]]:
    """The pieces of a heading that is more than one run of text."""
    inner = children(heading, 6)
    while len(inner) == 1 and not leading_text(heading).strip() and not text_after(inner[0]).strip():
        heading = inner[0]
        inner = children(heading, 6)
    if not any(child.tag in defs.tags or "-" in child.tag for child in inner):
        return []
    pieces: list[tuple[str, Element | None]] = [(leading_text(heading), None)]
    for child in inner:
        pieces.append(("" if child.tag in ("svg", "style", "script") else text_of(child), child))
        pieces.append((text_after(child), None))
    parts = [(legible(text_of(text)).strip(" :"), element) for text, element in pieces if letters(text)]
    return parts if len(parts) > 1 else []


def _standing(
    key: str, candidate: Candidate[str], wholes: Sequence[tuple[str, str]], shown: Sequence[str], sites: set[str]
) -> set[str]:
    """How a wording relates to the others."""
    text, features = candidate.value, candidate.features
    seen = "h1" if "in h1" in features else "unseen" if candidate.place is None else "seen"
    inside = [source for whole, source in wholes if key in whole]
    equal = sum(whole == key for whole, _ in wholes)
    standing = {
        band("length", len(text.encode()), 8, 15, 25, 40, 100, 140),
        band(f"{seen} echoed", len(inside) / (len(wholes) or 1), 0.01, 0.5, 0.99),
        band(f"{seen} equal", equal, 1, 2, 3),
        f"{seen} among {min(len(shown), 3)} h1",
    }
    declared = " ".join(whole for whole, _ in wholes)
    if seen != "unseen" and wholes:
        words = set(text.lower().split())
        shared = sum(len(word) for word in words if letters(word) in declared) / sum(map(len, words))
        standing.add(band(f"{seen} shares", shared, 0.2, 0.5, 0.8))
    facts = {
        "is site": names_site(key, sites),
        f"{seen} ends in site": any(key != site and key.endswith(site) for site in sites),
        f"{seen} starts with site": any(key != site and key.startswith(site) for site in sites),
        f"{seen} separated": SEPARATOR.search(text),
        f"{seen} with bar": "|" in text,
        f"{seen} with colon": _KICKER.search(text),
        f"{seen} around h1": any(other != key and other in key and len(other) > 15 for other in shown),
        f"{seen} within h1": any(other != key and key in other for other in shown),
        "cut from an echoed h1": any(other != key and key in other and other in declared for other in shown),
        "rivals an h1": seen != "h1"
        and any(len(other) > 15 and key not in other and other not in key for other in shown),
        f"{seen} in title tag": "title tag" in inside,
        "truncated": text.endswith(("...", "…")),
    }
    return standing | {fact for fact, holds in facts.items() if holds}
