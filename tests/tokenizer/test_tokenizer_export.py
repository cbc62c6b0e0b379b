import json

import pytest
import tokenizers

from tokenloupe import load_tokenizer
from tokenloupe.tokenizer.export import auto_tokenizer_ids

from ..support import bundled_sample, data, real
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


@pytest.mark.parametrize("name", ["phi-3", "bert-bge", "falcon"])
def test_a_published_gguf_converts_to_a_folder_that_autotokenizer_reads_alike(cli, tmp_path, name):
    path = data(f"gguf/ggml-vocab-{name}.gguf")
    assert_converts_faithfully(cli, load_tokenizer(path), path, tmp_path)


def test_convert_replaces_a_tokenizer_only_when_asked(cli, tmp_path):
    cli("convert", "bytes", "--out", tmp_path)
    assert "already holds" in cli.error("convert", "gpt2", "--out", tmp_path)
    assert load_tokenizer(tmp_path).vocab_size == 256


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
