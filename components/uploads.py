"""A visitor's files on their way from the browser, until the event that they are for has ended.

The browser first announces names and sizes, so an upload that has no room is refused before it is sent. From then on it
counts as its visitor's. Each file has a folder of its own, whoever else sends the same. `routes.py` receives the bytes,
and `static/upload.js` is the browser's half.
"""

import math
import re
import secrets
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from tokenloupe.errors import CorpusError

BLOCK_BYTES = 4096
"""What a file or a folder takes on a disk, however little it holds."""
SILENT_SECONDS = 60
"""How long an upload may go without a further byte, or wait for its event."""
RETRY_SECONDS = 600
_CLAIMED = math.inf
_NOT_IN_A_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f\x7f]')
_MOST_NAME_BYTES = 200


@dataclass
class _File:
    path: Path
    size: int
    batch: list[str]
    """The ids of the files that were chosen with it, and its own."""
    expires: float
    is_begun: bool = False
    is_whole: bool = False
    is_taken: bool = False
    """Whether the workspace has it now, and counts it there."""


class Uploads:
    """A file's id is `TOKEN/NAME`. Only its own visitor's events can use it."""

    def __init__(self, folder: Path, on_removal: Callable[[], None]) -> None:
        self._folder = folder
        self._on_removal = on_removal
        self._files: dict[str, _File] = {}
        self._lock = threading.RLock()

    def __bool__(self) -> bool:
        return bool(self._files)

    def __contains__(self, id_: str) -> bool:
        return id_ in self._files

    @property
    def size(self) -> int:
        """The bytes that they will take once all have arrived."""
        with self._lock:
            return sum(BLOCK_BYTES + max(file.size, BLOCK_BYTES) for file in self._files.values() if not file.is_taken)

    def announce(self, files: Sequence[tuple[str, int]]) -> list[str]:
        """Give an id for each name and size. Nothing is written yet."""
        ids = [f"{secrets.token_hex(16)}/{_safe_name(name)}" for name, _ in files]
        with self._lock:
            for id_, (_, size) in zip(ids, files, strict=True):
                self._files[id_] = _File(self._folder / id_, size, ids, time.monotonic() + SILENT_SECONDS)
        return ids

    @contextmanager
    def receiving(self, id_: str) -> Iterator[Callable[[bytes], None]]:
        """Give a way to write the file. Unless just the announced bytes come, it goes with the rest of its batch."""
        with self._lock:
            file = self._files.get(id_)
            if file is None or file.is_begun:
                raise _did_not_arrive(id_)
            file.is_begun = True
            batch = [self._files[other] for other in file.batch if other in self._files]
            file.path.parent.mkdir(parents=True)
        try:
            with file.path.open("wb") as stream:

                def write(chunk: bytes) -> None:
                    if id_ not in self._files or stream.tell() + len(chunk) > file.size:
                        raise _did_not_arrive(id_)
                    stream.write(chunk)
                    for waiting in batch:
                        waiting.expires = max(waiting.expires, time.monotonic() + SILENT_SECONDS)

                yield write
                if stream.tell() < file.size:
                    raise _did_not_arrive(id_)
            file.is_whole = True
        finally:
            if not file.is_whole:
                self.remove(file.batch)

    @contextmanager
    def claiming(self, ids: Sequence[str]) -> Iterator[None]:
        """Hold the files while their event runs, and delete them however it ends, unless it calls `keep_for_retry`."""
        with self._lock:
            claimed = {id_: self._files[id_] for id_ in ids if id_ in self._files}
            for file in claimed.values():
                file.expires = _CLAIMED
        try:
            yield
        finally:
            self.remove([id_ for id_, file in claimed.items() if file.expires == _CLAIMED])

    def path(self, id_: str) -> Path:
        return self._whole(id_).path

    def take(self, ids: Sequence[str], folder: Path) -> list[Path]:
        """Put the files into a folder of the workspace."""
        taken: dict[str, Path] = {}
        for file in map(self._whole, ids):
            name = file.path.name
            target = folder / name
            if target.exists():
                raise CorpusError(f"Two of the files are called {name}. Rename one, or put them in a zip.")
            try:
                target.hardlink_to(file.path)
            except OSError:  # Some file systems have no links.
                shutil.copy(file.path, target)
            file.is_taken = True
            taken[name] = target
        return list(taken.values())

    def keep_for_retry(self, ids: Sequence[str]) -> None:
        for file in map(self._whole, ids):
            file.is_taken = False
            file.expires = time.monotonic() + RETRY_SECONDS

    def remove_expired(self, now: float = math.inf) -> None:
        with self._lock:
            expired = [id_ for id_, file in self._files.items() if file.expires <= now]
        self.remove(expired)

    def remove(self, ids: Sequence[str]) -> None:
        with self._lock:
            removed = [self._files.pop(id_) for id_ in ids if id_ in self._files]
        for file in removed:
            shutil.rmtree(file.path.parent, ignore_errors=True)
        if removed:
            self._on_removal()

    def _whole(self, id_: str) -> _File:
        file = self._files.get(id_)
        if file is None or not file.is_whole:
            raise _did_not_arrive(id_)
        return file


def _safe_name(name: str) -> str:
    """A name that any file system takes. One that is too long loses its middle, since both ends say what it is."""
    whole = _NOT_IN_A_NAME.sub("", name).rstrip(" .").encode(errors="ignore")
    if len(whole) > _MOST_NAME_BYTES:
        whole = whole[: _MOST_NAME_BYTES // 2] + whole[-_MOST_NAME_BYTES // 2 :]
    return whole.decode(errors="ignore") or "file"


def _did_not_arrive(id_: str) -> CorpusError:
    return CorpusError(f"{PurePosixPath(id_).name} did not arrive, or has waited too long. Upload it again.")
