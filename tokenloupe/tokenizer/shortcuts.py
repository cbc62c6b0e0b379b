"""Which pipelines may take a shortcut.

Only the steps that tests show to change no id are listed: see `test_shortcuts.py`, `test_chunks.py` and
`test_seams.py`.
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
from tokenizers import AddedToken

from ..errors import TokenizerError
from ..text.characters import encodable
from .engine import Engine, Step, failing_as, isolated_regex, steps
from .handle import Tokenizer, engine_of
from .offsets import count_lost
from .patterns import BEFORE_LOWERCASING, GPT2, PATTERNS, RECIPE_PATTERNS, TESTED_SPLITS

# MERGED Which pipelines may take a shortcut.  Only the steps that tests show to change no id are listed: see
# MERGED `test_shortcuts.py`, `test_chunks.py` and `test_seams.py`.


_UNICODE_FORMS = {"NFC", "NFD", "NFKC", "NFKD", "Lowercase"}
_WORD_BY_WORD = {*_UNICODE_FORMS, "BertNormalizer", "StripAccents", "Precompiled"}
_TURKIC_CAPITALS = [
    {"type": "Replace", "pattern": {"Regex": capital}, "content": small}
    for capital, small in BEFORE_LOWERCASING["turkic"]
]
_SPACE_SPLITTERS = {"WhitespaceSplit", "Whitespace", "BertPreTokenizer"}
_DECODERS = {"ByteLevel", "Metaspace", "WordPiece", "ByteFallback"}
_SENTENCEPIECE_WORDS = [
    {"type": "WhitespaceSplit"},
    {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always", "split": True},
]

SEAM_REACH = 32
"""How many characters on each side of a seam are tried. An added token must fit in them."""
# Gemma's steps.
_MARKING_SPACES = {"type": "Replace", "pattern": {"String": " "}, "content": "▁"}
_RESTORING_SPACES = {"type": "Replace", "pattern": {"String": "▁"}, "content": " "}
_AFTER_SPACES = {"type": "Split", "pattern": {"String": " "}, "behavior": "MergedWithPrevious", "invert": False}
_BYTE_DECODERS = {"ByteLevel", "ByteFallback", "Fuse"}
# Started inside a run of letters or of marks, these end it where they would have anyway. One that goes by case may not.
_RESTARTING_SPLITS = {(), *(PATTERNS[name].regexes for name in ("gpt2", "smollm", "llama3", "qwen2"))}


@dataclass(frozen=True)
class Seams:
    """Where a text may be parted besides the end of a word, if a trial shows that the model merges nothing there."""

    in_words: bool
    in_marks: bool
    """Inside a long run of combining marks."""
    before_dividers: bool
    """Whether a word ends before a divider such as the tsheg, as it does before other punctuation."""


def suits_fastokens(engine: Engine) -> bool:
    """Whether fastokens gives the same ids as `tokenizers`."""
    if not _is_plain_byte_level(engine) or engine.unknown_id is not None:
        return False
    if _first_pre_tokenizer(engine)["type"] == "Metaspace":
        return False
    if not _step_types(engine, "normalizer") <= {"NFC"}:
        return False
    # Such a token is looked for in the normalised text, where the caller cannot see it coming.
    has_normalised_token = any(token.normalized for token in engine.added.values())
    return not (engine.backend.normalizer and has_normalised_token)


def suits_word_counting(engine: Engine) -> bool:
    """Whether this is a Unigram as SentencePiece's are converted: each word is cut alone, and starts with `▁`."""
    if engine.model_type != "Unigram" or engine.pre_tokenizer_drops or engine.backend.model.token_to_id("▁") is None:
        return False
    if steps(engine.stages["pre_tokenizer"]) != _SENTENCEPIECE_WORDS:
        return False
    if not _step_types(engine, "normalizer") <= {"Precompiled"}:
        return False
    return not any(re.search(r"\s", engine.normalise(token.content) + token.content) for token in engine.added.values())


def cuts_at_spaces(engine: Engine) -> bool:
    """Whether a text, cut before a space between two letters, gives the same tokens as it does whole."""
    if not _keeps_words_apart(engine):
        return False
    if not _step_types(engine, "decoder") <= _DECODERS:
        return False
    return not any(_reaches_across_a_space(token) for token in engine.added.values())


def allowed_seams(engine: Engine) -> Seams | None:
    """None unless the model is a BPE, and nothing is added to the start of a text or taken from it in decoding."""
    if any(len(token.content) > SEAM_REACH for token in engine.added.values()):
        return None
    normalisers = steps(engine.stages["normalizer"])
    if not all(step["type"] == "NFC" or step == _MARKING_SPACES for step in normalisers):
        return None
    if not all(step["type"] in _BYTE_DECODERS or step == _RESTORING_SPACES for step in steps(engine.stages["decoder"])):
        return None

    regexes = _seam_regexes(engine)
    if regexes is None:
        return None
    in_words = regexes in _RESTARTING_SPLITS
    reorders_marks = "NFC" in _step_types(engine, "normalizer")
    keeps_dividers = regexes == (RECIPE_PATTERNS["words"],)
    return Seams(in_words=in_words, in_marks=in_words and not reorders_marks, before_dividers=not keeps_dividers)


def _seam_regexes(engine: Engine) -> tuple[str | None, ...] | None:
    pre_tokenizers = steps(engine.stages["pre_tokenizer"])
    if _is_plain_bpe(engine) and pre_tokenizers in ([], [_AFTER_SPACES]):
        return ()
    if not _is_plain_byte_level(engine) or _MARKING_SPACES in steps(engine.stages["normalizer"]):
        return None
    *splits, to_bytes = pre_tokenizers
    if to_bytes["add_prefix_space"] or pre_tokenizers[0]["type"] == "Metaspace":
        return None
    return _regexes(splits, to_bytes)


def _keeps_words_apart(engine: Engine) -> bool:
    normalisers = {step["type"] for step in steps(engine.stages["normalizer"]) if step not in _TURKIC_CAPITALS}
    first = _first_pre_tokenizer(engine)
    kind = first.get("type")
    splits_at_spaces = kind in _SPACE_SPLITTERS or (kind == "Metaspace" and first["split"])
    if splits_at_spaces and normalisers <= _WORD_BY_WORD:
        return True
    return _is_plain_byte_level(engine) and normalisers <= _UNICODE_FORMS


def _reaches_across_a_space(token: AddedToken) -> bool:
    if re.search(r"\S\s", token.content):
        return True
    looks_at_what_follows = token.rstrip or token.single_word
    return bool(looks_at_what_follows and token.content[-1].isalpha())


def _step_types(engine: Engine, stage: str) -> set[str]:
    return {step["type"] for step in steps(engine.stages[stage])}


def _first_pre_tokenizer(engine: Engine) -> Step:
    pre_tokenizers = steps(engine.stages["pre_tokenizer"])
    if not pre_tokenizers:
        return {}
    return pre_tokenizers[0]


def _is_plain_bpe(engine: Engine) -> bool:
    return engine.model_type == "BPE" and not engine.spelling.prefix and not engine.spelling.suffix


def _is_plain_byte_level(engine: Engine) -> bool:
    """A BPE over bytes whose text is split by one of the tested patterns, or the `bytes` tokenizer."""
    if not _is_plain_bpe(engine):
        return False
    pre_tokenizers = steps(engine.stages["pre_tokenizer"])
    if not pre_tokenizers or pre_tokenizers[-1]["type"] != "ByteLevel":
        return False
    *splits, to_bytes = pre_tokenizers
    if splits and to_bytes["add_prefix_space"]:
        return False
    if splits and splits[0]["type"] == "Metaspace" and splits[0]["replacement"] == " ":  # A recipe's prefix space.
        splits = splits[1:]
    regexes = _regexes(splits, to_bytes)
    if not regexes:
        return engine.size == 256 and not engine.missing_bytes()
    return regexes in TESTED_SPLITS


def _regexes(splits: list[Step], to_bytes: Step) -> tuple[str | None, ...]:
    regexes = tuple(map(isolated_regex, splits))
    if to_bytes["use_regex"]:
        return (*regexes, GPT2)
    return regexes


# MERGED Ids for a great deal of text, from fastokens where that is known to agree with `tokenizers`.


# Loading fastokens costs about as much, for each token of the vocabulary, as it saves on this much text.
_CHARACTERS_PER_TOKEN = 30
# The Mongolian vowel separator is whitespace to its regex engine, and not to that of `tokenizers`.
_DISPUTED = "\u180e"


class BulkEncoder:
    def __init__(self, tokenizer: Tokenizer) -> None:
        import fastokens

        engine = engine_of(tokenizer)
        with failing_as(f"{tokenizer.label} cannot be loaded for counting"):
            # As the engine holds it: without padding, truncation, dropout or a post-processor.
            self._backend = fastokens.Tokenizer.from_json_str(engine.backend.to_str())
        # Added tokens' rules are the slow engine's business. Their first characters are enough to find them.
        self._declined_marks = {token.content[:3] for token in engine.added.values()}
        self._declined_marks.add(_DISPUTED)

    def declines(self, texts: Sequence[str]) -> list[bool]:
        """For each text, whether it must go to the slow engine."""
        joined = "\0".join(texts)
        present = [mark for mark in self._declined_marks if mark in joined]
        if not present:
            return [False] * len(texts)
        return [_holds_any(text, present) for text in texts]

    def encode(self, texts: Sequence[str]) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """All the ids in a row, and how many each text has."""
        with failing_as("The tokenizer failed on this text"):
            try:
                ids, offsets = self._backend.encode_batch_flat(texts)
            except UnicodeEncodeError:
                ids, offsets = self._backend.encode_batch_flat([encodable(text) for text in texts])
        lengths = np.diff(np.frombuffer(offsets, "<i8"))
        return np.frombuffer(ids, "<u4"), lengths


def _holds_any(text: str, marks: Sequence[str]) -> bool:
    return any(mark in text for mark in marks)


def bulk_encoder(tokenizer: Tokenizer, characters: int) -> BulkEncoder | None:
    """None where it would be slower for so many characters, is not known to agree, or is not installed."""
    if characters < _CHARACTERS_PER_TOKEN * engine_of(tokenizer).size:
        return None
    return _loaded(tokenizer)


@lru_cache(maxsize=1)
def _loaded(tokenizer: Tokenizer) -> BulkEncoder | None:
    if not find_spec("fastokens"):  # It has no wheel for some platforms, such as Windows on ARM.
        return None
    try:
        if not suits_fastokens(engine_of(tokenizer)):
            return None
        return BulkEncoder(tokenizer)
    except TokenizerError:  # It refuses some vocabularies that `tokenizers` takes.
        return None


# MERGED Counts from a SentencePiece Unigram, which cuts each word alone, by cutting each distinct word once.


# A mark after a space is normalised together with it, so such a space parts nothing.
_MARK = r"[\p{GCB=Extend}\p{GCB=SpacingMark}\p{GCB=ZWJ}]"
_SPACE_AND_MARK = regex.compile(f" {_MARK}")
_BETWEEN_WORDS = regex.compile(f" (?!{_MARK})")
# One call for each word would cost as much as the repeats do.
_WORDS_A_CALL = 250

Counts = NDArray[np.int64]


@dataclass(frozen=True)
class WordCounts:
    ids: Counts
    """Of all the texts, in no particular order."""
    tokens: Counts
    """For each text."""
    lost_characters: int


@dataclass(frozen=True)
class _Cut:
    words: list[str]
    ids: Counts
    """Word after word."""
    lengths: Counts


class WordCounter:
    """For an engine that `suits_word_counting`."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._added_initials = {token.content[:1] for token in engine.added.values()}
        self._starts_word = cache(lambda id_: engine.raw(id_).startswith("▁"))
        self._is_sure_initial = cache(self._surely_starts_a_word)

    def count(self, texts: Sequence[str]) -> WordCounts:
        words_by_text = list(map(_words, texts))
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

    def _cuts(self, words: list[str]) -> Iterator[_Cut]:
        """Words go in together, and their ids are parted again at each token that starts a word."""
        is_usual = np.array([word.isprintable() and self._is_sure_initial(word[:1]) for word in words])
        together = list(compress(words, is_usual.tolist()))
        alone = list(compress(words, (~is_usual).tolist()))

        groups = [together[start : start + _WORDS_A_CALL] for start in range(0, len(together), _WORDS_A_CALL)]
        for group, ids in zip(groups, self._engine.ids([" ".join(group) for group in groups]), strict=True):
            starts = np.flatnonzero(np.fromiter(map(self._starts_word, ids), np.bool_))
            # Each word has at least one start, so with none to spare each has exactly one.
            if len(starts) == len(group):
                yield _Cut(group, np.array(ids), np.diff(starts, append=len(ids)))
            else:
                alone += group

        ids_by_word = self._engine.ids(alone)
        lengths = np.fromiter(map(len, ids_by_word), np.int64)
        yield _Cut(alone, np.fromiter(chain.from_iterable(ids_by_word), np.int64), lengths)

    def _surely_starts_a_word(self, initial: str) -> bool:
        """Not one that the normaliser deletes, or that may begin an added token."""
        normalised = self._engine.normalise(initial).strip()[:1]
        if not normalised or _SPACE_AND_MARK.match(" " + initial):
            return False
        return self._added_initials.isdisjoint((initial, normalised))

    def _lost(self, cut: _Cut, uses: Counts) -> int:
        word_of_each_id = np.repeat(np.arange(len(cut.words)), cut.lengths)
        suspects = np.unique(word_of_each_id[cut.ids == self._engine.unknown_id])
        ends = np.cumsum(cut.lengths)
        starts = ends - cut.lengths
        words = [cut.words[number] for number in suspects]
        ids = [cut.ids[starts[number] : ends[number]].tolist() for number in suspects]
        return int(np.dot(uses[suspects], count_lost(self._engine, words, ids)))


def _words(text: str) -> list[str]:
    if _SPACE_AND_MARK.search(text):
        return _BETWEEN_WORDS.split(text)
    return text.split(" ")  # Several times as quick.


def _joined(cuts: Sequence[_Cut]) -> _Cut:
    return _Cut(
        words=list(chain.from_iterable(cut.words for cut in cuts)),
        ids=np.concatenate([cut.ids for cut in cuts]),
        lengths=np.concatenate([cut.lengths for cut in cuts]),
    )
