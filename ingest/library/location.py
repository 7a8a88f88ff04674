"""Where a library lies, and which format is current. Neither needs SQLAlchemy, which takes long to import."""

import os
from pathlib import Path

DATABASE_FILE = "library.db"

REVISION = "0001"
"""The newest Alembic revision. Naming it here lets a current library open without importing Alembic."""


def library_folder(path: str | os.PathLike[str] | None) -> Path:
    return Path(path or os.environ.get("THEMECRAWL_LIBRARY") or "library").expanduser().absolute()
