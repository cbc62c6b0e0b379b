"""The raw counts of one tokenizer on one text."""

import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, compress, takewhile

import numpy as np
from numpy.typing import NDArray

from ..corpora.corpus import Units, batches
from ..tokenizer.alignment import align, count_lost, may_drop
from ..tokenizer.bulk import BulkEncoder, bulk_encoder
from ..tokenizer.engine import Engine
from ..tokenizer.handle import Tokenizer, engine_of, training_record
from ..tokenizer.shortcuts import suits_word_counting
from ..tokenizer.training_record import TrainingRecord
from ..tokenizer.word_by_word import WordCounter
from .distribution import renyi_efficiency
from .measure import AlignedBatch
from .measures import MEASURES

_LEAST_TRAINED_ON = 0.01  # Below this share, the lines in common are stock phrases, and move no figure.


@dataclass(frozen=True)
class Tally:
    tokens: NDArray[np.int64]
    """For each unit."""
    lost_characters: int
    distinct_tokens: int
    vocabulary_size: int
    renyi_efficiency: float | None
    """Worked out while counting, so that a tally need not keep a count for every token of the vocabulary."""
    details: Mapping[str, int]
    """What each measure's `count_batch` found, by the measure's key. Empty unless the tally is detailed."""
    simplifies: bool
    """Whether the normaliser takes case or accents away."""
    trained_on_share: float
    """An estimate of the share of its lines that the tokenizer was trained on. 0 where it has no record of those."""

    @property
    def trained_on(self) -> bool:
        return self.trained_on_share >= _LEAST_TRAINED_ON


@dataclass(frozen=True)
class _BatchTally:
    ids: NDArray[np.int64]
    """Of all its units, in no particular order."""
    tokens: NDArray[np.int64]
    """For each unit."""
    lost_characters: int
    details: Mapping[str, int] = field(default_factory=dict)


_BatchCounter = Callable[[list[str]], _BatchTally]


def tally(tokenizer: Tokenizer, units: Iterable[str]) -> Tally:
    engine = engine_of(tokenizer)
    return _tally(engine, training_record(tokenizer), partial(_count_plainly, engine), units)


def tally_each(tokenizer: Tokenizer, texts: Mapping[str, Units], detailed: bool, characters: int) -> dict[str, Tally]:
    """`detailed` also counts for the measures that need alignments, which takes several times as long.

    `characters` is the size of the whole job, which says whether loading a faster engine will pay.
    """
    engine = engine_of(tokenizer)
    count_batch = _batch_counter(tokenizer, detailed, characters)
    record = training_record(tokenizer)
    abandoned = threading.Event()

    def tally_text(read_units: Units) -> Tally:
        units = takewhile(lambda _: not abandoned.is_set(), read_units())
        return _tally(engine, record, count_batch, units)

    # While one text is in the engine, which releases the GIL, the next is read.
    with ThreadPoolExecutor(2) as threads:
        try:
            tallies = threads.map(tally_text, texts.values())
            return dict(zip(texts, tallies, strict=True))
        finally:
            abandoned.set()  # So that Ctrl-C need not wait for the end of a long text.


def _tally(engine: Engine, record: TrainingRecord, count_batch: _BatchCounter, units: Iterable[str]) -> Tally:
    tokens = [np.zeros(0, np.int64)]  # A text may have no units, and `concatenate` needs one array.
    uses_by_id = np.zeros(0, np.int64)
    lost_characters = 0
    details: Counter[str] = Counter()
    sampled_lines = 0
    trained_on_lines = 0
    for batch in batches(units):
        counted = count_batch(batch)
        tokens.append(counted.tokens)
        uses_by_id = _add_uses(uses_by_id, counted.ids)
        lost_characters += counted.lost_characters
        details.update(counted.details)
        sampled, trained_on = record.look_for(batch)
        sampled_lines += sampled
        trained_on_lines += trained_on

    uses = uses_by_id[uses_by_id > 0]
    return Tally(
        tokens=np.concatenate(tokens),
        lost_characters=lost_characters,
        distinct_tokens=len(uses),
        vocabulary_size=engine.size,
        renyi_efficiency=renyi_efficiency(uses, engine.size),
        details=dict(details),
        simplifies="Á" not in unicodedata.normalize("NFC", engine.normalise("Á")),
        trained_on_share=trained_on_lines / max(sampled_lines, 1),
    )


def _add_uses(uses_by_id: NDArray[np.int64], ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """The array grows to hold the highest id seen so far."""
    total = np.bincount(ids, minlength=uses_by_id.size)
    total[: uses_by_id.size] += uses_by_id
    return total


def _batch_counter(tokenizer: Tokenizer, detailed: bool, characters: int) -> _BatchCounter:
    """The fastest way that counts all that is wanted."""
    engine = engine_of(tokenizer)
    if detailed:
        return partial(_count_in_detail, engine)
    if bulk := bulk_encoder(tokenizer, characters):
        return partial(_count_in_bulk, engine, bulk)
    if suits_word_counting(engine):
        return partial(_count_by_words, WordCounter(engine))
    return partial(_count_plainly, engine)


def _count_plainly(engine: Engine, batch: list[str]) -> _BatchTally:
    ids = engine.ids(batch)
    lost_characters = sum(count_lost(engine, batch, ids))
    return _BatchTally(_joined(ids), _lengths(ids), lost_characters)


def _count_in_bulk(engine: Engine, bulk: BulkEncoder, batch: list[str]) -> _BatchTally:
    """The units that the fast engine declines, or that may lose a character, are counted plainly."""
    is_slow = np.logical_or(bulk.declines(batch), may_drop(engine, batch))
    is_fast = ~is_slow
    fast_ids, fast_tokens = bulk.encode(list(compress(batch, is_fast)))
    slow = _count_plainly(engine, list(compress(batch, is_slow)))

    tokens = np.zeros(len(batch), np.int64)
    tokens[is_fast] = fast_tokens
    tokens[is_slow] = slow.tokens
    return _BatchTally(np.concatenate([slow.ids, fast_ids]), tokens, slow.lost_characters)


def _count_by_words(counter: WordCounter, batch: list[str]) -> _BatchTally:
    counts = counter.count(batch)
    return _BatchTally(counts.ids, counts.tokens, counts.lost_characters)


def _count_in_detail(engine: Engine, batch: list[str]) -> _BatchTally:
    alignments = align(engine, batch)
    ids = [alignment.ids for alignment in alignments]
    lost_characters = sum(len(alignment.lost) for alignment in alignments)

    aligned = AlignedBatch(engine, batch, alignments)
    details = {}
    for measure in MEASURES.values():
        if measure.count_batch:
            details[measure.key] = measure.count_batch(aligned)
    return _BatchTally(_joined(ids), _lengths(ids), lost_characters, details)


def _joined(ids: Iterable[list[int]]) -> NDArray[np.int64]:
    return np.fromiter(chain.from_iterable(ids), np.int64)


def _lengths(ids: Iterable[list[int]]) -> NDArray[np.int64]:
    return np.fromiter(map(len, ids), np.int64)
