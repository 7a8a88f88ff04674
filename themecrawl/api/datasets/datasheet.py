"""A release's manifest, as a page for people."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from themecrawl.ingest.formats.releases import CHECKSUMS, LABELS, MANIFEST, part_name
from themecrawl.ingest.records import Split

Manifest = Mapping[str, Any]

_ORIGINS = {
    "listing": "from the publishers' theme pages",
    "article": "from the articles' own links to themes",
    "api": "from the publishing systems' APIs",
    "import": "from imported files",
    "user": "from corrections",
}
_MARKUP = re.compile(r"[\\`*_\[\]<|&]")


def datasheet(name: str, manifest: Manifest) -> str:
    sections = (_composition, _files, _sources, _coverage, _omissions, _reservations, _versions)
    return (
        "\n\n".join((f"# Datasheet: {_text(name)}", *(block for write in sections for block in write(manifest)))) + "\n"
    )


def _composition(manifest: Manifest) -> Iterable[str]:
    train, test = manifest["train"], manifest["test"]
    yield f"{train + test:,} articles under {manifest['labels']:,} labels, frozen on {manifest['created'][:10]}."
    if selection := manifest["selection"]:
        yield "Selected by " + "; ".join(f"{name}: {_text(value)}" for name, value in selection.items()) + "."
    if origins := manifest["provenance"]["label_origins"]:
        told = ", ".join(f"{count:,} {_ORIGINS[origin]}" for origin, count in origins.items())
        yield f"Labels on articles: {told}. They are kept as given, with no ancestors added."
    yield "## Splits"
    method = "came with the articles" if manifest["split_given"] else "is seeded and stratified by label"
    yield (
        f"{train:,} training and {test:,} test articles. The split {method}. "
        f"{manifest['near_duplicates']:,} articles are near-duplicates of an earlier one, and share its "
        f"`duplicate_group`. {manifest['overlap']:,} test articles have a near-duplicate in the training part."
    )
    yield from map(_text, manifest["notes"])


def _files(manifest: Manifest) -> Iterable[str]:
    yield "## Files"
    train, test = (part_name(split, manifest["has_text"]) for split in (Split.TRAIN, Split.TEST))
    if manifest["has_text"]:
        yield f"`{train}` and `{test}` hold the articles. `themecrawl import FOLDER` reads them into a library."
    else:
        yield (
            f"`{train}` and `{test}` hold addresses, labels and hashes, and none of the publishers' text. "
            "`themecrawl crawl FOLDER` fetches the articles again, and lists those that have vanished or changed."
        )
    yield (
        "`sha256` is the hash of an article's title, summary and paragraphs, joined by line feeds. "
        f"`{LABELS}` counts each label, `{MANIFEST}` has this page's facts, and `sha256sum -c {CHECKSUMS}` checks all."
    )


def _sources(manifest: Manifest) -> Iterable[str]:
    yield "## Sources and dates"
    yield _table(
        ("Source", "Articles", "First day", "Last day", "Undated", "Languages"),
        (
            (s["name"], s["articles"], s["first_day"], s["last_day"], s["undated"], list(s["languages"]))
            for s in manifest["provenance"]["sources"]
        ),
    )


def _coverage(manifest: Manifest) -> Iterable[str]:
    yield "## Coverage"
    yield (
        "Outside a theme's covered days, or on a site without that theme, a missing label is unknown, not negative. "
        f"`unknown_labels` names {manifest['unknown_pairs']:,} such pairs of article and label."
    )
    yield _table(
        ("Label", "Theme page", "From", "Until", "Paging stopped"),
        (
            (c["label"], c["url"], "the start" if c["exhausted"] else c["since"], c["until"], c["stopped"])
            for c in manifest["provenance"]["coverage"]
        ),
        otherwise="No theme page was crawled for this dataset.",
    )


def _omissions(manifest: Manifest) -> Iterable[str]:
    yield "## Refusals by site"
    yield _table(
        ("Site", "State", "Reason", "Addresses"),
        (omission.values() for omission in manifest["provenance"]["omissions"]),
        otherwise="No address was refused, failed or left waiting.",
    )


def _reservations(manifest: Manifest) -> Iterable[str]:
    yield "## Reservations"
    yield "The texts remain their publishers' property. Nothing here is a licence to them."
    reserved = {
        o["site"]: o["addresses"] for o in manifest["provenance"]["omissions"] if o["reason"] == "mining reserved"
    }
    held = {
        s["name"]: (s["mining_reserved"], s["paywalled"], s["cut_short"]) for s in manifest["provenance"]["sources"]
    }
    rows = [(name, reserved.get(name, 0), *held.get(name, (0, 0, 0))) for name in held | reserved]
    yield _table(
        ("Source", "Mining reserved, left out", "Mining reserved, included", "Paywalled", "Cut short"),
        (row for row in rows if any(row[1:])),
        otherwise="No article is marked as reserved from text and data mining, or as paywalled.",
    )


def _versions(manifest: Manifest) -> Iterable[str]:
    yield "## Versions"
    yield "Released with " + ", ".join(f"{name} {number}" for name, number in manifest["versions"].items()) + "."
    if runs := manifest["provenance"]["runs"]:
        rows = ((r["started"][:16], (r["finished"] or "interrupted")[:16], r["version"], r["purpose"]) for r in runs)
        yield _table(("Crawl started (UTC)", "Finished", "themecrawl", "Stated purpose"), rows)


def _table(header: Sequence[str], rows: Iterable[Iterable[object]], otherwise: str = "") -> str:
    lines = [" | ".join(map(_text, row)) for row in rows]
    return (
        "\n".join(f"| {line} |" for line in (" | ".join(header), " | ".join(["---"] * len(header)), *lines))
        if lines
        else otherwise
    )


def _text(value: object) -> str:
    """What a site called its theme stays text: it opens no link, tag or table cell."""
    match value:
        case None:
            return "–"
        case int():
            return f"{value:,}"
        case list():
            return ", ".join(map(_text, value))
        case _:
            return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
