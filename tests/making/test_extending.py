import json

import pytest
import tokenizers

from tokenloupe import extend, load_corpus, load_tokenizer, split, train
from tokenloupe.making.checks import failures
from tokenloupe.tokenizer.handle import engine_of

from ..support import data, flores, lines, real
from .sample_corpora import bundled_text


def token_counts(extension):
    """By tokenizer and three-letter language code."""
    return {(row.tokenizer, row.language[:3]): row.tokens for row in extension.comparison.rows}


def test_smollm2_for_oromo_both_ways(tmp_path):
    from transformers import AutoTokenizer

    files = [data("ntrex/newstest2019-ref.orm.txt"), flores("gaz_Latn", "dev")]
    base = real("smollm2")
    extension = extend(base, files, tmp_path, add=3233, test=[flores("gaz_Latn"), flores("eng_Latn")])
    counts = token_counts(extension)
    assert (counts["smollm2", "gaz"], counts["smollm2", "eng"]) == (67_672, 27_721)
    assert counts["continued BPE", "gaz"] <= 41_500
    assert counts["continued BPE", "eng"] <= 27_721 < counts["donor's tokens added", "eng"]
    assert not failures(extension.checks)

    auto = AutoTokenizer.from_pretrained(tmp_path)
    old = tokenizers.Tokenizer.from_str(base.read().json)
    assert len(auto) == old.get_vocab_size() + 3233
    assert old.get_vocab().items() <= auto.get_vocab().items()
    assert (auto.chat_template, auto.eos_token) == (base.read().config["chat_template"], "<|im_end|>")
    assert all(auto.decode(auto.encode(line)) == line for line in lines(flores("gaz_Latn")))
    new_tokens = json.loads((tmp_path / "new_tokens.json").read_text(encoding="utf-8"))
    for token in new_tokens:
        assert "".join(map(old.id_to_token, token["base_ids"])) == token["token"]
    assert "still needs training" in (tmp_path / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("method", ["continued", "donor"])
def test_a_pad_token_after_the_vocabulary_stays(write, tmp_path, method):
    backend = tokenizers.Tokenizer.from_str(real("gpt2").read().json)
    backend.add_special_tokens(["<pad>"])
    base = load_tokenizer(write("base/tokenizer.json", backend.to_str()))
    corpus = write("kab.txt", bundled_text("kab_Latn"))
    extension = extend(base, corpus, tmp_path / "out", add=50, method=method)
    assert extension.tokenizer.encode("<|endoftext|><pad>") == [50256, 50257]
    assert [token.id for token in extension.new_tokens] == list(range(50258, 50308))
    assert not failures(extension.checks)


def test_an_added_token_with_an_accent_round_trips(write, tmp_path):
    corpus = write("es.txt", "mañana\n" * 9)
    donor = train(corpus, tmp_path / "donor", vocab_size=300).results[0].tokenizer
    extension = extend(real("gpt2"), corpus, tmp_path / "out", add=20, method="donor", donor=donor)
    reloaded = tokenizers.Tokenizer.from_file(str(extension.folder / "tokenizer.json"))
    assert len(reloaded.encode("mañana").ids) == 1
    text = "mañana, é ñ 雨 año"
    assert reloaded.decode(reloaded.encode(text).ids) == text
    assert "donor is too small" in " ".join(extension.notes)


def test_a_sentencepiece_style_base_learns_a_new_script(write, tmp_path):
    options = {"recipe": "kabyle", "vocab_size": 2000, "byte_fallback": True, "lowercase": False}
    base = train(write("eng.txt", bundled_text("eng_Latn")), tmp_path / "base", **options).results[0].tokenizer
    extension = extend(base, write("amh.txt", bundled_text("amh_Ethi")), tmp_path / "out", add=1500)
    counts = token_counts(extension)
    assert counts["continued BPE", "amh"] < counts[base.name, "amh"] / 3
    assert counts["continued BPE", "eng"] <= counts[base.name, "eng"]
    assert not failures(extension.checks)
    assert all(split(extension.tokenizer, line).round_trip for line in load_corpus().units("amh_Ethi"))


def test_llama_2_which_has_no_word_splitter_grows_only_within_words(tmp_path):
    base = load_tokenizer(data("gguf/ggml-vocab-llama-spm.gguf"))
    extension = extend(base, flores("kab_Latn", "dev"), tmp_path, add=300)
    engine = engine_of(extension.tokenizer)
    assert all(engine.raw(token.id).removeprefix("▁").isalpha() for token in extension.new_tokens)
    assert (len(extension.new_tokens), failures(extension.checks)) == (300, [])


def test_a_lowercasing_base_passes_the_round_trip_when_a_letter_is_added(write, tmp_path):
    base = train(write("a.txt", "le the\n"), tmp_path / "base", recipe="kabyle").results[0].tokenizer
    extension = extend(base, write("b.txt", "Le thé\n" * 5), tmp_path / "out", add=5)
    assert not failures(extension.checks)
