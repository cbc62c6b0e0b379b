import json

import pytest

from tokenloupe import TokenloupeError, load_tokenizer
from tokenloupe.errors import HubError
from tokenloupe.hub.repository import Access
from tokenloupe.tokenizer.catalog import Catalog
from tokenloupe.tokenizer.loading import from_typed_id

from ..standin_hub import HOST_TOKEN
from ..support import real
from .gguf_files import as_gguf, small_gguf
from .tokenizer_inputs import BYTES_JSON, TINY_REPOSITORY


def test_a_repository_with_several_tokenizers_offers_the_choice(hub):
    hub.add("some/repo", {"size-16384.json": BYTES_JSON, "size-8192.json": BYTES_JSON, "size-8192-stats.json": b"{}"})
    with pytest.raises(TokenloupeError, match=r"several.*size-16384\.json.*size-8192\.json") as raised:
        load_tokenizer("some/repo")
    assert "stats" not in str(raised.value)


def test_a_repository_loads_from_whichever_files_it_has(hub):
    files = {
        "vocab.txt": b"[UNK]\nred\n##s\n",
        "config.json": b"{}",
        "tokenizer_config.json": b'{"do_lower_case": false}',
    }
    repo = hub.add("some/repo", files)
    assert load_tokenizer("some/repo").encode("reds Red") == [1, 2, 0]
    assert load_tokenizer("some/repo#uncased").encode("Red") == [1]
    repo.files["spiece.model"] = b""
    with pytest.raises(TokenloupeError, match=r"several.*vocab\.txt, spiece\.model"):
        load_tokenizer("some/repo")


@pytest.mark.parametrize(
    ("spec", "name"),
    [
        ("some/repo:Q4_K_M", "m-Q4_K_M.gguf"),
        ("hf.co/some/repo:q4_k", "m.Q4_K.gguf"),
        ("some/repo:F16", "big/m-f16-00001-of-00002.gguf"),
        ("huggingface.co/some/repo?show_file_info=m-BF16.gguf", "m-BF16.gguf"),
    ],
)
def test_a_gguf_is_named_as_the_hub_and_llama_cpp_name_it(hub, tmp_path, spec, name):
    names = ["m-Q4_K_M.gguf", "m.Q4_K.gguf", "m-BF16.gguf", "mmproj-F16.gguf"]
    names += ["big/m-f16-00001-of-00002.gguf", "big/m-f16-00002-of-00002.gguf"]
    hub.add("some/repo", dict.fromkeys(names, small_gguf(tmp_path).read_bytes()))
    assert load_tokenizer(spec).origin.place == f"some/repo:{name}"


def test_revision_and_path_are_honoured(hub):
    repo = hub.add("some/repo", {"inner/tokenizer.json": BYTES_JSON})
    assert load_tokenizer(f"some/repo@{repo.commit}:inner").origin.place == "some/repo:inner/tokenizer.json"
    with pytest.raises(HubError, match="no revision v9"):
        load_tokenizer("some/repo@v9")


def test_a_gated_baseline_falls_back_to_its_mirror_and_says_so(hub, cli):
    hub.add("meta-llama/Llama-3.2-1B-Instruct", TINY_REPOSITORY, "gated")
    hub.add("unsloth/Llama-3.2-1B-Instruct", TINY_REPOSITORY)
    cli("split", "-t", "llama-3.2", "x")
    assert "open mirror unsloth/Llama-3.2-1B-Instruct, because meta-llama/Llama-3.2-1B-Instruct is gated" in cli.err


def test_offline_an_earlier_download_serves_and_says_so(hub):
    hub.add("some/repo", TINY_REPOSITORY)
    first = load_tokenizer("some/repo")
    hub.stop()
    again = load_tokenizer("some/repo")
    assert again.origin.revision == first.origin.revision
    assert "earlier download" in again.origin.note
    with pytest.raises(HubError, match="offline"):
        load_tokenizer("other/repo")


@pytest.mark.parametrize("name", ["tokenizer.json", "inner/tokenizer.json"])
def test_a_second_load_asks_the_hub_once(hub, name):
    hub.add("some/repo", {name: BYTES_JSON})
    spec = "some/repo" if name == "tokenizer.json" else f"some/repo:{name}"
    load_tokenizer(spec)
    hub.requests.clear()
    load_tokenizer(spec)
    assert len(hub.requests) == 1


def test_no_code_is_fetched(hub):
    config = json.dumps({"auto_map": {"AutoTokenizer": ["custom.Custom", None]}}).encode()
    hub.add("some/repo", TINY_REPOSITORY | {"tokenizer_config.json": config, "custom.py": b"raise SystemExit"})
    assert load_tokenizer("some/repo").encode("a") == [97]
    assert not any(path.endswith(".py") for _, path, _ in hub.requests)


def test_a_visitor_gets_neither_the_hosts_token_nor_its_cache(hub, monkeypatch, tmp_path):
    monkeypatch.setenv("HF_TOKEN", HOST_TOKEN)
    hub.add("host/secret", TINY_REPOSITORY, "private")
    hub.add("some/repo", TINY_REPOSITORY)
    assert load_tokenizer("host/secret").encode("a") == [97]
    hub.requests.clear()
    anonymous = Access(tmp_path / "visitors")
    from_typed_id("some/repo", Catalog(), anonymous)
    with pytest.raises(HubError, match="not found"):
        from_typed_id("host/secret", Catalog(), anonymous)
    assert {token for _, _, token in hub.requests} == {None}
    hub.stop()
    with pytest.raises(HubError, match="offline"):
        from_typed_id("host/secret", Catalog(), anonymous)


def test_a_visitor_cannot_name_a_file_on_the_server(hub, write, tmp_path, monkeypatch):
    path = write("local/model/tokenizer.json", BYTES_JSON)
    monkeypatch.chdir(tmp_path)
    for spec in (str(path), str(path.parent), "local/model", "./local/model", f"a/b:{path}", "a/b:../../x"):
        with pytest.raises(HubError):
            from_typed_id(spec, Catalog(), Access(tmp_path / "visitors"))


class HugeFile:
    """The bytes of a huge file, of which only the start exists."""

    def __init__(self, start, size):
        self.start = start
        self.size = size

    def __len__(self):
        return self.size

    def __getitem__(self, span):
        length = span.stop - (span.start or 0)
        assert length < 20_000_000
        return self.start[span].ljust(length, b"\0")


@pytest.fixture(scope="module")
def gpt2_gguf(tmp_path_factory):
    """Made from the real Hub's file, before the stand-in takes its place."""
    path = tmp_path_factory.mktemp("gguf") / "gpt2.gguf"
    return as_gguf(path, real("gpt2").read().json, "gpt-2").read_bytes()


def test_a_huge_model_costs_only_its_metadata(gpt2_gguf, hub):
    model = HugeFile(gpt2_gguf, 5 * 10**9)
    hub.add("some/model-GGUF", {"model-Q4.gguf": model, "mmproj.gguf": b"GGUF", "config.json": b"{}"})
    assert load_tokenizer("some/model-GGUF").encode("Hello world") == [15496, 995]
    assert len(gpt2_gguf) * 0.9 < hub.bytes_sent < len(gpt2_gguf) + 1_100_000
    hub.bytes_sent = 0
    load_tokenizer("some/model-GGUF:model-Q4.gguf")
    assert hub.bytes_sent == 0
