"""Between Scrapy's requests, responses and errors, and our downloads and failures."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from scrapy import Request
from scrapy.exceptions import DecompressionError, DownloadCancelledError, IgnoreRequest
from scrapy.http import Headers, Response
from scrapy.responsetypes import responsetypes

from themecrawl.ingest.addresses import is_web
from themecrawl.ingest.errors import Refusal
from themecrawl.ingest.records import RawPage
from themecrawl.ingest.reservations import HEADER
from themecrawl.spiders.download import meta
from themecrawl.spiders.download.failures import STOPPED, Declined, Failure, Missing, Postponed

MAX_URL_LENGTH = 8000


@dataclass(frozen=True, slots=True)
class Download:
    page: RawPage
    local: bool
    """It came from a private address by the user's wish, so its links may lead to one as well."""
    reserved: bool
    """A header or one of the site's own files reserves it against text and data mining."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """By their names in lower case."""
    status: int = 200
    is_detour: bool = False
    """A redirect led here that the site does not call permanent."""
    later_pages: tuple[RawPage, ...] = ()
    """All the further pages of its article, where the site's API has told that there are some."""


def request_for(url: str, **options: Any) -> Request:
    """Scrapy's request, or `Declined` raised for an address that cannot be asked for."""
    if not is_web(url) or len(url) > MAX_URL_LENGTH:
        raise Declined(url, "not a web address")
    try:
        return Request(url, dont_filter=True, **options)
    except ValueError:
        raise Declined(url, "malformed address") from None


def response_to(request: Request, status: int, headers: Headers, body: bytes) -> Response:
    """A response of the class that Scrapy's own handlers would choose."""
    response_class = responsetypes.from_args(headers=headers, url=request.url, body=body)
    return response_class(request.url, status=status, headers=headers, body=body, request=request)


def download_of(response: Response) -> Download:
    headers = {
        name.decode("latin-1").lower(): b", ".join(values).decode("latin-1")
        for name, values in response.headers.items()
    }
    content_type = (response.headers.get("Content-Type") or b"text/html").decode("latin-1")
    fetched = response.meta.get(meta.ARCHIVED) or datetime.now(UTC)
    page = RawPage(response.url, response.body, fetched, content_type)
    is_reserved = headers.get(HEADER, "").strip() == "1"
    is_detour = any(reason in (302, 303, 307) for reason in response.meta.get("redirect_reasons", ()))
    return Download(page, bool(response.meta.get(meta.LOCAL)), is_reserved, headers, response.status, is_detour)


def successful(url: str, download: Download) -> Download:
    """The download if its status says that it holds the page; else a `Failure` raised."""
    if download.status in (200, 203):
        return download
    is_final = download.status < 500 and download.status not in (408, 429)
    raise (Missing if is_final else Failure)(url, f"HTTP {download.status}")


def failure_of(url: str, error: BaseException) -> Failure:
    """What an error of Scrapy's downloader means for the address."""
    match error:
        case Failure():
            return error
        case DownloadCancelledError():
            return Postponed(url, STOPPED)
        case IgnoreRequest() if str(error) == "max redirections reached":
            return Missing(url, "too many redirects")
        case IgnoreRequest() if "DOWNLOAD_MAXSIZE" in str(error):
            return Declined(url, Refusal.TOO_LARGE)
        case IgnoreRequest() if "COMPRESSION_MAX_ENCODINGS" not in str(error):
            return Failure(url, "ignored by a Scrapy middleware")
        case IgnoreRequest() | DecompressionError():
            return Failure(url, "garbled compression")
        case ValueError():
            return Declined(url, "malformed address")
    return Failure(url, f"download failed ({type(error).__name__})")
