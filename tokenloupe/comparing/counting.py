"""How a comparison's counting is carried out. By default: here, all at once, with nothing remembered."""

import hashlib
import math
import threading
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, compress, takewhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..bootstrap import RESAMPLES, Floats, resampled_sums
from ..corpora.corpus import Corpus, Units, batches, stored
from ..corpora.reading import Choices
from ..corpora.views import Description, read_and_describe
from ..errors import TokenloupeError
from ..text.characters import code_points
from ..text.languages import Language, find_language, require_language
from ..text.scripts import sample_of, written_with_spaces
from ..tokenizer.engine import Engine
from ..tokenizer.handle import Tokenizer, engine_of, is_rankable, training_record
from ..tokenizer.offsets import align, count_lost, may_drop
from ..tokenizer.shortcuts import BulkEncoder, WordCounter, bulk_encoder, suits_word_counting
from ..tokenizer.training_record import TrainingRecord
from .comparison import Comparison, renyi_efficiency
from .measures import MEASURES, AlignedBatch, Counts, Sum
from .request import CompareRequest

# MERGED The counts of a text itself, which no tokenizer changes.


_BATCH_CHARACTERS = 2_000_000
# The last whitespace is U+3000, so the entry after it stands for all the rest of Unicode.
_IS_SPACE = np.array([chr(point).isspace() for point in range(0x3002)])


@dataclass(frozen=True)
class Profile:
    characters: NDArray[np.int64]
    """For each unit; 0 where the unit is missing."""
    words: NDArray[np.int64] | None
    """For each unit. None for a language that is written without spaces."""
    bytes: int
    non_space_characters: int
    is_nfc: bool
    digest: str
    """Of the units joined by line ends."""

    @property
    def is_filled(self) -> NDArray[np.bool_]:
        """For each unit, whether this language has it."""
        return self.characters > 0

    @property
    def filled_units(self) -> int:
        return int(np.count_nonzero(self.characters))


def profile(units: Iterable[str]) -> Profile:
    # A text may have no units, and `concatenate` needs one array.
    characters = [np.zeros(0, np.int64)]
    words = [np.zeros(0, np.int64)]
    samples = []
    digest = hashlib.sha256()
    size = 0
    non_space_characters = 0
    is_nfc = True
    for number, batch in enumerate(batches(units, _BATCH_CHARACTERS)):
        text = "\n".join(batch)
        samples.append(sample_of(text))
        # By unit, since one mark that might compose makes the check normalise all that it is given.
        is_nfc = is_nfc and all(unicodedata.is_normalized("NFC", unit) for unit in batch)

        encoded = text.encode(errors="replace")
        if number > 0:
            digest.update(b"\n")
        digest.update(encoded)
        line_ends = len(batch) - 1
        size += len(encoded) - line_ends

        lengths = np.fromiter(map(len, batch), np.int64)
        is_non_space = ~_IS_SPACE.take(code_points(f"\n{text}\n"), mode="clip")
        characters.append(lengths)
        words.append(_words_per_unit(is_non_space, lengths))
        non_space_characters += int(np.count_nonzero(is_non_space))

    has_words = written_with_spaces("".join(samples))
    return Profile(
        characters=np.concatenate(characters),
        words=np.concatenate(words) if has_words else None,
        bytes=size,
        non_space_characters=non_space_characters,
        is_nfc=is_nfc,
        digest=digest.hexdigest(),
    )


def _words_per_unit(is_non_space: NDArray[np.bool_], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """`is_non_space` covers the units, with a line end before, between and after them."""
    word_starts = np.flatnonzero(is_non_space[1:] > is_non_space[:-1])
    unit_ends = np.cumsum(lengths + 1)
    words_so_far = np.searchsorted(word_starts, unit_ends)
    return np.diff(words_so_far, prepend=0)


# MERGED The raw counts of one tokenizer on one text.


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


# MERGED What a comparison has to count.


EVERY_LANGUAGE = "all"


@dataclass(frozen=True)
class Plan:
    corpus: Corpus
    languages: tuple[Language, ...]
    reference: Language | None
    profiles: Mapping[str, Profile]
    """For the languages and the reference, by code."""
    references: Mapping[str, str] = field(default_factory=dict)
    """From the code of each language that gets a premium to that of its reference. Each table has its own."""

    @property
    def characters(self) -> int:
        return sum(map(self.characters_of, self.profiles))

    def characters_of(self, code: str) -> int:
        return int(self.profiles[code].characters.sum())

    def is_reference(self, code: str) -> bool:
        return code in self.references.values()


def plan_comparison(
    corpus: Corpus, languages: Sequence[str] | None, reference: str | None, profiles: dict[str, Profile]
) -> Plan:
    """`profiles` holds those of `corpus` that are known, and gains the rest."""
    chosen = _chosen_languages(corpus, languages)
    # A name that the corpus lacks is refused even where no premium can be given.
    against = require_language(corpus.languages, reference) if reference else default_reference(corpus)
    references = _references(corpus, chosen, against) if against else {}
    used = list(dict.fromkeys(references.values()))
    against = next((language for language in corpus.languages if language.code in used), None)
    if against and len(used) > 1:
        against = replace(against, name=corpus.placements[against.code].language.name)
    codes = [*(language.code for language in chosen), *used]
    for code in codes:
        if code not in profiles:
            profiles[code] = profile(corpus.readers[code]())
    return Plan(corpus, chosen, against, {code: profiles[code] for code in codes}, references)


def tally_plan(tokenizer: Tokenizer, plan: Plan, detailed: bool = False) -> dict[str, Tally]:
    texts = {code: plan.corpus.readers[code] for code in plan.profiles}
    return tally_each(tokenizer, texts, detailed, plan.characters)


def default_reference(corpus: Corpus) -> Language | None:
    return find_language(corpus.languages, "eng_Latn") or find_language(corpus.languages, "English")


def _chosen_languages(corpus: Corpus, languages: Sequence[str] | None) -> tuple[Language, ...]:
    if isinstance(languages, str):
        languages = [languages]
    queries = list(dict.fromkeys(languages or corpus.default_codes))
    if not queries or queries == [EVERY_LANGUAGE]:
        return corpus.languages
    by_code = {language.code: language for language in corpus.languages}
    found = [by_code.get(query) or require_language(corpus.languages, query) for query in queries]
    return tuple(dict.fromkeys(found))


def _references(corpus: Corpus, chosen: Sequence[Language], reference: Language) -> dict[str, str]:
    """For each language that has one, the text in the reference language that it is aligned with."""
    placements = corpus.placements
    if not placements:
        return {language.code: reference.code for language in chosen} if corpus.aligned else {}
    wanted = placements[reference.code].language.code
    candidates = [reference.code, *(code for code in placements if placements[code].language.code == wanted)]
    table_sizes = Counter(placement.table for placement in placements.values())
    group_sizes = Counter(placement.group for placement in placements.values())
    by_table: dict[int, str] = {}
    by_group: dict[int, str] = {}
    for code in candidates:
        group, table, *_ = placements[code]
        if table_sizes[table] > 1:
            by_table.setdefault(table, code)
        if group_sizes[group] > 1 or corpus.aligned:
            by_group.setdefault(group, code)

    references = {}
    for language in chosen:
        group, table, *_ = placements[language.code]
        if found := by_table.get(table) or by_group.get(group):
            references[language.code] = found
    return references


# MERGED A user's files, read once into a form that is cheap to count again and again.


@dataclass(frozen=True)
class Prepared:
    description: Description
    corpus: Corpus | None
    """None if the description has a problem."""
    profiles: dict[str, Profile]


def prepare_corpus(paths: Sequence[Path], choices: Choices, folder: Path, max_mb: int) -> Prepared:
    corpus, description = read_and_describe(paths, choices, max_mb)
    if corpus is None:
        return Prepared(description, None, {})
    corpus = stored(corpus, folder)
    profiles = {code: profile(units()) for code, units in corpus.readers.items()}
    return Prepared(description, corpus, profiles)


# MERGED How a comparison's counting is carried out. By default: here, all at once, with nothing remembered.


Tallies = dict[str, Tally]
"""One tokenizer's, by language code."""


@dataclass(frozen=True)
class Batch:
    """Some languages under one tokenizer. It can be sent to a worker."""

    tokenizer: Tokenizer
    texts: Mapping[str, Units]
    detailed: bool
    characters: int
    job_characters: int
    """Of all this tokenizer's batches."""

    def count(self) -> Tallies:
        return tally_each(self.tokenizer, self.texts, self.detailed, self.job_characters)


@dataclass(frozen=True)
class Progress:
    tokenizer: Tokenizer
    share: float
    tokenizers_done: int
    draft: Callable[[], Comparison | None]
    """What has been counted so far: the first tokenizer's languages, and later the tokenizers that are complete."""


class Counting:
    """A front end overrides what it does differently."""

    batch_characters: float = math.inf

    def __init__(self) -> None:
        self._counted_ahead: dict[str, Tallies] = {}

    def plan(self, request: CompareRequest) -> Plan:
        corpus = request.corpus
        make_plan = partial(plan_comparison, corpus, request.languages, request.reference, {})
        is_of_every_text = not request.languages and not corpus.default_codes
        if not (request.tokenizers and is_of_every_text and corpus.rough_characters):
            return make_plan()
        if request.reference:
            require_language(corpus.languages, request.reference)  # Before the long count.
        # Profiling holds the GIL, and counting mostly does not, so they share the cores.
        with ThreadPoolExecutor(1) as meanwhile:
            planned = meanwhile.submit(make_plan)
            first = request.tokenizers[0]
            tallies = tally_each(first, corpus.readers, request.detailed, corpus.rough_characters)
            self._counted_ahead[first.name] = tallies
            return planned.result()

    def known(self, tokenizer: Tokenizer, plan: Plan, detailed: bool) -> Tallies:
        """The tallies that need no more counting."""
        return self._counted_ahead.pop(tokenizer.name, {})

    def count(self, batch: Batch, plan: Plan) -> Tallies:
        return batch.count()

    def report(self, progress: Progress) -> None:
        """Called before each batch."""

    def leave_out(self, tokenizer: Tokenizer, error: TokenloupeError) -> None:
        """Called for a tokenizer that failed. If this returns, the others go on."""
        raise error


def batches_of(
    tokenizer: Tokenizer, plan: Plan, codes: Sequence[str], detailed: bool, batch_characters: float
) -> Iterator[Batch]:
    job_characters = sum(map(plan.characters_of, codes))
    texts: dict[str, Units] = {}
    characters = 0
    for code in codes:
        texts[code] = plan.corpus.readers[code]
        characters += plan.characters_of(code)
        if characters >= batch_characters or code == codes[-1]:
            yield Batch(tokenizer, texts, detailed, characters, job_characters)
            texts = {}
            characters = 0


# MERGED From counts for each unit to the sums behind each row, with their bootstrap resamples.


# Enough to make the resampling quick, and few enough to keep it small however long the corpus is.
_VALUES_AT_ONCE = 1_000_000


@dataclass(frozen=True)
class CountedText:
    """One language's text, and its tally under each tokenizer, by name."""

    profile: Profile
    tallies: Mapping[str, Tally]

    def is_rankable(self, tokenizer: str) -> bool:
        tally = self.tallies[tokenizer]
        return is_rankable(
            tokens=int(tally.tokens.sum()),
            lost_characters=tally.lost_characters,
            non_space_characters=self.profile.non_space_characters,
        )


@dataclass(frozen=True)
class _TextSums:
    """Over the units that a language has."""

    characters: Sum
    words: Sum | None
    tokens: Mapping[str, Sum]
    """By tokenizer."""


_SharedSums = Mapping[str, tuple[Sum, Sum]]
"""By tokenizer: its tokens in a language and in the reference, over the units that both have."""


def counts_of_each(
    texts: Sequence[CountedText], reference: CountedText | None, baseline: str | None, context: int
) -> Iterator[dict[str, Counts]]:
    """For each text in turn, its counts by tokenizer."""
    for group in _groups(texts):
        text_sums = _text_sums(group)
        shared_sums = _shared_sums(group, reference)
        for text, sums, shared in zip(group, text_sums, shared_sums, strict=True):
            yield {name: _counts(name, text, sums, shared, reference, baseline, context) for name in text.tallies}


def _counts(
    tokenizer: str,
    text: CountedText,
    sums: _TextSums,
    shared: _SharedSums,
    reference: CountedText | None,
    baseline: str | None,
    context: int,
) -> Counts:
    tally = text.tallies[tokenizer]
    shared_tokens, reference_tokens = shared.get(tokenizer, (None, None))
    return Counts(
        tokens=sums.tokens[tokenizer],
        characters=sums.characters,
        words=sums.words,
        baseline_tokens=sums.tokens[baseline] if baseline else None,
        shared_tokens=shared_tokens,
        reference_tokens=reference_tokens,
        units=text.profile.filled_units,
        bytes=text.profile.bytes,
        non_space_characters=text.profile.non_space_characters,
        lost_characters=tally.lost_characters,
        distinct_tokens=tally.distinct_tokens,
        vocabulary_size=tally.vocabulary_size,
        renyi_efficiency=tally.renyi_efficiency,
        details=tally.details,
        context=context,
        trained_on=tally.trained_on,
        rankable=text.is_rankable(tokenizer),
        baseline_rankable=baseline is None or text.is_rankable(baseline),
        reference_rankable=reference is None or reference.is_rankable(tokenizer),
    )


def _groups(texts: Sequence[CountedText]) -> Iterator[Sequence[CountedText]]:
    """Runs of texts to resample together, which is much quicker than one by one."""
    group_size = max(_VALUES_AT_ONCE // max(map(_values_needed, texts)), 1)
    for start in range(0, len(texts), group_size):
        yield texts[start : start + group_size]


def _values_needed(text: CountedText) -> int:
    # Characters and words; then for each tokenizer its own, shared and reference tokens.
    series = 2 + 3 * len(text.tallies)
    return series * max(text.profile.characters.size, RESAMPLES)


def _text_sums(texts: Sequence[CountedText]) -> Iterator[_TextSums]:
    tables = [_text_series(text) for text in texts]
    for text, table, resampled in zip(texts, tables, resampled_sums(*tables), strict=True):
        characters, *others = _sums(table, resampled)
        words = None
        if text.profile.words is not None:
            words = others.pop()
        yield _TextSums(characters, words, dict(zip(text.tallies, others, strict=True)))


def _text_series(text: CountedText) -> Floats:
    """A row for characters, one for each tokenizer's tokens, and one for words if there are any."""
    series = [text.profile.characters]
    series += [tally.tokens for tally in text.tallies.values()]
    if text.profile.words is not None:
        series.append(text.profile.words)
    return np.array(series, dtype=np.float64)[:, text.profile.is_filled]


def _shared_sums(texts: Sequence[CountedText], reference: CountedText | None) -> list[_SharedSums]:
    if reference is None:
        return [{} for _ in texts]
    tables = [_shared_series(text, reference) for text in texts]
    shared: list[_SharedSums] = []
    for table, resampled in zip(tables, resampled_sums(*tables), strict=True):
        sums = _sums(table, resampled)
        pairs = zip(sums[0::2], sums[1::2], strict=True)
        shared.append(dict(zip(reference.tallies, pairs, strict=True)))
    return shared


def _shared_series(text: CountedText, reference: CountedText) -> Floats:
    """Two rows for each tokenizer: its tokens in the language, then in the reference."""
    series = []
    for tokenizer, reference_tally in reference.tallies.items():
        series.append(text.tallies[tokenizer].tokens)
        series.append(reference_tally.tokens)
    in_both = text.profile.is_filled & reference.profile.is_filled
    return np.array(series, dtype=np.float64)[:, in_both]


def _sums(table: Floats, resampled: Floats | None) -> list[Sum]:
    """One for each row of `table`."""
    totals = table.sum(axis=1).astype(np.int64).tolist()
    if resampled is None:
        return [Sum(total, None) for total in totals]
    return list(map(Sum, totals, resampled))
