"""The browser has the crawler's manners, and a bad page costs only itself."""

import select
import socket
from dataclasses import replace

import pytest

from benchmarks.portal import Portal, links, markup
from tests.spiders.scripted.reading import needs_chromium
from themecrawl.spiders.crawl.plan import Access
from themecrawl.spiders.download.browser.chromium import Browser
from themecrawl.spiders.download.failures import Failure
from themecrawl.spiders.running import run_with_fetcher

pytestmark = needs_chromium


@pytest.fixture
def portal():
    with Portal(links) as server:
        yield server


def rendered(portal, *markups, local=True, cookies=None, **limits):
    """Each page's markup after its scripts, or its failure, from one browser."""

    async def job(fetcher):
        results = []
        async with Browser(fetcher, **limits) as browser:
            for text in markups:
                portal.fixed["/page"] = markup(text)
                download = await fetcher.fetch(f"{portal.url}/page", local=True)
                try:
                    results.append((await browser.render(replace(download, local=local))).body.decode())
                except Failure as failure:
                    results.append(failure)
        return results

    return run_with_fetcher(Access(0, cookies=cookies), job)


def showing(path):
    return f"<p id=t></p><script>fetch('{path}').then(r => r.text()).then(x => t.textContent = x)</script>"


def test_a_page_is_rendered_without_a_second_request_for_it(portal):
    portal.fixed |= {"/moved": (302, {"Location": "/text"}, ""), "/text": markup("Łódź <3")}
    [page] = rendered(portal, '<meta charset="latin-1">' + showing("/moved"))
    assert '<p id="t">Łódź &#60;3</p>' in page
    assert portal.log == ["/robots.txt", "/page", "/moved", "/text"]
    assert len(portal.agents) == 1


def test_a_redirect_passes_robots_txt(portal):
    portal.fixed |= {
        "/robots.txt": (200, {}, "User-agent: *\nDisallow: /text"),
        "/moved": (302, {"Location": "/text"}, ""),
    }
    rendered(portal, showing("/moved"))
    assert portal.log[-1] == "/moved"


def test_a_public_page_reaches_no_private_address(portal):
    with Portal(links) as private:
        rendered(portal, showing(f"{private.url}/text") + f'<script src="{private.url}/a.js"></script>', local=False)
    assert private.log == []


def test_only_scripts_styles_and_data_are_loaded_and_chromium_connects_nowhere(portal):
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(type=socket.SOCK_DGRAM) as udp:
        udp.bind(("127.0.0.1", 0))
        there = f"127.0.0.1:{tcp.getsockname()[1]}"
        ice = f"{{iceServers: [{{urls: 'stun:127.0.0.1:{udp.getsockname()[1]}'}}]}}"
        attempts = (
            f"new WebSocket('ws://{there}/')",
            f"new Worker(URL.createObjectURL(new Blob([`new WebSocket('ws://{there}/')`])))",
            f"new WebTransport('https://127.0.0.1:{udp.getsockname()[1]}/')",
            f"const c = new frames[0].RTCPeerConnection({ice}); c.createDataChannel('x'); c.setLocalDescription()",
            "navigator.serviceWorker.register('/worker.js')",
            "navigator.sendBeacon('/beacon')",
            "new EventSource('/events')",
            "open('/popup')",
            "fetch('/api/consent', {method: 'POST'})",
            "fetch('/thing', {method: 'DELETE'})",
            "setTimeout(() => location = '/elsewhere', 100)",
        )
        [page] = rendered(
            portal,
            f'<link rel=preconnect href="http://{there}"><link rel=prefetch href="/next">'
            '<link rel=stylesheet href="/a.css">'
            '<script type=speculationrules>{"prefetch": [{"urls": ["/ahead"]}]}</script><iframe></iframe>'
            "<style>@font-face{font-family:f;src:url(/f.woff2)} p{font-family:f;background:url(/b.png)}</style>"
            '<p>Text</p><img src="/i.png"><video src="/v.mp4" autoplay></video><iframe src="/frame"></iframe>'
            + "".join(f"<script>{attempt}</script>" for attempt in attempts),
        )
        assert select.select([tcp, udp], [], [], 0)[0] == []
    assert "<p>Text</p>" in page
    assert portal.log == ["/robots.txt", "/page", "/a.css"]


def test_the_users_cookies_go_to_the_pages_own_site_only(tmp_path):
    cookies = tmp_path / "cookies.txt"
    cookies.write_text("127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\tsecret\n")

    def echo(asked):
        return markup(f"[{asked.values['cookie']}]")

    with Portal(echo) as own, Portal(echo) as other:
        pages = rendered(own, *(showing(f"{site.url}/api/more?tag=harbour") for site in (own, other)), cookies=cookies)
    assert ">[session=secret]<" in pages[0]
    assert ">[]<" in pages[1]


def test_a_page_that_polls_is_cut_off(portal):
    rendered(portal, "<script>let n = 0; (async () => { for (;;) await fetch(`/poll?n=${n++}`) })()</script>")
    assert len(portal.log) < 50


def test_nothing_is_kept_from_one_page_to_the_next(portal):
    pages = rendered(
        portal,
        "<script>document.cookie = 'a=1'; localStorage.a = 1</script>",
        "<p id=t></p><script>t.textContent = `[${document.cookie}${localStorage.length}]`</script>",
    )
    assert ">[0]<" in pages[1]


def test_a_page_that_hangs_costs_only_itself(portal):
    hung, after = rendered(portal, "<script>for (;;);</script>", "<p>Fine</p>", patience=4)
    assert "hangs" in hung.reason
    assert "<p>Fine</p>" in after


def test_a_page_that_eats_memory_costs_only_itself(portal):
    greedy = """<script>const all = [];
        (function eat() { all.push(new Uint8Array(5e7).fill(1));
        all.length < 20 && setTimeout(eat, 100) })()</script>"""
    crashed, after = rendered(portal, greedy, "<p>Fine</p>", max_memory=400_000_000)
    assert "crashed" in crashed.reason
    assert "<p>Fine</p>" in after


def test_a_page_on_this_machine_loads_nothing_from_elsewhere(portal, monkeypatch):
    looked_up = []
    resolve = socket.getaddrinfo

    def resolve_to_loopback(host, *arguments, **options):
        looked_up.append(host)
        return resolve("127.0.0.1", *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_to_loopback)
    elsewhere = portal.url.replace("127.0.0.1", "scripts.test")
    [page] = rendered(portal, f'<script src="{elsewhere}/a.js"></script><script>document.write("r" + "an")</script>')
    assert ("ran" in page, "scripts.test" in looked_up) == (True, False)
