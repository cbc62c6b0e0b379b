"""Blocks as JSON and back, so that a result can be shown again by a later release, or by someone else.

    Note("Made from kab.txt.")  <->  {"kind": "note", "text": "Made from kab.txt."}

What is read may have been written by anyone. So it holds no HTML and no link.
"""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cache
from typing import Any

from pydantic import TypeAdapter

from . import blocks
from .blocks import Bars, Block, Chart, Details, Drawing, Facts, plain

# A kind's name, and the names of its fields, are part of the format of a project file.
_TEXT_KINDS: Mapping[str, type[Block]] = {
    "finding": blocks.Finding,
    "text": blocks.Text,
    "note": blocks.Note,
    "caution": blocks.Caution,
    "problem": blocks.Problem,
    "heading": blocks.Heading,
    "code": blocks.Code,
    "signature": blocks.Signature,
    "facts": blocks.Facts,
    "cuts": blocks.Cuts,
    "table": blocks.Table,
    "plot": blocks.Plot,
}
_NAMES = {kind: name for name, kind in _TEXT_KINDS.items()}


def to_stored(shown: Iterable[Block]) -> list[dict[str, Any]]:
    """Bars, charts and drawings are stored as their tables."""
    stored: list[dict[str, Any]] = []
    for block in shown:
        match block:
            case Details(title, inner):
                stored.append({"kind": "details", "title": title, "blocks": to_stored(inner)})
            case Bars() | Chart() | Drawing():
                stored += to_stored(plain([block]))
            case _:
                stored.append({"kind": _NAMES[type(block)], **asdict(block)})
    return stored


def from_stored(stored: Any) -> list[Block]:
    """Raises ValueError if `stored` is not what `to_stored` gives."""
    try:
        return list(map(_block, stored))
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(f"Not a list of blocks: {error!r}") from None


def _block(stored: Mapping[str, Any]) -> Block:
    if stored["kind"] == "details":
        return Details(str(stored["title"]), from_stored(stored["blocks"]))
    block: Block = _reader(stored["kind"]).validate_python(stored)
    return Facts(block.values) if isinstance(block, Facts) else block


@cache
def _reader(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(_TEXT_KINDS[kind])
