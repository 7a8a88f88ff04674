"""Verifies a library and its models."""

from dataclasses import replace

from themecrawl.api.models.files import damaged_models
from themecrawl.ingest.formats.files import remove_abandoned_drafts
from themecrawl.ingest.library import Library
from themecrawl.ingest.library.integrity import Checkup, check_articles
from themecrawl.ingest.workers.progress import OnProgress, unwatched


def check(library: Library, *, repair: bool = False, on_progress: OnProgress = unwatched) -> Checkup:
    """Verify the database and the models, and compare every XML file with the database.

    `repair` rewrites missing and differing XML files, moves surplus ones to `lost+found`, and deletes the drafts
    that killed commands left.
    """
    checkup = check_articles(library, repair=repair, on_progress=on_progress)
    if repair:
        for folder in (library.path, *library.path.glob("*/")):
            remove_abandoned_drafts(folder)
    return replace(checkup, models=tuple(damaged_models(library)))
