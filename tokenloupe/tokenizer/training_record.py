"""What a tokenizer learned from, by which a measurement can tell that it has met the same text before.

Whoever holds a record can confirm a line of the corpus. So it is never among the tokenizer's files: it lies in a
folder of its owner's, the user's cache or a visitor's workspace, named by the tokenizer's fingerprint.
"""

import hashlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from zlib import crc32

from ..hub.disk_cache import own_cache, store

SKETCH_KEY = "tokenloupe_training_sketch"
"""Where earlier releases put a sketch in tokenizer_config.json. It is still read there, and never written."""

_VERSION = "1"
_MOST_LINES = 20_000
_DISTINCTIVE_BYTES = 24  # A shorter line recurs in unrelated texts.
_LEAST_SHARE_FOR_SHORT_LINES = 0.25
_HASH_BYTES = 6
_OWNER_ONLY = 0o700

HeldOutCut = tuple[str, tuple[int, ...], tuple[int, ...]]
"""A gold word, the positions of its cuts, and those of the characters that are cut inside."""


@dataclass(frozen=True)
class Sketch:
    """Hashes of a sample of lines.

    A line's own checksum says whether it is in the sample, so the sample of another text holds the same lines,
    however that text is ordered or filed.
    """

    one_in: int
    """The sample is the lines whose checksum this divides."""
    salt: str
    hashes: frozenset[str]

    def __str__(self) -> str:
        return " ".join([_VERSION, str(self.one_in), self.salt, *sorted(self.hashes)])


@dataclass(frozen=True)
class TrainingRecord:
    sketches: frozenset[Sketch] = frozenset()
    """There is one for each corpus, since an extended tokenizer has learned from its base's too."""
    gold_words: frozenset[str] = frozenset()
    """The words whose morphemes it learned from."""
    held_out_cuts: frozenset[HeldOutCut] = frozenset()
    """The gold as it was cut for the held-out score, so that a later training can be compared on the same words."""

    def __bool__(self) -> bool:
        return bool(self.sketches or self.gold_words)

    def __or__(self, other: "TrainingRecord") -> "TrainingRecord":
        held_out_cuts = self.held_out_cuts or other.held_out_cuts
        return TrainingRecord(self.sketches | other.sketches, self.gold_words | other.gold_words, held_out_cuts)

    def look_for(self, texts: Iterable[str]) -> tuple[int, int]:
        """How many lines of `texts` fall in the sample, and how many of those were trained on.

        A short line such as "Yes." proves nothing by itself. So short lines count only where known lines make up much
        of the text, as in a word list that was trained on.
        """
        if not self.sketches:
            return 0, 0
        one_in = max(sketch.one_in for sketch in self.sketches)  # A power of two, so every sketch covers this sample.
        sample = [line for line in _lines(texts) if crc32(line) % one_in == 0]
        known = [line for line in sample if any(_hash(sketch.salt, line) in sketch.hashes for sketch in self.sketches)]
        if sum(map(len, set(known))) >= _LEAST_SHARE_FOR_SHORT_LINES * sum(map(len, set(sample))):
            return len(sample), len(known)
        return _count_distinctive(sample), _count_distinctive(known)


def record_of(documents: Iterable[str], gold_words: Iterable[str] = ()) -> TrainingRecord:
    return TrainingRecord(frozenset([sketch_of(documents)]), frozenset(gold_words))


def sketch_of(documents: Iterable[str]) -> Sketch:
    one_in = 1
    sample: set[bytes] = set()
    for line in _lines(documents):
        if crc32(line) % one_in == 0:
            sample.add(line)
        if len(sample) > _MOST_LINES:
            one_in *= 2
            sample = {kept for kept in sample if crc32(kept) % one_in == 0}
    salt = hashlib.sha256(b"\n".join(sorted(sample))).hexdigest()[:16]
    return Sketch(one_in, salt, frozenset(_hash(salt, line) for line in sample))


def own_records() -> Path:
    """The folder of whoever runs the command line or the library. The page never looks in it."""
    return own_cache() / "training"


def store_record(folder: Path, fingerprint: str, record: TrainingRecord) -> None:
    stored = {
        "sketches": sorted(map(str, record.sketches)),
        "gold_words": sorted(record.gold_words),
        "held_out_cuts": sorted(record.held_out_cuts),
    }
    folder.mkdir(_OWNER_ONLY, parents=True, exist_ok=True)
    store(folder / f"{fingerprint}.json", json.dumps(stored).encode())


def stored_record(folder: Path, fingerprint: str) -> TrainingRecord:
    """The record in `folder`. It is empty if the file is missing or damaged: the tokenizer works without it."""
    try:
        stored = json.loads((folder / f"{fingerprint}.json").read_bytes())
        held_out = [(word, tuple(cuts), tuple(inside)) for word, cuts, inside in stored.get("held_out_cuts", ())]
        return TrainingRecord(_parse_sketches(stored["sketches"]), frozenset(stored["gold_words"]), frozenset(held_out))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return TrainingRecord()


def record_in_config(config: Mapping[str, Any]) -> TrainingRecord:
    return TrainingRecord(_parse_sketches([config.get(SKETCH_KEY)]))


def _parse_sketches(stored: Iterable[object]) -> frozenset[Sketch]:
    """Leaves out any that is damaged, or of a later version."""
    sketches = set()
    for text in stored:
        try:
            version, one_in, salt, *hashes = str(text).split()
            sketch = Sketch(int(one_in), salt, frozenset(hashes))
        except ValueError:
            continue
        if version == _VERSION and sketch.one_in >= 1:
            sketches.add(sketch)
    return frozenset(sketches)


def _lines(texts: Iterable[str]) -> Iterator[bytes]:
    for text in texts:
        for line in text.encode(errors="replace").splitlines():
            if stripped := line.strip():
                yield stripped


def _count_distinctive(lines: Iterable[bytes]) -> int:
    return sum(len(line) >= _DISTINCTIVE_BYTES for line in lines)


def _hash(salt: str, line: bytes) -> str:
    return hashlib.blake2b(salt.encode(errors="replace") + line, digest_size=_HASH_BYTES).hexdigest()
