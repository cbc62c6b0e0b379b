"""Pairs the units of separate files by their keys: an app's messages by their ids, and a Bible's verses by number.

Texts that share most of their keys become the columns of one table, with a gap where one lacks a key:

    en.json: open, save, quit        open   Open   Fungua
    sw.json: quit, open              save   Save
                                     quit   Quit   Ondoka
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from .corpus import Units
from .files import Source

# Two files of one app may share a few keys, such as `title`. With this many, they are two wordings of the same.
_FEWEST_KEYS_OF_A_VARIANT = 20


@dataclass
class _Table:
    sources: dict[int, Source] = field(default_factory=dict)
    languages: set[str] = field(default_factory=set)
    following: dict[Hashable, Hashable] = field(default_factory=lambda: {None: None})
    """The key after each, from None at the start to None at the end, so that one can be put between two others."""

    def share_of(self, language: str, keys: Sequence[Hashable]) -> float:
        """How many of the keys it has, as a share of the shorter of the two."""
        shared = sum(key in self.following for key in keys)
        if language in self.languages and shared < _FEWEST_KEYS_OF_A_VARIANT:
            return 0
        return shared / min(len(keys), len(self.following) - 1)

    def add(self, position: int, language: str, source: Source, keys: Sequence[Hashable]) -> None:
        self.sources[position] = source
        self.languages.add(language)
        previous: Hashable = None
        for key in keys:
            if key not in self.following:
                self.following[key] = self.following[previous]
                self.following[previous] = key
            previous = key

    def columns(self) -> dict[int, Units]:
        rows = []
        key = self.following[None]
        while key is not None:
            rows.append(key)
            key = self.following[key]
        return {position: partial(_in_rows, source, rows) for position, source in self.sources.items()}


def tables_by_key(texts: Sequence[tuple[str, Source]]) -> list[dict[int, Units]]:
    """From each text's language and source, the tables that two or more make: their new units, by their position."""
    if sum(source.keys is not None for _, source in texts) < 2:
        return []
    tables: list[_Table] = []
    for position, (language, source) in enumerate(texts):
        keys = list(source.keys()) if source.keys else []
        if not keys:
            continue
        shares = [table.share_of(language, keys) for table in tables]
        if max(shares, default=0) < 1 / 2:
            tables.append(_Table())
            shares.append(1)
        tables[shares.index(max(shares))].add(position, language, source, keys)
    return [table.columns() for table in tables if len(table.sources) > 1]


def _in_rows(source: Source, rows: Sequence[Hashable]) -> Iterator[str]:
    units = dict(zip(source.keys() if source.keys else (), source.units(), strict=True))
    return (units.get(key, "") for key in rows)
