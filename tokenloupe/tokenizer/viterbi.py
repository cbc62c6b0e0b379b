"""A Unigram's best cut of many words at once, in numpy, several times as fast as `tokenizers` finds it.

The words lie end to end as code points. One walk down the vocabulary's trie, from all positions together, finds every
token in them. Viterbi's recurrence then takes one step for each place in a word, for all words together. Scores are
added in the order and the precision of `tokenizers`, and ties are broken as there, so the ids are the same.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..text.characters import CODE_POINTS, code_points

Integers = NDArray[np.int64]

UNKNOWN = -1
"""Stands for the id of a character that no token of the best cut covers."""
LONGEST_WORD = 2000
"""Each character of the longest word costs a step, so a longer one is not worth giving."""

_UNKNOWN_PENALTY = 10.0  # An unknown character scores this much below the rarest token, as in SentencePiece.
_FREE = -1
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)  # Knuth's multiplier for hashing.


class Viterbi:
    """A Unigram's vocabulary as a trie. Threads may share one.

    The trie is a hash table whose key is a node and a character, and a child's number is its slot in that table.
    """

    def __init__(self, tokens: Sequence[str], scores: Sequence[float]) -> None:
        lengths = np.fromiter(map(len, tokens), np.int64)
        points = code_points("".join(tokens))
        self._bits = int(lengths.sum() * 1.25).bit_length()  # Tokens share their starts, so most slots stay free.
        self._keys = np.full(1 << self._bits, _FREE)
        self._root = self._keys.size
        self._ids = np.full(self._keys.size, UNKNOWN, np.int32)
        self._scores = np.append(scores, min(scores) - _UNKNOWN_PENALTY)  # The last is that of `UNKNOWN`.

        ids = np.flatnonzero(lengths)
        starts = np.cumsum(lengths) - lengths
        nodes = np.full(ids.size, self._root)
        for depth in range(lengths.max()):
            nodes = self._insert(nodes * CODE_POINTS + points[starts[ids] + depth])
            goes_on = lengths[ids] > depth + 1
            np.maximum.at(self._ids, nodes[~goes_on], ids[~goes_on])  # A token that is listed twice has its last id.
            ids, nodes = ids[goes_on], nodes[goes_on]

    def cut(self, points: NDArray[np.uint32], word_starts: Integers) -> tuple[Integers, Integers]:
        """Where each token starts in `points`, and its id. A word runs up to the next one's start."""
        if not word_starts.size:
            return word_starts, word_starts
        lengths = np.diff(word_starts, append=points.size)
        # A gap after each word stops the walk, and gives the word's end a position that is not the next one's start.
        spaced = np.insert(points.astype(np.int64), word_starts + lengths, 0)
        firsts = word_starts + np.arange(word_starts.size)
        is_inside = np.ones(spaced.size, np.bool_)
        is_inside[firsts + lengths] = False
        starts, ends, ids = map(np.concatenate, zip(*self._tokens_in(spaced, is_inside), strict=True))

        place_in_word = (np.arange(spaced.size) - np.repeat(firsts, lengths + 1)).astype(np.uint16)[starts]
        order = np.argsort(place_in_word, kind="stable")
        starts, ends, ids = starts[order], ends[order], ids[order]
        scores = self._scores[ids]

        best_score = np.full(spaced.size, -np.inf)
        best_score[firsts] = 0
        last_token = np.full(spaced.size, -1)
        # Tokens that start at the same place in their words all end at different positions, so none is overwritten.
        for low, high in pairwise([0, *np.cumsum(np.bincount(place_in_word)).tolist()]):
            totals = best_score[starts[low:high]] + scores[low:high]
            better = np.flatnonzero(totals > best_score[ends[low:high]])  # In a tie, the longer last token stays.
            winners = better + low
            positions = ends[winners]
            best_score[positions] = totals[better]
            last_token[positions] = winners

        token_from = np.full(spaced.size, -1)
        tokens = last_token[firsts + lengths]
        while tokens.size:
            positions = starts[tokens]
            token_from[positions] = tokens
            tokens = last_token[positions]
            tokens = tokens[tokens >= 0]
        token_from = token_from[is_inside]
        token_starts = np.flatnonzero(token_from >= 0)
        return token_starts, ids[token_from[token_starts]].astype(np.int64)

    def _tokens_in(
        self, spaced: Integers, is_inside: NDArray[np.bool_]
    ) -> Iterator[tuple[Integers, Integers, NDArray[np.int32]]]:
        """For each length, the starts, ends and ids of the tokens of that length. Any single character is one."""
        positions = np.flatnonzero(is_inside)
        nodes, is_found = self._find(self._root * CODE_POINTS + spaced[positions])
        yield positions, positions + 1, np.where(is_found, self._ids[nodes], UNKNOWN)
        length = 1
        while (going_on := np.flatnonzero(is_found & is_inside[positions + 1])).size:
            positions = positions[going_on] + 1
            length += 1
            nodes, is_found = self._find(nodes[going_on] * CODE_POINTS + spaced[positions])
            ids = self._ids[nodes]  # A free slot has none.
            whole = np.flatnonzero(ids != UNKNOWN)
            ends = positions[whole] + 1
            yield ends - length, ends, ids[whole]

    def _find(self, keys: Integers) -> tuple[Integers, NDArray[np.bool_]]:
        """Each key's slot, or else the free slot that it would take, and whether it is there."""
        slots = ((keys.view(np.uint64) * _GOLDEN_RATIO) >> np.uint64(64 - self._bits)).view(np.int64)
        held = self._keys[slots]
        searching = np.flatnonzero((held != keys) & (held != _FREE))
        while searching.size:
            slots[searching] = next_slots = (slots[searching] + 1) % self._keys.size
            held[searching] = next_held = self._keys[next_slots]
            searching = searching[(next_held != keys[searching]) & (next_held != _FREE)]
        return slots, held == keys

    def _insert(self, keys: Integers) -> Integers:
        """Each key's slot. Of several keys that want one slot, one gets it, and the others look again."""
        slots = np.empty_like(keys)
        waiting = np.arange(keys.size)
        while waiting.size:
            slots[waiting], _ = self._find(keys[waiting])
            self._keys[slots[waiting]] = keys[waiting]
            waiting = waiting[self._keys[slots[waiting]] != keys[waiting]]
        return slots
