"""Small made-up corpora whose labels can be told from their words."""

import random

from themecrawl import Article, Paragraph, Resource

THEMES = {
    "Sport > Football": "goalkeeper striker penalty league stadium offside Torwart Elfmeter",
    "Sport > Tennis": "racket serve tiebreak baseline volley umpire Aufschlag Schläger",
    "Politics > Energy": "turbine pipeline grid reactor solar tariff Windrad Stromnetz",
    "Culture": "orchestra gallery novelist premiere sculpture soprano Oper Gemälde",
}
FILLER = "yesterday people said report city morning plan number group week officials change public early local"


def story(labels, rng, length=30):
    own = [word for label in labels for word in THEMES[label].split()]
    return "the news of the day is that " + " ".join(
        rng.choice(own if rng.random() < 0.3 else FILLER.split()) for _ in range(length)
    )


def corpus(count, seed=0):
    """Texts and their labels. Every seventh has two."""
    rng, names = random.Random(seed), list(THEMES)
    labels = [sorted({names[n % 4], names[(n + (n % 7 == 6)) % 4]}) for n in range(count)]
    return [story(own, rng) for own in labels], labels


def resource(text, labels=(), name="", split=None, background=False, **article):
    content = Article(content=(Paragraph(text),), **article)
    return Resource(content, tuple(labels), id=name or text, split=split, background=background)


def resources(count, seed=0, split=None):
    return [resource(text, labels, split=split) for text, labels in zip(*corpus(count, seed), strict=True)]
