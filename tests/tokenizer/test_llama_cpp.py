import json
from functools import cache

import pytest
import tokenizers
from tokenizers import AddedToken, Regex, models, normalizers, pre_tokenizers, trainers

from tokenloupe import load_corpus
from tokenloupe.tokenizer.engine import Definition
from tokenloupe.tokenizer.llama_cpp import llama_cpp_pre
from tokenloupe.tokenizer.patterns import PATTERNS, RECIPE_PATTERNS

from ..support import real
from .gguf_files import as_gguf
from .llama_tokenize import SEPARATOR, differing_texts
from .revealing_inputs import from_json

GPT2 = pre_tokenizers.ByteLevel(add_prefix_space=False)


@cache
def texts():
    corpus = load_corpus()
    articles = ["In 1948, 123456 l'été e\u0301te\u0301 ÉCOLE  \n\n kite <mask> abcd"] * 20
    for code in ("eng_Latn", "fra_Latn", "hin_Deva"):
        articles += corpus.units(code)[:12]
    return articles


def splitting(*regexes):
    splits = [pre_tokenizers.Split(Regex(regex), "isolated") for regex in regexes]
    return pre_tokenizers.Sequence([*splits, pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)])


def trained(pre_tokenizer, normaliser=None, added=()):
    backend = tokenizers.Tokenizer(models.BPE())
    backend.pre_tokenizer = pre_tokenizer
    backend.normalizer = normaliser
    alphabet = pre_tokenizers.ByteLevel.alphabet()
    trainer = trainers.BpeTrainer(
        vocab_size=900, initial_alphabet=alphabet, special_tokens=[SEPARATOR], show_progress=False
    )
    backend.train_from_iterator(texts(), trainer)
    backend.add_tokens(list(added))
    return backend.to_str()


def with_unreachable_word(tokenizer_json, ignore_merges):
    definition = json.loads(tokenizer_json)
    model = definition["model"]
    model["vocab"]["Ġconscience"] = model["vocab"].get("Ġconscience", len(model["vocab"]))
    model["merges"] = [merge for merge in model["merges"] if "".join(merge) != "Ġconscience"]
    model["ignore_merges"] = ignore_merges
    return json.dumps(definition)


def differing(tmp_path, tokenizer_json, pre):
    return differing_texts(as_gguf(tmp_path / f"{pre}.gguf", tokenizer_json, pre), from_json(tokenizer_json), texts())


SAME = {
    "gpt2": (lambda: trained(GPT2), "gpt-2"),
    "llama3": (lambda: trained(splitting(*PATTERNS["llama3"].regexes)), "llama-bpe"),
    "qwen2": (lambda: trained(splitting(*PATTERNS["qwen2"].regexes)), "qwen2"),
    "qwen35": (lambda: trained(splitting(*PATTERNS["qwen35"].regexes)), "qwen35"),
    "single digits": (lambda: trained(pre_tokenizers.Sequence([pre_tokenizers.Digits(True), GPT2])), "smollm"),
    "an added word": (lambda: trained(GPT2, added=["kite"]), "gpt-2"),
    "merges always": (lambda: with_unreachable_word(trained(splitting(*PATTERNS["llama3"].regexes)), False), "dbrx"),
    "merges skipped": (
        lambda: with_unreachable_word(trained(splitting(*PATTERNS["llama3"].regexes)), True),
        "llama-bpe",
    ),
}
# With a word of the reason, and the nearest name, under which llama.cpp is shown to differ.
DIFFERENT = {
    "words": (lambda: trained(splitting(RECIPE_PATTERNS["words"])), "no name for the pattern", "qwen35"),
    "o200k": (lambda: trained(splitting(*PATTERNS["o200k"].regexes)), "“gpt-4o”, only approximates", "gpt-4o"),
    "NFC": (lambda: trained(GPT2, normalizers.NFC()), "normalises text (NFC)", "gpt-2"),
    "prefix": (lambda: trained(pre_tokenizers.ByteLevel(add_prefix_space=True)), "space before", "gpt-2"),
    "Metaspace": (lambda: trained(pre_tokenizers.Metaspace()), "not byte-level", "sarvam-moe"),
    "ignore_merges": (lambda: with_unreachable_word(trained(GPT2), True), "ignore_merges", "gpt-2"),
    "lstrip": (lambda: trained(GPT2, added=[AddedToken("<mask>", lstrip=True)]), "<mask> depends", "gpt-2"),
    "overlap": (lambda: trained(GPT2, added=["ab", "bcd"]), "“ab” and “bcd”", "gpt-2"),
}


@pytest.mark.parametrize("case", SAME)
def test_a_yes_holds_in_llama_cpp(tmp_path, case):
    build, pre = SAME[case]
    tokenizer_json = build()
    verdict = llama_cpp_pre(Definition(tokenizer_json))
    assert verdict.pre == pre
    assert f"“{pre}”" in verdict.sentence
    assert differing(tmp_path, tokenizer_json, pre) == []


@pytest.mark.parametrize("case", DIFFERENT)
def test_a_no_gives_its_reason_and_holds_in_llama_cpp(tmp_path, case):
    build, reason, nearest = DIFFERENT[case]
    tokenizer_json = build()
    verdict = llama_cpp_pre(Definition(tokenizer_json))
    assert verdict.pre is None
    assert reason in verdict.sentence
    assert differing(tmp_path, tokenizer_json, nearest)


def test_other_models_and_missing_bytes_are_not_promised():
    unigram = tokenizers.Tokenizer(models.Unigram([("a", -1.0)]))
    assert "it is a Unigram" in llama_cpp_pre(Definition(unigram.to_str())).sentence
    assert "no token for some bytes" in llama_cpp_pre(real("smollm2").read()).sentence
    assert llama_cpp_pre(real("gpt2").read()).pre == "gpt-2"
