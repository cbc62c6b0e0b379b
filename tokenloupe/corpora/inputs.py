"""The files of a job with all of the user's choices, as a small picklable value, so that a worker does the reading."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..errors import CorpusError, OptionError
from ..text.languages import Language, find_language
from ..text.scripts import script_of
from .choices import Choices
from .contents import Source
from .corpus import Corpus
from .gathering import gather
from .lining_up import without_empty
from .load import abridged
from .locating import PathLike, locate
from .reader import NOT_CHOSEN, Found, Reading, Text, read_files, reading_notes, sample_of_units
from .repeated_units import texts_without_duplicates
from .text_encoding import UTF_8
from .text_naming import Evidence, chosen_naming

__all__ = ["CorpusLike", "Inputs", "PathLike"]

CorpusLike = PathLike | Sequence[PathLike] | Corpus
_Opener = Callable[[Sequence[Path] | Corpus, Choices, int | None], Reading | Corpus]
_ONLY_THE_LANGUAGE = "Only the language itself is learned from, and not its translations"


@dataclass(frozen=True)
class Inputs:
    files: Sequence[Path] | Corpus
    test_files: Sequence[Path] | Corpus = ()
    choices: Choices = field(default_factory=Choices)
    test_choices: Choices = field(default_factory=Choices)
    max_mb: int | None = None
    """For all the files together."""
    fallback_language: str | None = None
    """The language that the user is working on. It names the texts whose language is unknown or only guessed."""
    with_translations: bool = False
    """Whether a tokenizer learns from a fieldwork file's translations too."""

    @classmethod
    def of(cls, files: CorpusLike, choices: Choices, test: CorpusLike = ()) -> "Inputs":
        """The test files are read in the same way, but the languages that were given name only `files`."""
        if isinstance(files, Corpus) and choices.columns:
            raise OptionError("A Corpus has no columns left to pick. Give `column` to `load_corpus`.")
        return cls(_located(files), _located(test), choices, replace(choices, languages=()))

    def tested_on(self, test: "Inputs") -> "Inputs":
        return replace(self, test_files=test.files, test_choices=test.choices)

    def read(self) -> tuple[list[Text], list[Text], list[str]]:
        """The texts, the test texts, and notes on what was assumed."""
        return self._read(_opened)

    def read_for_making(self) -> tuple[list[Text], list[Text], list[str]]:
        """As `read`, but a fieldwork file gives the language that it documents, unless its translations are chosen."""
        return self._read(_opened if self.with_translations else _opened_without_translations)

    def _read(self, opened: _Opener) -> tuple[list[Text], list[Text], list[str]]:
        if self.max_mb is not None and self.test_files:
            gather([*_paths(self.files), *_paths(self.test_files)], self.max_mb)
        main = opened(self.files, self.choices, self.max_mb)
        test = opened(self.test_files, self.test_choices, None) if self.test_files else None
        if isinstance(main, Reading):
            main.require_columns(found_elsewhere=_columns_found(test))

        texts, notes = _texts(main, self.choices)
        if self.fallback_language:
            texts = _in_working_language(texts, self.fallback_language)
        if test is None:
            return texts, [], notes
        tests, test_notes = _texts(test, self.test_choices)
        if len(self.choices.languages) == 1 and self.choices.languages[0]:
            tests = _renamed_where(tests, (None,), self.choices.languages[0])
        return texts, tests, notes + test_notes

    def gold_sources(self) -> list[Source]:
        """The tiers and columns that give morphemes, counted as text or not. A program's guesses must be chosen."""
        if isinstance(self.files, Corpus):
            return []
        sources = []
        for file in read_files(self.files, replace(self.choices, languages=()), self.max_mb).files:
            tiers = [found for found in file.found if found.source.gold]
            sources += [found.source for found in tiers if not (found.source.is_guess and found.left_out)]
        return sources


def _located(files: CorpusLike) -> list[Path] | Corpus:
    if isinstance(files, Corpus):
        return files
    if isinstance(files, str | os.PathLike):
        return [locate(files)]
    return [locate(file) for file in files]


def _paths(files: Sequence[Path] | Corpus) -> Sequence[Path]:
    if isinstance(files, Corpus):
        return ()
    return files


def _opened(files: Sequence[Path] | Corpus, choices: Choices, max_mb: int | None) -> Reading | Corpus:
    if isinstance(files, Corpus):
        return files
    return read_files(files, choices, max_mb)


def _opened_without_translations(
    files: Sequence[Path] | Corpus, choices: Choices, max_mb: int | None
) -> Reading | Corpus:
    if isinstance(files, Corpus):
        return files if choices.languages else _corpus_without_translations(files)
    # How many languages must be named is known only once the translations are set aside.
    unnamed = read_files(files, replace(choices, languages=()), max_mb) if choices.languages[1:] else None
    reading = unnamed or read_files(files, choices, max_mb)
    set_aside: list[Found] = []
    for file in reading.files:
        counted = [found for found in file.found if not found.left_out]
        extras = [
            found for found in counted if found.source.is_guess or (found.source.is_translation and not choices.columns)
        ]
        if len(extras) < len(counted):
            set_aside += extras

    if unnamed and len(choices.languages) == len(unnamed.counted):
        reading = read_files(files, choices, max_mb)
    elif unnamed:
        unticked = {found.key: False for found in set_aside}
        reading = read_files(files, replace(choices, ticks={**choices.ticks, **unticked}), max_mb)
    keys = {found.key for found in set_aside}
    for found in reading.counted:
        if found.key in keys:
            found.left_out = NOT_CHOSEN
    translations = dict.fromkeys(f"“{found.source.name}”" for found in set_aside if found.source.is_translation)
    if translations:
        reading.notes.append(
            f"{_ONLY_THE_LANGUAGE}: {', '.join(translations)}. "
            "To learn from both, name each with --column, or on the page tick "
            "“Learn from a fieldwork file's translations too”."
        )
    return reading


def _corpus_without_translations(corpus: Corpus) -> Corpus:
    kept = tuple(language for language in corpus.languages if language.code not in corpus.translations)
    if not kept or not corpus.translations:
        return corpus
    note = f"{_ONLY_THE_LANGUAGE}: {', '.join(corpus.translations)}. To learn from both, name each in `languages`."
    return replace(corpus, languages=kept, notes=(*corpus.notes, note))


def _columns_found(opened: Reading | Corpus | None) -> list[str]:
    if not isinstance(opened, Reading):
        return []
    return [column for column in opened.choices.columns if column not in opened.missing_columns]


def _texts(opened: Reading | Corpus, choices: Choices) -> tuple[list[Text], list[str]]:
    if isinstance(opened, Corpus):
        texts = _texts_of_corpus(opened, choices.languages)
        notes = list(opened.notes)
    else:
        texts = opened.texts()
        notes = abridged(reading_notes(opened))
    if choices.drop_duplicates:
        texts, note = texts_without_duplicates(texts)
        notes.append(note)
    return texts, notes


def _texts_of_corpus(corpus: Corpus, names: Sequence[str]) -> list[Text]:
    """`names` picks among the languages of the corpus. If it has not all of them, they rename its texts."""
    matches = [find_language(corpus.languages, name) for name in names]
    picked = [language for language in matches if language]
    if names and len(picked) == len(names):
        return [_text_of_corpus(corpus, language) for language in dict.fromkeys(picked)]
    texts = [_text_of_corpus(corpus, language) for language in corpus.languages]
    if not names:
        return texts
    if len(names) != len(texts):
        missing = names[matches.index(None)]
        raise CorpusError(f"The corpus has no language “{missing}”. Pick among its languages, or name each one.")
    return [_renamed(text, name) for text, name in zip(texts, names, strict=True)]


def _text_of_corpus(corpus: Corpus, language: Language) -> Text:
    units = partial(without_empty, corpus.readers[language.code])
    script = script_of(sample_of_units(units))
    return Text(language, corpus.name, UTF_8, script, units, from_table=False, evidence="content")


def _in_working_language(texts: list[Text], name: str) -> list[Text]:
    """A choice beats a file's name. But where the names tell several languages apart, it cannot be meant for all."""
    from_names = {text.language.code for text in texts if text.evidence in ("file name", "folder name")}
    has_it = find_language([text.language for text in texts], name) is not None
    if len(from_names) == 1 and not has_it:
        return _renamed_where(texts, (None, "file name", "folder name"), name)
    return _renamed_where(texts, (None,), name)


def _renamed_where(texts: list[Text], overruled: Sequence[Evidence | None], name: str) -> list[Text]:
    """A file's other texts are translations, so each file has at most one text in that language."""
    files_with_it = {text.origin for text in texts if text.origin and find_language([text.language], name)}
    named = []
    for text in texts:
        if text.evidence not in overruled or text.origin in files_with_it:
            named.append(text)
            continue
        named.append(_renamed(text, name))
        if text.origin:
            files_with_it.add(text.origin)
    return named


def _renamed(text: Text, name: str) -> Text:
    return replace(text, language=chosen_naming(name).language(text.script), evidence="choice")
