"""The examples in docs/web.md and docs/http.md."""

import json
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests import manual
from tests.demo_library import demo_library


@contextmanager
def running(arguments):
    """A command that serves until Ctrl-C. Yields its address."""
    command = [Path(sys.executable).with_name("themecrawl"), *arguments, "--port", "0", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield json.loads(process.stdout.readline())["url"]
        finally:
            process.send_signal(signal.SIGINT)
            try:
                errors = process.communicate(timeout=60)[1]
            finally:
                process.kill()
        assert "Traceback" not in errors
        assert process.returncode == 0


def test_the_commands_and_calls_of_the_web_page(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    demo_library("demo-library").close()
    demo, serve, review, search, report, site, *practice = manual.commands("docs/web.md")
    assert demo == ["demo"]  # It has tests of its own.
    with running(serve) as url:
        assert "Leisure" in httpx.get(url, trust_env=False, timeout=60).text
    cli(*review)
    assert "flood wall" in cli(*search).stdout
    cli(*report)
    assert "<svg" in Path("report.html").read_text()
    with running(site) as url:
        themes, crawl = (cli(*(word.replace("http://127.0.0.1:8765", url) for word in line)) for line in practice)
    assert "Energy" in themes.stdout
    assert "0 failed" in crawl.stderr
    for example in manual.blocks("docs/web.md", "python"):
        exec(example, {})


def test_each_request_gets_an_answer_of_the_documented_shape(client):
    requests = [shlex.split(block.replace("\\\n", " ")) for block in manual.blocks("docs/http.md", "sh")]
    answers = [json.loads(block) for block in manual.blocks("docs/http.md", "json")]
    assert len(requests) == 5
    for (_, url, *body), shown in zip(requests, answers, strict=True):
        path = url.removeprefix("http://127.0.0.1:8000")
        response = client.post(path, json=json.loads(body[1])) if body else client.get(path)
        answer = response.raise_for_status().json()
        if path == "/api/correct":  # The example shows only the label that was added.
            answer["labels"] = [label | {"themes": []} for label in answer["labels"]]
        assert shape(answer) == shape(shown)


def shape(value):
    if isinstance(value, dict):
        return {key: shape(inner) for key, inner in value.items()}
    return shape(value[0]) if isinstance(value, list) and value and isinstance(value[0], dict) else None
