"""A wall is told from reports that are written from one template."""

import random

import pytest

from themecrawl import Article, Paragraph
from themecrawl.ingest.assembly.evidence import weigh
from themecrawl.spiders.crawl.belief.articles import ONE_TEXT, ArticleJudge, FetchedArticle

COASTS = ["northern", "southern", "eastern", "western", "outer", "inner"]
SKIES = ["rain", "snow", "fog", "sunshine", "hail"]
SENTENCES = [f"The {coast} coast should expect {sky} until late in the evening." for coast in COASTS for sky in SKIES]


def forecast(seed, paragraphs):
    chance = random.Random(seed)
    return tuple(Paragraph(" ".join(chance.sample(SENTENCES, 4))) for _ in range(paragraphs))


def doubts(texts):
    pages = []
    for number, paragraphs in enumerate(texts):
        url = f"https://gazette.example/weather/{number}"
        article = Article(url=url, title=f"Weather outlook, bulletin number {number}", content=paragraphs)
        pages.append(FetchedArticle(url, url, article, weigh(article, url, article.title)))
    judge = ArticleJudge()
    for page in pages:
        judge.see(page)
    return [doubt.reason for doubt in map(judge.doubt, pages) if doubt]


@pytest.mark.parametrize("paragraphs", [4, 10])
def test_reports_that_share_their_sentences_are_believed(paragraphs):
    assert doubts(forecast(seed, paragraphs) for seed in range(30)) == []


@pytest.mark.parametrize("paragraphs", [1, 4, 10])
def test_one_text_under_many_headlines_is_a_wall(paragraphs):
    assert doubts([forecast(0, paragraphs)] * 30) == [ONE_TEXT] * 30
