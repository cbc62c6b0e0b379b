"""Count a comparison for the page: piece by piece, with progress, and never the same piece twice."""

import threading
from collections.abc import Generator, Iterator, Sequence
from functools import partial

from cachetools import LRUCache

from tokenloupe.errors import WorkerError
from tokenloupe.limits import MB
from tokenloupe.measures.compare import Plan
from tokenloupe.measures.tally import Tally, tally_each
from tokenloupe.tokenizer.tokenizer import Tokenizer

from .services import Services
from .visitors import Visitor

JOB = "compare"
_BATCH_CHARACTERS = 500_000
# Below this, a worker's start would take longer than the counting.
_IN_PROCESS_CHARACTERS = 300_000


class Counter:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._known: LRUCache[tuple[str, str, bool], Tally] = LRUCache(
            200 * MB, getsizeof=lambda tally: min(tally.tokens.nbytes + 1000, 200 * MB)
        )
        self._lock = threading.Lock()

    def count(
        self, tokenizer: Tokenizer, plan: Plan, detailed: bool, visitor: Visitor
    ) -> Generator[float, None, dict[str, Tally]]:
        """Yields the share done so far, and returns each language's tally."""
        keys = {code: (tokenizer.fingerprint, text.digest, detailed) for code, text in plan.profiles.items()}
        with self._lock:
            tallies = {code: self._known[key] for code, key in keys.items() if key in self._known}
        sizes = {code: int(text.characters.sum()) for code, text in plan.profiles.items() if code not in tallies}
        here = tokenizer.trusted and sum(sizes.values()) <= _IN_PROCESS_CHARACTERS
        for batch in _batches(sizes):
            if JOB in visitor.cancelled:
                raise WorkerError("The comparison was cancelled.")
            work = partial(tally_each, tokenizer, {code: plan.corpus.units(code) for code in batch}, detailed)
            if here:
                tallies |= work()
            else:
                job = self._services.counting.submit(work, what=tokenizer.label, seconds=self._seconds(sizes, batch))
                for _ in self._services.follow(job, visitor, JOB):
                    yield len(tallies) / len(keys)
                tallies |= job.result()
                yield len(tallies) / len(keys)
            with self._lock:
                self._known.update({keys[code]: tallies[code] for code in batch})
        return tallies

    def _seconds(self, sizes: dict[str, int], batch: Sequence[str]) -> int:
        """The time that one split may take, for each such stretch of text."""
        limits = self._services.limits
        stretches = 1 + sum(sizes[code] for code in batch) // limits.text_characters
        return min(limits.split_seconds * stretches, limits.compare_seconds)


def _batches(sizes: dict[str, int]) -> Iterator[list[str]]:
    batch: list[str] = []
    for code in sizes:
        batch.append(code)
        if sum(sizes[each] for each in batch) >= _BATCH_CHARACTERS:
            yield batch
            batch = []
    if batch:
        yield batch
