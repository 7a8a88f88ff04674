"""The commands that read and write files: import and export."""

from pathlib import Path
from typing import Annotated, Any

import typer

import themecrawl
from themecrawl.api.datasets.citation import Citation
from themecrawl.cli.options import (
    DEFAULT_LIBRARY,
    ClusterOption,
    CollectionOption,
    DatabaseOption,
    JsonOption,
    KindFilter,
    LabelFilter,
    LanguageFilter,
    LibraryOption,
    MinCountOption,
    OverwriteOption,
    PluginsOption,
    RulesOption,
    SinceOption,
    SiteFilter,
    TagFilter,
    UntilOption,
)
from themecrawl.cli.output import hint, progress, say, show, show_json, show_table
from themecrawl.ingest.formats.layout import DateOrder, Layout
from themecrawl.ingest.records import Collection, Split

app = typer.Typer()


def _layout_option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, rich_help_panel="Layout of a corpus file")


def _release_option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"For a release. {text}", show_default=False)


@app.command("import")
def import_files(
    files: Annotated[
        list[Path] | None, typer.Argument(help="Corpora, bookmark files or WARC files.", show_default=False)
    ] = None,
    split: Annotated[Split | None, typer.Option(help="The part that these files are.", case_sensitive=False)] = None,
    hierarchy: Annotated[Path | None, typer.Option(metavar="TSV", help="Rows of parent and child.")] = None,
    label_names: Annotated[Path | None, typer.Option(metavar="TSV", help="Rows of code and name.")] = None,
    label: Annotated[str | None, typer.Option(help="Also file every article under this label.")] = None,
    background: Annotated[
        bool, typer.Option("--background", help="These articles belong to no theme. Their labels are not read.")
    ] = False,
    limit: Annotated[int | None, typer.Option(min=1, help="Stop after this many entries of the corpora.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace known entries' texts and labels.")] = False,
    text_column: Annotated[str | None, _layout_option("--text-column", "NAME", "Holds the text.")] = None,
    title_column: Annotated[str | None, _layout_option("--title-column", "NAME", "Holds the title.")] = None,
    id_column: Annotated[str | None, _layout_option("--id-column", "NAME", "Holds the id.")] = None,
    url_column: Annotated[str | None, _layout_option("--url-column", "NAME", "Holds the address.")] = None,
    date_column: Annotated[str | None, _layout_option("--date-column", "NAME", "Holds the date.")] = None,
    label_column: Annotated[
        list[str] | None, _layout_option("--label-column", "NAME", "Holds labels. Repeat it for columns of 0 and 1.")
    ] = None,
    label_separator: Annotated[
        str | None, _layout_option("--label-separator", "TEXT", "Parts a cell's labels.")
    ] = None,
    date_order: Annotated[DateOrder | None, _layout_option("--date-order", "dmy|mdy", "Settles 01/02/2024.")] = None,
    header: Annotated[str, _layout_option("--header", "A,B,…", "The columns of a table without a header.")] = "",
    quote: Annotated[str, _layout_option("--quote", "CHARACTER", "What encloses a table's cells.")] = '"',
    encoding: Annotated[str | None, _layout_option("--encoding", "NAME", "If it is not UTF-8.")] = None,
    purpose: Annotated[
        str | None, typer.Option(help='"research" sets a WARC file\'s mining reservations aside.')
    ] = None,
    plugins: PluginsOption = None,
    rules: RulesOption = None,
    cluster: ClusterOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Read corpora, bookmark files and WARC files into the library: all of them or, if one fails, none."""
    layout = Layout(
        text=text_column,
        title=title_column,
        id=id_column,
        url=url_column,
        date=date_column,
        labels=tuple(label_column or ()),
        label_separator=label_separator,
        date_order=date_order,
        header=tuple(header.split(",")) if header else (),
        quote=quote,
        encoding=encoding,
    )
    with themecrawl.Library(library, database) as opened, progress("Importing") as advance:
        result = themecrawl.import_files(
            opened,
            files or (),
            split=split,
            hierarchy=hierarchy,
            label_names=label_names,
            label=label,
            background=background,
            limit=limit,
            layout=layout,
            overwrite=overwrite,
            cluster=cluster,
            plugins=plugins,
            rules=rules,
            purpose=purpose,
            on_progress=advance,
        )
    if as_json:
        show_json(result)
    elif result.files:
        rows = ((f.path, f.format, f.read, f.new, f.changed, sum(f.left_out.values())) for f in result.files)
        show_table(("File", "Format", "Read", "New", "Changed", "Left out"), rows)
    else:
        show("The tree is up to date.")
    for file in result.files:
        for note in (*(f"{count:,} left out: {reason}." for reason, count in file.left_out.items()), *file.notes):
            say(f"{file.path}: {note}")
    hint("suggest URL" if {file.collection for file in result.files} == {Collection.BOOKMARKS} else "train")


@app.command()
def export(
    file: Annotated[
        Path | None, typer.Argument(help=".jsonl, .csv, .tsv, .parquet, .arff, .warc.gz or, for bookmarks, .html.")
    ] = None,
    release: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Freeze splits, checksums and a datasheet in this new folder.")
    ] = None,
    text: Annotated[bool, typer.Option(help="Without text, a release holds addresses, labels and hashes.")] = True,
    mask: Annotated[bool, typer.Option(help="Name the labels that are unknown for each article.")] = True,
    validation: Annotated[bool, _release_option("--validation", "", "Set a validation part aside too.")] = False,
    min_count: MinCountOption = 0,
    title: Annotated[str, _release_option("--title", "TEXT", "By default the folder's name.")] = "",
    authors: Annotated[list[str] | None, _release_option("--author", "NAME", "Repeat it for each.")] = None,
    version: Annotated[str, _release_option("--version", "NUMBER", "Of the dataset.")] = Citation().version,
    licence: Annotated[
        str,
        typer.Option("--license", "--licence", metavar="ID", help="For a release. Of its labels, such as CC-BY-4.0."),
    ] = "",
    url: Annotated[str, _release_option("--url", "URL", "Where it is published.")] = "",
    overwrite: OverwriteOption = False,
    labels: LabelFilter = None,
    sites: SiteFilter = None,
    languages: LanguageFilter = None,
    kinds: KindFilter = None,
    tags: TagFilter = None,
    since: SinceOption = None,
    until: UntilOption = None,
    split: Annotated[Split | None, typer.Option(help="Only this part.", case_sensitive=False)] = None,
    collection: CollectionOption = None,
    library: LibraryOption = DEFAULT_LIBRARY,
    database: DatabaseOption = None,
    as_json: JsonOption = False,
) -> None:
    """Write the library, or a part of it, in the format that the file's extension names; or make a release."""
    if bool(file) == bool(release):
        raise typer.BadParameter("Name either a file or, with --release, a folder.")
    citation = Citation(title, authors or (), version, licence, url)
    if file and (not text or validation or min_count or citation != Citation()):
        raise typer.BadParameter(
            "--no-text, --validation, --min-count and the citation are for a release. "
            "Give --release DIR instead of a file."
        )
    selection = themecrawl.Selection(
        collection,
        labels=labels or (),
        sites=sites or (),
        languages=languages or (),
        since=since,
        until=until,
        split=split,
        kinds=kinds or (),
        tags=tags or (),
    )
    with themecrawl.Library(library, database, create=False) as opened, progress("Exporting") as advance:
        if release:
            made = themecrawl.release(
                opened,
                release,
                selection,
                text=text,
                mask=mask,
                validation=validation,
                min_count=min_count,
                citation=citation,
                on_progress=advance,
            )
            return show_json(made) if as_json else _show_release(made)
        result = themecrawl.export(opened, file or "", selection, mask=mask, overwrite=overwrite, on_progress=advance)
    if as_json:
        return show_json(result)
    say(f"Wrote {result.written:,} entries to {' and '.join(map(str, result.files))}.")
    if result.unknown_pairs:
        say(f"{result.unknown_pairs:,} pairs of article and label are marked as unknown: they are no negatives.")
    return None


def _show_release(made: "themecrawl.Release") -> None:
    validation = f", {made.validation:,} validation" if made.validation else ""
    show(f"Released {made.train:,} training{validation} and {made.test:,} test articles under {made.labels:,} labels.")
    for note in made.notes:
        say(note)
    if not (made.citation.authors and made.citation.license):
        say("Before you publish it, make it with --author NAME and --license ID, so that it can be cited and used.")
    say(f"Read {made.folder / 'DATASHEET.md'} before you share it.")
    if not made.has_text:
        hint(f"crawl {made.folder} --library NEW")


def show_rebuilt(result: "themecrawl.Rebuilt", as_json: bool) -> None:
    """What `crawl DIR` found of a release."""
    if as_json:
        show_json(result)
    elif result.changed or result.vanished:
        rows = [("changed", url, "") for url in result.changed]
        rows += [("vanished", url, reason) for url, reason in result.vanished.items()]
        show_table(("State", "Address", "Reason"), rows)
    say(f"As released: {result.identical:,}. Changed: {len(result.changed):,}. Vanished: {len(result.vanished):,}.")
    if not (result.identical or result.changed):
        raise typer.Exit(1)
    hint("train")
