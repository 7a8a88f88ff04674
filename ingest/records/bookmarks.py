"""Bookmarks as their files state them."""

from dataclasses import dataclass
from datetime import datetime


@dataclass(frozen=True, slots=True)
class Bookmark:
    """One entry of a bookmark file. Without an address it stands for its folder, which may be empty."""

    url: str = ""
    title: str = ""
    folder: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    note: str = ""
    added: datetime | None = None
    user: str = ""
    role: str = ""
    """For a folder, "toolbar" or "other" where the file marks it as one of the browser's own."""
    private: bool | None = None
    """None where the file does not say. The same goes for `to_read`."""
    to_read: bool | None = None
    keyword: str = ""
    """What opens the bookmark from the browser's address bar."""
    attributes: tuple[tuple[str, str], ...] = ()
    """Whatever else the file says, such as ICON, under its name in bookmark HTML. It is only kept for the export."""
