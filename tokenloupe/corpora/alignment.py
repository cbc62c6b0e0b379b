"""Line up several texts, so that unit n says the same in each, or say why it does not.

The columns of a table are aligned by its rows. Files and sheets need as many lines, with lengths that agree.
An empty line is spacing, or a missing translation.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..bootstrap import Floats
from ..output.blocks import counted
from ..text.languages import find_language
from .corpus import Corpus, Placement, Units, trimmed
from .reading import Text

# MERGED Whether two texts translate each other line by line, judged by the lengths of their lines.  Long sentences
# MERGED have long translations (Gale and Church, 1993). So the lengths of aligned lines correlate, those of
# MERGED unrelated lines do not, and after a slip a line's length matches that of its partner's neighbour.


Lengths = NDArray[np.int64]
"""The characters in each unit of one text, and 0 for an empty unit."""

FEWEST_LINES = 25
_LEAST_DISPERSION = 2.5  # Sentences have 5 to 30, and the words of a list about 1.
_UNRELATED_CORRELATION = 0.3
_CONFIRMING_CORRELATION = 0.6
_LOOSE_CORRELATION = 0.7
_OFFSETS = (1, -1, 2, -2, 3, -3)  # A slip by more lines shows as a stretch that matches nothing.
# Natural logs of likelihood ratios. A stretch that may lie anywhere also needs the log of the number of lines.
_STRETCH_EVIDENCE = 7.0
_LASTING_SLIP_EVIDENCE = 8.0
_DEGREES_OF_FREEDOM = 4  # Heavy tails, so that a few free translations prove nothing.


@dataclass(frozen=True)
class Judgement:
    verdict: Literal["aligned", "too short", "no evidence", "unrelated", "slips", "diverges"]
    position: int = 0
    """The unit, from 0, near which the texts slip or diverge."""

    @property
    def refutes(self) -> bool:
        return self.verdict in ("unrelated", "slips", "diverges")


def judge(first: Lengths, second: Lengths) -> Judgement:
    """Units that either text lacks are left out. The cost is linear in the number of units."""
    size = min(first.size, second.size)
    positions = np.flatnonzero((first[:size] > 0) & (second[:size] > 0))
    lines = positions.size
    if lines < FEWEST_LINES:
        return Judgement("too short")
    first, second = first[positions], second[positions]
    if _dispersion(first) * _dispersion(second) < _LEAST_DISPERSION**2:
        return Judgement("no evidence")

    x, y = _standardised(first), _standardised(second)
    correlation = float(x @ y) / lines
    # A slip lowers the correlation, so the model of a translation must not follow it down.
    expected = min(max(correlation, 0.8), 0.95)
    in_step = _log_likelihood(x, y, expected)
    unrelated = _log_likelihood(x, y, 0)

    slips = [_slip(_log_likelihood(np.roll(x, offset), y, expected), in_step, unrelated) for offset in _OFFSETS]
    needed = _STRETCH_EVIDENCE + np.log(lines)
    has_matching_part = _best_stretch(in_step - unrelated)[0] > needed
    if any(slips):
        evidence, start = max(filter(None, slips))
        # One slip is the cause only if it explains the mismatch better than having no relation at all does.
        mismatch, stretch = _best_stretch(unrelated - in_step)
        if evidence > mismatch:
            return Judgement("slips", int(positions[start]))
        return Judgement("diverges", int(positions[stretch.start])) if has_matching_part else Judgement("unrelated")
    if has_matching_part:
        # Only a stretch that even a loose translation would not give, and that has no correlation of its own.
        evidence, stretch = _best_stretch(unrelated - _log_likelihood(x, y, _LOOSE_CORRELATION))
        if evidence > needed and _correlation(x[stretch], y[stretch]) < _UNRELATED_CORRELATION:
            return Judgement("diverges", int(positions[stretch.start]))
    # Chance gives unrelated texts a correlation of up to about 3.5 / sqrt(lines).
    by_chance = min(max(3.5 / lines**0.5, _UNRELATED_CORRELATION), 0.5)
    if correlation < by_chance and unrelated.sum() > in_step.sum():
        return Judgement("unrelated")
    return Judgement("aligned" if correlation >= _CONFIRMING_CORRELATION else "no evidence")


def _slip(shifted: Floats, in_step: Floats, unrelated: Floats) -> tuple[float, int] | None:
    """The evidence for a stretch that fits better when shifted, and its start. Arguments are log likelihoods."""
    gains = shifted - in_step
    lines = gains.size
    to_the_end = slice(lines - 1 - int(np.cumsum(gains[::-1]).argmax()), lines)
    _, anywhere = _best_stretch(gains)
    # Most slips last to the end. Such a stretch has fewer places in which to arise by chance, so it needs less.
    for stretch, needed in ((to_the_end, _LASTING_SLIP_EVIDENCE), (anywhere, _STRETCH_EVIDENCE + np.log(lines))):
        evidence = float(gains[stretch].sum())
        # Among unrelated lines some stretch always fits another offset better, so it must also fit well.
        if evidence > needed and (shifted - unrelated)[stretch].sum() > needed / 2:
            return evidence, stretch.start
    return None


def _correlation(x: Floats, y: Floats) -> float:
    """Pearson's r, and 0 where either side is constant."""
    spread = float(x.std() * y.std())
    return float(((x - x.mean()) * (y - y.mean())).mean()) / spread if spread else 0.0


def _dispersion(lengths: Lengths) -> float:
    """Variance ÷ mean. A translation adds noise of about 1 to 2 by this measure, so less than that tells nothing.

    The variance is taken from the steps between neighbours, so that a list sorted by length has none. The largest
    tenth of the steps is capped, so that one long title does not speak for a whole word list.
    """
    steps = np.sort(np.abs(np.diff(lengths)))
    capped = np.minimum(steps, steps[steps.size * 9 // 10])
    return float((capped @ capped) / capped.size / 2 / lengths.mean())


def _standardised(lengths: Lengths) -> Floats:
    """A translation's length varies more for a long line than for a short one. The square root evens that out."""
    roots = np.sqrt(lengths)
    scores: Floats = (roots - roots.mean()) / roots.std()
    return scores


def _log_likelihood(x: Floats, y: Floats, correlation: float) -> Floats:
    """Of each pair of lengths, up to a constant, under a bivariate Student's t distribution."""
    unexplained = 1 - correlation**2
    distances = (x * x - 2 * correlation * x * y + y * y) / unexplained
    tail = (_DEGREES_OF_FREEDOM + 2) / 2 * np.log1p(distances / (_DEGREES_OF_FREEDOM - 1))
    likelihood: Floats = -np.log(unexplained) / 2 - tail
    return likelihood


def _best_stretch(gains: Floats) -> tuple[float, slice]:
    """The run of lines with the largest sum, and that sum."""
    sums = np.concatenate(([0.0], np.cumsum(gains)))
    rises = sums - np.minimum.accumulate(sums)
    end = int(rises.argmax())
    return float(rises[end]), slice(int(sums[: end + 1].argmin()), end)


# MERGED Several texts in one language are either parts, which are joined, or variants, which are told apart.


_Columns = dict[tuple[str, int], Text]
"""A table's texts by language code, and by how many before it have that code."""


def with_parts_joined(texts: list[Text]) -> tuple[list[Text], list[str]]:
    """A column is only ever joined with the rest of its table, so that it still faces its translations."""
    tables: dict[str | int, _Columns] = {}
    for number, text in enumerate(texts):
        columns = tables.setdefault(text.table or number, {})
        columns[text.language.code, sum(code == text.language.code for code, _ in columns)] = text

    # A table continues one that has all of its languages. Tables with other languages stay apart.
    stacks: dict[frozenset[tuple[str, int]], list[_Columns]] = {}
    for columns in sorted(tables.values(), key=len, reverse=True):
        if len(columns) > 1 and not any(columns.keys() <= languages for languages in stacks):
            stacks[frozenset(columns)] = []
    lone_texts: list[Text] = []
    for columns in tables.values():
        stack = next((stack for languages, stack in stacks.items() if columns.keys() <= languages), None)
        if stack is not None and (len(columns) > 1 or _continues_a_column(columns, tables.values())):
            stack.append(columns)
        else:
            lone_texts += columns.values()

    kept, notes = _with_lone_parts_joined(lone_texts)
    for stack in stacks.values():
        kept += _stacked(stack)
        if len(stack) > 1:
            names = ", ".join(dict.fromkeys(text.language.name for text in max(stack, key=len).values()))
            notes.append(f"The {len(stack):,} tables of {names} were joined in the order given.")
    positions = {id(text): position for position, text in enumerate(texts)}
    kept.sort(key=lambda text: min(positions.get(id(part), len(texts)) for part in text.parts or [text]))
    return kept, notes


def _continues_a_column(lone: _Columns, tables: Iterable[_Columns]) -> bool:
    [(key, text)] = lone.items()
    column = next(columns[key] for columns in tables if len(columns) > 1 and key in columns)
    return _are_parts([column, text], is_only_language=False)


def _stacked(tables: list[_Columns]) -> list[Text]:
    """The rows of each table in turn. Where a table lacks a language, that column has gaps."""
    if len(tables) == 1:
        return list(tables[0].values())
    widest = max(tables, key=len)
    table = next(iter(widest.values())).table
    stacked = []
    for key, column in widest.items():
        parts = []
        for columns in tables:
            any_column = next(iter(columns.values()))
            parts.append(columns.get(key) or replace(column, units=partial(_gaps_beside, any_column.units)))
        stacked.append(replace(joined(parts), table=table, from_table=True))
    return stacked


def _gaps_beside(units: Units) -> Iterator[str]:
    return ("" for _ in units())


def _with_lone_parts_joined(texts: list[Text]) -> tuple[list[Text], list[str]]:
    by_language: dict[str, list[Text]] = {}
    for text in texts:
        by_language.setdefault(text.language.code, []).append(text)
    part_counts = {len(parts) for parts in by_language.values()}
    if part_counts <= {1}:
        return texts, []
    if len(by_language) > 1 and len(part_counts) == 1:  # As in FLORES's dev and devtest.
        wholes = [joined(parts) for parts in by_language.values()]
        return wholes, [f"Each language has {min(part_counts)} texts, which were joined in the order given."]

    joined_by_code = {}
    notes = []
    for code, group in by_language.items():
        if len(group) > 1 and _are_parts(group, is_only_language=len(by_language) == 1):
            joined_by_code[code] = joined(group)
            notes.append(f"The {len(group):,} texts in {group[0].language.name} were joined as one.")
    kept = []
    for text in texts:
        code = text.language.code
        if code not in joined_by_code:
            kept.append(text)
        elif text is by_language[code][0]:
            kept.append(joined_by_code[code])
    return kept, notes


def _are_parts(texts: list[Text], *, is_only_language: bool) -> bool:
    """Stories are parts. Two spellings or translations of one text are variants, and have as many lines."""
    if all(text.origin == texts[0].origin for text in texts):
        return False  # Columns or tiers, side by side.
    if any(text.evidence in ("folder name", "choice") for text in texts):
        return True
    if len(texts) > 2 and is_only_language:
        return True
    were_given_singly = not any(text.origin and text.origin.folders for text in texts)
    if len(texts) == 2 and were_given_singly:
        return False
    return len(set(map(_filled_units, texts))) > 1


def _filled_units(text: Text) -> int:
    return sum(1 for unit in text.units() if unit.strip())


def joined(parts: Sequence[Text]) -> Text:
    """Texts that are joined from the same tables, in the same order, are still paired by their rows."""
    if len(parts) == 1:
        return parts[0]
    tables = [part.table for part in parts]
    units = partial(_chained, [part.units for part in parts])
    return replace(parts[0], units=units, table="+".join(tables) if all(tables) else "", parts=tuple(parts))


def _chained(readers: list[Units]) -> Iterator[str]:
    for units in readers:
        yield from units()


def with_distinct_codes(texts: Sequence[Text]) -> list[Text]:
    """Two texts in one language, such as two spellings, are both kept and numbered."""
    code_counts = Counter(text.language.code for text in texts)
    name_counts = Counter(text.language.name for text in texts)
    in_one_file = Counter((text.language.code, text.file) for text in texts)
    in_one_table = Counter((text.language.code, text.table) for text in texts)
    seen: Counter[str] = Counter()
    distinct = []
    for text in texts:
        code = text.language.code
        name = text.language.name
        if name_counts[name] > 1:
            detail = text.file if code_counts[code] > 1 else code
            if in_one_file[code, text.file] > 1 and text.source:
                table = text.source.table if in_one_table[code, text.table] == 1 else None
                detail = table or text.source.name or (text.origin.place if text.origin else detail)
            name = f"{name} ({detail})"
        seen[code] += 1
        if seen[code] > 1:
            code = f"{code}_{seen[code]}"
        language = replace(text.language, code=code, name=name)
        distinct.append(replace(text, language=language))
    return distinct


# MERGED Line up several texts, so that unit n says the same in each, or say why it does not.  The columns of a table
# MERGED are aligned by its rows. Files and sheets need as many lines, with lengths that agree. An empty line is
# MERGED spacing, or a missing translation.


_FEWEST_UNITS_TO_COMPARE = 5
_MOST_ANCHORS = 8  # Trying every text against every other would be quadratic.
_MOST_NAMED = 4


@dataclass(eq=False)
class _Table:
    """The columns of one table, or one text by itself."""

    texts: list[Text] = field(default_factory=list)
    all_lengths: list[Lengths] = field(default_factory=list)

    @cached_property
    def rows(self) -> Lengths:
        """The positions of those that hold anything."""
        return np.flatnonzero(np.any(self.all_lengths, axis=0))

    @cached_property
    def _fullest(self) -> int:
        return int(np.count_nonzero(self.all_lengths, axis=1).argmax())

    @property
    def text(self) -> Text:
        """The one that stands for the table."""
        return self.texts[self._fullest]

    def lengths(self, keeps_gaps: bool) -> Lengths:
        lengths = self.all_lengths[self._fullest]
        return lengths if keeps_gaps else lengths[self.rows]

    def is_level_with(self, other: "_Table", keeps_gaps: bool) -> bool:
        if not keeps_gaps:
            return self.rows.size == other.rows.size
        return self.lengths(True).size == other.lengths(True).size or np.array_equal(self.rows[-1:], other.rows[-1:])

    def stands_beside(self, other: "_Table") -> bool:
        """Whether both are whole tables with a language in common, so that neither needs the other for a premium."""
        codes = {text.language.code for text in self.texts}
        is_shared = any(text.language.code in codes for text in other.texts)
        return is_shared and len(self.texts) > 1 and len(other.texts) > 1


@dataclass
class _Group:
    """Tables that are aligned with each other."""

    members: dict[_Table, Judgement]
    """The first is the anchor, which the others were judged against."""
    keeps_gaps: bool = False
    """Whether an empty line is a missing translation, and not spacing."""

    @property
    def anchor(self) -> _Table:
        return next(iter(self.members))

    @property
    def texts(self) -> list[Text]:
        return [text for table in self.members for text in table.texts]


def lined_up(name: str, texts: Sequence[Text], notes: Sequence[str] = (), *, insists: bool = False) -> Corpus:
    """Each text is one language of the corpus. If the user `insists`, equal line counts are enough."""
    tables = _tables_of(texts)
    groups = _groups_of(tables, insists)
    distinct = dict(zip(map(id, texts), with_distinct_codes(texts), strict=True))
    table_numbers = {table: number for number, table in enumerate(tables)}

    readers: dict[str, Units] = {}
    placements = {}
    for number, group in enumerate(groups):
        shared_rows = np.unique(np.concatenate([table.rows for table in group.members])) if group.keeps_gaps else None
        for table, judgement in group.members.items():
            rows = table.rows if shared_rows is None else shared_rows
            is_assumed = judgement.verdict != "aligned" and not insists
            for text, lengths in zip(table.texts, table.all_lengths, strict=True):
                code = distinct[id(text)].language.code
                has_gaps = np.count_nonzero(lengths) < rows.size
                readers[code] = (
                    partial(_with_gaps, text.units, rows) if has_gaps else partial(without_empty, text.units)
                )
                placements[code] = Placement(number, table_numbers[table], is_assumed, text.language)

    names = {key: text.language.name for key, text in distinct.items()}
    alignment_notes = _Notes(names, insists).on(groups)
    languages = tuple(text.language for text in distinct.values())
    return Corpus(
        name=name,
        languages=languages,
        readers={language.code: readers[language.code] for language in languages},
        aligned=len(groups) == 1,
        notes=(*notes, *alignment_notes),
        rough_characters=sum(int(lengths.sum()) for table in tables for lengths in table.all_lengths),
        placements=placements,
        alignment_notes=alignment_notes,
    )


def aligned_corpus(name: str, texts: Sequence[Text], *, insists: bool = False) -> Corpus:
    """As `lined_up`, but with all the texts of a language joined, as training takes them."""
    by_language: dict[str, list[Text]] = {}
    for text in texts:
        by_language.setdefault(text.language.code, []).append(text)
    return lined_up(name, [joined(parts) for parts in by_language.values()], insists=insists)


def unit_lengths(text: Text) -> Lengths:
    stripped = map(str.strip, text.units())
    return np.fromiter(map(len, stripped), np.int64)


def _tables_of(texts: Sequence[Text]) -> list[_Table]:
    tables: dict[object, _Table] = {}
    for number, text in enumerate(texts):
        lengths = unit_lengths(text)
        table = tables.setdefault((text.table, lengths.size) if text.table else number, _Table())
        table.texts.append(text)
        table.all_lengths.append(lengths)
    return list(tables.values())


def _groups_of(tables: list[_Table], insists: bool) -> list[_Group]:
    """The largest first."""
    with_as_many_rows = Counter(table.rows.size for table in tables)

    def promise_as_anchor(table: _Table) -> tuple[bool, int]:
        # English is the usual reference, and the usual source of the other translations.
        has_english = find_language([text.language for text in table.texts], "eng_Latn") is not None
        return has_english, with_as_many_rows[table.rows.size]

    left = sorted(tables, key=promise_as_anchor, reverse=True)
    groups: list[_Group] = []
    while left and len(groups) < _MOST_ANCHORS:
        group = _better_reading(*(_gathered(left, keeps_gaps, insists) for keeps_gaps in _readings_of(left)))
        groups.append(group)
        left = [table for table in left if table not in group.members]
        left.sort(key=lambda table: -with_as_many_rows[table.rows.size])
    groups += [_Group({table: Judgement("aligned")}) for table in left]
    return sorted(groups, key=lambda group: -len(group.texts))


def _readings_of(tables: list[_Table]) -> tuple[bool, ...]:
    has_empty_lines = any(table.rows.size < table.lengths(True).size for table in tables)
    return (False, True) if has_empty_lines else (False,)


def _gathered(tables: list[_Table], keeps_gaps: bool, insists: bool) -> _Group:
    """Those that are aligned with the first."""
    anchor, *others = tables
    judgements = {anchor: Judgement("aligned")}
    for table in others:
        if table.is_level_with(anchor, keeps_gaps):
            judgement = judge(anchor.lengths(keeps_gaps), table.lengths(keeps_gaps))
            if judgement.verdict == "aligned" or not table.stands_beside(anchor):
                judgements[table] = judgement
    if insists:
        return _Group(judgements, keeps_gaps)

    # Two free translations of a third text can seem to disagree. The mean of several is a steadier yardstick.
    doubted = [table for table in judgements if judgements[table].refutes]
    confirmed = [table for table in others if table in judgements and judgements[table].verdict == "aligned"]
    if doubted and len(confirmed) > 1:
        size = min(table.lengths(keeps_gaps).size for table in confirmed)
        stacked = np.array([table.lengths(keeps_gaps)[:size] for table in confirmed])
        mean = stacked.sum(axis=0) // np.count_nonzero(stacked, axis=0).clip(min=1)
        judgements |= {table: judge(mean, table.lengths(keeps_gaps)) for table in (anchor, *doubted)}
    return _Group({table: judgement for table, judgement in judgements.items() if not judgement.refutes}, keeps_gaps)


def _better_reading(as_spacing: _Group, as_gaps: _Group | None = None) -> _Group:
    if as_gaps is None:
        return as_spacing
    if as_gaps.members.keys() != as_spacing.members.keys():
        return max(as_spacing, as_gaps, key=lambda group: len(group.members))
    if all(text.from_table for text in as_gaps.texts):
        return as_gaps
    # The texts are level with their empty lines and without them. In the right reading, long lines face long lines.
    return min(as_spacing, as_gaps, key=_mismatch)


def _mismatch(group: _Group) -> float:
    """How much the ratio of each text's line lengths to the first text's varies."""
    all_lengths = [table.lengths(group.keeps_gaps) for table in group.members]
    shortest = min(lengths.size for lengths in all_lengths)
    stacked = np.array([lengths[:shortest] for lengths in all_lengths])
    shared = stacked[:, (stacked > 0).all(axis=0)]
    if shared.shape[1] < _FEWEST_UNITS_TO_COMPARE:
        return np.inf
    return float(np.log(shared / shared[0]).var(axis=1).sum())


@dataclass(frozen=True)
class _Notes:
    """Words what was found."""

    names: dict[int, str]
    """The distinct name of each text, by its `id`."""
    insists: bool

    def on(self, groups: list[_Group]) -> tuple[str, ...]:
        main, *others = groups
        notes = []
        apart = [group for group in others if not group.anchor.stands_beside(main.anchor)]
        if len(apart) < len(others):
            notes.append(
                f"There are {len(others) - len(apart) + 1:,} separate tables. "
                "A premium is against the reference language's column in the same table."
            )
        notes += [self._why_apart(group, main) for group in apart[:_MOST_NAMED]]
        if rest := [text for group in apart[_MOST_NAMED:] for text in group.texts]:
            notes.append(f"Nor is {self._named([main.anchor.text])} aligned with {self._named(rest)}.")
        for group in groups:
            notes += self._on_weak_grounds(group)
        return tuple(notes)

    def _why_apart(self, group: _Group, main: _Group) -> str:
        table, anchor = group.anchor, main.anchor
        keeps_gaps = table.is_level_with(anchor, True) and (main.keeps_gaps or not table.is_level_with(anchor, False))
        judgement = judge(anchor.lengths(keeps_gaps), table.lengths(keeps_gaps))
        opening = f"{self._named(group.texts)} {'are' if len(group.texts) > 1 else 'is'} not aligned with"
        opening += f" {self._named([anchor.text])}"
        reason = _reason(judgement, table, keeps_gaps)
        if table.is_level_with(anchor, keeps_gaps):
            return (
                f"{opening}, so there is no premium between them: {reason}. If they do translate each other line by "
                "line, say so with --aligned, or with the tick under “Check or correct” on the page."
            )
        longer, shorter = sorted((anchor, table), key=lambda table: -table.rows.size)
        counts = f"{longer.text.language.code} has {counted(longer.rows.size, 'line')}"
        counts += f" and {shorter.text.language.code} has {shorter.rows.size:,}"
        where = f", and {reason}" if judgement.verdict in ("slips", "diverges") else ""
        return f"{opening} line by line: {counts}{where}. A premium needs the same content in each language."

    def _on_weak_grounds(self, group: _Group) -> Iterator[str]:
        anchor = self._named([group.anchor.text])
        if self.insists:
            for table in [table for table, judgement in group.members.items() if judgement.refutes][:_MOST_NAMED]:
                reason = _reason(group.members[table], table, group.keeps_gaps)
                yield f"{self._named(table.texts)} is taken as aligned with {anchor}, as you chose, though {reason}."
            return
        reasons = {
            "too short": f"fewer than {FEWEST_LINES} lines are too few to check",
            "no evidence": "the lengths of their lines neither confirm nor refute it",
        }
        for verdict, reason in reasons.items():
            tables = [table for table, judgement in group.members.items() if judgement.verdict == verdict]
            if texts := [text for table in tables for text in table.texts]:
                yield f"It is assumed that {self._named(texts)} and {anchor} are aligned line by line: {reason}."

    def _named(self, texts: Sequence[Text]) -> str:
        named = ", ".join(self.names[id(text)] for text in texts[:_MOST_NAMED])
        return named if len(texts) <= _MOST_NAMED else f"{named} and {len(texts) - _MOST_NAMED:,} more"


def _reason(judgement: Judgement, table: _Table, keeps_gaps: bool) -> str:
    if judgement.verdict not in ("slips", "diverges"):
        return "long lines do not face long lines, as a translation's would"
    position = judgement.position if keeps_gaps else int(table.rows[judgement.position])
    text = table.text
    for text in table.text.parts:
        size = sum(1 for _ in text.units())
        if position < size:
            break
        position -= size
    place = f"near line {position + 1:,} of {text.file}"
    if judgement.verdict == "slips":
        return f"the lines slip {place}, as if one were missing or added"
    return f"the lengths of the lines stop agreeing {place}"


def without_empty(units: Units) -> Iterator[str]:
    return filter(None, trimmed(units()))


def _with_gaps(units: Units, rows: Lengths) -> list[str]:
    """The units in `rows`, with an empty one wherever the text has none."""
    all_units = list(trimmed(units()))
    return [all_units[row] if row < len(all_units) else "" for row in rows.tolist()]
