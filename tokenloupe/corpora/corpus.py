"""A corpus: one text for each language, in units (lines, rows or articles) that may be aligned."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Literal, NamedTuple

from ..text.languages import Language

Units = Callable[[], Iterable[str]]
Alignment = Literal["known", "assumed"]
"""Known from a table's rows, from line lengths or on the user's word; or assumed from equal line counts alone."""

_INDENTATION_WITHIN_UNITS = 1000


class Placement(NamedTuple):
    """Which other texts of its corpus a text translates, unit by unit."""

    group: int
    """Texts are aligned if they have the same one."""
    table: int
    """Texts are aligned by their rows if they have the same one."""
    assumed: bool
    """Whether only its line count puts it in the group."""
    language: Language
    """As it was before the texts of one language were told apart."""


@dataclass(frozen=True)
class Corpus:
    name: str
    languages: tuple[Language, ...]
    readers: Mapping[str, Units] = field(repr=False)
    """By language code. In an aligned corpus, unit n says the same in each; a missing unit is empty."""
    aligned: bool = True
    """Whether all of the texts are. `alignment` tells of some of them."""
    notes: tuple[str, ...] = ()
    default_codes: tuple[str, ...] = ()
    """The languages to compare when none are named; if empty, all."""
    rough_characters: int = field(default=0, repr=False, compare=False)
    """Of all languages together, where the reading has shown it."""
    placements: Mapping[str, Placement] = field(default_factory=dict, repr=False)
    """By language code. If empty, `aligned` holds for any two texts."""
    alignment_notes: tuple[str, ...] = field(default=(), repr=False)
    """Those of the notes that say why texts are not aligned, or are only assumed to be."""
    translations: tuple[str, ...] = field(default=(), repr=False)
    """The codes of the texts that only translate a fieldwork file's language, and that the user did not pick."""

    def alignment(self, codes: Iterable[str]) -> Alignment | None:
        """On what grounds unit n says the same in each of these languages. None if it does not."""
        if not self.placements:
            return "known" if self.aligned else None
        placements = [self.placements[code] for code in codes]
        if len({placement.group for placement in placements}) > 1:
            return None
        spans_tables = len({placement.table for placement in placements}) > 1
        return "assumed" if spans_tables and any(placement.assumed for placement in placements) else "known"

    def units(self, code: str) -> list[str]:
        return list(self.readers[code]())


def trimmed(units: Iterable[str]) -> Iterator[str]:
    """Lines or cells without their outer spaces. Indentation that gives a text its structure, as in code, stays."""
    rest = iter(units)
    head = []
    indents = []
    for unit in rest:
        head.append(unit)
        if unit.strip():
            indents.append(unit[: len(unit) - len(unit.lstrip(" \t"))])
            if len(indents) == _INDENTATION_WITHIN_UNITS:
                break
    return map(str.rstrip if _show_structure(indents) else str.strip, chain(head, rest))


def _show_structure(indents: list[str]) -> bool:
    """Code is indented in regular steps, and padding is a stray space or two, or the same on every line."""
    regular = [indent for indent in indents if indent and ("\t" in indent or len(indent) % 2 == 0)]
    irregular = sum(map(bool, indents)) - len(regular)
    is_common = len(regular) >= len(indents) / 10 and len(regular) > 2 * irregular
    return is_common and len(set(indents)) > 1 and set(regular) != {"  "}


def batches(units: Iterable[str], characters: int = 200_000) -> Iterator[list[str]]:
    """Runs of whole units of about that size, so that memory does not grow with the corpus."""
    batch: list[str] = []
    size = 0
    for unit in units:
        batch.append(unit)
        size += len(unit) + 1
        if size >= characters:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch
