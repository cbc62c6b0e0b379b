"""The one reader of users' files: it finds every text in them, and applies the user's choices."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import cycle, islice
from pathlib import Path
from typing import Literal

import langcodes

from ..errors import CorpusError, OptionError
from ..text.languages import (
    Language,
    describe,
    fold_name,
    is_same_language,
    recognise,
    recognise_folder,
    recognise_pair,
    recognise_tag,
    recognise_within,
)
from ..text.scripts import script_of
from .corpus import Units
from .files import Contents, File, Source, encoding_named, is_legacy
from .formats.headers import heading_language, is_text_column
from .formats.recognition import format_of, name_without_format
from .gathering import gather_with_notes

# MERGED What a user has decided about how their files are read.


Names = str | Sequence[str] | None
Header = int | Literal["none"]
"""The row of a table's headings, counted from 1, or "none" for a table that has no headings."""


@dataclass(frozen=True)
class Choices:
    columns: Sequence[str] = ()
    """The columns, tiers or markers to read, in place of those that count unasked."""
    encoding: str | None = None
    languages: Sequence[str] = ()
    """One for all the texts that count, or one for each."""
    drop_duplicates: bool = False
    header: Header | None = None
    """None leaves it to be judged from each table."""
    aligned: bool = False
    """Whether the user insists that the texts translate each other line by line, whatever their lengths suggest."""

    # The page decides for each text and each file, by the keys that their descriptions have.
    ticks: Mapping[str, bool] = field(default_factory=dict)
    text_languages: Mapping[str, str] = field(default_factory=dict)
    file_encodings: Mapping[str, str] = field(default_factory=dict)
    file_headers: Mapping[str, Header] = field(default_factory=dict)
    skips_unreadable: bool = False
    """Whether a file that was given by itself may be passed over with a note, as one in a folder is."""

    def encoding_for(self, file_key: str) -> str | None:
        name = self.file_encodings.get(file_key) or self.encoding
        if not name:
            return None
        return encoding_named(name)

    def header_for(self, file_key: str) -> Header | None:
        return self.file_headers.get(file_key, self.header)


def parse_header(typed: int | str | None) -> Header | None:
    if typed is None:
        return None
    word = str(typed).strip().casefold()
    if word == "none":
        return "none"
    if not word.isdecimal() or len(word) > 9 or int(word) < 1:
        raise OptionError(f"The header is the number of a row, from 1, or “none”, and not “{typed}”.")
    return int(word)


def listed(names: Names) -> tuple[str, ...]:
    if not names:
        return ()
    if isinstance(names, str):
        return (names,)
    return tuple(names)


# MERGED Which language a text is in, and on what evidence: what its file states, its heading, or its file's name.


Evidence = Literal["choice", "content", "heading", "file name", "folder name"]


@dataclass(frozen=True)
class Naming:
    label: str
    """Stands for the language where that is not known."""
    known: langcodes.Language | None = None
    evidence: Evidence | None = None

    def language(self, script: str | None) -> Language:
        if self.known:
            return describe(self.known, script)
        return Language(self.label, self.label)


def chosen_naming(name: str) -> Naming:
    """A name that is no language's is used as it is."""
    return Naming(name, recognise(name), "choice")


def file_namings(files: Sequence[File]) -> list[Naming]:
    """What the name of each file, or of a folder around it, says."""
    namings = [_by_file_name(file) for file in files]
    positions_by_folder = defaultdict(list)
    for position, file in enumerate(files):
        positions_by_folder[file.folders].append(position)

    for folders, positions in positions_by_folder.items():
        folder_language = _language_of_nearest(folders)
        if not folder_language:
            continue
        names_count = _are_named_for_languages([namings[position] for position in positions], folder_language)
        for position in positions:
            if not (names_count and namings[position].known):
                namings[position] = Naming(files[position].stem, folder_language, "folder name")
    return namings


def _by_file_name(file: File) -> Naming:
    known = recognise_within(name_without_format(file))
    if known:
        return Naming(file.stem, known, "file name")
    return Naming(file.stem)


def _language_of_nearest(folders: tuple[str, ...]) -> langcodes.Language | None:
    for folder in reversed(folders):
        language = recognise_folder(folder)
        if language:
            return language
    return None


def _are_named_for_languages(namings: list[Naming], folder_language: langcodes.Language) -> bool:
    """In `Kabyle/`, the files `train.en` and `train.kab` are. The stories `sun.txt` and `hare.txt` are not."""
    if all(naming.known for naming in namings):
        return True
    return any(is_same_language(naming.known, folder_language) for naming in namings)


def source_namings(sources: Sequence[Source], of_file: Naming) -> list[Naming]:
    """One for each source of a file. What the user ticks changes none of them."""
    namings = [_by_source(source, of_file) for source in sources]
    counted = [position for position, source in enumerate(sources) if not source.left_out]
    unnamed = [position for position in counted if not namings[position].evidence]
    if not unnamed:
        return namings

    first = unnamed[0]
    if len(unnamed) > 1 and sources[first].kind == "column" and not is_text_column(sources[first].name or ""):
        # One language in the file's name could be that of either column, but a pair is in the columns' order.
        pair = recognise_pair(of_file.label)
        if len(pair) == len(counted) == len(unnamed):
            for position, language in zip(unnamed, pair, strict=True):
                namings[position] = Naming(namings[position].label, language, "file name")
        return namings

    is_taken = any(is_same_language(namings[position].known, of_file.known) for position in counted)
    has_no_name_to_keep = len(counted) == 1 and not sources[first].name_may_say_language
    if (of_file.known and not is_taken) or has_no_name_to_keep:
        namings[first] = of_file
    return namings


def _by_source(source: Source, of_file: Naming) -> Naming:
    if source.language:
        return Naming(source.language, recognise_tag(source.language), "content")
    if source.name and source.name_may_say_language:
        known = heading_language(source.name.removeprefix(f"{source.table}: "))
        if known:
            return Naming(source.name, known, "heading")
    return Naming(source.name or of_file.label)


# MERGED Find the columns, tiers or markers that a user asks for by name.


_MOST_LISTED = 40


def positions_named(wanted: str, sources: Sequence[Source], namings: Sequence[Naming]) -> list[int]:
    """By their name; else by their language; else by a column's number."""
    with_names = [position for position, source in enumerate(sources) if source.name]
    by_name = [position for position in with_names if _folded(sources[position].name) == _folded(wanted)]
    if not by_name:  # A heading picks its column on each sheet that counts.
        on_sheets = [position for position in with_names if sources[position].left_out != "the text of another sheet"]
        by_name = [at for at in on_sheets if _folded(sources[at].name) == _folded(f"{sources[at].table}: {wanted}")]
    if by_name:
        return by_name

    language = recognise(wanted)
    by_language = [position for position in with_names if is_same_language(namings[position].known, language)]
    counted = [position for position in by_language if not sources[position].left_out]
    if by_language:
        return counted or by_language

    return [position for position in with_names if sources[position].name == f"column {wanted.strip()}"]


def what_it_has(sources: Sequence[Source]) -> str:
    """A sentence that lists what can be picked."""
    names = list(dict.fromkeys(source.name for source in sources if source.name))
    if not names:
        return "It is one text, with no columns, tiers or markers."
    if len(names) > _MOST_LISTED:
        names[_MOST_LISTED:] = ["…"]
    return f"Its {kind_of(sources)}s are: {', '.join(names)}."


def kind_of(sources: Sequence[Source]) -> str:
    for source in sources:
        if source.name:
            return source.kind
    return "column"


def _folded(name: str | None) -> str:
    """A shell drops the backslash of a marker such as `\\tx`."""
    return fold_name(name or "").removeprefix("\\")


# MERGED The one reader of users' files: it finds every text in them, and applies the user's choices.


NOT_CHOSEN = "not chosen"
NO_TEXT = "no text"
_SAMPLE_UNITS = 200
_SAMPLE_CHARACTERS_PER_UNIT = 2000


@dataclass(frozen=True)
class Text:
    """One source of a file, with its language. It is read as a stream, as often as needed."""

    language: Language
    file: str
    encoding: str
    script: str | None
    units: Units
    """Lines, paragraphs or cells, without their line ends, and with the empty ones."""
    from_table: bool
    """Whether its units are records, such as rows, so that an empty one is a gap."""
    evidence: Evidence | None = None
    """What tells its language. None if nothing does."""
    origin: File | None = None
    source: Source | None = None
    table: str = ""
    """The same for the texts that the rows of one table pair with each other. Empty if there are no such rows."""
    parts: tuple["Text", ...] = ()
    """The texts that were joined to make it, if any."""


@dataclass
class Found:
    """A text that a file holds, whether it counts or not."""

    key: str
    file: File
    contents: Contents
    source: Source
    naming: Naming
    left_out: str | None
    """`NOT_CHOSEN`, or what it holds in place of a language's text. None if it counts."""

    @cached_property
    def sample(self) -> str:
        return sample_of_units(self.source.units)

    def text(self) -> Text:
        script = script_of(self.sample)
        file_key, _ = self.key.split(".")
        # Nothing but their order pairs the rows of two sheets.
        is_column = self.contents.aligned and self.source.kind != "sheet"
        return Text(
            language=self.naming.language(script),
            file=self.file.name,
            encoding=self.contents.encoding,
            script=script,
            units=self.source.units,
            from_table=self.contents.aligned,
            evidence=self.naming.evidence,
            origin=self.file,
            source=self.source,
            table=f"{file_key}/{self.source.table}" if is_column else "",
        )


@dataclass
class FileReading:
    key: str
    file: File
    format_name: str = ""
    contents: Contents | None = None
    found: list[Found] = field(default_factory=list)
    problem: CorpusError | None = None
    """Why it gives no text."""
    columns_found: set[str] = field(default_factory=set)
    """Those of the chosen ones that it has."""


@dataclass(frozen=True)
class Reading:
    files: Sequence[FileReading]
    choices: Choices
    notes: list[str] = field(default_factory=list)
    """On the files as a whole."""

    @property
    def counted(self) -> list[Found]:
        counted = []
        for file in self.files:
            counted += [found for found in file.found if not found.left_out]
        return counted

    @property
    def missing_columns(self) -> list[str]:
        found = set().union(*(file.columns_found for file in self.files))
        return [column for column in self.choices.columns if column not in found]

    def texts(self) -> list[Text]:
        """Those that count. A file that cannot be read is an error if it was given by itself, or if all are such."""
        counted = self.counted
        for file in self.files:
            is_needed = not file.file.folders and not self.choices.skips_unreadable
            if file.problem and (is_needed or not counted):
                raise file.problem
        if not counted:
            raise CorpusError("No text is chosen. Tick at least one.")
        return [found.text() for found in counted]

    def require_columns(self, found_elsewhere: Sequence[str] = ()) -> None:
        """A column that was asked for is never ignored."""
        read = [file for file in self.files if file.contents]
        for column in self.missing_columns:
            if read and column not in found_elsewhere:
                raise CorpusError(_lacks_column(read[0], [column]))


def read_files(paths: Sequence[Path], choices: Choices, max_mb: int | None = None) -> Reading:
    """What is wrong with one file is kept with that file, so that it can be shown and corrected."""
    files, notes = gather_with_notes(paths, max_mb)
    readings = []
    for number, (file, naming) in enumerate(zip(files, file_namings(files), strict=True), 1):
        key = str(number)
        as_chosen = replace(file, chosen_encoding=choices.encoding_for(key), chosen_header=choices.header_for(key))
        reading = FileReading(key, as_chosen)
        try:
            _read_file(reading, naming, choices)
        except CorpusError as error:
            reading.problem = error
        readings.append(reading)
    whole = Reading(readings, choices, notes)
    _name_as_chosen(whole, choices.languages)
    return whole


def sample_of_units(units: Units) -> str:
    filled = filter(str.strip, units())
    return " ".join(unit[:_SAMPLE_CHARACTERS_PER_UNIT] for unit in islice(filled, _SAMPLE_UNITS))


def _read_file(reading: FileReading, of_file: Naming, choices: Choices) -> None:
    file = reading.file
    file_format = format_of(file)
    reading.format_name = file_format.name
    contents = file_format.read(file)
    reading.contents = contents

    namings = source_namings(contents.sources, of_file)
    all_found = []
    for number, (source, naming) in enumerate(zip(contents.sources, namings, strict=True), 1):
        all_found.append(Found(f"{reading.key}.{number}", file, contents, source, naming, source.left_out))
    has_named_sources = any(source.name for source in contents.sources)
    if choices.columns and has_named_sources:
        all_found = _with_columns_picked(reading, all_found, choices.columns)
    for found in all_found:
        _apply_ticks(found, choices)
        if not found.left_out and not found.sample:
            found.left_out = NO_TEXT
    reading.found = all_found
    _check_something_counts(reading, choices)


def _with_columns_picked(reading: FileReading, all_found: list[Found], columns: Sequence[str]) -> list[Found]:
    """Those asked for come first and in that order, which is the order that `--language` names them in."""
    sources = [found.source for found in all_found]
    namings = [found.naming for found in all_found]
    picked: dict[int, Found] = {}
    for column in columns:
        for position in positions_named(column, sources, namings):
            reading.columns_found.add(column)
            picked[position] = replace(all_found[position], left_out=None)
    others = []
    for position, found in enumerate(all_found):
        if position not in picked:
            others.append(replace(found, left_out=NOT_CHOSEN))
    return [*picked.values(), *others]


def _apply_ticks(found: Found, choices: Choices) -> None:
    ticked = choices.ticks.get(found.key)
    if ticked:
        found.left_out = None
    elif ticked is False and not found.left_out:
        found.left_out = NOT_CHOSEN
    language = choices.text_languages.get(found.key)
    if language:
        found.naming = chosen_naming(language)


def _check_something_counts(reading: FileReading, choices: Choices) -> None:
    reasons = {found.left_out for found in reading.found}
    name = reading.file.name
    sources = [found.source for found in reading.found]
    if None in reasons:
        return
    if reasons <= {NO_TEXT}:
        raise CorpusError(f"{name} is empty.")
    if reading.columns_found:
        raise CorpusError(f"The {kind_of(sources)} {sources[0].name} of {name} is empty.")
    if choices.columns:
        raise CorpusError(_lacks_column(reading, choices.columns))
    if NOT_CHOSEN not in reasons:
        raise CorpusError(f"{name} has no {kind_of(sources)} of text. {what_it_has(sources)}")


def _lacks_column(reading: FileReading, columns: Sequence[str]) -> str:
    sources = reading.contents.sources if reading.contents else ()
    wanted = " or ".join(f"“{column}”" for column in columns)
    return f"{reading.file.name} has no {kind_of(sources)} {wanted}. {what_it_has(sources)}"


def _name_as_chosen(reading: Reading, languages: Sequence[str]) -> None:
    counted = reading.counted
    if not languages or not counted:
        return
    if len(languages) == 1:  # It is the language of a fieldwork file, and not that of the file's translations.
        counted = [found for found in counted if not found.source.is_translation] or counted
    if len(languages) not in (1, len(counted)):
        raise CorpusError(f"There are {len(counted)} texts but {len(languages)} languages. Give one, or one for each.")
    named = {found.naming.language(None).name for found in counted if found.naming.known}
    if len(languages) == 1 and languages[0] and len(named) > 1:
        reading.notes.append(f"The texts are named for {len(named)} languages, but all were taken as {languages[0]}.")
    for found, language in zip(counted, cycle(languages)):
        if language:
            found.naming = chosen_naming(language)


def reading_notes(reading: Reading, *, with_left_out: bool = True) -> list[str]:
    """Whatever was assumed or left out."""
    notes = list(reading.notes)
    for file in reading.files:
        if file.problem and with_left_out:
            notes.append(f"{file.file.place} was left out. {file.problem}")
        if file.problem or not file.contents:
            continue
        encoding = file.contents.encoding
        if is_legacy(encoding) and not file.file.chosen_encoding:
            notes.append(
                f"{file.file.name} is not Unicode, so it was read as {encoding}. "
                "If its letters look wrong, choose its encoding."
            )
        notes += file.contents.notes
        if with_left_out:
            notes += _left_out_note(file)
    return notes


def _left_out_note(reading: FileReading) -> list[str]:
    items = []
    for found in reading.found:
        if found.left_out not in (None, NOT_CHOSEN):
            items.append(f"{found.source.name or found.source.kind} ({found.left_out})")
    if not items:
        return []
    return [f"Left out of {reading.file.name}: {', '.join(dict.fromkeys(items))}."]
