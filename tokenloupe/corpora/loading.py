"""A file as one text to cut: plain text exactly as it is, and of any other format the text that it holds."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath

from ..errors import CorpusError, HubError, OptionError
from ..hub.address import parse_address
from ..hub.repository import Access, HubRepository
from ..output.blocks import counted
from ..text.languages import Language, find_language
from ..text.scripts import script_of
from .alignment import lined_up, with_parts_joined, without_empty
from .corpus import Corpus, Units, bundled_corpus
from .files import UTF_8, File, Source
from .formats import spreadsheets
from .formats.recognition import PLAIN_TEXT, REFUSED, Format, format_of, is_text, name_without_format
from .gathering import gather
from .reading import (
    NOT_CHOSEN,
    Choices,
    Evidence,
    Found,
    Names,
    Reading,
    Text,
    chosen_naming,
    listed,
    parse_header,
    read_files,
    reading_notes,
    sample_of_units,
)

# MERGED Drop the units that a text repeats word for word, keeping the first of each.


def corpus_without_duplicates(corpus: Corpus) -> Corpus:
    """Among aligned texts a repeat leaves a gap, so that the units after it still face their translations."""
    repeats = {code: _repeats(units, set()) for code, units in corpus.readers.items()}
    groups: dict[int, list[str]] = {}
    for number, code in enumerate(corpus.readers):
        alone_or_with_all = 0 if corpus.aligned else number
        groups.setdefault(corpus.placements[code].group if corpus.placements else alone_or_with_all, []).append(code)
    readers: dict[str, Units] = {}
    for codes in groups.values():
        in_every_language = set.intersection(*(repeats[code] for code in codes))
        for code in codes:
            readers[code] = partial(_without, corpus.readers[code], in_every_language, repeats[code])
    note = _note(sum(map(len, repeats.values())))
    return replace(corpus, readers=readers, notes=(*corpus.notes, note))


def texts_without_duplicates(texts: list[Text]) -> tuple[list[Text], str]:
    """Texts in one language count as one. Also gives a note."""
    seen_by_language: dict[str, set[bytes]] = {}
    kept = []
    dropped = 0
    for text in texts:
        seen = seen_by_language.setdefault(text.language.code, set())
        repeats = _repeats(text.units, seen)
        dropped += len(repeats)
        kept.append(replace(text, units=partial(_without, text.units, repeats, set())))
    return kept, _note(dropped)


def _repeats(units: Units, seen: set[bytes]) -> set[int]:
    """The positions of the units that came before. `seen` has their digests, and gains the others'."""
    positions = set()
    for position, unit in enumerate(units()):
        stripped = unit.strip()
        if not stripped:
            continue
        digest = hashlib.blake2b(stripped.encode(errors="replace"), digest_size=12).digest()
        if digest in seen:
            positions.add(position)
        seen.add(digest)
    return positions


def _without(units: Units, dropped: Set[int], emptied: Set[int]) -> Iterator[str]:
    for position, unit in enumerate(units()):
        if position in dropped:
            continue
        if position in emptied:
            yield ""
        else:
            yield unit


def _note(dropped: int) -> str:
    return f"Dropped {counted(dropped, 'duplicate line')}."


# MERGED From what a user names as a corpus to a path on this machine.


PathLike = str | os.PathLike[str]

_DATA_SET_NAME = re.compile(r"(?:datasets/)?\w[\w.-]*/\w[\w.-]*")


@dataclass(frozen=True)
class DataSetPart:
    """Which documents to read of a Hub data set that is given by its name."""

    config: str | None = None
    split: str | None = None
    max_documents: int | None = None

    @property
    def is_given(self) -> bool:
        return self != DataSetPart()


def locate_all(sources: Sequence[PathLike], part: DataSetPart) -> list[Path]:
    if part.is_given and not any(map(_is_on_the_hub, sources)):
        raise OptionError("A config, a split or a number of documents needs a Hub data set, named as owner/name.")
    return [locate(source, part) for source in sources]


def locate(source: PathLike, part: DataSetPart | None = None) -> Path:
    """A local path, or the local copy of a Hub data set or of one of its files."""
    name = os.fspath(source)
    if not _is_on_the_hub(source):
        return Path(name).expanduser()
    try:
        return fetch_from_hub(name, Access(), part or DataSetPart())
    except HubError as error:
        if _DATA_SET_NAME.fullmatch(name):
            raise HubError(f"There is no file or folder {name}, so it was sought on the Hub. {error}") from None
        raise


def fetch_from_hub(spec: str, access: Access, part: DataSetPart) -> Path:
    """`spec` is `owner/name`, `owner/name:path`, or the URL of either."""
    address = parse_address(spec.strip().removeprefix("datasets/"))
    if not address.path or part.is_given:
        from .hub_data_sets import fetch_data_set

        return fetch_data_set(spec, access, config=part.config, split=part.split, documents=part.max_documents)
    path = HubRepository(replace(address, dataset=True), access).fetch(address.path)
    if path is None:
        raise CorpusError(f"The data set {address.repo} has no file {address.path}.")
    return path


def _is_on_the_hub(source: PathLike) -> bool:
    """A mistyped path, such as `data/kab.txt`, is not sent there."""
    if not isinstance(source, str) or os.path.exists(source):  # noqa: PTH110 - `Path.exists` raises on a long name.
        return False
    repository, colon, _ = source.partition(":")
    if source.startswith(("https://", "http://")) or (colon and "/" in repository):
        return True
    if not _DATA_SET_NAME.fullmatch(source):
        return False
    path = Path(source)
    has_a_formats_suffix = name_without_format(File(path)) != path.name
    return not has_a_formats_suffix and not path.parent.is_dir()


# MERGED From files, a Hub data set or texts in memory to a Corpus, aligned where the texts allow it.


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


# MERGED The files of a job with all of the user's choices, as a small picklable value, so that a worker does the
# MERGED reading.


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


# MERGED A file as one text to cut: plain text exactly as it is, and of any other format the text that it holds.


def read_one_text(path: Path, choices: Choices, *, needs_columns: bool = True) -> tuple[str, list[str]]:
    """The text, and notes on how it was read. Of several languages it takes the first, unless columns are chosen."""
    file = File(path, chosen_encoding=choices.encoding_for("1"))
    if not path.is_dir() and (choices.encoding or is_text(file)):
        file_format = format_of(file)
        has_no_columns = file_format is PLAIN_TEXT and not needs_columns
        if has_no_columns or (_is_plain(file, file_format) and not choices.columns and not choices.header):
            return file.text(), []

    reading = read_files([path], choices)
    if not needs_columns and reading.missing_columns == list(choices.columns):
        reading = read_files([path], replace(choices, columns=()))
    if needs_columns:
        reading.require_columns()
    texts = reading.texts()
    notes = abridged(reading_notes(reading, with_left_out=False))
    if not reading.choices.columns:
        main = next((text for text in texts if not (text.source and text.source.is_translation)), texts[0])
        chosen = [text for text in texts if text.language == main.language]
        others = dict.fromkeys(text.language.name for text in texts if text.language != main.language)
        note = f"{path.name} was read as {reading.files[0].format_name}, and its text in {main.language.name} is cut."
        notes.append(f"{note} It also has {', '.join(others)}: choose with --column." if others else note)
        texts = chosen
    return "\n".join(unit for text in texts for unit in without_empty(text.units)), notes


def _is_plain(file: File, file_format: Format) -> bool:
    """Markup that gives no corpus, such as LaTeX, is still worth cutting, and so is a text file that has tabs."""
    only_looks_like_a_table = (
        file_format.read is spreadsheets.read_delimited and file.suffix not in file_format.suffixes
    )
    return (
        file_format is PLAIN_TEXT or only_looks_like_a_table or (file_format in REFUSED and not file_format.is_binary)
    )
