"""What inferred selectors and ftr-site-config do to the fallback's accuracy, and what plugins cost.

python -m benchmarks.plugins --corpora DIR [--parts train check]
"""

import argparse
import pickle
import re
import tarfile
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median

from benchmarks.corpus import body_f1, has_body, saved_pages
from benchmarks.measuring import print_table
from themecrawl import Article, NotAnArticle, Page, Wrapper, extract_article, load_registry
from themecrawl.ingest.addresses import site_of
from themecrawl.ingest.wrappers.induction.fields import induce_article
from themecrawl.ingest.wrappers.registry import Registry

HEADER = ("Sites", "Extracted by", "Pages", "Body from selectors", "Body F1", "Title", "Day")


def extracted(gold, markup, plugins):
    try:
        return extract_article(markup, gold["url"] or "", plugins)
    except NotAnArticle:
        return Article()


def scores(pairs):
    """A row's figures, for pairs of gold and article."""

    def words(text):
        return re.findall(r"\w+", text.casefold())

    bodies = [(gold, article) for gold, article in pairs if has_body(gold)]
    figures = (
        fmean(body_f1(gold, article.text) for gold, article in bodies),
        fmean(words(gold["title"]) == words(article.title) for gold, article in pairs if "title" in gold),
        fmean(gold["date"] == str(article.day) for gold, article in pairs if "date" in gold),
    )
    selected = sum(article.sources.get("content", "").startswith("plugin") for _, article in bodies)
    return len(bodies), selected, *(f"{figure:.3f}" for figure in figures)


def compared(sites, name, trials):
    """Two rows, for triples of gold, markup and plugins."""
    yield sites, name, *scores([(gold, extracted(gold, markup, plugins)) for gold, markup, plugins in trials])
    yield sites, "fallback", *scores([(gold, extracted(gold, markup, False)) for gold, markup, _ in trials])


def induction(part, pages, seconds):
    """From each site's first two articles, scored on its other pages."""
    sites = defaultdict(list)
    for gold, markup in pages:
        # An archive's pages come from many sites.
        if (site := site_of(gold["url"] or "")) not in ("", "web.archive.org"):
            sites[site].append((gold, markup))
    trials = []
    for site, saved in sites.items():
        if len(saved) >= 3:
            start = time.process_time()
            examples = [(Page(markup, gold["url"]), extracted(gold, markup, False)) for gold, markup in saved[:2]]
            wrapper = type("Induced", (Wrapper,), {"domains": (site,), **induce_article(examples)})
            seconds.append(time.process_time() - start)
            trials.extend((gold, markup, Registry([wrapper])) for gold, markup in saved[2:])
    return compared(f"{sum(len(saved) >= 3 for saved in sites.values())} of {part}", "inferred selectors", trials)


def rule_effect(part, pages, registry):
    served = [(gold, markup, registry) for gold, markup in pages if registry.plugins_for(gold["url"] or "")]
    return compared(f"{len({site_of(gold['url']) for gold, _, _ in served})} of {part}", "rules", served)


def milliseconds(work, times=1):
    start = time.process_time()
    for _ in range(times):
        work()
    return (time.process_time() - start) / times * 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True)
    parser.add_argument("--parts", nargs="+", default=["train", "check"])
    options = parser.parse_args()
    costs = [
        ("Load the built-in and installed plugins", milliseconds(load_registry)),
        ("Load them again", milliseconds(load_registry, 1000)),
    ]
    with tempfile.TemporaryDirectory() as folder, tarfile.open(options.corpora / "ftr-site-config.tar.gz") as archive:
        archive.extractall(folder, filter="data")
        checkout = Path(folder, "ftr-site-config")
        costs.append(("Load the rule files", milliseconds(lambda: load_registry(False, rules=checkout))))
        registry = load_registry(False, rules=checkout)
    costs.append(("Send them to a worker", milliseconds(lambda: pickle.loads(pickle.dumps(registry)))))
    costs.append(("Send them again", milliseconds(lambda: pickle.loads(pickle.dumps(registry)), 100)))
    parts = {part: list(saved_pages(options.corpora / "articles" / part)) for part in options.parts}
    seconds = []
    print_table(HEADER, (row for part, pages in parts.items() for row in induction(part, pages, seconds)))
    print_table(HEADER, (row for part, pages in parts.items() for row in rule_effect(part, pages, registry)))
    costs.append(("Infer a site's selectors, median", median(seconds) * 1000))
    costs.append(("Infer a site's selectors, slowest", max(seconds) * 1000))
    print_table(("Work", "CPU ms"), costs)


if __name__ == "__main__":
    main()
