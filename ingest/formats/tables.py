"""CSV and TSV as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import IO, Any

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.cells import list_cell
from themecrawl.ingest.formats.files import LONGEST_RECORD, fault, read_lines
from themecrawl.ingest.formats.layout import USUAL_LAYOUT, Layout, column_key

SEPARATORS = "\t,;|"
_OPENING_ROWS = 30
_FORMULA = re.compile(r"'*(?:\s*[=+\-@＝＋－＠]|[\t\r])")


def spreadsheet_safe(text: str) -> str:
    """The text with an apostrophe before anything that a spreadsheet would run. Reading takes it off again."""
    return f"'{text}" if _FORMULA.match(text) else text


def as_written(cell: str) -> str:
    """Undoes `spreadsheet_safe`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


@dataclass(frozen=True, slots=True)
class CellGrid:
    """A file, and how it is cut into cells."""

    path: Path
    separator: str
    quote: str | None = '"'
    encoding: str | None = None

    def __iter__(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that holds anything, with its first line's number and without empty cells at its end.

        A table that was copied out of Markdown may still have its fences.
        """
        csv.field_size_limit(max(LONGEST_RECORD, csv.field_size_limit()))
        rows = csv.reader(
            read_lines(self.path, self.encoding),
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        line = 1
        try:
            for cells in rows:
                while cells and not cells[-1].strip():
                    cells.pop()
                if cells and not (len(cells) == 1 and re.fullmatch(r"```\w*", cells[0])):
                    yield line, cells
                line = rows.line_num + 1
        except csv.Error as error:
            advice = "Close the cell's quotes and double those inside it, or give another --quote, which may be ''."
            raise BadQuotes(f"{self.path}, line {line}: {error}. {advice}") from None

    def opening(self) -> list[tuple[int, list[str]]]:
        """The first rows, as far as this separator can read them."""
        rows: list[tuple[int, list[str]]] = []
        with suppress(BadQuotes):
            rows.extend(islice(self if self.separator != "\t" else replace(self, quote=None), _OPENING_ROWS))
        return rows

    def settled(self) -> "CellGrid":
        """TSV comes both with quoted cells and with quotes as plain text. Only the whole file tells which."""
        if self.separator == "\t":
            try:
                for _ in self:
                    pass
            except BadQuotes as problem:
                # Quotes that hold until the very end belong to a file that was cut off.
                if "unexpected end of data" in str(problem):
                    raise
                return replace(self, quote=None)
        return self


class BadQuotes(ThemecrawlError):
    """A row cannot be cut into cells."""


@dataclass(frozen=True, slots=True)
class Table:
    """Iterates over the line number and the named cells of each row, as often as asked."""

    grid: CellGrid
    columns: tuple[str, ...]
    header_line: int = 0

    def __iter__(self) -> Iterator[tuple[int, dict[str, str]]]:
        width = len(self.columns)
        for line, cells in self.grid:
            if line <= self.header_line or self._repeats_header(cells):
                continue
            if len(cells) > width:
                problem = f"it has {len(cells)} cells for {width} columns."
                advice = f"Quote the cells that hold {self.grid.separator!r}, or name the quote character with --quote."
                raise fault(self.grid.path, line, f"{problem} {advice}")
            cells += [""] * (width - len(cells))
            yield line, dict(zip(self.columns, map(as_written, cells), strict=True))

    def _repeats_header(self, cells: list[str]) -> bool:
        """As it does where files were concatenated."""
        return (
            len(cells) > 1
            and column_key(cells[0][:99]) == self.columns[0]
            and tuple(map(column_key, cells)) == self.columns
        )


def grids(path: Path, layout: Layout = USUAL_LAYOUT) -> list[CellGrid]:
    """The file under each separator that it may have."""
    if len(layout.quote) > 1 or layout.quote in (*SEPARATORS, "\n", "\r", " "):
        raise ThemecrawlError(f"{layout.quote!r} cannot be the quote character. Give one such as \" or ', or none.")
    return [CellGrid(path, separator, layout.quote or None, layout.encoding) for separator in SEPARATORS]


def read_table(path: Path, known_names: Collection[str], layout: Layout = USUAL_LAYOUT) -> Table:
    """The header is the opening row that has most of the known names, under the separator that gives it most."""
    if layout.header:
        width = len(layout.header)
        grid = max(grids(path, layout), key=lambda grid: sum(len(cells) == width for _, cells in grid.opening()))
        return Table(grid.settled(), _column_names(path, layout.header))
    known = set(map(column_key, known_names))
    candidates = [found for grid in grids(path, layout) for found in _headers(grid, known)]
    if not candidates:
        raise ThemecrawlError(f"{path} has no rows that can be read. Check that it is the right file.")
    _, line, cells, grid = max(candidates, key=lambda found: found[0])
    if len(cells) == 1:
        # In a table of one column, commas and semicolons are text.
        grid = replace(grid, separator="\t")
    return Table(grid.settled(), _column_names(path, [cell.strip('"') for cell in cells]), line)


def _headers(grid: CellGrid, known: set[str]) -> Iterator[tuple[tuple[int, ...], int, list[str], CellGrid]]:
    """Each opening row, with how much it looks like the header."""
    widest = 0
    for line, cells in grid.opening():
        names = len(known & {column_key(cell[:99].strip('"')) for cell in cells})
        # Below a row as wide as itself, one cell such as "Article" is a value.
        if names > 1 or len(cells) > widest:
            yield (names, len(cells) > 1 and not names, -line, len(cells)), line, cells, grid
        widest = max(widest, len(cells))


def _column_names(path: Path, cells: Sequence[str]) -> tuple[str, ...]:
    names = [column_key(cell) or f"column_{place}" for place, cell in enumerate(cells, 1)]
    seen: set[str] = set()
    for name in names:
        if name in seen:
            raise ThemecrawlError(f"{path} has two columns named {name[:40]!r}. Rename one, or add a header row.")
        seen.add(name)
    return tuple(names)


def write_table(file: IO[bytes], columns: Sequence[str], records: Iterable[Mapping[str, Any]], separator: str) -> None:
    # Excel takes a file for UTF-8 only if it has the byte order mark.
    text = io.TextIOWrapper(file, "utf-8-sig", newline="")
    writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_ALL)
    try:
        writer.writerow(columns)
        writer.writerows([spreadsheet_safe(_cell(record[column])) for column in columns] for record in records)
    finally:
        text.detach()


def _cell(value: object) -> str:
    if isinstance(value, list | tuple):
        return list_cell(value)
    return "" if value is None else str(value)
