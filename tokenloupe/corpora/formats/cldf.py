"""CLDF, the Cross-Linguistic Data Formats: a folder of CSV tables, of which examples, forms and entries hold text.

Columns are known by the standard's default names. A row's `Language_ID` is the data set's own, so its language is
looked up in the `languages.csv` beside it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from ...errors import CorpusError
from ...text.languages import recognise
from ..files import Contents, File, Source
from .columns import tidied_label
from .delimited import delimited_rows
from .headers import unit_of
from .interlinear import english_if_so, segmented_words
from .tables import Table, table_of

Record = dict[str, str]

_LANGUAGE = "Language_ID"
_TRANSLATION = "Translated_Text"
_MORPHEMES = "Analyzed_Word"
# The text's column in an ExampleTable, a FormTable and an EntryTable.
_TEXT_COLUMNS = ("Primary_Text", "Form", "Headword")
_HEADER_WITHIN_LINES = 10
_TERMS = b"cldf.clld.org/v1.0/terms"
_OTHER_COMPONENTS = re.compile(
    r"(languages|parameters|values|codes|cognates|cognatesets|borrowings|senses|media|contributions|trees)\.csv"
    r"|.*metadata\.json|.*\.bib|requirements\.txt"
)
# Words are parted by a tab, which many data sets spell as a backslash and a t.
_WORD_SEPARATOR = re.compile(r"\t|\\t")


def is_cldf_table(opening: str) -> bool:
    if _LANGUAGE not in opening:
        return False
    for line in opening.split("\n")[:_HEADER_WITHIN_LINES]:
        headings = {cell.strip('" ') for cell in re.split(r"[,;\t]", line)}
        if {"ID", _LANGUAGE} <= headings and not headings.isdisjoint(_TEXT_COLUMNS):
            return True
    return False


def is_cldf_metadata(file: File) -> bool:
    return file.suffix == ".json" and _TERMS in file.head


def companions(files: Sequence[File]) -> list[File]:
    """The tables of a data set that hold no text, its metadata and its bibliography."""
    folders = {file.folders for file in files if file.suffix == ".csv" and _holds_text(file)}
    described = {file.folders for file in files if file.folders in folders and file.name.endswith("metadata.json")}
    found = []
    for file in files:
        is_own_table = file.folders in described and bool(file.folders) and file.suffix == ".csv"
        is_component = file.folders in folders and _OTHER_COMPONENTS.fullmatch(file.name)
        if (is_component or is_own_table) and not _holds_text(file):
            found.append(file)
    return found


def _holds_text(file: File) -> bool:
    with suppress(CorpusError):  # Damage is reported when the file is read.
        return is_cldf_table(file.head.decode("utf-8-sig", errors="replace").replace("\r", ""))
    return False


def read_cldf_table(file: File) -> Contents:
    table = table_of(file.name, delimited_rows(file), file.chosen_header)
    text_column = next((column for column in _TEXT_COLUMNS if column in table.headings), None)
    if text_column is None or _LANGUAGE not in table.headings:
        raise CorpusError(f"{file.name} is a CLDF table, so its header is the row that has {_LANGUAGE}.")
    records = _records(table)
    names = _language_names(file)
    by_language: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        identifier = record[_LANGUAGE]
        by_language[identifier if identifier in names else tidied_label(identifier)].append(record)

    sources = []
    for identifier, rows in by_language.items():
        language = names.get(identifier, identifier) or None
        group = identifier if len(by_language) > 1 else ""
        texts = [row[text_column] for row in rows]
        keys = partial(iter, _concepts(rows)) if text_column == "Form" and "Parameter_ID" in table.headings else None
        sources.append(Source(text_column, partial(iter, texts), language, table=group, keys=keys))
        sources += _translations(rows, names, group)
        analyses = [_WORD_SEPARATOR.sub(" ", row.get(_MORPHEMES, "")) for row in rows]
        if any(analyses):
            gold = [word for pair in zip(texts, analyses, strict=True) for word in segmented_words(*pair)]
            units = partial(iter, analyses)
            sources.append(
                Source(_MORPHEMES, units, language, left_out="morphemes", gold=partial(iter, gold), table=group)
            )
    for heading in table.headings:
        cells = [record[heading] for record in records]
        if heading not in (text_column, _TRANSLATION, _MORPHEMES) and any(cells):
            sources.append(Source(heading or None, partial(iter, cells), left_out="annotation"))
    return Contents(sources, file.encoding, aligned=True, notes=table.notes, header=table.header)


def _records(table: Table) -> list[Record]:
    return [dict(zip(table.headings, map(unit_of, row), strict=False)) for row in table.body()]


def _language_names(file: File) -> dict[str, str]:
    """For each id, its ISO 639-3 code, or else its name. Dialects that share a code go by their names."""
    languages = file.beside("languages.csv")
    if not languages:
        return {}
    records = _records(table_of(languages.name, delimited_rows(languages), 1))
    codes = Counter(record.get("ISO639P3code", "") for record in records)
    names = {}
    for record in records:
        code = record.get("ISO639P3code", "")
        name = code if codes[code] == 1 and recognise(code) else record.get("Name") or code
        if name:
            names[record.get("ID", "")] = name
    return names


def _concepts(rows: Sequence[Record]) -> list[tuple[str, int]]:
    """What each form means, by which word lists are lined up. Synonyms are numbered."""
    seen: Counter[str] = Counter()
    concepts = []
    for row in rows:
        seen[row["Parameter_ID"]] += 1
        concepts.append((row["Parameter_ID"], seen[row["Parameter_ID"]]))
    return concepts


def _translations(rows: Sequence[Record], names: dict[str, str], group: str) -> list[Source]:
    """One source for each language of translation. Where only one is stated, it holds for all the rows."""
    stated = [row.get("Meta_Language_ID", "") for row in rows]
    distinct = set(stated) - {""}
    if len(distinct) == 1:
        stated = [min(distinct)] * len(rows)
    sources = []
    for identifier in dict.fromkeys(stated):
        units = [row.get(_TRANSLATION, "") if own == identifier else "" for row, own in zip(rows, stated, strict=True)]
        if any(units):
            language = names.get(identifier, identifier) or english_if_so(units)
            sources.append(Source(_TRANSLATION, partial(iter, units), language, table=group, is_translation=True))
    return sources
