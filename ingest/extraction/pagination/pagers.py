"""What tells that a link leads to the next page: its address, its words and the pager around it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import islice
from string import digits
from urllib.parse import parse_qsl, unquote, urlsplit

from turbohtml import Element

from themecrawl.ingest.addresses import without_tracking
from themecrawl.ingest.extraction.dom import ancestors, attribute, subtree
from themecrawl.ingest.extraction.metadata.ranking import naming
from themecrawl.ingest.extraction.page import Page

_PAGE = (
    r"pages?|seiten?|p[aá]gina|pagine|sid[ae]n?|sivu\w*|stron[aęy]|str[aá]n(?:k?a|ica)|oldal|sayfa|halaman|trang"
    r"|страниц[аы]|сторінка|σελίδα|الصفحة|صفحة|صفحه|עמוד|पृष्ठ|पेज|페이지|หน้า"
)
_NEXT = (
    r"next|forward|continued?|weiter|vor|vorwärts|nächste[rs]?|naechste|suivante?s?|suiv|siguientes?|próxim[ao]s?"
    r"|seguinte|successiv[aoie]|avanti|prossima|seguente|volgende|verder|nästa|neste|næste|seuraava|następn[aey]|dalej"
    r"|další|ďalšia|következő|următoarea?|înainte|sonraki|ileri|berikutnya|selanjutnya|tiếp(?: theo)?|sau|sljedeća"
    r"|следующ(?:ая|ие|ий)|след|далее|дальше|впер[её]д|наступна|далі|επόμεν[ηοα]|التالي[ةه]?|بعدی|بعد|הבא|अगला|다음"
    r"|ถัดไป|次へ?|次の\d+件|后页|下页|下頁|weiter ?lesen|continue reading|read on|lire la suite"
    r"|seguir leyendo|続きを?.{0,3}"
)
_OLDER = (
    r"older|earlier|ältere|frühere|plus anciens?|anciens|más antigu[oa]s|antigu[oa]s|mais antig[oa]s|meno recenti"
    r"|più vecchi|oudere?|äldre|eldre|ældre|vanhemmat|starsze|starší|régebbi|(?:daha )?eski|старые|ранее"
    r"|過去の|古い|更早"
)
_MORE = r"more|mehr|weitere|plus|más|mais|altri|altre|meer|fler[ea]?|więcej|více|daha fazla|ещ[её]|더보기|もっと|更多"
_NEXT_PAGE = re.compile(
    rf"\b(?:{_NEXT})(?: \w+)? (?:{_PAGE})\b|\b(?:{_PAGE}) ?(?:{_NEXT})\b|次の?ページ|次頁|下一[页頁]|다음 ?페이지"
)
_ONWARD = re.compile(rf"(?:go to |zur |la |le )?(?:{_NEXT})(?: \d+)?(?: (?:\w+s|einträge|beiträge|ergebnisse|записи))?")
_EARLIER = re.compile(rf"(?:[\w']+ )?(?:{_OLDER})(?: ?\w+){{0,2}}")
_FURTHER = re.compile(rf"(?:\w+ )?(?:{_MORE})(?: ?[\w']+){{0,3}}")
_BACK = re.compile(
    r"\b(?:prev|previous|newer|back|first|last|zurück|vorherige[rs]?|neuere|erste|letzte|précédente?s?"
    r"|dernière|anterior|última|precedente|ultima|vorige|laatste|föregående|poprzednia|önceki|назад|предыдущая"
    r"|последняя)\b|前へ|前の|最後|上一|[末尾][页頁]|이전"
)
_STORY = re.compile(
    r"\b(?:story|article|post|entry|artikel|beitrag|meldung|nachricht|artículo|noticia|articolo|artigo|bericht|billet"
    r"|статья|новость|запись|month|day|week|year|monat|tag|woche|slide|image|photo|bild|foto|video)\b|記事|一篇"
)
_NUMBER = re.compile(rf"(?:(?:go to |zur? |gehe zu )?(?:{_PAGE}|p|第) ?)?(\d{{1,5}})(?: ?(?:[页頁]|ページ|{_PAGE}))?")
_ARROWS = frozenset({*">›»→⇒⇨⟶▶►▸▷❯⟩\u232a\u3009＞≫➔➜➡", ">>", ">>>", "››", "->", "-->", "=>"})
_COUNTER = re.compile(r"(?<![\d/])(\d{1,4}) ?(?:/|of|von|sur|de|di|van|av|af|z|из) ?(\d{1,4})(?![\d/])")
_THOUSANDS = re.compile(r"(?<=\d)[,.](?=\d{3})")
_DECORATION = re.compile(r"[\W_]+")
_NAMED_NEXT = re.compile(
    r"next(?!js|gen|-?cloud)|older|forward|weiter|suivant|(?:arrow|chevron|angle)[-_]*right", re.IGNORECASE
)
_NAMED_PAGER = re.compile(
    r"pag(?:er|ing|ina|ini|enav|e[-_]?(?:nav|num|link|list|break))|load-?more|blaetter", re.IGNORECASE
)
_NAMED_COMMENTS = re.compile(
    r"comment(?!ary|s?-(?:open|closed))|kommentar|coment[aá]rio|disqus|discussion|reaction", re.IGNORECASE
)

_MARKER = (
    r"p|pg|pag|page[dn]?|(?:cur(?:rent)?|[a-z]*[-_])page|page[-_]?(?:no|nr|num|number|index|idx)|pagen_\d|pn|cp|seite"
    r"|pagina|pagine|sida|side|sivu|strona|str|strana|stranka|oldal|sayfa|halaman|trang|.*\[(?:current)?page\]"
)
_PAGE_PARAMETER = re.compile(_MARKER, re.IGNORECASE)
_OFFSET_PARAMETER = re.compile(r"(?:limit)?start|offset|from|skip|first|b_start:int|st|o", re.IGNORECASE)
_IN_PATH = re.compile(
    r"[-_/,.~]+(?:(p|pg|page|pages|seite|pagina|sida|side|strona|sayfa|s|index)[-_/=:]?)?(\d{1,5})(?=$|[/,._-])"
)
_ENDING = re.compile(r"(?:/(?:index|default))?(?:\.(?:s?html?|php|aspx?|jsp|cfm))?/*$")
_LONGEST_NUMBER = 5


class Wording(Enum):
    """What a link's words say."""

    NEXT_PAGE = auto()
    OLDER = auto()
    NEXT = auto()
    ARROW = auto()
    MORE = auto()
    BACK = auto()
    ANOTHER_THING = auto()
    """The next story, picture or month."""
    NONE = auto()


@dataclass(frozen=True, slots=True)
class LinkAddress:
    """An address in the parts that paging changes."""

    site: str
    path: str
    query: dict[str, str]


@dataclass(frozen=True, slots=True)
class Step:
    """How the page number differs between two addresses of one sequence."""

    old: int | None
    new: int
    marker: str
    """The word that calls the number a page; else the mark before it."""

    @property
    def named(self) -> bool:
        return len(self.marker) > 1 or self.marker.isalpha()

    @property
    def by_one(self) -> bool:
        return self.new == (1 if self.old is None else self.old) + 1


@lru_cache(maxsize=1024)
def address_parts(url: str) -> LinkAddress:
    parts = urlsplit(without_tracking(url))
    path = _ENDING.sub("", unquote(parts.path[:500]).lower(), count=1)
    return LinkAddress(parts.netloc.lower().removeprefix("www."), path, dict(parse_qsl(parts.query)))


def step_between(here: LinkAddress, there: LinkAddress) -> Step | None:
    """None unless the two are numbered pages of one thing."""
    if here.site != there.site:
        return None
    if here.path == there.path:
        return _query_step(here.query, there.query)
    own = {(stem, marker): number for stem, marker, number in path_numbers(here.path)}
    for stem, marker, number in path_numbers(there.path):
        if stem == here.path or (stem, marker) in own:
            return Step(own.get((stem, marker)), number, marker)
    return _appended_step(here.path, there.path)


def _appended_step(here: str, there: str) -> Step | None:
    """Static sites append the number with no mark: oil.html, oil2.html, oil3.html."""
    if there == f"{here}2" and not here.isdecimal():
        return Step(None, 2, "")
    stem = here.rstrip(digits)
    old = here.removeprefix(stem)[-_LONGEST_NUMBER:]
    if old and stem[-1:].isalpha() and there == f"{here.removesuffix(old)}{int(old) + 1}":
        return Step(int(old), int(old) + 1, "")
    return None


@lru_cache(maxsize=64)
def path_numbers(path: str) -> Sequence[tuple[str, str, int]]:
    """Each number that may count pages, the last first: the path without it, its marker, and its value."""
    matches = list(_IN_PATH.finditer(path))[:-4:-1]
    return [(path[: match.start()] + path[match.end() :], match[1] or match[0][0], int(match[2])) for match in matches]


def page_number(address: LinkAddress) -> int | None:
    """The number that an address itself calls its page."""
    in_query = (int(value) for name, value in _numeric(address.query) if _PAGE_PARAMETER.fullmatch(name))
    in_path = (number for _, marker, number in path_numbers(address.path) if marker.isalpha())
    return next(in_query, None) or next(in_path, None)


def _numeric(query: dict[str, str]) -> Iterator[tuple[str, str]]:
    return ((name, value) for name, value in query.items() if value.isdecimal() and len(value) < 15)


def _query_step(here: dict[str, str], there: dict[str, str]) -> Step | None:
    changed = [(name, value) for name, value in _numeric(there) if here.get(name) != value]
    for pattern, marker in ((_PAGE_PARAMETER, "page"), (_OFFSET_PARAMETER, "+"), (re.compile(".*"), "?")):
        for name, value in changed:
            others_kept = all(there.get(other, kept) == kept for other, kept in here.items() if other != name)
            if pattern.fullmatch(name) and (others_kept or marker == "page"):
                return Step(int(here[name]) if name in dict(_numeric(here)) else None, int(value), marker)
    return None


def labels(link: Element) -> list[str]:
    """A link's text, and what stands in for it: titles, and the names of its pictures."""
    texts = [" ".join(islice(link.strings, 12)), link.attr("aria-label"), link.attr("title")]
    texts += [image.attr("alt") or image.attr("title") for image in islice(subtree(link, "img"), 2)]
    return [" ".join(text[:200].lower().split()) for text in texts if text and not text.isspace()]


def wording(link: Element) -> Wording:
    """The clearest of a link's labels."""
    found = [_wording(label) for label in labels(link)]
    vetoes = {Wording.BACK, Wording.ANOTHER_THING}.intersection(found)
    if vetoes and Wording.NEXT_PAGE not in found:
        return min(vetoes, key=lambda kind: kind.value)
    return min(found, key=lambda kind: kind.value, default=Wording.NONE)


@lru_cache(maxsize=1024)
def _wording(label: str) -> Wording:
    words = _DECORATION.sub(" ", label).strip()
    if len(words) > 40:
        return Wording.NEXT_PAGE if _NEXT_PAGE.match(words) else Wording.NONE
    verdicts = (
        (Wording.NEXT_PAGE, _NEXT_PAGE.search),
        (Wording.OLDER, _EARLIER.fullmatch),
        (Wording.BACK, _BACK.search),
        (Wording.MORE, _FURTHER.fullmatch),
        (Wording.ANOTHER_THING, _STORY.search),
        (Wording.NEXT, _ONWARD.fullmatch),
    )
    arrow = Wording.ARROW if label.replace(" ", "").rstrip("\ufe0f") in _ARROWS else Wording.NONE
    return next((kind for kind, matches in verdicts if matches(words)), arrow)


def shown_number(link: Element) -> int | None:
    short = (_THOUSANDS.sub("", label) for label in labels(link) if len(label) < 25)
    matches = (_NUMBER.fullmatch(_DECORATION.sub(" ", label).strip()) for label in short)
    return next((int(match[1]) for match in matches if match), None)


def follows_current(page: Page, link: Element, number: int) -> bool:
    """Whether the pager around a numbered link shows the number before as the page that we are on."""
    for pager in ancestors(link, 4):
        pieces = list(islice(pager.strings, 200))
        if len(pieces) == 200:
            break
        if str(number - 1) in re.findall(r"\d+", _THOUSANDS.sub("", " ".join(map(str, pieces)))):
            earlier = [other for other in islice(subtree(pager, "a"), 60) if shown_number(other) == number - 1]
            return all(_is_current(page, other) for other in earlier)
    return False


def counts_more_pages(link: Element) -> bool:
    """Whether the link stands beside a counter such as "Page 2 / 5" that has not reached its end."""
    for pager in ancestors(link, 3):
        text = " ".join(" ".join(islice(pager.strings, 40)).split())
        if len(text) > 80:
            break
        if counter := _COUNTER.search(text):
            return int(counter[1]) < int(counter[2])
    return False


def _is_current(page: Page, link: Element) -> bool:
    url = page.absolute(link.attr("href"))
    names = " ".join(map(naming, (link, *ancestors(link, 1))))
    marked = link.attr("aria-current") not in (None, "false") or re.search(
        r"(?<![a-z])(?:active|current|selected)", names
    )
    return bool(marked) or url is None or address_parts(url) == address_parts(page.url)


def is_rel_next(link: Element) -> bool:
    return "next" in attribute(link, "rel").lower().split()


def is_named_next(link: Element) -> bool:
    """By its own class, its icon's, or that of a parent which holds nothing else."""
    alone = link.matches(":only-child")
    around = [link, *islice(link.iter_elements(), 3), *ancestors(link, int(alone))]
    names = " ".join(f"{naming(element)} {attribute(element, 'src')[-30:]}" for element in around)
    return bool(_NAMED_NEXT.search(names)) and not re.search(r"prev|last|disabled", naming(link), re.IGNORECASE)


def in_pager(link: Element) -> bool:
    around = (link, *ancestors(link, 4))
    return any(_NAMED_PAGER.search(f"{naming(element)} {element.attr('aria-label', '')}") for element in around)


def pages_comments(link: Element, url: str) -> bool:
    """Whether the link belongs to readers' comments, by its address or its place."""
    parts = urlsplit(url)
    if _NAMED_COMMENTS.search(f"{parts.query} {parts.fragment}") or re.search(r"[?&]cpage=|/comments?[-/]page", url):
        return True
    around = (link, *ancestors(link, 8))
    return any(
        _NAMED_COMMENTS.search(naming(box)) and box.tag != "body" and box.select_one("h1") is None for box in around
    )
