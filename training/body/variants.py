"""Pages of kinds that the corpus lacks: very short articles, and plain sites whose markup names nothing."""

from collections.abc import Sequence
from html import escape
from random import Random
from string import ascii_lowercase

import numpy as np
from lxml import html

from themecrawl.ingest.extraction.body.outline import Flags, Outline
from themecrawl.ingest.extraction.page import Page


def shortened(page: Page, is_body: Flags, random: Random) -> tuple[str, list[str]]:
    """The page with only a few consecutive paragraphs of its body, like a brief or a last page, and those."""
    copy = Page(page.markup, page.url)
    outline, body = Outline(copy.layout), np.flatnonzero(is_body)
    start = random.choice([0, random.randrange(len(body))])
    kept = set(body[start : start + random.randint(1, 4)].tolist())
    for block in body.tolist():
        box = outline.box[block]
        if block not in kept and box and outline.ends[box] - outline.starts[box] == 1:
            copy.layout.boxes[box].drop_tree()
        else:
            kept.add(block)
    return html.tostring(copy.tree, encoding="unicode"), [outline.texts[block] for block in sorted(kept)]


def plain_page(texts: Sequence[str], others: Sequence[str], random: Random) -> tuple[str, list[str]]:
    """A small page around some of an article's paragraphs, with `others` as its teasers, and those paragraphs."""

    def maybe(markup: str, chance: float = 0.5) -> str:
        return markup if random.random() < chance else ""

    def box(tags: str, inner: str) -> str:
        tag, name = random.choice(tags.split()), "".join(random.choices(ascii_lowercase, k=5))
        return f"<{tag}{maybe(f' class={name}')}>{inner}</{tag}>"

    def phrase(most: int) -> str:
        return escape(" ".join(random.choice(others).split()[: random.randint(max(1, most // 2), most)]))

    def link(most: int) -> str:
        return f'<a href="/{random.randrange(10**6)}">{phrase(most)}</a>'

    start = random.randrange(len(texts))
    body = [_roughened(text, random) for text in texts[start : start + random.choice([1, 1, 2, 3, 3, 5, 9])]]
    title, lead = phrase(10), escape(random.choice(others)[:400])
    date = f"{random.randint(1, 28)}.{random.randint(1, 12)}.{random.randint(2005, 2026)}"
    top = f"<h1>{title}</h1>" + maybe(box("div p time", date), 0.8) + maybe(box("p div", f"<b>{lead}</b>"))
    text = "".join(f"<p>{escape(paragraph)}</p>" for paragraph in body)
    text += maybe(f"<p>{phrase(3)}: {', '.join(link(2) for _ in range(random.randint(1, 4)))}</p>")
    story = box(
        "article article div", top + (maybe(box("div section", text), 0.7) or text) + maybe(box("div p", link(2)))
    )
    teaser, blurb = random.choice(["article", "div", "li"]), random.random() < 0.7
    teasers = "".join(
        f"<{teaser}><h3>{link(9)}</h3>{f'<p>{phrase(30)}</p>' * blurb}</{teaser}>" for _ in range(random.randint(2, 8))
    )
    menu = "".join(f"<li>{link(2)}</li>" for _ in range(random.randint(0, 8)))
    main = box("main main div", story + maybe(box("section div", f"<h2>{phrase(2)}</h2>{link(2)}")))
    side = maybe(box("aside aside div", f"<h2>{phrase(3)}</h2>{teasers}"), 0.8)
    head = f"<title>{title}</title>" + maybe(f'<meta name="description" content="{lead}">')
    return f"<html><head>{head}</head><body>{box('header div', link(2) + f'<ul>{menu}</ul>')}{main}{side}", body


def _roughened(text: str, random: Random) -> str:
    """Now and then a paragraph of figures or a fragment, as market reports and agency copy have them."""
    words, luck = text.split(), random.random()
    if luck < 0.12:
        return " ".join(f"{random.uniform(0, 9999):,.1f}" if random.random() < 0.4 else word for word in words)
    return " ".join(words[: random.randint(1, 9)]) if luck < 0.22 else text
