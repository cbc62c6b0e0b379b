"""A visitor's work: their corpora, tokenizers, exports and latest result.

A workspace belongs to a browser and not to a connection, so a reload or a network drop loses nothing. Each item keeps
its files in a folder of its own, and an imported one keeps the choices by which they were read. The browser holds the
page's settings (see `Page.settings`). `projects.py` saves all of this as one file.

Whatever writes for a visitor does so in a `new_folder`, which holds it to their limit and to the host's (`host.py`).
"""

import itertools
import math
import os
import secrets
import shutil
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from tokenloupe.comparing.counting import Profile
from tokenloupe.corpora.corpus import Corpus
from tokenloupe.corpora.loading import Inputs
from tokenloupe.corpora.views import Description
from tokenloupe.errors import LimitError
from tokenloupe.limits import MB
from tokenloupe.output.charts import COLOURS
from tokenloupe.tokenizer.handle import Tokenizer

from .corrections import Corrections
from .pools import WorkerSlots
from .training_result import TrainingResult
from .uploads import BLOCK_BYTES, Uploads

OWN_PREFIX = "my-"
"""Starts the name of each of a visitor's tokenizers, which keeps them apart from the catalog's."""
SAVED_SECONDS = 300
"""How long a saved project waits for its download, which the page starts at once."""

T = TypeVar("T")
Item = TypeVar("Item", bound="WorkspaceItem")
Stage = tuple[str, float | None]
"""What is being done, and the share of it that is done where that is known."""


def new_edition() -> str:
    return secrets.token_hex(8)


@dataclass(kw_only=True)
class WorkspaceItem:
    """Something that a visitor has uploaded or made, and can download."""

    name: str
    description: str
    folder: Path
    """Holds all of the item's files, and is deleted with it."""
    files: list[Path]
    """The files that a download gives."""
    chosen_at_once: bool = True
    """Whether the visitor's open pages select it when it appears."""
    added_at: int = 0
    """The workspace's count of changes when the item was added."""
    token: str = field(default_factory=lambda: secrets.token_urlsafe(18))
    """Names the item in a download's address, where the workspace's key must never be."""


@dataclass(kw_only=True)
class Imported(WorkspaceItem):
    """Files of text. Unless it is an `OwnCorpus`, they give no corpus until the visitor corrects how they are read."""

    inputs: Inputs
    """How to read them, with all of the visitor's choices. `inputs.gold_sources()` gives their morphemes."""
    reading: Description
    stored_in: list[Path]
    """The folders of the last two readings. A count may still be using the earlier one."""
    edition: str = field(default_factory=new_edition)
    """Names this reading of the files, so that a result or a setting can tell whether it still fits."""
    corrections: Corrections = field(default_factory=Corrections)
    """The words whose cuts the visitor has corrected."""


@dataclass(kw_only=True)
class OwnCorpus(Imported):
    """Imported files that gave a corpus."""

    corpus: Corpus
    profiles: dict[str, Profile]


@dataclass(kw_only=True)
class OwnTokenizer(WorkspaceItem):
    """A tokenizer that the visitor uploaded, trained or adapted."""

    tokenizer: Tokenizer
    exported: Path
    """A Hugging Face tokenizer folder, which is what is published."""
    was_made_here: bool = False
    given: list[Path] = field(default_factory=list)
    """The files that it was opened from, if it was not made here."""
    split: str | None = None
    """How the visitor said that those split text."""
    succeeds: str | None = None
    """The name of the tokenizer that it improves on, and whose place it takes among the selected."""


@dataclass(kw_only=True)
class Export(WorkspaceItem):
    """A file made for downloading, such as a model card kit. It goes if room runs out, the superseded first."""

    is_upload: bool = False
    """Whether the visitor gave it, as with a file of gold. That cannot be made again, so the latest of a name stays."""


@dataclass(eq=False)
class WorkspaceJob(ABC):
    """What a workspace knows of a training or an adapting. `visit.BackgroundJob` carries it out."""

    what: str
    """The activity's name in messages, such as "Training"."""
    asked: Any
    """The request, so that a page can tell whether the result still answers its settings."""
    is_running: bool = True
    problem: str | None = None

    @property
    @abstractmethod
    def stage(self) -> Stage: ...

    @abstractmethod
    def cancel(self) -> None: ...


class Revision(NamedTuple):
    """The state of a workspace that a page has seen. It tells the page what is new, and whether anything has gone."""

    workspace: str
    changes: int
    held: int
    """How many corpora, tokenizers and running jobs the visitor would lose with the workspace."""

    def __str__(self) -> str:
        return f"{self.workspace}:{self.changes}:{self.held}"

    @classmethod
    def parse(cls, text: str | None) -> "Revision | None":
        try:
            workspace, changes, held = (text or "").split(":")
            return cls(workspace, int(changes), int(held))
        except ValueError:
            return None


class Host(Protocol):
    """What a workspace needs of `host.Workspaces`."""

    root: Path

    def admit(self, workspace: "Workspace", size: int) -> None: ...

    def note_size(self, workspace: "Workspace", size: int) -> None: ...


class Workspace:
    def __init__(
        self, host: Host, most_mb: int, slots: WorkerSlots | None = None, id_: str = "", *, is_kept: bool = False
    ) -> None:
        self._host = host
        self._id = id_ or secrets.token_hex(8)
        self._most_mb = most_mb
        self._lock = threading.RLock()

        # These are the visitor's work. Every file of it is under `folder`.
        self.folder = host.root / secrets.token_hex(8)
        self.records = self.folder / "training"
        """What this visitor's tokenizers learned from, which no other visitor may probe."""
        self.result: TrainingResult | None = None
        """The latest result. A job that is cancelled, or fails, leaves it in place."""
        self.settings: dict[str, Any] = {}
        """Those that a page starts with: an opened project's, or the latest where work is kept. Otherwise empty."""
        self._items: dict[str, WorkspaceItem] = {}
        self._colours: dict[str, str] = {}

        # The rest matters only to this server and to the pages that are open.
        self.slots = slots or WorkerSlots()
        self.last_seen = time.monotonic()
        self.closed = False
        self.is_kept = is_kept
        """Whether it is kept on its user's own computer, and so never expires."""
        self.keeping_problem = ""
        self.offered: Workspace | None = None
        """An opened project, while the visitor is asked whether it may replace their work."""
        self.successor: Workspace | None = None
        """What took its place when it was closed."""
        self.job: WorkspaceJob | None = None
        """The latest job, running or ended."""
        self.corpus_choices = 0
        """How often the visitor has chosen a corpus. A choice outranks an earlier upload that is still being read."""
        self.stopped: dict[str, str] = {}
        """The reason for each tokenizer that hung or crashed on this visitor's text. They are not run again."""
        self.newest_tickets: dict[tuple[str, str], int] = {}
        """The newest ticket for each page and result. A request with a lower one has been replaced."""
        self.cancelled_tickets: dict[tuple[str, str], int] = {}
        """The ticket that the visitor cancelled, for each page and result."""
        self.uploads = Uploads(host.root / "uploads", self._note_size)
        self.spare_bytes: float = 0
        """How far it may pass its limit, while a project is opened into it."""
        self.opening = threading.Lock()
        """Is held while a project is opened for this visitor, so that they never have more than one besides this."""
        self._saved = self.folder / "saved"
        self._saved_at: float | None = None
        self._tasks = 0
        self._writers = 0
        self._changes = 0
        self._answers: dict[str, tuple[object, object]] = {}

    @property
    def revision(self) -> Revision:
        held = len(self.corpora) + len(self.tokenizers)
        if self.job and self.job.is_running:
            held += 1
        return Revision(self._id, self._changes, held)

    @property
    def is_working(self) -> bool:
        return self._tasks > 0 or (self.job is not None and self.job.is_running)

    @property
    def is_busy(self) -> bool:
        """Whether something is running for it, or is on its way to it."""
        return self.is_working or self._writers > 0 or bool(self.uploads)

    @property
    def is_empty(self) -> bool:
        return not self._items and self.offered is None

    @property
    def is_unused(self) -> bool:
        return self._changes == 0 and not self.is_working

    @property
    def latest(self) -> "Workspace":
        """Itself, or what has since taken its place."""
        return self.successor.latest if self.successor else self

    @property
    def items(self) -> list[WorkspaceItem]:
        """Everything that the workspace holds, in the order in which it was first added."""
        with self._lock:
            return list(self._items.values())

    @property
    def corpora(self) -> dict[str, OwnCorpus]:
        return self._by_name(OwnCorpus)

    @property
    def tokenizers(self) -> dict[str, OwnTokenizer]:
        return self._by_name(OwnTokenizer)

    def find(self, token: str) -> WorkspaceItem | None:
        return self._items.get(token)

    def add(self, *items: WorkspaceItem) -> None:
        """Add the items as one change. One that has the token of an earlier item takes its place."""
        with self._lock:
            self.note_change()
            for item in items:
                item.added_at = self._changes
                self._items[item.token] = item
                self.stopped.pop(item.name, None)  # That was about an earlier tokenizer of this name.

    def add_export(self, name: str, path: Path, *, is_upload: bool = False) -> Export:
        """Offer `path`, which is in a `new_folder`. Earlier exports stay, since another tab may be offering one."""
        export = Export(name=name, description="", folder=path.parent, files=[path], is_upload=is_upload)
        with self._lock:
            self._items[export.token] = export
        return export

    def remove(self, token: str) -> None:
        with self._lock:
            item = self._items.pop(token, None)
            self.note_change()
            if item is None:
                return
            # The sizes of one training share a folder, which goes with the last of them.
            shared = self.folder / item.folder.relative_to(self.folder).parts[0]
            is_last = not any(other.folder.is_relative_to(shared) for other in self._items.values())
        shutil.rmtree(shared if is_last else item.folder, ignore_errors=True)
        self._remove_saved()  # It holds a copy.

    def remove_expired(self, now: float) -> None:
        self.uploads.remove_expired(now)
        if self._saved_at is not None and self._saved_at + SAVED_SECONDS <= now:
            self._remove_saved()

    def note_change(self) -> None:
        with self._lock:
            self._changes += 1

    def close(self) -> None:
        """Delete everything. Whatever is still running stops when it sees `closed`."""
        self.closed = True
        self.offer(None)
        self.uploads.remove_expired()
        shutil.rmtree(self.folder, ignore_errors=True)
        self._host.note_size(self, 0)

    def empty_copy(self) -> "Workspace":
        copy = Workspace(self._host, self._most_mb, self.slots, is_kept=self.is_kept)
        copy.opening = self.opening
        return copy

    def offer(self, opened: "Workspace | None") -> None:
        with self._lock:
            earlier, self.offered = self.offered, opened
        if earlier and earlier is not self.successor:
            earlier.close()
        if opened and self.closed:  # Nobody is left to be asked.
            self.offer(None)

    @contextmanager
    def holding_still(self) -> Iterator[None]:
        """Keep other threads from adding or removing items meanwhile."""
        with self._lock:
            yield

    @contextmanager
    def working(self) -> Iterator[None]:
        """Mark work that is about to add something, so that the visitor's pages ask for news more often."""
        with self._lock:
            self._tasks += 1
        try:
            yield
        finally:
            with self._lock:
                self._tasks -= 1

    def expect(self, files: Sequence[tuple[str, int]], *, is_project: bool = False) -> list[str]:
        """Give ids for uploading files of these names and sizes, if there is room for them.

        A project is to replace the work, so only other uploads count against it, and a full workspace can open one.
        """
        self._require_key()
        with self._lock:
            ids = self.uploads.announce(files)
            try:
                if is_project:
                    self._check_limit(self.uploads.size)
                    self._host.admit(self, self._bytes_on_disk())
                else:
                    self.require_room()
            except LimitError:
                self.uploads.remove(ids)
                raise
        return ids

    def require_room(self) -> None:
        """Raise `LimitError` unless all that is on disk may stay. Exports go first, if that makes it fit."""
        with self._lock:
            saved = bytes_under(self._saved)
            used = self._bytes_on_disk() - saved
            dropped = []
            for export in self._spare_exports():
                if used <= self._most_bytes:
                    break
                used -= BLOCK_BYTES + bytes_under(export.folder)
                dropped.append(export)
            self._check_limit(used)
            for export in dropped:
                del self._items[export.token]
                shutil.rmtree(export.folder, ignore_errors=True)
            self._host.admit(self, used + saved)

    @contextmanager
    def new_folder(self) -> Iterator[Path]:
        """A folder for a new item. It is kept unless the work that fills it fails, or there is no room for it."""
        self._require_key()
        folder = self.folder / secrets.token_hex(8)
        with self.filling(folder):
            folder.mkdir(parents=True)
            self.require_room()
            yield folder
            self.require_room()

    @contextmanager
    def saving(self) -> Iterator[Path]:
        """The folder for a project file, in place of the last. Work can be saved however full it or the host is."""
        self._require_key()
        self._remove_saved()
        with self.filling(self._saved):
            self._saved.mkdir(parents=True, exist_ok=True)
            yield self._saved
            size = self._bytes_on_disk()
            saved = bytes_under(self._saved)
            if self.is_empty or saved > size - saved + MB:  # It is more than a copy of the work.
                self._check_limit(saved)
                self._host.admit(self, size)
            self._saved_at = time.monotonic()

    @contextmanager
    def filling(self, folder: Path) -> Iterator[None]:
        """Remove a folder of the workspace if the work on it fails. What stays is counted, but is not refused."""
        with self._lock:
            self._writers += 1
        try:
            yield
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        finally:
            if self.closed:  # A worker may have written on after everything was deleted.
                shutil.rmtree(self.folder, ignore_errors=True)
            with self._lock:
                self._writers -= 1
                self._note_size()

    @contextmanager
    def reading_uploads(self, ids: Sequence[str]) -> Iterator[list[Path]]:
        """Give the uploaded files in a folder that lasts no longer than the reading."""
        with self.new_folder() as folder:
            yield self.uploads.take(ids, folder)
            shutil.rmtree(folder)

    def recall(self, topic: str, question: object, answer: Callable[[], T]) -> T:
        """The last answer on `topic` if the question is the same, so that opening a tab again repeats no slow work."""
        last_question, last_answer = self._answers.get(topic, (None, None))
        if last_question == question:
            return cast(T, last_answer)
        new_answer = answer()
        self._answers[topic] = (question, new_answer)
        return new_answer

    def free_tokenizer_name(self, stem: str) -> str:
        """A name to which any size can be added: `my-kabyle`, or `my-kabyle2` once `my-kabyle-600` exists."""
        taken = [f"{name}-" for name in self.tokenizers]
        name = OWN_PREFIX + stem
        numbers = itertools.count(2)
        while any(other.startswith(f"{name}-") for other in taken):
            name = f"{OWN_PREFIX}{stem}{next(numbers)}"
        return name

    def free_corpus_name(self, wanted: str) -> str:
        name = wanted
        numbers = itertools.count(2)
        while name in self.corpora:
            name = f"{wanted} ({next(numbers)})"
        return name

    def colour_of(self, name: str, selected: Sequence[str]) -> str:
        """A tokenizer keeps its colour, unless the palette runs out while it is not selected."""
        with self._lock:
            if name not in self._colours:
                if len(self._colours) >= len(COLOURS):
                    self._colours = {other: colour for other, colour in self._colours.items() if other in selected}
                taken = list(self._colours.values())
                self._colours[name] = min(COLOURS, key=taken.count)
            return self._colours[name]

    def _by_name(self, kind: type[Item]) -> dict[str, Item]:
        return {item.name: item for item in self.items if isinstance(item, kind)}

    @property
    def _most_bytes(self) -> float:
        return self._most_mb * MB + self.spare_bytes

    def _require_key(self) -> None:
        if self._most_mb < 0:
            raise LimitError("This page cannot store anything for you. Reload it, and try again.")

    def _check_limit(self, size: int) -> None:
        if size <= self._most_bytes:
            return
        problem = (
            f"There is no room for that: with it, your files and their working copies would take "
            f"{math.ceil(10 * size / MB) / 10:,.1f} MB, and the limit is {self._most_mb:,} MB."
        )
        if self.revision.held and not self.opening.locked():
            problem += " Remove something under “Your files and tokenizers”, after downloading what you want to keep."
        raise LimitError(problem)

    def _spare_exports(self) -> list[Export]:
        """Those that may go, in the order in which they should."""
        latest = self._by_name(Export).values()
        exports = [item for item in self.items if isinstance(item, Export) and item.folder != self._saved]
        superseded = [export for export in exports if export not in latest]
        return superseded + [export for export in exports if export in latest and not export.is_upload]

    def _bytes_on_disk(self) -> int:
        return bytes_under(self.folder) + self.uploads.size

    def _note_size(self) -> None:
        with self._lock:
            if not self._writers:
                with suppress(OSError):
                    self.folder.rmdir()  # This fails unless it is empty.
            self._host.note_size(self, self._bytes_on_disk())

    def _remove_saved(self) -> None:
        with self._lock:
            self._items = {token: item for token, item in self._items.items() if item.folder != self._saved}
            self._saved_at = None
        shutil.rmtree(self._saved, ignore_errors=True)
        self._note_size()


def bytes_under(folder: Path) -> int:
    used = 0
    for parent, folders, files in os.walk(folder):
        used += BLOCK_BYTES * len(folders)
        for name in files:
            with suppress(OSError):  # Other work of the visitor's may be moving it.
                used += max(Path(parent, name).lstat().st_size, BLOCK_BYTES)
    return used
