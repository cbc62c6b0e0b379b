"""From a user's files to gold as it is typed: an entry a line, with a tab between columns."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from ..corpora.choices import Choices
from ..corpora.contents import SegmentedWord, Source
from ..corpora.corpus import Units
from ..corpora.files import File
from ..corpora.formats.corpus_formats import format_of
from ..corpora.gathering import gather_with_notes
from ..corpora.picking import positions_named
from ..corpora.text_naming import Naming, source_namings
from ..errors import CorpusError
from ..text.language_labels import fold_name
from .gold_layout import fold_spelling

NOTE_START = "# Note: "
"""Starts a line that says what was left out of a file."""
ZERO_MORPHEMES = ("Ø", "∅")
# Interlinear text marks affixes, clitics and reduplication with these. FLEx also puts `*` before a bound root.
_AFFIX_MARKS = "-‐=~"
_MARKS_IN_WORD = f"([{_AFFIX_MARKS}]*)"
_ZERO_IN_TIERS = (*ZERO_MORPHEMES, "0", "^0", "")
_ROWS_WITH_HEADINGS = 20
_MOST_SENTENCES = 5000


def read_gold_files(path: Path, max_mb: int | None, choices: Choices) -> tuple[str, tuple[str, ...]]:
    """The gold of a file, folder or archive as it would be typed, and the first sentences that its tiers analyse."""
    analysed: list[Units] = []
    lines: list[str] = []
    tiers: list[Source] = []
    problems = []
    files, notes = gather_with_notes([path], max_mb)
    for given in files:
        file = replace(given, chosen_encoding=choices.encoding_for(""), chosen_header=choices.header)
        try:
            sources = _sources(file)
            file_tiers = [source for source in sources if source.gold]
            if file_tiers:
                analysed.append(sources[0].units)
                chosen = _chosen_tiers(file, file_tiers, choices.columns)
                tiers += chosen
                notes += _guesses_note(file, [tier for tier in file_tiers if tier not in chosen])
            else:
                lines += _chosen_cells(file, _lines(file), choices)
        except CorpusError as error:
            problems.append(error)
    if problems and not lines and not tiers:
        raise problems[0]
    if tiers and lines:
        problems.append(CorpusError(f"{path.name} has morpheme tiers, so its lists and plain texts were left out."))
    if tiers:
        lines = [tiers_as_text(tiers)]
    lines += [f"{NOTE_START}{note}" for note in (*problems, *notes)]
    return "\n".join(lines), first_sentences(analysed)


def first_sentences(texts: Sequence[Units]) -> tuple[str, ...]:
    return tuple(islice((unit for units in texts for unit in units() if unit), _MOST_SENTENCES))


def tiers_as_text(tiers: Sequence[Source]) -> str:
    """A text repeats its common words, which would outweigh the rest, so each analysis is listed once."""
    entries: list[str] = []
    for tier in tiers:
        if tier.gold:
            entries += map(_entry, tier.gold())
    distinct = dict.fromkeys(entries)
    lines = ["word\tmorphemes", *distinct]
    if len(distinct) < len(entries):
        lines.append(
            f"{NOTE_START}Repeats of a word with the same analysis are not scored: {len(entries) - len(distinct):,}."
        )
    return "\n".join(lines)


def _sources(file: File) -> Sequence[Source]:
    file_format = format_of(file)
    # Lists and tables are read as lines, since what passes for text there is chosen by other rules.
    if file_format.lines and not file_format.has_tiers:
        return []
    return file_format.read(file).sources


def _chosen_tiers(file: File, tiers: list[Source], columns: Sequence[str]) -> list[Source]:
    """Unasked, all but a program's guesses."""
    chosen = [] if columns else [tier for tier in tiers if not tier.is_guess]
    for column in columns:
        positions = positions_named(column, tiers, source_namings(tiers, Naming(file.stem)))
        if not positions:
            names = ", ".join(tier.name or tier.kind for tier in tiers)
            raise CorpusError(f"{file.name} has no morphemes under “{column}”. It has them under: {names}.")
        chosen += [tiers[position] for position in positions]
    return chosen


def _guesses_note(file: File, left_out: Sequence[Source]) -> list[str]:
    return [
        f"The analyses in {file.name} that nobody has approved are not gold. To score them too, choose "
        f"“{tier.name}” beside the other morphemes, with --column or in the import step."
        for tier in left_out
        if tier.is_guess
    ]


def _chosen_cells(file: File, lines: list[str], choices: Choices) -> list[str]:
    """The rows under a chosen header, with the columns that are asked for, by heading or by number."""
    below_headings = choices.header if isinstance(choices.header, int) else 0
    if not choices.columns:
        return [""] * below_headings + lines[below_headings:]
    rows = [line.rstrip("\n").split("\t") for line in lines]
    positions = []
    for column in choices.columns:
        number = column.removeprefix("column ").strip()
        for row_number, row in enumerate(rows[:_ROWS_WITH_HEADINGS], 1):
            headings = [fold_name(cell) for cell in row]
            if fold_name(column) in headings and not number.isdecimal():
                positions.append(headings.index(fold_name(column)))
                below_headings = max(below_headings, row_number)
                break
        else:
            if not number.isdecimal() or not 0 < int(number) <= max(map(len, rows), default=0):
                raise CorpusError(f"{file.name} has no column “{column}”. Give a heading, or a column's number.")
            positions.append(int(number) - 1)
    cells = ["\t".join(row[position] for position in positions if position < len(row)) for row in rows]
    return [""] * below_headings + cells[below_headings:]  # Empty lines keep the lines' numbers.


def _lines(file: File) -> list[str]:
    file_format = format_of(file)
    if not file_format.lines:
        raise CorpusError(f"{file.name} was read as {file_format.name}, and has no words divided into morphemes.")
    return list(file_format.lines(file))


def _entry(word: SegmentedWord) -> str:
    cells = [word.word, "|".join(_as_spelt(word))]
    return "\t".join(" ".join(cell.split()) for cell in cells)


def _as_spelt(word: SegmentedWord) -> list[str]:
    """The parts, with only the hyphens that the word is written with: `dog -s` gives dog|s, but `gma -s` gma|-s."""
    marked = [part for part in word.parts if _bare(part) not in _ZERO_IN_TIERS]
    parts = [_bare(part) for part in marked]
    if not parts or not any(mark in word.word for mark in _AFFIX_MARKS):
        return parts
    pattern = _MARKS_IN_WORD.join(["", *map(re.escape, map(fold_spelling, parts)), ""])
    match = re.fullmatch(pattern, fold_spelling(word.word))
    if not match:
        return parts
    *marks_before, marks_at_end = match.groups()
    for position, marks in enumerate(marks_before):
        follows_prefix = position > 0 and marked[position - 1][-1] in _AFFIX_MARKS
        if follows_prefix:
            parts[position - 1] += marks
        else:
            parts[position] = marks + parts[position]
    parts[-1] += marks_at_end
    return parts


def _bare(morpheme: str) -> str:
    return morpheme.strip(f"{_AFFIX_MARKS}* ")
