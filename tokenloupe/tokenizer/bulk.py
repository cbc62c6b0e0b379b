"""Two faster ways to count the tokens of a whole corpus. Both give exactly the counts of the `Engine`.

A byte-level BPE is run by the fastokens library. That has no Unigram, but SentencePiece's Unigram cuts each word
alone, so each distinct word is cut once and its tokens are multiplied by its frequency. In a large job, `Viterbi` cuts
those words. Each way is taken only for the pipelines on which `tests/tokenizer/test_bulk.py` shows that it changes
no id.
"""

import json
import os
import re
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.util import find_spec
from itertools import chain, compress, count
from operator import attrgetter

import numpy as np
import regex
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from ..errors import TokenizerError
from ..text.characters import CODE_POINTS, code_points, encodable
from .engine import Engine, failing_as, steps
from .handle import Tokenizer, engine_of
from .offsets import count_lost
from .shortcuts import first_pre_tokenizer, is_plain_byte_level, step_types
from .viterbi import LONGEST_WORD, UNKNOWN, Viterbi

_SENTENCEPIECE_WORDS = [
    {"type": "WhitespaceSplit"},
    {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True},
]

# Loading fastokens costs about as much, for each token of the vocabulary, as it saves on this much text.
_CHARACTERS_PER_TOKEN = 30
# The same for a Unigram's trie.
_CHARACTERS_PER_UNIGRAM_TOKEN = 8
# The Mongolian vowel separator is whitespace to the regex engine of fastokens, and not to that of `tokenizers`.
_VOWEL_SEPARATOR = "\u180e"

# A mark after a space is normalised together with it, so such a space parts nothing.
_COMBINING = regex.compile(r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]")
_BETWEEN_WORDS = regex.compile(f" (?!{_COMBINING.pattern})")
# One call for each word would cost as much as the repeats do.
_WORDS_A_CALL = 250
# `Viterbi` needs about 200 bytes for each character that it is given.
_WORDS_A_CUT = 20_000

# What a character may do to a word, as bits. They are worked out when the character is first met.
_SEEN, _CHANGES, _COMBINES, _IS_SPACE, _IS_RESERVED = (1 << bit for bit in range(5))
# These join the next character, or may do so in another version of Unicode.
_UNPREDICTABLE = regex.compile(r"[\p{GCB=Prepend}\p{Cn}\r]")
_WHITESPACE = regex.compile(r"\p{White_Space}")
_WORD_MARK = "▁"
_FIRST_OF_THREE_BYTES = 0x800

Counts = NDArray[np.int64]


class BulkEncoder:
    """A byte-level BPE, run by fastokens. `bulk_encoder` makes one where that is safe and worth its loading."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        # Counting has threads of its own. Beside them, those of fastokens spend a third more CPU in waiting for work.
        os.environ.setdefault("FASTOKENS_BPE_THREADS", "1")
        import fastokens

        engine = engine_of(tokenizer)
        with failing_as(f"{tokenizer.label} cannot be loaded for counting"):
            # The engine holds it without padding, truncation, dropout or a post-processor.
            self._backend = fastokens.Tokenizer.from_json_str(engine.backend.to_str())
        # Only `tokenizers` knows the rules of added tokens. Their first characters are enough to find them.
        self._declined_marks = {token.content[:3] for token in engine.added.values()}
        self._declined_marks.add(_VOWEL_SEPARATOR)

    def declines(self, texts: Sequence[str]) -> list[bool]:
        """For each text, whether fastokens might get it wrong, so that it must go to the `Engine`."""
        joined = "\0".join(texts)
        present = [mark for mark in self._declined_marks if mark in joined]
        if not present:
            return [False] * len(texts)
        return [any(mark in text for mark in present) for text in texts]

    def encode(self, texts: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """All the ids in a row, and how many each text has."""
        with failing_as("The tokenizer failed on this text"):
            try:
                ids, offsets = self._backend.encode_batch_flat(texts)
            except UnicodeEncodeError:
                ids, offsets = self._backend.encode_batch_flat([encodable(text) for text in texts])
        lengths = np.diff(np.frombuffer(offsets, "<i8"))
        return np.frombuffer(ids, "<u4"), lengths


def bulk_encoder(tokenizer: Tokenizer, characters: int) -> BulkEncoder | None:
    """An encoder for so many `characters`. None if it would be slower, might disagree, or is not installed."""
    if characters < _CHARACTERS_PER_TOKEN * engine_of(tokenizer).size:
        return None
    return _load_bulk_encoder(tokenizer)


def suits_fastokens(engine: Engine) -> bool:
    """Whether fastokens gives the same ids as `tokenizers`."""
    if not is_plain_byte_level(engine) or engine.unknown_id is not None:
        return False
    if first_pre_tokenizer(engine)["type"] == "Metaspace":
        return False
    if not step_types(engine, "normalizer") <= {"NFC"}:
        return False
    # Such a token is looked for in the normalised text, where the caller cannot see it coming.
    has_normalised_token = any(token.normalized for token in engine.added.values())
    return not (engine.backend.normalizer and has_normalised_token)


@cached(LRUCache(1), key=attrgetter("fingerprint"), condition=threading.Condition())
def _load_bulk_encoder(tokenizer: Tokenizer) -> BulkEncoder | None:
    if not find_spec("fastokens"):  # It has no wheel for some platforms, such as Windows on ARM.
        return None
    try:
        if not suits_fastokens(engine_of(tokenizer)):
            return None
        return BulkEncoder(tokenizer)
    except TokenizerError:  # It refuses some vocabularies that `tokenizers` takes.
        return None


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

    def cut(self, words: Sequence[str]) -> _CutWords:
        """Leaves out a word that is very long, that may hold an added token, or whose loss only offsets can tell."""
        points, traits, starts = self._laid_out(words)
        is_left_out = np.bitwise_or.reduceat(traits, starts) & _IS_RESERVED > 0

        normalised = list(words)
        is_changed = np.zeros(len(words), np.bool_)
        suspects = np.unique(np.searchsorted(starts, np.flatnonzero(_may_change(points, traits)), "right") - 1)
        with failing_as("The tokenizer failed on this text"):
            for number in suspects.tolist():
                normalised[number] = self._normalise(encodable(words[number]))
                is_changed[number] = normalised[number] != words[number]
        points, traits, starts = self._laid_out(normalised)
        sizes = np.diff(starts, append=points.size)
        is_left_out |= (np.bitwise_or.reduceat(traits, starts) & _IS_RESERVED > 0) | (sizes > LONGEST_WORD)

        # The pre-tokenizer drops whitespace, and puts a mark before what follows it.
        is_space = traits & _IS_SPACE > 0
        is_kept = ~(is_space & np.append(is_space[1:], True)) & np.repeat(~is_left_out, sizes)
        marked = np.where(is_space, ord(_WORD_MARK), points)[is_kept]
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

    def _laid_out(self, words: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.uint8], Counts]:
        """The code points of the words with a space before each, their traits, and the positions of those spaces."""
        points = code_points(" " + " ".join(words))
        traits = self._traits.take(points)
        if not traits.all():
            for point in np.unique(points[traits == 0]).tolist():
                self._traits[point] = self._traits_of(chr(point))
            traits = self._traits.take(points)
        sizes = np.fromiter(map(len, words), np.int64, len(words)) + 1
        return points, traits, np.cumsum(sizes) - sizes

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
        is_large = characters >= _CHARACTERS_PER_UNIGRAM_TOKEN * engine.size
        self._cutter = _load_word_cutter(tokenizer) if is_large else None
        self._added_initials = {token.content[:1] for token in engine.added.values()}
        self._starts_word = cache(lambda id_: engine.raw(id_).startswith(_WORD_MARK))
        self._is_sure_initial = cache(self._surely_starts_a_word)

    def count(self, texts: Sequence[str]) -> WordCounts:
        words_by_text = _words_of(texts)
        first_use: dict[str, int] = {}
        first_uses = np.fromiter(map(first_use.setdefault, chain.from_iterable(words_by_text), count()), np.int64)
        numbers = (np.cumsum(first_uses == np.arange(first_uses.size)) - 1)[first_uses]
        words = list(first_use)
        cut = self.cut(words)

        uses = np.bincount(numbers)[cut.numbers]
        lengths = np.empty_like(cut.lengths)
        lengths[cut.numbers] = cut.lengths
        first_words = np.cumsum([0, *map(len, words_by_text)])[:-1]
        return WordCounts(
            ids=np.repeat(cut.ids, np.repeat(uses, cut.lengths)),
            tokens=np.add.reduceat(lengths[numbers], first_words),
            lost_characters=int(uses @ cut.lost),
        )

    def cut(self, words: Sequence[str]) -> _CutWords:
        """The ids of each word, as the engine gives them for that word alone."""
        is_left = np.ones(len(words), np.bool_)
        cuts = []
        if self._cutter:
            for start in range(0, len(words), _WORDS_A_CUT):
                cut = self._cutter.cut(words[start : start + _WORDS_A_CUT])
                cuts.append(replace(cut, numbers=cut.numbers + start))
                is_left[cuts[-1].numbers] = False
        cuts += self._cuts_by_engine(words, np.flatnonzero(is_left).tolist())
        return _CutWords(
            numbers=np.concatenate([cut.numbers for cut in cuts]),
            ids=np.concatenate([cut.ids for cut in cuts]),
            lengths=np.concatenate([cut.lengths for cut in cuts]),
            lost=np.concatenate([cut.lost for cut in cuts]),
        )

    def _cuts_by_engine(self, words: Sequence[str], numbers: list[int]) -> Iterator[_CutWords]:
        """Encode many words in one call, and part their ids again at each token that starts a word."""
        is_usual = [words[number].isprintable() and self._is_sure_initial(words[number][:1]) for number in numbers]
        together = list(compress(numbers, is_usual))
        alone = [number for number, usual in zip(numbers, is_usual, strict=True) if not usual]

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


def _words_of(texts: Sequence[str]) -> list[list[str]]:
    """The regex is several times as slow as `str.split`, so it is kept for the texts that need it."""
    points = code_points("\n".join(texts))
    initials = np.flatnonzero(np.bincount(points.take(np.flatnonzero(points[:-1] == ord(" ")) + 1)))
    marks = [f" {mark}" for mark in _COMBINING.findall("".join(map(chr, initials.tolist())))]
    return [_BETWEEN_WORDS.split(text) if any(map(text.__contains__, marks)) else text.split(" ") for text in texts]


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
