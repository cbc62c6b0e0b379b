"""Gold segmentations, as linguists write them: `yewwi|-t|-id`, two columns, or SIGMORPHON's format."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from ..corpora.choices import Choices
from ..corpora.inputs import Inputs
from ..errors import CorpusError
from .gold_files import NOTE_START, ZERO_MORPHEMES, first_sentences, read_gold_files, tiers_as_text
from .gold_layout import Entry, Layout, cells_of, count_headings, find_layout, fold_spelling, with_bars_as_tabs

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
