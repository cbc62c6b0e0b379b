"""Files and folders that are written whole or not at all.

Each is built beside its target, on the same disk, and then renamed into its place. An error or a kill therefore leaves
the target as it was. Text is written the same on every system: UTF-8, with Unix line ends.
"""

import ctypes
import filecmp
import itertools
import json
import os
import secrets
import shutil
import sys
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ..errors import WriteError

_UNFINISHED_PREFIX = ".tokenloupe-unfinished-"
_LOCK = "lock"
# These are Linux's constants for renameat2.
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=2) + "\n")


def write_text(path: Path, text: str, encoding: str = "utf-8") -> None:
    with whole_file(path) as unfinished:
        unfinished.write_text(text, encoding=encoding, newline="\n")


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Gives a path to write to, which then takes the place of `path`."""
    if path.is_char_device() or path.is_fifo():  # Such as /dev/stdout.
        yield path
        return
    target = path.resolve()
    unfinished = target.with_name(f".unfinished-{secrets.token_hex(4)}")
    try:
        yield unfinished
        unfinished.replace(target)
    except OSError as error:
        raise cannot_write(path, error) from None
    finally:
        with suppress(OSError):
            unfinished.unlink()


def check_file_is_writable(path: Path) -> None:
    """Raises now what writing would raise after long work. It makes the folder that the file is to be in."""
    if path.is_dir():
        raise WriteError(f"{path} cannot be written: it is a folder.")
    if path.is_char_device() or path.is_fifo():
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        probe = path.resolve().with_name(f".probe-{secrets.token_hex(4)}")
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise cannot_write(path, error) from None


def cannot_write(path: Path, error: OSError) -> WriteError:
    return WriteError(f"{path} cannot be written: {error.strerror or error}.")


class Scratch:
    """A temporary folder. If its process is killed, the next one that is made in the same place removes it."""

    def __init__(self, parent: Path, prefix: str) -> None:
        from filelock import FileLock

        _remove_abandoned(parent, prefix)
        self.path = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
        # The system releases the lock however the process ends.
        self._lock = FileLock(self.path / _LOCK, thread_local=False)
        self._lock.acquire()

    def remove(self) -> None:
        self._lock.release()
        shutil.rmtree(self.path, ignore_errors=True)


def _remove_abandoned(parent: Path, prefix: str) -> None:
    from filelock import FileLock

    for lock in parent.glob(f"{prefix}*/{_LOCK}"):
        try:
            with FileLock(lock, blocking=False):
                pass
        except OSError:  # Its process is running, or it is another user's.
            continue
        shutil.rmtree(lock.parent, ignore_errors=True)


class Staging:
    """Fill `folder`, then call `commit`. Until then, the target is as it was."""

    def __init__(self, target: Path, scratch: Path) -> None:
        self.target = target
        self.folder = scratch / "new"
        self.folder.mkdir()
        self._replaced = scratch / "old"
        self._copies: str | None = None

    def commit(self, *, disposable: Collection[str] = (), outdated: Collection[str] = ()) -> str | None:
        """Files of the target that are not replaced stay, except for those named in `outdated`.

        What is replaced or outdated is kept in a subfolder, unless it is `disposable`. Gives a note if any was.
        """
        target = self.target.resolve()
        if not target.exists():
            target.parent.mkdir(parents=True, exist_ok=True)
            self.folder.rename(target)
            return None
        existing = {path.name for path in target.iterdir()}
        leaving = existing & {*outdated, *(path.name for path in self.folder.iterdir())}
        note = self._keep_copies(target, sorted(leaving.difference(disposable)))
        if leaving == existing and self.folder.parents[1] != target:
            shutil.copymode(target, self.folder)
            self._swap_with(target)
        else:
            self._move_into(target, leaving)
        return note

    def _keep_copies(self, target: Path, names: list[str]) -> str | None:
        changed = [name for name in names if not _is_same_file(target / name, self.folder / name)]
        if not changed:
            return None
        numbers = itertools.count(2)
        copies = "replaced"
        while (target / copies).exists():
            copies = f"replaced-{next(numbers)}"
        self._copies = copies
        (self.folder / copies).mkdir()
        for name in changed:
            copy = shutil.copytree if (target / name).is_dir() else shutil.copy2
            copy(target / name, self.folder / copies / name)
        return f"A copy of what was replaced is in {self.target / copies}: {', '.join(changed)}."

    def _swap_with(self, target: Path) -> None:
        if not _exchange(self.folder, target):
            _rename_all([(target, self._replaced), (self.folder, target)])

    def _move_into(self, target: Path, leaving: set[str]) -> None:
        """Fills a folder that must stay where it is. All old files go before any new one comes, so they never mix."""
        self._replaced.mkdir()
        moves = []
        if self._copies:  # First, so that a kill cannot lose them.
            moves.append((self.folder / self._copies, target / self._copies))
        for name in sorted(leaving):
            moves.append((target / name, self._replaced / name))
        for path in sorted(self.folder.iterdir()):
            if path.name != self._copies:
                moves.append((path, target / path.name))
        _rename_all(moves)


@contextmanager
def staging(target: Path) -> Iterator[Staging]:
    """An error in writing names the file as it would have been called in `target`."""
    if target.exists() and not target.is_dir():
        raise WriteError(f"{target} cannot be written: it is a file, and a folder is needed.")
    try:
        scratch = Scratch(_place_beside(target.resolve()), _UNFINISHED_PREFIX)
    except OSError as error:
        raise cannot_write(target, error) from None
    try:
        yield Staging(target, scratch.path)
    except WriteError as error:
        raise WriteError(str(error).replace(str(scratch.path / "new"), str(target))) from None
    except OSError as error:
        raise cannot_write(target, error) from None
    finally:
        scratch.remove()


def check_folder_is_writable(target: Path) -> None:
    """Raises now what writing would raise after long work. It leaves nothing behind."""
    with staging(target):
        if target.exists() and not os.access(target, os.W_OK):
            raise WriteError(f"{target} cannot be written: Permission denied.")


def _place_beside(target: Path) -> Path:
    """A folder on the target's disk. It is the target itself if that cannot be moved, or must not be."""
    if target.exists():
        is_movable = os.access(target.parent, os.W_OK) and not target.is_mount() and target != Path.cwd()
        return target.parent if is_movable else target
    place = target.parent
    while not place.exists():
        place = place.parent
    return place


def _is_same_file(old: Path, new: Path) -> bool:
    return old.is_file() and new.is_file() and filecmp.cmp(old, new, shallow=False)


def _exchange(first: Path, second: Path) -> bool:
    """Swap two folders in one step, which Python does not offer. False where the system cannot."""
    if sys.platform != "linux":
        return False
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    if rename is None:
        return False
    status: int = rename(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _RENAME_EXCHANGE)
    return status == 0


def _rename_all(moves: list[tuple[Path, Path]]) -> None:
    """If one rename fails, those before it are undone."""
    done = []
    try:
        for source, destination in moves:
            source.rename(destination)
            done.append((source, destination))
    except BaseException:
        for source, destination in reversed(done):
            destination.rename(source)
        raise
