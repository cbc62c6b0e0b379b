"""Line up several texts, so that unit n says the same in each, or say why it does not.

The columns of a table are aligned by its rows. Files and sheets need as many lines, with lengths that agree. Long
sentences have long translations (Gale and Church, 1993), so the lengths of aligned lines correlate, those of
unrelated lines do not, and after a slip a line's length matches that of its partner's neighbour. An empty line is
either spacing or a missing translation, and both readings are tried.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import chain
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..bootstrap import Floats
from ..output.blocks import counted
from ..text.languages import find_language
from .corpus import Corpus, FilledUnits, Placement, Units, batches, trimmed
from .joining import joined, with_distinct_codes
from .reading import Text

Lengths = NDArray[np.int64]
"""The characters in each unit of one text, and 0 for an empty unit."""

FEWEST_LINES = 25
_LEAST_DISPERSION = 2.5  # Sentences have 5 to 30, and the words of a list about 1.
_UNRELATED_CORRELATION = 0.3
_CONFIRMING_CORRELATION = 0.6
_LOOSE_CORRELATION = 0.7
_OFFSETS = (1, -1, 2, -2, 3, -3)  # A slip by more lines shows as a stretch that matches nothing.
_MOST_OFFSET = max(_OFFSETS)
# Natural logs of likelihood ratios. A stretch that may lie anywhere also needs the log of the number of lines.
_STRETCH_EVIDENCE = 7.0
_LASTING_SLIP_EVIDENCE = 8.0
_DEGREES_OF_FREEDOM = 4  # Heavy tails, so that a few free translations prove nothing.
_FEWEST_UNITS_TO_COMPARE = 5
_MOST_ANCHORS = 8  # Trying every text against every other would be quadratic.
_MOST_NAMED = 4

_Watcher = Callable[[Units, list[str]], None]
_WATCHER: ContextVar[_Watcher | None] = ContextVar("watcher", default=None)
_MOST_CHARACTERS_HANDED_ON = 1_000_000


@dataclass(frozen=True)
class Judgement:
    """What the lengths of two texts' lines say about their alignment."""

    verdict: Literal["aligned", "too short", "no evidence", "unrelated", "slips", "diverges"]
    position: int = 0
    """The unit, from 0, near which the texts slip or diverge."""

    @property
    def refutes(self) -> bool:
        return self.verdict in ("unrelated", "slips", "diverges")


@dataclass(eq=False)
class _Table:
    """The columns of one table, or one text by itself."""

    texts: list[Text] = field(default_factory=list)
    all_lengths: list[Lengths] = field(default_factory=list)

    @cached_property
    def rows(self) -> Lengths:
        """The positions of the rows that hold anything."""
        return np.flatnonzero(np.any(self.all_lengths, axis=0))

    @cached_property
    def _fullest(self) -> int:
        return int(np.count_nonzero(self.all_lengths, axis=1).argmax())

    @property
    def text(self) -> Text:
        """The fullest column, which stands for the table."""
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
    """The first table is the anchor, which the others were judged against."""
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
                readers[code] = partial(_with_gaps, text.units, rows) if has_gaps else FilledUnits(text.units)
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
    return _lengths_of(text.units())


@contextmanager
def watching_texts(watcher: _Watcher) -> Iterator[None]:
    """Inside the block, a short text without empty units is handed on as it is read, to spare a second reading.

    `watcher` is given the reader that the corpus will probably have for it, and its units, not yet trimmed.
    """
    token = _WATCHER.set(watcher)
    try:
        yield
    finally:
        _WATCHER.reset(token)


def _watched_lengths(text: Text) -> Lengths:
    watcher = _WATCHER.get()
    if watcher is None:
        return unit_lengths(text)
    units = iter(text.units())
    start = next(batches(units, _MOST_CHARACTERS_HANDED_ON), [])
    lengths = _lengths_of(chain(start, units))
    if lengths.size == len(start) and lengths.all():
        watcher(FilledUnits(text.units), start)
    return lengths


def _lengths_of(units: Iterable[str]) -> Lengths:
    return np.fromiter(map(len, map(str.strip, units)), np.int64)


def _tables_of(texts: Sequence[Text]) -> list[_Table]:
    tables: dict[object, _Table] = {}
    for number, text in enumerate(texts):
        lengths = _watched_lengths(text)
        table = tables.setdefault((text.table, lengths.size) if text.table else number, _Table())
        table.texts.append(text)
        table.all_lengths.append(lengths)
    return list(tables.values())


def _groups_of(tables: list[_Table], insists: bool) -> list[_Group]:
    """Sort the tables into groups that are aligned among themselves, the largest first."""
    with_as_many_rows = Counter(table.rows.size for table in tables)

    def promise_as_anchor(table: _Table) -> tuple[bool, int]:
        # English is the usual reference, and the usual source of the other translations.
        has_english = find_language([text.language for text in table.texts], "eng_Latn") is not None
        return has_english, with_as_many_rows[table.rows.size]

    left = sorted(tables, key=promise_as_anchor, reverse=True)
    groups: list[_Group] = []
    while left and len(groups) < _MOST_ANCHORS:
        group = _better_reading(
            *(_aligned_with_first(left, keeps_gaps, insists) for keeps_gaps in _ways_to_read_empty_lines(left))
        )
        groups.append(group)
        left = [table for table in left if table not in group.members]
        left.sort(key=lambda table: -with_as_many_rows[table.rows.size])
    groups += [_Group({table: Judgement("aligned")}) for table in left]
    return sorted(groups, key=lambda group: -len(group.texts))


def _ways_to_read_empty_lines(tables: list[_Table]) -> tuple[bool, ...]:
    has_empty_lines = any(table.rows.size < table.lengths(True).size for table in tables)
    return (False, True) if has_empty_lines else (False,)


def _aligned_with_first(tables: list[_Table], keeps_gaps: bool, insists: bool) -> _Group:
    """The group of the tables that are aligned with the first one."""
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
    """Puts into words why texts are not aligned, or are only assumed to be."""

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
        counts = f"{self._named([longer.text])} has {counted(longer.rows.size, 'line')}"
        counts += f" and {self._named([shorter.text])} has {shorter.rows.size:,}"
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


def _with_gaps(units: Units, rows: Lengths) -> list[str]:
    """The units in `rows`, with an empty one wherever the text has none."""
    all_units = list(trimmed(units()))
    return [all_units[row] if row < len(all_units) else "" for row in rows.tolist()]


def judge(first: Lengths, second: Lengths) -> Judgement:
    """Judge two texts by the lengths of the units that both have. The cost is linear in the number of units."""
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

    wrapped = np.concatenate((x[-_MOST_OFFSET:], x, x[:_MOST_OFFSET]))
    shifts = (wrapped[_MOST_OFFSET - offset :][:lines] for offset in _OFFSETS)
    slips = [_slip(_log_likelihood(shifted, y, expected), in_step, unrelated) for shifted in shifts]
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
    most_evidence, anywhere = _best_stretch(gains)
    if most_evidence < _STRETCH_EVIDENCE:
        return None
    to_the_end = slice(lines - 1 - int(np.cumsum(gains[::-1]).argmax()), lines)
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
