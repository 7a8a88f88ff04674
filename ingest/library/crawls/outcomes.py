"""Commits what became of a batch of addresses: their articles, labels and states together."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlalchemy import Connection, select

from themecrawl.ingest.labels import split_label
from themecrawl.ingest.library.crawls import members, own_links
from themecrawl.ingest.library.crawls.frontier import Address, State, removed_among, save_addresses
from themecrawl.ingest.library.packing import Packed
from themecrawl.ingest.library.schema.crawls import addresses
from themecrawl.ingest.library.schema.resources import assignments, resources
from themecrawl.ingest.library.storing import Origin, correct, mark_background, store
from themecrawl.ingest.library.tree import Tree
from themecrawl.ingest.library.xml import mark_stale
from themecrawl.ingest.records import Collection, Theme


@dataclass(frozen=True, slots=True)
class Outcome:
    """An address in its new state and, if it gave one, its article."""

    address: Address
    packed: Packed | None = None
    theme_links: Sequence[Theme] = ()
    unwanted_labels: Sequence[str] = ()
    """Those of its themes' labels that the user's own code took off."""
    is_background: bool = False
    former_resource_id: int | None = None
    """The article that the address had before it was fetched again. It is deleted if no address leads to it now."""
    is_new: bool = False
    is_corrected: bool = False


def commit_outcomes(connection: Connection, outcomes: Sequence[Outcome]) -> list[Outcome]:
    """Returns the outcomes with their resources, and with whether each is new or corrected."""
    tree = Tree(connection, Collection.ARTICLES)
    banned = removed_among(connection, [outcome.packed for outcome in outcomes if outcome.packed])
    allowed = [_unless_banned(outcome, banned) for outcome in outcomes]
    committed = [outcome for outcome in allowed if not outcome.packed]
    committed += _stored(connection, tree, [o for o in allowed if o.packed and not o.former_resource_id], False)
    committed += _stored(connection, tree, [o for o in allowed if o.packed and o.former_resource_id], True)
    save_addresses(connection, [outcome.address for outcome in committed])

    articles = [outcome for outcome in committed if outcome.packed]
    own_links.keep_links(connection, {outcome.address.id: outcome.theme_links for outcome in articles})
    members.label_members(connection, [outcome.address.id for outcome in articles])
    for outcome in articles:
        _reject_unwanted(connection, tree, outcome)
    mark_background(connection, [o.address.resource_id for o in articles if o.is_background and o.address.resource_id])
    left = {o.former_resource_id for o in committed if o.former_resource_id != o.address.resource_id}
    _tidy(connection, {number for number in left if number})
    return committed


def _unless_banned(outcome: Outcome, banned: set[str]) -> Outcome:
    if outcome.packed and outcome.packed.identity in banned:
        removed = replace(outcome.address, state=State.REMOVED, resource_id=None, removed_with=outcome.packed.identity)
        return Outcome(removed)
    return outcome


def _stored(connection: Connection, tree: Tree, outcomes: Sequence[Outcome], replacing: bool) -> list[Outcome]:
    articles = [outcome.packed for outcome in outcomes if outcome.packed]
    former_texts = _text_digests(connection, articles) if replacing else {}
    stored = store(connection, tree, articles, Origin.IMPORT, replace=replacing)
    unclaimed = set(stored.new)
    committed = []
    for outcome, article, number in zip(outcomes, articles, stored.numbers, strict=True):
        is_corrected = former_texts.get(article.identity, article.text_digest) != article.text_digest
        address = replace(outcome.address, resource_id=number)
        committed.append(replace(outcome, address=address, is_new=number in unclaimed, is_corrected=is_corrected))
        unclaimed.discard(number)
    return committed


def _text_digests(connection: Connection, articles: Sequence[Packed]) -> dict[str, str]:
    query = select(*resources.c["identity", "text_digest"]).filter_by(collection=Collection.ARTICLES)
    return dict(connection.execute(query.where(resources.c.identity.in_([a.identity for a in articles]))).all())


def _reject_unwanted(connection: Connection, tree: Tree, outcome: Outcome) -> None:
    for label in outcome.unwanted_labels:
        folder = tree.find(split_label(label))
        if folder and outcome.address.resource_id:
            correct(connection, outcome.address.resource_id, folder.id, belongs=False)


def _tidy(connection: Connection, numbers: set[int]) -> None:
    """Articles that have lost an address lose its labels, and those that have lost their last are deleted."""
    if not numbers:
        return
    reached = set(connection.scalars(select(addresses.c.resource_id).where(addresses.c.resource_id.in_(numbers))))
    pairs = select(*assignments.c["resource_id", "folder_id"]).where(assignments.c.resource_id.in_(reached))
    members.withdraw_labels(connection, [(number, folder_id) for number, folder_id in connection.execute(pairs)])
    mark_stale(connection, numbers - reached)
    connection.execute(resources.delete().where(resources.c.id.in_(numbers - reached)))
