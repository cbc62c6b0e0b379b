"""Measure what `tokenizers` takes each character to be, and write that down for the browser's tokenizer.

The library's parts follow several versions of Unicode, and a browser follows yet another. With these tables, a
browser's own version changes no id. Run this again when the library's version changes.
"""

import json
import sys
import unicodedata
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path

import tokenizers
from tokenizers import Regex, normalizers, pre_tokenizers

TARGET = Path(__file__).parents[1] / "tokenloupe" / "sharing" / "static" / "unicode.js"
_CATEGORIES = "Lu Ll Lt Lm Lo Mn Mc Me Nd Nl No Pc Pd Ps Pe Pi Pf Po Sm Sc Sk So Zs Zl Zp Cc Cf Co Cn"
_SCRIPTS = (
    "Arabic Bengali Cyrillic Devanagari Ethiopic Greek Han Hangul Hebrew Hiragana Katakana Khmer Lao Latin Myanmar "
    "Tamil Thai Tibetan"
)
_CHARACTERS = "".join(chr(point) for point in range(sys.maxunicode + 1) if not 0xD800 <= point <= 0xDFFF)
_LAST_MARK = "\u0345"  # It has the highest combining class, so normalising moves every other mark before it.


def matching(pattern: str) -> str:
    return str(normalizers.Replace(Regex(f"(?!{pattern})(?m:.)"), "").normalize_str(_CHARACTERS))


def changed_by(normaliser: normalizers.Normalizer) -> list[str]:
    return [character for character in _CHARACTERS if normaliser.normalize_str(character) != character]


def deleted_by(normaliser: normalizers.Normalizer) -> list[str]:
    return [character for character in _CHARACTERS if not normaliser.normalize_str(character)]


def between_letters(step: pre_tokenizers.PreTokenizer, *, pieces: int) -> Iterable[str]:
    return (character for character in _CHARACTERS if len(step.pre_tokenize_str(f"a{character}a")) == pieces)


def combining_classes() -> dict[int, list[str]]:
    decompose: Callable[[str], str] = normalizers.NFD().normalize_str
    classes: dict[int, list[str]] = {}
    for mark in filter(unicodedata.combining, _CHARACTERS):
        if decompose(_LAST_MARK + mark) == mark + _LAST_MARK:
            classes.setdefault(unicodedata.combining(mark), []).append(mark)
    return classes


def spelt(characters: Iterable[str]) -> str:
    """The steps, in hexadecimal, from each edge of a range to the next: A to Z is "41 1a"."""
    points = set(map(ord, characters))
    edges = sorted(points ^ {point + 1 for point in points})
    return " ".join(f"{after - before:x}" for before, after in pairwise([0, *edges]))


def main() -> None:
    bert_off = {"clean_text": False, "handle_chinese_chars": False, "strip_accents": False, "lowercase": False}
    tables = {
        "properties": {name: matching(rf"\p{{{name}}}") for name in f"{_CATEGORIES} {_SCRIPTS}".split()},
        "combiningClasses": combining_classes(),
        "sets": {
            "space": matching(r"\s"),
            "word": matching(r"\w"),
            "wordInBrackets": matching(r"[\w]"),
            "rustWord": between_letters(pre_tokenizers.Whitespace(), pieces=1),
            "number": between_letters(pre_tokenizers.Digits(), pieces=3),
            "punctuation": between_letters(pre_tokenizers.Punctuation(), pieces=3),
            "mark": deleted_by(normalizers.StripAccents()),
            "bertControl": deleted_by(normalizers.BertNormalizer(**bert_off | {"clean_text": True})),
            "bertAccent": deleted_by(normalizers.BertNormalizer(**bert_off | {"strip_accents": True})),
            "bertChinese": changed_by(normalizers.BertNormalizer(**bert_off | {"handle_chinese_chars": True})),
            "nmtControl": deleted_by(normalizers.Nmt()),
            "nmtChanged": changed_by(normalizers.Nmt()),
            "capital": changed_by(normalizers.Lowercase()),
            "decomposable": changed_by(normalizers.NFKD()),
        },
    }
    written = {
        group: {name: spelt(characters) for name, characters in table.items()}  # type: ignore[attr-defined]
        for group, table in tables.items()
    }
    TARGET.write_text(
        f"// What tokenizers {tokenizers.__version__} takes each character to be. "
        "scripts/build_unicode_tables.py writes this file.\n"
        '/** @type {Record<"properties" | "combiningClasses" | "sets", Record<string, string>>} */\n'
        f"const UNICODE = {json.dumps(written, indent=2)};\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
