"""Every kind of base gains the characters that it loses, the user's own tokens, and what a method finds."""

import json

import pytest
import tokenizers

from tokenloupe import extend, load_corpus, load_tokenizer, split, train
from tokenloupe.errors import OptionError
from tokenloupe.making.checks import failures
from tokenloupe.tokenizer.handle import engine_of

from ..support import data, flores, lines, real
from .sample_corpora import bundled_text
from .small_bases import KINDS, small_base, stock


@pytest.mark.parametrize("kind", ["unigram", "wordpiece"])
def test_a_new_script_is_lost_no_more_and_old_ids_stay(write, tmp_path, kind):
    base = small_base(write, kind)
    corpus = write("ell.txt", bundled_text("ell_Grek") + "ⵣ stands only once\n")
    extension = extend(base, corpus, tmp_path / "out", add=400, holdout=0)
    assert not failures(extension.checks)
    old = stock(tmp_path / "base")
    new = stock(tmp_path / "out")
    assert old.get_vocab().items() <= new.get_vocab().items()
    assert new.get_vocab_size() == old.get_vocab_size() + 400

    text = " ".join([*load_corpus().units("ell_Grek"), "ⵣⵣ"])
    unknown = old.token_to_id("<unk>")
    assert unknown in old.encode(text).ids
    assert unknown not in new.encode(text).ids
    assert len(new.encode(text).ids) < len(text) * 0.6


def test_too_few_tokens_for_the_characters_is_said(write, tmp_path):
    extension = extend(small_base(write, "unigram"), write("x.txt", "ααα ββ γ\n"), tmp_path / "out", add=2)
    assert [token.token for token in extension.new_tokens] == ["α", "β"]
    assert "Adding 3 tokens covers them all" in " ".join(extension.notes)


@pytest.mark.parametrize("kind", KINDS)
def test_own_words_and_special_tokens_are_one_token_each(write, kabyle, tmp_path, kind):
    from transformers import AutoTokenizer

    words = ["ⵜⴰⵎⴰⵣⵉⵖⵜ", "taqbaylit", "fell-awen", "the"]
    base = small_base(write, kind)
    extension = extend(base, kabyle, tmp_path / "out", add=150, words=words, special_tokens=["<kab>", "</s>"])
    assert (failures(extension.checks), len(extension.new_tokens)) == ([], 150)
    auto = AutoTokenizer.from_pretrained(tmp_path / "out")
    assert "<kab>" in auto.all_special_tokens
    assert auto.tokenize("<kab>") == ["<kab>"]
    for word in words:
        cut = split(extension.tokenizer, f"a {word} a")
        assert cut.round_trip
        assert word in [segment.text.strip() for segment in cut.segments if len(segment.tokens) == 1]


def test_own_tokens_that_cannot_be_added_are_refused(write, kabyle, tmp_path):
    base = small_base(write, "byte-level")
    # Two merges join the three letters, and a third joins the space before them.
    with pytest.raises(OptionError, match="Add at least 3 tokens"):
        extend(base, kabyle, tmp_path / "out", add=2, words=["QXQ"])
    with pytest.raises(OptionError, match="ordinary token already"):
        extend(base, kabyle, tmp_path / "out", add=2, special_tokens=["a"])


def token_counts(extension):
    """By tokenizer and three-letter language code."""
    return {(row.tokenizer, row.language[:3]): row.tokens for row in extension.comparison.rows}


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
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
