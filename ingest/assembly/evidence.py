"""How well an article fits the teaser and the address that led to it."""

import re
import unicodedata
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from themecrawl.ingest.library.rows import digest
from themecrawl.ingest.records import Article

_WORD = re.compile(r"[^\W\d_]{3,}")
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_SPELLED_UMLAUT = re.compile("(?<=[aou])e")
_STEM = 6
_TEXT_READ = 6000


@dataclass(frozen=True, slots=True)
class Evidence:
    fit: float | None
    """The share of the promised words that the page has. None if neither teaser nor address promises any."""
    echo: float
    """The share of the headline's words that the text takes up. A wall that keeps the story's headline has none."""
    body_digest: str
    """Pages without paragraphs, such as videos, each have their own."""


def weigh(article: Article, url: str, teaser: str | None) -> Evidence:
    body = "\n".join(article.paragraphs)
    text = _plain(body[:_TEXT_READ])
    page = f"{_plain(article.title)} {_plain(article.summary)} {text}"
    slug = max(unquote(urlsplit(url).path).split("/"), key=len).rsplit(".", 1)[0]
    promised, spelled = _terms(teaser or ""), _terms(slug)
    fits = [_share(promised, page)] if len(promised) > 1 else []
    # A short or transliterated address can speak for a page, but not against it.
    slug_fit = _share(spelled, page)
    if (len(spelled) > 1 and slug_fit > 0.5) or (len(spelled) > 2 and article.title.isascii()):
        fits.append(slug_fit)
    if teaser and _plain(teaser) == _plain(article.title):
        fits.append(1.0)
    return Evidence(max(fits, default=None), _share(_terms(article.title), text), digest(body or url))


def continues(first: Article, later: Article) -> bool:
    """Whether a page may be a later one of an article, and not a wall or a notice.

    It may have a heading of its own. Then it still has the article's day, its address as canonical, or its subject.
    """
    subject = _terms(first.title)
    if not later.title or not subject or _share(subject, _plain(f"{later.title} {later.text[:_TEXT_READ]}")) >= 0.25:
        return True
    if first.day and later.day:
        return first.day == later.day
    is_canonical = bool(first.canonical_url and later.canonical_url)
    return is_canonical or _share(_terms(later.text[:_TEXT_READ]), _plain(first.text)) >= 0.25


def _plain(text: str) -> str:
    """In lower case, and without accents in either of their spellings."""
    lower = text.casefold()
    if not lower.isascii():
        lower = _ACCENTS.sub("", unicodedata.normalize("NFKD", lower))
    return _SPELLED_UMLAUT.sub("", lower)


def _terms(text: str) -> set[str]:
    """The beginnings of words, and pairs of characters in scripts without spaces. Short words count only if alone."""
    plain = _plain(text)
    pairs = {run[start : start + 2] for run in _UNSPACED.findall(plain) for start in range(len(run) - 1)}
    words = {word[:_STEM] for word in _WORD.findall(_UNSPACED.sub(" ", plain))}
    long_words = {word for word in words if len(word) > 3}
    return pairs | (long_words if len(long_words) > 1 else words)


def _share(terms: set[str], text: str) -> float:
    return sum(term in text for term in terms) / len(terms) if terms else 0.0
