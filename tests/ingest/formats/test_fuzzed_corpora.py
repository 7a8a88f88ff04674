"""A damaged file is imported or refused with a message. It never crashes, and a refusal changes nothing."""

import json

import pandas as pd
import pytest

import themecrawl
from tests.damage import damaged_copies
from themecrawl import ThemecrawlError

RECORD = {"id": 1, "url": "https://a.example/1", "text": "Wind.", "labels": ["A > B"], "date": "2026-03-01T09:30+01:00"}
OURS = {"origin": "x", "collection": "articles", "flags": [], "paragraph_kinds": ["heading"], "paragraph_pages": [2]}
SAMPLES = {
    "a.jsonl": (json.dumps(RECORD) + "\n" + json.dumps(RECORD | OURS | {"url": "", "unknown_labels": ["C"]})).encode(),
    "a.csv": b'id,text,labels,date,tags\n1,"Wind, at sea",A|B,25/03/2026,"[\'x\']"\n2,Sun,B,1 May 2026 10:00 CET,y\n',
    "a.parquet": pd.DataFrame([RECORD]).to_parquet(),
    "a.sgm": b'<REUTERS TOPICS="YES" LEWISSPLIT="TEST" NEWID="1">\n<DATE>2-MAR-1987</DATE><TOPICS><D>a</D></TOPICS>'
    b"<TEXT><TITLE>T &lt;X></TITLE><BODY>Wind.&#3;</BODY></TEXT>\n</REUTERS>\n",
    "a.dat": b".I 1\n.W\nwind sea\n\n.I 2\n.W\nsun\n",
    "a.qrels": b"E11 1 1\nECAT 1 1\nECAT 2 1\n",
    "a.orig": b"parent: None child: Root child-description: No\nparent: Root child: ECAT child-description: MONEY\n",
    "tree.tsv": b"Root\tA\nA\tB\nB\tC\nA\tD\n",
}


@pytest.mark.parametrize("name", SAMPLES)
def test_damage_never_crashes_an_import(library, tmp_path, name):
    path, outcomes = tmp_path / name, set()
    (tokens := tmp_path / "whole.dat").write_bytes(SAMPLES["a.dat"])
    arguments = {"tree.tsv": {"hierarchy": path}, "a.qrels": {"paths": [tokens, path]}}.get(name, {"paths": path})
    for data in damaged_copies(SAMPLES[name]):
        path.write_bytes(data)
        before = library.count(), len(library.tree())
        try:
            themecrawl.import_files(library, **arguments)
            outcomes.add("read")
        except ThemecrawlError:
            outcomes.add("refused")
            assert (library.count(), len(library.tree())) == before
    assert outcomes == {"read", "refused"}
    assert themecrawl.check(library).is_sound
