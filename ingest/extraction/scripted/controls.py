"""Finds the control that loads more of a list, and tells it from those that must never be pressed."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import IntEnum
from itertools import islice

from turbohtml import Element

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.dom import (
    ancestors,
    attribute,
    earlier_siblings,
    enclosing,
    parent_of,
    subtree,
    xpath_texts,
)
from themecrawl.ingest.extraction.page import Page, text_of
from themecrawl.ingest.extraction.pagination import pagers
from themecrawl.ingest.extraction.pagination.pagers import Wording

# A browser's snapshot numbers the visible elements that can be pressed, and marks what floats over the page.
NUMBER = "data-themecrawl"
FLOATS = "data-themecrawl-floats"

_COMMITMENT = re.compile(
    # Consent
    r"accept|agree|consent|cookie|privacy|gdpr|allow|reject|decline|got it|akzept|zustimm|einverst|einwillig|erlaub"
    r"|ablehn|datenschutz|acept|accett|aceit|concord|d.accord|refus|rechaz|akkoord|toestaan|godk[äe]n|godta|samtyk"
    r"|hyväksy|zgadzam|zgod|akcept|souhlas|súhlas|elfogad|kabul|setuju|đồng ý|принять|принима|соглас|прийня|погодж"
    r"|αποδ[οέ]χ|συμφων|موافق|قبول"
    r"|אישור|מסכים|स्वीकार|ยอมรับ|同意|接受|承諾|동의|수락|^ok(?:ay)?$"
    # Accounts
    r"|log[ _-]?(?:in|on|out)\b|sign[ _-]?(?:in|on|up|out)|regist|account|\bjoin|member|anmeld|einlogg|konto|connexion"
    r"|connecter|inscri|iscri|sesi[oó]n|accedi|\bentrar|inlogg|aanmeld|logg[a ]|kirjaudu|zaloguj|přihl|belép|giriş|üye"
    r"|masuk|daftar|đăng (?:nhập|ký)|войти|вход|регистр|увійти|σύνδεσ|تسجيل|התחבר"
    r"|ログイン|登[录錄録入]|注册|로그인|가입"
    # Purchases and subscriptions
    r"|subscri|suscri|\babo(?:n|\b)|abbona|\bassin[ae]|prenumer|subskry|předplat|előfizet|\btilaa|langgan|newsletter"
    r"|\bbuy|purchase|checkout|\bcart\b|\bpay|\border now|donat|support us|upgrade|unlock|premium|\btrial|kauf|bestell"
    r"|spenden|freischalt|acheter|compra|acquist|\bkoop|\bköp|\bkjøp|\bkøb|\bosta\b|\bkup|satın|подпис|купить|передплат"
    r"|συνδρομ|اشتر|購[読入買]|购买|订阅|訂閱|구독|구매|[€£$¥] ?\d|\d ?[€£$¥]",
    re.IGNORECASE,
)
_NOTICE = re.compile(
    r"consent|cookie|gdpr|(?<![a-z])cmp|paywall|regwall|modal|newsletter|log-?in|subscri", re.IGNORECASE
)
_ANOTHER_JOB = re.compile(
    r"comment|kommentar|share|teilen|menu|search|filter|\bsort|bookmark|\bsave|follow|\blike|\bplay|close|print|dark"
    r"|(?:to|scroll|back|go)[ _-]?top|nach oben|carousel|slider|swiper|slick|gallery|audio|dropdown|toggle"
    r"|learn more|read more|mehr erfahren|savoir plus|\bprev",
    re.IGNORECASE,
)
_MORE = re.compile(
    r"\b(?:more|older|earlier|load|mehr|weitere|ältere|laden|plus|davantage|charger|más|cargar|mais|carregar|altr[aeio]"
    r"|più|carica|meer|fler[ea]?|mere?|lisää|więcej|kolejne|více|další|viac|több\w*|további|mult[e]?|više|več|fazla"
    r"|lainnya|banyak|thêm|ещ[её]|больше|загрузить|більше|ще|още|περισσότερ\w+|المزيد|بیشتر|עוד)\b"
    r"|और|เพิ่มเติม|더 ?보기|もっと|さらに|更多"
)
_NAMED_MORE = re.compile(
    r"(?:load|show|view|see|get|fetch|btn|button)[-_ ]*(?:more|next|older)|more[-_ ]*(?:b(?:tn|utton)|stories|posts"
    r"|news|articles|results|link)|infinite|(?<![a-z])more(?![a-z])",
    re.IGNORECASE,
)
_PAGING_ATTRIBUTE = re.compile(r"data-[\w-]*(?:page|offset|cursor|next)|hx-get")
_ONWARD = (Wording.NEXT_PAGE, Wording.OLDER, Wording.NEXT, Wording.ARROW, Wording.MORE)
_APART = frozenset({"aside", "dialog", "template", "noscript"})
_APART_ROLES = frozenset(
    {"dialog", "alertdialog", "banner", "contentinfo", "complementary", "menu", "search", "tablist"}
)
_INPUTS = "input:not([type=hidden], [type=submit], [type=button]), textarea"
_PROSE = ".//text()[not(ancestor::button or ancestor::*[@role='button'] or parent::script or parent::style)]"
_COUNT = re.compile(r"\D{0,20}\d+(?:\D{1,20}\d+){1,3}\D{0,20}")
_MOST_STRAYS = 40
_REACH = 400
"""How many elements after the list are looked at."""


class Certainty(IntEnum):
    PLACE = 1
    """It stands right after the list, and that is all that is known."""
    NUMBER = 2
    WORDS = 3


@dataclass(frozen=True, slots=True)
class Control:
    element: Element
    certainty: Certainty


def is_commitment(text: str) -> bool:
    """Whether words or names speak of consent, of an account or of a purchase."""
    return bool(_COMMITMENT.search(text))


def member_links(page: Page, members: Collection[str]) -> list[Element]:
    """The first link to each member, in the page's order."""
    keys = set(map(address_key, members))
    links: dict[str, Element] = {}
    for link in page.dom.iter_elements("a"):
        key = address_key(page.absolute(link.attr("href")) or "")
        if key in keys:
            links.setdefault(key, link)
    return list(links.values())


def after_list(page: Page, links: list[Element]) -> Iterator[Element]:
    """The elements that follow the list, leaving out the members' own cards and what the page sets apart.

    They are taken from the list's middle on, in case its last members are really those of a box below it.
    """
    cards = _cards(links)
    elements = list(subtree(page.dom))
    middle = links[max(len(links) // 2, len(links) - _MOST_STRAYS)] if links else None
    start = 0 if middle is None else elements.index(middle)
    end = elements.index(links[-1]) + _REACH if links else len(elements)
    headlines = page.dom.select("h1")
    central = {box for inner in ([middle] if middle else headlines) for box in ancestors(inner)}
    if len(links) > 1:  # What holds the only member may hold the whole page.
        central -= cards
    for element in elements[start:end]:
        around = [box for box in (element, *ancestors(element)) if box not in central]
        if not any(box in cards or _is_apart(box) for box in around):
            yield element


def find_controls(page: Page, links: list[Element], page_number: int = 1) -> list[Control]:
    """What may load more after these links, the likeliest first."""
    is_snapshot = page.dom.attr(NUMBER) is not None
    pressable = [element for element in after_list(page, links) if _is_pressable(page, element, is_snapshot)]
    # A box that listens for its buttons' clicks is no control itself.
    boxes = {box for element in pressable for box in ancestors(element) if box.tag not in ("a", "button")}
    pressable = [element for element in pressable if element not in boxes]
    theme = text_of(page.dom.select_one("h1") or "").lower()
    harmless = [element for element in pressable if _is_harmless(element, theme)]
    controls = [Control(element, Certainty.WORDS) for element in harmless if _says_more(element)]
    numbered = [element for element in harmless if pagers.shown_number(element) is not None]
    following = [element for element in numbered if pagers.shown_number(element) == page_number + 1]
    controls += [Control(element, Certainty.NUMBER) for element in following]
    if not controls and links and not numbered:
        beside = [element for element in harmless[:3] if _is_beside_list(element, links[-1])]
        # Of several with words that we do not know, any might be a purchase. Of two arrows, the later leads on.
        unknown = beside if len(beside) == 1 else [element for element in reversed(beside) if not _labels(element)]
        controls += [Control(element, Certainty.PLACE) for element in unknown]
    return controls


def _cards(links: list[Element]) -> set[Element]:
    """Around each link, the largest element that holds no other."""
    if len(links) == 1:
        return {links[0].closest("article, li") or links[0]}
    seen: set[Element] = set()
    shared: set[Element] = set()
    for link in links:
        around = set(ancestors(link))
        shared |= seen & around
        seen |= around
    return {next(box for box in (link, *ancestors(link)) if parent_of(box) in shared) for link in links}


def _is_apart(box: Element) -> bool:
    if box.tag in ("header", "footer"):
        return enclosing(box, "main, section") is None
    if box.tag in _APART or box.attr("role") in _APART_ROLES or box.attr(FLOATS) is not None:
        return True
    if box.tag == "form" and box.select_one(_INPUTS):
        return True
    return box.tag not in ("html", "body") and bool(_NOTICE.search(f"{box.attr('id', '')} {box.attr('class', '')}"))


def _is_pressable(page: Page, element: Element, is_snapshot: bool) -> bool:
    if element.attr("disabled") is not None or element.attr("aria-disabled") == "true":
        return False
    if "disabled" in attribute(element, "class").split() or (is_snapshot and element.attr(NUMBER) is None):
        return False
    if element.tag == "a":
        target = page.absolute(element.attr("href"))
        # A real link loads more only if it stays with this theme, or if it is named so.
        return (
            not target
            or is_same_theme(page.url, target)
            or bool(re.search(r"load.?more", _names(element), re.IGNORECASE))
        )
    if element.tag == "input":
        return element.attr("type") in ("button", "submit")
    return is_snapshot or element.tag == "button" or element.attr("role") == "button" or "onclick" in element.attrs


def is_same_theme(url: str, other: str) -> bool:
    """Whether the other address is this theme's own, or that of another of its pages."""
    here = pagers.address_parts(url)
    there = pagers.address_parts(other)
    if (here.site, here.path) == (there.site, there.path) and here.query.items() <= there.query.items():
        return True
    # From "?tag=oil", "?p=75" is a post, and from "?cat=4", "?cat=5" is another theme.
    step = pagers.step_between(here, there)
    changed = [name for name, value in here.query.items() if there.query.get(name) != value]
    return step is not None and all(name in there.query and step.marker != "?" for name in changed)


def _labels(element: Element) -> list[str]:
    texts = xpath_texts(element, ".//text()[not(parent::style or parent::script)]")
    stated = (" ".join(texts[:12]), element.attr("aria-label"), element.attr("title"), element.attr("value"))
    return [" ".join(text.lower().split()) for text in stated if text and not text.isspace()]


def _names(element: Element) -> str:
    """What the author called it, its icon and a parent that holds nothing else."""
    parent = parent_of(element)
    around = [
        element,
        *islice(element.iter_elements(), 3),
        *([parent] if parent is not None and element.matches(":only-child") else []),
    ]
    naming = ("id", "class", "name", "data-testid", "data-action", "data-component", "onclick", "alt")
    return " ".join(attribute(box, name)[:300] for box in around for name in naming)


def _is_harmless(element: Element, theme: str) -> bool:
    """The theme's name does not count, so that "More on cookies" loads more."""
    labels = [label if label == theme else label.replace(theme, "") for label in _labels(element)]
    names = _names(element)
    if any(map(is_commitment, labels)) or _NOTICE.search(names) or element.attr("aria-haspopup") not in (None, "false"):
        return False
    if re.search(r"accept|agree|checkout|purchase|(?<![a-z])buy|sign-?(?:in|up)", names, re.IGNORECASE):
        return False
    if any(len(label) > 60 or _ANOTHER_JOB.search(label) for label in labels):
        return False
    is_named_otherwise = _ANOTHER_JOB.search(names) and not _NAMED_MORE.search(names)
    return pagers.wording(element) is not Wording.BACK and not is_named_otherwise


def _says_more(element: Element) -> bool:
    if pagers.shown_number(element) is not None:
        return False
    if pagers.wording(element) in _ONWARD or any(map(_MORE.search, _labels(element))):
        return True
    return bool(_NAMED_MORE.search(_names(element))) or pagers.is_named_next(element)


def _is_beside_list(element: Element, last_link: Element) -> bool:
    """Whether it follows the list with no words around it. Who asks for consent or money says so first."""
    holders = ancestors(last_link, 8)
    outer = (box for box in (element, *ancestors(element, 3)) if parent_of(box) in holders)
    box = next(outer, None)
    if box is None or (box.text.strip() != element.text.strip() and _has_prose(box)):
        return False
    if any(_PAGING_ATTRIBUTE.match(name) for name in element.attrs):
        return True
    earlier = (sibling for sibling in earlier_siblings(box) if sibling in holders or _has_prose(sibling))
    return next(earlier, None) in holders


def _has_prose(box: Element) -> bool:
    """Whether it has words outside controls, other than a count such as "6 of 25 stories"."""
    text = " ".join(xpath_texts(box, _PROSE)).strip()
    return bool(text) and not _COUNT.fullmatch(text)
