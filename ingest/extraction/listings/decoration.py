"""The usual words around a theme's name. They are the last resort, where one page is all the evidence there is."""

import re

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
    r"| (?:tag|category) feed"
    r"|(?<!\bthe)(?<!national) archives?|[:,] (?:aktuelle|alle|latest|breaking|news|nachrichten|actualités?"
    r"|toute|[uú]ltimas|noticias|ultime)\b.*|」?の(?:記事|ニュース)一覧)$",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"""["'“„«‘»「](.+)["'”“»’«」](?: category| tag)?""", re.IGNORECASE)
_QUOTED_WITHIN = re.compile(r"[「『【](.+)[」』】][^「『【]{1,12}")


def bare_name(text: str) -> str:
    """ "Energy" from "Tag: Energy – Page 2"."""
    name = text
    for _ in range(3):
        before = _BEFORE.match(name)
        if before:
            name = name[before.end() :]
        name = _AFTER.sub("", name).strip()
    quoted = _QUOTED.fullmatch(name) or _QUOTED_WITHIN.fullmatch(name)
    return quoted[1] if quoted else name
