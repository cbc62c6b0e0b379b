"""Byte-pair merging over counted words. It learns exactly the merges of `tokenizers`' BpeTrainer, in its order.

The next merge is the most frequent pair; among equals, the one with the lowest ids. Merging (a, b) lowers only the
counts of pairs (x, a) and (b, y), and makes only pairs that rank below those. So the leading pairs, up to the first
that touches an earlier one in that way, are the next merges whatever happens, and numpy makes them at once.

If the ranking is t+h, i+n, h+e, then `th` and `in` are made together. h+e must wait, since `th` takes some of its h.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int32]
Counts = NDArray[np.int64]
Keys = NDArray[np.int64]
"""A pair's key is its left id × _KEY_BASE + its right id, so pairs of older tokens have lower keys."""

GAP = 0
"""The symbol between words. Real ones are numbered from 1."""
NO_PAIR = 0
_KEY_BASE = 2**32
_SHORTLIST_SIZE = 1000
_POSITIONS_PER_GROUP = 500_000


class Merger:
    """Makes merges in `symbols`, which is all distinct words with a GAP around each, and is changed in place.

    A token's id stands at both ends of the symbols that it covers, so both neighbours are one look away.
    A method that counts pairs in another way overrides `_weights_of`.
    """

    def __init__(self, symbols: Ids, weight_at: Counts, alphabet_size: int) -> None:
        self.made: list[tuple[int, int]] = []
        """The merges so far, as pairs of ids. Each made the next id."""
        self.uses: list[int] = []
        """For each of them, the weight of the places where it was made."""
        self._symbols = symbols
        # By position: how often the word there occurs, and which pair starts there.
        self._weight_at = weight_at
        self._pair_at = np.zeros(symbols.size, np.int32)
        # By token id: how many positions it covers.
        self._widths = np.ones(alphabet_size + 1, np.int32)
        self._pairs = _PairIndex()
        # They go a group at a time, because sorting all positions at once would set the peak of memory.
        for positions in _grouped_by_symbol(symbols):
            self._index_pairs(positions)

    def merge_until(self, total: int, min_frequency: int) -> None:
        """Merge the leading pairs until `total` merges are made, or no pair is frequent enough."""
        while len(self.made) < total:
            shortlist = self._pairs.shortlist(max(min_frequency, 1))
            if not shortlist.size:
                return
            self._merge_shortlist(shortlist, total)

    def force(self, left: int, right: int) -> None:
        """Make this merge next, however rare the pair is."""
        pair = self._pairs.find(left * _KEY_BASE + right)
        if pair.size:
            self._merge(pair)
            return
        self.made.append((left, right))
        self.uses.append(0)
        self._widths = np.append(self._widths, self._widths[left] + self._widths[right])

    def _merge_shortlist(self, shortlist: Ids, total: int) -> None:
        """Merge until nothing ranks as high as its last pair did. Below that, an unlisted pair might lead."""
        pairs = self._pairs
        last_count = pairs.counts[shortlist[-1]]
        last_key = pairs.keys[shortlist[-1]]
        while shortlist.size and len(self.made) < total:
            leaders = _independent_leaders(pairs.keys[shortlist].tolist())
            batch_size = min(leaders, total - len(self.made))
            new_pairs = self._merge(shortlist[:batch_size])
            candidates = np.concatenate([shortlist[batch_size:], new_pairs])
            shortlist = pairs.ranked(pairs.at_least(candidates, last_count, last_key))

    def _weights_of(self, starts: Ids) -> Counts:
        """What each of the pairs that start there adds to its count."""
        return self._weight_at[starts]

    def _record(self, starts: Ids, place_in_batch: NDArray[np.intp], batch_size: int) -> None:
        """Note the uses of a batch that is about to be merged at `starts`."""
        uses = np.bincount(place_in_batch, self._weights_of(starts), batch_size)
        self.uses += uses.astype(np.int64).tolist()

    def _merge(self, batch: Ids) -> Ids:
        """Make each pair of `batch` a new token. Gives the pairs that these tokens form."""
        lefts, rights = np.divmod(self._pairs.keys[batch], _KEY_BASE)
        first_new_id = self._widths.size
        left_widths = self._widths[lefts]
        self._widths = np.append(self._widths, left_widths + self._widths[rights])

        starts, place_in_batch = self._occurrences(batch, lefts, rights)
        self.made += zip(lefts.tolist(), rights.tolist(), strict=True)
        self._record(starts, place_in_batch, batch.size)
        new_ids = first_new_id + place_in_batch
        self._remove_pairs_around(starts, right_starts=starts + left_widths[place_in_batch])
        last_positions = starts + self._widths[new_ids] - 1
        self._symbols[starts] = new_ids
        self._symbols[last_positions] = new_ids

        neighbour_starts = self._old_left_neighbours(starts, first_new_id)
        return self._index_pairs(np.concatenate([starts, neighbour_starts]))

    def _occurrences(self, batch: Ids, lefts: Keys, rights: Keys) -> tuple[Ids, NDArray[np.intp]]:
        """Where the pairs of `batch` start now, and which of them starts at each position."""
        runs = self._pairs.positions(batch)
        if lefts[-1] == rights[-1]:  # A doubled token can overlap itself. It is always the last of its batch.
            still_there = self._pair_at[runs[-1]] == batch[-1]
            runs[-1] = _without_overlaps(runs[-1][still_there], self._widths[lefts[-1]])
        starts = np.concatenate(runs)
        place_in_batch = np.repeat(np.arange(batch.size), [run.size for run in runs])
        still_there = self._pair_at[starts] == batch[place_in_batch]
        return starts[still_there], place_in_batch[still_there]

    def _remove_pairs_around(self, starts: Ids, right_starts: Ids) -> None:
        """Stop counting each merged pair, and the pairs that its two tokens formed with their neighbours."""
        neighbour_starts = starts - self._widths[self._symbols[starts - 1]]
        # They go in turn, so that a pair between two merged neighbours is taken away once.
        for positions in (starts, right_starts, neighbour_starts):
            weights = self._weights_of(positions).astype(np.int64)
            np.subtract.at(self._pairs.counts, self._pair_at[positions], weights)
            self._pair_at[positions] = NO_PAIR
        self._pairs.counts[NO_PAIR] = 0

    def _old_left_neighbours(self, starts: Ids, first_new_id: int) -> Ids:
        """Where the token before each new one starts. One that is itself new is among `starts` already."""
        neighbours = self._symbols[starts - 1]
        is_old = (neighbours != GAP) & (neighbours < first_new_id)
        neighbour_starts: Ids = starts[is_old] - self._widths[neighbours[is_old]]
        return neighbour_starts

    def _index_pairs(self, positions: Ids) -> Ids:
        """Count the pairs that start at `positions`, none of which has occurred before. Gives their numbers."""
        lefts = self._symbols[positions]
        rights = self._symbols[positions + self._widths[lefts]]
        is_pair = rights != GAP
        if not is_pair.any():
            return positions[:0]

        keys = lefts[is_pair].astype(np.int64) * _KEY_BASE + rights[is_pair]
        positions = positions[is_pair]
        order = np.lexsort((positions, keys))
        keys, positions = keys[order], positions[order]

        run_starts = np.flatnonzero(np.diff(keys, prepend=0))
        counts = np.add.reduceat(self._weights_of(positions), run_starts, dtype=np.int64)
        new_pairs = self._pairs.add(keys[run_starts], counts, positions, run_starts)
        self._pair_at[positions] = np.repeat(new_pairs, np.diff(run_starts, append=keys.size))
        return new_pairs


class _PairIndex:
    """Every pair of neighbouring tokens that has occurred while merging: how often, and where.

    Pairs are numbered from 1. Each is added once, since all its occurrences appear with the newer of its tokens.
    """

    def __init__(self) -> None:
        self.size = 1
        self.keys: Keys = np.zeros(1, np.int64)
        self.counts: Counts = np.zeros(1, np.int64)
        self._floor = np.iinfo(np.int64).max
        """A count that more pairs reached than a shortlist holds, when the last was made."""
        self._position_blocks: list[Ids] = []
        # For each pair: the block that holds its positions, and where in the block they start and stop.
        self._spans: Ids = np.zeros((1, 3), np.int32)

    def add(self, keys: Keys, counts: Counts, positions: Ids, run_starts: NDArray[np.intp]) -> Ids:
        """Add pairs, and give their numbers. Each one's positions begin at its entry in `run_starts`."""
        first = self.size
        self.size += keys.size
        self._make_room()
        new = slice(first, self.size)
        self.keys[new] = keys
        self.counts[new] = counts
        self._spans[new, 0] = len(self._position_blocks)
        self._spans[new, 1] = run_starts
        self._spans[new, 2] = np.append(run_starts[1:], positions.size)
        self._position_blocks.append(positions)
        return np.arange(first, self.size, dtype=np.int32)

    def _make_room(self) -> None:
        if self.size <= self.keys.size:
            return
        capacity = self.size * 5 // 4
        for array in (self.keys, self.counts, self._spans):
            array.resize((capacity, *array.shape[1:]), refcheck=False)

    def positions(self, pairs: Ids) -> list[Ids]:
        """Where each has ever started, in order, some of which later merges have taken."""
        spans = self._spans[pairs].tolist()
        return [self._position_blocks[block][start:stop] for block, start, stop in spans]

    def find(self, key: int) -> Ids:
        """The number of the pair with this key, or nothing if it has never occurred."""
        return np.flatnonzero(self.keys[: self.size] == key).astype(np.int32)

    def ranked(self, pairs: Ids) -> Ids:
        """Sort the most frequent first, and among equals the lowest key."""
        order = np.lexsort((self.keys[pairs], -self.counts[pairs]))
        return pairs[order]

    def at_least(self, pairs: Ids, count: int, key: int) -> Ids:
        """Those of `pairs` that rank no lower than a pair with this count and key."""
        counts = self.counts[pairs]
        wins_tie = (counts == count) & (self.keys[pairs] <= key)
        high_enough: Ids = pairs[(counts > count) | wins_tie]
        return high_enough

    def shortlist(self, min_count: int) -> Ids:
        """The leading pairs, ranked."""
        counts = self.counts[: self.size]
        # Most pairs are rare. Leaving those out at once spares copies of all their counts.
        while np.count_nonzero(counts >= self._floor) <= _SHORTLIST_SIZE and self._floor > min_count:
            self._floor = min(self._floor, int(counts.max())) // 2
        pairs = np.flatnonzero(counts >= max(self._floor, min_count)).astype(np.int32)
        if pairs.size <= _SHORTLIST_SIZE:
            return self.ranked(pairs)
        lowest_count = np.partition(counts[pairs], -_SHORTLIST_SIZE)[-_SHORTLIST_SIZE]
        certain = pairs[counts[pairs] > lowest_count]
        tied = pairs[counts[pairs] == lowest_count]
        room = _SHORTLIST_SIZE - certain.size
        lowest_keys = np.argpartition(self.keys[tied], room - 1)[:room]
        return self.ranked(np.concatenate([certain, tied[lowest_keys]]))


def by_position(symbols: Ids, word_values: Counts) -> Counts:
    """Each word's value at each of its positions, in the narrowest type that holds them."""
    narrowest = np.min_scalar_type(word_values.max(initial=0))
    word_lengths = np.diff(np.flatnonzero(symbols == GAP))
    return np.repeat(word_values.astype(narrowest), word_lengths)


def _grouped_by_symbol(symbols: Ids) -> Iterator[Ids]:
    """The positions that are no gap, in groups of about equal size. All of one symbol's are in one group."""
    running_total = np.cumsum(np.bincount(symbols))
    _, group_of_symbol = np.unique(running_total // _POSITIONS_PER_GROUP, return_inverse=True)
    group_of_symbol += 1
    group_of_symbol[GAP] = 0
    last_group = group_of_symbol.max()
    group_at = group_of_symbol.astype(np.min_scalar_type(last_group))[symbols]
    for group in range(1, last_group + 1):
        yield np.flatnonzero(group_at == group).astype(np.int32)


def _independent_leaders(keys: list[int]) -> int:
    """How many of the ranked pairs come before one whose count an earlier one's merge may lower."""
    leaders = 0
    lefts: set[int] = set()
    rights: set[int] = set()
    for key in keys:
        left, right = divmod(key, _KEY_BASE)
        if left in rights or right in lefts:
            break
        leaders += 1
        if left == right:  # What `aaaa` becomes may outrank the pairs that follow.
            break
        lefts.add(left)
        rights.add(right)
    return leaders


def _without_overlaps(starts: Ids, width: int) -> Ids:
    """In `aaaaa`, the first and third pairs merge."""
    indices = np.arange(starts.size)
    overlaps_previous = np.diff(starts, prepend=-width) == width
    first_of_run = np.maximum.accumulate(np.where(overlaps_previous, 0, indices))
    kept: Ids = starts[(indices - first_of_run) % 2 == 0]
    return kept
