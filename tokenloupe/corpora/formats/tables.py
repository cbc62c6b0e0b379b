"""A file that holds several tables: a workbook's sheets, or the tables among a document's paragraphs."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import islice
from statistics import StatisticsError, correlation
from typing import Any, Literal, TypeVar

import langcodes

from ...errors import CorpusError
from ...output.blocks import counted
from ...text.languages import (
    LONGEST_LABEL,
    describe,
    fold_name,
    is_same_language,
    is_well_known,
    recognise,
    recognise_tag,
)
from ...text.scripts import written_with_spaces
from ..corpus import Units
from ..files import Contents, File, Source
from .headers import (
    MISSING_MARKS,
    SAMPLE_ROWS,
    Row,
    Rows,
    cell_text,
    column_units,
    ends_as_sentence,
    filled_cells,
    filled_rows,
    find_header,
    heading_language,
    heading_words,
    is_filled,
    is_id_column,
    is_metadata_column,
    is_short_label,
    is_text_column,
    mentions_language,
    unit_of,
    well_known_language,
)

# MERGED Tell a table's columns of text from its numbers, identifiers, labels and notes, by what they hold.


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
        reasons[position] = reasons[position] or judge.reason_to_exclude(column)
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


# MERGED Columns that say which language another column is in, row by row, as in Tatoeba, FLORES+ and CLDF.


_SCRIPT_CODE = re.compile(r"[A-Z][a-z]{3}")
_GLOTTOCODE = re.compile(r"[a-z]{4}\d{4}")
_PLAIN_HEADING = re.compile(r"(?i)(lang|language|locale)(_code)?")
_PAIRING_WORDS = {"lang", "language", "locale", "code", "id", "iso", "text", "sentence"}
# From the ExampleTable of the CLDF standard.
_CLDF_PARTNERS = {"Language_ID": "Primary_Text", "Meta_Language_ID": "Translated_Text"}
# Up to this many, the table is streamed once for each language. With more, its text is sorted in memory in one pass.
_FEW_LANGUAGES = 4

Group = tuple[str, str]
"""A language's label, and the Glottocode that tells its varieties apart, if the table has one."""


def language_columns(columns: list[Column]) -> list[int]:
    """Those whose cells are languages' codes or names."""
    return [position for position, column in enumerate(columns) if len(columns) > 1 and _lists_languages(column)]


def _lists_languages(column: Column) -> bool:
    labels = {_tidied(cell).lower() if len(cell) < 5 else _tidied(cell) for cell in column.cells}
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


def _tidied(label: str) -> str:
    return unicodedata.normalize("NFKC", label).rstrip(".")


def labelled_columns(columns: list[Column], labels: list[int], texts: list[int]) -> dict[int, int]:
    """For each of `texts` that has one, its language column: by heading, else by order, else its neighbour."""
    partners: dict[int, int] = {}
    for label in labels:
        for text in texts:
            if text not in partners and _headings_match(columns[label].name, columns[text].name):
                partners[text] = label
                break
    names = [column.name for position, column in enumerate(columns) if position not in labels]
    labels = [label for label in labels if not any(_headings_match(columns[label].name, name) for name in names)]
    texts = [text for text in texts if text not in partners]
    # Beside a known code, a label that never changes may be the name of a language that has no code.
    constant = [at for at, column in enumerate(columns) if not column.name and _is_one_label(column)]
    if labels and len({*labels, *constant}) == len(texts):
        labels = sorted({*labels, *constant})
    if len(labels) == len(texts):
        return partners | dict(zip(texts, labels, strict=True))
    for label in labels:
        if not texts:
            break
        called_text = [text for text in texts if is_text_column(columns[text].name)]
        if called_text or (len(labels) == 1 and len(set(columns[label].cells)) > 1):
            text = max(called_text or texts, key=lambda position: columns[position].mean_length)
        else:
            text = min(texts, key=lambda position: (abs(position - label), position < label))
        partners[text] = label
        texts.remove(text)
    return partners


def _is_one_label(column: Column) -> bool:
    return len(column.cells) > 1 and len(set(column.cells)) == 1 and column.cells[0][0].isalpha()


def _headings_match(label: str, text: str) -> bool:
    """`srcLang` goes with `srcText`, and `lang2` with `sentence2`."""
    stem = set(heading_words(label)) - _PAIRING_WORDS
    return _CLDF_PARTNERS.get(label) == text or (bool(stem) and stem == set(heading_words(text)) - _PAIRING_WORDS)


@dataclass(frozen=True)
class LongTable:
    """A table whose rows are in several languages, one under another."""

    body: Rows
    language_column: int
    script_column: int | None
    variety_column: int | None
    id_column: int | None

    @classmethod
    def of(cls, columns: list[Column], body: Rows, language_column: int) -> "LongTable":
        positions = {}
        for position, column in reversed(list(enumerate(columns))):
            if _lists_scripts(column):
                positions["script"] = position
            elif column.cells and all(map(_GLOTTOCODE.fullmatch, column.cells)) and "glotto" in column.name.lower():
                positions["variety"] = position
            elif is_id_column(column.name) and _may_number_units(column, columns[language_column]):
                positions["id"] = position
        return cls(body, language_column, positions.get("script"), positions.get("variety"), positions.get("id"))

    @cached_property
    def _groups(self) -> dict[tuple[str, str, str], Group]:
        """By the cells that name it. `English`, `english` and `en` are one group, called as it is first called."""
        first_labels: dict[str, str] = {}
        groups = {}
        for cells in dict.fromkeys(map(self._naming_cells, self.body())):
            written, script, variety = cells
            name = _tidied(written)
            label = name
            identity = fold_name(name)
            language = recognise_tag(name)
            if language:
                identity = describe(language, script or None).code
            if language and script:
                label = identity
            groups[cells] = (first_labels.setdefault(identity, label), variety)
        return groups

    @property
    def languages(self) -> list[str]:
        return list(dict.fromkeys(label for label, _ in self._groups.values() if label))

    @property
    def has_several_languages(self) -> bool:
        return len(set(self._groups.values())) > 1

    def _naming_cells(self, row: Row) -> tuple[str, str, str]:
        return unit_of(row[self.language_column]), _cell(row, self.script_column), _cell(row, self.variety_column)

    def group_of(self, row: Row) -> Group:
        return self._groups[self._naming_cells(row)]

    def units_by_language(self, column: int) -> tuple[list[tuple[str, Units]], bool]:
        """Each language's units, and whether they are lined up, as they are where the languages share ids."""
        groups = list(dict.fromkeys(self._groups.values()))
        if self.id_column is not None and len(groups) > 1:
            by_id = self._lined_up_by_id(column, self.id_column)
            if by_id:
                return by_id, True
        if len(groups) <= _FEW_LANGUAGES:
            return [(group[0], partial(self._streamed, column, group)) for group in groups], len(groups) == 1
        cells = defaultdict(list)
        for row in self.body():
            cells[self.group_of(row)].append(unit_of(row[column]))
        return [(group[0], partial(iter, cells[group])) for group in groups], False

    def _streamed(self, column: int, group: Group) -> Iterator[str]:
        return (unit_of(row[column]) for row in self.body() if self.group_of(row) == group)

    def _lined_up_by_id(self, column: int, id_column: int) -> list[tuple[str, Units]]:
        """Empty if the ids number the rows, and not what they say."""
        occurrences: Counter[tuple[Group, str]] = Counter()
        positions: dict[tuple[str, int], int] = {}
        cells: dict[Group, dict[int, str]] = defaultdict(dict)
        for row in self.body():
            group = self.group_of(row)
            unit_id = row[id_column].strip()
            occurrences[group, unit_id] += 1  # An id may come again, as when two splits are in one file.
            position = positions.setdefault((unit_id, occurrences[group, unit_id]), len(positions))
            cells[group][position] = unit_of(row[column])
        if len(positions) > 0.9 * occurrences.total():
            return []
        return [(group[0], partial(_with_gaps, cells[group], len(positions))) for group in cells]


def _lists_scripts(column: Column) -> bool:
    from fontTools.unicodedata import script_name

    if not column.cells or not all(map(_SCRIPT_CODE.fullmatch, column.cells)):
        return False
    return column.mostly(lambda code: script_name(code, default="") or code in ("Hans", "Hant", "Jpan"))


def _may_number_units(ids: Column, languages: Column) -> bool:
    """A speaker's or a document's id comes many times in one language, and so lines nothing up."""
    pairs = [(cell, languages.sample.get(row)) for row, cell in ids.sample.items()]
    return bool(pairs) and len(set(pairs)) >= len(pairs) / 4


def _cell(row: Row, column: int | None) -> str:
    if column is None:
        return ""
    return row[column].strip()


def _with_gaps(cells: dict[int, str], length: int) -> Iterator[str]:
    return (cells.get(position, "") for position in range(length))


# MERGED From a table's rows to its texts.


HeaderRow = int | Literal["none"]
"""Counted from 1, with the empty rows, as a spreadsheet shows them."""

_ROW_LANGUAGE = "each row's language"
_NEVER_TEXT = ("no text", "numbers", "links", "identifiers", "labels", _ROW_LANGUAGE)


@dataclass(frozen=True)
class Table:
    name: str
    """What notes call it."""
    headings: Row
    """One for each column, and empty where it has none."""
    body: Rows
    """The rows beneath the header, each with a cell for every heading."""
    body_with_gaps: Rows
    """With the empty rows too."""
    header: HeaderRow
    notes: list[str]


def table_of(name: str, rows: Rows, header: HeaderRow | None = None) -> Table:
    """Sets the header and any titles apart from the data. With no `header`, that is judged."""
    start = header - 1 if isinstance(header, int) else 0
    numbered = ((number, row) for number, row in enumerate(rows(), 1) if is_filled(row))
    numbers: list[int] = []
    head: list[Row] = []
    for number, row in numbered:
        numbers.append(number)
        head.append(row)
        if number > start and len(head) >= SAMPLE_ROWS:
            break
    if not head:
        raise CorpusError(f"{name} is empty.")

    notes: list[str] = []
    titles = 0
    if isinstance(header, int):
        if header not in numbers:
            raise CorpusError(f"Row {header} of {name} is empty, so it cannot be the header.")
        titles = numbers.index(header)
    elif header is None:
        titles, header, notes = _judged_top(name, head, numbers)
    if titles:
        title = filled_cells(head[0])[0][:40]
        notes.append(f"Left out of {name}: {counted(titles, 'row')} above the table, from “{title}”.")
    if header == "none":
        above = head[:titles]
        headings = [""] * max(map(len, head))
    else:
        above = head[: titles + 1]
        headings = [heading.strip() for heading in head[titles]]
    body = partial(_body, name, rows, above, len(headings))
    return Table(name, headings, partial(body, False), partial(body, True), header, notes)


def _judged_top(name: str, head: list[Row], numbers: list[int]) -> tuple[int, HeaderRow, list[str]]:
    """How many of the filled rows are titles, which row is the header, and notes on that."""
    # Lines such as `# Exported: …` are comments at the top. All through a column, they are Markdown's headings.
    is_comment = [len(row) == 1 and row[0].startswith("# ") for row in head]
    comments = is_comment.index(False) if not all(is_comment) else 0
    if any(is_comment[comments:]):
        comments = 0
    found = find_header(head[comments:])
    if found:
        index = comments + found.index
        names = ", ".join(filled_cells(head[index]))
        note = f"In {name}, the row “{names}” was taken for the header. If it is text, set the header row to none."
        return index, numbers[index], [note] if found.is_guess else []
    if max(map(len, head)) == 1:
        return comments, "none", []

    # A spreadsheet pads a title with empty cells. So it does a sentence with no translation, but that has a stop.
    stands_alone = [not is_filled(row[1:]) for row in head]
    others_are_padded = [len(row) for row in head] == sorted(map(len, head))
    titles = comments
    while sum(stands_alone) < len(head) / 2 and stands_alone[titles]:
        if ends_as_sentence(head[titles][0]) and not (others_are_padded and len(head[titles]) == 1):
            break
        titles += 1
    return titles, "none", [f"{name} has no header row, so its columns are numbered."]


def _body(name: str, rows: Rows, above: list[Row], width: int, keeps_empty_rows: bool) -> Iterator[Row]:
    """The rows after the filled ones `above`, each with at least `width` cells."""
    remaining = iter(rows())
    for _ in islice(filled_rows(remaining), len(above)):
        pass
    repeatable = above[-1:] + [row for row in above[:SAMPLE_ROWS] if len(filled_cells(row)) == 1]
    for row in remaining:
        if len(row) > width and is_filled(row[width:]):
            raise CorpusError(
                f"In {name}, the row that starts “{row[0][:40]}” has more cells than the header. "
                "Name every column, and put quotation marks around text that holds the separator."
            )
        if len(row) < width:
            row = row + [""] * (width - len(row))
        is_header_again = width > 1 and row in repeatable  # As at the top of each page, or where files were joined.
        if not is_header_again and (keeps_empty_rows or is_filled(row)):
            yield row


def table_contents(table: Table, encoding: str) -> Contents:
    """A source for every column, of which those that hold no text are left out."""
    columns = sampled_columns(table.headings, table.body)
    labels = language_columns(columns)
    others = [position for position in range(len(columns)) if position not in labels]
    reasons = dict(zip(others, reasons_to_leave_out([columns[position] for position in others]), strict=True))
    sources = []
    for position, column in enumerate(columns):
        left_out = reasons.get(position, _ROW_LANGUAGE)
        may_say_language = bool(column.language if left_out else column.name and not is_text_column(column.name))
        units = partial(column_units, table.body, position)
        name = column.name or _numbered(position)
        sources.append(Source(name, units, name_may_say_language=may_say_language, left_out=left_out))
    notes = table.notes + _missing_notes(table, [position for position in others if not reasons[position]])

    texts = [position for position in others if not reasons[position] and not columns[position].language]
    partners = labelled_columns(columns, labels, texts)
    if len(partners) == 1:
        sources = _by_language(sources, columns, table.body, *partners.popitem())
    elif partners:
        sources = _by_language_pair(sources, columns, table.body, partners)
    if table.header != "none":  # A column with neither a heading nor text is just a margin.
        margins = {_numbered(position) for position, column in enumerate(columns) if not column.cells}
        sources = [source for source in sources if source.name not in margins]
    return Contents(sources, encoding, aligned=True, notes=notes, header=table.header)


def _by_language(sources: list[Source], columns: list[Column], body: Rows, main: int, label: int) -> list[Source]:
    """The main text becomes one source for each language, and so does any other text, which is only offered."""
    table = LongTable.of(columns, body, label)

    def split(source: Source, position: int) -> list[Source]:
        texts, are_lined_up = table.units_by_language(position)
        return [
            Source(source.name, units, name or None, left_out=source.left_out, table="" if are_lined_up else name)
            for name, units in texts
        ]

    by_language = split(sources[main], main)
    for position, source in enumerate(sources):
        if position == main:
            continue
        if not table.has_several_languages or source.left_out in _NEVER_TEXT:
            by_language.append(source)
            continue
        offered = replace(source, left_out=source.left_out or f"other text beside “{sources[main].name}”")
        by_language += [offered] if columns[position].language else split(offered, position)
    return by_language


def _by_language_pair(
    sources: list[Source], columns: list[Column], body: Rows, partners: dict[int, int]
) -> list[Source]:
    """The rows of each combination of languages are a table of their own."""
    texts = sorted(partners)
    labelled = [LongTable(body, partners[text], None, None, None) for text in texts]
    # Where a translation is missing, its language often is too.
    stated = [table.languages for table in labelled]
    defaults = [languages[0] if len(languages) == 1 else "" for languages in stated]
    tables: dict[tuple[str, ...], Rows] = {}
    if all(defaults):
        tables[tuple(defaults)] = body
    else:
        rows_by_pair = defaultdict(list)
        for row in body():
            languages = (table.group_of(row)[0] or default for table, default in zip(labelled, defaults, strict=True))
            rows_by_pair[tuple(languages)].append(row)
        tables = {pair: partial(iter, rows) for pair, rows in rows_by_pair.items()}

    by_pair = []
    for pair, rows in tables.items():
        name = "–".join(filter(None, pair)) if len(tables) > 1 else ""
        for text, language in zip(texts, pair, strict=True):
            by_pair.append(Source(sources[text].name, partial(column_units, rows, text), language or None, table=name))
    for position, source in enumerate(sources):
        if position not in partners:
            counts = len(tables) == 1 and heading_language(columns[position].name)
            by_pair.append(
                source if counts or source.left_out else replace(source, left_out="text in no stated language")
            )
    return by_pair


def _missing_notes(table: Table, text_columns: list[int]) -> list[str]:
    marks: Counter[str] = Counter()
    for row in table.body():
        for column in text_columns:
            cell = row[column].strip()
            if cell in MISSING_MARKS:
                marks[cell] += 1
    if not marks:
        return []
    listed = " or ".join(f"“{mark}”" for mark in marks)
    return [f"In {table.name}, {counted(marks.total(), 'cell')} with only {listed} counted as missing."]


def _numbered(position: int) -> str:
    return f"column {position + 1}"


# MERGED Records with named fields, as JSON Lines and Parquet hold them, seen as a table.


Record = dict[str, Any]
Records = Callable[[], Iterable[Record]]
"""Gives the records afresh at each call. Picklable."""

# As in the chat formats of OpenAI and ShareGPT.
_SPEAKER_KEYS = ("role", "from")
_MESSAGE_KEYS = ("content", "value", "text")


def record_contents(file_name: str, rows: Rows, encoding: str) -> Contents:
    """From what `record_rows` gives. The keys are the header, so there is none to choose."""
    return replace(table_contents(table_of(file_name, rows, 1), encoding), header=None)


def record_rows(records: Records) -> Rows:
    """The keys of all records, and then each record's values."""
    keys: Record = {}
    for record in _flat_records(records):
        keys |= record
    return partial(_rows, records, list(keys))


def _rows(records: Records, keys: list[str]) -> Iterator[Row]:
    yield list(map(cell_text, keys))
    for record in _flat_records(records):
        yield [cell_text(record.get(key)) for key in keys]


def _flat_records(records: Records) -> Iterator[Record]:
    """A chat gives one for each message."""
    for record in records():
        fields: Record = {}
        messages: list[str] = []
        for key, value in record.items():
            if isinstance(value, dict):
                fields |= _nested_fields(key, value)
            elif _is_chat(value):
                messages += map(_message_text, value)
            else:
                fields[key] = value
        if messages:
            yield from _message_records(fields, messages)
        else:
            yield fields


def _nested_fields(key: str, fields: Record) -> Record:
    # Translation data sets on the Hub nest their languages: {"translation": {"en": …, "kab": …}}.
    if key == "translation":
        return fields
    return {f"{key}.{name}": value for name, value in fields.items()}


def _is_chat(value: object) -> bool:
    if not isinstance(value, list) or not value or not all(isinstance(item, dict) for item in value):
        return False
    return any(key in value[0] for key in _SPEAKER_KEYS) and any(key in value[0] for key in _MESSAGE_KEYS)


def _message_text(message: Record) -> str:
    """A message that has pictures too is a list of parts."""
    for key in _MESSAGE_KEYS:
        content = message.get(key)
        if isinstance(content, str):
            return content
        if isinstance(content, list):
            parts = [_message_text(part) for part in content if isinstance(part, dict)]
            return "\n".join(filter(None, parts))
    return ""


def _message_records(fields: Record, messages: list[str]) -> Iterator[Record]:
    """A short field, such as the language, holds for every message. A long one is text, to be offered only once."""
    labels = {key: value for key, value in fields.items() if len(cell_text(value)) <= LONGEST_LABEL}
    yield fields | {"content": messages[0]}
    for message in messages[1:]:
        yield labels | {"content": message}


# MERGED Texts from a file whose records have named fields, such as a dictionary's entries or a text's phrases.


Key = TypeVar("Key")


def units_by_field(records: Sequence[Mapping[Key, str]]) -> dict[Key, Units]:
    """For each field that is ever filled, in the order met, one unit a record."""
    units: dict[Key, Units] = {}
    for record in records:
        for key, text in record.items():
            if text and key not in units:
                units[key] = partial(_field, records, key)
    return units


def add_to_field(record: dict[Key, str], key: Key, text: str) -> None:
    """A field that is given again goes on after a space."""
    if record.get(key) and text:
        record[key] += f" {text}"
    elif text:
        record[key] = text


def _field(records: Sequence[Mapping[Key, str]], key: Key) -> Iterator[str]:
    return (record.get(key, "") for record in records)


# MERGED A file that holds several tables: a workbook's sheets, or the tables among a document's paragraphs.


Sheets = dict[str, list[Row]]
"""By title. Each holds something."""
Block = str | list[Row]
"""A document's paragraph, or one of its tables."""


def sheets_contents(file: File, sheets: Sheets, encoding: str) -> Contents:
    """Sheets with the same headings are one table. The fullest table counts, and so does any that names a language."""
    if not sheets:
        raise CorpusError(f"{file.name} is empty.")
    tables = _tables(file, sheets)
    of_languages = _titles_of_languages(tables)
    for title in of_languages:  # It is a row's number that pairs it with its translations.
        tables[title] = replace(tables[title], body=tables[title].body_with_gaps)
    alike: dict[object, list[str]] = defaultdict(list)
    for title, table in tables.items():
        alike[title if title in of_languages else _main_headings(table) or title].append(title)
    sizes = {titles[0]: sum(characters(sheets[title]) for title in titles) for titles in alike.values()}
    fullest = max(of_languages or sizes, key=sizes.__getitem__)

    sources: list[Source] = []
    offered: list[Source] = []
    notes: list[str] = []
    for titles in alike.values():
        title = titles[0]
        contents = table_contents(_joined([tables[title] for title in titles]), encoding)
        texts = [source for source in contents.sources if not source.left_out]
        if title in of_languages and len(texts) == 1:
            sources.append(Source(title, texts[0].units, kind="sheet", name_may_say_language=True))
            offered += [_on_sheet(title, source) for source in contents.sources if source.left_out]
        elif title in of_languages:
            sources += [_on_sheet(title, source) for source in _with_language(title, contents.sources)]
        elif title == fullest or _names_languages(texts):
            sources += [_on_sheet(title, source) for source in contents.sources]
        else:
            offered += [replace(_on_sheet(title, text), left_out="the text of another sheet") for text in texts]
            continue
        notes += contents.notes
        if len(titles) > 1:
            notes.append(f"In {file.name}, {', '.join(titles)} have the same headings, and were read as one table.")
    prefix = f"{fullest}: "
    if all((source.name or "").startswith(prefix) for source in sources):  # The only table that counts needs no title.
        sources = [
            replace(
                source,
                name=(source.name or "").removeprefix(prefix),
                table=source.table.removeprefix(fullest).removeprefix(": "),
            )
            for source in sources
        ]
    return Contents(
        _with_last_gaps(sources) + offered, encoding, aligned=True, notes=notes, header=tables[fullest].header
    )


def characters(rows: list[Row]) -> int:
    return sum(len("".join(row)) for row in rows)


def _tables(file: File, sheets: Sheets) -> dict[str, Table]:
    """The chosen header row holds for each sheet that has such a row, as a cover may not."""
    header = file.chosen_header
    with_that_row = list(sheets)
    if isinstance(header, int):
        with_that_row = [title for title, rows in sheets.items() if any(filled_rows(rows[header - 1 : header]))]
    tables = {}
    for title, rows in sheets.items():
        name = f"{file.name} ({title})" if len(sheets) > 1 else file.name
        tables[title] = table_of(
            name, partial(iter, rows), header if title in with_that_row or not with_that_row else None
        )
    return tables


def _titles_of_languages(tables: dict[str, Table]) -> list[str]:
    """Those of several sheets that are each named for a language. Mon, Tue and Jan are codes too, of rare ones."""
    languages = {}
    for title, table in tables.items():
        language = recognise(title)
        if language and sum(well_known_language(heading) is not None for heading in table.headings) < 2:
            languages[title] = language
    for title, language in languages.items():
        if len(title) == 3 and title.istitle() and not is_well_known(language):
            return []
    return list(languages) if len(languages) > 1 else []


def _column_keys(table: Table) -> list[tuple[str, int]]:
    """`English` and `en` are one heading. One that comes twice is numbered."""
    seen: Counter[str] = Counter()
    keys = []
    for heading in table.headings:
        language = recognise(heading) and well_known_language(heading)
        key = describe(language, None).code if language else fold_name(heading)
        seen[key] += 1
        keys.append((key, seen[key]))
    return keys


def _main_headings(table: Table) -> frozenset[tuple[str, int]]:
    """Those that say what the table is, whatever their order. One sheet may have remarks that the others lack."""
    keyed = zip(_column_keys(table), table.headings, strict=True)
    main = {key: name for key, name in keyed if name and not is_id_column(name)}
    languages = [key for key, name in main.items() if heading_language(name)]
    if len(languages) > 1:
        return frozenset(languages)
    return frozenset(key for key, name in main.items() if key in languages or not is_metadata_column(name))


def _joined(tables: Sequence[Table]) -> Table:
    if len(tables) == 1:
        return tables[0]
    headings: dict[tuple[str, int], str] = {}
    for table in tables:
        for key, heading in zip(_column_keys(table), table.headings, strict=True):
            headings.setdefault(key, heading)
    rows = []
    for table in tables:
        keys = _column_keys(table)
        for row in table.body():
            cells = dict(zip(keys, row, strict=False))
            rows.append([cells.get(key, "") for key in headings])
    notes = [note for table in tables for note in table.notes]
    return replace(tables[0], headings=list(headings.values()), body=partial(iter, rows), notes=notes)


def _on_sheet(title: str, source: Source) -> Source:
    return replace(source, name=f"{title}: {source.name}", table=": ".join(filter(None, [title, source.table])))


def _with_language(title: str, sources: Sequence[Source]) -> list[Source]:
    """On the sheet "Kabyle", the one text beside "English" is Kabyle."""
    languages = {source.name: heading_language(source.name or "") for source in sources if not source.left_out}
    unnamed = [name for name, language in languages.items() if not language]
    if len(unnamed) > 1 or any(is_same_language(recognise(title), language) for language in languages.values()):
        return list(sources)
    return [
        replace(source, language=source.language or title) if source.name in unnamed else source for source in sources
    ]


def _names_languages(texts: list[Source]) -> bool:
    """A cover, or a list of speakers and their languages, does not."""
    by_heading = any(well_known_language(text.name or "") for text in texts)
    return by_heading or len({text.name for text in texts if text.language}) > 1


def _with_last_gaps(sources: list[Source]) -> list[Source]:
    """A sheet does not keep the empty rows at its end. Where sheets have gaps, being a little short is more."""
    units = {source.name: list(source.units()) for source in sources if source.kind == "sheet"}
    longest = max(map(len, units.values()), default=0)
    has_gaps = any("" in cells for cells in units.values())
    padded = []
    for source in sources:
        cells = units.get(source.name, [])
        if has_gaps and len(cells) >= 0.9 * longest:
            source = replace(source, units=partial(iter, cells + [""] * (longest - len(cells))))
        padded.append(source)
    return padded


def document_contents(file: File, blocks: Sequence[Block], encoding: str) -> Contents | None:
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
    """A table's cells are paragraphs too."""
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
