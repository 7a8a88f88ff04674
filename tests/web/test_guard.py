import httpx
import pytest

import themecrawl
from themecrawl import ThemecrawlError
from themecrawl.web.guard import LARGEST_BODY, Admission

TOKEN = "a-token-for-this-test"
LINK = {"url": "https://news.example/a"}


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "::1"])
def test_loopback_needs_no_token(host):
    assert Admission.on(host).token is None


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "library.example"])
def test_any_other_address_gets_a_token(host):
    admission = Admission.on(host)
    assert len(admission.token) >= 32
    assert not admission.accepts("")
    assert not admission.answers_to("stranger.example")


def test_a_short_token_is_refused():
    with pytest.raises(ThemecrawlError, match="16"):
        Admission.on("127.0.0.1", token="secret")


def test_behind_a_proxy_every_route_asks_for_the_token(library):
    with (
        themecrawl.serve(library, port=0, allow_hosts=["library.example"]) as server,
        httpx.Client(base_url=server.url, headers={"Host": "library.example"}, trust_env=False) as client,
    ):
        for path in ("/", "/api/search?q=a", "/openapi.json", "/static/base.css", "/bookmarks/new?url=a.example"):
            assert client.get(path).status_code == 401
        for wrong in (f"Bearer {TOKEN}", "Bearer", "Basic !", "Basic a", b"Bearer \xff", b"Basic \xff"):
            assert client.get("/", headers={"Authorization": wrong}).status_code == 401
        assert client.get("/", headers={"Authorization": f"Bearer {server.token}"}).status_code == 200
        assert client.get("/", auth=("anybody", server.token)).status_code == 200


def test_strangers_are_refused(library):
    with themecrawl.serve(library, port=0) as server, httpx.Client(base_url=server.url, trust_env=False) as client:
        for host in ("stranger.example", "127.0.0.1.stranger.example", "192.0.2.7", "["):
            assert client.get("/", headers={"Host": host}).status_code == 403
        for headers in (
            {"Origin": "https://stranger.example"},
            {"Origin": "http://127.0.0.1:1"},
            {"Origin": "null"},
            {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"},
        ):
            assert client.post("/bookmarks", data=LINK, headers=headers).status_code == 403
        assert client.get("/", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "image"}).status_code == 403
        assert client.post("/api/add", content=iter([b"{}"])).status_code == 411
        assert client.post("/api/add", content=b" " * (LARGEST_BODY + 1)).status_code == 413

        visit = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
        dialog = client.get("/bookmarks/new", params=LINK, headers=visit)
        assert dialog.status_code == 200
        assert "default-src 'none'" in dialog.headers["content-security-policy"]
        assert library.count() == 0
        assert client.post("/bookmarks", data=LINK, headers={"Origin": server.url}).status_code == 303
        assert library.count() == 1


def test_a_port_in_use_is_explained(library):
    with themecrawl.serve(library, port=0) as server, pytest.raises(ThemecrawlError, match="--port"):
        themecrawl.serve(library, port=httpx.URL(server.url).port)
