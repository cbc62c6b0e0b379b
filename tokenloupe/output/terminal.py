"""Blocks as terminal text. Results go to stdout, and notices to stderr."""

import json
import sys
from collections.abc import Iterable, Mapping

from ..text.characters import printable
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


def print_blocks(*blocks: Block, verbose: bool = False) -> None:
    for block in blocks:
        match block:
            case Finding(text, explanation):
                print(printable(f"{text} {explanation}".strip()), end="\n\n")
            case Text(text) | Note(text) | Caution(text) | Problem(text) | Heading(text):
                print(printable(text))
            case Code(text):
                print(*(f"    {printable(line)}" for line in text.splitlines()), sep="\n")
            case Signature(text):
                print(printable(f"Signature: {text}"))
            case Facts():
                print_facts(facts_shown(block))
            case Cuts():
                print(printable(cuts_text(block)), end="\n\n")
            case Table():
                if block.title:
                    print(printable(block.title))
                print_table(block)
            case Chart(_, plain) | Drawing(_, plain):
                print_blocks(*plain, verbose=verbose)
            case Details(title, inner) if verbose and inner:
                print()
                print_blocks(Heading(title), *inner, verbose=True)


def notice(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False, allow_nan=False))


def print_facts(facts: Mapping[str, str]) -> None:
    for name, value in facts.items():
        print(f"{name:18}{printable(value)}")
    print()


def print_table(table: Table) -> None:
    from rich.cells import cell_len  # It knows that 雨 takes two columns, and an accent none.

    headings = _printable_row(table.columns)
    rows = [_printable_row(row) for row in table.rows]
    columns = zip(headings, *rows, strict=True)
    widths = [max(map(cell_len, column)) for column in columns]
    rule = ["-" * width for width in widths]
    for row in [headings, rule, *rows]:
        line = ""
        for cell, width in zip(row, widths, strict=True):
            padding = " " * (width - cell_len(cell))
            line += f"{cell}{padding}  "
        print(line.rstrip())
    print()

    notes = footer(table)
    for note in notes:
        print(printable(note))
    if notes:
        print()


def _printable_row(row: Iterable[Cell]) -> list[str]:
    return [printable(shown(cell)) for cell in row]
