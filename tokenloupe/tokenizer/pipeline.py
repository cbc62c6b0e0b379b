"""Facts read from the JSON of a tokenizer's pipeline."""

from collections.abc import Mapping
from typing import Any

Step = Mapping[str, Any]


def steps(stage: Step | None) -> list[Step]:
    """The steps of a normaliser, pre-tokenizer or decoder, with nested sequences flattened."""
    if not stage:
        return []
    for key in ("normalizers", "pretokenizers", "decoders", "processors"):
        if key in stage:
            return [step for inner in stage[key] for step in steps(inner)]
    return [stage]


def input_steps(definition: Step) -> list[Step]:
    return steps(definition.get("normalizer")) + steps(definition.get("pre_tokenizer"))


def is_byte_level(definition: Step) -> bool:
    return any(step.get("type") == "ByteLevel" for step in input_steps(definition))


def space_marker(definition: Step) -> str | None:
    """The character that stands for a space inside tokens: `▁` in the SentencePiece family."""
    for step in input_steps(definition):
        if step.get("type") == "Metaspace":
            return str(step["replacement"])
        if step.get("type") == "Replace" and step["content"] == "▁":
            return "▁"
    return None


def pre_tokenizer_drops_text(definition: Step) -> bool:
    return any(
        step.get("behavior") == "Removed" or step.get("type") == "CharDelimiterSplit"
        for step in steps(definition.get("pre_tokenizer"))
    )
