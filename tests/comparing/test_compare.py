"""Ranks, signatures, notes and inequality."""

import numpy as np
import pytest
import tokenizers
from tokenizers import models, normalizers, pre_tokenizers

from tokenloupe import compare, load_corpus, load_tokenizer, split
from tokenloupe.comparing.comparison import gini
from tokenloupe.comparing.findings import finding
from tokenloupe.comparing.measures import MEASURES
from tokenloupe.linguistics.gold import parse_gold
from tokenloupe.linguistics.morphemes import score_morphemes

from ..support import real

KEPT = "kite"
DELETED = "λόγος"


@pytest.mark.parametrize(("spec", "language"), [("mbert", "amh"), ("google/flan-t5-small", "cmn")])
def test_a_tokenizer_that_loses_the_text_never_wins(spec, language):
    comparison = compare([real(spec), real("gpt2")], languages=[language], baseline=real(spec))
    lossy, sound = comparison.rows
    assert lossy.tokens < sound.tokens
    assert (lossy.rankable, lossy.rank, lossy.verdict, sound.verdict) == (False, None, None, "best")
    assert (sound.saving_rankable, comparison.inequality[0].rankable) == (False, False)
    for key in ("chars_per_token", "premium", "tokens_per_word", "bytes_per_token"):
        assert real(spec).label not in finding(comparison, MEASURES[key])


def test_a_premium_over_a_lost_reference_is_not_rankable():
    (row,) = compare([real("mbert")], languages=["eng"], reference="amh").rows
    assert (row.rankable, row.premium_rankable) == (True, False)


def test_too_close_to_call():
    """roberta has gpt2's merges, so their difference is exactly zero."""
    rows = compare([real("gpt2"), real("FacebookAI/roberta-base"), real("bytes")], languages=["eng"]).rows
    assert [row.verdict for row in rows] == ["too close to call", "too close to call", None]
    assert [row.too_close_to for row in rows] == [("FacebookAI/roberta-base",), ("gpt2",), ()]


def test_one_line_cannot_crown_a_tokenizer(write):
    rows = compare([real("gpt2"), real("bytes")], load_corpus(write("x.txt", "red kite"))).rows
    assert [(row.verdict, row.chars_per_token_interval) for row in rows] == [("too close to call", None)] * 2


@pytest.fixture
def deletes_greek(tmp_path):
    """A text that a normaliser deletes has no tokens and loses no character. It must not count as cheap."""
    backend = tokenizers.Tokenizer(models.WordLevel({"a": 0, KEPT: 1, "?": 2}, unk_token="?"))
    backend.normalizer = normalizers.Replace(tokenizers.Regex(r"\p{Greek}"), "")
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    backend.save(str(tmp_path / "deletes.json"))
    return load_tokenizer(tmp_path / "deletes.json")


@pytest.mark.parametrize(("text", "tokens", "rankable"), [(KEPT, 1, True), (DELETED, 0, False)])
def test_split_compare_and_morpheme_scores_agree_on_what_is_rankable(deletes_greek, write, text, tokens, rankable):
    cut = split(deletes_greek, text)
    assert (len(cut.ids), cut.lost_characters, cut.rankable) == (tokens, 0, rankable)

    (row,) = compare([deletes_greek], load_corpus(write("x.txt", text))).rows
    assert (row.tokens, row.lost_characters, row.rankable) == (tokens, 0, rankable)

    score = score_morphemes(deletes_greek, parse_gold(f"{text[:2]}|{text[2:]}"))
    assert (score.tokens_per_word, score.words_with_lost_characters, score.rankable) == (tokens, 0, rankable)


def test_a_tokenizer_that_deletes_the_text_does_not_win(deletes_greek, write):
    corpus = load_corpus(write("x.txt", f"{DELETED}\n{DELETED}\n"))
    rows = compare([deletes_greek, real("bytes")], corpus).rows
    assert [(row.rank, row.verdict) for row in rows] == [(None, None), (1, "best")]


@pytest.mark.parametrize("key", ["chars_per_token", "words_per_context", "saving"])
def test_the_finding_gives_the_real_reason_for_having_no_figure(deletes_greek, write, key):
    comparison = compare([deletes_greek], load_corpus(write("x.txt", DELETED)), baseline=deletes_greek)
    assert finding(comparison, MEASURES[key]) == "No figure here can be compared: too much text is lost."


def test_the_signature_changes_with_the_text_and_the_tokenizer(write):
    def signature(text, spec="bytes"):
        return compare([real(spec)], load_corpus(write("x.txt", text))).signature

    assert signature("a\nb") == signature("a\r\nb\r\n")
    assert len({signature("a\nb"), signature("a\nc"), signature("a\nb", "gpt2")}) == 3
    assert real("gpt2").origin.revision[:10] in signature("a", "gpt2")


def test_a_tokenizer_that_takes_accents_away_says_so():
    notes = compare([real("google-bert/bert-base-uncased"), real("gpt2")], languages=["vie"]).notes
    assert [note.split()[0] for note in notes if "accents away" in note] == ["google-bert/bert-base-uncased"]


def test_gini_is_half_the_relative_mean_difference():
    costs = [1, 2.5, 7.7, 1.2]
    assert gini(costs) == pytest.approx(np.abs(np.subtract.outer(costs, costs)).mean() / np.mean(costs) / 2)
    assert (gini([1, 3]), gini([2, 2])) == (0.25, 0)
