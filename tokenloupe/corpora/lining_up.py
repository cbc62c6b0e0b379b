"""Line up several texts, so that unit n says the same in each. An empty line is spacing, or a missing translation."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from .corpus import Units
from .reader import Text

Lengths = NDArray[np.int64]


def unit_lengths(text: Text) -> Lengths:
    return np.fromiter(map(len, map(str.strip, text.units())), np.int64)


def line_up(texts: Sequence[Text], lengths: list[Lengths]) -> tuple[dict[str, Units], bool, list[str]]:
    """A reader for each language, whether they are aligned, and notes on that."""
    filled = [int(np.count_nonzero(each)) for each in lengths]
    if _empty_lines_are_gaps(texts, lengths):
        used = sorted({int(at) for each in lengths for at in np.flatnonzero(each)})
        return {text.language.code: partial(_in_place, text.units, used) for text in texts}, True, []
    readers: dict[str, Units] = {text.language.code: partial(_without_empty, text.units) for text in texts}
    if len(set(filled)) == 1:
        return readers, True, []
    short, long = texts[filled.index(min(filled))], texts[filled.index(max(filled))]
    why = (
        f"The texts are not aligned line by line: {long.language.code} has {max(filled):,} lines "
        f"and {short.language.code} has {min(filled):,}. A premium needs the same content in each language."
    )
    return readers, False, [why]


def _empty_lines_are_gaps(texts: Sequence[Text], lengths: list[Lengths]) -> bool:
    trimmed = [np.trim_zeros(each, "b") for each in lengths]
    is_level = len({each.size for each in lengths}) == 1 or len({each.size for each in trimmed}) == 1
    if not is_level or all(each.all() for each in lengths):
        return False
    if all(text.from_table for text in texts) or len({np.count_nonzero(each) for each in lengths}) > 1:
        return True
    # Both readings are level. In the right one, long lines face long lines.
    shortest = min(each.size for each in trimmed)
    return _mismatch([each[:shortest] for each in lengths]) < _mismatch([each[each > 0] for each in lengths])


def _mismatch(lengths: list[Lengths]) -> float:
    table = np.array(lengths)
    shared = table[:, (table > 0).all(axis=0)]
    return float(np.log(shared / shared[0]).var(axis=1).sum()) if shared.shape[1] > 4 else np.inf


def _without_empty(units: Units) -> Iterator[str]:
    return filter(str.strip, units())


def _in_place(units: Units, used: list[int]) -> list[str]:
    own = list(units())
    return [own[at] if at < len(own) and own[at].strip() else "" for at in used]
