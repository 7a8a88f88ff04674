"""Articles' own links to their themes, as evidence of membership."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import ColumnElement, Connection, func, literal, select

from themecrawl.ingest.addresses import page_key
from themecrawl.ingest.labels import join_label, split_label
from themecrawl.ingest.library.database import batches, upsert
from themecrawl.ingest.library.packing import digest
from themecrawl.ingest.library.schema.base import Moment
from themecrawl.ingest.library.schema.crawls import addresses, listings, memberships, theme_links
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.library.storing import Origin
from themecrawl.ingest.records import Collection, Theme, storable

_LINKS_WERE_READ = func.length(addresses.c.body_digest) > 0
"""An article that came another way than by a crawl has an empty digest."""


def link_key(url: str) -> str:
    """Equal for a theme's address and an article's link to it."""
    return digest(page_key(url))


def keep_links(connection: Connection, links: Mapping[int, Sequence[Theme]]) -> None:
    """Note each address's links, and make it a member of those themes that are crawled."""
    rows = [
        {
            "address_id": address_id,
            "link_key": link_key(theme.url),
            "url": storable(theme.url),
            "label": storable(join_label([*theme.parents, theme.name])),
        }
        for address_id, themes in links.items()
        for theme in themes
    ]
    if rows:
        connection.execute(upsert(connection, theme_links).on_conflict_do_nothing(), rows)
        _join_themes(connection, theme_links.c.address_id.in_(links))


def adopt_linking_articles(connection: Connection, listing_id: int) -> None:
    """Make members of the known articles that link to a theme."""
    _join_themes(connection, listings.c.id == listing_id)


def linked_themes(connection: Connection, site: str) -> list[Theme]:
    """The themes to which a site's articles link, each with its most frequent label and the number of its links."""
    links = func.count()
    query = select(theme_links.c.link_key, theme_links.c.label, func.min(theme_links.c.url), links).join(addresses)
    query = query.where(addresses.c.site == site).group_by(theme_links.c.link_key, theme_links.c.label)
    themes: dict[str, Theme] = {}
    for key, label, url, count in connection.execute(query.order_by(links.desc(), theme_links.c.label)):
        path = split_label(label)
        if path:
            theme = themes.get(key, Theme(path[-1], url, 0, path[:-1]))
            themes[key] = replace(theme, count=(theme.count or 0) + count)
    return list(themes.values())


def count_read_articles(connection: Connection, site: str) -> int:
    """How many of a site's articles a crawl has read the own links of."""
    is_read = addresses.c.resource_id.is_not(None) & _LINKS_WERE_READ
    return connection.scalar(select(func.count()).where(addresses.c.site == site, is_read)) or 0


def links_of(connection: Connection, address_ids: Iterable[int]) -> dict[int, list[str]]:
    links = defaultdict(list)
    query = select(*theme_links.c["address_id", "url"])
    for batch in batches(address_ids):
        for address_id, url in connection.execute(query.where(theme_links.c.address_id.in_(batch))):
            links[address_id].append(url)
    return links


def has_unread_articles(connection: Connection, site: str) -> bool:
    """Whether the library has articles of a site whose own links no crawl has read."""
    is_read = (addresses.c.resource_id == resources.c.id) & _LINKS_WERE_READ
    unread = select(resources.c.id).filter_by(site=site, collection=Collection.ARTICLES)
    return bool(connection.scalar(select(unread.where(~select(addresses.c.id).where(is_read).exists()).exists())))


def _join_themes(connection: Connection, condition: ColumnElement[bool]) -> None:
    now = literal(datetime.now(UTC), Moment)
    matches = (
        select(listings.c.id, theme_links.c.address_id, now, now, literal(Origin.ARTICLE.value))
        .select_from(theme_links.join(listings, listings.c.link_key == theme_links.c.link_key))
        .where(condition)
    )
    columns = ["listing_id", "address_id", "first_seen", "last_seen", "evidence"]
    connection.execute(upsert(connection, memberships).from_select(columns, matches).on_conflict_do_nothing())
