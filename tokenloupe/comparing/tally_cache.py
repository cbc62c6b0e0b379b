"""What has been counted already, so that no text is counted twice with one tokenizer.

A tally is found by a hash of all that decides it: the tokenizer's content and training record, the text, and the code
that counts. So a changed file is counted again, and a renamed one is not. A tally holds numbers, and no text or id.
"""

import hashlib
import json
import os
import threading
import unicodedata
import zlib
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache, lru_cache, partial
from pathlib import Path

import numpy as np
import regex
import tokenizers
from cachetools import LRUCache

from ..corpora.corpus import Units
from ..hub.disk_cache import own_cache, store
from ..limits import MB
from ..tokenizer.handle import Tokenizer, training_record
from .counting import Profile, Tallies, Tally

_MOST_BYTES = 200 * MB
_MOST_FILES = 5000
# A shorter text is quickly counted. Every bundled text is shorter, so a demo made on the page leaves nothing on disk.
_FEWEST_CHARACTERS_ON_DISK = 25_000
_OWNER_ONLY = 0o700


class TallyCache:
    """The tallies that were used last. With a `folder`, those of long texts outlast the process.

    The folder is only a convenience: one that is full, read-only or damaged costs nothing but the counting.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self._tallies: LRUCache[str, Tally] = LRUCache(
            _MOST_BYTES, getsizeof=lambda tally: min(tally.tokens.nbytes + 1000, _MOST_BYTES)
        )
        self._lock = threading.Lock()
        self.measured_ahead: dict[tuple[str, Units], tuple[Profile, Tally]] = {}
        """What a head start left, by the tokenizer's fingerprint and the text's reader. Each is taken only once."""

    def finder(self, tokenizer: Tokenizer, detailed: bool) -> Callable[[Profile], Tally | None]:
        """A function that gives the tally of the text with a profile, if it is known."""
        return partial(self._find, _counter_key(tokenizer, detailed))

    def remember(self, tokenizer: Tokenizer, detailed: bool, profiles: Mapping[str, Profile], tallies: Tallies) -> None:
        counter = _counter_key(tokenizer, detailed)
        unwritten = {}
        for code, tally in tallies.items():
            key = _key(counter, profiles[code])
            with self._lock:
                is_new = key not in self._tallies
                self._tallies[key] = tally
            if is_new and profiles[code].characters.sum() >= _FEWEST_CHARACTERS_ON_DISK:
                unwritten[key] = tally
        if self._folder and unwritten:
            with suppress(OSError):
                _write(self._folder, unwritten)

    def _find(self, counter: str, profile: Profile) -> Tally | None:
        key = _key(counter, profile)
        with self._lock:
            tally = self._tallies.get(key)
        if tally is None and self._folder:
            with suppress(OSError, zlib.error):
                tally = _read(self._folder / key)
                with self._lock:
                    self._tallies[key] = tally
        return tally


def own_tallies() -> TallyCache:
    """The cache of the command line and of Python. The page keeps its visitors' tallies in memory only."""
    return _cache_in(tally_folder())


def tally_folder() -> Path:
    return own_cache() / "counts"


_cache_in = lru_cache(maxsize=1)(TallyCache)


def _counter_key(tokenizer: Tokenizer, detailed: bool) -> str:
    """Stands for all that decides a tally, but the text."""
    # A tally says whether the text was trained on, which only someone who holds the same record may learn.
    sketches = sorted(map(str, training_record(tokenizer).sketches))
    return hashlib.sha256(repr((_code_digest(), tokenizer.fingerprint, sketches, detailed)).encode()).hexdigest()


def _key(counter: str, profile: Profile) -> str:
    # A cell may hold line ends, so the digest alone does not say where the units end.
    return hashlib.sha256(f"{counter}{profile.digest}".encode() + profile.characters.tobytes()).hexdigest()


@cache
def _code_digest() -> str:
    """A hash of the code that counts, so that a correction is never hidden by an older tally."""
    digest = hashlib.sha256(f"{tokenizers.__version__} {regex.__version__} {unicodedata.unidata_version}".encode())
    for package in ("comparing", "text", "tokenizer"):
        for path in sorted((Path(__file__).parents[1] / package).rglob("*.py")):
            digest.update(path.read_bytes())
    return digest.hexdigest()


def _read(path: Path) -> Tally:
    """zlib's checksum finds any damage."""
    figures, _, tokens = zlib.decompress(path.read_bytes()).partition(b"\n")
    return Tally(tokens=np.frombuffer(tokens, "<u4").astype(np.int64), **json.loads(figures))


def _write(folder: Path, tallies: Mapping[str, Tally]) -> None:
    """The oldest files then give way, until the folder is within its bounds."""
    folder.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
    for key, tally in tallies.items():
        figures = {name: value for name, value in vars(tally).items() if name != "tokens"}
        data = json.dumps(figures).encode() + b"\n" + tally.tokens.astype("<u4").tobytes()
        store(folder / key, zlib.compress(data, 1))

    total = 0
    newest_first = sorted(os.scandir(folder), key=lambda file: -file.stat().st_mtime_ns)
    for number, file in enumerate(newest_first, 1):
        total += file.stat().st_size
        if number > _MOST_FILES or total > _MOST_BYTES:
            Path(file.path).unlink(missing_ok=True)
