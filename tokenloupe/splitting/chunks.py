"""A long text in chunks that are counted apart and remembered, so that a keystroke recounts only one.

Most tokenizers never merge across a space, so their chunks start at spaces. A BPE that does, or a text without spaces,
is parted at seams instead. A row of tokens is a BPE's own cut if each pair of neighbours, taken alone, is (Berglund and
van der Merwe, 2023). So a seam holds if the same two tokens meet there in the chunks as in a trial
on the text around it.
"""

import hashlib
import threading
import unicodedata
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from zlib import crc32

import regex
from cachetools import TTLCache

from ..limits import MB
from ..text.characters import graphemes
from ..tokenizer.engine import Engine
from ..tokenizer.offsets import count_lost
from ..tokenizer.patterns import WORD_DIVIDERS
from ..tokenizer.shortcuts import SEAM_REACH, Seams

_ONE_SPACE_IN = 16  # About one space in this many starts a chunk.
_SHORTEST = 120  # Characters in a chunk, the last one aside.
_STEP = 256  # A seam is looked for from one to two steps after the last.
_MOST_TRIALS = 8
# Each is matched two characters before the seam. Two letters keep it out of a contraction such as 'll.
_AT_WORD_END = regex.compile(r".\p{L}(?!['’-])[ \p{P}]", regex.DOTALL)
_IN_WORD = regex.compile(r"\p{L}{3}")
_ONLY_MARKS = regex.compile(r"\p{M}+")


@dataclass(frozen=True)
class Chunk:
    start: int
    text: str
    digest: bytes
    """It stands for the text in the cache, so that a key is small however long the chunk."""


@dataclass(frozen=True)
class Count:
    ids: Sequence[int]
    lost_characters: int
    comes_back: bool
    """Decoding gives exactly the text."""
    adds_space: bool
    """Decoding gives the text with a space in front."""


@dataclass(frozen=True)
class _Seam:
    position: int
    """It counts from the start of the text that was searched."""
    id_before: int
    id_after: int


def _bytes_held(count: Count) -> int:
    """The size is capped, because the cache refuses an item that is larger than itself."""
    return min(4 * len(count.ids) + 700, MB)


# A count is remembered by tokenizer, by whether special tokens are plain text, by whether it starts the text,
# and by digest.
_Key = tuple[str, bool, bool, bytes]
_known_counts: TTLCache[_Key, Count] = TTLCache(30 * MB, ttl=600, getsizeof=_bytes_held)
_known_seams: TTLCache[tuple[str, bool, bytes], _Seam | None] = TTLCache(50_000, ttl=600)
_lock = threading.Lock()


def cut_into_chunks(text: str) -> list[Chunk]:
    """Cut before some of the spaces between letters. The letters choose which, so an edit moves few cuts."""
    starts = [0]
    for space in _chosen_spaces(text):
        if space - starts[-1] >= _SHORTEST and _is_plain_gap(text[space - 1 : space + 2]):
            starts.append(space)
    return chunks_from(text, starts)


def chunks_from(text: str, starts: Sequence[int]) -> list[Chunk]:
    chunks = []
    for start, end in pairwise([*starts, len(text)]):
        content = text[start:end]
        chunks.append(Chunk(start, content, digest_of(content)))
    return chunks


def digest_of(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()


def _chosen_spaces(text: str) -> list[int]:
    """The positions of some spaces, chosen by a hash of the two characters on either side."""
    from ..text.characters import code_points  # This imports numpy, which a short text never needs.

    points = code_points(text)
    is_space = points[2:-2] == ord(" ")
    spaces = is_space.nonzero()[0] + 2
    hashes = points[spaces - 2] + 3 * points[spaces - 1] + 5 * points[spaces + 1] + 7 * points[spaces + 2]
    chosen: list[int] = spaces[hashes % _ONE_SPACE_IN == 0].tolist()
    return chosen


def _is_plain_gap(around: str) -> bool:
    """Whether these are a letter, a space and a letter, which neither a normaliser nor a grapheme joins."""
    letters = around[0] + around[2]
    return letters.isalpha() and unicodedata.is_normalized("NFKC", around) and len(graphemes(around)) == 3


def count_chunks(engine: Engine, fingerprint: str, chunks: Sequence[Chunk], plain: bool) -> list[Count]:
    """Counts each chunk. Only those that were not counted lately are tokenized."""
    keys = [(fingerprint, plain, chunk.start == 0, chunk.digest) for chunk in chunks]
    counts: dict[_Key, Count] = {}
    missing: dict[_Key, Chunk] = {}
    with _lock, _known_counts.timer:  # Holding the timer reads the clock once, and not for every chunk.
        for key, chunk in zip(keys, chunks, strict=True):
            count = _known_counts.get(key)
            if count is None:
                missing[key] = chunk
            else:
                counts[key] = count
    if missing:
        new_counts = _count(engine, list(missing.values()), plain)
        fresh = dict(zip(missing, new_counts, strict=True))
        counts.update(fresh)
        with _lock:
            _known_counts.update(fresh)
    return [counts[key] for key in keys]


def _count(engine: Engine, chunks: list[Chunk], plain: bool) -> list[Count]:
    texts = [chunk.text for chunk in chunks]
    ids = engine.ids(texts, plain=plain)
    lost = count_lost(engine, texts, ids, plain)

    # Decoders treat the first token of a text apart, as by removing its space. So a later word is decoded
    # behind a lead: one token that stands in for all the text before it.
    leads = []
    led_ids = []
    for chunk, chunk_ids in zip(chunks, ids, strict=True):
        follows_a_word = chunk.start > 0 and chunk.text.startswith(" ")
        lead = chunk_ids[:1] if follows_a_word else []
        leads.append(lead)
        led_ids.append(lead + chunk_ids)
    lead_texts = engine.decode(leads)
    decoded = engine.decode(led_ids)

    counts = []
    for index, chunk in enumerate(chunks):
        comes_back = decoded[index] == lead_texts[index] + chunk.text
        adds_space = chunk.start == 0 and decoded[index] == " " + chunk.text
        counts.append(Count(array("I", ids[index]), lost[index], comes_back, adds_space))
    return counts


def count_between_seams(
    engine: Engine, fingerprint: str, text: str, plain: bool, allowed: Seams
) -> tuple[list[Chunk], list[Count]] | None:
    """Returns the chunks with their counts, or None if a seam does not hold, as in a long run of one letter."""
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
    for seam, (before, after) in zip(seams, pairwise(counts), strict=True):
        if not before.ids or not after.ids or (before.ids[-1], after.ids[0]) != (seam.id_before, seam.id_after):
            return None
    return chunks, counts


def _remembered_seam(engine: Engine, fingerprint: str, searched: str, plain: bool, allowed: Seams) -> _Seam | None:
    key = (fingerprint, plain, digest_of(searched))
    with _lock:
        if key in _known_seams:
            return _known_seams.get(key)
    seam = _find_seam(engine, searched, plain, allowed)
    with _lock:
        _known_seams[key] = seam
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
