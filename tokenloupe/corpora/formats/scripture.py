"""USFM, the format of Bible translations: one unit a verse, without markers and numbers."""

import io
import re
from collections.abc import Iterable, Iterator
from functools import partial

from ...errors import CorpusError
from ..files import Contents, File, Source
from .markup import Element

_BOOK = re.compile(r"\s*\\id [A-Z1-4][A-Z0-9]{2}\b")
_BODY = re.compile(r"(?m)^\\(c \d|v \d|mt\d? |toc1 |ip )")
_NEXT_BOOK = re.compile(r"\n\ufeff?(?=\\id )")
_VERSE = re.compile(r"\\v \d")
# Word processors put these in, and the parser would then take a verse's number for its text.
_NO_BREAK_AFTER_MARKER = re.compile(r"(\\[vc]\s[\w-]+|\\[a-z]+\d?)\xa0")
_INTERLINEAR = re.compile(r"(?m)^\\(tx|lx) ")
# In usfmtc's names for the kinds of paragraph.
_HEADING_KINDS = ("title", "sectionpara", "introduction")
_ACROSTIC_HEADING = "qa"
_BESIDE_VERSES = ("periph", "sidebar")
_ASIDES = ("book", "note", "figure", *_BESIDE_VERSES)
# Running heads repeat the title, and the others hold references or remarks for the translators.
_NOT_TEXT = re.compile(r"h\d?|toca?\d|ide|usfm|sts|rem|restore|r|mr|sr|rq|fr|xo|xt|va|vp|ca|cp|ior|pro|fm|cat")


def is_scripture(opening: str) -> bool:
    """Toolbox has `\\id` too, and may number verses."""
    has_verses = opening.lstrip().startswith("\\") and _VERSE.search(opening)
    return bool(has_verses or (_BOOK.match(opening) and _BODY.search(opening))) and not _INTERLINEAR.search(opening)


def read(file: File) -> Contents:
    import usfmtc

    text = _NO_BREAK_AFTER_MARKER.sub(lambda marker: marker[0].replace("\xa0", " "), file.text())
    book_texts = filter(str.strip, _NEXT_BOOK.split(text))  # The parser takes one book at a time.
    try:
        books = [usfmtc.USX.fromUsfm(io.StringIO(book)).getroot() for book in book_texts]
    except Exception:  # noqa: BLE001 - On broken markers the parser fails in many ways, with no error of its own.
        raise CorpusError(f"{file.name} is not valid USFM. Check its markers in Paratext.") from None
    kinds = usfmtc.Grammar.marker_categories
    verses: list[list[str]] = []
    headings = []
    peripherals = []
    footnotes = []
    for book in books:
        footnotes += [_tidy(_inner_pieces(note)) for note in book.iter("note")]
        has_verses = book.find(".//verse") is not None
        verses.append([])
        for block in book:
            if block.tag == "chapter":
                verses.append([])
            # A verse with no `\p` before it goes on in the paragraph of the heading or remark above it.
            pieces = _inner_pieces(block) if block.tag == "para" else _pieces(block)
            opening, *started = _split_at_verses([*pieces, block.tail or ""])
            style = block.get("style", "")
            if _NOT_TEXT.fullmatch(style):
                pass
            elif kinds.get(style) in _HEADING_KINDS or style == _ACROSTIC_HEADING:
                headings.append(_tidy(opening))
            elif has_verses:
                verses[-1] += [" ", *opening]
            else:
                peripherals.append(_tidy(opening))
            verses += started
        for tag in _BESIDE_VERSES:
            peripherals += [_tidy(_pieces(paragraph)) for paragraph in book.iterfind(f".//{tag}/para")]

    verse_texts = list(filter(None, map(_tidy, verses)))
    sources = [Source("verses", partial(iter, verse_texts), kind="part")]
    if any(peripherals):
        # Such a book counts when it is given by itself, and not as one of a Bible's folder.
        holds = "front matter, glossaries or sidebars" if verse_texts or file.folders else None
        source = Source("peripherals", partial(iter, list(filter(None, peripherals))), kind="part", left_out=holds)
        sources = [*sources, source] if verse_texts else [source]
    if any(headings):
        sources.append(Source("headings", partial(iter, headings), kind="part", left_out="titles and introductions"))
    if any(footnotes):
        sources.append(Source("footnotes", partial(iter, footnotes), kind="part", left_out="notes on the verses"))
    return Contents(sources, file.encoding)


def _split_at_verses(pieces: Iterable[str | None]) -> list[list[str]]:
    """What comes before the first verse, and then each verse."""
    runs: list[list[str]] = [[]]
    for piece in pieces:
        if piece is None:
            runs.append([])
        else:
            runs[-1].append(piece)
    return runs


def _pieces(element: Element) -> Iterator[str | None]:
    """Its text, in pieces, with None where a verse starts."""
    if element.tag == "verse":
        yield None
    elif element.tag not in _ASIDES and not _NOT_TEXT.fullmatch(element.get("style", "")):
        yield from _inner_pieces(element)
    if element.tag in ("cell", "optbreak"):
        yield " "


def _inner_pieces(element: Element) -> Iterator[str | None]:
    yield element.text or ""
    for child in element:
        yield from _pieces(child)
        yield child.tail or ""


def _tidy(pieces: Iterable[str | None]) -> str:
    text = "".join(filter(None, pieces))
    return re.sub(r"[ \t\n]+", " ", text).strip()
