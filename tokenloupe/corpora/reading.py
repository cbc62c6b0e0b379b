"""The one reader of users' files: it finds every text in them, names its language, and applies the user's choices.

    paths --gathering--> File --its format's reader--> Source --named and chosen--> Found --if it counts--> Text

A text's language is, in this order: the user's choice, what the file states, the name of its column or tier, the name
of its file, and that of its folder.
"""

import re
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
from .formats.scripture import book_in_name
from .gathering import gather_with_notes
from .keys import tables_by_key

Names = str | Sequence[str] | None
Header = int | Literal["none"]
"""The row of a table's headings, counted from 1, or "none" for a table that has no headings."""
Evidence = Literal["choice", "content", "heading", "file name", "folder name"]

NOT_CHOSEN = "not chosen"
NO_TEXT = "no text"
ONLY_THE_LANGUAGE = "Only the language itself is learned from, and not its translations"
_SAMPLE_UNITS = 200
_SAMPLE_CHARACTERS_PER_UNIT = 2000
_MOST_LISTED = 40


@dataclass(frozen=True)
class Choices:
    """What a user has decided about how their files are read."""

    columns: Sequence[str] = ()
    """The columns, tiers or markers to read, in place of those that count unasked."""
    encoding: str | None = None
    languages: Sequence[str] = ()
    """One language for all the texts that count, or one for each."""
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


@dataclass(frozen=True)
class Naming:
    """Which language a text is in, and on what evidence."""

    label: str
    """What the text is called if its language is not known."""
    known: langcodes.Language | None = None
    evidence: Evidence | None = None

    def language(self, script: str | None) -> Language:
        if self.known:
            return describe(self.known, script)
        return Language(self.label, self.label)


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
    """What was found in one file, or why nothing was."""

    key: str
    file: File
    format_name: str = ""
    contents: Contents | None = None
    found: list[Found] = field(default_factory=list)
    problem: CorpusError | None = None
    """Why it gives no text."""
    columns_found: set[str] = field(default_factory=set)
    """The chosen columns that it has."""

    def notes(self, with_left_out: bool) -> list[str]:
        if self.problem or not self.contents:
            return [f"{self.file.place} was left out. {self.problem}"] if with_left_out else []
        notes = []
        if is_legacy(self.contents.encoding) and not self.file.chosen_encoding:
            notes.append(
                f"{self.file.name} is not Unicode, so it was read as {self.contents.encoding}. "
                "If its letters look wrong, choose its encoding."
            )
        notes += self.contents.notes
        left_out = [
            f"{found.source.name or found.source.kind} ({found.left_out})"
            for found in self.found
            if found.left_out not in (None, NOT_CHOSEN)
        ]
        if left_out and with_left_out:
            notes.append(f"Left out of {self.file.name}: {', '.join(dict.fromkeys(left_out))}.")
        return notes


@dataclass(frozen=True)
class Reading:
    """Everything that was found in a user's files, with their choices applied."""

    files: Sequence[FileReading]
    choices: Choices
    notes: list[str] = field(default_factory=list)
    """The notes that are about the files as a whole."""

    @property
    def counted(self) -> list[Found]:
        return [found for file in self.files for found in file.found if not found.left_out]

    @property
    def missing_columns(self) -> list[str]:
        found = set().union(*(file.columns_found for file in self.files))
        return [column for column in self.choices.columns if column not in found]

    def texts(self) -> list[Text]:
        """The texts that count. An unreadable file is an error if it was given by itself, or if no other counts."""
        counted = self.counted
        for file in self.files:
            is_needed = not file.file.folders and not self.choices.skips_unreadable
            if file.problem and (is_needed or not counted):
                raise file.problem
        if not counted:
            raise CorpusError("No text is chosen. Tick at least one.")
        texts = [found.text() for found in counted]
        tables = tables_by_key([(text.language.code, found.source) for text, found in zip(texts, counted, strict=True)])
        for number, table in enumerate(tables):
            for position, units in table.items():
                texts[position] = replace(texts[position], units=units, from_table=True, table=f"keys/{number}")
        return texts

    def all_notes(self, *, with_left_out: bool = True) -> list[str]:
        """Whatever was assumed, and optionally which files and texts were left out."""
        return [*self.notes, *(note for file in self.files for note in file.notes(with_left_out))]

    def require_columns(self, found_elsewhere: Sequence[str] = ()) -> None:
        """Raise an error for a chosen column that no file has, so that it is never ignored."""
        read = [file for file in self.files if file.contents]
        for column in self.missing_columns:
            if read and column not in found_elsewhere:
                raise CorpusError(_lacks_column(read[0], [column]))


def read_files(
    paths: Sequence[Path], choices: Choices, max_mb: int | None = None, *, with_translations: bool = True
) -> Reading:
    """Find every text in the files. A file's problem is kept with that file, so that it can be shown and corrected.

    Without translations, a fieldwork file gives only the language that it documents, unless columns are chosen.
    """
    files, notes = gather_with_notes(paths, max_mb)
    readings = []
    for number, (file, naming) in enumerate(zip(files, _file_namings(files), strict=True), 1):
        key = str(number)
        as_chosen = replace(file, chosen_encoding=choices.encoding_for(key), chosen_header=choices.header_for(key))
        readings.append(FileReading(key, as_chosen))
        try:
            _read_file(readings[-1], naming, choices)
        except CorpusError as error:
            readings[-1].problem = error
    reading = Reading(readings, choices, notes)

    # The user may name a language for every text, or only for those that are left.
    names_every_text = len(choices.languages) in (1, len(reading.counted))
    if names_every_text:
        _name_as_chosen(reading)
    if not with_translations:
        _leave_out_translations(reading)
    if not names_every_text:
        _name_as_chosen(reading)
    return reading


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
    """The chosen texts come first, in the order chosen, which is the order in which `--language` names them."""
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
        raise CorpusError(f"The {_kind_of(sources)} {sources[0].name} of {name} is empty.")
    if choices.columns:
        raise CorpusError(_lacks_column(reading, choices.columns))
    if NOT_CHOSEN not in reasons:
        raise CorpusError(f"{name} has no {_kind_of(sources)} of text. {_what_it_has(sources)}")


def _lacks_column(reading: FileReading, columns: Sequence[str]) -> str:
    sources = reading.contents.sources if reading.contents else ()
    wanted = " or ".join(f"“{column}”" for column in columns)
    return f"{reading.file.name} has no {_kind_of(sources)} {wanted}. {_what_it_has(sources)}"


def _leave_out_translations(reading: Reading) -> None:
    """Guessed analyses go too. A file in which nothing else counts keeps them, since they must have been meant."""
    translations = []
    for file in reading.files:
        counted = [found for found in file.found if not found.left_out]
        extras = [
            found
            for found in counted
            if found.source.is_guess or (found.source.is_translation and not reading.choices.columns)
        ]
        if len(extras) < len(counted):
            for found in extras:
                found.left_out = NOT_CHOSEN
            translations += [f"“{found.source.name}”" for found in extras if found.source.is_translation]
    if translations:
        reading.notes.append(
            f"{ONLY_THE_LANGUAGE}: {', '.join(dict.fromkeys(translations))}. "
            "To learn from both, name each with --column."
        )


def _name_as_chosen(reading: Reading) -> None:
    languages = reading.choices.languages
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


def positions_named(wanted: str, sources: Sequence[Source], namings: Sequence[Naming]) -> list[int]:
    """The sources that `--column WANTED` picks: by their name, else by their language, else by a column's number."""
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


def _what_it_has(sources: Sequence[Source]) -> str:
    """A sentence that lists what can be picked."""
    names = list(dict.fromkeys(source.name for source in sources if source.name))
    if not names:
        return "It is one text, with no columns, tiers or markers."
    if len(names) > _MOST_LISTED:
        names[_MOST_LISTED:] = ["…"]
    return f"Its {_kind_of(sources)}s are: {', '.join(names)}."


def _kind_of(sources: Sequence[Source]) -> str:
    for source in sources:
        if source.name:
            return source.kind
    return "column"


def _folded(name: str | None) -> str:
    """A shell drops the backslash of a marker such as `\\tx`."""
    return fold_name(name or "").removeprefix("\\")


def chosen_naming(name: str) -> Naming:
    """The naming that a user chose. A name that is no language's is used as it is."""
    return Naming(name, recognise(name), "choice")


def _file_namings(files: Sequence[File]) -> list[Naming]:
    """What the name of each file, or of the nearest folder around it, says of its language."""
    namings = []
    positions_by_folder = defaultdict(list)
    for position, file in enumerate(files):
        name, label = name_without_format(file), file.stem
        if book := book_in_name(file):  # The books in one folder are one Bible.
            name = re.sub(book, "_", name, count=1, flags=re.IGNORECASE)
            label = "/".join(file.folders) or label
        known = recognise_within(name)
        namings.append(Naming(label, known, "file name" if known else None))
        positions_by_folder[file.folders].append(position)

    for folders, positions in positions_by_folder.items():
        folder_language = next(filter(None, map(recognise_folder, reversed(folders))), None)
        if not folder_language:
            continue
        # In `Kabyle/`, `train.en` and `train.kab` name languages. The stories `sun.txt` and `hare.txt` do not.
        languages = [namings[position].known for position in positions]
        names_count = all(languages) or any(is_same_language(language, folder_language) for language in languages)
        for position in positions:
            if not (names_count and namings[position].known):
                namings[position] = Naming(files[position].stem, folder_language, "folder name")
    return namings


def source_namings(sources: Sequence[Source], of_file: Naming) -> list[Naming]:
    """The language of each source of a file. What the user ticks changes none of them."""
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


def sample_of_units(units: Units) -> str:
    """The start of a text: enough to tell its script, and whether it is empty."""
    filled = filter(str.strip, units())
    return " ".join(unit[:_SAMPLE_CHARACTERS_PER_UNIT] for unit in islice(filled, _SAMPLE_UNITS))
