"""How much of a test text was in the training text after all, in other lines. A score on that would flatter."""

import sys
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ..corpora.corpus import Units, batches
from ..text.characters import code_points

_RUN_LETTERS = 48  # That is about ten words, which unrelated texts seldom share.
_STRIDE = 16
_LEAST_SHARE = 0.02  # Less is stock phrases, and moves no figure.
_MULTIPLIER = 0x9E3779B97F4A7C15
_FILTER_BITS = 24


def learned_shares(test: Mapping[str, Units], training_documents: Iterable[str]) -> dict[str, float]:
    """By language code, the share of each test text that the training documents hold, where they overlap.

    Runs of letters are compared, so a test sentence is found inside a paragraph, however it is cased or punctuated.
    """
    sampled = {}
    for code, read in test.items():
        samples = [_run_hashes("".join(batch))[::_STRIDE].copy() for batch in batches(read())]
        sampled[code] = np.concatenate([np.empty(0, np.uint64), *samples])
    wanted = np.unique(np.concatenate([np.empty(0, np.uint64), *sampled.values()]))
    if not wanted.size:
        return {}
    # A table of the hashes' first bits spares nearly every run the search.
    may_be_wanted = np.zeros(2**_FILTER_BITS, np.bool_)
    may_be_wanted[wanted >> (64 - _FILTER_BITS)] = True
    is_found = np.zeros(wanted.size, np.bool_)
    for documents in batches(training_documents):
        hashes = _run_hashes("".join(documents))
        hashes = hashes[may_be_wanted[hashes >> (64 - _FILTER_BITS)]]
        places = np.searchsorted(wanted, hashes) % wanted.size
        is_found[places[wanted[places] == hashes]] = True
    found = wanted[is_found]
    shares = {code: float(np.isin(runs, found).mean()) for code, runs in sampled.items() if runs.size}
    return {code: share for code, share in shares.items() if share >= _LEAST_SHARE}


def _run_hashes(text: str) -> NDArray[np.uint64]:
    """A polynomial hash of the run that starts at each letter, built from those of shorter runs."""
    points = code_points(unicodedata.normalize("NFC", text).casefold())
    hashes = points[_letter_table()[points]].astype(np.uint64)
    if hashes.size < _RUN_LETTERS:
        return hashes[:0]
    length = 1
    while length < _RUN_LETTERS:
        step = min(length, _RUN_LETTERS - length)
        hashes = hashes[:-step] * np.uint64(pow(_MULTIPLIER, step, 2**64)) + hashes[step:]
        length += step
    return hashes


@cache
def _letter_table() -> NDArray[np.bool_]:
    """By code point: letters, marks and digits, and everything beyond the first plane."""
    table = np.ones(sys.maxunicode + 1, np.bool_)
    table[:0x10000] = [unicodedata.category(chr(point))[0] in "LMN" for point in range(0x10000)]
    return table
