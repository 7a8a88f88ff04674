"""What an address says of a theme: whether it is one, which kind, and how it spells the name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qsl, unquote, urljoin, urlsplit

from themecrawl.ingest.addresses import site_of, without_tracking
from themecrawl.ingest.extraction.listings.spelling import find_mention, spelling
from themecrawl.ingest.labels import fold
from themecrawl.ingest.records import Theme

THEME_WORDS = (
    r"tags?|tagged|post[-_]tag|[ck]at[eé]gor[a-zí]{1,4}|cat|th?em[ae][ns]?|temi|topics?|dossiers?|schlagw[oö]rt(?:e|er)?"
    r"|stichw[oö]rt(?:e|er)?|schwerpunkte?|sujets?|subjects?|keywords?|argoment[io]|onderwerp(?:en)?|[eé]tiquet+[ae]s?"
    r"|etiket(?:ler)?|rubri(?:ques?|k|ken|ka)|ressorts?|tematy?|labels?|mots?-cles?|term|タグ|カテゴリー?|标签|分类|وسم|تصنيف"
)
"""What publishing systems call their themes in addresses. It is a first guess, until a site's themes are known."""

_THEME_WORD = re.compile(THEME_WORDS)
_PAGE_PARAMETER = re.compile(r"paged?|pagina|seite|pg|start|offset")
_FEED_PARAMETER = re.compile(r"feed|format|type")
_PAGE_ENDING = re.compile(r"/(?:page|pagina|p[aá]gina|seite|p)[-/:]?\d+$")
_FEED_ENDING = re.compile(r"/(?:feed|rss2?|atom)(?:/(?:rss2?|atom))?$")
_FILE_ENDING = re.compile(r"(?:/index|/default)?(?:\.(?:atom|rss))?\.(?:[sx]?html?|php|aspx?|xml|rss|atom)$")
_OTHER_THING = re.compile(
    r"/(?:authors?|autor(?:en|es)?|auteurs?|profiles?|users?|login|signin|wp-admin|wp-content|type)(?:/|$)"
    r"|\.(?:jpe?g|png|gif|webp|svg|pdf|mp[34]|zip|xml|rss|atom|json|ics|txt|css|js)$"
)
_OTHER_PARAMETER = re.compile(r"author\w*|m|s|q|p|page_id|year|feed|replytocom|share|post_format")
_DATE = re.compile(r"/(?:19|20)\d\d(?:[-/]\d\d?){0,2}(?:/|$)")
_ID = re.compile(r"^\d+[-_]|[-_,.]?(?<![a-z])[a-z]{0,2}\d+$|\d+$")
_HEADLINE = re.compile(r"[^\W_](?:[-_][^\W_]+){4}|[^\W\d_][-_]+[a-z]{0,2}\d{5}")
_DEFAULT_CATEGORIES = re.compile(
    r"un[ck]ategori[sz]ed|misc|allgemein|unkategorisiert|nicht kategorisiert|non class[ée]|s[ie][nm] categor[ií]a"
    r"|senza categoria|geen categorie|niet gecategoriseerd|bez kategorii|nezařazené|okategoriserade?|ikke kategoriseret"
    r"|без рубрики|без категорії|未分[類类]|미분류|غير مصنف|kategorisiz|tak berkategori"
)


@dataclass(frozen=True, slots=True)
class ThemeAddresses:
    """The shapes that the addresses of one site's themes have."""

    shapes: frozenset[str] = frozenset()

    @classmethod
    def learn(cls, urls: Iterable[str]) -> Self:
        """Themes right below the front page teach nothing, since stories and other pages stand there too."""
        shapes = {shape_of(url) for url in urls}
        return cls(frozenset(shape for shape in shapes if not shape.endswith("/")))

    def fits(self, url: str) -> bool:
        """Whether this is a theme's first page, as far as its address can tell."""
        return shape_of(url) in self.shapes and may_be_theme(url)


def shape_of(url: str) -> str:
    """Equal for a site's themes of one kind: the address up to its word for "theme", else up to the theme's name."""
    folders, query = _parts(url)
    site = site_of(url)
    if named := [name for name in query if _THEME_WORD.fullmatch(name.removesuffix("_name").removesuffix("_id"))]:
        return f"{site}/{'/'.join(folders)}?{named[0]}"
    for depth, folder in enumerate(folders[:-1], 1):
        if _THEME_WORD.fullmatch(folder.lower()):
            return f"{site}/{'/'.join(folders[:depth])}"
    if query:
        return f"{site}/{'/'.join(folders)}?{'&'.join(sorted(query))}"
    return f"{site}/{'/'.join(folders[:-1])}"


def has_theme_word(url: str) -> bool:
    """Whether the address calls itself a theme's, as /tag/energy/ and /?cat=4 do."""
    word = re.split(r"[/?]", shape_of(url))[-1].lower()
    return bool(_THEME_WORD.fullmatch(word.removesuffix("_name").removesuffix("_id")))


def may_be_theme(url: str) -> bool:
    """False for the front page, a date, an author, a later page, a search, a feed and a file."""
    parts = urlsplit(without_tracking(url))
    path = unquote(parts.path).lower().rstrip("/")
    parameters = [name for name, _ in parse_qsl(parts.query)]
    if any(_OTHER_PARAMETER.fullmatch(name) or _PAGE_PARAMETER.fullmatch(name) for name in parameters):
        return False
    if _PAGE_ENDING.search(path) or not (parts.query or _FILE_ENDING.sub("", path)):
        return False
    if has_theme_word(url) and _THEME_WORD.fullmatch(path.split("/")[-2] if "/" in path else ""):
        # Any word may be a tag: /tag/2024/, /tag/feed/ and /tag/node.js are themes.
        return not path.endswith((".xml", ".rss", ".atom"))
    return not (_OTHER_THING.search(path) or _DATE.search(path) or _FEED_ENDING.search(path))


def is_story_shaped(url: str) -> bool:
    """Whether an address has a headline's length, or lies below a theme's and has a story's number."""
    folders, _ = _parts(url)
    if not folders or (len(folders) > 1 and _THEME_WORD.fullmatch(folders[-2].lower())):
        return False
    return bool(_HEADLINE.search(folders[-1]))


def names_an_index(url: str) -> bool:
    """Whether the address ends with a word for themes, as /tags/ and /categories.html do."""
    folders, query = _parts(url)
    is_below_another = any(_THEME_WORD.fullmatch(folder.lower()) for folder in folders[:-1])
    return bool(folders and _THEME_WORD.fullmatch(folders[-1].lower())) and not query and not is_below_another


def index_addresses(theme_url: str) -> list[str]:
    """Where the index of a theme's kind usually is: /tags.html for /tag/energy.html, and /tags/ for /tags/energy/."""
    shape = shape_of(theme_url)
    if "?" in shape:
        return []
    folder = urljoin(theme_url, "/" + shape.partition("/")[2])
    plural = re.sub("y$", "ie", folder).removesuffix("s") + "s"
    endings = (".html", "/") if theme_url.endswith(".html") else ("/",)
    return list(dict.fromkeys([*(plural + ending for ending in endings), f"{folder}/"]))


def is_default_category(theme: Theme) -> bool:
    """Whether this is where a publishing system files the stories that nobody filed."""
    if re.search(r"/tags?/|[?&]tag=", theme.url):
        return False
    names = (fold(theme.name), *(slug.replace("-", " ").lower() for slug in slugs_of(theme.url)[:1]))
    return any(_DEFAULT_CATEGORIES.fullmatch(name) for name in names)


def theme_key(url: str) -> str:
    """Equal for a theme's first page, its later pages and its feed, where their addresses show that."""
    folders, query = _parts(url)
    return f"{site_of(url)}/{'/'.join(folders)}?{sorted(query.items())}"


def slugs_of(url: str) -> list[str]:
    """The pieces of an address that may spell its theme's name, the likeliest first."""
    folders, query = _parts(url)
    pieces = [*query.values(), *folders[-1:]]
    if len(folders) > 2 and not _THEME_WORD.fullmatch(folders[-2].lower()) and re.search(r"\d", folders[-1]):
        pieces.append(folders[-2])
    if query and folders and _THEME_WORD.fullmatch(folders[-1].lower()):
        pieces.remove(folders[-1])
    without_ids = [_ID.sub("", piece) for piece in pieces]
    return [slug for slug in dict.fromkeys([*pieces, *without_ids]) if slug]


def spells(url: str, name: str) -> bool:
    """Whether an address spells the whole of a name."""
    mentions = (find_mention(slug, name) for slug in slugs_of(url))
    return any(mention and spelling(mention.name) == spelling(name) for mention in mentions)


def _parts(url: str) -> tuple[list[str], dict[str, str]]:
    """The folders and the parameters, without those that choose a page or a feed."""
    parts = urlsplit(without_tracking(url))
    path = _FILE_ENDING.sub("", unquote(parts.path[:500]).rstrip("/"))
    for ending in (_PAGE_ENDING, _FEED_ENDING):
        shorter = ending.sub("", path)
        if not _THEME_WORD.fullmatch(shorter.rpartition("/")[2]):
            path = shorter
    query = {
        name: value
        for name, value in parse_qsl(parts.query)
        if not _PAGE_PARAMETER.fullmatch(name) and not _FEED_PARAMETER.fullmatch(name)
    }
    return [folder for folder in path.split("/") if folder], query
