"""Corrections: words that a linguist has cut, or marked as right, and that a tokenizer must cut exactly so.

They are a `Gold`, and are read as gold is, with two differences. None need have a cut, since a word without one is
to be one token. And the last entry of a word wins.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from ..corpora.reading import Choices
from ..errors import CorpusError
from ..output.blocks import Table, to_csv
from ..text.characters import cut_at
from .gold import WORD_LIST_COLUMNS, Gold, GoldWord, Unusable, from_word_list, has_entries, parse_entries, read_as_typed
from .gold_lists import fold_spelling, is_heading_line


def read_corrections(paths: Sequence[Path], *, hyphen: bool = False, choices: Choices | None = None) -> Gold:
    """The corrections of several files. Where two cut a word differently, the later wins."""
    words: list[GoldWord] = []
    unusable: list[Unusable] = []
    notes: list[str] = []
    for path in paths:
        text, _ = read_as_typed(path, None, choices or Choices())
        found = parse_corrections(text, hyphen=hyphen, source=path.name)
        words += found.words
        for entry in found.unusable:
            unusable.append(replace(entry, reason=f"{entry.reason} ({path.name})") if len(paths) > 1 else entry)
        notes += found.notes
    return replace(corrections_of(words), unusable=tuple(unusable), notes=tuple(dict.fromkeys(notes)))


def parse_corrections(text: str, *, hyphen: bool = False, source: str = "The list") -> Gold:
    lines = text.splitlines()
    found = from_word_list(lines, hyphen, source)
    if found is None:
        # A first word with a capital and no cut would pass for a title in gold. Here it is a name, marked right.
        has_headings = is_heading_line(next(filter(has_entries, lines), ""))
        found = parse_entries(text, hyphen, finds_headings=has_headings)
    if not found.words:
        why = f" In line {found.unusable[0].line}, {found.unusable[0].reason}." if found.unusable else ""
        raise CorpusError(
            f"{source} has no correction.{why} Write one word a line, as in yewwi|-t|-id, or a word and its parts in "
            "two columns."
        )
    return replace(found, words=corrections_of(found.words).words)


def corrections_of(words: Iterable[GoldWord]) -> Gold:
    """Each word once, as its last entry cuts it. A phrase counts as its words, since every tokenizer parts those."""
    latest: dict[str, GoldWord] = {}
    for entry in words:
        start = 0
        for word in entry.word.split():
            start = entry.word.index(word, start)
            cuts = frozenset(cut - start for cut in entry.cuts if start < cut < start + len(word))
            start += len(word)
            key = unicodedata.normalize("NFC", word)
            latest.pop(key, None)
            latest[key] = GoldWord(word, cuts)
    return Gold(tuple(latest.values()), ())


def corrections_csv(words: Iterable[GoldWord]) -> str:
    return to_csv(Table(list(WORD_LIST_COLUMNS[:2]), [[entry.word, "|".join(pieces_of(entry))] for entry in words]))


def pieces_of(entry: GoldWord) -> tuple[str, ...]:
    return tuple(cut_at(entry.word, entry.cuts))


def without_corrected(words: Iterable[GoldWord], corrections: Gold | None) -> list[GoldWord]:
    """Those of `words` that no correction speaks of, in any case or encoding of accents."""
    corrected = {folded(entry.word) for entry in corrections.words} if corrections else set()
    return [entry for entry in words if folded(entry.word) not in corrected]


def folded(word: str) -> str:
    """What all the spellings that one correction covers have in common."""
    return fold_spelling(word).replace("’", "'").replace("i\N{COMBINING DOT ABOVE}", "i")
