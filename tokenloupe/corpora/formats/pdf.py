"""The text layer of a PDF, read by PDFium: printed lines are joined into paragraphs, without the pages' furniture.

A PDF holds glyphs, and need not say which letters they are. A scan has none, and a font may give them no Unicode or a
private one. Such a file is refused, since its tokens would measure nothing.
"""

import re
import threading
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

import regex

from ...errors import CorpusError
from ...output.blocks import counted
from ...text.scripts import written_with_spaces
from ..files import Contents, File, Source
from .headers import ends_as_sentence

# PDFium may not be called from two threads at once, even for different files.
_PDFIUM = threading.Lock()
# It joins two lines with one of these where the first ends in a hyphen.
_LINE_END_HYPHEN = re.compile("[\x02\ufffe]")
_BROKEN_WORD = regex.compile("(?<!\\w)(\\w*+)[\x02\ufffe](\\w*+)")
_HYPHENATED = regex.compile(r"(?<!\w)\w++-\w+")
_UNMAPPED = regex.compile(r"(?V1)[\p{Co}\p{Cs}\p{Cc}\ufffd--[\x02\t\r\n]]")
# Word draws its bullets in a font of symbols.
_PRIVATE_BULLET = regex.compile(r"(?m)^\p{Co} ")
# Ligatures, Arabic letters in their joined shapes, and radicals that share a glyph with a Chinese character.
_GLYPH_FORMS = re.compile("[\ufb00-\ufb06\ufb50-\ufdef\ufe70-\ufefc\u2f00-\u2fd5]+")
_PAGE_NUMBER = re.compile(r"[-–— ]*\d{1,4}(?: ?/ ?\d+)?[-–— ]*")
_MOST_UNMAPPED_SHARE = 0.01
_FEWEST_RUNNING_HEADS = 3
_NARROWEST_COLUMN = 20
_FULL_LINE_SHARE = 0.7


class _Page(NamedTuple):
    text: str
    """With U+FFFD for each glyph that has no Unicode."""
    has_picture: bool


def is_pdf(file: File) -> bool:
    return file.head.startswith(b"%PDF-")


def read_pdf(file: File) -> Contents:
    pages = _pages(file)
    characters = sum(len("".join(page.text.split())) for page in pages)
    unmapped = sum(len(_UNMAPPED.findall(page.text)) for page in pages)
    if unmapped > _MOST_UNMAPPED_SHARE * characters:
        raise CorpusError(
            f"{file.name} has letters that do not map to Unicode ({unmapped / characters:.0%} of them), so its text "
            "would be garbled. Use the document that it was made from, or run OCR on it."
        )
    bodies = _without_furniture([_lines(page.text) for page in pages])
    scanned = sum(page.has_picture and not lines for page, lines in zip(pages, bodies, strict=True))
    if scanned and not any(bodies):
        raise CorpusError(f"{file.name} is a scan: its pages are pictures, with no text layer. Run OCR on it first.")
    if not any(bodies):
        raise CorpusError(f"{file.name} has no text layer: it is blank, or its letters are drawings. Run OCR on it.")

    notes = [f"{file.name} is a PDF, so its paragraphs were rebuilt from printed lines. Check that they read right."]
    if scanned:
        notes.append(f"Left out of {file.name}, as pictures with no text layer: {counted(scanned, 'page')}.")
    if unmapped:
        notes.append(f"Left out of {file.name}, as they do not map to Unicode: {counted(unmapped, 'character')}.")
    return Contents([Source(None, partial(iter, _with_whole_words(list(_paragraphs(bodies)))))], "PDF", notes=notes)


def _pages(file: File) -> list[_Page]:
    import pypdfium2

    with file.open() as stream:
        data = stream.read()
    with _PDFIUM:
        try:
            with closing(pypdfium2.PdfDocument(data)) as document:
                return [_page(page) for page in document]
        except pypdfium2.PdfiumError as error:
            if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
                raise CorpusError(f"{file.name} is protected by a password. Save a copy without one.") from None
            raise CorpusError(f"{file.name} is cut off, damaged, or not a PDF.") from None


def _page(page: Any) -> _Page:
    from pypdfium2 import raw

    with closing(page), closing(page.get_textpage()) as layer:
        # For a glyph with no Unicode, PDFium gives its number in the font, which may pass for a letter.
        codes = [
            0xFFFD if raw.FPDFText_HasUnicodeMapError(layer.raw, at) else raw.FPDFText_GetUnicode(layer.raw, at)
            for at in range(layer.count_chars())
        ]
        has_picture = any(True for _ in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    halves = "".join(chr(code) if code <= 0x10FFFF else "\ufffd" for code in codes)
    text = halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return _Page(_PRIVATE_BULLET.sub("", text), has_picture)


def _lines(text: str) -> list[str]:
    letters = _GLYPH_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), _UNMAPPED.sub("", text))
    return [line.strip() for line in re.split(r"[\r\n]+", letters) if line.strip()]


def _without_furniture(pages: Sequence[list[str]]) -> list[list[str]]:
    """Drop a page's first or last line if it is a number, or if a third of the pages have it, numbers aside."""

    def pattern(line: str) -> str:
        return re.sub(r"\d+", "0", line)

    edges = Counter(edge for lines in pages for edge in set(map(pattern, lines[:1] + lines[-1:])))
    least = max(_FEWEST_RUNNING_HEADS, len(pages) / 3)
    bodies = []
    for lines in pages:
        furniture = {
            at
            for at in (0, len(lines) - 1)
            if lines and (_PAGE_NUMBER.fullmatch(lines[at]) or edges[pattern(lines[at])] >= least)
        }
        bodies.append([line for at, line in enumerate(lines) if at not in furniture])
    return bodies


def _paragraphs(pages: Sequence[list[str]]) -> Iterator[str]:
    """A line goes on in the next if it is about as long as its page's long lines, and does not end a sentence."""
    pieces: list[str] = []
    for lines in filter(None, pages):
        lengths = sorted(len(printed) for line in lines for printed in _LINE_END_HYPHEN.split(line))
        full = max(_NARROWEST_COLUMN, _FULL_LINE_SHARE * lengths[len(lengths) * 9 // 10])
        for line in lines:
            pieces.append(line)
            if len(_LINE_END_HYPHEN.split(line)[-1]) < full or ends_as_sentence(line.rstrip(",;،、，")):
                yield "".join(pieces)
                pieces = []
            elif written_with_spaces(line) and not line.endswith("-"):
                pieces.append(" ")
    if pieces:
        yield "".join(pieces).rstrip()


def _with_whole_words(paragraphs: list[str]) -> list[str]:
    """A hyphen at a line's end is the printer's, unless the text has that word with a hyphen elsewhere."""
    hyphenated = {word.casefold() for paragraph in paragraphs for word in _HYPHENATED.findall(paragraph)}

    def whole(halves: "regex.Match[str]") -> str:
        spelt = f"{halves[1]}-{halves[2]}"
        return spelt if spelt.casefold() in hyphenated else halves[1] + halves[2]

    return [_LINE_END_HYPHEN.sub("", _BROKEN_WORD.sub(whole, paragraph)) for paragraph in paragraphs]
