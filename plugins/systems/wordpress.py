"""WordPress, through its REST API."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta, timezone
from html import unescape
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from themecrawl.ingest.addresses import address_key, site_of
from themecrawl.ingest.extraction.page import Page
from themecrawl.ingest.records import Theme
from themecrawl.ingest.systems.base import ApiAnswer, Ask, PostList, PostQuery, SitePost, System
from themecrawl.ingest.systems.texts import plain_text

PER_PAGE = 100

_OWN_FILE = re.compile(r"(.*?)/wp-(?:content|includes)/")
_FEW_POSTS = 20
_NOT_A_STORY = re.compile(r"(?:page|attachment|product|nav_menu_item|tribe_events)$|wp_")
_NOT_A_SUBJECT = re.compile(r"author|byline|language|translations|format")
_READ_MORE = re.compile(r"<a [^>]*more-link.*", re.DOTALL)
_SECOND = timedelta(seconds=1)


@dataclass(frozen=True, slots=True)
class Term:
    """A category, a tag, or a term of a custom taxonomy."""

    route: str
    """Its taxonomy's, such as "wp/v2/tags"."""
    id: int
    name: str
    url: str
    count: int
    parent: int | None
    """0 at the top of a nested taxonomy, and None in a flat one."""
    is_theme: bool


class WordPress(System):
    generator = "wordpress"
    feed_page_parameter = "paged"
    post_page_parameter = "page"

    def __init__(self, root: str) -> None:
        self.root = root
        self._terms: dict[tuple[str, int], Term] = {}
        self._term_ids: dict[str, list[tuple[str, int]]] = {}
        self._chosen: dict[Theme, Term] = {}
        self._absent: set[tuple[str, int]] = set()
        self._types: list[dict[str, Any]] = []
        self._taxonomies: list[str] = []

    @classmethod
    def recognise(cls, page: Page) -> Self | None:
        for href in page.select("//link[@rel='https://api.w.org/']/@href"):
            if root := page.absolute(str(href)):
                return cls(root)
        # Some sites remove that link, and leave the API open.
        for href in page.select("//link/@href | //script/@src"):
            own = _OWN_FILE.match(page.absolute(str(href)) or "")
            if own and site_of(own[0]) == site_of(page.url):
                return cls(f"{own[1]}/wp-json/")
        return None

    async def themes(self, ask: Ask) -> list[Theme]:
        terms = []
        for route in await self._taxonomy_routes(ask):
            terms += await self._find_terms(ask, route, hide_empty="true")
        await self._load_terms(ask, [(term.route, term.id) for term in terms])
        return [self._theme(term) for term in terms if term.is_theme]

    async def theme_at(self, ask: Ask, url: str) -> Theme | None:
        parts = urlsplit(url)
        parameters = dict(parse_qsl(parts.query))
        slug = next(iter(parameters.values()), unquote(parts.path).rstrip("/").rpartition("/")[2])
        wanted = {"include": parameters["cat"]} if "cat" in parameters else {"slug": slug}
        for route in await self._taxonomy_routes(ask):
            for term in await self._find_terms(ask, route, **wanted):
                if term.is_theme and address_key(term.url) == address_key(url):
                    await self._load_terms(ask, [(route, term.id)])
                    self._chosen[self._theme(term)] = term
                    return self._theme(term)
        return None

    async def post_types(self, ask: Ask) -> list[str]:
        return [_route(kind) for kind in await self._story_types(ask)]

    async def posts(self, ask: Ask, query: PostQuery) -> PostList:
        # Many posts can share a date, and their order would then change from request to request.
        answer = await self._get(ask, query.post_type, orderby="id", per_page=PER_PAGE, **self._filters(query))
        # A type of post that lacks the theme's taxonomy ignores the filter.
        if query.theme and answer.json and _field(self._chosen[query.theme].route) not in answer.json[0]:
            return PostList((), has_more=False, total=0)
        posts = [self._post(post) for post in answer.json]
        if "x-wp-total" not in answer.headers:
            return PostList(posts, has_more=len(posts) == PER_PAGE)
        total = int(answer.headers["x-wp-total"])
        return PostList(posts, has_more=query.offset + len(posts) < total, total=total)

    async def with_themes(self, ask: Ask, posts: Sequence[SitePost]) -> list[SitePost]:
        await self._load_terms(ask, [key for post in posts for key in self._term_ids[post.id]])
        return [self._with_terms(post) for post in posts]

    async def _get(self, ask: Ask, route: str, **parameters: object) -> ApiAnswer:
        """Without pretty permalinks the root is "/?rest_route=/"."""
        url = f"{self.root.rstrip('/')}/{route}"
        separator = "&" if "?" in url else "?"
        return await ask(url + separator + urlencode(parameters, safe=",:") if parameters else url)

    def _filters(self, query: PostQuery) -> dict[str, Any]:
        filters: dict[str, Any] = {"offset": query.offset} if query.offset else {}
        if query.since:
            filters["after"] = (datetime.combine(query.since, time.min) - _SECOND).isoformat()
        if query.until:
            filters["before"] = (datetime.combine(query.until, time(23, 59, 59)) + _SECOND).isoformat()
        if query.changed_after:
            filters["modified_after"] = f"{query.changed_after.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
        if query.theme:
            term = self._chosen[query.theme]
            name = _field(term.route)
            is_flat = term.parent is None
            filters |= {name: term.id} if is_flat else {f"{name}[terms]": term.id, f"{name}[include_children]": "true"}
        return filters

    def _post(self, post: dict[str, Any]) -> SitePost:
        self._term_ids[str(post["id"])] = [(route, id) for route in _routes_of(post) for id in post[_field(route)]]
        local = datetime.fromisoformat(post["date"])
        offset = local - datetime.fromisoformat(post["date_gmt"] or post["date"])
        content = post.get("content", {})
        pages = content.get("rendered", "").split("<!--nextpage-->")
        search_engines = post.get("yoast_head_json") or {}
        return SitePost(
            id=str(post["id"]),
            url=post["link"],
            title=plain_text(post["title"]["rendered"]),
            published=local.replace(tzinfo=timezone(offset) if abs(offset) < timedelta(days=1) else None),
            content=tuple(pages),
            later_urls=tuple(_page_url(post["link"], number) for number in range(2, len(pages) + 1)),
            excerpt=plain_text(_READ_MORE.sub("", post.get("excerpt", {}).get("rendered", ""))),
            description=plain_text(search_engines.get("og_description") or ""),
            author=f"{post.get('author')} {post.get('coauthors')} {search_engines.get('author')}",
            traits=frozenset(_traits(post)),
            refusal="password-protected" if content.get("protected") else None,
        )

    def _with_terms(self, post: SitePost) -> SitePost:
        terms = [self._terms[key] for key in self._term_ids[post.id] if key in self._terms]
        return replace(
            post,
            themes=tuple(self._theme(term) for term in terms if term.is_theme),
            sections=tuple(term.name for term in terms if term.route == "wp/v2/categories"),
            tags=tuple(term.name for term in terms if term.route == "wp/v2/tags"),
            traits=post.traits | {f"{term.route}:{term.id}" for term in terms if not term.is_theme},
        )

    def _theme(self, term: Term) -> Theme:
        above: list[Term] = []
        parent = self._terms.get((term.route, term.parent or 0))
        while parent and parent not in above:
            above.insert(0, parent)
            parent = self._terms.get((term.route, parent.parent or 0))
        return Theme(term.name, term.url, term.count, tuple(parent.name for parent in above if parent.is_theme))

    async def _story_types(self, ask: Ask) -> list[dict[str, Any]]:
        """Posts, and the custom types that share their categories or tags. On a site with few posts, all with terms."""
        if not self._types:
            types = (await self._get(ask, "wp/v2/types")).json.values()
            filed = [kind for kind in types if kind["taxonomies"] and not _NOT_A_STORY.match(kind["slug"])]
            shared = [kind for kind in filed if {"category", "post_tag"} & set(kind["taxonomies"])]
            if len(filed) > len(shared):
                posts = await self._get(ask, "wp/v2/posts", per_page=_FEW_POSTS, _fields="id")
                shared = filed if len(posts.json) < _FEW_POSTS else shared
            self._types = shared
        return self._types

    async def _taxonomy_routes(self, ask: Ask) -> list[str]:
        if not self._taxonomies:
            used = {name for kind in await self._story_types(ask) for name in kind["taxonomies"]}
            described = (await self._get(ask, "wp/v2/taxonomies")).json
            routes = (_route(taxonomy) for name, taxonomy in described.items() if name in used)
            self._taxonomies = [route for route in routes if not _NOT_A_SUBJECT.search(route)]
        return self._taxonomies

    async def _load_terms(self, ask: Ask, keys: Iterable[tuple[str, int]]) -> None:
        """Ask for those of these terms that are new to us, and for all above them."""
        done: set[tuple[str, int]] = set()
        while wanted := set(keys) - done:
            missing = sorted(key for key in wanted if key not in self._terms and key not in self._absent)
            for route in dict.fromkeys(route for route, _ in missing):
                ids = [str(id) for own, id in missing if own == route]
                for start in range(0, len(ids), PER_PAGE):
                    if not await self._find_terms(ask, route, include=",".join(ids[start : start + PER_PAGE])):
                        raise ValueError(f"{route} lacks the terms that posts name")
            self._absent.update(key for key in missing if key not in self._terms)
            done |= wanted
            found = (self._terms[key] for key in wanted if key in self._terms)
            keys = [(term.route, term.parent) for term in found if term.parent]

    async def _find_terms(self, ask: Ask, route: str, **filters: str) -> list[Term]:
        fields = "id,name,slug,link,count,parent,description"
        found: dict[tuple[str, int], Term] = {}
        page = 1
        while True:
            answer = await self._get(ask, route, **filters, per_page=PER_PAGE, page=page, _fields=fields)
            terms = {(route, term["id"]): _term(route, term) for term in answer.json}
            if terms and terms.keys() <= found.keys():
                raise ValueError(f"{route} gives the same terms on every page")
            found |= terms
            pages = answer.headers.get("x-wp-totalpages")
            has_more = page < int(pages) if pages else len(terms) == PER_PAGE and "include" not in filters
            if not terms or not has_more:
                self._terms |= found
                return list(found.values())
            page += 1


def _route(described: dict[str, Any]) -> str:
    return f"{described.get('rest_namespace') or 'wp/v2'}/{described['rest_base']}"


def _field(route: str) -> str:
    return route.rpartition("/")[2]


def _page_url(url: str, number: int) -> str:
    if "?" in url:
        return f"{url}&page={number}"
    return f"{url}{number}/" if url.endswith("/") else f"{url}/{number}"


def _routes_of(post: dict[str, Any]) -> list[str]:
    """The routes of the taxonomies that a post has. Its links name the custom ones."""
    hrefs = (unquote(link["href"]) for link in post.get("_links", {}).get("wp:term", ()))
    linked = (found[1] for href in hrefs if (found := re.search(r"([\w-]+/v\d+/[\w-]+)[?&]", href)))
    routes = dict.fromkeys(["wp/v2/categories", "wp/v2/tags", *linked])
    return [route for route in routes if post.get(_field(route)) and not _NOT_A_SUBJECT.search(route)]


def _term(route: str, term: dict[str, Any]) -> Term:
    # The installer makes category 1, in the site's language. A site that describes or nests it has adopted it.
    is_first = term["id"] == 1 and not term.get("description") and not term.get("parent")
    is_default = route == "wp/v2/categories" and (is_first or term["slug"].startswith("uncategorized"))
    # A taxonomy that is only for the editors has no pages, and so no address of its own.
    is_public = "taxonomy=" not in term["link"]
    name = unescape(term["name"])
    return Term(route, term["id"], name, term["link"], term["count"], term.get("parent"), is_public and not is_default)


def _traits(post: dict[str, Any]) -> Iterator[str]:
    """Plugins for paywalls and memberships leave their marks in fields of their own, and in the post's classes."""
    yield from (f"{name}:{post.get(name)}" for name in ("type", "format", "template"))
    for fields in (post, post.get("meta"), post.get("acf")):
        if isinstance(fields, dict):
            yield from (f"{name}:{_kind_of(value)}" for name, value in fields.items())
    classes = post.get("class_list") or ()
    for name in classes.values() if isinstance(classes, dict) else classes:
        if not re.search(r"\d|^(?:tag|category|author)-", name):
            yield f"class:{name}"


def _kind_of(value: object) -> object:
    """A switch such as "paid" as it is, and of anything else only whether it is set."""
    is_switch = isinstance(value, str) and len(value) < 12 and value.isalpha() and value.islower()
    return value if is_switch else bool(value) and value != "0"
