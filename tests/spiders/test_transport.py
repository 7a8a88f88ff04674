"""What a browser reaches, we reach, and otherwise we name the cause. Every server here is the test's own."""

import asyncio
import gzip
import socket
import socketserver
import ssl
import threading
import zlib
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import brotli
import certifi
import pytest
import zstandard
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.spiders.newsroom import Newsroom, story
from themecrawl.spiders.crawl.plan import Access
from themecrawl.spiders.download import pace, transfer
from themecrawl.spiders.download.failures import BREAKS_OFF, Failure
from themecrawl.spiders.running import run_with_fetcher

PAGE = story(1).encode()
PACKERS = [
    ("gzip", gzip.compress),
    ("gzip", lambda body: gzip.compress(body[:99]) + gzip.compress(body[99:])),
    ("deflate", zlib.compress),
    ("deflate", lambda body: zlib.compress(body)[2:-4]),
    ("br", brotli.compress),
    ("zstd", zstandard.compress),
]


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    monkeypatch.setattr(pace, "_LONGEST_BACKOFF", 0)


def fetch(url, settings=None, **options):
    access = Access(0, settings=settings or {})
    return run_with_fetcher(access, lambda fetcher: fetcher.fetch(url, local=True, **options)).page.body


@contextmanager
def serving(talk):
    """A bare TCP server, and its address. `talk` gets the connection's reader and writer."""

    class Handler(socketserver.StreamRequestHandler):
        def handle(self):
            talk(self.rfile, self.wfile)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def answering(raw, heard=None, robots=b"HTTP/1.1 404 No\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"):
    def talk(reader, writer):
        head = b"".join(iter(lambda: reader.readline().replace(b"\r\n", b"\n").lstrip(b"\n"), b""))
        size = head.partition(b"Content-Length: ")[2].partition(b"\n")[0]
        if heard is not None:
            heard.append(head + reader.read(int(size or 0)))
        writer.write(robots if robots and b"/robots.txt" in head else raw)

    return talk


@pytest.mark.parametrize(
    "rest",
    [
        b"".join(b"X-%d: a\r\n" % n for n in range(500)) + b"Content-Length: 4\r\n\r\ntext",
        b"Content-Length: 4\r\n\r\ntext<!-- cached -->",
        b"Content-Length: 4\r\nContent-Length: 4\r\n\r\ntext",
        b"Content-Length: 2\r\nTransfer-Encoding: chunked\r\n\r\n4\r\ntext\r\n0\r\n\r\n",
        b"A bad: name\r\n\r\ntext",
    ],
    ids=["many headers", "bytes after the end", "two lengths", "length and chunks", "sloppy lines"],
)
def test_a_sloppy_answer_is_read(rest):
    with serving(answering(b"HTTP/1.1 200 OK\r\n" + rest)) as host:
        assert fetch(f"http://{host}/a") == b"text"


@pytest.mark.parametrize("rest", [b"Content-Length: 9\r\n\r\ntext", b"Transfer-Encoding: chunked\r\n\r\n4\r\ntext\r\n"])
def test_a_body_that_is_closed_early_is_tried_again_and_never_taken(rest):
    heard = []
    with serving(answering(b"HTTP/1.1 200 OK\r\n" + rest, heard)) as host, pytest.raises(Failure, match=BREAKS_OFF):
        fetch(f"http://{host}/a")
    assert sum(b"GET /a" in request for request in heard) == 3


@pytest.mark.parametrize(("encoding", "pack"), PACKERS)
def test_a_packed_body_must_end_and_stay_within_the_limit(site, encoding, pack):
    headers = {"Content-Encoding": encoding}
    site.pages["/a"] = [(200, headers, pack(PAGE)[:-5]), (200, headers, pack(PAGE))]
    assert (fetch(f"{site.url}/a"), len(site.asked("/a"))) == (PAGE, 2)
    site.pages["/large"] = (200, headers, pack(bytes(10**5)))
    with pytest.raises(Failure, match="too large"):
        fetch(f"{site.url}/large", {"DOWNLOAD_MAXSIZE": 10**4})


def test_a_method_and_a_body_are_sent():
    heard = []
    with serving(answering(b"HTTP/1.1 200 OK\r\n\r\ntext", heard)) as host:
        fetch(f"http://{host}/a", method="POST", body=b"a\0b", headers={"X-Page": "2"})
    assert heard[-1].startswith(b"POST /a ")
    assert heard[-1].endswith(b"a\0b")
    assert b"X-Page: 2\n" in heard[-1]


def test_a_loop_that_cannot_watch_sockets_gets_help(site, monkeypatch):
    class AnotherLoop(asyncio.SelectorEventLoop):
        """The running loop is no instance of this, as on Windows."""

    monkeypatch.setattr(transfer.asyncio, "SelectorEventLoop", AnotherLoop)
    site.pages["/a"] = "text"
    assert fetch(f"{site.url}/a") == b"text"


@pytest.mark.parametrize("variable", ["http_proxy", "ALL_PROXY"])
@pytest.mark.parametrize("form", ["{}", "http://me:p%40ss@{}"])
def test_the_environment_s_proxy_is_used(site, monkeypatch, variable, form):
    heard = []
    monkeypatch.setenv("no_proxy", "")
    with serving(answering(b"HTTP/1.1 200 OK\r\n\r\nproxied", heard)) as proxy:
        monkeypatch.setenv(variable, form.format(proxy))
        assert (fetch(f"{site.url}/a"), site.visits) == (b"proxied", [])
    assert (b"Proxy-Authorization: Basic bWU6cEBzcw==" in heard[-1]) == ("@" in form)


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_a_proxy_that_asks_for_a_login_is_named(site, scheme):
    refusal = b"HTTP/1.1 407 Login\r\nContent-Length: 0\r\n\r\n"
    with serving(answering(refusal, robots=None)) as proxy, pytest.raises(Failure, match="proxy asks for a login"):
        fetch(f"{scheme}://127.0.0.1:{site.server_port}/a", {"PROXY": proxy})


def test_a_proxy_that_is_down_is_named(site):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(Failure, match="no connection to the proxy"):
            fetch(f"{site.url}/a", {"PROXY": f"127.0.0.1:{deaf.getsockname()[1]}"})


def test_a_socks_proxy_is_spoken_to_in_socks(site):
    def talk(reader, writer):
        reader.read(reader.read(2)[1])
        writer.write(b"\5\0")
        assert reader.read(10) == b"\5\1\0\1\x7f\0\0\1" + site.server_port.to_bytes(2)
        writer.write(b"\5\0\0\1" + bytes(6))
        answering(b"HTTP/1.1 200 OK\r\n\r\nby socks")(reader, writer)

    with serving(talk) as proxy:
        assert fetch(f"{site.url}/a", {"PROXY": f"socks5://{proxy}"}) == b"by socks"


@pytest.fixture(scope="module")
def chain(tmp_path_factory):
    """A folder with an authority's certificate, an intermediate one, and a server's with its key."""
    folder = tmp_path_factory.mktemp("certificates")
    now = datetime.now(UTC)
    pem = serialization.Encoding.PEM
    signer = None
    for role in ("root", "intermediate", "server"):
        key = rsa.generate_private_key(65537, 2048)
        name = x509.Name.from_rfc4514_string(f"CN={role}")
        issuer, issuer_key = signer or (name, key)
        draft = x509.CertificateBuilder(issuer, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
        draft = draft.add_extension(x509.BasicConstraints(role != "server", None), critical=True)
        draft = draft.add_extension(x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False)
        (folder / role).write_bytes(draft.sign(issuer_key, hashes.SHA256()).public_bytes(pem))
        signer = name, key
    (folder / "key").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    (folder / "whole").write_bytes((folder / "server").read_bytes() + (folder / "intermediate").read_bytes())
    return folder


def secure_site(chain, sent, cipher=None):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(chain / sent, chain / "key")
    if cipher:
        context.maximum_version = ssl.TLSVersion.TLSv1_2
        context.set_ciphers(cipher)
    site = Newsroom(certificates=context)
    site.pages["/a"] = "text"
    return site


@pytest.mark.parametrize("cipher", ["AES128-GCM-SHA256", "ECDHE-RSA-AES128-SHA"])
def test_the_older_ciphers_that_browsers_offer_are_offered(chain, monkeypatch, cipher):
    monkeypatch.setenv("SSL_CERT_FILE", str(chain / "root"))
    with secure_site(chain, "whole", cipher) as site:
        assert fetch(f"{site.url}/a") == b"text"


def test_mozilla_s_authorities_count_where_the_system_has_none(chain, monkeypatch, tmp_path):
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    monkeypatch.setattr(certifi, "where", lambda: str(chain / "root"))
    with secure_site(chain, "whole") as site:
        assert fetch(f"{site.url}/a") == b"text"


def test_a_missing_intermediate_certificate_is_named(chain, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(chain / "root"))
    with secure_site(chain, "server") as site:
        with pytest.raises(Failure, match="leaves out an intermediate"):
            fetch(f"{site.url}/a")
        monkeypatch.setenv("SSL_CERT_FILE", str(chain / "intermediate"))
        assert fetch(f"{site.url}/a") == b"text"
