"""A table's rows and its header: which row the header is, if any, and what each heading says about its column.

The header is the row at the top that is least like the rows beneath it. Each of its cells gets a weight: a word above
numbers is proof, a language's name a sign, a short label above sentences a hint. A cell that is like its column
weighs against.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import median_low

import langcodes

from ...limits import MB
from ...text.languages import is_same_language, is_well_known, recognise, recognise_tag, recognise_within
from ...text.scripts import script_of
from ..corpus import trimmed
from ..files import File

Row = list[str]
Rows = Callable[[], Iterable[Row]]
"""Gives the rows afresh at each call."""

SAMPLE_ROWS = 200
_KEEP_IN_MEMORY_BYTES = 100 * MB
_EXCEL_ERRORS = ("#N/A", "#REF!", "#VALUE!", "#NAME?", "#ERROR!", "#DIV/0!", "#NUM!", "#NULL!", "#SPILL!")
_SPREADSHEET_ERRORS = (*_EXCEL_ERRORS, *(f"Err:{number}" for number in range(501, 541)))  # The rest are LibreOffice's.
MISSING_MARKS = frozenset({"N/A", "n/a", "-", "--", "---", "–", "—", "?", "??", "???", "\\N", *_SPREADSHEET_ERRORS})
"""What people, spreadsheets and databases put in a cell that has no translation."""

_TEXT_NAMES = {"text", "sentence", "content", "document", "line", "body"}
_ROLE_NAMES = {"source", "target", "src", "tgt", "original", "translation", "word", "meaning", "phrase"}
_LANGUAGE_WORDS = {"language", "lang", "locale"}
_ID_NAMES = {"id", "no", "nr", "number", "index", "key", "#"}
_METADATA_WORDS = {"note", "notes", "comment", "comments", "remark", "remarks", "url", "date", "author", "speaker"}
_METADATA_WORDS |= {"topic", "domain", "split", "ref", "reference", "pos", "gloss", "status", "category", "analyzed"}
_HEADING_WORDS = _TEXT_NAMES | _ROLE_NAMES | _LANGUAGE_WORDS | _METADATA_WORDS
_WITHIN_ROWS = 20
_MOST_FULL_ROWS_ABOVE = 3
# The weights of what a cell shows about its row. A row that reaches `_HINT` in all is a header.
_PROOF, _SIGN, _HINT, _TRACE = 5.0, 2.0, 1.0, 0.5
_BEYOND_DOUBT = _SIGN + _HINT


@dataclass(frozen=True)
class Header:
    index: int
    is_guess: bool = False
    """Whether it could as well be a short first entry."""


def find_header(head: list[Row]) -> Header | None:
    """The row at the top of a table's filled rows that is most unlike those beneath it.

    The search ends at the first row of data, so only titles and a few lines about the table can stand above it.
    """
    sizes = [len(filled_cells(row)) for row in head]
    usual_size = Counter(sizes).most_common(1)[0][0]
    best: Header | None = None
    best_weight = 0.0
    full_rows = 0
    for index, row in enumerate(head[:_WITHIN_ROWS]):
        cells = filled_cells(row)
        is_title = len(cells) == 1 and (usual_size > 1 or len(row) < max(sizes))
        if is_title and (row[0].strip() or not is_sure_name(cells[0])):
            weights = [-_SIGN if ends_as_sentence(cells[0]) else 0]
        else:
            weights = _weights(row, head[index + 1 :])
        weight = sum(weights)
        is_widest_yet = max(sizes[:index], default=0) < len(cells) <= max(sizes[index + 1 :], default=0)
        if is_widest_yet and not full_rows and best_weight < _BEYOND_DOUBT:
            is_better = weight >= _HINT
        else:
            # To give up a full row takes more than a hint.
            is_better = weight > best_weight and weight >= (_BEYOND_DOUBT if full_rows else _HINT)
        if is_better:
            best, best_weight = Header(index, is_guess=max(weights) < _SIGN), weight
        if len(cells) >= usual_size:
            full_rows += 1
            if max(weights) < 0 or full_rows > _MOST_FULL_ROWS_ABOVE:
                break
    return best


def _weights(row: Row, below: list[Row]) -> list[float]:
    """For each filled cell, how much it speaks for a header (above 0) or for data (below 0)."""
    below = [other for other in below if other != row]  # Each page may repeat the header.
    cells = filled_cells(row)
    languages = list(map(recognise, cells))
    # "English, anglais" is an entry of a word list.
    is_entry = len(set(cells)) == len(cells) == 2 and is_same_language(*languages) and min(map(len, cells)) > 3
    is_entry = is_entry and not any(language and language.script for language in languages)
    all_are_names = all(map(is_known_name, cells))
    weights = []
    for position, cell in enumerate(map(str.strip, row)):
        if cell:
            column = filled_cells([other[position] for other in below if position < len(other)])
            contrast = _contrast(cell, column)
            if 0 <= contrast < _PROOF and not is_entry:
                contrast += _weight_of_wording(cell, all_are_names, is_unlike=contrast >= _HINT)
            weights.append(contrast)
    return weights


def _weight_of_wording(cell: str, all_are_names: bool, *, is_unlike: bool) -> float:
    if len(cell) <= 3 and not is_unlike:  # "cat" and "sun" are codes, and also entries of a word list.
        return _TRACE if all_are_names else 0
    if is_sure_name(cell):
        return _SIGN
    return _TRACE if is_known_name(cell) or well_known_language(cell) else 0


def _contrast(cell: str, column: list[str]) -> float:
    """How unlike its column a cell is. Below 0 if it is like it."""
    if not column:
        return -_SIGN if _is_sentence(cell) else 0

    def share(fits: Callable[[str], object]) -> float:
        return sum(1 for other in column if fits(other)) / len(column)

    pattern = _pattern(cell)
    alike = sum(_pattern(other) == pattern for other in column)
    if alike > max(1, len(column) / 20) or alike >= len(column) / 2:
        return -_SIGN  # A code or a label that recurs, a number above numbers, `t0` above `t1`.
    usual_pattern = _pattern(column[0])
    is_numbered = "0" in usual_pattern and is_short_label(column[0]) and "0" not in pattern
    if is_numbered and share(lambda other: _pattern(other) == usual_pattern) >= 0.9:
        return _PROOF if len(column) > 1 else _SIGN
    has_stops = share(ends_as_sentence) > 1 / 2
    if _is_sentence(cell) or (has_stops and ends_as_sentence(cell)):
        if " " not in cell:
            return -_HINT
        return -_SIGN if cell.endswith("?") else -_BEYOND_DOUBT  # A form's questions head its answers.
    if len(cell) <= 3 and recognise(cell) and len(column[0]) <= 3 and all(map(recognise_tag, column[:20])):
        return -_HINT
    is_much_shorter = len(cell) < min(map(len, column)) and 2 * len(cell) < median_low(map(len, column))
    # A phrase book has short entries such as "Hello" among its sentences, so one more at the top does not stand out.
    if is_short_label(cell) and share(is_short_label) >= 1 / 10 and has_stops:
        return 0
    if is_short_label(cell) and (has_stops or (is_much_shorter and share(is_short_label) < 1 / 2)):
        return _HINT
    if len(column) > 1 and len(set(column)) == 1:
        return _HINT
    if has_stops or is_much_shorter:
        return _TRACE
    scripts = {script_of(other) for other in column[:20]}
    if len(column) > 1 and script_of(cell) not in scripts:
        return _TRACE if len(scripts) > 1 else _HINT
    if len(column) > 1 and cell[0].isupper() and share(lambda other: other[0].islower()) > 3 / 4:
        return _TRACE
    return 0 if is_short_label(cell) else -_HINT


def _pattern(cell: str) -> str:
    """The cell with each number as 0, so that `t1` and `t12` look alike."""
    return re.sub(r"[-+]?\d+(?:[.,]\d+)*", "0", cell)


def heading_words(heading: str) -> list[str]:
    """`srcLang2` gives src, lang, 2."""
    return re.findall(r"\d+|[^\W\d_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading).lower())


def is_text_column(heading: str) -> bool:
    return heading.lower() in _TEXT_NAMES


def is_id_column(heading: str) -> bool:
    return heading.lower() in _ID_NAMES or heading_words(heading)[-1:] == ["id"]


def is_metadata_column(heading: str) -> bool:
    return not _METADATA_WORDS.isdisjoint(heading_words(heading))


def mentions_language(heading: str) -> bool:
    """Whether a heading is like `lang`, `srcLang` or `Language_ID`, which may stand above each row's language."""
    return not _LANGUAGE_WORDS.isdisjoint(heading_words(heading))


def heading_language(heading: str) -> langcodes.Language | None:
    """The language in `French`, `text_fr`, `Texte (fr)` or `Phrase en kabyle`. "Her brother" is not Herero."""
    whole = recognise(heading)
    if not whole and _is_sentence(heading):
        return None
    if whole or " " not in heading:
        in_camel_case = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", ".", heading)
        return recognise_within(heading) or recognise_within(in_camel_case)
    # Most words of two or three letters are some language's code, so in a phrase one must be set off as a code.
    has_only_heading_words = sum(word not in _HEADING_WORDS for word in heading_words(heading)) == 1
    words = []
    for word in heading.split():
        bare = word.strip(".,:;!?")
        is_set_off = (bare.isupper() and not heading.isupper()) or not bare.isalpha()
        if len(bare) > 3 or is_set_off or has_only_heading_words:
            words.append(word)
    without_brackets = re.sub(r"\s*[(\[].*", "", heading)
    return recognise_within(" / ".join(words)) or (
        recognise_within(without_brackets) if recognise(without_brackets) else None
    )


def well_known_language(heading: str) -> langcodes.Language | None:
    """The language in a heading, unless it is so rare that the heading may mean something else, as `age` does."""
    language = None if is_id_column(heading) else heading_language(heading)
    return language if language and is_well_known(language) else None


def is_known_name(cell: str) -> bool:
    """Whether it could be a heading by its wording alone."""
    return cell.lower() in _ID_NAMES or is_sure_name(cell) or recognise(cell) is not None


def is_sure_name(cell: str) -> bool:
    """Whether it says nothing but a well-known language, or what a column holds: `French`, `en`, `source text`."""
    if not is_short_label(cell):
        return False
    words = heading_words(cell)
    others = [word for word in words if word not in _HEADING_WORDS]
    if words and not others:
        return True
    return (len(others) == 1 or recognise(cell) is not None) and well_known_language(cell) is not None


def ends_as_sentence(cell: str) -> bool:
    """Whether a cell ends in a stop of any script, inside quotation marks or not."""
    text = cell.rstrip("\"'»«”“’」』 \u00a0\u202f")
    return (
        bool(text)
        and unicodedata.category(text[-1]) == "Po"
        and text[-1] not in "#%&*/:@\\：\N{TIBETAN MARK INTERSYLLABIC TSHEG}"
    )


def is_short_label(cell: str) -> bool:
    return len(cell.split()) <= 3 and len(cell) <= 30 and not ends_as_sentence(cell)


def _is_sentence(cell: str) -> bool:
    words = len(cell.split())
    return words > 8 or len(cell) > 60 or (words > 2 and ends_as_sentence(cell))


def cell_text(value: object) -> str:
    if value is None or isinstance(value, dict | list | bytes):
        return ""
    text = str(value).replace("\r\n", "\n")
    return text.encode(errors="replace").decode()  # JSON can hold lone surrogates, but UTF-8 cannot.


def unit_of(cell: str) -> str:
    """A cell's text, or nothing if it only marks a missing translation."""
    unit = cell.strip()
    if unit in MISSING_MARKS:
        return ""
    return unit


def column_units(body: Rows, column: int) -> Iterator[str]:
    return trimmed(row[column] if unit_of(row[column]) else "" for row in body())


def is_filled(row: Row) -> bool:
    return any(map(str.strip, row))


def filled_cells(row: Row) -> list[str]:
    return list(filter(None, map(str.strip, row)))


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return filter(is_filled, rows)


def kept_if_small(file: File, rows: Rows) -> Rows:
    """A small file is parsed once, and a large one at each pass, so that memory stays bounded."""
    if file.size(_KEEP_IN_MEMORY_BYTES) > _KEEP_IN_MEMORY_BYTES:
        return rows
    return partial(iter, list(rows()))


def tab_separated(rows: Iterable[Row]) -> Iterator[str]:
    """One line a row. Whitespace inside a cell becomes single spaces."""
    for row in rows:
        cells = [" ".join(cell.split()) for cell in row]
        yield "\t".join(cells)
