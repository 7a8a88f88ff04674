"""A small made-up newspaper, with generated class names and the usual traps."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SUBJECTS = (
    "harbour",
    "railway",
    "library",
    "orchard",
    "stadium",
    "theatre",
    "airport",
    "hospital",
    "windmill",
    "market",
)
SENTENCES = (
    "The council voted on Tuesday to rebuild the {0}, after a debate that lasted until well past midnight.",
    "Engineers had warned for years that the {0} would not survive another winter without serious repairs.",
    "People who live near the {0} said that they welcomed the decision, although they feared the noise.",
    "Work on the {0} is due to begin in the spring, and the town expects to borrow most of the money.",
)


def title(subject):
    return f"Town agrees to rebuild the old {subject}"


def lead(subject):
    return f"After years of delay the {subject} will get its money, and not everybody in town is pleased about it."


def paragraphs(subject):
    return [
        f"{sentence.format(subject)} Nobody at the {subject} would say more, in reply {n}."
        for n, sentence in enumerate(SENTENCES)
    ]


def path(subject):
    return f"/news/town-rebuilds-the-{subject}-{700100 + SUBJECTS.index(subject)}.html"


def teaser(subject):
    link = f'<a href="{path(subject)}">{title(subject)}</a>'
    return f'<article class="css-1x9k2q"><h3>{link}</h3><p>{lead(subject)}</p></article>'


def frame(name, main, head=""):
    top = "".join(map(teaser, SUBJECTS[-2:]))
    return (
        f'<!doctype html><html lang="en"><head><meta charset="utf-8"><title>{name} | Gazette</title>{head}</head><body>'
        f'<header><nav><a href="/">Gazette</a> <a href="/topics/">Topics</a></nav></header><main>{main}</main>'
        f'<aside><h2>Most read</h2>{top}</aside><footer><a href="/about">About</a></footer></body></html>'
    )


def article(subject, body_class="story-body", heading=""):
    first, *rest = (f'<p class="sc-bdVaJa mb-4">{text}</p>' for text in paragraphs(subject))
    stamp = f"2026-03-{SUBJECTS.index(subject) + 1:02}T09:30:00+01:00"
    return frame(
        title(subject),
        f'<article id="post-{len(subject)}{ord(subject[0])}"><h1 class="headline">{title(subject)}</h1>'
        f'<p class="standfirst">{lead(subject)}</p><time datetime="{stamp}">{stamp[:10]}</time>'
        f'<div class="{body_class} css-k3j9z1">{first}{heading}{"".join(rest)}</div></article>',
        f'<meta name="description" content="{lead(subject)}">'
        f'<meta property="article:published_time" content="{stamp}">',
    )


def listing(subjects, before="", after=""):
    pager = (before and f'<a href="{before}">Previous page</a> ') + (after and f'<a href="{after}">Next page</a>')
    teasers = "".join(map(teaser, subjects))
    return frame("Building", f'<h1>Building</h1><div class="results">{teasers}</div><div class="pager">{pager}</div>')


def pages():
    return {path(subject): article(subject) for subject in SUBJECTS} | {
        "/topics/": frame(
            "Topics", '<h1>Topics</h1><ul class="topics"><li><a href="/topics/building">Building</a></li></ul>'
        ),
        "/topics/building": listing(SUBJECTS[:5], after="/topics/building?page=2"),
        "/topics/building?page=2": listing(SUBJECTS[5:8], before="/topics/building"),
    }


@contextmanager
def serving(site):
    """The address at which the pages are served, as they are at the time of each request."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200 if self.path in site else 404)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(site.get(self.path, "").encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
