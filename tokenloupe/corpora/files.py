"""Users' files, with folders, zips and gzips opened up, and their bytes read as text."""

import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, cast

from charset_normalizer import from_bytes

from ..errors import CorpusError, LimitError
from ..limits import MB

_ENCODINGS = {"utf_8": "UTF-8", "utf_16": "UTF-16", "cp1252": "Windows-1252"}
_HEAD_BYTES = 16 * MB
_OFFICE_SUFFIXES = (".xlsx", ".docx")


@dataclass(frozen=True)
class File:
    path: Path
    member: str | None = None
    """The file's name inside the zip at `path`."""
    in_folder: bool = False
    """Whether it lies in a subfolder of what the user gave, whose name may say its language."""

    @property
    def _stored_name(self) -> str:
        return PurePosixPath(self.member.replace("\\", "/")).name if self.member else self.path.name

    @property
    def gzipped(self) -> bool:
        return self._stored_name.lower().endswith(".gz")

    @property
    def name(self) -> str:
        return self._stored_name[:-3] if self.gzipped else self._stored_name

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Nothing is ever unpacked to disk."""
        try:
            with ExitStack() as stack:
                stream: IO[bytes] = stack.enter_context(self.path.open("rb"))
                if self.member:
                    stream = stack.enter_context(stack.enter_context(zipfile.ZipFile(stream)).open(self.member))
                if self.gzipped:
                    stream = cast(IO[bytes], stack.enter_context(gzip.open(stream)))
                yield stream
        except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError):
            raise CorpusError(f"{self._stored_name} is cut off, damaged, or not what its name says.") from None
        except OSError as error:
            raise CorpusError(f"{self._stored_name} cannot be read: {error.strerror}.") from None

    @cached_property
    def _codec(self) -> str:
        with self.open() as stream:
            head = stream.read(_HEAD_BYTES)
        if len(head) == _HEAD_BYTES and (newline := head.rfind(b"\n")) > 0:
            head = head[: newline + newline % 2]  # Ends on a whole character in UTF-8 and in UTF-16.
        # In order: left to choose, it takes UTF-8 that mixes scripts, as a Latin text with a Greek ε does, for 1252.
        match = next((each for codec in _ENCODINGS for each in from_bytes(head, cp_isolation=[codec])), None)
        if match is None or "\0" in str(match):
            raise self._not_text()
        return match.encoding

    @property
    def encoding(self) -> str:
        return "Office document" if self.suffix in _OFFICE_SUFFIXES else _ENCODINGS.get(self._codec, "UTF-8")

    def lines(self) -> Iterator[str]:
        """Each ends in a plain newline, whatever the file has, except perhaps the last."""
        codec = self._codec if self._codec in ("utf_16", "cp1252") else "utf_8_sig"
        with self.open() as stream:
            try:
                yield from io.TextIOWrapper(stream, encoding=codec)
            except UnicodeError:
                raise self._not_text() from None

    def _not_text(self) -> CorpusError:
        return CorpusError(
            f"{self.name} is not text in UTF-8, UTF-16 or Windows-1252. It may be a binary file, "
            "or use another encoding: save it as plain text in UTF-8."
        )

    def unpacked_size(self, stop_at: int) -> int:
        """A size that a file claims for itself may lie, so gzip data is counted, up to `stop_at`."""
        with self.open() as stream:
            size = 0
            while size <= stop_at and (block := stream.read(MB)):
                size += len(block)
        if self.suffix in _OFFICE_SUFFIXES and size <= stop_at:
            with self.open() as stream:
                return max(size, sum(info.file_size for info in zipfile.ZipFile(stream).infolist()))
        return size


def gather(paths: Sequence[Path], max_mb: int | None = None) -> list[File]:
    """The files that `paths` stand for, in a stable order."""
    files = [file for path in paths for file in _expand(path)]
    if not files:
        raise CorpusError(f"{paths[0].name} holds no text files." if paths else "Choose a file first.")
    if max_mb is not None:
        left = max_mb * MB
        for file in files:
            left -= file.unpacked_size(left)
            if left < 0:
                raise LimitError(f"The corpus is too large: unpacked, it passes the limit of {max_mb:,} MB.")
    return files


def _expand(path: Path, in_folder: bool = False) -> list[File]:
    if path.is_dir():
        inner = sorted(each for each in path.rglob("*") if each.is_file())
        return [
            file
            for each in inner
            if _is_content(each.relative_to(path).parts)
            for file in _expand(each, each.parent != path)
        ]
    if not path.exists():
        raise CorpusError(f"There is no file or folder {path}.")
    if path.suffix.lower() != ".zip":
        return [File(path, None, in_folder)]
    with File(path).open() as stream:
        members = [info for info in zipfile.ZipFile(stream).infolist() if not info.is_dir()]
    files = []
    for info in sorted(members, key=lambda info: info.filename):
        parts = PurePosixPath(info.filename.replace("\\", "/")).parts
        if ".." in parts or parts[:1] == ("/",):
            raise CorpusError(f"{path.name} names a file outside itself ({info.filename}), so it was refused.")
        if info.flag_bits & 1:
            raise CorpusError(f"{path.name} is protected by a password. Unpack it first.")
        if parts and _is_content(parts):
            files.append(File(path, info.filename, len(parts) > 1))
    return files


def _is_content(parts: tuple[str, ...]) -> bool:
    """False for what systems and publishers leave beside the texts."""
    name = parts[-1].lower()
    hidden = any(part.startswith((".", "__MACOSX", "~$")) for part in parts)
    return not hidden and not name.startswith(("readme", "licen", "metadata_", "thumbs.db", "desktop.ini"))
