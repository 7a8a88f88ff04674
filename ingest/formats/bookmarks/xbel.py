"""XBEL, the XML Bookmark Exchange Language."""

from collections.abc import Iterator

from lxml import etree

from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.records import Bookmark


def parse_xml(data: bytes) -> etree._Element:
    try:
        root = etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False, no_network=True))
    except etree.XMLSyntaxError as error:
        raise fields.MalformedError(error.msg) from None
    declared = root.getroottree().docinfo.internalDTD
    if declared is not None and declared.entities():
        raise fields.MalformedError("it declares XML entities, which are never resolved")
    return root


def read_xbel(data: bytes) -> Iterator[Bookmark]:
    root = parse_xml(data)
    targets = {element.get("id"): element for element in root.iterfind(".//bookmark[@id]")}

    def entry(element: etree._Element, folder: tuple[str, ...]) -> Bookmark | None:
        if element.tag == "alias":
            element = targets.get(element.get("ref"), element)
        title = element.findtext("title")
        note = fields.note(element.findtext("desc"))
        added = fields.moment(element.get("added"))
        if element.tag == "folder":
            role = "toolbar" if element.get("toolbar") == "yes" else ""
            return Bookmark(folder=fields.inside(folder, title), note=note, added=added, role=role)
        url = element.get("href", "").strip()
        icon = fields.attributes(ICON_URI=element.get("icon"))
        return Bookmark(url, fields.text(title), folder, note=note, added=added, attributes=icon) if url else None

    return fields.walk(_children(root), entry, _children)


def _children(element: etree._Element) -> Iterator[etree._Element]:
    return element.iterchildren("folder", "bookmark", "alias")
