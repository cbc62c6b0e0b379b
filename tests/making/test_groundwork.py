"""Every kind of base gains the characters that it loses, and the user's own tokens."""

import pytest

from tokenloupe import extend, load_corpus, split
from tokenloupe.errors import OptionError
from tokenloupe.making.checks import failures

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
