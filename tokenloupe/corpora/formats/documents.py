"""Word, RTF and web pages: the text that a reader sees, by paragraph, or the columns of a table of translations.

All are first read into blocks, each a paragraph or a table. `_table_contents` then decides whether the tables are
the point of the document.
"""

import io
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from zipfile import BadZipFile

from ...errors import CorpusError
from ..files import Contents, File, Source
from .headers import (
    SAMPLE_ROWS,
    Row,
    filled_cells,
    filled_rows,
    find_header,
    heading_language,
    is_filled,
    tab_separated,
)
from .markup import Element, root_name, whole_tree
from .spreadsheets import OFFICE_ENCODING, Sheets, characters, sheets_contents

Block = str | list[Row]
"""A document's paragraph, or one of its tables."""

_ROOTS = re.compile("html|head|body|meta|title|div|h[1-6]|p|ul|ol")
_UNSEEN = re.compile("title|script|style|template|noscript|svg|rt|rp")
_BLOCKS = re.compile(
    "address|article|aside|blockquote|body|br|button|caption|dd|details|div|dl|dt|figcaption|figure|footer|form|h[1-6]"
    "|header|hr|legend|li|main|nav|ol|option|p|pre|section|summary|table|td|th|tr|ul"
)
# A table that holds one of these lays out the page.
_LAYOUT = re.compile("table|h[1-6]|ul|ol|nav|form|article|section")
# A browser collapses these, but not a no-break space.
_SPACES = re.compile(r"[ \t\n\f\r]+")

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_PARAGRAPH = f"{_W}p"
_TABLE = f"{_W}tbl"
_TEXT_BOX = f"{_W}txbxContent"
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}ptab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
_NOT_SHOWN = (
    f"{_W}pPr",  # Has the positions of tab stops.
    f"{_W}del",
    f"{_W}moveFrom",
    f"{_W}rt",  # A reading written above a word.
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback",  # A text box again, for older programs.
)
_DELETED_BREAK = f"{_W}pPr/{_W}rPr/{_W}del"
_TABLE_OF_CONTENTS = f"{_W}sdtPr/{_W}docPartObj/{_W}docPartGallery[@{_W}val='Table of Contents']"
_MOST_COLUMNS = 63  # Word's own limit.

_RTF_START = re.compile(rb"(?:\xef\xbb\xbf)?\s*\{\\rtf")
_TABLE_START, _CELL_END, _ROW_END, _ASIDE = "\x1d", "\x1f", "\x1e", "\x1c"
_CELL_EDGE = re.compile("\x02(-?\\d+)\x03")
_SAME_EDGE_TWIPS = 100
# striprtf would flatten tables, write out links' addresses, and keep deleted text and the bullets of lists. So these
# control words are rewritten first. `\*` hides the rest of its group.
_RTF_REWRITTEN = {
    "\\trowd": _TABLE_START,
    "\\intbl": _TABLE_START,
    "\\cell": _CELL_END,
    "\\row": _ROW_END,
    "\\nestcell": " ",
    "\\fldinst": "\\fldinst ",
    "\\deleted": "\\*",
    "\\listtext": "\\*",
    "\\-": "",
    "\\_": "-",
}
_RTF_CONTROL = re.compile(r"(\\[a-z]+)(?![a-z\d-]) ?|(\\[^a-z])|\\cellx(-?\d{1,9}) ?")
_RTF_BRACE = re.compile(r"\{(?:\\\*)?\\(?:footnote|shptxt)(?![a-z])|\\[\\{}]|[{}]")
_RTF_TABLE_OF_CONTENTS = re.compile(r"\{(?=\\field[^{}]{0,50}\{\\\*\\fldinst[^}]{0,300}?\sTOC\s)")
_RAW_BYTE = re.compile("[\udc80-\udcff]")


@dataclass(frozen=True)
class Document:
    blocks: list[Block]
    """The body, and then its footnotes and endnotes."""
    margins: list[Block]
    """Headers, footers and comments."""


def read_word_document(file: File) -> Contents:
    return document_contents(file, _document(file), OFFICE_ENCODING)


def word_document_lines(file: File) -> Iterator[str]:
    return document_lines(_document(file))


def document_contents(file: File, document: Document, encoding: str) -> Contents:
    margins = paragraphs_of(document.margins)
    text = Source("text" if any(margins) else None, partial(iter, paragraphs_of(document.blocks)), kind="part")
    contents = _table_contents(file, document.blocks, encoding) or Contents([text], encoding)
    if not any(margins):
        return contents
    offered = Source("margins", partial(iter, margins), kind="part", left_out="headers, footers and comments")
    return replace(contents, sources=[*contents.sources, offered])


def document_lines(document: Document) -> Iterator[str]:
    for block in document.blocks:
        if isinstance(block, str):
            yield block
        else:
            yield from tab_separated(block)


def _document(file: File) -> Document:
    import docx

    with file.seekable() as stream:
        try:
            main_part = docx.Document(stream).part
        except (KeyError, ValueError, SyntaxError, BadZipFile):
            raise CorpusError(f"{file.name} is damaged, or is not a Word document.") from None
    document = Document(list(_blocks(main_part.element)), [])
    for relationship in main_part.rels.values():
        kind = relationship.reltype.rpartition("/")[2]
        if relationship.is_external or kind not in ("footnotes", "endnotes", "header", "footer", "comments"):
            continue
        root = whole_tree(io.BytesIO(relationship.target_part.blob), file.name)
        # A note's text starts with the space after its number.
        paragraphs = filter(None, map(str.strip, paragraphs_of(list(_blocks(root)))))
        blocks = document.blocks if kind.endswith("notes") else document.margins
        blocks += paragraphs
    return document


def _blocks(parent: Element) -> Iterator[Block]:
    text = ""
    for element in _shown(parent, (_PARAGRAPH, _TABLE)):
        if element.tag == _TABLE:
            yield [_row(row) for row in _shown(element, (f"{_W}tr",))]
            continue
        pieces = _shown(element, (f"{_W}t", _TEXT_BOX, *_CHARACTERS))
        boxes = []
        for piece in pieces:
            if piece.tag == _TEXT_BOX:
                boxes.append(piece)
            else:
                text += _CHARACTERS.get(piece.tag) or piece.text or ""
        if element.find(_DELETED_BREAK) is None:
            yield text
            text = ""
        for box in boxes:
            yield from _blocks(box)
    if text:
        yield text


def _shown(parent: Element, tags: Sequence[str]) -> Iterator[Element]:
    """The outermost elements with `tags`, whatever wraps them: an insertion, a content control, a field or a link."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN and (child.tag != f"{_W}sdt" or child.find(_TABLE_OF_CONTENTS) is None):
            yield from _shown(child, tags)


def _row(row: Element) -> Row:
    """A merged cell is followed by empty ones, so that the columns stay in line."""
    cells = [""] * _number(row, f"{_W}trPr/{_W}gridBefore")
    for cell in _shown(row, (f"{_W}tc",)):
        cells.append("\n".join(paragraphs_of(list(_blocks(cell)))).strip())
        cells += [""] * (_number(cell, f"{_W}tcPr/{_W}gridSpan") - 1)
    return cells


def _number(element: Element, path: str) -> int:
    setting = element.find(path)
    if setting is None or not setting.get(f"{_W}val", "").isdecimal():
        return 0
    return min(int(setting.get(f"{_W}val")), _MOST_COLUMNS)


def is_rich_text(file: File) -> bool:
    return bool(_RTF_START.match(file.head))


def read_rich_text(file: File) -> Contents:
    return document_contents(file, _rich_text(file), "RTF")


def rich_text_lines(file: File) -> Iterator[str]:
    return document_lines(_rich_text(file))


def _rich_text(file: File) -> Document:
    from striprtf.striprtf import rtf_to_text

    def rewritten(control: re.Match[str]) -> str:
        if control[3]:
            return f"{{}}\x02{control[3]}\x03"
        word = control[1] or control[2]
        # The empty group ends any control word before it.
        return "{}" + _RTF_REWRITTEN[word] if word in _RTF_REWRITTEN else control[0]

    with file.open() as stream:
        source = stream.read().decode("utf-8-sig", "surrogateescape").strip("\0 \t\r\n")
    # A raw byte is in the code page of its font, as an escaped one is.
    source = _RAW_BYTE.sub(lambda byte: f"\\'{ord(byte[0]) & 0xFF:x}", source)
    damaged = CorpusError(f"{file.name} is cut off, damaged, or not RTF. Save it again, or as .docx.")
    if not source.startswith("{\\rtf") or not source.endswith("}"):
        raise damaged
    # LibreOffice writes a stray space before a footnote's number.
    source = _RTF_TABLE_OF_CONTENTS.sub(r"{\\*", source).replace("\\super  \\chftn", "\\chftn")
    source = source[:-1] + "".join(f"{_ASIDE}{{{aside}" for aside in _asides(source)) + "}"
    try:
        halves = rtf_to_text(_RTF_CONTROL.sub(rewritten, source))  # type: ignore[no-untyped-call]
        text = halves.encode("utf-16", "surrogatepass").decode("utf-16")
    except (ValueError, LookupError, TypeError, OverflowError):
        raise damaged from None

    body, *asides = text.split(_ASIDE)
    blocks = _rich_blocks(body)
    for aside in asides:
        blocks += filter(None, map(str.strip, paragraphs_of(_rich_blocks(aside))))
    return Document(blocks, [])


def _asides(source: str) -> Iterator[str]:
    """The inside of each footnote and text box, with its closing brace. striprtf passes over them where they stand."""
    start = depth = 0
    for brace in _RTF_BRACE.finditer(source):
        if depth:
            depth += brace[0].startswith("{") - (brace[0] == "}")
            if not depth:
                yield source[start : brace.end()]
        elif len(brace[0]) > 2:
            start, depth = brace.end(), 1


def _rich_blocks(text: str) -> list[Block]:
    blocks: list[Block] = []
    *rows, after_tables = text.split(_ROW_END)
    columns: list[int] = []
    for row in rows:
        edges = sorted(set(map(int, _CELL_EDGE.findall(row))))  # Word states them twice.
        row = _CELL_EDGE.sub("", row)
        before, _, inside = row.partition(_TABLE_START) if _TABLE_START in row else row.rpartition("\n")
        blocks += before.split("\n") if before.strip() else []
        if not blocks or isinstance(blocks[-1], str):
            blocks.append([])
            columns = []
        columns = max(edges, columns, key=len)
        texts = inside.replace(_TABLE_START, "").split(_CELL_END)[:-1]
        cells: Row = []
        for number, cell in enumerate(texts):
            cells.append(cell.strip())
            if len(texts) == len(edges) < len(columns):  # A merged cell is known only by where it ends.
                cells += [""] * (bisect_right(columns, edges[number] + _SAME_EDGE_TWIPS) - len(cells))
        assert isinstance(blocks[-1], list)
        blocks[-1].append(cells)
    return [*blocks, *_CELL_EDGE.sub("", after_tables).replace(_TABLE_START, "").replace(_CELL_END, "\t").split("\n")]


def is_web_page(opening: str) -> bool:
    root = root_name(opening) or ""
    return bool(_ROOTS.fullmatch(root.lower())) or opening.lstrip().lower().startswith("<!doctype html")


def read_web_page(file: File) -> Contents:
    from lxml import etree

    page = _ShownText()
    # The parser hands over tags as it meets them. A tree would stop, without a word, at a depth of 256.
    parser = etree.HTMLParser(target=page, no_network=True, huge_tree=True)
    parser.feed(file.text() or " ")
    parser.close()
    # A page's `lang` is not used: templates leave it at `en`, whatever is written in them.
    as_text = Contents([Source(None, partial(iter, page.units))], file.encoding)
    return _table_contents(file, page.blocks, file.encoding) or as_text


class _ShownText:
    """A target for lxml's parser, which collects the text that a browser would show."""

    def __init__(self) -> None:
        self.units: list[str] = []
        self.blocks: list[Block] = []
        """The same text, with each table of data as rows."""
        self._rows: list[Row] | None = None
        """Those of the innermost open table, unless it only lays out the page."""
        self._taken_until: dict[int, int] = {}
        """By column, the last row that a merged cell reaches."""
        self._cell: int | None = None
        self._pieces: list[str] = []
        self._unseen_depth = 0
        self._preformatted_depth = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        if self._unseen_depth or _UNSEEN.fullmatch(tag) or "hidden" in attributes:
            self._unseen_depth += 1
        elif _BLOCKS.fullmatch(tag):
            self.close()
            self._preformatted_depth += tag == "pre"
            self._start_in_table(tag, attributes)

    def end(self, tag: str) -> None:
        if self._unseen_depth:
            self._unseen_depth -= 1
        elif _BLOCKS.fullmatch(tag):
            self.close()
            self._preformatted_depth -= tag == "pre"
            if tag in ("td", "th"):
                self._cell = None
            elif tag == "table" and self._rows is not None:
                self.blocks.append(self._rows)
                self._rows = None

    def _start_in_table(self, tag: str, attributes: dict[str, str]) -> None:
        if self._rows is not None and _LAYOUT.fullmatch(tag):
            self.blocks += [cell for row in self._rows for cell in row if cell]
            self._rows = self._cell = None
        if tag == "table":
            self._rows = []
            self._taken_until = {}
        elif self._rows is not None and tag == "tr":
            self._rows.append([])
            self._cell = None
        elif self._rows and tag in ("td", "th"):
            row = self._rows[-1]
            while self._taken_until.get(len(row), 0) >= len(self._rows):
                row.append("")
            self._cell = len(row)
            for _ in range(_span(attributes, "colspan")):
                self._taken_until[len(row)] = len(self._rows) + _span(attributes, "rowspan") - 1
                row.append("")

    def data(self, text: str) -> None:
        if not self._unseen_depth:
            self._pieces.append(text)

    def close(self) -> None:
        """End the unit that is being read."""
        text = "".join(self._pieces)
        self._pieces = []
        lines = text.split("\n") if self._preformatted_depth else [_SPACES.sub(" ", text).strip()]
        lines = list(filter(str.strip, lines))
        self.units += lines
        if self._rows and self._cell is not None:
            self._rows[-1][self._cell] = "\n".join(filter(None, [self._rows[-1][self._cell], *lines]))
        else:
            self.blocks += lines


def _span(attributes: dict[str, str], name: str) -> int:
    value = attributes.get(name, "").strip()[:2]
    return max(int(value), 1) if value.isdecimal() else 1


def _table_contents(file: File, blocks: Sequence[Block], encoding: str) -> Contents | None:
    """A document's tables by column, if they are most of it or are headed by languages. None if it is just text."""
    tables = [block for block in blocks if isinstance(block, list) and sum(len(filled_cells(row)) > 1 for row in block)]
    if not tables:
        return None
    width = _width(max(tables, key=characters))
    widest = [table for table in tables if _width(table) == width]
    is_most = sum(map(characters, widest)) > sum(map(len, paragraphs_of(blocks))) / 2
    headed = [table for table in tables if _is_headed_by_languages(table)]
    widths = {_width(table) for table in headed} | ({width} if is_most or file.chosen_header else set())
    tables = [table for table in tables if _width(table) in widths]
    if sum(map(len, tables)) < 2:
        return None

    sheets: Sheets = {}
    last_of_width: dict[int, list[Row]] = {}
    for number, table in enumerate(tables, 1):
        header = find_header(list(filled_rows(table[:SAMPLE_ROWS])))
        if _width(table) in last_of_width and (header is None or header.is_guess):  # It goes on after a break.
            last_of_width[_width(table)] += table
        else:
            sheets[f"table {number}"] = last_of_width[_width(table)] = list(table)
    for rows in sheets.values():
        width = _width(rows)
        rows[:] = [row + [""] * (width - len(row)) for row in rows]
    contents = sheets_contents(file, sheets, encoding)
    table_ids = set(map(id, tables))
    paragraphs = paragraphs_of([block for block in blocks if id(block) not in table_ids])
    if not is_filled(paragraphs):
        return contents
    beside = Source("paragraphs", partial(iter, paragraphs), kind="part", left_out="text beside tables")
    return replace(contents, sources=[*contents.sources, beside])


def paragraphs_of(blocks: Sequence[Block]) -> list[str]:
    """The paragraphs of the blocks, among which a table's cells count too."""
    paragraphs = []
    for block in blocks:
        paragraphs += [block] if isinstance(block, str) else [cell for row in block for cell in row if cell]
    return paragraphs


def _is_headed_by_languages(table: list[Row]) -> bool:
    head = list(filled_rows(table[:SAMPLE_ROWS]))
    header = find_header(head)
    return header is not None and sum(heading_language(cell.strip()) is not None for cell in head[header.index]) > 1


def _width(table: list[Row]) -> int:
    return max(map(len, table), default=0)
