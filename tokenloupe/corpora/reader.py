"""The one reader of users' texts, for measuring and for training."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice
from pathlib import Path, PurePosixPath

import langcodes

from ..errors import CorpusError
from .corpus import Units
from .files import File, gather
from .languages import Language, describe, recognise, recognise_in_file_name
from .rows import TABLE_SUFFIXES
from .scripts import script_of
from .tables import read_columns

_SAVE_AS = {".pdf": "plain text", ".doc": ".docx", ".rtf": ".docx", ".odt": ".docx", ".xls": ".xlsx"}
_SAVE_AS |= {
    ".ods": ".xlsx",
    ".parquet": "JSON Lines or CSV",
    ".zip": "one zip with no zip inside",
    ".tar": "a zip",
}


@dataclass(frozen=True)
class Text:
    """One file, or one column of a table. It is read as a stream, as often as needed."""

    language: Language
    file: str
    encoding: str
    script: str | None
    units: Units
    """Lines, paragraphs or cells, without their line ends, and with the empty ones."""
    from_table: bool


def read_texts(
    paths: Sequence[Path], *, column: str | None = None, max_mb: int | None = None
) -> tuple[list[Text], list[str]]:
    """The texts in files, folders and zips, and notes on what was assumed or left out."""
    texts, notes = [], []
    for file in gather(paths, max_mb):
        if file.suffix in TABLE_SUFFIXES:
            columns, own_notes = read_columns(file, column)
            texts += [_text(file, each.label, each.units) for each in columns]
            notes += own_notes
        else:
            texts.append(_text(file, None, partial(plain_units, file)))
    return texts, notes


def named_by_stem(text: Text) -> Text:
    """A lone plain file keeps its own name: `notes.txt` is the language `notes`."""
    stem = PurePosixPath(text.file).stem
    return replace(text, language=replace(text.language, code=stem))


def with_languages(texts: Sequence[Text], names: Sequence[str]) -> list[Text]:
    """Name the texts' languages: one name for all of them, or one for each."""
    if not names:
        return list(texts)
    if len(names) not in (1, len(texts)):
        raise CorpusError(f"There are {len(texts)} texts but {len(names)} languages. Give one, or one for each.")
    return [
        replace(text, language=_language(recognise(name), name, text.script)) for text, name in zip(texts, cycle(names))
    ]


def _language(known: langcodes.Language | None, label: str, script: str | None) -> Language:
    return describe(known, script) if known else Language(label, label)


def _text(file: File, label: str | None, units: Units) -> Text:
    sample = " ".join(unit[:2000] for unit in islice(filter(str.strip, units()), 200))
    if not sample:
        raise CorpusError(f"The column {label} of {file.name} is empty." if label else f"{file.name} is empty.")
    script = script_of(sample)
    stem = PurePosixPath(file.name).stem
    # Parallel corpora often put the code last, as in `train.kab`.
    in_suffix = file.suffix not in (".txt", ".docx", ".md", *TABLE_SUFFIXES) and recognise_in_file_name(file.name)
    known = recognise(label) if label else in_suffix or recognise_in_file_name(stem)
    language = _language(known, label or stem, script)
    return Text(language, file.name, file.encoding, script, units, file.suffix in TABLE_SUFFIXES)


def plain_units(file: File) -> Iterator[str]:
    """The lines of a text file, or the paragraphs of a Word document."""
    if file.suffix in _SAVE_AS:
        raise CorpusError(f"{file.name} is a kind of file that cannot be read. Save it as {_SAVE_AS[file.suffix]}.")
    return _paragraphs(file) if file.suffix == ".docx" else (line.removesuffix("\n") for line in file.lines())


def _paragraphs(file: File) -> Iterator[str]:
    import docx
    from docx.text.paragraph import Paragraph

    with file.open() as stream:
        try:
            document = docx.Document(io.BytesIO(stream.read()))
        except (KeyError, ValueError, SyntaxError):
            raise CorpusError(f"{file.name} is damaged, or is not a Word document.") from None
    # Every paragraph, including those in tables.
    return (Paragraph(element, document).text for element in document.element.body.xpath(".//w:p"))
