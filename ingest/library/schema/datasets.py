"""What makes a library's articles a dataset: near-duplicates, and the labels that imports call unknown."""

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
