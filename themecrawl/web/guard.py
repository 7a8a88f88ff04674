"""Decides who may talk to the server, before any route sees the request."""

import secrets
from base64 import b64decode
from dataclasses import dataclass
from functools import lru_cache
from http import HTTPStatus
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from themecrawl.ingest.errors import ThemecrawlError

LARGEST_BODY = 2**20
SHORTEST_TOKEN = 16

_POLICY = (
    b"default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; "
    b"form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
)
_PROTECTIONS = [
    (b"content-security-policy", _POLICY),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]


@dataclass(frozen=True, slots=True)
class Admission:
    """The names that the server answers to, and the token that it asks for."""

    names: frozenset[str] = frozenset()
    token: str | None = None

    @classmethod
    def on(cls, host: str, names: tuple[str, ...] = (), token: str | None = None) -> "Admission":
        """A server that others can reach, directly or through a proxy's name, gets a token even if none is given."""
        if token and (len(token) < SHORTEST_TOKEN or not token.isascii()):
            raise ThemecrawlError(f"A token needs {SHORTEST_TOKEN} or more ASCII characters. Give a longer one.")
        known = frozenset(_hostname(name) for name in (host, *names))
        is_private = all(map(is_loopback, known))
        return cls(known, token or (None if is_private else secrets.token_urlsafe(24)))

    def answers_to(self, host: str) -> bool:
        """A stranger's domain can be made to point here. A numeric address cannot."""
        name = _hostname(host)
        return is_loopback(name) or name in self.names or bool(self.token and _is_numeric(name))

    def accepts(self, authorization: str) -> bool:
        """Programs send the token as a bearer's; browsers ask for it as the password of any user."""
        if not self.token:
            return True
        scheme, _, given = authorization.partition(" ")
        try:
            secret = b64decode(given).partition(b":")[2] if scheme.lower() == "basic" else given.encode()
        except ValueError:
            return False
        return secrets.compare_digest(secret, self.token.encode())


class Guard:
    """ASGI middleware that refuses strangers and adds the protective headers."""

    def __init__(self, app: ASGIApp, admission: Admission) -> None:
        self.app = app
        self.admission = admission

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def protected(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_PROTECTIONS]
            await send(message)

        refusal = self._refusal(scope["method"], Headers(scope=scope)) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, protected)

    def _refusal(self, method: str, headers: Headers) -> JSONResponse | None:
        if not self.admission.answers_to(headers.get("host", "")):
            return _no(HTTPStatus.FORBIDDEN, "This server does not answer to that name. Add it with --allow-host.")
        if _is_foreign(method, headers):
            return _no(HTTPStatus.FORBIDDEN, "Requests from other sites' pages are refused.")
        if not self.admission.accepts(headers.get("authorization", "")):
            advice = "Send the server's token as `Authorization: Bearer TOKEN`, or as the password of any user."
            return _no(HTTPStatus.UNAUTHORIZED, advice, {"WWW-Authenticate": 'Basic realm="themecrawl"'})
        if "transfer-encoding" in headers:
            return _no(HTTPStatus.LENGTH_REQUIRED, "Send the body with a Content-Length.")
        if int(headers.get("content-length", 0)) > LARGEST_BODY:
            return _no(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, "A request holds at most 1 MiB. Send less at a time.")
        return None


@lru_cache(maxsize=16)
def is_loopback(name: str) -> bool:
    return name == "localhost" or (_is_numeric(name) and ip_address(name).is_loopback)


def _is_numeric(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True


@lru_cache(maxsize=16)
def _hostname(host: str) -> str:
    try:
        return host if _is_numeric(host) else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _is_foreign(method: str, headers: Headers) -> bool:
    """Another site may lead a person to one of our pages, as the bookmarklet does, and nothing else."""
    origin = headers.get("origin")
    if origin and origin.partition("://")[2].lower() != headers["host"].lower():
        return True
    is_visit = method == "GET" and headers.get("sec-fetch-dest") == "document"
    return headers.get("sec-fetch-site") in ("cross-site", "same-site") and not is_visit


def _no(status: HTTPStatus, detail: str, headers: dict[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"detail": detail}, status, headers)
