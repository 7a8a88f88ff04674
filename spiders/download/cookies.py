"""The user's own cookies, as a browser exports them."""

from http.cookiejar import Cookie, CookieJar, DefaultCookiePolicy
from pathlib import Path
from urllib.request import Request

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.formats.files import reading_text


class Cookies:
    """A cookies.txt, held in memory only.

    MozillaCookieJar is not used: it refuses a file with a byte order mark or without its first line, takes a session
    cookie for an expired one, and quotes the secret in its errors.
    """

    def __init__(self, path: Path) -> None:
        self._jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
        with reading_text(path) as lines:
            for number, line in enumerate(lines, 1):
                entry = line.rstrip("\r\n").removeprefix("#HttpOnly_")
                if not entry.strip() or entry.startswith("#"):
                    continue
                try:
                    self._jar.set_cookie(_cookie(*entry.split("\t")))
                except (TypeError, ValueError, OverflowError):
                    raise ThemecrawlError(
                        f"{path}, line {number}, is not a cookie of seven fields with tabs between them. "
                        "Export the cookies in the Netscape format."
                    ) from None

    def header_for(self, url: str) -> str | None:
        request = Request(url)
        self._jar.add_cookie_header(request)
        return request.get_header("Cookie")


def _cookie(domain: str, subdomains: str, path: str, secure: str, expires: str, name: str, value: str = "") -> Cookie:
    shared = subdomains.upper() == "TRUE"
    host = domain.lstrip(".").lower()
    return Cookie(
        version=0,
        name=name,
        value=value,
        port=None,
        port_specified=False,
        # The jar files a host without a dot, such as localhost, under ".local".
        domain="." * shared + (host if "." in host else f"{host}.local"),
        domain_specified=shared,
        domain_initial_dot=shared,
        path=path,
        path_specified=True,
        secure=secure.upper() == "TRUE",
        expires=int(float(expires or 0)) or None,
        discard=False,
        comment=None,
        comment_url=None,
        rest={},
    )
