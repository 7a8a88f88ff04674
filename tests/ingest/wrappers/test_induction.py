import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import html

from tests.plugins import gazette
from themecrawl import Page, Wrapper, extract_article, extract_listing
from themecrawl.ingest.records import Article, Paragraph
from themecrawl.ingest.wrappers.induction.candidates import is_stable, selectors_for, steps
from themecrawl.ingest.wrappers.induction.fields import induce_article, induce_listing
from themecrawl.ingest.wrappers.registry import Registry

SITE = "https://news.example"


def registry(selectors):
    return Registry([type("Induced", (Wrapper,), {"domains": ("news.example",), **selectors})])


def example(markup):
    return Page(markup, SITE), extract_article(markup, SITE, plugins=False)


@pytest.mark.parametrize(
    "name", ["css-1x9k2q", "sc-bdVaJa", "kXyzAb", "eIFrqT", "c3fa9b21", "post-4711", "mb-4", "col-md-8", "_3xYz"]
)
def test_generated_and_presentational_names_are_not_used(name):
    assert not is_stable(name)


@pytest.mark.parametrize("name", ["story-body", "articleBody", "ArticleBody-wrapper", "entry-content", "article__text"])
def test_meaningful_names_are(name):
    assert is_stable(name)


def test_a_css_module_is_named_without_its_hash():
    assert steps(html.fromstring('<p class="Article_body__x7Kq2">')) == ["[class*='Article_body']"]


@given(st.text(st.characters(min_codepoint=32, max_codepoint=126), max_size=20))
def test_whatever_a_page_calls_an_element_its_selectors_match_it(name):
    page = Page("<main><p>Text</p></main>")
    [element] = page.select("p")
    for attribute in ("class", "id", "itemprop"):
        element.set(attribute, name)
    assert all(page.select(selector) == [element] for selector in selectors_for([element]))


def test_selectors_from_two_articles_read_a_third_with_a_subheading():
    selectors = induce_article([example(gazette.article(subject)) for subject in ("harbour", "railway")])
    assert not any(unstable in str(selectors) for unstable in ("css-", "sc-", "post-", "nth-"))
    reading = registry(selectors).read_article(Page(gazette.article("orchard", heading="<h2>The cost</h2>"), SITE))
    first, *rest = gazette.paragraphs("orchard")
    assert [paragraph.text for paragraph in reading.content] == [first, "The cost", *rest]
    assert (reading.title, reading.summary, reading.published.day) == (
        gazette.title("orchard"),
        gazette.lead("orchard"),
        4,
    )


def test_what_is_not_wanted_inside_the_body_is_stripped():
    def sample(subject):
        texts = gazette.paragraphs(subject)
        advert = (
            '<p class="advert">Subscribe today, and read all of our stories for a whole year at half the price.</p>'
        )
        markup = f'<div class="story">{advert.join(f"<p>{text}</p>" for text in texts)}</div>'
        return Page(markup, SITE), Article(content=tuple(map(Paragraph, texts)))

    selectors = induce_article([sample("harbour"), sample("railway")])
    assert selectors["strip"] == "figure, aside, .advert"
    page, wanted = sample("orchard")
    assert registry(selectors).read_article(page).content == wanted.content


def test_a_field_on_which_the_samples_disagree_is_left_out():
    examples = [
        (Page("<h1>One</h1>"), Article(title="One")),
        (Page("<h1>Gazette</h1><h2>Two</h2>"), Article(title="Two")),
    ]
    assert induce_article(examples) == {}


def test_a_first_listing_page_teaches_the_last_one_not_to_go_back():
    url, pages = f"{SITE}/topics/building", gazette.pages()
    first = pages["/topics/building"]
    induced = registry(induce_listing(Page(first, url), extract_listing(first, url, plugins=False)))
    assert induced.read_listing(Page(first, url)).next_url == f"{url}?page=2"
    last = induced.read_listing(Page(pages["/topics/building?page=2"], f"{url}?page=2"))
    assert last.article_urls == tuple(SITE + gazette.path(subject) for subject in gazette.SUBJECTS[5:8])
    assert (last.theme, last.next_url) == ("Building", None)
