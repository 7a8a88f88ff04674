"""A few made-up bookmarks, so that the demo has folders and tags to suggest."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import zip_longest

from themecrawl.ingest.labels import split_label
from themecrawl.ingest.records import Bookmark

# For each folder and its site: each page's title and tags.
_FOLDERS = {
    ("Cooking > Baking", "bakehouse.example"): (
        ("A first sourdough bread, step by step", "bread sourdough recipe"),
        ("Rye bread that keeps for a week", "bread rye recipe"),
        ("Why dough needs a cold night", "bread technique"),
        ("Plum cake for a crowd", "cake recipe"),
        ("Feeding a sourdough starter", "sourdough technique"),
    ),
    ("Cooking > Suppers", "suppertime.example"): (
        ("Barley soup with leeks", "soup recipe vegetarian"),
        ("A lentil stew in one pot", "recipe vegetarian"),
        ("Ten quick pasta sauces", "pasta recipe"),
        ("Stock from scraps, for soup and stew", "soup technique"),
    ),
    ("Garden", "allotment.example"): (
        ("When to sow tomatoes", "vegetables sowing"),
        ("Compost without the smell", "compost soil"),
        ("Pruning an old apple tree", "fruit pruning"),
        ("Vegetables to sow in autumn", "vegetables sowing"),
    ),
    ("Travel", "slowtrains.example"): (
        ("Night trains across the mountains", "trains europe"),
        ("A week of walking along the coast", "walking holiday"),
        ("Taking a bicycle on the train", "trains cycling"),
        ("Huts and maps for a mountain walk", "walking maps"),
    ),
    ("Work > Python", "pythonnotes.example"): (
        ("Dataclasses in Python, a short guide", "python tutorial"),
        ("Testing Python with fixtures", "python testing"),
        ("Profiling a slow Python script", "python performance"),
        ("Type hints for a large code base", "python typing"),
    ),
    ("Work > Machine learning", "modelling.example"): (
        ("Text classification with linear models", "nlp classification tutorial"),
        ("Precision, recall and F1 explained", "evaluation classification"),
        ("Cross-validation without leaks", "evaluation tutorial"),
        ("Stemming and stop words for text", "nlp"),
    ),
}


def bookmarks() -> Iterator[Bookmark]:
    """One a day, with the folders taking turns."""
    turns = zip_longest(*([(label, site, *page) for page in pages] for (label, site), pages in _FOLDERS.items()))
    for day, (label, site, title, tags) in enumerate(entry for turn in turns for entry in turn if entry):
        url = f"https://{site}/{'-'.join(title.lower().replace(',', '').split())}"
        added = datetime(2026, 5, 1, 12, tzinfo=UTC) + timedelta(days=day)
        yield Bookmark(url, title, split_label(label), tuple(tags.split()), added=added)
