"""Count a whole corpus under SentencePiece's Unigram, with exactly the counts of the `Engine`.

Such a tokenizer cuts each word alone, so each distinct word is cut once and its tokens are multiplied by its frequency.
In a large job, `Viterbi` cuts those words. Words stay in numpy, where two threads can work at once, and become strings
only for the engine. `tests/tokenizer/test_bulk.py` shows that no id changes.
"""

import json
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, compress, pairwise
from operator import attrgetter

import numpy as np
import regex
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from ..text.characters import CODE_POINTS, code_points, encodable
from .engine import Engine, failing_as, steps
from .handle import Tokenizer, engine_of
from .offsets import count_lost
from .shortcuts import step_types
from .viterbi import LONGEST_WORD, UNKNOWN, Viterbi

_SENTENCEPIECE_WORDS = [
    {"type": "WhitespaceSplit"},
    {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True},
]

# Building the trie costs about as much, for each token of the vocabulary, as it saves on this much text.
_CHARACTERS_PER_TOKEN = 8
# A mark after a space is normalised together with it, so such a space parts nothing.
_COMBINING = regex.compile(r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]")
# One call for each word would cost as much as the repeats do.
_WORDS_A_CALL = 250
# `Viterbi` needs about 200 bytes for each character that it is given.
_WORDS_A_CUT = 20_000
# A word's hash weighs its characters by their places. Those past the last place share its weight.
_PLACE_WEIGHTS = np.cumprod(np.full(64, 0x9E3779B1, np.uint32), dtype=np.uint32)

# What a character may do to a word, as bits. They are worked out when the character is first met.
_SEEN, _CHANGES, _COMBINES, _IS_SPACE, _IS_RESERVED = (1 << bit for bit in range(5))
# These join the next character, or may do so in another version of Unicode.
_UNPREDICTABLE = regex.compile(r"[\p{GCB=Prepend}\p{Cn}\r]")
_WHITESPACE = regex.compile(r"\p{White_Space}")
_WORD_MARK = "▁"
_FIRST_OF_THREE_BYTES = 0x800

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class Words:
    """Words that lie end to end as code points, with a space before each."""

    points: NDArray[np.uint32]
    starts: Counts
    """The positions of those spaces."""

    @classmethod
    def of(cls, words: Sequence[str]) -> "Words":
        sizes = np.fromiter(map(len, words), np.int64, len(words)) + 1
        return cls(code_points(" ".join(["", *words])), np.cumsum(sizes) - sizes)

    def __len__(self) -> int:
        return self.starts.size

    @property
    def sizes(self) -> Counts:
        """Each word's length, with its space."""
        return np.diff(self.starts, append=self.points.size)

    def strings(self) -> list[str]:
        text = self.points.tobytes().decode("utf-32-le", "surrogatepass")
        return [text[start + 1 : end] for start, end in pairwise([*self.starts.tolist(), len(text)])]

    def take(self, numbers: Counts) -> "Words":
        sizes = self.sizes[numbers]
        starts = np.cumsum(sizes) - sizes
        shifts = np.repeat(self.starts[numbers] - starts, sizes)
        return Words(self.points.take(shifts + np.arange(shifts.size)), starts)

    def in_runs(self, most: int) -> Iterator[tuple[int, "Words"]]:
        """Runs of at most so many words, each after the number of its first."""
        edges = np.append(self.starts[::most], self.points.size)
        for first, (low, high) in zip(range(0, len(self), most), pairwise(edges), strict=True):
            yield first, Words(self.points[low:high], self.starts[first : first + most] - low)

    def replaced(self, numbers: Counts, others: "Words") -> "Words":
        both = Words(np.append(self.points, others.points), np.append(self.starts, others.starts + self.points.size))
        order = np.arange(len(self))
        order[numbers] = len(self) + np.arange(len(others))
        return both.take(order)

    def parted_at_spaces(self) -> "Words":
        spaces = np.flatnonzero(self.points == ord(" "))
        initials = self.points.take(spaces + 1, mode="clip")
        marks = _COMBINING.findall("".join(map(chr, np.flatnonzero(np.bincount(initials)).tolist())))
        if marks:
            spaces = np.union1d(spaces[~np.isin(initials, list(map(ord, marks)))], self.starts)
        return Words(self.points, spaces)

    def without_repeats(self) -> tuple["Words", Counts]:
        """Also gives each word's number among those that are left. A word whose hash another has taken may repeat."""
        sizes = self.sizes
        places = np.arange(self.points.size) - np.repeat(self.starts, sizes)
        hashes = np.add.reduceat(self.points * _PLACE_WEIGHTS.take(places, mode="clip"), self.starts, dtype=np.uint32)
        distinct_hashes, hash_numbers = np.unique(hashes, return_inverse=True)
        own = np.arange(len(self))
        with_hash = np.empty(distinct_hashes.size, np.int64)
        with_hash[hash_numbers] = own
        twins = with_hash[hash_numbers]

        places += np.repeat(self.starts[twins], sizes)
        differs = sizes != sizes[twins]
        differs[self.numbers_at(self.points.take(places, mode="clip") != self.points)] = True
        twins[differs] = own[differs]
        is_kept = twins == own
        return self.take(np.flatnonzero(is_kept)), (np.cumsum(is_kept) - 1)[twins]

    def numbers_at(self, is_marked: NDArray[np.bool_]) -> Counts:
        """The words that have a marked position."""
        return np.unique(np.searchsorted(self.starts, np.flatnonzero(is_marked), "right") - 1)


@dataclass(frozen=True)
class WordCounts:
    ids: Counts
    """The ids of all the texts, in no particular order."""
    tokens: Counts
    """The number of tokens in each text."""
    lost_characters: int


@dataclass(frozen=True)
class _CutWords:
    numbers: Counts
    """Which of the distinct words these are."""
    ids: Counts
    """The ids of the first word, then those of the second, and so on."""
    lengths: Counts
    lost: Counts
    """The number of characters that each word loses."""


class _WordCutter:
    """A SentencePiece pipeline in numpy, around `Viterbi`. It leaves to the engine the words that need other rules."""

    def __init__(self, engine: Engine, definition: str) -> None:
        vocabulary = json.loads(definition)["model"]["vocab"]
        self._viterbi = Viterbi([token for token, _ in vocabulary], [score for _, score in vocabulary])
        self._unknown_id = engine.unknown_id
        self._has_byte_fallback = engine.spelling.byte_fallback
        normaliser = engine.backend.normalizer
        self._normalise = normaliser.normalize_str if normaliser else str
        added = [token.content for token in engine.added.values()]
        self._reserved = {_WORD_MARK, *(text[:1] for text in (*added, *map(self._normalise, added)))}
        self._traits = np.zeros(CODE_POINTS, np.uint8)

    def cut(self, words: Words) -> _CutWords:
        """Leaves out a word that is very long, that may hold an added token, or whose loss only offsets can tell."""
        traits = self._traits_of_each(words.points)
        is_left_out = np.zeros(len(words), np.bool_)
        is_left_out[words.numbers_at(traits & _IS_RESERVED > 0)] = True

        suspects = words.numbers_at(_may_change(words.points, traits))
        as_typed = words.take(suspects).strings()
        with failing_as("The tokenizer failed on this text"):
            normalised = [self._normalise(encodable(word)) for word in as_typed]
        is_changed = np.zeros(len(words), np.bool_)
        is_changed[suspects] = list(map(str.__ne__, as_typed, normalised))
        if is_changed.any():
            words = words.replaced(suspects, Words.of(normalised))
            traits = self._traits_of_each(words.points)
            is_left_out[words.numbers_at(traits & _IS_RESERVED > 0)] = True
        sizes = words.sizes
        is_left_out |= sizes > LONGEST_WORD

        # The pre-tokenizer drops whitespace, and puts a mark before what follows it.
        is_space = traits & _IS_SPACE > 0
        is_kept = ~(is_space & np.append(is_space[1:], True)) & np.repeat(~is_left_out, sizes)
        marked = np.where(is_space, ord(_WORD_MARK), words.points)[is_kept]
        token_starts, ids = self._viterbi.cut(marked, np.flatnonzero(is_space[is_kept]))

        word_of_each_id = np.repeat(np.arange(len(words)), sizes)[is_kept][token_starts]
        is_unknown = ids == UNKNOWN
        lost = np.bincount(word_of_each_id[is_unknown], minlength=len(words))
        is_left_out |= (lost > 0) & (is_changed | self._has_byte_fallback | (self._unknown_id is None))
        is_left_out[word_of_each_id[ids == self._unknown_id]] = True

        # A run of unknown characters is one token. None starts a word, since the mark is always known.
        is_given = ~is_left_out[word_of_each_id] & ~(is_unknown & np.roll(is_unknown, 1))
        ids[is_unknown] = self._unknown_id or 0
        numbers = np.flatnonzero(~is_left_out)
        lengths = np.bincount(word_of_each_id[is_given], minlength=len(words))
        return _CutWords(numbers, ids[is_given], lengths[numbers], lost[numbers])

    def _traits_of_each(self, points: NDArray[np.uint32]) -> NDArray[np.uint8]:
        traits = self._traits.take(points)
        if traits.all():
            return traits
        for point in np.unique(points[traits == 0]).tolist():
            self._traits[point] = self._traits_of(chr(point))
        return self._traits.take(points)

    def _traits_of(self, character: str) -> int:
        with failing_as("The tokenizer failed on this text"):
            changes = self._normalise(encodable(character)) != character
        return (
            _SEEN
            | _CHANGES * (changes or bool(_UNPREDICTABLE.match(character)))
            | _COMBINES * bool(_COMBINING.match(character))
            | _IS_SPACE * bool(_WHITESPACE.match(character))
            | _IS_RESERVED * (character in self._reserved)
        )


def _may_change(points: NDArray[np.uint32], traits: NDArray[np.uint8]) -> NDArray[np.bool_]:
    """For each character, whether the normaliser might change it. It is never wrongly False.

    `Precompiled` maps a grapheme as a whole only if that has under six bytes, and else each character alone. So a mark
    of three bytes between two such characters, as Indic scripts have, is as safe as they are.
    """
    is_short = points < _FIRST_OF_THREE_BYTES
    is_by_a_short_one = is_short.copy()
    is_by_a_short_one[1:] |= is_short[:-1]
    return (traits & _CHANGES > 0) | ((traits & _COMBINES > 0) & is_by_a_short_one)


@cached(LRUCache(1), key=attrgetter("fingerprint"), condition=threading.Condition())
def _load_word_cutter(tokenizer: Tokenizer) -> _WordCutter:
    engine = engine_of(tokenizer)
    # The scores are those that the engine holds: its parser of JSON can differ from Python's in the last bit.
    return _WordCutter(engine, engine.backend.to_str())


class WordCounter:
    """Counts tokens by cutting each distinct word once. The engine must be one that `suits_word_counting`."""

    def __init__(self, tokenizer: Tokenizer, characters: int) -> None:
        """`characters` is the size of the whole job."""
        self._engine = engine = engine_of(tokenizer)
        is_large = characters >= _CHARACTERS_PER_TOKEN * engine.size
        self._cutter = _load_word_cutter(tokenizer) if is_large else None
        self._added_initials = {token.content[:1] for token in engine.added.values()}
        self._starts_word = cache(lambda id_: engine.raw(id_).startswith(_WORD_MARK))
        self._is_sure_initial = cache(self._surely_starts_a_word)

    def count(self, texts: Sequence[str]) -> WordCounts:
        whole_texts = Words.of(texts)
        running = whole_texts.parted_at_spaces()
        words, numbers = running.without_repeats()
        cut = self.cut(words)

        uses = np.bincount(numbers)[cut.numbers]
        lengths = np.empty_like(cut.lengths)
        lengths[cut.numbers] = cut.lengths
        first_words = np.searchsorted(running.starts, whole_texts.starts)
        return WordCounts(
            ids=np.repeat(cut.ids, np.repeat(uses, cut.lengths)),
            tokens=np.add.reduceat(lengths[numbers], first_words),
            lost_characters=int(uses @ cut.lost),
        )

    def cut(self, words: Words) -> _CutWords:
        """The ids of each word, as the engine gives them for that word alone."""
        is_left = np.ones(len(words), np.bool_)
        cuts = []
        if self._cutter:
            for first, run in words.in_runs(_WORDS_A_CUT):
                cut = self._cutter.cut(run)
                cuts.append(replace(cut, numbers=cut.numbers + first))
                is_left[cuts[-1].numbers] = False
        left = np.flatnonzero(is_left)
        cuts += [replace(cut, numbers=left[cut.numbers]) for cut in self._cuts_by_engine(words.take(left).strings())]
        return _CutWords(
            numbers=np.concatenate([cut.numbers for cut in cuts]),
            ids=np.concatenate([cut.ids for cut in cuts]),
            lengths=np.concatenate([cut.lengths for cut in cuts]),
            lost=np.concatenate([cut.lost for cut in cuts]),
        )

    def _cuts_by_engine(self, words: Sequence[str]) -> Iterator[_CutWords]:
        """Encode many words in one call, and part their ids again at each token that starts a word."""
        is_usual = [word.isprintable() and self._is_sure_initial(word[:1]) for word in words]
        together = list(compress(range(len(words)), is_usual))
        alone = [number for number, usual in enumerate(is_usual) if not usual]

        groups = [together[start : start + _WORDS_A_CALL] for start in range(0, len(together), _WORDS_A_CALL)]
        joined = [" ".join(map(words.__getitem__, group)) for group in groups]
        for group, ids in zip(groups, self._engine.ids(joined), strict=True):
            starts = np.flatnonzero(np.fromiter(map(self._starts_word, ids), np.bool_))
            # Each word has at least one start, so with none to spare each has exactly one.
            if len(starts) == len(group):
                yield self._with_losses(words, group, np.array(ids), np.diff(starts, append=len(ids)))
            else:
                alone += group

        ids_by_word = self._engine.ids([words[number] for number in alone])
        lengths = np.fromiter(map(len, ids_by_word), np.int64)
        yield self._with_losses(words, alone, np.fromiter(chain.from_iterable(ids_by_word), np.int64), lengths)

    def _surely_starts_a_word(self, initial: str) -> bool:
        """False for a character that the normaliser deletes, a combining mark, or the start of an added token."""
        normalised = self._engine.normalise(initial).strip()[:1]
        if not normalised or _COMBINING.match(initial):
            return False
        return self._added_initials.isdisjoint((initial, normalised))

    def _with_losses(self, words: Sequence[str], numbers: list[int], ids: Counts, lengths: Counts) -> _CutWords:
        lost = np.zeros_like(lengths)
        if self._engine.unknown_id in ids:
            ends = np.cumsum(lengths)
            suspects = np.unique(np.searchsorted(ends, np.flatnonzero(ids == self._engine.unknown_id), "right"))
            their_ids = [ids[ends[suspect] - lengths[suspect] : ends[suspect]].tolist() for suspect in suspects]
            lost[suspects] = count_lost(self._engine, [words[numbers[suspect]] for suspect in suspects], their_ids)
        return _CutWords(np.array(numbers, np.int64), ids, lengths, lost)


def suits_word_counting(engine: Engine) -> bool:
    """Whether this is a Unigram as SentencePiece's are converted: each word is cut alone, and starts with `▁`."""
    if (
        engine.model_type != "Unigram"
        or engine.pre_tokenizer_drops
        or engine.backend.model.token_to_id(_WORD_MARK) is None
    ):
        return False
    if steps(engine.stages["pre_tokenizer"]) != _SENTENCEPIECE_WORDS:
        return False
    if not step_types(engine, "normalizer") <= {"Precompiled"}:
        return False
    return not any(re.search(r"\s", engine.normalise(token.content) + token.content) for token in engine.added.values())
