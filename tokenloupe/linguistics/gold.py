"""Gold segmentations: words with the morpheme boundaries that a linguist gave them.

Gold comes from a typed list, a table, or the morpheme tiers of a fieldwork file. Every file is first turned into the
text that one would type, so that the page can show it for editing and one parser reads it all. An entry is scored
only if its parts spell its word. The others are kept as `Unusable`, each with its reason.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, islice, zip_longest
from pathlib import Path

from ..corpora.corpus import Units
from ..corpora.files import File, SegmentedWord, Source, is_legacy
from ..corpora.formats.recognition import format_of
from ..corpora.gathering import PathLike, gather_with_notes, locate
from ..corpora.loading import Inputs
from ..corpora.reading import Choices, Names, Naming, listed, parse_header, positions_named, source_namings
from ..errors import CorpusError, OptionError
from ..text.languages import fold_name
from .gold_lists import Entry, fold_spelling, read_list

WORD_LIST_COLUMNS = ("word", "cuts", "count", "tokenizer's cuts", "right")
_WORD, _CUTS, _, _GUESS, _RIGHT = WORD_LIST_COLUMNS
_NOT_TICKED = ("", "no", "false", "0")
_NUMBER_OR_DATE = re.compile(r"[\d\W]+(E\+\d+|(?<= )[AP]M)?")
_MARKS = "|+·•‧∙⋅"
_LEIPZIG_MARKS = "-‐=~<>"
_LEIPZIG_MARK = re.compile(f"[{re.escape(_LEIPZIG_MARKS)}]")
# Interlinear text marks affixes, clitics and reduplication with these. FLEx also puts `*` before a bound root.
_AFFIX_MARKS = "-‐=~"
_ZERO_MORPHEMES = ("Ø", "∅")
_ZERO_IN_TIERS = (*_ZERO_MORPHEMES, "0", "^0", "")
_QUOTED = re.compile(r'".+"')
_GLOSS_LABEL = re.compile(r"\d?[A-Z]{2,}(\.[A-Z0-9]+)*")
# A line that starts with this says what was left out of a file, and becomes one of the gold's notes.
_NOTE_START = "# Note: "
_LONGEST_WORD = 500
_LONGEST_SHOWN = 100
_ROWS_WITH_HEADINGS = 20
_MOST_SENTENCES = 5000


@dataclass(frozen=True)
class GoldWord:
    word: str
    cuts: frozenset[int]
    """The position of the character after each boundary: {4} for `kite|s`."""


@dataclass(frozen=True)
class Unusable:
    line: int
    text: str
    reason: str


@dataclass(frozen=True)
class Gold:
    words: tuple[GoldWord, ...]
    unusable: tuple[Unusable, ...] = ()
    model_labelled: bool = False
    notes: tuple[str, ...] = ()
    """What else was left out, besides the `unusable` entries."""
    sentences: tuple[str, ...] = field(default=(), repr=False, compare=False)
    """The first sentences that the words come from. They reveal a tokenizer that was trained on that text."""


def parse_gold(text: str, *, hyphen: bool = False) -> Gold:
    """Read a typed list. `-` and `=` are spelling, unless `hyphen` makes them boundaries, as in Leipzig glosses."""
    gold = parse_entries(text, hyphen)
    if not _has_boundaries(gold):
        raise _nothing_to_score(gold)
    return gold


def load_gold(
    *sources: PathLike,
    hyphen: bool = False,
    column: Names = None,
    encoding: str | None = None,
    header: int | str | None = None,
) -> Gold:
    """Read lists, tables, or fieldwork files with a tier of morphemes, by the options of `load_corpus`."""
    if not sources:
        raise OptionError("Give at least one file of gold.")
    choices = Choices(listed(column), encoding, header=parse_header(header))
    return read_gold(list(map(locate, sources)), hyphen=hyphen, choices=choices)


def read_gold(paths: Sequence[Path], *, hyphen: bool = False, choices: Choices | None = None) -> Gold:
    """The gold of several files, folders or archives, each in its own layout."""
    choices = choices or Choices()
    golds = []
    for path in paths:
        text, sentences = read_as_typed(path, None, choices)
        gold = replace(parse_entries(text, hyphen, finds_headings=choices.header is None), sentences=sentences)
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
    """The gold in the corpus's own morpheme tiers. None if it has none, or if they give no boundary to score."""
    gold = parse_entries(_tiers_as_text(inputs.gold_sources()), hyphen)
    if not _has_boundaries(gold):
        return None
    texts, _, _ = replace(inputs, test_files=(), with_translations=False).read_for_making()
    return replace(gold, sentences=_first_sentences([text.units for text in texts]))


def has_morpheme_tiers(inputs: Inputs) -> bool:
    return bool(inputs.gold_sources())


def gold_text(path: Path, max_mb: int | None = None) -> str:
    """What `parse_gold` takes, from a list, a table, or any corpus file that has morphemes."""
    text, _ = read_as_typed(path, max_mb, Choices())
    return text


def joined_gold(golds: Sequence[Gold]) -> Gold:
    """Join several sets of gold. A word that an earlier set has with the same cuts counts once."""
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


def is_inside(word: str, position: int) -> bool:
    """Whether a cut at `position` can be scored. Every tokenizer cuts at a space, so a cut there says nothing."""
    return 0 < position < len(word) and not word[position].isspace() and not word[position - 1].isspace()


def gold_word_of(entry: Entry, hyphen: bool) -> GoldWord | str:
    """The word with its cuts, or why it cannot be used."""
    return _gold_word(entry, _separator(hyphen), hyphen)


def _separator(hyphen: bool) -> re.Pattern[str]:
    marks = _MARKS + _LEIPZIG_MARKS if hyphen else _MARKS
    return re.compile(rf"\s*(?:@@|[{re.escape(marks)}])\s*")


def parse_entries(text: str, hyphen: bool, *, finds_headings: bool = True) -> Gold:
    """As `parse_gold`, but the list need have no boundary."""
    separator = _separator(hyphen)
    lines = text.splitlines()
    first_line = next(filter(has_entries, lines), "")
    if _GUESS in first_line.casefold().replace("’", "'") and (edited := from_word_list(lines, hyphen, "The word list")):
        return replace(edited, notes=("Of the word list, only the rows that are edited or ticked are gold.",))

    def is_usable(entry: Entry) -> bool:
        return isinstance(_gold_word(entry, separator, hyphen), GoldWord)

    gold_list = read_list(lines, separator, is_usable, finds_headings=finds_headings)
    words = []
    unusable = [Unusable(line, skipped[:_LONGEST_SHOWN], reason) for line, skipped, reason in gold_list.skipped]
    for line, entry in gold_list.entries:
        word_or_reason = _gold_word(entry, separator, hyphen)
        if isinstance(word_or_reason, GoldWord):
            words.append(word_or_reason)
        else:
            unusable.append(Unusable(line, str(entry)[:_LONGEST_SHOWN], word_or_reason))
    unusable.sort(key=lambda entry: entry.line)

    notes = [line.removeprefix(_NOTE_START) for line in lines if line.startswith(_NOTE_START)]
    if unused := gold_list.unused_cells:
        example = unused[0][:_LONGEST_SHOWN]
        notes.append(
            f"Cells that are neither a word nor its parts, such as “{example}”, are not scored: {len(unused):,}."
        )
    model_labelled = "model-labelled" in text.partition("\n")[0]
    return Gold(tuple(words), tuple(unusable), model_labelled, tuple(notes))


def _gold_word(entry: Entry, separator: re.Pattern[str], hyphen: bool) -> GoldWord | str:
    """The word with its cuts, or why it cannot be scored."""
    parts = [part for part in separator.split(entry.analysis) if part not in _ZERO_MORPHEMES]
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
    """Whether some parts are gloss labels, as in `walk|PST`. `DVD|s` has none, nor has a word all in capitals."""
    labels = [part for part in parts if _GLOSS_LABEL.fullmatch(part)]
    if any(label[0].isdigit() or "." in label for label in labels):
        return True
    is_abbreviation_with_ending = labels == parts[:1] and len("".join(parts[1:])) <= 2
    return bool(labels) and not "".join(parts).isupper() and not is_abbreviation_with_ending


def _cuts(word: str, parts: list[str]) -> frozenset[int] | None:
    """Where in `word` each part ends, or None if the parts do not spell it."""
    if not word or len(word) > _LONGEST_WORD or fold_spelling(word) != fold_spelling("".join(parts)):
        return None
    # Folding may turn one character into several, so folded lengths are mapped back: `éa` gives {0: 0, 2: 1, 3: 2}.
    folded_ends = accumulate((len(fold_spelling(character)) for character in word), initial=0)
    positions = {end: position for position, end in enumerate(folded_ends)}
    cuts = set()
    for end in accumulate(len(fold_spelling(part)) for part in parts):
        if end not in positions:  # The part ends inside one of the word's characters.
            return None
        if is_inside(word, positions[end]):
            cuts.add(positions[end])
    return frozenset(cuts)


def _has_boundaries(gold: Gold) -> bool:
    return any(word.cuts for word in gold.words)


def _nothing_to_score(gold: Gold, of_file: str = "") -> CorpusError:
    why = ""
    if gold.unusable:
        why = f" In line {gold.unusable[0].line}, {gold.unusable[0].reason}."
    why += "".join(f" {note}" for note in gold.notes)
    return CorpusError(
        f"No entry{of_file} has a boundary that can be scored.{why} Write one word a line, as in yewwi|-t|-id, "
        "or a word and its parts in two columns. If hyphens mark your boundaries, choose that option."
    )


def read_as_typed(path: Path, max_mb: int | None, choices: Choices) -> tuple[str, tuple[str, ...]]:
    """The gold of a file, folder or archive as it would be typed, and the first sentences that its tiers analyse."""
    analysed: list[Units] = []
    lines: list[str] = []
    tiers: list[Source] = []
    problems = []
    files, notes = gather_with_notes([path], max_mb)
    for given in files:
        file = replace(given, chosen_encoding=choices.encoding_for(""), chosen_header=choices.header)
        try:
            sources = sources_with_tiers(file)
            file_tiers = [source for source in sources if source.gold]
            if file_tiers:
                analysed.append(sources[0].units)
                chosen = _chosen_tiers(file, file_tiers, choices.columns)
                tiers += chosen
                notes += [
                    f"The analyses in {file.name} that nobody has approved are not gold. To score them too, choose "
                    f"“{tier.name}” beside the other morphemes, with --column or in the import step."
                    for tier in file_tiers
                    if tier.is_guess and tier not in chosen
                ]
            else:
                lines += _chosen_cells(file, choices)
                if not (format_of(file).is_binary or file.chosen_encoding) and is_legacy(file.encoding):
                    notes.append(f"{file.name} is not Unicode, so it was read as {file.encoding}. Check its letters.")
        except CorpusError as error:
            problems.append(error)
    if problems and not lines and not tiers:
        raise problems[0]
    if tiers and lines:
        problems.append(CorpusError(f"{path.name} has morpheme tiers, so its lists and plain texts were left out."))
    if tiers:
        lines = [_tiers_as_text(tiers)]
    lines += [f"{_NOTE_START}{note}" for note in (*problems, *notes)]
    return "\n".join(lines), _first_sentences(analysed)


def sources_with_tiers(file: File) -> Sequence[Source]:
    """The texts and tiers of a file, the analysed text first. A list or a table has none: it is read line by line."""
    file_format = format_of(file)
    if file_format.lines and not file_format.has_tiers:
        return []
    return file_format.read(file).sources


def _chosen_tiers(file: File, tiers: list[Source], columns: Sequence[str]) -> list[Source]:
    """The tiers that `columns` name. Without any, all tiers but those that hold a program's guesses."""
    chosen = [] if columns else [tier for tier in tiers if not tier.is_guess]
    for column in columns:
        positions = positions_named(column, tiers, source_namings(tiers, Naming(file.stem)))
        if not positions:
            names = ", ".join(tier.name or tier.kind for tier in tiers)
            raise CorpusError(f"{file.name} has no morphemes under “{column}”. It has them under: {names}.")
        chosen += [tiers[position] for position in positions]
    return chosen


def _chosen_cells(file: File, choices: Choices) -> list[str]:
    """The lines of a list or table under the chosen header, with only the chosen columns, if any are."""
    file_format = format_of(file)
    if not file_format.lines:
        raise CorpusError(f"{file.name} was read as {file_format.name}, and has no words divided into morphemes.")
    lines = list(file_format.lines(file))
    heading_rows = choices.header if isinstance(choices.header, int) else 0
    if choices.columns:
        rows = [line.rstrip("\n").split("\t") for line in lines]
        found = [_find_column(file, rows, column) for column in choices.columns]
        heading_rows = max(heading_rows, *(heading_row for _, heading_row in found))
        lines = ["\t".join(row[position] for position, _ in found if position < len(row)) for row in rows]
    return [""] * heading_rows + lines[heading_rows:]  # Empty lines keep the lines' numbers.


def _find_column(file: File, rows: list[list[str]], column: str) -> tuple[int, int]:
    """The column's index, and the number of the row that has its heading. That is 0 for a column given by number."""
    number = column.removeprefix("column ").strip()
    if not number.isdecimal():
        for row_number, row in enumerate(rows[:_ROWS_WITH_HEADINGS], 1):
            headings = [fold_name(cell) for cell in row]
            if fold_name(column) in headings:
                return headings.index(fold_name(column)), row_number
    elif 0 < int(number) <= max(map(len, rows), default=0):
        return int(number) - 1, 0
    raise CorpusError(f"{file.name} has no column “{column}”. Give a heading, or a column's number.")


def _tiers_as_text(tiers: Sequence[Source]) -> str:
    """A text repeats its common words, which would outweigh the rest, so each analysis is listed once."""
    entries = []
    for tier in tiers:
        for word in tier.gold() if tier.gold else ():
            cells = [word.word, "|".join(_as_spelt(word))]
            entries.append("\t".join(" ".join(cell.split()) for cell in cells))
    distinct = dict.fromkeys(entries)
    lines = ["word\tmorphemes", *distinct]
    if repeats := len(entries) - len(distinct):
        lines.append(f"{_NOTE_START}Repeats of a word with the same analysis are not scored: {repeats:,}.")
    return "\n".join(lines)


def _as_spelt(word: SegmentedWord) -> list[str]:
    """The parts, with only the hyphens that the word is written with: `dog -s` gives dog|s, but `gma -s` gma|-s."""
    marked = [part for part in word.parts if _bare(part) not in _ZERO_IN_TIERS]
    parts = [_bare(part) for part in marked]
    if not parts or not any(mark in word.word for mark in _AFFIX_MARKS):
        return parts
    pattern = f"([{_AFFIX_MARKS}]*)".join(["", *map(re.escape, map(fold_spelling, parts)), ""])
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


def _first_sentences(texts: Sequence[Units]) -> tuple[str, ...]:
    return tuple(islice((unit for units in texts for unit in units() if unit), _MOST_SENTENCES))


def from_word_list(lines: list[str], hyphen: bool, source: str) -> Gold | None:
    """None unless the first line has our own headings, which leave nothing to infer about the layout.

    Of a list that `segment` wrote, only the rows that someone has edited or ticked count. The others are guesses.
    """
    first = next((number for number, line in enumerate(lines) if has_entries(line)), None)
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
        if row.get(_GUESS) and "?" in row[_WORD]:  # `segment` lists no word that has one.
            raise CorpusError(
                f"{source} was saved in an encoding that lacks its letters: line {number} has “?” in their place. "
                "Save it as .xlsx, or as CSV in UTF-8."
            )
        if is_untouched or not has_entries(line) or not (row[_WORD] or row[_CUTS]):
            continue
        word_or_reason = _word_of_row(row[_WORD], row[_CUTS], hyphen)
        if row.get(_GUESS) and _NUMBER_OR_DATE.fullmatch(row[_WORD]):
            word_or_reason = "a spreadsheet has turned its word into a number or a date"
        if isinstance(word_or_reason, GoldWord):
            words.append(word_or_reason)
        else:
            unusable.append(Unusable(number, f"{row[_WORD]} → {row[_CUTS]}", word_or_reason))
    if _GUESS in headings and not words and not unusable:
        raise CorpusError(
            f"{source} has no correction yet. Change a word under “{_CUTS}”, or type x under “{_RIGHT}” beside one "
            "that is cut well."
        )
    notes = [line.removeprefix(_NOTE_START) for line in lines if line.startswith(_NOTE_START)]
    return Gold(tuple(words), tuple(unusable), notes=tuple(notes))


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


def has_entries(line: str) -> bool:
    return bool(line.strip()) and not line.startswith(("#", "sep="))
