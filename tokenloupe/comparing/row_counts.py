"""The counts behind one row of a comparison. Every measure is computed from these."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..bootstrap import Floats, Interval, ratio_interval


@dataclass(frozen=True)
class Sum:
    """A count that is kept for each unit, so that a ratio of two such sums can have an interval."""

    total: int
    resampled: Floats | None
    """The total in each bootstrap resample. None with fewer than two units."""


@dataclass(frozen=True)
class Counts:
    """Of one tokenizer on one language."""

    tokens: Sum
    characters: Sum
    words: Sum | None
    """None for a language that is written without spaces."""
    baseline_tokens: Sum | None
    """The baseline tokenizer's, on the same text."""
    shared_tokens: Sum | None
    """In the units that the reference language has too."""
    reference_tokens: Sum | None
    """In the reference language's version of those units."""
    units: int
    bytes: int
    non_space_characters: int
    lost_characters: int
    distinct_tokens: int
    vocabulary_size: int
    renyi_efficiency: float | None
    details: Mapping[str, int]
    """What each measure's `count_batch` found, by the measure's key. Empty unless the comparison is detailed."""
    context: int
    rankable: bool
    baseline_rankable: bool
    """True also when there is no baseline."""
    reference_rankable: bool
    """True also when there is no reference language."""
    trained_on: bool = False
    """Whether the tokenizer learned from this text."""


def ratio(above: Sum | int | None, below: Sum | int | None) -> float | None:
    """None where either side was not counted, or there is nothing to divide by."""
    if isinstance(above, Sum):
        above = above.total
    if isinstance(below, Sum):
        below = below.total
    if above is None or not below:
        return None
    return above / below


def interval_of_ratio(above: Sum | None, below: Sum | None) -> Interval | None:
    """Both sides must be sums over the same units."""
    if above is None or below is None:
        return None
    if above.resampled is None or below.resampled is None:
        return None
    return ratio_interval(above.resampled, below.resampled)
