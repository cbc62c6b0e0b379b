"""What a measure is: all that the counting, the views and the exports need to know about it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..bootstrap import Interval
from ..output.numbers import two_places
from ..tokenizer.alignment import Alignment
from ..tokenizer.engine import Engine
from .comparison import Comparison, Row
from .row_counts import Counts

WORDS_NOT_COUNTED = "These texts are written without spaces, so words are not counted."


@dataclass(frozen=True)
class AlignedBatch:
    """Some units of a text, and for each the characters that its tokens stand for."""

    engine: Engine
    texts: Sequence[str]
    alignments: Sequence[Alignment]


@dataclass(frozen=True, kw_only=True)
class Measure:
    key: str
    """Its field in `Row`, and its name in JSON, CSV, links and `--measures`."""
    title: str
    meaning: str
    higher_is_better: bool | None

    # How it is computed.
    compute: Callable[[Counts], float | None]
    compute_interval: Callable[[Counts], Interval | None] | None = None
    """Fills the field `KEY_interval`."""
    compute_rankable: Callable[[Counts], bool] | None = None
    """Fills the field `KEY_rankable`, for a figure that rests on more than its own row."""
    count_batch: Callable[[AlignedBatch], int] | None = None
    """Counts what only the alignments show. The sum over all batches is in `Counts.details`, under `key`."""
    needs_baseline: bool = False
    needs_alignment: bool = False

    # How it is shown.
    format: Callable[[float], str] = two_places
    format_interval: Callable[[float, Interval], str] | None = None
    """Given the figure too, for a measure whose format depends on the figure's size."""
    is_share: bool = False
    """Whether it is a part of a whole, so that a chart's axis is in per cent."""
    stars_best: bool = False
    """Whether the tokenizer with the fewest tokens also wins by this measure, so that ★ and ≈ apply."""
    own_title: Callable[[Comparison], str | None] | None = None
    """A title that names the comparison's settings. Where it gives None, `title` stands."""
    own_finding: Callable[[Comparison], str | None] | None = None
    """A comparison's point in one sentence. Where it gives None, the range of the figures is stated."""
    format_in_sentence: Callable[[float], str] | None = None
    """For a figure whose usual format would mislead in a sentence."""
    why_missing: str = "These texts give no figure for this measure."
    """Said in place of a finding when no row has a figure."""

    @property
    def detailed(self) -> bool:
        """Whether it needs the alignments, which take several times as long as the ids."""
        return self.count_batch is not None

    @property
    def direction(self) -> str:
        return {True: "Higher is better.", False: "Lower is better.", None: ""}[self.higher_is_better]

    @property
    def explanation(self) -> str:
        return f"{self.title}: {self.meaning} {self.direction}"

    def title_in(self, comparison: Comparison) -> str:
        if self.own_title is None:
            return self.title
        return self.own_title(comparison) or self.title

    def row_fields(self, counts: Counts) -> dict[str, Any]:
        """Its fields of a `Row`, which `value`, `interval` and `rankable` read back."""
        fields: dict[str, Any] = {self.key: self.compute(counts)}
        if self.compute_interval:
            fields[f"{self.key}_interval"] = self.compute_interval(counts)
        if self.compute_rankable:
            fields[f"{self.key}_rankable"] = self.compute_rankable(counts)
        return fields

    def value(self, row: Row) -> float | None:
        value: float | None = getattr(row, self.key)
        return value

    def interval(self, row: Row) -> Interval | None:
        if self.compute_interval is None:
            return None
        bounds: Interval | None = getattr(row, f"{self.key}_interval")
        return bounds

    def rankable(self, row: Row) -> bool:
        if self.compute_rankable is None:
            return row.rankable
        return bool(getattr(row, f"{self.key}_rankable"))

    def is_assumed(self, row: Row) -> bool:
        return self.needs_alignment and row.premium_assumed and self.value(row) is not None

    def text(self, row: Row, *, with_interval: bool = False) -> str:
        value = self.value(row)
        if value is None:
            return "–"
        interval = f" {self.interval_text(row)}" if with_interval and self.interval(row) else ""
        return self.format(value) + interval + (" (assumed)" if self.is_assumed(row) else "")

    def interval_text(self, row: Row) -> str:
        bounds = self.interval(row)
        value = self.value(row)
        if bounds is None or value is None:
            return ""
        if self.format_interval:
            return self.format_interval(value, bounds)
        low, high = bounds
        return f"[{self.format(low)}, {self.format(high)}]"
