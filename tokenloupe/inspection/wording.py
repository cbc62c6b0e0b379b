"""The steps of a pipeline in plain words."""

from ..tokenizer.patterns import PATTERNS, RECIPE_PATTERNS, after_metaspace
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
_BY_LETTERS = "splits into runs of letters, {}, and punctuation, cutting at each combining mark"
_BY_CASE = "splits into words with their combining marks, {}, and punctuation, cutting where a capital begins"
_SPLITS = {
    RECIPE_PATTERNS["words"]: "splits into words with their marks and apostrophes, numbers, and punctuation",
    RECIPE_PATTERNS["gpt2"]: "splits into words, numbers and punctuation as GPT-2 does",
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
    sentence = ", then ".join(map(_describe, steps)) or otherwise
    return f"{sentence[0].upper()}{sentence[1:]}."


def _describe(step: Step) -> str:
    kind = step.get("type", "")
    pattern = next(iter(step.get("pattern", {"": ""}).values()))
    if kind == "BertNormalizer":
        strips = step.get("lowercase") if step.get("strip_accents") is None else step["strip_accents"]
        doings = {
            "removes control characters": step.get("clean_text"),
            "sets each Chinese character apart": step.get("handle_chinese_chars"),
            "removes accents": strips,
            "lowercases": step.get("lowercase"),
        }
        return ", ".join(doing for doing, on in doings.items() if on) or "changes nothing"
    if kind == "Replace":
        return (
            "marks each space"
            if (pattern, step["content"]) == (" ", "▁")
            else f"replaces “{pattern}” with “{step['content']}”"
        )
    if kind == "Prepend":
        return "puts a space in front" if step["prepend"] == "▁" else f"puts “{step['prepend']}” in front"
    if kind == "ByteLevel":
        front = "puts a space in front, " if step.get("add_prefix_space") else ""
        words = (
            "splits into words, numbers and punctuation as GPT-2 does, "
            if step.get("use_regex", "trim_offsets" in step)
            else ""
        )
        return f"{front}{words}{'and ' if front or words else ''}spells text as UTF-8 bytes"
    if kind == "Metaspace":
        front = (
            ""
            if step.get("prepend_scheme") == "never" or step.get("add_prefix_space") is False
            else "puts a space in front, "
        )
        return front + ("keeps each space with the word after it" if step.get("split", True) else "keeps spaces")
    if kind == "Digits":
        return "sets each digit apart" if step.get("individual_digits") else "sets numbers apart"
    if kind == "Split" and step["behavior"] == "Isolated" and not step.get("invert") and pattern in _SPLITS:
        return _SPLITS[pattern]
    if kind == "Split":
        verb = "removes" if step["behavior"] == "Removed" and not step.get("invert") else "splits by"
        return f"{verb} the pattern “{pattern}”"
    return _FIXED.get(kind, f"runs the step {kind}")
