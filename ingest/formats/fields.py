"""The type and meaning of each field that exports and releases have."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class FieldType:
    meaning: str
    is_list: bool = False
    dtype: str = "string"
    """Arrow's name for the type of the value, or of a list's items."""


FIELD_TYPES = {
    "id": FieldType("The id that the article came with, or else a digest of its address or text."),
    "url": FieldType("The address of its first page."),
    "title": FieldType("Its headline."),
    "published": FieldType("When it was published, in ISO 8601."),
    "summary": FieldType("Its lead."),
    "authors": FieldType("Its authors.", is_list=True),
    "topics": FieldType("The page's own section and keywords, which may give the labels away.", is_list=True),
    "language": FieldType("The code of its language."),
    "text": FieldType("Its paragraphs, parted by empty lines, without the title and the lead."),
    "paragraphs": FieldType("Its paragraphs and subheadings.", is_list=True),
    "labels": FieldType("Its labels, each a path of names.", is_list=True),
    "tags": FieldType("Its tags.", is_list=True),
    "unknown_labels": FieldType("Labels that it may or may not have. They are no negatives.", is_list=True),
    "split": FieldType("Its part: train, validation or test."),
    "collection": FieldType("The part of the library that it is from: articles or bookmarks."),
    "origin": FieldType("The name of the file that it was first imported from."),
    "kind": FieldType("What the page declares itself to be, such as article or video."),
    "flags": FieldType("Facts such as paywalled. With background, it is known to belong to no theme.", is_list=True),
    "paragraph_kinds": FieldType("Each paragraph's kind. Empty if all are plain and on page 1.", is_list=True),
    "paragraph_pages": FieldType("Each paragraph's page. Empty likewise.", is_list=True, dtype="int32"),
    "duplicate_group": FieldType("A number that near-duplicates share.", dtype="int64"),
    "sha256": FieldType("The hash of its title, summary and paragraphs, joined by line feeds."),
}
