"""When an article was first published. Scripts and copyright lines never count, and no part of a date is guessed."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import islice

from turbohtml import Element

from themecrawl.ingest.dates import day_of, find_dates, parse_date
from themecrawl.ingest.extraction.dom import ancestors, enclosing, leading_text, subtree
from themecrawl.ingest.extraction.metadata.declared import Declared
from themecrawl.ingest.extraction.metadata.json_ld import types_of
from themecrawl.ingest.extraction.metadata.ranking import Candidate, band, hints, naming
from themecrawl.ingest.extraction.page import Page

Dated = Candidate[datetime | date]

# These are for texts in lower case, which are searched several times as fast.
_DATE_TAG = re.compile(r"date|time|publish|modified|created|issued|updated")
_NOT_PUBLICATION = re.compile(r"expir|valid|copyright|event|server|current|cache|render|generat|build|review|read")
_FIRST = re.compile(r"publi|issued|pubdate|pdate$|creat|release|erstellt")
_CHANGED = re.compile(
    r"updat|modifi|edited|revis|aktualis|geändert|änderung|bearbeitet|\bstand\b|mis à jour|actualiz|aggiorna|atualiz"
    r"|bijgewerkt|uppdaterad|oppdatert|opdateret|обновл|güncelle|更新|수정"
)
_PUBLISHED = re.compile(
    r"publi[sécké]|posted|written|veröffentlicht|erstellt|erschienen|geschrieben|verfasst|datum|\bdate\b|pubblicat"
    r"|mise? en ligne|geplaatst|опублик|yayın|发布|發布|公開|配信|입력"
)
_COPYRIGHT = re.compile(r"(?:©|\(c\)|copyright)\W{0,3}$")
_ELSEWHERE = re.compile(r"comment|kommentar|related|sidebar|widget|teaser|recent|popular|recommend")
_NAMED_DATE = re.compile(r"date|time|publish|posted|datum|meta|byline")
_IN_ADDRESS = re.compile(r"(?<![^\W_])(?:(?:19|20)\d\d([-/_]?)\d\d\1\d\d|\d\d-\d\d-20\d\d)(?!\d)")
_MONTH_IN_ADDRESS = re.compile(r"/((?:19|20)\d\d)[-/](\d\d)/")
_YEAR = re.compile(r"\d(?:\d{3}|[./]\d\d?[./]\d\d| ?月| ?[\u0e00-\u0e7f])")
_DATED_TYPES = frozenset({"webpage", "creativework", "videoobject", "audioobject", "podcastepisode", "imagegallery"})
_OLDEST = date(1971, 1, 1)  # Earlier ones are mostly an unset field: 0001-01-01 or Unix time 0.
_MAX_MENTIONS, _MAX_SHOWN = 12, 5


def date_candidates(page: Page, declared: Declared, headline: int, language: str | None) -> list[Dated]:
    """One candidate for each day that the page states, with its most exact time."""
    mentions = list(_declared_dates(declared, language))
    sure = any("declared first" in mention.features for mention in mentions)
    settled = sure and _is_settled(mentions)
    shown = [] if settled else list(islice(_shown_dates(page, headline, language, sure), _MAX_SHOWN))
    mentions += shown
    if not sure:
        mentions += _marked_dates(page, language)
    mentions += _address_dates(page.url)
    days: dict[date, list[Dated]] = defaultdict(list)
    for mention in _in_local_time(mentions):
        days[day_of(mention.value)].append(mention)
    if shown and not sure:
        nearest = min(shown, key=lambda mention: "labelled changed" in mention.features)
        days[day_of(nearest.value)].append(replace(nearest, features={"nearest"}))
    # A declared change only ever backs up a day that something else states.
    stated = {day: alike for day, alike in days.items() if any("declared changed" not in m.features for m in alike)}
    return [_merged(day, alike, sorted(days), page.url) for day, alike in stated.items()]


def _is_settled(declared: Sequence[Dated]) -> bool:
    """Whether all agree on the day, and it is the publisher's own: with an offset, or at a time far from night."""
    times = [mention.value for mention in declared if isinstance(mention.value, datetime) and mention.value.tzinfo]
    is_local = any(time.utcoffset() or 8 <= time.hour < 16 for time in times)
    return is_local and len({day_of(mention.value) for mention in declared}) == 1


def _declared_dates(declared: Declared, language: str | None) -> Iterator[Dated]:
    tags = [name for name in declared.meta if _DATE_TAG.search(name) and not _NOT_PUBLICATION.search(name)]
    others = [
        (text, "json-ld page datePublished")
        for thing in declared.things
        if thing is not declared.article and not _DATED_TYPES.isdisjoint(types_of(thing))
        for text in declared.texts(thing.get("datePublished") or thing.get("uploadDate"))
    ]
    stated = [*declared.stated("datePublished", "dateCreated", "dateModified"), *declared.tagged(*tags), *others[:1]]
    for text, source in stated[: 2 * _MAX_MENTIONS]:
        value = parse_date(text[:80], language)
        # A bare number is Unix time only where the name promises a publication.
        name = source.lower()
        kind = "changed" if _CHANGED.search(name) else "first" if _FIRST.search(name) else "plain"
        if value and day_of(value) >= _OLDEST and (kind != "plain" or not text.isdigit() or len(text) == 8):
            kind = "page" if source.startswith("json-ld page") else kind
            yield Candidate(value, source, {source, f"declared {kind}"})


def _shown_dates(page: Page, headline: int, language: str | None, sure: bool) -> Iterator[Dated]:
    """The dates in the text, nearest to the headline first. Far ones count only if none is declared or near."""
    blocks = page.layout.blocks
    before, after = (3, 8) if sure else (30, 250)
    near, found_near = range(headline - 3, headline + 12), False
    reach = range(max(headline - before, 0), min(headline + after, len(blocks)))
    places = (place for place in reach if len(blocks[place].text) <= 220 or place in near)
    for place in sorted(places, key=lambda place: place - headline if place > headline else 3 * (headline - place)):
        block, is_near = blocks[place], place in near
        if found_near and not is_near:
            return
        if not _YEAR.search(block.text, 0, 250):
            continue
        box = page.layout.boxes[block.box]
        text = block.text[:250]
        spaced = _spaced(box) if len(block.text) < 150 and box.select_one("*") else text
        if len(spaced) < len(text) + 20:
            text = spaced
        for candidate in _dates_in(text, box, language, len(block.text)):
            distance = place - headline
            candidate.features.add(band("distance", distance, -12, -3, 0, 1, 3, 6, 12, 30, 80))
            if block.linked > 0.8 * len(block.text):
                candidate.features.add("linked")
            # A date in running text tells of an event, and one far from the headline belongs to something else.
            if _is_credible(candidate.features, distance):
                # The day of a change beside the headline leaves the first day still to be found.
                found_near |= is_near and (sure or "labelled changed" not in candidate.features)
                yield replace(candidate, features=_beside_declared(candidate.features)) if sure else candidate


def _is_credible(features: set[str], distance: int) -> bool:
    """A date in running text tells of an event, and one in a box of teasers or comments is not the article's."""
    if "elsewhere" in features and not -4 < distance < 8:
        return False
    if "in prose" in features:
        return "labelled first" in features
    marked = not features.isdisjoint({"labelled first", "labelled changed", "named date", "alone"})
    return marked or -4 < distance < 12


def _beside_declared(features: set[str]) -> set[str]:
    """A shown date has less to say where one is declared, so it gets features of its own."""
    kept = features & {"shown", "labelled first", "labelled changed", "named changed", "in prose", "in heading"}
    return {f"{feature} beside declared" for feature in kept}


def _marked_dates(page: Page, language: str | None) -> Iterator[Dated]:
    """What the layout does not show: attributes, and the footer of an article."""
    for number, element in enumerate(islice(page.dom.iter_elements(("time", "abbr", "relative-time")), _MAX_MENTIONS)):
        value = parse_date(element.attr("datetime") or element.attr("title") or "", language)
        if value and day_of(value) >= _OLDEST:
            features = _setting(element)
            if "elsewhere" not in features or number == 0:
                yield Candidate(value, "time element", {*features, *hints("time", element), band("time", number, 1, 2)})
    for footer in islice(page.dom.iter_elements("footer"), 3):
        text = _spaced(footer)
        if len(text) < 400 and enclosing(footer, "article, main") is not None:
            for candidate in _dates_in(text, footer, language, 0):
                if "elsewhere" not in candidate.features:
                    yield replace(candidate, features=candidate.features | {"footer"})


def _dates_in(text: str, box: Element, language: str | None, length: int) -> Iterator[Dated]:
    start = 0
    for mention in find_dates(text, language)[:3]:
        label, start = text[max(start, mention.start - 35) : mention.start].lower(), mention.end
        if _COPYRIGHT.search(label) or text.lower().startswith(("©", "copyright")) or day_of(mention.value) < _OLDEST:
            continue
        rest = length - (mention.end - mention.start)
        inner = _innermost(box, text[mention.start : mention.end].split()[0])
        features = {"shown", band("rest", rest, 3, 15, 40, 100), *_setting(inner), *hints("shown", inner)}
        facts = {
            "labelled changed": _CHANGED.search(label),
            "labelled first": rest < 200 and _PUBLISHED.search(label or text[mention.end :][:40].lower()),
            "with time": isinstance(mention.value, datetime),
            "alone": rest < 40,
            "in prose": rest > 100 and mention.start > 30,
            "in heading": box.tag[1:].isdigit(),
        }
        yield Candidate(mention.value, "visible text", features | {fact for fact, holds in facts.items() if holds})


def _spaced(element: Element) -> str:
    return " ".join(" ".join(islice(element.strings, 60)).split())


def _innermost(box: Element, word: str) -> Element:
    return next((element for element in islice(subtree(box), 30) if word in leading_text(element)), box)


def _setting(element: Element) -> set[str]:
    around = [element, *ancestors(element, 6)]
    around = [outer for outer in around if outer.tag not in ("body", "html")]
    names = [naming(outer).lower() for outer in around]
    facts = {
        "named date": _NAMED_DATE.search(" ".join(names[:2])) or element.tag == "time",
        "named changed": _CHANGED.search(names[0] if names else ""),
        "named first": _FIRST.search(" ".join(names[:2])),
        "elsewhere": any(
            (outer.tag == "aside" or _ELSEWHERE.search(name)) and next(subtree(outer, "h1"), None) is None
            for outer, name in zip(around, names, strict=True)
        ),
        "in list": any(outer.tag == "li" for outer in around),
    }
    return {fact for fact, holds in facts.items() if holds}


def _address_dates(url: str) -> Iterator[Dated]:
    match = _IN_ADDRESS.search(url)
    day = match and parse_date(match[0].replace("_", "-"), day_first=True)
    if day:
        yield Candidate(day, "address", {"address"})


def _in_local_time(mentions: Sequence[Dated]) -> Iterator[Dated]:
    """One instant is often stated both in UTC and with the publisher's offset, which may make it another day."""
    zoned = (mention for mention in mentions if isinstance(mention.value, datetime) and mention.value.utcoffset())
    local: dict[date, Dated] = {mention.value: mention for mention in reversed(list(zoned))}
    for mention in mentions:
        twin = local.get(mention.value, mention) if mention.source != "visible text" else mention
        yield replace(twin, features=mention.features)


def _exactness(mention: Dated) -> tuple[bool, bool, bool]:
    """A time of publication, with its offset, is best; the time of a change on the same day is not wanted."""
    changed = any("changed" in feature for feature in mention.features)
    return not changed, getattr(mention.value, "tzinfo", None) is not None, isinstance(mention.value, datetime)


def _merged(day: date, mentions: Sequence[Dated], days: Sequence[date], url: str) -> Dated:
    features = set().union(*(mention.features for mention in mentions))
    features.add(band("mentions", len(mentions), 2, 3, 5))
    if len(days) > 1:
        features.add("earliest" if day == days[0] else "latest" if day == days[-1] else "between")
    if any(abs((day - other).days) == 1 for other in days):
        features.update(f"{kind} a day apart" for kind in features & {"address", "shown beside declared"})
    if month := _MONTH_IN_ADDRESS.search(url):
        features.add("month of address" if (day.year, day.month) == (int(month[1]), int(month[2])) else "other month")
    return replace(max(mentions, key=_exactness), features=features)
