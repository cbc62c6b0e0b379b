"""What each column of a table holds, judged by its heading and a sample of its cells.

A column is text in some language; or it says which language another column is in, row by row, as in Tatoeba, FLORES+
and CLDF; or it is numbers, identifiers, labels or notes, which are offered but do not count unasked.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import StatisticsError, correlation

import langcodes

from ...text.languages import is_same_language, is_well_known, recognise, recognise_tag
from ...text.scripts import written_with_spaces
from .headers import (
    SAMPLE_ROWS,
    Row,
    Rows,
    ends_as_sentence,
    heading_words,
    is_id_column,
    is_metadata_column,
    is_short_label,
    is_text_column,
    mentions_language,
    unit_of,
    well_known_language,
)

_LETTER = re.compile(r"[^\W\d]")
_DATE = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.+Z-]+")
# Without spaces, and with a digit, a path's punctuation or a file's suffix.
_IDENTIFIER = re.compile(r"(?=[!-~]+$).*(?:[\d_/@]|\w\.\w{2,4}$)")
# As in `1 John 3:16` or `Story 12`.
_REFERENCE = re.compile(r".{1,24}\d")
# A column may start late, so its sample is sought well below the first rows.
_SAMPLE_WITHIN_ROWS = 50 * SAMPLE_ROWS
_SHARED_OPENING_CHARACTERS = 12
_FEW_ROWS = 20
_FEWEST_ROWS_TO_CORRELATE = 8
# Chinese has about a third of the characters of its English translation.
_WIDEST_LENGTH_RATIO = 4
_LEAST_CORRELATION = 0.4
_PLAIN_HEADING = re.compile(r"(?i)(lang|language|locale)(_code)?")
_PAIRING_WORDS = {"lang", "language", "locale", "code", "id", "iso", "text", "sentence"}
# From the ExampleTable of the CLDF standard.
_CLDF_PARTNERS = {"Language_ID": "Primary_Text", "Meta_Language_ID": "Translated_Text"}


@dataclass(frozen=True, eq=False)
class Column:
    position: int
    name: str
    """Its heading, or empty if it has none."""
    sample: dict[int, str]
    """The first filled cells, by the number of their row."""

    @cached_property
    def cells(self) -> list[str]:
        return list(self.sample.values())

    @cached_property
    def language(self) -> langcodes.Language | None:
        return well_known_language(self.name)

    @cached_property
    def mean_length(self) -> float:
        return sum(map(len, self.cells)) / len(self.cells)

    @cached_property
    def hyphens(self) -> int:
        return "".join(self.cells).count("-")

    @property
    def distinct_share(self) -> float:
        return len(set(self.cells)) / len(self.cells)

    def mostly(self, fits: Callable[[str], object]) -> bool:
        return sum(1 for cell in self.cells if fits(cell)) > len(self.cells) / 2


def sampled_columns(headings: Row, body: Rows) -> list[Column]:
    columns = [Column(position, heading, {}) for position, heading in enumerate(headings)]
    wanting = columns
    for number, row in enumerate(islice(body(), _SAMPLE_WITHIN_ROWS)):
        for column in wanting:
            if unit := unit_of(row[column.position]):
                column.sample[number] = unit
        wanting = [column for column in wanting if len(column.sample) < SAMPLE_ROWS]
        if not wanting:
            break
    return columns


def reasons_to_leave_out(columns: list[Column]) -> dict[Column, str | None]:
    """For each column, what it holds in place of a language's text; or None if it is one."""
    reasons = {column: _never_text(column) for column in columns}
    worded = [column for column in columns if not reasons[column]]
    if worded:
        judge = _Judge(worded)
        reasons |= {column: judge.reason_to_exclude(column) for column in worded}
        if all(reasons.values()):  # Such doubts are only grounds for preferring another column.
            reasons[judge.longest] = None
    return reasons


def _never_text(column: Column) -> str | None:
    if not column.cells:
        return "no text"
    if not column.mostly(_LETTER.search) or column.mostly(_DATE.fullmatch):
        return "numbers"
    if column.mostly(lambda cell: cell.startswith(("http://", "https://")) and " " not in cell):
        return "links"
    # `id` and `no` are also Indonesian and Norwegian, which are told from ids by their spaces.
    if is_id_column(column.name) and not any(" " in cell for cell in column.cells):
        return "identifiers"
    return None


class _Judge:
    """Weighs a column that has words against the others that have."""

    def __init__(self, columns: list[Column]) -> None:
        self._columns = columns
        self.longest = max(columns, key=lambda column: column.mean_length)
        self._fullest = max(columns, key=lambda column: len(column.cells) / (max(column.sample) + 1))
        self._most_cells = max(len(column.cells) for column in columns)
        self._main = self._called_text()

    def _called_text(self) -> Column | None:
        for column in self._columns:
            is_long = column.mean_length * _WIDEST_LENGTH_RATIO >= self.longest.mean_length
            if is_text_column(column.name) and (is_long or column.distinct_share > 1 / 2):
                return column
        return None

    def reason_to_exclude(self, column: Column) -> str | None:
        is_just_a_language = column.language is not None and recognise(column.name) is not None
        if is_just_a_language:
            return None
        if column.mostly(_IDENTIFIER.match):
            return "identifiers"
        if column is self._main:
            return None
        if is_metadata_column(column.name) and not self._is_the_text_of_its_language(column):
            return "notes on the text"
        if any(_divides(column, other) for other in self._columns):
            return "the text again, divided into morphemes"
        if column.language:
            return None
        if not column.name and self._is_sparse(column) and not self._is_partly_translated(column):
            return "remarks under no heading"
        if column.mostly(_REFERENCE.fullmatch) and not self.longest.mostly(lambda cell: cell[-1].isdigit()):
            return "identifiers"
        if self._holds_labels(column):
            return "labels"
        if len(self._columns) > 2 and _open_alike(column.cells):
            return "the same wording in every row"
        if self._main and not _run_parallel(column, self._main):
            return f"text that is no translation of “{self._main.name}”"
        return None

    def _is_the_text_of_its_language(self, column: Column) -> bool:
        """Whether a column such as "English gloss" is the English text. It is, unless another is called "English"."""
        if not column.language or self._is_sparse(column):
            return False
        others = [other for other in self._columns if not is_metadata_column(other.name)]
        return not any(is_same_language(other.language, column.language) for other in others)

    def _is_partly_translated(self, column: Column) -> bool:
        """With no header, a column that most rows lack is a translation if it reads as the fullest one does."""
        fullest = self._fullest
        if column is fullest:
            return True
        end_alike = column.mostly(ends_as_sentence) == fullest.mostly(ends_as_sentence)
        return not fullest.name and end_alike and _run_parallel(column, fullest)

    def _is_sparse(self, column: Column) -> bool:
        rows_spanned = max(column.sample) - min(column.sample) + 1
        return len(column.cells) < max(self._most_cells, rows_spanned) / 2

    def _holds_labels(self, column: Column) -> bool:
        """Whether it has a few values over and over, or single words beside sentences that are no list of headwords."""
        if column.distinct_share < 1 / 4:
            return True
        if not self.longest.mostly(lambda cell: len(cell) > 15) or column is self.longest:
            return False
        if len(column.cells) > 1 and len(set(column.cells)) == 1:
            return True
        if not column.mostly(_is_one_word) or not written_with_spaces("".join(column.cells)):
            return False
        return len(column.cells) < _FEW_ROWS or column.distinct_share < 0.9


def _is_one_word(cell: str) -> bool:
    """In many languages a sentence may be one word, but it still ends as sentences do."""
    return " " not in cell and not ends_as_sentence(cell)


def _divides(column: Column, other: Column) -> bool:
    """Whether it has the other's letters, with more hyphens between them."""
    if column.hyphens <= other.hyphens + len(column.cells) / 2:
        return False
    same = sum(_letters(cell) == _letters(other.sample.get(row, "")) for row, cell in column.sample.items())
    return same > len(column.cells) / 2


def _letters(cell: str) -> list[str]:
    return _LETTER.findall(cell[:100].lower())[:20]


def _open_alike(cells: list[str]) -> bool:
    """Whether most cells start with the same words, as the credits beside sentence pairs do."""
    openings = Counter(cell[:_SHARED_OPENING_CHARACTERS] for cell in cells)
    return max(openings.values()) > max(1, 0.7 * len(cells))


def _run_parallel(column: Column, main: Column) -> bool:
    """Whether long cells face long ones, as they do in a translation."""
    rows = [row for row in column.sample if row in main.sample]
    ratio = column.mean_length / main.mean_length
    if not rows or not 1 / _WIDEST_LENGTH_RATIO < ratio < _WIDEST_LENGTH_RATIO:
        return False
    if len(rows) < _FEWEST_ROWS_TO_CORRELATE:
        return True
    lengths = [len(column.sample[row]) for row in rows]
    main_lengths = [len(main.sample[row]) for row in rows]
    try:
        return correlation(lengths, main_lengths) > _LEAST_CORRELATION
    except StatisticsError:  # All of one length.
        return False


def lists_languages(column: Column) -> bool:
    """Whether a column's cells are languages' codes or names."""
    labels = {tidied_label(cell).lower() if len(cell) < 5 else tidied_label(cell) for cell in column.cells}
    if not labels or column.language:
        return False
    if _PLAIN_HEADING.fullmatch(column.name):
        return column.mostly(lambda cell: len(cell.split()) < 6)
    is_named_so = mentions_language(column.name) or "iso" in heading_words(column.name)
    if len(labels) == len(column.cells) > 1 and column.name and not is_named_so:
        return False
    if mentions_language(column.name) and len(labels) <= len(column.cells) / 2:
        return all(is_short_label(label) and label[:1].isalpha() for label in labels)  # A project's own ids.
    languages = []
    unknown = 0
    for label in labels:
        language = recognise_tag(label)
        if language:
            languages.append(language)
        else:
            unknown += 1
        if unknown > len(labels) / 10:
            return False
    # Nearly any three letters are some language's code: `pos` and `neg` both are.
    is_one_code_without_heading = not column.name and len(labels) == 1
    return is_named_so or is_one_code_without_heading or sum(map(is_well_known, languages)) > len(labels) / 2


def tidied_label(label: str) -> str:
    return unicodedata.normalize("NFKC", label).rstrip(".")


def language_partners(columns: list[Column], labels: list[Column], texts: list[Column]) -> dict[Column, Column]:
    """For each of `texts` that has one, the column among `labels` that gives its language.

    They are paired by their headings; else in order, if there are as many of each; else a label goes to the main text
    or to its neighbour.
    """
    partners: dict[Column, Column] = {}
    for label in labels:
        matching = [text for text in texts if text not in partners and _headings_match(label.name, text.name)]
        if matching:
            partners[matching[0]] = label
    names = [column.name for column in columns if column not in labels]
    labels = [label for label in labels if not any(_headings_match(label.name, name) for name in names)]
    texts = [text for text in texts if text not in partners]

    # Beside a known code, a label that never changes may be the name of a language that has no code.
    with_constants = [column for column in columns if column in labels or _is_one_unheaded_label(column)]
    if labels and len(with_constants) == len(texts):
        labels = with_constants
    if len(labels) == len(texts):
        return partners | dict(zip(texts, labels, strict=True))
    for label in labels[: len(texts)]:
        called_text = [text for text in texts if is_text_column(text.name)]
        if called_text or (len(labels) == 1 and len(set(label.cells)) > 1):
            text = max(called_text or texts, key=lambda text: text.mean_length)
        else:
            text = min(texts, key=lambda text: (abs(text.position - label.position), text.position < label.position))
        partners[text] = label
        texts.remove(text)
    return partners


def _is_one_unheaded_label(column: Column) -> bool:
    return not column.name and len(column.cells) > 1 and len(set(column.cells)) == 1 and column.cells[0][0].isalpha()


def _headings_match(label: str, text: str) -> bool:
    """`srcLang` goes with `srcText`, and `lang2` with `sentence2`."""
    stem = set(heading_words(label)) - _PAIRING_WORDS
    return _CLDF_PARTNERS.get(label) == text or (bool(stem) and stem == set(heading_words(text)) - _PAIRING_WORDS)
