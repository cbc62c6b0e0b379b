"""A tokenizer as the rest of the library sees it."""

import threading
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from cachetools import LRUCache

from ..limits import MB, Limits
from .engine import Engine


@dataclass(frozen=True)
class Definition:
    """What any file format is read into: the text of a tokenizer.json, and its tokenizer_config.json."""

    json: str
    config: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Origin:
    place: str
    """A Hub id with its file, or a file's name. Never a path on the server."""
    revision: str | None = None
    url: str | None = None
    licence: str | None = None
    note: str | None = None
    """What a reader of any result must know, such as the use of a mirror."""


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

    @property
    def version(self) -> str:
        """The Hub commit where there is one, else the hash of the content."""
        return (self.origin.revision or self.fingerprint)[:10]

    def encode(self, text: str) -> list[int]:
        """The ids of `text`, without BOS or EOS."""
        return list(engine_of(self).encode([text], offsets=False)[0].ids)

    def decode(self, ids: list[int]) -> str:
        return engine_of(self).decode([ids])[0]


_cache_lock = threading.Lock()
_building: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)


@cache
def _engines() -> LRUCache[str, Engine]:
    budget = Limits.from_environment().cache_mb * MB
    return LRUCache(budget, getsizeof=lambda engine: min(engine.estimated_bytes, budget))


def engine_of(tokenizer: Tokenizer) -> Engine:
    """The loaded form of `tokenizer`, built once however many threads ask."""
    key = tokenizer.fingerprint
    with _cache_lock:
        if engine := _engines().get(key):
            return engine
        building = _building[key]
    try:
        with building:
            with _cache_lock:
                engine = _engines().get(key)
            engine = engine or Engine(tokenizer.read().json, tokenizer.label)
            with _cache_lock:
                _engines()[key] = engine
            return engine
    finally:
        with _cache_lock:
            _building.pop(key, None)


def try_out(tokenizer: Tokenizer) -> None:
    """Some damaged files load, and fail only when they are used."""
    tokenizer.encode("A test.")
