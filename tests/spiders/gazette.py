"""A site whose stories and order can change between runs, and the bad hours that it can have."""

import gzip
import random
import zlib
from datetime import date
from html import escape
from urllib.parse import parse_qs, urlsplit

import themecrawl
from tests.spiders.newsroom import Newsroom, day_of, labels, redirect

THEMES = ("Energy", "Harbours", "Schools")
PER_PAGE = 4
NOUNS = [
    f"{first}{second}"
    for first in ("bar", "cal", "dor", "fen", "gil", "hop", "lum", "mar", "nor", "pel", "quin", "sut")
    for second in ("ton", "wick", "field", "gate", "mere", "by", "stead", "ford")
]


def page(title, body):
    return f"<!doctype html><html><head><title>{title} | Gazette</title></head><body><main>{body}</main></body></html>"


def notice(title, text, rest=""):
    return page(title, f"<h1>{title}</h1><p>{text}</p><p>{text[::-1].capitalize()} {text}</p>{rest}")


WALL_TEXT = "Tämä sisältö on vain tilaajille. Kirjaudu sisään tai tee tilaus, niin pääset lukemaan koko lehden heti."
WALL = notice("Tilaa lehti", WALL_TEXT)
WALL_TEXTS = {
    "German": "Schön, dass Sie da sind. Unser Angebot steht derzeit nur angemeldeten Leserinnen und Lesern offen. "
    "Melden Sie sich an, oder wählen Sie eines unserer Pakete.",
    "Japanese": "このページをご覧いただくにはログインが必要です。"
    "お客様の番号をご用意のうえ、下の画面からお進みください。ご不明な点は窓口までお問い合わせください。",
    "Arabic": "هذا المحتوى متاح للمشتركين فقط. يرجى تسجيل الدخول إلى حسابك أو اختيار إحدى باقاتنا لمتابعة التصفح. "
    "فريق الخدمة جاهز لمساعدتك طوال أيام الأسبوع.",
}
MAINTENANCE = notice("Huoltokatko", "Palaamme pian. Sivustoa päivitetään parhaillaan, yritä hetken kuluttua uudelleen.")


def dated_wall(text):
    """It declares itself an article of today."""
    head = '<meta property="og:type" content="article">'
    head += f'<meta property="article:published_time" content="{date.today()}">'
    return notice(text[:24], text).replace("</head>", f"{head}</head>")


class Story:
    def __init__(self, number):
        pick = random.Random(number)
        self.number = number
        self.nouns = pick.sample(NOUNS, 3)
        self.title = f"{self.nouns[0].title()} joins {self.nouns[1]} against {self.nouns[2]}"
        self.teaser = escape(self.title)
        self.is_dated = True
        self.path = f"/story/{'-'.join(self.nouns)}-{number}"
        self.labels = sorted(pick.sample(THEMES, pick.choice((1, 1, 2))))
        sentence = "The council of {} met that of {} on Monday, and both said that {} would have to wait for case {}."
        self.paragraphs = [
            " ".join(sentence.format(*pick.sample(self.nouns, 3), number) for _ in range(n)) for n in (2, 3, 4)
        ]

    def html(self, paragraphs=None, head=""):
        text = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs or self.paragraphs)
        day = day_of(self.number)
        time = f'<time datetime="{day}">{day}</time>' * self.is_dated
        article = f"<article><h1>{self.title}</h1>{time}{text}</article>"
        return page(self.title, article).replace("</head>", f"{head}</head>")


def cards(stories, suffix=""):
    return "".join(f'<article><h2><a href="{s.path}{suffix}">{s.teaser}</a></h2></article>' for s in stories)


def newest_first(stories):
    return stories[::-1]


def alphabetical(stories):
    return sorted(stories, key=lambda story: story.title)


class Answers:
    def __init__(self, site):
        self.site = site

    def get(self, path, missing):
        return (self.site.fault and self.site.fault(path)) or self.site.healthy(path) or missing


class Gazette(Newsroom):
    """`fault` is a function of the path, which may answer in the site's place."""

    def __init__(self, count=24):
        super().__init__()
        self.stories = [Story(number) for number in range(count)]
        self.everything = list(self.stories)
        self.order = newest_first
        self.pinned = []
        self.heading = lambda name, number: name
        self.fault = None
        self.pages = Answers(self)
        self.themes = [f"{self.url}/topic/{name.lower()}/" for name in THEMES]

    def publish(self, count):
        new = [Story(len(self.everything) + number) for number in range(count)]
        self.stories += new
        self.everything += new

    def story_at(self, path):
        return next((story for story in self.everything if story.path == urlsplit(path).path.split(";")[0]), None)

    def healthy(self, path, suffix="", with_pager=True):
        address = urlsplit(path)
        if address.path == "/":
            return page("Front", f"<h1>Gazette</h1>{cards(self.stories[:-7:-1])}")
        name = next((name for name in THEMES if address.path == f"/topic/{name.lower()}/"), None)
        if name is None:
            return self.story_at(path) and self.story_at(path).html()
        members = self.order([story for story in self.stories if name in story.labels])
        number = int(parse_qs(address.query).get("page", [1])[0])
        shown = members[(number - 1) * PER_PAGE :][:PER_PAGE]
        if number == 1:
            shown = [story for story in self.pinned if name in story.labels and story not in shown] + shown
        has_more = with_pager and len(members) > number * PER_PAGE
        pager = f'<nav><a rel="next" href="?page={number + 1}">Next page</a></nav>' * has_more
        heading = self.heading(name, number)
        return page(heading, f"<h1>{heading}</h1><div>{cards(shown, suffix)}</div>{pager}") if shown else None

    def crawl(self, library, fault=None, **options):
        self.fault = fault
        try:
            report = themecrawl.crawl(library, self.themes, delay=0, settings={"RETRY_TIMES": 0}, **options)
        except themecrawl.CrawlFailed as failure:
            report = failure.report
        self.fault = None
        return report

    def wrong(self, library):
        """The stored texts and labels that are not the site's."""
        found = [folder.label for folder in library.tree() if folder.label not in THEMES]
        for resource in library.resources():
            story = self.story_at(resource.article.url)
            is_right = story and resource.article.url == self.url + story.path
            if not (
                is_right
                and resource.article.paragraphs == story.paragraphs
                and set(resource.labels) <= set(story.labels)
            ):
                found.append((resource.article.url, resource.article.title, resource.labels))
        return found

    def false_negatives(self, library):
        """The stored stories that lack a label, though their day counts as covered for it."""
        stored = labels(library)
        return [
            (story.path, theme.label)
            for theme in themecrawl.status(library).coverage
            for story in self.stories
            if theme.since
            and (theme.exhausted or theme.since <= day_of(story.number))
            and day_of(story.number) <= theme.until
            if theme.label in story.labels and theme.label not in stored.get(story.path, [theme.label])
        ]

    def missing(self, library):
        stored = labels(library)
        return [story.path for story in self.stories if stored.get(story.path) != story.labels]


def is_story(path):
    return path.startswith("/story/")


def most_stories(path):
    return is_story(path) and zlib.crc32(path.encode()) % 4 > 0


def is_first_page(path):
    return path.startswith("/topic/") and "?" not in path


def cut(markup):
    return markup[: len(markup) * 3 // 5]


def bad_hours(site):
    """Each kind of bad hour by its name, as a fault for `Gazette.crawl`."""
    teasers = notice("Sivua ei löytynyt", "Ehkä nämä kiinnostavat.", cards(site.stories[-6:]))
    refresh = page("", "").replace("</head>", '<meta http-equiv="refresh" content="0; url=/tilaa"></head>')

    def stories(answer):
        return lambda path: WALL if path == "/tilaa" else most_stories(path) and answer(path)

    def listings(is_hit, answer):
        return lambda path: path.startswith("/topic/") and is_hit(path) and site.healthy(path) and answer(path)

    def second_pages(answer):
        return listings(lambda path: path.endswith("page=2"), answer)

    def cut_gzip(path):
        return 200, {"Content-Encoding": "gzip"}, gzip.compress(site.healthy(path).encode())[:-150]

    def echo(path):
        return notice(f"Ei tuloksia haulle: {path.split('/')[2]}", "Ehkä nämä kiinnostavat.", cards(site.stories[-6:]))

    def quoting_wall(path):
        story = site.story_at(path)
        return story.html([f"“{story.title}” on vain tilaajille.", WALL_TEXT])

    def with_session(path):
        token = f"visitor={random.getrandbits(128):032x}"
        return site.healthy(path, f"?{token}").replace('href="?', f'href="?{token}&amp;')

    def with_session_folder(path):
        markup = site.healthy(path).replace("<main>", '<header><a href="/">Gazette</a></header><main>')
        markup = markup.replace('href="?', f'href="{path.partition("?")[0]}?')
        return markup.replace('href="/', f'href="/s/a1{random.getrandbits(128):032x}/')

    return {
        **{f"a dated wall in {name}": stories(lambda _, t=text: dated_wall(t)) for name, text in WALL_TEXTS.items()},
        "a dated wall for one": lambda path: path == site.stories[-1].path and dated_wall(WALL_TEXT),
        "a wall that quotes each address": stories(lambda path: notice("Tilaa lehti", f"{path}: {WALL_TEXT}")),
        "a wall that quotes each headline": stories(quoting_wall),
        "a wall that offers the latest": stories(
            lambda _: notice("Tilaa lehti", f"{WALL_TEXT} {'. '.join(story.title for story in site.stories[-4:])}.")
        ),
        "themes echo their address": listings(is_first_page, echo),
        "one theme echoes its address": listings(lambda path: "harbours" in path, echo),
        "second pages echo their address": second_pages(echo),
        "session ids in the pager too": listings(bool, with_session),
        "session ids as a folder": listings(bool, with_session_folder),
        "a wall": stories(lambda _: WALL),
        "a wall for all": lambda path: is_story(path) and WALL,
        "a wall for one": lambda path: path == site.stories[-1].path and WALL,
        "a wall with a serial number": stories(lambda path: WALL.replace("heti.", f"{hash(path)}.")),
        "a wall under each headline": stories(lambda path: site.story_at(path).html([WALL_TEXT] * 2)),
        "a redirect to a wall": stories(lambda _: redirect("/tilaa")),
        "a refresh to a wall": stories(lambda _: refresh),
        "one story for all": stories(lambda _: site.everything[0].html()),
        "blank stories": stories(lambda _: (200, {}, "")),
        "errors in JSON": stories(lambda _: (200, {"Content-Type": "application/json"}, '{"error": 1}')),
        "stories that break off": stories(lambda path: cut(site.healthy(path))),
        "gzip that breaks off": stories(cut_gzip),
        "forbidden stories": stories(lambda _: (403, {}, WALL)),
        "maintenance": lambda path: path != "/robots.txt" and MAINTENANCE,
        "second pages under maintenance": second_pages(lambda _: MAINTENANCE),
        "second pages not found, with teasers": second_pages(lambda _: teasers),
        "second pages redirect to the front": second_pages(lambda _: redirect("/")),
        "second pages repeat the first": second_pages(lambda path: site.healthy(path.split("?")[0])),
        "second pages of another theme": second_pages(lambda _: site.healthy("/topic/energy/?page=2")),
        "second pages without members": second_pages(lambda path: site.healthy(path).replace("<a href=", "<a name=")),
        "listings that break off": listings(bool, lambda path: cut(site.healthy(path))),
        "themes not found, with teasers": listings(is_first_page, lambda _: teasers),
        "one theme not found, with teasers": listings(lambda path: "harbours" in path, lambda _: teasers),
        "themes redirect to the front": listings(is_first_page, lambda _: redirect("/")),
        "a theme redirects to another": listings(lambda path: "schools" in path, lambda _: redirect("/topic/energy/")),
        "session ids": listings(bool, lambda path: site.healthy(path, f"?visitor={random.getrandbits(128):032x}")),
    }
