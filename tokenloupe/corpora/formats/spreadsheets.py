"""Excel workbooks, new and old, and the rules for any file that holds several tables, as documents also do.

Sheets with the same headings are one table. The fullest table counts, and so does any whose headings name a language.
Sheets that are themselves named for languages are paired row against row.
"""

import io
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from ...errors import CorpusError
from ...text.languages import describe, fold_name, is_same_language, is_well_known, recognise
from ..files import Contents, File, Source
from .headers import (
    Row,
    cell_text,
    filled_rows,
    heading_language,
    is_id_column,
    is_metadata_column,
    tab_separated,
    well_known_language,
)
from .tables import Table, table_contents, table_of

Sheets = dict[str, list[Row]]
"""The rows of each sheet that holds anything, by its title."""
OFFICE_ENCODING = "Office document"
"""What users are shown: such a file states its own."""
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"


def read_workbook(file: File) -> Contents:
    return sheets_contents(file, _sheets(file), OFFICE_ENCODING)


def workbook_lines(file: File) -> Iterator[str]:
    """The rows of the fullest sheet, since the first is often a cover."""
    return tab_separated(max(_sheets(file).values(), key=characters, default=[]))


def sheets_contents(file: File, sheets: Sheets, encoding: str) -> Contents:
    """A source for every column of every sheet, called "Sheet: heading" unless only one table counts."""
    if not sheets:
        raise CorpusError(f"{file.name} is empty.")
    tables = _tables(file, sheets)
    of_languages = _titles_of_languages(tables)
    for title in of_languages:  # It is a row's number that pairs it with its translations.
        tables[title] = replace(tables[title], body=tables[title].body_with_gaps)
    alike: dict[object, list[str]] = defaultdict(list)
    for title, table in tables.items():
        alike[title if title in of_languages else _main_headings(table) or title].append(title)
    sizes = {titles[0]: sum(characters(sheets[title]) for title in titles) for titles in alike.values()}
    fullest = max(of_languages or sizes, key=sizes.__getitem__)

    sources: list[Source] = []
    offered: list[Source] = []
    notes: list[str] = []
    for titles in alike.values():
        title = titles[0]
        contents = table_contents(_joined([tables[title] for title in titles]), encoding)
        texts = [source for source in contents.sources if not source.left_out]
        if title in of_languages and len(texts) == 1:
            sources.append(Source(title, texts[0].units, kind="sheet", name_may_say_language=True))
            offered += [_on_sheet(title, source) for source in contents.sources if source.left_out]
        elif title in of_languages:
            sources += [_on_sheet(title, source) for source in _with_language(title, contents.sources)]
        elif title == fullest or _names_languages(texts):
            sources += [_on_sheet(title, source) for source in contents.sources]
        else:
            offered += [replace(_on_sheet(title, text), left_out="the text of another sheet") for text in texts]
            continue
        notes += contents.notes
        if len(titles) > 1:
            notes.append(f"In {file.name}, {', '.join(titles)} have the same headings, and were read as one table.")
    prefix = f"{fullest}: "
    if all((source.name or "").startswith(prefix) for source in sources):  # The only table that counts needs no title.
        sources = [
            replace(
                source,
                name=(source.name or "").removeprefix(prefix),
                table=source.table.removeprefix(fullest).removeprefix(": "),
            )
            for source in sources
        ]
    return Contents(
        _with_last_gaps(sources) + offered, encoding, aligned=True, notes=notes, header=tables[fullest].header
    )


def characters(rows: list[Row]) -> int:
    return sum(len("".join(row)) for row in rows)


def _tables(file: File, sheets: Sheets) -> dict[str, Table]:
    """The chosen header row holds for each sheet that has such a row, as a cover may not."""
    header = file.chosen_header
    with_that_row = list(sheets)
    if isinstance(header, int):
        with_that_row = [title for title, rows in sheets.items() if any(filled_rows(rows[header - 1 : header]))]
    tables = {}
    for title, rows in sheets.items():
        name = f"{file.name} ({title})" if len(sheets) > 1 else file.name
        tables[title] = table_of(
            name, partial(iter, rows), header if title in with_that_row or not with_that_row else None
        )
    return tables


def _titles_of_languages(tables: dict[str, Table]) -> list[str]:
    """The titles that name languages, if several do. Mon, Tue and Jan do not, though they are rare languages' codes."""
    languages = {}
    for title, table in tables.items():
        language = recognise(title)
        if language and sum(well_known_language(heading) is not None for heading in table.headings) < 2:
            languages[title] = language
    for title, language in languages.items():
        if len(title) == 3 and title.istitle() and not is_well_known(language):
            return []
    return list(languages) if len(languages) > 1 else []


def _column_keys(table: Table) -> list[tuple[str, int]]:
    """`English` and `en` are one heading. One that comes twice is numbered."""
    seen: Counter[str] = Counter()
    keys = []
    for heading in table.headings:
        language = recognise(heading) and well_known_language(heading)
        key = describe(language, None).code if language else fold_name(heading)
        seen[key] += 1
        keys.append((key, seen[key]))
    return keys


def _main_headings(table: Table) -> frozenset[tuple[str, int]]:
    """The headings that say what the table is, in any order. One sheet may have remarks that the others lack."""
    keyed = zip(_column_keys(table), table.headings, strict=True)
    main = {key: name for key, name in keyed if name and not is_id_column(name)}
    languages = [key for key, name in main.items() if heading_language(name)]
    if len(languages) > 1:
        return frozenset(languages)
    return frozenset(key for key, name in main.items() if key in languages or not is_metadata_column(name))


def _joined(tables: Sequence[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    headings: dict[tuple[str, int], str] = {}
    for table in tables:
        for key, heading in zip(_column_keys(table), table.headings, strict=True):
            headings.setdefault(key, heading)
    rows = []
    for table in tables:
        keys = _column_keys(table)
        for row in table.body():
            cells = dict(zip(keys, row, strict=False))
            rows.append([cells.get(key, "") for key in headings])
    notes = [note for table in tables for note in table.notes]
    return replace(tables[0], headings=list(headings.values()), body=partial(iter, rows), notes=notes)


def _on_sheet(title: str, source: Source) -> Source:
    return replace(source, name=f"{title}: {source.name}", table=": ".join(filter(None, [title, source.table])))


def _with_language(title: str, sources: Sequence[Source]) -> list[Source]:
    """On the sheet "Kabyle", the one text beside "English" is Kabyle."""
    languages = {source.name: heading_language(source.name or "") for source in sources if not source.left_out}
    unnamed = [name for name, language in languages.items() if not language]
    if len(unnamed) > 1 or any(is_same_language(recognise(title), language) for language in languages.values()):
        return list(sources)
    return [
        replace(source, language=source.language or title) if source.name in unnamed else source for source in sources
    ]


def _names_languages(texts: list[Source]) -> bool:
    """Whether a sheet's texts are in stated languages. A cover, or a list of speakers, has no such texts."""
    by_heading = any(well_known_language(text.name or "") for text in texts)
    return by_heading or len({text.name for text in texts if text.language}) > 1


def _with_last_gaps(sources: list[Source]) -> list[Source]:
    """Pad the sheets that are a little short, if any has gaps, since a sheet does not keep its last empty rows."""
    units = {source.name: list(source.units()) for source in sources if source.kind == "sheet"}
    longest = max(map(len, units.values()), default=0)
    has_gaps = any("" in cells for cells in units.values())
    padded = []
    for source in sources:
        cells = units.get(source.name, [])
        if has_gaps and len(cells) >= 0.9 * longest:
            source = replace(source, units=partial(iter, cells + [""] * (longest - len(cells))))
        padded.append(source)
    return padded


def _sheets(file: File) -> Sheets:
    """The sheets of a workbook that hold anything."""
    # Programs give either kind either suffix.
    is_old = file.head.startswith(_COMPOUND_FILE) or (file.suffix == ".xls" and not file.head.startswith(b"PK"))
    sheets = _old_sheets(file) if is_old else _new_sheets(file)
    return {title: rows for title, rows in sheets.items() if any(filled_rows(rows))}


def _old_sheets(file: File) -> Sheets:
    import xlrd

    def shown(cell: xlrd.sheet.Cell) -> object:
        if cell.ctype == xlrd.XL_CELL_ERROR or cell.value == "":
            return None
        if cell.ctype == xlrd.XL_CELL_BOOLEAN:
            return bool(cell.value)
        if cell.ctype == xlrd.XL_CELL_DATE:
            with suppress(OverflowError):  # Any number may be formatted as a date.
                return xlrd.xldate_as_datetime(float(cell.value), book.datemode)
        return int(cell.value) if isinstance(cell.value, float) and cell.value.is_integer() else cell.value

    with file.open() as stream:
        data = stream.read()
    try:
        book = xlrd.open_workbook(file_contents=data, ragged_rows=True, logfile=io.StringIO())
        return {
            sheet.name: _workbook_rows(tuple(map(shown, row)) for row in sheet.get_rows()) for sheet in book.sheets()
        }
    except Exception:  # noqa: BLE001 - On damaged records the parser fails in many ways, with no error of its own.
        raise CorpusError(f"{file.name} is damaged, protected by a password, or not an Excel workbook.") from None


def _new_sheets(file: File) -> Sheets:
    import openpyxl

    sheets = {}
    with file.seekable() as stream:
        try:
            for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()  # Some programs state a sheet's size wrongly.
                sheets[sheet.title] = _workbook_rows(sheet.iter_rows(values_only=True))
        except (zipfile.BadZipFile, KeyError, ValueError, TypeError, SyntaxError, OSError):
            raise CorpusError(f"{file.name} is damaged, or is not an Excel workbook.") from None
    return sheets


def _workbook_rows(sheet: Iterable[tuple[object, ...]]) -> list[Row]:
    return dense_rows([_filled_cells(values) for values in sheet])


def dense_rows(sparse_rows: list[dict[int, str]]) -> list[Row]:
    """Only the columns that hold anything: a format or a remark in the last one would make each row 16,384 wide."""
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
