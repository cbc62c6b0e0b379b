"""Drop the units that a text repeats word for word, keeping the first of each."""

import hashlib
from collections.abc import Iterator, Set
from dataclasses import replace
from functools import partial

from ..output.numbers import counted
from .corpus import Corpus, Units
from .reader import Text


def corpus_without_duplicates(corpus: Corpus) -> Corpus:
    """Among aligned texts a repeat leaves a gap, so that the units after it still face their translations."""
    repeats = {code: _repeats(units, set()) for code, units in corpus.readers.items()}
    groups: dict[int, list[str]] = {}
    for number, code in enumerate(corpus.readers):
        alone_or_with_all = 0 if corpus.aligned else number
        groups.setdefault(corpus.placements[code].group if corpus.placements else alone_or_with_all, []).append(code)
    readers: dict[str, Units] = {}
    for codes in groups.values():
        in_every_language = set.intersection(*(repeats[code] for code in codes))
        for code in codes:
            readers[code] = partial(_without, corpus.readers[code], in_every_language, repeats[code])
    note = _note(sum(map(len, repeats.values())))
    return replace(corpus, readers=readers, notes=(*corpus.notes, note))


def texts_without_duplicates(texts: list[Text]) -> tuple[list[Text], str]:
    """Texts in one language count as one. Also gives a note."""
    seen_by_language: dict[str, set[bytes]] = {}
    kept = []
    dropped = 0
    for text in texts:
        seen = seen_by_language.setdefault(text.language.code, set())
        repeats = _repeats(text.units, seen)
        dropped += len(repeats)
        kept.append(replace(text, units=partial(_without, text.units, repeats, set())))
    return kept, _note(dropped)


def _repeats(units: Units, seen: set[bytes]) -> set[int]:
    """The positions of the units that came before. `seen` has their digests, and gains the others'."""
    positions = set()
    for position, unit in enumerate(units()):
        stripped = unit.strip()
        if not stripped:
            continue
        digest = hashlib.blake2b(stripped.encode(errors="replace"), digest_size=12).digest()
        if digest in seen:
            positions.add(position)
        seen.add(digest)
    return positions


def _without(units: Units, dropped: Set[int], emptied: Set[int]) -> Iterator[str]:
    for position, unit in enumerate(units()):
        if position in dropped:
            continue
        if position in emptied:
            yield ""
        else:
            yield unit


def _note(dropped: int) -> str:
    return f"Dropped {counted(dropped, 'duplicate line')}."
