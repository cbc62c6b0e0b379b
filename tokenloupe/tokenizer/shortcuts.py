"""Where a text can be parted without changing its tokens, so that Split cuts again only the chunk that was edited.

Most pipelines keep words apart, and a text can be parted before any space between letters. Text without spaces needs
a seam: a place at which a trial shows that the BPE merges nothing. Only the steps that `tests/splitting/` shows to
change no id are listed here, so a text under an unknown pipeline is cut whole.
"""

import re
from dataclasses import dataclass

from tokenizers import AddedToken

from .engine import Engine, Step, isolated_regex, steps
from .patterns import BEFORE_LOWERCASING, GPT2, PATTERNS, RECIPE_PATTERNS, TESTED_SPLITS

_UNICODE_FORMS = {"NFC", "NFD", "NFKC", "NFKD", "Lowercase"}
_PER_WORD_NORMALISERS = {*_UNICODE_FORMS, "BertNormalizer", "StripAccents", "Precompiled"}
_TURKIC_CAPITALS = [
    {"type": "Replace", "pattern": {"Regex": capital}, "content": small}
    for capital, small in BEFORE_LOWERCASING["turkic"]
]
_SPACE_SPLITTERS = {"WhitespaceSplit", "Whitespace", "BertPreTokenizer"}
_PER_WORD_DECODERS = {"ByteLevel", "Metaspace", "WordPiece", "ByteFallback"}

SEAM_REACH = 32
"""How many characters on each side of a seam are tried. An added token must fit in them."""
# These three are the steps of Gemma's pipeline.
_MARKING_SPACES = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
_RESTORING_SPACES = {"type": "Replace", "pattern": {"String": "▁"}, "content": " "}
_AFTER_SPACES = {"type": "Split", "pattern": {"String": " "}, "behavior": "MergedWithPrevious", "invert": False}
_BYTE_DECODERS = {"ByteLevel", "ByteFallback", "Fuse"}
# Started inside a run of letters or of marks, these end it where they would have anyway. One that goes by case may not.
_RESTARTING_SPLITS = {(), *(PATTERNS[name].regexes for name in ("gpt2", "smollm", "llama3", "qwen2"))}


@dataclass(frozen=True)
class Seams:
    """Where a text may be parted besides the end of a word, if a trial shows that the model merges nothing there."""

    in_words: bool
    in_marks: bool
    """Whether a seam may lie inside a long run of combining marks."""
    before_dividers: bool
    """Whether a word ends before a divider such as the tsheg, as it does before other punctuation."""


def cuts_at_spaces(engine: Engine) -> bool:
    """Whether a text, cut before a space between two letters, gives the same tokens as it does whole."""
    if not _keeps_words_apart(engine):
        return False
    if not step_types(engine, "decoder") <= _PER_WORD_DECODERS:
        return False
    return not any(_reaches_across_a_space(token) for token in engine.added.values())


def allowed_seams(engine: Engine) -> Seams | None:
    """The seams of a BPE that adds nothing to the start of a text, nor takes it away in decoding. Else None."""
    if any(len(token.content) > SEAM_REACH for token in engine.added.values()):
        return None
    normalisers = steps(engine.stages["normalizer"])
    if not all(step["type"] == "NFC" or step == _MARKING_SPACES for step in normalisers):
        return None
    if not all(step["type"] in _BYTE_DECODERS or step == _RESTORING_SPACES for step in steps(engine.stages["decoder"])):
        return None

    regexes = _seam_regexes(engine)
    if regexes is None:
        return None
    in_words = regexes in _RESTARTING_SPLITS
    reorders_marks = "NFC" in step_types(engine, "normalizer")
    keeps_dividers = regexes == (RECIPE_PATTERNS["words"],)
    return Seams(in_words=in_words, in_marks=in_words and not reorders_marks, before_dividers=not keeps_dividers)


def is_plain_byte_level(engine: Engine) -> bool:
    """Whether this is a BPE over bytes that splits text by a tested pattern, or the `bytes` tokenizer."""
    if not _is_plain_bpe(engine):
        return False
    pre_tokenizers = steps(engine.stages["pre_tokenizer"])
    if not pre_tokenizers or pre_tokenizers[-1]["type"] != "ByteLevel":
        return False
    *splits, to_bytes = pre_tokenizers
    if splits and to_bytes["add_prefix_space"]:
        return False
    if splits and splits[0]["type"] == "Metaspace" and splits[0]["replacement"] == " ":  # A recipe's prefix space.
        splits = splits[1:]
    regexes = _split_regexes(splits, to_bytes)
    if not regexes:
        return engine.size == 256 and not engine.missing_bytes()
    return regexes in TESTED_SPLITS


def step_types(engine: Engine, stage: str) -> set[str]:
    return {step["type"] for step in steps(engine.stages[stage])}


def first_pre_tokenizer(engine: Engine) -> Step:
    pre_tokenizers = steps(engine.stages["pre_tokenizer"])
    return pre_tokenizers[0] if pre_tokenizers else {}


def _seam_regexes(engine: Engine) -> tuple[str | None, ...] | None:
    """The patterns that split the text before the BPE, or None if its pre-tokenizer does anything else."""
    pre_tokenizers = steps(engine.stages["pre_tokenizer"])
    if _is_plain_bpe(engine) and pre_tokenizers in ([], [_AFTER_SPACES]):
        return ()
    if not is_plain_byte_level(engine) or _MARKING_SPACES in steps(engine.stages["normalizer"]):
        return None
    *splits, to_bytes = pre_tokenizers
    if to_bytes["add_prefix_space"] or pre_tokenizers[0]["type"] == "Metaspace":
        return None
    return _split_regexes(splits, to_bytes)


def _keeps_words_apart(engine: Engine) -> bool:
    normalisers = {step["type"] for step in steps(engine.stages["normalizer"]) if step not in _TURKIC_CAPITALS}
    first = first_pre_tokenizer(engine)
    kind = first.get("type")
    splits_at_spaces = kind in _SPACE_SPLITTERS or (kind == "Metaspace" and first["split"])
    if splits_at_spaces and normalisers <= _PER_WORD_NORMALISERS:
        return True
    return is_plain_byte_level(engine) and normalisers <= _UNICODE_FORMS


def _reaches_across_a_space(token: AddedToken) -> bool:
    if re.search(r"\S\s", token.content):
        return True
    looks_at_what_follows = token.rstrip or token.single_word
    return bool(looks_at_what_follows and token.content[-1].isalpha())


def _is_plain_bpe(engine: Engine) -> bool:
    return engine.model_type == "BPE" and not engine.spelling.prefix and not engine.spelling.suffix


def _split_regexes(splits: list[Step], to_bytes: Step) -> tuple[str | None, ...]:
    regexes = tuple(map(isolated_regex, splits))
    if to_bytes["use_regex"]:
        return (*regexes, GPT2)
    return regexes
