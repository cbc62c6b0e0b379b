"""The server's worker processes, shared fairly among visitors.

There is one pool for each kind of work, so a long training never holds up someone who is typing or uploading. Each pool
has two workers and a visitor may hold only one of them, so no visitor can keep the others waiting.
"""

import tempfile
import threading
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Literal, TypeVar, get_args

from tokenloupe.limits import Limits
from tokenloupe.workers import Job, Workers

T = TypeVar("T")
PoolName = Literal["quick", "reading", "counting", "training"]

_WORKERS = 2
_POLL_SECONDS = 0.1
# Stopping a job kills its worker, whose successor must load everything again. A short job is cheaper to let finish.
_GRACE_SECONDS = 1.5


class WorkerSlots:
    """One visitor's right to one worker of each pool."""

    def __init__(self) -> None:
        self.locks = {name: threading.Lock() for name in get_args(PoolName)}


class Pools:
    def __init__(self, limits: Limits, folder: Path) -> None:
        """Jobs have their temporary files under `folder`, where those of one that was killed can be removed."""
        self._folder = folder
        # A comparison counts one tokenizer after another, so its workers need not keep many loaded.
        counting_cache_mb = max(limits.cache_mb // 8, 1)
        self._pools: dict[PoolName, Workers] = {
            "quick": Workers(_WORKERS, limits.worker_mb),
            "reading": Workers(_WORKERS, limits.worker_mb),
            "counting": Workers(_WORKERS, limits.worker_mb, cache_mb=counting_cache_mb),
            "training": Workers(_WORKERS, limits.worker_mb, fresh=True),
        }

    def run(
        self,
        pool: PoolName,
        slots: WorkerSlots,
        work: Callable[[], T],
        *,
        what: str,
        seconds: int,
        while_waiting: Callable[[], None] = lambda: None,
    ) -> T:
        """Wait for the visitor's slot, then run `work` in a worker. If `while_waiting` raises, the job is stopped."""
        slot = slots.locks[pool]
        while not slot.acquire(timeout=_POLL_SECONDS):
            while_waiting()
        try:
            with tempfile.TemporaryDirectory(prefix="job-", dir=self._folder, ignore_cleanup_errors=True) as scratch:
                job = self._pools[pool].submit(partial(_with_scratch, scratch, work), what=what, seconds=seconds)
                return _result(job, while_waiting)
        finally:
            slot.release()

    def close(self) -> None:
        for workers in self._pools.values():
            workers.close()


def _with_scratch(folder: str, work: Callable[[], T]) -> T:
    tempfile.tempdir = folder
    try:
        return work()
    finally:
        tempfile.tempdir = None


def _result(job: Job[T], while_waiting: Callable[[], None]) -> T:
    started = time.monotonic()
    try:
        while not job.finished(within=_POLL_SECONDS):
            if time.monotonic() - started > _GRACE_SECONDS:
                while_waiting()
        return job.result()
    finally:
        job.cancel()
