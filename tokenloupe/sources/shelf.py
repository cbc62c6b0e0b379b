"""Background loading for the page: each tokenizer is fetched once, and a failure is remembered for a while."""

import logging
import threading
import time
from collections.abc import Callable, Container, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass

from cachetools import LRUCache

from ..errors import SeveralTokenizersError, TokenloupeError
from ..tokenizer.tokenizer import Tokenizer

RETRY_AFTER_SECONDS = 120


@dataclass(frozen=True)
class Failure:
    reason: str
    at: float
    choices: tuple[str, ...] = ()


class Shelf:
    def __init__(self, load: Callable[[str], Tokenizer], retry_after: float = RETRY_AFTER_SECONDS) -> None:
        self._load, self._retry_after = load, retry_after
        self._futures: LRUCache[str, Future[Tokenizer | Failure]] = LRUCache(500)
        self._lock = threading.Lock()
        self._threads = ThreadPoolExecutor(16, thread_name_prefix="load")

    def peek(self, spec: str) -> Tokenizer | Failure | None:
        """Never waits and never retries. None while the tokenizer is on its way."""
        future = self._future(spec, retry=False)
        return future.result() if future.done() else None

    def request(self, specs: Sequence[str], wait_seconds: float = 0) -> None:
        """Start what is missing, and try again what failed long enough ago."""
        wait([self._future(spec, retry=True) for spec in specs], timeout=wait_seconds)

    def keep_only(self, specs: Container[str]) -> None:
        with self._lock:
            for spec in [spec for spec in self._futures if spec not in specs]:
                del self._futures[spec]

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _future(self, spec: str, retry: bool) -> Future[Tokenizer | Failure]:
        with self._lock:
            future = self._futures.get(spec)
            if future is None or (retry and future.done() and self._is_stale(future.result())):
                future = self._futures[spec] = self._threads.submit(self._attempt, spec)
            return future

    def _is_stale(self, outcome: Tokenizer | Failure) -> bool:
        return isinstance(outcome, Failure) and time.monotonic() - outcome.at >= self._retry_after

    def _attempt(self, spec: str) -> Tokenizer | Failure:
        try:
            return self._load(spec)
        except SeveralTokenizersError as error:
            return Failure(str(error), time.monotonic(), error.choices)
        except TokenloupeError as error:
            return Failure(str(error), time.monotonic())
        except Exception:  # One failure, even a bug of ours, must not take the other tokenizers with it.
            logging.getLogger(__name__).exception("Loading %s failed", spec)
            return Failure(f"{spec} could not be loaded, through a fault in tokenloupe.", time.monotonic())
