"""Parting a text at seams changes no id and no figure: each page is checked against the text split whole."""

from functools import cache
from unittest.mock import Mock

import pytest
import tokenizers
from tokenizers import decoders, models, normalizers, pre_tokenizers, trainers

from tokenloupe import load_corpus, split
from tokenloupe.splitting import chunks, segments
from tokenloupe.splitting import chunks as seams
from tokenloupe.splitting.segments import split_window
from tokenloupe.splitting.views import splits_html
from tokenloupe.tokenizer.engine import BYTE_TOKENS
from tokenloupe.tokenizer.handle import engine_of
from tokenloupe.tokenizer.patterns import GPT2, RECIPE_PATTERNS, TESTED_SPLITS
from tokenloupe.tokenizer.shortcuts import allowed_seams

from ..support import bundled_sample, real, tangled_texts
from ..tokenizer.revealing_inputs import revealing
from .built_tokenizers import ours, with_prefix_space
from .test_chunks import assert_pages_agree_with_the_whole

SPLITS = sorted(TESTED_SPLITS)
MIXED = "\n".join(article[:40] for article in bundled_sample()[::3]) + "".join(tangled_texts(150))


@pytest.fixture
def many_seams(monkeypatch):
    monkeypatch.setattr(seams, "_STEP", 32)
    monkeypatch.setattr(segments, "_LONGEST_CHUNK", 0)


@cache
def like_gemma():
    """A BPE with byte fallback that merges across spaces."""
    backend = tokenizers.Tokenizer(models.BPE(byte_fallback=True))
    backend.normalizer = normalizers.Replace(" ", "▁")
    backend.pre_tokenizer = pre_tokenizers.Split(" ", "merged_with_previous")
    backend.decoder = decoders.Sequence([decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()])
    trainer = trainers.BpeTrainer(vocab_size=1500, special_tokens=list(BYTE_TOKENS), show_progress=False)
    backend.train_from_iterator(load_corpus().units("eng_Latn"), trainer)
    without_added_tokens = tokenizers.Tokenizer(backend.model)
    for stage in ("normalizer", "pre_tokenizer", "decoder"):
        setattr(without_added_tokens, stage, getattr(backend, stage))
    return ours(without_added_tokens)


def named(name):
    return like_gemma() if name == "like gemma" else real(name)


def assert_exact_in_many_chunks(tokenizer, text):
    found, _ = segments._count_in_chunks(engine_of(tokenizer), tokenizer.fingerprint, text, False)
    assert sum(not chunk.text.startswith(" ") for chunk in found) > 20
    assert_pages_agree_with_the_whole(tokenizer, text)


@pytest.mark.parametrize("name", ["gpt2", "smollm2", "bytes", "like gemma"])
@pytest.mark.parametrize("space", [" ", ""])
def test_seams_in_many_scripts(many_seams, name, space):
    assert_exact_in_many_chunks(named(name), MIXED.replace(" ", space))


@pytest.mark.parametrize("index", range(len(SPLITS)))
def test_seams_with_each_listed_split(many_seams, index):
    normaliser = normalizers.NFC() if index % 2 else None
    assert_exact_in_many_chunks(revealing(SPLITS[index], normaliser), MIXED.replace(" ", ""))


@pytest.mark.parametrize("name", ["words", "letters"])
def test_seams_beside_dividers(many_seams, name):
    # The model merges no two bytes outside ASCII, so only the ! shows where the split ends a word.
    assert_exact_in_many_chunks(revealing([RECIPE_PATTERNS[name]]), "ཀཁ་!ሰው፡!ab,ខម\u200b!" * 150)


@pytest.mark.parametrize("start", ["", "b", "bb", "bbb"])
def test_a_run_of_one_letter_is_cut_from_its_start(start):
    assert_pages_agree_with_the_whole(real("gpt2"), start + "a" * 4000)


@pytest.mark.parametrize(
    "make",
    [with_prefix_space, lambda: real("mbert"), lambda: revealing([GPT2], added=["<" + "long" * 9 + ">"])],
)
def test_what_adds_a_space_or_is_no_bpe_or_has_a_long_token_gets_no_seams(make):
    assert allowed_seams(engine_of(make())) is None


@pytest.mark.parametrize(("name", "code"), [("gpt2", "tha_Thai"), ("like gemma", "eng_Latn")])
def test_a_key_recounts_little(monkeypatch, name, code):
    text = " ".join(load_corpus().units(code))
    if code == "tha_Thai":
        text = text.replace(" ", "")
    split_window(named(name), text, range(10), False, False)
    count = Mock(wraps=chunks._count)
    monkeypatch.setattr(chunks, "_count", count)
    split_window(named(name), f"q{text}", range(10), False, False)
    _, recounted, _ = count.call_args.args
    assert sum(len(chunk.text) for chunk in recounted) < len(text) / 5


@pytest.mark.parametrize("name", ["gpt2", "like gemma", "mbert", "xlm-roberta-base"])
@pytest.mark.parametrize("raw", [False, True])
def test_thousands_of_marks_are_counted_exactly_and_drawn_briefly(name, raw):
    tokenizer = named(name)
    text = "red a" + "\u0301\u0323\u0308" * 7000 + " kite"
    page = split_window(tokenizer, text, range(1000), False, False)
    assert page.ids == split(tokenizer, text).ids
    assert len(splits_html([(tokenizer, "#000", page)], raw=raw)) < 10_000
