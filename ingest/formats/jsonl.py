"""JSON Lines, with one object a line, and the JSON array of objects that is often saved in its place."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import orjson

from themecrawl.ingest.formats.files import LONGEST_RECORD, fault, read_lines, reading_text

_ADVICE = "Write one object on each line."
_FIRST_BLOCK = 8 * 2**20
"""A little less than the 10 MiB that Hugging Face reads at a time."""


@dataclass(frozen=True, slots=True)
class JsonLines:
    """Iterates over each object with its line's number, as often as asked."""

    path: Path
    encoding: str | None = None

    @property
    def columns(self) -> list[str]:
        """The keys of the first objects."""
        return list(dict.fromkeys(chain.from_iterable(record for _, record in islice(self, 100))))

    def __iter__(self) -> Iterator[tuple[int, dict[str, Any]]]:
        if next(filter(str.strip, read_lines(self.path, self.encoding)), "").lstrip().startswith("["):
            yield from self._array()
            return
        for number, line in enumerate(read_lines(self.path, self.encoding), 1):
            if line.strip("\ufeff\x1a \t\n"):
                record = self._parse(number, line)
                if not isinstance(record, dict):
                    raise fault(self.path, number, f"it is not a JSON object. {_ADVICE}")
                yield number, record

    def _array(self) -> Iterator[tuple[int, dict[str, Any]]]:
        with reading_text(self.path, self.encoding) as file:
            text = file.read(LONGEST_RECORD + 1)
        if len(text) > LONGEST_RECORD:
            raise fault(self.path, 1, f"an array may have {LONGEST_RECORD:,} characters. {_ADVICE}")
        records = self._parse(1, text)
        if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
            raise fault(self.path, 1, f"it is not an array of objects. {_ADVICE}")
        yield from enumerate(records, 1)

    def _parse(self, number: int, line: str) -> object:
        try:
            return orjson.loads(line)
        except orjson.JSONDecodeError:
            # Python itself writes NaN and lone surrogates, which strict JSON forbids.
            try:
                return json.loads(line.lstrip("\ufeff"), strict=False)
            except (ValueError, RecursionError) as error:
                cause = getattr(error, "msg", "too deep or too long")
                raise fault(self.path, number, f"it is not JSON ({cause}). {_ADVICE}") from None


def write_json_lines(file: IO[bytes], records: Iterable[Mapping[str, Any]]) -> None:
    file.writelines(map(_line, records))


def write_typed_json_lines(file: IO[bytes], records: Iterable[Mapping[str, Any]], scratch: Path) -> None:
    """Write records that all have the same fields, so that the file's beginning shows each field's type.

    Hugging Face settles the types on a file's first block, and fails if a field that is empty there is
    filled later. So a record that is the first to fill a field moves to the front if it would come too late.
    """
    filled: set[str] = set()
    with TemporaryFile(dir=scratch) as rest:
        for record in records:
            news = {name for name in record.keys() - filled if record[name] not in (None, [])}
            filled |= news
            target = file if news and rest.tell() > _FIRST_BLOCK else rest
            target.write(_line(record))
        rest.seek(0)
        shutil.copyfileobj(rest, file)


def _line(record: Mapping[str, Any]) -> bytes:
    line = orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE)
    if not line.isascii():
        # Many readers take these three for line ends.
        for character in "\x85\u2028\u2029":
            line = line.replace(character.encode(), b"\\u%04x" % ord(character))
    return line
