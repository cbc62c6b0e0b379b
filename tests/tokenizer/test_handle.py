from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Barrier, Event

import pytest

from tokenloupe import TokenloupeError, load_tokenizer
from tokenloupe.tokenizer import handle
from tokenloupe.tokenizer.engine import Definition
from tokenloupe.tokenizer.handle import EngineCache, engine_of, from_definition
from tokenloupe.tokenizer.loading import bytes_definition

from .tokenizer_inputs import BYTES_JSON


def test_the_cache_keeps_to_its_bound_and_reloads_what_it_dropped(write, monkeypatch):
    monkeypatch.setenv("TOKENLOUPE_MAX_CACHE_MB", "1")
    small_cache = handle.shared_cache.__wrapped__()
    monkeypatch.setattr(handle, "shared_cache", lambda: small_cache)

    loaded = []
    engines = []
    for number in range(12):  # Each has its own fingerprint, and counts as 0.18 MB.
        tokenizer = load_tokenizer(write(f"{number}.json", BYTES_JSON + b" " * number))
        loaded.append(tokenizer)
        engines.append(engine_of(tokenizer))
    assert engine_of(loaded[-1]) is engines[-1]
    assert engine_of(loaded[0]) is not engines[0]
    assert loaded[0].encode("a") == [97]


def reading_by(read):
    return replace(from_definition("bytes", bytes_definition(), "a test"), read=read)


def test_threads_that_ask_together_share_one_load():
    cache = EngineCache(budget_bytes=10**6)
    together = Barrier(8)
    second_read = Event()
    reads = []

    def read():
        reads.append(1)
        if len(reads) > 1:
            second_read.set()
        second_read.wait(0.2)  # The other threads arrive meanwhile.
        return bytes_definition()

    def ask(_):
        together.wait()
        return cache.get(reading_by(read))

    with ThreadPoolExecutor(8) as threads:
        engines = list(threads.map(ask, range(8)))
    assert len(set(engines)) == len(reads) == 1


def test_one_load_does_not_hold_up_another():
    cache = EngineCache(budget_bytes=10**6)
    both_reading = Barrier(2, timeout=10)

    def read():
        both_reading.wait()
        return bytes_definition()

    with ThreadPoolExecutor(2) as threads:
        first, second = threads.map(cache.get, [replace(reading_by(read), fingerprint=key) for key in "ab"])
    assert first is not second


def test_a_failed_load_is_tried_again_and_a_discarded_engine_is_loaded_again():
    cache = EngineCache(budget_bytes=1)  # An engine that is larger than the budget is still kept.
    with pytest.raises(TokenloupeError, match="not a valid tokenizer"):
        cache.get(reading_by(lambda: Definition("{}")))
    tokenizer = reading_by(bytes_definition)
    engine = cache.get(tokenizer)
    assert cache.get(tokenizer) is engine
    cache.discard(tokenizer)
    assert cache.get(tokenizer) is not engine
