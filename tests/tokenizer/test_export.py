"""A written folder gives the same ids, and replacing one loses nothing of the user's."""

import json
import subprocess
import sys

import pytest
import tokenizers

from tokenloupe import load_tokenizer
from tokenloupe.tokenizer.export import auto_tokenizer_ids

from ..making.sample_corpora import bundled_text
from ..support import bundled_sample, data, real, zipped
from .tokenizer_inputs import AWKWARD, ids


def assert_converts_faithfully(cli, original, spec, folder):
    cli("convert", spec, "--out", folder)
    texts = [*bundled_sample(), *AWKWARD, "row  7"]
    assert auto_tokenizer_ids(folder, texts) == ids(original, texts)
    converted = load_tokenizer(folder)
    assert converted.special_tokens == original.special_tokens
    assert converted.read().config.get("chat_template") == original.read().config.get("chat_template")


@pytest.mark.parametrize("name", ["gpt2", "smollm2"])
def test_a_repository_converts_to_a_folder_that_autotokenizer_reads_alike(cli, tmp_path, name):
    assert_converts_faithfully(cli, real(name), name, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["phi-3", "bert-bge", "falcon"])
def test_a_published_gguf_converts_to_a_folder_that_autotokenizer_reads_alike(cli, tmp_path, name):
    path = data(f"gguf/ggml-vocab-{name}.gguf")
    assert_converts_faithfully(cli, load_tokenizer(path), path, tmp_path)


def test_convert_replaces_a_tokenizer_only_when_asked(cli, tmp_path):
    cli("convert", "bytes", "--out", tmp_path)
    assert "already holds" in cli.error("convert", "gpt2", "--out", tmp_path)
    assert load_tokenizer(tmp_path).vocab_size == 256


@pytest.mark.slow
@pytest.mark.parametrize("name", ["gpt2", "smollm2", "mbert", "xlm-roberta-base"])
def test_an_export_has_the_special_tokens_and_inputs_that_transformers_gives_the_original(tmp_path, name):
    from transformers import AutoTokenizer

    repo, _, _ = real(name).origin.place.partition(":")
    original = AutoTokenizer.from_pretrained(repo)
    real(name).save(tmp_path)
    config = json.loads((tmp_path / "tokenizer_config.json").read_bytes())
    roles = json.loads((tmp_path / "special_tokens_map.json").read_bytes())
    assert roles == original.special_tokens_map
    assert set(original.all_special_tokens) == {*roles.values(), *config.get("additional_special_tokens", [])}
    assert config["model_input_names"] == original.model_input_names


def test_a_models_own_roles_are_kept(write, tmp_path):
    from transformers import AutoTokenizer

    backend = tokenizers.Tokenizer.from_str(load_tokenizer("bytes").read().json)
    backend.add_special_tokens(["<image>", "<kab>"])
    write("in/tokenizer.json", backend.to_str())
    config = {"image_token": "<image>", "video_token": "<absent>", "extra_special_tokens": ["<kab>"]}
    write("in/tokenizer_config.json", json.dumps(config))
    load_tokenizer(tmp_path / "in").save(tmp_path / "out")
    auto = AutoTokenizer.from_pretrained(tmp_path / "out")
    assert (auto.image_token, len(auto)) == ("<image>", 258)
    assert "<kab>" in auto.all_special_tokens


def test_stored_dropout_truncation_and_padding_are_switched_off(write, tmp_path):
    backend = tokenizers.Tokenizer(tokenizers.models.BPE({"a": 0, "aa": 1}, [("a", "a")], dropout=0.5))
    backend.enable_truncation(20)
    backend.enable_padding(length=99)
    load_tokenizer(write("in.json", backend.to_str())).save(tmp_path / "out")
    exported = tokenizers.Tokenizer.from_file(str(tmp_path / "out" / "tokenizer.json"))
    assert exported.encode("a" * 100).ids == [1] * 50


MINE = {"README.md": b"My own card", "chat_template.jinja": b"My own template"}


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def commands(write, tmp_path):
    """Each writes to out/300, and `train` to out/600 too."""
    corpus = [write("kab.txt", bundled_text("kab_Latn")), "--holdout", 0]
    out = tmp_path / "out"
    return {
        "train": ["train", *corpus, "--vocab-size", "300, 600", "--baseline", "bytes", "--out", out],
        "extend": ["extend", "bytes", *corpus, "--add", 300, "--out", out / "300"],
        "convert": ["convert", "bytes", "--overwrite", "--out", out / "300"],
    }


@pytest.mark.slow
@pytest.mark.parametrize("name", ["train", "extend"])
def test_a_users_files_are_kept_and_the_new_ones_do_not_depend_on_them(cli, commands, write, tmp_path, name):
    folder = tmp_path / "out" / "300"
    cli(*commands[name])
    in_an_empty_folder = contents(folder)
    folder.rename(tmp_path / "first")
    for file, content in (MINE | {"notes.txt": b"Mine too"}).items():
        write(f"out/300/{file}", content)

    cli(*commands[name])
    assert f"{folder / 'replaced'}: README.md, chat_template.jinja." in cli.err
    copies = {f"replaced/{file}": content for file, content in MINE.items()}
    assert contents(folder) == in_an_empty_folder | copies | {"notes.txt": b"Mine too"}


def test_converting_keeps_a_users_card_in_place_and_a_copy_of_their_template(cli, commands, write, tmp_path):
    for file, content in MINE.items():
        write(f"out/300/{file}", content)
    cli(*commands["convert"])
    assert "replaced: chat_template.jinja." in cli.err
    found = contents(tmp_path / "out" / "300")
    assert (found["README.md"], found["replaced/chat_template.jinja"]) == tuple(MINE.values())


def test_our_old_files_go_and_a_copy_is_kept_only_of_the_edited(cli, commands, write, tmp_path):
    folder = tmp_path / "out" / "300"
    cli(*commands["train"])
    cli(*commands["extend"])
    assert "A copy" not in cli.err
    assert not (folder / "recipe.yaml").exists()

    write("out/300/README.md", "Edited")
    load_tokenizer("bytes").save(folder)
    tokenizer_files = {"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json"}
    assert set(contents(folder)) == tokenizer_files | {"replaced/README.md"}


def test_a_users_own_zip_proves_nothing(cli, commands, write, tmp_path):
    write("out/300/README.md", MINE["README.md"])
    write("out/300/tokenizer.zip", zipped(MINE))
    cli(*commands["extend"])
    assert "replaced: README.md, tokenizer.zip." in cli.err


FULL_DISK = "resource.setrlimit(resource.RLIMIT_FSIZE, ({0}, {0}))"
KILL = "zipfile.ZipFile.writestr = lambda *_: os.kill(os.getpid(), 9)"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="It has no limit on a file's size.")
@pytest.mark.parametrize(
    ("name", "failure", "said"),
    [
        ("convert", FULL_DISK.format(1000), "300/tokenizer.json cannot be written: File too large"),
        ("train", FULL_DISK.format(9000), "600/tokenizer.json cannot be written: File too large"),
        ("extend", KILL, ""),
    ],
    ids=["a full disk", "a full disk at a sweep's second size", "a kill"],
)
def test_a_failure_leaves_the_old_folder(cli, commands, write, tmp_path, name, failure, said):
    old = [write("old.txt", "the old text\n" * 9), "--vocab-size", 300, "--holdout", 0, "--baseline", "bytes"]
    cli("train", *old, "--out", tmp_path / "out")
    before = contents(tmp_path / "out")
    program = f"import os, resource, sys, zipfile, tokenloupe.cli.main as cli; {failure}; "
    program += "sys.exit(cli.main(sys.argv[1:]))"
    arguments = map(str, commands[name])
    ended = subprocess.run([sys.executable, "-B", "-c", program, *arguments], capture_output=True, text=True)
    assert ended.returncode != 0
    assert said in ended.stderr
    visible = {file: content for file, content in contents(tmp_path / "out").items() if not file.startswith(".")}
    assert visible == before


@pytest.mark.parametrize("command", [["convert", "absent.json"], ["extend", "bytes", "absent.txt", "--add", 1]])
def test_the_output_is_checked_before_any_input_is_read(cli, write, command):
    assert "cannot be written" in cli.error(*command, "--out", write("file", "") / "out")
