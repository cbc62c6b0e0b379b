"""`--gguf`: the written file is read by the `gguf` package, and run by llama.cpp's own programs."""

import json
import os
import tracemalloc
import zipfile

import gguf
import numpy as np
import pytest
from filelock import FileLock
from gguf import GGMLQuantizationType as Type
from gguf import TokenType
from safetensors.numpy import load_file, save, save_file

from tokenloupe import extend, load_corpus, load_tokenizer, prune
from tokenloupe.errors import OptionError, TokenizerError
from tokenloupe.making.weights import quantising
from tokenloupe.making.weights.gguf import GgufPlan

from ...support import DOWNLOADS, data, real
from ...tokenizer.gguf_files import write_gguf
from ...tokenizer.llama_tokenize import llama_ids, llama_program
from ..sample_corpora import bundled_text
from ..small_bases import base_files, small_base, stock
from .gguf_models import TINY, Read, continuation, quantised, tiny_weights, write_llama, write_smollm2

ROW_TENSORS = {"token_embd.weight", "output.weight", "output.bias"}
TOKENS = "tokenizer.ggml.tokens"


@pytest.fixture
def on_path(monkeypatch):
    monkeypatch.setenv("PATH", str(llama_program("llama-tokenize").parent), prepend=os.pathsep)


@pytest.fixture
def base(write):
    config = json.dumps(TINY | {"vocab_size": 800, "tie_word_embeddings": False})
    return small_base(write, "byte-level", {"config.json": config, "model.safetensors": save(tiny_weights(800))})


@pytest.fixture
def tiny(tmp_path):
    def written(weights=None, extra=lambda writer: None, pre="gpt-2", config=TINY, tokenizer=None):
        definition = tokenizer or base_files("byte-level")["tokenizer.json"]
        return write_llama(tmp_path / "base.gguf", definition, pre, config, weights or tiny_weights(800), extra)

    return written


def distance(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


def assert_the_rest_is_kept(old, new):
    assert list(new.tensors) == list(old.tensors)
    for name in old.tensors.keys() - ROW_TENSORS:
        assert new.tensors[name].tensor_type == old.tensors[name].tensor_type
        assert new.tensors[name].data.tobytes() == old.tensors[name].data.tobytes()
    assert new.types == old.types
    changed = {key.rpartition(".")[2] for key in old.values if old.values[key] != new.values[key]}
    assert changed <= {"tokens", "token_type", "merges", "vocab_size", "bos_token_id", "eos_token_id"}


# Rounding n bits evenly over the ±2σ or so of a group moves a row by about 4 / (2ⁿ · √12) of its length.
@pytest.mark.parametrize(("kind", "most"), [(Type.Q4_K, 0.085), (Type.Q5_K, 0.043), (Type.Q6_K, 0.021)])
def test_the_gguf_package_reads_our_k_types_back(kind, most):
    rows = np.random.default_rng(0).normal(0, 0.03, (20, 512)).astype(np.float32)
    rows[1], rows[2], rows[3] = 0, np.abs(rows[2]), -np.abs(rows[3])
    back = gguf.quants.dequantize(np.frombuffer(quantising.stored(rows, kind), np.uint8).reshape(20, -1), kind)
    assert max(distance(back[row], rows[row]) for row in range(20) if row != 1) < most
    assert not back[1].any()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "rows", "tied", "types"),
    [
        ("Q4_K_M", 800, False, {"token_embd.weight": "Q4_K", "output.weight": "Q6_K"}),
        ("Q8_0", 832, True, {"token_embd.weight": "Q8_0"}),
        ("F16", 896, False, {"token_embd.weight": "F16", "output.weight": "F16"}),
    ],
)
def test_an_extension_keeps_every_old_byte(base, tiny, kabyle, tmp_path, on_path, kind, rows, tied, types):
    source = quantised(tiny(tiny_weights(rows, tied=tied)), tmp_path / "small.gguf", kind)
    extension = extend(base, kabyle, tmp_path / "out", add=60, special_tokens=["<kab>"], words=["azul"], gguf=source)
    assert (extension.passed, extension.warnings) == (True, ())
    assert extension.stats["gguf"]["llama_tokenize_asked"]
    old, new = Read(source), Read(extension.gguf)
    assert_the_rest_is_kept(old, new)
    assert len(new.values[TOKENS]) == new.values["llama.vocab_size"] == max(rows, 860)
    padding = [TokenType.UNUSED] * (rows - 860)
    assert new.values["tokenizer.ggml.token_type"][800:] == [TokenType.CONTROL, *[TokenType.NORMAL] * 59, *padding]
    for name, type_name in types.items():
        assert new.tensors[name].tensor_type.name == type_name
        assert new.tensors[name].data[:800].tobytes() == old.tensors[name].data[:800].tobytes()
        means = np.stack([old.numbers(name)[list(token.base_ids)].mean(axis=0) for token in extension.new_tokens])
        assert distance(new.numbers(name)[800:860], means) < 0.085

    text = bundled_text("kab_Latn") + "<kab>azul azul"
    ids = stock(extension.folder).encode(text, add_special_tokens=False).ids
    assert llama_ids(extension.gguf, text) == ids
    assert sum(id_ >= 800 for id_ in ids) > 500
    assert continuation(extension.gguf, "azul", 2).startswith("azul")
    assert "model.gguf" not in zipfile.ZipFile(extension.folder / "tokenizer.zip").namelist()


@pytest.mark.slow
def test_a_type_that_cannot_be_written_is_requantised_only_to_add_rows(base, tiny, kabyle, tmp_path):
    source = quantised(tiny(), tmp_path / "small.gguf", "Q2_K")
    old = Read(source)
    extension = extend(base, kabyle, tmp_path / "more", add=20, gguf=source)
    new = Read(extension.gguf)
    assert [new.tensors[name].tensor_type for name in ("token_embd.weight", "output.weight")] == [Type.Q8_0, Type.Q6_K]
    assert distance(new.numbers("token_embd.weight")[:800], old.numbers("token_embd.weight")) < 0.01
    assert extension.stats["gguf"]["requantised"] == ["token_embd.weight"]
    assert "token_embd.weight (Q2_K)" in " ".join(extension.notes)
    assert continuation(extension.gguf, "azul", 2).startswith("azul")
    pruning = prune(base, kabyle, tmp_path / "fewer", keep=400, gguf=source)
    assert Read(pruning.gguf).tensors["token_embd.weight"].tensor_type == Type.Q2_K


@pytest.mark.slow
def test_pruning_moves_rows_biases_and_special_ids(base, tiny, kabyle, tmp_path, on_path):
    def name_an_ordinary_token(writer):
        writer.add_eot_token_id(797)
        writer.add_custom_alignment(64)

    source = tiny(tiny_weights(832) | {"lm_head.bias": np.arange(832.0)}, name_an_ordinary_token)
    made = extend(base, kabyle, tmp_path / "out", add=30, keep=401, gguf=source)
    assert made.passed
    old, new = Read(source), Read(made.gguf)
    assert len(new.values[TOKENS]) == new.values["llama.vocab_size"] == 401
    for role in ("bos", "eos", "eot"):
        key = f"tokenizer.ggml.{role}_token_id"
        assert new.values[TOKENS][new.values[key]] == old.values[TOKENS][old.values[key]]
    for name in ROW_TENSORS:
        kept = new.tensors[name].data[list(made.id_map.values())]
        assert kept.tobytes() == old.tensors[name].data[list(made.id_map)].tobytes()
    biases = [np.mean(token.base_ids) for token in made.new_tokens]
    assert new.tensors["output.bias"].data[-30:].tolist() == pytest.approx(biases)
    text = bundled_text("kab_Latn") + "</s>" + bundled_text("deu_Latn")
    assert llama_ids(made.gguf, text) == stock(made.folder).encode(text, add_special_tokens=False).ids


@pytest.mark.slow
def test_the_rows_of_the_written_model_reach_the_gguf(base, tiny, kabyle, tmp_path, monkeypatch):
    trained = tiny_weights(820, seed=1)
    write_whole = GgufPlan.write

    def after_training(plan, target):
        save_file(trained, target.with_name("model.safetensors"))
        write_whole(plan, target)

    monkeypatch.setattr(GgufPlan, "write", after_training)
    extension = extend(base, kabyle, tmp_path / "out", add=20, model=True, gguf=tiny())
    new = Read(extension.gguf)
    assert extension.stats["gguf"]["new_rows_from"] == "model"
    for name, own_name in {"token_embd.weight": "model.embed_tokens.weight", "output.weight": "lm_head.weight"}.items():
        assert distance(new.numbers(name)[800:], trained[own_name][800:]) < 0.001
        assert distance(new.numbers(name)[:800], load_file(tmp_path / "base/model.safetensors")[own_name]) < 0.001


@pytest.mark.slow
def test_a_fine_tuned_copy_gets_the_means_of_its_own_rows(base, tiny, kabyle, tmp_path):
    extension = extend(base, kabyle, tmp_path / "out", add=5, model=True, gguf=tiny(tiny_weights(800, seed=1)))
    rows = Read(extension.gguf).numbers("token_embd.weight")
    assert distance(rows[800], rows[list(extension.new_tokens[0].base_ids)].mean(axis=0)) < 0.001


@pytest.mark.slow
def test_the_command_says_who_was_asked_rebuilds_and_clears_an_old_file(base, tiny, kabyle, tmp_path, cli, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    command = ["extend", tmp_path / "base", kabyle, "--add", 20, "--out", tmp_path / "out"]
    printed = " ".join(cli(*command, "--gguf", tiny()).split())
    assert "llama.cpp itself was not asked, since llama-tokenize is not on the PATH" in printed
    assert "do not fit" not in printed
    rebuilt = cli.json("rebuild", tmp_path / "out", "--from", tmp_path, "--out", tmp_path / "again")
    assert rebuilt["results"][0]["files"]["model.gguf"]
    assert "holds the base's GGUF itself" in cli.error(*command, "--gguf", tmp_path / "out/model.gguf")
    cli(*command)
    assert not list((tmp_path / "out").rglob("*.gguf"))


def changed(tokenizer_json, change):
    definition = json.loads(tokenizer_json)
    change(definition)
    return json.dumps(definition)


def test_what_cannot_be_made_right_is_refused_before_the_corpus_is_read(base, tiny, write, tmp_path):
    unreadable = write("empty.txt", "")
    tokenizer_json = base_files("byte-level")["tokenizer.json"]

    def refusal(path, **options):
        with pytest.raises((OptionError, TokenizerError)) as error:
            extend(base, unreadable, tmp_path / "out", add=20, gguf=path, **options)
        assert not (tmp_path / "out").exists()
        return str(error.value)

    renamed = tiny(tokenizer=tokenizer_json.replace(b"</s>", b"<end>"))
    assert "another vocabulary than base: its token 799 is '<end>'" in refusal(renamed)
    more = changed(tokenizer_json, lambda definition: definition["model"]["vocab"].update(azul=800))
    assert "it has 801 tokens, and the base 800" in refusal(tiny(tiny_weights(801), tokenizer=more))
    assert "it has 700 tokens, and the base 800" in refusal(tiny(tiny_weights(700)))
    other_merges = changed(tokenizer_json, lambda definition: definition["model"]["merges"].pop())
    assert "other merges" in refusal(tiny(tokenizer=other_merges))
    assert "another model's shape" in refusal(tiny(tiny_weights(800, width=128)), model=True)
    deeper = tiny(tiny_weights(800, seed=1), config=TINY | {"num_hidden_layers": 2})
    assert "2 layers, not 1" in refusal(deeper, model=True)
    assert "790 rows for 800 tokens" in refusal(tiny(tiny_weights(800) | {"lm_head.weight": np.ones((790, 256))}))
    assert "routing, whose use is unknown" in refusal(tiny(tiny_weights(800) | {"routing": np.ones((800, 4))}))
    assert "llama-gguf-split --merge" in refusal(tiny(extra=lambda writer: writer.add_uint16("split.count", 3)))
    whole = tiny().read_bytes()
    assert "cut short" in refusal(write("cut.gguf", whole[:-100]))
    assert "cut off" in refusal(write("cut.gguf", whole[:5000]))
    assert "not a GGUF" in refusal(write("page.gguf", "<html>"))
    assert "cannot be read" in refusal(tmp_path / "absent.gguf")
    assert "use the method “continued”" in refusal(tiny(), method="donor")


def test_what_llama_cpp_would_cut_otherwise_is_refused(base, tiny, kabyle, write, tmp_path):
    with pytest.raises(OptionError, match="would not give our ids for “fell-awen”"):
        extend(base, kabyle, tmp_path / "out", add=20, gguf=tiny(), words=["fell-awen"])
    with pytest.raises(OptionError, match="“@x@” and “@long@” overlap"):
        extend(base, kabyle, tmp_path / "out", add=20, gguf=tiny(), special_tokens=["@x@", "@long@"])
    dated = write("dated.txt", "".join(f"In 1948, {number} said so.\n" for number in range(20)))
    numbers = changed(base_files("byte-level")["tokenizer.json"], add_a_token_for_19)
    base = load_tokenizer(write("numbers/tokenizer.json", numbers))
    with pytest.raises(OptionError, match="already cuts 2 of 2 sample texts otherwise"):
        extend(base, dated, tmp_path / "out", add=20, gguf=tiny(tiny_weights(801), pre="smollm", tokenizer=numbers))


def test_a_normaliser_that_llama_cpp_lacks_is_a_warning(tiny, write, tmp_path):
    composing = changed(base_files("byte-level")["tokenizer.json"], lambda own: own.update(normalizer={"type": "NFC"}))
    base = load_tokenizer(write("nfc/tokenizer.json", composing))
    corpus = write("x.txt", "".join(f"az\u0323ar {number}\n" for number in range(20)))
    extension = extend(base, corpus, tmp_path / "out", add=3, gguf=tiny())
    assert extension.passed
    assert "They were normalised first" in " ".join(extension.warnings)


def add_a_token_for_19(definition):
    definition["model"]["vocab"] |= {"<s>": 798, "</s>": 799, "19": 800}
    definition["model"]["merges"].append(["1", "9"])


@pytest.mark.slow
def test_the_check_fails_if_the_file_gives_other_ids(base, tiny, kabyle, tmp_path, monkeypatch, on_path):
    write_whole = GgufPlan.write

    def with_the_old_merges(plan, target):
        del plan.entries["tokenizer.ggml.merges"]
        write_whole(plan, target)

    monkeypatch.setattr(GgufPlan, "write", with_the_old_merges)
    assert "Ids in llama.cpp" in extend(base, kabyle, tmp_path / "out", add=20, gguf=tiny()).failure


@pytest.mark.slow
@pytest.mark.parametrize("name", ["llama-spm", "bert-bge"])
def test_llama_cpp_gives_our_ids_for_the_other_families(write, tmp_path, on_path, name):
    source = data(f"gguf/ggml-vocab-{name}.gguf")
    base = load_tokenizer(source) if name == "llama-spm" else real("google-bert/bert-base-uncased")
    corpus = write("orm.txt", bundled_text("gaz_Latn"))
    made = extend(base, corpus, tmp_path / "out", add=200, keep=9000, gguf=source)
    assert made.passed
    text = " ".join(load_corpus().units("gaz_Latn") + load_corpus().units("som_Latn")).replace("\n", " ")
    assert llama_ids(made.gguf, text) == stock(made.folder).encode(text, add_special_tokens=False).ids


@pytest.mark.slow
def test_llama_cpp_gives_our_ids_for_a_unigram(write, kabyle, tmp_path, on_path):
    base = small_base(write, "unigram")
    chance = np.random.default_rng(0)
    definition = json.loads(base.read().json)
    pieces = definition["model"]["vocab"]
    for piece in pieces:  # A real model's scores are uneven, so that no two cuts tie.
        piece[1] -= chance.random()
    base = load_tokenizer(write("uneven/tokenizer.json", json.dumps(definition)))
    source = write_gguf(
        tmp_path / "t5.gguf",
        model="t5",
        tokens=[*(text for text, _ in pieces), "<s>", "</s>"],
        scores=[*(score for _, score in pieces), 0.0, 0.0],
        token_type=[1] * 700 + [2, 3, 3],
        unknown_token_id=700,
        eos_token_id=702,
        add_space_prefix=True,
    )
    english = write("eng.txt", bundled_text("eng_Latn"))
    made = extend(base, kabyle, tmp_path / "out", add=400, keep=900, test=english, gguf=source)
    assert made.passed
    text = " ".join(bundled_text("kab_Latn").split()[:300])
    assert llama_ids(made.gguf, text) == stock(made.folder).encode(text, add_special_tokens=False).ids


@pytest.fixture(scope="session")
def smollm2_gguf():
    """SmolLM2 as people download it. It takes a while to make, so it is kept."""
    real("smollm2")
    target = DOWNLOADS / "SmolLM2-135M-Instruct-Q4_0.gguf"
    DOWNLOADS.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            whole = write_smollm2(target.with_suffix(".f16"))
            quantised(whole, target.with_suffix(".part"), "Q4_0").rename(target)
            whole.unlink()
    return target


@pytest.mark.slow
def test_smollm2_writes_its_english_after_an_extension(smollm2_gguf, write, tmp_path, on_path, monkeypatch):
    peaks = []
    write_whole = GgufPlan.write

    def measured(plan, target):
        tracemalloc.start()
        write_whole(plan, target)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()

    monkeypatch.setattr(GgufPlan, "write", measured)
    oromo = bundled_text("gaz_Latn")
    extension = extend(real("smollm2"), write("orm.txt", oromo), tmp_path / "out", add=200, gguf=smollm2_gguf)
    assert extension.passed
    assert peaks[0] < smollm2_gguf.stat().st_size / 5
    ids = llama_ids(extension.gguf, oromo)
    assert ids == stock(extension.folder).encode(oromo).ids
    assert sum(id_ >= 49_152 for id_ in ids) > 500
    before, after = (continuation(path, "Monday, Tuesday, Wednesday,", 16) for path in (smollm2_gguf, extension.gguf))
    assert "Thursday" in before
    assert after == before
