"""One request and its answer, through libcurl, which forgives in a server what browsers forgive."""

import asyncio
import os
import socket
import ssl
from base64 import b64decode
from collections.abc import Sequence
from dataclasses import dataclass
from io import BytesIO
from threading import Thread
from typing import Any

import certifi
import pycurl  # type: ignore[import-untyped]
from scrapy import Request
from scrapy.http import Headers
from scrapy.utils.httpobj import urlparse_cached

from themecrawl.ingest.errors import Refusal
from themecrawl.spiders.download import guard
from themecrawl.spiders.download.failures import BREAKS_OFF, Declined, Failure, Interrupted

PROXY_LOGIN = "the proxy asks for a login (HTTP 407): give it as http://user:password@host:port"
UNKNOWN_HOST = "unknown host"
UNKNOWN_ISSUER = (
    "invalid certificate: its issuer is unknown, or the server leaves out an intermediate certificate; "
    "$SSL_CERT_FILE can name a file with the missing ones"
)

_IDLE_CONNECTIONS = 64
_NO_SOCKET: int = pycurl.SOCKET_BAD
_INTERRUPTIONS = {
    pycurl.E_COULDNT_RESOLVE_HOST: UNKNOWN_HOST,
    pycurl.E_COULDNT_RESOLVE_PROXY: "the proxy's host is unknown",
    pycurl.E_COULDNT_CONNECT: "no connection",
    pycurl.E_OPERATION_TIMEDOUT: "timed out",
    pycurl.E_PARTIAL_FILE: BREAKS_OFF,
    pycurl.E_GOT_NOTHING: "connection dropped",
    pycurl.E_SEND_ERROR: "connection dropped",
    pycurl.E_RECV_ERROR: "connection dropped",
}


@dataclass(frozen=True, slots=True)
class TransferLimits:
    size: int
    seconds: float
    verifies_certificates: bool


class ConnectionPool:
    """Connections to private addresses, to public ones or, for None, to the user's proxy wherever that is."""

    def __init__(self, private: bool | None) -> None:
        self.private = private
        self._multi = pycurl.AsyncCurlMulti()
        self._multi.setopt(pycurl.M_MAXCONNECTS, _IDLE_CONNECTIONS)
        self._own_loop: asyncio.AbstractEventLoop | None = None
        if not isinstance(asyncio.get_running_loop(), asyncio.SelectorEventLoop):
            # The usual loop on Windows cannot watch libcurl's sockets.
            self._own_loop = asyncio.SelectorEventLoop()
            Thread(target=_run_until_stopped, args=(self._own_loop,), daemon=True).start()

    async def perform(self, curl: pycurl.Curl) -> None:
        if self._own_loop:
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._multi.perform(curl), self._own_loop))
        else:
            await self._multi.perform(curl)

    async def close(self) -> None:
        if self._own_loop:
            await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(self._multi.aclose(), self._own_loop))
            self._own_loop.call_soon_threadsafe(self._own_loop.stop)
        else:
            await self._multi.aclose()


class Transfer:
    def __init__(self, request: Request, pool: ConnectionPool, limits: TransferLimits) -> None:
        self._request = request
        self._pool = pool
        self._limits = limits
        self._curl = pycurl.Curl()
        self._header_lines: list[bytes] = []
        self._body = BytesIO()
        self._sockets: list[socket.socket] = []
        self._was_guarded = False

    async def run(self, addresses: Sequence[str]) -> tuple[int, Headers, bytes]:
        """The status, headers and body as they were sent. `addresses` are the host's, unless a proxy finds them."""
        try:
            self._set_request()
            self._set_route(addresses)
            await self._pool.perform(self._curl)
        except pycurl.error as error:
            raise self._explained(*error.args) from None
        finally:
            for own_copy in self._sockets:
                own_copy.close()
        status = self._curl.getinfo(pycurl.RESPONSE_CODE)
        self._curl.close()  # It refers back to this object, so the body would wait for the garbage collector.
        if status == 407 and self._pool.private is None:
            raise Failure(self._request.url, PROXY_LOGIN)
        return status, _headers(self._header_lines), self._body.getvalue()

    def _set_request(self) -> None:
        request = self._request
        option = self._curl.setopt
        fields = ((name, value) for name, values in request.headers.items() for value in values)
        lines = [b"%s: %s" % (name, value) for name, value in fields if name != b"Proxy-Authorization"]
        if any(b"\n" in line or b"\r" in line for line in lines):
            raise Declined(request.url, "a line break in a header")
        option(pycurl.URL, request.url)
        option(pycurl.PROTOCOLS, pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS)
        option(pycurl.HTTPHEADER, [*lines, b"Expect:"])
        if request.method == "HEAD":
            option(pycurl.NOBODY, True)
        elif request.method != "GET":
            option(pycurl.CUSTOMREQUEST, request.method)
            option(pycurl.POSTFIELDS, request.body)
        option(pycurl.HEADERFUNCTION, self._header_lines.append)
        option(pycurl.WRITEFUNCTION, self._body.write)
        option(pycurl.BUFFERSIZE, 2**18)
        option(pycurl.MAXFILESIZE_LARGE, self._limits.size)
        option(pycurl.TIMEOUT_MS, int(1000 * self._limits.seconds))

    def _set_route(self, addresses: Sequence[str]) -> None:
        request = self._request
        option = self._curl.setopt
        parts = urlparse_cached(request)
        proxy: str = request.meta.get("proxy") or ""
        # As in browsers, a SOCKS 5 proxy looks the host up. Empty values keep libcurl from reading the environment.
        option(pycurl.PROXY, proxy.replace("socks5://", "socks5h://"))
        option(pycurl.NOPROXY, "")
        login = request.headers.get("Proxy-Authorization")
        if proxy and login and login.startswith(b"Basic "):
            user, _, password = b64decode(login.removeprefix(b"Basic ")).partition(b":")
            option(pycurl.PROXYUSERNAME, user)
            option(pycurl.PROXYPASSWORD, password)
        if not proxy:
            option(pycurl.OPENSOCKETFUNCTION, self._open_socket)
        if addresses and parts.hostname not in addresses:
            port = parts.port or (443 if parts.scheme == "https" else 80)
            spelled = ",".join(f"[{address}]" if ":" in address else address for address in addresses)
            option(pycurl.RESOLVE, [f"{parts.hostname}:{port}:{spelled}"])
        if parts.scheme == "https" or proxy.startswith("https:"):
            self._set_trust()

    def _set_trust(self) -> None:
        """The system's authorities and Mozilla's, since some systems have none. $SSL_CERT_FILE replaces Mozilla's."""
        option = self._curl.setopt
        system = ssl.get_default_verify_paths()
        file = os.environ.get("SSL_CERT_FILE") or certifi.where()
        option(pycurl.CAINFO, os.fsencode(file))
        option(pycurl.PROXY_CAINFO, os.fsencode(file))
        if system.capath:
            option(pycurl.CAPATH, os.fsencode(system.capath))
        option(pycurl.SSL_OPTIONS, pycurl.SSLOPT_NATIVE_CA)
        if not self._limits.verifies_certificates:
            option(pycurl.SSL_VERIFYPEER, 0)
            option(pycurl.SSL_VERIFYHOST, 0)

    def _open_socket(self, _: int, target: Any) -> socket.socket | int:
        """libcurl connects a duplicate of this socket to the address that is checked here, so DNS cannot race it."""
        if guard.is_private(target.addr[0]) != self._pool.private:
            self._was_guarded = True
            return _NO_SOCKET
        try:
            self._sockets.append(socket.socket(target.family, target.socktype, target.protocol))
        except OSError:  # A machine without IPv6 goes on to the next address.
            return _NO_SOCKET
        return self._sockets[-1]

    def _explained(self, code: int, message: str = "") -> Failure:
        url = self._request.url
        tunnel_status = self._curl.getinfo(pycurl.HTTP_CONNECTCODE)
        if self._was_guarded and not self._sockets:
            return Declined(url, guard.PRIVATE)
        if tunnel_status == 407:
            return Failure(url, PROXY_LOGIN)
        if tunnel_status >= 300:
            return Interrupted(url, f"the proxy refuses the connection (HTTP {tunnel_status})")
        match code:
            case pycurl.E_FILESIZE_EXCEEDED:
                return Declined(url, Refusal.TOO_LARGE)
            case pycurl.E_URL_MALFORMAT:
                return Declined(url, "malformed address")
            case pycurl.E_COULDNT_CONNECT if self._pool.private is None:
                return Interrupted(url, "no connection to the proxy")
            case pycurl.E_PEER_FAILED_VERIFICATION:
                return Failure(url, UNKNOWN_ISSUER if "local issuer" in message else f"invalid certificate ({message})")
        return Interrupted(url, _INTERRUPTIONS.get(code) or message or f"libcurl's error {code}")


def _headers(lines: Sequence[bytes]) -> Headers:
    """Those after the last status line. A proxy's answer and interim ones come before it."""
    fields: list[tuple[bytes, bytes]] = []
    for line in lines:
        name, colon, value = line.partition(b":")
        if line.startswith(b"HTTP/"):
            fields.clear()
        elif colon:
            fields.append((name.strip(), value.strip()))
    return Headers(fields)


def _run_until_stopped(loop: asyncio.AbstractEventLoop) -> None:
    loop.run_forever()
    loop.close()
