import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

import themecrawl
from tests.demo_library import demo_library

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]

expect.set_options(timeout=30_000)


@pytest.fixture
def demo(tmp_path):
    with demo_library(tmp_path / "demo") as library:
        yield library


@pytest.fixture
def server(demo):
    with themecrawl.serve(demo, port=0) as running:
        yield running


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, trust_env=False, follow_redirects=True, timeout=60, verify=False) as opened:
        yield opened


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no Chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=[*QUIET, "--disable-gpu", "--no-first-run"])


@pytest.fixture
def page(browser, server):
    """Fails the test on any script error, or anything that the content security policy had to block."""
    complaints = []
    with browser.new_context(base_url=server.url) as context:
        context.on("weberror", lambda error: complaints.append(error.error))
        context.on("console", lambda line: "Content Security Policy" in line.text and complaints.append(line.text))
        yield context.new_page()
    assert not complaints
