"""A comparison as the page runs it.

The library does the counting. The page adds what a shared server needs: batches that run in killable workers, progress
and drafts while the visitor waits, and counts that are remembered from one request to the next.
"""

import time
from collections.abc import Callable

from tokenloupe.comparing.compare import run_comparison
from tokenloupe.comparing.comparison import CompareRequest, Comparison
from tokenloupe.comparing.counting import Batch, Counting, Plan, Progress, Tallies, plan_comparison
from tokenloupe.corpora.corpus import bundled_corpus
from tokenloupe.errors import TokenloupeError
from tokenloupe.limits import check_count
from tokenloupe.tokenizer.handle import Tokenizer, training_record

from .visit import Selection, Visit

_DRAFT_SECONDS = 2
_MOST_NAMES = 1000
# Below this many characters, a worker's start would take longer than the counting.
_IN_PROCESS_CHARACTERS = 300_000

OnDraft = Callable[[Comparison], None]


def compare_on_page(
    visit: Visit, selection: Selection, request: CompareRequest, on_draft: OnDraft | None = None
) -> Comparison:
    """Run the comparison. A tokenizer that fails leaves `selection` with a note, and the rest go on."""
    selection.require_any()
    # Each name is a search of the corpus, and a link can hold thousands.
    most_names = max(len(request.corpus.languages), _MOST_NAMES)
    check_count("The comparison", len(set(request.languages or [])), most_names, "languages")

    # Nothing of a visitor's own is ever written where it would outlast their workspace.
    from_catalog = all(tokenizer.name in visit.services.catalog for tokenizer in request.tokenizers)
    is_public = (
        from_catalog and request.corpus is bundled_corpus() and not any(map(training_record, request.tokenizers))
    )
    archive = visit.services.counts.archive
    archived = archive.get(request) if is_public else None
    if archived:
        return archived

    counting = _PageCounting(visit, selection, on_draft)
    comparison = run_comparison(request, counting)
    is_complete = len(comparison.labels) == len(request.tokenizers)
    if is_public and is_complete and counting.is_long:
        archive.put(request, comparison)
    return comparison


class _PageCounting(Counting):
    """Counts each batch in a worker or in this process, and reports to the visit."""

    batch_characters = 500_000

    def __init__(self, visit: Visit, selection: Selection, on_draft: OnDraft | None) -> None:
        super().__init__(visit.services.counts.tallies)
        self.is_long = False
        self._visit = visit
        self._selection = selection
        self._on_draft = on_draft
        self._left_to_fail = 0
        self._drafted_at = time.monotonic()
        self._tokenizers_drafted = 0

    def plan(self, request: CompareRequest) -> Plan:
        profiles = self._visit.profiles_of(request.corpus)
        plan = plan_comparison(request.corpus, request.languages, request.reference, profiles)
        self.is_long = plan.characters > _IN_PROCESS_CHARACTERS
        self._left_to_fail = len(request.tokenizers)
        return plan

    def run(self, batch: Batch) -> Tallies:
        if batch.tokenizer.trusted and batch.job_characters <= _IN_PROCESS_CHARACTERS:
            return batch.count()
        return self._visit.in_worker("counting", batch.count, batch.tokenizer.label, self._seconds_for(batch))

    def report(self, progress: Progress) -> None:
        self._visit.progress(f"Counting {progress.tokenizer.label}", progress.share)
        has_news = not progress.tokenizers_done or progress.tokenizers_done > self._tokenizers_drafted
        is_due = time.monotonic() - self._drafted_at > _DRAFT_SECONDS
        if not (self._on_draft and has_news and is_due):
            return
        draft = progress.draft()
        if draft:
            self._on_draft(draft)
            self._drafted_at = time.monotonic()
            self._tokenizers_drafted = progress.tokenizers_done

    def leave_out(self, tokenizer: Tokenizer, error: TokenloupeError) -> None:
        self._selection.leave_out(tokenizer, f"{tokenizer.label} is left out. {error}")
        self._left_to_fail -= 1
        if not self._left_to_fail:
            raise self._selection.nothing_ready()

    def _seconds_for(self, batch: Batch) -> int:
        """The time that one split may take, for each text of that length in the batch."""
        limits = self._visit.limits
        texts = 1 + batch.characters // limits.text_characters
        return min(limits.split_seconds * texts, limits.compare_seconds)
