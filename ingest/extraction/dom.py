"""Moves about in a tree of turbohtml. Texts and comments are nodes of it, but not elements."""

from collections.abc import Iterator

from turbohtml import Axis, Element, Node, Text


def attribute(element: Element, name: str) -> str:
    """Empty if the element has none of that name."""
    return element.attr(name) or ""


def attributes(element: Element) -> dict[str, str]:
    return {name: attribute(element, name) for name in element.attrs}


def parent_of(element: Element) -> Element | None:
    parent = element.parent
    return parent if isinstance(parent, Element) else element.find(axis=Axis.ANCESTORS)


def ancestors(element: Element, limit: int | None = None) -> list[Element]:
    """The nearest first."""
    return element.find_all(axis=Axis.ANCESTORS, limit=limit)


def enclosing(element: Element, selector: str) -> Element | None:
    """The nearest ancestor that matches a CSS selector."""
    parent = parent_of(element)
    return parent and parent.closest(selector)


def children(element: Element, limit: int | None = None) -> list[Element]:
    return element.find_all(axis=Axis.CHILDREN, limit=limit)


def subtree(element: Element, *tags: str) -> Iterator[Element]:
    """The element and its descendants in reading order, or only those of them that have one of the tags."""
    return element.iter_elements(tags or None, True)


def later_siblings(element: Element, limit: int | None = None) -> list[Element]:
    return element.find_all(axis=Axis.NEXT_SIBLINGS, limit=limit)


def earlier_siblings(element: Element, limit: int | None = None) -> list[Element]:
    """The nearest first."""
    return element.find_all(axis=Axis.PREVIOUS_SIBLINGS, limit=limit)


def next_element(element: Element) -> Element | None:
    """Its next sibling."""
    return element.find(axis=Axis.NEXT_SIBLINGS)


def leading_text(element: Element) -> str:
    """The text before its first child element."""
    return _text_from(element[0]) if len(element) else ""


def text_after(element: Element) -> str:
    """The text between it and the next element, or the end of its parent."""
    return _text_from(element.next_sibling)


def xpath_texts(element: Element, expression: str) -> list[str]:
    """The text nodes or attribute values that an expression selects."""
    found = element.xpath(expression)
    return [text for text in found if isinstance(text, str)] if isinstance(found, list) else []


def _text_from(node: Node | None) -> str:
    pieces = []
    while node is not None and not isinstance(node, Element):
        if isinstance(node, Text):
            pieces.append(node.data)
        node = node.next_sibling
    return "".join(pieces)
