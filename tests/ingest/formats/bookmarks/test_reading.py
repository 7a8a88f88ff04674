import gzip
import json
import plistlib
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from datetime import UTC, datetime

import lz4.block
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.damage import ROUNDS, damaged_copies
from themecrawl import Bookmark, ThemecrawlError
from themecrawl.ingest.formats.bookmarks import fields
from themecrawl.ingest.formats.bookmarks.netscape import netscape_lines, read_netscape
from themecrawl.ingest.formats.bookmarks.reading import read_bookmarks, recognise

URL, SECONDS, WHEN = "https://bread.example/rye?a=1&region=2", 1700000000, datetime(2023, 11, 14, 22, 13, 20, 0, UTC)
RYE = {"url": URL, "title": "Rye & Söhne", "note": "Soak first", "added": WHEN}
FIREFOX = {
    "type": "text/x-moz-place-container",
    "children": [
        {
            "type": "text/x-moz-place-container",
            "guid": "unfiled_____",
            "title": "unfiled",
            "children": [
                {"type": "text/x-moz-place-separator"},
                {
                    "type": "text/x-moz-place",
                    "uri": URL,
                    "title": "Rye & Söhne",
                    "tags": "rye,slow food",
                    "dateAdded": SECONDS * 10**6,
                    "annos": [{"name": "bookmarkProperties/description", "value": "Soak first"}],
                },
            ],
        }
    ],
}
CHROME_RYE = {
    "type": "url",
    "url": URL,
    "name": "Rye & Söhne",
    "date_added": "13344473600000000",
    "meta_info": {"Description": "Soak first"},
}
SAFARI_RYE = {
    "URLString": URL,
    "URIDictionary": {"title": "Rye & Söhne"},
    "ReadingList": {"PreviewText": "Soak first", "DateAdded": WHEN.replace(tzinfo=None)},
}
SAFARI = {
    "WebBookmarkType": "WebBookmarkTypeList",
    "Children": [
        {"WebBookmarkType": "WebBookmarkTypeList", "Title": "com.apple.ReadingList", "Children": [SAFARI_RYE]}
    ],
}
TAGS = ("rye", "slow food")
SAMPLES = {
    "netscape": (
        f"""<!DOCTYPE NETSCAPE-Bookmark-file-1><!-- <A HREF="https://comment.example/">no</A> --><DL><p>
        <DT><H3>Food</H3><DD>About food<DL><p><DT><H3>Empty</H3><DL><p></DL><p><HR>
        <DT><A HREF="{URL}" ADD_DATE="{SECONDS}000" TAGS="rye ,slow food, ,rye">Rye &amp; Söhne</A>
        <DD>Soak first\n</DL><p></DL>""",
        Bookmark(**RYE, folder=("Food",), tags=TAGS),
    ),
    "pocket html": (
        f'<title>Pocket Export</title><h1>Unread</h1><li><a href="{URL}" time_added="{SECONDS}" tags="rye">Rye</a>',
        Bookmark(URL, "Rye", tags=("rye",), added=WHEN, to_read=True),
    ),
    "instapaper html": (
        f'<title>Instapaper: Export</title><h1>Food</h1><ol><li><a href="{URL}">Rye</a></li></ol>',
        Bookmark(URL, "Rye", ("Food",)),
    ),
    "chrome": (
        json.dumps({"roots": {"other": {"name": "Sonstige", "children": [CHROME_RYE]}}}),
        Bookmark(**RYE, folder=("Sonstige",)),
    ),
    "firefox": (json.dumps(FIREFOX), Bookmark(**RYE, folder=("Other Bookmarks",), tags=TAGS)),
    "jsonlz4": (
        b"mozLz40\0" + lz4.block.compress(json.dumps(FIREFOX).encode()),
        Bookmark(**RYE, folder=("Other Bookmarks",), tags=TAGS),
    ),
    "binary plist": (
        plistlib.dumps(SAFARI, fmt=plistlib.FMT_BINARY),
        Bookmark(**RYE, folder=("Reading List",), to_read=True),
    ),
    "xml plist": (plistlib.dumps(SAFARI), Bookmark(**RYE, folder=("Reading List",), to_read=True)),
    "xbel": (
        f"""<xbel><folder><title>Food</title><separator/><bookmark href="{URL.replace("&", "&amp;")}"
        added="{WHEN.isoformat()}"><title>Rye &amp; Söhne</title><desc>Soak first</desc></bookmark></folder></xbel>""",
        Bookmark(**RYE, folder=("Food",)),
    ),
    "pinboard": (
        json.dumps([{"href": URL, "description": False, "extended": "Soak", "time": str(WHEN), "tags": "rye bread"}]),
        Bookmark(URL, "", (), ("rye", "bread"), "Soak", WHEN),
    ),
    "pinboard xml": (
        '<posts user="me"><post href="https://bread.example/" description="Rye" tag="rye bread"/></posts>',
        Bookmark("https://bread.example/", "Rye", (), ("rye", "bread")),
    ),
    "delicious": (
        json.dumps([{"url": URL, "title": "Rye", "tags": ["rye", "", "slow food"], "created": str(SECONDS)}]),
        Bookmark(URL, "Rye", (), TAGS, "", WHEN),
    ),
    "pocket": (
        f"title,url,time_added,tags,status\nRye,{URL},{SECONDS},rye|slow food,unread\n",
        Bookmark(URL, "Rye", (), TAGS, "", WHEN, to_read=True),
    ),
    "instapaper": (
        f'URL,Title,Selection,Folder,Timestamp,Tags\n{URL},Rye,Soak,A/B,{SECONDS},"[""rye"",""slow food""]"\n',
        Bookmark(URL, "Rye", ("A/B",), TAGS, "Soak", WHEN),
    ),
    "raindrop": (
        "id,title,note,excerpt,url,folder,tags,created\n"
        f'1,Rye,Mine,Theirs,{URL},Food / CI/CD,"rye, slow food",2023-11-14T22:13:20.000Z\n',
        Bookmark(URL, "Rye", ("Food", "CI/CD"), TAGS, "Mine\n\nTheirs", WHEN),
    ),
    "spreadsheet": (
        f"\ufeffMy links;;;\r\n\r\nURL;Title;Folder;Created\r\n;;;\r\n{URL};Rye;Food/Bread;14.11.2023 22:13:20\r\n",
        Bookmark(URL, "Rye", ("Food", "Bread"), added=WHEN),
    ),
}
PLACES = f"""
    PRAGMA journal_mode = WAL;
    CREATE TABLE moz_places (id INTEGER PRIMARY KEY, url);
    CREATE TABLE moz_bookmarks (id INTEGER PRIMARY KEY, type, fk, parent, position, title, dateAdded, guid);
    CREATE TABLE moz_keywords (id INTEGER PRIMARY KEY, keyword, place_id, post_data);
    INSERT INTO moz_keywords VALUES (1, 'ry', 1, NULL);
    INSERT INTO moz_places VALUES (1, '{URL}');
    INSERT INTO moz_bookmarks VALUES (1, 2, NULL, 0, 0, '', 0, 'root________'),
        (2, 2, NULL, 1, 0, 'toolbar', 0, 'toolbar_____'), (3, 2, NULL, 1, 1, 'tags', 0, 'tags________'),
        (4, 2, NULL, 3, 0, 'rye', 0, 'a'), (5, 1, 1, 4, 0, NULL, 0, 'b'), (6, 1, 1, 2, 0, 'Rye', {SECONDS}000000, 'c');
"""


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture
def read(tmp_path):
    def read(content):
        (path := tmp_path / "export").write_bytes(as_bytes(content))
        return list(read_bookmarks(path))

    return read


@pytest.mark.parametrize("name", SAMPLES)
def test_each_format_is_told_by_its_content_and_read_whole(read, name):
    content, expected = SAMPLES[name]
    assert [entry for entry in read(content) if entry.url] == [expected]


def test_folders_come_with_their_notes_and_roles_even_when_empty(read):
    assert read(SAMPLES["netscape"][0])[:2] == [
        Bookmark(folder=("Food",), note="About food"),
        Bookmark(folder=("Food", "Empty")),
    ]
    assert read(SAMPLES["chrome"][0])[0] == Bookmark(folder=("Sonstige",), role="other")


@pytest.mark.parametrize(
    ("markup", "note"),
    [
        (
            'Like <a href="https://old.example/">the old one</a>, but free.',
            "Like the old one, but free.\nhttps://old.example/",
        ),
        ('See\n<A HREF="https://old.example/">https://old.example/</A> too', "See\nhttps://old.example/ too"),
        ('<a href="https://old.example/">First</a> words', "First words\nhttps://old.example/"),
        ("East coast\n<a>but no islands</a>", "East coast\nbut no islands"),
        ('<b>Very</b> <span class="x">good</span><br>for List<T> &amp; a < b', "Very good\nfor List<T> & a < b"),
        ("Needs:<ul><li>rye</li><li>salt</li></ul>and time", "Needs:\nrye\nsalt\n\nand time"),
        ("Before<h3>A heading</h3>after<hr>the rule<!-- unseen --> too", "Before\nA heading\nafter\nthe rule too"),
        ("Terms:<dl><dt>Crumb</dt><dd>the inside</dd></dl>and more", "Terms:\nCrumb\nthe inside\nand more"),
        ("Closed</DD>\n<HR>", "Closed"),
    ],
)
def test_markup_in_a_note_stays_in_the_note(read, markup, note):
    entries = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><p><DT><H3>Food</H3>\n<DL><p>
        <DT><A HREF="https://a.example/">A</A>\n<DD>{markup}\n<DT><A HREF="https://b.example/">B</A>\n<DD>{markup}
        </DL><p><DT><A HREF="https://c.example/">C</A></DL>"""
    assert read(entries)[1:] == [
        Bookmark("https://a.example/", "A", ("Food",), note=note),
        Bookmark("https://b.example/", "B", ("Food",), note=note),
        Bookmark("https://c.example/", "C"),
    ]


def test_a_folders_note_may_hold_a_link(read):
    entries = """<!DOCTYPE NETSCAPE-Bookmark-file-1><DL><DT><H3>Food</H3><DD>From <a href="urn:x">Ann</a>'s list
        <DL><DT><A HREF="https://a.example/">A</A></DL></DL>"""
    assert read(entries) == [
        Bookmark(folder=("Food",), note="From Ann's list\nurn:x"),
        Bookmark("https://a.example/", "A", ("Food",)),
    ]


@pytest.mark.parametrize(
    ("term", "before", "date"),
    [("", "", ""), ("<LI>", "<LI>", ""), ("<DT>", "<DT><img src=x>", ""), ("<DT>", "", f' ADD_DATE="{SECONDS}"')],
)
def test_a_bookmark_after_a_note_is_found_in_a_sloppy_file(read, term, before, date):
    entries = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1><DL>{term}<A HREF="urn:a">A</A><DD>Note
        {before}<A HREF="urn:b"{date}>B</A></DL>"""
    assert [(entry.url, entry.note) for entry in read(entries)] == [("urn:a", "Note"), ("urn:b", "")]


@pytest.mark.parametrize(
    ("content", "marks"),
    [
        (
            '<!DOCTYPE NETSCAPE-Bookmark-file-1><DT><A HREF="urn:a" private="1" TOREAD="0" SHORTCUTURL="k" '
            'ICON="data:image/png;base64,AA==" ONCLICK="run()">',
            {
                "private": True,
                "to_read": False,
                "keyword": "k",
                "attributes": (("ICON", "data:image/png;base64,AA=="),),
            },
        ),
        ('[{"href": "urn:a", "tags": "", "shared": "no", "toread": "yes"}]', {"private": True, "to_read": True}),
        ('<posts user="me"><post href="urn:a" shared="yes"/></posts>', {"private": False}),
        ('[{"url": "urn:a", "tags": [], "private": "1"}]', {"private": True}),
        ("url,tags,Private,ToRead,Keyword\nurn:a,,TRUE,no,k\n", {"private": True, "to_read": False, "keyword": "k"}),
        (
            '{"type": "text/x-moz-place-container", "children": [{"uri": "urn:a", "keyword": "k", "iconUri": "x:i"}]}',
            {"keyword": "k", "attributes": (("ICON_URI", "x:i"),)},
        ),
    ],
)
def test_marks_keywords_and_icons_are_read(read, content, marks):
    assert read(content) == [Bookmark("urn:a", **marks)]


def test_html_is_read_in_the_encoding_that_it_declares(read):
    content, expected = SAMPLES["netscape"]
    declared = content.replace("<!--", '<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=ISO-8859-1"><!--')
    assert read(declared.encode("latin-1"))[-1] == read(content.encode("utf-16"))[-1] == expected


@pytest.mark.parametrize(
    "content",
    [
        "url,title,text,tags\nhttps://a.example/,A,Words,x\n",
        '{"url": "https://a.example/", "tags": ["x"], "text": "\\"roots\\": {"}\n',
        '[{"url": "https://a.example/", "tags": [], "text": "Words"}]',
        '<html><dl><dt><a href="https://a.example/">A term</a></dl>',
        "https://a.example/url\n",
        "",
    ],
)
def test_other_files_are_left_to_other_readers(tmp_path, content):
    (path := tmp_path / "file").write_text(content)
    assert recognise(path) is None


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_a_table_is_read_in_the_encoding_that_is_named(tmp_path, encoding):
    (path := tmp_path / "links.csv").write_text(f"url;folder\n{URL};Brötchen\n", encoding)
    assert list(read_bookmarks(path, encoding)) == [Bookmark(URL, folder=("Brötchen",))]


def test_places_is_read_while_firefox_holds_it_and_stays_untouched(tmp_path):
    holding = (
        "import sqlite3, sys; held = sqlite3.connect(sys.argv[1]); held.execute('PRAGMA locking_mode = EXCLUSIVE');"
        "held.executescript(sys.argv[2]); print(flush=True); sys.stdin.read()"
    )
    path = tmp_path / "places.sqlite"
    with subprocess.Popen([sys.executable, "-c", holding, path, PLACES], stdin=-1, stdout=-1) as firefox:
        firefox.stdout.readline()
        with (
            closing(sqlite3.connect(path, timeout=0)) as other,
            pytest.raises(sqlite3.OperationalError, match="locked"),
        ):
            other.execute("SELECT * FROM moz_bookmarks")
        before = {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in tmp_path.iterdir()}
        assert b"moz_bookmarks" not in before[path][0], "the rows are to be in the log alone"
        expected = Bookmark(URL, "Rye", ("Bookmarks Toolbar",), ("rye",), added=WHEN, keyword="ry")
        assert list(read_bookmarks(path))[1:] == [expected]
        assert {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in tmp_path.iterdir()} == before


def test_the_challenges_tables_become_posts_of_several_users(tmp_path):
    paper = ["\\N"] * 35
    paper[0], paper[28], paper[31] = "8", "abc", "On Tags"
    (tmp_path / "bibtex").write_text("\t".join(paper) + "\n")
    (tmp_path / "bookmark").write_text(f"7\thash\t{URL}\tRye\\\tloaf\tOne\\\ntwo \\\\\t2023-11-14 22:13:20\n")
    rows = ["1\trye\t7\t1", "2\ttags\t8\t2", "1\tbread\t7\t1"]
    (tmp_path / "tas").write_text("".join(f"{row}\t2023-11-14 22:13:20\n" for row in rows))
    expected = [
        Bookmark(URL, "Rye loaf", (), ("rye", "bread"), "One\ntwo \\", WHEN, "1"),
        Bookmark("bibtex:abc", "On Tags", (), ("tags",), "", WHEN, "2"),
    ]
    assert list(read_bookmarks(tmp_path / "tas")) == list(read_bookmarks(tmp_path)) == expected
    (tmp_path / "bibtex").unlink()
    with pytest.raises(ThemecrawlError, match="post 8 is in neither"):
        list(read_bookmarks(tmp_path))


def doubling_plist():
    node = {"WebBookmarkType": "WebBookmarkTypeList", "Children": [SAFARI_RYE]}
    for _ in range(60):
        node = {"WebBookmarkType": "WebBookmarkTypeList", "Children": [node, node]}
    return plistlib.dumps(node, fmt=plistlib.FMT_BINARY)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("<!DOCTYPE NETSCAPE-Bookmark-file-1>" + "<DT><H3>x</H3><DL>" * 101, "more than 100 deep"),
        ('{"roots": {"other": ' + '{"children": [' * 5000, "Cannot read"),
        (b"mozLz40\0\xff\xff\xff\x7f\0", "unpacks to more than"),
        ('<!DOCTYPE xbel [<!ENTITY e "text">]><xbel><folder><title>&e;</title></folder></xbel>', "entities"),
        (doubling_plist(), "several places"),
        ("url,folder,created\nhttps://a.example/,A,01/02/2024\n", "line 2.*the day or the month"),
        ("url,folder,title\n,A,Lost\n", "line 2.*no url"),
        ('[{"href": "https://a.example/", "tags": ""}, {"tags": ""}]', "entry 2 has no address"),
    ],
    ids=lambda value: None if len(value) < 40 else "file",
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(ThemecrawlError, match=cause):
        read(content)


def test_a_gzipped_file_is_read_up_to_the_limit(read, monkeypatch):
    content, expected = SAMPLES["netscape"]
    assert read(gzip.compress(content.encode()))[-1] == expected
    monkeypatch.setattr(fields, "MAX_BYTES", 2**20)
    with pytest.raises(ThemecrawlError, match="more than 1 MB"):
        read(gzip.compress(content.encode() + b" " * 2**20))


@pytest.mark.parametrize("name", [*SAMPLES, "places"])
def test_a_damaged_file_is_read_or_refused_but_never_crashes(read, name, tmp_path):
    if name == "places":
        with closing(sqlite3.connect(tmp_path / "places")) as connection:
            connection.executescript(f"PRAGMA page_size = 512; {PLACES}")
    whole = (tmp_path / "places").read_bytes() if name == "places" else as_bytes(SAMPLES[name][0])
    for data in damaged_copies(whole, 3 * ROUNDS):
        with suppress(ThemecrawlError):
            assert all(isinstance(entry.url, str) and all(entry.folder) for entry in read(data))


names = st.text("ab <>&\"'=/;#é語", min_size=1, max_size=8).map(fields.text).filter(bool)


@given(names, names, names, st.lists(names, max_size=3, unique=True), st.lists(names, max_size=3))
def test_what_is_written_as_html_is_read_back_as_the_same_text(folder, code, title, tags, lines):
    entries = [
        Bookmark(folder=(folder,), role="toolbar"),
        Bookmark(f"javascript:{code}\n&amp;{code}", title, (folder,), tuple(tags), "\n".join(lines), WHEN),
        Bookmark(folder=(folder, title)),
        Bookmark(URL, title, private=True, to_read=False, keyword=code, attributes=(("ICON", code),)),
    ]
    assert list(read_netscape("".join(netscape_lines(entries)).encode())) == entries


def test_real_exports_give_their_known_counts(corpora):
    folder = corpora / "bookmark-files"
    for expected in map(json.loads, (folder / "expected.jsonl").read_text().splitlines()):
        urls = [entry.url for entry in read_bookmarks(folder / expected["file"]) if entry.url]
        assert (len(urls), len(set(urls))) == (expected["bookmarks"], expected["distinct_urls"]), expected["file"]
