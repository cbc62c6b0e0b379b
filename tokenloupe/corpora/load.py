"""From files, a Hub data set or texts in memory to a Corpus, aligned where the texts allow it."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path, PurePosixPath

from ..errors import CorpusError, OptionError
from ..text.scripts import script_of
from .choices import Choices, Names, listed, parse_header
from .corpus import Corpus
from .lining_up import lined_up
from .locating import DataSetPart, PathLike, locate_all
from .reader import Reading, Text, read_files, reading_notes, sample_of_units
from .repeated_units import corpus_without_duplicates
from .same_language import with_parts_joined
from .text_encoding import UTF_8
from .text_naming import chosen_naming
from .udhr import bundled_corpus

_MOST_NOTES = 20


def load_corpus(
    *sources: PathLike,
    column: Names = None,
    encoding: str | None = None,
    language: Names = None,
    texts: Mapping[str, str | Iterable[str]] | None = None,
    drop_duplicates: bool = False,
    header: int | str | None = None,
    aligned: bool = False,
    config: str | None = None,
    split: str | None = None,
    max_documents: int | None = None,
) -> Corpus:
    """Read files, folders, archives, Hub data sets or their files (`owner/name:path`). With none, the bundled text.

    `column` picks columns, tiers or markers. `language` names all the texts, or each in turn.
    `header` is the row of a table's headings, from 1, or "none".
    `aligned` insists that the texts translate each other line by line, whatever the lengths of their lines suggest.
    `texts` stands in place of files: for each language, its units, or one string of lines.
    `config`, `split` and `max_documents` say which part of a Hub data set to read.
    """
    choices = Choices(listed(column), encoding, listed(language), drop_duplicates, parse_header(header), aligned)
    if sources and texts is not None:
        raise OptionError("Give files or `texts`, and not both.")
    paths = locate_all(sources, DataSetPart(config, split, max_documents))
    if paths:
        return corpus_from_files(paths, choices)
    if choices.columns or choices.encoding or choices.header or choices.languages:
        raise OptionError("A column, header, encoding or language says how to read files, but no file was given.")
    corpus = bundled_corpus() if texts is None else lined_up("texts", _texts_in_memory(texts), insists=aligned)
    if drop_duplicates:
        return corpus_without_duplicates(corpus)
    return corpus


def corpus_from_files(paths: Sequence[Path], choices: Choices | None = None, *, max_mb: int | None = None) -> Corpus:
    reading = read_files(paths, choices or Choices(), max_mb)
    return corpus_of(reading, corpus_name(paths), reading_notes(reading))


def corpus_of(reading: Reading, name: str, notes: Sequence[str]) -> Corpus:
    reading.require_columns()
    texts = reading.texts()
    if _is_lone_plain_file(texts):
        texts = [_named_by_stem(texts[0])]
    texts, joining_notes = with_parts_joined(texts)
    corpus = lined_up(name, texts, [*abridged(notes), *joining_notes], insists=reading.choices.aligned)
    if not reading.choices.columns:
        pairs = zip(corpus.languages, texts, strict=True)
        corpus = replace(corpus, translations=tuple(language.code for language, text in pairs if _translates(text)))
    if reading.choices.drop_duplicates:
        return corpus_without_duplicates(corpus)
    return corpus


def corpus_name(paths: Sequence[Path]) -> str:
    if len(paths) == 1:
        return Path(os.path.abspath(paths[0])).name  # noqa: PTH100 - `resolve` would give the name of a link's target.
    return f"{len(paths)} files"


def abridged(notes: Sequence[str]) -> list[str]:
    """Each of a thousand files may have a note."""
    distinct = list(dict.fromkeys(notes))
    if len(distinct) <= _MOST_NOTES:
        return distinct
    return [*distinct[:_MOST_NOTES], f"There are {len(distinct) - _MOST_NOTES:,} more notes on other files."]


def _translates(text: Text) -> bool:
    return all(part.source is not None and part.source.is_translation for part in text.parts or [text])


def _texts_in_memory(by_language: Mapping[str, str | Iterable[str]]) -> list[Text]:
    if not isinstance(by_language, Mapping) or not by_language:
        raise CorpusError('`texts` needs a text for each language, as in {"kab": ["Azul."], "en": ["Hello."]}.')
    texts = []
    for name, content in by_language.items():
        units = partial(iter, _units_in_memory(name, content))
        sample = sample_of_units(units)
        if not sample:
            raise CorpusError(f"The text in {name} is empty.")
        script = script_of(sample)
        language = chosen_naming(name).language(script)
        is_list = not isinstance(content, str)
        texts.append(Text(language, name, UTF_8, script, units, from_table=is_list, evidence="choice"))
    return texts


def _units_in_memory(name: str, content: str | Iterable[str]) -> list[str]:
    if isinstance(content, str):
        return content.replace("\r\n", "\n").split("\n")
    units = list(content)
    for number, unit in enumerate(units, 1):
        if not isinstance(unit, str):
            raise CorpusError(f'Unit {number} of the text in {name} is not a string. Write "" for a missing one.')
    return units


def _is_lone_plain_file(texts: list[Text]) -> bool:
    """Whether the one text is the very file that the user gave, and only its name tells its language."""
    if len(texts) != 1:
        return False
    text = texts[0]
    is_in_folder = text.origin is not None and bool(text.origin.folders)
    return not text.from_table and not is_in_folder and text.evidence == "file name"


def _named_by_stem(text: Text) -> Text:
    """`kab.txt` is the language `kab`."""
    stem = PurePosixPath(text.file).stem
    return replace(text, language=replace(text.language, code=stem))
