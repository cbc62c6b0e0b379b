"""The `Tokenizer`, as the rest of the library sees one, whatever format it came from.

It is a light handle that can be pickled for a worker: a name, a fingerprint of the content, and a way to read the
definition. `engine_of` gives its loaded form from a cache. The rules that all features share are here too: how
tokenizers of one name are told apart, how a figure is signed, and when a tokenizer loses too much text to be ranked.
"""

import hashlib
import itertools
import os
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from cachetools import LRUCache, cached

from ..errors import TokenizerError
from ..limits import MB, Limits
from ..memory import release_freed_memory
from ..version import __version__
from .engine import Definition, Engine
from .export import special_roles, write_folder
from .offsets import Alignment, align
from .training_record import TrainingRecord, store_record, stored_record

_ID_LIMIT = 2**32  # The library's ids are unsigned 32-bit numbers.

_RANKABLE_LOST_SHARE = 0.01
NOT_RANKABLE = "Loses text: over 1% of the text behind the figure is lost, so a low token count means nothing."

# This goes before a word that is cut alone. A bare space would be doubled by the tokenizers that add their own.
_LEAD_IN = "a "


@dataclass(frozen=True)
class Origin:
    """Where a tokenizer came from, in a form that can be published."""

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
    """The training record in its own tokenizer_config.json, which stored folders may hold."""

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


def from_definition(name: str, definition: Definition, place: str) -> Tokenizer:
    """A tokenizer that has no files. `place` says where it came from, such as "built in"."""
    fingerprint = hashlib.sha256(definition.json.encode()).hexdigest()
    read = partial(replace, definition)  # Returns a copy. Unlike a lambda, it can be pickled for a worker.
    return Tokenizer(name, name, Origin(place), fingerprint, read)


def opened(tokenizer: Tokenizer) -> Tokenizer:
    """Check that `tokenizer` works, and add what was assumed in reading it to its origin's note."""
    tokenizer.encode("A test.")  # Some damaged files load, and fail only when they are used.
    notes = [tokenizer.origin.note, *engine_of(tokenizer).notes]
    note = " ".join(filter(None, notes))
    return replace(tokenizer, origin=replace(tokenizer.origin, note=note or None))


def engine_of(tokenizer: Tokenizer) -> Engine:
    """The loaded form of `tokenizer`."""
    return shared_cache().get(tokenizer)


def unload(tokenizer: Tokenizer) -> None:
    """Free the engine's memory now. It is loaded again if the tokenizer is used again."""
    shared_cache().discard(tokenizer)
    release_freed_memory()


class EngineCache:
    """The engines that were used last, by fingerprint, within a bound on their memory.

    Loading takes seconds. Threads that ask for the same engine meanwhile wait for that one load, and others go on.
    """

    def __init__(self, budget_bytes: int) -> None:
        # An engine that is larger than the whole budget is still kept, alone.
        self._engines: LRUCache[str, Engine] = LRUCache(
            budget_bytes, getsizeof=lambda engine: min(engine.estimated_bytes, budget_bytes)
        )
        self._condition = threading.Condition()
        self.get = cached(self._engines, key=attrgetter("fingerprint"), condition=self._condition)(self._load)

    def discard(self, tokenizer: Tokenizer) -> None:
        with self._condition:
            self._engines.pop(tokenizer.fingerprint, None)

    @staticmethod
    def _load(tokenizer: Tokenizer) -> Engine:
        return Engine(tokenizer.read(), tokenizer.label)


@cached({}, condition=threading.Condition())
def shared_cache() -> EngineCache:
    """The one cache of this process. It is made on first use, when the host's limits are known."""
    return EngineCache(Limits.from_environment().cache_mb * MB)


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
    """The tokenizers told apart, and each only once, so that results can be kept by name."""
    by_name: dict[str, Tokenizer] = {}
    records: defaultdict[str, TrainingRecord] = defaultdict(TrainingRecord)
    for tokenizer in told_apart(tokenizers):
        by_name.setdefault(tokenizer.name, tokenizer)
        records[tokenizer.fingerprint] |= tokenizer.record_in_files  # What one copy learned from, all did.
    return [replace(tokenizer, record_in_files=records[tokenizer.fingerprint]) for tokenizer in by_name.values()]


def signature_of(tokenizers: Sequence[Tokenizer], *parts: str) -> str:
    """The one line that makes a figure reproducible. The first of `parts` names what was measured.

    For example: `text:as shown | tokenizers:gpt2@607a30d783 | options:… | tokenloupe:…`.
    """
    versions = ",".join(f"{tokenizer.name}@{tokenizer.version}" for tokenizer in tokenizers)
    return " | ".join([*parts[:1], f"tokenizers:{versions}", *parts[1:], f"tokenloupe:{__version__}"])


def lost_share(lost_characters: int, non_space_characters: int) -> float:
    return lost_characters / max(non_space_characters, 1)


def is_rankable(*, tokens: int, lost_characters: int, non_space_characters: int) -> bool:
    """Whether a count of tokens is a fair cost of its text. BOS and EOS are not among the `tokens`."""
    if non_space_characters and not tokens:
        return False  # A normaliser deleted the text, which must not count as cheap.
    return lost_share(lost_characters, non_space_characters) <= _RANKABLE_LOST_SHARE


def comes_back(text: str, decoded: str) -> bool:
    """Whether decoding gave `text` back. A space put before every text, as Silbe does, is no loss."""
    return decoded in (text, " " + text)


def training_record(tokenizer: Tokenizer) -> TrainingRecord:
    """What it learned from, as far as its user knows. Empty for a tokenizer that someone else made."""
    if tokenizer.records is None:
        return tokenizer.record_in_files
    return tokenizer.record_in_files | stored_record(tokenizer.records, tokenizer.fingerprint)


def with_record(tokenizer: Tokenizer, record: TrainingRecord, records: Path) -> Tokenizer:
    """Store `record` in the folder `records`, and give a handle that looks there. Raises OSError if it cannot."""
    store_record(records, tokenizer.fingerprint, record)
    return replace(tokenizer, records=records)


def keep_earlier_record(tokenizer: Tokenizer) -> None:
    """Store the record that a tokenizer's files hold. Copies are written without it, and would lose the warning."""
    if tokenizer.record_in_files and tokenizer.records:
        with suppress(OSError):
            store_record(tokenizer.records, tokenizer.fingerprint, training_record(tokenizer))


def align_words(tokenizer: Tokenizer, words: Sequence[str]) -> list[Alignment]:
    """Cut each word as it is cut in running text, after a space.

    Positions count from the word's start. A token for the space alone is kept, with an empty span.
    """
    alignments = align(engine_of(tokenizer), [_LEAD_IN + word for word in words], plain=True)
    return [_without_lead_in(alignment) for alignment in alignments]


def _without_lead_in(alignment: Alignment) -> Alignment:
    word_start = len(_LEAD_IN)
    ids = []
    spans = []
    for id_, (start, end) in zip(alignment.ids, alignment.spans, strict=True):
        if end >= word_start:
            ids.append(id_)
            spans.append((max(start - word_start, 0), end - word_start))
    lost = frozenset(position - word_start for position in alignment.lost if position >= word_start)
    return Alignment(ids, spans, lost)
