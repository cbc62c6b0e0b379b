"""One running page, given what a visitor should not give it. Each gets a clear message, and nobody else notices."""

import html
import json
import re
import socket
import struct
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import psutil
import pytest

from tokenloupe.tokenizer.loading import bytes_definition

from ..browserless import Browserless
from ..standin_hub import StandInHub
from ..support import server_pid, serving, zipped

pytestmark = pytest.mark.slow

LIMITS = {"CORPUS_MB": 2, "TOKENIZER_MB": 1, "VISITOR_MB": 4, "SPLIT_SECONDS": 3, "WORKER_MB": 1500}
TINY = json.loads(bytes_definition().json)


def said(markup):
    return html.unescape(re.sub("<[^>]*>", "", markup))


def repo(**changes):
    return {"tokenizer.json": json.dumps(TINY | changes).encode()}


@pytest.fixture(scope="module")
def site_hub():
    hub = StandInHub()
    yield hub
    hub.stop()


@pytest.fixture(scope="module")
def site(site_hub, tmp_path_factory):
    variables = {f"TOKENLOUPE_MAX_{name}": value for name, value in LIMITS.items()}
    with serving(
        [sys.executable, "app.py"], HF_ENDPOINT=site_hub.url, HF_HOME=tmp_path_factory.mktemp("home"), **variables
    ) as url:
        yield url


@pytest.fixture
def visitor(site):
    """While the test runs, a bystander types, and must get their own text back every time."""
    with Browserless(site) as own, Browserless(site) as bystander, ThreadPoolExecutor(1) as thread:
        own.choose("bytes")
        bystander.choose("bytes")
        running = True

        def type_on():
            while running:
                assert "Azul fell-awen" in said(bystander.type("Azul fell-awen"))
                time.sleep(0.1)

        typing = thread.submit(type_on)
        yield own
        running = False
        typing.result()
        own.choose("bytes")
        assert "still here" in said(own.type("still here"))


def test_the_limits_on_text_and_tokenizers(visitor):
    assert "200,001 characters; the limit is 200,000" in visitor.type("a" * 200_001)
    assert "<dt>tokens</dt><dd>200,000</dd>" in visitor.type("a" * 200_000)
    visitor["picker"] = [f"some/repo{number}" for number in range(17)]
    assert "17 tokenizers; the limit is 16" in visitor.type("a")


def test_the_limit_on_vocabulary(visitor, write):
    visitor.use_corpus(write("a.txt", "azul"))
    visitor["recipe-vocab_sizes"] = "262145"
    assert "262,145 tokens; the limit is 262,144" in visitor.fire("train", "click", "train-refusal")
    visitor["mode"] = "extend"
    visitor["add"] = "262145"
    assert "262,145 tokens; the limit is 262,144" in visitor.fire("adapt", "click", "train-refusal")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("bomb.zip", lambda: zipped({"a.txt": "a\n" * 1_500_000}), "passes the limit of 2 MB"),
        ("padded.zip", lambda: zipped({"a.docx": bytes(3_000_000) + zipped({"a": "b"})}), "passes the limit of 2 MB"),
        ("escape.zip", lambda: zipped({"../a.txt": "azul"}), "names a file outside itself"),
        ("photo.txt", lambda: bytes(range(256)) * 99, "photo.txt is not text"),
    ],
)
def test_a_bad_corpus_in_each_place_that_takes_one(visitor, write, name, content, message):
    path = write(name, content())
    assert message in visitor.use_corpus(path)
    assert message in visitor.upload("test-files", "test-status", path)


def test_an_upload_past_the_limit_is_not_taken(visitor, write):
    assert "2.1 MB, and the limit is 2 MB" in visitor.use_corpus(write("large.txt", "a" * 2_100_000))


def test_a_file_of_the_servers_is_no_upload(visitor, write):
    path = write("secret.txt", "azul")
    assert "secret.txt did not arrive" in visitor.fire(
        "corpus-files", "upload", "corpus-status", {"paths": [str(path)]}
    )


def test_a_corpus_and_its_test_files_share_the_limit(visitor, write):
    visitor.use_corpus(write("a.zip", zipped({"a.txt": "a\n" * 50_000 + "\n" * 1_000_000})))
    visitor.upload("test-files", "test-status", write("b.zip", zipped({"b.txt": "b\n" * 50_000 + "\n" * 1_000_000})))
    assert "passes the limit of 2 MB" in visitor.show("train", "train-summary")


def test_a_tokenizer_file_past_the_limit(visitor, site_hub, write):
    large = json.dumps(TINY).encode() + b" " * 1_100_000
    site_hub.add("large/json", {"tokenizer.json": large})
    key = struct.pack("<Q", 1) + b"k"
    site_hub.add(
        "large/gguf",
        {"a.gguf": b"GGUF" + struct.pack("<IQQ", 3, 0, 1) + key + struct.pack("<IQ", 8, 1_100_000) + large},
    )
    visitor.choose("bytes", "large/json", "large/gguf")
    assert said(visitor.type("a")).count("limit is 1 MB") == 2
    assert "limit is 1 MB" in visitor.upload("tokenizer-files", "upload-status", write("tokenizer.json", large))


GROWING = {"type": "Replace", "pattern": {"Regex": "."}, "content": "x" * 50}
SLOW = {"type": "Split", "pattern": {"Regex": "(?=(z|zz){1,22}y)z"}, "behavior": "Isolated", "invert": False}


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("panics", {"normalizer": {"type": "Precompiled", "precompiled_charsmap": ""}}, "is not a valid tokenizer"),
        ("aborts", {"normalizer": {"type": "Sequence", "normalizers": [GROWING] * 12}}, "crashed|took over 3 seconds"),
        ("slow", {"pre_tokenizer": SLOW}, "took over 3 seconds"),
    ],
)
def test_a_tokenizer_that_panics_aborts_or_hangs(visitor, site_hub, name, changes, message):
    site_hub.add(f"bad/{name}", repo(**changes))
    visitor.choose("bytes", f"bad/{name}")
    for _ in range(2):  # The second time it is remembered, and not run.
        shown = visitor.type("z" * 100_000)
        assert re.search(f"bad/{name}.*({message})", said(shown))
        assert shown.count('class="tl-card"') == 1


def test_an_endless_chat_template(visitor, site_hub):
    endless = b"{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}"
    site_hub.add("bad/template", repo() | {"chat_template.jinja": endless})
    visitor["active"], visitor["inspected"], visitor["inspect-section"] = "inspect", "bad/template", "chat"
    assert "The chat template took over 3 seconds" in visitor.fire("inspected", "change", "inspection")


def test_a_path_on_the_server(visitor, write):
    path = write("tokenizer.json", json.dumps(TINY))
    visitor.choose("bytes", str(path), str(path.parent), "tokenizers_cfg", "../main")
    shown = visitor.type("a")
    assert shown.count('class="tl-card"') == 1
    assert len(re.findall("is not a Hub id|was not found on the Hub", shown)) == 4


def test_a_hub_that_hangs_refuses_or_drops_a_download(visitor, site_hub):
    messages = {"hang": "did not answer in time", 429: "rate-limiting", 503: "error 503", "drop": "broke off"}
    for behaviour in messages:
        site_hub.add(f"hub/r{behaviour}", repo(), behaviour)
    visitor.choose("bytes", *(f"hub/r{behaviour}" for behaviour in messages))
    shown = visitor.type("a")
    assert [message for message in messages.values() if message not in shown] == []


def test_a_worker_killed_mid_job(visitor, site, write):
    visitor.use_corpus(write("a.txt", "azul fell-awen\n"))
    server = psutil.Process(server_pid(site))
    before = set(server.children())
    visitor.fire("train", "click", "train-refusal")
    while visitor.pulse()["stage"] != "Checking":
        time.sleep(0.05)
    for worker in set(server.children()) - before:
        with suppress(psutil.Error):
            if "spawn_main" in " ".join(worker.cmdline()):
                worker.kill()
    assert "Training crashed or ran out of memory" in visitor.wait_for_job()
    visitor.fire("train", "click", "train-refusal")
    assert "my-default" in visitor.wait_for_job()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[" * 900_000, "crashed|not valid YAML"),
        ("name: 2020-99-99", "not valid YAML"),
        (" " * 1_100_000, "limit is 1 MB"),
    ],
    ids=["deep", "date", "large"],
)
def test_a_bad_recipe(visitor, write, content, message):
    assert re.search(message, visitor.upload("recipe-file", "recipe-status", write("recipe.yaml", content)))


def test_a_gold_line_of_endless_spaces(visitor):
    visitor["active"], visitor["gold"] = "bench", "ev|ler\na" + " " * 199_000 + "b"
    assert "it is too long" in visitor.fire("gold", "change", "morphemes")


@pytest.mark.parametrize("route", ["welcome", "embed", "upload", "gradio_api/component_server/"])
def test_a_request_that_breaks_off(site, route):
    """`site` also fails if its log has a traceback."""
    with socket.create_connection(("127.0.0.1", httpx2.URL(site).port)) as connection:
        connection.sendall(f"POST /{route} HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99\r\n\r\n{{".encode())
    assert httpx2.get(f"{site}/embed", timeout=100).is_success


def test_a_link_with_endless_languages(site):
    query = "tokenizers=bytes&languages=" + ",".join(f"x{number}" for number in range(5000))
    reply = httpx2.post(f"{site}/embed", json={"query": query, "fragment": "", "text": None}, timeout=100)
    assert "5,000 languages; the limit is" in reply.json()["html"]
