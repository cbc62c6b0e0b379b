"""An n-gram model over token ids: interpolated, modified Kneser-Ney (Chen and Goodman, 1998), in numpy.

The probability of token w after the context h, where h' is h without its first token, is

    P(w | h) = (count(hw) - discount(count(hw)) + all that was discounted after h * P(w | h')) / sum of counts after h

Below the empty context lies a uniform choice among the whole vocabulary and the end of a unit, so a token that was
never seen has a probability too. At the highest order, and at the start of a unit, a count is how often the n-gram
occurs. Otherwise it is how many different tokens precede it.

No model is stored. The training and the scored units lie in one array, and each order takes one sort of it. A place
drops out once its context occurs nowhere else, so high orders cost little.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..bootstrap import Floats

Ints = NDArray[np.int64]


@dataclass(frozen=True)
class _Ngrams:
    """The n-grams of one order, with the places at which they end, sorted by n-gram and then by place."""

    places: Ints
    numbers: Ints
    """For each place, the number of its n-gram."""
    is_repeat: NDArray[np.bool_]
    """For each place, whether its n-gram has occurred before."""
    contexts: Ints
    """For each n-gram, the number of its context."""


def probabilities(training: Ints, scored: Ints, end: int, order: int) -> Floats:
    """The probability of each of `scored`, given those before it in its unit.

    Both arrays hold whole units, each followed by `end`. The tokens are the numbers below `end`.
    """
    symbols = np.concatenate([[end], training, scored])  # The end of one unit is the start of the next.
    first_scored = 1 + len(training)
    unit_lengths = np.diff(np.flatnonzero(symbols[:first_scored] == end))
    found = np.full(len(scored), 1 / (end + 1))

    places = np.arange(1, len(symbols))
    ngrams = _sorted(places, np.zeros_like(places), symbols, end)
    for length in range(1, order + 1):
        longer = _longer(ngrams, symbols, end, length) if length < order else None
        counted = np.zeros(len(symbols), np.bool_)
        counted[:first_scored] = True
        if longer:  # An n-gram counts once for each longer one that ends in it.
            counted[longer.places[longer.is_repeat]] = False
        counts = np.bincount(ngrams.numbers[counted[ngrams.places]], minlength=len(ngrams.contexts))

        is_scored = ngrams.places >= first_scored
        occurrences = int(np.maximum(unit_lengths - max(length - 2, 0), 0).sum())
        dropped_out = occurrences - int(np.count_nonzero(~is_scored))
        discounted = _discounts(counts, dropped_out)[np.minimum(counts, 3)]

        numbers = ngrams.numbers[is_scored]
        contexts = ngrams.contexts[numbers]
        totals = np.bincount(ngrams.contexts, counts)[contexts]
        spared = np.bincount(ngrams.contexts, discounted)[contexts]
        at = ngrams.places[is_scored] - first_scored
        mixed = counts[numbers] - discounted[numbers] + spared * found[at]
        found[at] = np.divide(mixed, totals, out=found[at], where=totals > 0)
        if longer is None or not longer.places.size:
            break
        ngrams = longer
    return found


def _longer(ngrams: _Ngrams, symbols: Ints, end: int, length: int) -> _Ngrams:
    """The n-grams that are one token longer, wherever the context occurs more than once and lies in one unit."""
    if length == 1:
        return _sorted(np.arange(1, len(symbols)), symbols[:-1], symbols, end)
    recurs = ngrams.is_repeat.copy()
    recurs[:-1] |= ngrams.is_repeat[1:]
    goes_on = recurs & (symbols[ngrams.places] != end)
    return _sorted(ngrams.places[goes_on] + 1, ngrams.numbers[goes_on], symbols, end)


def _sorted(places: Ints, contexts: Ints, symbols: Ints, end: int) -> _Ngrams:
    symbol_bits = end.bit_length()
    place_bits = len(symbols).bit_length()
    keys = contexts << symbol_bits | symbols[places]
    if int(keys.max(initial=0)).bit_length() + place_bits < 64:
        # Sorting plain numbers is several times faster than finding their order.
        packed = np.sort(keys << place_bits | places)
        keys, places = packed >> place_bits, packed & (1 << place_bits) - 1
    else:
        by_key = np.lexsort([places, keys])
        keys, places = keys[by_key], places[by_key]
    is_first = np.ones(len(keys), np.bool_)
    is_first[1:] = keys[1:] != keys[:-1]
    return _Ngrams(places, np.cumsum(is_first) - 1, ~is_first, keys[is_first] >> symbol_bits)


def _discounts(counts: Ints, further_singles: int) -> Floats:
    """What is taken from a count of 0, 1, 2, and 3 or more. `n[k]` is the number of n-grams whose count is k.

    Where there are too few for Chen and Goodman's three estimates, every count loses Ney's one, which is `y`.
    """
    n = np.bincount(np.minimum(counts, 5), minlength=6)
    n[1] += further_singles
    y = n[1] / (n[1] + 2 * n[2]) if n[1] else 0.5
    if n[1:5].all():
        estimated = np.array([0, *(k - (k + 1) * y * n[k + 1] / n[k] for k in (1, 2, 3))])
        if (estimated[1:] > 0).all():
            return estimated
    return np.array([0, y, y, y])
