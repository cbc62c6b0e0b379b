"""A tokenizer as the rest of the library sees it."""

import hashlib
import itertools
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from cachetools import LRUCache

from ..errors import TokenizerError
from ..limits import MB, Limits
from ..memory import release_freed_memory
from ..version import __version__
from .engine import Definition, Engine
from .export import special_roles, write_folder
from .offsets import Alignment, align
from .training_record import TrainingRecord, store_record, stored_record

# MERGED The loaded engines, kept within a memory bound. Each is built once, however many threads ask for it.


class EngineCache:
    def __init__(self, budget_bytes: int) -> None:
        # An engine that is larger than the whole budget is still kept, alone.
        self._engines: LRUCache[str, Engine] = LRUCache(
            budget_bytes, getsizeof=lambda engine: min(engine.estimated_bytes, budget_bytes)
        )
        self._lock = threading.Lock()
        # Building takes seconds, so it holds only the lock for its own key.
        self._building: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)

    def get(self, key: str, build: Callable[[], Engine]) -> Engine:
        with self._lock:
            engine = self._engines.get(key)
            if engine:
                return engine
            building = self._building[key]
        try:
            with building:
                return self._build_unless_built(key, build)
        finally:
            with self._lock:
                self._building.pop(key, None)

    def discard(self, key: str) -> None:
        with self._lock:
            self._engines.pop(key, None)

    def _build_unless_built(self, key: str, build: Callable[[], Engine]) -> Engine:
        with self._lock:
            engine = self._engines.get(key)  # Another thread may have built it while this one waited.
        if engine is None:
            engine = build()
        with self._lock:
            self._engines[key] = engine
        return engine


_creation_lock = threading.Lock()


def shared_cache() -> EngineCache:
    """The one cache of this process. It is made on first use, when the host's limits are known."""
    with _creation_lock:
        return _create_once()


@cache
def _create_once() -> EngineCache:
    return EngineCache(Limits.from_environment().cache_mb * MB)


# MERGED A tokenizer as the rest of the library sees it.


_ID_LIMIT = 2**32  # The library's ids are unsigned 32-bit numbers.


@dataclass(frozen=True)
class Origin:
    place: str
    """A Hub id with its file, or a file's name. Never a path on the server."""
    revision: str | None = None
    url: str | None = None
    licence: str | None = None
    note: str | None = None
    """What a reader of any result must know, such as the use of a mirror."""
    is_local: bool = False
    """True if it was named by a path, so that its name finds it nowhere else."""


@dataclass(frozen=True)
class Tokenizer:
    """A light, picklable handle. The loaded vocabulary lives in a cache with a memory bound."""

    name: str
    label: str
    origin: Origin
    fingerprint: str
    read: Callable[[], Definition] = field(repr=False, compare=False)
    trusted: bool = True
    """False for what a visitor named or uploaded: the page runs those only in a worker."""
    records: Path | None = field(default=None, repr=False, compare=False)
    """The folder in which its user keeps training records. None for a handle that several visitors share."""
    record_in_files: TrainingRecord = field(default=TrainingRecord(), repr=False, compare=False)
    """What an earlier release wrote into its folder."""

    @property
    def version(self) -> str:
        """The Hub commit where there is one, else the hash of the content."""
        return (self.origin.revision or self.fingerprint)[:10]

    @property
    def vocab_size(self) -> int:
        return engine_of(self).size

    @property
    def special_tokens(self) -> dict[str, int]:
        """The id for each role that the tokenizer has: `bos`, `eos`, `pad`, `unk`, `mask`, `cls`, `sep`."""
        backend = engine_of(self).backend
        roles = special_roles(self.read())
        return {role: backend.token_to_id(token) or 0 for role, token in roles.items()}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write a Hugging Face tokenizer folder."""
        write_folder(self.read(), Path(folder))
        keep_earlier_record(self)

    def encode(self, text: str) -> list[int]:
        """The ids of `text`, without BOS or EOS."""
        return engine_of(self).ids([text])[0]

    def decode(self, ids: Sequence[int]) -> str:
        engine = engine_of(self)
        for id_ in ids:
            if not 0 <= id_ < _ID_LIMIT or engine.backend.id_to_token(id_) is None:
                raise TokenizerError(f"{self.label} has no id {id_}: its vocabulary has {engine.size:,} tokens.")
        return engine.decode([list(ids)])[0]


def engine_of(tokenizer: Tokenizer) -> Engine:
    """The loaded form of `tokenizer`."""
    return shared_cache().get(tokenizer.fingerprint, lambda: Engine(tokenizer.read(), tokenizer.label))


def unload(tokenizer: Tokenizer) -> None:
    """Free its memory now. It is loaded again if it is used again."""
    shared_cache().discard(tokenizer.fingerprint)
    release_freed_memory()


def opened(tokenizer: Tokenizer) -> Tokenizer:
    """`tokenizer`, shown to work, with what was assumed in reading it added to its origin's note."""
    tokenizer.encode("A test.")  # Some damaged files load, and fail only when they are used.
    notes = [tokenizer.origin.note, *engine_of(tokenizer).notes]
    note = " ".join(filter(None, notes))
    return replace(tokenizer, origin=replace(tokenizer.origin, note=note or None))


def training_record(tokenizer: Tokenizer) -> TrainingRecord:
    """What it learned from, as far as its user knows. Empty for a tokenizer that someone else made."""
    if tokenizer.records is None:
        return tokenizer.record_in_files
    return tokenizer.record_in_files | stored_record(tokenizer.records, tokenizer.fingerprint)


def learned_words(tokenizer: Tokenizer) -> frozenset[str]:
    """The gold words whose morphemes it learned from."""
    return training_record(tokenizer).gold_words


def with_record(tokenizer: Tokenizer, record: TrainingRecord, records: Path) -> Tokenizer:
    """Store `record` in the folder `records`, and give a handle that looks there. Raises OSError if it cannot."""
    store_record(records, tokenizer.fingerprint, record)
    return replace(tokenizer, records=records)


def keep_earlier_record(tokenizer: Tokenizer) -> None:
    """A copy of an earlier folder is written without its sketch. This keeps the warning for whoever made the copy."""
    if tokenizer.record_in_files and tokenizer.records:
        with suppress(OSError):
            store_record(tokenizer.records, tokenizer.fingerprint, training_record(tokenizer))


def told_apart(tokenizers: Iterable[Tokenizer]) -> list[Tokenizer]:
    """The same tokenizers in the same order, of which two share a name only if they share their content too.

    The first of a name keeps it, and the next ones are `name (2)`, `name (3)` and so on.
    """
    fingerprints: dict[str, str] = {}
    renamed = []
    for tokenizer in tokenizers:
        for number in itertools.count(1):
            suffix = f" ({number})" if number > 1 else ""
            if fingerprints.setdefault(tokenizer.name + suffix, tokenizer.fingerprint) == tokenizer.fingerprint:
                break
        renamed.append(replace(tokenizer, name=tokenizer.name + suffix, label=tokenizer.label + suffix))
    return renamed


def distinct(tokenizers: Iterable[Tokenizer]) -> list[Tokenizer]:
    """Told apart, and each only once, so that results can be kept by name."""
    by_name: dict[str, Tokenizer] = {}
    records: defaultdict[str, TrainingRecord] = defaultdict(TrainingRecord)
    for tokenizer in told_apart(tokenizers):
        by_name.setdefault(tokenizer.name, tokenizer)
        records[tokenizer.fingerprint] |= tokenizer.record_in_files  # What one copy learned from, all did.
    return [replace(tokenizer, record_in_files=records[tokenizer.fingerprint]) for tokenizer in by_name.values()]


def from_definition(name: str, definition: Definition, place: str) -> Tokenizer:
    fingerprint = hashlib.sha256(definition.json.encode()).hexdigest()
    read = partial(replace, definition)  # Returns a copy. Unlike a lambda, it can be pickled for a worker.
    return Tokenizer(name, name, Origin(place), fingerprint, read)


# MERGED The one line that makes a figure reproducible.


def signature_of(tokenizers: Sequence[Tokenizer], *parts: str) -> str:
    """The tokenizers stand after the first of `parts`, which names what was measured."""
    versions = ",".join(f"{tokenizer.name}@{tokenizer.version}" for tokenizer in tokenizers)
    return " | ".join([*parts[:1], f"tokenizers:{versions}", *parts[1:], f"tokenloupe:{__version__}"])


# MERGED When a tokenizer has lost too much of a text to be ranked, and when it gives a text back.


_RANKABLE_LOST_SHARE = 0.01
NOT_RANKABLE = "Not rankable: over 1% of the text behind the figure is lost, so a low token count means nothing."


def lost_share(lost_characters: int, non_space_characters: int) -> float:
    return lost_characters / max(non_space_characters, 1)


def is_rankable(*, tokens: int, lost_characters: int, non_space_characters: int) -> bool:
    """Whether a count of tokens is a fair cost of its text. BOS and EOS are not among the `tokens`."""
    if non_space_characters and not tokens:
        return False  # A normaliser deleted the text, which must not count as cheap.
    return lost_share(lost_characters, non_space_characters) <= _RANKABLE_LOST_SHARE


def comes_back(text: str, decoded: str) -> bool:
    """A tokenizer that starts every text with a space, as Silbe does, still gives the text back."""
    return decoded in (text, " " + text)


# MERGED Words tokenized as they are in running text: after a space.


# A bare space in front would be doubled by the tokenizers that add their own.
_BEFORE = "a "


def align_words(tokenizer: Tokenizer, words: Sequence[str]) -> list[Alignment]:
    """Positions count from each word's start. A token for the space alone is kept, with an empty span."""
    alignments = align(engine_of(tokenizer), [_BEFORE + word for word in words], plain=True)
    return [_without_lead_in(alignment) for alignment in alignments]


def _without_lead_in(alignment: Alignment) -> Alignment:
    word_start = len(_BEFORE)
    ids = []
    spans = []
    for id_, (start, end) in zip(alignment.ids, alignment.spans, strict=True):
        if end >= word_start:
            ids.append(id_)
            spans.append((max(start - word_start, 0), end - word_start))
    lost = set()
    for position in alignment.lost:
        if position >= word_start:
            lost.add(position - word_start)
    return Alignment(ids, spans, frozenset(lost))
