"""Speed never changes an id: fastokens and word counting against plain `tokenizers`, on real and generated text.

Cutting a long text in chunks is tested in `tests/splitting/`.
"""

import json
import random
import sys
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
import tokenizers
from packaging.requirements import Requirement
from tokenizers import AddedToken, decoders, models, normalizers, pre_tokenizers, trainers

from tokenloupe import compare, load_corpus, load_tokenizer
from tokenloupe.comparing.counting import tally, tally_each
from tokenloupe.tokenizer.bulk import BulkEncoder, _load_bulk_encoder, bulk_encoder, suits_fastokens
from tokenloupe.tokenizer.engine import BYTE_CHARACTERS, BYTE_TOKENS
from tokenloupe.tokenizer.handle import engine_of
from tokenloupe.tokenizer.offsets import count_lost
from tokenloupe.tokenizer.patterns import GPT2, TESTED_SPLITS, WORD_DIVIDERS
from tokenloupe.tokenizer.shortcuts import cuts_at_spaces
from tokenloupe.tokenizer.word_counting import WordCounter, Words, suits_word_counting

from ..support import ROOT, bundled_sample, data, large_baseline, lines, real, silbe, tangled_texts
from .revealing_inputs import from_json, revealing, unicode_sample

SPLITS = sorted(TESTED_SPLITS)
PLENTY = 10**9  # Of characters, so that loading fastokens always pays.
WITH_FASTOKENS = ["gpt2", "smollm2", "bytes", "silbe", "qwen3", "deepseek_v3"]


@cache
def named(name):
    if name == "silbe":
        return silbe(4096)
    if name in ("qwen3", "deepseek_v3"):
        return load_tokenizer(large_baseline(name))
    return real(name)


@cache
def german_articles():
    return list(load_corpus().units("deu_Latn"))


@cache
def german_json():
    """A byte-level BPE that puts a space before each text."""
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    backend.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(vocab_size=4096, initial_alphabet=list(BYTE_CHARACTERS), show_progress=False)
    backend.train_from_iterator([*german_articles(), *bundled_sample()], trainer)
    return backend.to_str()


def assert_bulk_agrees(tokenizer, texts):
    bulk = bulk_encoder(tokenizer, PLENTY)
    taken = [text for text, declined in zip(texts, bulk.declines(texts), strict=True) if not declined]
    assert len(taken) > 0.5 * len(texts)
    all_ids, lengths = bulk.encode(taken)
    fast_ids = np.split(all_ids, np.cumsum(lengths)[:-1])
    slow_ids = engine_of(tokenizer).ids(taken)
    for text, fast, slow in zip(taken, fast_ids, slow_ids, strict=True):
        assert fast.tolist() == slow, text


@pytest.mark.slow
@pytest.mark.parametrize("number", range(len(SPLITS)))
def test_each_listed_split(number):
    normaliser = normalizers.NFC() if number % 2 else None
    tokenizer = revealing(SPLITS[number], normaliser)
    dividers = [f"a{divider}b{divider}{divider}!c{divider} 1{divider}" for divider in WORD_DIVIDERS]
    assert_bulk_agrees(tokenizer, [*bundled_sample(2), *unicode_sample(), *tangled_texts(1500), *dividers])


@pytest.mark.slow
@pytest.mark.parametrize("name", WITH_FASTOKENS)
def test_a_fast_tally_is_the_slow_one(name):
    tokenizer = named(name)
    assert isinstance(bulk_encoder(tokenizer, PLENTY), BulkEncoder)
    texts = [*bundled_sample(2), *tangled_texts(1000), "", "a\u180e b", "\ud800", *unicode_sample()[:300]]
    fast = tally_each(tokenizer, {"x": lambda: texts}, False, PLENTY)["x"]
    slow = tally(tokenizer, texts)
    assert fast.tokens.tolist() == slow.tokens.tolist()
    assert replace(fast, tokens=None) == replace(slow, tokens=None)
    assert_bulk_agrees(tokenizer, bundled_sample(2))


@pytest.mark.parametrize(
    ("make", "with_fastokens", "with_chunks"),
    [
        (lambda: revealing([GPT2]), True, True),
        (lambda: revealing([r"\w+ \w+"]), False, False),
        (lambda: revealing([]), False, False),
        (lambda: revealing([GPT2], normalizers.Replace("d k", "dk")), False, False),
        (lambda: revealing([GPT2], normalizers.NFKC()), False, True),
        (lambda: revealing([GPT2], added=["red kite"]), True, False),
        (lambda: revealing([GPT2], added=[AddedToken("red", rstrip=True)]), True, False),
        (lambda: real("xlm-roberta-base"), False, True),
    ],
)
def test_other_pipelines_take_no_shortcut(make, with_fastokens, with_chunks):
    tokenizer = make()
    assert suits_fastokens(engine_of(tokenizer)) == with_fastokens
    assert cuts_at_spaces(engine_of(tokenizer)) == with_chunks


HARD_FOR_WORDS = [
    "",
    " ",
    "a  b ",
    "\ud800 a",
    "<s> a<s>b <mask> ＜s＞ <unk> x´y",  # A word with no start, beside one with two.
    "\x01 x´y \x01𐌰 𐌰\u0301 𐌰",
    "a \u0340\u0302 b \u200c\u0301 \uff9e\u0301",
    "\u0600 a\u0600 \u0301",
    "▁ ▁▁a a▁ a\u00a0b \u3164 \ufffd",
    "\u0d4e\u00aa \ufb01\u0301 \u00aa\u093e \u0915\u093c \u0995\u09c7\u09be \u1100\u1161 a\r\nb \x1c\x00 \U0010ffff",
    "a" * 3000,
]


@pytest.mark.slow
@pytest.mark.parametrize("job_characters", [0, PLENTY])
def test_counting_each_word_once_is_counting_them_all(job_characters):
    tokenizer = real("xlm-roberta-base")
    assert suits_word_counting(engine_of(tokenizer))
    mixed = [*bundled_sample(2), *tangled_texts(1000), *unicode_sample()]
    for texts in (mixed, *([text] for text in HARD_FOR_WORDS)):
        fast = tally_each(tokenizer, {"x": partial(iter, texts)}, False, job_characters)["x"]
        slow = tally(tokenizer, texts)
        assert fast.tokens.tolist() == slow.tokens.tolist()
        assert replace(fast, tokens=None) == replace(slow, tokens=None)


def test_words_are_told_apart_by_their_letters_where_their_hashes_agree():
    long = "a" * 100  # Past this, letters weigh the same wherever they stand. A null weighs nothing anywhere.
    texts = [f"{long}bc {long}cb x x\0", f"x {long}bc", "", "\u0301y \u0301 \ud800"]
    words, numbers = Words.of(texts).parted_at_spaces().without_repeats()
    expected = [f"{long}bc", f"{long}cb", "x", "x\0", "x", f"{long}bc", "", "\u0301y \u0301", "\ud800"]
    assert [words.strings()[number] for number in numbers] == expected
    assert sorted(Words.of(["b a b", "a"]).parted_at_spaces().without_repeats()[0].strings()) == ["a", "b"]


def assert_words_agree(tokenizer, words):
    engine = engine_of(tokenizer)
    cut = WordCounter(tokenizer, PLENTY).cut(Words.of(words))
    assert sorted(cut.numbers) == list(range(len(words)))
    in_order = [words[number] for number in cut.numbers]
    slow_ids = engine.ids(in_order)
    for word, fast, slow in zip(in_order, np.split(cut.ids, np.cumsum(cut.lengths)[:-1]), slow_ids, strict=True):
        assert fast.tolist() == slow, ascii(word)
    assert cut.lost.tolist() == count_lost(engine, in_order, slow_ids)


@pytest.mark.slow
def test_the_viterbi_gives_the_ids_of_tokenizers_in_every_script():
    sentences = [line for file in sorted(data("flores200/dev").iterdir()) for line in lines(file)[:8]]
    chance = random.Random(0)
    bases = "aeoAªﬁ·ا\u0600कডேーか한ᄀ𐌰 ©ｶ"
    marks = "\u0301\u0323\u0308\u0653\u093c\u09be\u0bbe\u3099\uff9e\u200c\u200d\ufe0f\u1161\x01"
    accented = ["".join(chance.choices(bases + marks, k=chance.randint(1, 5))) for _ in range(10_000)]
    words = " ".join([*sentences, *tangled_texts(500), *unicode_sample(), *HARD_FOR_WORDS]).split(" ")
    assert_words_agree(real("xlm-roberta-base"), list(dict.fromkeys([*words, *accented])))


@pytest.mark.parametrize("byte_fallback", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_the_viterbi_breaks_ties_and_joins_unknown_characters_as_tokenizers_does(seed, byte_fallback):
    chance = random.Random(seed)
    # Few scores make many ties, `d` is known only inside longer tokens, and some tokens are listed twice.
    tokens = ["".join(chance.choices("▁abcd", k=chance.randint(2, 5))) for _ in range(150)]
    tokens = ["ee", "▁", *"abc", *tokens, *BYTE_TOKENS]
    vocabulary = [(token, chance.choice([-0.1, -0.2, -0.3, -1 / 3, -7.7])) for token in tokens]
    backend = tokenizers.Tokenizer(models.Unigram(vocabulary, 0, byte_fallback))
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    backend.add_tokens(["fa"])
    words = ["".join(chance.choices("aaabbbccdef\t", k=chance.randint(0, 12))) for _ in range(2000)]
    assert_words_agree(from_json(backend.to_str()), words)


@pytest.mark.parametrize(
    "change",
    [
        lambda definition: definition["pre_tokenizer"]["pretokenizers"][1].update(prepend_scheme="first"),
        lambda definition: definition["added_tokens"][0].update(content="a b"),
        lambda definition: definition.update(
            normalizer={"type": "Replace", "pattern": {"String": "a b"}, "content": ""}
        ),
    ],
)
def test_a_unigram_whose_words_are_not_alone_is_counted_whole(change):
    backend = tokenizers.Tokenizer(models.Unigram([("<unk>", 0), ("▁", -1), ("a", -1), ("b", -1)], 0))
    backend.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), pre_tokenizers.Metaspace()])
    backend.add_special_tokens(["<s>"])
    assert suits_word_counting(engine_of(from_json(backend.to_str())))
    definition = json.loads(backend.to_str())
    change(definition)
    assert not suits_word_counting(engine_of(from_json(json.dumps(definition))))


def test_stored_dropout_and_truncation_do_not_reach_the_fast_engine():
    definition = json.loads(german_json())
    definition["model"]["dropout"] = 0.9
    definition["truncation"] = {"max_length": 2, "strategy": "LongestFirst", "stride": 0, "direction": "Right"}
    assert_bulk_agrees(from_json(json.dumps(definition)), bundled_sample())


def test_a_little_text_does_not_load_the_fast_engine():
    assert bulk_encoder(real("gpt2"), 100_000) is None


def every_possible_merge(vocabulary):
    merges = []
    for token in vocabulary:
        for cut in range(1, len(token)):
            if token[:cut] in vocabulary and token[cut:] in vocabulary:
                merges.append([token[:cut], token[cut:]])
    return merges


@pytest.mark.parametrize("ignore_merges", [False, True])
@pytest.mark.parametrize("oddity", ["none", "shuffled", "thinned", "repeated", "other routes"])
def test_merges_that_no_training_would_give(oddity, ignore_merges):
    definition = json.loads(german_json())
    model = definition["model"]
    merges = model["merges"]
    chance = random.Random(0)
    odd_merges = {
        "none": merges,
        "shuffled": chance.sample(merges, len(merges)),
        "thinned": [pair for pair in merges if chance.random() < 0.9],
        "repeated": merges + merges[:300],
        "other routes": every_possible_merge(model["vocab"]),
    }
    model["merges"] = odd_merges[oddity]
    model["ignore_merges"] = ignore_merges
    texts = [*german_articles(), *bundled_sample(2), "e" * 99, "enen" * 99, " " * 99]
    assert_bulk_agrees(from_json(json.dumps(definition)), texts)


def test_without_fastokens_text_is_counted_the_slower_way(monkeypatch, write, tmp_path):
    monkeypatch.setenv("TOKENLOUPE_CACHE", str(tmp_path / "cache"))
    tokenizer = load_tokenizer("bytes")
    line = "Azul fell-awen, a medden! " * 40
    assert bulk_encoder(tokenizer, 100 * len(line)) is not None

    _load_bulk_encoder.cache_clear()
    monkeypatch.setitem(sys.modules, "fastokens", None)  # Python's own mark for a module that cannot be imported.
    assert bulk_encoder(tokenizer, 100 * len(line)) is None
    corpus = load_corpus(write("kab.txt", f"{line}.\n" * 100))
    (row,) = compare([tokenizer], corpus).rows
    assert row.tokens == 100 * (len(line) + 1)
    _load_bulk_encoder.cache_clear()


def test_fastokens_is_required_only_where_it_has_a_wheel():
    (marker,) = [Requirement(line).marker for line in lines(ROOT / "requirements.txt") if line.startswith("fastokens")]
    assert marker.evaluate({"sys_platform": "win32", "platform_machine": "AMD64"})
    assert marker.evaluate({"sys_platform": "darwin", "platform_machine": "arm64"})
    assert marker.evaluate({"sys_platform": "linux", "platform_machine": "aarch64"})
    assert not marker.evaluate({"sys_platform": "win32", "platform_machine": "ARM64"})
    assert not marker.evaluate({"sys_platform": "linux", "platform_machine": "armv7l"})
