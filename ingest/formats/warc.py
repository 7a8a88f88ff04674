"""WARC files, the web archives' format (ISO 28500), and WACZ, which packs them in a zip file."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from gzip import GzipFile
from http import HTTPStatus
from io import BytesIO
from math import inf
from pathlib import Path
from typing import IO, Any, cast
from zipfile import BadZipFile, ZipFile

import orjson
from urllib3 import HTTPResponse
from urllib3.exceptions import HTTPError
from w3lib.url import safe_url_string
from warcio.archiveiterator import ArchiveIterator
from warcio.bufferedreaders import ChunkedDataReader
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParserException
from warcio.warcwriter import WARCWriter

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import reading
from themecrawl.ingest.records import RawPage
from themecrawl.ingest.reservations import HEADER, says_no_ai

MAX_BODY = 50 * 2**20
MAX_HEADERS = 2**20

MEMBER_LIST = {"role": "roster"}
"""The note on a metadata record that names all of a theme's members."""

# An extension field, which other readers ignore: what a record is to the library that wrote it.
_NOTE = "Themecrawl-Note"


@dataclass(frozen=True, slots=True)
class Capture:
    """One archived response, with its body decoded."""

    page: RawPage
    status: int = 200
    location: str | None = None
    reserved: bool = False
    truncated: bool = False
    note: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class _Record:
    capture: Capture
    is_revisit: bool
    """It has no body, and says that another record's is the same."""
    body_keys: tuple[str, ...]
    """What a revisit finds that record by: its id, its digest, and its address and time."""


def read_captures(*paths: Path) -> Iterator[Capture]:
    """The responses from the web in these WARC and WACZ files, in order. Others' metadata is passed over.

    Revisits come last, with the body that they refer to. Where none of the files has it, their status is 304.
    """
    revisits: list[_Record] = []
    for record in _records(paths):
        if record.is_revisit:
            revisits.append(record)
        else:
            yield record.capture
    if revisits:
        yield from _resolved(revisits, paths)


def is_wacz(path: Path) -> bool:
    """Whether this is a zip file with WARC files in its folder "archive"."""
    try:
        with ZipFile(path) as package:
            return bool(_warc_names(package))
    except (BadZipFile, OSError, NotImplementedError, ValueError):
        return False


def _resolved(revisits: Sequence[_Record], paths: Sequence[Path]) -> Iterator[Capture]:
    """The files are read a second time, so that no body has to be kept in case a revisit needs it."""
    waiting = {number: revisit.capture for number, revisit in enumerate(revisits)}
    numbers_by_key: dict[str, list[int]] = defaultdict(list)
    for number, revisit in enumerate(revisits):
        for key in revisit.body_keys:
            numbers_by_key[key].append(number)
    for record in _records(paths):
        original = record.capture
        if record.is_revisit or original.status != 200:
            continue
        for number in (number for key in record.body_keys for number in numbers_by_key.pop(key, ())):
            if number in waiting:
                revisit_capture = waiting.pop(number)
                page = replace(original.page, url=revisit_capture.page.url, fetched=revisit_capture.page.fetched)
                yield replace(original, page=page, reserved=original.reserved or revisit_capture.reserved, note={})
    yield from (replace(capture, status=304) for capture in waiting.values())


def _records(paths: Sequence[Path]) -> Iterator[_Record]:
    for path in paths:
        try:
            with reading(path) as file:
                for warc in _warc_files(file, path):
                    yield from _records_of(warc, path)
        except (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError, BadZipFile):
            raise ThemecrawlError(f"{path} is not a WARC file, or is damaged. Fetch or make it again.") from None


def _warc_files(file: IO[bytes], path: Path) -> Iterator[IO[bytes]]:
    """The file itself or, of a WACZ file, each WARC file inside."""
    is_zip = file.read(2) == b"PK"
    file.seek(0)
    if not is_zip:
        yield file
        return
    if not is_wacz(path):
        raise ThemecrawlError(f"{path} is not a WACZ file, or is damaged. Fetch or make it again.")
    with ZipFile(file) as package:
        for name in _warc_names(package):
            try:
                member = package.open(name)
            except (BadZipFile, RuntimeError, OSError, ValueError) as error:
                raise ThemecrawlError(f"Cannot read {name} in {path}: {error}. Unpack it with another tool.") from None
            with member:
                yield cast(IO[bytes], GzipFile(fileobj=member)) if name.endswith(".gz") else member


def _warc_names(package: ZipFile) -> list[str]:
    return [name for name in package.namelist() if name.startswith("archive/") and name.endswith((".warc", ".warc.gz"))]


def _records_of(file: IO[bytes], path: Path) -> Iterator[_Record]:
    source = _Rationed(file)
    for record in ArchiveIterator(source):
        source.allowance = inf
        capture = _capture(record, path)
        source.allowance = MAX_HEADERS
        if capture:
            is_revisit = record.rec_type == "revisit" and capture.status in (200, 304)
            yield _Record(capture, is_revisit, _body_keys(record.rec_headers, is_revisit))
    file.read(1)  # warcio takes a gzip stream that breaks off for a finished one; this raises again.


def _body_keys(fields: StatusAndHeaders, is_revisit: bool) -> tuple[str, ...]:
    own = ("WARC-Record-ID", "WARC-Payload-Digest", "WARC-Target-URI", "WARC-Date")
    referred = ("WARC-Refers-To", "WARC-Payload-Digest", "WARC-Refers-To-Target-URI", "WARC-Refers-To-Date")
    identifier, digest, url, moment = map(fields.get_header, referred if is_revisit else own)
    return tuple(filter(None, (identifier, digest, url and moment and f"{url} {moment}")))


class _Rationed:
    """A file that gives only so many more bytes. warcio itself would read a header of any length into memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.tell = file.tell
        self.allowance: float = MAX_HEADERS

    def read(self, size: int) -> bytes:
        is_start = not self.tell()
        data = self._file.read(size)
        if self.allowance < 0 or (is_start and data.startswith(b"\x1f\x8b")):
            raise ArchiveLoadFailed("endless headers, or a second layer of gzip that could hide them")
        self.allowance -= len(data)
        return data


def _capture(record: Any, path: Path) -> Capture | None:
    field_of = record.rec_headers.get_header
    http = record.http_headers
    url = field_of("WARC-Target-URI") or ""
    note = _note(field_of(_NOTE))
    if record.format != "warc" or record.length is None:  # warcio would take the rest of the file for this record.
        raise ArchiveLoadFailed("no length")
    block = record.raw_stream.read(MAX_BODY + 1)
    while record.raw_stream.read(2**20):
        pass
    if record.raw_stream.limit:
        raise ThemecrawlError(f"{path} breaks off in the middle of {url or 'a record'}. Fetch or make it again.")
    if not is_web(url) or not (record.rec_type in ("response", "resource", "revisit") or note == MEMBER_LIST):
        return None
    header = http.get_header if http else {"Content-Type": record.content_type}.get
    body = _decoded(block, header("Transfer-Encoding") or "", header("Content-Encoding") or "")
    robots = [value.encode() for name, value in (http.headers if http else ()) if name.lower() == "x-robots-tag"]
    is_partial = bool(field_of("WARC-Truncated") or field_of("WARC-Segment-Number"))
    return Capture(
        RawPage(url, body, _moment(field_of("WARC-Date")), header("Content-Type") or "text/html"),
        status=_status(record),
        location=header("Location"),
        reserved=(header(HEADER) or "").strip() == "1" or says_no_ai(robots),
        truncated=is_partial or max(len(block), len(body)) > MAX_BODY,
        note=note,
    )


def _decoded(body: bytes, transfer: str, encoding: str) -> bytes:
    """warcio's own decoding knows neither Brotli nor Zstandard."""
    if "chunked" in transfer.lower():
        body = ChunkedDataReader(BytesIO(body)).read()
    with suppress(HTTPError):  # Some crawlers store the decoded body under the old header.
        return HTTPResponse(BytesIO(body), {"Content-Encoding": encoding}, preload_content=False).read(MAX_BODY + 1)
    return body


def _status(record: Any) -> int:
    code = record.http_headers.get_statuscode() if record.http_headers else "200"
    return int(code) if code.isdecimal() and len(code) == 3 else 500


def _moment(text: str | None) -> datetime:
    """WARC 1.1 allows a bare year or month. A date before the web, or in the far future, is damage."""
    text = text or ""
    with suppress(ValueError):
        moment = datetime.fromisoformat(text + "0000-01-01"[len(text) :])
        if 1970 <= moment.year < 3000:
            return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    return datetime.now(UTC)


def _note(text: str | None) -> Mapping[str, Any]:
    try:
        note = orjson.loads(text or "{}")
    except orjson.JSONDecodeError:
        return {}
    return note if isinstance(note, dict) else {}


class Archive:
    """Writes WARC 1.1, each record gzipped by itself as readers expect."""

    def __init__(self, file: IO[bytes], gzip: bool) -> None:
        self._writer = WARCWriter(file, gzip=gzip, warc_version="1.1")

    def introduce(self, software: str) -> None:
        facts = {"software": software, "format": "WARC File Format 1.1"}
        self._writer.write_record(self._writer.create_warcinfo_record("", facts))

    def write(self, capture: Capture) -> None:
        page = capture.page
        fields = {"WARC-Date": f"{page.fetched.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}
        fields |= {_NOTE: orjson.dumps(capture.note).decode()} if capture.note else {}
        fields |= {"WARC-Truncated": "unspecified"} if capture.truncated else {}
        is_member_list = capture.note == MEMBER_LIST
        record = self._writer.create_warc_record(
            safe_url_string(page.url),
            "metadata" if is_member_list else "response",
            BytesIO(page.body),
            len(page.body),
            warc_content_type=page.content_type if is_member_list else "",
            warc_headers_dict=fields,
            http_headers=None if is_member_list else _http_headers(capture),
        )
        self._writer.write_record(record)


def _http_headers(capture: Capture) -> StatusAndHeaders:
    headers = {
        "Content-Type": " ".join(capture.page.content_type.split()),
        "Content-Length": str(len(capture.page.body)),
        "Location": capture.location and safe_url_string(capture.location),
        HEADER: "1" if capture.reserved else None,
    }
    status = f"{capture.status} {HTTPStatus(capture.status).phrase}"
    return StatusAndHeaders(status, [pair for pair in headers.items() if pair[1]], protocol="HTTP/1.1")
