"""Tiny models, written by the safetensors library and read back by it."""

import json

import numpy as np
import pytest
import safetensors
import safetensors.numpy

from tokenloupe import extend, load_corpus, load_tokenizer, prune
from tokenloupe.errors import OptionError
from tokenloupe.making.checks import failures
from tokenloupe.making.weights.model import ModelPlan
from tokenloupe.sharing.publishing import tokenizer_files

from ..small_bases import base_files, small_base

TOKENS = 800
BOS = 798
EOS = 799
ORDINARY = 790
"""A token that pruning would drop."""
EMBEDDING = "model.embed_tokens.weight"
LAYER = "model.layers.0.mlp.up_proj.weight"
SHARDS = ("model-00001-of-00002.safetensors", "model-00002-of-00002.safetensors")


def numbers(*shape, dtype=np.float32):
    return np.random.default_rng(shape).standard_normal(shape).astype(dtype)


def as_bfloat16(values):
    """numpy has no such type, so `saved` takes 16-bit whole numbers for it."""
    return (values.view(np.uint32) >> 16).astype(np.uint16)


def saved(tensors):
    data = safetensors.numpy.save(tensors, {"format": "pt"})
    end = 8 + int.from_bytes(data[:8], "little")
    header = data[8:end].replace(b'"U16"', b'"BF16"')
    return len(header).to_bytes(8, "little") + header + data[end:]


def loaded(*paths):
    """As float32, which holds each of the narrower types exactly."""
    tensors = {}
    for path in paths:
        for name, tensor in safetensors.deserialize(path.read_bytes()):
            values = np.frombuffer(tensor["data"], {"F32": "<f4", "F16": "<f2", "BF16": "<u2"}[tensor["dtype"]])
            if tensor["dtype"] == "BF16":
                values = (values.astype(np.uint32) << 16).view(np.float32)
            tensors[name] = values.astype(np.float32).reshape(tensor["shape"])
    return tensors


def as_file(value):
    return json.dumps(value).encode()


def read(path):
    return json.loads(path.read_bytes())


def tied_model(rows=TOKENS, tensors=None, **config):
    config = {"model_type": "llama", "vocab_size": rows, "bos_token_id": BOS, "eos_token_id": EOS} | config
    tensors = {EMBEDDING: numbers(rows, 6), LAYER: numbers(9, 6)} | (tensors or {})
    return {"config.json": as_file(config), "model.safetensors": saved(tensors)}


def sharded_model():
    """Untied, with a bias, in three types, and padded to 832 rows."""
    first = {EMBEDDING: as_bfloat16(numbers(832, 6)), LAYER: numbers(9, 6)}
    second = {"lm_head.weight": numbers(832, 6, dtype=np.float16), "lm_head.bias": numbers(832)}
    second["final_logits_bias"] = numbers(1, 832)
    weight_map = dict.fromkeys(first, SHARDS[0]) | dict.fromkeys(second, SHARDS[1])
    config = {"model_type": "llama", "vocab_size": 832, "bos_token_id": BOS, "pad_token_id": 801, "sep_token_id": -1}
    config["vision_config"] = {"image_token_index": EOS, "hidden_size": EOS}
    generation = {"eos_token_id": [EOS, ORDINARY], "bad_words_ids": [[ORDINARY, BOS]], "max_length": EOS}
    generation["forced_decoder_ids"] = [[BOS, BOS], [2, None]]
    return {
        SHARDS[0]: saved(first),
        SHARDS[1]: saved(second),
        "model.safetensors.index.json": as_file({"metadata": {"total_size": 1}, "weight_map": weight_map}),
        "config.json": as_file(config),
        "generation_config.json": as_file(generation),
    }


def test_kept_rows_are_copied_new_ones_start_from_their_pieces_and_every_id_follows(write, kabyle, tmp_path):
    out = tmp_path / "out"
    result = extend(small_base(write, "byte-level", sharded_model()), kabyle, out, add=30, keep=330, model=True)
    assert not failures(result.checks)
    old = loaded(*(tmp_path / "base" / name for name in SHARDS))
    new = loaded(*(out / name for name in SHARDS))
    assert np.array_equal(new.pop(LAYER), old[LAYER])
    assert len(new) == 4
    for name, tensor in new.items():
        rows_before = old[name].reshape(832, -1)
        rows = tensor.reshape(331, -1)
        assert np.array_equal(rows[list(result.id_map.values())], rows_before[list(result.id_map)])
        assert np.array_equal(rows[330], rows_before[801])  # The config's pad id, which is no token's.
        for token in result.new_tokens:
            mean = rows_before[list(token.base_ids)].mean(axis=0)
            assert rows[token.id] == pytest.approx(mean, rel=2**-8)  # Half a step of bfloat16.

    bos, eos, ordinary = (result.id_map[id_] for id_ in (BOS, EOS, ORDINARY))
    config = read(out / "config.json")
    assert [config[key] for key in ("vocab_size", "bos_token_id", "pad_token_id", "sep_token_id")] == [
        331,
        bos,
        330,
        -1,
    ]
    assert config["vision_config"] == {"image_token_index": eos, "hidden_size": EOS}
    assert read(out / "generation_config.json") == {
        "eos_token_id": [eos, ordinary],
        "bad_words_ids": [[ordinary, bos]],
        "max_length": EOS,
        "forced_decoder_ids": [[BOS, bos], [2, None]],
    }
    size = 331 * (6 * 2 + 6 * 2 + 4 + 4) + 9 * 6 * 4
    assert read(out / "model.safetensors.index.json")["metadata"]["total_size"] == size
    assert result.stats["model"]["bytes"] == size
    assert "59.7% smaller" in " ".join(result.notes)


@pytest.mark.parametrize(("rows", "add", "new_rows"), [(832, 10, 832), (832, 50, 850), (799, 10, 810)])
def test_new_tokens_take_the_padding_first_and_a_token_with_no_row_gets_one(
    write, kabyle, tmp_path, rows, add, new_rows
):
    base = small_base(write, "byte-level", tied_model(rows))
    result = extend(base, kabyle, tmp_path / "out", add=add, model=True)
    old = loaded(tmp_path / "base" / "model.safetensors")[EMBEDDING]
    new = loaded(tmp_path / "out" / "model.safetensors")[EMBEDDING]
    assert len(new) == read(tmp_path / "out" / "config.json")["vocab_size"] == new_rows
    assert np.array_equal(new[:EOS], old[:EOS])
    assert new[EOS] == pytest.approx(old[EOS] if rows > EOS else old.mean(axis=0), abs=1e-6)
    assert new[TOKENS] == pytest.approx(old[list(result.new_tokens[0].base_ids)].mean(axis=0), abs=1e-6)


def test_a_tensor_that_has_the_vocabularys_size_by_chance_is_left_alone(write, english, tmp_path):
    alike = {LAYER: numbers(TOKENS, 6), "model.position_embeddings.weight": numbers(TOKENS, 6)}
    base = small_base(write, "byte-level", tied_model(tensors=alike, intermediate_size=TOKENS))
    prune(base, english, tmp_path / "out", keep=400, model=True)
    shapes = {name: len(tensor) for name, tensor in loaded(tmp_path / "out" / "model.safetensors").items()}
    assert shapes == dict.fromkeys(alike, TOKENS) | {EMBEDDING: 400}


def test_a_model_comes_from_the_hub_and_goes_with_its_tokenizer(hub, cli, english, tmp_path):
    files = base_files("byte-level") | sharded_model()
    hub.add("maker/model", {f"inner/{name}": content for name, content in files.items()})
    command = ["prune", "maker/model:inner", english, "--keep", 400, "--out", tmp_path / "out"]
    cli(*command, "--model")
    assert len(loaded(tmp_path / "out" / SHARDS[1])["lm_head.bias"]) == 401
    (tmp_path / "out" / "generation_config.json").write_text("{}")

    cli(*command)  # These weights would not fit another tokenizer.
    assert "replaced: generation_config.json." in cli.err
    assert [name for name in sharded_model() if (tmp_path / "out" / name).exists()] == []


def test_a_users_own_weights_are_kept_and_never_loaded_in_place_of_the_new(write, english, tmp_path):
    write("out/model.safetensors", "mine")
    prune(small_base(write, "byte-level", sharded_model()), english, tmp_path / "out", keep=400, model=True)
    assert not (tmp_path / "out" / "model.safetensors").exists()
    assert (tmp_path / "out" / "replaced" / "model.safetensors").read_text() == "mine"


BULK = {"model.layers.1.weight": numbers(1000, 250)}
ESCAPING_INDEX = as_file({"weight_map": {EMBEDDING: "../model.safetensors"}})


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (tied_model(tensors=BULK, model_type="home-made"), "no repository's code is run"),
        (tied_model(tensors=BULK | {"routing.table": numbers(TOKENS, 2)}), "routing.table"),
        (tied_model(tensors=BULK | {"lm_head.weight": numbers(6, TOKENS)}), "a column for each token"),
        (tied_model(tensors=BULK | {EMBEDDING: numbers(TOKENS, 6, dtype=np.int8)}), "quantised"),
        (tied_model(tensors=BULK, decoder_vocab_size=50), "second vocabulary"),
        (tied_model(tensors=BULK, vocab_size=900), "none of its tensors"),
        (tied_model(500, BULK), "another's model"),
        ({"config.json": tied_model()["config.json"], "pytorch_model.bin": bytes(10**6)}, "pickle"),
        ({"config.json": tied_model()["config.json"], "model.safetensors.index.json": ESCAPING_INDEX}, "beside it"),
        (tied_model() | {"model.safetensors": b"version https://git-lfs.github.com/spec/v1"}, "not a safetensors"),
        ({}, "no config.json"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_that_cannot_be_handled_is_refused_before_its_weights_are_fetched(hub, tmp_path, files, reason):
    hub.add("maker/model", base_files("byte-level") | files)
    with pytest.raises(OptionError, match=reason):
        prune(load_tokenizer("maker/model"), tmp_path / "absent.txt", tmp_path / "out", keep=400, model=True)
    assert hub.bytes_sent < 100_000
    assert not (tmp_path / "out").exists()


def test_a_pad_id_that_positions_are_counted_from_may_not_move(write, english, tmp_path):
    files = tied_model(model_type="roberta", pad_token_id=EOS)
    with pytest.raises(OptionError, match="counts positions from its pad token's id"):
        prune(small_base(write, "byte-level", files), english, tmp_path / "out", keep=400, model=True)
    assert not (tmp_path / "out").exists()


def test_weights_that_are_cut_short_are_refused(write, english, tmp_path):
    files = tied_model()
    files["model.safetensors"] = files["model.safetensors"][:-9]
    with pytest.raises(OptionError, match="cut short"):
        prune(small_base(write, "byte-level", files), english, tmp_path / "out", keep=400, model=True)


def test_a_users_config_that_makes_autotokenizer_replace_the_pipeline_is_caught(write, kabyle, tmp_path):
    write("out/config.json", as_file({"model_type": "qwen2"}))
    result = extend(small_base(write, "byte-level"), kabyle, tmp_path / "out", add=30)
    (failed,) = failures(result.checks)
    assert failed.name == "Reload with AutoTokenizer"
    readme = (tmp_path / "out" / "README.md").read_text(encoding="utf-8")
    loading = readme.split("```python\n")[1].split("```")[0].replace('"path/to/this/folder"', "folder")
    names = {"folder": tmp_path / "out"}
    exec(loading, names)
    text = "In 2026,\n\nrow  7"
    assert names["tokenizer"].encode(text, add_special_tokens=False) == result.tokenizer.encode(text)


def test_converting_beside_such_a_config_fails(cli, write, tmp_path):
    write("out/config.json", as_file({"model_type": "qwen2"}))
    small_base(write, "byte-level")
    message = cli.error("convert", tmp_path / "base", "--out", tmp_path / "out")
    assert "Load the folder with PreTrainedTokenizerFast" in message


def test_ids_and_sizes_are_followed_through_nested_configs_and_their_defaults(write, english, tmp_path):
    decoder = {"model_type": "llama", "vocab_size": TOKENS, "eos_token_id": EOS, "image_patch_id": BOS}
    speech = {"model_type": "wav2vec2", "vocab_size": 32, "pad_token_id": ORDINARY}  # Its letters are not our tokens.
    config = {"model_type": "speech-encoder-decoder", "encoder": speech, "decoder": decoder, "im_start_id": BOS}
    files = tied_model() | {"config.json": as_file(config), "processor_config.json": as_file({"image_token_id": EOS})}
    result = prune(small_base(write, "byte-level", files), english, tmp_path / "out", keep=400, model=True)
    assert result.passed
    config = read(result.folder / "config.json")
    assert config["decoder"] == decoder | {
        "vocab_size": 400,
        "eos_token_id": 399,
        "image_patch_id": 398,
        "bos_token_id": 1,
    }
    assert speech.items() <= config["encoder"].items()
    assert config["im_start_id"] == 398
    assert read(result.folder / "processor_config.json") == {"image_token_id": 399}


def test_a_mark_past_the_last_row_is_not_taken_by_a_new_token(write, kabyle, tmp_path):
    base = small_base(write, "byte-level", tied_model(image_token_id=TOKENS + 1))
    result = extend(base, kabyle, tmp_path / "out", add=10, model=True)
    assert read(result.folder / "config.json")["image_token_id"] == TOKENS + 11


@pytest.mark.parametrize(
    "setting", [{"vocabulary_map": {"<image>": 5}}, {"separator_id": 5}, {"extra": {"stop_tokens": [5]}}], ids=str
)
def test_a_setting_that_is_not_understood_stops_pruning_but_not_extending(write, kabyle, tmp_path, setting):
    base = small_base(write, "byte-level", tied_model(**setting, attn_layer_indices=[0], ignore_index=-100))
    with pytest.raises(OptionError, match=f"{next(iter(setting))}.* may hold token ids.*extended without --keep"):
        extend(base, write("empty.txt", ""), tmp_path / "out", add=10, keep=400, model=True)
    assert extend(base, kabyle, tmp_path / "out", add=10, model=True).passed


def modules(*kinds):
    listed = [{"path": "", "type": "sentence_transformers.models.Transformer"}]
    listed += [{"path": f"{place}_{kind.rpartition('.')[2]}", "type": kind} for place, kind in enumerate(kinds, 1)]
    return {"modules.json": as_file(listed)}


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        (tied_model(auto_map={"AutoModel": "mine.Model"}), "auto_map in its config.json"),
        (tied_model() | {"processor_config.json": as_file({"auto_map": {"AutoProcessor": "a.B"}})}, "auto_map"),
        (tied_model() | modules("custom_st.Pooler"), "custom_st.Pooler needs its repository's code"),
        (tied_model() | modules("sentence_transformers.models.WordWeights"), "1_WordWeights"),
        (tied_model() | {"adapter_config.json": b"{}"}, "adapter"),
        (tied_model(image_token_offset=700), "image_token_offset"),
        (tied_model(separator_id=TOKENS), "separator_id"),
        (tied_model(model_type="clip", text_config={"vocab_size": TOKENS}), "highest id"),
        (
            tied_model(
                tensors={"encoder.wte.weight": numbers(50, 6)}, encoder={"vocab_size": TOKENS}, x={"vocab_size": 50}
            ),
            "second vocabulary",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_model_that_would_not_behave_as_before_is_refused_by_name(write, tmp_path, files, reason):
    with pytest.raises(OptionError, match=reason):
        extend(small_base(write, "byte-level", files), write("empty.txt", ""), tmp_path / "out", add=10, model=True)


CARRIED = {
    **modules("sentence_transformers.models.Pooling", "sentence_transformers.models.Dense"),
    "1_Pooling/config.json": b"{}",
    "2_Dense/config.json": b"{}",
    "2_Dense/model.safetensors": b"dense",
    "LICENSE": b"Be kind.",
    "sentence_bert_config.json": b"{}",
    "images/plot.png": b"picture",
}
LEFT = [
    *["pytorch_model.bin", "tf_model.h5", "onnx/model.onnx", "onnx/config.json", "2_Dense/pytorch_model.bin"],
    *["vocab.txt", "spiece.model", "train.py", ".gitattributes", "checkpoint-5/optimizer.pt"],
]


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("place", ["hub", "disk"])
def test_all_but_weights_tokenizer_and_code_is_carried_over_published_and_cleared(hub, write, english, tmp_path, place):
    files = tied_model() | CARRIED | dict.fromkeys(LEFT, b"stale") | {"README.md": b"The base's card."}
    hub.add("maker/model", base_files("byte-level") | files)
    base = load_tokenizer("maker/model") if place == "hub" else small_base(write, "byte-level", files)
    corpus = write("base/mine.txt", english.read_bytes())
    out = tmp_path / "base" / "out"
    for keep in (500, 400):
        result = prune(base, corpus, out, keep=keep, model=True)
        written = files_in(out)
        assert (CARRIED | {"README.base.md": b"The base's card."}).items() <= written.items()
        assert set(result.stats["model_files"]) == {*CARRIED, *tied_model(), "README.base.md"}
    assert set(result.stats["model_files"]) - set(tokenizer_files(out)) == {"images/plot.png"}

    write("base/out/1_Pooling/config.json", "edited")
    prune(base, corpus, out, keep=400)
    assert {name for name in files_in(out) if "/" in name or name in CARRIED} == {"replaced/1_Pooling/config.json"}


def test_no_text_that_lies_in_the_bases_folder_goes_with_the_model(write, english, tmp_path):
    base = small_base(write, "byte-level", tied_model() | CARRIED)
    corpus = load_corpus(write("base/mine/eng_Latn.txt", english.read_bytes()))
    tests = {"news": write("base/news.txt", "The river rose in the night, and the bridge was closed.")}
    result = prune(base, corpus, tmp_path / "out", keep=400, model=True, test=tests)
    assert set(result.stats["model_files"]) == {*CARRIED, *tied_model()}


def test_a_result_with_carried_files_rebuilds(cli, write, english, tmp_path):
    corpus = write("base/eng_Latn.txt", english.read_bytes())
    prune(small_base(write, "byte-level", tied_model() | CARRIED), corpus, tmp_path / "out", keep=400, model=True)
    cli("rebuild", tmp_path / "out", "--from", tmp_path / "base", "--out", tmp_path / "new")
    assert files_in(tmp_path / "new") == files_in(tmp_path / "out")


@pytest.mark.parametrize(
    ("name", "damage", "check"),
    [
        ("config.json", {"vocab_size": TOKENS}, "Config"),
        ("config.json", {"eos_token_id": 7}, "Config"),
        ("generation_config.json", {"eos_token_id": EOS}, "Config"),
        ("preprocessor_config.json", {"sampling_rate": 8000}, "Processor"),
        (
            "preprocessor_config.json",
            {"processor_class": "WhisperProcessor", "feature_extractor_type": "No"},
            "Processor",
        ),
    ],
)
def test_the_checks_on_configs_can_fail(write, english, tmp_path, monkeypatch, name, damage, check):
    processor = {"processor_class": "Wav2Vec2Processor", "feature_extractor_type": "Wav2Vec2FeatureExtractor"}
    files = {"generation_config.json": as_file({"eos_token_id": EOS}), "preprocessor_config.json": as_file(processor)}
    write_model = ModelPlan.write

    def write_badly(plan, folder):
        names = write_model(plan, folder)
        (folder / name).write_bytes(as_file(read(folder / name) | damage))
        return names

    monkeypatch.setattr(ModelPlan, "write", write_badly)
    base = small_base(write, "byte-level", tied_model() | files)
    result = prune(base, english, tmp_path / "out", keep=400, model=True)
    assert [failed.name for failed in failures(result.checks)] == [check]


def test_without_torch_the_result_says_that_the_model_was_not_run(cli, write, english, tmp_path, monkeypatch):
    monkeypatch.setattr("tokenloupe.making.weights.model_checks.has_models", lambda: False)
    small_base(write, "byte-level", tied_model(model_type="gpt2"))
    output = cli("prune", tmp_path / "base", english, "--keep", 400, "--model", "--out", tmp_path / "out")
    assert "Not run: Model output. To install tokenloupe[models]" in " ".join(output.split())
    assert [check["name"] for check in read(tmp_path / "out" / "stats.json")["checks_not_run"]] == ["Model output"]
    assert "| not run |" in (tmp_path / "out" / "README.md").read_text(encoding="utf-8")


def test_a_class_that_the_config_forces_fails_if_it_misreads_a_new_token(write, kabyle, tmp_path):
    """Qwen2Tokenizer puts its own decoder in place, which takes an added token's ñ for the byte F1."""
    base = small_base(write, "byte-level", tied_model(model_type="qwen2"))
    result = extend(base, kabyle, tmp_path / "out", add=9, special_tokens=["<ñ>"], model=True)
    (failed,) = failures(result.checks)
    assert (failed.name, "decoded otherwise" in failed.detail) == ("Reload with AutoTokenizer", True)
