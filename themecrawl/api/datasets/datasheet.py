"""A release's datasheet: where its articles came from, and what is missing."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import astuple

from themecrawl.api.datasets.manifest import Manifest
from themecrawl.ingest.formats.releases import CHECKSUMS, LABELS, MANIFEST, part_name
from themecrawl.ingest.library.status import Coverage
from themecrawl.ingest.reservations import RESERVED

_ORIGINS = {
    "listing": "from the publishers' theme pages",
    "article": "from the articles' own links to themes",
    "api": "from the publishing systems' APIs",
    "import": "from imported files",
    "user": "from corrections",
}
_MARKUP = re.compile(r"[\\`*_\[\]<|&]")


def datasheet(manifest: Manifest) -> str:
    blocks = [f"# Datasheet: {markdown_text(manifest.release.citation.title)}"]
    for section in (_composition, _splits, _files, _sources, _coverage, _omissions, _reservations, _versions):
        blocks += section(manifest)
    return "\n\n".join(blocks) + "\n"


def _composition(manifest: Manifest) -> Iterable[str]:
    yield manifest.summary
    if manifest.filters:
        told = "; ".join(f"{name}: {markdown_text(value)}" for name, value in manifest.filters.items())
        yield f"Selected by {told}."
    if origins := manifest.provenance.label_origins:
        told = ", ".join(f"{count:,} {_ORIGINS[origin]}" for origin, count in origins.items())
        yield f"Labels on these articles in the library: {told}. No ancestors are added to them."
    if manifest.min_count:
        yield "A label with too few articles is left out, and counts for its nearest ancestor that has enough."
    if manifest.release.background:
        yield f"{manifest.release.background:,} articles have the flag `background`: they belong to none of the labels."


def _splits(manifest: Manifest) -> Iterable[str]:
    made = manifest.release
    yield "## Splits"
    sizes = ", ".join(f"{size:,} in `{split}`" for split, size in manifest.sizes.items())
    method = "is stratified by label, and an article keeps its part in later releases"
    yield (
        f"Articles: {sizes}. The split {'came with the articles' if made.split_given else method}. "
        f"{made.near_duplicates:,} articles are near-duplicates of an earlier one, and share its "
        f"`duplicate_group`. {made.overlap:,} test articles have a near-duplicate in another part."
    )
    yield from map(markdown_text, made.notes)


def _files(manifest: Manifest) -> Iterable[str]:
    yield "## Files"
    names = ", ".join(f"`{part_name(split, manifest.release.has_text)}`" for split in manifest.sizes)
    if manifest.release.has_text:
        yield f"The articles are in {names}. `themecrawl import FOLDER` reads them into a library."
    else:
        yield (
            f"Addresses, labels and hashes are in {names}, and none of the publishers' text. "
            "`themecrawl crawl FOLDER` fetches the articles again, and lists those that have vanished or changed."
        )
    yield (
        f"`{LABELS}` counts each label, `{MANIFEST}` has this page's facts, and `sha256sum -c {CHECKSUMS}` checks all."
    )


def _sources(manifest: Manifest) -> Iterable[str]:
    yield "## Sources and dates"
    yield markdown_table(
        ("Source", "Articles", "First day", "Last day", "Undated", "Languages"),
        (
            (one.name, one.articles, one.first_day, one.last_day, one.undated, list(one.languages) or "not stated")
            for one in manifest.provenance.sources
        ),
    )


def _coverage(manifest: Manifest) -> Iterable[str]:
    yield "## Coverage"
    yield (
        "Outside a theme's covered days, or on a site without that theme, a missing label is unknown, not negative. "
        f"`unknown_labels` names {manifest.release.unknown_pairs:,} such pairs of article and label."
    )
    yield markdown_table(
        ("Label", "Theme page", "Complete", "From", "Until", "Paging stopped"),
        map(_coverage_row, manifest.provenance.coverage),
        otherwise="No theme page was crawled for this dataset.",
    )


def _coverage_row(theme: Coverage) -> tuple[object, ...]:
    return theme.name, theme.url, "yes" if theme.exhausted else "no", *theme.days, theme.stopped


def _omissions(manifest: Manifest) -> Iterable[str]:
    yield "## Refusals by site"
    yield markdown_table(
        ("Site", "State", "Reason", "Addresses"),
        map(astuple, manifest.provenance.omissions),
        otherwise="No address was refused, failed, given up or left waiting.",
    )


def _reservations(manifest: Manifest) -> Iterable[str]:
    yield "## Reservations"
    yield "The texts remain their publishers' property. Nothing here is a licence to them."
    origins = manifest.provenance
    reserved = {one.site: one.addresses for one in origins.omissions if one.reason == RESERVED}
    held = {one.name: (one.mining_reserved, one.paywalled, one.cut_short) for one in origins.sources}
    rows = [(name, reserved.get(name, 0), *held.get(name, (0, 0, 0))) for name in held | reserved]
    yield markdown_table(
        ("Source", "Mining reserved, left out", "Mining reserved, included", "Paywalled", "Cut short"),
        (row for row in rows if any(row[1:])),
        otherwise="No article is marked as reserved from text and data mining, or as paywalled.",
    )


def _versions(manifest: Manifest) -> Iterable[str]:
    yield "## Versions"
    yield "Released with " + ", ".join(f"{name} {number}" for name, number in manifest.versions.items()) + "."
    rows = [
        (f"{run.started:%F %R}", f"{run.finished:%F %R}" if run.finished else "interrupted", run.version, run.purpose)
        for run in manifest.provenance.runs
    ]
    if rows:
        yield markdown_table(("Crawl started (UTC)", "Finished", "themecrawl", "Stated purpose"), rows)


def markdown_table(header: Sequence[str], rows: Iterable[Iterable[object]], otherwise: str = "") -> str:
    lines = [" | ".join(map(markdown_text, row)) for row in rows]
    if not lines:
        return otherwise
    rule = " | ".join(["---"] * len(header))
    return "\n".join(f"| {line} |" for line in (" | ".join(header), rule, *lines))


def markdown_text(value: object) -> str:
    """What a site called its theme stays text: it opens no link, tag or table cell."""
    match value:
        case None:
            return "–"
        case int():
            return f"{value:,}"
        case list() | tuple():
            return ", ".join(map(markdown_text, value))
        case _:
            return _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
