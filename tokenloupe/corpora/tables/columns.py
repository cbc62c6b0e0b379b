"""Tell a table's columns of text from its numbers, identifiers, labels and notes, by what they hold."""

import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import StatisticsError, correlation

import langcodes

from ...text.language_labels import is_same_language, recognise
from ...text.scripts import written_with_spaces
from .cells import SAMPLE_ROWS, Rows, unit_of
from .headings import ends_as_sentence, is_id_column, is_metadata_column, is_text_column, well_known_language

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


@dataclass(frozen=True)
class Column:
    name: str
    """Empty if it has no heading."""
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


def sampled_columns(names: list[str], body: Rows) -> list[Column]:
    samples: list[dict[int, str]] = [{} for _ in names]
    wanting = list(range(len(names)))
    for number, row in enumerate(islice(body(), _SAMPLE_WITHIN_ROWS)):
        for position in wanting:
            unit = unit_of(row[position])
            if unit:
                samples[position][number] = unit
        wanting = [position for position in wanting if len(samples[position]) < SAMPLE_ROWS]
        if not wanting:
            break
    return [Column(name, sample) for name, sample in zip(names, samples, strict=True)]


def reasons_to_leave_out(columns: list[Column]) -> list[str | None]:
    """For each column, what it holds in place of a language's text; or None."""
    reasons = [_never_text(column) for column in columns]
    worded = [column for column, reason in zip(columns, reasons, strict=True) if not reason]
    if not worded:
        return reasons
    judge = _Judge(worded)
    for position, column in enumerate(columns):
        reasons[position] = reasons[position] or judge.doubt_about(column)
    if all(reasons):  # Such doubts are only grounds for preferring another column.
        reasons[columns.index(judge.longest)] = None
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

    def doubt_about(self, column: Column) -> str | None:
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
        if column.mostly(_REFERENCE.fullmatch) and not self.longest.mostly(_ends_in_a_digit):
            return "identifiers"
        if self._holds_labels(column):
            return "labels"
        if len(self._columns) > 2 and _open_alike(column.cells):
            return "the same wording in every row"
        if self._main and not _run_parallel(column, self._main):
            return f"text that is no translation of “{self._main.name}”"
        return None

    def _is_the_text_of_its_language(self, column: Column) -> bool:
        """As "English gloss" is, unless a column is called just "English"."""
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
        """A few values over and over; or single words beside sentences, unless they are a long list of headwords."""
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


def _ends_in_a_digit(cell: str) -> bool:
    return cell[-1].isdigit()


def _divides(column: Column, other: Column) -> bool:
    """Whether it has the other's letters, with more hyphens between them."""
    if column.hyphens <= other.hyphens + len(column.cells) / 2:
        return False
    same = sum(_letters(cell) == _letters(other.sample.get(row, "")) for row, cell in column.sample.items())
    return same > len(column.cells) / 2


def _letters(cell: str) -> list[str]:
    return _LETTER.findall(cell[:100].lower())[:20]


def _open_alike(cells: list[str]) -> bool:
    """As the credits beside sentence pairs do."""
    openings = Counter(cell[:_SHARED_OPENING_CHARACTERS] for cell in cells)
    return max(openings.values()) > max(1, 0.7 * len(cells))


def _run_parallel(column: Column, main: Column) -> bool:
    """In a translation, long cells face long ones."""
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
