"""Which pipelines may take a shortcut. Each is a list of what `tests/test_shortcuts.py` shows to change no id."""

import re

from .engine import Engine
from .patterns import GPT2, TESTED_SPLITS
from .pipeline import Step, steps

_UNICODE_FORMS = {"NFC", "NFD", "NFKC", "NFKD", "Lowercase"}
_WORD_BY_WORD = {*_UNICODE_FORMS, "BertNormalizer", "StripAccents", "Precompiled"}
_SPACE_SPLITTERS = {"WhitespaceSplit", "Whitespace", "BertPreTokenizer"}
_DECODERS = {"ByteLevel", "Metaspace", "WordPiece", "ByteFallback"}


def suits_fastokens(engine: Engine) -> bool:
    first = steps(engine.stages["pre_tokenizer"])[:1]
    return (
        _is_plain_byte_level(engine)
        and _kinds(engine, "normalizer") <= {"NFC"}
        and first[0]["type"] != "Metaspace"
        and engine.unknown_id is None
        # These are looked for in the normalised text, where the caller cannot see them coming.
        and not (engine.backend.normalizer and any(token.normalized for token in engine.added.values()))
    )


def cuts_at_spaces(engine: Engine) -> bool:
    """Whether a text, cut before a space between two letters, gives the same tokens as it does whole."""
    normalisers, first = _kinds(engine, "normalizer"), next(iter(steps(engine.stages["pre_tokenizer"])), {})
    by_spaces = first.get("type") in _SPACE_SPLITTERS or (first.get("type") == "Metaspace" and first["split"])
    return (
        (
            (by_spaces and normalisers <= _WORD_BY_WORD)
            or (_is_plain_byte_level(engine) and normalisers <= _UNICODE_FORMS)
        )
        and _kinds(engine, "decoder") <= _DECODERS
        and not any(
            re.search(r"\S\s", token.content) or ((token.rstrip or token.single_word) and token.content[-1].isalpha())
            for token in engine.added.values()
        )
    )


def _kinds(engine: Engine, stage: str) -> set[str]:
    return {step["type"] for step in steps(engine.stages[stage])}


def _is_plain_byte_level(engine: Engine) -> bool:
    *splits, last = steps(engine.stages["pre_tokenizer"]) or [{}]
    spelling = engine.spelling
    if last.get("type") != "ByteLevel" or engine.model_type != "BPE" or spelling.prefix or spelling.suffix:
        return False
    if splits and last["add_prefix_space"]:
        return False
    if splits and splits[0]["type"] == "Metaspace" and splits[0]["replacement"] == " ":  # A recipe's prefix space.
        splits = splits[1:]
    regexes = (*map(_regex, splits), *([GPT2] if last["use_regex"] else []))
    return regexes in TESTED_SPLITS or (not regexes and engine.size == 256 and not engine.missing_bytes())


def _regex(step: Step) -> str | None:
    if step["type"] == "Digits" and step["individual_digits"]:
        return r"\p{N}"
    isolates = step["type"] == "Split" and step["behavior"] == "Isolated" and not step["invert"]
    return step["pattern"].get("Regex") if isolates else None
