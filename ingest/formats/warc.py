"""WARC files, the web archives' format (ISO 28500)."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http import HTTPStatus
from io import BytesIO
from math import inf
from pathlib import Path
from typing import IO, Any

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
from themecrawl.ingest.reservations import HEADER

MAX_BODY = 50 * 2**20
MAX_HEADERS = 2**20

ROSTER = {"role": "roster"}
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


def read_captures(path: Path) -> Iterator[Capture]:
    """The file's responses from the web, in order. Requests, and others' metadata, are passed over."""
    with reading(path) as file:
        try:
            for record in ArchiveIterator(source := _Rationed(file)):
                source.allowance = inf
                capture = _capture(record, path)
                source.allowance = MAX_HEADERS
                if capture:
                    yield capture
            file.read(1)  # warcio takes a gzip stream that breaks off for a finished one; this raises again.
        except (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError):
            raise ThemecrawlError(f"{path} is not a WARC file, or is damaged. Fetch or make it again.") from None


class _Rationed:
    """A file that gives only so many more bytes. warcio itself would read a header of any length into memory."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.tell = file, file.tell
        self.allowance: float = MAX_HEADERS

    def read(self, size: int) -> bytes:
        is_start, data = not self.tell(), self._file.read(size)
        if self.allowance < 0 or (is_start and data.startswith(b"\x1f\x8b")):
            raise ArchiveLoadFailed("endless headers, or a second layer of gzip that could hide them")
        self.allowance -= len(data)
        return data


def _capture(record: Any, path: Path) -> Capture | None:
    field_of, http = record.rec_headers.get_header, record.http_headers
    url, note = field_of("WARC-Target-URI") or "", _note(field_of(_NOTE))
    if record.format != "warc" or record.length is None:  # warcio would take the rest of the file for this record.
        raise ArchiveLoadFailed("no length")
    block = record.raw_stream.read(MAX_BODY + 1)
    while record.raw_stream.read(2**20):
        pass
    if record.raw_stream.limit:
        raise ThemecrawlError(f"{path} breaks off in the middle of {url or 'a record'}. Fetch or make it again.")
    if not is_web(url) or not (record.rec_type in ("response", "resource", "revisit") or note == ROSTER):
        return None
    header = http.get_header if http else {"Content-Type": record.content_type}.get
    body = _decoded(block, header("Transfer-Encoding") or "", header("Content-Encoding") or "")
    is_partial = bool(field_of("WARC-Truncated") or field_of("WARC-Segment-Number"))
    return Capture(
        RawPage(url, body, _moment(field_of("WARC-Date")), header("Content-Type") or "text/html"),
        status=_status(record),
        location=header("Location"),
        reserved=(header(HEADER) or "").strip() == "1",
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
    """A revisit says that a page is what another record holds, and so counts as Not Modified."""
    code = record.http_headers.get_statuscode() if record.http_headers else "200"
    if record.rec_type == "revisit" and code == "200":
        return 304
    return int(code) if code.isdecimal() and len(code) == 3 else 500


def _moment(text: str | None) -> datetime:
    """WARC 1.1 allows a bare year or month. A date before the web, or in the far future, is damage."""
    text = text or ""
    with suppress(ValueError):
        if 1970 <= (moment := datetime.fromisoformat(text + "0000-01-01"[len(text) :])).year < 3000:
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
        is_roster = capture.note == ROSTER
        record = self._writer.create_warc_record(
            safe_url_string(page.url),
            "metadata" if is_roster else "response",
            BytesIO(page.body),
            len(page.body),
            warc_content_type=page.content_type if is_roster else "",
            warc_headers_dict=fields,
            http_headers=None if is_roster else _http_headers(capture),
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
