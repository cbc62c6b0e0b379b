"""What every format's reader returns, so that nothing after it needs to know the format.

A reader is `read(file) -> Contents`. It lists every text in the file and marks those that should not count unasked.
It never chooses among them for the user: `reader.py` does that, once for all formats.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from .corpus import Units


class SegmentedWord(NamedTuple):
    """A word and its morphemes as the file has them. The parts need not spell the word: the scorer checks that."""

    word: str
    parts: tuple[str, ...]


SegmentedWords = Callable[[], Iterable[SegmentedWord]]


@dataclass(frozen=True)
class Source:
    """One text in a file: a column, a sheet, a tier, a marker, or the whole file."""

    name: str | None
    """What the user picks it by, with `--column` or a tick. None for the whole of a file that has only one text."""
    units: Units
    """With the empty ones. It is called many times and sent to workers: use a `partial`, not a closure."""
    language: str | None = None
    """A code or a name, where the file itself states the language. It is trusted, however rare the language."""
    kind: str = "column"
    """What messages call it: "column", "sheet", "tier", "marker"…"""
    name_may_say_language: bool = False
    """Whether to look for a language in `name`, as in the heading "French text". Not so for the marker `ps`.

    Where neither this nor `language` tells, the file's name does, for the first such text of the file.
    """
    left_out: str | None = None
    """None if it counts unasked. Else it is only offered, and this ends "Left out, as it holds …": "glosses"."""
    gold: SegmentedWords | None = None
    """Where it gives words' morphemes, whether it is left out or not. Picklable, as `units` is."""
    table: str = ""
    """Distinct for each table of a file that has several. Only the texts of one table are aligned by their rows."""
    is_translation: bool = False
    """Whether it only translates the language that the file documents. It is trained on only if chosen."""
    is_guess: bool = False
    """Whether a program proposed its `gold` and nobody approved it. It is gold only if chosen."""


@dataclass(frozen=True)
class Contents:
    sources: Sequence[Source]
    """The main text first. Empty ones may be listed: they are left out later."""
    encoding: str
    """As users are shown it: `file.encoding` if the text came through `File`, else a word such as "XML"."""
    aligned: bool = False
    """Whether the file is made of records, such as rows, so that an empty unit is a gap and never spacing."""
    notes: Sequence[str] = ()
    """Whatever was assumed or dropped, in whole sentences that name the file. Sources left out need no note."""
    header: int | Literal["none"] | None = None
    """The header row of the main table, as `File.chosen_header` gives it. None where there is no such choice."""
