"""The raw counts of one tokenizer on one text. Every measure is derived from these."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ..segments.alignment import Alignment, align, may_drop
from ..segments.split import comes_back
from ..tokenizer.engine import Engine
from ..tokenizer.tokenizer import Tokenizer, engine_of
from .distribution import renyi_efficiency

_BATCH_CHARACTERS = 200_000
_WORD = re.compile(r"\S+")


@dataclass(frozen=True)
class Tally:
    tokens: NDArray[np.int64]
    """For each unit."""
    lost_characters: int
    distinct_tokens: int
    vocabulary_size: int
    renyi_efficiency: float | None
    whole_words: int | None
    round_trips: int | None
    simplifies: bool
    """Whether the normaliser takes case or accents away."""


def tally(tokenizer: Tokenizer, units: Sequence[str], detailed: bool = False) -> Tally:
    """`detailed` also counts whole words and round trips, which takes several times as long."""
    engine = engine_of(tokenizer)
    lengths: list[int] = []
    uses = np.zeros(0, dtype=np.int64)
    lost = whole_words = round_trips = 0
    for batch in _batches(units):
        if detailed:
            alignments = align(engine, batch)
            ids = [alignment.ids for alignment in alignments]
            whole_words += sum(map(_whole_words, batch, alignments))
            round_trips += sum(
                comes_back(text, back) for text, back in zip(batch, engine.decode(ids), strict=True) if text
            )
        else:
            ids = [encoding.ids for encoding in engine.encode(batch, offsets=False)]
            alignments = align(engine, _may_lose(engine, batch, ids))
        lost += sum(len(alignment.lost) for alignment in alignments)
        lengths += map(len, ids)
        counted = np.bincount(np.fromiter(chain.from_iterable(ids), dtype=np.int64), minlength=uses.size)
        counted[: uses.size] += uses
        uses = counted
    return Tally(
        tokens=np.array(lengths, dtype=np.int64),
        lost_characters=lost,
        distinct_tokens=int(np.count_nonzero(uses)),
        vocabulary_size=engine.size,
        renyi_efficiency=renyi_efficiency(uses[uses > 0], engine.size),
        whole_words=whole_words if detailed else None,
        round_trips=round_trips if detailed else None,
        simplifies="Á" not in unicodedata.normalize("NFC", engine.normalise("Á")),
    )


def tally_each(tokenizer: Tokenizer, texts: Mapping[str, Sequence[str]], detailed: bool) -> dict[str, Tally]:
    return {code: tally(tokenizer, units, detailed) for code, units in texts.items()}


def _batches(units: Sequence[str]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for unit in units:
        batch.append(unit)
        size += len(unit)
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _may_lose(engine: Engine, batch: list[str], ids: list[list[int]]) -> list[str]:
    """Only these units need the slow look at their offsets."""
    if may_drop(engine, "\n".join(batch)):
        return batch
    unknown = engine.unknown_id
    return [] if unknown is None else [text for text, own in zip(batch, ids, strict=True) if unknown in own]


def _whole_words(text: str, alignment: Alignment) -> int:
    """The words that exactly one token covers, with nothing lost."""
    spans = [span for span in alignment.spans if span[0] < span[1]]
    whole = first = 0
    for word in _WORD.finditer(text):
        start, end = word.span()
        while first < len(spans) and spans[first][1] <= start:
            first += 1
        touching = sum(span[0] < end for span in spans[first : first + 2])
        whole += touching == 1 and alignment.lost.isdisjoint(range(start, end))
    return whole
