import io
import json
import random
import re
from urllib.parse import unquote, urlsplit

import pyarrow
import pytest
from pyarrow import parquet

from tokenloupe import load_corpus
from tokenloupe.corpora.hub_data_sets import fetch_data_set
from tokenloupe.errors import TokenloupeError
from tokenloupe.hub.repository import Access

from ..standin_hub import HOST_TOKEN

BRANCH = "/revision/refs%2Fconvert%2Fparquet"


@pytest.fixture
def data_sets(hub):
    """The stand-in, which also lists folders. Its one branch is that of Parquet files, if it has any."""

    class Handler(hub.RequestHandlerClass):
        def do_GET(self):
            tree = re.fullmatch(r"/api/(.+?)/tree/\w+/?(.*)", unquote(urlsplit(self.path).path))
            if tree:
                hub.requests.append((self.command, self.path, self.headers.get("Authorization")))
                return self.reply(200, json.dumps(listing(hub.repos[tree[1]].files, tree[2])).encode())
            if BRANCH in self.path:
                repo = hub.repos.get(self.path.removeprefix("/api/").partition(BRANCH)[0])
                is_converted = repo and any(name.endswith(".parquet") for name in repo.files)
                self.path = self.path.replace(BRANCH, "/revision/main" if is_converted else "/revision/none")
            return super().do_GET()

    hub.RequestHandlerClass = Handler
    return hub


def listing(files, folder):
    if not folder:
        return [{"type": "directory", "path": name, "oid": "0"} for name in {name.split("/")[0] for name in files}]
    inside = [name for name in files if name.startswith(f"{folder}/")]
    return [{"type": "file", "path": name, "size": len(files[name]), "oid": "0"} for name in inside]


def shard(**columns):
    output = io.BytesIO()
    parquet.write_table(pyarrow.table(columns), output, compression="none")
    return output.getvalue()


def test_a_config_and_a_split_across_shards(data_sets):
    files = {
        "gaz_Latn/partial-train/0001.parquet": shard(text=["Sadii fi afur.", "Shan."]),
        "gaz_Latn/partial-train/0000.parquet": shard(text=["Akkam jirta?", "Nagaa dha."]),
        "gaz_Latn/test/0000.parquet": shard(text=["Galatoomi."]),
        "ron_Latn/train/0000.parquet": shard(text=["Bună ziua."]),
    }
    data_sets.add("datasets/lab/web", files)
    corpus = load_corpus(fetch_data_set("lab/web", Access(), config="gaz_Latn", documents=3))
    assert [language.name for language in corpus.languages] == ["West Central Oromo"]
    assert corpus.units(corpus.languages[0].code) == ["Akkam jirta?", "Nagaa dha.", "Sadii fi afur."]
    assert "These are the first 3 documents of lab/web (config gaz_Latn, split train)." in corpus.notes
    test_split = fetch_data_set("lab/web", Access(), config="gaz_Latn", split="test")
    assert parquet.read_table(test_split)["text"].to_pylist() == ["Galatoomi."]


def test_only_the_first_rows_of_text_are_downloaded_and_only_once(data_sets, tmp_path):
    chance = random.Random(0)
    documents = [chance.randbytes(200).hex() for _ in range(30_000)]
    sounds = [chance.randbytes(200) for _ in documents]
    content = shard(audio=sounds, text=documents)
    data_sets.add("datasets/lab/big", {"default/train/0000.parquet": content})
    visitor = Access(tmp_path / "visitors", max_mb=5)
    path = fetch_data_set("lab/big", visitor, documents=100)
    assert parquet.read_table(path).to_pydict() == {"text": documents[:100]}
    sent = data_sets.bytes_sent
    assert sent < len(content) / 5
    assert fetch_data_set("lab/big", visitor, documents=100) == path
    assert data_sets.bytes_sent < sent + 2000
    with pytest.raises(TokenloupeError, match=r"limit of 5 MB\. Ask for fewer"):
        fetch_data_set("lab/big", visitor, documents=30_000)
    assert list((tmp_path / "visitors").glob("*/*")) == [path]


def test_a_visitor_never_sends_the_hosts_login(data_sets, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", HOST_TOKEN)
    files = {"default/train/0000.parquet": shard(text=["Azul."])}
    data_sets.add("datasets/lab/open", files)
    data_sets.add("datasets/lab/secret", files, behaviour="private")
    fetch_data_set("lab/open", Access(tmp_path))
    with pytest.raises(TokenloupeError, match="not found on the Hub, or is private"):
        fetch_data_set("lab/secret", Access(tmp_path))
    assert {token for _, _, token in data_sets.requests} == {None}
    assert fetch_data_set("lab/secret", Access()).exists()


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("lab/web", {}, "lab/web has several configs. Choose one of: om, ro."),
        ("lab/web", {"config": "om", "split": "dev"}, "has no split “dev”. Choose one of: train."),
        ("lab/web", {"config": "ro"}, "cut off, damaged, or not a Parquet file"),
        ("lab/web", {"documents": 0}, "one document or more"),
        ("lab/raw", {}, "no Parquet version of lab/raw. Name one of its files"),
    ],
)
def test_what_cannot_be_fetched_says_what_can(data_sets, name, options, message):
    data_sets.add("datasets/lab/web", {"om/train/0000.parquet": shard(text=["A."]), "ro/train/0000.parquet": b"x" * 99})
    data_sets.add("datasets/lab/raw", {"train.csv": b"text"})
    with pytest.raises(TokenloupeError, match=re.escape(message)):
        fetch_data_set(name, Access(), **options)


def test_the_config_that_the_card_marks_is_the_default(data_sets):
    files = {f"{name}/train/0000.parquet": shard(text=[f"In {name}."]) for name in ("default", "gaz", "kab")}
    card = {"configs": [{"config_name": "gaz", "default": False}, {"config_name": "kab", "default": True}]}
    data_sets.add("datasets/lab/web", files).card = card
    assert parquet.read_table(fetch_data_set("lab/web", Access()))["text"].to_pylist() == ["In kab."]
    assert parquet.read_table(fetch_data_set("lab/web", Access(), config="gaz"))["text"].to_pylist() == ["In gaz."]
