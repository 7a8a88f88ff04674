"""Where a library lies, and which format is current."""

import os
from pathlib import Path

from themecrawl.ingest.errors import ThemecrawlError

DATABASE_FILE = "library.db"

REVISION = "0005"
"""The newest Alembic revision. Naming it here lets a current library open without importing Alembic."""


def library_folder(path: str | os.PathLike[str] | None) -> Path:
    return Path(path or os.environ.get("THEMECRAWL_LIBRARY") or "library").expanduser().absolute()


def refuse_anothers_folder(folder: Path, database: str | None) -> None:
    """Two databases in one folder would overwrite each other's XML files and models."""
    has_own = (folder / DATABASE_FILE).exists()
    if database and has_own:
        raise ThemecrawlError(
            f"{folder} is a library with a database of its own. "
            "Leave out --database and $THEMECRAWL_DATABASE, or name another folder with --library."
        )
    if not (database or has_own) and any(folder.glob("xml/??/*.xml")):
        raise ThemecrawlError(
            f"{folder} has a library's XML files, but no {DATABASE_FILE}. "
            "Name their PostgreSQL database with --database, or another folder with --library."
        )
