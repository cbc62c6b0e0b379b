"""Unigram on a script without spaces, where nearly every clause is a word that was never seen before."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from tests.support import flores
from tokenloupe.limits import MB, Limits
from tokenloupe.text.characters import code_points

from .figures import Figure
from .processes import run

_MEGABYTES = 100
_SNIPPETS_AT_ONCE = 50_000
# As on the page, one process does it all, plain BPE included, and has a worker's cap on its memory.
_TRAIN = """
import resource, sys, tokenloupe
resource.setrlimit(resource.RLIMIT_DATA, (int(sys.argv[3]),) * 2)
result = tokenloupe.train(sys.argv[1], sys.argv[2], vocab_size=8000, method="unigram").featured
assert result.passed
"""


def unigram() -> Iterator[Figure]:
    limits = Limits()
    with tempfile.TemporaryDirectory() as folder:
        corpus = chinese_corpus(Path(folder) / "zho_Hans.txt", _MEGABYTES * MB)
        trained = run((sys.executable, "-c", _TRAIN, corpus, f"{folder}/out", limits.worker_mb * MB))
    work = f"Unigram, 8k on {_MEGABYTES} MB of Chinese"
    yield Figure(work, "The page's limit", trained.seconds, limits.train_seconds, "s", at_most=1)
    yield Figure("Its memory", "A worker's limit", trained.peak_mb, limits.worker_mb, "MB", at_most=1)


def chinese_corpus(path: Path, size: int) -> Path:
    """Random snippets of two to eight characters of FLORES, so that words recur and clauses hardly ever do."""
    points = code_points("".join(flores("zho_Hans", part).read_text(encoding="utf-8") for part in ("dev", "devtest")))
    random = np.random.default_rng(0)
    with path.open("w", encoding="utf-8") as file:
        while file.tell() < size:
            places = random.integers(len(points) - 8, size=(_SNIPPETS_AT_ONCE, 1)) + np.arange(8)
            is_taken = np.arange(8) < random.integers(2, 9, size=(_SNIPPETS_AT_ONCE, 1))
            file.write(points[places[is_taken]].astype("<u4").tobytes().decode("utf-32-le"))
    return path
