"""OpenDocument texts and spreadsheets, as LibreOffice saves them. Both keep the same paragraphs and tables.

A row or cell may say that it is repeated a million times, so repeats are counted before they are made.
"""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...errors import CorpusError
from ..files import Contents, File
from .documents import Block, Document, document_contents, document_lines, paragraphs_of
from .headers import Row, tab_separated
from .markup import Element, whole_tree
from .spreadsheets import OFFICE_ENCODING, Sheets, characters, dense_rows, sheets_contents

_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_DRAWING = "{urn:oasis:names:tc:opendocument:xmlns:drawing:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_CHARACTERS = {f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}
_NOT_SHOWN = (
    f"{_TEXT}tracked-changes",  # Holds what was deleted.
    f"{_TEXT}ruby-text",
    f"{_TEXT}number",
    f"{_TEXT}hidden-text",
    f"{_TEXT}table-of-content",  # Repeats the headings, with page numbers.
    f"{_TABLE}covered-table-cell",
    f"{_OFFICE}binary-data",
)
_ROW_GROUPS = (f"{_TABLE}table-header-rows", f"{_TABLE}table-rows", f"{_TABLE}table-row-group")
_SPACES = re.compile(r"[ \t\r\n]+")
# Soft and non-breaking hyphens only steer the layout. They are read as Word's and RTF's are.
_PRINTERS_HYPHENS = {0xAD: "", 0x2011: "-"}
_MOST_SPACES = 100
# The characters and cells that repeats may add to a file. A sheet of Calc's has about a million rows.
_MOST_REPEATED = 5_000_000


def read_open_text(file: File) -> Contents:
    return document_contents(file, _document(file), OFFICE_ENCODING)


def open_text_lines(file: File) -> Iterator[str]:
    return document_lines(_document(file))


def read_open_sheets(file: File) -> Contents:
    return sheets_contents(file, _sheets(file), OFFICE_ENCODING)


def open_sheets_lines(file: File) -> Iterator[str]:
    return tab_separated(max(_sheets(file).values(), key=characters, default=[]))


def _document(file: File) -> Document:
    content, styles = _parts(file)
    walk = _Walk(file, _PRINTERS_HYPHENS)
    blocks = list(walk.blocks(content.find(f"{_OFFICE}body")))
    pages = styles.iter(f"{_STYLE}master-page") if styles is not None else ()
    margins = [block for page in pages for block in walk.blocks(page)]
    return Document([*blocks, *walk.notes], [*margins, *walk.comments])


def _sheets(file: File) -> Sheets:
    content, _ = _parts(file)
    walk = _Walk(file)
    tables = content.iterfind(f"{_OFFICE}body/*/{_TABLE}table")
    sheets = {table.get(f"{_TABLE}name", ""): walk.rows(table) for table in tables}
    return {title: rows for title, rows in sheets.items() if rows}


def _parts(file: File) -> tuple[Element, Element | None]:
    """The roots of the content and of the styles, which have the pages' headers and footers."""
    with file.seekable() as stream, zipfile.ZipFile(stream) as package:
        names = package.namelist()
        if "META-INF/manifest.xml" in names and b"encryption-data" in package.read("META-INF/manifest.xml"):
            raise CorpusError(f"{file.name} is protected by a password. Save a copy without one.")
        roots = {}
        for name in {"content.xml", "styles.xml"}.intersection(names):
            with package.open(name) as part:
                roots[name] = whole_tree(part, file.name)
    if "content.xml" not in roots or roots["content.xml"].find(f"{_OFFICE}body") is None:
        raise CorpusError(f"{file.name} is damaged, or is not an OpenDocument file.")
    return roots["content.xml"], roots.get("styles.xml")


@dataclass
class _Walk:
    """Goes through one file, and sets aside the footnotes and comments that stand inside its paragraphs."""

    file: File
    respelt: dict[int, str] = field(default_factory=dict)
    notes: list[Block] = field(default_factory=list)
    comments: list[Block] = field(default_factory=list)
    repeated: int = 0

    def blocks(self, parent: Element) -> Iterator[Block]:
        for child in parent:
            if child.tag in (f"{_TEXT}p", f"{_TEXT}h"):
                boxes: list[Block] = []
                yield "".join(self._pieces(child, boxes)).strip(" ").translate(self.respelt)
                yield from boxes
            elif child.tag == f"{_TABLE}table":
                yield self.rows(child)
            elif child.tag == f"{_OFFICE}annotation":
                self.comments += list(self.blocks(child))
            elif child.tag not in _NOT_SHOWN:
                yield from self.blocks(child)

    def _pieces(self, element: Element, boxes: list[Block]) -> Iterator[str]:
        yield _SPACES.sub(" ", element.text or "")
        for child in element:
            if child.tag == f"{_TEXT}s":
                yield " " * min(_count(child, f"{_TEXT}c"), _MOST_SPACES)
            elif child.tag in _CHARACTERS:
                yield _CHARACTERS[child.tag]
            elif child.tag == f"{_TEXT}note":
                self.notes += list(self.blocks(child))
            elif child.tag == f"{_OFFICE}annotation":
                self.comments += list(self.blocks(child))
            elif str(child.tag).startswith(_DRAWING):
                boxes += self.blocks(child)
            elif child.tag not in _NOT_SHOWN:
                yield from self._pieces(child, boxes)
            yield _SPACES.sub(" ", child.tail or "")

    def rows(self, table: Element) -> list[Row]:
        rows: list[dict[int, str]] = []
        empty_rows = 0
        for row in _row_elements(table):
            cells = self._filled_cells(row)
            repeats = _count(row, f"{_TABLE}number-rows-repeated")
            if not cells:
                empty_rows += repeats
                continue
            self._allow(empty_rows + (repeats - 1) * sum(map(len, cells.values())))
            rows += [{}] * empty_rows + [cells] * repeats
            empty_rows = 0
        self._allow(len(rows) * len(set().union(*rows)) // 10)
        return dense_rows(rows)

    def _filled_cells(self, row: Element) -> dict[int, str]:
        cells: dict[int, str] = {}
        column = 0
        for cell in row.iterchildren(f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell"):
            repeats = _count(cell, f"{_TABLE}number-columns-repeated")
            text = "" if cell.tag in _NOT_SHOWN else "\n".join(paragraphs_of(list(self.blocks(cell))))
            if text.strip():
                text = cell.get(f"{_OFFICE}date-value", text)  # Shown as "Friday 1 March", it would pass for text.
                self._allow((repeats - 1) * len(text))
                cells |= dict.fromkeys(range(column, column + repeats), text)
            column += repeats
        return cells

    def _allow(self, size: int) -> None:
        self.repeated += size
        if self.repeated > _MOST_REPEATED:
            raise CorpusError(f"{self.file.name} repeats its rows or cells millions of times. Save its text as .csv.")


def _row_elements(parent: Element) -> Iterator[Element]:
    for child in parent:
        if child.tag == f"{_TABLE}table-row":
            yield child
        elif child.tag in _ROW_GROUPS:
            yield from _row_elements(child)


def _count(element: Element, attribute: str) -> int:
    value = element.get(attribute, "")[:12]
    return max(int(value), 1) if value.isdecimal() else 1
