"""Ghost, through its Content API, with the public key that its pages give to their search box.

Ghost's own robots.txt forbids /ghost/, so this is used only where a site has changed that.
"""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from typing import Any, Self
from urllib.parse import urlencode, urlsplit

from themecrawl.ingest.addresses import address_key
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Theme
from themecrawl.ingest.systems.base import Ask, PostList, PostQuery, SitePost, System

PER_PAGE = 100

_DAY = timedelta(days=1)


class Ghost(System):
    generator = "ghost"

    def __init__(self, root: str, key: str) -> None:
        self.root = root
        self.key = key
        self._slugs: dict[Theme, str] = {}

    @classmethod
    def recognise(cls, page: Page) -> Self | None:
        for script in page.tree.iterfind(".//script[@data-key]"):
            if site := page.absolute(script.get("data-ghost") or script.get("data-sodo-search")):
                return cls(f"{site.rstrip('/')}/ghost/api/content/", script.get("data-key", ""))
        return None

    async def themes(self, ask: Ask) -> list[Theme]:
        tags = []
        for page in count(1):
            answer = await self._get(ask, "tags", include="count.posts", page=page)
            tags += answer["tags"]
            if answer["meta"]["pagination"]["next"] != page + 1:
                break
        return [_theme(tag) for tag in tags if _is_public(tag) and tag["count"]["posts"]]

    async def theme_at(self, ask: Ask, url: str) -> Theme | None:
        slug = urlsplit(url).path.rstrip("/").rpartition("/")[2]
        for tag in (await self._get(ask, "tags", include="count.posts", filter=f"slug:'{slug}'"))["tags"]:
            if address_key(tag["url"]) == address_key(url):
                self._slugs[_theme(tag)] = tag["slug"]
                return _theme(tag)
        return None

    async def posts(self, ask: Ask, query: PostQuery) -> PostList:
        conditions = "+".join(self._conditions(query))
        answer = await self._get(ask, "posts", include="tags,authors", order="id desc", filter=conditions)
        pages = answer["meta"]["pagination"]
        return PostList([_post(post) for post in answer["posts"]], bool(pages["next"]), pages["total"])

    async def _get(self, ask: Ask, resource: str, **parameters: object) -> Any:
        given = {name: value for name, value in parameters.items() if value}
        return (await ask(f"{self.root}{resource}/?{urlencode({'key': self.key, 'limit': PER_PAGE} | given)}")).json

    def _conditions(self, query: PostQuery) -> Iterator[str]:
        # Ghost compares in UTC, and the site's day may begin earlier or end later.
        if query.since:
            yield f"published_at:>='{query.since - _DAY}'"
        if query.until:
            yield f"published_at:<'{query.until + 2 * _DAY}'"
        if query.changed_after:
            yield f"updated_at:>'{query.changed_after.astimezone(UTC):%Y-%m-%d %H:%M:%S}'"
        if query.theme:
            yield f"tag:'{self._slugs[query.theme]}'"
        if query.first_id:
            yield f"id:<='{query.first_id}'"


def _post(post: dict[str, Any]) -> SitePost:
    themes = tuple(_theme(tag) for tag in post["tags"] if _is_public(tag))
    hidden_tags = (f"tag:{tag['slug']}" for tag in post["tags"] if not _is_public(tag))
    return SitePost(
        id=post["id"],
        url=post["url"],
        title=post["title"],
        published=datetime.fromisoformat(post["published_at"]),
        content=(post["html"] or "",) if _is_public(post) else (),
        themes=themes,
        tags=tuple(theme.name for theme in themes),
        excerpt=" ".join((post.get("custom_excerpt") or "").split()),
        description=" ".join((post.get("meta_description") or post.get("excerpt") or "").split()),
        author=" ".join(author["id"] for author in post["authors"]),
        traits=frozenset([f"template:{post.get('custom_template')}", *hidden_tags]),
    )


def _theme(tag: dict[str, Any]) -> Theme:
    return Theme(tag["name"], tag["url"], tag.get("count", {}).get("posts"))


def _is_public(tag_or_post: dict[str, Any]) -> bool:
    """An internal tag is no theme, and a post for members has at most its beginning in the API."""
    return bool(tag_or_post["visibility"] == "public")
