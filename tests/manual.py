"""Reads the examples out of the manual, so that tests can run them."""

import re
import shlex
from pathlib import Path

ROOT = Path(__file__).parent.parent


def blocks(page, language):
    """The text of each code block in one language, such as `blocks("docs/plugins.md", "python")`."""
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.MULTILINE | re.DOTALL)


def commands(page):
    """The arguments of each themecrawl command in the page's `sh` blocks."""
    lines = "".join(blocks(page, "sh")).replace("\\\n", " ").splitlines()
    return [shlex.split(line, comments=True)[1:] for line in lines if line.startswith("themecrawl ")]
