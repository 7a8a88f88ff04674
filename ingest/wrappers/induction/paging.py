"""Infers a theme's request for more from two that its page was seen to make."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from urllib.parse import quote, quote_plus, unquote_plus, urljoin, urlsplit

from themecrawl.ingest.extraction.scripted.answers import Answer, keys_of, link_styles
from themecrawl.ingest.extraction.scripted.embedded import nodes
from themecrawl.ingest.extraction.scripted.replies import first_values
from themecrawl.ingest.extraction.scripted.story_lists import StoryList
from themecrawl.ingest.records import RawPage
from themecrawl.ingest.wrappers.paging import CURSOR, PLACEHOLDER, Paging, PagingRequest, theme_values

# A name and its value: in a query or a form, in JSON, in JSON within a query, or as two segments of a path.
_FIELD = re.compile(
    r"""(?<![\w%-])(?P<name>[\w.-]+)(?:%5[BD]|[\[\]])*(?:=|/)(?=(?P<plain>[^&/?\n"]+))"""
    r"""|"(?P<key>[\w.-]+)"\s*:\s*\[?(?="(?P<string>[^"\\]+)"|(?P<number>[\d.]+))"""
    r"""|%22(?P<quoted_key>[\w.-]+)%22(?:%3A|:)(?=%22(?P<quoted_string>.+?)%22|(?P<quoted_number>[\d.]+))"""
)
_NUMBER = re.compile(r"(%[0-9A-Fa-f]{2}|\d+)")
# Scripts add the time, or a random number, to get past caches.
_TIMESTAMP = re.compile(r"\d{10,}")
_OF_THE_PAGE = re.compile(
    r"(?<![a-z])(?:id|Id|ID|cat|key)s?$|[a-z]Ids?$|(?i:tag|term|categor|topic|theme|section|collection|slug|nonce|token)"
)
_KEPT_HEADERS = re.compile(r"x-.*|hx-request|apollo.*")
_INDEX = re.compile(r"\[\d+\]")
_MOST_SOURCES = 50


@dataclass(frozen=True, slots=True)
class Watched:
    request: PagingRequest
    answer: RawPage


@dataclass(frozen=True, slots=True)
class _Change:
    """A request's text with a placeholder for what changes, and where a cursor is in an answer and in the page."""

    template: str
    cursor: str = ""
    first_cursor: str = ""


def induce_paging(
    first: RawPage, theme: str | None, watched: Sequence[Watched], members: Sequence[str]
) -> Paging | None:
    """A declaration that would have made the same requests, given the members that the page came to show."""
    page = Answer(first, first.url)
    styles = link_styles(page.page, members)
    for index, earlier in enumerate(watched):
        later = [each.request for each in watched[index + 1 :] if _is_next_request(earlier.request, each.request)]
        if not later:
            continue
        answer = Answer(earlier.answer, first.url)
        stories = _list_of_members(answer, members)
        listing = answer.read(stories) if stories else answer.members(None, styles)
        if keys_of(listing.article_urls).isdisjoint(keys_of(members)):
            continue
        for request in later:
            paging = _generalised(page, theme, (earlier.request, request), answer, len(listing.article_urls))
            if paging:
                return replace(paging, **asdict(stories)) if stories else paging
    return None


def is_made_by(first: RawPage, theme: str | None, paging: Paging, made: Sequence[PagingRequest]) -> bool:
    """Whether a theme's page has made the first request that a declaration would make for it."""
    values = first_values(first, theme, paging)
    return values is not None and _gist(paging.request(first.url, values, 0)) in map(_gist, made)


def names_the_theme(paging: Paging) -> bool:
    """Whether a declaration would ask each theme for its own members, and not all for those of the one watched."""
    if any(name != CURSOR and not re.search("nonce|token", name) for name in paging.names):
        return True
    fixed = (name for name, value, _ in _fields(f"{paging.url}\n{paging.body or ''}") if "<" not in value)
    return CURSOR in paging.values and not any(map(_OF_THE_PAGE.search, fixed))


def _gist(request: PagingRequest) -> str:
    return _TIMESTAMP.sub("", unquote_plus(_text(request, "")))


def _text(request: PagingRequest, origin: str) -> str:
    """The address and, on a second line, the body."""
    url = request.url.removeprefix(origin) if request.url.startswith(f"{origin}/") else request.url
    return url if request.body is None else f"{url}\n{request.body.decode(errors='replace')}"


def _list_of_members(answer: Answer, members: Sequence[str]) -> StoryList | None:
    """The list in a JSON answer with the most members, and the fewest other stories."""
    known = keys_of(members)

    def fit(stories: StoryList) -> tuple[int, int]:
        keys = keys_of(answer.read(stories).article_urls)
        return len(keys & known), -len(keys)

    found = [] if answer.json is None else list(answer.story_lists(members, with_all=True))
    # A list may be dealt over sections, of which another answer has more.
    joined = [
        replace(stories, items=_INDEX.sub("[]", stories.items) + "[]") for stories in found if "[" in stories.items
    ]
    best = max(joined + found, key=fit, default=None)
    return best if best and fit(best)[0] else None


def _is_next_request(request: PagingRequest, later: PagingRequest) -> bool:
    paths = [urlsplit(each.url).path.split("/") for each in (request, later)]
    is_same_place = len(paths[0]) == len(paths[1]) and sum(one != other for one, other in zip(*paths, strict=True)) <= 2
    return is_same_place and request.method == later.method and _text(request, "") != _text(later, "")


def _generalised(
    page: Answer, theme: str | None, requests: tuple[PagingRequest, PagingRequest], answer: Answer, size: int
) -> Paging | None:
    """From two requests, and the answer to the first with its number of members."""
    origin = urljoin(page.theme_url, "/").removesuffix("/")
    earlier, later = requests
    before = _text(earlier, origin)
    text = _text(later, origin)
    if PLACEHOLDER.search(text):
        return None
    # An article's number may rise too, but not by one or by the size of a page.
    change = _with_counters(before, text, lambda _, step: step in (1, size))
    change = change or _with_cursor(page, answer, before, text)
    change = change or _with_counters(before, text, lambda first, step: first % step == 0 and step <= 2 * size)
    if not change:
        return None
    template = change.template
    values = {CURSOR: change.first_cursor} if change.first_cursor else {}
    for name, value in sorted(theme_values(page.theme_url, theme).items(), key=lambda pair: -len(pair[1])):
        template = _with_placeholder(template, value, name)
    template = _with_page_values(template, page, values)
    headers = {
        name: _header(page, name, value, values)
        for name, value in later.headers.items()
        if _KEPT_HEADERS.fullmatch(name)
    }
    if later.body is not None and "multipart" in later.headers.get("content-type", ""):
        headers["Content-Type"] = later.headers["content-type"]
    url, _, body = template.partition("\n")
    return Paging(url, None if later.body is None else body, headers, values, change.cursor)


def _with_counters(before: str, text: str, is_step: Callable[[int, int], bool]) -> _Change | None:
    """The text with a counter for each number that has changed, if nothing else has."""
    pieces = _NUMBER.split(text)
    earlier_pieces = _NUMBER.split(before)
    if len(pieces) != len(earlier_pieces):
        return None
    counted = []
    for earlier, piece in zip(earlier_pieces, pieces, strict=True):
        are_small = all(number.isdecimal() and len(number) < 4 for number in (earlier, piece))
        step = int(piece) - int(earlier) if are_small else 0
        if earlier == piece or _TIMESTAMP.fullmatch(piece):
            counted.append(piece)
        elif step > 0 and is_step(int(earlier), step):
            counted.append(f"<{earlier}, {piece}, ...>")
        else:
            return None
    return _Change("".join(counted)) if counted != pieces else None


def _with_cursor(page: Answer, answer: Answer, before: str, text: str) -> _Change | None:
    """The text with <cursor> for a value from the answer before."""
    address = text.partition("\n")[0]
    earlier_values = {name: value for name, value, _ in _fields(before)}
    candidates = [(address, address, before.partition("\n")[0])]
    candidates += [(value, text[span], earlier_values.get(name, "")) for name, value, span in _fields(text)]
    for value, spelling, first_value in candidates:
        source = next(_sources(answer, value), None) if value != first_value else None
        if not source:
            continue
        template = _with_placeholder(text, spelling, CURSOR)
        if first_value in ("", "null", "undefined"):
            return _Change(template, source)
        first_source = source if page.value(source) == first_value else next(_sources(page, first_value), None)
        if first_source:
            return _Change(template, source, first_source)
    return None


def _fields(text: str) -> Iterator[tuple[str, str, slice]]:
    """Each name in a request, with its value and where that is spelled."""
    for field in _FIELD.finditer(text):
        name = field["name"] or field["key"] or field["quoted_key"]
        group = field.lastgroup or ""
        value = field[group] if field["key"] else unquote_plus(field[group])
        yield name, value, slice(*field.span(group))


def _with_placeholder(template: str, value: str, name: str) -> str:
    """The template with a placeholder wherever the value stands whole, in any of its spellings."""
    spellings = {value, quote(value), quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1]}
    any_spelling = "|".join(map(re.escape, sorted(spellings, key=len, reverse=True)))
    whole = rf"(?:(?<![\w%-])|(?<=%2[2F])|(?<=%3[AD]))(?:{any_spelling})(?![\w=-]|\"\s*:)"
    # Placeholders are matched first, so that nothing is replaced inside one.
    either = re.compile(rf"(<[^<>]*>)|{whole}")
    return either.sub(lambda found: found[1] or f"<{name}>", template)


def _with_page_values(template: str, page: Answer, values: dict[str, str]) -> str:
    """The template with placeholders for the theme's numbers and tokens, which are added to `values`."""
    end = len(template)
    for name, value, span in reversed(list(_fields(template))):
        is_particular = _OF_THE_PAGE.search(name) or (len(value) > 3 and re.search(r"\d", value))
        source = _named_source(page, name, value) if is_particular and "<" not in value and span.stop <= end else None
        if source:
            template = f"{template[: span.start]}<{_placeholder(name, source, values)}>{template[span.stop :]}"
            end = span.start
    return template


def _header(page: Answer, name: str, value: str, values: dict[str, str]) -> str:
    source = _named_source(page, name, value) if _OF_THE_PAGE.search(name) else None
    return f"<{_placeholder(name, source, values)}>" if source else value


def _placeholder(name: str, source: str, values: dict[str, str]) -> str:
    placeholder = re.sub(r"^[^a-z]+|[^a-z0-9_]", "", name.lower())
    if placeholder in ("", CURSOR, "theme", "path", "slug", *values):
        placeholder = f"value{len(values) + 1}"
    values[placeholder] = source
    return placeholder


def _named_source(page: Answer, name: str, value: str) -> str | None:
    """A small number may be anywhere by chance, so its place must be named as an identifier is."""
    for source in _sources(page, value):
        words = re.findall(r"[A-Za-z]+", source.partition(":")[2])
        if len(value) > 3 or any(word.lower() == name.lower() or _OF_THE_PAGE.search(word) for word in words[-3:]):
            return source
    return None


def _sources(answer: Answer, value: str) -> Iterator[str]:
    """The expressions that find a value in an answer: in its JSON, its attributes or its scripts' text."""
    tried = set()
    for source in _possible_sources(answer, value):
        if source not in tried and answer.value(source) == value:
            yield source
        tried.add(source)
        if len(tried) == _MOST_SOURCES:
            return


def _possible_sources(answer: Answer, value: str) -> Iterator[str]:
    for document in answer.documents:
        paths = [path for path, found in nodes(document) if type(found) in (str, int) and str(found) == value]
        for path in sorted(paths, key=lambda path: path.count("[")):
            # A value from the last item stays the last item's when the list is of another length.
            yield "json:" + re.sub(r"\[\d+\](?!.*\[\d)", "[-1]", path)
            yield f"json:{path}"
    for element in answer.page.tree.iter("*"):
        for name in (name for name, found in element.items() if found == value and re.fullmatch(r"[a-z-]+", name)):
            label = element.get("name", "")
            holder = f"[name='{label}']" if re.fullmatch(r"[\w-]+", label) else f"[{name}]"
            if name.startswith("data-") and len(answer.page.select(holder)) > 1:
                yield f"(//@{name})[last()]"
            yield f"{holder}::attr({name})"
    assignment = re.compile(rf"""\b([A-Za-z_]\w{{0,40}})["']?\s*[:=-]\s*["']?{re.escape(value)}(?![\w-])""")
    if value in answer.page.markup:
        for found in assignment.finditer(answer.page.markup):
            yield rf"re:\b{found[1]}\W+([\w=+/.-]+)"
