"""Pages of kinds that the corpus lacks: very short articles, and plain sites whose markup names nothing."""

from collections.abc import Sequence
from dataclasses import dataclass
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
            copy.layout.boxes[box].extract()
        else:
            kept.add(block)
    return copy.dom.html, [outline.texts[block] for block in sorted(kept)]


def plain_page(texts: Sequence[str], others: Sequence[str], random: Random) -> tuple[str, list[str]]:
    """A small page around some of an article's paragraphs, with `others` as its teasers, and those paragraphs."""
    site, start = _PlainSite(others, random), random.randrange(len(texts))
    body = [_roughened(text, random) for text in texts[start : start + random.choice([1, 1, 2, 3, 3, 5, 9])]]
    title, lead = site.phrase(random.choice([3, 10, 10])), escape(random.choice(others)[:400])
    date = f"{random.randint(1, 28)}.{random.randint(1, 12)}.{random.randint(2005, 2026)}"
    top = f"<h1>{title}</h1>" + site.maybe(site.box("div p time", date)) + site.maybe(site.box("p", f"<b>{lead}</b>"))
    text = "".join(site.maybe(f"<h2>{site.phrase(6)}</h2>", 0.1) + f"<p>{escape(line)}</p>" for line in body)
    lines = [line.text_content() for line in html.fragments_fromstring(text)]
    text += site.maybe(f"<p>{site.phrase(3)}: {', '.join(site.link(2) for _ in range(random.randint(1, 4)))}</p>")
    story = top + (site.maybe(site.box("div section", text), 0.7) or text) + site.maybe(site.box("div p", site.link(2)))
    main = site.box("article article div", story) + site.maybe(f"<div><h2>{site.phrase(2)}</h2>{site.link(2)}</div>")
    return site.frame(title, site.maybe(f'<meta name="description" content="{lead}">'), main), lines


def plain_listing(texts: Sequence[str], random: Random) -> str:
    """A theme page of the same make."""
    site = _PlainSite(texts, random)
    theme = site.phrase(random.choice([1, 2, 4]))
    top = site.maybe(f"<h1>{theme}</h1>", 0.85) + site.maybe(f"<p>{site.phrase(25)}</p>", 0.2)
    teasers = site.teasers(random.randint(5, 25))
    return site.frame(theme, "", top + (site.maybe(site.box("div section", teasers)) or teasers))


def plain_brief(texts: Sequence[str], random: Random) -> str:
    """A paragraph or two above more teasers than most theme pages have."""
    site = _PlainSite(texts, random)
    title, text = site.phrase(10), "".join(f"<p>{escape(line)}</p>" for line in texts[: random.randint(1, 2)])
    story = site.box("article article div", f"<h1>{title}</h1>{text}")
    return site.frame(title, "", story + site.maybe(f"<h2>{site.phrase(3)}</h2>") + site.teasers(random.randint(4, 20)))


@dataclass(frozen=True)
class _PlainSite:
    texts: Sequence[str]
    random: Random

    def maybe(self, markup: str, chance: float = 0.5) -> str:
        return markup if self.random.random() < chance else ""

    def box(self, tags: str, inner: str) -> str:
        tag, name = self.random.choice(tags.split()), "".join(self.random.choices(ascii_lowercase, k=5))
        return f"<{tag}{self.maybe(f' class={name}')}>{inner}</{tag}>"

    def phrase(self, most: int) -> str:
        return escape(" ".join(self.random.choice(self.texts).split()[: self.random.randint(1 + most // 2, most)]))

    def link(self, most: int) -> str:
        return f'<a href="/{self.random.randrange(10**6)}">{self.phrase(most)}</a>'

    def teasers(self, count: int) -> str:
        tag, heading = self.random.choice(["article", "div", "li"]), self.random.choice(["h2", "h3"])
        blurb = self.random.choice([0, 15, 30, 60])
        parts = ((self.link(9), f"<p>{self.phrase(blurb)}</p>" if blurb else "") for _ in range(count))
        return "".join(f"<{tag}><{heading}>{link}</{heading}>{text}</{tag}>" for link, text in parts)

    def frame(self, title: str, head: str, main: str) -> str:
        menu = "".join(f"<li>{self.link(2)}</li>" for _ in range(self.random.randint(0, 8)))
        header = self.maybe(self.box("header div", f"{self.link(2)}<ul>{menu}</ul>"), 0.8)
        side = self.box("aside aside div", f"<h2>{self.phrase(3)}</h2>{self.teasers(self.random.randint(2, 10))}")
        body = header + self.box("main main div", main) + self.maybe(side, 0.7)
        return f"<html><head><title>{title}</title>{head}</head><body>{body}</body></html>"


def _roughened(text: str, random: Random) -> str:
    """Now and then a paragraph of figures or a fragment, as market reports and agency copy have them."""
    words, luck = text.split(), random.random()
    if luck < 0.12:
        return " ".join(f"{random.uniform(0, 9999):,.1f}" if random.random() < 0.4 else word for word in words)
    return " ".join(words[: random.randint(1, 9)]) if luck < 0.22 else text
