"""A theme's name as its page shows it, without what the site puts around every name."""

import re
from itertools import islice

from lxml.html import HtmlElement

from themecrawl.ingest.extraction.blocks import legible
from themecrawl.ingest.extraction.metadata.declared import Declared
from themecrawl.ingest.extraction.metadata.ranking import Candidate, letters
from themecrawl.ingest.extraction.metadata.titles import SEPARATOR, names_site, site_keys
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.extraction.pagination.pagers import address_parts

_KIND = (
    r"tags?|tagged|category|categories|topics?|section|label|archives?|thema|themenseite|schlagwort|stichwort|kategorie"
    r"|dossier|rubrik|archiv|catégorie|étiquette|mot-clé|sujet|categor[ií]a|etiqueta|tema|argomento|categorie|onderwerp"
    r"|kategori|kategoria|ämne|etikett|рубрика|метка|тема|тег|タグ|カテゴリー?|标签|分类"
)
_BEFORE = re.compile(
    rf"(?:browsing |currently browsing )?(?:{_KIND})(?:[- ]?archives?|[- ]?archiv)? ?[:：] ?"
    r"|(?:all )?(?:posts|articles|stories|entries|news) (?:tagged(?: with| as)?|filed under|about|in category):? "
    r"|(?:the )?latest (?:news )?(?:on|about) |(?:all|everything) about |archives? for (?:the )?(?:category |tag )?"
    r"|alles (?:zum thema|zu[mr]?|über|over) |(?:alle |aktuelle )?(?:artikel|beiträge|nachrichten|news|meldungen) "
    r"(?:zum thema|zu[mr]?|über|mit (?:dem )?schlagwort):? |(?:tout sur|toute l['’]actualité (?:sur|de)"
    r"|actualités sur) |(?:[uú]ltimas )?not[ií]cias (?:sobre|de) |t[ou]do sobre |(?:tutte le "
    r"|ultime )?notizie su |allt om |новости по теме:? |(?:search results for|suchergebnisse? für):? |#(?=\w)",
    re.IGNORECASE,
)
_AFTER = re.compile(
    r"(?:[-–—|,:(]? ?\b(?:page|seite|p[aá]gina|sida|strona|sayfa|страница) \d+(?: ?(?:of|von|sur|de|di|van|av"
    r"|z|из|/) ?\d+)?\)?| ?[-(（]?(?:第 ?\d+ ?[页頁]|\d+ ?ページ目?)[)）]?| \(\d+(?: \w+)?\)"
    r"|(?<!\bthe)(?<!national) archives?|[:,] (?:aktuelle|alle|latest|breaking|news|nachrichten|actualités?"
    r"|toute|[uú]ltimas|noticias|ultime)\b.*|」?の(?:記事|ニュース)一覧)$",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""["'“„«‘»「](.+)["'”“»’«」](?: category| tag)?""", re.IGNORECASE)
_MAX_LENGTH = 150


def find_theme(page: Page, declared: Declared) -> tuple[Candidate[str] | None, HtmlElement | None]:
    """The theme's name, and the heading that shows it."""
    sites = site_keys(page, declared)
    titles = [*declared.tagged("og:title"), (declared.title, "title tag")]
    parts = [(bare_name(part), source) for text, source in titles for part in SEPARATOR.split(text[:300])]
    parts = [(name, source) for name, source in parts if letters(name) and not names_site(letters(name), sites)]
    address = address_parts(page.url) if page.absolute(page.url) else None
    if address and not address.path and not address.query:
        return None, None
    if address and (query := next(filter(None, map(address.query.get, ("q", "query", "s"))), None)):
        return Candidate(legible(query), "address"), None
    slugs = {letters(piece) for piece in (*address.path.split("/"), *address.query.values())} if address else set()
    context = letters(" ".join(text for text, _ in titles))
    headings = [(bare_name(text), box) for text, box in _headings(page)]
    headings = [(name, box) for name, box in headings if letters(name) and letters(name) not in sites - slugs]

    def fit(heading: tuple[str, HtmlElement]) -> int:
        key = letters(heading[0])
        return (
            2 * (heading[1].tag == "h1")
            + 2 * (key in slugs)
            + (key in context)
            + (key in {letters(n) for n, _ in parts})
        )

    if headings and fit(found := max(headings, key=fit)) >= 2:
        return Candidate(found[0], str(found[1].tag)), found[1]
    in_address = (part for part in parts if letters(part[0]) in slugs)
    name, source = next(in_address, None) or next(iter(parts), ("", ""))
    return (Candidate(name, source) if name else None), None


def bare_name(text: str) -> str:
    """ "Energy" from "Tag: Energy – Page 2"."""
    name = text
    for _ in range(3):
        if before := _BEFORE.match(name):
            name = name[before.end() :]
        name = _AFTER.sub("", name).strip()
    if quoted := _QUOTED.fullmatch(name):
        name = quoted[1]
    return name


def _headings(page: Page) -> list[tuple[str, HtmlElement]]:
    """The first main headings that are neither a logo nor a teaser."""
    layout, own = page.layout, page.absolute(page.url) and address_parts(page.url).path
    headings = []
    for block in layout.blocks:
        box = layout.boxes[block.box]
        box = outer if (outer := layout.boxes[layout.parents[block.box]]).tag == "h1" else box
        if box.tag in ("h1", "h2") and len(block.text) < _MAX_LENGTH:
            targets = [page.absolute(link.get("href")) for link in (*block.links, *islice(box.iterancestors("a"), 1))]
            if all(url is None or ((path := address_parts(url).path) and str(own).startswith(path)) for url in targets):
                headings.append((legible(block.text), box))
        if len(headings) == 8:
            break
    return headings
