"""The verdict, and each row of the table of pre-tokenizers, against llama.cpp's own `llama-tokenize`."""

import itertools
import json
import unicodedata
from functools import cache

import pytest
import tokenizers
from gguf import TokenType
from tokenizers import AddedToken, Regex, models, normalizers, pre_tokenizers, trainers

from tokenloupe import load_corpus, load_tokenizer
from tokenloupe.tokenizer.engine import BYTE_CHARACTERS, BYTE_TOKENS, Definition, byte_level_spelling
from tokenloupe.tokenizer.llama_cpp import PRE_BY_NAME, PRE_TOKENIZERS, llama_cpp_pre
from tokenloupe.tokenizer.patterns import PATTERNS, RECIPE_PATTERNS

from ..support import bundled_sample, real, tangled_texts
from .gguf_files import as_gguf, write_gguf
from .llama_tokenize import SEPARATOR, UnknownToThisBuild, differing_texts, llama_ids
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


SPLIT_CASES = [
    *(f"a{'7' * length} {'7' * length}b" for length in range(1, 9)),
    *(" " * length + "kite" + " " * length for length in (0, 1, 2, 3, 4, 5, 9, 40)),
    *("\n" * length + "a" + "\n" * length for length in range(1, 5)),
    "a \n \n\n\t\t b\r\n",
    "we'll WE'LL they'Re ''''",
    "redKite REDKite ?!... (a/b)\n/ ;\n\n//",
    "$1+2<=3^4|5`6 .com",
    "<sentinel:12> IMGIMGABZ",
    "Cửa Việt Ωμέγα Өзен",
    "雨傘です、한국어。ㄅㄆ ไทย ！…“a”",
]


def in_unicode_14(text):
    """llama.cpp and `tokenizers` follow different versions of Unicode, and know different new characters."""
    return all(unicodedata.category(character) != "Cn" for character in text)


@cache
def many_texts():
    return (*SPLIT_CASES, *bundled_sample()[::8], *filter(in_unicode_14, tangled_texts(250)))


def is_simply_cased(text):
    """llama.cpp's approximation knows only ASCII's capitals, and older builds cut at combining marks."""
    categories = {unicodedata.category(character) for character in text if not character.isascii()}
    return categories.isdisjoint({"Lu", "Ll", "Lt", "Mn", "Mc", "Me"})


SPELLINGS = {
    "bytes": lambda character: byte_level_spelling(character.encode()),
    "metaspace": lambda character: character.replace(" ", "▁"),
    "plain": lambda character: character,
}


@cache
def revealing_vocabulary(texts, spelling):
    """Any two neighbours in the texts can merge, so that a cut in the wrong place nearly always changes an id."""
    spell = SPELLINGS[spelling]
    base = BYTE_CHARACTERS if spelling == "bytes" else BYTE_TOKENS
    characters = sorted({spell(character) for character in "".join(texts) if character != "\0"})
    merges = {}
    for character in characters:
        for end in range(1, len(character)):
            merges[character[:end], character[end]] = None
    for text in texts:
        for pair in itertools.pairwise(map(spell, text)):
            if set(pair) <= set(characters) and "\0" not in pair:
                merges[pair] = None
    unreachable = [spell("\n") * 3, spell("\n") * 4, "kite"]
    tokens = dict.fromkeys([*base, *characters, *map("".join, merges), *unreachable])
    return [SEPARATOR, *tokens], [" ".join(merge) for merge in merges]


def revealing_gguf(path, name, texts):
    tokens, merges = revealing_vocabulary(texts, PRE_BY_NAME[name].spelling)
    kinds = [int(TokenType.CONTROL)] + [int(TokenType.NORMAL)] * (len(tokens) - 1)
    family = "gemma4" if name == "gemma4" else "gpt2"
    return write_gguf(path, model=family, pre=name, tokens=tokens, token_type=kinds, merges=merges, unknown_token_id=1)


def is_newer_than_9222(folder):
    try:
        llama_ids(revealing_gguf(folder / "probe.gguf", "glm5", tuple(SPLIT_CASES)), "a")
    except UnknownToThisBuild:
        return False
    return True


@pytest.mark.parametrize("name", PRE_BY_NAME)
def test_each_name_gives_llama_cpps_ids(tmp_path, name):
    if name in ("pixtral", "glm4") and is_newer_than_9222(tmp_path):
        pytest.skip(f"{name} follows build 9222, and llama.cpp has changed it since")
    is_first_of_its_row = name == PRE_BY_NAME[name].name
    checked = many_texts() if is_first_of_its_row else tuple(SPLIT_CASES)
    path = revealing_gguf(tmp_path / "m.gguf", name, checked)
    if PRE_BY_NAME[name].approximated:
        checked = list(filter(is_simply_cased, checked))
    try:
        assert differing_texts(path, load_tokenizer(path), checked) == []
    except UnknownToThisBuild:
        load_tokenizer(path)
        pytest.skip(f"this build of llama.cpp is older than {name}")


@pytest.mark.parametrize("name", ["sarvam-moe", "deepseek-llm", "bloom"])
def test_a_tokenizer_read_from_a_gguf_is_told_its_own_name(tmp_path, name):
    tokenizer = load_tokenizer(revealing_gguf(tmp_path / "m.gguf", name, tuple(SPLIT_CASES)))
    assert llama_cpp_pre(tokenizer.read()).pre == name


def test_no_name_is_listed_twice():
    assert len(PRE_BY_NAME) == sum(len(pre.names.split()) for pre in PRE_TOKENIZERS)
