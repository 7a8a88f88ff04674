"""Reads a folder of saved pages with their right answers, and scores an extracted body against them."""

import gzip
import json
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Gold = dict[str, Any]


def saved_pages(folder: Path) -> Iterator[tuple[Gold, bytes]]:
    """Each record of gold.jsonl, with the bytes of pages/<id>.html.gz."""
    with (folder / "gold.jsonl").open(encoding="utf-8") as lines:
        for gold in map(json.loads, lines):
            yield gold, gzip.decompress((folder / "pages" / f"{gold['id']}.html.gz").read_bytes())


def has_body(gold: Gold) -> bool:
    return "text" in gold or "must_have" in gold


def body_f1(gold: Gold, text: str) -> float:
    """F1 over runs of four words, where the lead and optional paragraphs are free; else over the marked snippets."""
    if "text" not in gold:
        line = " ".join(text.split())
        kept = {side: sum(" ".join(s.split()) in line for s in gold[side]) for side in ("must_have", "must_not_have")}
        return _f1(kept["must_have"], sum(kept.values()), len(gold["must_have"]))
    versions = [gold["text"], f"{gold.get('summary', '')} {gold['text']}"]
    if "optional_paragraphs" in gold:
        versions.append(" ".join(gold["paragraphs"]))
    found = _runs(text)
    return max(_f1((wanted & found).total(), found.total(), wanted.total()) for wanted in map(_runs, versions))


def _runs(text: str) -> Counter[tuple[str, ...]]:
    words = re.findall(r"\w+", text.replace("\xad", ""))
    return Counter(zip(*(words[start:] for start in range(4)), strict=False))


def _f1(right: int, found: int, wanted: int) -> float:
    return 2 * right / (found + wanted) if found + wanted else 1.0
