import hashlib
import json
import random
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest

import themecrawl
from themecrawl import Article, Library, Paragraph, Resource, Selection, ThemecrawlError
from themecrawl.ingest.library.schema.crawls import addresses
from themecrawl.ingest.records import Collection, Split

SENTENCE = "the harbour council voted on a new plan for wind and rain while farmers in town met to talk about prices"
WORDS = SENTENCE.split()


def prose(seed):
    return " ".join(random.Random(seed).choices(WORDS, k=70)).capitalize() + "."


def story(number, seed=None, split=None, **fields):
    content = (Paragraph(prose(number if seed is None else seed)),)
    article = Article(f"https://user:secret@a.example/{number}", f"Headline {number}", content=content, **fields)
    return Resource(article, ("Odd | <b>" if number % 2 else "Even",), split=split)


def everything(folder):
    return "".join(path.read_text() for path in folder.iterdir())


def test_a_release_freezes_a_split_that_parts_no_group(any_library, tmp_path):
    any_library.add(story(number, seed=number % 20) for number in range(60))
    made = themecrawl.release(any_library, tmp_path / "v1")
    train, test = (pd.read_parquet(made.folder / f"{split}.parquet") for split in (Split.TRAIN, Split.TEST))
    assert (len(train), len(test), made.near_duplicates, made.overlap) == (made.train, made.test, 40, 0)
    assert 6 <= made.test <= 18
    assert not set(train["duplicate_group"]) & set(test["duplicate_group"])
    for line in (made.folder / "SHA256SUMS").read_text().splitlines():
        checksum, name = line.split("  ")
        assert hashlib.sha256((made.folder / name).read_bytes()).hexdigest() == checksum
    again = themecrawl.release(any_library, tmp_path / "v2")
    assert (again.folder / "test.parquet").read_bytes() == (made.folder / "test.parquet").read_bytes()
    with Library(tmp_path / "other") as other:
        assert themecrawl.import_files(other, made.folder).new == 60
        assert other.count(Selection(split=Split.TEST)) == made.test


def test_a_given_split_is_kept_and_the_datasheet_tells_what_is_amiss(library, tmp_path):
    library.add(
        [story(0, split=Split.TRAIN, mining_reserved=True), story(1, 0, Split.TEST), story(2, split=Split.TEST)]
    )
    with library.writing() as connection:
        refusal = {"url": "u", "site": "b.example", "state": "refused", "reason": "mining reserved"}
        connection.execute(addresses.insert().values(refusal))
    made = themecrawl.release(library, tmp_path / "v1")
    assert (made.split_given, made.test, made.overlap) == (True, 2, 1)
    assert "--no-text" in made.notes[-1]
    sheet = (made.folder / "DATASHEET.md").read_text()
    assert "| b.example | refused | mining reserved | 1 |" in sheet
    assert "| a.example | 0 | 1 | 0 | 0 |" in sheet


def test_a_release_without_text_gives_away_neither_text_nor_bookmarks(cli, library, tmp_path):
    library.add([*map(story, range(10)), Resource(Article(title="Headline without an address"), ("Even",))])
    library.add([Resource(Article("https://bank.example/", "Bank"), ("Private",))], Collection.BOOKMARKS)
    assert "1 articles are left out" in cli("export", "--release", tmp_path / "v1", "--no-text").stderr
    shared = everything(tmp_path / "v1")
    assert "https://a.example/7" in shared
    assert not [word for word in ("Headline", "harbour", "bank", "Private", "secret", str(tmp_path)) if word in shared]
    with pytest.raises(ThemecrawlError, match="never released"):
        cli("export", "--release", tmp_path / "v2", "--collection", "bookmarks")
    with pytest.raises(ThemecrawlError, match="themecrawl crawl"):
        cli("import", tmp_path / "v1")


def test_a_release_is_whole_or_absent_and_stays_as_it_is(library, tmp_path):
    def interrupt(done, total):
        raise KeyboardInterrupt

    library.add(map(story, range(10)))
    with pytest.raises(KeyboardInterrupt):
        themecrawl.release(library, tmp_path / "v1", on_progress=interrupt)
    assert [path.name for path in tmp_path.iterdir()] == ["library"]
    folder = themecrawl.release(library, tmp_path / "v1", text=False).folder
    with pytest.raises(ThemecrawlError, match="never written over"):
        themecrawl.release(library, folder)
    (folder / "test.jsonl").write_text("")
    with pytest.raises(ThemecrawlError, match="does not match its checksum"):
        themecrawl.rebuild(library, folder)


def parts_of(folder):
    frames = [pd.read_parquet(path) for path in folder.glob("*.parquet")]
    return {url: split for frame in frames for url, split in zip(frame["url"], frame["split"], strict=True)}


def test_an_article_keeps_its_part_as_the_library_grows(any_library, tmp_path):
    earlier = {}
    for week in range(4):
        any_library.add(story(number, seed=number % 55) for number in range(40 + 10 * week))
        made = themecrawl.release(any_library, tmp_path / f"week{week}", validation=True)
        assert earlier.items() <= parts_of(made.folder).items()
        earlier = parts_of(made.folder)
    assert (made.near_duplicates, made.overlap) == (15, 0)
    some = themecrawl.release(any_library, tmp_path / "even", Selection(labels="Even"), validation=True)
    assert parts_of(some.folder).items() < earlier.items()
    plain = parts_of(themecrawl.release(any_library, tmp_path / "plain").folder)
    assert plain == {url: split.replace("validation", "train") for url, split in earlier.items()}
    with Library(tmp_path / "other") as other:
        themecrawl.import_files(other, made.folder)
        assert parts_of(themecrawl.release(other, tmp_path / "again").folder) == earlier


def test_a_library_of_0_1_0_keeps_the_test_part_that_it_released(fixtures, tmp_path):
    shutil.unpack_archive(fixtures / "libraries/0.1.0.zip", tmp_path / "library")
    shutil.unpack_archive(fixtures / "releases/0.1.0.zip", tmp_path / "old")
    with Library(tmp_path / "library") as library:
        library.add(map(story, range(10)))
        made = themecrawl.release(library, tmp_path / "new")
    assert {"train", "test"} == set(parts_of(tmp_path / "old").values())
    assert parts_of(tmp_path / "old").items() < parts_of(made.folder).items()
    with Library(tmp_path / "other") as other:
        assert themecrawl.import_files(other, tmp_path / "old").new == made.train + made.test - 10


def test_a_release_holds_only_the_chosen_labels(cli, library, tmp_path):
    library.add(Resource(story(n).article, ("Land", "Sport") if n else ("Land > Rare", "Odd")) for n in range(6))
    library.add([Resource(story(6).article, ("Odd",)), Resource(story(7).article)])
    cli("export", "--release", tmp_path / "land", "--label", "Land")
    assert list(pd.read_csv(tmp_path / "land/labels.tsv", sep="\t")["label"]) == ["Land", "Land > Rare"]
    assert "1 articles have not been labelled" in cli("export", "--release", tmp_path / "v1", "--min-count", 3).stderr
    frame = pd.concat(map(pd.read_parquet, (tmp_path / "v1").glob("*.parquet"))).sort_values("title")
    assert [list(labels) for labels in frame["labels"]] == [["Land"], *[["Land", "Sport"]] * 5, [], []]
    assert ["background" in flags for flags in frame["flags"]] == [False] * 6 + [True, False]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    """Two themes on loopback. Sport is paged, so that a crawl of depth 1 leaves its older days uncovered."""
    monkeypatch.setenv("THEMECRAWL_WORKERS", "0")
    (folder := tmp_path / "site").mkdir()
    for day in range(1, 21):
        paragraphs = "".join(f"<p>{prose(10 * day + n)}</p>" for n in range(3))
        head = f'<title>Story {day}</title><meta property="article:published_time" content="2026-03-{day:02}">'
        (folder / f"story-number-{day}.html").write_text(
            f"{head}<body><article><h1>Story {day}</h1>{paragraphs}</article>"
        )
    for name, days, more in (
        ("Sport", range(20, 10, -2), '<a rel="next" href="?page=2">Next</a>'),
        ("Energy", range(19, 0, -2), ""),
    ):
        links = "".join(
            f'<article><h2><a href="story-number-{d}.html">Story {d} of the month</a></h2></article>' for d in days
        )
        (folder / f"{name}.html").write_text(f"<title>{name}</title><body><main><h1>{name}</h1>{links}{more}</main>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_crawl_rebuilds_a_release_and_lists_what_vanished_or_changed(cli, library, site, tmp_path):
    folder, url = site
    themecrawl.crawl(library, [f"{url}/Sport.html", f"{url}/Energy.html"], depth=1, delay=0)
    made = themecrawl.release(library, tmp_path / "v1", text=False)
    assert made.unknown_pairs > 0
    (folder / "story-number-3.html").unlink()
    (edited := folder / "story-number-5.html").write_text(edited.read_text().replace("wind", "storm"))
    found = json.loads(cli("crawl", made.folder, "--delay", 0, "--library", tmp_path / "new", "--json").stdout)
    assert (found["identical"], found["changed"]) == (13, [f"{url}/story-number-5.html"])
    assert "404" in found["vanished"][f"{url}/story-number-3.html"]
    cli("export", tmp_path / "new.jsonl", "--library", tmp_path / "new")

    def facts(*paths):
        records = [json.loads(line) for path in paths for line in path.read_text().splitlines()]
        return {r["url"]: (r["labels"], r["unknown_labels"], r["split"]) for r in records if "-3." not in r["url"]}

    assert facts(tmp_path / "new.jsonl") == facts(*made.folder.glob("*.jsonl"))


def test_a_crawl_travels_as_warc(cli, library, site, tmp_path):
    themecrawl.crawl(library, [f"{site[1]}/Energy.html"], delay=0)
    cli("export", tmp_path / "pages.warc.gz")
    assert (tmp_path / "pages.warc.gz").read_bytes()[:2] == b"\x1f\x8b"
    with Library(tmp_path / "other") as other:
        assert themecrawl.import_files(other, tmp_path / "pages.warc.gz", label="Archive").new == 10
        assert {resource.labels for resource in other.resources()} == {("Archive", "Energy")}


def test_a_later_crawl_respects_label_edits(library, site):
    folder, url = site
    themes = [f"{url}/Sport.html", f"{url}/Energy.html"]
    themecrawl.crawl(library, themes, depth=1, delay=0)
    themecrawl.rename_label(library, "Sport", "Leisure > Games")
    themecrawl.remove_label(library, "Energy")
    (sport := folder / "Sport.html").write_text(sport.read_text().replace("-20.html", "-2.html"))
    themecrawl.crawl(library, themes, depth=1, delay=0)
    assert library.get(f"{url}/story-number-2.html").labels == ("Leisure > Games",)
    assert [folder.label for folder in library.tree()] == ["Leisure", "Leisure > Games"]


def test_the_next_crawl_refills_a_restored_label_and_undoes_a_merge(library, site):
    themes = [f"{site[1]}/Sport.html", f"{site[1]}/Energy.html"]
    themecrawl.crawl(library, themes, depth=1, delay=0)
    before = [resource.labels for resource in library.resources()]
    for edit in (None, "Energy"):
        themecrawl.apply_labels(library, {"Sport": edit})
        themecrawl.restore_label(library, "Sport")
        themecrawl.crawl(library, themes, depth=1, delay=0)
        assert [resource.labels for resource in library.resources()] == before
