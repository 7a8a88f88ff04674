"""Scans bookmark HTML. It is tag soup whose meaning lies in the order of its tags, which a parser would rearrange."""

import html
import re
from collections.abc import Iterable
from typing import NamedTuple

from themecrawl.ingest.encoding import decode
from themecrawl.ingest.formats.bookmarks import fields

# Every ending is optional, so no input makes the scan go back.
_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(/?(?:a|h1|h3|dl|dt|dd|hr|li|body|html))(?=[\s>/])"""
    r"""((?:=\s*+"[^"]*+"?|=\s*+'[^']*+'?|[^>])*+)>?""",
    re.IGNORECASE | re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([\w-]++)(?:\s*+=\s*+(?:"([^"]*+)"?|'([^']*+)'?|(\S*+)))?""")
_ENTITY = re.compile(r"&(?:amp|quot|apos|lt|gt|#\d{1,7}|#x[\da-f]{1,6});", re.IGNORECASE)
# Only HTML's own tags are markup in a note: some services leave the "<T>" of "List<T>" unescaped.
_BREAK = re.compile(r"</?(?:br|p|div|blockquote|pre|ul|ol|tr|h[2456])(?:[\s/][^<>]*+)?>\n?", re.IGNORECASE)
_STYLE = re.compile(
    r"</?(?:b|i|u|s|em|strong|span|font|code|tt|kbd|small|sub|sup|mark|cite|q|abbr|del|ins|img)(?:[\s/][^<>]*+)?>",
    re.IGNORECASE,
)
_INLINE_TAGS = ("a", "/a", "")


class Tag(NamedTuple):
    """A tag that can be part of a file's structure."""

    name: str
    """In lower case, with the slash of an end tag. A comment has none."""
    attribute_text: str
    following: str
    """The markup up to the next such tag."""

    def attributes(self) -> dict[str, str]:
        """The values, by their names in capitals."""
        values = {name.upper(): "".join(value) for name, *value in _ATTRIBUTE.findall(self.attribute_text)}
        return {name: html.unescape(value) if name == "TAGS" else _unescaped(value) for name, value in values.items()}


def scan(data: bytes) -> list[Tag]:
    parts = _TAG.split(decode(data))
    triples = zip(parts[1::3], parts[2::3], parts[3::3], strict=True)
    return [Tag((name or "").lower(), attributes or "", following) for name, attributes, following in triples]


def note_text(tags: Iterable[Tag]) -> str:
    """A note as a reader sees it. The addresses of its links follow, each on a line of its own."""
    pieces: list[str] = []
    addresses = []
    for tag in tags:
        if tag.name not in _INLINE_TAGS and pieces and not pieces[-1].endswith("\n"):
            pieces.append("\n")
        if tag.following:
            pieces.append(_STYLE.sub("", _BREAK.sub("\n", tag.following)))
        if tag.name == "a":
            addresses.append(tag.attributes().get("HREF", "").strip())
    text = html.unescape("".join(pieces)).strip()
    written = set(text.split())
    unwritten = [address for address in dict.fromkeys(addresses) if address and address not in written]
    return fields.note("\n".join([text, *unwritten]))


def _unescaped(value: str) -> str:
    # Browsers leave "&" bare in an address, where "&region=" must not become "®ion=".
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), value)
