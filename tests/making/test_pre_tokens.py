"""Our counting against the pipeline in `tokenizers`: the same words."""

from collections import Counter
from itertools import product

import pytest
from tokenizers import models

from tokenloupe.making.recipe import Recipe
from tokenloupe.making.words import assemble, count_pre_tokens
from tokenloupe.tokenizer.engine import byte_level_spelling

from ..support import tangled_texts

STYLES = ["byte_level", "metaspace"]
SPLITS = ["words", "letters", "gpt2", "punctuation", "llama3", "qwen2", "o200k"]


@pytest.mark.parametrize(("style", "split", "prefix_space"), list(product(STYLES, SPLITS, [False, True])))
def test_words_on_generated_unicode(style, split, prefix_space):
    form = {"unicode_form": "NFKC", "lowercase": True} if prefix_space else {}
    assert_same_words(Recipe(style=style, split=split, prefix_space=prefix_space, byte_fallback=True, **form))


@pytest.mark.parametrize(
    "options",
    [
        {"method": "phrases"},
        {"method": "phrases", "guard_phrases": False},
        {"method": "phrases", "split": "llama3", "lowercase": True, "lowercase_rules": "turkic"},
        {"method": "phrases", "split": "gpt2", "single_digits": True, "prefix_space": True, "digraphs": "d' ed"},
        {"style": "metaspace", "byte_fallback": True, "single_digits": True, "digraphs": "d' dk ẓr"},
    ],
)
def test_words_with_the_options_that_change_the_pattern(options):
    assert_same_words(Recipe(**options))


def assert_same_words(recipe):
    backend = assemble(recipe, models.BPE())
    texts = [*tangled_texts(1500), "", "a" * 70 + " " * 70 + "1" * 70 + "\n" * 70 + " b"]
    texts += ["བོད་ཡིག་། ་་ཀ༌ ሰው፡ሁሉ፡ ក\u200b\u200bខ", "IRK to a.b@c.org or http://d.e/f. So"]
    expected = Counter()
    for text in texts:
        if backend.normalizer:
            text = backend.normalizer.normalize_str(text)
        expected.update(word for word, _ in backend.pre_tokenizer.pre_tokenize_str(text))
    counted = count_pre_tokens(recipe, texts)
    if recipe.style == "byte_level":
        counted = {byte_level_spelling(word.encode()): count for word, count in counted.items()}
    assert counted == expected
