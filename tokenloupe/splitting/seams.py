"""Chunks for a BPE where spaces give none: in a text without them, or under a tokenizer that merges across them.

A row of tokens is a BPE's own cut if each pair of neighbours, taken alone, is (Berglund and van der Merwe, 2023).
So a text can be parted at a seam if the same two tokens meet there in the chunks as in a trial on the text around it.
"""

import threading
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import regex
from cachetools import TTLCache

from ..text.graphemes import graphemes
from ..tokenizer.engine import Engine
from ..tokenizer.patterns import WORD_DIVIDERS
from ..tokenizer.shortcuts import SEAM_REACH, Seams
from .chunks import Chunk, Count, chunks_from, count_chunks, digest_of

_STEP = 256  # A seam is looked for from one to two steps after the last.
_MOST_TRIALS = 8
# Each is matched two characters before the seam. Two letters keep it out of a contraction such as 'll.
_AT_WORD_END = regex.compile(r".\p{L}(?!['’-])[ \p{P}]", regex.DOTALL)
_IN_WORD = regex.compile(r"\p{L}{3}")
_ONLY_MARKS = regex.compile(r"\p{M}+")


@dataclass(frozen=True)
class _Seam:
    position: int
    """In the text that was searched."""
    id_before: int
    id_after: int


_known: TTLCache[tuple[str, bool, bytes], _Seam | None] = TTLCache(50_000, ttl=600)
_lock = threading.Lock()


def count_between_seams(
    engine: Engine, fingerprint: str, text: str, plain: bool, allowed: Seams
) -> tuple[list[Chunk], list[Count]] | None:
    """None if a seam does not hold, as in a long run of one letter."""
    starts = [0]
    seams = []
    search_from = _STEP
    while search_from + _STEP + SEAM_REACH < len(text):
        offset = search_from - SEAM_REACH
        searched = text[offset : search_from + _STEP + SEAM_REACH]
        seam = _remembered_seam(engine, fingerprint, searched, plain, allowed)
        if seam:
            seams.append(seam)
            search_from = offset + seam.position
            starts.append(search_from)
        search_from += _STEP

    chunks = chunks_from(text, starts)
    counts = count_chunks(engine, fingerprint, chunks, plain)
    if not _all_hold(seams, counts):
        return None
    return chunks, counts


def _all_hold(seams: Sequence[_Seam], counts: Sequence[Count]) -> bool:
    for seam, (before, after) in zip(seams, pairwise(counts), strict=True):
        if not before.ids or not after.ids:
            return False
        if before.ids[-1] != seam.id_before or after.ids[0] != seam.id_after:
            return False
    return True


def _remembered_seam(engine: Engine, fingerprint: str, searched: str, plain: bool, allowed: Seams) -> _Seam | None:
    key = (fingerprint, plain, digest_of(searched))
    with _lock:
        if key in _known:
            return _known.get(key)
    seam = _find_seam(engine, searched, plain, allowed)
    with _lock:
        _known[key] = seam
    return seam


def _find_seam(engine: Engine, text: str, plain: bool, allowed: Seams) -> _Seam | None:
    """The characters around them set the order in which places are tried, so an edit moves few seams."""
    units = text.encode("utf-32-le", "surrogatepass")
    positions = range(SEAM_REACH, len(text) - SEAM_REACH)
    trials = 0
    for position in sorted(positions, key=lambda position: crc32(units[4 * position - 8 : 4 * position + 8])):
        around = text[position - SEAM_REACH : position + SEAM_REACH]
        if not _may_be_a_seam(around, allowed):
            continue
        before = _ids(engine, around[:SEAM_REACH], plain)
        after = _ids(engine, around[SEAM_REACH:], plain)
        if before and after and _ids(engine, around, plain) == before + after:
            return _Seam(position, before[-1], after[0])
        trials += 1
        if trials == _MOST_TRIALS:
            break
    return None


def _ids(engine: Engine, text: str, plain: bool) -> list[int]:
    return engine.ids([text], plain=plain)[0]


def _may_be_a_seam(around: str, allowed: Seams) -> bool:
    """Whether the normaliser and the pre-tokenizer treat both halves of `around` as they would in the whole text."""
    if _ONLY_MARKS.fullmatch(around):
        return allowed.in_marks
    near = around[SEAM_REACH - 2 : SEAM_REACH + 1]
    if len(graphemes(near[1:])) == 1:
        return False
    if _AT_WORD_END.match(near):
        return allowed.before_dividers or near[-1] not in WORD_DIVIDERS
    return allowed.in_words and bool(_IN_WORD.match(near))
