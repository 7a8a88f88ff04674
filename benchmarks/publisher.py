"""A whole news site of any size on loopback, which offers its articles in one of the ways that a crawl can read."""

import random
from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from enum import Enum
from itertools import product
from urllib.parse import parse_qsl, urlsplit

from benchmarks.loopback import Answer, AnswerHandler, LoopbackServer
from benchmarks.newsroom import paragraphs
from benchmarks.portal import data, markup

PER_LISTING = 20
PER_FEED = 10
PER_SITEMAP = 1000

_NAMES = ["".join(letters) for letters in product("BDFGKLMNPRTV", "aiou", "dlmnrs", ("an", "ek", "or", "ul"))]
_NOT_FOUND: Answer = 404, {"Content-Type": "text/html"}, "<h1>Not found</h1>"
_LOAD_MORE = """<button id="more">Load more</button><script>
let shown = %d;
document.querySelector('#more').onclick = async () => {
  const stories = await (await fetch(`/more?tag=${location.pathname.split('/')[2]}&offset=${shown}`)).json();
  shown += stories.length;
  for (const story of stories) document.querySelector('#list')
    .insertAdjacentHTML('beforeend', `<article><h2><a href="${story.url}">${story.title}</a></h2></article>`);
};</script>"""


class Offer(Enum):
    API = "WordPress API"
    FEED = "Feed of whole articles"
    SITEMAP = "Sitemap, and articles' tag links"
    PAGES = "Theme pages"
    SCRIPT = "Scripted theme pages"


class Publisher(LoopbackServer):
    """Article 0 is the newest. Each has one to three themes, which follow Zipf's law."""

    def __init__(self, offer: Offer, articles: int, themes: int) -> None:
        super().__init__(_PublisherHandler)
        self.offer = offer
        chance = random.Random(0)
        self.names = chance.sample(_NAMES, themes)
        odds = [1 / (rank + 3) for rank in range(themes)]
        self.tags = [sorted(set(chance.choices(self.names, odds, k=chance.randint(1, 3)))) for _ in range(articles)]
        self.members: dict[str, list[int]] = {name.lower(): [] for name in self.names}
        for number, names in enumerate(self.tags):
            for name in names:
                self.members[name.lower()].append(number)

    def theme_url(self, name: str) -> str:
        return f"{self.url}/tag/{name.lower()}/"

    def article_url(self, number: int) -> str:
        return f"{self.url}/news/what-was-said-{100000 + number}/"

    def answer(self, target: str) -> Answer:
        address = urlsplit(target)
        query = dict(parse_qsl(address.query))
        page = int(query.get("page", 1))
        match address.path.strip("/").split("/"), self.offer:
            case [""], _:
                return self._front_page(page)
            case ["tags"], _:
                return self._page("All topics", f"<h1>All topics</h1><ul>{self._tag_links(self.names, 'li')}</ul>")
            case ["tag", slug], _ if slug in self.members:
                return self._listing(slug.title(), self.members[slug], page)
            case ["news", slug], _:
                return self._article(int(slug.rpartition("-")[2]) - 100000)
            case ["more"], Offer.SCRIPT:
                more = self.members[query["tag"]][int(query["offset"]) :][:PER_LISTING]
                return data([{"url": self.article_url(number), "title": _title(number)} for number in more])
            case ["sitemap.xml"], Offer.SITEMAP:
                return self._sitemap(query.get("part"))
            case ["feed"], Offer.FEED:
                return self._feed(int(query.get("paged", 1)))
            case ["wp-json", "wp", "v2", route], Offer.API:
                return self._api(route, query)
        return _NOT_FOUND

    def _page(self, title: str, main: str) -> Answer:
        offered = {
            Offer.API: f'<link rel="https://api.w.org/" href="{self.url}/wp-json/">',
            Offer.FEED: f'<link rel="alternate" type="application/rss+xml" href="{self.url}/feed/">',
        }
        head = f"<head><title>{title} | The Courier</title>{offered.get(self.offer, '')}</head>"
        menu = '<nav><a href="/">The Courier</a> <a href="/tags/">All topics</a></nav>'
        return markup(f'<!doctype html><html lang="en">{head}<body>{menu}<main>{main}</main></body></html>')

    def _front_page(self, page: int) -> Answer:
        """Where only the theme pages lead to the articles, it has just the newest."""
        count = PER_LISTING if self.offer in (Offer.PAGES, Offer.SCRIPT) else len(self.tags)
        return self._listing("Latest news", range(count), page)

    def _listing(self, name: str, numbers: Sequence[int], page: int) -> Answer:
        onward = f'<a rel="next" href="?page={page + 1}">Next page</a>'
        if self.offer is Offer.SCRIPT:
            page = 1
            onward = _LOAD_MORE % PER_LISTING
        teasers = "".join(
            f'<article><h2><a href="{self.article_url(number)}">{_title(number)}</a></h2>{_time(number)}</article>'
            for number in numbers[(page - 1) * PER_LISTING : page * PER_LISTING]
        )
        has_more = page * PER_LISTING < len(numbers)
        return self._page(name, f'<h1>{name}</h1><div id="list">{teasers}</div>{onward * has_more}')

    def _article(self, number: int) -> Answer:
        tags = "" if self.offer in (Offer.PAGES, Offer.SCRIPT) else self._tag_links(self.tags[number], "span")
        story = f"<h1>{_title(number)}</h1>{_time(number)}<div>{paragraphs(number)}</div><footer>{tags}</footer>"
        return self._page(_title(number), f"<article>{story}</article>")

    def _tag_links(self, names: Sequence[str], element: str) -> str:
        return " ".join(f'<{element}><a rel="tag" href="{self.theme_url(n)}">{n}</a></{element}>' for n in names)

    def _sitemap(self, part: str | None) -> Answer:
        numbers = range(len(self.tags))
        if part is None:
            parts = (f"{self.url}/sitemap.xml?part={start}" for start in numbers[::PER_SITEMAP])
            entries = "".join(f"<sitemap><loc>{url}</loc></sitemap>" for url in parts)
            return _xml(f"<sitemapindex>{entries}</sitemapindex>")
        entries = "".join(
            f"<url><loc>{self.article_url(number)}</loc><lastmod>{_published(number).date()}</lastmod></url>"
            for number in numbers[int(part) :][:PER_SITEMAP]
        )
        return _xml(f"<urlset>{entries}</urlset>")

    def _feed(self, page: int) -> Answer:
        items = "".join(
            f"<item><title>{_title(number)}</title><link>{self.article_url(number)}</link>"
            f"<pubDate>{_published(number):%a, %d %b %Y %H:%M:%S} +0000</pubDate>"
            f"{''.join(f'<category>{name}</category>' for name in self.tags[number])}"
            f"<content:encoded><![CDATA[{paragraphs(number)}]]></content:encoded></item>"
            for number in range(len(self.tags))[(page - 1) * PER_FEED : page * PER_FEED]
        )
        channel = f"<title>The Courier</title><generator>https://wordpress.org/?v=6</generator>{items}"
        feed = f'<rss xmlns:content="http://purl.org/rss/1.0/modules/content/"><channel>{channel}</channel></rss>'
        return _xml(feed) if items else _NOT_FOUND

    def _api(self, route: str, query: Mapping[str, str]) -> Answer:
        """As much of WordPress's REST API as a whole site's crawl asks for."""
        match route:
            case "types":
                return data({"post": {"slug": "post", "rest_base": "posts", "taxonomies": ["post_tag"]}})
            case "taxonomies":
                return data({"post_tag": {"rest_base": "tags"}})
            case "tags" if "include" in query:
                return data([self._term(int(place)) for place in query["include"].split(",")])
            case "posts":
                after = max(query.get("after", ""), query.get("modified_after", ""))
                numbers = [n for n in range(len(self.tags)) if _published(n).isoformat() > after]
                asked = numbers[int(query.get("offset", 0)) :][: int(query["per_page"])]
                status, headers, text = data([self._post(number) for number in asked])
                return status, {**headers, "X-WP-Total": str(len(numbers))}, text
        return _NOT_FOUND

    def _term(self, term: int) -> dict[str, object]:
        name = self.names[term - 1]
        count = len(self.members[name.lower()])
        return {"id": term, "name": name, "slug": name.lower(), "link": self.theme_url(name), "count": count}

    def _post(self, number: int) -> dict[str, object]:
        return {
            "id": len(self.tags) - number,
            "link": self.article_url(number),
            "date": _published(number).isoformat(),
            "date_gmt": _published(number).isoformat(),
            "title": {"rendered": _title(number)},
            "content": {"rendered": paragraphs(number)},
            "tags": [self.names.index(name) + 1 for name in self.tags[number]],
        }


def _title(number: int) -> str:
    return f"What was said about matter {number}"


def _published(number: int) -> datetime:
    return datetime.fromisoformat("2026-01-01T12:00") - timedelta(hours=number)


def _time(number: int) -> str:
    return f'<time datetime="{_published(number).isoformat()}+00:00">{_published(number).date()}</time>'


def _xml(text: str) -> Answer:
    return 200, {"Content-Type": "application/xml"}, text


class _PublisherHandler(AnswerHandler):
    server: Publisher

    def answer(self) -> Answer:
        return self.server.answer(self.path)
