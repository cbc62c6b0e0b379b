"""Counting a text in chunks changes no id and no figure: each page is checked against the text split whole."""

from dataclasses import replace
from unittest.mock import Mock

import pytest
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import AddedToken, decoders, models, normalizers, pre_tokenizers

import tokenloupe
from tokenloupe import load_tokenizer, split
from tokenloupe.making.recipe import Recipe
from tokenloupe.making.words import normaliser_of
from tokenloupe.splitting import chunks
from tokenloupe.splitting.segments import split_window
from tokenloupe.tokenizer.handle import engine_of
from tokenloupe.tokenizer.patterns import GPT2, TESTED_SPLITS
from tokenloupe.tokenizer.shortcuts import cuts_at_spaces

from ..support import bundled_sample, real, tangled_texts
from ..tokenizer.revealing_inputs import revealing
from .built_tokenizers import train, with_prefix_space

SPLITS = sorted(TESTED_SPLITS)
PUBLISHED = ["gpt2", "smollm2", "bytes", "xlm-roberta-base", "mbert"]
RECIPES = ["default", "kabyle"]


@pytest.fixture(scope="module", autouse=True)
def cut_at_every_space_that_allows_it():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "_ONE_SPACE_IN", 1)
        patch.setattr(chunks, "_SHORTEST", 1)
        yield


@pytest.fixture(scope="module", params=[*PUBLISHED, *RECIPES, "prefix space"])
def tokenizer(request, tmp_path_factory):
    if request.param in PUBLISHED:
        return real(request.param)
    if request.param in RECIPES:
        return trained_by_recipe(request.param, tmp_path_factory.mktemp("recipe"))
    return with_prefix_space()


def trained_by_recipe(recipe, folder):
    texts = [*bundled_sample()[:100], *tangled_texts(200)]
    corpus = folder / "corpus.txt"
    corpus.write_text("\n".join(texts).replace("\0", ""), encoding="utf-8")
    options = {"prefix_space": True, "byte_fallback": True, "holdout": 0}
    tokenloupe.train(corpus, folder / "out", recipe=recipe, vocab_size=2500, **options)
    return load_tokenizer(folder / "out" / "2500")


def assert_pages_agree_with_the_whole(tokenizer, text, plain=False):
    whole = split(tokenizer, text, bos_eos=True, specials_as_text=plain)
    page_length = len(text) // 3 + 1
    segments = ()
    for start in range(0, len(text), page_length):
        page = split_window(tokenizer, text, range(start, start + page_length), True, plain)
        assert replace(page, segments=()) == replace(whole, segments=())
        segments += page.segments
    assert segments == whole.segments


def test_a_chunk_starts_only_at_a_space_between_letters():
    found = chunks.cut_into_chunks("red kite, 12 red  kites fly")
    assert [(chunk.start, chunk.text) for chunk in found] == [(0, "red"), (3, " kite, 12 red  kites"), (23, " fly")]


@pytest.mark.slow
def test_chunks_of_real_text(tokenizer):
    assert cuts_at_spaces(engine_of(tokenizer))
    text = "\n".join(article[:80] for article in bundled_sample())
    assert_pages_agree_with_the_whole(tokenizer, text)


@settings(max_examples=60)
@given(parts=st.lists(st.sampled_from(tangled_texts(1000)), min_size=1, max_size=3), plain=st.booleans())
def test_chunks_of_generated_text(tokenizer, parts, plain):
    assert_pages_agree_with_the_whole(tokenizer, "red kite".join(parts) + " red kite", plain)


@pytest.mark.parametrize("index", range(len(SPLITS)))
def test_chunks_with_each_listed_split(index):
    normaliser = normalizers.NFC() if index % 2 else None
    tokenizer = revealing(SPLITS[index], normaliser)
    assert cuts_at_spaces(engine_of(tokenizer))
    assert_pages_agree_with_the_whole(tokenizer, "".join(tangled_texts(300)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("normaliser", "unknown_token"),
    [("NFD", "<unk>"), ("NFKD", "<unk>"), ("StripAccents", None), ("BertNormalizer", None)],
)
@pytest.mark.parametrize("pre_tokenizer", ["Whitespace", "WhitespaceSplit", "Metaspace"])
def test_chunks_with_the_other_listed_steps(normaliser, unknown_token, pre_tokenizer):
    backend = tokenizers.Tokenizer(models.BPE(unk_token=unknown_token))
    backend.normalizer = getattr(normalizers, normaliser)()
    backend.pre_tokenizer = getattr(pre_tokenizers, pre_tokenizer)()
    if pre_tokenizer == "Metaspace":
        backend.decoder = decoders.Metaspace()
    tokenizer = train(backend, tangled_texts(60), 400, special_tokens=["<unk>", "<s>"])
    assert cuts_at_spaces(engine_of(tokenizer))
    assert_pages_agree_with_the_whole(tokenizer, "".join(tangled_texts(300)))
    assert_pages_agree_with_the_whole(tokenizer, " ".join(article[:30] for article in bundled_sample()))
    assert_pages_agree_with_the_whole(tokenizer, "red kite a b")


@pytest.mark.parametrize(
    ("make", "in_chunks"),
    [
        pytest.param(lambda: revealing([GPT2]), True, id="gpt2"),
        pytest.param(lambda: revealing([GPT2], normalizers.NFKC()), True, id="NFKC"),
        pytest.param(lambda: real("xlm-roberta-base"), True, id="Unigram"),
        pytest.param(lambda: revealing([r"\w+ \w+"]), False, id="a pre-token spans a space"),
        pytest.param(lambda: revealing([]), False, id="no split"),
        pytest.param(lambda: revealing([GPT2], normalizers.Replace("d k", "dk")), False, id="a space is replaced"),
        pytest.param(lambda: revealing([GPT2], added=["red kite"]), False, id="an added token spans a space"),
        pytest.param(lambda: revealing([GPT2], added=[AddedToken("red", rstrip=True)]), False, id="one strips a space"),
    ],
)
def test_a_pipeline_that_looks_across_spaces_is_counted_whole(make, in_chunks):
    tokenizer = make()
    assert cuts_at_spaces(engine_of(tokenizer)) == in_chunks
    assert_pages_agree_with_the_whole(tokenizer, "the red kite and the red kite")


def test_chunks_under_turkish_lowercasing():
    tokenizer = revealing([GPT2], normaliser_of(Recipe(lowercase=True, lowercase_rules="turkic")))
    assert cuts_at_spaces(engine_of(tokenizer))
    assert_pages_agree_with_the_whole(tokenizer, "IRK İki I\u0307 I İ ÎMA I\u0302MA " + "".join(tangled_texts(100)))


def test_an_edit_recounts_only_its_own_chunk(monkeypatch):
    text = " ".join(bundled_sample()[:20])
    split_window(real("gpt2"), text, range(10), False, False)
    count = Mock(wraps=chunks._count)
    monkeypatch.setattr(chunks, "_count", count)
    split_window(real("gpt2"), f"qzj{text}", range(10), False, False)
    count.assert_called_once()
    _, recounted, _ = count.call_args.args
    assert [chunk.start for chunk in recounted] == [0]
