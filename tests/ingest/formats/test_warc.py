import contextlib
import gzip
import io
import zipfile

import brotli
import pytest
import zstandard

from tests.damage import damaged_copies
from themecrawl import ThemecrawlError
from themecrawl.ingest.formats import warc
from themecrawl.ingest.formats.warc import read_captures

BODY = b"<p>The harbour reopened.</p>"


def record(body=BODY, http="", fields="", kind="response", url="https://a.example/1"):
    block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n{http}\r\n".encode() + body
    head = f"WARC/1.1\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n{fields}"
    return f"{head}Content-Length: {len(block)}\r\n\r\n".encode() + block + b"\r\n\r\n"


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "a.warc").write_bytes(content)
        return list(read_captures(path))

    return read


@pytest.mark.parametrize("is_chunked", [False, True])
@pytest.mark.parametrize(
    ("encoding", "pack"),
    [("gzip", gzip.compress), ("br", brotli.compress), ("zstd", zstandard.compress), ("gzip", bytes)],
)
def test_a_body_is_decoded(read, encoding, pack, is_chunked):
    body, http = pack(BODY), f"Content-Encoding: {encoding}\r\n"
    if is_chunked:
        body, http = b"%x\r\n%s\r\n0\r\n\r\n" % (len(body), body), f"{http}Transfer-Encoding: chunked\r\n"
    assert read(record(body, http))[0].page.body == BODY


@pytest.mark.parametrize(("encoding", "pack"), [("gzip", gzip.compress), ("br", brotli.compress), ("identity", bytes)])
def test_a_body_is_read_up_to_the_limit(read, monkeypatch, encoding, pack):
    monkeypatch.setattr(warc, "MAX_BODY", 1000)
    large, small = read(record(pack(BODY * 1000), f"Content-Encoding: {encoding}\r\n") + record())
    assert (large.truncated, len(large.page.body), small.truncated) == (True, 1001, False)


def test_a_first_segment_and_a_revisit_are_not_taken_for_whole_pages(read):
    segment, revisit = read(record(fields="WARC-Segment-Number: 1\r\n") + record(b"", kind="revisit"))
    assert (segment.truncated, revisit.status) == (True, 304)


@pytest.mark.parametrize("content", [record().replace(b"Content-Length", b"Length"), b"one two three four 0\n"])
def test_a_record_without_a_length_does_not_swallow_the_others(read, content):
    with pytest.raises(ThemecrawlError, match="damaged"):
        read(content + record())


@pytest.mark.parametrize(
    ("stated", "moment"),
    [("2019", "2019-01-01 00"), ("2019-03", "2019-03-01 00"), ("2019-03-02T09:30:00.123456789Z", "2019-03-02 09")],
)
def test_a_date_has_any_precision(read, stated, moment):
    assert str(read(record(fields=f"WARC-Date: {stated}\r\n"))[0].page.fetched).startswith(moment)


def test_a_file_that_is_gzipped_twice_is_refused(read):
    assert len(read(gzip.compress(record()))) == 1
    with pytest.raises(ThemecrawlError, match="not a WARC file"):
        read(gzip.compress(gzip.compress(record())))


def test_endless_headers_are_refused_but_a_large_record_of_another_kind_is_passed_over(read):
    filler = "x" * 2 * warc.MAX_HEADERS
    assert len(read(record(filler.encode(), kind="metadata") + record())) == 1
    with pytest.raises(ThemecrawlError, match="damaged"):
        read(record() + record(http=f"Filler: {filler}\r\n"))


ORIGINAL = record(
    fields="WARC-Record-ID: <urn:a>\r\nWARC-Payload-Digest: sha1:A\r\nWARC-Date: 2020-01-01T00:00:00Z\r\n"
)


def revisit_by(reference):
    return record(b"", fields=f"{reference}\r\nWARC-Date: 2021\r\n", kind="revisit", url="https://a.example/2")


def wacz(**files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as package:
        package.writestr(zipfile.ZipInfo("datapackage.json"), "{}")
        for name, content in files.items():
            package.writestr(zipfile.ZipInfo(f"archive/{name.replace('_', '.')}"), content)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "reference",
    [
        "WARC-Refers-To: <urn:a>",
        "WARC-Payload-Digest: sha1:A",
        "WARC-Refers-To: <urn:a>\r\nWARC-Payload-Digest: sha1:A",
        "WARC-Refers-To-Target-URI: https://a.example/1\r\nWARC-Refers-To-Date: 2020-01-01T00:00:00Z",
    ],
)
def test_a_revisit_has_its_own_address_and_time_and_the_body_that_it_refers_to(read, reference):
    *_, revisit = captures = read(revisit_by(reference) + record(b"Another") + ORIGINAL)
    assert (len(captures), revisit.status, revisit.page.body) == (3, 200, BODY)
    assert (revisit.page.url, revisit.page.fetched.year) == ("https://a.example/2", 2021)


def test_a_revisit_finds_its_body_in_another_file(tmp_path):
    (tmp_path / "new.warc").write_bytes(revisit_by("WARC-Refers-To: <urn:a>"))
    (tmp_path / "old.warc.gz").write_bytes(gzip.compress(ORIGINAL))
    assert [capture.page.body for capture in read_captures(*tmp_path.iterdir())] == [BODY, BODY]


def test_a_wacz_file_gives_the_records_of_all_its_archives(read, tmp_path):
    captures = read(wacz(a_warc_gz=gzip.compress(ORIGINAL), b_warc=revisit_by("WARC-Refers-To: <urn:a>")))
    assert [capture.page.body for capture in captures] == [BODY, BODY]
    assert warc.is_wacz(tmp_path / "a.warc")


@pytest.mark.parametrize(
    "content", [wacz(), wacz(a_warc=ORIGINAL)[:-40], wacz(a_warc_gz=gzip.compress(ORIGINAL)[:-30])]
)
def test_a_wacz_file_that_is_empty_or_cut_is_refused(read, content):
    with pytest.raises(ThemecrawlError, match="damaged"):
        read(content)


def test_a_fuzzed_wacz_file_is_read_or_refused(read):
    for content in damaged_copies(wacz(a_warc_gz=gzip.compress(ORIGINAL, mtime=0), b_warc=ORIGINAL)):
        with contextlib.suppress(ThemecrawlError):
            assert len(read(content)) <= 2


def test_noai_in_an_archived_header_is_a_reservation(read):
    captures = read(record(http="X-Robots-Tag: noindex\r\nx-robots-tag: noai\r\n") + record())
    assert [capture.reserved for capture in captures] == [True, False]
