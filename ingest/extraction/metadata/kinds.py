"""Whether a page declares itself a video, a gallery, a podcast or a live blog, and not an article with one in it."""

import re

from themecrawl.ingest.extraction.dom import attribute, children
from themecrawl.ingest.extraction.metadata.declared import Declared, is_page
from themecrawl.ingest.extraction.metadata.json_ld import Thing, listed, types_of
from themecrawl.ingest.extraction.metadata.ranking import Candidate, letters
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import ArticleKind

_SCHEMA_TYPES = {
    "liveblogposting": ArticleKind.LIVE_BLOG,
    "podcastepisode": ArticleKind.PODCAST,
    "radioepisode": ArticleKind.PODCAST,
    "imagegallery": ArticleKind.GALLERY,
    "mediagallery": ArticleKind.GALLERY,
    "videoobject": ArticleKind.VIDEO,
    "tvepisode": ArticleKind.VIDEO,
    "videogallery": ArticleKind.VIDEO,
    "audioobject": ArticleKind.PODCAST,
}
# The first word of og:type, or a blog's post format.
_WORDS = {
    "video": ArticleKind.VIDEO,
    "gallery": ArticleKind.GALLERY,
    "podcast": ArticleKind.PODCAST,
    "audio": ArticleKind.PODCAST,
    "music": ArticleKind.PODCAST,
    "liveblog": ArticleKind.LIVE_BLOG,
}
_POST_FORMAT = re.compile(r"\bsingle-format-(\w+)")


def declared_kind(page: Page, declared: Declared, title: str) -> Candidate[ArticleKind] | None:
    """None for an ordinary article."""
    has_article = bool(declared.article) and not is_page(declared.article)
    for thing in declared.things:
        kinds = [_SCHEMA_TYPES[name] for name in types_of(thing) if name in _SCHEMA_TYPES]
        if kinds and _is_subject(thing, kinds[0], declared, has_article, title):
            return Candidate(kinds[0], f"{declared.syntax} type")
    # An article with a video in it is often shared as one.
    for shared_as, source in () if has_article else declared.tagged("og:type"):
        if word := _WORDS.get(shared_as.lower().partition(".")[0]):
            return Candidate(word, source)
    post_format = _POST_FORMAT.search("".join(attribute(body, "class") for body in children(page.dom)))
    if post_format and post_format[1] in _WORDS:
        return Candidate(_WORDS[post_format[1]], "post format")
    return None if has_article else _microdata_kind(declared)


def _is_subject(thing: Thing, kind: ArticleKind, declared: Declared, has_article: bool, title: str) -> bool:
    """Whether the thing is what the page is about. An article's own video often has the article's title."""
    if thing is declared.article or kind is ArticleKind.LIVE_BLOG:
        return True
    if any(thing is entity for outer in declared.things for entity in listed(outer.get("mainEntity"))):
        return True
    if has_article and "podcastepisode" not in types_of(thing):
        return False
    names = [letters(name) for name in declared.texts([thing.get("name"), thing.get("headline")])]
    return not names or any(name in letters(title) or letters(title) in name for name in names)


def _microdata_kind(declared: Declared) -> Candidate[ArticleKind] | None:
    for scope in declared.scopes[:20]:
        kind = _SCHEMA_TYPES.get(attribute(scope, "itemtype").rpartition("/")[2].lower())
        if kind and scope.select_one("h1") is not None:
            return Candidate(kind, "microdata type")
    return None
