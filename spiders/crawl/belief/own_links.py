"""Whether a site's articles name their themes in full, so that a missing link means no."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from themecrawl.ingest.extraction.listings.theme_addresses import shape_of
from themecrawl.ingest.library.crawls.own_links import link_key

_ENOUGH = 15


def proven_shapes(members: Mapping[str, Sequence[str]], links: Mapping[str, Sequence[str]]) -> dict[str, bool]:
    """For each shape of theme address on which there is enough evidence, whether all members link back.

    `members` has the articles that each theme's page lists, and `links` the own links of those that were read.
    Some article must link to two themes of the shape, since many sites show only the first.
    """
    links_back: dict[str, list[bool]] = defaultdict(list)
    for theme, articles in members.items():
        read = [links[article] for article in articles if article in links]
        links_back[shape_of(theme)] += [link_key(theme) in map(link_key, urls) for urls in read]
    shapes = [[shape_of(url) for url in urls] for urls in links.values()]
    with_several = {shape for found in shapes for shape in found if found.count(shape) > 1}
    return {
        shape: all(found)
        for shape, found in links_back.items()
        if not all(found) or (len(found) >= _ENOUGH and shape in with_several)
    }
