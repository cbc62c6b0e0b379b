"""Counting: everything in a comparison that reads the texts.

A `Profile` holds the counts of a text itself, and a `Tally` those of one tokenizer on it. Both keep a count for each
unit (a line or a row), which the intervals need. A `Plan` says which texts to count, and `Counting` says where and in
what batches. Texts are streamed, so memory does not grow with them.
"""

import hashlib
import math
import threading
import unicodedata
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, partial
from itertools import chain, compress, islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..corpora.corpus import Corpus, Units, batches, stored
from ..corpora.reading import Choices
from ..corpora.views import Description, read_and_describe
from ..errors import TokenloupeError
from ..text.characters import code_points
from ..text.languages import Language, find_language, require_language
from ..text.scripts import sample_of, written_with_spaces
from ..tokenizer.bulk import BulkEncoder, bulk_encoder
from ..tokenizer.engine import Engine
from ..tokenizer.handle import Tokenizer, engine_of, training_record
from ..tokenizer.offsets import align, count_lost, may_drop
from ..tokenizer.training_record import TrainingRecord
from ..tokenizer.word_counting import WordCounter, suits_word_counting
from .comparison import CompareRequest, Comparison
from .measures import MEASURES, AlignedBatch, renyi_efficiency

if TYPE_CHECKING:
    from .tally_cache import TallyCache

T = TypeVar("T")

EVERY_LANGUAGE = "all"

_PROFILE_BATCH_CHARACTERS = 2_000_000
# The last whitespace is U+3000, so the entry after it stands for all the rest of Unicode.
_IS_SPACE = np.array([chr(point).isspace() for point in range(0x3002)])
# Below this share, the lines that a text has in common with a training text are stock phrases, and move no figure.
_LEAST_TRAINED_ON = 0.01


@dataclass(frozen=True)
class Profile:
    """The counts of a text itself, which no tokenizer changes."""

    characters: NDArray[np.int64]
    """The length of each unit, or 0 where the unit is missing."""
    words: NDArray[np.int64] | None
    """The words in each unit. None for a language that is written without spaces."""
    bytes: int
    non_space_characters: int
    is_nfc: bool
    digest: str
    """The SHA-256 of the units, joined by line ends."""

    @property
    def is_filled(self) -> NDArray[np.bool_]:
        """For each unit, whether this language has it."""
        return self.characters > 0

    @property
    def filled_units(self) -> int:
        return int(np.count_nonzero(self.characters))


@dataclass(frozen=True)
class Tally:
    """The counts of one tokenizer on one text."""

    tokens: NDArray[np.int64]
    """The tokens in each unit."""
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


Tallies = dict[str, Tally]
"""One tokenizer's tallies, by language code."""


@dataclass(frozen=True)
class Plan:
    """The texts that a comparison has to count."""

    corpus: Corpus
    languages: tuple[Language, ...]
    reference: Language | None
    profiles: Mapping[str, Profile]
    """The profiles of the languages and of their references, by code."""
    references: Mapping[str, str] = field(default_factory=dict)
    """From the code of each language that gets a premium to that of its reference. Each table has its own."""

    @property
    def characters(self) -> int:
        return sum(map(self.characters_of, self.profiles))

    def characters_of(self, code: str) -> int:
        return int(self.profiles[code].characters.sum())

    def is_reference(self, code: str) -> bool:
        return code in self.references.values()


@dataclass(frozen=True)
class Batch:
    """Some languages under one tokenizer. It can be sent to a worker."""

    tokenizer: Tokenizer
    texts: Mapping[str, Units]
    detailed: bool
    characters: int
    job_characters: int
    """The size of all this tokenizer's batches together."""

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
    """How the counting is carried out. By default it runs in this process, in one batch for each tokenizer.

    The page overrides it to use workers and to show drafts.
    """

    batch_characters: float = math.inf

    def __init__(self, cache: "TallyCache") -> None:
        self._cache = cache

    def plan(self, request: CompareRequest) -> Plan:
        corpus = request.corpus
        profiles = {}
        is_of_every_text = not request.languages and not corpus.default_codes
        if request.tokenizers and is_of_every_text and corpus.rough_characters:
            if request.reference:
                require_language(corpus.languages, request.reference)  # Before the long count.
            profiles = self._profile_and_count(corpus, request.tokenizers[0], request.detailed)
        return plan_comparison(corpus, request.languages, request.reference, profiles)

    def _profile_and_count(self, corpus: Corpus, tokenizer: Tokenizer, detailed: bool) -> dict[str, Profile]:
        """Read each text once for both. The tallies go to the cache."""
        ahead, self._cache.measured_ahead = self._cache.measured_ahead, {}
        keys = {code: (tokenizer.fingerprint, units) for code, units in corpus.readers.items()}
        done = {code: ahead[key] for code, key in keys.items() if not detailed and ahead and key in ahead}
        left = {code: units for code, units in corpus.readers.items() if code not in done}
        measured = done | _for_each_text(
            left, _text_measurer(self._cache, tokenizer, detailed, corpus.rough_characters)
        )
        profiles = {code: text for code, (text, _) in measured.items()}
        self._cache.remember(tokenizer, detailed, profiles, {code: tally for code, (_, tally) in measured.items()})
        return profiles

    def known(self, tokenizer: Tokenizer, plan: Plan, detailed: bool) -> Tallies:
        """The tallies that need no more counting."""
        find = self._cache.finder(tokenizer, detailed)
        return {code: tally for code, text in plan.profiles.items() if (tally := find(text))}

    def count(self, batch: Batch, plan: Plan) -> Tallies:
        tallies = self.run(batch)
        self._cache.remember(batch.tokenizer, batch.detailed, plan.profiles, tallies)
        return tallies

    def run(self, batch: Batch) -> Tallies:
        return batch.count()

    def report(self, progress: Progress) -> None:
        """Called before each batch."""

    def leave_out(self, tokenizer: Tokenizer, error: TokenloupeError) -> None:
        """Called for a tokenizer that failed. If this returns, the others go on."""
        raise error

    def batches(self, tokenizer: Tokenizer, plan: Plan, codes: Sequence[str], detailed: bool) -> Iterator[Batch]:
        job_characters = sum(map(plan.characters_of, codes))
        texts: dict[str, Units] = {}
        characters = 0
        for code in codes:
            texts[code] = plan.corpus.readers[code]
            characters += plan.characters_of(code)
            if characters >= self.batch_characters or code == codes[-1]:
                yield Batch(tokenizer, texts, detailed, characters, job_characters)
                texts = {}
                characters = 0


def plan_comparison(
    corpus: Corpus, languages: Sequence[str] | None, reference: str | None, profiles: dict[str, Profile]
) -> Plan:
    """`profiles` is a cache for `corpus`: the profiles that it lacks are added to it."""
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


@dataclass(frozen=True)
class Prepared:
    """A user's files, read once into a form that is cheap to count again and again."""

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


def profile(units: Iterable[str]) -> Profile:
    return _profile_of_batches(batches(units, _PROFILE_BATCH_CHARACTERS))


def _profile_of_batches(runs: Iterable[list[str]]) -> Profile:
    # A text may have no units, and `concatenate` needs one array.
    characters = [np.zeros(0, np.int64)]
    words = [np.zeros(0, np.int64)]
    samples = []
    digest = hashlib.sha256()
    size = 0
    non_space_characters = 0
    is_nfc = True
    for number, batch in enumerate(runs):
        text = "\n".join(batch)
        samples.append(sample_of(text))
        # Units are checked singly, since one combining mark makes Python normalise the whole string.
        is_nfc = is_nfc and all(map(partial(unicodedata.is_normalized, "NFC"), batch))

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


def tally(tokenizer: Tokenizer, units: Iterable[str]) -> Tally:
    engine = engine_of(tokenizer)
    return _tally(engine, training_record(tokenizer), partial(_count_plainly, engine), units)


def tally_each(tokenizer: Tokenizer, texts: Mapping[str, Units], detailed: bool, characters: int) -> dict[str, Tally]:
    """`detailed` also counts for the measures that need alignments, which takes several times as long.

    `characters` is the size of the whole job, which says whether loading a faster engine will pay.
    """
    tally_units = tallier(tokenizer, detailed, characters)
    return _for_each_text(texts, lambda read_units: tally_units(read_units()))


def _text_measurer(
    known: "TallyCache", tokenizer: Tokenizer, detailed: bool, characters: int
) -> Callable[[Units], tuple[Profile, Tally]]:
    """A function that profiles a text and, unless its tally is `known`, counts it in the same reading."""
    find = known.finder(tokenizer, detailed)
    tally_units = tallier(tokenizer, detailed, characters)

    def measure(read_units: Units) -> tuple[Profile, Tally]:
        runs = batches(read_units(), _PROFILE_BATCH_CHARACTERS)
        first = list(islice(runs, 2))
        text = _profile_of_batches(chain(first, runs))
        # A long text is read again, so that it is never held whole.
        return text, find(text) or tally_units(chain(*first) if len(first) < 2 else read_units())

    return measure


def tallier(tokenizer: Tokenizer, detailed: bool, characters: int) -> Callable[[Iterable[str]], Tally]:
    """A function that counts one text. A faster engine is loaded only when the first text needs it."""
    counter = cache(partial(_batch_counter, tokenizer, detailed, characters))
    record = training_record(tokenizer)
    return lambda units: _tally(engine_of(tokenizer), record, counter(), units)


def _for_each_text(texts: Mapping[str, Units], work: Callable[[Units], T]) -> dict[str, T]:
    """While one text is in an engine or in numpy, which release the GIL, the next is read."""
    abandoned = threading.Event()

    def work_on(read_units: Units) -> T:
        return work(lambda: takewhile(lambda _: not abandoned.is_set(), read_units()))

    with ThreadPoolExecutor(2) as threads:
        try:
            return dict(zip(texts, threads.map(work_on, texts.values()), strict=True))
        finally:
            abandoned.set()  # So that Ctrl-C need not wait for the end of a long text.


@dataclass(frozen=True)
class _BatchTally:
    ids: NDArray[np.int64]
    """The ids of all the batch's units, in no particular order."""
    tokens: NDArray[np.int64]
    """The tokens in each unit."""
    lost_characters: int
    details: Mapping[str, int] = field(default_factory=dict)


_BatchCounter = Callable[[list[str]], _BatchTally]


def _tally(engine: Engine, record: TrainingRecord, count_batch: _BatchCounter, units: Iterable[str]) -> Tally:
    tokens = [np.zeros(0, np.int64)]  # A text may have no units, and `concatenate` needs one array.
    uses_by_id = np.zeros(0, np.int64)
    lost_characters = 0
    details: Counter[str] = Counter()
    sampled_lines = 0
    trained_on_lines = 0
    for batch, counted in _counted_batches(count_batch, units):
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


def _counted_batches(count_batch: _BatchCounter, units: Iterable[str]) -> Iterator[tuple[list[str], _BatchTally]]:
    """A long text keeps two cores busy by itself: two of its batches are counted while the next is read."""
    runs = batches(units)
    first = list(islice(runs, 3))
    if len(first) < 3:
        yield from zip(first, map(count_batch, first), strict=True)
        return
    with ThreadPoolExecutor(2) as threads:
        jobs = ((batch, threads.submit(count_batch, batch)) for batch in chain(first, runs))
        running = deque(islice(jobs, 2))
        while running:
            running.extend(islice(jobs, 1))
            batch, job = running.popleft()
            yield batch, job.result()


def _add_uses(uses_by_id: NDArray[np.int64], ids: NDArray[np.int64]) -> NDArray[np.int64]:
    """The array grows to hold the highest id seen so far."""
    total = np.bincount(ids, minlength=uses_by_id.size)
    total[: uses_by_id.size] += uses_by_id
    return total


def _batch_counter(tokenizer: Tokenizer, detailed: bool, characters: int) -> _BatchCounter:
    """Chooses the fastest way of counting that gives all that is wanted."""
    engine = engine_of(tokenizer)
    if detailed:
        return partial(_count_in_detail, engine)
    if bulk := bulk_encoder(tokenizer, characters):
        return partial(_count_in_bulk, engine, bulk)
    if suits_word_counting(engine):
        return partial(_count_by_words, WordCounter(tokenizer, characters))
    return partial(_count_plainly, engine)


def _count_plainly(engine: Engine, batch: list[str]) -> _BatchTally:
    ids = engine.ids(batch)
    lost_characters = sum(count_lost(engine, batch, ids))
    return _BatchTally(_joined(ids), _lengths(ids), lost_characters)


def _count_in_bulk(engine: Engine, bulk: BulkEncoder, batch: list[str]) -> _BatchTally:
    """The units that the fast engine declines, or that may lose a character, are counted plainly."""
    is_slow = np.logical_or(bulk.declines(batch), may_drop(engine, batch))
    if not is_slow.any():
        ids, lengths = bulk.encode(batch)
        return _BatchTally(ids.astype(np.int64), lengths, 0)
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
