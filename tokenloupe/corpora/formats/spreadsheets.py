"""An Excel workbook's sheets, as rows of text."""

import csv
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from ...errors import CorpusError
from ...text.languages import LONGEST_LABEL, recognise
from ..files import FENCE, Contents, File
from . import documents
from .headers import (
    SAMPLE_ROWS,
    Row,
    Rows,
    cell_text,
    ends_as_sentence,
    filled_cells,
    filled_rows,
    is_known_name,
    is_short_label,
    kept_if_small,
    tab_separated,
)
from .tables import Sheets, characters, sheets_contents, table_contents, table_of

# MERGED CSV and TSV: a table whose cells are separated by commas, semicolons, tabs or bars.


# Excel writes and reads a first line such as `sep=;`.
_DECLARATION = re.compile(r"sep=(.)\n")
_FENCE_LINE = re.compile(rf"{FENCE}\w*\s*")
_LONGEST_HEADER = 20_000
_HEADER_WITHIN_ROWS = 5

csv.field_size_limit(2**31 - 1)  # One cell may hold a whole document.


def read_delimited(file: File) -> Contents:
    contents = table_contents(
        table_of(file.name, kept_if_small(file, _delimited_rows(file)), file.chosen_header), file.encoding
    )
    if len(contents.sources) == 1 and _likeliest_delimiter(file, _head(file)) is None:
        return replace(contents, notes=[*contents.notes, *documents.table_look_notes(file)])
    return contents


def is_table_in_txt(file: File) -> bool:
    """Whether a file that is named as plain text has a header of languages, or tabs between columns."""
    if file.suffix == ".xlsx":  # Some programs export text under this name.
        return True
    if b"\t" in file.head and file.suffix != ".md" and _has_tabbed_columns(_head(file)):
        return True
    return file.suffix in (".txt", ".xls", ".ods") and _header_delimiter(file) is not None


def delimited_lines(file: File) -> Iterator[str]:
    # In a word list, the first line's short words may pass for languages' codes, so a `.txt` file stays as typed.
    if file.suffix == ".txt":
        return documents.plain_text_lines(file)
    if _likeliest_delimiter(file, _head(file)) == "|":  # There, bars may as well stand between morphemes.
        return documents.plain_text_lines(file)
    return tab_separated(_delimited_rows(file)())


def _table_lines(file: File) -> Iterator[str]:
    """Markdown's fences around the table become empty lines, so that the others keep their numbers."""
    if not _FENCE_LINE.fullmatch(file.first_filled_line()):
        return file.lines()
    return map(_blank_if_fence, file.lines())


def _blank_if_fence(line: str) -> str:
    if _FENCE_LINE.fullmatch(line):
        return "\n"
    return line


def _head(file: File) -> list[str]:
    return list(islice(filter(str.strip, _table_lines(file)), SAMPLE_ROWS))


def _delimited_rows(file: File) -> Rows:
    head = _head(file)
    declaration = _DECLARATION.fullmatch(head[0]) if head else None
    if declaration:
        return partial(_parsed, file, declaration[1], csv.QUOTE_MINIMAL, skipped_lines=1)
    delimiter = _likeliest_delimiter(file, head)
    if delimiter is None:
        return partial(_one_column, file, _padding(head))
    if delimiter == "\t" and not _quotes_are_markup(file):
        return partial(_parsed, file, delimiter, csv.QUOTE_NONE)
    return partial(_parsed, file, delimiter, csv.QUOTE_MINIMAL)


def _parsed(file: File, delimiter: str, quoting: Any, skipped_lines: int = 0) -> Iterator[Row]:
    body = islice(_table_lines(file), skipped_lines, None)
    reader = csv.reader(body, delimiter=delimiter, quoting=quoting, skipinitialspace=True, strict=True)
    try:
        yield from reader
    except csv.Error:
        raise CorpusError(
            f"{file.name} has a stray quotation mark at or before line {reader.line_num + skipped_lines}. "
            "Save it again from a spreadsheet, or as .tsv."
        ) from None


def _one_column(file: File, padding: str) -> Iterator[Row]:
    """Cells are in quotation marks where they need them if a spreadsheet wrote the file, and else are whole lines."""
    for delimiter in ",;":
        if _is_quoted_column(file, delimiter) and (delimiter == "," or delimiter in padding):
            return (row[:1] for row in _parsed(file, delimiter, csv.QUOTE_MINIMAL))
    return ([line.rstrip().rstrip(padding + " ")] if line.strip(",;\n") else [] for line in _table_lines(file))


def _padding(head: list[str]) -> str:
    """The separators that only add empty cells: each line ends in one, or some sentence does, after its stop."""
    lines = [line.rstrip() for line in head]
    padding = ""
    for separator in ",;":
        before = [line[:-1] for line in lines if line.endswith(separator)]
        if len(before) == len(lines) or any(map(ends_as_sentence, before)):
            padding += separator
    return padding


def _is_quoted_column(file: File, delimiter: str) -> bool:
    try:
        return not any(filled_cells(row[1:]) for row in csv.reader(file.lines(), delimiter=delimiter, strict=True))
    except csv.Error:
        return False


def _likeliest_delimiter(file: File, head: list[str]) -> str | None:
    """None if the table has one column."""
    if file.suffix == ".txt" or (file.suffix != ".csv" and any("\t" in line for line in head)):
        return _header_delimiter(file) or "\t"
    delimiters = [delimiter for delimiter in ",;\t|" if _separates_cells(head, delimiter)]
    return max(delimiters, key=partial(_regularity, head), default=None)


def _separates_cells(head: list[str], delimiter: str) -> bool:
    """Whether it makes a header of names, or is used as programs use it. In prose, a space follows a comma."""
    rows = list(filled_rows(csv.reader(head, delimiter=delimiter)))
    divided = [row for row in rows if filled_cells(row[1:])]
    if not divided:
        return False
    for row in rows[:_HEADER_WITHIN_ROWS]:
        cells = filled_cells(row)
        if all(map(is_short_label, cells)) and sum(map(is_known_name, cells)) > 1:
            return True
    if delimiter == "|" and not any(" " in line.strip() for line in head):
        return False  # Bars between morphemes.
    if len(set(map(len, rows))) == 1 and rows[0] is divided[0] and all(map(is_short_label, filled_cells(rows[0]))):
        return True
    tight = sum(any(cell and not cell[0].isspace() for cell in row[1:]) for row in divided)
    padded = sum(len(row) > 1 for row in rows) - len(divided)
    return tight > len(divided) / 2 and tight + padded > len(rows) / 2


def _regularity(head: list[str], delimiter: str) -> tuple[int, int]:
    """How many rows have the usual width, and that width. The right delimiter gives the most."""
    rows = csv.reader(head, delimiter=delimiter, skipinitialspace=True)
    widths = Counter(map(len, filled_rows(rows)))
    del widths[1]
    if not widths:
        return 0, 0
    width, count = widths.most_common(1)[0]
    return count, width


def _has_tabbed_columns(head: list[str]) -> bool:
    """Whether tabs stand between columns, though many rows may lack a side. A tab may also indent a paragraph."""
    rows = list(filled_rows(csv.reader(head, delimiter="\t", quoting=csv.QUOTE_NONE)))
    divided = [row for row in rows if len(filled_cells(row)) > 1]
    if not divided:
        return False
    width, of_that_width = Counter(map(len, divided)).most_common(1)[0]
    if of_that_width > len(rows) / 2:
        return True
    if any(len(row) > width for row in rows):
        return False
    if sum(len(row) == width and not row[-1].strip() for row in rows) + len(divided) > len(rows) / 2:
        return True  # Only a table has a tab at the end of its lines.
    pairs = sum(_could_be_translations(*filled_cells(row)[-2:]) for row in divided)
    return pairs > len(divided) / 2 and pairs >= max(2, len(rows) / 20)


def _could_be_translations(first: str, second: str) -> bool:
    have_letters = all(sum(map(str.isalpha, cell[:100])) > 1 for cell in (first, second))
    end_alike = ends_as_sentence(first) == ends_as_sentence(second) and not first.endswith(":")
    return have_letters and end_alike and 1 / 4 < len(first) / len(second) < 4


def _header_delimiter(file: File) -> str | None:
    """What separates the header into languages' names. One cell, such as an id, may be something else."""
    header = file.first_filled_line()
    if isinstance(file.chosen_header, int):
        header = next(islice(file.lines(), file.chosen_header - 1, None), "")
    header = header[:_LONGEST_HEADER]
    for delimiter in "\t;,":
        names = [cell.strip(' "\n') for cell in header.split(delimiter)]
        short_names = [name for name in names if len(name) <= LONGEST_LABEL]
        least = max(2, len(names) - 1)
        if len(short_names) >= least and sum(recognise(name) is not None for name in short_names) >= least:
            return delimiter
    return None


def _quotes_are_markup(file: File) -> bool:
    """In most TSV files a quotation mark is just text, but spreadsheets quote cells as in CSV."""
    has_quoted_tab = False
    try:
        for row in csv.reader(file.lines(), delimiter="\t", strict=True):
            has_quoted_tab = has_quoted_tab or "\t" in "".join(row)
    except csv.Error:
        return False
    if not has_quoted_tab:
        return True
    # A quotation that opens in one row and closes in a later one swallows tabs, though the lines are all regular.
    tab_counts = {line.count("\t") for line in file.lines()}
    return len(tab_counts - {0}) > 1


# MERGED An Excel workbook's sheets, as rows of text.


def read_workbook(file: File) -> Contents:
    return sheets_contents(file, _sheets(file), "Office document")


def workbook_lines(file: File) -> Iterator[str]:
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
                sheets[sheet.title] = _workbook_rows(sheet.iter_rows(values_only=True))
        except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError, OSError):
            raise CorpusError(f"{file.name} is damaged, or is not an Excel workbook.") from None
    return {title: rows for title, rows in sheets.items() if any(filled_rows(rows))}


def _workbook_rows(sheet: Iterable[tuple[object, ...]]) -> list[Row]:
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
