"""What was read from a user's files: as plain values for JSON and for the page's form, and as blocks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from ..errors import CorpusError
from ..output.blocks import Block, Code, Details, Finding, Heading, Note, Problem, Text, counted
from .corpus import Corpus, without_empty
from .files import EncodingError, is_encoding
from .loading import abridged, corpus_name, corpus_of
from .reading import NOT_CHOSEN, Choices, Evidence, FileReading, Found, Header, read_files

_FIRST_LINES = 3
_LONGEST_LINE = 200
_LONGEST_LINE_SHOWN = 100
_MOST_FILES_IN_SIGHT = 20
_EVIDENCE = {
    None: "language not known",
    "choice": "as you chose",
    "content": "as the file states",
    "heading": "from the {kind}'s name",
    "file name": "from the file's name",
    "folder name": "from the folder's name",
}


@dataclass(frozen=True)
class TextDescription:
    key: str
    kind: str
    source: str | None
    """The name of the column, tier or marker. None for a whole file."""
    language: str | None
    """Its code, or what the file or the user calls it. None if nothing tells."""
    language_name: str | None
    language_from: Evidence | None
    counted: bool
    left_out: str | None
    """Why it is not counted."""
    is_gold: bool
    units: int
    characters: int
    first_lines: tuple[str, ...]

    @property
    def size(self) -> str:
        return f"{counted(self.units, 'line')}, {counted(self.characters, 'character')}"

    @property
    def lines_shown(self) -> tuple[str, ...]:
        """One line is enough to recognise a text that is left out."""
        return self.first_lines if self.counted else self.first_lines[:1]

    @property
    def title(self) -> str:
        if not self.source:
            return "whole file"
        if self.source.startswith(f"{self.kind} "):
            return self.source
        return f"{self.kind} “{self.source}”"


@dataclass(frozen=True)
class FileDescription:
    key: str
    file: str
    format: str
    encoding: str | None
    takes_encoding: bool
    """Whether choosing another could change how it is read."""
    problem: str | None
    texts: tuple[TextDescription, ...]
    header: Header | None = None
    """The row that was taken as the headings of its table. None if the format has no such choice."""


@dataclass(frozen=True)
class Description:
    """Its fields, and those of its files and texts, are the keys of `tokenloupe corpus --json`."""

    name: str
    files: tuple[FileDescription, ...]
    languages: tuple[str, ...]
    """The codes of the corpus, once parts are joined."""
    aligned: bool
    notes: tuple[str, ...]
    """Whatever was assumed, beyond what the files and texts say of themselves."""
    problem: str | None
    """Why the files, as chosen, give no corpus."""

    @property
    def texts(self) -> list[TextDescription]:
        return [text for file in self.files for text in file.texts]

    @property
    def can_be_corrected(self) -> bool:
        """Whether a tick, a header or an encoding could solve its problem."""
        if any(text.units for text in self.texts):
            return True
        return any((file.takes_encoding or file.header) and not file.texts for file in self.files)

    @property
    def needs_a_look(self) -> bool:
        """Whether anything was left out or guessed."""
        if self.problem or self.notes or any(file.problem for file in self.files):
            return True
        counted_texts = [text for text in self.texts if text.counted]
        has_unknown_language = len(counted_texts) > 1 and not all(text.language for text in counted_texts)
        return has_unknown_language or len(counted_texts) < len(self.texts)

    @property
    def summary(self) -> str:
        """What was read, in one sentence."""
        if self.problem:
            return self.problem
        counted_texts = [text for text in self.texts if text.counted]
        characters = sum(text.characters for text in counted_texts)
        what = counted(len(self.languages), "aligned text" if self.aligned and len(self.languages) > 1 else "text")
        summary = f"Read {what}, {counted(characters, 'character')}"
        left_out = len(self.texts) - len(counted_texts)
        left_out += sum(1 for file in self.files if not file.texts)
        if left_out:
            summary += f"; {left_out:,} left out"
        return f"{summary}."


def read_and_describe(
    paths: Sequence[Path], choices: Choices, max_mb: int | None = None
) -> tuple[Corpus | None, Description]:
    """The corpus and its description. There is no corpus if there is a problem, which other choices may solve."""
    reading = read_files(paths, choices, max_mb)
    name = corpus_name(paths)
    # This reads each text to its end, and so may find a problem that its first lines did not show.
    files = tuple(map(_describe_file, reading.files))
    reading_note_count = len(abridged(reading.all_notes()))
    notes = abridged(reading.all_notes(with_left_out=False))
    try:
        corpus = corpus_of(reading, name)
    except CorpusError as error:
        return None, Description(name, files, (), False, tuple(notes), str(error))
    later_notes = corpus.notes[reading_note_count:]
    codes = tuple(language.code for language in corpus.languages)
    return corpus, Description(name, files, codes, corpus.aligned, (*notes, *later_notes), None)


def description_blocks(description: Description) -> list[Block]:
    """The summary, each file with its texts, and the notes. The caller raises a problem that leaves no corpus."""
    blocks: list[Block] = [] if description.problem else [Finding(description.summary)]
    files = [_file_blocks(file) for file in description.files]
    blocks += chain.from_iterable(files[:_MOST_FILES_IN_SIGHT])
    if rest := files[_MOST_FILES_IN_SIGHT:]:
        blocks.append(Note(f"Only the first {_MOST_FILES_IN_SIGHT} of the {len(files):,} files are in this list."))
        blocks.append(Details("The other files", list(chain.from_iterable(rest))))
    return [*blocks, *map(Note, description.notes)]


def language_evidence(text: TextDescription) -> str:
    """Where the language comes from, as people read it."""
    return _EVIDENCE[text.language_from].format(kind=text.kind)


def _file_blocks(file: FileDescription) -> list[Block]:
    if not file.texts:
        return [Problem(f"{file.file}: left out. {file.problem}")]
    blocks: list[Block] = [Heading(f"{file.file}: {file.format}, {file.encoding}")]
    for text in file.texts:
        facts = []
        if text.language:
            facts.append(f"{text.language_name} ({text.language}), {language_evidence(text)}")
        elif text.counted:
            facts.append(language_evidence(text))
        facts.append(text.size)
        if text.is_gold:
            facts.append("gives morphemes")
        if text.left_out:
            facts.append(f"left out: {text.left_out}")
        blocks.append(Text(f"{'[x]' if text.counted else '[ ]'} {text.title}: {'; '.join(facts)}"))
        lines = [_shortened(" ".join(line.splitlines()), _LONGEST_LINE_SHOWN) for line in text.lines_shown]
        blocks.append(Code("\n".join(lines), "text"))
    return blocks


def _describe_file(reading: FileReading) -> FileDescription:
    texts: tuple[TextDescription, ...] = ()
    try:
        texts = tuple(map(_describe_text, reading.found))
    except CorpusError as error:
        reading.problem = error
        reading.found = []
    encoding = reading.contents.encoding if reading.contents else reading.file.chosen_encoding
    return FileDescription(
        key=reading.key,
        file=reading.file.place,
        format=reading.format_name,
        encoding=encoding,
        takes_encoding=is_encoding(encoding or "") or isinstance(reading.problem, EncodingError),
        problem=str(reading.problem) if reading.problem else None,
        texts=texts,
        header=reading.contents.header if reading.contents else reading.file.chosen_header,
    )


def _describe_text(found: Found) -> TextDescription:
    units = 0
    characters = 0
    first_lines = []
    for unit in without_empty(found.source.units):
        units += 1
        characters += len(unit)
        if units <= _FIRST_LINES:
            first_lines.append(_shortened(unit, _LONGEST_LINE))
    language = found.text().language
    is_named = found.naming.evidence is not None
    return TextDescription(
        key=found.key,
        kind=found.source.kind if found.source.name else "file",
        source=found.source.name,
        language=language.code if is_named else None,
        language_name=language.name if is_named else None,
        language_from=found.naming.evidence,
        counted=not found.left_out,
        left_out=found.left_out if found.left_out in (None, NOT_CHOSEN) else f"it holds {found.left_out}",
        is_gold=found.source.gold is not None,
        units=units,
        characters=characters,
        first_lines=tuple(first_lines),
    )


def _shortened(line: str, length: int) -> str:
    if len(line) <= length:
        return line
    return f"{line[: length - 1]}…"
