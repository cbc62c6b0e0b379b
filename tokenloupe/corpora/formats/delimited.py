"""Text files read by the line: plain text, whose units are its lines, and CSV and TSV, whose lines are rows.

A name does not tell them apart, since people keep tables in `.txt` files and prose in `.csv` files. So a separator
counts only if it makes a header of names, or is used as programs use it and prose does not.
"""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from ...errors import CorpusError
from ...text.languages import LONGEST_LABEL, recognise
from ..files import FENCE, Contents, File, Source
from .headers import (
    SAMPLE_ROWS,
    Row,
    Rows,
    ends_as_sentence,
    filled_cells,
    filled_rows,
    is_known_name,
    is_short_label,
    kept_if_small,
    tab_separated,
)
from .tables import table_contents, table_of

# Under any other suffix, such as `.dev` or a language's code, a file is a corpus that a program wrote.
_TYPED_SUFFIXES = (".txt", ".md", "")
_SAMPLE_LINES = 20
_FEWEST_LINES = 3
_LEAST_SHARE_ALIKE = 0.75
_LONGEST_LINE = 5000
_SEPARATORS = {",": "commas", ";": "semicolons", "|": "bars"}

# Excel writes and reads a first line such as `sep=;`.
_DECLARATION = re.compile(r"sep=(.)\n")
_FENCE_LINE = re.compile(rf"{FENCE}\w*\s*")
_LONGEST_HEADER = 20_000
_HEADER_WITHIN_ROWS = 5

csv.field_size_limit(2**31 - 1)  # One cell may hold a whole document.


def read_plain_text(file: File) -> Contents:
    notes = _table_look_notes(file) if file.suffix in _TYPED_SUFFIXES else []
    return Contents([Source(None, partial(plain_text_lines, file))], file.encoding, notes=notes)


def plain_text_lines(file: File) -> Iterator[str]:
    return chain.from_iterable(block.removesuffix("\n").split("\n") for block in file.blocks())


def read_delimited(file: File) -> Contents:
    rows = kept_if_small(file, delimited_rows(file))
    contents = table_contents(table_of(file.name, rows, file.chosen_header), file.encoding)
    if len(contents.sources) == 1 and _likeliest_delimiter(file, _head(file)) is None:
        return replace(contents, notes=[*contents.notes, *_table_look_notes(file)])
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
        return plain_text_lines(file)
    if _likeliest_delimiter(file, _head(file)) == "|":  # There, bars may as well stand between morphemes.
        return plain_text_lines(file)
    return tab_separated(delimited_rows(file)())


def _table_lines(file: File) -> Iterator[str]:
    """Markdown's fences around the table become empty lines, so that the others keep their numbers."""
    if not _FENCE_LINE.fullmatch(file.first_filled_line()):
        return file.lines()
    return ("\n" if _FENCE_LINE.fullmatch(line) else line for line in file.lines())


def _head(file: File) -> list[str]:
    return list(islice(filter(str.strip, _table_lines(file)), SAMPLE_ROWS))


def delimited_rows(file: File) -> Rows:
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
    """The separator of the table's cells, or None if it has one column."""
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


def _table_look_notes(file: File) -> list[str]:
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
