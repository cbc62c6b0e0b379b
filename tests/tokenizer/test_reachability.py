import pytest
import tokenizers
from tokenizers import models, normalizers, pre_tokenizers

from tokenloupe.tokenizer.engine import Definition, Engine
from tokenloupe.tokenizer.reachability import unreachable_ids


def numbered(*tokens):
    return {token: id_ for id_, token in enumerate(tokens)}


def unreachable(backend):
    engine = Engine(Definition(backend.to_str()), "It")
    return list(map(engine.raw, unreachable_ids(engine)))


@pytest.mark.parametrize(("ignore_merges", "expected"), [(False, ["abc", "ca"]), (True, [])])
def test_a_bpe_token_with_no_merge_or_one_that_comes_too_late(ignore_merges, expected):
    vocabulary = numbered("a", "b", "c", "ab", "bc", "abc", "ca", "<s>")
    merges = [("a", "b"), ("b", "c"), ("a", "bc")]
    backend = tokenizers.Tokenizer(models.BPE(vocabulary, merges, ignore_merges=ignore_merges))
    backend.add_special_tokens(["<s>"])
    assert unreachable(backend) == expected


def test_a_unigram_piece_that_its_parts_outscore():
    pieces = [("<unk>", 0.0), ("a", -2.0), ("b", -2.0), ("ab", -3.9), ("ba", -4.1)]
    assert unreachable(tokenizers.Tokenizer(models.Unigram(pieces, 0, False))) == ["ba"]


def test_a_word_piece_that_the_pipeline_never_lets_through():
    vocabulary = numbered("[UNK]", "[unused1]", "a", "A", "##a", ",", "##,", "雨", "##雨", "#")
    backend = tokenizers.Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    backend.normalizer = normalizers.BertNormalizer(lowercase=True)
    backend.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    assert unreachable(backend) == ["[unused1]", "A", "##,", "##雨"]
