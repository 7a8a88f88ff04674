"""Writes this release's library, for every later release to open: python -m tests.kept_library"""

import json
import shutil
import tempfile
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path

import themecrawl
from themecrawl import Article, Library, Paragraph, Resource, Selection, ThemeSource
from themecrawl.demo.bookmarks import bookmarks
from themecrawl.demo.job import UNSEEN
from themecrawl.ingest.library.bookmarks.storing import store_bookmarks

KEPT = Path(__file__).parent.parent / "fixtures" / "libraries"


def observed(library):
    """All that a user can see of a library, in a form that does not depend on the records' other fields."""
    resources = [
        [r.article.url, r.article.title, r.article.published, r.article.summary, r.article.paragraphs, r.labels, r.tags]
        + [len(page.body) for page in library.pages(r.number)]
        for collection in ("articles", "bookmarks")
        for r in library.resources(Selection(collection))
    ]
    [prediction] = themecrawl.predict(library, [UNSEEN], top=0)
    advice = themecrawl.suggest(library, "https://bakehouse.example/spelt", "Spelt bread")
    found = {
        "resources": resources,
        "coverage": [asdict(theme) for theme in themecrawl.status(library).coverage],
        "hits": [hit.url for hit in themecrawl.search(library, "water").hits],
        "labels": prediction.labels,
        "folder": advice.folders[0].label,
        "scores": {entry.label: entry.score for entry in prediction.ranking},
    }
    return json.loads(json.dumps(found, default=str))


def fill(library):
    with themecrawl.demo_site() as site:
        themes = [ThemeSource(url, label) for label, url in site.themes.items() if label.startswith("Land")]
        themecrawl.crawl(library, themes, depth=1, delay=0)
    text = (Paragraph("Die Windräder drehen sich über dem Deich."),)
    imported = Resource(Article(title="Windräder", language="de", content=text), ("Land > Energy",), ("wind",), id="1")
    library.correct(library.add([imported]).numbers[0], add=["Land > Water"], remove=["Land > Energy"])
    themecrawl.rename_label(library, "Water", "Rivers")
    store_bookmarks(library, bookmarks())
    themecrawl.train(library)


if __name__ == "__main__":
    target = KEPT / version("themecrawl")
    with tempfile.TemporaryDirectory() as folder:
        with Library(folder) as opened:
            fill(opened)
            target.parent.mkdir(parents=True, exist_ok=True)
            Path(f"{target}.json").write_text(json.dumps(observed(opened), indent=1, ensure_ascii=False) + "\n")
        shutil.rmtree(Path(folder, "cache"))
        shutil.make_archive(str(target), "zip", folder)
