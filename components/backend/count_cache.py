"""What the server remembers of comparisons, so that it never counts the same thing twice."""

import threading

from cachetools import LRUCache

from tokenloupe.comparing.archive import Archive
from tokenloupe.comparing.counting import Tallies
from tokenloupe.comparing.plan import Plan
from tokenloupe.comparing.profile import Profile
from tokenloupe.comparing.tally import Tally
from tokenloupe.hub.disk_cache import own_cache
from tokenloupe.limits import MB
from tokenloupe.tokenizer.handle import Tokenizer, training_record

_MOST_BYTES = 200 * MB

_Key = tuple[str, int, str, int, bool]


class CountCache:
    def __init__(self) -> None:
        self.bundled_profiles: dict[str, Profile] = {}
        self.archive = Archive(own_cache() / "comparisons")
        self._tallies: LRUCache[_Key, Tally] = LRUCache(_MOST_BYTES, getsizeof=_size_of)
        self._lock = threading.Lock()

    def known(self, tokenizer: Tokenizer, plan: Plan, detailed: bool) -> Tallies:
        keys = _keys(tokenizer, plan, detailed)
        with self._lock:
            return {code: self._tallies[key] for code, key in keys.items() if key in self._tallies}

    def remember(self, tokenizer: Tokenizer, plan: Plan, detailed: bool, tallies: Tallies) -> None:
        keys = _keys(tokenizer, plan, detailed)
        with self._lock:
            for code, tally in tallies.items():
                self._tallies[keys[code]] = tally


def _keys(tokenizer: Tokenizer, plan: Plan, detailed: bool) -> dict[str, _Key]:
    # A tally says whether the text was trained on, which only a visitor who holds the same record may learn.
    record = hash(training_record(tokenizer))
    keys = {}
    for code, text in plan.profiles.items():
        # A cell may hold line ends, so the digest alone does not say where the units end.
        unit_ends = hash(text.characters.tobytes())
        keys[code] = tokenizer.fingerprint, record, text.digest, unit_ends, detailed
    return keys


def _size_of(tally: Tally) -> int:
    return min(tally.tokens.nbytes + 1000, _MOST_BYTES)
