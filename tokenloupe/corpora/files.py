"""One of a user's files, and the texts that a format's reader finds in it.

`File` hides where the bytes are (on disk, in an archive, compressed) and which encoding they are in. A reader is a
function `read(file) -> Contents`. It lists every text in the file as a `Source`, and marks those that should not
count unasked. It never chooses among them: `reading.py` applies the user's choices, once for all formats.
"""

import bz2
import codecs
import gzip
import io
import lzma
import re
import shutil
import sys
import tarfile
import tempfile
import weakref
import zipfile
import zlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Any, Literal, NamedTuple

from ..errors import CorpusError, OptionError
from ..limits import MB
from .corpus import Units

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

UTF_8 = "UTF-8"
FENCE = "```"
"""Markdown has this above and below data that is copied from a chat or a web page."""
_HEAD_BYTES = 4096
_OPENING_CHARACTERS = 8000
_BLOCK_CHARACTERS = 32_000
_DETECTED_FROM_BYTES = 16 * MB
# These write other scripts in ASCII characters, so plain text such as `~{a}` can pass for them.
_ASCII_DISGUISES = ("utf-7", "hz-gb-2312")
# A terminal's colours, a page break and CHAT's time marks are text, but chardet takes them for binary data.
_COLOUR_ESCAPE = re.compile(rb"\x1b(?=\[[\d;?]*[A-Za-z])")
_LAYOUT_AS_SPACES = bytes.maketrans(b"\v\f\x15", b"   ")

_COMPRESSIONS: dict[str, Callable[[IO[bytes]], Any]] = {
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


@dataclass(frozen=True)
class File:
    """A file on disk or in an archive, which is read as a stream of bytes or of lines."""

    path: Path
    archive: "Archive | None" = None
    """The archive at `path`, if the file is inside one."""
    member: str = ""
    """The file's name in `archive`."""
    folders: tuple[str, ...] = ()
    """The names from the folder or archive that the user gave down to the file. Empty if they gave the file itself."""
    chosen_encoding: str | None = None
    """The user's choice, which beats detection. A format that states its own encoding, as XML does, ignores it."""
    chosen_header: int | Literal["none"] | None = None
    """The row of a table's headings, from 1 as the user sees it, or "none". None leaves it to be judged."""

    @cached_property
    def _stored_name(self) -> str:
        if self.archive:
            return member_path(self.member).name
        return self.path.name

    @cached_property
    def name(self) -> str:
        return _without_compression(self._stored_name)

    @property
    def stem(self) -> str:
        return PurePosixPath(self.name).stem

    @cached_property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def place(self) -> str:
        """Its name, with the subfolders that tell it from others of that name."""
        return "/".join([*self.folders[1:], self.name])

    @property
    def folder_name(self) -> str:
        """The name of the folder that it is in, even if the user gave only the file."""
        return self.folders[-1] if self.folders else self.path.absolute().parent.name

    def beside(self, name: str) -> "File | None":
        """The file of that name in the same folder, for a format that keeps part of its meaning in a second file."""
        if not self.archive:
            path = self.path.with_name(name)
            return File(path, folders=self.folders) if path.is_file() else None
        member = self.member.removesuffix(self._stored_name) + name
        return File(self.path, self.archive, member, self.folders) if self.archive.has(member) else None

    @property
    def _is_compressed(self) -> bool:
        return self.name != self._stored_name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes, to be read from start to end. Damage that shows inside the block is a `CorpusError`."""
        with _explaining_damage(self._stored_name), ExitStack() as stack:
            if self.archive:
                stream = stack.enter_context(self.archive.open(self.member))
            else:
                stream = stack.enter_context(self.path.open("rb"))
            yield stack.enter_context(_decompressed(stream, self._stored_name))

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """As `open`, for a library that jumps about in the file. One that is packed is unpacked into memory."""
        with self.open() as stream:
            if self.archive or self._is_compressed:
                yield io.BytesIO(stream.read())
            else:
                yield stream

    @cached_property
    def head(self) -> bytes:
        """The first bytes, read once, by which a format is recognised. It does not fail on binary data."""
        with self.open() as stream:
            return stream.read(_HEAD_BYTES)

    def size(self, stop_at: int) -> int:
        """A compressed file may lie about its size, so its bytes are counted, until they pass `stop_at`."""
        if self._is_compressed:
            return self._counted_size(stop_at)
        if self.archive:
            return self.archive.size(self.member)
        return self.path.stat().st_size

    def _counted_size(self, stop_at: int) -> int:
        size = 0
        with suppress(CorpusError), self.open() as stream:  # Damage is reported when the file is read.
            while size <= stop_at:
                block = stream.read(MB)
                if not block:
                    break
                size += len(block)
        return size

    @cached_property
    def encoding(self) -> str:
        if self.chosen_encoding:
            return self.chosen_encoding
        with self.open() as stream:
            head = stream.read(_DETECTED_FROM_BYTES)
        encoding = _detect_encoding(head)
        if encoding is None or (encoding == UTF_8 and b"\0" in head):
            raise CorpusError(f"{self.name} is not text. It seems to be a binary file.")
        # One broken byte must not make a whole text be read, and garbled, as another encoding.
        if is_legacy(encoding) and _is_mostly_utf_8(head):
            raise self._undecodable(UTF_8)
        return encoding

    @contextmanager
    def _open_text(self) -> Iterator[IO[str]]:
        """With plain newlines, whatever the file has, and without a byte order mark."""
        encoding = self.encoding
        codec = "utf-8-sig" if encoding == UTF_8 else encoding
        with self.open() as stream:
            try:
                yield io.TextIOWrapper(stream, encoding=codec)
            except UnicodeError:
                raise self._undecodable(encoding) from None

    def lines(self) -> Iterator[str]:
        """Each ends in a newline, except perhaps the last."""
        with self._open_text() as text:
            yield from text

    def blocks(self) -> Iterator[str]:
        """Runs of whole lines, which are quicker to go through than single ones."""
        with self._open_text() as text:
            while block := text.read(_BLOCK_CHARACTERS):
                yield block + text.readline()

    def text(self) -> str:
        """All of it, for a library that parses a string."""
        with self._open_text() as text:
            return text.read()

    def first_filled_line(self) -> str:
        for line in self.lines():
            if line.strip():
                return line
        return ""

    def _undecodable(self, encoding: str) -> "EncodingError":
        return EncodingError(
            f"Line {self._first_undecodable_line(encoding):,} of {self.name} has a byte that is not {encoding}. "
            "Correct that line, or choose the file's encoding."
        )

    def _first_undecodable_line(self, encoding: str) -> int:
        """Text is decoded in blocks, so the error itself does not tell. Two ways of passing over it differ there."""
        number = 1
        with self.open() as first, self.open() as second, suppress(UnicodeError):  # UTF-16 may lack its opening mark.
            marked = io.TextIOWrapper(first, encoding=encoding, errors="replace")
            skipped = io.TextIOWrapper(second, encoding=encoding, errors="ignore")
            for line in marked:
                if line != skipped.readline():
                    break
                number += 1
        return number


class SegmentedWord(NamedTuple):
    """A word and its morphemes as the file has them. The parts need not spell the word: the scorer checks that."""

    word: str
    parts: tuple[str, ...]


SegmentedWords = Callable[[], Iterable[SegmentedWord]]


@dataclass(frozen=True)
class Source:
    """One text in a file: a column, a sheet, a tier, a marker, or the whole file."""

    name: str | None
    """What the user picks it by, with `--column` or a tick. None for the whole of a file that has only one text."""
    units: Units
    """With the empty ones. It is called many times and sent to workers: use a `partial`, not a closure."""
    language: str | None = None
    """A code or a name, where the file itself states the language. It is trusted, however rare the language."""
    kind: str = "column"
    """What messages call it: "column", "sheet", "tier", "marker"…"""
    name_may_say_language: bool = False
    """Whether to look for a language in `name`, as in the heading "French text". Not so for the marker `ps`.

    Where neither this nor `language` tells, the file's name does, for the first such text of the file.
    """
    left_out: str | None = None
    """None if it counts unasked. Else it is only offered, and this ends "Left out, as it holds …": "glosses"."""
    gold: SegmentedWords | None = None
    """Where it gives words' morphemes, whether it is left out or not. Picklable, as `units` is."""
    table: str = ""
    """Distinct for each table of a file that has several. Only the texts of one table are aligned by their rows."""
    is_translation: bool = False
    """Whether it only translates the language that the file documents. It is trained on only if chosen."""
    is_guess: bool = False
    """Whether a program proposed its `gold` and nobody approved it. It is gold only if chosen."""
    keys: Callable[[], Iterable[Hashable]] | None = None
    """A distinct name for each unit, such as a message's id or a verse's number, which pairs it with other files'."""


@dataclass(frozen=True)
class Contents:
    """What a format's reader finds in a file. Nothing after the reader needs to know the format."""

    sources: Sequence[Source]
    """The main text first. Empty ones may be listed: they are left out later."""
    encoding: str
    """As users are shown it: `file.encoding` if the text came through `File`, else a word such as "XML"."""
    aligned: bool = False
    """Whether the file is made of records, such as rows, so that an empty unit is a gap and never spacing."""
    notes: Sequence[str] = ()
    """Whatever was assumed or dropped, in whole sentences that name the file. Sources left out need no note."""
    header: int | Literal["none"] | None = None
    """The header row of the main table, as `File.chosen_header` gives it. None where there is no such choice."""


def opening_of(file: File) -> str:
    """The first few thousand characters, by which a text format is recognised. It ends with a whole line, unless one
    line is longer than that.
    """
    opening = ""
    for line in file.lines():
        opening += line[:_OPENING_CHARACTERS]
        if len(opening) >= _OPENING_CHARACTERS:
            break
    return opening


def data_lines(opening: str) -> list[str]:
    """The lines of an opening, without the empty ones, the comments and Markdown's fences."""
    return [line for line in opening.split("\n") if line.strip() and not line.startswith(("# ", FENCE))]


class Archive:
    """A zip, shared by the files in it so that its index is read once, however many they are."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.links: list[str] = []
        """Members that are neither files nor folders. They are known once the members have been listed."""

    def __reduce__(self) -> tuple[Any, ...]:
        """An open zip cannot be pickled, so a worker opens the archive for itself."""
        return type(self), (self.path,)

    @cached_property
    def _zip(self) -> zipfile.ZipFile:
        with _explaining_damage(self.path.name):
            return self._open_zip()

    def _open_zip(self) -> zipfile.ZipFile:
        return zipfile.ZipFile(self.path)

    def member_names(self) -> list[str]:
        """The names of the files in it, sorted."""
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

    def has(self, member: str) -> bool:
        return member in self._zip.namelist()

    def open(self, member: str) -> IO[bytes]:
        return self._zip.open(member)

    def size(self, member: str) -> int:
        return self._zip.getinfo(member).file_size


class TarArchive(Archive):
    """A compressed tar can only be read from its start, so it is streamed once into a nameless temporary zip."""

    def _open_zip(self) -> zipfile.ZipFile:
        copy = tempfile.TemporaryFile()  # noqa: SIM115 - It lives as long as this object.
        weakref.finalize(self, copy.close)
        with (
            self.path.open("rb") as packed,
            _decompressed(packed, self.path.name) as stream,
            tarfile.open(fileobj=stream, mode="r|", errors="replace") as tar,
            zipfile.ZipFile(copy, "w") as repacked,
        ):
            for member in tar:
                if member.issparse():  # Its holes would unpack to more than the tar's own bytes, which were counted.
                    raise CorpusError(f"{self.path.name} holds a sparse file ({member.name}). Unpack it first.")
                if member.isfile():
                    with repacked.open(member.name, "w", force_zip64=True) as target:
                        shutil.copyfileobj(tar.extractfile(member) or io.BytesIO(), target)
                elif not member.isdir():
                    self.links.append(member.name)
        return zipfile.ZipFile(copy)


def is_tar(head: bytes) -> bool:
    """Whether a file starts as a tar does. Its name cannot tell, since `tar` is a language's code too: `dev.tar`."""
    return head.startswith(_TAR_MAGIC, _TAR_MAGIC_OFFSET)


def member_path(member: str) -> PurePosixPath:
    """The path of an archive's member. Zips made on Windows may have backslashes."""
    return PurePosixPath(member.replace("\\", "/"))


def _without_compression(name: str) -> str:
    """`kab.txt.gz` gives `kab.txt`."""
    name = _in_full(name)
    for suffix in _COMPRESSIONS:
        if name.lower().endswith(suffix):
            return name[: -len(suffix)]
    return name


def _decompressed(stream: IO[bytes], name: str) -> IO[bytes]:
    """`stream` itself, unless its name says that it is compressed."""
    for suffix, open_compressed in _COMPRESSIONS.items():
        if _in_full(name).lower().endswith(suffix):
            plain: IO[bytes] = open_compressed(stream)
            return plain
    return stream


def _in_full(name: str) -> str:
    if name.lower().endswith(".tgz"):
        return name[: -len("tgz")] + "tar.gz"
    return name


@contextmanager
def _explaining_damage(name: str) -> Iterator[None]:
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


class EncodingError(CorpusError):
    """A file is text, but not in the encoding that was tried."""


def _detect_encoding(head: bytes) -> str | None:
    """The encoding that chardet finds, or None for binary data."""
    import chardet

    # In UTF-16 the same bytes are halves of letters.
    if b"\0" not in head and any(byte in head for byte in b"\v\f\x15\x1b"):
        head = _COLOUR_ESCAPE.sub(b" ", head.translate(_LAYOUT_AS_SPACES))
    found = chardet.detect(head, max_bytes=sys.maxsize, prefer_superset=False, exclude_encodings=_ASCII_DISGUISES)
    if found["encoding"] is None:
        return None
    if found["encoding"] == "ascii":
        return UTF_8
    return encoding_named(found["encoding"])


def encoding_named(name: str) -> str:
    """The usual spelling, which Python knows too: `cp1250` gives `Windows-1250`."""
    try:
        codec = codecs.lookup(name.strip()).name
        "a".encode(codec)  # Python also has codecs that are not for text, such as `zip`.
    except (LookupError, ValueError):
        raise OptionError(f"There is no encoding “{name[:40]}”. Try UTF-8, UTF-16 or Windows-1252.") from None
    if codec.startswith("utf-8"):
        return UTF_8
    if re.fullmatch(r"cp125\d", codec):
        return codec.replace("cp", "Windows-")
    return codec.upper().replace("ISO8859", "ISO-8859")


def is_encoding(name: str) -> bool:
    """Whether `name` is an encoding. A format that states its own has a word such as "XML" in its place."""
    try:
        codecs.lookup(name)
    except LookupError:
        return False
    return True


def is_legacy(name: str) -> bool:
    """Whether it is an encoding from before Unicode, which can only be guessed."""
    return is_encoding(name) and not name.startswith("UTF")


def _is_mostly_utf_8(head: bytes) -> bool:
    """Whether nearly all the bytes beyond ASCII spell UTF-8, which those of another encoding do only by chance."""
    text = head.decode(errors="replace")
    broken = text.count("\ufffd")
    beyond_ascii = len(text) - len(text.encode("ascii", errors="ignore"))
    return broken < beyond_ascii / 4
