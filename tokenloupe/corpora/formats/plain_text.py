"""Plain text: one text, whose units are its lines."""

import csv
from collections import Counter
from collections.abc import Iterator
from functools import partial
from itertools import chain, islice

from ..contents import Contents, Source
from ..files import File
from ..tables.cells import Row, filled_cells
from ..tables.headings import ends_as_sentence

# Under any other suffix, such as `.dev` or a language's code, a file is a corpus that a program wrote.
_TYPED_SUFFIXES = (".txt", ".md", "")
_SAMPLE_LINES = 20
_FEWEST_LINES = 3
_LEAST_SHARE_ALIKE = 0.75
_LONGEST_LINE = 5000
_SEPARATORS = {",": "commas", ";": "semicolons", "|": "bars"}


def read(file: File) -> Contents:
    notes = []
    if file.suffix in _TYPED_SUFFIXES:
        notes = table_look_notes(file)
    return Contents([Source(None, partial(lines, file))], file.encoding, notes=notes)


def lines(file: File) -> Iterator[str]:
    return chain.from_iterable(map(_split, file.blocks()))


def _split(block: str) -> list[str]:
    return block.removesuffix("\n").split("\n")


def table_look_notes(file: File) -> list[str]:
    """A warning for a file that is read by lines, though they look like the rows of a table."""
    filled_lines = filter(str.strip, file.lines())
    lines = [line[:_LONGEST_LINE] for line in islice(filled_lines, _SAMPLE_LINES)]
    if len(lines) < _FEWEST_LINES:
        return []
    for separator, name in _SEPARATORS.items():
        if _makes_columns(separator, lines):
            return [
                f"{file.name} looks like a table with {name} between its columns, but each line was counted whole. "
                "If it is one, save it with tabs between the columns."
            ]
    return []


def _makes_columns(separator: str, lines: list[str]) -> bool:
    widths: Counter[int] = Counter()
    for row in csv.reader(lines, delimiter=separator):
        width = len(filled_cells(row))
        if width > 1 and (separator == "|" or not _is_prose(row)):
            widths[width] += 1
    return max(widths.values(), default=0) >= _LEAST_SHARE_ALIKE * len(lines)


def _is_prose(row: Row) -> bool:
    """In prose, a comma stands inside a sentence and has a space after it."""
    return row[1].startswith(" ") and not ends_as_sentence(row[0])
