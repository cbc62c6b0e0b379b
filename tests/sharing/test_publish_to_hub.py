import hashlib
import json
import tracemalloc
from dataclasses import replace
from xml.etree import ElementTree

import huggingface_hub.constants
import pytest

from tokenloupe import build_tokenizer, compare, load_corpus, load_tokenizer, split
from tokenloupe.comparing.views import as_json
from tokenloupe.errors import OptionError
from tokenloupe.hub.upload import Upload
from tokenloupe.sharing.card_kit import SECTION, USUAL_MEASURE, card_kit, make_badge
from tokenloupe.tokenizer.training_record import SKETCH_KEY

from ..standin_hub import HOST_TOKEN, USER_TOKEN


@pytest.fixture
def folder(cli, hub, monkeypatch, write):
    """A tokenizer's folder with a corpus lying in it, and its owner signed in."""
    monkeypatch.setenv("HF_TOKEN", USER_TOKEN)
    folder = write("out/my-corpus.txt", "private").parent
    cli("convert", "bytes", "--out", folder)
    write("out/README.md", "# Mine")
    return folder


def test_publishing_is_private_and_never_overwrites_unasked(cli, hub, folder):
    assert USER_TOKEN not in cli("publish", folder, "user/mine") + cli.err
    repo = hub.repos["user/mine"]
    assert repo.behaviour == "private"
    assert set(repo.files) == {"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "README.md"}
    assert cli.json("split", "-t", "user/mine", "a")["results"][0]["ids"] == [97]

    (folder / "README.md").write_text("# Changed")
    assert "already has README.md" in cli.error("publish", folder, "user/mine")
    assert repo.files["README.md"] == b"# Mine"
    cli("publish", folder, "user/mine", "--overwrite")
    assert repo.files["README.md"] == b"# Changed"


def test_nothing_becomes_public_unasked(cli, hub, folder):
    hub.add("user/open")
    assert "is public" in cli.error("publish", folder, "user/open")
    assert hub.repos["user/open"].files == {}
    cli("publish", folder, "user/new", "--public")
    assert hub.repos["user/new"].behaviour == "open"
    assert "may not write there" in cli.error("publish", folder, "other/theirs")


def test_a_private_repository_is_not_reported_as_published_in_public(cli, hub, folder):
    repo = hub.add("user/mine", {"README.md": b"# Old"}, "private")
    message = cli.error("publish", folder, "user/mine", "--public", "--overwrite")
    assert f"is private, so nothing was sent. Make it public at {hub.url}/user/mine/settings" in message
    assert (repo.behaviour, repo.files) == ("private", {"README.md": b"# Old"})


def test_a_model_is_sent_with_its_tokenizer_and_its_weights_are_streamed(cli, hub, folder, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", True)  # The stand-in speaks only Git LFS.
    cli("publish", folder, "user/tokenizer")
    small = {"config.json", "generation_config.json", "model.safetensors.index.json", "id_map.json"}
    for name in [*small, "corpus.json", "corpus.jsonl"]:
        (folder / name).write_text("{}")
    weights = b"\1" * 20_000_000
    (folder / "model-1-of-2.safetensors").write_bytes(weights)
    (folder / "model-2-of-2.safetensors").write_bytes(b"\2")

    tracemalloc.start()
    try:
        cli("publish", folder, "user/model")
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < len(weights) / 4
    sent = hub.repos["user/model"].files
    added = sent.keys() - hub.repos["user/tokenizer"].files.keys()
    assert added == small | {"model-1-of-2.safetensors", "model-2-of-2.safetensors"}
    assert sent["model-1-of-2.safetensors"].decode() == f"sha256:{hashlib.sha256(weights).hexdigest()}"


def test_private_files_from_beside_a_local_base_are_neither_sent_nor_named(cli, hub, folder, write):
    parts = ["1_Pooling/config.json", "sentence_bert_config.json", "LICENSE"]
    carried = dict.fromkeys([*parts, "2024_interviews/amina.txt", "wandb_config.json"], "")
    for name in carried:
        write(f"out/{name}", "{}")
    write("out/inputs.json", json.dumps({"base": {"carried": carried}}))
    write("out/stats.json", json.dumps({"corpus": [], "held_out": None, "checks": [], "model_files": carried}))
    cli("publish", folder, "user/model")
    sent = hub.repos["user/model"].files
    assert sent.keys() & carried.keys() == set(parts)
    assert list(json.loads(sent["inputs.json"])["base"]["carried"]) == parts
    assert list(json.loads(sent["stats.json"])["model_files"]) == parts


def test_shards_are_not_sent_where_an_older_file_would_hide_them(cli, hub, folder, monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_DISABLE_XET", True)
    (folder / "model.safetensors").write_bytes(b"\1")
    cli("publish", folder, "user/model")
    (folder / "model.safetensors").rename(folder / "model-1-of-1.safetensors")
    (folder / "model.safetensors.index.json").write_text("{}")
    assert "would be loaded in place" in cli.error("publish", folder, "user/model", "--overwrite")
    assert "model.safetensors.index.json" not in hub.repos["user/model"].files


def test_without_a_users_token_the_machines_own_is_not_used(hub, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", HOST_TOKEN)
    with pytest.raises(OptionError, match="Sign in"):
        Upload("user/mine", "").check(set())
    assert hub.requests == []


@pytest.mark.parametrize(
    "path", ["/home/amina_k/field work/" + "a-long-folder/" * 9 + "kab", r"C:\Users\amina_k\kab", "~/amina_k/kab"]
)
def test_an_earlier_folder_is_sent_without_its_sketch_and_paths_and_stays_as_it_was(cli, hub, folder, write, path):
    base = replace(load_tokenizer("bytes"), name=path, label=path)
    comparison = compare([base], languages=["kab"])
    badge = make_badge("http://127.0.0.1:7860/", ["bytes"], load_corpus(), comparison, USUAL_MEASURE, "a")
    kit = card_kit([base], comparison, USUAL_MEASURE, [split(base, "a")], {path: "#000"}, badge)
    for name, text in kit.items():
        write(f"out/{name}", text)
    write("out/README.md", f"See /usr/share/doc and owner/name.\n\n{kit[SECTION]}")
    write("out/stats.json", json.dumps({"base": path, "held_out": as_json(comparison), "baseline": "owner/name"}))
    write("out/tokenizer_config.json", json.dumps({SKETCH_KEY: "1 1 ab cd", "model_max_length": 9}))
    write("out/config.json", json.dumps({"_name_or_path": path, "vocab_size": 256}))
    before = {file: file.read_bytes() for file in folder.iterdir()}

    cli("publish", folder, "user/mine")
    sent = {name: data.decode() for name, data in hub.repos["user/mine"].files.items()}
    assert [name for name, text in sent.items() if "amina" in text or "long-folder" in text] == []
    assert json.loads(sent["tokenizer_config.json"]) == {"model_max_length": 9}
    stats = json.loads(sent["stats.json"])
    assert (stats["base"], stats["baseline"]) == ("kab", "owner/name")
    assert sent["README.md"].startswith("See /usr/share/doc and owner/name.")
    assert "kab" in ElementTree.fromstring(sent["tokenloupe-chart-dark.svg"]).itertext()
    assert before == {file: file.read_bytes() for file in folder.iterdir()}


def test_an_earlier_folder_is_sent_without_the_lines_that_its_notes_quote(cli, hub, folder, write):
    note = "Left out of a.csv: 1 row above the table, from “Told by *Amina*”."
    check = {"name": "Round trip", "passed": True, "detail": "The first is “Amina said “no” twice”."}
    write("out/stats.json", json.dumps({"notes": [note], "checks": [check]}, ensure_ascii=False))
    write("out/README.md", "Left out of a.csv: 1 row above the table, from “Told by \\*Amina\\*”.\n")
    cli("publish", folder, "user/mine")
    sent = hub.repos["user/mine"].files
    assert [name for name, data in sent.items() if b"Amina" in data] == []
    assert json.loads(sent["stats.json"])["notes"] == ["Left out of a.csv: 1 row above the table, from “…”."]


def test_a_result_that_failed_a_check_is_not_published(cli, hub, folder, write):
    write("out/stats.json", json.dumps({"checks": [{"name": "Round trip", "passed": False, "detail": "It is lost."}]}))
    assert "failed the check “Round trip”" in cli.error("publish", folder, "user/mine")
    assert "user/mine" not in hub.repos


def test_the_longest_tokens_are_shown_and_a_dry_run_sends_nothing(cli, hub, folder):
    tokens = ["a", "Belkacem", "-" * 30, "Amina", "<|a long special token|>"]
    build_tokenizer({token: id_ for id_, token in enumerate(tokens)}, [], {"unk": tokens[-1]}).save(folder)
    assert cli.json("publish", folder, "user/mine", "--dry-run")["longest_tokens"] == ["Belkacem", "Amina", "a"]
    assert "user/mine" not in hub.repos
    cli("publish", folder, "user/mine")
    assert "Belkacem  Amina" in cli.err

    (folder / "new_tokens.json").write_text('[{"id": 3}]')
    assert cli.json("publish", folder, "user/mine", "--dry-run")["longest_tokens"] == ["Amina"]
