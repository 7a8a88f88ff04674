"""What the model knows about each block. A change here calls for `python -m training.body`."""

from collections.abc import Mapping
from string import ascii_uppercase, digits
from typing import Any

import numpy as np
from numpy.typing import NDArray

from themecrawl.ingest.extraction.blocks import Block
from themecrawl.ingest.extraction.body.forest import Table
from themecrawl.ingest.extraction.body.outline import Flags, Floats, Indices, Outline, first_places
from themecrawl.ingest.extraction.metadata import Metadata

Columns = dict[str, NDArray[Any]]

# Ordered from running text to furniture, so that one threshold can part them.
_TAGS = "p blockquote pre h2 h3 h4 h5 h6 li dd dt tr td article section main div body ul ol figure figcaption h1 aside"
_TAG_CODES = {tag: code for code, tag in enumerate(_TAGS.split())}
_OTHER_TAG = len(_TAG_CODES)
_LANDMARKS = ("article", "main", "aside", "figure", "li")
_LANDMARK_CODES = np.array([_TAG_CODES[tag] for tag in _LANDMARKS])
_ENDINGS = {
    mark: code for code, marks in enumerate((".。।։", "\"”“’»«」'", "!?！？؟", ":：", ")）", "…]")) for mark in marks
}
_DIGITS, _CAPITALS = digits.encode(), ascii_uppercase.encode()
_WINDOW = np.ones(7)
_MARKS = b".,;!?"


def table_of(columns: Mapping[str, NDArray[Any]]) -> Table:
    """A row for each block."""
    return np.array(list(columns.values()), np.float32).T


def headline_of(outline: Outline, metadata: Metadata) -> int:
    """The headline's block, or -1."""
    return max(outline.blocks_of(metadata.headline), default=-1)


def plain_features(outline: Outline, metadata: Metadata) -> Columns:
    """The features that need nothing learned."""
    columns = _wording(outline) | _markup(outline)
    # Running text: long, unlinked and punctuated.
    prose = np.maximum(outline.size * (1 - outline.linked) - 30, 0) * np.where(columns["ending"] < 4, 1, 0.4)
    prose /= columns["repeats"]
    columns |= _surroundings(outline, prose, columns) | _declarations(outline, metadata, prose)
    for name in ("size", "linked", "tag", "ending"):
        columns |= _neighbours(name, columns[name])
    return columns


def lexical_features(outline: Outline, names: Floats, words: Floats) -> Columns:
    """The linear models' opinions. `names` says how much of a box is body, on the page and near the article, and
    how much of the body it holds."""
    boxes, openers = names[: len(outline.tags)], names[len(outline.tags) :]
    share = outline.total(outline.size) / outline.size.sum()
    # A name on a box around the whole page, such as "has-sidebar", says nothing against its text.
    against = -boxes[:, :2] * (share < 0.7)[:, None]
    inherited = outline.inherited(np.hstack([boxes, against, against * (share < 0.15)[:, None]]))[outline.box]
    places = {"box": outline.box, "parent": outline.parent[outline.box], "group": outline.groups[0]}
    columns: Columns = {f"inherited name {n}": column for n, column in enumerate(inherited.T)}
    columns |= {f"{place} name {n}": boxes[box, n] for place, box in places.items() for n in range(3)}
    wording, near_wording = words.T
    count = outline.ends - outline.starts
    return columns | {
        "opener name": openers[:, 1],
        "words": wording,
        "near words": near_wording,
        "group words": (outline.total(near_wording) / count)[outline.groups[0]],
        "group's first words": near_wording[outline.starts[outline.groups[0]]],
        "heading words": near_wording[_latest(outline.is_heading)],
        **_neighbours("words", near_wording),
    }


def context_features(outline: Outline, rough: Floats) -> Columns:
    """What the first forest made of each block's relatives."""
    size = outline.size
    mass = rough * size
    whole = mass.sum()
    box_mass, box_size = outline.total(mass), outline.total(size)
    columns: Columns = {"rough": rough, "whole": np.full(len(mass), whole), "rough to best": rough / rough.max()}
    for level, group in enumerate(outline.groups):
        columns[f"group {level} share"] = box_mass[group] / whole
        columns[f"group {level} rough"] = (box_mass[group] - mass + 1) / (box_size[group] - size + 2)
    for kind, path in enumerate(outline.paths):
        path_mass = np.bincount(path, mass)[path]
        columns[f"path {kind} share"] = path_mass / whole
        columns[f"path {kind} rough"] = (path_mass - mass + 1) / (np.bincount(path, size)[path] - size + 2)
    core = int(np.argmax(np.bincount(outline.paths[2], mass)[outline.paths[2]] * rough))
    with_core, running = outline.shared_with(core), mass.cumsum()
    likely = rough > 0.5 * rough.max()
    before, after = _latest(likely), len(mass) - 1 - _latest(likely[::-1])[::-1]
    home = int(np.flatnonzero(box_mass > 0.75 * whole)[-1])
    rejected = (size - mass).cumsum()
    return columns | {
        "mass before": (running - mass) / whole,
        "mass after": 1 - running / whole,
        "purity with core": box_mass[with_core] / box_size[with_core],
        "share with core": box_mass[with_core] / whole,
        "depth to core": outline.depths[outline.box] - outline.depths[outline.box[core]],
        "rejected since core": rejected - rejected[core],
        "blocks since likely": outline.order - before,
        "blocks until likely": after - outline.order,
        "in home": (outline.starts[home] <= outline.order) & (outline.order < outline.ends[home]),
        "home purity": np.full(len(mass), box_mass[home] / box_size[home]),
        "depth below home": outline.depths[outline.box] - outline.depths[home],
        "size to mean": size * rough.sum() / whole,
        "rough around": np.convolve(mass, _WINDOW)[3:-3] / np.convolve(size, _WINDOW)[3:-3],
        "rough 2 before": _shifted(rough, 2),
        "rough 2 after": _shifted(rough, -2),
        **_neighbours("rough", rough),
    }


def _wording(outline: Outline) -> Columns:
    texts, encoded, size = outline.texts, outline.encoded, outline.size
    firsts = first_places(texts)
    characters = np.frombuffer(b"".join(encoded), np.uint8)
    starts = (size.cumsum() - size).astype(np.intp)
    counts = np.add.reduceat(_CHARACTER_KINDS.take(characters), starts).view(np.uint16).reshape(-1, 4)
    return {
        "size": size,
        "linked": outline.linked,
        "digits": counts[:, 0] / size,
        "capitals": counts[:, 1] / size,
        "marks": counts[:, 2],
        "spaces": counts[:, 3] / size,
        "ending": np.array([5 if text.endswith("...") else _ENDINGS.get(text[-1], 6) for text in texts]),
        "unlinked": size * (1 - outline.linked),
        "repeats": np.bincount(firsts)[firsts],
        "is repeat": firsts < outline.order,
    }


def _character_kinds() -> NDArray[np.uint64]:
    """Four 16-bit counters in one number, so that one pass over the text fills them all."""
    kinds = np.zeros((256, 4), np.uint16)
    for counter, characters in enumerate((_DIGITS, _CAPITALS, _MARKS, b" ")):
        kinds[list(characters), counter] = 1
    return kinds.view(np.uint64).ravel()


_CHARACTER_KINDS = _character_kinds()


def _markup(outline: Outline) -> Columns:
    blocks, box = outline.layout.blocks, outline.box
    *_, bold, italic, images, links, openers = zip(*blocks, strict=True)
    codes = np.array([_TAG_CODES.get(tag, _OTHER_TAG) for tag in outline.tags])
    inside = outline.inherited(codes[:, None] == _LANDMARK_CODES)[box].T
    return {
        "tag": codes[box],
        "parent tag": codes[outline.parent[box]],
        "group tag": codes[outline.groups[0]],
        "has class": np.fromiter(map(bool, outline.classes), bool)[box],
        "bold": bold / outline.length,
        "italic": italic / outline.length,
        "images": np.array(images),
        "links": np.fromiter(map(len, links), int),
        "has opener": np.array([opener is not None for opener in openers]),
        "closing link": np.array([_closing_link(block) for block in blocks]),
        "wrappers": outline.depths[box] - outline.depths[outline.groups[0]],
        **{f"in {name}": column for name, column in zip(_LANDMARKS, inside, strict=True)},
    }


def _closing_link(block: Block) -> int:
    """1 if a text ends in a link, and 2 if that leads into the site, as a pointer to another story does."""
    if not block.links or block.linked > 0.95 * len(block.text) or len(block.links[-1].tail or "") > 2:
        return 0
    return 1 + block.links[-1].get("href", "").startswith("/")


def _surroundings(outline: Outline, prose: Floats, columns: Columns) -> Columns:
    size, whole = outline.size, prose.sum() + 1
    box_prose, box_size = outline.total(prose), outline.total(size)
    box_links, box_count = outline.total(size * outline.linked), outline.ends - outline.starts
    box_images = outline.total(columns["images"])
    found: Columns = {"prose before": (prose.cumsum() - prose) / whole, "page prose": np.full(len(size), whole)}
    for level, group in enumerate(outline.groups):
        found[f"group {level} prose"] = box_prose[group] / whole
        found[f"group {level} density"] = box_prose[group] / box_size[group]
        found[f"group {level} linked"] = box_links[group] / box_size[group]
        found[f"group {level} blocks"] = box_count[group]
    for kind, path in enumerate(outline.paths):
        path_prose, count = np.bincount(path, prose), np.bincount(path)[path]
        found[f"path {kind} prose"] = path_prose[path] / (path_prose.max() + 1)
        found[f"path {kind} blocks"] = count
        found[f"path {kind} size"] = np.bincount(path, size)[path] / count
    group, family = outline.groups[0], outline.paths[2]
    densest = int(np.argmax(np.bincount(family, prose)[family]))
    return found | {
        "path linked": np.bincount(outline.paths[1], outline.linked)[outline.paths[1]] / found["path 1 blocks"],
        "group images": box_images[group] / box_count[group],
        "before in group": outline.order - outline.starts[group],
        "after in group": outline.ends[group] - outline.order,
        "after densest": outline.order - densest,
        "size with densest": box_size[outline.shared_with(densest)] / box_size[group[densest]],
    }


def _declarations(outline: Outline, metadata: Metadata, prose: Floats) -> Columns:
    """How each block stands to the headline, the summary and the text that the page declares."""
    headline, size, whole = headline_of(outline, metadata), outline.size, prose.sum() + 1
    running, unknown = prose.cumsum(), np.full(len(size), -1e6)
    links = (outline.linked > 0.7).cumsum()
    summary = metadata.summary
    echoes = np.array([len(text) > 40 and text[:40] in summary for text in outline.texts]) - (0 if summary else 1)
    columns: Columns = {"in summary": echoes, "group has summary": outline.total(echoes)[outline.groups[0]]}
    if headline < 0:
        return columns | {f"headline {n}": unknown for n in range(5)}
    with_headline = outline.shared_with(headline)
    measures = (
        outline.order - headline,
        running - prose - running[headline],
        links - links[headline],
        outline.total(prose)[with_headline] / whole,
        outline.total(size)[with_headline] / size.sum(),
    )
    return columns | {f"headline {n}": measure for n, measure in enumerate(measures)}


def _neighbours(name: str, values: NDArray[Any]) -> Columns:
    return {f"{name} before": _shifted(values, 1), f"{name} after": _shifted(values, -1)}


def _shifted(values: NDArray[Any], by: int) -> Floats:
    shifted = np.zeros(len(values))
    if by > 0:
        shifted[by:] = values[:-by]
    else:
        shifted[:by] = values[-by:]
    return shifted


def _latest(flags: Flags) -> Indices:
    """For each block, the last earlier one that is flagged, else the first of all."""
    return np.maximum.accumulate(_shifted(flags * np.arange(len(flags)), 1)).astype(np.intp)
