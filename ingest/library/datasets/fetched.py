"""What a crawl made of given addresses."""

from collections.abc import Iterator, Sequence

from sqlalchemy import select

from themecrawl.ingest.library import Library
from themecrawl.ingest.library.packing import address_identity
from themecrawl.ingest.library.schema.crawls import addresses
from themecrawl.ingest.library.schema.resources import resources
from themecrawl.ingest.records import Collection, Resource


def articles_at(library: Library, urls: Sequence[str]) -> Iterator[Resource | str]:
    """For each address of one batch the stored article, or why there is none."""
    identities = [address_identity(url) for url in urls]
    crawled = select(*addresses.c["identity", "resource_id", "state", "reason"])
    stored = select(*resources.c["identity", "id"]).filter_by(collection=Collection.ARTICLES)
    with library.reading() as connection:
        rows = connection.execute(crawled.where(addresses.c.identity.in_(identities))).all()
        numbers = {row.identity: row.resource_id for row in rows if row.resource_id}
        numbers.update(connection.execute(stored.where(resources.c.identity.in_(identities))).all())
    reasons = {row.identity: row.reason or row.state for row in rows}
    found = {resource.number: resource for resource in library.load(numbers.values(), Collection.ARTICLES)}
    for identity in identities:
        yield found.get(numbers.get(identity, 0)) or reasons.get(identity, "not requested")
