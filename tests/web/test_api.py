from concurrent.futures import ThreadPoolExecutor

import themecrawl
from themecrawl import Article, Resource, Selection
from themecrawl.ingest.records import Collection

FLOOD = "The river burst its banks after two days of rain, and sandbags were handed out as the flood rose."


def test_predict_labels_a_text_or_a_page(client):
    answer = client.post("/api/predict", json={"text": FLOOD, "top": 2, "explain": True}).json()
    assert "Land > Water" in answer["labels"]
    assert len(answer["ranking"]) == 2
    assert answer["ranking"][0]["words"]
    page = f"<article><h1>Flood in the town</h1>{''.join(f'<p>{n}. {FLOOD} {FLOOD}</p>' for n in range(5))}</article>"
    assert "Land > Water" in client.post("/api/predict", json={"html": page}).json()["labels"]


def test_none_of_these_is_an_answer_unless_a_label_is_forced(client):
    asked = {"text": "Quantum chromodynamics describes gluons, quarks and hadrons in a town's accelerators."}
    assert client.post("/api/predict", json=asked).json()["labels"] == []
    assert client.post("/api/predict", json=asked | {"force_label": True}).json()["labels"]


def test_a_prediction_becomes_a_label_only_when_it_is_accepted(client, demo):
    [number] = demo.add([Resource(Article(title="Flood", summary=FLOOD))]).numbers
    predicted = client.post("/api/predict", json={"number": number}).json()["labels"]
    assert "Land > Water" in predicted
    assert client.get("/api/labels", params={"number": number}).json()["labels"] == []
    assert client.post("/api/correct", json={"number": number, "background": True}).json()["background"]
    answer = client.post("/api/correct", json={"number": number, "add": predicted}).json()
    assert {(one["label"], one["origin"]) for one in answer["labels"]} == {(label, "user") for label in predicted}
    assert not answer["background"]


def test_a_correction_is_made_whole_or_not_at_all(client):
    before = client.get("/api/labels?number=1").json()
    [first, *_] = before["labels"]
    assert "/themes/" in first["themes"][0]["url"]
    for refused, cause in [({"add": ["Land > Wether"]}, "no label"), ({"add": ["music"], "background": True}, "Only")]:
        answer = client.post("/api/correct", json={"number": 1, "remove": [first["label"]]} | refused)
        assert (answer.status_code, cause in answer.json()["detail"]) == (400, True)
    assert client.get("/api/labels?number=1").json() == before
    assert client.get("/api/labels?number=99999").status_code == 404


def test_a_private_address_is_never_fetched_for_a_caller(client):
    with themecrawl.demo_site() as site:
        story = next(iter(site.stories))
        for url in (story, story.replace("127.0.0.1", "localhost")):
            answer = client.post("/api/predict", json={"url": url})
            assert (answer.status_code, "private" in answer.json()["detail"]) == (400, True)
        assert client.post("/api/suggest", json={"url": story}).is_success
        assert client.post("/api/add", json={"url": story}).is_success
        assert site.requests == []


def test_a_file_is_never_read_for_a_caller(client, tmp_path):
    (file := tmp_path / "flood.txt").write_text(FLOOD)
    for url in (str(file), file.as_uri()):
        assert "not a web address" in client.post("/api/predict", json={"url": url}).json()["detail"]


def test_search_filters_and_pages(client):
    whole = client.get("/api/search", params={"q": "turbines"}).json()
    assert "Land > Energy" in whole["hits"][0]["labels"]
    assert (
        client.get("/api/search", params={"q": "turbines", "limit": 2, "offset": 1}).json()["hits"]
        == whole["hits"][1:3]
    )
    narrow = client.get("/api/search", params={"q": "council", "label": "Music"}).json()["hits"]
    assert narrow
    assert all("Leisure > Music" in hit["labels"] for hit in narrow)


def test_saving_teaches_at_once(client):
    asked = {"url": "https://hives.example/swarms", "title": "Catching a swarm of bees"}
    assert "Bees" not in client.post("/api/suggest", json=asked).text
    saved = {
        "url": "https://hives.example/first",
        "title": "A first hive of bees",
        "folders": ["Bees"],
        "tags": ["bees"],
    }
    assert client.post("/api/add", json=saved).json()["new"]
    advice = client.post("/api/suggest", json=asked).json()
    assert (advice["folders"][0]["label"], advice["tags"][0]["label"]) == ("Bees", "bees")


def test_suggestions_and_saves_at_once_lose_nothing(client, demo):
    def work(n):
        link = {"url": f"https://site{n % 4}.example/{n // 2}", "title": f"Subject{n % 4} notes"}
        assert client.post("/api/suggest", json=link).json()["folders"]
        client.post("/api/add", json=link | {"folders": [f"Shelf > {n % 4}"]}).raise_for_status()
        assert client.post("/api/suggest", json=link).json()["filed_in"] == [f"Shelf > {n % 4}"]

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(40)))
    assert demo.count(Selection(Collection.BOOKMARKS, ["Shelf"])) == 40
    asked = {"url": "https://site2.example/new", "title": "Subject2 notes"}
    assert client.post("/api/suggest", json=asked).json()["folders"][0]["label"] == "Shelf > 2"


def test_a_newly_trained_model_is_used_without_a_restart(client, demo):
    assert "Land > Water" in client.post("/api/predict", json={"text": FLOOD}).json()["labels"]
    with demo.writing():
        for number in demo.numbers(Selection(labels=["Water"])):
            demo.correct(number, add=["Land > Rivers"], remove=["Land > Water"])
    themecrawl.train(demo)
    assert "Land > Rivers" in client.post("/api/predict", json={"text": FLOOD}).json()["labels"]


def test_bad_requests_are_explained(client):
    for path, body, cause in [
        ("predict", b"{}", "exactly one"),
        ("predict", b'{"txt": "a"}', "txt"),
        ("predict", b"{", "JSON"),
        ("predict", b"[" * 100_000, "pars"),
        ("predict", b'{"html": "<p>"}', "not an article"),
        ("suggest", b'{"url": "no address"}', "not an address"),
        ("suggest", b'{"url": "\\ud800"}', "url"),
        ("add", b'{"url": "https://a.example", "folders": "A"}', "folders"),
    ]:
        answer = client.post(f"/api/{path}", content=body, headers={"Content-Type": "application/json"})
        assert answer.is_client_error
        assert cause in answer.json()["detail"]
    assert "no label" in client.get("/api/search?q=rain&label=Nowhere").json()["detail"]
    assert "limit" in client.get("/api/search?q=rain&limit=101").json()["detail"]


def test_the_api_describes_itself(client):
    paths = client.get("/openapi.json").json()["paths"]
    assert set(paths) >= {"/api/predict", "/api/suggest", "/api/add", "/api/search", "/api/review"}
    page = client.get("/api").text
    assert all(path in page for path in paths)
