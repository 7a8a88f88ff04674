"""The words of a post. Titles are short and in any language, so nothing here needs to know which."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise
from urllib.parse import unquote

from themecrawl.ingest.addresses import site_of

MAX_CHARACTERS = 400
"""Of a title or an address; notes and page texts are read up to `MAX_TEXT`."""
MAX_TEXT = 4000

_UNSPACED = "\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff"
_VOWEL_SIGNS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0981-\u0dff"
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[{_VOWEL_SIGNS}])+(?:\+\+|#(?!\w))?)")
_NOT_IN_KEY = re.compile(rf"[^\w+#{_VOWEL_SIGNS}{_UNSPACED}]|_|(?<![\w+])[+#]+|[+#]+(?=[^\W\d])")
_ALL_UNSPACED = re.compile(f"[{_UNSPACED}]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z][a-z])")
_ADDRESS_NOISE = frozenset({"www", "com", "org", "net", "html", "htm", "php", "aspx", "index"})


def spelled_words(text: str, limit: int = MAX_CHARACTERS) -> list[str]:
    """The words as written. A script without spaces gives its overlapping pairs of characters."""
    found = []
    for run, word in _WORD.findall(unicodedata.normalize("NFKC", text[:limit])):
        found += [word] if word else [run[start : start + 2] for start in range(max(1, len(run) - 1))]
    return found


def words(text: str, limit: int = MAX_CHARACTERS) -> list[str]:
    return spelled_words(text[:limit].casefold(), limit)


def run_together(phrase: list[str]) -> str:
    """Neighbouring words as one. Overlapping pairs of characters give the text that they were cut from."""
    whole = "".join(phrase)
    if not is_unspaced(whole):
        return whole
    return phrase[0] + "".join(word.removeprefix(before[-1]) for before, word in pairwise(phrase))


def is_unspaced(text: str) -> bool:
    return not text.isascii() and bool(_ALL_UNSPACED.fullmatch(text))


@cache
def filler_words() -> frozenset[str]:
    """The articles, prepositions and the like of the larger European languages."""
    from stopwordsiso import stopwords

    return frozenset(word for word in stopwords(["en", "de", "fr", "es", "it", "pt", "nl"]) if len(word) <= 5)


def name_parts(name: str) -> list[str]:
    """The words of a tag or a folder's name, which may be run together as in "machineLearning"."""
    return words(_HUMP.sub(" ", name))


@lru_cache(maxsize=16)
def address_words(url: str) -> list[str]:
    """Those of the host and the path; none of a bookmarklet's code."""
    if not (site := site_of(url)):
        return []
    path = url.partition("://")[2].partition("/")[2]
    found = words(f"{site} {unquote(path[:MAX_CHARACTERS])}")
    return [word for word in found if word not in _ADDRESS_NOISE and not word.isdigit() and len(word) < 30]


def places(url: str) -> list[str]:
    """Ever narrower parts of the web that an address lies in: its domain, its site, and the site's section."""
    if not (site := site_of(url)):
        return []
    section = re.split("[/?#]", url.partition("://")[2].partition("/")[2], maxsplit=1)[0]
    names = site.split(".")
    is_below_suffix = len(names) > 2 and len(names[-1]) == 2 and len(names[-2]) <= 3  # as in bbc.co.uk
    return [".".join(names[-3 if is_below_suffix else -2 :]), site, f"{site}/{section[:60].lower()}"]


@lru_cache(maxsize=2**14)
def root(word: str) -> str:
    """A word without its likely ending."""
    return (word.removesuffix("s") if len(word) > 3 else word)[:7]


def tag_key(tag: str) -> str:
    """Equal for spellings of one tag, such as "Open Source" and "open-source". C, C# and C++ stay apart."""
    return _NOT_IN_KEY.sub("", unicodedata.normalize("NFKC", tag).casefold()) or tag
