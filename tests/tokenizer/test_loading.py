"""Loading from a path, from the Hub, from an object, and from a vocabulary in code."""

import json
import shutil

import pytest
import tokenizers
from tokenizers import Tokenizer

from tokenloupe import TokenloupeError, build_tokenizer, compare, load_corpus, load_tokenizer, split, train
from tokenloupe.errors import HubError, LimitError, TokenizerError
from tokenloupe.hub.repository import Access
from tokenloupe.tokenizer.catalog import Catalog
from tokenloupe.tokenizer.loading import from_path, from_typed_id

from ..standin_hub import HOST_TOKEN
from ..support import real, zipped
from .gguf_files import as_gguf, small_gguf
from .tokenizer_inputs import BYTES_JSON, TINY_REPOSITORY


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """Two different tokenizers, both called my-default-300."""
    home = tmp_path_factory.mktemp("home") / "amina_secret"
    home.mkdir()
    results = []
    for code in ("kab_Latn", "deu_Latn"):
        corpus = home / f"{code}.txt"
        corpus.write_text("\n".join(load_corpus().units(code)), encoding="utf-8")
        results += train(corpus, home / code, vocab_size=300).results
    return results


def test_two_tokenizers_of_one_name_get_a_row_each(made):
    first, second = (result.tokenizer for result in made)
    comparison = compare([first, second, first], languages=["fra"], baseline=second)
    assert list(comparison.labels.values()) == ["my-default-300", "my-default-300 (2)"]
    assert comparison.baseline == "my-default-300 (2)"
    for row, result in zip(comparison.rows, made, strict=True):
        stock = Tokenizer.from_file(str(result.folder / "tokenizer.json"))
        assert row.tokens == sum(len(stock.encode(unit).ids) for unit in load_corpus().units("fra_Latn"))


def test_every_command_tells_them_apart(made, cli, write):
    both = ["-t", made[0].folder, "-t", made[1].folder]
    names = ["my-default-300", "my-default-300 (2)"]
    assert [result["tokenizer"] for result in cli.json("split", *both, "Azul")["results"]] == names
    assert f"{made[1].folder} is shown as my-default-300 (2)" in cli.err
    assert " of my-default-300 (2).\n" in cli("inspect", made[0].folder, "--overlap", made[1].folder)
    assert cli.json("words", *both, write("fra.txt", "Bonjour tout le monde."))["tokenizers"] == names
    for command in (
        ["compare", "--languages", "fra"],
        ["alphabet", "--letters", "a b"],
        ["morphemes", write("gold.txt", "yewwi|t\nyenna|yas\n")],
    ):
        assert [row["tokenizer"] for row in cli.json(*command, *both)["rows"]] == names


@pytest.mark.slow
def test_nothing_written_names_a_folder(made, cli, tmp_path):
    home = made[0].folder.parents[1]
    first, second = (result.folder for result in made)
    both = ["-t", first, "-t", second / "tokenizer.json"]
    corpus = home / "kab_Latn.txt"
    gold = home / "gold.txt"
    gold.write_text("yewwi|t\nyenna|yas\n")
    recipe = shutil.copy(first / "recipe.yaml", home / "mine.yaml")
    cli("card", first, "--baseline", second, "--corpus", corpus, "--out", tmp_path / "kit")
    cli("report", *both, "--corpus", home / "kab_Latn.txt", "--file", corpus, "--out", tmp_path / "report.html")
    for form in ("csv", "json", "markdown", "latex"):
        table = cli("compare", *both, "--corpus", corpus, "--format", form, "--chart", tmp_path / "chart.svg")
        (tmp_path / f"table.{form}").write_text(table, encoding="utf-8")
    cli("morphemes", *both, gold, "--csv", tmp_path / "words.csv")
    cli("convert", first, "--out", tmp_path / "converted")
    sources = ["--recipe", recipe, "--gold", gold, "--baseline", first, "--test", home / "deu_Latn.txt"]
    cli("train", corpus, *sources, "--out", tmp_path / "trained")
    cli("extend", second, corpus, "--add", 10, "--out", tmp_path / "extended")
    cli("prune", first, corpus, "--keep", 280, "--out", tmp_path / "pruned")

    written = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(written) > 30
    assert [path for path in written if b"amina" in path.read_bytes()] == []
    assert "my-default-300 (2)" in (tmp_path / "kit" / "model-card-section.md").read_text(encoding="utf-8")


def test_a_name_is_its_own_and_never_that_of_a_folder_above(made, tmp_path, monkeypatch):
    folder = tmp_path / "amina" / "tuareg"
    load_tokenizer(made[0].folder).save(folder)
    assert load_tokenizer(folder).name == "tuareg"
    assert load_tokenizer(folder / "tokenizer.json").name == "tokenizer.json"
    monkeypatch.chdir(folder)
    assert load_tokenizer(".").name == "tuareg"
    monkeypatch.setenv("HOME", str(folder))
    assert load_tokenizer(".").name == "tokenizer"


def test_a_tokenizer_of_transformers_is_named_without_its_folder(made):
    from transformers import AutoTokenizer

    assert load_tokenizer(AutoTokenizer.from_pretrained(made[0].folder)).name == "my-default-300"


def test_a_zip_opens_under_its_name_however_it_was_packed(made, write):
    result = made[0]
    files = {path.name: path.read_bytes() for path in result.folder.iterdir()}
    by_macos = {f"mine/{name}": data for name, data in files.items()} | {"__MACOSX/mine/._tokenizer.json": b"\0"}
    for path, name in [
        (result.folder / "tokenizer.zip", "my-default-300"),
        (write("kabyle.zip", files["tokenizer.zip"]), "kabyle"),
        (write("mine.zip", zipped(by_macos)), "mine"),
    ]:
        tokenizer = load_tokenizer(str(path))
        assert (tokenizer.name, tokenizer.fingerprint) == (name, result.tokenizer.fingerprint)
        assert tokenizer.special_tokens == result.tokenizer.special_tokens


def test_a_bad_zip_is_refused_with_its_cause(made, write):
    whole = (made[0].folder / "tokenizer.zip").read_bytes()
    with pytest.raises(TokenizerError, match=r"cut\.zip is a damaged zip"):
        load_tokenizer(write("cut.zip", whole[:999]))
    with pytest.raises(TokenizerError, match=r"texts\.zip holds no tokenizer"):
        load_tokenizer(write("texts.zip", zipped({"kab.txt": "Azul"})))
    with pytest.raises(LimitError):
        from_path(write("large.zip", zipped({"tokenizer.json": " " * 3_000_000})), "large", max_mb=1)


@pytest.mark.parametrize("spec", ["out/8000", "gone/8000/", "gone/run/8000", "gone\\8000", "gone.zip"])
def test_a_missing_folder_is_not_blamed_on_the_hub(spec, cli, hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    assert f"There is no file or folder {spec.rstrip('/')}." in cli.error("split", "-t", spec, "a")


def test_nor_is_it_when_the_hub_refuses_that_name(cli, hub, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "out").mkdir()
    hub.add("out/8000", behaviour=403)
    assert cli.error("split", "-t", "out/8000", "a").startswith("tokenloupe: There is no file or folder out/8000.")


def test_what_could_be_either_is_said_to_be_neither(cli, hub):
    message = cli.error("split", "-t", "gone/8000", "a")
    assert "not found on the Hub" in message
    assert "no file or folder" in message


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


def test_a_tokenizers_tokenizer_is_copied_and_left_as_it_was():
    given = tokenizers.Tokenizer.from_str(BYTES_JSON.decode())
    given.enable_truncation(2)
    tokenizer = load_tokenizer(given)
    given.add_tokens(["abc"])
    assert tokenizer.encode("abc") == [97, 98, 99]
    assert load_tokenizer(given).encode("abc") == [256]
    assert given.truncation["max_length"] == 2


def test_a_transformers_tokenizer_brings_its_changes_roles_and_template():
    from transformers import AutoTokenizer

    real("smollm2")
    given = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    given.add_tokens(["taqbaylit"])
    tokenizer = load_tokenizer(given)
    text = "In  2026, taqbaylit<|im_end|>"
    assert tokenizer.encode(text) == given.encode(text, add_special_tokens=False)
    assert tokenizer.special_tokens["eos"] == given.eos_token_id
    assert tokenizer.read().config["chat_template"] == given.chat_template
    assert tokenizer.name == "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_what_cannot_be_copied_is_refused():
    from transformers import ByT5Tokenizer

    with pytest.raises(TokenloupeError, match="ByT5Tokenizer holds no tokenizer file"):
        load_tokenizer(ByT5Tokenizer())
    with pytest.raises(TokenloupeError, match="not a dict"):
        load_tokenizer({})


def test_a_tokenizer_given_in_code():
    vocabulary = {"h": 0, "i": 1, "hi": 2, " ": 3, "<unk>": 4, "<s>": 5, "</s>": 6, "é": 7}
    roles = {"bos": "<s>", "eos": "</s>", "unk": "<unk>"}
    tokenizer = build_tokenizer(vocabulary, [("h", "i")], roles, normalizer=["NFC", "lowercase"])
    assert split(tokenizer, "Hi E\u0301?</s>", bos_eos=True).ids == (5, 2, 3, 7, 4, 6, 6)
    assert tokenizer.decode([2, 3, 2]) == "hi hi"
    assert tokenizer.vocab_size == 8
    assert tokenizer.special_tokens == {"bos": 5, "eos": 6, "unk": 4}


@pytest.mark.parametrize(("switch", "space", "expected"), [("byte_level", "Ġ", [0, 2]), ("sentencepiece", "▁", [2, 2])])
def test_the_switches_of_a_tokenizer_given_in_code(switch, space, expected):
    tokenizer = build_tokenizer({"a": 0, space: 1, f"{space}a": 2}, [(space, "a")], **{switch: True})
    assert tokenizer.encode("a a") == expected
    assert tokenizer.decode(expected) == "a a"


def test_a_merge_of_absent_tokens_is_refused_by_name():
    with pytest.raises(TokenloupeError, match="needs the token “hel”"):
        build_tokenizer({"hello": 0}, [("hel", "lo")])
