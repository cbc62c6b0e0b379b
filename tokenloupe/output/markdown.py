"""Blocks as Markdown, for model cards. Users' text is never read as markup."""

import re
from collections.abc import Sequence

from .blocks import (
    Block,
    Caution,
    Cell,
    Chart,
    Code,
    Cuts,
    Details,
    Drawing,
    Facts,
    Finding,
    Heading,
    Note,
    Problem,
    Signature,
    Table,
    Text,
    cuts_text,
    facts_shown,
    footer,
    shown,
)

_MARKDOWN_MARKUP = re.compile(
    r"""
    [\\`*<>|&~$\#]
    | \](?=[(\[:])                  # The end of a link's text.
    | (?<![^\W_])_ | _(?![^\W_])    # An underscore, unless it is inside a word.
    """,
    re.VERBOSE,
)


def to_markdown(*blocks: Block) -> str:
    paragraphs = [paragraph for block in blocks for paragraph in _paragraphs(block) if paragraph]
    return "\n\n".join(paragraphs) + "\n"


def markdown_text(text: str) -> str:
    """A one-line `text` that no Markdown renderer reads as markup."""
    return _MARKDOWN_MARKUP.sub(r"\\\g<0>", " ".join(text.splitlines()))


def _paragraphs(block: Block) -> list[str]:
    match block:
        case Finding(text, explanation):
            return [markdown_text(text), markdown_text(explanation)]
        case Text(text) | Note(text):
            return [markdown_text(text)]
        case Caution(text) | Problem(text):
            return [f"> {markdown_text(text)}"]
        case Heading(text):
            return [f"## {markdown_text(text)}"]
        case Code(text, language):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return [f"{fence}{language}\n{text}\n{fence}"]
        case Signature(text):
            return [markdown_text(f"Signature: {text}")]
        case Facts():
            return ["\n".join("- " + markdown_text(f"{name}: {value}") for name, value in facts_shown(block).items())]
        case Cuts():
            return [markdown_text(cuts_text(block))]
        case Table():
            title = _paragraphs(Heading(block.title)) if block.title else []
            lines = [_row(block.columns), "|" + "---|" * len(block.columns), *map(_row, block.rows)]
            return [*title, "\n".join(lines), *map(markdown_text, footer(block))]
        case Chart(_, plain) | Drawing(_, plain):
            return [to_markdown(*plain).strip()]
        case Details(title, blocks):
            return [to_markdown(Heading(title), *blocks).strip()]


def _row(row: Sequence[Cell]) -> str:
    return "| " + " | ".join(markdown_text(shown(cell)) for cell in row) + " |"
