"""Unpacks a response's body. Scrapy would do that too, but it takes a stream that breaks off for a whole one."""

import sys
import zlib
from collections.abc import Callable

import brotli  # type: ignore[import-untyped]

from themecrawl.ingest.errors import Refusal
from themecrawl.spiders.download.failures import BREAKS_OFF, Declined, Failure, Interrupted

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"

_Unpacked = tuple[bytes, bool, bytes]
"""The data, whether the stream has ended, and the further streams that follow it."""


def decompressed(body: bytes, encoding: bytes, limit: int, url: str) -> bytes | None:
    """None for an encoding that we do not know."""
    unpack = _UNPACKERS.get(encoding.strip().lower())
    if unpack is None:
        return None
    plain = bytearray()
    while body:
        try:
            data, has_ended, body = unpack(body, limit + 1 - len(plain))
        except (zlib.error, brotli.error, zstd.ZstdError):
            raise Failure(url, "garbled compression") from None
        plain += data
        if len(plain) > limit:
            raise Declined(url, Refusal.TOO_LARGE)
        if not has_ended:
            raise Interrupted(url, BREAKS_OFF)
    return bytes(plain)


def _gzip(body: bytes, limit: int) -> _Unpacked:
    stream = zlib.decompressobj(16 + zlib.MAX_WBITS)
    data = stream.decompress(body, limit)
    return data, stream.eof, stream.unused_data if stream.unused_data.startswith(_GZIP_MAGIC) else b""


def _deflate(body: bytes, limit: int) -> _Unpacked:
    """Servers send it with zlib's header, as specified, or bare."""
    has_header = body[0] & 0x0F == zlib.DEFLATED and int.from_bytes(body[:2]) % 31 == 0
    stream = zlib.decompressobj(zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)
    return stream.decompress(body, limit), stream.eof, b""


def _brotli(body: bytes, limit: int) -> _Unpacked:
    stream = brotli.Decompressor()
    return stream.process(body, output_buffer_limit=limit), stream.is_finished(), b""


def _zstd(body: bytes, limit: int) -> _Unpacked:
    stream = zstd.ZstdDecompressor()
    data = stream.decompress(body, limit)
    return data, stream.eof, stream.unused_data if stream.unused_data.startswith(_ZSTD_MAGIC) else b""


_UNPACKERS: dict[bytes, Callable[[bytes, int], _Unpacked]] = {
    b"gzip": _gzip,
    b"x-gzip": _gzip,
    b"deflate": _deflate,
    b"br": _brotli,
    b"zstd": _zstd,
}
