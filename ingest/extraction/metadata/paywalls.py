"""Whether only the beginning of the text is there, which the publisher's own flag does not tell."""

import re
from collections.abc import Sequence

from themecrawl.ingest.extraction.blocks import ELLIPSES, Block, PageLayout, legible, length_of, one_line
from themecrawl.ingest.records import Paragraph

_PROMPT = re.compile(
    r"to (?:continue|keep) reading|to read (?:on\b|the (?:full|rest|whole)|this (?:article|story))"
    r"|already an? (?:subscriber|member)|(?:continue|keep) reading (?:with|for|by|this)"
    r"|subscribe to (?:read|continue|unlock)|unlock (?:this|the full) (?:article|story)"
    r"|(?:only available to|reserved for|exclusive to|is for) (?:paid |paying |our )?(?:subscribers|members)"
    r"|subscribers only|weiterlesen mit|(?:jetzt|um|zum|möchten sie|sie wollen) (?:\w+ ){0,3}weiter(?:zu)?lesen"
    r"|(?:schon|bereits) (?:\w+[- ])?abonnent|(?:nur|exklusiv) für abonnent"
    r"|artikel (?:leider )?nicht (?:mehr )?(?:weiter)?lesen|artikel freischalten|réservée? aux abonnés"
    r"|il vous reste [\d.,]+ ?%|déjà abonné|para (?:seguir|continuar) (?:leyendo|lendo)"
    r"|exclusivo para (?:suscriptores|assinantes)|riservato agli abbonati|per continuare a leggere|om verder te lezen"
    r"|al abonnee|redan prenumerant|allerede abonnent|有料会員|付费阅读|только для подписчиков"
)
_GATE = re.compile(
    r"(?<!no-)(?<!non-)pay-?wall|regwall|paid-?barrier|subscriber-only|subscription-(?:wall|barrier)", re.IGNORECASE
)
_STUB = 2500
_REACH = 6


def without_prompts(content: Sequence[Paragraph]) -> tuple[Paragraph, ...]:
    """A short text without the request to pay that ends it."""
    if length_of(content) > 2 * _STUB:
        return tuple(content)
    last = len(content) - _REACH
    return tuple(paragraph for n, paragraph in enumerate(content) if n < last or not _is_prompt(paragraph.text))


def is_cut_short(layout: PageLayout, content: Sequence[Paragraph], summary: str, paywalled: bool) -> bool:
    """Whether a short text ends at a request to pay, or is marked as paid and breaks off."""
    if length_of(content) > _STUB:
        return False
    ending = one_line(content[-1].text) if content else summary
    if paywalled and (not content or ending.endswith((*ELLIPSES, "…)"))):
        return True
    last = next((n for n, block in enumerate(layout.blocks) if legible(block.text) == ending), None)
    if last is None:
        return False
    following = layout.blocks[last + 1 : last + 1 + _REACH]
    return any(_is_prompt(block.text) or _is_gate(layout, block, layout.blocks[last]) for block in following)


def _is_prompt(text: str) -> bool:
    return len(text) < 300 and _PROMPT.search(text.lower()) is not None


def _is_gate(layout: PageLayout, block: Block, last: Block) -> bool:
    """Whether the block opens a box that is named as a paywall. One around the text itself was left open."""
    box = block.box
    while box > last.box:
        if _GATE.search(f"{layout.boxes[box].attr('class')} {layout.boxes[box].attr('id')}"):
            return True
        box = layout.parents[box]
    return False
