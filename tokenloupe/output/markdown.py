"""Blocks as Markdown, for model cards. Users' text is never read as markup."""

import re
from collections.abc import Sequence

from .blocks import Block, Caution, Code, Facts, Finding, Heading, PlainBlock, Table, Text, footer, plain

_MARKDOWN_MARKUP = re.compile(
    r"""
    [\\`*<>|&~$\#]
    | \](?=[(\[:])                  # The end of a link's text.
    | (?<![^\W_])_ | _(?![^\W_])    # An underscore, unless it is inside a word.
    """,
    re.VERBOSE,
)
# At the start of a paragraph, these would begin a list or draw a rule.
_LIST_MARK = re.compile(r"^(\d*)((?<=\d)[.)](?= |$)|(?<!\d)[-+])")


def to_markdown(*blocks: Block) -> str:
    paragraphs = [paragraph for block in plain(blocks) for paragraph in _paragraphs(block) if paragraph]
    return "\n\n".join(paragraphs) + "\n"


def markdown_text(text: str) -> str:
    """A one-line `text` that no Markdown renderer reads as markup."""
    return _MARKDOWN_MARKUP.sub(r"\\\g<0>", " ".join(text.splitlines()))


def _paragraphs(block: PlainBlock) -> list[str]:
    match block:
        case Finding(text, explanation):
            return [_prose(text), _prose(explanation)]
        case Text(text):
            return [_prose(text)]
        case Caution(text):
            return [f"> {_prose(text)}"]
        case Heading(text):
            return [f"## {markdown_text(text)}"]
        case Code(text, language):
            fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
            return [f"{fence}{language}\n{text}\n{fence}"]
        case Facts(values):
            return ["\n".join("- " + _prose(f"{name}: {value}") for name, value in values.items())]
        case Table():
            title = _paragraphs(Heading(block.title)) if block.title else []
            headings = list(map(markdown_text, block.full_headings))
            rows = block.written(markdown_text, "**{}**".format)
            lines = [_row(headings), "|" + "---|" * len(headings), *map(_row, rows)]
            return [*title, "\n".join(lines), *map(_prose, footer(block))]


def _prose(text: str) -> str:
    return _LIST_MARK.sub(r"\1\\\2", markdown_text(text).strip())


def _row(row: Sequence[str]) -> str:
    return "| " + " | ".join(row) + " |"
