"""The tables of the 2009 ECML PKDD Discovery Challenge: `tas`, `bookmark` and `bibtex`, as MySQL wrote them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.records import Bookmark

_FIELD = re.compile(r"((?:[^\\\t]|\\.)*+)\t", re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_ESCAPED = {"0": " ", "n": "\n", "r": "\r", "t": "\t"}
_BIBTEX_DESCRIPTION, _BIBTEX_HASH, _BIBTEX_TITLE = 18, 28, 31


def read_challenge(path: Path) -> Iterator[Bookmark]:
    """`path` is the `tas` file or its folder. A paper's address is "bibtex:" and the hash that all its posts share."""
    assignments = path / "tas" if path.is_dir() else path
    resources = dict(_resources(assignments.parent))
    posts: dict[tuple[str, str], tuple[str, list[str]]] = {}
    for user, tag, content, _, date in _rows(assignments, 5):
        posts.setdefault((user, content), (date, []))[1].append(tag)
    for (user, content), (date, tags) in posts.items():
        if content not in resources:
            raise fields.MalformedError(f"post {content} is in neither the `bookmark` nor the `bibtex` file beside it")
        named = tuple(dict.fromkeys(filter(None, map(fields.text, tags))))
        yield replace(resources[content], tags=named, added=fields.moment(date), user=user)


def _resources(folder: Path) -> Iterator[tuple[str, Bookmark]]:
    bookmarks = folder / "bookmark"
    if bookmarks.exists():
        for content, url_hash, url, title, note, _ in _rows(bookmarks, 6):
            yield content, Bookmark(url.strip() or f"bookmark:{url_hash}", fields.text(title), note=fields.note(note))
    papers = folder / "bibtex"
    if papers.exists():
        for row in _rows(papers, 35):
            title = fields.text(row[_BIBTEX_TITLE])
            note = fields.note(row[_BIBTEX_DESCRIPTION])
            yield row[0], Bookmark(f"bibtex:{row[_BIBTEX_HASH]}", title, note=note)


def _rows(path: Path, width: int) -> Iterator[list[str]]:
    begun: list[str] = []
    with path.open(encoding="utf-8-sig", errors="replace", newline="\n") as lines:
        for number, line in enumerate(lines, 1):
            content = line.removesuffix("\n")
            if (len(content) - len(content.rstrip("\\"))) % 2:  # The line break is escaped, so the row goes on.
                begun.append(line)
                continue
            row = "".join([*begun, content.removesuffix("\r")])
            begun = []
            cells = [*map(_unescaped, _FIELD.findall(f"{row}\t"))] if "\\" in row else row.split("\t")
            if len(cells) == width:
                yield cells
            elif row.strip():
                raise fields.MalformedError(f"line {number} of {path.name} has {len(cells)} fields, not {width}")
    if begun:
        raise fields.MalformedError(f"{path.name} ends in the middle of a row")


def _unescaped(cell: str) -> str:
    return "" if cell == r"\N" else _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), cell)
