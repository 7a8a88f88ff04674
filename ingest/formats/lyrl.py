"""RCV1-v2's token and label files, as Lewis, Yang, Rose and Li published them in 2004."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from themecrawl.ingest.formats.entries import Entry
from themecrawl.ingest.formats.files import LONGEST_RECORD, fault, read_lines
from themecrawl.ingest.records import Article, Paragraph, Resource, Split

SOURCE = "lyrl2004"


def read_tokens(path: Path) -> Iterator[Entry]:
    """The stories, already stemmed and without labels. The file's name tells their split."""
    split = next((split for split in (Split.TRAIN, Split.TEST) if f"tokens_{split}" in path.name.lower()), None)
    story = ""
    size = 0
    lines: list[str] = []
    for number, line in enumerate(map(str.strip, read_lines(path)), 1):
        if line.startswith(".I"):
            if story:
                yield _entry(story, lines, split)
            story = line[2:].strip()
            lines = []
            size = 0
        elif line and line != ".W":
            size += len(line)
            if not story or size > LONGEST_RECORD:
                raise fault(path, number, "a story must begin with its number, as in '.I 2286'.")
            lines.append(line)
    if story:
        yield _entry(story, lines, split)


def _entry(story: str, lines: list[str], split: Split | None) -> Entry:
    article = Article(language="en", content=(Paragraph(" ".join(lines)),) if lines else ())
    return Entry(Resource(article, source=SOURCE, id=story, split=split, stemmed=True))


def read_qrels(paths: Iterable[Path]) -> dict[str, list[str]]:
    """The labels of each story."""
    labels = defaultdict(list)
    for path in paths:
        for number, line in enumerate(read_lines(path), 1):
            match line.split():
                case [label, story, "1"]:
                    labels[story].append(sys.intern(label))
                case [] | [_, _, "0"]:
                    pass
                case _:
                    raise fault(path, number, "it must hold a label, a story's number and 1, as in 'E11 2286 1'.")
    return dict(labels)
