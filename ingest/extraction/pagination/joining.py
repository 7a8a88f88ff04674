"""Joins the pages of one article."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import dropwhile

from themecrawl.ingest.records import Article, Paragraph


def join_pages(articles: Iterable[Article]) -> Article:
    """One article from its pages in reading order, each paragraph with its page's number.

    The first page describes the whole. What a later page repeats at its top or bottom appears once,
    and so does a page that came twice.
    """
    first, *later = articles
    content, number = list(first.content), 1
    seen = {first.title, first.summary, "", *first.paragraphs}
    for page in later:
        if fresh := _between_repeats((*_own_lead(page), *page.content), seen):
            number += 1
            content += (replace(paragraph, page=number) for paragraph in fresh)
            seen.update(paragraph.text for paragraph in fresh)
    pages = [first, *later]
    return replace(
        first,
        published=next((page.published for page in pages if page.published), None),
        authors=next((page.authors for page in pages if page.authors), ()),
        content=tuple(content),
        next_url=None,
        single_page_url=None,
        paywalled=any(page.paywalled for page in pages),
        cut_short=pages[-1].cut_short,
        mining_reserved=any(page.mining_reserved for page in pages),
    )


def _own_lead(page: Article) -> tuple[Paragraph, ...]:
    """What looks like a lead on a later page is text, unless it repeats the article's."""
    return (Paragraph(page.summary),) if page.has_lead else ()


def _between_repeats(content: Sequence[Paragraph], seen: set[str]) -> list[Paragraph]:
    """A repeat in the middle of a page, such as an interviewer's "Why?", is the author's."""

    def is_repeat(paragraph: Paragraph) -> bool:
        return paragraph.text in seen

    return list(dropwhile(is_repeat, reversed(list(dropwhile(is_repeat, content)))))[::-1]
