import pytest

from tokenloupe import compare, load_corpus
from tokenloupe.comparing.measures import MEASURES, finding

from ..support import real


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
