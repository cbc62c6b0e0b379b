"""Running text with a tokenizer's cuts, as a linguist is shown them: inside words, and between whole letters.

A unit is tokenized as it stands, so these are the cuts that `split` shows. The text itself is never changed, even
where the tokenizer normalises it or loses some of it.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import regex

from ..corpora.corpus import batches
from ..splitting.chunks import cut_into_chunks
from ..text.characters import cut_at, gaps_of
from ..tokenizer.handle import Tokenizer, align_words, engine_of
from ..tokenizer.offsets import Alignment, align

# Many orthographies write tones with digits or modifier signs, and some have letters in the private use area.
_LETTERS = r"[\p{L}\p{N}\p{Co}][\p{L}\p{N}\p{Co}\p{M}\u02c2-\u02ff\ua700-\ua721\ua789\ua78a]*"
# Between letters, these hold a word together. The last three are Hebrew's geresh and gershayim, and Tibetan's tsheg.
_JOINERS = r"(?:(?!\u200b)[-‐‑־=~'’‘`´^·‧.:_@\p{Cf}\p{M}׳״་]){1,3}"
WORD = regex.compile(f"{_LETTERS}(?:{_JOINERS}{_LETTERS})*")
_BATCH_CHARACTERS = 50_000


class CutWord(NamedTuple):
    start: int
    text: str
    pieces: Sequence[str]


@dataclass(frozen=True)
class CutUnit:
    text: str
    words: Sequence[CutWord]
    lost_characters: int

    def marked(self, separator: str) -> str:
        """`Red kites!` with a cut before the `s` is `Red kite|s!`."""
        return "".join(between + (separator.join(word.pieces) if word else "") for between, word in self.in_order())

    def in_order(self) -> Iterator[tuple[str, CutWord | None]]:
        """Each word after the spaces and punctuation before it, and last whatever follows the last word."""
        end = 0
        for word in self.words:
            yield self.text[end : word.start], word
            end = word.start + len(word.text)
        yield self.text[end:], None


def words_in(text: str) -> list[str]:
    """The words, without the punctuation around them. `yewwi-t-id` is one word, and `and/or` is two."""
    return WORD.findall(text)


def cut_units(tokenizer: Tokenizer, units: Iterable[str]) -> Iterator[CutUnit]:
    engine = engine_of(tokenizer)
    for batch in batches(units, _BATCH_CHARACTERS):
        # A batch ends as soon as it is full, so only its last unit can be very long.
        long_unit = batch.pop() if len(batch[-1]) > _BATCH_CHARACTERS else None
        yield from map(_cut_unit, batch, align(engine, batch, plain=True))
        if long_unit:
            yield _cut_long_unit(tokenizer, long_unit)


def cut_each_word(tokenizer: Tokenizer, words: Iterable[str]) -> Iterator[CutUnit]:
    """Each word as it is cut after a space, which is where most of its occurrences are."""
    for batch in batches(words, _BATCH_CHARACTERS):
        yield from map(_cut_unit, batch, align_words(tokenizer, batch))


def _cut_long_unit(tokenizer: Tokenizer, text: str) -> CutUnit:
    """A whole book may be on one line, and its offsets would take a hundred times its size."""
    words = []
    lost = 0
    start = 0
    for chunks in batches((chunk.text for chunk in cut_into_chunks(text)), _BATCH_CHARACTERS):
        part = "".join(chunks)
        cut = _cut_unit(part, align(engine_of(tokenizer), [part], plain=True)[0])
        words += [CutWord(start + word.start, word.text, word.pieces) for word in cut.words]
        lost += cut.lost_characters
        start += len(part)
    return CutUnit(text, words, lost)


def _cut_unit(text: str, alignment: Alignment) -> CutUnit:
    cuts = []
    covered = 0
    for start, end in alignment.spans:
        if covered <= start < end:  # Tokens that share a character have no cut between them.
            cuts.append(start)
        if end > covered:
            covered = end

    words = []
    for match in WORD.finditer(text):
        start, end = match.span()
        inside = cuts[bisect_right(cuts, start) : bisect_left(cuts, end)]
        word = match[0]
        pieces = _pieces(word, tuple([cut - start for cut in inside])) if inside else (word,)
        words.append(CutWord(start, word, pieces))
    return CutUnit(text, words, len(alignment.lost))


@lru_cache(maxsize=10_000)
def _pieces(word: str, cuts: tuple[int, ...]) -> tuple[str, ...]:
    """A cut between a letter and its accent or vowel sign is left out."""
    if not word.isascii():
        between_letters = set(gaps_of(word))
        cuts = tuple(cut for cut in cuts if cut in between_letters)
    return tuple(cut_at(word, cuts))
