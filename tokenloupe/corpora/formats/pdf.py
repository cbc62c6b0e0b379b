"""The text layer of a PDF, as paragraphs, without the pages' numbers and running heads.

A PDF holds glyphs, and need not say which letters they are. A scan has none, and a font may give them no Unicode or a
private one. Such a file is refused, since its tokens would measure nothing.

PLAYA gives each glyph with its place. Lines are put together here, because the libraries' own text breaks Indic
syllables apart, doubles stacked tone marks, or leaves Arabic in the order in which it was drawn.
"""

import logging
import math
import re
import unicodedata
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

import regex

from ...errors import CorpusError
from ...output.blocks import counted
from ...text.scripts import is_unspaced, written_with_spaces
from ..files import Contents, File, Source
from .headers import ends_as_sentence

if TYPE_CHECKING:
    from playa.content import GlyphObject, MarkedContent, TextObject

_END_WITHIN_BYTES = 4096
# A scanner may print a line of its own on each page.
_MOST_ON_A_SCAN = 200
# In ems: a superscript is raised by less than the first, and kerning opens less than the second.
_LINE_SHIFT = 0.7
_WORD_GAP = 0.15
# Word processors open up to a quarter of an em between two scripts, and Nastaliq leaves such gaps inside its words.
_SCRIPT_GAP = 0.4
_OTHER_SCRIPT = regex.compile(r"(?V1)[\p{L}--[\p{Latin}\p{Greek}\p{Cyrillic}\p{Common}]]")
_MARKS = regex.compile(r"\p{M}+")
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327"
_ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸", _COMBINING, strict=True))
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT_TO_RIGHT = regex.compile(r"\p{Bidi_Class=L}")
_ARABIC = regex.compile(r"\p{Bidi_Class=AL}")
# No word starts with a dependent vowel, unless its letters are stored in the order in which they are drawn.
_VOWEL_FIRST = regex.compile(r"(?<!\S)\p{Indic_Syllabic_Category=Vowel_Dependent}(?<=\p{M})\p{L}")
_ENDS_IN_HYPHEN = regex.compile(r"[\p{L}\p{M}\d][-‐\xad]$")
_BROKEN_WORD = regex.compile(r"(?<!\w)(\w++)([-‐\xad])\n(\w*+)")
_WORD = regex.compile(r"\w++(?:[-‐]\w++)?")
_SOFT_HYPHEN = "\xad"
# Where a printer adds no hyphens, about one in ten of the spelling's falls at a line's end.
_HYPHENS_PER_BREAK = 2
_UNMAPPED = regex.compile(r"(?V1)[\p{Co}\p{Cs}\p{Cc}\ufffd--[\t\r\n]]")
# Word draws its bullets in a font of symbols.
_BULLET = regex.compile(r"(?m)^(?:\p{Co} |[•◦▪] ?)")
# Ligatures, Arabic letters in their joined shapes, and radicals that share a glyph with a Chinese character.
_GLYPH_FORMS = re.compile("[\ufb00-\ufb06\ufb50-\ufdef\ufe70-\ufefc\u2f00-\u2fd5]+")
_PAGE_NUMBER = re.compile(r"[-–— ]*\d{1,4}(?: ?/ ?\d+)?[-–— ]*")
_MOST_UNMAPPED_SHARE = 0.01
_FEWEST_RUNNING_HEADS = 3
_NARROWEST_COLUMN = 20
_FULL_LINE_SHARE = 0.7


class _Cluster(NamedTuple):
    """A glyph, or several that stand for one piece of text."""

    text: str
    start: float
    end: float
    baseline: float
    size: float


class _Page(NamedTuple):
    text: str
    """With U+FFFD for each glyph that has no Unicode."""
    has_picture: bool
    """Only a page with little text is searched for one."""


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
    vowels_first = sum(len(_VOWEL_FIRST.findall(page.text)) for page in pages)
    if vowels_first > _MOST_UNMAPPED_SHARE * sum(len(page.text.split()) for page in pages):
        raise CorpusError(
            f"{file.name} stores its vowel signs in the order in which they are drawn, so its words would be garbled. "
            "Use the document that it was made from, or run OCR on it."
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
    import playa
    from playa.exceptions import PDFEncryptionError

    logging.getLogger("playa").setLevel(logging.CRITICAL)  # It warns of each small flaw in a font.
    with file.open() as stream:
        data = stream.read()
    damaged = CorpusError(f"{file.name} is cut off, damaged, or not a PDF.")
    if b"%%EOF" not in data[-_END_WITHIN_BYTES:]:  # The parser would give the pages that it finds, without a word.
        raise damaged
    pages = []
    try:
        with playa.parse(data) as document:
            for page in document.pages:
                clusters = _with_accents(_clusters(page.texts))
                leans_backward = _is_mostly_backward("".join(cluster.text for cluster in clusters))
                lines = (_in_reading_order(line, leans_backward) for line in _printed_lines(clusters))
                text = _BULLET.sub("", "\n".join(lines))
                pages.append(_Page(text, len(text) < _MOST_ON_A_SCAN and any(True for _ in page.images)))
    except PDFEncryptionError:
        raise CorpusError(f"{file.name} is protected by a password. Save a copy without one.") from None
    except Exception:  # noqa: BLE001 - On damaged objects the parser fails in many ways.
        raise damaged from None
    if not pages:
        raise damaged
    return pages


def _clusters(runs: Iterable["TextObject"]) -> Iterator[_Cluster]:
    """Glyphs that the file gives an `ActualText` are one cluster with that text, as an Indic syllable's are."""
    from playa.utils import decode_text

    def span_of(run: "TextObject") -> "MarkedContent | None":
        return next((mark for mark in run.mcstack if "ActualText" in mark.props), None)

    for _, group in groupby(runs, key=lambda run: id(span_of(run))):
        glyphs: list[_Cluster] = []
        span = None
        for run in group:
            span = span_of(run)
            glyphs += _glyphs(run)
        actual = span.props["ActualText"] if span else None
        if glyphs and isinstance(actual, bytes):
            level = [glyph for glyph in glyphs if abs(glyph.baseline - glyphs[0].baseline) < glyphs[0].size]
            widest = max(level or glyphs, key=lambda glyph: glyph.end - glyph.start)
            start, end = min(glyph.start for glyph in glyphs), max(glyph.end for glyph in glyphs)
            yield _Cluster(decode_text(actual), start, end, widest.baseline, widest.size)
        else:
            yield from glyphs


def _glyphs(run: "TextObject") -> Iterator[_Cluster]:
    """Positions are measured along the run's own direction, so that a turned page reads as an upright one."""
    a, b, c, d, _, _ = run.matrix
    scale = math.hypot(a, b) or 1
    across, down = a / scale, b / scale
    size = math.hypot(c, d)
    page = run.page
    width, height = (page.height, page.width) if page.rotate % 180 else (page.width, page.height)
    for glyph in run:
        (x, y), (dx, dy) = glyph.origin, glyph.displacement
        if not (0 <= x <= width and 0 <= y <= height):  # Browsers draw bits of the next page there.
            continue
        start = x * across + y * down
        text = glyph.text if glyph.text and _is_mapped(glyph) else "\ufffd"
        yield _Cluster(text, start, start + dx * across + dy * down, y * across - x * down, size)


def _is_mapped(glyph: "GlyphObject") -> bool:
    """Where a font has no letter for a glyph, the parser gives the character that has the glyph's number."""
    if glyph.text != chr(glyph.cid):
        return True
    from playa.font import CIDFont

    table = getattr(glyph.font, "tounicode", None)
    if not isinstance(glyph.font, CIDFont):  # Its numbers are those of an encoding, in which ASCII keeps its own.
        return table is None or glyph.text.isascii() or bytes([glyph.cid]) in table.bytes2unicode
    return table is not None and glyph.cid.to_bytes(2) in table.bytes2unicode


def _with_accents(clusters: Iterable[_Cluster]) -> list[_Cluster]:
    """TeX draws `é` as an accent, and then a letter in the same place."""
    joined: list[_Cluster] = []
    for cluster in clusters:
        accent = joined[-1] if joined and joined[-1].text in _ACCENTS else None
        if accent and cluster.text.isalpha() and cluster.start < (accent.start + accent.end) / 2 < cluster.end:
            letter = unicodedata.normalize("NFC", cluster.text.replace("ı", "i") + _ACCENTS[accent.text])
            joined[-1] = cluster._replace(text=letter)
        else:
            joined.append(cluster)
    return joined


def _printed_lines(clusters: Iterable[_Cluster]) -> Iterator[list[_Cluster]]:
    """In the order in which they are drawn, which is that of reading, even in columns."""
    line: list[_Cluster] = []
    for cluster in clusters:
        is_off = line and abs(cluster.baseline - line[0].baseline) > _LINE_SHIFT * max(cluster.size, line[0].size)
        if is_off and not _MARKS.fullmatch(cluster.text) and not _climbs(line, cluster):
            yield line
            line = []
        line.append(cluster)
    if line:
        yield line


def _climbs(line: list[_Cluster], cluster: _Cluster) -> bool:
    """Whether it stands above the line only because its word slopes, as those of Nastaliq do."""
    is_near = abs(cluster.start - line[-1].start) < 2 * cluster.size
    return is_near and 0 < line[0].baseline - cluster.baseline < 3 * cluster.size and bool(_ARABIC.search(cluster.text))


def _is_mostly_backward(text: str) -> bool:
    backward = len(_RIGHT_TO_LEFT.findall(text))
    return backward > 0 and backward >= len(_LEFT_TO_RIGHT.findall(text))


def _in_reading_order(line: list[_Cluster], page_leans_backward: bool) -> str:
    """A line's text. One with right-to-left letters is drawn as it is seen, so its runs are turned back."""
    whole = "".join(cluster.text for cluster in line)
    if not _RIGHT_TO_LEFT.search(whole):
        return "".join(_with_spaces(_from_left_to_right(line)))
    pieces = _with_spaces(_marks_on_their_letters(line))
    separators = ".,:/" if _ARABIC.search(whole) else ".,:/+-"  # These keep a number whole, by the bidi algorithm.
    kinds = "".join(
        "R" if _RIGHT_TO_LEFT.search(piece) else "L" if _LEFT_TO_RIGHT.search(piece) else "0" if piece.isdigit()
        else "." if piece in separators else " "
        for piece in pieces
    )  # fmt: skip
    strong = kinds.strip("0. ")
    is_backward = _is_mostly_backward(whole) or (page_leans_backward and "R" in (strong[0], strong[-1]))
    if is_backward:
        pieces, kinds = pieces[::-1], kinds[::-1]
    for run in re.finditer(r"[L0][^R]*L0*|L0*|0+(?:\.0+)*" if is_backward else r"R[^L]*R", kinds):
        pieces[run.start() : run.end()] = reversed(pieces[run.start() : run.end()])
    return "".join(pieces)


def _from_left_to_right(line: list[_Cluster]) -> list[_Cluster]:
    """LibreOffice leaves holes for the letters that a font lacks, and fills them afterwards. Glyphs that touch stay
    in the order in which they are drawn, since marks, joiners and the parts of a ligature share their places.
    """
    runs: list[list[_Cluster]] = []
    reached = math.inf
    for cluster in line:
        is_mark = bool(runs and _MARKS.fullmatch(cluster.text))
        if not is_mark and abs(cluster.start - reached) >= _WORD_GAP * cluster.size:
            runs.append([])
        runs[-1].append(cluster)
        if not is_mark or cluster.end > cluster.start:
            reached = cluster.end
    return [cluster for run in sorted(runs, key=lambda run: run[0].start) for cluster in run]


def _marks_on_their_letters(line: list[_Cluster]) -> list[_Cluster]:
    """The clusters from left to right, with each vowel mark after the letter that it stands on."""
    letters = _from_left_to_right([cluster for cluster in line if not _MARKS.fullmatch(cluster.text)])
    for mark in line:
        if letters and _MARKS.fullmatch(mark.text):
            at = max(bisect_right(letters, mark.start + mark.size / 10, key=attrgetter("start")) - 1, 0)
            if letters[at].text.isspace() and at + 1 < len(letters):  # It overhangs the end of its word.
                at += 1
            letters[at] = letters[at]._replace(text=letters[at].text + mark.text)
    return letters


def _with_spaces(line: list[_Cluster]) -> list[str]:
    """Many programs draw no spaces, and only leave gaps."""
    draws_spaces = any(cluster.text.isspace() for cluster in line)
    pieces: list[str] = []
    reached = -math.inf
    for cluster in line:
        gap = cluster.start - reached
        if pieces and gap > _WORD_GAP * cluster.size and not _MARKS.match(cluster.text):
            sides = pieces[-1] + cluster.text
            needs_wide_gap = _OTHER_SCRIPT.search(sides) and (draws_spaces or is_unspaced(sides))
            is_apart = not needs_wide_gap or gap > _SCRIPT_GAP * cluster.size
            if is_apart and not (pieces[-1].isspace() or cluster.text.isspace()):
                pieces.append(" ")
        pieces.append(cluster.text)
        reached = max(reached, cluster.end)
    return pieces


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
        lengths = sorted(map(len, lines))
        full = max(_NARROWEST_COLUMN, _FULL_LINE_SHARE * lengths[len(lengths) * 9 // 10])
        for line in lines:
            pieces.append(line)
            if len(line) < full or ends_as_sentence(line.rstrip(",;،、，፡፣")):
                yield "".join(pieces)
                pieces = []
            elif _ENDS_IN_HYPHEN.search(line[-2:]):
                pieces.append("\n")  # Whose hyphen it is can be told only from the whole text.
            elif written_with_spaces(line) and not line.endswith("፡"):
                pieces.append(" ")
    if pieces:
        yield "".join(pieces).rstrip()


def _with_whole_words(paragraphs: list[str]) -> list[str]:
    """A hyphen at a line's end may be the printer's or the spelling's. The same word elsewhere in the text tells."""
    words = Counter(word.casefold().replace("‐", "-") for paragraph in paragraphs for word in _WORD.findall(paragraph))
    broken = [halves for paragraph in paragraphs for halves in _BROKEN_WORD.findall(paragraph.casefold())]
    spelt = sum(f"{first}-{second}" in words for first, _, second in broken)
    printed = sum(first + second in words for first, _, second in broken)
    hyphenated = sum(count for word, count in words.items() if "-" in word)
    usually_stays = spelt > printed or (spelt == printed and hyphenated > _HYPHENS_PER_BREAK * len(broken))

    def whole(halves: "regex.Match[str]") -> str:
        first, hyphen, second = halves.groups()
        stays = f"{first}-{second}".casefold() in words or (usually_stays and (first + second).casefold() not in words)
        stays = stays or first[-1].isdigit() or second[:1].isdigit()
        return f"{first}{hyphen if stays and hyphen != _SOFT_HYPHEN else ''}{second}"

    return [_BROKEN_WORD.sub(whole, paragraph).replace("\n", "") for paragraph in paragraphs]
