"""The expected ids are those of the whole tokenizer, as `tokenizers` runs it."""

import json

import pytest

from tokenloupe import load_tokenizer
from tokenloupe.tokenizer.handle import engine_of
from tokenloupe.tokenizer.narrowing import narrowed

from ..support import bundled_sample, real, tangled_texts


@pytest.mark.slow
def test_a_narrowed_unigram_has_few_pieces_and_gives_the_ids_of_the_whole_one():
    whole = real("xlm-roberta-base")
    added = [token.content for token in engine_of(whole).added.values()]
    texts = [text for text in (*bundled_sample(), *tangled_texts(300)) if not any(map(text.__contains__, added))]
    narrow = narrowed(whole, texts)
    pieces = [piece for piece, _ in json.loads(narrow.read().json)["model"]["vocab"] if piece]
    assert len(pieces) < 50_000
    assert narrow.vocab_size == whole.vocab_size
    assert engine_of(narrow).ids(texts) == engine_of(whole).ids(texts)


@pytest.mark.slow
def test_none_is_narrowed_that_might_then_cut_otherwise():
    whole = real("xlm-roberta-base")
    assert narrowed(whole, ["a<s>house"]) is whole  # `▁house` is in its cut, and not in its text.
    other_kind = load_tokenizer("bytes")
    assert narrowed(other_kind, ["house"]) is other_kind
