"""What stands among the paragraphs without being text: players' notices, licences and "about this post" boxes."""

import re
from collections.abc import Sequence
from urllib.parse import unquote

import numpy as np

from themecrawl.ingest.extraction.blocks import Block
from themecrawl.ingest.extraction.body.outline import Outline
from themecrawl.ingest.extraction.dom import attribute
from themecrawl.ingest.extraction.metadata.ranking import naming

_TECHNOLOGY = (
    *("javascript", "browser", "navigateur", "navegador", "przeglądar", "webbläsar"),
    *("браузер", "ブラウザ", "浏览器"),
)
_ADVICE = re.compile(
    r"\b(?:please|bitte|veuillez|por favor)\b.{0,40}(?:enable|turn on|activ|aktivier|upgrade|habilit)"
    r"|(?:^|[,.:] |you (?:need to|must) )(?:enable|turn on|aktivieren? (?:sie|bitte)|activez|activ[ae]|abilita"
    r"|attiva|ative|włącz|aktivera|включите) (?:\w+ ){0,2}javascript|enable javascript to (?:view|watch|play|listen)"
    r"|^(?:sorry\W+)?(?:this|the) (?:\w+ ){1,2}requires javascript"
    r"|javascript (?:(?:is|must be) (?:required|disabled|enabled)|muss aktiviert|ist deaktiviert|doit être activé)"
    r"|(?:muss|müssen sie|benötigen sie|benötigt) javascript|not supported (?:by|in|on) your"
    r"|(?:your|ihr|dein|votre|tu|su|seu|il tuo|uw|je|din|twoja|ваш) (?:web ?)?(?:browser|navigateur|navegador"
    r"|przeglądarka|webbläsare|браузер) (?:does(?: no|n.)t support|can(?:no|.)t play|unterstützt|kann diese"
    r"|ne (?:prend|supporte|permet)|no (?:soporta|admite|es compat)|não suporta|non supporta|ondersteunt"
    r"|stöder inte|nie obsługuje|не поддерживает)|javascript ?を有効|浏览器不支持|启用 ?javascript"
)
_PLAYER = re.compile(r"player|video|audio|vjs|podcast|no-?js|noscript|fallback")
_LICENCE = re.compile(r"creativecommons\.org/(?:licenses|publicdomain)/")
_NAMED_LICENCE = re.compile(r"licen[cs]e|copyright|lizenz")
_LONGEST_NOTICE = 300
_LARGEST_BOX = 700


def notices(outline: Outline, numbers: Sequence[int], url: str) -> set[int]:
    """Those of the numbered blocks that are such notices. `url` is the page's."""
    blocks = outline.layout.blocks
    short = [number for number in numbers if outline.length[number] < _LONGEST_NOTICE]
    is_technical = _names_technology(" ".join([outline.texts[number] for number in short]))
    found = {number for number in short if _is_player_notice(outline, blocks[number])} if is_technical else set()
    return found | _about_boxes(outline, numbers, url)


def is_player_notice(text: str) -> bool:
    """Whether a text only asks for JavaScript or another browser."""
    return len(text) < _LONGEST_NOTICE and _names_technology(text) and _ADVICE.search(text.lower()) is not None


def _names_technology(text: str) -> bool:
    text = text.lower()
    return any(word in text for word in _TECHNOLOGY)


def _is_player_notice(outline: Outline, block: Block) -> bool:
    """In a player's box, naming JavaScript or the browser is enough, whatever the language."""
    if not _names_technology(block.text):
        return False
    around = [box for box in (block.box, outline.parent[block.box]) if outline.held[box] <= 2]
    names = " ".join(f"{outline.tags[box]} {naming(outline.layout.boxes[box])}" for box in around)
    return _PLAYER.search(names.lower()) is not None or is_player_notice(block.text)


def _about_boxes(outline: Outline, numbers: Sequence[int], url: str) -> set[int]:
    """The small boxes at the end of the text that name its licence or spell out its address."""
    if len(numbers) < 2:
        return set()
    blocks, first = outline.layout.blocks, numbers[0]
    address = unquote(url).partition("://")[2].rstrip("/")
    found: set[int] = set()
    for number in range(max(numbers[-1] - 8, first + 1), min(numbers[-1] + 8, len(blocks))):
        if _names_licence(outline, blocks[number]) or _spells_out(blocks[number], address):
            is_small = (outline.starts > first) & (outline.box_size < _LARGEST_BOX)
            boxes = np.flatnonzero(outline.around(number) & is_small).tolist()
            box = next((box for box in boxes if not _holds_story(outline, box, first)), None)
            found.update(() if box is None else range(outline.starts[box], outline.ends[box]))
    return found


def _names_licence(outline: Outline, block: Block) -> bool:
    if any(link.attr("rel") == "license" or _LICENCE.search(attribute(link, "href")) for link in block.links):
        return True
    return _NAMED_LICENCE.search(outline.classes[outline.parent[block.box]] + outline.classes[block.box]) is not None


def _spells_out(block: Block, address: str) -> bool:
    return "/" in address and "://" in block.text and unquote(block.text).rstrip("/").endswith(address)


def _holds_story(outline: Outline, box: int, first: int) -> bool:
    """Whether a box of several blocks has one that looks like the story's first."""
    styles = outline.styles[outline.starts[box] : outline.ends[box]]
    return len(styles) > 1 and bool((styles == outline.styles[first]).any())
