"""A real WordPress from Debian's packages, filled with the demo's stories."""

import getpass
import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from html import escape
from itertools import groupby
from pathlib import Path

from themecrawl.demo.stories import stories

SCRIPTS = Path(__file__).with_name("wordpress_site")
PHP = ["php", "-d", "error_reporting=E_ERROR", "-d", "opcache.enable_cli=1"]
SERVER = shutil.which("mariadbd", path=f"{os.environ['PATH']}:/usr/sbin")
IS_INSTALLED = bool(SERVER and shutil.which("php") and Path("/usr/share/wordpress/wp-settings.php").exists())

STORIES = stories()[:160]
LOCKED, UNFILED, REVIEW = STORIES[20], STORIES[21], STORIES[22]
"""A password-protected post, one in the default category, and one of a custom type."""
MARKUP = {"paragraph": "<p>{}</p>", "heading": "<h2>{}</h2>", "quote": "<blockquote><p>{}</p></blockquote>"}


def categories_of(story):
    return [] if story in (UNFILED, REVIEW) else [[theme.section, theme.name] for theme in story.themes]


def tags_of(story):
    return ["Q&A"] * (story.number % 2 == 0) + ["Plus"] * (story.number % 25 == 24)


def places_of(story):
    return ["Coast"] * (story.number % 30 == 0)


def labels_of(story):
    return sorted([*map(" > ".join, categories_of(story)), *tags_of(story), *places_of(story)])


def post_of(story):
    pages = [
        "\n".join(MARKUP[paragraph.kind].format(escape(paragraph.text, quote=False)) for paragraph in page)
        for _, page in groupby(story.content, key=lambda paragraph: paragraph.page)
    ]
    fields = {
        "post_title": story.title,
        "post_name": f"story-{story.number}",
        "post_date": f"{story.published:%Y-%m-%d %H:%M:%S}",
        "post_content": "\n<!--nextpage-->\n".join(pages),
        "post_excerpt": story.summary,
        "post_password": "open sesame" * (story is LOCKED),
        "post_type": "review" if story is REVIEW else "post",
    }
    terms = {"categories": categories_of(story), "tags": tags_of(story), "places": places_of(story)}
    return {"fields": fields, "author": story.author, **terms}


class WordPressSite:
    def __init__(self, folder, port):
        self.folder = folder
        self.origin = f"http://127.0.0.1:{port}"
        self.environment = os.environ | {"SITE_FOLDER": str(folder)}
        self.configure()

    def configure(self, **options):
        """Set the options that boot.php reads, forget the requests so far, and return the site's address."""
        (self.folder / "options.json").write_text(json.dumps({"origin": self.origin, **options}))
        (self.folder / "requests.log").write_text("")
        return f"{self.origin}{options.get('subfolder', '')}/"

    def requests(self):
        return (self.folder / "requests.log").read_text().splitlines()

    def run(self, code):
        """Run PHP inside the site."""
        command = [*PHP, "-r", f"require '{SCRIPTS}/boot.php'; {code}"]
        subprocess.run(command, env=self.environment, check=True)

    def undo(self, code):
        """Run PHP that takes an edit back, and leave no post marked as edited."""
        unmark = "UPDATE wp_posts SET post_modified = post_date, post_modified_gmt = post_date_gmt"
        self.run(f"{code} $wpdb->query('{unmark}');")


@contextmanager
def running_wordpress(folder):
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    site = WordPressSite(folder, port)
    data = ["--no-defaults", f"--datadir={folder}/data", f"--user={getpass.getuser()}"]
    subprocess.run(
        ["mariadb-install-db", *data, "--auth-root-authentication-method=normal"], check=True, capture_output=True
    )
    with ExitStack() as stack:

        def start(command, family, address):
            log = stack.enter_context((folder / f"{Path(command[0]).name}.log").open("w"))
            process = stack.enter_context(subprocess.Popen(command, env=site.environment, stdout=log, stderr=log))
            stack.callback(process.kill)
            while not _accepts(family, address):
                assert process.poll() is None, Path(log.name).read_text()
                time.sleep(0.1)

        options = [f"--socket={folder}/socket", "--skip-networking", "--innodb-flush-log-at-trx-commit=0"]
        start([SERVER, *data, *options], socket.AF_UNIX, f"{folder}/socket")
        posts = json.dumps([post_of(story) for story in STORIES])
        subprocess.run([*PHP, SCRIPTS / "install.php"], input=posts, text=True, env=site.environment, check=True)
        start([*PHP, "-S", f"127.0.0.1:{port}", SCRIPTS / "serve.php"], socket.AF_INET, ("127.0.0.1", port))
        yield site


def _accepts(family, address):
    with socket.socket(family) as client:
        return client.connect_ex(address) == 0
