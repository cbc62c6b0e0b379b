"""What is wrapped around files of any format: compression, zips and tars."""

import bz2
import gzip
import io
import lzma
import shutil
import sys
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any

from ...errors import CorpusError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


COMPRESSIONS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": zstd.open,
}
"""By suffix, what opens a compressed stream."""
_DAMAGE_ERRORS = (
    zipfile.BadZipFile,
    tarfile.TarError,
    lzma.LZMAError,
    zstd.ZstdError,
    zlib.error,
    EOFError,
    NotImplementedError,
)
_ENCRYPTED_FLAG = 1
_TAR_MAGIC = b"ustar"
_TAR_MAGIC_OFFSET = 257


def without_compression(name: str) -> str:
    """`kab.txt.gz` gives `kab.txt`."""
    name = _in_full(name)
    for suffix in COMPRESSIONS:
        if name.lower().endswith(suffix):
            return name[: -len(suffix)]
    return name


def decompressed(stream: IO[bytes], name: str) -> IO[bytes]:
    """`stream` itself, unless its name says that it is compressed."""
    for suffix, open_compressed in COMPRESSIONS.items():
        if _in_full(name).lower().endswith(suffix):
            plain: IO[bytes] = open_compressed(stream)
            return plain
    return stream


def _in_full(name: str) -> str:
    if name.lower().endswith(".tgz"):
        return name[: -len("tgz")] + "tar.gz"
    return name


@contextmanager
def explaining_damage(name: str) -> Iterator[None]:
    """Turns what goes wrong in reading or unpacking the file `name` into a message."""
    damaged = CorpusError(f"{name} is cut off, damaged, or not what its name says.")
    try:
        yield
    except _DAMAGE_ERRORS:
        raise damaged from None
    except OSError as error:
        if error.strerror is None:  # From gzip or bz2, and not from the system.
            raise damaged from None
        raise CorpusError(f"{name} cannot be read: {error.strerror}.") from None


def is_tar(head: bytes) -> bool:
    """By content, since `tar` is also a language's code, as in `dev.tar`."""
    return head.startswith(_TAR_MAGIC, _TAR_MAGIC_OFFSET)


def member_path(member: str) -> PurePosixPath:
    """Zips made on Windows may have backslashes."""
    return PurePosixPath(member.replace("\\", "/"))


def claimed_size(stream: IO[bytes]) -> int:
    """The unpacked size that a zip states for its members. `zipfile` reads no more than that."""
    return sum(member.file_size for member in zipfile.ZipFile(stream).infolist())


class Archive:
    """A zip, shared by the files in it so that its index is read once, however many they are."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.links: list[str] = []
        """Members that are neither files nor folders. They are known once the members have been listed."""

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker opens it for itself."""
        return type(self), (self.path,)

    @cached_property
    def _zip(self) -> zipfile.ZipFile:
        with explaining_damage(self.path.name):
            return self._open_zip()

    def _open_zip(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(self.path)

    def member_names(self) -> list[str]:
        """The files, in order of name."""
        names = set()
        for member in self._zip.infolist():
            if member.is_dir():
                continue
            parts = member_path(member.filename).parts
            if ".." in parts or parts[:1] == ("/",):
                raise CorpusError(
                    f"{self.path.name} names a file outside itself ({member.filename}), so it was refused."
                )
            if member.flag_bits & _ENCRYPTED_FLAG:
                raise CorpusError(f"{self.path.name} is protected by a password. Unpack it first.")
            names.add(member.filename)
        return sorted(names)

    def open(self, member: str) -> IO[bytes]:
        return self._zip.open(member)

    def size(self, member: str) -> int:
        return self._zip.getinfo(member).file_size


class TarArchive(Archive):
    """A compressed tar can only be read from its start, so it is streamed once into a nameless temporary zip."""

    def _open_zip(self) -> zipfile.ZipFile:
        copy = tempfile.TemporaryFile()  # noqa: SIM115 - It lives as long as this object.
        weakref.finalize(self, copy.close)
        with self._open_tar() as tar, zipfile.ZipFile(copy, "w") as repacked:
            for member in tar:
                if member.issparse():  # Its holes would unpack to more than the tar's own bytes, which were counted.
                    raise CorpusError(f"{self.path.name} holds a sparse file ({member.name}). Unpack it first.")
                if member.isfile():
                    _copy_member(tar, member, repacked)
                elif not member.isdir():
                    self.links.append(member.name)
        return zipfile.ZipFile(copy)

    @contextmanager
    def _open_tar(self) -> Iterator[tarfile.TarFile]:
        with (
            self.path.open("rb") as packed,
            decompressed(packed, self.path.name) as stream,
            tarfile.open(fileobj=stream, mode="r|", errors="replace") as tar,
        ):
            yield tar


def _copy_member(tar: tarfile.TarFile, member: tarfile.TarInfo, repacked: zipfile.ZipFile) -> None:
    content = tar.extractfile(member) or io.BytesIO()
    with repacked.open(member.name, "w", force_zip64=True) as target:
        shutil.copyfileobj(content, target)
