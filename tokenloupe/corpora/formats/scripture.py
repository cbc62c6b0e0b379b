"""Bible translations, in USFM, its XML form USX, and the eBible corpus: one unit for each verse, without markers.

usfmtc parses a book into paragraphs, inside which a verse is only a milestone, so a verse's text is gathered from one
milestone to the next. Headings, footnotes and peripherals are offered as texts of their own. eBible has a line
for each verse of one fixed list, so a line's number pairs it with its translations.
"""

import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial

from ...errors import CorpusError
from ...text.languages import recognise
from ..files import Contents, File, Source
from .markup import ENCODING, Element, root_name, whole_tree

_BOOK = re.compile(r"\s*\\id [A-Z1-4][A-Z0-9]{2}\b")
_BOOK_CODE = re.compile(rb'(?:\\id |<book [^>]*code=")([A-Z1-4][A-Z0-9]{2})\b')
_BODY = re.compile(r"(?m)^\\(c \d|v \d|mt\d? |toc1 |ip )")
_NEXT_BOOK = re.compile(r"\n\ufeff?(?=\\id )")
_VERSE = re.compile(r"\\v \d")
# Word processors put these in, and the parser would then take a verse's number for its text.
_NO_BREAK_AFTER_MARKER = re.compile(r"(\\[vc]\s[\w-]+|\\[a-z]+\d?)\xa0")
_INTERLINEAR = re.compile(r"(?m)^\\(tx|lx) ")
# These are usfmtc's names for kinds of paragraph.
_HEADING_KINDS = ("title", "sectionpara", "introduction")
# A psalm's title, an acrostic heading and a liturgical note stand among the verses, but are part of none.
_OTHER_HEADINGS = ("d", "qa", "lit")
_BESIDE_VERSES = ("periph", "sidebar")
_ASIDES = ("book", "note", "figure", *_BESIDE_VERSES)
# Running heads repeat the title, and the others hold references or remarks for the translators.
_NOT_TEXT = re.compile(r"h\d?|toca?\d|ide|usfm|sts|rem|restore|r|mr|sr|rq|fr|xo|xt|va|vp|ca|cp|ior|pro|fm|cat")

_RANGE = "<range>"
_RANGE_LINE = re.compile(rb"\n<range> *(?:\n|$)")
_EBIBLE_NAME = re.compile(r"([a-z]{3})-(\1)?[\w-]+\.txt")
_EBIBLE_LINES = 41_899
_LARGEST_BIBLE_BYTES = 20 << 20


def is_usfm(opening: str) -> bool:
    """Toolbox has `\\id` too, and may number verses."""
    has_verses = opening.lstrip().startswith("\\") and _VERSE.search(opening)
    return bool(has_verses or (_BOOK.match(opening) and _BODY.search(opening))) and not _INTERLINEAR.search(opening)


def read_usfm(file: File) -> Contents:
    import usfmtc

    text = _NO_BREAK_AFTER_MARKER.sub(lambda marker: marker[0].replace("\xa0", " "), file.text())
    book_texts = filter(str.strip, _NEXT_BOOK.split(text))  # The parser takes one book at a time.
    try:
        books = [usfmtc.USX.fromUsfm(io.StringIO(book)).getroot() for book in book_texts]
    except Exception:  # noqa: BLE001 - On broken markers the parser fails in many ways, with no error of its own.
        raise CorpusError(f"{file.name} is not valid USFM. Check its markers in Paratext.") from None
    return _contents(file, books, file.encoding)


def book_in_name(file: File) -> str | None:
    """The code of its book, if its name has it. `HEB.usx` is not in Hebrew, nor `DAN.usfm` in Danish."""
    if file.suffix not in (".usx", ".usfm", ".sfm"):
        return None
    with suppress(CorpusError):  # Damage is reported when the file is read.
        code = _BOOK_CODE.search(file.head)
        is_usfm_or_usx = file.suffix != ".sfm" or is_usfm(file.head.decode("utf-8-sig", errors="replace"))
        if code and is_usfm_or_usx and code[1].decode() in file.stem.upper():
            return code[1].decode()
    return None


def is_usx(opening: str) -> bool:
    return root_name(opening) == "usx"


def read_usx(file: File) -> Contents:
    with file.open() as stream:
        return _contents(file, [whole_tree(stream, file.name)], ENCODING)


def _contents(file: File, books: Sequence[Element], encoding: str) -> Contents:
    import usfmtc

    parts: dict[str, list[str]] = {"verses": [], "peripherals": [], "headings": [], "footnotes": []}
    for book in books:
        for part, pieces in _parts(book, usfmtc.Grammar.marker_categories):
            if unit := _tidy(pieces):
                parts[part].append(unit)

    # A book with no verses counts when it is given by itself, and not as one of a Bible's folder.
    stands_alone = parts["peripherals"] and not parts["verses"] and not file.folders
    left_out = {
        "peripherals": None if stands_alone else "front matter, glossaries or sidebars",
        "headings": "titles and introductions",
        "footnotes": "notes on the verses",
    }
    return Contents(
        [
            Source(part, partial(iter, units), kind="part", left_out=left_out.get(part))
            for part, units in parts.items()
            if units or (part == "verses" and not parts["peripherals"])
        ],
        encoding,
    )


def _parts(book: Element, kinds: Mapping[str, str]) -> Iterator[tuple[str, Iterable[str | None]]]:
    """Each unit of a book in pieces, with the part that it belongs to. `kinds` gives the kind of each marker."""
    has_verses = book.find(".//verse") is not None
    verses: list[list[str]] = [[]]
    for block in book:
        if block.tag == "chapter":
            verses.append([])
        # A verse with no `\p` before it goes on in the paragraph of the heading or remark above it.
        pieces = _inner_pieces(block) if block.tag == "para" else _pieces(block)
        opening, *started = _split_at_verses([*pieces, block.tail or ""])
        style = block.get("style", "")
        if _NOT_TEXT.fullmatch(style):
            pass
        elif kinds.get(style) in _HEADING_KINDS or style in _OTHER_HEADINGS:
            yield "headings", opening
        elif has_verses:
            verses[-1] += [" ", *opening]
        else:
            yield "peripherals", opening
        verses += started
    yield from (("verses", verse) for verse in verses)
    yield from (("footnotes", _inner_pieces(note)) for note in book.iter("note"))
    for tag in _BESIDE_VERSES:
        yield from (("peripherals", _pieces(paragraph)) for paragraph in book.iterfind(f".//{tag}/para"))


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
        if not element.get("eid"):  # USX 3 marks where a verse ends too.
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


def is_ebible(file: File) -> bool:
    """Whether it has eBible's mark for joined verses; or its empty lines, and its length or its kind of name."""
    if file.suffix != ".txt" or file.size(_LARGEST_BIBLE_BYTES) > _LARGEST_BIBLE_BYTES:
        return False
    with file.open() as stream:
        data = stream.read().replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if _RANGE_LINE.search(data):
        return True
    name = _EBIBLE_NAME.fullmatch(file.name)
    has_gaps = b"\n\n\n" in data
    return has_gaps and bool(data.count(b"\n") == _EBIBLE_LINES or (name and name[2]))


def read_ebible(file: File) -> Contents:
    name = _EBIBLE_NAME.fullmatch(file.name)
    language = name[1] if name and recognise(name[1]) else None
    return Contents([Source(None, partial(_verse_lines, file), language, keys=partial(_spans, file))], file.encoding)


def companions(files: Sequence[File]) -> list[File]:
    """eBible's list of references."""
    return [file for file in files if file.name == "vref.txt"]


def _verse_lines(file: File) -> Iterator[str]:
    return (verse for verse in map(str.strip, file.lines()) if verse and verse != _RANGE)


def _spans(file: File) -> list[tuple[int, int]]:
    """Each verse's first and last line. Verses that were translated as one face only the same verses, joined alike."""
    spans: list[tuple[int, int]] = []
    for number, verse in enumerate(map(str.strip, file.lines())):
        if verse == _RANGE and spans:
            spans[-1] = (spans[-1][0], number)
        elif verse and verse != _RANGE:
            spans.append((number, number))
    return spans
