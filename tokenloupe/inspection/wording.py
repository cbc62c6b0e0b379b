"""The steps of a pipeline in plain words."""

from ..tokenizer.formats.charsmap import moves_a_stand_in
from ..tokenizer.patterns import LETTERS, PATTERNS, RECIPE_PATTERNS, after_metaspace
from ..tokenizer.pipeline import Step

_FIXED = {
    "NFC": "composes accents with their letters (NFC)",
    "NFD": "separates accents from their letters (NFD)",
    "NFKC": "composes accents, and simplifies variants such as ﬁ and ² (NFKC)",
    "NFKD": "separates accents, and simplifies variants such as ﬁ and ² (NFKD)",
    "Lowercase": "lowercases",
    "StripAccents": "removes accents",
    "Strip": "trims whitespace at the ends",
    "Nmt": "removes control characters, and turns unusual spaces into plain ones",
    "Precompiled": "applies SentencePiece's character map (usually NFKC, with line ends as spaces)",
    "Whitespace": "splits at whitespace, which it drops, and around punctuation",
    "WhitespaceSplit": "splits at whitespace, which it drops",
    "BertPreTokenizer": "splits at whitespace, which it drops, and around each punctuation mark",
    "Punctuation": "splits around punctuation",
    "UnicodeScripts": "splits where the script changes",
}
_AS_GPT2 = "splits into words, numbers and punctuation as GPT-2 does"
_SPACE_IN_FRONT = "puts a space in front"
_BY_LETTERS = "splits into runs of letters, {}, and punctuation, cutting at each combining mark"
_BY_CASE = "splits into words with their combining marks, {}, and punctuation, cutting where a capital begins"
_SPLITS = {
    RECIPE_PATTERNS["words"]: "splits into words with their marks, apostrophes and dividers, numbers, and punctuation",
    LETTERS: "splits into words with their marks and apostrophes, numbers, and punctuation",
    RECIPE_PATTERNS["gpt2"]: _AS_GPT2,
    RECIPE_PATTERNS["punctuation"]: "splits at whitespace, and around each punctuation mark but the hyphen",
    PATTERNS["llama3"].regexes[0]: _BY_LETTERS.format("groups of up to three digits"),
    PATTERNS["qwen2"].regexes[0]: _BY_LETTERS.format("single digits"),
    PATTERNS["o200k"].regexes[0]: _BY_CASE.format("groups of up to three digits"),
    PATTERNS["tekken"].regexes[0]: _BY_CASE.format("single digits"),
}
_SPLITS |= {after_metaspace(pattern): _SPLITS[pattern] for pattern in RECIPE_PATTERNS.values()}
MODELS = {
    "BPE": "BPE: starts from single symbols, and joins neighbours by a ranked list of merges",
    "Unigram": "Unigram: chooses the most probable way to cover a word with its pieces",
    "WordPiece": "WordPiece: takes the longest known piece, again and again from the left",
    "WordLevel": "Word-level: each word is one token, or unknown",
}


def describe_steps(steps: list[Step], otherwise: str) -> str:
    """One sentence for all the steps, or `otherwise` if there are none."""
    shown = [step for step in steps if not moves_a_stand_in(step)]
    sentence = ", then ".join(map(_describe, shown)) or otherwise
    return f"{sentence[0].upper()}{sentence[1:]}."


def _describe(step: Step) -> str:
    kind = step.get("type", "")
    if kind in _FIXED:
        return _FIXED[kind]
    if kind in _BY_SETTINGS:
        return _BY_SETTINGS[kind](step)
    return f"runs the step {kind}"


def _bert_normaliser(step: Step) -> str:
    strips_accents = step.get("strip_accents")
    if strips_accents is None:  # Left unset, it follows lowercasing.
        strips_accents = step.get("lowercase")
    actions = []
    if step.get("clean_text"):
        actions.append("removes control characters")
    if step.get("handle_chinese_chars"):
        actions.append("sets each Chinese character apart")
    if strips_accents:
        actions.append("removes accents")
    if step.get("lowercase"):
        actions.append("lowercases")
    return ", ".join(actions) or "changes nothing"


def _replace(step: Step) -> str:
    pattern = _pattern(step)
    if pattern == " " and step["content"] == "▁":
        return "marks each space"
    return f"replaces “{pattern}” with “{step['content']}”"


def _prepend(step: Step) -> str:
    if step["prepend"] == "▁":
        return _SPACE_IN_FRONT
    return f"puts “{step['prepend']}” in front"


def _byte_level(step: Step) -> str:
    actions = []
    if step.get("add_prefix_space"):
        actions.append(_SPACE_IN_FRONT)
    # The pre-tokenizer splits unless told not to. The normaliser of the same name has no settings, and never does.
    is_pre_tokenizer = "trim_offsets" in step
    if step.get("use_regex", is_pre_tokenizer):
        actions.append(_AS_GPT2)
    if not actions:
        return "spells text as UTF-8 bytes"
    return ", ".join(actions) + ", and spells text as UTF-8 bytes"


def _metaspace(step: Step) -> str:
    action = "keeps spaces"
    if step.get("split", True):
        action = "keeps each space with the word after it"
    if step.get("prepend_scheme") == "never" or step.get("add_prefix_space") is False:
        return action
    return f"{_SPACE_IN_FRONT}, {action}"


def _digits(step: Step) -> str:
    if step.get("individual_digits"):
        return "sets each digit apart"
    return "sets numbers apart"


def _split(step: Step) -> str:
    pattern = _pattern(step)
    if not step.get("invert"):
        if step["behavior"] == "Isolated" and pattern in _SPLITS:
            return _SPLITS[pattern]
        if step["behavior"] == "Removed":
            return f"removes the pattern “{pattern}”"
    return f"splits by the pattern “{pattern}”"


def _pattern(step: Step) -> str:
    """It is stored as `{"String": …}` or `{"Regex": …}`."""
    (pattern,) = step["pattern"].values()
    return str(pattern)


# The steps whose wording depends on their settings.
_BY_SETTINGS = {
    "BertNormalizer": _bert_normaliser,
    "ByteLevel": _byte_level,
    "Digits": _digits,
    "Metaspace": _metaspace,
    "Prepend": _prepend,
    "Replace": _replace,
    "Split": _split,
}
