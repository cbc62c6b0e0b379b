"""A Word document: one text, whose units are its paragraphs, or the columns of a table of translations."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from zipfile import BadZipFile

from ...errors import CorpusError
from ..contents import Contents, Source
from ..files import File
from ..tables.cells import Row, tab_separated
from ..tables.sheets import Block, document_contents, paragraphs_of
from .xml_parsing import Element, whole_tree

_ENCODING = "Office document"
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
_MOST_COLUMNS = 63  # Word's own limit.


@dataclass(frozen=True)
class _Document:
    blocks: list[Block]
    """The body, and then its footnotes and endnotes."""
    margins: list[Block]
    """Headers, footers and comments."""


def read(file: File) -> Contents:
    document = _document(file)
    margins = paragraphs_of(document.margins)
    text = Source("text" if any(margins) else None, partial(iter, paragraphs_of(document.blocks)), kind="part")
    contents = document_contents(file, document.blocks, _ENCODING) or Contents([text], _ENCODING)
    if not any(margins):
        return contents
    offered = Source("margins", partial(iter, margins), kind="part", left_out="headers, footers and comments")
    return replace(contents, sources=[*contents.sources, offered])


def lines(file: File) -> Iterator[str]:
    for block in _document(file).blocks:
        if isinstance(block, str):
            yield block
        else:
            yield from tab_separated(block)


def _document(file: File) -> _Document:
    import docx

    with file.seekable() as stream:
        try:
            main_part = docx.Document(stream).part
        except (KeyError, ValueError, SyntaxError, BadZipFile):
            raise CorpusError(f"{file.name} is damaged, or is not a Word document.") from None
    document = _Document(list(_blocks(main_part.element)), [])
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
    for element in _shown(parent, (_PARAGRAPH, _TABLE)):
        if element.tag == _TABLE:
            yield [_row(row) for row in _shown(element, (f"{_W}tr",))]
            continue
        pieces = _shown(element, (f"{_W}t", _TEXT_BOX, *_CHARACTERS))
        text = ""
        boxes = []
        for piece in pieces:
            if piece.tag == _TEXT_BOX:
                boxes.append(piece)
            else:
                text += _CHARACTERS.get(piece.tag) or piece.text or ""
        yield text
        for box in boxes:
            yield from _blocks(box)


def _shown(parent: Element, tags: Sequence[str]) -> Iterator[Element]:
    """The outermost elements with `tags`, whatever wraps them: an insertion, a content control, a field or a link."""
    for child in parent:
        if child.tag in tags:
            yield child
        elif child.tag not in _NOT_SHOWN:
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
