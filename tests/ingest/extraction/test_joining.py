from dataclasses import replace

from themecrawl import Article, Paragraph
from themecrawl.ingest.extraction.pagination.joining import join_pages


def page(*texts, **fields):
    return Article(**{"title": "Wind", "summary": "The lead."} | fields, content=tuple(map(Paragraph, texts)))


def numbered(article):
    return [(paragraph.page, paragraph.text) for paragraph in article.content]


def test_the_first_page_describes_the_whole():
    joined = join_pages(
        [page("A", url="https://a.example/1", next_url="/2"), page("B", title="Wind (2)", authors=("X",))]
    )
    assert (joined.url, joined.title, joined.authors, joined.next_url) == ("https://a.example/1", "Wind", ("X",), None)
    assert numbered(joined) == [(1, "A"), (2, "B")]


def test_repeated_headers_and_footers_appear_once():
    joined = join_pages([page("Series", "A", "Notice"), page("Wind", "The lead.", "Series", "B", "Notice")])
    assert numbered(joined) == [(1, "Series"), (1, "A"), (1, "Notice"), (2, "B")]


def test_the_authors_own_repeat_stays():
    assert join_pages([page("A", "Why?", "B"), page("C", "Why?", "D")]).paragraphs == [
        "A",
        "Why?",
        "B",
        "C",
        "Why?",
        "D",
    ]


def test_a_page_that_came_twice_counts_once():
    first, second, third = page("A"), page("B"), page("C")
    assert numbered(join_pages([first, second, second, third, first])) == [(1, "A"), (2, "B"), (3, "C")]


def test_a_later_pages_own_lead_is_text():
    later = page("B", summary="In bold.", has_lead=True)
    assert join_pages([page("A"), later]).paragraphs == ["A", "In bold.", "B"]
    assert join_pages([page("A"), replace(later, summary="The lead.")]).paragraphs == ["A", "B"]


def test_a_paywall_on_a_later_page_cuts_the_whole_short():
    joined = join_pages([page("A"), page(paywalled=True, cut_short=True)])
    assert (joined.paragraphs, joined.paywalled, joined.cut_short) == (["A"], True, True)
