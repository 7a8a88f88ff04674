"""The stories that stand on every listing of a site, such as its top stories, and so are no theme's members."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from themecrawl.ingest.records import Listing

# Two or three themes may well have their newest story in common, and a few more may share one further down.
_SOME_THEMES = 4
_MANY_THEMES = 10


@dataclass(frozen=True, slots=True)
class StandingStories:
    boxes: frozenset[str] = frozenset()
    """The places that hold only such stories, whichever those are at the moment."""
    stories: Mapping[str, frozenset[str]] = field(default_factory=dict)
    """Single stories, by their place."""

    @classmethod
    def learn(cls, first_pages: Sequence[Listing]) -> Self:
        """Pages with the same members count once: they are one theme twice, or one error page."""
        pages = list({frozenset(page.article_urls): page for page in first_pages if page.boxes}.values())
        places: dict[str, Counter[str]] = defaultdict(Counter)
        for page in pages:
            for place, urls in page.boxes.items():
                places[place].update(urls)
        boxes = set()
        stories = {}
        for place, counts in places.items():
            everywhere = frozenset(url for url, count in counts.items() if count == len(pages))
            if len(pages) >= _SOME_THEMES and _is_mostly_constant(counts, len(pages)) and _is_extra(place, pages):
                boxes.add(place)
            elif (everywhere and len(pages) >= _MANY_THEMES) or (len(pages) > 1 and len(everywhere) == len(counts) > 1):
                stories[place] = everywhere
        return cls(frozenset(boxes), stories)

    def members_of(self, listing: Listing) -> tuple[str, ...]:
        """A story stays if it also stands somewhere else on the page."""
        if not listing.boxes:
            return listing.article_urls
        own: set[str] = set()
        for place, urls in listing.boxes.items():
            if place not in self.boxes:
                own |= set(urls) - self.stories.get(place, frozenset())
        return tuple(url for url in listing.article_urls if url in own)


def _is_mostly_constant(counts: Counter[str], pages: int) -> bool:
    """A box may leave out the stories of the list beside it, and may change during a crawl."""
    constant = sum(count for count in counts.values() if count > 0.75 * pages)
    return constant >= 0.75 * counts.total()


def _is_extra(place: str, pages: Sequence[Listing]) -> bool:
    """Whether most pages have members elsewhere too. If not, this is the main list, of themes that overlap."""
    with_others = sum(not set(page.boxes.get(place, ())).issuperset(page.article_urls) for page in pages)
    return 2 * with_others > len(pages)
