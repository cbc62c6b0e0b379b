"""Two faster ways to count the tokens of a whole corpus. Both give exactly the counts of the `Engine`.

A byte-level BPE is run by the fastokens library. That has no Unigram, but SentencePiece's Unigram cuts each word
alone, so each distinct word is cut once and its tokens are multiplied by its frequency. Each way is taken only for
the pipelines on which `tests/tokenizer/test_bulk.py` shows that it changes no id.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.util import find_spec
from itertools import chain, compress, count

import numpy as np
import regex
from numpy.typing import NDArray

from ..errors import TokenizerError
from ..text.characters import encodable
from .engine import Engine, failing_as, steps
from .handle import Tokenizer, engine_of
from .offsets import count_lost
from .shortcuts import first_pre_tokenizer, is_plain_byte_level, step_types

_SENTENCEPIECE_WORDS = [
    {"type": "WhitespaceSplit"},
    {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True},
]

# Loading fastokens costs about as much, for each token of the vocabulary, as it saves on this much text.
_CHARACTERS_PER_TOKEN = 30
# The Mongolian vowel separator is whitespace to the regex engine of fastokens, and not to that of `tokenizers`.
_VOWEL_SEPARATOR = "\u180e"

# A mark after a space is normalised together with it, so such a space parts nothing.
_COMBINING = regex.compile(r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]")
_BETWEEN_WORDS = regex.compile(f" (?!{_COMBINING.pattern})")
# One call for each word would cost as much as the repeats do.
_WORDS_A_CALL = 250

Counts = NDArray[np.int64]


class BulkEncoder:
    """A byte-level BPE, run by fastokens. `bulk_encoder` makes one where that is safe and worth its loading."""

    def __init__(self, tokenizer: Tokenizer) -> None:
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


@lru_cache(maxsize=1)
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
    words: list[str]
    ids: Counts
    """The ids of the first word, then those of the second, and so on."""
    lengths: Counts


class WordCounter:
    """Counts tokens by cutting each distinct word once. The engine must be one that `suits_word_counting`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._added_initials = {token.content[:1] for token in engine.added.values()}
        self._starts_word = cache(lambda id_: engine.raw(id_).startswith("▁"))
        self._is_sure_initial = cache(self._surely_starts_a_word)

    def count(self, texts: Sequence[str]) -> WordCounts:
        words_by_text = [_BETWEEN_WORDS.split(text) for text in texts]
        running_words = list(chain.from_iterable(words_by_text))
        cut = _joined(list(self._cuts(list(dict.fromkeys(running_words)))))

        number_of = dict(zip(cut.words, count()))
        numbers = np.fromiter(map(number_of.__getitem__, running_words), np.int64)
        uses = np.bincount(numbers)
        first_words = np.cumsum([0, *map(len, words_by_text)])[:-1]
        return WordCounts(
            ids=np.repeat(cut.ids, np.repeat(uses, cut.lengths)),
            tokens=np.add.reduceat(cut.lengths[numbers], first_words),
            lost_characters=self._lost(cut, uses),
        )

    def _cuts(self, words: list[str]) -> Iterator[_CutWords]:
        """Encode many words in one call, and part their ids again at each token that starts a word."""
        is_usual = np.array([word.isprintable() and self._is_sure_initial(word[:1]) for word in words])
        together = list(compress(words, is_usual.tolist()))
        alone = list(compress(words, (~is_usual).tolist()))

        groups = [together[start : start + _WORDS_A_CALL] for start in range(0, len(together), _WORDS_A_CALL)]
        for group, ids in zip(groups, self._engine.ids([" ".join(group) for group in groups]), strict=True):
            starts = np.flatnonzero(np.fromiter(map(self._starts_word, ids), np.bool_))
            # Each word has at least one start, so with none to spare each has exactly one.
            if len(starts) == len(group):
                yield _CutWords(group, np.array(ids), np.diff(starts, append=len(ids)))
            else:
                alone += group

        ids_by_word = self._engine.ids(alone)
        lengths = np.fromiter(map(len, ids_by_word), np.int64)
        yield _CutWords(alone, np.fromiter(chain.from_iterable(ids_by_word), np.int64), lengths)

    def _surely_starts_a_word(self, initial: str) -> bool:
        """False for a character that the normaliser deletes, a combining mark, or the start of an added token."""
        normalised = self._engine.normalise(initial).strip()[:1]
        if not normalised or _COMBINING.match(initial):
            return False
        return self._added_initials.isdisjoint((initial, normalised))

    def _lost(self, cut: _CutWords, uses: Counts) -> int:
        """The characters lost in the whole text, given how often each word is used."""
        word_of_each_id = np.repeat(np.arange(len(cut.words)), cut.lengths)
        suspects = np.unique(word_of_each_id[cut.ids == self._engine.unknown_id])
        ends = np.cumsum(cut.lengths)
        starts = ends - cut.lengths
        words = [cut.words[number] for number in suspects]
        ids = [cut.ids[starts[number] : ends[number]].tolist() for number in suspects]
        return int(np.dot(uses[suspects], count_lost(self._engine, words, ids)))


def suits_word_counting(engine: Engine) -> bool:
    """Whether this is a Unigram as SentencePiece's are converted: each word is cut alone, and starts with `▁`."""
    if engine.model_type != "Unigram" or engine.pre_tokenizer_drops or engine.backend.model.token_to_id("▁") is None:
        return False
    if steps(engine.stages["pre_tokenizer"]) != _SENTENCEPIECE_WORDS:
        return False
    if not step_types(engine, "normalizer") <= {"Precompiled"}:
        return False
    return not any(re.search(r"\s", engine.normalise(token.content) + token.content) for token in engine.added.values())


def _joined(cuts: Sequence[_CutWords]) -> _CutWords:
    return _CutWords(
        words=list(chain.from_iterable(cut.words for cut in cuts)),
        ids=np.concatenate([cut.ids for cut in cuts]),
        lengths=np.concatenate([cut.lengths for cut in cuts]),
    )
