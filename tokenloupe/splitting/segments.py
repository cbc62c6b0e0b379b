"""Cut one text into segments: the shortest runs of whole graphemes that hold whole tokens.

Tokens often end inside a letter, and cannot be shown one by one. Under gpt2, “iẓri” has the five tokens
`i`, `E1`, `BA`, `93` and `ri`, and the three segments `i`, `ẓ` and `ri`.
"""

import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain
from typing import Literal

from cachetools.func import ttl_cache

from ..text.characters import graphemes
from ..text.scripts import count_words, written_with_spaces
from ..tokenizer.engine import Engine, Token
from ..tokenizer.handle import Tokenizer, comes_back, engine_of, is_rankable, lost_share
from ..tokenizer.offsets import Alignment, Span, align
from ..tokenizer.shortcuts import allowed_seams, cuts_at_spaces
from .chunks import Chunk, Count, count_between_seams, count_chunks, cut_into_chunks

_LONGEST_CHUNK = 3_000  # Past this many characters, spaces are too rare to go by.


Kind = Literal["text", "special", "inserted", "unknown", "dropped", "skipped"]
"""`inserted` has tokens but no text. `skipped` has text but no tokens, yet nothing is lost."""


@dataclass(frozen=True)
class Segment:
    """The shortest run of whole graphemes that holds whole tokens."""

    text: str
    start: int
    tokens: tuple[Token, ...]
    kind: Kind
    lost_characters: int = 0
    read_as: str | None = None
    """What the normaliser made of the text, where that differs."""

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(token.id for token in self.tokens)


@dataclass(frozen=True)
class Split:
    """One text as one tokenizer cuts it, with what that costs and loses."""

    tokenizer: str
    ids: tuple[int, ...]
    segments: tuple[Segment, ...]
    characters: int
    words: int | None
    """It is None for a text that is written without spaces."""
    lost_characters: int
    lost_share: float
    round_trip: bool
    adds_space: bool
    """Decoding puts a space in front of the text, which `round_trip` allows."""
    is_nfc: bool
    rankable: bool

    @property
    def chars_per_token(self) -> float | None:
        is_blank = self.words == 0
        if is_blank or not self.ids:
            return None
        return self.characters / len(self.ids)

    @property
    def tokens_per_word(self) -> float | None:
        if not self.words or not self.ids:
            return None
        return len(self.ids) / self.words


class TextFacts:
    """What every tokenizer's split of one text has in common."""

    def __init__(self, text: str) -> None:
        self._text = text
        words, self.non_space_characters = count_words(text)
        self.words = words if written_with_spaces(text) else None
        self.is_nfc = unicodedata.is_normalized("NFC", text)

    @cached_property
    def chunks(self) -> list[Chunk]:
        return cut_into_chunks(self._text)


# In a long text, working these out again for each tokenizer would be over a third of a keystroke's work.
@ttl_cache(maxsize=8, ttl=10)
def facts_of(text: str) -> TextFacts:
    return TextFacts(text)


def split(tokenizer: Tokenizer, text: str, *, bos_eos: bool = False, specials_as_text: bool = False) -> Split:
    """Cut `text`. The segments rejoin to it exactly, and hold every id once, in order.

    `bos_eos` adds the tokens that the tokenizer wraps a text in. With `specials_as_text`, a typed
    `<|endoftext|>` is ordinary text and not a control token.
    """
    return split_window(tokenizer, text, range(len(text)), bos_eos, specials_as_text)


def split_window(tokenizer: Tokenizer, text: str, window: range, bos_eos: bool, specials_as_text: bool) -> Split:
    """Count the whole of `text`, but keep only the segments that start inside `window`.

    A letter under hundreds of combining marks may come in parts, so that it too can be shown a page at a time.
    """
    engine = engine_of(tokenizer)
    facts = facts_of(text)
    in_chunks = None
    if len(window) < len(text):
        in_chunks = _count_in_chunks(engine, tokenizer.fingerprint, text, specials_as_text)

    # Aligning tokens with characters is the slow part, so as little of the text is aligned as can be.
    start, stop = 0, len(text)
    if in_chunks:
        chunks, counts = in_chunks
        start, stop = _whole_chunks_around(window, chunks, len(text))
    excerpt = text[start:stop]
    (alignment,) = align(engine, [excerpt], plain=specials_as_text)
    if not in_chunks:
        (decoded,) = engine.decode([alignment.ids])
        counts = [Count(alignment.ids, len(alignment.lost), decoded == text, adds_space=decoded == " " + text)]

    start_ids = engine.start_ids if bos_eos else ()
    end_ids = engine.end_ids if bos_eos else ()
    is_last_window = window.stop >= len(text)
    segments = []
    if window.start == 0:
        segments += _special_segments(engine, start_ids, 0)
    for characters, indices in segment_ranges(excerpt, alignment.spans):
        # A token that is inserted after the last character starts in no window, so the last window takes it.
        if start + characters.start in window or (is_last_window and characters.start == len(excerpt)):
            segments.append(_segment(engine, excerpt, start, alignment, characters, indices))
    if is_last_window:
        segments += _special_segments(engine, end_ids, len(text))

    text_ids = [count.ids for count in counts]
    tokens = sum(map(len, text_ids))
    lost = sum(count.lost_characters for count in counts)
    round_trip = all(count.comes_back or count.adds_space for count in counts)
    return Split(
        tokenizer=tokenizer.name,
        ids=tuple(chain(start_ids, *text_ids, end_ids)),
        segments=tuple(segments),
        characters=len(text),
        words=facts.words,
        lost_characters=lost,
        lost_share=lost_share(lost, facts.non_space_characters),
        round_trip=round_trip,
        adds_space=round_trip and counts[0].adds_space,
        is_nfc=facts.is_nfc,
        rankable=is_rankable(tokens=tokens, lost_characters=lost, non_space_characters=facts.non_space_characters),
    )


def _count_in_chunks(
    engine: Engine, fingerprint: str, text: str, plain: bool
) -> tuple[list[Chunk], list[Count]] | None:
    """Returns the chunks with their counts, or None where the text must be counted whole."""
    at_spaces = facts_of(text).chunks if cuts_at_spaces(engine) else []
    if not at_spaces or any(len(chunk.text) > _LONGEST_CHUNK for chunk in at_spaces):
        allowed = allowed_seams(engine)
        between_seams = count_between_seams(engine, fingerprint, text, plain, allowed) if allowed else None
        if between_seams:
            return between_seams
    if len(at_spaces) < 2:
        return None
    return at_spaces, count_chunks(engine, fingerprint, at_spaces, plain)


def _whole_chunks_around(window: range, chunks: Sequence[Chunk], length: int) -> tuple[int, int]:
    """The start of the first chunk that `window` touches, and the end of the last."""
    starts = [chunk.start for chunk in chunks]
    first = bisect_right(starts, window.start) - 1
    after_last = bisect_left(starts, window.stop)
    if after_last == len(starts):
        return starts[first], length
    return starts[first], starts[after_last]


def _segment(
    engine: Engine, excerpt: str, offset: int, alignment: Alignment, characters: range, indices: range
) -> Segment:
    """`characters` and `alignment` count from the start of `excerpt`, which is at `offset` in the whole text."""
    text = excerpt[characters.start : characters.stop]
    start = offset + characters.start
    ids = alignment.ids[indices.start : indices.stop]
    tokens = tuple(map(engine.token, ids))
    if alignment.lost and not alignment.lost.isdisjoint(characters):
        lost = len(alignment.lost.intersection(characters))
        if engine.unknown_id in ids:
            return Segment(text, start, tokens, "unknown", lost)
        return Segment(text, start, tokens, "dropped", lost)
    if not text:
        return Segment(text, start, tokens, "inserted")
    if not ids:
        if text == " ":  # Many tokenizers give a space no token, and that changes nothing.
            return Segment(text, start, tokens, "skipped")
        return Segment(text, start, tokens, "skipped", read_as="")
    if not engine.special_ids.isdisjoint(ids):
        return Segment(text, start, tokens, "special")
    read = b"".join([token.bytes for token in tokens]).decode(errors="replace")
    if comes_back(text, read):
        return Segment(text, start, tokens, "text")
    return Segment(text, start, tokens, "text", read_as=read)


def segment_ranges(text: str, spans: list[Span]) -> Iterator[tuple[range, range]]:
    """For each segment, the positions of its characters and the indices of its tokens.

    Every character and every token is in one segment, even where the tokens' spans overlap or are out of order.
    "aé" with the spans (0, 1), (1, 2), (1, 2) has two: character 0 with token 0, and character 1 with tokens 1 and 2.
    """
    edge_before, edge_after = _grapheme_edges(text)
    starts = [edge_before[start] for start, _ in spans]
    # For each token, the earliest start of it and of all the tokens after it.
    earliest_start = list(accumulate(reversed(starts), min))
    earliest_start.reverse()

    # The segment that is being gathered.
    start = 0
    end = 0
    first_token = 0
    for index, (_, token_end) in enumerate(spans):
        if index == first_token and earliest_start[index] > start:
            yield from _without_tokens(text, start, earliest_start[index], index)
            start = earliest_start[index]
        end = max(end, start, edge_after[token_end])
        next_token = index + 1
        if next_token == len(spans) or earliest_start[next_token] >= end:
            yield range(start, end), range(first_token, next_token)
            start = end
            first_token = next_token
    yield from _without_tokens(text, start, len(text), len(spans))


def _without_tokens(text: str, start: int, end: int, next_token: int) -> Iterator[tuple[range, range]]:
    """Where no token covers the text, each grapheme is a segment."""
    no_tokens = range(next_token, next_token)
    for grapheme in graphemes(text[start:end]):
        yield range(start, start + len(grapheme)), no_tokens
        start += len(grapheme)


def _grapheme_edges(text: str) -> tuple[list[int], list[int]]:
    """For each position, the nearest edge of a grapheme at or before it, and at or after it."""
    edge_before = list(range(len(text) + 1))
    edge_after = edge_before.copy()
    start = 0
    for grapheme in graphemes(text):
        end = start + len(grapheme)
        inside = len(grapheme) - 1
        if inside:
            edge_before[start + 1 : end] = [start] * inside
            edge_after[start + 1 : end] = [end] * inside
        start = end
    return edge_before, edge_after


def _special_segments(engine: Engine, ids: Sequence[int], position: int) -> list[Segment]:
    return [Segment("", position, (engine.token(id_),), "special") for id_ in ids]
