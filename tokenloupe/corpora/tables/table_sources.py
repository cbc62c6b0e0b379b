"""From a table's rows to its texts."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import Literal

from ...errors import CorpusError
from ...output.numbers import counted
from ..contents import Contents, Source
from .cells import MISSING_MARKS, SAMPLE_ROWS, Row, Rows, column_units, filled_cells, filled_rows, is_filled
from .columns import Column, reasons_to_leave_out, sampled_columns
from .headings import ends_as_sentence, find_header, heading_language, is_text_column
from .language_columns import LongTable, labelled_columns, language_columns

HeaderRow = int | Literal["none"]
"""Counted from 1, with the empty rows, as a spreadsheet shows them."""

_ROW_LANGUAGE = "each row's language"
_NEVER_TEXT = ("no text", "numbers", "links", "identifiers", "labels", _ROW_LANGUAGE)


@dataclass(frozen=True)
class Table:
    name: str
    """What notes call it."""
    headings: Row
    """One for each column, and empty where it has none."""
    body: Rows
    """The rows beneath the header, each with a cell for every heading."""
    body_with_gaps: Rows
    """With the empty rows too."""
    header: HeaderRow
    notes: list[str]


def table_of(name: str, rows: Rows, header: HeaderRow | None = None) -> Table:
    """Sets the header and any titles apart from the data. With no `header`, that is judged."""
    start = header - 1 if isinstance(header, int) else 0
    numbered = ((number, row) for number, row in enumerate(rows(), 1) if is_filled(row))
    numbers: list[int] = []
    head: list[Row] = []
    for number, row in numbered:
        numbers.append(number)
        head.append(row)
        if number > start and len(head) >= SAMPLE_ROWS:
            break
    if not head:
        raise CorpusError(f"{name} is empty.")

    notes: list[str] = []
    titles = 0
    if isinstance(header, int):
        if header not in numbers:
            raise CorpusError(f"Row {header} of {name} is empty, so it cannot be the header.")
        titles = numbers.index(header)
    elif header is None:
        titles, header, notes = _judged_top(name, head, numbers)
    if titles:
        title = filled_cells(head[0])[0][:40]
        notes.append(f"Left out of {name}: {counted(titles, 'row')} above the table, from “{title}”.")
    if header == "none":
        above = head[:titles]
        headings = [""] * max(map(len, head))
    else:
        above = head[: titles + 1]
        headings = [heading.strip() for heading in head[titles]]
    body = partial(_body, name, rows, above, len(headings))
    return Table(name, headings, partial(body, False), partial(body, True), header, notes)


def _judged_top(name: str, head: list[Row], numbers: list[int]) -> tuple[int, HeaderRow, list[str]]:
    """How many of the filled rows are titles, which row is the header, and notes on that."""
    # Lines such as `# Exported: …` are comments at the top. All through a column, they are Markdown's headings.
    is_comment = [len(row) == 1 and row[0].startswith("# ") for row in head]
    comments = is_comment.index(False) if not all(is_comment) else 0
    if any(is_comment[comments:]):
        comments = 0
    found = find_header(head[comments:])
    if found:
        index = comments + found.index
        names = ", ".join(filled_cells(head[index]))
        note = f"In {name}, the row “{names}” was taken for the header. If it is text, set the header row to none."
        return index, numbers[index], [note] if found.is_guess else []
    if max(map(len, head)) == 1:
        return comments, "none", []

    # A spreadsheet pads a title with empty cells. So it does a sentence with no translation, but that has a stop.
    stands_alone = [not is_filled(row[1:]) for row in head]
    others_are_padded = [len(row) for row in head] == sorted(map(len, head))
    titles = comments
    while sum(stands_alone) < len(head) / 2 and stands_alone[titles]:
        if ends_as_sentence(head[titles][0]) and not (others_are_padded and len(head[titles]) == 1):
            break
        titles += 1
    return titles, "none", [f"{name} has no header row, so its columns are numbered."]


def _body(name: str, rows: Rows, above: list[Row], width: int, keeps_empty_rows: bool) -> Iterator[Row]:
    """The rows after the filled ones `above`, each with at least `width` cells."""
    remaining = iter(rows())
    for _ in islice(filled_rows(remaining), len(above)):
        pass
    repeatable = above[-1:] + [row for row in above[:SAMPLE_ROWS] if len(filled_cells(row)) == 1]
    for row in remaining:
        if len(row) > width and is_filled(row[width:]):
            raise CorpusError(
                f"In {name}, the row that starts “{row[0][:40]}” has more cells than the header. "
                "Name every column, and put quotation marks around text that holds the separator."
            )
        if len(row) < width:
            row = row + [""] * (width - len(row))
        is_header_again = width > 1 and row in repeatable  # As at the top of each page, or where files were joined.
        if not is_header_again and (keeps_empty_rows or is_filled(row)):
            yield row


def table_contents(table: Table, encoding: str) -> Contents:
    """A source for every column, of which those that hold no text are left out."""
    columns = sampled_columns(table.headings, table.body)
    labels = language_columns(columns)
    others = [position for position in range(len(columns)) if position not in labels]
    reasons = dict(zip(others, reasons_to_leave_out([columns[position] for position in others]), strict=True))
    sources = []
    for position, column in enumerate(columns):
        left_out = reasons.get(position, _ROW_LANGUAGE)
        may_say_language = bool(column.language if left_out else column.name and not is_text_column(column.name))
        units = partial(column_units, table.body, position)
        name = column.name or _numbered(position)
        sources.append(Source(name, units, name_may_say_language=may_say_language, left_out=left_out))
    notes = table.notes + _missing_notes(table, [position for position in others if not reasons[position]])

    texts = [position for position in others if not reasons[position] and not columns[position].language]
    partners = labelled_columns(columns, labels, texts)
    if len(partners) == 1:
        sources = _by_language(sources, columns, table.body, *partners.popitem())
    elif partners:
        sources = _by_language_pair(sources, columns, table.body, partners)
    if table.header != "none":  # A column with neither a heading nor text is just a margin.
        margins = {_numbered(position) for position, column in enumerate(columns) if not column.cells}
        sources = [source for source in sources if source.name not in margins]
    return Contents(sources, encoding, aligned=True, notes=notes, header=table.header)


def _by_language(sources: list[Source], columns: list[Column], body: Rows, main: int, label: int) -> list[Source]:
    """The main text becomes one source for each language, and so does any other text, which is only offered."""
    table = LongTable.of(columns, body, label)

    def split(source: Source, position: int) -> list[Source]:
        texts, are_lined_up = table.units_by_language(position)
        return [
            Source(source.name, units, name or None, left_out=source.left_out, table="" if are_lined_up else name)
            for name, units in texts
        ]

    by_language = split(sources[main], main)
    for position, source in enumerate(sources):
        if position == main:
            continue
        if not table.has_several_languages or source.left_out in _NEVER_TEXT:
            by_language.append(source)
            continue
        offered = replace(source, left_out=source.left_out or f"other text beside “{sources[main].name}”")
        by_language += [offered] if columns[position].language else split(offered, position)
    return by_language


def _by_language_pair(
    sources: list[Source], columns: list[Column], body: Rows, partners: dict[int, int]
) -> list[Source]:
    """The rows of each combination of languages are a table of their own."""
    texts = sorted(partners)
    labelled = [LongTable(body, partners[text], None, None, None) for text in texts]
    # Where a translation is missing, its language often is too.
    stated = [table.languages for table in labelled]
    defaults = [languages[0] if len(languages) == 1 else "" for languages in stated]
    tables: dict[tuple[str, ...], Rows] = {}
    if all(defaults):
        tables[tuple(defaults)] = body
    else:
        rows_by_pair = defaultdict(list)
        for row in body():
            languages = (table.group_of(row)[0] or default for table, default in zip(labelled, defaults, strict=True))
            rows_by_pair[tuple(languages)].append(row)
        tables = {pair: partial(iter, rows) for pair, rows in rows_by_pair.items()}

    by_pair = []
    for pair, rows in tables.items():
        name = "–".join(filter(None, pair)) if len(tables) > 1 else ""
        for text, language in zip(texts, pair, strict=True):
            by_pair.append(Source(sources[text].name, partial(column_units, rows, text), language or None, table=name))
    for position, source in enumerate(sources):
        if position not in partners:
            counts = len(tables) == 1 and heading_language(columns[position].name)
            by_pair.append(
                source if counts or source.left_out else replace(source, left_out="text in no stated language")
            )
    return by_pair


def _missing_notes(table: Table, text_columns: list[int]) -> list[str]:
    marks: Counter[str] = Counter()
    for row in table.body():
        for column in text_columns:
            cell = row[column].strip()
            if cell in MISSING_MARKS:
                marks[cell] += 1
    if not marks:
        return []
    listed = " or ".join(f"“{mark}”" for mark in marks)
    return [f"In {table.name}, {counted(marks.total(), 'cell')} with only {listed} counted as missing."]


def _numbered(position: int) -> str:
    return f"column {position + 1}"
