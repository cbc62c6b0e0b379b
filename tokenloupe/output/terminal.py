"""Blocks as terminal text. Results go to stdout, and notices to stderr."""

import json
import sys
from collections.abc import Mapping

from ..text.characters import printable
from .blocks import Block, Caution, Code, Details, Facts, Finding, Heading, Table, Text, footer, is_empty, plain

_LEAST_NAME_WIDTH = 16
_BEST = "★"


def print_blocks(*blocks: Block, verbose: bool | None = None) -> None:
    """`verbose` is the command's `--verbose`, where it has one. Without it, a last line says what it would add."""
    paragraph_is_open = False
    for block in plain(blocks, unfold=bool(verbose)):
        if paragraph_is_open and isinstance(block, Finding | Heading | Facts | Table):
            print()
        match block:
            case Finding(text, explanation):
                print(printable(f"{text} {explanation}".strip()), end="\n\n")
            case Text(text) | Caution(text) | Heading(text):
                print(printable(text))
            case Code(text):
                for line in text.splitlines():
                    print(f"    {printable(line)}")
            case Facts(values):
                print_facts(values)
            case Table():
                print_table(block)
        paragraph_is_open = isinstance(block, Text | Caution | Code)
    folded = [block.title for block in blocks if isinstance(block, Details) and not is_empty(block)]
    if folded and verbose is False:
        print(printable(f"--verbose adds: {'; '.join(folded)}."))


def notice(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, allow_nan=False))


def print_facts(facts: Mapping[str, str]) -> None:
    width = max([_LEAST_NAME_WIDTH, *map(len, facts)])
    for name, value in facts.items():
        print(printable(f"{name:{width}}  {value}"))
    print()


def print_table(table: Table) -> None:
    from rich.cells import cell_len  # It knows that 雨 takes two columns, and an accent none.

    if table.title:
        print(printable(table.title))
    headings = list(map(printable, table.columns))
    rows = table.written(printable, f"{{}} {_BEST}".format)
    columns = zip(headings, *rows, strict=True)
    widths = [max(map(cell_len, column)) for column in columns]
    if any(table.groups):
        line = ""
        start = 0
        for group, count in table.spans:
            end = start + count
            name = printable(group)
            spare = sum(widths[start:end]) + 2 * (count - 1) - cell_len(name)
            widths[end - 1] += max(-spare, 0)
            line += name + " " * (max(spare, 0) + 2)
            start = end
        print(line.rstrip())
    rule = ["-" * width for width in widths]
    for row in [headings, rule, *rows]:
        line = ""
        for cell, width in zip(row, widths, strict=True):
            padding = " " * (width - cell_len(cell))
            line += f"{cell}{padding}  "
        print(line.rstrip())
    print()

    notes = footer(table, _BEST)
    for note in notes:
        print(printable(note))
    if notes:
        print()
