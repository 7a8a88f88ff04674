"""Drop caps that stand in a box of their own, before the paragraph that they begin."""

import re

from turbohtml import Element

from themecrawl.ingest.extraction.dom import ancestors, next_element, text_after

_DROP_CAP = re.compile(r"drop-?_?cap|initial|first-?letter|lettrine|capitular|float", re.IGNORECASE)
_SHORTEST_PARAGRAPH = 40


def boxed_initial(text: str, box: Element) -> str:
    """The box's text if that is the next paragraph's first letter, with a space if the letter is a word."""
    is_letter = text[-1].isupper() and not text[:-1].isalnum()
    if not is_letter or box.text.strip() != text:
        return ""
    around = [box, *ancestors(box)]
    # A letter as a heading is an index's.
    if any(element.tag in ("h1", "h2", "h3", "h4", "h5", "h6") for element in around):
        return ""
    rest = next((following for following in map(_text_after, around) if following.strip()), "")
    is_marked = _DROP_CAP.search(f"{box.attr('class')} {box.attr('style')}") is not None
    if len(rest) < _SHORTEST_PARAGRAPH or not (is_marked or rest.lstrip()[0].islower()):
        return ""
    return f"{text} " if rest[0] in " \xa0" and not rest[1].isspace() else text


def _text_after(element: Element) -> str:
    tail = text_after(element)
    following = next_element(element)
    return tail if following is None or tail.strip() else following.text
