"""A tokenizer on this machine: a file, a folder or a zip, and the name under which it is shown."""

import json
import os
import posixpath
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from ...errors import TokenizerError
from ...limits import check_size
from ..definition import Definition
from ..handle import Origin, Tokenizer
from ..zipping import ZIP_NAME
from .folders import Folder, LocalFolder, TokenizerFiles, find_files

_ZIP_START = b"PK\x03\x04"
_MOST_STATS_MB = 50


def from_path(
    path: Path, name: str, *, choice: str | None = None, shown_as: str | None = None, max_mb: int | None = None
) -> Tokenizer:
    shown = shown_as or str(path)
    if not path.exists():
        raise TokenizerError(f"There is no file or folder {shown}.")
    path = path.absolute()
    if is_zip(path):
        zipped = _Zipped(path, choice, max_mb)
        with zipped.files() as files:
            origin = Origin(f"{path.name}:{files.name}")
            return Tokenizer(name, name, origin, files.fingerprint(), zipped.read, record_in_files=files.record())
    if path.is_dir():
        files = find_files(LocalFolder(path, max_mb), None, shown, choice)
    else:
        files = find_files(LocalFolder(path.parent, max_mb), path.name, shown, choice)
    return Tokenizer(name, name, Origin(files.name), files.fingerprint(), files.read, record_in_files=files.record())


def local_name(path: Path) -> str:
    """Its own name, never that of a folder above it: names go into cards and reports, and paths hold user names.

    Where its own says nothing, as in `out/8000` or `tokenizer.zip`, the name under which it was made is better.
    """
    path = Path(os.path.abspath(path))  # noqa: PTH100 (Path.resolve would follow a link to a nameless blob)
    if path == Path(os.path.expanduser("~")) or not path.name:  # noqa: PTH111 (Path.home fails without a home)
        return name_as_made(path) or "tokenizer"
    own = path.stem if is_zip(path) else path.name
    if own.isdigit() or path.name in ("tokenizer.json", ZIP_NAME):
        return name_as_made(path) or own
    return own


def name_as_made(path: Path) -> str | None:
    """What stats.json calls a tokenizer that tokenloupe made."""
    try:
        with _folder_at(path) as folder:
            stats = folder.fetch("stats.json")
            name = json.loads(stats.read_bytes())["tokenizer"] if stats else None
    except (OSError, ValueError, KeyError, TypeError, TokenizerError):
        return None
    return PurePosixPath(name).name if isinstance(name, str) else None


def is_zip(path: Path) -> bool:
    try:
        if not path.is_file() or path.suffix == ".gguf":  # A mislabelled checkpoint is better told so.
            return False
        with path.open("rb") as file:
            return file.read(len(_ZIP_START)) == _ZIP_START
    except OSError:
        return False


@contextmanager
def _folder_at(path: Path) -> Iterator[Folder]:
    if is_zip(path):
        with _opened_zip(path, _MOST_STATS_MB) as folder:
            yield folder
    else:
        yield LocalFolder(path if path.is_dir() else path.parent, _MOST_STATS_MB)


@dataclass(frozen=True)
class _Zipped:
    """It is unpacked each time that it is read, so that a handle leaves nothing behind."""

    path: Path
    choice: str | None
    max_mb: int | None

    @contextmanager
    def files(self) -> Iterator[TokenizerFiles]:
        with _opened_zip(self.path, self.max_mb) as folder:
            yield find_files(folder, None, self.path.name, self.choice)

    def read(self) -> Definition:
        with self.files() as files:
            return files.read()


class _ZipFolder:
    """Unpacks only the files that are asked for. A folder that wraps them all is passed over."""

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


def _is_hidden(name: str) -> bool:
    """macOS adds such entries to a folder that it compresses."""
    return any(part.startswith(".") or part == "__MACOSX" for part in PurePosixPath(name).parts)


@contextmanager
def _opened_zip(path: Path, max_mb: int | None) -> Iterator[_ZipFolder]:
    try:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            yield _ZipFolder(archive, Path(scratch), max_mb)
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise TokenizerError(f"{path.name} is a damaged zip. Download or copy it again.") from None
    except RuntimeError:  # What zipfile raises for a password, and for a compression that it lacks.
        raise TokenizerError(f"{path.name} has a password or an unusual compression. Unzip it first.") from None
    except OSError as error:
        raise TokenizerError(f"{path.name} cannot be read: {error.strerror}.") from None
