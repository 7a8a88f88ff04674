"""The flat exports of Pinboard and Delicious."""

from collections.abc import Iterator
from typing import Any

from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.formats.bookmarks.xbel import parse_xml
from themecrawl.ingest.records import Bookmark


def read_pinboard(posts: Any) -> Iterator[Bookmark]:
    for number, post in enumerate(posts, 1):
        shared = fields.flag(post.get("shared"))
        yield Bookmark(
            _address(post.get("href"), number),
            fields.text(post.get("description") or None),  # A post without a title has `false`.
            tags=fields.split_tags(post.get("tags") or post.get("tag"), ", "),
            note=fields.note(post.get("extended")),
            added=fields.moment(post.get("time")),
            private=None if shared is None else not shared,
            to_read=fields.flag(post.get("toread")),
        )


def read_pinboard_xml(data: bytes) -> Iterator[Bookmark]:
    return read_pinboard(parse_xml(data).iter("post"))


def read_delicious(posts: Any) -> Iterator[Bookmark]:
    for number, post in enumerate(posts, 1):
        yield Bookmark(
            _address(post.get("url"), number),
            fields.text(post.get("title")),
            tags=fields.split_tags(post.get("tags")),
            note=fields.note(post.get("description")),
            added=fields.moment(post.get("created")),
            private=fields.flag(post.get("private")),
        )


def _address(value: object, number: int) -> str:
    if not isinstance(value, str) or not value.strip():
        raise fields.MalformedError(f"entry {number} has no address")
    return value.strip()
