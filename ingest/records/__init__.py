"""The records that cross from one part of the program to another."""

from themecrawl.ingest.records.articles import (
    Article,
    ArticleKind,
    Collection,
    Kind,
    Paragraph,
    RawPage,
    Resource,
    Split,
    storable,
)
from themecrawl.ingest.records.bookmarks import Bookmark
from themecrawl.ingest.records.listings import Listing, Theme

__all__ = [
    "Article",
    "ArticleKind",
    "Bookmark",
    "Collection",
    "Kind",
    "Listing",
    "Paragraph",
    "RawPage",
    "Resource",
    "Split",
    "Theme",
    "storable",
]
