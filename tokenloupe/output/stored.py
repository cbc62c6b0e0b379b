"""Blocks as JSON and back, so that a result can be shown again by a later release, or by someone else.

    Note("Made from kab.txt.")  <->  {"kind": "note", "text": "Made from kab.txt."}

What is read may have been written by anyone. So it holds no HTML and no link, and a chart only lines and axes.
"""

import json
from collections.abc import Iterable, Mapping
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
}
_NAMES = {kind: name for name, kind in _TEXT_KINDS.items()}
# Plotly's other keys can load pictures and maps from other hosts.
_TRACE_KEYS = ("name", "x", "y", "text", "textposition", "mode", "line", "marker", "cliponaxis", "showlegend", "yaxis")
_LAYOUT_KEYS = ("xaxis", "yaxis", "yaxis2")
_CHART_HEIGHT = 380


def to_stored(shown: Iterable[Block]) -> list[dict[str, Any]]:
    """Bars and drawings are stored as their tables."""
    stored: list[dict[str, Any]] = []
    for block in shown:
        match block:
            case Details(title, inner):
                stored.append({"kind": "details", "title": title, "blocks": to_stored(inner)})
            case Chart(draw, inner):
                stored.append(
                    {"kind": "chart", **_lines_and_axes(json.loads(draw().to_json())), "plain": to_stored(inner)}
                )
            case Bars() | Drawing():
                stored += to_stored(plain([block]))
            case _:
                stored.append({"kind": _NAMES[type(block)], **vars(block)})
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
    if stored["kind"] == "chart":
        from .charts import blank_figure

        drawn = _without_markup(_lines_and_axes(stored))
        figure = blank_figure(_CHART_HEIGHT).update_layout(drawn["layout"])
        for trace in drawn["data"]:
            figure.add_scatter(**trace)
        return Chart(lambda: figure, from_stored(stored["plain"]))
    block: Block = _reader(stored["kind"]).validate_python(stored)
    return Facts(block.values) if isinstance(block, Facts) else block


@cache
def _reader(kind: str) -> TypeAdapter[Any]:
    return TypeAdapter(_TEXT_KINDS[kind])


def _lines_and_axes(figure: Mapping[str, Any]) -> dict[str, Any]:
    return {
        "data": [{key: trace[key] for key in _TRACE_KEYS if key in trace} for trace in figure["data"]],
        "layout": {key: figure["layout"][key] for key in _LAYOUT_KEYS if key in figure["layout"]},
    }


def _without_markup(value: Any) -> Any:
    """Plotly would make a link of a tag in any text."""
    if isinstance(value, dict):
        return {key: _without_markup(inner) for key, inner in value.items()}
    if isinstance(value, list):
        return list(map(_without_markup, value))
    return value.replace("<", "&lt;") if isinstance(value, str) else value
