"""What makes articles a dataset: near-duplicates, lasting splits, and the labels that imports call unknown."""

from sqlalchemy import Column, Integer, LargeBinary, Table, Text

from themecrawl.ingest.library.schema.base import metadata, part_of

signatures = Table(
    "signatures",
    metadata,
    part_of("resources", "resource_id", primary_key=True),
    Column("text_digest", Text, nullable=False),  # of the text that was signed
    Column("scheme", Text, nullable=False),  # signatures of different schemes cannot be compared
    Column("minhash", LargeBinary, nullable=False),
)

# The part that each resource was dealt to, which it keeps as the library grows. It is NULL for the resources of a
# library from before this table. They are dealt first and by themselves, which gives them the parts that they had.
parts = Table(
    "parts",
    metadata,
    part_of("resources", "resource_id", primary_key=True),
    Column("part", Text),
)

# A set of unknown labels, which many imported articles share.
masks = Table("masks", metadata, Column("id", Integer, primary_key=True))

mask_labels = Table(
    "mask_labels",
    metadata,
    part_of("masks", "mask_id", primary_key=True),
    part_of("folders", "folder_id", primary_key=True, index=True),
)

masked = Table(
    "masked",
    metadata,
    part_of("resources", "resource_id", primary_key=True),
    part_of("masks", "mask_id", index=True),
)
