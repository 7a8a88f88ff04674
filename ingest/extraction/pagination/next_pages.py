"""Where an article or a listing goes on."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from string import digits
from urllib.parse import quote

from turbohtml import Element

from themecrawl.ingest.addresses import is_web, without_tracking
from themecrawl.ingest.extraction.dom import ancestors, attribute, enclosing, later_siblings, leading_text, subtree
from themecrawl.ingest.extraction.metadata.ranking import naming
from themecrawl.ingest.extraction.page import Page, text_of
from themecrawl.ingest.extraction.pagination import pagers
from themecrawl.ingest.extraction.pagination.pagers import LinkAddress, Step, Wording, address_parts

MAX_ARTICLE_PAGES = 100
"""A larger number in an address is the article's own, and the one after it is another story's."""

_MAX_CANDIDATES = 300
_HEADLINE_DEPTH = 2
_SMALL_NUMBER = re.compile(r"(?<!\d)\d{1,5}(?:/|/?index\.\w+|\.\w+)?(?:#\w*)?$|page")
_STORY_NUMBER = re.compile(r"\d{6,}")
_RELATIVE = re.compile(r"[.?]|[^/:]+(?:/[^/]*)?/?$")
_NOT_FROM_ROOT = "a[href]:not([href^='/'], [href^='http' i], [href^='#'])"
_FITS_SELECTOR = re.compile(r'[^"\\\x00-\x1f\ud800-\udfff]+')
_SHARING = re.compile(r"^#|^mailto:|=https?(?::|%3a)|[?&](?:share|replytocom)=")
_SINGLE_WORDS = re.compile(
    r"single[- ]page|(?:on|as|in) (?:one|a single|1) page|view all(?: pages)?$|all pages|auf einer seite"
    r"|komplettansicht|alle seiten|(?:une )?seule page|(?:una )?sola p[aá]gina|p[aá]gina [uú]nica|op (?:één"
    r"|een|1) pagina|jednej stronie|одной странице|tek sayfa|全文(?:表示|阅读)|[阅閱][读讀]全文|显示全文"
    r"|[1１一]ページで|show all$|semua$"
)
_SINGLE_ADDRESS = re.compile(
    r"single_?-?page|(?:page|pages|pagewanted|seite|pagina|view|p|display)=(?:all|alle|full|single)\b|komplettansicht"
    r"|printpagedarticle|(?:showall|full_?page|onepage|all_?pages)=(?:1|true)|/(?:all|seite-alle|page/all)/?$",
    re.IGNORECASE,
)
_COMMENTS_HEADING = re.compile(
    r"\W*\d*\W*(?:comments?|(?:leser)?kommentare?|commentaires?|comentarios?|commenti|reacties)\W*\d*\W*", re.IGNORECASE
)
_NAMED_TEASERS = re.compile(
    r"related|teaser|recommend|sidebar|widget|more-|load-?more|infinite|views?-|latest", re.IGNORECASE
)
_NAMED_NEIGHBOURS = re.compile(r"(?:post|article|story)[-_]?nav|(?:next|prev)[-_]?(?:post|article|story)|adjacent")
_STORY_NAME = re.compile(r"[-_].*[-_]|\d{4}")
_NAMED_WIDGET = re.compile(r"calendar|kalender|carousel|slider|slick|swiper|gallery|datepicker", re.IGNORECASE)
_SCRIPTED = "[onclick], [data-href], [data-url], [data-next], [data-next-url]"
_SCRIPT_TARGET = re.compile(r"""(?:location(?:\.href)? ?= ?|(?:assign|replace|open)\( ?)['"]([^'"]+)""")
_QUOTED_ADDRESS = re.compile(r"""['"]((?:https?:|\\?/|\?)[^'"\s]+)['"]""")
_LISTING_WORDS = {
    Wording.NEXT_PAGE: 4,
    Wording.OLDER: 3,
    Wording.NEXT: 2.5,
    Wording.ARROW: 1.5,
    Wording.MORE: 1,
    Wording.BACK: -1,
    Wording.ANOTHER_THING: -2,
    Wording.NONE: 0,
}
_ENOUGH = 3


def continuation(page: Page, canonical_url: str | None, headline: Element | None) -> tuple[str | None, str | None]:
    """The addresses of the article's next page and of its single-page view.

    Both must be the article's own address with something added or counted up, which the next story's never is.
    """
    homes = _own_addresses(page.url, canonical_url)
    single_page_url = None
    links: dict[str, list[tuple[Element, Step | None]]] = defaultdict(list)
    barred = set()
    for link, url in islice(_links_near(page, homes, headline), _MAX_CANDIDATES):
        there = address_parts(url)
        if there in homes or not any(there.site == home.site for home in homes):
            continue
        step = next(filter(None, (pagers.step_between(home, there) for home in homes)), None)
        if _is_single_page(link, url, there, homes):
            single_page_url = single_page_url or without_tracking(url)
        elif step and step.by_one and (pagers.pages_comments(link, url) or _pages_something_else(link)):
            barred.add(without_tracking(url))
        elif (
            _continues(page, link, step, headline)
            and not _is_first_page(there, homes[0])
            and not pagers.pages_comments(link, url)
        ):
            links[without_tracking(url)].append((link, step))
    # The head's rel=next often names the pager of comments or teasers, unless the text has a link there too.
    sound = (url for url, found in links.items() if url not in barred or any(link.tag == "a" for link, _ in found))
    return next(sound, None), single_page_url


def next_listing_page(page: Page) -> tuple[str, Element] | None:
    """The address of a listing's next page, and the last element that leads there."""
    here = address_parts(page.url) if is_web(page.url) else LinkAddress("", "", {})
    evidence: dict[str, dict[str, float]] = defaultdict(dict)
    elements = {}
    for link, href in _pager_links(page):
        url = page.absolute(href) if _may_page(link, href) else None
        there = address_parts(url) if url else here
        if url is None or there == here or (here.site and there.site != here.site):
            continue
        weights = _listing_evidence(page, link, here, there)
        if weights and not pagers.pages_comments(link, url):
            url = without_tracking(url)
            known = evidence[url]
            known.update({kind: max(weight, known.get(kind, weight)) for kind, weight in weights.items()})
            elements[url] = link
    totals = {url: sum(weights.values()) for url, weights in evidence.items()}
    best = max(totals, key=totals.__getitem__, default="")
    if totals.get(best, 0) < _ENOUGH or (elements[best].tag == "link" and _pager_has_ended(page, here)):
        return None
    return best, elements[best]


def _pager_has_ended(page: Page, here: LinkAddress) -> bool:
    """Some heads name a next page even on the last one, whose numbered pager only leads back."""
    before = (pagers.page_number(here) or 1) - 1
    numbered = (
        link for link in page.dom.iter_elements("a") if leading_text(link) and pagers.shown_number(link) == before
    )
    return before > 0 and any(map(pagers.in_pager, islice(numbered, 10)))


def _own_addresses(*urls: str | None) -> list[LinkAddress]:
    """The page's address, and its canonical one unless that is the first page's or the single-page view's."""
    homes = [address_parts(url) for url in dict.fromkeys(urls) if url and is_web(url)]
    if len(homes) == 2 and (
        pagers.step_between(homes[1], homes[0]) or not homes[1].path or _SINGLE_ADDRESS.search(str(urls[1]))
    ):
        return homes[:1]
    return homes


def _links_near(page: Page, homes: Sequence[LinkAddress], headline: Element | None) -> Iterator[tuple[Element, str]]:
    """The few links that may lead to this article: those with its name or number, and relative ones."""
    names = set()
    for path in {home.path for home in homes}:
        stems = [stem for stem, _, number in pagers.path_numbers(path)[:1] if number < MAX_ARTICLE_PAGES]
        for name in map(_name, (path, path.rstrip(digits) or path, *stems)):
            names |= {name, quote(name, errors="replace").lower()}
        names.update(_STORY_NUMBER.findall(path.rpartition("/")[2]))
    own = "/" + page.url.lower().partition("#")[0].split("/", 3)[-1]
    # Quotes and backslashes would have to be escaped, and the name's quoted form is among the names anyway.
    with_name = [f'a[href*="{name}" i]' for name in names if _FITS_SELECTOR.fullmatch(name)]
    for link in _links_from(page, headline, ", ".join([*with_name, _NOT_FROM_ROOT])):
        href = attribute(link, "href").lower()
        if not (any(name in href for name in names) or _is_relative(href)):
            continue
        if (len(own) > 1 and href.partition("#")[0].endswith(own)) or _SHARING.search(href):
            continue
        if url := page.absolute(link.attr("href")):
            yield link, url


def _is_relative(href: str) -> bool:
    return not href.startswith(("/", "http", "#")) and _RELATIVE.match(href) is not None


def _links_from(page: Page, headline: Element | None, selector: str) -> list[Element]:
    """The head's next links, and the matches from the article's box on. Those above it are menus and breadcrumbs."""
    links = page.dom.select(selector)
    around = [] if headline is None else ancestors(headline)[_HEADLINE_DEPTH:-1]
    around = around[next((n for n, box in enumerate(around) if box.tag == "article"), 0) :]
    if links and around:
        later = (part for box in around for part in later_siblings(box) if part.tag not in ("aside", "footer"))
        parts = {around[0], *later}
        links = [link for link in links if link in parts or not parts.isdisjoint(ancestors(link))]
    return page.dom.select("link[rel~=next i]") + links


def _is_first_page(there: LinkAddress, here: LinkAddress) -> bool:
    backwards = pagers.step_between(there, here)
    return backwards is not None and backwards.old is None and (backwards.named or backwards.new < MAX_ARTICLE_PAGES)


def _name(path: str) -> str:
    """The part of a path that tells one article from the others."""
    steps = path.split("/")
    return (steps[-1] if len(steps[-1]) > 5 else "/".join(steps[-2:]))[:30]


def _is_single_page(link: Element, url: str, there: LinkAddress, homes: Sequence[LinkAddress]) -> bool:
    stems = {home.path for home in homes} | {
        stem for home in homes for stem, _, _ in pagers.path_numbers(home.path)[:1]
    }
    if not any(there.path.startswith(stem) for stem in stems if stem):
        return False
    worded = any(len(label) < 50 and _SINGLE_WORDS.search(label) for label in pagers.labels(link))
    added = any(there.path != home.path or there.query != home.query for home in homes)
    addressed = _SINGLE_ADDRESS.search(url) and not re.search(r"print(?!paged)|druck", url + naming(link))
    return added and bool(worded or addressed) and not pagers.pages_comments(link, url)


def _continues(page: Page, link: Element, step: Step | None, headline: Element | None) -> bool:
    words = pagers.wording(link)
    if step is None or step.marker == "+":
        # Some sites give each page a name of its own; the link still holds the article's name or number.
        return words is Wording.NEXT_PAGE
    if step.new > MAX_ARTICLE_PAGES or words in (Wording.BACK, Wording.ANOTHER_THING, Wording.OLDER):
        return False
    number = pagers.shown_number(link)
    if not step.by_one:
        from_zero = step.old is None and step.new == 1 and step.named
        return from_zero and (words in (Wording.NEXT_PAGE, Wording.NEXT) or number == 2)
    if words is Wording.NEXT_PAGE or (
        number == step.new and (step.named or pagers.follows_current(page, link, number))
    ):
        return True
    if number is not None and number != step.new:
        return False
    # Blogs number a repeated title "-2", and small sites count their stories "/2", "/3".
    own_page = step.named or (step.old is None and step.marker in "/_")
    pointed = pagers.is_rel_next(link) or pagers.is_named_next(link) or words in (Wording.NEXT, Wording.ARROW)
    if own_page and pointed:
        return True
    if words in (Wording.NEXT, Wording.ARROW) and _is_within_article(link, headline) and _names_story(page, step):
        return True
    return (own_page or pointed) and pagers.in_pager(link) and _is_slug(page, step)


def _is_within_article(link: Element, headline: Element | None) -> bool:
    """Whether it stands with the text, in a box of the headline's. A link to the next story stands apart."""
    above_headline = set() if headline is None else set(ancestors(headline))
    for box in ancestors(link):
        if box.tag == "article" or box in above_headline:
            return box.tag == "article" or _RELATIVE.match(attribute(link, "href")) is not None
        if box.tag == "aside" or _NAMED_NEIGHBOURS.search(naming(box)):
            break
    return False


def _names_story(page: Page, step: Step) -> bool:
    """Whether the address tells the story without its number, unlike /news/12 or /episode-7."""
    if step.old is None:
        return step.marker != "?"
    stem = address_parts(page.url).path.rstrip(digits).rstrip("/-_,.")
    return step.marker != "?" and _STORY_NAME.search(stem.rpartition("/")[2]) is not None


def _is_slug(page: Page, step: Step) -> bool:
    return step.named or len(address_parts(page.url).path) > 25


def _pages_something_else(link: Element) -> bool:
    """Whether the pager stands in a box of teasers, or under the heading of the comments."""
    for box in ancestors(link, 5):
        if box.tag in ("body", "head") or box.select_one("h1") is not None:
            break
        headings = list(islice(subtree(box, "h2", "h3", "h4", "h5"), 12))
        teasers = sum(
            heading.select_one("a") is not None or enclosing(heading, "a") is not None for heading in headings
        )
        if headings and _COMMENTS_HEADING.fullmatch(text_of(headings[0])):
            return True
        if sum(len(leading_text(paragraph)) > 200 for paragraph in islice(subtree(box, "p"), 20)) > 1 and teasers < 3:
            break
        if teasers >= 3 or box.tag == "aside" or _NAMED_TEASERS.search(naming(box)):
            return True
    return False


def _pager_links(page: Page) -> Iterator[tuple[Element, str]]:
    """Pagers end a list, so of a great many links the first few and the last ones are enough."""
    links = [link for link in page.dom.iter_elements(("a", "link")) if link.tag == "a" or pagers.is_rel_next(link)]
    for link in links if len(links) <= 3000 else [*links[:1000], *links[-2000:]]:
        href = attribute(link, "href")
        if href.lower().startswith("javascript:"):
            href = _script_target(href)
        if href and not href.startswith("#"):
            yield link, href
    for element in page.dom.select(_SCRIPTED)[-1000:]:
        data = (element.attr(name) for name in ("data-next-url", "data-next", "data-href", "data-url"))
        href = _script_target(attribute(element, "onclick")) or next(filter(None, data), "")
        if re.search(r"[/?]", href):
            yield element, href


def _may_page(link: Element, href: str) -> bool:
    """A quick first look, as most links are menu entries and teasers."""
    if _SMALL_NUMBER.search(href[-60:]) or "?" in href or pagers.is_rel_next(link) or "ext" in attribute(link, "class"):
        return True
    return pagers.wording(link) is not Wording.NONE or pagers.shown_number(link) is not None


def _script_target(script: str) -> str:
    match = _SCRIPT_TARGET.search(script) or _QUOTED_ADDRESS.search(script)
    return match[1].replace("\\/", "/") if match else ""


def _listing_evidence(page: Page, link: Element, here: LinkAddress, there: LinkAddress) -> dict[str, float]:
    """The weight of each kind of evidence that a link leads to the next page; none if it cannot."""
    step, words, number = pagers.step_between(here, there), pagers.wording(link), pagers.shown_number(link)
    rel = pagers.is_rel_next(link)
    if not (step or rel or number or words is not Wording.NONE or "ext" in naming(link) or not pagers.labels(link)):
        return {}
    if any(_NAMED_WIDGET.search(naming(box)) for box in ancestors(link, 3)):
        return {}
    if rel and step and _counts_down(page, step):
        return {"rel": _ENOUGH, "address": 2}
    if _leads_back(here, there, step) or _is_back_from_oldest(link, step):
        return {}
    weights = {"rel": 3.0 * rel, "words": _LISTING_WORDS[words], "name": 1.5 * pagers.is_named_next(link)}
    if words is Wording.BACK and step and step.named and step.by_one:
        weights["words"] = 0  # Blogs call their next page "previous posts".
    if number is not None:
        # A calendar's days look like a pager, but lead to dates.
        paged = step or not re.search(r"\d{4}\D\d\d\D\d\d(?!t)", f"{there.path} {there.query}".lower())
        weights["number"] = 3 if paged and pagers.follows_current(page, link, number) else -1
    pager = link.tag != "link" and (pagers.in_pager(link) or pagers.counts_more_pages(link))
    if pager and any(weight > 0 for weight in weights.values()):
        weights["pager"] = 1
    weights["address"] = _address_weight(here, there, step, pager)
    return weights


def _counts_down(page: Page, step: Step) -> bool:
    """Some sites number their pages from the oldest: the first leads to the highest number, and each to a lower."""
    previous = (link for link in page.dom.iter_elements(("a", "link")) if "prev" in attribute(link, "rel").split())
    if step.old is None:
        return step.named and step.new > 2 and next(previous, None) is None
    here = address_parts(page.url)
    steps_back = (pagers.step_between(here, address_parts(page.absolute(link.attr("href")) or "")) for link in previous)
    return step.new == step.old - 1 and any(back is None or back.new > step.old for back in steps_back)


def _is_back_from_oldest(link: Element, step: Step | None) -> bool:
    """Where pages count down, the last is number 1, and its link to number 2 is marked as leading back."""
    return step is not None and step.old == 1 and "prev" in attribute(link, "rel").split()


def _leads_back(here: LinkAddress, there: LinkAddress, step: Step | None) -> bool:
    if step:
        return step.old is not None and step.new < step.old and (step.named or step.marker == "+") and step.old < 10**6
    return _is_first_page(there, here)


def _address_weight(here: LinkAddress, there: LinkAddress, step: Step | None, pager: bool) -> float:
    if step and step.named:
        return 3 if step.by_one and step.new < 10_000 else 0.5 if step.new == 1 else -1.5
    if step:
        counted = step.by_one and step.new < 1000
        return 1 if counted or step.marker == "+" else 0 if pager else -1.5
    if here.path == there.path or not here.site:
        return 0.5
    number = pagers.page_number(there)
    if number is not None and number < 10_000:
        return 0.5 if number == (pagers.page_number(here) or 1) + 1 else -1
    # Anything else is more likely a story than a page, unless the words leave no doubt.
    return 0 if there.query and pager else -1 if there.query or re.search(r"\D\d{1,3}$", there.path) else -2.5
