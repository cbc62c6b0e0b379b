"""Our learner against `BpeTrainer`: the same merges in the same order."""

import json
from collections import Counter

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import models, pre_tokenizers, trainers

from tokenloupe.making import merging
from tokenloupe.making.methods.bpe import learn_from_words
from tokenloupe.making.recipe import load_recipe, recipe_names
from tokenloupe.making.words import assemble, count_words, trainable
from tokenloupe.tokenizer.engine import BYTE_CHARACTERS

from ..support import bundled_sample


def plain_trainer(backend, texts, size, min_frequency=1, alphabet=()):
    trainer = trainers.BpeTrainer(
        vocab_size=size, min_frequency=min_frequency, initial_alphabet=list(alphabet), show_progress=False
    )
    backend.train_from_iterator(texts, trainer)
    model = json.loads(backend.to_str())["model"]
    symbols = [token for token in model["vocab"] if len(token) == 1]
    merges = [tuple(pair) for pair in model["merges"]]
    return symbols, merges


def test_a_case_worked_by_hand():
    # aa occurs 2×2 + 1 times. Then aa+a and a+b tie at 2, and the pair of older tokens goes first.
    learned = learn_from_words(Counter({"aaab": 2, "aa": 1}), 100, 2)
    assert learned.merges == [("a", "a"), ("a", "b"), ("aa", "ab")]


@pytest.mark.parametrize(("shortlist", "group"), [(1000, 500_000), (3, 7)])
@given(
    words=st.dictionaries(st.text("abc𐐀", min_size=1, max_size=14), st.integers(1, 4), max_size=12),
    size=st.integers(1, 60),
    min_frequency=st.integers(0, 3),
)
def test_merges_on_words_full_of_ties_and_repeats(shortlist, group, words, size, min_frequency):
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(merging, "_SHORTLIST_SIZE", shortlist)
        patch.setattr(merging, "_POSITIONS_PER_GROUP", group)
        learned = learn_from_words(Counter(words), size, min_frequency)
    texts = list(Counter(words).elements())
    assert (learned.symbols, learned.merges) == plain_trainer(backend, texts, size, min_frequency)


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in recipe_names() if load_recipe(name).method == "bpe"])
def test_every_recipe_on_text_in_many_scripts(name):
    recipe = load_recipe(name)
    texts = [f"{article}\n" for article in bundled_sample(2)]
    alphabet = BYTE_CHARACTERS if recipe.style == "byte_level" else "▁q"
    as_bytes = recipe.style == "byte_level"
    learned = learn_from_words(count_words(recipe, texts), 9000, recipe.min_frequency, alphabet, as_bytes=as_bytes)
    backend = assemble(recipe, models.BPE())
    expected = plain_trainer(backend, trainable(texts, recipe.special_tokens), 9000, recipe.min_frequency, alphabet)
    assert (learned.symbols, learned.merges) == expected
    assert len(learned.merges) > 5000
