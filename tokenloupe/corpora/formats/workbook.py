"""An Excel workbook's sheets, as rows of text."""

import zipfile
from collections.abc import Iterable, Iterator

from ...errors import CorpusError
from ..contents import Contents
from ..files import File
from ..tables.cells import Row, cell_text, filled_rows, tab_separated
from ..tables.sheets import Sheets, characters, sheets_contents


def read(file: File) -> Contents:
    return sheets_contents(file, _sheets(file), "Office document")


def lines(file: File) -> Iterator[str]:
    """Those of the fullest sheet, since the first is often a cover."""
    return tab_separated(max(_sheets(file).values(), key=characters, default=[]))


def _sheets(file: File) -> Sheets:
    """Those that hold anything."""
    import openpyxl

    sheets = {}
    with file.seekable() as stream:
        try:
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Some programs state a sheet's size wrongly.
                sheets[sheet.title] = _rows(sheet.iter_rows(values_only=True))
        except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError, OSError):
            raise CorpusError(f"{file.name} is damaged, or is not an Excel workbook.") from None
    return {title: rows for title, rows in sheets.items() if any(filled_rows(rows))}


def _rows(sheet: Iterable[tuple[object, ...]]) -> list[Row]:
    """Only the columns that hold anything: a format or a remark in the last one would make each row 16,384 wide."""
    sparse_rows = [_filled_cells(values) for values in sheet]
    while sparse_rows and not sparse_rows[-1]:
        sparse_rows.pop()
    columns = sorted(set().union(*sparse_rows))
    rows = []
    for cells in sparse_rows:
        rows.append([cells.get(column, "") for column in columns])
    return rows


def _filled_cells(values: tuple[object, ...]) -> dict[int, str]:
    filled = len(values) - values.count(None)
    cells: dict[int, str] = {}
    for column, value in enumerate(values):
        if len(cells) == filled:
            break
        if value is not None:
            cells[column] = cell_text(value)
    return cells
