"""The one way in for a corpus: from what a user names, and their choices, to texts.

`gathering.py` finds the files, and `reading.py` the texts in them. Here those texts take the shape that a job needs:

- `load_corpus` joins and aligns them into a `Corpus`, for comparing.
- `Inputs` keeps them apart, with test texts beside them, for training and for the linguist's checks.
- `read_one_text` gives one string, for `split --file`.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from ..errors import CorpusError, OptionError
from ..text.languages import Language, find_language
from ..text.scripts import script_of
from .alignment import lined_up
from .corpus import Corpus, bundled_corpus, without_empty
from .domains import HELD_OUT, check_domain_names, side_by_side
from .files import UTF_8, File, Source
from .formats.recognition import PLAIN_TEXT, format_of, is_plain, is_text
from .gathering import DataSetPart, PathLike, gather_with_notes, locate_all, locate_each
from .joining import corpus_without_duplicates, texts_without_duplicates, with_parts_joined
from .reading import (
    ONLY_THE_LANGUAGE,
    Choices,
    Evidence,
    Names,
    Reading,
    Text,
    chosen_naming,
    listed,
    parse_header,
    read_files,
    sample_of_units,
)

CorpusLike = PathLike | Sequence[PathLike] | Corpus
TestLike = CorpusLike | Mapping[str, CorpusLike]
"""Test text, or else that of each domain by its name."""

_MOST_NOTES = 20


def load_corpus(
    *sources: PathLike,
    column: Names = None,
    encoding: str | None = None,
    language: Names = None,
    texts: Mapping[str, str | Iterable[str]] | None = None,
    domains: Mapping[str, PathLike | Sequence[PathLike]] | None = None,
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
    `domains` does too: for each name, its sources. They are measured side by side, and never joined.
    `config`, `split` and `max_documents` say which part of a Hub data set to read.
    """
    choices = Choices(listed(column), encoding, listed(language), drop_duplicates, parse_header(header), aligned)
    if domains:
        if sources or texts is not None:
            raise OptionError("With `domains`, give every file under a domain's name.")
        return corpus_of_domains(locate_domains(domains, DataSetPart(config, split, max_documents)), choices)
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
    inputs = Inputs(paths, choices=choices or Choices())
    return replace(corpus_of(read_files(paths, inputs.choices, max_mb), corpus_name(paths)), inputs=inputs)


def locate_domains(domains: Mapping[str, PathLike | Sequence[PathLike]], part: DataSetPart) -> dict[str, list[Path]]:
    check_domain_names(domains)
    sources = {name: [given] if isinstance(given, str | os.PathLike) else given for name, given in domains.items()}
    paths = iter(locate_all([source for listed in sources.values() for source in listed], part))
    return {name: list(islice(paths, len(listed))) for name, listed in sources.items()}


def corpus_of_domains(domains: Mapping[str, Sequence[Path]], choices: Choices) -> Corpus:
    """A column applies to the domains that have it. Several languages name one domain each."""
    languages: list[Sequence[str]] = [choices.languages] * len(domains)
    if len(domains) > 1 and len(choices.languages) > 1:
        if len(choices.languages) != len(domains):
            raise OptionError(f"Give one language for all {len(domains)} domains, or one for each.")
        languages = [[language] for language in choices.languages]
    readings = {
        name: read_files(paths, replace(choices, languages=named))
        for (name, paths), named in zip(domains.items(), languages, strict=True)
    }
    found = [column for reading in readings.values() for file in reading.files for column in file.columns_found]
    return side_by_side({name: corpus_of(reading, name, found) for name, reading in readings.items()})


def corpus_of(reading: Reading, name: str, columns_elsewhere: Sequence[str] = ()) -> Corpus:
    """The texts that count, with the parts of each language joined, and aligned where they allow it."""
    reading.require_columns(found_elsewhere=columns_elsewhere)
    texts = reading.texts()
    [first, *others] = texts
    is_in_folder = first.origin is not None and bool(first.origin.folders)
    if not others and not first.from_table and not is_in_folder and first.evidence == "file name":
        # A lone `kab.txt` keeps the code that the user wrote, `kab`.
        texts = [replace(first, language=replace(first.language, code=PurePosixPath(first.file).stem))]
    texts, joining_notes = with_parts_joined(texts)
    notes = [*abridged(reading.all_notes()), *joining_notes]
    corpus = lined_up(name, texts, notes, insists=reading.choices.aligned)
    if not reading.choices.columns:
        translations = [
            language.code
            for language, text in zip(corpus.languages, texts, strict=True)
            if all(part.source and part.source.is_translation for part in text.parts or [text])
        ]
        corpus = replace(corpus, translations=tuple(translations))
    return corpus_without_duplicates(corpus) if reading.choices.drop_duplicates else corpus


def corpus_name(paths: Sequence[Path]) -> str:
    """What the user would call these files: "kab.txt", "kab.txt and en.txt", or "kab.txt and 3 more"."""
    # `resolve` would give the name of a link's target.
    first, *others = (Path(os.path.abspath(path)).name for path in paths)  # noqa: PTH100
    if not others:
        return first
    if len(others) == 1 and others != [first]:
        return f"{first} and {others[0]}"
    return f"{first} and {len(others):,} more"


@dataclass(frozen=True)
class Inputs:
    """A job's files with all of the user's choices. It is small and picklable, so that a worker does the reading."""

    files: Sequence[Path] | Corpus
    test_files: Sequence[Path] | Corpus = ()
    choices: Choices = field(default_factory=Choices)
    test_choices: Choices = field(default_factory=Choices)
    max_mb: int | None = None
    """The limit on the unpacked size of all the files together."""
    fallback_language: str | None = None
    """The language that the user is working on. It names the texts whose language is unknown or only guessed."""
    with_translations: bool = False
    """Whether a tokenizer learns from a fieldwork file's translations too."""
    domains: Mapping[str, Sequence[Path] | Corpus] = field(default_factory=dict)
    """Test files by the name of their domain, in place of `test_files`. `test_choices` holds for them too."""

    @classmethod
    def of(cls, files: CorpusLike, choices: Choices, test: TestLike = ()) -> "Inputs":
        """The test files are read in the same way, but the languages that were given name only `files`."""
        if isinstance(files, Corpus) and choices.columns:
            raise OptionError("A Corpus has no columns left to pick. Give `column` to `load_corpus`.")
        inputs = cls(_located(files), (), choices, replace(choices, languages=()))
        if not isinstance(test, Mapping):
            return replace(inputs, test_files=_located(test))
        check_domain_names(test)
        if HELD_OUT in map(str.casefold, test):
            raise OptionError(f"“{HELD_OUT}” is the domain of your own held-out text. Give the test another name.")
        return replace(inputs, domains={name: _located(given) for name, given in test.items()})

    def tested_on(self, test: "Inputs") -> "Inputs":
        return replace(self, test_files=test.files, test_choices=test.choices)

    def read(self) -> tuple[list[Text], list[Text], list[str]]:
        """The texts, the test texts, and notes on what was assumed."""
        return self._read(with_translations=True)

    def read_for_making(self) -> tuple[list[Text], list[Text], list[str]]:
        """As `read`, but a fieldwork file gives the language that it documents, unless its translations are chosen."""
        return self._read(self.with_translations)

    def read_domains(self) -> tuple[dict[str, list[Text]], list[str]]:
        """Each domain's texts, read as test files are, and notes on what was assumed."""
        domains = {}
        notes = []
        for name, files in self.domains.items():
            domains[name], own_notes = self._test_texts(self._opened(files, self.test_choices, self.with_translations))
            notes += own_notes
        return domains, notes

    def gold_sources(self) -> list[Source]:
        """The tiers and columns that give morphemes, counted as text or not. A program's guesses must be chosen."""
        if isinstance(self.files, Corpus):
            return []
        reading = read_files(self.files, replace(self.choices, languages=()), self.max_mb)
        tiers = [found for file in reading.files for found in file.found if found.source.gold]
        return [found.source for found in tiers if not (found.source.is_guess and found.left_out)]

    def _read(self, with_translations: bool) -> tuple[list[Text], list[Text], list[str]]:
        if self.max_mb is not None and self.test_files:  # The limit holds for both sets of files together.
            paths = [path for files in (self.files, self.test_files) if not isinstance(files, Corpus) for path in files]
            gather_with_notes(paths, self.max_mb)
        main = self._opened(self.files, self.choices, with_translations)
        test = self._opened(self.test_files, self.test_choices, with_translations) if self.test_files else None
        if isinstance(main, Reading):  # A column may be meant for the test files alone.
            others = [test]
            if main.missing_columns:
                others += [self._opened(files, self.test_choices, True) for files in self.domains.values()]
            test_files = [file for other in others if isinstance(other, Reading) for file in other.files]
            main.require_columns(found_elsewhere=[column for file in test_files for column in file.columns_found])

        texts, notes = _texts_and_notes(main, self.choices)
        if self.fallback_language:
            texts = _in_working_language(texts, self.fallback_language)
        if test is None:
            return texts, [], notes
        tests, test_notes = self._test_texts(test)
        return texts, tests, notes + test_notes

    def _opened(self, files: Sequence[Path] | Corpus, choices: Choices, with_translations: bool) -> Reading | Corpus:
        if not isinstance(files, Corpus):
            return read_files(files, choices, self.max_mb, with_translations=with_translations)
        return files if with_translations or choices.languages else _without_translations(files)

    def _test_texts(self, opened: Reading | Corpus) -> tuple[list[Text], list[str]]:
        tests, notes = _texts_and_notes(opened, self.test_choices)
        if len(self.choices.languages) == 1 and self.choices.languages[0]:
            tests = _renamed_where(tests, (None,), self.choices.languages[0])
        return tests, notes


def read_one_text(path: Path, choices: Choices, *, needs_columns: bool = True) -> tuple[str, list[str]]:
    """A file as one text to cut, and notes on how it was read.

    Plain text comes exactly as it is. Any other format gives the chosen columns, or else its text in its first
    language. Without `needs_columns`, a file that has none of the chosen columns is read as if none were chosen.
    """
    file = File(path, chosen_encoding=choices.encoding_for("1"))
    if not path.is_dir() and (choices.encoding or is_text(file)):
        file_format = format_of(file)
        is_table_asked_for = choices.columns or choices.header
        if (file_format is PLAIN_TEXT and not needs_columns) or (
            is_plain(file, file_format) and not is_table_asked_for
        ):
            return file.text(), []

    reading = read_files([path], choices)
    if needs_columns:
        reading.require_columns()
    elif choices.columns and reading.missing_columns == list(choices.columns):
        reading = read_files([path], replace(choices, columns=()))
    texts = reading.texts()
    notes = abridged(reading.all_notes(with_left_out=False))
    if not reading.choices.columns:
        main = next((text for text in texts if not (text.source and text.source.is_translation)), texts[0])
        others = dict.fromkeys(text.language.name for text in texts if text.language != main.language)
        note = f"{path.name} was read as {reading.files[0].format_name}, and its text in {main.language.name} is cut."
        notes.append(f"{note} It also has {', '.join(others)}: choose with --column." if others else note)
        texts = [text for text in texts if text.language == main.language]
    return "\n".join(unit for text in texts for unit in without_empty(text.units)), notes


def abridged(notes: Sequence[str]) -> list[str]:
    """The first few distinct notes, since each of a thousand files may have one."""
    distinct = list(dict.fromkeys(notes))
    if len(distinct) <= _MOST_NOTES:
        return distinct
    return [*distinct[:_MOST_NOTES], f"There are {len(distinct) - _MOST_NOTES:,} more notes on other files."]


def _located(files: CorpusLike) -> list[Path] | Corpus:
    return files if isinstance(files, Corpus) else locate_each(files)


def _texts_and_notes(opened: Reading | Corpus, choices: Choices) -> tuple[list[Text], list[str]]:
    if isinstance(opened, Corpus):
        texts = _texts_of_corpus(opened, choices.languages)
        notes = list(opened.notes)
    else:
        texts = opened.texts()
        notes = abridged(opened.all_notes())
    if choices.drop_duplicates:
        texts, note = texts_without_duplicates(texts)
        notes.append(note)
    return texts, notes


def _without_translations(corpus: Corpus) -> Corpus:
    kept = tuple(language for language in corpus.languages if language.code not in corpus.translations)
    if not kept or not corpus.translations:
        return corpus
    note = f"{ONLY_THE_LANGUAGE}: {', '.join(corpus.translations)}. To learn from both, name each in `languages`."
    return replace(corpus, languages=kept, notes=(*corpus.notes, note))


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
    """Name the texts whose evidence is among `overruled`. A file gets at most one text in that language, since its
    others are translations.
    """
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
