"""Paired bootstrap: units are drawn with replacement, and every series is summed over the same draws."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
SEED = 0
MAX_BLOCKS = 2500

Floats = NDArray[np.float64]
Interval = tuple[float, float]


def resampled_sums(series: Floats) -> Floats | None:
    """One row a series in, one row of resampled sums out. None for one unit, which has no spread to show."""
    units = series.shape[1]
    if units < 2:
        return None
    if units > MAX_BLOCKS:
        # Drawing runs of neighbouring units keeps the cost level however long the corpus is.
        series = np.add.reduceat(series, np.arange(MAX_BLOCKS) * units // MAX_BLOCKS, axis=1)
    # The time goes in reading the draws. Single precision halves it, and is exact for whole numbers up to 2^24.
    is_small = series.max() * series.shape[1] < 2**24
    kind = np.float32 if is_small else np.float64
    return np.asarray(series.astype(kind) @ _draws(series.shape[1], kind), np.float64)


def interval(samples: Floats) -> Interval | None:
    """The central 95%."""
    samples = np.sort(samples[np.isfinite(samples)])
    if not samples.size:
        return None
    tail = int(samples.size * 0.025)
    return float(samples[tail]), float(samples[-1 - tail])


def ratio_interval(above: Floats, below: Floats) -> Interval | None:
    with np.errstate(divide="ignore", invalid="ignore"):
        return interval(above / below)


@lru_cache(maxsize=4)
def _draws(units: int, kind: type) -> NDArray[Any]:
    """How often each unit is drawn in each resample."""
    picks = np.random.default_rng(SEED).integers(units, size=(RESAMPLES, units))
    return np.array([np.bincount(row, minlength=units) for row in picks], dtype=kind).T
