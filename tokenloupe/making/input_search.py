"""From a record of inputs back to a request: each input is sought by hash in the user's folder, or else on the Hub.

What is found is laid out in a scratch folder under the name that it had, since a name can tell a format or a language,
and the pipeline reads it there as it did the first time.

The record may be a stranger's. It holds no path: it can only point at files in the user's folder, or at the Hub, whose
files must have the hashes that it states. Links that lead out of the folder are not followed.
"""

import hashlib
import io
import json
import os
import shutil
import tempfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath
from typing import IO

from ..corpora.corpus import Corpus, Units, bundled_corpus
from ..corpora.gathering import DataSetPart, fetch_from_hub
from ..corpora.loading import Inputs, corpus_from_files
from ..corpora.reading import Choices
from ..errors import TokenloupeError
from ..hub.address import parse_address
from ..hub.repository import Access
from ..limits import MB
from ..linguistics.corrections import read_corrections
from ..linguistics.gold import Gold, gold_of_corpus, read_gold
from ..output.blocks import counted
from ..text.languages import recognise_folder
from ..tokenizer.export import digest_of
from ..tokenizer.handle import Origin, Tokenizer, from_definition
from ..tokenizer.loading import bytes_definition, from_hub, from_path
from ..tokenizer.training_record import own_records
from .provenance import (
    MOST_GUESSABLE_BYTES,
    CorpusRecord,
    FileRecord,
    FolderRecord,
    GoldRecord,
    InputsRecord,
    TextRecord,
    TokenizerRecord,
    as_saved,
    digest_of_words,
)
from .request import BaselineLoader, GoldFiles, Request

_SEARCHED_ARCHIVES = (".zip", ".tokenloupe")
_MOST_TYPED_BYTES = 5 * MB
_ARCHIVE_ERRORS = (OSError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError)

_GoldReader = Callable[..., Gold]


@dataclass(frozen=True)
class Sought:
    """One input, and where it was found."""

    role: str
    name: str
    sha256: str | None
    found: str | None


def link_or_copy(source: str | Path, target: str | Path) -> None:
    """A corpus or a model is not copied where the disk can give it a second name."""
    try:
        os.link(source, target)
    except FileExistsError:  # Copying would write through it, into the file that it is a second name of.
        return
    except OSError:
        shutil.copyfile(source, target)


@dataclass(eq=False)
class _Candidate:
    """A file in the user's folder, or in a zip there."""

    place: PurePosixPath
    size: int
    open: Callable[[], IO[bytes]]
    path: Path | None = None

    @cached_property
    def sha256(self) -> str | None:
        digest = hashlib.sha256()
        try:
            with self.open() as stream:
                while block := stream.read(MB):
                    digest.update(block)
        except _ARCHIVE_ERRORS:
            return None
        return digest.hexdigest()

    def put_at(self, target: Path) -> None:
        if target.exists():  # It may be a second name of the user's own file, which must never be written to.
            return
        if self.path:
            link_or_copy(self.path, target)
            return
        with self.open() as packed, target.open("wb") as unpacked:
            shutil.copyfileobj(packed, unpacked)


def _candidates(source: Path, scratch: Path) -> Iterator[_Candidate]:
    root = source.resolve()
    archives = []
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = sorted(name for name in subfolders if Path(folder, name) != scratch)
        for name in sorted(names):
            place = PurePosixPath(Path(folder, name).relative_to(root).as_posix())
            with suppress(OSError, RuntimeError):  # It has gone, or is a link to itself.
                path = Path(folder, name).resolve()
                if path.is_relative_to(root) and path.is_file():
                    yield _Candidate(place, path.stat().st_size, partial(io.FileIO, path), path)
                    if place.suffix.lower() in _SEARCHED_ARCHIVES:
                        archives.append((place, path))
    for place, path in archives:
        with suppress(*_ARCHIVE_ERRORS), zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                if not entry.is_dir():
                    yield _Candidate(place / entry.filename.lstrip("/"), entry.file_size, partial(_member, path, entry))


def _member(path: Path, entry: zipfile.ZipInfo) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:  # The file stays open for as long as the member does.
        return archive.open(entry)


class InputSearch:
    """Turns a record back into a request. It goes on after a miss, so that all that is missing is named at once."""

    def __init__(self, source: Path, scratch: Path) -> None:
        self.sought: list[Sought] = []
        self.notes: list[str] = []
        self._scratch = scratch
        self._all = list(_candidates(source, scratch))
        self._by_size: dict[int, list[_Candidate]] = defaultdict(list)
        self._by_name: dict[str, list[_Candidate]] = defaultdict(list)
        for candidate in self._all:
            self._by_size[candidate.size].append(candidate)
            self._by_name[candidate.place.name].append(candidate)
        self._taken: set[_Candidate] = set()

    def request(self, record: InputsRecord, usual_baselines: BaselineLoader | None) -> Request:
        """It can be run only if nothing is missing."""
        files = self._corpus("corpus", record.corpus)
        test = self._corpus("test", record.test) if record.test else ()
        domains = {name: self._corpus("test", domain) for name, domain in record.domains.items()}
        guide = self._corpus("guide", record.guide) if record.guide else None
        inputs = Inputs(
            files,
            test,
            _choices(record.corpus),
            _choices(next(iter(record.domains.values()), record.test)),
            fallback_language=record.fallback_language,
            with_translations=record.with_translations,
            domains=domains,
        )
        gold, gold_files = self._gold("gold", record.gold, read_gold, inputs)
        corrections, corrections_files = self._gold("corrections", record.corrections, read_corrections, inputs)
        base = self._tokenizer("base", record.base, with_model=record.with_model)
        donor = self._tokenizer("donor", record.donor)
        gguf = self._file("base's GGUF", record.gguf, self._new_folder(), None) if record.gguf else None
        baselines = () if self.has_missed else record.baselines
        return Request(
            inputs=inputs,
            recipe=record.recipe,
            out=self._new_folder() / "made",
            name=record.name,
            base=base,
            add=record.add,
            keep=record.keep,
            method=record.method,
            donor=donor,
            words=record.words,
            special_tokens=record.special_tokens,
            with_model=record.with_model,
            gguf=gguf,
            baselines=list(filter(None, map(self._baseline, baselines))),
            load_baselines=usual_baselines if record.usual_baselines else None,
            parallel=guide if isinstance(guide, Corpus) else None,
            gold=gold,
            gold_files=gold_files,
            corrections=corrections,
            corrections_files=corrections_files,
        )

    @property
    def has_missed(self) -> bool:
        return any(sought.found is None for sought in self.sought)

    def _new_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def _corpus(self, role: str, record: CorpusRecord) -> Sequence[Path] | Corpus:
        paths = self._laid_out(role, record.files)
        if record.languages is None:
            return paths
        if memory := record.in_memory:
            languages = tuple(text.language for text in memory.texts)
            readers: dict[str, Units] = {
                text.language.code: partial(iter, self._units(role, text)) for text in memory.texts
            }
            placements = {text.language.code: text.placement for text in memory.texts if text.placement}
            corpus = Corpus(memory.name, languages, readers, memory.aligned)
            return replace(corpus, placements=placements, translations=memory.translations)
        if self.has_missed:
            return paths
        corpus = corpus_from_files(paths, record.options) if paths else bundled_corpus()
        by_code = {language.code: language for language in corpus.languages}
        return replace(corpus, languages=tuple(by_code[code] for code in record.languages if code in by_code))

    def _laid_out(self, role: str, records: Sequence[FileRecord | FolderRecord]) -> list[Path]:
        paths = []
        for record in records:
            if isinstance(record, FolderRecord):
                paths.append(self._new_folder() / (record.language or "folder"))
                self._fill(role, paths[-1], record, None)
            else:
                paths.append(self._file(role, record, self._new_folder() / (record.language or ""), None))
        return paths

    def _fill(self, role: str, folder: Path, record: FolderRecord, language: str | None) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        language = record.language or language
        name = ""
        for number, entry in enumerate(record.files):
            if isinstance(entry, FileRecord):
                name = entry.name
                if (path := self._file(role, entry, folder, language)).parent != folder:
                    link_or_copy(path.resolve(), folder / name)
                continue
            following = (later.name for later in record.files[number:] if isinstance(later, FileRecord))
            name = _name_between(name, next(following, None), number)
            self._fill(role, folder / name / (entry.language or ""), entry, language)

    def _file(self, role: str, record: FileRecord, folder: Path, language: str | None) -> Path:
        """Puts the file into `folder`, unless it comes from the Hub, whose copy has the right name already."""
        folder.mkdir(exist_ok=True)
        for companion in record.beside:
            self._file(role, companion, folder, language)
        path = folder / record.name
        found = None
        if candidate := self._find(record, language):
            candidate.put_at(path)
            found = str(candidate.place)
        elif record.hub and (record.sha256 or record.bytes <= MOST_GUESSABLE_BYTES):
            try:
                fetched = fetch_from_hub(record.hub, Access(), record.hub_part or DataSetPart())
                if record.sha256 in (None, digest_of(fetched)) and fetched.stat().st_size == record.bytes:
                    path, found = fetched, record.hub
                else:
                    self.notes.append(f"{record.hub} on the Hub no longer gives the same {record.name}.")
            except TokenloupeError as error:
                self.notes.append(f"{record.name} was sought on the Hub too. {error}")
        if found is None and self._by_name[record.name]:
            self.notes.append(f"There is a {record.name}, but its content is not what was recorded.")
        if found and record.sha256 is None:
            self.notes.append(
                "An input of a few lines has no hash, which would give it away, and is found by its size."
            )
        self.sought.append(Sought(role, record.name, record.sha256, found))
        return path

    def _find(self, record: FileRecord, language: str | None = None) -> _Candidate | None:
        of_its_size = self._by_size[record.bytes]
        of_its_name = [candidate for candidate in self._by_name[record.name] if candidate.size == record.bytes]
        if record.sha256:
            return next(
                (one for group in (of_its_name, of_its_size) for one in group if one.sha256 == record.sha256), None
            )
        was_edited = self._by_name[record.name] and not of_its_name
        if was_edited or record.bytes > MOST_GUESSABLE_BYTES:
            return None
        if not of_its_name:
            return _only_one([one for one in of_its_size if one not in self._taken])
        # Files of one name and size are told apart by their folders' languages, and then by their order.
        wanted = recognise_folder(language) if language else None
        found = min(
            of_its_name,
            key=lambda one: (wanted not in map(recognise_folder, one.place.parent.parts), one in self._taken),
        )
        self._taken.add(found)
        return found

    def _units(self, role: str, record: TextRecord) -> list[str]:
        """A text that was in memory is found in a file of UTF-8, whatever its line ends."""
        matches = {}
        for candidate in self._all:
            # Only the line ends and a byte order mark can make the file longer than its text.
            fits = record.bytes <= candidate.size <= record.bytes + 2 * record.lines + 8
            if candidate.place.suffix == ".json" if record.is_json else fits:
                units = _units_in(candidate, is_json=record.is_json)
                saved = as_saved(units, is_json=record.is_json)
                if len(saved) == record.bytes and record.sha256 in (None, hashlib.sha256(saved).hexdigest()):
                    matches[candidate] = units
        found = next(iter(matches), None) if record.sha256 else _only_one(list(matches))
        name = f"the text in {record.language.name}"
        self.sought.append(Sought(role, name, record.sha256, str(found.place) if found else None))
        if found is None:
            form = "a JSON list of its units, in a .json file" if record.is_json else "UTF-8, with one unit a line"
            self.notes.append(f"The text in {record.language.name} was given in memory. Save it as {form}.")
            return []
        return (matches[found] + [""] * record.lines)[: record.lines]

    def _gold(
        self, role: str, record: GoldRecord | None, read: _GoldReader, corpus: Inputs
    ) -> tuple[Gold | None, GoldFiles | None]:
        if record is None:
            return None, None
        if record.words_in_memory is not None:
            return self._typed_words(role, record, read), None
        files = GoldFiles(self._laid_out(role, record.files), record.hyphen, record.options)
        if self.has_missed:
            return None, None
        if not files.paths:
            return gold_of_corpus(corpus, hyphen=files.hyphen), files
        return read(files.paths, hyphen=files.hyphen, choices=files.choices), files

    def _typed_words(self, role: str, record: GoldRecord, read: _GoldReader) -> Gold | None:
        """Words that were typed are found in any file that gives the same words and cuts."""
        name = counted(record.words_in_memory or 0, "typed word")
        most_bytes = _MOST_TYPED_BYTES if record.sha256 else MOST_GUESSABLE_BYTES
        matches: dict[Gold, _Candidate] = {}
        for candidate in sorted(self._all, key=lambda candidate: candidate.size):
            if candidate.size > most_bytes or (matches and record.sha256):
                break
            for gold in self._read_both_ways(candidate, read):
                if len(gold.words) == record.words_in_memory and digest_of_words(gold) == record.sha256:
                    matches.setdefault(gold, candidate)
                    break
        if len({gold.words for gold in matches}) != 1:
            self.sought.append(Sought(role, name, record.sha256, None))
            self.notes.append(f"The {role} came from no file. Save the same words in one, and no others beside it.")
            return None
        gold, candidate = next(iter(matches.items()))
        self.sought.append(Sought(role, name, record.sha256, str(candidate.place)))
        return gold

    def _read_both_ways(self, candidate: _Candidate, read: _GoldReader) -> list[Gold]:
        """With hyphens as spelling, and as boundaries."""
        golds = []
        with tempfile.TemporaryDirectory(dir=self._scratch) as folder:
            path = Path(folder, f"words{''.join(candidate.place.suffixes[-2:])}")
            for hyphen in (False, True):
                with suppress(TokenloupeError, *_ARCHIVE_ERRORS):
                    candidate.put_at(path)
                    golds.append(read([path], hyphen=hyphen))
        return golds

    def _baseline(self, record: TokenizerRecord) -> Tokenizer | None:
        """A baseline is only measured beside the tokenizer, so the run goes on without it."""
        tokenizer, _ = self._load(record, with_model=False)
        if tokenizer is None:
            self.notes.append(f"Measuring without the baseline {record.label}, which was not found.")
        return tokenizer

    def _tokenizer(self, role: str, record: TokenizerRecord | None, *, with_model: bool = False) -> Tokenizer | None:
        if record is None:
            return None
        tokenizer, found = self._load(record, with_model=with_model)
        if tokenizer:
            self.sought.append(Sought(role, record.label, record.fingerprint, found))
            return tokenizer
        lacking = [file for file in (*record.files, *record.carried.values()) if not self._find(file)]
        self.sought += [Sought(role, f"{file.name} of {record.label}", file.sha256, None) for file in lacking]
        if not lacking:
            self.sought.append(Sought(role, record.label, record.fingerprint, None))
        return None

    def _load(self, record: TokenizerRecord, *, with_model: bool) -> tuple[Tokenizer | None, str | None]:
        """From the user's folder if all of its files are there, and else from the Hub."""
        wanted = {file.name: file for file in record.files} | record.carried
        candidates = list(filter(None, map(self._find, wanted.values())))
        if not record.files:
            tokenizer, found = from_definition(record.name, bytes_definition(), "built in"), "built in"
        elif len(candidates) == len(wanted) and not (with_model and record.hub):
            folder = self._new_folder()
            for name, candidate in zip(wanted, candidates, strict=True):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                candidate.put_at(folder / name)
            main = record.files[0].name
            tokenizer = from_path(folder / main, record.name, choice=record.choice, shown_as=main)
            found = str(candidates[0].place)
            if record.hub:
                address = parse_address(record.hub)
                origin = Origin(f"{address.repo}:{address.path}", address.revision, address.url)
                tokenizer = replace(tokenizer, origin=origin)
        elif record.hub:
            found = record.hub
            try:
                tokenizer = from_hub(f"{found}#{record.choice}" if record.choice else found, Access())
            except TokenloupeError as error:
                self.notes.append(f"{record.label} was sought on the Hub too. {error}")
                return None, None
            if tokenizer.fingerprint != record.fingerprint:
                return None, None
        else:
            return None, None
        origin = replace(tokenizer.origin, note=record.note)
        return replace(tokenizer, name=record.name, label=record.label, origin=origin, records=own_records()), found


def _choices(record: CorpusRecord | None) -> Choices:
    return (record.later_options or record.options) if record else Choices()


def _only_one(candidates: Sequence[_Candidate]) -> _Candidate | None:
    """Without a hash there is no choosing, unless all are copies of one file."""
    return candidates[0] if len({candidate.sha256 for candidate in candidates}) == 1 else None


def _units_in(candidate: _Candidate, *, is_json: bool) -> list[str]:
    with suppress(ValueError, *_ARCHIVE_ERRORS), candidate.open() as stream:
        text = stream.read().decode("utf-8-sig")
        units = json.loads(text) if is_json else text.replace("\r\n", "\n").split("\n")
        if isinstance(units, list) and all(isinstance(unit, str) for unit in units):
            return units
    return []


def _name_between(before: str, after: str | None, number: int) -> str:
    """A subfolder's name that keeps its place in the order of reading, and names no language."""
    for length in range(len(before) + 1):
        name = f"{before[:length]}~{number:06}"
        if before < name and (after is None or name < after) and not recognise_folder(name):
            return name
    return f"{before} {number:06}"
