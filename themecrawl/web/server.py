"""Runs the web page and the HTTP API."""

import socket
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

import uvicorn

from themecrawl.ingest.errors import ThemecrawlError
from themecrawl.ingest.library import Library
from themecrawl.web.application import application
from themecrawl.web.guard import Admission
from themecrawl.web.state import ServerState

_EVERY_ADDRESS = {"0.0.0.0": "127.0.0.1", "::": "::1"}


@dataclass(frozen=True, slots=True)
class Server:
    """A running server. As a context manager it stops at the end of the block."""

    url: str
    token: str | None = field(repr=False)
    """What callers must send, if anything."""
    _uvicorn: uvicorn.Server = field(repr=False)
    _ended: threading.Event = field(repr=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def wait(self) -> None:
        """Block until the server has stopped."""
        while not self._ended.wait(0.5):  # Windows notices Ctrl-C only between waits.
            pass

    def stop(self) -> None:
        """Answer the requests under way, then stop."""
        self._uvicorn.should_exit = True
        self.wait()


def serve(
    library: Library,
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    token: str | None = None,
    allow_hosts: Iterable[str] = (),
) -> Server:
    """Start the web page and the HTTP API in the background, and return at once. Port 0 is any free one.

    `allow_hosts` are further names to answer to, such as a proxy's. With one of them, or on any `host` but loopback,
    callers need the token, which is made up if none is given.
    """
    admission = Admission.on(host, tuple(allow_hosts), token)
    listener = _listen(host, port)
    ended = threading.Event()
    try:
        app = application(ServerState(library), admission)
    except BaseException:
        listener.close()
        raise
    # Addresses that were bookmarked or searched for stay out of the log.
    server = uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=10)
    )

    def run() -> None:
        try:
            server.run([listener])
        finally:
            listener.close()
            ended.set()

    name = _EVERY_ADDRESS.get(host, host)
    url = f"http://{f'[{name}]' if ':' in name else name}:{listener.getsockname()[1]}"
    threading.Thread(target=run, name="themecrawl server", daemon=True).start()
    return Server(url, admission.token, server, ended)


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise ThemecrawlError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host."
        ) from None
    # asyncio sets this only on sockets of its own making. Without it every answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
    return listener
