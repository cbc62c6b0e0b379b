"""A corpus: one text for each language, in units (lines, rows or articles) that may be aligned."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

from .languages import Language

Units = Callable[[], Iterable[str]]


@dataclass(frozen=True)
class Corpus:
    name: str
    languages: tuple[Language, ...]
    readers: Mapping[str, Units] = field(repr=False)
    """By language code. In an aligned corpus, unit n says the same in each; a missing unit is empty."""
    aligned: bool = True
    notes: tuple[str, ...] = ()
    default_codes: tuple[str, ...] = ()
    """The languages to compare when none are named; if empty, all."""

    def units(self, code: str) -> list[str]:
        return list(self.readers[code]())
