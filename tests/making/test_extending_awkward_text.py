"""Words that the base's pipeline cuts or changes, runs without spaces, and letters that the corpus lacks."""

import json

import pytest

from tokenloupe import extend, load_tokenizer

from ..support import flores, lines, real
from .sample_corpora import bundled_text
from .small_bases import KINDS, small_base, stock


@pytest.mark.parametrize("kind", KINDS)
def test_a_word_that_the_pre_tokenizer_cuts_is_one_token_after_a_space_too(write, kabyle, tmp_path, kind):
    words = ["ñe'ẽ", "fell-awen", "'ta", "B12"]
    extension = extend(small_base(write, kind), kabyle, tmp_path / "out", add=120, words=words)
    assert extension.passed
    tokenizer = stock(tmp_path / "out")
    for word in words:
        for text, count in {word: 1, f"the {word}": 2, f"the {word} {word} and": 4}.items():
            ids = tokenizer.encode(text, add_special_tokens=False).ids
            first_word = len(tokenizer.encode("the", add_special_tokens=False)) - 1 if count > 1 else 0
            assert (text, len(ids), tokenizer.decode(ids)) == (text, count + first_word, text)


@pytest.mark.slow
def test_words_that_the_normaliser_makes_equal_are_named(write, tmp_path, cli):
    corpus = write("yor.txt", bundled_text("yor_Latn"))
    words = ["--word", "ọkọ̀", "--word", "ọkọ́", "--word", "ilé"]
    real("google-bert/bert-base-uncased")
    cli("extend", "google-bert/bert-base-uncased", corpus, "--add", 20, *words, "--out", tmp_path / "out")
    assert "apart: ọkọ̀ and ọkọ́ become one word, oko." in " ".join(cli.err.split())


def test_a_wordpiece_loses_no_run_for_its_length(write, tmp_path):
    runs = ["".join(line.split()) for line in bundled_text("ell_Grek").splitlines()]
    extension = extend(small_base(write, "wordpiece"), write("x.txt", "\n".join(runs)), tmp_path / "out", add=300)
    assert extension.passed
    assert "limit is lifted" in " ".join(extension.notes)
    old, new = stock(tmp_path / "base"), stock(tmp_path / "out")
    for length in (101, 1000, 2500):
        assert "<unk>" in old.encode("a" * length).tokens
        assert "<unk>" not in new.encode(("ανθρωπος" * length)[:length]).tokens
    english = bundled_text("eng_Latn")[:500]
    assert new.encode(english).ids == old.encode(english).ids


def test_a_wordpiece_keeps_its_limit_for_text_with_spaces(write, kabyle, tmp_path):
    extend(small_base(write, "wordpiece"), kabyle, tmp_path / "out", add=100)
    assert stock(tmp_path / "out").model.max_input_chars_per_word == 100


@pytest.mark.slow
def test_mbert_loses_no_khmer(write, tmp_path):
    from transformers import AutoTokenizer

    runs = ["".join(line.split()).replace("\u200b", "") for line in lines(flores("khm_Khmr", "dev"))[:100]]
    assert extend(real("mbert"), write("khm.txt", "\n".join(runs)), tmp_path / "out", add=400, holdout=0).passed
    auto = AutoTokenizer.from_pretrained(tmp_path / "out")
    assert not [run for run in runs if "[UNK]" in auto.tokenize(run)]


@pytest.mark.parametrize("kind", ["unigram", "wordpiece"])
@pytest.mark.parametrize(("name", "letters"), [("kab_Latn.txt", "ẒẓČčḌḍƐɛǦǧƔɣḤḥṚṛṢṣṬṭ"), ("mine.txt", "ẒẓƔɣ")])
def test_letters_that_the_corpus_lacks_are_covered(write, tmp_path, kind, name, letters):
    extend(small_base(write, kind), write(name, "aẓar n tmaziɣt\n"), tmp_path / "out", add=60)
    tokenizer = stock(tmp_path / "out")
    unknown = tokenizer.token_to_id("<unk>")
    assert [letter for letter in letters if unknown in tokenizer.encode(f"{letter}a a{letter}").ids] == []


def test_too_few_tokens_for_the_alphabet_is_said(write, tmp_path):
    extension = extend(small_base(write, "unigram"), write("x.txt", "ααα ββ\n"), tmp_path / "out", add=3)
    assert [token.token for token in extension.new_tokens] == ["α", "β", "Α"]
    assert "alphabet's letters are still lost. Adding 4 tokens" in " ".join(extension.notes)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("file", ["tokenizer_config.json", "special_tokens_map.json"])
def test_a_special_token_that_only_the_config_names_is_one_token(write, tmp_path, kind, file):
    from transformers import AutoTokenizer

    named = {
        "pad_token": "<pad>",
        "mask_token": "er",
        "sep_token": "<sep>",
        "additional_special_tokens": ["<b>", "<a>"],
    }
    generic = {"tokenizer_class": "PreTrainedTokenizerFast"}
    files = {
        "tokenizer_config.json": json.dumps(generic),
        file: json.dumps(named | generic if "config" in file else named),
    }
    plain = small_base(write, kind).fingerprint
    tokenizer = small_base(write, kind, files)
    text = "the<pad>other <a><b><sep> </s>"
    expected = AutoTokenizer.from_pretrained(tmp_path / "base").encode(text, add_special_tokens=False)
    assert tokenizer.encode(text) == expected
    assert len(tokenizer.encode("<pad>")) == 1
    assert tokenizer.fingerprint != plain
    tokenizer.save(tmp_path / "saved")
    assert load_tokenizer(tmp_path / "saved").encode(text) == expected


def test_a_donors_tokens_leave_your_word_whole(write, kabyle, tmp_path):
    extend(small_base(write, "byte-level"), kabyle, tmp_path / "out", add=200, method="donor", words=["tlelli"])
    assert stock(tmp_path / "out").encode("tlelli tlelli", add_special_tokens=False).tokens == ["tlelli", "Ġtlelli"]
