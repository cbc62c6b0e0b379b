"""Count a comparison for the page: piece by piece, with progress, and never the same piece twice."""

import threading
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from cachetools import LRUCache

from tokenloupe.errors import TokenizerError, WorkerError
from tokenloupe.limits import MB
from tokenloupe.measures.compare import DEFAULT_CONTEXT, Plan, plan_comparison, summarise
from tokenloupe.measures.results import Comparison
from tokenloupe.measures.tally import Tally, tally_each
from tokenloupe.sharing.links import LinkState
from tokenloupe.tokenizer.tokenizer import Tokenizer

from .results import languages_of, measure_of
from .services import Selection, Services
from .visitors import Visitor

JOB = "compare"
_REDRAW_SECONDS = 2
_BATCH_CHARACTERS = 500_000
# Below this, a worker's start would take longer than the counting.
_IN_PROCESS_CHARACTERS = 300_000


@dataclass(frozen=True)
class Progress:
    label: str
    share: float


class Counter:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._known: LRUCache[tuple[str, str, bool], Tally] = LRUCache(
            200 * MB, getsizeof=lambda tally: min(tally.tokens.nbytes + 1000, 200 * MB)
        )
        self._lock = threading.Lock()

    def compare(self, selection: Selection, state: LinkState, visitor: Visitor) -> Comparison:
        return [step for step in self.steps(selection, state, visitor) if isinstance(step, Comparison)][-1]

    def steps(self, selection: Selection, state: LinkState, visitor: Visitor) -> Iterator[Progress | Comparison]:
        """Progress, and the comparison so far whenever there has been a wait. The last one is complete."""
        visitor.cancelled.discard(JOB)
        wanted, measure = list(selection.ready), measure_of(state)
        if state.view == "map":
            wanted = [each for each in wanted if each.name == state.mapped] or wanted[:1]
        plan = plan_comparison(visitor.corpus, languages_of(state), state.reference)
        tallies: dict[str, dict[str, Tally]] = {}

        def so_far() -> Comparison:
            done = [each for each in wanted if each.name in tallies]
            first = done[0].name if done and measure.key == "saving" else None
            context = DEFAULT_CONTEXT if state.context is None else state.context
            return summarise(plan, done, tallies, state.baseline if state.baseline in tallies else first, context)

        drawn_at = time.monotonic()
        for index, tokenizer in enumerate(wanted):
            own: dict[str, Tally] = {}
            try:
                for _ in self._count(tokenizer, plan, measure.detailed, visitor, own):
                    yield Progress(tokenizer.label, (index + len(own) / len(plan.profiles)) / len(wanted))
                tallies[tokenizer.name] = own
            except (TokenizerError, WorkerError) as error:
                if JOB in visitor.cancelled:
                    raise WorkerError("The comparison was cancelled.") from None
                selection.ready.remove(tokenizer)
                selection.notes.append(f"{tokenizer.label} is left out. {error}")
            if tallies and tokenizer is not wanted[-1] and time.monotonic() - drawn_at > _REDRAW_SECONDS:
                yield so_far()
                drawn_at = time.monotonic()
        if not tallies and selection.notes:
            raise TokenizerError(" ".join(selection.notes))
        yield so_far()

    def _count(
        self, tokenizer: Tokenizer, plan: Plan, detailed: bool, visitor: Visitor, tallies: dict[str, Tally]
    ) -> Iterator[None]:
        """Fill `tallies`, by language, and yield whenever there is a wait."""
        keys = {code: (tokenizer.fingerprint, text.digest, detailed) for code, text in plan.profiles.items()}
        with self._lock:
            tallies |= {code: self._known[key] for code, key in keys.items() if key in self._known}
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
                tallies |= yield from self._services.follow(job, visitor, JOB)
                yield
            with self._lock:
                self._known.update({keys[code]: tallies[code] for code in batch})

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
