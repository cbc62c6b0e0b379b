"""A text's script, whether that script puts spaces between words, and the words themselves.

The script is judged on an even sample of the characters, so the cost is the same for a corpus of any size.
"""

from collections import Counter
from collections.abc import Iterable

import regex

from .characters import code_points

_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}\p{Yi}\p{Javanese}"
    r"\p{Balinese}\p{Tai_Tham}\p{Tai_Le}\p{New_Tai_Lue}\p{Tai_Viet}]"
)
_LETTER = regex.compile(r"[\p{L}\p{M}]")
_ETHIOPIC_WORDSPACE = "፡"
_COMMON_SCRIPT = "Zyyy"
_SAMPLE_CHARACTERS = 20_000


def script_of(text: str) -> str | None:
    """The ISO 15924 code of the script that most letters of `text` are in."""
    from fontTools.unicodedata import script

    counts: Counter[str] = Counter()
    for character, count in _character_counts(sample_of(text)).items():
        if character.isalpha():
            counts[script(character)] += count
    del counts[_COMMON_SCRIPT]
    if not counts:
        return None
    main, _ = counts.most_common(1)[0]
    kana = counts["Hira"] + counts["Kana"]
    if main in ("Hani", "Hira", "Kana") and kana > counts["Hani"] / 10:
        return "Jpan"
    return main


def script_name(code: str) -> str:
    from fontTools import unicodedata

    if code == "Jpan":  # A mixture of scripts, which Unicode has no name for.
        return "Japanese"
    return str(unicodedata.script_name(code, default=code))


def written_with_spaces(text: str) -> bool:
    """False where counting runs between whitespace would count phrases, as in Chinese or Thai."""
    sample = sample_of(text)
    if sample.isascii():
        return True
    if sample.count(_ETHIOPIC_WORDSPACE) > sample.count(" "):
        return False
    counts = _character_counts(sample)
    return _count_matching(_UNSPACED, counts) <= _count_matching(_LETTER, counts) / 3


def is_unspaced(word: str) -> bool:
    """Whether it has a letter of a script that puts no spaces between words."""
    return _UNSPACED.search(word) is not None


def count_words(text: str) -> tuple[int, int]:
    """The number of words, which are runs between whitespace, and the number of characters in them."""
    words = text.split()
    return len(words), len("".join(words))


def word_frequencies(units: Iterable[str], most_characters: int | None = None) -> Counter[str]:
    """How often each word occurs. Reading stops after the unit that passes `most_characters`."""
    words: Counter[str] = Counter()
    characters_read = 0
    for unit in units:
        words.update(unit.split())
        characters_read += len(unit)
        if most_characters and characters_read > most_characters:
            break
    return words


def sample_of(text: str) -> str:
    """Characters taken evenly from all of `text`."""
    step = len(text) // _SAMPLE_CHARACTERS + 1
    return text[::step]


def _count_matching(pattern: regex.Pattern[str], counts: dict[str, int]) -> int:
    distinct_characters = "".join(counts)
    return sum(counts[character] for character in pattern.findall(distinct_characters))


def _character_counts(text: str) -> dict[str, int]:
    if len(text) < _SAMPLE_CHARACTERS // 4:  # A sentence should not wait for numpy to be imported.
        return Counter(text)
    import numpy as np

    points, counts = np.unique(code_points(text), return_counts=True)
    return dict(zip(map(chr, points.tolist()), counts.tolist(), strict=True))
