"""One of a user's files, perhaps in an archive or compressed, read as bytes or as lines of text."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import IO, Literal

from ..errors import CorpusError
from ..limits import MB
from .formats.containers import Archive, decompressed, explaining_damage, member_path, without_compression
from .text_encoding import UTF_8, EncodingError, detect_encoding, is_legacy, is_mostly_utf_8

_HEAD_BYTES = 4096
_BLOCK_CHARACTERS = 32_000
_DETECTED_FROM_BYTES = 16 * MB


@dataclass(frozen=True)
class File:
    path: Path
    archive: Archive | None = None
    """The one at `path`, if the file is inside it."""
    member: str = ""
    """The file's name in `archive`."""
    folders: tuple[str, ...] = ()
    """The names from the folder or archive that the user gave down to the file. Empty if they gave the file itself."""
    chosen_encoding: str | None = None
    """The one that the user named, which beats detection. A format that states its own, as XML does, ignores it."""
    chosen_header: int | Literal["none"] | None = None
    """The row of a table's headings, from 1 as the user sees it, or "none". None leaves it to be judged."""

    @cached_property
    def _stored_name(self) -> str:
        if self.archive:
            return member_path(self.member).name
        return self.path.name

    @cached_property
    def name(self) -> str:
        return without_compression(self._stored_name)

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
    def _is_compressed(self) -> bool:
        return self.name != self._stored_name

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The unpacked bytes, to be read from start to end. Damage that shows inside the block is a `CorpusError`."""
        with explaining_damage(self._stored_name), ExitStack() as stack:
            if self.archive:
                stream = stack.enter_context(self.archive.open(self.member))
            else:
                stream = stack.enter_context(self.path.open("rb"))
            yield stack.enter_context(decompressed(stream, self._stored_name))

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
        encoding = detect_encoding(head)
        if encoding is None or (encoding == UTF_8 and b"\0" in head):
            raise CorpusError(f"{self.name} is not text. It seems to be a binary file.")
        # One broken byte must not make a whole text be read, and garbled, as another encoding.
        if is_legacy(encoding) and is_mostly_utf_8(head):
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

    def _undecodable(self, encoding: str) -> EncodingError:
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
