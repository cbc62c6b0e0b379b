"""What all visitors share, from the server's start to its end.

`Services` owns the catalog, the loaded tokenizers, the workers, the cache of counts and every visitor's workspace. A
thread of its own closes the workspaces that have expired, and keeps the disk and the memory within their limits.
"""

import gc
import logging
import math
import os
import tempfile
import threading
import time
from collections.abc import Callable, Container, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from cachetools import LRUCache

from tokenloupe.comparing.compare import Archive
from tokenloupe.comparing.counting import Profile
from tokenloupe.comparing.tally_cache import TallyCache
from tokenloupe.errors import SeveralTokenizersError, TokenloupeError
from tokenloupe.hub.disk_cache import own_cache, prune_cache
from tokenloupe.hub.repository import Access
from tokenloupe.limits import Limits
from tokenloupe.memory import release_freed_memory
from tokenloupe.output.files import Scratch
from tokenloupe.tokenizer.catalog import Catalog
from tokenloupe.tokenizer.handle import Tokenizer, opened
from tokenloupe.tokenizer.loading import from_entry, from_typed_id

from .host import Workspaces
from .pools import Pools, WorkerSlots

LOAD_WAIT_SECONDS = 120
RETRY_AFTER_SECONDS = 120
STOPPING = "The server is stopping."

_MOST_DEFAULTS = 8
_MOST_UNPINNED = 500
_LOADING_THREADS = 64
_HEAD_START_SECONDS = 5
_LARGE_CHARACTERS = 1_500_000
_SWEEP_SECONDS = 10
_SWEEPS_BETWEEN_COLLECTIONS = 6
_GRADIO_VARIABLE = "GRADIO_TEMP_DIR"

Load = Callable[[str], Tokenizer]


class Services:
    def __init__(self) -> None:
        self.limits = Limits.from_environment()
        self.catalog = Catalog.from_environment()
        self.defaults = [entry.name for entry in self.catalog.values() if entry.default]
        self.folder = ServerFolder()
        self.workspaces = Workspaces(self.folder.path / "workspaces", self.limits)
        self.anonymous = Access(self.folder.path / "hub", self.limits.tokenizer_mb)
        """How the Hub is reached for what visitors name: without the host's token, and with a cache of its own."""
        self.loader = TokenizerLoader(pinned=self.catalog)
        self.pools = Pools(self.limits, self.folder.path)
        self.counts = CountCache()
        self.launching = threading.Event()
        """Set once the page is built, and is about to be served."""
        self.first_result = threading.Event()
        """Set once a page has shown its first cuts."""
        # Large files are parsed on one thread, where each reuses the memory of the last. That halves the total.
        self._large_loads = ThreadPoolExecutor(1, thread_name_prefix="load-large")
        self._closing = threading.Event()

    @property
    def is_closing(self) -> bool:
        return self._closing.is_set()

    def start(self) -> None:
        # Loading a large vocabulary stalls the whole server for a second or so, so the first page goes first.
        # So does the launch, which Gradio gives up if it stalls for a few seconds.
        self._large_loads.submit(self.launching.wait)
        self._large_loads.submit(self.first_result.wait, _HEAD_START_SECONDS)
        self.request_defaults(0)
        threading.Thread(target=self._keep_tidy, daemon=True).start()

    def close(self) -> None:
        self._closing.set()
        self.launching.set()
        self.first_result.set()
        self.loader.close()
        self.workspaces.close()
        self.pools.close()
        self.folder.remove()

    def request_defaults(self, wait_seconds: float) -> None:
        self.loader.request(self.defaults, self.load_entry, wait_seconds)

    def loaded_defaults(self) -> list[str]:
        loaded = [name for name in self.defaults if isinstance(self.loader.peek(name, self.load_entry), Tokenizer)]
        return loaded[: min(_MOST_DEFAULTS, self.limits.tokenizers)]

    def key_of(self, spec: str) -> str:
        """The name under which the loader and the workspace keep the tokenizer that a visitor chose or typed."""
        entry = self.catalog.find(spec.strip())
        return entry.name if entry else spec.strip()[:300]

    def load(self, slots: WorkerSlots, key: str) -> Tokenizer:
        """Load a catalog entry, or a Hub id that a visitor typed. That is first opened in one of their workers."""
        if key in self.catalog:
            return self.load_entry(key)
        tokenizer = replace(from_typed_id(key, self.catalog, self.anonymous), trusted=False)
        work = partial(opened, tokenizer)
        return self.pools.run("quick", slots, work, what=tokenizer.label, seconds=self.limits.split_seconds)

    def load_entry(self, name: str) -> Tokenizer:
        tokenizer = from_entry(self.catalog[name], Access(max_mb=self.limits.tokenizer_mb))
        if len(tokenizer.read().json) > _LARGE_CHARACTERS:
            return self._large_loads.submit(self._open_unless_closing, tokenizer).result()
        return opened(tokenizer)

    def _open_unless_closing(self, tokenizer: Tokenizer) -> Tokenizer:
        return tokenizer if self._closing.is_set() else opened(tokenizer)

    def _keep_tidy(self) -> None:
        sweeps = 0
        while not self._closing.wait(_SWEEP_SECONDS):
            had_visitors = len(self.workspaces) > 0
            self.workspaces.close_expired()
            with suppress(OSError):  # A download may move a file while it is being counted.
                if prune_cache(self.folder.path / "hub", self.limits.cache_mb):
                    self.loader.forget_unpinned()
            sweeps += 1
            have_all_left = had_visitors and len(self.workspaces) == 0
            if have_all_left or sweeps % _SWEEPS_BETWEEN_COLLECTIONS == 0:
                gc.collect()  # A quiet server would not get round to it.
                release_freed_memory()


@dataclass(frozen=True)
class Failure:
    """Why a tokenizer did not load."""

    reason: str
    when: float = 0
    """The time of the failure by `time.monotonic`, which decides when it is tried again."""
    choices: tuple[str, ...] = ()
    """The files to choose from, where a repository holds several tokenizers."""


Loading = Future[Tokenizer | Failure]


class TokenizerLoader:
    """Loads tokenizers in the background. Each is fetched once, and a failure is remembered for a while.

    The methods take the caller's way to `load` a spec, which is called only if nobody has asked for that spec before.
    """

    def __init__(self, pinned: Container[str] = ()) -> None:
        """The `pinned` names stay loaded, however many others are asked for."""
        self._pinned_names = pinned
        self._pinned: dict[str, Loading] = {}
        self._unpinned = _Unpinned(_MOST_UNPINNED)
        self._closed = False
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(_LOADING_THREADS, thread_name_prefix="load")

    def peek(self, spec: str, load: Load) -> Tokenizer | Failure | None:
        """The outcome so far, or None while loading. This starts a first load, but never waits or retries."""
        return _outcome(spec, self._loading(spec, load, retry_after=math.inf))

    def request(
        self, specs: Sequence[str], load: Load, wait_seconds: float = 0, retry_after: float = RETRY_AFTER_SECONDS
    ) -> bool:
        """Start what is missing, retry what failed long enough ago, and say whether every load has ended."""
        loadings = [self._loading(spec, load, retry_after) for spec in specs]
        wait(loadings, timeout=wait_seconds)
        return all(loading.done() for loading in loadings)

    def forget_unpinned(self) -> None:
        with self._lock:
            self._unpinned = _Unpinned(_MOST_UNPINNED)

    def close(self) -> None:
        """Requests go on arriving until the process ends. What they ask to load then fails at once."""
        with self._lock:
            self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _loading(self, spec: str, load: Load, retry_after: float) -> Loading:
        with self._lock:
            loadings = self._pinned if spec in self._pinned_names else self._unpinned
            loading = loadings.get(spec)
            if loading is None or _failed_seconds_ago(spec, loading) > retry_after:
                if self._closed:
                    loading = Future()
                    loading.set_result(Failure(STOPPING))
                else:
                    loading = self._threads.submit(self._attempt, spec, load)
                loadings[spec] = loading
            return loading

    def _attempt(self, spec: str, load: Load) -> Tokenizer | Failure:
        try:
            return load(spec)
        except SeveralTokenizersError as error:
            return Failure(str(error), time.monotonic(), error.choices)
        except TokenloupeError as error:
            return Failure(str(error), time.monotonic())
        except Exception:  # One failure, even a bug of ours, must not take the other tokenizers with it.
            if self._closed:  # Its folder or its threads were taken away.
                return Failure(STOPPING)
            logging.getLogger(__name__).exception("Loading %s failed", spec)
            return Failure(f"{spec} could not be loaded, through a fault in tokenloupe.", time.monotonic())


class _Unpinned(LRUCache[str, Loading]):
    def popitem(self) -> tuple[str, Loading]:
        """Cancel a load that is evicted before it has started, so that the queue of loads is bounded too."""
        spec, loading = super().popitem()
        loading.cancel()
        return spec, loading


def _outcome(spec: str, loading: Loading) -> Tokenizer | Failure | None:
    if loading.cancelled():
        return Failure(f"{spec} was not loaded, as the server is busy. Try again.", -math.inf)
    return loading.result() if loading.done() else None


def _failed_seconds_ago(spec: str, loading: Loading) -> float:
    outcome = _outcome(spec, loading)
    if isinstance(outcome, Failure):
        return time.monotonic() - outcome.when
    return -math.inf


class CountCache:
    """What has been counted for comparisons, so that no text is counted twice with one tokenizer."""

    def __init__(self) -> None:
        self.bundled_profiles: dict[str, Profile] = {}
        self.archive = Archive(own_cache() / "comparisons")
        self.tallies = TallyCache()


class ServerFolder(Scratch):
    """The one folder that holds all of the visitors' files, uploads included. It does not outlast its server."""

    def __init__(self) -> None:
        parent = Path(os.environ.get(_GRADIO_VARIABLE) or tempfile.gettempdir()).resolve()
        parent.mkdir(parents=True, exist_ok=True)
        super().__init__(parent, "tokenloupe-server-")

    def keep_gradio_off_the_disk(self) -> None:
        """Give Gradio a file for its cache's folder. It would store what any request asks it to, with no bound."""
        no_folder = self.path / "gradio"
        no_folder.touch()
        os.environ[_GRADIO_VARIABLE] = str(no_folder)
