"""Corrections: words that a linguist has cut, or marked as right, and that a tokenizer must cut exactly so.

They are a `Gold`, and are read as gold is, with three differences. None need have a cut, since a word without one is
to be one token. The last entry of a word wins. And of a word list that `segment` wrote, only the rows that someone has
edited or ticked are corrections: the others are a tokenizer's guesses.
"""

import csv
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from pathlib import Path

from ..corpora.reading import Choices
from ..errors import CorpusError
from ..output.blocks import Table, to_csv
from .gold import Gold, GoldWord, Unusable, gold_word_of, parse_entries, read_as_typed
from .gold_lists import Entry, fold_spelling, is_heading_line

WORD_LIST_COLUMNS = ("word", "cuts", "count", "tokenizer's cuts", "right")
_WORD, _CUTS, _, _GUESS, _RIGHT = WORD_LIST_COLUMNS
_NOT_TICKED = ("", "no", "false", "0")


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
    found = _from_word_list(lines, hyphen, source)
    if found is None:
        # A first word with a capital and no cut would pass for a title in gold. Here it is a name, marked right.
        has_headings = is_heading_line(next(filter(_has_entries, lines), ""))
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
    return to_csv(Table([_WORD, _CUTS], [[entry.word, "|".join(pieces_of(entry))] for entry in words]))


def pieces_of(entry: GoldWord) -> tuple[str, ...]:
    return tuple(entry.word[start:end] for start, end in pairwise([0, *sorted(entry.cuts), len(entry.word)]))


def without_corrected(words: Iterable[GoldWord], corrections: Gold | None) -> list[GoldWord]:
    """Those of `words` that no correction speaks of, in any case or encoding of accents."""
    corrected = {folded(entry.word) for entry in corrections.words} if corrections else set()
    return [entry for entry in words if folded(entry.word) not in corrected]


def folded(word: str) -> str:
    """What all the spellings that one correction covers have in common."""
    return fold_spelling(word).replace("’", "'").replace("i\N{COMBINING DOT ABOVE}", "i")


def _from_word_list(lines: list[str], hyphen: bool, source: str) -> Gold | None:
    """None unless the first line has our own headings, which leave nothing to infer about the layout."""
    first = next((number for number, line in enumerate(lines) if _has_entries(line)), None)
    if first is None:
        return None
    delimiter = max("\t,;", key=lines[first].count)
    headings = [cell.casefold().replace("’", "'") for cell in _cells(lines[first], delimiter)]
    if _WORD not in headings or _CUTS not in headings:
        return None

    words = []
    unusable = []
    for number, line in enumerate(lines[first + 1 :], first + 2):
        row = dict(zip_longest(headings, _cells(line, delimiter), fillvalue=""))
        is_untouched = row[_CUTS] == row.get(_GUESS) and row.get(_RIGHT, "").casefold() in _NOT_TICKED
        if is_untouched or not _has_entries(line) or not (row[_WORD] or row[_CUTS]):
            continue
        word_or_reason = _word_of_row(row[_WORD], row[_CUTS], hyphen)
        if isinstance(word_or_reason, GoldWord):
            words.append(word_or_reason)
        else:
            unusable.append(Unusable(number, f"{row[_WORD]} → {row[_CUTS]}", word_or_reason))
    if _GUESS in headings and not words and not unusable:
        raise CorpusError(
            f"{source} has no correction yet. Change a word under “{_CUTS}”, or type x under “{_RIGHT}” beside one "
            "that is cut well."
        )
    return Gold(tuple(words), tuple(unusable))


def _word_of_row(word: str, cuts: str, hyphen: bool) -> GoldWord | str:
    """Bars are tried alone first, since the word itself may hold another mark, as `col·lecció` does."""
    if not cuts:
        return "it has no segmentation"
    if word and cuts.replace("|", "") == word:
        positions = {len(cuts[:place].replace("|", "")) for place, mark in enumerate(cuts) if mark == "|"}
        return GoldWord(word, frozenset(positions - {0, len(word)}))
    return gold_word_of(Entry(word or None, cuts), hyphen)


def _cells(line: str, delimiter: str) -> list[str]:
    """An apostrophe before a sign is what kept a spreadsheet from running the cell as a formula."""
    cells = line.split("\t") if delimiter == "\t" else next(csv.reader([line], delimiter=delimiter), [])
    return [cell[1:].strip() if cell.startswith(("'=", "'+", "'-", "'@")) else cell.strip() for cell in cells]


def _has_entries(line: str) -> bool:
    return bool(line.strip()) and not line.startswith(("#", "sep="))
