"""The words of a post. Titles are short and in any language, so nothing here needs to know which."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING
from urllib.parse import unquote

from themecrawl.classify.indexing.words import UNSPACED, VOWEL_SIGNS, is_unspaced, spelled_words
from themecrawl.ingest.addresses import site_of

if TYPE_CHECKING:
    from tldextract import TLDExtract

MAX_CHARACTERS = 400
"""Of a title or an address; notes and page texts are read up to `MAX_TEXT`."""
MAX_TEXT = 4000

_NOT_IN_KEY = re.compile(rf"[^\w+#{VOWEL_SIGNS}{UNSPACED}]|_|(?<![\w+])[+#]+|[+#]+(?=[^\W\d])")
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_ADDRESS_NOISE = frozenset({"www", "com", "org", "net", "html", "htm", "php", "aspx", "index"})


def title_words(title: str) -> list[str]:
    """As written."""
    return spelled_words(title[:MAX_CHARACTERS], with_symbols=True)


def folded_words(text: str, limit: int = MAX_CHARACTERS) -> list[str]:
    return spelled_words(text[:limit].casefold(), with_symbols=True)


def run_together(phrase: list[str]) -> str:
    """Neighbouring words as one. Overlapping pairs of characters give the text that they were cut from."""
    if not all(map(is_unspaced, phrase)) or not phrase:
        return "".join(phrase)
    return phrase[0] + "".join(word.removeprefix(before[-1]) for before, word in pairwise(phrase))


@cache
def filler_words() -> frozenset[str]:
    """The articles, prepositions and the like of the larger European languages."""
    from stopwordsiso import stopwords

    return frozenset(word for word in stopwords(["en", "de", "fr", "es", "it", "pt", "nl"]) if len(word) <= 5)


def name_parts(name: str) -> list[str]:
    """The words of a tag or a folder's name, which may be run together as in "machineLearning"."""
    return folded_words(_CAMEL_CASE.sub(" ", name[:MAX_CHARACTERS]))


@lru_cache(maxsize=16)
def address_words(url: str) -> list[str]:
    """Those of the host and the path; none of a bookmarklet's code."""
    site = site_of(url)
    if not site:
        return []
    path = url.partition("://")[2].partition("/")[2]
    found = folded_words(f"{site} {unquote(path[:MAX_CHARACTERS])}")
    return [word for word in found if word not in _ADDRESS_NOISE and not word.isdigit() and len(word) < 30]


def places(url: str) -> list[str]:
    """Ever narrower parts of the web that an address lies in: its domain, its site, and the site's section."""
    site = site_of(url)
    if not site:
        return []
    section = re.split("[/?#]", url.partition("://")[2].partition("/")[2], maxsplit=1)[0]
    return [domain_of(site), site, f"{site}/{section[:60].lower()}"]


@lru_cache(maxsize=2**12)
def domain_of(site: str) -> str:
    """The registered domain, such as taz.de for blog.taz.de. A site below no public suffix is its own."""
    if site.count(".") < 2:  # Most are, and loading the list takes longer than a suggestion.
        return site
    return _public_suffixes()(site).top_domain_under_public_suffix or site


@cache
def _public_suffixes() -> "TLDExtract":
    """The list that comes with tldextract. Nothing is downloaded, and no cache is written."""
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=())


@lru_cache(maxsize=2**14)
def root(word: str) -> str:
    """A word without its likely ending."""
    return (word.removesuffix("s") if len(word) > 3 else word)[:7]


def tag_key(tag: str) -> str:
    """Equal for spellings of one tag, such as "Open Source" and "open-source". C, C# and C++ stay apart."""
    return _NOT_IN_KEY.sub("", unicodedata.normalize("NFKC", tag).casefold()) or tag
