"""The patterns that split text into words: our recipes' own, and those of published byte-level tokenizers.

The published ones are from the models' tokenizer.json files, as listed in llama.cpp's `llama-vocab.cpp`.
"""

from dataclasses import dataclass

from ..errors import OptionError

GPT2 = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)"
LEAD = r"[^\r\n\p{L}\p{N}]?"
SYMBOLS = r" ?[^\s\p{L}\p{N}]+"
SPACES = r"\s*[\r\n]+|\s+(?!\S)|\s+"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"

# A word is letters, with their combining marks, joiners, and apostrophes that have a letter on each side.
# Every run is capped, so that text without spaces does not become one endless word.
_WORD = r"(?:[\p{L}\p{M}\x{200C}\x{200D}]|(?<=[\p{L}\p{M}])['’](?=\p{L})){1,64}"
_NOT_WORDS = r" ?\p{N}{1,64}| ?[^\s\p{L}\p{N}]{1,64}|\s{1,64}(?!\S)|\s{1,64}"
WORD_DIVIDERS = (
    "\N{TIBETAN MARK INTERSYLLABIC TSHEG}\N{TIBETAN MARK DELIMITER TSHEG BSTAR}\N{ETHIOPIC WORDSPACE}"
    "\N{RUNIC SINGLE PUNCTUATION}\N{ZERO WIDTH SPACE}\N{WORD SEPARATOR MIDDLE DOT}"
)
"""These do a space's work, after every word or syllable. Left alone, each would cost a token of its own."""
_DIVIDER = "[" + "".join(rf"\x{{{ord(divider):04X}}}" for divider in WORD_DIVIDERS) + "]"
LETTERS = f" ?{_WORD}|{_NOT_WORDS}"
"""The split `letters`, in which a divider stands alone like other punctuation."""
RECIPE_PATTERNS = {
    "words": f" ?{_WORD}{_DIVIDER}?|{_NOT_WORDS}",
    "letters": LETTERS,
    "gpt2": GPT2,
    # Each punctuation mark but the hyphen stands alone, as does whitespace other than the space.
    "punctuation": r" ?(?:[^\s\p{P}]|-)+| ?\p{P}|\s",
}

# Each is a regex and its replacement, which go before Unicode's lowercasing. That makes İ an i with a second dot,
# and I an i where Turkish has ı. An I under an accent is left to it, so that Î is î in every normal form.
_DOTTED_I = (r"\x{0130}|I\x{0307}", "i")
_DOTLESS_I = (r"I(?!\p{M})", "\N{LATIN SMALL LETTER DOTLESS I}")
BEFORE_LOWERCASING = {"turkic": (_DOTTED_I, _DOTLESS_I), "mixed": (_DOTTED_I,)}

# These bound a word whose cuts are pinned, as `making/pinning.py` explains.
_IN_WORD = r"[\p{L}\p{M}\p{N}\x{200C}\x{200D}]"
WORD_START = rf"(?<!{_IN_WORD})(?<![\p{{L}}\p{{M}}]['’])"
WORD_END = rf"(?!{_IN_WORD}|['’]\p{{L}})"
# Without spaces, a word may stand anywhere but inside a syllable: after a Thai or Lao vowel that is written first, or
# a sign that stacks the next consonant, and before a mark or a vowel that is written last.
SYLLABLE_START = r"(?<![\x{0E40}-\x{0E44}\x{0EC0}-\x{0EC4}\x{1039}\x{17D2}])"
SYLLABLE_END = r"(?![\p{M}\x{0E30}\x{0E32}\x{0E33}\x{0EB0}\x{0EB2}\x{0EB3}])"
PINNED_WORDS = tuple(f"{space}?(?:{start}" for space in " ▁" for start in (WORD_START, SYLLABLE_START))
"""How the pattern starts that sets pinned words apart."""
AFTER_PINNED_PIECES = "|(?!)|"
"""It matches nothing, and shows where the pinned pieces end and the recipe's own pattern starts."""


def after_metaspace(pattern: str) -> str:
    """A recipe's pattern, for text in which each space has become `▁`."""
    return pattern.replace(" ?", "▁?").replace(r"[^\s", r"[^▁\s")


def by_letters(digits: str, *, word: str = r"\p{L}+", symbols: str = SYMBOLS + r"[\r\n]*", spaces: str = SPACES) -> str:
    """The family of GPT-4's pattern, whose members differ mostly in how many digits go together."""
    return f"{CONTRACTION}|{LEAD}{word}|{digits}|{symbols}|{spaces}"


def by_case(ending: str, digits: str) -> str:
    """The family of GPT-4o's pattern, which also splits where a capital follows a small letter."""
    words = f"{LEAD}{_UPPER}*{_LOWER}+{ending}|{LEAD}{_UPPER}+{_LOWER}*{ending}"
    return rf"{words}|{digits}|{SYMBOLS}[\r\n/]*|{SPACES}"


@dataclass(frozen=True)
class Pattern:
    regexes: tuple[str, ...]
    """Each splits the pieces that the one before it left."""
    ignore_merges: bool = False
    """A word that is in the vocabulary is one token, whatever the merges would make of it."""
    adds_bos: bool = False


PATTERNS = {
    "gpt2": Pattern((GPT2,)),
    "cl100k": Pattern((by_letters(r"\p{N}{1,3}"),)),
    "llama3": Pattern((by_letters(r"\p{N}{1,3}"),), ignore_merges=True, adds_bos=True),
    "qwen2": Pattern((by_letters(r"\p{N}"),)),
    "qwen35": Pattern((by_letters(r"\p{N}", word=r"[\p{L}\p{M}]+", symbols=r" ?[^\s\p{L}\p{M}\p{N}]+[\r\n]*"),)),
    "o200k": Pattern((by_case(f"{CONTRACTION}?", r"\p{N}{1,3}"),)),
    "tekken": Pattern((by_case("", r"\p{N}"),), ignore_merges=True, adds_bos=True),
    "smollm": Pattern((r"\p{N}", GPT2)),
    "falcon": Pattern((r"[\p{P}$+<=>^~|`]+", GPT2, "[0-9]{3}")),
    "deepseek-coder": Pattern(
        (r"[\r\n]", r"\s?\p{L}+", r"\s?\p{P}+", "[\u4e00-\u9fa5\u0800-\u4e00\uac00-\ud7ff]+", r"\p{N}")
    ),
    "deepseek-v3": Pattern(
        (
            r"\p{N}{1,3}",
            "[\u4e00-\u9fa5\u3040-\u30ff]+",
            r"[!-/:-@\[-`{-~][A-Za-z]+|[^\r\n\p{L}\p{P}\p{S}]?[\p{L}\p{M}]+| ?[\p{P}\p{S}]+[\r\n]*|" + SPACES,
        )
    ),
}

# The same as "deepseek-v3" above, as its tokenizer.json spells it.
DEEPSEEK_AS_PUBLISHED = (
    r"\p{N}{1,3}",
    "[\u4e00-\u9fa5\u3040-\u309f\u30a0-\u30ff]+",
    r"""[!"#$%&'()*+,\-./:;<=>?@\[\\\]^_`{|}~][A-Za-z]+|"""
    "[^\r\n\\p{L}\\p{P}\\p{S}]?[\\p{L}\\p{M}]+| ?[\\p{P}\\p{S}]+[\r\n]*|\\s*[\r\n]+|\\s+(?!\\S)|\\s+",
)
_TESTED_NAMES = ("gpt2", "llama3", "qwen2", "o200k", "tekken", "smollm", "deepseek-v3")
TESTED_SPLITS = frozenset(
    [PATTERNS[name].regexes for name in _TESTED_NAMES]
    + [(pattern,) for pattern in RECIPE_PATTERNS.values()]
    + [DEEPSEEK_AS_PUBLISHED]
)
"""The splits for which tests show that `shortcuts.py` and `bulk.py` change no id."""

CASINGS = ("cased", "uncased")
CHOICES = (*PATTERNS, *CASINGS)


def choose_pattern(choice: str | None, assumed: str, name: str) -> tuple[Pattern, str]:
    """The pattern for a file that records none, and a note that says which it is."""
    if choice is None:
        others = ", ".join(other for other in PATTERNS if other != assumed)
        note = f"{name} does not record how text is split into words, so {assumed}'s pattern is assumed"
        return PATTERNS[assumed], f"{note} and ids may be approximate. To choose another, add # and one of: {others}."
    if choice not in PATTERNS:
        raise OptionError(f"There is no split pattern “{choice}”. Choose from: {', '.join(PATTERNS)}.")
    return PATTERNS[choice], f"Read from {name}, and split into words by the chosen pattern, {choice}."
