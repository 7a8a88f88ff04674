"""The demo's library, made once for all the tests that need a crawled and trained one."""

import shutil
from functools import cache
from tempfile import TemporaryDirectory

import themecrawl
from themecrawl import Library


@cache
def first_run():
    """The folder, which nobody may change, and what the demo returned."""
    folder = TemporaryDirectory()
    with Library(folder.name) as library:
        return folder, themecrawl.run_demo(library)


def demo_library(path):
    """A copy of one's own."""
    shutil.copytree(first_run()[0].name, path, dirs_exist_ok=True)
    return Library(path)
