"""Asks trafilatura about the pages that the model is unsure of."""

import warnings

import numpy as np

from themecrawl.ingest.extraction.body.outline import Flags, Outline
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.ranking import letters


def trafilatura_text(page: Page) -> str:
    # Its downloader, which we do not use, complains on import if there is no SOCKS support.
    with warnings.catch_warnings(action="ignore"):
        import trafilatura

    return trafilatura.extract(page.markup, include_comments=False, fast=True) or ""


def blocks_in(text: str, outline: Outline) -> Flags:
    """The blocks that another extractor's text is made of."""
    lines = [letters(line) for line in text.splitlines()]
    whole, exact = "".join(lines), set(lines)
    keys = map(letters, outline.texts)
    return np.array([key in exact if len(key) < 30 else key[:40] in whole or key[-40:] in whole for key in keys])
