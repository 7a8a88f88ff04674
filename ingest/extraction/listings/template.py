"""What all of a site's listings have in common, and so belongs to no theme."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.listings.frames import Frame
from themecrawl.ingest.extraction.listings.spelling import find_mention
from themecrawl.ingest.extraction.listings.standing import StandingStories
from themecrawl.ingest.extraction.listings.theme_addresses import shape_of, slugs_of, theme_key
from themecrawl.ingest.extraction.listings.theme_names import ABRIDGED, FEED_TITLE, ThemeName, name_in_title
from themecrawl.ingest.records import Listing


@dataclass(frozen=True, slots=True)
class SiteTemplate:
    """Learned by comparing the first pages of a site's themes. From a single page it learns nothing."""

    names: Mapping[str, ThemeName | None] = field(default_factory=dict)
    """By `address_key` and by `theme_key`. A page that only says what all the others say has none."""
    frames: Mapping[tuple[str, str], Frame] = field(default_factory=dict)
    """The decoration of each caption, by the shape of the address and the caption's place."""
    standing: StandingStories = field(default_factory=StandingStories)

    @classmethod
    def learn(cls, first_pages: Sequence[Listing]) -> Self:
        distinct = {address_key(listing.url): listing for listing in first_pages}.values()
        # A feed is named as its theme's page is, if that is here too.
        with_pages = {theme_key(listing.url) for listing in distinct if listing.captions}
        themes = [_captioned(one) for one in distinct if one.captions or theme_key(one.url) not in with_pages]
        template = cls(frames=_frames(themes), standing=StandingStories.learn(themes))
        repeated = _repeated_names(themes)
        names = {address_key(listing.url): template._name(listing, repeated) for listing in themes}
        # Where "?page=12" and "?page=13" are two themes, neither is a later page of the other.
        keys = Counter(theme_key(listing.url) for listing in themes)
        for listing in themes:
            if keys[theme_key(listing.url)] == 1:
                names[theme_key(listing.url)] = names[address_key(listing.url)]
        return replace(template, names=names)

    def refine(self, listing: Listing) -> Listing:
        """The listing, a first page or a later one, with its bare name and without the stories that all pages show."""
        members = self.standing.members_of(listing)
        dropped = set(listing.article_urls).difference(members)
        refined = replace(
            listing,
            article_urls=members,
            dates={url: day for url, day in listing.dates.items() if url not in dropped},
            titles={url: title for url, title in listing.titles.items() if url not in dropped},
        )
        if _is_from_plugin(listing, "theme"):
            return refined
        captioned = _captioned(listing)
        known = [key for key in (address_key(listing.url), theme_key(listing.url)) if key in self.names]
        name = self.names[known[0]] if known else self._name(captioned, frozenset())
        if name is None:
            return replace(refined, theme=None, name_is_confirmed=False)
        # An error page at a later page's address shows nothing of the name.
        is_shown = any(name.text in text for text in captioned.captions.values())
        sources = {**listing.sources, "theme": name.source}
        return replace(refined, theme=name.text, name_is_confirmed=name.is_confirmed and is_shown, sources=sources)

    def _name(self, listing: Listing, repeated: frozenset[str]) -> ThemeName | None:
        found = _own_name(listing)
        if _is_from_plugin(listing, "theme") or not slugs_of(listing.url):
            return found
        if found and found.is_confirmed and found.text not in repeated:
            return found
        shape = shape_of(listing.url)
        for place, text in listing.captions.items():
            frame = self.frames.get((shape, place))
            name = frame.inside(text) if frame else None
            if not name or name in repeated:
                continue
            # The page's own reading may have taken off more, as when tags and categories were told apart.
            if found and found.text in name and found.text not in repeated and found.source != ABRIDGED:
                name = found.text
            return ThemeName(name, "other listings", _is_spelled(name, listing.url))
        return found if found and found.text not in repeated else None


def _own_name(listing: Listing) -> ThemeName | None:
    if not listing.theme:
        return None
    return ThemeName(listing.theme, listing.sources.get("theme", ""), listing.name_is_confirmed)


def _captioned(listing: Listing) -> Listing:
    """A feed, with its title read as a page's is."""
    if listing.captions or not listing.theme or _is_from_plugin(listing, "theme"):
        return listing
    name = name_in_title(listing.theme, listing.url)
    return replace(
        listing,
        theme=name.text,
        name_is_confirmed=name.is_confirmed,
        captions={FEED_TITLE: listing.theme},
        sources={**listing.sources, "theme": name.source},
    )


def _frames(themes: Sequence[Listing]) -> dict[tuple[str, str], Frame]:
    """Of the captions that differ from theme to theme."""
    examples: dict[tuple[str, str], list[tuple[str, str | None]]] = defaultdict(list)
    for listing in themes:
        if listing.article_urls or listing.name_is_confirmed:
            shape = shape_of(listing.url)
            for place, text in listing.captions.items():
                examples[shape, place].append((text, listing.theme if listing.name_is_confirmed else None))
    frames = {key: Frame.learn(found) for key, found in examples.items()}
    return {key: frame for key, frame in frames.items() if frame}


def _repeated_names(themes: Sequence[Listing]) -> frozenset[str]:
    """What several themes of one kind seem to be called is the site's word, such as "Archive", and no name."""
    sizes = Counter(shape_of(listing.url) for listing in themes)
    counts = Counter((shape_of(listing.url), listing.theme) for listing in themes if not _is_named_by_address(listing))
    return frozenset(
        name for (shape, name), count in counts.items() if name and count > 1 and 2 * count > min(sizes[shape], 5)
    )


def _is_named_by_address(listing: Listing) -> bool:
    slugs = slugs_of(listing.url)
    return not slugs or bool(listing.theme and find_mention(slugs[0], listing.theme))


def _is_spelled(name: str, url: str) -> bool:
    mentions = (find_mention(slug, name) for slug in slugs_of(url) if not slug.isdecimal())
    return any(mentions)


def _is_from_plugin(listing: Listing, name: str) -> bool:
    return listing.sources.get(name, "").startswith("plugin")
