from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from tokenloupe import load_tokenizer
from tokenloupe.tokenizer import handle
from tokenloupe.tokenizer import handle as engine_cache
from tokenloupe.tokenizer.engine import Engine
from tokenloupe.tokenizer.handle import EngineCache, engine_of
from tokenloupe.tokenizer.loading import bytes_definition

from .tokenizer_inputs import BYTES_JSON


def test_the_cache_keeps_to_its_bound_and_reloads_what_it_dropped(write, monkeypatch):
    monkeypatch.setenv("TOKENLOUPE_MAX_CACHE_MB", "1")
    small_cache = engine_cache._create_once.__wrapped__()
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


def test_threads_that_ask_together_share_one_engine():
    cache = EngineCache(budget_bytes=10**6)
    together = Barrier(8)

    def ask(_):
        together.wait()
        return cache.get("key", lambda: Engine(bytes_definition(), "bytes"))

    with ThreadPoolExecutor(8) as threads:
        engines = list(threads.map(ask, range(8)))
    assert len(set(engines)) == 1
