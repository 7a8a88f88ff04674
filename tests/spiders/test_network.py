"""Every address fetched here belongs to one of the test's own servers, so a broken guard reaches nothing else."""

import gzip
import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import themecrawl
from tests.spiders.newsroom import Newsroom, crawl, listing, path_of, redirect, story
from themecrawl import CrawlFailed, ThemeSource, Wrapper
from themecrawl.spiders.download import guard, handler
from themecrawl.spiders.fetching import Failure, fetch_page, fetch_pages

PUBLIC, PRIVATE = "127.0.0.2", "127.0.0.1"


@pytest.fixture
def names(monkeypatch):
    """The only names that resolve. A list gives its addresses in turn. 127.0.0.2 plays the public internet."""
    table = {"news.test": [PUBLIC], "intranet.test": [PRIVATE], PRIVATE: [PRIVATE], PUBLIC: [PUBLIC]}
    is_private = guard.is_private

    def resolve(host, port, *_, **__):
        if host not in table:
            raise socket.gaierror(socket.EAI_NONAME, "unknown")
        address = table[host].pop(0) if len(table[host]) > 1 else table[host][0]
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port or 0))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(handler, "LOOKUP_SECONDS", 0)
    monkeypatch.setattr(guard, "is_private", lambda address: address != PUBLIC and is_private(address))
    return table


@pytest.fixture
def public(site, names):
    """A public site on the same port as the private `site`."""
    try:
        server = Newsroom(PUBLIC, site.server_port)
    except OSError:
        pytest.skip(f"this system has no loopback address {PUBLIC}")
    with server:
        server.url = f"http://news.test:{server.server_port}"
        yield server


@pytest.mark.parametrize(
    "address",
    [
        "127.0.0.1",
        "10.1.2.3",
        "172.16.0.1",
        "192.168.1.1",
        "169.254.1.1",
        "100.64.0.1",
        "0.0.0.0",
        "224.0.0.1",
        "240.0.0.1",
        "::",
        "::1",
        "fe80::1%eth0",
        "fd00::1",
        "fec0::1",
        "ff02::1",
        "::ffff:10.0.0.1",
        "::10.0.0.1",
        "::ffff:0:a00:1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
    ],
)
def test_these_are_private(address):
    assert guard.is_private(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2a00:1450::1", "::ffff:93.184.216.34", "64:ff9b::5db8:d822"])
def test_these_are_public(address):
    assert not guard.is_private(address)


@pytest.mark.parametrize("host", ["intranet.test", PRIVATE, f"[::ffff:{PRIVATE}]"])
def test_a_public_redirect_never_reaches_a_private_address(public, site, host):
    public.pages["/a"] = redirect(f"http://{host}:{site.server_port}/secret")
    with pytest.raises(Failure, match="private address"):
        fetch_page(f"{public.url}/a", delay=0)
    assert not site.visits


def test_nor_do_its_links_or_the_redirects_of_its_rule_files(library, public, site):
    secret = f"http://intranet.test:{site.server_port}"
    public.theme("Energy", range(3))
    entries = [secret + path_of(9), *(public.url + path_of(n) for n in range(3))]
    public.pages["/feed"] = "<rss><channel><title>Energy</title>{}</channel></rss>".format(
        "".join(f"<item><link>{url}</link></item>" for url in entries)
    )
    public.pages["/.well-known/tdmrep.json"] = redirect(f"{secret}/secret")
    report = crawl(library, f"{public.url}/feed")
    assert (report.stored, report.refused) == (3, {"private address": 1})
    public.pages["/robots.txt"] = redirect(f"{secret}/secret")
    with pytest.raises(CrawlFailed, match="private address"):
        crawl(library, f"{public.url}/feed")
    assert not site.visits


@pytest.mark.parametrize("honest_answers", [1, 2])
def test_a_name_that_turns_private_is_not_followed(public, site, names, honest_answers):
    names["news.test"] = [PUBLIC] * honest_answers + [PRIVATE]
    public.pages["/robots.txt"] = (200, {"Connection": "close"}, "")
    with pytest.raises(Failure, match="private address"):
        fetch_page(f"{public.url}/a", delay=0)
    assert not site.visits


def test_the_themes_of_a_public_index_do_not_count_as_typed(library, public, site, names):
    def turn_private(_):
        names["news.test"] = [PRIVATE]
        links = "".join(f'<li><a href="/topics/{n}">{n}</a></li>' for n in ("Gas", "Oil", "Wind"))
        return 200, closing, f"<main><ul>{links}"

    # A connection that stayed open would still lead to the public site, and no name would be looked up.
    closing = {"Connection": "close"}
    public.pages["/robots.txt"] = public.pages["/.well-known/tdmrep.json"] = (404, closing, "")
    public.pages["/topics/"] = turn_private
    with pytest.raises(CrawlFailed, match="private address"):
        crawl(library, site=f"{public.url}/topics/", match="*")
    assert not site.visits


def test_a_host_with_an_umlaut_keeps_its_delay_and_its_plugin(library, site, names, waits):
    class Muenchen(Wrapper):
        domains = ("münchen.test",)
        theme = "substring(//h1, 1, 2)"

    names["xn--mnchen-3ya.test"] = [PRIVATE]
    theme = ThemeSource(site.theme("Energy", range(3)).replace(PRIVATE, "münchen.test"), delay=0)
    report = themecrawl.crawl(library, theme, plugins=[Muenchen])
    assert (report.stored, [theme.label for theme in report.themes]) == (3, ["En"])
    assert waits == []


def test_a_public_site_is_asked_for_its_rules_once(library, public):
    crawl(library, public.theme("Energy", range(3)))
    assert [path for path in public.asked() if "/news/" not in path] == [
        "/robots.txt",
        "/.well-known/tdmrep.json",
        "/theme/energy/",
    ]


def test_trust_ends_at_the_first_public_hop(public, site):
    site.pages["/out"], public.pages["/back"] = redirect(f"{public.url}/back"), redirect(f"{site.url}/secret")
    with pytest.raises(Failure, match="private address"):
        fetch_page(f"{site.url}/out", delay=0)
    assert site.asked() == ["/robots.txt", "/out"]


def test_a_typed_address_may_be_local_unless_that_is_switched_off(site, names):
    site.pages["/a"], url = "a", f"http://intranet.test:{site.server_port}/a"
    [refused] = fetch_pages([url], allow_private=False)
    assert (refused.reason, site.visits) == ("private address", [])
    assert fetch_page(url, delay=0).body == b"a"


def test_a_proxy_carries_public_requests_only(library, public, site):
    site.pages[f"{public.url}/t/"] = listing("Energy", map(path_of, range(3)))
    site.pages |= {public.url + path_of(n): story(n) for n in range(2)}
    site.pages[public.url + path_of(2)] = redirect(f"http://intranet.test:{site.server_port}/secret")
    report = crawl(library, f"{public.url}/t/", settings={"PROXY": site.url})
    assert (report.stored, report.refused) == (2, {"private address": 1})
    assert all(path.startswith(public.url) for path in site.asked())


def test_only_http_and_https_are_fetched(site, tmp_path):
    (file := tmp_path / "notes.txt").write_text("mine")
    site.pages["/a"] = redirect(file.as_uri())
    assert [page.reason for page in fetch_pages([file.as_uri(), f"{site.url}/a"], delay=0)] == [
        "not a web address",
        "HTTP 302",
    ]


def test_sizes_and_redirects_are_capped(site):
    large = bytes(17 * 2**20)
    site.pages |= {
        "/declared": (200, {"Content-Length": 2**40}, ""),
        "/undeclared": (200, {"Content-Length": None, "Connection": "close"}, large),
        "/packed": (200, {"Content-Encoding": "gzip"}, gzip.compress(large, 1)),
        "/loop": redirect("/loop"),
        "/garbled": (200, {"Content-Encoding": "gzip"}, "plain"),
        "/malformed": redirect("http://[/"),
    }
    reasons = [page.reason for page in fetch_pages([site.url + path for path in site.pages], delay=0)]
    assert reasons == [*["too large"] * 3, "too many redirects", "garbled compression", "malformed address"]


def test_compressed_pages_are_unpacked(site):
    site.pages["/a"] = (200, {"Content-Encoding": "gzip"}, gzip.compress(b"text"))
    assert fetch_page(f"{site.url}/a", delay=0).body == b"text"


def test_a_page_packed_twice_is_not_called_too_large(site):
    site.pages["/a"] = 200, {"Content-Encoding": "gzip, gzip"}, gzip.compress(gzip.compress(b"a"))
    with pytest.raises(Failure, match="garbled compression"):
        fetch_page(f"{site.url}/a", delay=0)


def test_certificates_are_checked(tmp_path, monkeypatch):
    certificates = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    certificates.load_cert_chain(self_signed(file := tmp_path / "own.pem"))
    with Newsroom(certificates=certificates) as secure:
        secure.pages["/a"] = "a"
        with pytest.raises(Failure, match="invalid certificate"):
            fetch_page(f"{secure.url}/a", delay=0)
        monkeypatch.setenv("SSL_CERT_FILE", str(file))
        assert fetch_page(f"{secure.url}/a", delay=0).body == b"a"


def self_signed(file):
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.now(UTC),
    )
    draft = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    host = x509.SubjectAlternativeName([x509.IPAddress(ip_address(PRIVATE))])
    pem, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    certificate = draft.add_extension(host, critical=False).sign(key, hashes.SHA256())
    file.write_bytes(key.private_bytes(pem, form, serialization.NoEncryption()) + certificate.public_bytes(pem))
    return file
