"""Columns that say which language another column is in, row by row, as in Tatoeba, FLORES+ and CLDF."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

from ...text.language_labels import fold_name, is_well_known, recognise_tag
from ...text.languages import describe
from ..corpus import Units
from .cells import Row, Rows, unit_of
from .columns import Column
from .headings import heading_words, is_id_column, is_short_label, is_text_column, mentions_language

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
