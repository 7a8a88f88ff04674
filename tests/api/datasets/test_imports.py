import gzip
import json

import pytest

from themecrawl import Article, Paragraph, Resource, ThemecrawlError, check, import_files, rename_label
from themecrawl.ingest.records import Collection, Split

SGML = """<!DOCTYPE lewis SYSTEM "lewis.dtd">
<REUTERS TOPICS="YES" LEWISSPLIT="TRAIN" NEWID="1">
<DATE>26-FEB-1987 15:01:01.79</DATE><TOPICS><D>grain</D><D>corn</D></TOPICS><PLACES><D>usa</D></PLACES>
<TEXT>&#2;<TITLE>MILL &lt;M> GRINDS</TITLE><BODY>The mill\nturns.\n    It grinds.\n&#3;</BODY></TEXT>
</REUTERS>
<REUTERS TOPICS="YES" LEWISSPLIT="TEST" NEWID="2">
<TOPICS></TOPICS><TEXT TYPE="UNPROC">&#2;Raw words&#3;</TEXT>
</REUTERS>
<REUTERS TOPICS="NO" LEWISSPLIT="TEST" NEWID="3">
<TEXT><TITLE>UNUSED</TITLE></TEXT>
</REUTERS>
"""


@pytest.fixture
def save(tmp_path):
    def save(name, content):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())
        return path

    return save


def held(library):
    return [(r.id, r.article.text, r.labels, r.split) for r in library.resources()]


def test_the_command_reads_a_corpus_with_its_tree_and_names(cli, library, save):
    corpus = save("train.jsonl.gz", '{"id": 1, "text": "Wind", "labels": ["e1"]}\n' * 2)
    options = "--hierarchy", save("tree.tsv", "Root\tE\nE\te1\n"), "--label-names", save("names.tsv", "e1\tEnergy\n")
    result = json.loads(cli("import", corpus, "--split", "train", *options, "--json").stdout)
    assert (result["read"], result["new"]) == (2, 1)
    assert held(library) == [("1", "Wind", ("E > e1",), Split.TRAIN)]
    assert library.tree().lookup("e1").title == "Energy"


def test_colliding_ids_keep_every_text_and_a_second_import_changes_nothing(any_library, save):
    files = [
        save("train.csv", "id,text,label\n1,one,A\n1,again,B\n"),
        save("test.csv", "id,text,label\n1,two,C\n"),
        save("other/train.csv", "id,text,label\n1,three,D\n"),
    ]
    notes = [import_files(any_library, file).files[0].notes for file in files]
    before = held(any_library)
    assert [(text, labels) for _, text, labels, _ in before] == [
        *[("one", ("A",)), ("again", ("B",)), ("two", ("C",)), ("three", ("D",))]
    ]
    assert [any("--overwrite" in note for note in told) for told in notes] == [True, False, True]
    again = import_files(any_library, files[::-1])
    assert (again.read, again.new, again.changed, held(any_library)) == (4, 0, 0, before)


def test_a_corrected_file_overwrites_only_when_asked(any_library, save):
    import_files(any_library, save("a.csv", "id,text,label\n1,Wnid,Sport\n2,Sun,Sport\n"))
    corrected = save("a.csv", "id,text,label\n1,Wind,Energy\n2,Sun,Energy\n")
    import_files(any_library, corrected)
    assert any_library.count() == 3
    import_files(any_library, corrected, overwrite=True)
    assert held(any_library) == [("1", "Wind", ("Energy",), None), ("2", "Sun", ("Energy",), None)]
    assert check(any_library).is_sound


def test_a_known_address_gains_labels_and_keeps_its_text(library, save):
    library.add([Resource(Article("https://a.example/1", content=(Paragraph("Whole"),)), ("A",))])
    rows = "url,text,label\nhttp://www.a.example/1/,Teaser,B\nhttps://a.example/1,,C\nhttps://a.example/2,,D\n"
    result = import_files(library, save("a.csv", rows), split="test")
    assert held(library) == [("", "Whole", ("A", "B", "C"), Split.TEST)]
    assert (result.changed, result.left_out) == (1, {"no text": 1})
    assert "which was kept" in result.files[0].notes[0]


def test_a_failure_in_the_third_file_leaves_the_library_as_it_was(any_library, save):
    import_files(any_library, save("old.csv", "text,label\nOld,A\n"))
    files = [save("1.csv", "text,label\nOld,B\n"), save("old.csv", "text,label\nOld,C\n"), save("3.jsonl", '{"text')]
    with pytest.raises(ThemecrawlError, match=r"3\.jsonl, line 1"):
        import_files(any_library, files, hierarchy=save("tree.tsv", "Root\tTop\nTop\tA\n"))
    assert held(any_library) == [("", "Old", ("A",), None)]
    assert [folder.label for folder in any_library.tree()] == ["A"]
    assert len(list(any_library.path.rglob("*.xml"))) == 1


def test_a_bare_name_finds_its_folder_whenever_the_tree_comes(library, save):
    import_files(library, save("1.csv", "text,label\none,corn\n"))
    import_files(library, hierarchy=save("tree.tsv", "Root\tCrops\nCrops\tcorn\n"))
    import_files(library, save("2.csv", "text,label\ntwo,Corn\n"))
    rename_label(library, "corn", "Maize")
    import_files(library, save("3.csv", "text,label\nthree,corn\n"), hierarchy=save("tree.tsv", "Crops\tcorn\n"))
    import_files(library, save("4.csv", "text,label\nfour,corn\n"))
    assert [r.labels for r in library.resources()] == [("Crops > Maize",)] * 4
    assert len(library.tree()) == 2


def test_a_name_under_two_parents_is_settled_by_its_companions(library, save):
    tree = save("tree.tsv", "A\tOther\nB\tOther\n")
    import_files(library, save("1.csv", "text,labels\none,B|Other\n"), hierarchy=tree)
    assert next(library.resources()).labels == ("B", "B > Other")
    with pytest.raises(ThemecrawlError, match="A > Other or B > Other"):
        import_files(library, save("2.csv", "text,labels\ntwo,Other\n"))


def test_what_was_not_read_is_told(cli, save):
    told = cli("import", save("a.csv", "text,rubric\nWind,Energy\n")).stderr
    assert "not read: rubric" in told
    assert "--label-column" in told


def test_reuters_comes_with_the_modapte_split(library, save):
    result = import_files(library, save("reut2-000.sgm", SGML))
    assert (result.read, result.left_out) == (3, {"outside the ModApte split": 1})
    assert held(library) == [
        ("1", "The mill turns.\n\nIt grinds.", ("corn", "grain"), Split.TRAIN),
        ("2", "Raw words", (), Split.TEST),
    ]
    assert next(library.resources()).article.title == "MILL <M> GRINDS"
    with pytest.raises(ThemecrawlError, match="line 2: the story that starts here has no </REUTERS>"):
        import_files(library, save("cut.sgm", SGML[:200]))


def test_rcv1_comes_stemmed_and_stops_at_the_limit(library, save):
    files = [
        save("lyrl2004_tokens_train.dat.gz", ".I 1\n.W\nwind\nsea\n\n"),
        save("lyrl2004_tokens_test_pt0.dat", ".I 2\n.W\nsun\n\n"),
        save("lyrl2004_tokens_test_pt1.dat", ".I 3\n.W\nrain\n\n.I 4\n.W\nsnow\n\n"),
        save("rcv1-v2.topics.qrels.gz", "E11 1 1\nECAT 1 1\nECAT 2 1\nECAT 3 1\nG15 4 1\n"),
        save(
            "rcv1.topics.hier.orig",
            "parent: None    child: Root    child-description: No Description\n"
            "parent: Root    child: ECAT    child-description: ECONOMICS\n"
            "parent: ECAT    child: E11     child-description: ECONOMIC PERFORMANCE\n",
        ),
    ]
    assert import_files(library, files, limit=3).read == 3
    assert held(library) == [
        ("1", "wind sea", ("ECAT", "ECAT > E11"), Split.TRAIN),
        ("2", "sun", ("ECAT",), Split.TEST),
        ("3", "rain", ("ECAT",), Split.TEST),
    ]
    assert all(resource.stemmed for resource in library.resources())
    assert library.tree().lookup("E11").title == "ECONOMIC PERFORMANCE"


def test_bookmarks_are_told_by_their_content(library, save):
    marks = (
        '<!DOCTYPE NETSCAPE-Bookmark-file-1>\n<DL><DT><H3>Work</H3><DL><DT><A HREF="https://a.example/">A</A></DL></DL>'
    )
    result = import_files(library, [save("marks.txt", marks), save("a.csv", "url,text,tags\nhttps://b.example/,B,x\n")])
    assert {file.path.name: file.collection for file in result.files} == {
        "marks.txt": Collection.BOOKMARKS,
        "a.csv": Collection.ARTICLES,
    }


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.docx", "PK\3\4", "no format that themecrawl reads"),
        ("a.qrels", "E11 1 1\nE12 1 1\n", "together with the token files"),
        ("a.csv", "text,label\n,A\n", "No entry .* has any text"),
        ("a.csv", "text,label\na," + "x" * 501, "too long for a label"),
        ("a.csv", "text,label\na," + "x > " * 1001 + "x", "over 1,000 levels"),
        ("a.jsonl", "\n", "is empty"),
    ],
    ids=range(6),
)
def test_a_useless_file_is_refused_with_the_cause(library, save, name, content, message):
    with pytest.raises(ThemecrawlError, match=message):
        import_files(library, save(name, content))


def test_an_address_may_lack_its_scheme(library, tmp_path):
    (path := tmp_path / "a.csv").write_text("url,text\nwww.news.example/a-1,Wind.\nstory.txt,Sun.\n")
    import_files(library, path)
    assert [one.article.url for one in library.resources()] == ["https://www.news.example/a-1", ""]
