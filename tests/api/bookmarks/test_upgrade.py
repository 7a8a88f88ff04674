"""The first format took addresses that differ after "#" for one bookmark."""

from datetime import datetime

import sqlalchemy as sa
from alembic import command

import themecrawl
from tests.api.bookmarks.browser_file import MAILS, exported
from themecrawl.ingest.library.migrations import configuration, migrate
from themecrawl.ingest.library.packing import address_identity
from themecrawl.ingest.library.schema import metadata

SAVED = datetime(2020, 1, 1)
MOVED = datetime(2024, 1, 1)
FOLDERS = {"Inbox": 1, "Bills": 2}


def go_back_to_the_first_format(connection):
    metadata.drop_all(connection)
    command.stamp(configuration(connection), "base")
    command.upgrade(configuration(connection), "0001")
    first = sa.MetaData()
    first.reflect(connection)
    return first.tables


def store_as_the_first_format_did(connection, tables, identity, entries, filed, rejected=()):
    """Each entry is an address, a title, a folder and a date. Its title is also its tag."""
    flags = dict.fromkeys(("stemmed", "paywalled", "cut_short", "mining_reserved"), False)
    texts = dict.fromkeys(("site", "source", "source_id", "summary", "text_digest", "record_digest"), "")
    row = {
        "collection": "bookmarks",
        "identity": identity,
        "url": entries[0][0],
        "title": entries[0][1],
        "stored": SAVED,
    }
    number = connection.scalar(tables["resources"].insert().returning(tables["resources"].c.id), row | flags | texts)

    def insert(table, **values):
        connection.execute(tables[table].insert(), values | {"resource_id": number})

    details = {"authors": [], "topics": [], "canonical_url": None, "wrapper": "", "sources": {}}
    insert("contents", paragraphs=[], details=details)
    for position, (url, title, folder, added) in enumerate(entries):
        described = {"url": url, "title": title, "note": "", "tags": [title], "added": added}
        insert("bookmark_entries", folder_id=FOLDERS[folder], owner="", position=position, **described)
    for title in {entry[1] for entry in entries}:
        insert("tags", tag=title, position=0)
    for folder, origin in filed.items():
        insert("assignments", folder_id=FOLDERS[folder], origin=origin, assigned=SAVED)
    for folder in rejected:
        insert("rejections", folder_id=FOLDERS[folder])


def test_merged_bookmarks_come_apart_and_one_that_a_move_dropped_is_back(any_library):
    with any_library.database.writing() as connection:
        tables = go_back_to_the_first_format(connection)
        for name in FOLDERS:
            connection.execute(tables["folders"].insert(), {"collection": "bookmarks", "name": name})
        mails = [(MAILS[0], "A", "Inbox", SAVED), (MAILS[1], "B", "Inbox", SAVED), (MAILS[0], "A", "Bills", MOVED)]
        store_as_the_first_format_did(
            connection, tables, address_identity(MAILS[0]), mails, {"Bills": "user"}, ["Inbox"]
        )
        for title, host, folder in (("C", "bücher", "Inbox"), ("D", "xn--bcher-kva", "Bills")):
            entry = (f"https://{host}.example/#top", title, folder, SAVED)
            store_as_the_first_format_did(connection, tables, host, [entry], {folder: "import"})
    migrate(any_library.database)

    found = sorted((one.title, one.folder, one.tags, one.added.year) for one in exported(any_library) if one.url)
    assert [(title, folder, year) for title, folder, _, year in found] == [
        ("A", ("Bills",), 2020),
        ("B", ("Inbox",), 2020),
        ("C", ("Inbox",), 2020),
        ("D", ("Bills",), 2020),
    ]
    assert [any_library.get(url).tags for url in MAILS] == [("A",), ("B",)]
    assert themecrawl.get_bookmark(any_library, "https://bücher.example/#top").folders == ("Bills", "Inbox")
    assert themecrawl.check(any_library).is_sound
