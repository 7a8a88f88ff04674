"""The part of an article that a classifier reads."""

from dataclasses import dataclass
from typing import Protocol, Self

from themecrawl.ingest.records import Article, Resource


class Readable(Protocol):
    @property
    def title(self) -> str: ...
    @property
    def body(self) -> str: ...
    @property
    def language(self) -> str | None: ...
    @property
    def stemmed(self) -> bool: ...


@dataclass(frozen=True, slots=True)
class Text:
    """What is learned from: never the address, the topics or the labels."""

    title: str = ""
    body: str = ""
    language: str | None = None
    stemmed: bool = False

    @classmethod
    def of(cls, item: str | Article | Resource) -> Self:
        if isinstance(item, str):
            return cls(body=item)
        article = item.article if isinstance(item, Resource) else item
        stemmed = isinstance(item, Resource) and item.stemmed
        return cls(article.title, "\n".join((article.summary, *article.paragraphs)), article.language, stemmed)
