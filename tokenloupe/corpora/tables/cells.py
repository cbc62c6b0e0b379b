"""A table as rows of text."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from ...limits import MB
from ..corpus import trimmed
from ..files import File

Row = list[str]
Rows = Callable[[], Iterable[Row]]
"""Gives the rows afresh at each call."""

SAMPLE_ROWS = 200
_KEEP_IN_MEMORY_BYTES = 100 * MB
_SPREADSHEET_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#ERROR!")
MISSING_MARKS = frozenset({"N/A", "n/a", "-", "--", "---", "–", "—", "?", "??", "???", "\\N", *_SPREADSHEET_ERRORS})
"""What people, spreadsheets and databases put in a cell that has no translation."""


def cell_text(value: object) -> str:
    if value is None or isinstance(value, dict | list | bytes):
        return ""
    text = str(value).replace("\r\n", "\n")
    return text.encode(errors="replace").decode()  # JSON can hold lone surrogates, but UTF-8 cannot.


def unit_of(cell: str) -> str:
    unit = cell.strip()
    if unit in MISSING_MARKS:
        return ""
    return unit


def column_units(body: Rows, column: int) -> Iterator[str]:
    return trimmed(row[column] if unit_of(row[column]) else "" for row in body())


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row))


def filled_cells(row: Row) -> list[str]:
    return list(filter(None, map(str.strip, row)))


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return filter(is_filled, rows)


def kept_if_small(file: File, rows: Rows) -> Rows:
    """A small file is parsed once, and a large one at each pass, so that memory stays bounded."""
    if file.size(_KEEP_IN_MEMORY_BYTES) > _KEEP_IN_MEMORY_BYTES:
        return rows
    return partial(iter, list(rows()))


def tab_separated(rows: Iterable[Row]) -> Iterator[str]:
    """One line a row. Whitespace inside a cell becomes single spaces."""
    for row in rows:
        cells = [" ".join(cell.split()) for cell in row]
        yield "\t".join(cells)
