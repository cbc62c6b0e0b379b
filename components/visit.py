"""One request of one visitor.

An event's handler is given a `Visit`, and reaches tokenizers, corpora and workers only through it. That is how each
visitor sees only their own work, stays within the limits, and can stop what they no longer want.
"""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from tokenloupe.comparing.counting import Profile
from tokenloupe.corpora.corpus import Corpus, bundled_corpus
from tokenloupe.errors import CorpusError, OptionError, TokenizerError, TokenloupeError, WorkerError
from tokenloupe.limits import check_count
from tokenloupe.progress import latest
from tokenloupe.splitting.segments import Split, split_window
from tokenloupe.tokenizer.handle import Tokenizer

from .pools import PoolName
from .services import LOAD_WAIT_SECONDS, STOPPING, Failure, Services
from .workspace import OWN_PREFIX, OwnCorpus, Stage, Workspace, WorkspaceJob

BUNDLED_CORPUS = "/bundled"
"""The name of the bundled text among a visitor's corpora. No file can have it."""
NONE_CHOSEN = "Choose a tokenizer at the top of the page."

T = TypeVar("T")
Updates = dict[Any, Any]
"""New values, by the component that gets each."""


class StoppedError(TokenloupeError):
    """The work is no longer wanted. It is no WorkerError, so that no tokenizer is blamed for it."""


@dataclass
class Selection:
    """The tokenizers that a visitor has chosen: those that can be used, and a note on each of the others."""

    ready: list[Tokenizer] = field(default_factory=list)
    colours: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def labels(self) -> dict[str, str]:
        return {tokenizer.name: tokenizer.label for tokenizer in self.ready}

    def leave_out(self, tokenizer: Tokenizer, note: str) -> None:
        self.ready = [other for other in self.ready if other != tokenizer]
        self.notes.append(note)

    def nothing_ready(self) -> TokenizerError:
        return TokenizerError(" ".join(self.notes) or NONE_CHOSEN)

    def require_any(self) -> None:
        if not self.ready:
            raise self.nothing_ready()


class Visit:
    def __init__(self, services: Services, workspace: Workspace, key: str = "") -> None:
        self.services = services
        self.key = key
        self.workspace = workspace
        self.limits = services.limits
        self.stage: Stage | None = None
        self.so_far: Updates = {}
        """What to show until the result is there."""
        self._stop_reason: str | None = None
        self._load = partial(services.load, workspace.slots)

    def stop(self, reason: str) -> None:
        self._stop_reason = reason

    def check(self) -> None:
        """Raise `StoppedError` if the work is no longer wanted."""
        self._check_not_closed()
        if self._stop_reason is not None:
            raise StoppedError(self._stop_reason)

    @contextmanager
    def interruptible(self) -> Iterator[None]:
        """Closing the workspace or the server takes files and threads from under its work, which is then no fault."""
        try:
            yield
        except Exception:
            self._check_not_closed()
            raise

    def progress(self, stage: str, share: float | None = None) -> None:
        self.check()
        self.stage = (stage, share)

    def select(self, specs: Sequence[str] | None, *, wait: bool = True) -> Selection:
        """Load the tokenizers that the picker names. One that fails becomes a note, and the rest go on."""
        keys = self._keys(specs)
        if wait:
            self.wait_for(keys)
        selection = Selection()
        for key in keys:
            found = self.look_up(key)
            if isinstance(found, Tokenizer):
                selection.ready.append(found)
                selection.colours[found.name] = self.workspace.colour_of(key, keys)
            else:
                selection.notes.append(self._note_on(key, found))
        return selection

    def one(self, spec: str | None) -> Tokenizer:
        """Load one tokenizer, or raise the reason why it cannot be used."""
        selection = self.select([spec or ""])
        selection.require_any()
        return selection.ready[0]

    def wait_for(self, keys: Sequence[str]) -> None:
        shared = [key for key in keys if not self.is_own_name(key)]
        deadline = time.monotonic() + LOAD_WAIT_SECONDS
        while not self.services.loader.request(shared, self._load, 0.2) and time.monotonic() < deadline:
            self.progress("Loading tokenizers")

    def look_up(self, key: str) -> Tokenizer | Failure | None:
        """The tokenizer, the reason why it cannot be used, or None while it is loading."""
        if key in self.workspace.stopped:
            return Failure(self.workspace.stopped[key])
        if not self.is_own_name(key):
            found = self.services.loader.peek(key, self._load)
        elif own := self.workspace.tokenizers.get(key):
            found = own.tokenizer
        else:
            return Failure(f"{key} is no longer here. {self.keeping_note()}")
        # With the records, a tokenizer that this visitor made is recognised even after they upload or publish it.
        return replace(found, records=self.workspace.records) if isinstance(found, Tokenizer) else found

    def retry(self, key: str) -> None:
        self.workspace.stopped.pop(key, None)
        if not self.is_own_name(key):
            self.services.loader.request([key], self._load, retry_after=0)

    def is_own_name(self, key: str) -> bool:
        return key.startswith(OWN_PREFIX) and "/" not in key and key not in self.services.catalog

    def has_gone(self, key: str) -> bool:
        """Whether this names a tokenizer of the visitor's that their workspace no longer holds."""
        return self.is_own_name(key) and key not in self.workspace.tokenizers

    def keeping_note(self) -> str:
        if self.workspace.is_kept:
            return "Your work is kept on this computer until you delete it."
        minutes = self.limits.keep_minutes
        return f"Your work is kept for {minutes} minutes after you leave, unless the server restarts or fills up."

    def own_corpus(self, name: str | None) -> OwnCorpus | None:
        """The visitor's corpus, or None for the bundled text. One that has gone is an error, and gets no stand-in."""
        if not name or name == BUNDLED_CORPUS:
            return None
        own = self.workspace.corpora.get(name)
        if own is None:
            raise CorpusError(f"{name} is no longer here. {self.keeping_note()}")
        return own

    def corpus(self, name: str | None) -> Corpus:
        own = self.own_corpus(name)
        return own.corpus if own else bundled_corpus()

    def edition_of(self, name: str | None) -> str:
        """A string that changes whenever the corpus's name comes to stand for other texts."""
        own = self.own_corpus(name)
        return own.edition if own else BUNDLED_CORPUS

    def profiles_of(self, corpus: Corpus) -> dict[str, Profile]:
        if corpus is bundled_corpus():
            return self.services.counts.bundled_profiles
        for own in self.workspace.corpora.values():
            if own.corpus is corpus:
                return own.profiles
        return {}

    def in_worker(self, pool: PoolName, work: Callable[[], T], what: str, seconds: int | None = None) -> T:
        """Run `work`, which must be picklable. It is stopped if it takes too long, or is no longer wanted."""
        self.check()
        pool_seconds = {"quick": self.limits.split_seconds, "training": self.limits.train_seconds}
        seconds = seconds or pool_seconds.get(pool, self.limits.compare_seconds)
        slots = self.workspace.slots
        return self.services.pools.run(pool, slots, work, what=what, seconds=seconds, while_waiting=self.check)

    def run(self, tokenizer: Tokenizer, work: Callable[[], T]) -> T:
        """Run short work on `tokenizer`: in this process if it is trusted, and else in a worker that can be killed."""
        if tokenizer.trusted:
            return work()
        return self.in_worker("quick", work, tokenizer.label)

    def run_each(self, selection: Selection, work: Callable[..., T], *arguments: object) -> dict[str, T]:
        """Run `work(tokenizer, *arguments)` for each, by name. One that fails leaves the selection with a note."""
        results = {}
        for tokenizer in selection.ready:
            try:
                results[tokenizer.name] = self.run(tokenizer, partial(work, tokenizer, *arguments))
            except (TokenizerError, WorkerError) as error:
                selection.leave_out(tokenizer, _with_label(tokenizer.label, str(error)))
                if isinstance(error, WorkerError):
                    self.workspace.stopped[tokenizer.name] = str(error)
        selection.require_any()
        return results

    def split_each(self, selection: Selection, text: str, options: Sequence[str], window: range) -> dict[str, Split]:
        check_count("The text", len(text), self.limits.text_characters, "characters")
        bos_eos = "bos_eos" in options
        specials_as_text = "specials_as_text" in options
        return self.run_each(selection, split_window, text, window, bos_eos, specials_as_text)

    def _check_not_closed(self) -> None:
        if self.services.is_closing:
            raise StoppedError(STOPPING)
        if self.workspace.closed:
            raise StoppedError("Your files and tokenizers were deleted, so this was stopped.")

    def _keys(self, specs: Sequence[str] | None) -> list[str]:
        typed = [spec for spec in specs or [] if spec and spec.strip()]
        keys = list(dict.fromkeys(map(self.services.key_of, typed)))
        check_count("The comparison", len(keys), self.limits.tokenizers, "tokenizers")
        return keys

    def _note_on(self, key: str, failure: Failure | None) -> str:
        entry = self.services.catalog.get(key)
        label = entry.label if entry else key
        if failure is None:
            return f"{label} is loading…"
        return _with_label(label, failure.reason)


class BackgroundJob(WorkspaceJob):
    """Work that goes on without a connection, such as training. The visitor's pages find it in the workspace."""

    def __init__(self, visit: Visit, what: str, asked: Any) -> None:
        super().__init__(what, asked)
        self.log: Path | None = None
        """Where the worker reports its progress."""
        # The request that starts the job ends long before it, and must not stop it.
        self.visit = Visit(visit.services, visit.workspace)

    @property
    def stage(self) -> Stage:
        if self.log and self.log.exists():
            return latest(self.log)
        return self.visit.stage or ("Waiting to start", None)

    def start(self, work: Callable[["BackgroundJob"], object]) -> None:
        workspace = self.visit.workspace
        with workspace.holding_still():
            if workspace.job and workspace.job.is_running:
                raise OptionError(f"{workspace.job.what} is still going on. Wait for it, or cancel it.")
            workspace.job = self
        workspace.note_change()
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def cancel(self) -> None:
        self.visit.stop(f"{self.what} was cancelled.")

    def _run(self, work: Callable[["BackgroundJob"], object]) -> None:
        try:
            with self.visit.interruptible():
                work(self)
        except TokenloupeError as error:
            self.problem = str(error)
        except Exception:  # Nobody is waiting on this thread, so the visitor would never hear of it.
            logging.getLogger(__name__).exception("%s failed", self.what)
            self.problem = f"{self.what} failed, through a fault in tokenloupe."
        self.is_running = False
        self.visit.workspace.note_change()


def keyless_visit(services: Services) -> Visit:
    """A visit by the API or an embed, which can own nothing."""
    return Visit(services, services.workspaces.keyless())


def _with_label(label: str, message: str) -> str:
    return message if label in message else f"{label}: {message}"
