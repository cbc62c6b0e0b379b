"""Find a tokenizer's files in a folder, which may be on disk, in a zip or on the Hub.

A tokenizer is one main file and its companions: the config files, and the merges of a vocabulary. `find_files` picks
them out by name, and fetches no others. `formats/` then recognises the main file by its content, and reads it.
"""

import hashlib
import posixpath
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence, Set
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Protocol

from ..errors import SeveralTokenizersError, TokenizerError
from ..hub.repository import HubRepository, ReadRange
from ..limits import check_size
from .engine import Definition
from .formats.files import COMPANIONS, read_config
from .formats.gguf import is_gguf, read_metadata, read_metadata_file
from .formats.hugging_face import MERGES, MERGES_NAMES, VOCAB, VOCAB_NAMES, has_tokens_only_in_config
from .formats.recognition import has_tokenizer_name, read_definition
from .formats.sentencepiece import has_model_name
from .training_record import SKETCH_KEY, TrainingRecord, record_in_config

_NOT_A_TOKENIZER = re.compile(
    r"mmproj"  # The image encoder that goes with a GGUF.
    r"|-(?!00001)\d{5}-of-\d{5}\.gguf$"  # Of a GGUF in several files, only the first has the tokenizer.
    r"|(config|stats|map|index|tokens|modules)\.json$"
)
_MOST_CHOICES_LISTED = 12
# The SentencePiece models whose ids a vocab.json gives: in OPUS-MT, and in M2M100.
_MODELS_OF_A_VOCAB = ("source.spm", "sentencepiece.bpe.model")


class Folder(Protocol):
    def fetch(self, name: str) -> Path | None:
        """A local path to the file, or None if the folder has no such file."""

    def names(self) -> list[str]:
        """The names of all its files. On the Hub this takes a request of its own."""


@dataclass(frozen=True)
class TokenizerFiles:
    """A tokenizer's main file, and the files beside it that belong to it, by their usual names."""

    name: str
    """The main file's path inside its folder."""
    main: Path
    companions: Mapping[str, Path]
    choice: str | None

    def read(self) -> Definition:
        try:
            definition = read_definition(self.main, self.companions, self.choice)
        except OSError as error:
            raise TokenizerError(f"{self.name} cannot be read: {error.strerror}.") from None
        # What is not in the definition cannot be written again, by converting or by adapting.
        config = {key: value for key, value in definition.config.items() if key != SKETCH_KEY}
        return replace(definition, config=config)

    def record(self) -> TrainingRecord:
        return record_in_config(read_config(self.companions))

    def fingerprint(self) -> str:
        """A hash of all that decides the ids. For a tokenizer.json that does so alone, it is that file's SHA-256."""
        content = read_metadata_file(self.main).data if is_gguf(self.main) else self.main.read_bytes()
        digest = hashlib.sha256(content)
        if not self._is_self_contained(content):
            companions = [path.read_bytes() for path in self.companions.values()]
            digest.update(repr((self.main.name, self.choice, companions)).encode())
        return digest.hexdigest()

    def _is_self_contained(self, content: bytes) -> bool:
        if self.main.suffix != ".json" or MERGES in self.companions or self.choice:
            return False
        return not has_tokens_only_in_config(content.decode(errors="replace"), read_config(self.companions))


def find_files(folder: Folder, path: str | None, where: str, choice: str | None = None) -> TokenizerFiles:
    """Find the tokenizer at `path`: a file, a subfolder, a GGUF's quantisation such as `Q4_K_M`, or None for the top.

    In a folder, tokenizer.json wins; without it there must be one tokenizer. `where` names the folder in errors.
    """
    for name in _likely_names(path):
        main = folder.fetch(name)
        if main:
            return _with_companions(folder, name, main, choice)

    names = folder.names()
    if path:
        names = [name for name in names if name.startswith(f"{path}/") or _has_quantisation(name, path)]
        if not names:
            raise TokenizerError(f"{where} has no file {path}.")
    candidates = _candidates(names)
    if len(candidates) > 1:
        listed = ", ".join(candidates[:_MOST_CHOICES_LISTED])
        if len(candidates) > _MOST_CHOICES_LISTED:
            listed += " and more"
        message = f"{where} holds several tokenizers. Name one of its files: {listed}."
        raise SeveralTokenizersError(message, tuple(candidates))
    if candidates:
        main = folder.fetch(candidates[0])
        if main:
            return _with_companions(folder, candidates[0], main, choice)
    raise TokenizerError(f"{where} holds no tokenizer file.")


@dataclass(frozen=True)
class LocalFolder:
    root: Path
    max_mb: int | None = None

    def fetch(self, name: str) -> Path | None:
        path = self.root / name
        if not path.is_file():
            return None
        if not is_gguf(path):
            check_size(name, path.stat().st_size, self.max_mb)
        elif self.max_mb is not None:
            read_metadata_file(path, self.max_mb)  # The limit is on the metadata, not on the weights after it.
        return path

    def names(self) -> list[str]:
        return sorted(path.name for path in self.root.iterdir() if path.is_file())


@dataclass(frozen=True)
class HubFolder:
    """A repository as a folder of tokenizer files. Of a GGUF it fetches the metadata, and never the weights."""

    repository: HubRepository

    def fetch(self, name: str) -> Path | None:
        if not name.lower().endswith(".gguf"):
            return self.repository.fetch(name)

        def read_gguf_metadata(read_range: ReadRange, size: int) -> bytes:
            return read_metadata(read_range, size, PurePosixPath(name).name, self.repository.access.max_mb).data

        return self.repository.fetch(name, read_start=read_gguf_metadata)

    def names(self) -> list[str]:
        return self.repository.names()


class ZipFolder:
    """A zip as a folder. It unpacks only the files asked for, and passes over a folder that wraps them all."""

    def __init__(self, archive: zipfile.ZipFile, scratch: Path, max_mb: int | None) -> None:
        self._archive = archive
        self._scratch = scratch
        self._max_mb = max_mb
        self._unpacked: dict[str, Path] = {}
        self._unpacked_bytes = 0
        entries = [entry for entry in archive.infolist() if not entry.is_dir() and not _is_hidden(entry.filename)]
        folders = [posixpath.dirname(entry.filename).lstrip("/") for entry in entries]
        wrapper = posixpath.commonpath(folders) if folders else ""
        self._entries = {entry.filename.removeprefix(f"{wrapper}/"): entry for entry in entries}

    def names(self) -> list[str]:
        return sorted(self._entries)

    def fetch(self, name: str) -> Path | None:
        if name in self._entries and name not in self._unpacked:
            entry = self._entries[name]
            self._unpacked_bytes += entry.file_size  # zipfile gives no more than an entry states.
            check_size(name, self._unpacked_bytes, self._max_mb)
            path = Path(tempfile.mkdtemp(dir=self._scratch)) / Path(name).name
            with self._archive.open(entry) as packed, path.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
            self._unpacked[name] = path
        return self._unpacked.get(name)


@contextmanager
def open_zip(path: Path, max_mb: int | None) -> Iterator[ZipFolder]:
    try:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            yield ZipFolder(archive, Path(scratch), max_mb)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise TokenizerError(f"{path.name} is a damaged zip. Download or copy it again.") from None
    except RuntimeError:  # What zipfile raises for a password, and for a compression that it lacks.
        raise TokenizerError(f"{path.name} has a password or an unusual compression. Unzip it first.") from None
    except OSError as error:
        raise TokenizerError(f"{path.name} cannot be read: {error.strerror}.") from None


@dataclass(frozen=True)
class ZippedFiles:
    """A tokenizer in a zip. It is unpacked each time that it is read, so that a handle leaves nothing behind."""

    path: Path
    choice: str | None
    max_mb: int | None

    @contextmanager
    def files(self) -> Iterator[TokenizerFiles]:
        with open_zip(self.path, self.max_mb) as folder:
            yield find_files(folder, None, self.path.name, self.choice)

    def read(self) -> Definition:
        with self.files() as files:
            return files.read()


def _likely_names(path: str | None) -> list[str]:
    """The names to try before the folder is listed."""
    if not path:
        return ["tokenizer.json"]
    # Merges are read through their vocabulary.
    return [*_with_ending_changed(path, MERGES_NAMES, VOCAB_NAMES), path, f"{path}/tokenizer.json"]


def _with_ending_changed(name: str, endings: Sequence[str], other_endings: Sequence[str]) -> list[str]:
    """The names that the other half of `name` may have, the likeliest first. Empty if `name` has another ending."""
    for ending, partner in zip(endings, other_endings, strict=True):
        if name.endswith(ending):
            stem = name.removesuffix(ending)
            return [stem + other for other in dict.fromkeys([partner, *other_endings])]
    return []


def _has_quantisation(name: str, quantisation: str) -> bool:
    ending = rf"(^|[-._/]){re.escape(quantisation)}(-\d+-of-\d+)?\.gguf$"
    return re.search(ending, name, re.IGNORECASE) is not None


def _candidates(names: list[str]) -> list[str]:
    """The files that are named as some format's are, or else any JSON."""
    usable = [name for name in names if not _NOT_A_TOKENIZER.search(name)]
    well_named = [name for name in usable if has_tokenizer_name(name)]
    if not well_named:
        return [name for name in usable if name.endswith(".json")]
    if any(map(has_model_name, well_named)):
        present = set(names)
        return [name for name in well_named if not _serves_a_model(name, present)]
    return well_named


def _serves_a_model(name: str, present: Set[str]) -> bool:
    """Beside a SentencePiece model, a vocabulary without merges gives its ids, and target.spm cuts its output."""
    if name.endswith(VOCAB):
        return present.isdisjoint(_with_ending_changed(name, VOCAB_NAMES, MERGES_NAMES))
    return posixpath.basename(name) == "target.spm" and _beside(name, "source.spm") in present


def _with_companions(folder: Folder, name: str, main: Path, choice: str | None) -> TokenizerFiles:
    if is_gguf(main):  # A GGUF holds its own configuration.
        return TokenizerFiles(name, main, {}, choice)
    companions = _other_half(folder, name)
    if name.endswith(VOCAB) and not companions:
        for model_name in _MODELS_OF_A_VOCAB:
            model = folder.fetch(_beside(name, model_name))
            if model:
                return _with_companions(folder, _beside(name, model_name), model, choice)
    for companion in COMPANIONS:
        found = folder.fetch(_beside(name, companion))
        if found:
            companions[companion] = found
    return TokenizerFiles(name, main, companions, choice)


def _other_half(folder: Folder, name: str) -> dict[str, Path]:
    """A vocabulary's merges, or the vocabulary that gives a SentencePiece model's ids, under its usual name."""
    usual_name = MERGES
    names = _with_ending_changed(name, VOCAB_NAMES, MERGES_NAMES)
    if has_model_name(name) and not folder.fetch(_beside(name, MERGES)):
        usual_name = VOCAB
        names = [_beside(name, VOCAB)]
        if posixpath.basename(name) == "target.spm":
            names.insert(0, _beside(name, "target_vocab.json"))
    for other_name in names:
        found = folder.fetch(other_name)
        if found:
            return {usual_name: found}
    return {}


def _beside(name: str, other_name: str) -> str:
    return posixpath.join(posixpath.dirname(name), other_name)


def _is_hidden(name: str) -> bool:
    """Whether an entry is of the kind that macOS adds to a folder when it compresses it."""
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts)
