"""The one way to run work that can hang or abort: a killable process with time and memory caps."""

import multiprocessing
import os
import pickle
import sys
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar, cast

from pebble import ProcessExpired, ProcessPool

from .errors import WorkerError
from .limits import MB, check_size
from .memory import cap_numpy_threads, collect_garbage_seldom

# MERGED Where a feature's slow steps run. The front end chooses: in this process, or in workers.


T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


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


# MERGED The one way to run work that can hang or abort: a killable process with time and memory caps.


MOST_RESULT_MB = 100


@dataclass(frozen=True)
class Job(Generic[T]):
    future: Future[bytes]
    what: str
    seconds: int | None

    def finished(self, within: float) -> bool:
        wait([self.future], timeout=within)
        return self.future.done()

    def cancel(self) -> None:
        self.future.cancel()

    def result(self) -> T:
        try:
            return cast(T, pickle.loads(self.future.result()))
        except CancelledError:
            raise WorkerError(f"{self.what} was cancelled.") from None
        except TimeoutError:
            raise WorkerError(f"{self.what} took over {self.seconds:,} seconds and was stopped.") from None
        except (ProcessExpired, BrokenProcessPool, MemoryError):
            raise WorkerError(f"{self.what} crashed or ran out of memory, and was stopped.") from None


class Workers:
    """A pool that starts on first use. With `fresh`, each job has a new process, which frees its memory."""

    def __init__(
        self, count: int, memory_mb: int | None = None, *, fresh: bool = False, cache_mb: int | None = None
    ) -> None:
        self._count, self._memory_mb, self._fresh, self._cache_mb = count, memory_mb, fresh, cache_mb
        self._pool: ProcessPool | None = None
        self._lock = threading.Lock()

    def submit(self, work: Callable[[], T], *, what: str, seconds: int | None) -> Job[T]:
        with self._lock:
            if self._pool is None or not self._pool.active:
                self._pool = ProcessPool(
                    max_workers=self._count,
                    max_tasks=1 if self._fresh else 0,
                    initializer=_restrain,
                    initargs=[self._memory_mb, self._cache_mb],
                    # Forking a process that has threads can deadlock the child.
                    context=multiprocessing.get_context("spawn"),
                )
            future = self._pool.schedule(_bounded, [work, what], timeout=seconds)
        return Job(cast(Future[bytes], future), what, seconds)

    def close(self) -> None:
        with self._lock:
            if self._pool is not None:
                self._pool.stop()
                self._pool.join()
                self._pool = None


def _bounded(work: Callable[[], object], what: str) -> bytes:
    """A worker has a cap on its memory, but the process that receives its result has none."""
    result = pickle.dumps(work())
    check_size(f"{what}: its result", len(result), MOST_RESULT_MB)
    return result


def _restrain(memory_mb: int | None, cache_mb: int | None) -> None:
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
