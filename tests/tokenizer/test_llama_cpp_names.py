import itertools
import unicodedata
from functools import cache

import pytest
from gguf import TokenType

from tokenloupe import load_tokenizer
from tokenloupe.tokenizer.engine import BYTE_CHARACTERS, BYTE_TOKENS, byte_level_spelling
from tokenloupe.tokenizer.llama_cpp import PRE_BY_NAME, PRES, llama_cpp_pre

from ..support import bundled_sample, tangled_texts
from .gguf_files import write_gguf
from .llama_tokenize import SEPARATOR, UnknownToThisBuild, differing_texts, llama_ids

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
    is_first_of_its_row = name == PRE_BY_NAME[name].names[0]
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
    assert len(PRE_BY_NAME) == sum(len(pre.names) for pre in PRES)
