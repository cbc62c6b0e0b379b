"""A visitor's work: their corpora, tokenizers, exports and latest result.

A workspace belongs to a browser and not to a connection, so a reload or a network drop loses nothing. Each item keeps
its files in a folder of its own, and an imported one keeps the choices by which they were read. The browser holds the
page's settings (see `Page.settings`). `projects.py` saves all of this as one file.
"""

import itertools
import re
import secrets
import shutil
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from tokenloupe.comparing.counting import Profile
from tokenloupe.corpora.corpus import Corpus
from tokenloupe.corpora.loading import Inputs
from tokenloupe.corpora.views import Description
from tokenloupe.errors import LimitError
from tokenloupe.limits import MB, Limits
from tokenloupe.output.charts import COLOURS
from tokenloupe.tokenizer.handle import Tokenizer

from .corrections import Corrections
from .pools import WorkerSlots
from .training_result import TrainingResult

OWN_PREFIX = "my-"
"""Starts the name of each of a visitor's tokenizers, which keeps them apart from the catalog's."""
_KEY = re.compile(r"[0-9a-f]{32}")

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
    """A file made for downloading, such as a model card kit. All but the latest of a name go if room runs out."""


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


class Workspace:
    def __init__(self, root: Path, most_mb: int, slots: WorkerSlots | None = None, id_: str = "") -> None:
        self._id = id_ or secrets.token_hex(8)
        self._most_mb = most_mb
        self._lock = threading.RLock()

        # These are the visitor's work. Every file of it is under `folder`.
        self.folder = root / secrets.token_hex(8)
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
        self.is_kept = False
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
        self.uploads: set[Path] = set()
        """Gradio's own copies of this visitor's files."""
        self._saved = self.folder / "saved"
        self._tasks = 0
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

    def add_export(self, name: str, path: Path) -> Export:
        """Offer `path`, which is in a `new_folder`. Earlier exports stay, since another tab may be offering one."""
        export = Export(name=name, description="", folder=path.parent, files=[path])
        with self._lock:
            self._items[export.token] = export
        return export

    def remove(self, token: str) -> None:
        with self._lock:
            item = self._items.pop(token, None)
            self.note_change()
        if item:
            shutil.rmtree(item.folder, ignore_errors=True)
            self._remove_saved()  # It holds a copy.
            self._remove_uploads()

    def note_change(self) -> None:
        with self._lock:
            self._changes += 1

    def close(self) -> None:
        """Delete everything. Whatever is still running stops when it sees `closed`."""
        self.closed = True
        self.offer(None)
        self._remove_uploads()
        shutil.rmtree(self.folder, ignore_errors=True)

    def empty_copy(self) -> "Workspace":
        return Workspace(self.folder.parent, self._most_mb, self.slots)

    def offer(self, opened: "Workspace | None") -> None:
        with self._lock:
            earlier, self.offered = self.offered, opened
        if earlier and earlier is not self.successor:
            earlier.close()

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

    @contextmanager
    def new_folder(self, spare_mb: int = 0) -> Iterator[Path]:
        """A folder for a new item, if there is room. It is kept unless the work that fills it fails."""
        if self._most_mb < 0 or not self._make_room(self._most_mb + spare_mb):
            raise LimitError(
                f"What you have here fills the limit of {self._most_mb:,} MB. "
                "Remove something under “Your files and tokenizers”, after downloading what you want to keep."
            )
        self.folder.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        with self.filling(folder):
            yield folder

    @contextmanager
    def saving(self) -> Iterator[Path]:
        """The folder for a project file, in place of the last. It is not counted, so a full workspace can be saved."""
        if self._most_mb < 0:
            raise LimitError("There is nothing to save.")
        self._remove_saved()
        self._saved.mkdir(parents=True, exist_ok=True)
        with self.filling(self._saved):
            yield self._saved

    @contextmanager
    def filling(self, folder: Path) -> Iterator[None]:
        """Remove a folder from `new_folder` if the work on it fails."""
        try:
            yield
        except BaseException:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        finally:
            if self.closed:  # A worker may have written on after everything was deleted.
                shutil.rmtree(self.folder, ignore_errors=True)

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

    def _make_room(self, most_mb: int) -> bool:
        """Whether the workspace is within `most_mb`, after removing as few of the earlier exports as that takes."""
        with self._lock:
            latest = self._by_name(Export)
            exports = [item for item in self.items if isinstance(item, Export)]
            earlier = [export for export in exports if export is not latest[export.name]]
            while self._bytes_used() > most_mb * MB:
                if not earlier:
                    return False
                oldest = self._items.pop(earlier.pop(0).token)
                shutil.rmtree(oldest.folder, ignore_errors=True)
        return True

    def _bytes_used(self) -> int:
        used = 0
        for path in self.folder.rglob("*"):
            with suppress(OSError):  # Other work of the visitor's may be moving it.
                used += 0 if path.parent == self._saved else path.lstat().st_size
        return used

    def _remove_saved(self) -> None:
        with self._lock:
            self._items = {token: item for token, item in self._items.items() if item.folder != self._saved}
        shutil.rmtree(self._saved, ignore_errors=True)

    def _remove_uploads(self) -> None:
        while self.uploads:
            self.uploads.pop().unlink(missing_ok=True)


class Workspaces:
    """Every visitor's workspace, by the key that their browser holds."""

    def __init__(self, root: Path, limits: Limits) -> None:
        self._root = root
        self._limits = limits
        self._by_key: dict[str, Workspace] = {}
        self._keyless_slots = WorkerSlots()
        self._lock = threading.Lock()
        self.find_kept: Callable[[str], None] = lambda key: None
        """Is called for a key that has no workspace yet, and may `give` it one."""

    def open(self, key: str) -> Workspace:
        """The key's workspace, which is made if there is none. Each call puts off its expiry."""
        if not _KEY.fullmatch(key):
            return self.keyless()
        if key not in self._by_key:
            self.find_kept(key)
        with self._lock:
            if key not in self._by_key:
                self._by_key[key] = self.new()
            workspace = self._by_key[key]
            workspace.last_seen = time.monotonic()
            return workspace

    def peek(self, key: str) -> Workspace | None:
        return self._by_key.get(key)

    def new(self, id_: str = "") -> Workspace:
        """A workspace that no key has yet."""
        return Workspace(self._root, self._limits.visitor_mb, id_=id_)

    def give(self, key: str, workspace: Workspace) -> None:
        with self._lock:
            self._by_key[key] = workspace

    def keyless(self) -> Workspace:
        """A workspace with no room, for a request with no key. All such requests share one visitor's workers."""
        return Workspace(self._root, most_mb=-1, slots=self._keyless_slots)

    def find_item(self, token: str) -> WorkspaceItem | None:
        with self._lock:
            workspaces = list(self._by_key.values())
        for workspace in workspaces:
            item = workspace.find(token)
            if item:
                return item
        return None

    def renew(self, old: Workspace, new: Workspace | None = None) -> Workspace:
        """Delete everything in `old`, and give its keys `new`, or else an empty workspace."""
        new = new or old.empty_copy()
        new.is_kept = old.is_kept
        new.note_change()  # It is in use, even if it is empty.
        old.successor = new
        with self._lock:
            for key, workspace in self._by_key.items():
                if workspace is old:
                    self._by_key[key] = new
        old.close()
        return new

    def close_expired(self) -> None:
        cutoff = time.monotonic() - 60 * self._limits.keep_minutes
        self._close(lambda workspace: workspace.last_seen <= cutoff and not workspace.is_kept)

    def close(self) -> None:
        self._close(lambda workspace: True)

    def _close(self, is_due: Callable[[Workspace], bool]) -> None:
        with self._lock:
            keys = [key for key, workspace in self._by_key.items() if is_due(workspace)]
            expired = [self._by_key.pop(key) for key in keys]
        for workspace in expired:
            workspace.close()
