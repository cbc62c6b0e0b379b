"""Which characters each token stands for, and which characters no token keeps.

The offsets that `tokenizers` reports are a start. They shift after a symbol that a BPE drops and after a
control character that a SentencePiece normaliser deletes, and they omit the space that `▁` stands for.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from tokenizers import Encoding

from ..text.characters import graphemes
from .engine import DROPPED, Engine

Span = tuple[int, int]
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Alignment:
    """A text's tokens, with the characters that each stands for."""

    ids: list[int]
    spans: list[Span]
    """The start and end of each token in the text. The span of a token that the tokenizer inserted is empty."""
    lost: frozenset[int]
    """The positions of the lost characters."""


def align(engine: Engine, texts: Sequence[str], *, plain: bool = False) -> list[Alignment]:
    encodings = engine.encode(texts, offsets=True, plain=plain)
    return [_align(engine, text, encoding, plain) for text, encoding in zip(texts, encodings, strict=True)]


def count_lost(engine: Engine, texts: Sequence[str], ids: Sequence[Sequence[int]], plain: bool = False) -> list[int]:
    """The number of lost characters in each text. Only texts that can have lost some get a look at their offsets."""
    suspects = []
    for index, (could_drop, text_ids) in enumerate(zip(may_drop(engine, texts), ids, strict=True)):
        if could_drop or (engine.unknown_id is not None and engine.unknown_id in text_ids):
            suspects.append(index)
    encodings = engine.encode([texts[index] for index in suspects], offsets=True, plain=plain)
    counts = [0] * len(texts)
    for index, encoding in zip(suspects, encodings, strict=True):
        counts[index] = len(_repaired(engine, texts[index], encoding, plain).lost)
    return counts


def may_drop(engine: Engine, texts: Sequence[str]) -> list[bool]:
    """For each text, a quick test that is never wrongly False: could a character vanish without a trace?"""
    if engine.pre_tokenizer_drops:
        return [True] * len(texts)
    if not engine.model_drops:
        return [False] * len(texts)
    if engine.spelling.prefix or engine.spelling.suffix:
        return [True] * len(texts)  # Whether a character has a token then depends on its place in the word.
    if engine.backend.normalizer:
        texts = [text + engine.normalise(text) for text in texts]
    dropped = engine.dropped_among(set().union(*texts))
    if not dropped:
        return [False] * len(texts)
    return [not dropped.isdisjoint(text) for text in texts]


def _align(engine: Engine, text: str, encoding: Encoding, plain: bool) -> Alignment:
    alignment = _repaired(engine, text, encoding, plain)
    _place_spaces(engine, text, alignment.ids, alignment.spans)
    return alignment


def _repaired(engine: Engine, text: str, encoding: Encoding, plain: bool) -> Alignment:
    """The library's offsets, corrected, with the characters that were lost."""
    ids = encoding.ids
    spans = encoding.offsets
    lost: set[int] = set()
    if engine.model_drops and may_drop(engine, [text])[0]:
        spans, lost = _around_dropped_symbols(engine, text, encoding, plain)
    elif engine.precompiled:
        spans = _around_deleted_controls(engine, text, ids, plain) or spans
    if engine.unknown_id in ids:
        lost |= _unknown_positions(engine, text, ids, spans)
    if engine.pre_tokenizer_drops:
        lost |= _uncovered_positions(engine, text, spans)
    lost_non_spaces = frozenset(position for position in lost if not text[position].isspace())
    return Alignment(ids, spans, lost_non_spaces)


def _around_dropped_symbols(engine: Engine, text: str, encoding: Encoding, plain: bool) -> tuple[list[Span], set[int]]:
    """The true spans, and the positions of the characters that the BPE dropped.

    Encode again with no merges, then hand each real token the symbols that it was merged from.
    """
    symbols = engine.encode([text], offsets=True, plain=plain, unmerged=True)[0]
    kept_by_word: dict[int | None, list[Span]] = defaultdict(list)
    dropped_by_word: dict[int | None, list[Span]] = defaultdict(list)
    for symbol, word, span in zip(symbols.tokens, symbols.word_ids, symbols.offsets, strict=True):
        if symbol == DROPPED:
            dropped_by_word[word].append(span)
        else:
            kept_by_word[word].append(span)

    spans = encoding.offsets
    used_by_word: dict[int | None, int] = defaultdict(int)
    for index, (token, word) in enumerate(zip(encoding.tokens, encoding.word_ids, strict=True)):
        if word not in dropped_by_word:
            continue
        first = used_by_word[word]
        count = engine.spelling.symbols(token)
        used_by_word[word] += count
        symbol_spans = kept_by_word[word][first : first + count]
        if len(symbol_spans) == count:
            spans[index] = (symbol_spans[0][0], symbol_spans[-1][1])
        else:  # With `ignore_merges`, a whole word is found although one of its symbols has no token.
            del dropped_by_word[word]
    return spans, _positions_in(chain.from_iterable(dropped_by_word.values()))


def _around_deleted_controls(engine: Engine, text: str, ids: list[int], plain: bool) -> list[Span] | None:
    """The true spans, found by encoding the text without those controls. None where that does not apply."""
    controls = set(_CONTROL.findall(text))
    deleted = {control for control in controls if not engine.normalise(control)}
    if not deleted:
        return None
    kept_positions = [position for position, character in enumerate(text) if character not in deleted]
    clean_text = "".join(text[position] for position in kept_positions)
    clean = engine.encode([clean_text], offsets=True, plain=plain)[0]
    if clean.ids != ids or any(start == end for start, end in clean.offsets):
        return None
    return [(kept_positions[start], kept_positions[end - 1] + 1) for start, end in clean.offsets]


def _unknown_positions(engine: Engine, text: str, ids: list[int], spans: list[Span]) -> set[int]:
    positions: set[int] = set()
    for index, (id_, (start, end)) in enumerate(zip(ids, spans, strict=True)):
        # Someone who types `<unk>` gets that very token, and loses nothing.
        if id_ != engine.unknown_id or text[start:end].strip() == engine.raw(id_):
            continue
        # An accent that the normaliser composed into the unknown letter is outside its offsets.
        next_start = spans[index + 1][0] if index + 1 < len(spans) else len(text)
        while end < next_start and unicodedata.combining(text[end]):
            end += 1
        positions.update(range(start, end))
    return positions


def _uncovered_positions(engine: Engine, text: str, spans: list[Span]) -> set[int]:
    """The positions of the characters that the pre-tokenizer removed."""
    covered = _positions_in(spans)
    positions: set[int] = set()
    end = 0
    for grapheme in graphemes(text):
        start = end
        end += len(grapheme)
        missing = [position for position in range(start, end) if position not in covered]
        if not missing:
            continue
        # Where the normaliser composed or deleted characters, it is they that have no offsets.
        if len(missing) < len(grapheme) and engine.normalise(grapheme) != grapheme:
            continue
        for position in missing:
            if not _normaliser_deletes(engine, text[position]):
                positions.add(position)
    return positions


def _normaliser_deletes(engine: Engine, character: str) -> bool:
    """It is tried after a letter, since some normalisers treat the start of a text differently."""
    return engine.normalise("a" + character) == engine.normalise("a")


def _positions_in(spans: Iterable[Span]) -> set[int]:
    positions: set[int] = set()
    for start, end in spans:
        positions.update(range(start, end))
    return positions


def _place_spaces(engine: Engine, text: str, ids: list[int], spans: list[Span]) -> None:
    """Give a token's leading space the space in the text; a lone space with none there was inserted."""
    covered_to = 0
    for index, (start, end) in enumerate(spans):
        token = engine.bytes_of(ids[index])
        if token[:1] == b" " and not text[start : start + 1].isspace():
            next_starts_here = index + 1 < len(spans) and spans[index + 1][0] == start
            if token == b" " and next_starts_here:
                end = start
            if start > covered_to and text[start - 1].isspace():
                start -= 1
            spans[index] = (start, end)
        covered_to = max(covered_to, end)
