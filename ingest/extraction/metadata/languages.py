"""The language that a page declares."""

import re
from itertools import chain, repeat

from themecrawl.ingest.extraction.dom import attribute
from themecrawl.ingest.extraction.metadata.declared import Declared
from themecrawl.ingest.extraction.metadata.ranking import Candidate
from themecrawl.ingest.extraction.page import Page

_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*(?=$|[,; ])", re.IGNORECASE)
_TWO_LETTERS = {
    "eng": "en",
    "deu": "de",
    "ger": "de",
    "fra": "fr",
    "fre": "fr",
    "spa": "es",
    "ita": "it",
    "por": "pt",
    "nld": "nl",
    "dut": "nl",
    "rus": "ru",
    "pol": "pl",
    "swe": "sv",
    "jpn": "ja",
    "zho": "zh",
    "jp": "ja",
}


def declared_locale(page: Page, declared: Declared) -> Candidate[str] | None:
    """A tag such as "de" or "en-gb", whose first two letters are the language."""
    root = [(attribute(page.dom, name), "html lang") for name in ("lang", "xml:lang")]
    tags = declared.tagged("content-language", "og:locale", "dc.language", "dcterms.language", "language")
    stated = declared.article.get("inLanguage")
    codes = declared.texts(stated.get("alternateName")) if isinstance(stated, dict) else []
    for text, source in chain(root, zip(codes, repeat("json-ld inLanguage")), declared.stated("inLanguage"), tags):
        if match := _LANGUAGE.match(text.strip().lower()):
            language = _TWO_LETTERS.get(match[1], match[1])
            if len(language) == 2:
                return Candidate(language + match[0][len(match[1]) :].replace("_", "-"), source)
    return None
