"""WARC files, the web archives' format (ISO 28500)."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http import HTTPStatus
from io import BytesIO
from pathlib import Path
from typing import IO, Any

import orjson
from w3lib.url import safe_url_string
from warcio.archiveiterator import ArchiveIterator
from warcio.exceptions import ArchiveLoadFailed
from warcio.statusandheaders import StatusAndHeaders, StatusAndHeadersParserException
from warcio.warcwriter import WARCWriter

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import reading
from themecrawl.ingest.records import RawPage
from themecrawl.ingest.reservations import HEADER

MAX_BODY = 50 * 2**20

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
    """The file's responses from the web, in order. Requests and metadata are passed over."""
    with reading(path) as file:
        try:
            for record in ArchiveIterator(file):
                url = (record.rec_headers.get_header("WARC-Target-URI") or "").strip("<>")
                if record.rec_type in ("response", "resource") and is_web(url):
                    yield _capture(record, url, path)
            file.read(1)  # warcio takes a gzip stream that breaks off for a finished one; this raises again.
        except (ArchiveLoadFailed, StatusAndHeadersParserException, AttributeError):
            raise ThemecrawlError(f"{path} is not a WARC file, or is damaged. Fetch or make it again.") from None


def _capture(record: Any, url: str, path: Path) -> Capture:
    field_of, http = record.rec_headers.get_header, record.http_headers
    header = http.get_header if http else {"Content-Type": record.content_type}.get
    body = record.content_stream().read(MAX_BODY + 1)
    while record.raw_stream.read(2**20):
        pass
    if getattr(record.raw_stream, "limit", 0):
        raise ThemecrawlError(f"{path} breaks off in the record for {url}. Fetch or make it again.")
    status = http.get_statuscode() if http else "200"
    return Capture(
        RawPage(url, body, _moment(field_of("WARC-Date")), header("Content-Type") or "text/html"),
        status=int(status) if status.isdecimal() and len(status) == 3 else 500,
        location=header("Location"),
        reserved=(header(HEADER) or "").strip() == "1",
        truncated=len(body) > MAX_BODY or bool(field_of("WARC-Truncated")),
        note=_note(field_of(_NOTE)),
    )


def _moment(text: str | None) -> datetime:
    try:
        moment = datetime.fromisoformat(text or "")
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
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
        self._writer.write_record(self._writer.create_warcinfo_record("", {"software": software}))

    def write(self, capture: Capture) -> None:
        page = capture.page
        headers = {
            "Content-Type": " ".join(page.content_type.split()),
            "Content-Length": str(len(page.body)),
            "Location": capture.location and safe_url_string(capture.location),
            HEADER: "1" if capture.reserved else None,
        }
        status = f"{capture.status} {HTTPStatus(capture.status).phrase}"
        http = StatusAndHeaders(status, [pair for pair in headers.items() if pair[1]], protocol="HTTP/1.1")
        fields = {"WARC-Date": f"{page.fetched.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"}
        fields |= {_NOTE: orjson.dumps(capture.note).decode()} if capture.note else {}
        record = self._writer.create_warc_record(
            safe_url_string(page.url),
            "response",
            BytesIO(page.body),
            len(page.body),
            warc_headers_dict=fields,
            http_headers=http,
        )
        self._writer.write_record(record)
