import tempfile
from pathlib import Path

import pytest

from tests.spiders.conftest import in_process, site  # noqa: F401
from tests.systems.wordpress import IS_INSTALLED, running_wordpress


@pytest.fixture(scope="session")
def wordpress():
    if not IS_INSTALLED:
        pytest.skip("no WordPress: install the Debian packages that .ci/run names")
    # pytest's own folders can be too deep for the path of a socket.
    with tempfile.TemporaryDirectory() as folder, running_wordpress(Path(folder)) as running:
        yield running
