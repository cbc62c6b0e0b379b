"""BPE in which the languages that cost most on a parallel guide count for most.

The aim is that of parity-aware BPE (Foroutan et al., arXiv 2508.04796), which picks a language for each merge.
Here the languages are weighed again after each round of merges, so a round is as quick as in plain BPE, and a pair
that helps several dear languages counts for all of them.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...bootstrap import Floats
from ..merging import GAP, Merger, by_position
from ..pair_index import NO_PAIR, Counts, Ids

_SHORTEST_ROUND = 16
_ROUND_SHARE = 0.005
"""A round is this share of the merges so far, so a smaller vocabulary is still the start of a larger one."""
_LIGHTEST = 1e-4
"""Of its own weight, what a language keeps however cheap it is."""


@dataclass(frozen=True)
class SteeredWords:
    """An entry for each word. The words of one part of the corpus stand together, in the order of the parts."""

    part: Counts
    training_count: Counts
    guide_count: Counts


class SteeredMerger(Merger):
    """A language's weight is its own, times (its cost ÷ the dearest's) ^ `firmness`.

    Its cost is its tokens in the guide, times its entry in `scales`. That has a row for each round, and the last row
    holds for all later rounds. A part with no guide, such as code, keeps its own weight.
    """

    def __init__(
        self,
        symbols: Ids,
        words: SteeredWords,
        alphabet_size: int,
        own_weights: list[int],
        firmness: float,
        scales: Floats,
    ) -> None:
        self._own_weights = np.array(own_weights, np.float64)
        self._part_weights = self._own_weights.astype(np.int64)
        self._firmness = firmness
        self._scales = scales
        self._part_at = by_position(symbols, words.part)
        self._guide_count_at = by_position(symbols, words.guide_count)
        self._round_end = 0
        super().__init__(symbols, by_position(symbols, words.training_count), alphabet_size)
        self._tokens = self._tokens_at(np.flatnonzero(symbols != GAP))
        self._is_guided = self._tokens[1] > 0
        self.history = [self._tokens]
        """At the start and after each round: every part's tokens in the training text, and those in the guide."""
        # Where a pair of the training text starts. Merging only ever takes from these.
        self._pair_starts = np.flatnonzero(self._pair_at[:-1].astype(bool) & self._weight_at.astype(bool))

    def merge_until(self, total: int, min_frequency: int) -> None:
        while len(self.made) < total:
            if len(self.made) >= self._round_end:
                if self._round_end:
                    self.history.append(self._tokens)
                self._weigh_again()
                self._round_end = len(self.made) + max(int(len(self.made) * _ROUND_SHARE), _SHORTEST_ROUND)
            goal = min(self._round_end, total)
            super().merge_until(goal, min_frequency)
            if len(self.made) < goal:
                return

    def _weigh_again(self) -> None:
        pairs = self._pair_at.take(self._pair_starts)
        is_left = pairs != NO_PAIR
        starts = self._pair_starts = self._pair_starts[is_left]
        part_ends = np.searchsorted(self._part_at.take(starts), range(self._own_weights.size), side="right")
        pairs_by_part = np.diff(part_ends, prepend=0)

        self._part_weights = self._steered_weights(can_gain=pairs_by_part > 0)
        weights = np.repeat(self._part_weights.astype(np.float64), pairs_by_part)
        weights *= self._weight_at.take(starts)
        self._pairs.counts[: self._pairs.size] = np.bincount(pairs[is_left], weights, self._pairs.size)

    def _steered_weights(self, can_gain: NDArray[np.bool_]) -> Counts:
        """A language with nothing left to merge sets no standard for the rest."""
        factors = np.ones(self._own_weights.size)
        steered = self._is_guided & can_gain
        if steered.any():
            scales = self._scales[min(len(self.history), len(self._scales)) - 1]
            costs = (self._tokens[1] * scales)[steered]
            factors[steered] = np.maximum((costs / costs.max()) ** self._firmness, _LIGHTEST)
        weights: Counts = np.rint(self._own_weights * factors / factors.min()).astype(np.int64)
        return weights

    def _weights_of(self, starts: Ids) -> Counts:
        return self._weight_at.take(starts) * self._part_weights.take(self._part_at.take(starts))

    def _record(self, starts: Ids, place_in_batch: NDArray[np.intp], batch_size: int) -> None:
        """`uses` counts plain occurrences here, since a weight holds for only one round."""
        uses = np.bincount(place_in_batch, self._weight_at[starts], batch_size)
        self.uses += uses.astype(np.int64).tolist()
        self._tokens = self._tokens - self._tokens_at(starts)

    def _tokens_at(self, positions: NDArray[np.integer]) -> Floats:
        """How often the tokens at `positions` occur, per part: a row for the training text, and one for the guide."""
        parts = self._part_at[positions]
        counts = (self._weight_at[positions], self._guide_count_at[positions])
        return np.array([np.bincount(parts, count, self._own_weights.size) for count in counts], np.float64)
