"""What an address says of a theme: whether it is one, which kind, and how it spells the name."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, Self
from urllib.parse import parse_qsl, unquote, urljoin

from themecrawl.ingest.addresses import site_of, without_tracking
from themecrawl.ingest.extraction.listings.spelling import find_mention, spelling
from themecrawl.ingest.records import Theme

THEME_WORDS = (
    r"tags?|tagged|post[-_]tag|[ck]at[eé]gor[a-zí]{1,4}|cat|th?em[ae][ns]?|temi|topics?|dossiers?|schlagw[oö]rt(?:e|er)?"
    r"|stichw[oö]rt(?:e|er)?|schwerpunkte?|sujets?|subjects?|keywords?|argoment[io]|onderwerp(?:en)?|[eé]tiquet+[ae]s?"
    r"|etiket(?:ler)?|rubri(?:ques?|k|ken|ka)|ressorts?|tematy?|labels?|mots?(?:-cles?)?|term"
    r"|タグ|カテゴリー?|标签|分类|وسم|تصنيف"
)
"""What publishing systems call their themes in addresses. It is a first guess, until a site's themes are known."""

_THEME_WORD = re.compile(THEME_WORDS)
_THEME_PARAMETER = re.compile(rf"(?:{THEME_WORDS})(?:_name|_id)?")
_PAGE_OR_FEED_PARAMETER = re.compile(r"(?:paged?|pagina|seite|pg|start|offset)=\d+|(?:feed|format)=(?:rss2?|atom|feed)")
_PAGE_OR_FEED = re.compile(r"/(?:(?:page|p[aá]gina|seite|index)[-/:]?\d+|(?:feed|rss2?|atom)(?:/(?:rss2?|atom))?)$")
_WORD_AND_COLON = re.compile(r"(/(?:tag|category|page)):")
_FILE_ENDING = re.compile(r"(?:/index|/default)?(?:\.(?:atom|rss))?\.(?:[sx]?html?|php|aspx?|xml|rss|atom)$")
_OTHER_THING = re.compile(
    r"/(?:authors?|autor(?:en|es)?|auteurs?|profiles?|users?|login|signin|wp-admin|wp-content|type|search|suche)(?:/|$)"
    r"|\.(?:jpe?g|png|gif|webp|svg|pdf|mp[34]|zip|xml|rss|atom|json|ics|txt|css|js)$"
)
_OTHER_PARAMETER = re.compile(r"author\w*|m|s|q|query|p|page_id|year|replytocom|share|post_format")
_DATE = re.compile(r"/(?:19|20)\d\d(?:[-/]\d\d?){0,2}(?:/|$)")
_LISTING_PATH = re.compile(
    r"^(?:/archives?|/blog)?/(?:19|20)\d\d/\d\d?(?:/\d\d?)?$|^/archives?(?:/20[012]\d)?$"
    r"|/(?:authors?|autor(?:en)?|auteurs?)(?:/[^/]+)?$"
)
_LATER_PAGE = re.compile(
    r"(?://[^/]+|/(?:19|20)\d\d(?:/\d\d?)?|/blog|/archives?)/page/\d+/?$|//[^/]+/index-?\d+\.html$"
)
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


class _Address(NamedTuple):
    """A theme's address, without what chooses a page or a feed."""

    site: str
    folders: tuple[str, ...]
    query: tuple[tuple[str, str], ...]
    word_depth: int
    """How many folders there are up to the first word for "theme", or 0 if none is one."""
    is_first_page: bool


def shape_of(url: str) -> str:
    """Equal for a site's themes of one kind: the address up to its word for "theme", else up to the theme's name."""
    site, folders, query, word_depth, _ = _parsed(url)
    names = [name for name, _ in query]
    if parameter := next(filter(_THEME_PARAMETER.fullmatch, names), None):
        return f"{site}/{'/'.join(folders)}?{parameter}"
    if 0 < word_depth < len(folders):
        return f"{site}/{'/'.join(folders[:word_depth])}"
    if query:
        return f"{site}/{'/'.join(folders)}?{'&'.join(names)}"
    return f"{site}/{'/'.join(folders[:-1])}"


def has_theme_word(url: str) -> bool:
    """Whether the address calls itself a theme's, as /tag/energy/ and /?cat=4 do."""
    address = _parsed(url)
    in_query = any(_THEME_PARAMETER.fullmatch(name) for name, _ in address.query)
    return in_query or 0 < address.word_depth < len(address.folders)


def follows_theme_word(url: str) -> bool:
    """True for /topics/energy/, but not for /topics/energy/wind/, which may be a story's address."""
    return _follows_theme_word(_parsed(url))


def is_first_page(url: str) -> bool:
    """False where the address names a page's number or a feed."""
    return _parsed(url).is_first_page


def may_be_theme(url: str) -> bool:
    """False for the front page, a date, an author, a later page, a search, a feed and a file."""
    address = _parsed(url)
    if not address.is_first_page or not (address.folders or address.query):
        return False
    if any(_OTHER_PARAMETER.fullmatch(name) for name, _ in address.query):
        return False
    # Any word may be a tag: /tag/2024/, /tag/author/ and /tag/node.js are themes.
    if _follows_theme_word(address):
        return True
    path = "/" + "/".join(address.folders).lower()
    return not (_OTHER_THING.search(path) or _DATE.search(path))


def is_listing_address(url: str) -> bool:
    """Whether the address is plainly that of a list: an author's or a month's, an index, or a later front page."""
    address = _parsed(url)
    path = "/" + "/".join(address.folders).lower()
    if _LISTING_PATH.search(path) and not address.query:
        return True
    return names_an_index(url) or bool(_LATER_PAGE.search(url.partition("?")[0]))


def is_story_shaped(url: str) -> bool:
    """Whether an address has a headline's length or a story's number, and no word for "theme" right before that."""
    address = _parsed(url)
    return bool(address.folders and not _follows_theme_word(address) and _HEADLINE.search(address.folders[-1]))


def names_an_index(url: str) -> bool:
    """Whether the address ends with a word for themes, as /tags/ and /categories.html do."""
    address = _parsed(url)
    return 0 < address.word_depth == len(address.folders) and not address.query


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
    """Whether this is where a publishing system files the stories that nobody filed. A tag never is."""
    slugs = (folder.replace("-", " ") for folder in _parsed(theme.url).folders[-1:])
    is_so_named = any(_DEFAULT_CATEGORIES.fullmatch(name.casefold()) for name in (theme.name, *slugs))
    return is_so_named and not re.search(r"/tags?/|[?&]tag=", theme.url)


def theme_key(url: str) -> str:
    """Equal for a theme's first page, its later pages and its feed, where their addresses show that."""
    address = _parsed(url)
    return f"{address.site} /{'/'.join(address.folders)} {address.query}"


def slugs_of(url: str) -> list[str]:
    """The pieces of an address that may spell its theme's name, the likeliest first."""
    address = _parsed(url)
    folders = address.folders
    pieces = [value for _, value in address.query]
    if not pieces or address.word_depth != len(folders):
        pieces += folders[-1:]
    if len(folders) > 2 and not _follows_theme_word(address) and re.search(r"\d", folders[-1]):
        pieces.append(folders[-2])
    without_ids = [_ID.sub("", piece) for piece in pieces]
    return [slug for slug in dict.fromkeys([*pieces, *without_ids]) if slug]


def spells(url: str, name: str) -> bool:
    """Whether an address spells the whole of a name."""
    mentions = (find_mention(slug, name) for slug in slugs_of(url))
    return any(mention and spelling(mention.name) == spelling(name) for mention in mentions)


def with_folders(url: str) -> str:
    """An address with its route written as folders: /spip.php/mot/3 for /spip.php?mot3, /tag/oil for /tag:oil."""
    address, _, query = url.partition("?")
    route, _, rest = query.partition("&")
    if route and "=" not in route:
        route = re.sub(r"^([a-z]+)(\d+)$", r"\1/\2", route)
        address = f"{address.rstrip('/')}/{route.lstrip('/')}"
        query = rest
    address = _WORD_AND_COLON.sub(r"\1/", address) if address.count(":") > 1 else address
    return f"{address}?{query}" if query else address


def _follows_theme_word(address: _Address) -> bool:
    return len(address.folders) > 1 and _THEME_WORD.fullmatch(address.folders[-2].lower()) is not None


@lru_cache(maxsize=4096)
def _parsed(url: str) -> _Address:
    address, _, query = with_folders(without_tracking(url)).partition("?")
    path = unquote("/" + "".join(address.split("/", 3)[3:])[:500]).rstrip("/")
    bare = _FILE_ENDING.sub("", path) if "." in path else path.removesuffix("/index")
    is_first_page = bare == path or not path.endswith((".xml", ".rss", ".atom"))
    ending = _PAGE_OR_FEED.search(bare)
    if ending and not _THEME_WORD.fullmatch(bare[: ending.start()].rpartition("/")[2]):
        bare = bare[: ending.start()]
        is_first_page = False
    folders = tuple(filter(None, bare.split("/")))
    parameters = parse_qsl(query) if query else []
    own = sorted(pair for pair in parameters if not _PAGE_OR_FEED_PARAMETER.fullmatch("=".join(pair)))
    if folders or len(own) > 1:
        # On its own, "?p=4" is a post.
        own = [(name, value) for name, value in own if name != "p" or not value.isdecimal()]
    depths = (depth for depth, folder in enumerate(folders, 1) if _THEME_WORD.fullmatch(folder.lower()))
    return _Address(
        site_of(address), folders, tuple(own), next(depths, 0), is_first_page and len(own) == len(parameters)
    )
