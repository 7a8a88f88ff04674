"""Reuters-21578's SGML files, with the ModApte split."""

import html
import re
from collections.abc import Iterator
from pathlib import Path

from themecrawl.ingest.dates import day_of, parse_date
from themecrawl.ingest.formats.cells import paragraphs_of
from themecrawl.ingest.formats.entries import Entry
from themecrawl.ingest.formats.files import LONGEST_RECORD, fault, read_lines
from themecrawl.ingest.records import Article, Paragraph, Resource, Split, storable

_MOD_APTE = {("YES", "TRAIN"): Split.TRAIN, ("YES", "TEST"): Split.TEST}
_CUT_OFF = "the story that starts here has no </REUTERS>. Fetch the file again."


def read_reuters(path: Path, encoding: str | None = None) -> Iterator[Entry]:
    story: list[str] = []
    start = size = 0
    for number, line in enumerate(read_lines(path, encoding or "latin-1"), 1):
        if "<REUTERS " in line:
            if start:
                break
            story = []
            start = number
            size = 0
        if start:
            story.append(line)
            size += len(line)
            if size > LONGEST_RECORD:
                break
            if "</REUTERS>" in line:
                yield _entry("".join(story))
                start = 0
    if start:
        raise fault(path, start, _CUT_OFF)


def _entry(story: str) -> Entry:
    attributes = dict(re.findall(r'\b(TOPICS|LEWISSPLIT|NEWID)="([^"]{0,40})"', story.partition(">")[0]))
    split = _MOD_APTE.get((attributes.get("TOPICS", ""), attributes.get("LEWISSPLIT", "")))
    # A story that the collectors could not take apart has all of its text in the one element.
    body = _inside(story, "TEXT", ' TYPE="UNPROC"') or _inside(story, "BODY")
    author = _plain(_inside(story, "AUTHOR")).removeprefix("By ").removeprefix("by ")
    moment = parse_date(_inside(story, "DATE")[:200])
    article = Article(
        title=" ".join(_plain(_inside(story, "TITLE")).split()),
        published=day_of(moment) if moment else None,
        authors=(author,) if author else (),
        language="en",
        content=tuple(map(Paragraph, paragraphs_of(_plain(body)))),
    )
    labels = tuple(re.findall("<D>([^<]+)</D>", _inside(story, "TOPICS")))
    resource = Resource(article, labels, source="reuters21578", id=attributes.get("NEWID", ""), split=split)
    return Entry(resource, left_out=None if split else "outside the ModApte split")


def _inside(story: str, element: str, attributes: str = "") -> str:
    return story.partition(f"<{element}{attributes}>")[2].partition(f"</{element}>")[0]


def _plain(markup: str) -> str:
    return storable(html.unescape(re.sub(r"&#\d{8,}", "", markup))).strip()
