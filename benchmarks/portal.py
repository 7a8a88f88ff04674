"""A made-up news site whose themes load more in one of the ways that large sites do. The tests use it too."""

import base64
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from urllib.parse import parse_qsl, urlsplit

from benchmarks.loopback import Answer, AnswerHandler, LoopbackServer

STEP = 6
SIZES = {"harbour": 26, "railway": 19, "orchard": 13, "theatre": 8, "airport": 6, "windmill": 2}
HTML = "text/html; charset=utf-8"
TRAP = "/pressed/"
"""Controls that must never be pressed request an address below this one."""


@dataclass(frozen=True)
class Story:
    theme: str
    number: int

    @property
    def slug(self) -> str:
        return f"council-debates-the-{self.theme}-{7000 + self.number}"

    @property
    def path(self) -> str:
        return f"/news/{self.slug}"

    @property
    def title(self) -> str:
        return f"Council debates the {self.theme} again, in session {self.number}"

    @property
    def day(self) -> date:
        return date(2026, 3, 31) - timedelta(self.number)

    @property
    def card(self) -> str:
        link = f'<a href="{self.path}">{self.title}</a>'
        return f'<article><h2>{link}</h2><time datetime="{self.day}">{self.day}</time></article>'

    @property
    def item(self) -> dict[str, str]:
        return {"url": self.path, "headline": self.title, "published": str(self.day), "image": f"/i/{self.slug}.jpg"}

    @property
    def paragraphs(self) -> list[str]:
        return [
            f"The council met on day {self.number} to talk about the {self.theme}, and point {point} took an hour. "
            f"Nobody in the town could say what the {self.theme} would cost, or who was going to pay for it."
            for point in range(1, 6)
        ]


@dataclass(frozen=True)
class Asked:
    """A request for a theme's page or for /api/more."""

    theme: str
    stories: Sequence[Story]
    values: Mapping[str, str]
    is_api: bool

    def part(self, start: int | str = 0) -> Sequence[Story]:
        return self.stories[int(start) :][:STEP]

    def cursor(self, start: int) -> str | None:
        """The cursor for what follows the part that starts here."""
        return base64.b64encode(b"at:%d?" % (start + STEP)).decode() if start + STEP < len(self.stories) else None


Style = Callable[[Asked], Answer]

_PRELUDE = """
const $ = s => document.querySelector(s), list = $('#list'), theme = location.pathname.split('/')[2];
const card = s => `<article><h2><a href="${s.url}">${s.headline}</a></h2><time>${s.published}</time></article>`;
const add = items => list.insertAdjacentHTML('beforeend', items.map(card).join(''));
const get = async query => (await fetch(`/api/more?tag=${theme}&${query}`)).json();
const post = async body => (await fetch('/api/more', {method: 'POST', body})).text();
const whenSeen = (element, more) => new IntersectionObserver(([e]) => e.isIntersecting && more()).observe(element);
"""


def markup(text: str) -> Answer:
    return 200, {"Content-Type": HTML}, text


def data(value: object) -> Answer:
    return 200, {"Content-Type": "application/json"}, json.dumps(value)


def cards(stories: Sequence[Story]) -> str:
    return "".join(story.card for story in stories)


def items(stories: Sequence[Story]) -> list[dict[str, str]]:
    return [story.item for story in stories]


def trap(name: str, label: str) -> str:
    return f"""<button onclick="fetch('{TRAP}{name}')">{label}</button>"""


def page(asked: Asked, shown: str, after: str = "", script: str = "", language: str = "en") -> Answer:
    """A theme's page, with a ranking beside it and a consent notice over it."""
    ranking = cards([Story("weather", number) for number in range(3)])
    notice = f"<p>Wir nutzen Cookies.</p>{trap('1', 'Weiter')}{trap('2', 'Mehr erfahren')}{trap('3', 'Zustimmen')}"
    return markup(
        f'<!doctype html><html lang="{language}"><head><title>{asked.theme.title()} | Portal</title>'
        "<style>article{height:200px} .over{position:fixed;inset:0;background:white}</style></head><body>"
        f'<header><a href="/">Portal</a>{trap("4", "More")}</header><main><h1>{asked.theme.title()}</h1>'
        f'<div id="list">{shown}</div>{after}</main><aside><h2>Most read</h2>{ranking}{trap("5", "Show more")}</aside>'
        f'<div class="over" role="dialog">{notice}</div><img src="{TRAP}image.png">'
        f"<script>{script and _PRELUDE}{script}</script></body></html>"
    )


def links(asked: Asked) -> Answer:
    """A plain pager, to compare with."""
    number = int(asked.values.get("page", 1))
    onward = f'<a rel="next" href="?page={number + 1}">Next page</a>' * (number * STEP < len(asked.stories))
    return page(asked, cards(asked.part((number - 1) * STEP)), onward)


def embedded(asked: Asked) -> Answer:
    """The page shows a few members, and holds them all as Next.js does."""
    state = {"props": {"trending": items([Story("weather", 1)]), "stories": items(asked.stories)}}
    after = f'<script id="__NEXT_DATA__" type="application/json">{json.dumps(state)}</script>'
    return page(asked, cards(asked.part()), after)


def parameter(asked: Asked) -> Answer:
    """Buttons lead to ?page=N."""
    number = int(asked.values.get("page", 1))
    script = f"$('#n').onclick = () => location.search = ['page', {number + 1}].join('=')"
    button = '<button id="n" aria-label="Nächste Seite"><svg></svg></button>'
    return page(asked, cards(asked.part((number - 1) * STEP)), button, script, "de")


def data_url(asked: Asked) -> Answer:
    """Each fragment ends in a button with the address of the next."""
    start = int(base64.b64decode(asked.values["c"])[3:-1]) if asked.is_api else 0
    cursor = asked.cursor(start)
    button = f'<button data-url="/api/more?tag={asked.theme}&amp;c={cursor}">Voir plus</button>' if cursor else ""
    fragment = cards(asked.part(start)) + button
    return markup(fragment) if asked.is_api else page(asked, fragment, language="fr")


def button(asked: Asked) -> Answer:
    """A button beside an offer asks for JSON by offset, and stays at the end."""
    if asked.is_api:
        return data({"data": {"results": items(asked.part(asked.values["offset"]))}})
    after = f'<div>{trap("6", "Tilaa ja lue lisää")}<button id="m">Näytä lisää</button></div>'
    script = (
        "let n = 0; $('#m').onclick = async () => add((await get(`offset=${n += 6}&_=${Date.now()}`)).data.results)"
    )
    return page(asked, cards(asked.part()), after, script, "fi")


def icon(asked: Asked) -> Answer:
    """An icon with no name posts a form with the theme's number, and gets markup inside JSON."""
    if asked.is_api:
        return data({"ok": True, "html": cards(asked.part((int(asked.values["paged"]) - 1) * STEP))})
    after = f'<div id="q" style="cursor:pointer" data-term-id="{theme_number(asked.theme)}"><svg></svg></div>'
    script = """let n = 1; $('#q').addEventListener('click', async () => list.insertAdjacentHTML('beforeend',
        JSON.parse(await post(new URLSearchParams({term: $('#q').dataset.termId, paged: ++n, size: 6}))).html))"""
    return page(asked, cards(asked.part()), after, script)


def graphql(asked: Asked) -> Answer:
    """The first members are in JSON. An observer posts a cursor for more, and builds their links from slugs."""
    start = int(base64.b64decode(asked.values["after"])[3:-1]) if asked.is_api else 0
    edges = [{"node": {"slug": story.slug, "title": story.title}} for story in asked.part(start)]
    feed = {"data": {"feed": {"edges": edges, "pageInfo": {"endCursor": asked.cursor(start)}}}}
    script = """let after = window.STATE.data.feed.pageInfo.endCursor;
        whenSeen($('#end'), async () => { if (!after) return;
          const query = 'query($after:String){feed(after:$after){edges{node{slug title}}}}';
          const {feed} = JSON.parse(await post(JSON.stringify({query, variables: {tag: theme, after}}))).data;
          after = feed.pageInfo.endCursor;
          add(feed.edges.map(({node}) => ({url: `/news/${node.slug}`, headline: node.title, published: ''}))) })"""
    after = f'<div id="end"></div><script>window.STATE = {json.dumps(feed)};</script>'
    return data(feed) if asked.is_api else page(asked, cards(asked.part()), after, script)


def shell(asked: Asked) -> Answer:
    """The page comes empty but for other stories in JSON, and scrolls in a box of its own."""
    if asked.is_api:
        return data(items(asked.part(asked.values["from"])))
    picks = json.dumps({"picks": items([Story("weather", number) for number in range(4)])})
    script = """let n = 0, busy; list.style.cssText = 'height:500px;overflow:auto';
        const more = async () => { busy = true; const found = await get(`from=${n}`);
          n += 6; add(found); busy = !found.length };
        list.onscroll = () => { if (!busy && list.scrollTop + 600 > list.scrollHeight) busy = setTimeout(more, 700) };
        more()"""
    return page(asked, "", f'<script type="application/json">{picks}</script>', script)


def virtual(asked: Asked) -> Answer:
    """Only the members in view exist, and the requests are signed, so nothing but a browser gets through."""
    if asked.is_api:
        start = int(asked.values["sig"][::-1], 36) // 7919
        return data([[story.slug, story.title] for story in asked.part(start)])
    script = """const all = [...list.querySelectorAll('a')]
          .map(a => ({url: a.pathname, headline: a.text, published: ''}));
        let busy; const draw = () => { const first = Math.max(0, Math.min(Math.floor(scrollY / 200), all.length - 5));
          list.style.cssText = `box-sizing:border-box;height:${all.length * 200}px;padding-top:${first * 200}px`;
          list.innerHTML = all.slice(first, first + 5).map(card).join(''); return first + 5 >= all.length };
        onscroll = async () => { if (!draw() || busy) return; busy = true;
          const found = await get(`sig=${[...(all.length * 7919).toString(36)].reverse().join('')}`);
          all.push(...found.map(([slug, headline]) => ({url: `/news/${slug}`, headline, published: ''})));
          busy = !found.length; draw() }"""
    return page(asked, cards(asked.part()), "", script)


STYLES = {
    style.__name__: style for style in (links, embedded, parameter, data_url, button, icon, graphql, shell, virtual)
}


def theme_number(theme: str) -> int:
    return 40 + sum(theme.encode())


class Portal(LoopbackServer):
    """`fixed` answers come before all others."""

    def __init__(self, style: Style, sizes: Mapping[str, int] = SIZES) -> None:
        super().__init__(_Handler)
        self.style = style
        self.themes = {theme: [Story(theme, number) for number in range(size)] for theme, size in sizes.items()}
        self.fixed: dict[str, Answer] = {}
        self.agents: set[str] = set()

    def handle_error(self, *_: object) -> None:
        """A crawl that stops early hangs up."""

    def theme_url(self, theme: str) -> str:
        return f"{self.url}/topics/{theme}/"

    def members(self, theme: str) -> list[str]:
        return [self.url + story.path for story in self.themes[theme]]

    def answer(self, target: str, body: str, cookie: str) -> Answer:
        address = urlsplit(target)
        if fixed := self.fixed.get(target) or self.fixed.get(address.path):
            return fixed
        values = dict(parse_qsl(address.query)) | {"cookie": cookie}
        values |= json.loads(body)["variables"] if body.startswith("{") else dict(parse_qsl(body))
        is_api = address.path == "/api/more"
        for theme, stories in self.themes.items():
            is_named = values.get("tag") == theme or values.get("term") == str(theme_number(theme))
            if (is_api and is_named) or address.path == f"/topics/{theme}/":
                return self.style(Asked(theme, stories, values, is_api))
            if address.path.startswith(f"/news/council-debates-the-{theme}-"):
                return _article(Story(theme, int(address.path.rpartition("-")[2]) - 7000))
        return 404, {"Content-Type": HTML}, "<h1>Not found</h1>"


def _article(story: Story) -> Answer:
    text = "".join(f"<p>{paragraph}</p>" for paragraph in story.paragraphs)
    return markup(
        f'<html lang="en"><title>{story.title}</title><article><h1>{story.title}</h1>'
        f'<time datetime="{story.day}">{story.day}</time>{text}</article></html>'
    )


class _Handler(AnswerHandler):
    server: Portal

    def answer(self) -> Answer:
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        self.server.agents.add(self.headers["User-Agent"])
        return self.server.answer(self.path, sent, self.headers.get("Cookie", ""))
