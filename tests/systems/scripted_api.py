"""A site with an API like WordPress's or Ghost's, whose posts and faults a test sets."""

import json
from urllib.parse import parse_qsl, urlsplit

from tests.spiders.newsroom import day_of, paragraphs, path_of, story

JSON = {"Content-Type": "application/json"}


def text_of(number):
    return "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs(number))


class ScriptedSite(dict):
    """Stands in for a Newsroom's `pages`. What a test puts in comes first. `on_list` may replace a list of posts."""

    head = '<link rel="https://api.w.org/" href="/wp-json/">'

    def __init__(self, site, count):
        super().__init__({path_of(number): story(number) for number in range(count)})
        self["/"] = f"<html><head>{self.head}</head><body><h1>News</h1></body></html>"
        self.url = site.url
        self.numbers = list(range(count))
        self.content = text_of
        self.lists = 0
        self.on_list = lambda number: None
        site.pages = self

    def address(self, number):
        return self.url + path_of(number)

    def get(self, path, default):
        parts = urlsplit(path)
        resource = parts.path.rstrip("/").rpartition("/")[2]
        if path in self or resource not in ("types", "taxonomies", "tags", "posts"):
            return super().get(path, default)
        if resource == "posts":
            self.lists += 1
            if replacement := self.on_list(self.lists):
                return replacement
        headers, answer = getattr(self, resource)(dict(parse_qsl(parts.query)))
        return 200, JSON | headers, json.dumps(answer)

    def types(self, _):
        return {}, {"post": {"slug": "post", "rest_base": "posts", "taxonomies": ["post_tag"]}}

    def taxonomies(self, _):
        return {}, {"post_tag": {"rest_base": "tags"}}

    def tags(self, _):
        return {}, [{"id": 7, "name": "Sea", "slug": "sea", "link": f"{self.url}/tag/sea/", "count": len(self.numbers)}]

    def posts(self, query):
        shown = sorted(self.numbers, reverse=True)[int(query.get("offset", 0)) :][: int(query["per_page"])]
        return {"X-WP-Total": len(self.numbers)}, [self.post(number) for number in shown]

    def post(self, number):
        return {
            "id": number,
            "link": self.address(number),
            "date": f"{day_of(number)}T09:00:00",
            "date_gmt": f"{day_of(number)}T08:00:00",
            "title": {"rendered": f"Report number {number}"},
            "content": {"rendered": self.content(number)},
            "tags": [7],
        }


class ScriptedGhost(ScriptedSite):
    head = '<script data-key="abc" data-sodo-search="/"></script>'
    paid = ()

    def tag_list(self):
        return [
            {"name": name, "slug": name.lower(), "url": f"{self.url}/tag/{name.lower()}/", "visibility": visibility}
            for name, visibility in (("Sea", "public"), ("#import", "internal"))
        ]

    def tags(self, _):
        tags = [tag | {"count": {"posts": len(self.numbers)}} for tag in self.tag_list()]
        return {}, {"tags": tags, "meta": {"pagination": {"next": None}}}

    def posts(self, query):
        assert query["key"] == "abc"
        newest = int(query.get("filter", "").partition("id:<=")[2].strip("'") or 10**6)
        numbers = sorted((number for number in self.numbers if number <= newest), reverse=True)
        pages = {"total": len(numbers), "next": 2 if len(numbers) > 100 else None}
        return {}, {"posts": [self.post(number) for number in numbers[:100]], "meta": {"pagination": pages}}

    def post(self, number):
        return {
            "id": f"{number:024}",
            "url": self.address(number),
            "title": f"Report number {number}",
            "published_at": f"{day_of(number)}T09:00:00.000+01:00",
            "html": self.content(number),
            "visibility": "paid" if number in self.paid else "public",
            "tags": self.tag_list(),
            "authors": [{"id": "1"}],
        }
