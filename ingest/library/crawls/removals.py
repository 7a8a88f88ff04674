"""Articles and sites that the user has removed, and that no crawl brings back."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, select

from themecrawl.ingest.library.crawls.frontier import State, enlist
from themecrawl.ingest.library.database import batches, upsert
from themecrawl.ingest.library.packing import Link
from themecrawl.ingest.library.schema.crawls import addresses, listings, removed_sites
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.records import Collection


def resources_at(connection: Connection, urls: Sequence[str], collection: Collection) -> dict[str, int]:
    """The resource at each address that has one, be that its own address or one that led to it."""
    found: dict[str, int] = {}
    for batch in batches(map(Link.to, urls)):
        identities = [link.identity for link in batch]
        own = select(*resources.c["identity", "id"]).where(resources.c.identity.in_(identities))
        aliases = (
            select(addresses.c.identity, resources.c.id).join(resources).where(addresses.c.identity.in_(identities))
        )
        queries = (query.where(resources.c.collection == collection) for query in (aliases, own))
        numbers = {identity: number for query in queries for identity, number in connection.execute(query)}
        found |= {link.url: numbers[link.identity] for link in batch if link.identity in numbers}
    return found


def ban_addresses(connection: Connection, urls: Sequence[str], numbers: Sequence[int]) -> None:
    """Ban these addresses, and every address of these resources."""
    for batch in batches(numbers):
        own = connection.scalars(select(resources.c.url).where(resources.c.id.in_(batch)))
        enlist(connection, map(Link.to, own), local=False)
        identities = select(resources.c.identity).where(resources.c.id.in_(batch))
        _mark(connection, addresses.c.resource_id.in_(batch) | addresses.c.identity.in_(identities))
    for listed in batches(enlist(connection, map(Link.to, urls), local=False)):
        _mark(connection, addresses.c.id.in_([address.id for address in listed]))


def ban_site(connection: Connection, site: str) -> None:
    """Forget the site's themes too, since their stored pages are the site's text as well."""
    connection.execute(upsert(connection, removed_sites).on_conflict_do_nothing(), {"site": site})
    connection.execute(listings.delete().filter_by(site=site))
    articles = select(resources.c.id).filter_by(site=site, collection=Collection.ARTICLES)
    _mark(connection, (addresses.c.site == site) | addresses.c.resource_id.in_(articles))


def lift_bans(connection: Connection, urls: Sequence[str], sites: Sequence[str]) -> None:
    connection.execute(removed_sites.delete().where(removed_sites.c.site.in_(sites)))
    pardon = addresses.update().filter_by(state=State.REMOVED).values(state=State.PENDING)
    connection.execute(pardon.where(addresses.c.site.in_(sites)))
    for batch in batches(Link.to(url).identity for url in urls):
        named = addresses.c.identity.in_(batch)
        articles = [*batch, *filter(None, connection.scalars(select(addresses.c.removed_with).where(named)))]
        connection.execute(pardon.where(addresses.c.identity.in_(articles) | addresses.c.removed_with.in_(articles)))


def _mark(connection: Connection, condition: ColumnElement[bool]) -> None:
    article = select(resources.c.identity).where(resources.c.id == addresses.c.resource_id).scalar_subquery()
    marking = addresses.update().where(condition, addresses.c.state != State.REMOVED)
    connection.execute(marking.values(state=State.REMOVED, reason=None, resource_id=None, removed_with=article))
