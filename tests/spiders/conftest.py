import pytest

from tests.spiders.newsroom import Newsroom
from themecrawl.spiders.download import pace


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    """No worker processes and no proxy, unless a test asks for them."""
    monkeypatch.setenv("THEMECRAWL_WORKERS", "0")
    for name in ("http_proxy", "https_proxy", "all_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture
def site():
    with Newsroom() as server:
        yield server


@pytest.fixture
def other_site():
    with Newsroom() as server:
        yield server


@pytest.fixture
def waits(monkeypatch):
    """Puts the pace on a clock that only its own waiting moves, and collects those waits."""
    waited = []

    async def wait(seconds):
        waited.append(seconds)

    monkeypatch.setattr(pace, "sleep", wait)
    monkeypatch.setattr(pace, "monotonic", lambda: sum(waited))
    return waited
