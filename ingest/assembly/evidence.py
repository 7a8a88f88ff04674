"""How well an article fits the teaser and the address that led to it."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from themecrawl.ingest.library.packing import digest
from themecrawl.ingest.records import Article

_WORD = re.compile(r"[^\W\d_]{3,}")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+")
_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0903\u093a-\u094f\u3099\u309a]")
"""Accents, and the vowel signs of Hebrew, Arabic and Devanagari, which would cut a word into pieces."""

LONGEST_NOTICE = 1500
"""Characters. Walls and notices are shorter, and seven in eight stories are longer."""
TEXT_READ = 6000
"""Characters. A story has named its subject by then."""

_STEM = 6
"""Words that begin with the same letters count as one, however they are inflected."""
_FEWEST_TERMS = 3
"""Fewer, as in a kicker or "Read more", can speak for a page but not against it."""
_SAME_SUBJECT = 0.25
"""The share of a first page's words that a later page is expected to take up."""


@dataclass(frozen=True, slots=True)
class Evidence:
    fit: float | None
    """The share of the promised words that the page has. None if teaser and address promise too little to tell."""
    headline_fit: float
    """The share of the promised words that the headline alone has."""
    echo: float | None
    """The share of the headline's words that the text takes up. None if the headline says too little to tell.

    A wall that keeps the story's headline has none.
    """
    body_digest: str
    """Pages without paragraphs, such as videos, each have their own."""


def weigh(article: Article, url: str, teaser: str | None) -> Evidence:
    body = "\n".join(article.paragraphs)
    path = unquote(urlsplit(url).path)
    headline = _plain(article.title)
    text = _plain(body[:TEXT_READ])
    # A notice may quote the address or the headline that was asked for.
    page = f"{headline} {_plain(article.summary)} {text}".replace(_plain(path), " ")
    echo = _telling_share(_terms(article.title), text.replace(headline, " ") if headline else text)

    promised = _terms(teaser or "")
    spelled = _terms(max(path.split("/"), key=len).rsplit(".", 1)[0])
    fits = [_telling_share(promised, page)]
    slug_fit = _telling_share(spelled, page)
    is_transliterated = path.isascii() and not _is_latin(headline)
    if len(spelled) > 1 and (not is_transliterated or (slug_fit or 0) > 0.5):
        fits.append(slug_fit)
    headline_fit = max(_share(promised, headline), _share(spelled, headline) if len(spelled) > 1 else 0)
    if teaser and _plain(teaser) == headline:
        headline_fit = 1.0
        fits.append(1.0)
    fit = max((share for share in fits if share is not None), default=None)
    return Evidence(fit, headline_fit, echo, digest(body or url))


def continues(first: Article, later: Article) -> bool:
    """Whether a page may be a later one of an article, and not a wall or a notice.

    It may have a heading of its own. Then it still has the article's day, its address, a story's length or its subject.
    """
    subject = _terms(first.title)
    later_text = later.text[:TEXT_READ]
    if not later.title or not subject or _share(subject, _plain(f"{later.title} {later_text}")) >= _SAME_SUBJECT:
        return True
    if first.day and later.day:
        return first.day == later.day
    if first.canonical_url and later.canonical_url and _names_same_story(first.canonical_url, later.canonical_url):
        return True
    return len(later_text) > LONGEST_NOTICE or _share(_terms(later_text), _plain(first.text)) >= _SAME_SUBJECT


def _names_same_story(first_url: str, later_url: str) -> bool:
    """A later page's address is the first page's, with a number added before or after any file ending."""
    return later_url.startswith(re.sub(r"(?:\.\w{3,5}|/)$", "", first_url))


def _is_latin(text: str) -> bool:
    letters = list(filter(str.isalpha, text))
    return 2 * sum(map(str.isascii, letters)) >= len(letters)


def _plain(text: str) -> str:
    """In lower case, and without accents in either of their spellings."""
    lower = text.casefold()
    if not lower.isascii():
        lower = _MARKS.sub("", unicodedata.normalize("NFKD", lower))
    return lower.replace("ae", "a").replace("oe", "o").replace("ue", "u")


def _terms(text: str) -> set[str]:
    """The beginnings of words, and pairs of characters in scripts without spaces. Short words count only if alone."""
    plain = _plain(text)
    pairs = {run[start : start + 2] for run in _UNSPACED.findall(plain) for start in range(len(run) - 1)}
    words = {word[:_STEM] for word in _WORD.findall(_UNSPACED.sub(" ", plain))}
    long_words = {word for word in words if len(word) > 3}
    return pairs | (long_words if len(long_words) > 1 else words)


def _share(terms: set[str], text: str) -> float:
    return sum(term in text for term in terms) / len(terms) if terms else 0.0


def _telling_share(terms: set[str], text: str) -> float | None:
    """None where so few terms may be missing by chance."""
    share = _share(terms, text)
    return share if len(terms) >= _FEWEST_TERMS or (share > 0.5 and len(terms) > 1) else None
