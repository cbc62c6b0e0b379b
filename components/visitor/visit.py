"""One request of one visitor. A handler reaches tokenizers, corpora and workers only through this."""

import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from tokenloupe.comparing.profile import Profile
from tokenloupe.corpora.corpus import Corpus
from tokenloupe.corpora.udhr import bundled_corpus
from tokenloupe.errors import CorpusError, TokenizerError, TokenloupeError, WorkerError
from tokenloupe.limits import check_count
from tokenloupe.splitting.segments import Split, split_window
from tokenloupe.tokenizer.handle import Tokenizer

from ..backend.pools import PoolName
from ..backend.services import LOAD_WAIT_SECONDS, Services
from ..backend.shelf import Failure
from .belongings import OwnCorpus
from .selection import Selection
from .workspace import OWN_PREFIX, Workspace

T = TypeVar("T")
Updates = dict[Any, Any]
"""New values, by the component that gets each."""

BUNDLED = "/bundled"
"""The name of the bundled text among a visitor's corpora. No file can have it."""


class StoppedError(TokenloupeError):
    """The work is no longer wanted. It is no WorkerError, so that no tokenizer is blamed for it."""


class Visit:
    def __init__(self, services: Services, workspace: Workspace) -> None:
        self.services = services
        self.workspace = workspace
        self.limits = services.limits
        self.stage: tuple[str, float | None] | None = None
        """What is being done, and the share of it that is done where that is known."""
        self.so_far: Updates = {}
        """What to show until the result is there."""
        self._stop_reason: str | None = None
        self._load = partial(services.load, workspace.turns)

    def stop(self, reason: str) -> None:
        self._stop_reason = reason

    def check(self) -> None:
        """Raises if the work is no longer wanted."""
        if self.workspace.closed:
            raise StoppedError("Your files and tokenizers were deleted, so this was stopped.")
        if self._stop_reason is not None:
            raise StoppedError(self._stop_reason)

    def progress(self, stage: str, share: float | None = None) -> None:
        self.check()
        self.stage = (stage, share)

    def select(self, specs: Sequence[str] | None, *, wait: bool = True) -> Selection:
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
        selection = self.select([spec or ""])
        selection.require_any()
        return selection.ready[0]

    def wait_for(self, keys: Sequence[str]) -> None:
        shared = [key for key in keys if not self.is_own_name(key)]
        deadline = time.monotonic() + LOAD_WAIT_SECONDS
        while not self.services.shelf.request(shared, self._load, 0.2) and time.monotonic() < deadline:
            self.progress("Loading tokenizers")

    def look_up(self, key: str) -> Tokenizer | Failure | None:
        """None while it is loading."""
        if key in self.workspace.stopped:
            return Failure(self.workspace.stopped[key], 0)
        if self.is_own_name(key):
            own = self.workspace.tokenizers.get(key)
            found = own.tokenizer if own else Failure(f"{key} is no longer here. {self.keeping_note()}", 0)
            return self._with_records(found)
        return self._with_records(self.services.shelf.peek(key, self._load))

    def _with_records(self, found: Tokenizer | Failure | None) -> Tokenizer | Failure | None:
        """So that one which this visitor made is known by its content, even when they upload or publish it."""
        return replace(found, records=self.workspace.records) if isinstance(found, Tokenizer) else found

    def retry(self, key: str) -> None:
        self.workspace.stopped.pop(key, None)
        if not self.is_own_name(key):
            self.services.shelf.request([key], self._load, retry_after=0)

    def is_own_name(self, key: str) -> bool:
        return key.startswith(OWN_PREFIX) and "/" not in key and key not in self.services.catalog

    def keeping_note(self) -> str:
        minutes = self.limits.keep_minutes
        return f"Your files and tokenizers are kept for {minutes} minutes after you leave, unless the server restarts."

    def own_corpus(self, name: str | None) -> OwnCorpus | None:
        """None for the bundled text. One that has gone is an error, never the bundled text in its place."""
        if not name or name == BUNDLED:
            return None
        own = self.workspace.corpora.get(name)
        if own is None:
            raise CorpusError(f"{name} is no longer here. {self.keeping_note()}")
        return own

    def corpus(self, name: str | None) -> Corpus:
        own = self.own_corpus(name)
        return own.corpus if own else bundled_corpus()

    def edition_of(self, name: str | None) -> str:
        """Changes whenever that name comes to stand for other texts."""
        own = self.own_corpus(name)
        return f"{self.workspace.revision.workspace}:{own.added_at}" if own else BUNDLED

    def profiles_of(self, corpus: Corpus) -> dict[str, Profile]:
        if corpus is bundled_corpus():
            return self.services.counts.bundled_profiles
        for own in self.workspace.corpora.values():
            if own.corpus is corpus:
                return own.profiles
        return {}

    def take_uploads(self, paths: Sequence[str], folder: Path) -> list[Path]:
        """Copy into `folder` what the browser has just uploaded. The browser names the paths, so they are checked."""
        copies: list[Path] = []
        for name in paths:
            path = Path(name).resolve()
            if not path.is_relative_to(self.services.folder.uploads) or not path.is_file():
                raise CorpusError(f"{path.name} did not arrive. Upload it again.")
            self.workspace.uploads.add(path)
            if folder / path.name in copies:
                raise CorpusError(f"Two of the files are called {path.name}. Rename one, or put them in a zip.")
            copies.append(Path(shutil.copy(path, folder)))
        return copies

    def in_worker(self, pool: PoolName, work: Callable[[], T], what: str, seconds: int | None = None) -> T:
        """`work` must be picklable. It is stopped if it takes too long, or is no longer wanted."""
        self.check()
        seconds = seconds or self._usual_seconds(pool)
        turns = self.workspace.turns
        return self.services.pools.run(pool, turns, work, what=what, seconds=seconds, while_waiting=self.check)

    def run(self, tokenizer: Tokenizer, work: Callable[[], T]) -> T:
        """Short work on `tokenizer`: here if it is trusted, else in a worker that can be killed."""
        if tokenizer.trusted:
            return work()
        return self.in_worker("quick", work, tokenizer.label)

    def run_each(self, selection: Selection, work: Callable[..., T], *arguments: object) -> dict[str, T]:
        """`work(tokenizer, *arguments)`, by tokenizer name. One that fails leaves the selection with a note."""
        results = {}
        for tokenizer in selection.ready:
            try:
                results[tokenizer.name] = self.run(tokenizer, partial(work, tokenizer, *arguments))
            except (TokenizerError, WorkerError) as error:
                selection.leave_out(tokenizer, _naming(tokenizer.label, str(error)))
                if isinstance(error, WorkerError):
                    self.workspace.stopped[tokenizer.name] = str(error)
        selection.require_any()
        return results

    def split_each(self, selection: Selection, text: str, options: Sequence[str], window: range) -> dict[str, Split]:
        check_count("The text", len(text), self.limits.text_characters, "characters")
        bos_eos = "bos_eos" in options
        specials_as_text = "specials_as_text" in options
        return self.run_each(selection, split_window, text, window, bos_eos, specials_as_text)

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
        return _naming(label, failure.reason)

    def _usual_seconds(self, pool: PoolName) -> int:
        special = {"quick": self.limits.split_seconds, "training": self.limits.train_seconds}
        return special.get(pool, self.limits.compare_seconds)


def passing_visit(services: Services) -> Visit:
    return Visit(services, services.workspaces.passer_by())


def _naming(label: str, message: str) -> str:
    return message if label in message else f"{label}: {message}"
