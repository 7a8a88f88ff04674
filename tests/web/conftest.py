import httpx
import pytest

import themecrawl
from tests.demo_library import demo_library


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
