"""Gold segmentations, as linguists write them: `yewwi|-t|-id`, two columns, or SIGMORPHON's format."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, pairwise, permutations
from pathlib import Path

from ..corpora.corpus import Units
from ..corpora.files import File, SegmentedWord, Source
from ..corpora.formats.recognition import format_of
from ..corpora.gathering import gather_with_notes
from ..corpora.loading import Inputs
from ..corpora.reading import Choices, Naming, positions_named, source_namings
from ..errors import CorpusError
from ..text.languages import fold_name

# MERGED The layout of a list of gold segmentations: a line's cells, and which columns hold the words and their
# MERGED parts.


_NUMBERING = re.compile(r"^\(?\d+[.)] ")
# A gloss in quotation marks or brackets ends its entry.
_GLOSS = re.compile(r"(?<![,;]) ['‘\"“«(].{0,200}?['’\"”»)] ?(?=[,;]|$)")
_HEADING = re.compile(r"(?i)(word|form|token|segment|morph|gold|analys|pars|gloss)\w*([ _]\w+)?")
_SAMPLE_ROWS = 500
_MOST_COLUMNS = 12


@dataclass(frozen=True)
class Entry:
    word: str | None
    """None where only the parts are given."""
    analysis: str
    """The parts, with the marks between them."""

    @property
    def shown(self) -> str:
        if self.word is None:
            return self.analysis
        return f"{self.word} → {self.analysis}"


@dataclass(frozen=True)
class Layout:
    word_column: int | None
    parts_column: int | None
    """None for a running list, in which every cell is an entry: `teach|er, dog, re|writ|ing`."""

    def entries(self, row: list[str]) -> list[Entry]:
        if self.parts_column is None:
            return [Entry(None, cell) for cell in row]
        if self.parts_column >= len(row):
            return []
        if self.word_column is None:
            return [Entry(None, row[self.parts_column])]
        if self.word_column >= len(row):
            return []
        return [Entry(row[self.word_column], row[self.parts_column])]

    def unused(self, row: list[str]) -> list[str]:
        if not self.entries(row) or self.parts_column is None:
            return []
        return [cell for column, cell in enumerate(row) if column not in (self.word_column, self.parts_column)]


def cells_of(line: str, separator: re.Pattern[str]) -> list[str]:
    """The filled cells of a line. A comment has none, nor has Markdown's fence or Excel's `sep=;`."""
    if line.lstrip().startswith(("#", "```", "sep=")):
        return []
    if "\t" in line:
        return _filled(line.split("\t"))
    line = _NUMBERING.sub("", " ".join(line.split()))
    line = _GLOSS.sub("", line)
    delimiter = ";" if ";" in line else ","
    (cells,) = csv.reader([line], delimiter=delimiter, skipinitialspace=True)
    # `Hunde Hund|e`: the word, then its parts.
    halves = line.split(maxsplit=1)
    if len(cells) == 1 and len(halves) == 2:
        word, analysis = halves
        if fold_spelling(word) == fold_spelling(separator.sub("", analysis)):
            return _filled(halves)
    return _filled(cells)


def with_bars_as_tabs(lines: list[str], separator: re.Pattern[str]) -> list[str]:
    """Where bars stand between columns, as in `cats|cat+s`, and another mark between morphemes."""
    marked = 0
    spelt = 0
    for line in lines[:_SAMPLE_ROWS]:
        cells = _filled(line.split("|"))
        if len(cells) > 1 and separator.search(cells[1]):
            marked += 1
            if _letters(cells[0]) == _letters(cells[1]):
                spelt += 1
    if spelt > marked / 2:
        return [line.replace("|", "\t") for line in lines]
    return lines


def find_layout(rows: list[list[str]], separator: re.Pattern[str], *, has_tabs: bool) -> Layout:
    """The parts are in the column that spells another; else in the first with as many marks as any."""
    with_marks = [row for row in rows if any(map(separator.search, row))]
    sample = (with_marks or rows)[:_SAMPLE_ROWS]
    width = max(map(len, sample), default=1)
    columns = range(min(width, _MOST_COLUMNS))
    marked = [_count_marked(sample, column, separator) for column in columns]

    # Of two columns with as many marks, the later has the parts: a word comes before them.
    pairs = [(word, parts) for word, parts in permutations(columns, 2) if (marked[word], word) < (marked[parts], parts)]
    spelt = {pair: _count_spelt_alike(sample, *pair) for pair in pairs}
    if any(spelt.values()):
        word_column, parts_column = max(pairs, key=lambda pair: (bool(spelt[pair]), marked[pair[1]], spelt[pair]))
        # In `walk|ed, walk|PST` and `dog, dog`, it is only the unmarked words that their glosses spell.
        if marked[parts_column] > marked[word_column] or spelt[word_column, parts_column] > len(sample) / 2:
            return Layout(word_column, parts_column)
    if not has_tabs and _is_running_list(rows, separator):
        return Layout(None, None)
    parts_column = marked.index(max(marked))
    if _words_come_before(sample, parts_column, separator):  # Though their parts never spell them.
        return Layout(parts_column - 1, parts_column)
    return Layout(None, parts_column)


def count_headings(row: list[str]) -> int:
    """How many different cells read as a column's heading."""
    headings = {cell for cell in row if _HEADING.fullmatch(cell)}
    return len(headings)


def fold_spelling(text: str) -> str:
    """A word and its parts may differ in case and in how their accents are encoded."""
    return unicodedata.normalize("NFD", text).casefold()


def _is_running_list(rows: Sequence[list[str]], separator: re.Pattern[str]) -> bool:
    """As against columns, of which just one has marks, or of which the second glosses the first part by part."""
    if not rows or count_headings(rows[0]) > 1:
        return False
    marked_columns: set[int] = set()
    is_glossed = len(rows) > 2
    for row in rows:
        part_counts = [len(separator.split(cell)) for cell in row]
        marked_columns.update(column for column, count in enumerate(part_counts) if count > 1)
        is_glossed = is_glossed and len(row) == 2 and part_counts[0] == part_counts[1]
    is_one_long_line = len(rows) == 1 and len(rows[0]) > 2
    return is_one_long_line or (len(marked_columns) > 1 and not is_glossed)


def _words_come_before(rows: list[list[str]], parts_column: int, separator: re.Pattern[str]) -> bool:
    """Whether the column before the parts has as many words as they make, and is no column of numbers or tags."""
    matching = 0
    for row in rows:
        if 0 < parts_column < len(row):
            cell = row[parts_column - 1]
            analyses = separator.sub("", row[parts_column]).split()
            is_label = cell.isupper() or any(map(str.isdigit, cell))
            if not is_label and len(cell.split()) == len(analyses):
                matching += 1
    return matching > len(rows) / 2


def _filled(cells: list[str]) -> list[str]:
    """With single spaces, since the patterns that read a cell are quadratic in a run of them."""
    tidied = [" ".join(cell.split()) for cell in cells]
    return [cell for cell in tidied if cell]


def _count_marked(rows: list[list[str]], column: int, separator: re.Pattern[str]) -> int:
    count = 0
    for row in rows:
        if column < len(row) and separator.search(row[column]):
            count += 1
    return count


def _count_spelt_alike(rows: list[list[str]], column: int, other_column: int) -> int:
    count = 0
    for row in rows:
        if max(column, other_column) < len(row) and _letters(row[column]) == _letters(row[other_column]):
            count += 1
    return count


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", fold_spelling(cell))


# MERGED From a user's files to gold as it is typed: an entry a line, with a tab between columns.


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


# MERGED Gold segmentations, as linguists write them: `yewwi|-t|-id`, two columns, or SIGMORPHON's format.


_MARKS = "|+·•‧∙⋅"
_LEIPZIG_MARKS = "-‐=~<>"
_LEIPZIG_MARK = re.compile(f"[{re.escape(_LEIPZIG_MARKS)}]")
_LONGEST_LINE = 100_000
_LONGEST_WORD = 500
_LONGEST_SHOWN = 100
_FEWEST_TO_JUDGE = 5
_QUOTED = re.compile(r'".+"')
_GLOSS_LABEL = re.compile(r"\d?[A-Z]{2,}(\.[A-Z0-9]+)*")


@dataclass(frozen=True)
class GoldWord:
    word: str
    cuts: frozenset[int]


@dataclass(frozen=True)
class Unusable:
    line: int
    text: str
    reason: str


@dataclass(frozen=True)
class Gold:
    words: tuple[GoldWord, ...]
    unusable: tuple[Unusable, ...]
    model_labelled: bool = False
    notes: tuple[str, ...] = ()
    """What else was left out, besides the `unusable` entries."""
    sentences: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """The first of the text that the words come from, by which a tokenizer that was trained on it is known."""


def parse_gold(text: str, *, hyphen: bool = False) -> Gold:
    """With `hyphen`, `-` and `=` mark boundaries, as in Leipzig glosses. Otherwise they are spelling."""
    gold = _parsed(text, hyphen)
    if not _has_boundaries(gold):
        raise _nothing_to_score(gold)
    return gold


def read_gold(paths: Sequence[Path], *, hyphen: bool = False, choices: Choices | None = None) -> Gold:
    """The gold of several files, folders or archives, each in its own layout."""
    choices = choices or Choices()
    golds = []
    for path in paths:
        text, sentences = read_gold_files(path, None, choices)
        gold = replace(_parsed(text, hyphen, finds_headings=choices.header is None), sentences=sentences)
        if not _has_boundaries(gold):
            raise _nothing_to_score(gold, f" of {path.name}")
        if len(paths) > 1:
            unusable = [replace(entry, reason=f"{entry.reason} ({path.name})") for entry in gold.unusable]
            gold = replace(gold, unusable=tuple(unusable))
        golds.append(gold)
    joined = joined_gold(golds)
    if choices.drop_duplicates:
        return replace(joined, words=tuple(dict.fromkeys(joined.words)))
    return joined


def gold_of_corpus(inputs: Inputs, *, hyphen: bool = False) -> Gold | None:
    """That of the corpus's own morpheme tiers. None if it has none, or if they give no boundary to score."""
    gold = _parsed(tiers_as_text(inputs.gold_sources()), hyphen)
    if not _has_boundaries(gold):
        return None
    texts, _, _ = replace(inputs, test_files=(), with_translations=False).read_for_making()
    return replace(gold, sentences=first_sentences([text.units for text in texts]))


def joined_gold(golds: Sequence[Gold]) -> Gold:
    """A word that an earlier one has with the same cuts counts once."""
    words: list[GoldWord] = []
    for gold in golds:
        earlier = set(words)
        words += [word for word in gold.words if word not in earlier]
    notes = list(dict.fromkeys(note for gold in golds for note in gold.notes))
    repeats = sum(len(gold.words) for gold in golds) - len(words)
    if repeats:
        notes.append(f"Words that several files cut alike are scored once: {repeats:,}.")
    unusable = tuple(entry for gold in golds for entry in gold.unusable)
    sentences = tuple(sentence for gold in golds for sentence in gold.sentences)
    return Gold(tuple(words), unusable, any(gold.model_labelled for gold in golds), tuple(notes), sentences)


def _has_boundaries(gold: Gold) -> bool:
    return any(word.cuts for word in gold.words)


def _parsed(text: str, hyphen: bool, *, finds_headings: bool = True) -> Gold:
    separator = _separator(hyphen)
    lines = with_bars_as_tabs(text.splitlines(), separator)
    rows, unusable = _rows_by_line(lines, separator)
    layout = find_layout(list(rows.values()), separator, has_tabs=any("\t" in line.strip() for line in lines))
    words: list[GoldWord] = []
    title_line = _title_line(rows, separator) if finds_headings else None
    for line, row in rows.items():
        if finds_headings and not words and count_headings(row) > 1:
            continue
        is_lone_heading = finds_headings and not words and len(row) == 1 and count_headings(row) == 1
        if line == title_line or is_lone_heading:
            unusable.append(Unusable(line, row[0], "it looks like a heading"))
            continue
        entries = layout.entries(row)
        if not entries:
            unusable.append(Unusable(line, " ".join(row)[:_LONGEST_SHOWN], "it has no segmentation"))
        for entry in _word_by_word(entries, separator):
            word_or_reason = _gold_word(entry, separator, hyphen)
            if isinstance(word_or_reason, GoldWord):
                words.append(word_or_reason)
            else:
                unusable.append(Unusable(line, entry.shown[:_LONGEST_SHOWN], word_or_reason))
    unusable.sort(key=lambda entry: entry.line)
    notes = [line.removeprefix(NOTE_START) for line in lines if line.startswith(NOTE_START)]
    notes += _unused_cells_note(layout, rows.values())
    return Gold(
        tuple(words), tuple(unusable), model_labelled="model-labelled" in text.partition("\n")[0], notes=tuple(notes)
    )


def gold_text(path: Path, max_mb: int | None = None) -> str:
    """What `parse_gold` takes, from a list, a table, or any corpus file that has morphemes."""
    text, _ = read_gold_files(path, max_mb, Choices())
    return text


def is_inside(word: str, at: int) -> bool:
    """Every tokenizer cuts at a space, so a cut there says nothing."""
    return 0 < at < len(word) and not word[at].isspace() and not word[at - 1].isspace()


def _separator(hyphen: bool) -> re.Pattern[str]:
    marks = _MARKS
    if hyphen:
        marks += _LEIPZIG_MARKS
    return re.compile(rf"\s*(?:@@|[{re.escape(marks)}])\s*")


def _rows_by_line(lines: list[str], separator: re.Pattern[str]) -> tuple[dict[int, list[str]], list[Unusable]]:
    """The cells of each line that has any, and the lines that are too long to read."""
    rows = {}
    too_long = []
    for number, line in enumerate(lines, 1):
        if len(line) > _LONGEST_LINE:
            too_long.append(Unusable(number, line[:_LONGEST_SHOWN], "it is too long"))
            continue
        cells = cells_of(line, separator)
        if cells:
            rows[number] = cells
    return rows, too_long


def _title_line(rows: dict[int, list[str]], separator: re.Pattern[str]) -> int | None:
    """The first line, if it is one uncut word and is unlike those beneath it. Else it is a word of one morpheme."""
    if len(rows) < 2:
        return None
    (line, (title, *more_cells)), *beneath = rows.items()
    if more_cells or separator.search(title) or " " in title:
        return None
    numbers = [number for number, _ in beneath]
    cells = [row[0] for _, row in beneath]
    stands_apart = numbers[0] > line + 1 and any(after == before + 1 for before, after in pairwise(numbers))
    alone_is_capitalised = title[0].isupper() and sum(cell[0].isupper() for cell in cells) <= len(cells) / 10
    alone_is_uncut = not title.islower() and len(cells) >= _FEWEST_TO_JUDGE and all(map(separator.search, cells))
    return line if stands_apart or alone_is_capitalised or alone_is_uncut or title.endswith(":") else None


def _word_by_word(entries: list[Entry], separator: re.Pattern[str]) -> list[Entry]:
    """`cats ran` with `cat @@s ran` is two entries, so that a word is what is counted."""
    divided: list[Entry] = []
    for entry in entries:
        words = (entry.word or "").split()
        analyses = separator.sub("|", entry.analysis).split()
        if len(words) > 1 and len(words) == len(analyses):
            divided += map(Entry, words, analyses)
        else:
            divided.append(entry)
    return divided


def _unused_cells_note(layout: Layout, rows: Iterable[list[str]]) -> list[str]:
    unused = []
    for row in rows:
        if count_headings(row) <= 1:
            unused += layout.unused(row)
    if not unused:
        return []
    example = unused[0][:_LONGEST_SHOWN]
    return [f"Cells that are neither a word nor its parts, such as “{example}”, are not scored: {len(unused):,}."]


def _gold_word(entry: Entry, separator: re.Pattern[str], hyphen: bool) -> GoldWord | str:
    """The word with its cuts, or why it cannot be scored."""
    parts = [part for part in separator.split(entry.analysis) if part not in ZERO_MORPHEMES]
    word = entry.word
    if word is None:
        word = "".join(parts)
        if " " in word:
            return "it has spaces: give a phrase and its parts in two columns"
        if any(map(_QUOTED.fullmatch, parts)):
            return "its parts are in quotation marks"
    elif " " not in word:  # Spaces in its analysis can then only be boundaries.
        parts = " ".join(parts).split()
    if (hyphen or entry.word is None) and _has_glosses(parts):
        return "it looks like glosses"
    if hyphen:
        word = _LEIPZIG_MARK.sub("", word)
    cuts = _cuts(word, parts)
    if cuts is not None:
        return GoldWord(word, cuts)
    if _cuts(word.replace("-", ""), parts) is not None:
        return "the parts leave out the word's hyphens: keep them, as in yewwi|-t|-id"
    return "the parts do not spell the word"


def _has_glosses(parts: list[str]) -> bool:
    """As `walk|PST` and `3SG|ERG` have. `DVD|s` has none, nor has a word written all in capitals."""
    labels = [part for part in parts if _GLOSS_LABEL.fullmatch(part)]
    if any(label[0].isdigit() or "." in label for label in labels):
        return True
    is_abbreviation_with_ending = labels == parts[:1] and len("".join(parts[1:])) <= 2
    return bool(labels) and not "".join(parts).isupper() and not is_abbreviation_with_ending


def _cuts(word: str, parts: list[str]) -> frozenset[int] | None:
    """Where in `word` each part ends, or None if the parts do not spell it."""
    if not word or len(word) > _LONGEST_WORD or fold_spelling(word) != fold_spelling("".join(parts)):
        return None
    offsets = _offsets_by_folded_length(word)
    cuts = set()
    folded_length = 0
    for part in parts:
        folded_length += len(fold_spelling(part))
        if folded_length not in offsets:  # The part ends inside one of the word's characters.
            return None
        if is_inside(word, offsets[folded_length]):
            cuts.add(offsets[folded_length])
    return frozenset(cuts)


def _offsets_by_folded_length(word: str) -> dict[int, int]:
    """Folding may turn one character into several: `éa` gives {0: 0, 2: 1, 3: 2}."""
    offsets = {0: 0}
    folded_length = 0
    for offset, character in enumerate(word, 1):
        folded_length += len(fold_spelling(character))
        offsets[folded_length] = offset
    return offsets


def _nothing_to_score(gold: Gold, of_file: str = "") -> CorpusError:
    why = ""
    if gold.unusable:
        why = f" In line {gold.unusable[0].line}, {gold.unusable[0].reason}."
    why += "".join(f" {note}" for note in gold.notes)
    return CorpusError(
        f"No entry{of_file} has a boundary that can be scored.{why} Write one word a line, as in yewwi|-t|-id, "
        "or a word and its parts in two columns. If hyphens mark your boundaries, choose that option."
    )
