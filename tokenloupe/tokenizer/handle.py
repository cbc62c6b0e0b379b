"""A tokenizer as the rest of the library sees it."""

import hashlib
import itertools
import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from ..errors import TokenizerError
from ..memory import release_freed_memory
from .definition import Definition
from .engine import Engine
from .engine_cache import shared_cache
from .export import special_roles, write_folder
from .training_record import TrainingRecord, store_record, stored_record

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
