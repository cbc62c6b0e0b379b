"""Where slow work runs: in this process, or in a worker that can be killed.

A feature hands its slow steps to an `Executor`, and the front end chooses which. `Workers` is the one way to run what
can hang or abort, such as a visitor's tokenizer: each job has a cap on its time, and each process one on its memory.
"""

import multiprocessing
import os
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from multiprocessing.context import SpawnContext
from typing import TYPE_CHECKING, Generic, Protocol, TypeVar, cast
from weakref import WeakSet

from .errors import WorkerError
from .limits import MB, check_size
from .memory import cap_numpy_threads, collect_garbage_seldom

if TYPE_CHECKING:
    from multiprocessing.synchronize import RLock

    from pebble import ProcessPool

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

MOST_RESULT_MB = 100


class Pending(Protocol[T_co]):
    def result(self) -> T_co:
        """Waits for the work, and raises what it raised."""


class Executor(Protocol):
    def submit(self, work: Callable[[], T], *, what: str, seconds: int | None) -> Pending[T]:
        """`work` must be picklable. `what` names it in an error, and `seconds` is the time that it may take."""


@dataclass(frozen=True)
class _Deferred(Generic[T]):
    work: Callable[[], T]

    def result(self) -> T:
        return self.work()


class ThisProcess:
    """Does the work when its result is asked for, with no limit on its time."""

    def submit(self, work: Callable[[], T], *, what: str, seconds: int | None) -> Pending[T]:
        return _Deferred(work)


@dataclass(frozen=True)
class Job(Generic[T]):
    """Work that was handed to `Workers`. However its process ends, `result` raises an error that names the work."""

    future: Future[bytes]
    what: str
    seconds: int | None

    def finished(self, within: float) -> bool:
        wait([self.future], timeout=within)
        return self.future.done()

    def cancel(self) -> None:
        self.future.cancel()

    def result(self) -> T:
        from pebble import ProcessExpired

        try:
            return cast(T, pickle.loads(self.future.result()))
        except CancelledError:
            raise WorkerError(f"{self.what} was cancelled.") from None
        except TimeoutError:
            raise WorkerError(f"{self.what} took over {self.seconds:,} seconds and was stopped.") from None
        except (ProcessExpired, BrokenProcessPool, MemoryError):
            raise WorkerError(f"{self.what} crashed or ran out of memory, and was stopped.") from None


class _Spawning(SpawnContext):
    """Starts workers anew, since forking a process that has threads can deadlock the child.

    It also keeps a pool's locks. A pool that stops lets go of them before it ends its workers, and a worker that is
    still starting would fail to find them.
    """

    def __init__(self) -> None:
        self.locks: list[RLock] = []

    def RLock(self) -> "RLock":
        self.locks.append(super().RLock())
        return self.locks[-1]


class Workers:
    """A pool that starts on first use. With `fresh`, each job has a new process, which frees its memory."""

    def __init__(
        self, count: int, memory_mb: int | None = None, *, fresh: bool = False, cache_mb: int | None = None
    ) -> None:
        self._count, self._memory_mb, self._fresh, self._cache_mb = count, memory_mb, fresh, cache_mb
        self._pool: ProcessPool | None = None
        self._spawning = _Spawning()
        self._futures: WeakSet[Future[bytes]] = WeakSet()
        self._closed = False
        self._lock = threading.Lock()

    def submit(self, work: Callable[[], T], *, what: str, seconds: int | None) -> Job[T]:
        from pebble import ProcessPool

        with self._lock:
            if self._closed:
                raise WorkerError(f"{what} was cancelled.")
            if self._pool is None or not self._pool.active:
                self._stop_pool()
                self._pool = ProcessPool(
                    max_workers=self._count,
                    max_tasks=1 if self._fresh else 0,
                    initializer=_limit_worker,
                    initargs=[self._memory_mb, self._cache_mb],
                    context=self._spawning,
                )
            future = cast(Future[bytes], self._pool.schedule(_run_and_pickle, [work, what], timeout=seconds))
            self._futures.add(future)
        return Job(future, what, seconds)

    def close(self) -> None:
        """Cancel every job, and refuse any that come later."""
        with self._lock:
            self._closed = True
            self._stop_pool()

    def _stop_pool(self) -> None:
        for future in list(self._futures):
            future.cancel()
        if self._pool is not None:
            self._pool.stop()
            self._pool.join()
            self._pool = None
        self._spawning.locks.clear()


def _run_and_pickle(work: Callable[[], object], what: str) -> bytes:
    """Refuse a huge result: a worker has a cap on its memory, but the process that receives the result has none."""
    result = pickle.dumps(work())
    check_size(f"{what}: its result", len(result), MOST_RESULT_MB)
    return result


def _limit_worker(memory_mb: int | None, cache_mb: int | None) -> None:
    """Give a new worker a low priority and its memory cap, and make it end with its parent."""
    cap_numpy_threads()
    collect_garbage_seldom()
    if cache_mb is not None:
        os.environ["TOKENLOUPE_MAX_CACHE_MB"] = str(cache_mb)
    if sys.platform == "linux":
        import resource

        os.nice(10)  # People who are typing come first.
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if memory_mb is not None:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_mb * MB, memory_mb * MB))
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
