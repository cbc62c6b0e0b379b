"""The layout of a typed list of gold segmentations: which cells are words, which are their parts, and which neither.

Linguists write such lists in many ways, and no line says which:

    yewwi|-t|-id                    the parts alone
    un|happi|ness, teach|er, dog    a running list
    walked,walk+ed,STEM+PST         a word and its parts, among other columns
    cats ran<tab>cat @@s ran        SIGMORPHON's sentences

So each line is cut into cells, and the layout is inferred from a sample: the parts are in the column that spells
another. Whether an entry can be scored is decided in `gold.py`.
"""

import csv
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, permutations

_LONGEST_LINE = 100_000
_SAMPLE_ROWS = 500
_MOST_COLUMNS = 12
_FEWEST_TO_JUDGE = 5
_NUMBERING = re.compile(r"^\(?\d+[.)] ")
# A gloss in quotation marks or brackets ends its entry.
_GLOSS = re.compile(r"(?<![,;]) ['‘\"“«(].{0,200}?['’\"”»)] ?(?=[,;]|$)")
_HEADING = re.compile(r"(?i)(word|form|token|segment|morph|gold|analys|pars|gloss)\w*([ _]\w+)?")


@dataclass(frozen=True)
class Entry:
    word: str | None
    """The word as it is written, or None where only its parts are given."""
    analysis: str
    """The parts, with the marks between them."""

    def __str__(self) -> str:
        return self.analysis if self.word is None else f"{self.word} → {self.analysis}"


@dataclass
class GoldList:
    entries: list[tuple[int, Entry]] = field(default_factory=list)
    """Each entry, after the number of its line."""
    skipped: list[tuple[int, str, str]] = field(default_factory=list)
    """The number and text of each line that holds no entry, and the reason."""
    unused_cells: list[str] = field(default_factory=list)
    """Cells beside an entry that are neither its word nor its parts, such as glosses."""


@dataclass(frozen=True)
class _Layout:
    word_column: int | None
    parts_column: int | None
    """None for a running list, in which every cell is an entry: `teach|er, dog, re|writ|ing`."""

    def entries(self, row: list[str]) -> list[Entry]:
        if self.parts_column is None:
            return [Entry(None, cell) for cell in row]
        if max(self.parts_column, self.word_column or 0) >= len(row):
            return []
        word = None if self.word_column is None else row[self.word_column]
        return [Entry(word, row[self.parts_column])]

    def unused(self, row: list[str]) -> list[str]:
        if not self.entries(row) or self.parts_column is None:
            return []
        return [cell for column, cell in enumerate(row) if column not in (self.word_column, self.parts_column)]


def read_list(
    lines: list[str], separator: re.Pattern[str], is_usable: Callable[[Entry], bool], *, finds_headings: bool
) -> GoldList:
    """`separator` matches a mark between morphemes. Headings are looked for until the first entry that `is_usable`."""
    found = GoldList()
    lines = _with_bars_as_tabs(lines, separator)
    rows = {}
    for number, line in enumerate(lines, 1):
        if len(line) > _LONGEST_LINE:
            found.skipped.append((number, line, "it is too long"))
        elif cells := _cells(line, separator):
            rows[number] = cells

    layout = _find_layout(list(rows.values()), separator, has_tabs=any("\t" in line.strip() for line in lines))
    title_line = _title_line(rows, separator) if finds_headings else None
    may_be_heading = finds_headings
    for number, row in rows.items():
        headings = _count_headings(row)
        if headings <= 1:
            found.unused_cells += layout.unused(row)
        if may_be_heading and headings > 1:
            continue
        if number == title_line or (may_be_heading and headings == len(row) == 1):
            found.skipped.append((number, row[0], "it looks like a heading"))
            continue
        entries = list(_word_by_word(layout.entries(row), separator))
        if not entries:
            found.skipped.append((number, " ".join(row), "it has no segmentation"))
        found.entries += [(number, entry) for entry in entries]
        may_be_heading = may_be_heading and not any(map(is_usable, entries))
    return found


def is_heading_line(line: str) -> bool:
    """Whether it names two columns or more, or ends in a colon as a title does."""
    return _count_headings(_filled(re.split(r"[\t,;]", line))) > 1 or line.rstrip().endswith(":")


def fold_spelling(text: str) -> str:
    """The form in which a word and its parts are compared, since they may differ in case and in encoding of accents."""
    return unicodedata.normalize("NFD", text).casefold()


def _with_bars_as_tabs(lines: list[str], separator: re.Pattern[str]) -> list[str]:
    """Bars become tabs if they stand between columns and another mark between morphemes, as in `cats|cat+s`."""
    marked = 0
    spelt = 0
    for line in lines[:_SAMPLE_ROWS]:
        cells = _filled(line.split("|"))
        if len(cells) > 1 and separator.search(cells[1]):
            marked += 1
            if _letters(cells[0]) == _letters(cells[1]):
                spelt += 1
    if spelt > marked / 2:
        return [line.replace("|", "\t") for line in lines]
    return lines


def _cells(line: str, separator: re.Pattern[str]) -> list[str]:
    """The filled cells of a line. A comment has none, nor has Markdown's fence or Excel's `sep=;`."""
    if line.lstrip().startswith(("#", "```", "sep=")):
        return []
    if "\t" in line:
        return _filled(line.split("\t"))
    line = _NUMBERING.sub("", " ".join(line.split()))
    line = _GLOSS.sub("", line)
    delimiter = ";" if ";" in line else ","
    (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    # `Hunde Hund|e`: the word, then its parts.
    halves = line.split(maxsplit=1)
    if len(cells) == 1 and len(halves) == 2:
        word, analysis = halves
        if fold_spelling(word) == fold_spelling(separator.sub("", analysis)):
            return _filled(halves)
    return _filled(cells)


def _filled(cells: list[str]) -> list[str]:
    """Drop empty cells and collapse spaces, since the patterns that read a cell are quadratic in a run of them."""
    tidied = [" ".join(cell.split()) for cell in cells]
    return [cell for cell in tidied if cell]


def _find_layout(rows: list[list[str]], separator: re.Pattern[str], *, has_tabs: bool) -> _Layout:
    """The parts are in the column that spells another; else in the first with as many marks as any."""
    with_marks = [row for row in rows if any(map(separator.search, row))]
    sample = (with_marks or rows)[:_SAMPLE_ROWS]
    width = max(map(len, sample), default=1)
    columns = range(min(width, _MOST_COLUMNS))
    marked = [_count_marked(sample, column, separator) for column in columns]

    # Of two columns with as many marks, the later has the parts: a word comes before them.
    pairs = [(word, parts) for word, parts in permutations(columns, 2) if (marked[word], word) < (marked[parts], parts)]
    spelt = {pair: _count_spelt_alike(sample, *pair) for pair in pairs}
    if any(spelt.values()):
        word_column, parts_column = max(pairs, key=lambda pair: (bool(spelt[pair]), marked[pair[1]], spelt[pair]))
        # In `walk|ed, walk|PST` and `dog, dog`, it is only the unmarked words that their glosses spell.
        if marked[parts_column] > marked[word_column] or spelt[word_column, parts_column] > len(sample) / 2:
            return _Layout(word_column, parts_column)
    if not has_tabs and _is_running_list(rows, separator):
        return _Layout(None, None)
    parts_column = marked.index(max(marked))
    if _words_come_before(sample, parts_column, separator):  # These are words, though no parts spell them.
        return _Layout(parts_column - 1, parts_column)
    return _Layout(None, parts_column)


def _is_running_list(rows: Sequence[list[str]], separator: re.Pattern[str]) -> bool:
    """A running list has marks in several columns. A table has them in one, unless the next glosses it part by part."""
    if not rows or _count_headings(rows[0]) > 1:
        return False
    marked_columns: set[int] = set()
    is_glossed = len(rows) > 2
    for row in rows:
        part_counts = [len(separator.split(cell)) for cell in row]
        marked_columns.update(column for column, count in enumerate(part_counts) if count > 1)
        is_glossed = is_glossed and len(row) == 2 and part_counts[0] == part_counts[1]
    is_one_long_line = len(rows) == 1 and len(rows[0]) > 2
    return is_one_long_line or (len(marked_columns) > 1 and not is_glossed)


def _words_come_before(rows: list[list[str]], parts_column: int, separator: re.Pattern[str]) -> bool:
    """Whether the column before the parts has as many words as they make, and is no column of numbers or tags."""
    matching = 0
    for row in rows:
        if 0 < parts_column < len(row):
            cell = row[parts_column - 1]
            analyses = separator.sub("", row[parts_column]).split()
            is_label = cell.isupper() or any(map(str.isdigit, cell))
            if not is_label and len(cell.split()) == len(analyses):
                matching += 1
    return matching > len(rows) / 2


def _count_marked(rows: list[list[str]], column: int, separator: re.Pattern[str]) -> int:
    return sum(bool(separator.search(row[column])) for row in rows if column < len(row))


def _count_spelt_alike(rows: list[list[str]], first: int, second: int) -> int:
    return sum(_letters(row[first]) == _letters(row[second]) for row in rows if max(first, second) < len(row))


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", fold_spelling(cell))


def _count_headings(row: list[str]) -> int:
    """How many different cells read as a column's heading."""
    return len({cell for cell in row if _HEADING.fullmatch(cell)})


def _title_line(rows: dict[int, list[str]], separator: re.Pattern[str]) -> int | None:
    """The first line, if it is one uncut word and is unlike those beneath it. Else it is a word of one morpheme."""
    if len(rows) < 2:
        return None
    (line, (title, *more_cells)), *beneath = rows.items()
    if more_cells or separator.search(title) or " " in title:
        return None
    numbers = [number for number, _ in beneath]
    cells = [row[0] for _, row in beneath]
    stands_apart = numbers[0] > line + 1 and any(after == before + 1 for before, after in pairwise(numbers))
    alone_is_capitalised = title[0].isupper() and sum(cell[0].isupper() for cell in cells) <= len(cells) / 10
    alone_is_uncut = not title.islower() and len(cells) >= _FEWEST_TO_JUDGE and all(map(separator.search, cells))
    return line if stands_apart or alone_is_capitalised or alone_is_uncut or title.endswith(":") else None


def _word_by_word(entries: list[Entry], separator: re.Pattern[str]) -> Iterator[Entry]:
    """`cats ran` with `cat @@s ran` becomes two entries, so that a word is what is counted."""
    for entry in entries:
        words = (entry.word or "").split()
        analyses = separator.sub("|", entry.analysis).split()
        if len(words) > 1 and len(words) == len(analyses):
            yield from map(Entry, words, analyses)
        else:
            yield entry
