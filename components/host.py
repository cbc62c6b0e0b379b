"""Every visitor's workspace, and the room that they share.

A visitor who only reads and types has a workspace in memory alone, and is never turned away. The limits `workspaces`
and `disk_mb` bound those that have something on disk. At either, the empty ones give way, and then the idle ones. If
that would not make room, none goes and the newcomer is refused. Work that is kept on its user's own computer stands
outside all this.
"""

import re
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Collection
from pathlib import Path

from tokenloupe.errors import LimitError
from tokenloupe.limits import MB, Limits

from .pools import WorkerSlots
from .workspace import Workspace, WorkspaceItem

MOST_IN_MEMORY = 5_000
"""How many workspaces there may be besides those that have something on disk."""
_KEY = re.compile(r"[0-9a-f]{32}")
_FULL = (
    "This server is full, so it cannot store more just now. Nothing that you have here is lost, and Split still works. "
    "Try again in a few minutes, or run tokenloupe on your own computer."
)


class Workspaces:
    """Every visitor's workspace, by the key that their browser holds."""

    def __init__(self, root: Path, limits: Limits) -> None:
        self.root = root
        self._limits = limits
        self._by_key: OrderedDict[str, Workspace] = OrderedDict()
        """The one that was seen last comes last."""
        self._sizes: dict[Workspace, int] = {}
        """The bytes of each that has any. A project that is being opened is among them, with its visitor's `slots`."""
        self._keyless_slots = WorkerSlots()
        self._lock = threading.Lock()
        self.find_kept: Callable[[str], None] = lambda key: None
        """Is called for a key that has no workspace yet, and may `give` it one."""

    def __len__(self) -> int:
        return len(self._by_key)

    def open(self, key: str) -> Workspace:
        """The key's workspace, which is made if there is none. Each call puts off its expiry."""
        if not _KEY.fullmatch(key):
            return self.keyless()
        if key not in self._by_key:
            self.find_kept(key)
        with self._lock:
            if key not in self._by_key:
                self._forget_one_if_crowded()
                self._by_key[key] = self.new()
            self._by_key.move_to_end(key)
            workspace = self._by_key[key]
            workspace.last_seen = time.monotonic()
            return workspace

    def peek(self, key: str) -> Workspace | None:
        return self._by_key.get(key)

    def new(self, id_: str = "", *, is_kept: bool = False) -> Workspace:
        """A workspace that no key has yet."""
        return Workspace(self, self._limits.visitor_mb, id_=id_, is_kept=is_kept)

    def give(self, key: str, workspace: Workspace) -> None:
        with self._lock:
            self._by_key[key] = workspace

    def keyless(self) -> Workspace:
        """A workspace with no room, for a request with no key. All such requests share one visitor's workers."""
        return Workspace(self, most_mb=-1, slots=self._keyless_slots)

    def find_item(self, token: str) -> WorkspaceItem | None:
        return next(filter(None, (workspace.find(token) for workspace in self._all())), None)

    def find_uploader(self, id_: str) -> Workspace | None:
        return next((workspace for workspace in self._all() if id_ in workspace.uploads), None)

    def renew(self, old: Workspace, new: Workspace | None = None) -> Workspace:
        """Delete everything in `old`, and give its keys `new`, or else an empty workspace."""
        new = new or old.empty_copy()
        new.is_kept = old.is_kept
        new.note_change()  # It is in use, even if it is empty.
        new.last_seen = time.monotonic()
        old.successor = new
        with self._lock:
            for key in self._keys_of([old]):
                self._by_key[key] = new
        old.close()
        return new

    def admit(self, workspace: Workspace, size: int) -> None:
        """Let `workspace` grow to `size` bytes, at the cost of as few others as it takes, or raise `LimitError`."""
        with self._lock:
            has_grown = size > self._sizes.get(workspace, 0) and not workspace.is_kept
            leaving = self._in_the_way_of(workspace, size) if has_grown else []
            for key in self._keys_of(leaving):
                del self._by_key[key]
            for other in leaving:
                del self._sizes[other]
            self._record(workspace, size)
        for other in leaving:
            other.close()

    def note_size(self, workspace: Workspace, size: int) -> None:
        with self._lock:
            self._record(workspace, size)

    def close_expired(self) -> None:
        """Close the workspaces whose visitors have left, and delete what has waited too long in the others."""
        now = time.monotonic()
        cutoff = now - 60 * self._limits.keep_minutes
        self._close(lambda workspace: workspace.last_seen <= cutoff and not workspace.is_kept)
        for workspace in self._all():
            workspace.remove_expired(now)

    def close(self) -> None:
        self._close(lambda workspace: True)

    def _all(self) -> list[Workspace]:
        """The one that was seen last comes first."""
        with self._lock:
            return list(reversed(self._by_key.values()))

    def _keys_of(self, workspaces: Collection[Workspace]) -> list[str]:
        return [key for key, workspace in self._by_key.items() if workspace in workspaces] if workspaces else []

    def _record(self, workspace: Workspace, size: int) -> None:
        if size and not workspace.closed:
            self._sizes[workspace] = size
        else:
            self._sizes.pop(workspace, None)

    def _in_the_way_of(self, asking: Workspace, size: int) -> list[Workspace]:
        """The workspaces that must go for it. Visitors are counted by their `slots`."""
        by_visitor: dict[WorkerSlots, int] = {}
        for workspace, held in self._sizes.items():
            if not workspace.is_kept:
                by_visitor[workspace.slots] = by_visitor.get(workspace.slots, 0) + held
        extra_bytes = sum(by_visitor.values()) - self._sizes.get(asking, 0) + size - self._limits.disk_mb * MB
        extra_visitors = 0 if asking.slots in by_visitor else len(by_visitor) + 1 - self._limits.workspaces
        if extra_bytes <= 0 and extra_visitors <= 0:
            return []

        idle_before = time.monotonic() - 60 * self._limits.idle_minutes
        others = [
            workspace
            for workspace in self._by_key.values()
            if workspace in self._sizes and workspace.slots is not asking.slots and _can_give_way(workspace)
        ]
        empty = [workspace for workspace in others if workspace.is_empty]
        idle = [workspace for workspace in others if not workspace.is_empty and workspace.last_seen <= idle_before]
        leaving = []
        for workspace in (*empty, *idle):
            leaving.append(workspace)
            extra_bytes -= by_visitor[workspace.slots]
            if extra_bytes <= 0 and len(leaving) >= extra_visitors:
                return leaving
        raise LimitError(_FULL)

    def _forget_one_if_crowded(self) -> None:
        """It has nothing to delete or to lose, so its page goes on with a new one and notices nothing."""
        if len(self._by_key) - len(self._sizes) < MOST_IN_MEMORY:
            return
        for key, workspace in self._by_key.items():
            if workspace not in self._sizes and workspace.is_empty and _can_give_way(workspace):
                del self._by_key[key]
                return

    def _close(self, is_due: Callable[[Workspace], bool]) -> None:
        with self._lock:
            keys = [key for key, workspace in self._by_key.items() if is_due(workspace)]
            expired = [self._by_key.pop(key) for key in keys]
        for workspace in expired:
            workspace.close()


def _can_give_way(workspace: Workspace) -> bool:
    return not workspace.is_kept and not workspace.is_busy
