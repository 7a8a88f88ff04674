"""A browser's export with every kind of mark, and a way to read a library back."""

from themecrawl import Selection
from themecrawl.api.bookmarks.collection import export_bookmarks
from themecrawl.ingest.formats.bookmarks.reading import read_bookmarks

RYE = "https://bakery.example/rye"
MAILS = ("https://mail.example/mail#inbox/AAA", "https://mail.example/mail#inbox/BBB")
MARKED = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p>
<DT><H3>Food</H3><DL><p>
    <DT><A HREF="{RYE}" ADD_DATE="1500000000" LAST_MODIFIED="1500000009" ICON="data:image/png;base64,AAAA"
        ICON_URI="https://bakery.example/icon" SHORTCUTURL="rye" PRIVATE="1" TOREAD="1" TAGS="rye,braed">Rye loaf</A>
    <DD>Soak it first
    <DT><H3>Cakes</H3><DL><p></DL><p>
</DL><p>
<DT><H3>Social</H3><DL><p>
    <DT><A HREF="{MAILS[0]}" ADD_DATE="1600000000" PRIVATE="0" TAGS="first">Invoice</A>
    <DT><A HREF="{MAILS[1]}" ADD_DATE="1600000001" TAGS="second">Ticket</A>
</DL><p>
<DT><A HREF="https://loose.example/" TAGS="braed">Loose</A>
</DL>
"""


def exported(library, selection=None):
    path = library.path / "exported.html"
    export_bookmarks(library, path, selection or Selection())
    return list(read_bookmarks(path))


def exported_at(library, url):
    return [entry for entry in exported(library) if entry.url == url]
