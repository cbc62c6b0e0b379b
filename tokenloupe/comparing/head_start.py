"""A head start for a comparison: the tokenizer's fast engine loads, and texts are counted, while the corpus is read.

Telling formats, encodings and languages holds the GIL, and loading and running a fast engine mostly does not. Lining
the texts up reads each of them, and that one reading is profiled too, and counted on two threads. The results wait in
the cache of tallies. A text that alignment then changes is counted again, so a head start changes no result.
"""

import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from ..corpora.alignment import watching_texts
from ..corpora.corpus import Units, trimmed
from ..limits import MB
from ..tokenizer.bulk import bulk_encoder
from ..tokenizer.handle import Tokenizer
from .counting import Profile, Tally, profile, tallier
from .tally_cache import own_tallies

_FEWEST_BYTES = 2 * MB
_BYTES_PER_CHARACTER = 1.5
_MOST_TEXTS_WAITING = 32


@contextmanager
def head_start(tokenizer: Tokenizer, paths: Sequence[Path]) -> Iterator[None]:
    """Read the corpus at `paths` inside the block, and then compare every language of it, not in detail."""
    size = _bytes_on_disk(paths)
    if size < _FEWEST_BYTES:
        yield
        return
    characters = int(size / _BYTES_PER_CHARACTER)
    cache = own_tallies()
    find = cache.finder(tokenizer, False)
    count = tallier(tokenizer, False, characters)
    room = threading.Semaphore(_MOST_TEXTS_WAITING)
    jobs: dict[Units, Future[tuple[Profile, Tally]]] = {}

    def start_on(reader: Units, units: list[str]) -> None:
        units = list(trimmed(units))
        text = profile(units)  # It needs the GIL so often that it would keep the threads from their engine.
        room.acquire()
        jobs[reader] = threads.submit(lambda: (text, find(text) or count(units)))
        jobs[reader].add_done_callback(lambda _: room.release())

    with ThreadPoolExecutor(2) as threads, watching_texts(start_on):
        threads.submit(bulk_encoder, tokenizer, characters)
        yield
    cache.measured_ahead = {(tokenizer.fingerprint, reader): job.result() for reader, job in jobs.items()}


def _bytes_on_disk(paths: Sequence[Path]) -> int:
    """A quick guess at a corpus's size, from the files that are named and those directly in a named folder."""
    size = 0
    for path in paths:
        with suppress(OSError, ValueError):  # Reading reports what is missing.
            size += sum(file.stat().st_size for file in (path.iterdir() if path.is_dir() else [path]))
    return size
