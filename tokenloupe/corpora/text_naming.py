"""Which language a text is in, and on what evidence: what its file states, its heading, or its file's name."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import langcodes

from ..text.language_labels import (
    is_same_language,
    recognise,
    recognise_folder,
    recognise_pair,
    recognise_tag,
    recognise_within,
)
from ..text.languages import Language, describe
from .contents import Source
from .files import File
from .formats.corpus_formats import name_without_format
from .tables.headings import heading_language, is_text_column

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
