"""From a table's rows to its texts, for every format that has rows of cells.

`table_of` sets the titles and the header apart from the data, and `table_contents` makes sources of the columns. A wide
table has one language in each column. A long table has its languages one under another, and a column that names them:

    English   Kabyle           lang   text
    Hello.    Azul.            eng    Hello.
                               kab    Azul.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from typing import Literal

from ...errors import CorpusError
from ...output.blocks import counted
from ...text.languages import describe, fold_name, recognise_tag
from ..corpus import Units
from ..files import Contents, Source
from .columns import Column, language_partners, lists_languages, reasons_to_leave_out, sampled_columns, tidied_label
from .headers import (
    MISSING_MARKS,
    SAMPLE_ROWS,
    Row,
    Rows,
    column_units,
    ends_as_sentence,
    filled_cells,
    filled_rows,
    find_header,
    heading_language,
    is_filled,
    is_id_column,
    is_text_column,
    unit_of,
)

HeaderRow = int | Literal["none"]
"""The row of a table's headings. Rows are counted from 1, with the empty ones, as a spreadsheet shows them."""
Group = tuple[str, str]
"""A language's label, and the Glottocode that tells its varieties apart, if the table has one."""

_ROW_LANGUAGE = "each row's language"
_NEVER_TEXT = ("no text", "numbers", "links", "identifiers", "labels", _ROW_LANGUAGE)
_SCRIPT_CODE = re.compile(r"[A-Z][a-z]{3}")
_GLOTTOCODE = re.compile(r"[a-z]{4}\d{4}")
# Up to this many, the table is streamed once for each language. With more, its text is sorted in memory in one pass.
_FEW_LANGUAGES = 4


@dataclass(frozen=True)
class Table:
    name: str
    """What notes call it."""
    headings: Row
    """One heading for each column, which is empty where it has none."""
    body: Rows
    """The rows beneath the header, each with a cell for every heading."""
    body_with_gaps: Rows
    """The same rows, with the empty ones too."""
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
    labels = [column for column in columns if len(columns) > 1 and lists_languages(column)]
    reasons = reasons_to_leave_out([column for column in columns if column not in labels])
    texts = [column for column, reason in reasons.items() if not reason]

    by_column = {}
    for column in columns:
        if table.header != "none" and not column.name and not column.cells:
            continue  # A column with neither a heading nor text is just a margin.
        left_out = reasons.get(column, _ROW_LANGUAGE)
        may_say_language = column.language if left_out else column.name and not is_text_column(column.name)
        by_column[column] = Source(
            name=column.name or f"column {column.position + 1}",
            units=partial(column_units, table.body, column.position),
            name_may_say_language=bool(may_say_language),
            left_out=left_out,
        )

    partners = language_partners(columns, labels, [text for text in texts if not text.language])
    if len(partners) > 1:
        sources = _by_language_pair(by_column, table.body, partners)
    elif partners:
        [(main, label)] = partners.items()
        sources = _by_language(by_column, _LongTable.of(columns, table.body, label), main)
    else:
        sources = list(by_column.values())
    notes = table.notes + _missing_notes(table, texts)
    return Contents(sources, encoding, aligned=True, notes=notes, header=table.header)


def _missing_notes(table: Table, texts: list[Column]) -> list[str]:
    positions = [text.position for text in texts]
    cells = (row[position].strip() for row in table.body() for position in positions)
    marks = Counter(cell for cell in cells if cell in MISSING_MARKS)
    if not marks:
        return []
    listed = " or ".join(f"“{mark}”" for mark in marks)
    return [f"In {table.name}, {counted(marks.total(), 'cell')} with only {listed} counted as missing."]


def _by_language(by_column: dict[Column, Source], table: "_LongTable", main: Column) -> list[Source]:
    """The main text becomes one source for each language, and so does any other text, which is only offered."""
    sources = table.split(by_column[main], main.position)
    for column, source in by_column.items():
        if column is main:
            continue
        if len(table.groups) < 2 or source.left_out in _NEVER_TEXT:
            sources.append(source)
            continue
        offered = replace(source, left_out=source.left_out or f"other text beside “{by_column[main].name}”")
        sources += [offered] if column.language else table.split(offered, column.position)
    return sources


def _by_language_pair(by_column: dict[Column, Source], body: Rows, partners: dict[Column, Column]) -> list[Source]:
    """The rows of each combination of languages are a table of their own."""
    texts = [column for column in by_column if column in partners]
    labelled = [_LongTable(body, partners[text].position) for text in texts]
    # Where a translation is missing, its language often is too. A column that states only one is all in that one.
    stated = [{label for label, _ in table.groups if label} for table in labelled]
    defaults = [min(languages) if len(languages) == 1 else "" for languages in stated]
    tables: dict[tuple[str, ...], Rows] = {tuple(defaults): body}
    if not all(defaults):
        rows_by_pair = defaultdict(list)
        for row in body():
            languages = (table.group_of(row)[0] or default for table, default in zip(labelled, defaults, strict=True))
            rows_by_pair[tuple(languages)].append(row)
        tables = {pair: partial(iter, rows) for pair, rows in rows_by_pair.items()}

    sources = []
    for pair, rows in tables.items():
        name = "–".join(filter(None, pair)) if len(tables) > 1 else ""
        for text, language in zip(texts, pair, strict=True):
            units = partial(column_units, rows, text.position)
            sources.append(Source(by_column[text].name, units, language or None, table=name))
    for column, source in by_column.items():
        if column not in partners:
            stays = source.left_out or (len(tables) == 1 and heading_language(column.name))
            sources.append(source if stays else replace(source, left_out="text in no stated language"))
    return sources


@dataclass(frozen=True)
class _LongTable:
    """A table whose rows are in several languages, and the positions of the columns that say which."""

    body: Rows
    language: int
    script: int | None = None
    variety: int | None = None
    unit_id: int | None = None

    @classmethod
    def of(cls, columns: list[Column], body: Rows, language: Column) -> "_LongTable":
        def first(fits: Callable[[Column], bool]) -> int | None:
            return next((column.position for column in columns if column.cells and fits(column)), None)

        def lists_varieties(column: Column) -> bool:
            return "glotto" in column.name.lower() and all(map(_GLOTTOCODE.fullmatch, column.cells))

        def numbers_units(column: Column) -> bool:
            # A speaker's or a document's id comes many times in one language, and so lines nothing up.
            pairs = [(cell, language.sample.get(row)) for row, cell in column.sample.items()]
            is_id = is_id_column(column.name) and not _lists_scripts(column) and not lists_varieties(column)
            return is_id and len(set(pairs)) >= len(pairs) / 4

        return cls(body, language.position, first(_lists_scripts), first(lists_varieties), first(numbers_units))

    @cached_property
    def groups(self) -> list[Group]:
        return list(dict.fromkeys(self._group_by_cells.values()))

    def group_of(self, row: Row) -> Group:
        return self._group_by_cells[self._naming_cells(row)]

    def split(self, source: Source, column: int) -> list[Source]:
        """One source for each language. They are one table if the languages share ids, which then line them up."""
        by_group = self._lined_up_by_id(column)
        are_lined_up = bool(by_group) or len(self.groups) == 1
        return [
            Source(source.name, units, label or None, left_out=source.left_out, table="" if are_lined_up else label)
            for (label, _), units in (by_group or self._one_after_another(column)).items()
        ]

    @cached_property
    def _group_by_cells(self) -> dict[tuple[str, str, str], Group]:
        """`English`, `english` and `en` are one group, which is called as it is first called."""
        first_labels: dict[str, str] = {}
        groups = {}
        for written, script, variety in dict.fromkeys(map(self._naming_cells, self.body())):
            name = tidied_label(written)
            language = recognise_tag(name)
            identity = describe(language, script or None).code if language else fold_name(name)
            label = first_labels.setdefault(identity, identity if language and script else name)
            groups[written, script, variety] = (label, variety)
        return groups

    def _naming_cells(self, row: Row) -> tuple[str, str, str]:
        script = "" if self.script is None else row[self.script].strip()
        variety = "" if self.variety is None else row[self.variety].strip()
        return unit_of(row[self.language]), script, variety

    def _lined_up_by_id(self, column: int) -> dict[Group, Units]:
        """The result is empty if there are no ids, or if they number the rows and not what the rows say."""
        if self.unit_id is None or len(self.groups) < 2:
            return {}
        occurrences: Counter[tuple[Group, str]] = Counter()
        positions: dict[tuple[str, int], int] = {}
        cells: dict[Group, dict[int, str]] = defaultdict(dict)
        for row in self.body():
            group = self.group_of(row)
            unit_id = row[self.unit_id].strip()
            occurrences[group, unit_id] += 1  # An id may come again, as when two splits are in one file.
            position = positions.setdefault((unit_id, occurrences[group, unit_id]), len(positions))
            cells[group][position] = unit_of(row[column])
        if len(positions) > 0.9 * occurrences.total():
            return {}
        return {group: partial(_with_gaps, cells[group], len(positions)) for group in cells}

    def _one_after_another(self, column: int) -> dict[Group, Units]:
        if len(self.groups) <= _FEW_LANGUAGES:
            return {group: partial(self._streamed, column, group) for group in self.groups}
        cells = defaultdict(list)
        for row in self.body():
            cells[self.group_of(row)].append(unit_of(row[column]))
        return {group: partial(iter, cells[group]) for group in self.groups}

    def _streamed(self, column: int, group: Group) -> Iterator[str]:
        return (unit_of(row[column]) for row in self.body() if self.group_of(row) == group)


def _lists_scripts(column: Column) -> bool:
    from fontTools.unicodedata import script_name

    if not all(map(_SCRIPT_CODE.fullmatch, column.cells)):
        return False
    return column.mostly(lambda code: script_name(code, default="") or code in ("Hans", "Hant", "Jpan"))


def _with_gaps(cells: dict[int, str], length: int) -> Iterator[str]:
    return (cells.get(position, "") for position in range(length))
