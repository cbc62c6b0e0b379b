from typing import get_args

import pytest

from tokenloupe.cards.claims import CLAIM_MEASURES, Measured, Trial
from tokenloupe.tokenizer.catalog import ClaimMeasure

from ..support import real


def measured(key, text):
    return CLAIM_MEASURES[key].measure(Trial(real("gpt2"), real("bytes"), [text]))


def test_every_measure_that_a_catalog_can_name_is_in_the_table():
    assert set(CLAIM_MEASURES) == set(get_args(ClaimMeasure))


# gpt2 has one token for "Hello" and one for " world". The text has 11 characters, each of one byte.
@pytest.mark.parametrize(
    ("key", "text", "expected"),
    [
        ("vocabulary_size", "", 50257),
        ("token_id", "<|endoftext|>", 50256),
        ("token_id", "Hello world", "absent"),
        ("split", "Hello world", "Hello | Ġworld"),
        ("tokens", "Hello world", 2),
        ("chars_per_token", "Hello world", 5.5),
        ("tokens_per_word", "Hello world", 1),
        ("words_per_256_tokens", "Hello world", 256),
        ("gain_percent", "Hello world", 450),
        ("times_as_many", "Hello world", 2 / 11),
    ],
)
def test_each_measure_against_a_hand_calculation(key, text, expected):
    assert measured(key, text) == Measured(expected)


@pytest.mark.parametrize("key", ["tokens_per_word", "words_per_256_tokens"])
def test_a_text_without_spaces_gives_no_figure_for_words(key):
    assert measured(key, "人人生而自由") is None
