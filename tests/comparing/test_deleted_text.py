"""A text that a normaliser deletes entirely has no tokens and loses no character. It must not count as cheap."""

import pytest
import tokenizers
from tokenizers import models, normalizers, pre_tokenizers

from tokenloupe import compare, load_corpus, load_tokenizer, split
from tokenloupe.comparing.measures import MEASURES, finding
from tokenloupe.linguistics.gold import parse_gold
from tokenloupe.linguistics.morphemes import score_morphemes

from ..support import real

KEPT = "kite"
DELETED = "λόγος"


@pytest.fixture
def deletes_greek(tmp_path):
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
    assert finding(comparison, MEASURES[key]) == "No figure here is rankable: too much text is lost."
