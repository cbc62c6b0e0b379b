"""The table of measures. The counting, the rows, the exports, `--measures` and the page's list all follow from it.

A measure is computed from a row's `Counts`. Every ratio divides one sum by another, and is never a mean of ratios.
To add a measure, give it a row in `_TABLE` and a field in `Row`.
"""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import regex
from numpy.typing import ArrayLike

from ..bootstrap import Floats, Interval, ratio_interval
from ..errors import OptionError
from ..output.blocks import figure_and_interval, percent, two_places
from ..tokenizer.engine import Engine
from ..tokenizer.handle import comes_back, lost_share
from ..tokenizer.offsets import Alignment
from .comparison import Comparison, Row

_RENYI_ORDER = 2.5
_WORD = re.compile(r"\S+")
_LETTER = regex.compile(r"[\p{L}\p{M}]")
# Hyphens and apostrophes belong to the word in many spellings: Kabyle yewwi-t-id, Oromo har'a.
_PUNCTUATION = regex.compile(r"[^\P{P}\-\u2010\u2011'\u2019]")
_WORDS_NOT_COUNTED = "These texts are written without spaces, so words are not counted."


@dataclass(frozen=True)
class Sum:
    """A count that is kept for each unit, so that a ratio of two such sums can have an interval."""

    total: int
    resampled: Floats | None
    """The total in each bootstrap resample. None with fewer than two units."""


@dataclass(frozen=True)
class Counts:
    """The counts of one tokenizer on one language, from which every measure is computed."""

    tokens: Sum
    characters: Sum
    words: Sum | None
    """None for a language that is written without spaces."""
    baseline_tokens: Sum | None
    """The baseline tokenizer's tokens on the same text."""
    shared_tokens: Sum | None
    """The tokens in those units that the reference language has too."""
    reference_tokens: Sum | None
    """The tokens in the reference language's version of those units."""
    units: int
    bytes: int
    non_space_characters: int
    lost_characters: int
    distinct_tokens: int
    vocabulary_size: int
    renyi_efficiency: float | None
    details: Mapping[str, int]
    """What each measure's `count_batch` found, by the measure's key. Empty unless the comparison is detailed."""
    context: int
    rankable: bool
    baseline_rankable: bool
    """True also when there is no baseline."""
    reference_rankable: bool
    """True also when there is no reference language."""
    trained_on: bool = False
    """Whether the tokenizer learned from this text."""


@dataclass(frozen=True)
class AlignedBatch:
    """Some units of a text, and for each the characters that its tokens stand for."""

    engine: Engine
    texts: Sequence[str]
    alignments: Sequence[Alignment]


@dataclass(frozen=True, kw_only=True)
class Measure:
    """All that the counting, the views and the exports need to know about one figure."""

    key: str
    """Its field in `Row`, and its name in JSON, CSV, links and `--measures`."""
    title: str
    meaning: str
    higher_is_better: bool | None

    compute: Callable[[Counts], float | None]
    compute_interval: Callable[[Counts], Interval | None] | None = None
    """Fills the field `KEY_interval`."""
    compute_rankable: Callable[[Counts], bool] | None = None
    """Fills the field `KEY_rankable`, for a figure that rests on more than its own row."""
    count_batch: Callable[[AlignedBatch], int] | None = None
    """Counts what only the alignments show. The sum over all batches is in `Counts.details`, under `key`."""
    needs_baseline: bool = False
    needs_alignment: bool = False

    format: Callable[[float], str] = two_places
    format_with_interval: Callable[[float, Interval], tuple[str, str]] | None = None
    """The figure and its interval, with as many decimals as tell the interval's ends apart."""
    stars_best: bool = False
    """Whether the tokenizer with the fewest tokens also wins by this measure, so that ★ and ≈ apply."""
    own_title: Callable[[Comparison], str | None] = lambda _: None
    """A title that names the comparison's settings. Where it gives None, `title` stands."""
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

    def has_figures(self, comparison: Comparison) -> bool:
        return any(self.value(row) is not None for row in comparison.rows)

    def marked(self, row: Row, *, with_interval: bool = False) -> str:
        """The figure's text, with † if it rests on lost text."""
        text = self.text(row, with_interval=with_interval)
        return text if self.value(row) is None or self.rankable(row) else f"{text} †"

    def text(self, row: Row, *, with_interval: bool = False) -> str:
        figure, interval = self._figure_and_interval(row)
        parts = [figure, interval if with_interval else "", "(assumed)" if self.is_assumed(row) else ""]
        return " ".join(filter(None, parts))

    def interval_text(self, row: Row) -> str:
        return self._figure_and_interval(row)[1]

    def _figure_and_interval(self, row: Row) -> tuple[str, str]:
        value = self.value(row)
        if value is None:
            return "–", ""
        bounds = self.interval(row)
        if bounds and self.format_with_interval:
            return self.format_with_interval(value, bounds)
        return self.format(value), ""


def _ratio(above: Sum | int | None, below: Sum | int | None) -> float | None:
    """None where either side was not counted, or there is nothing to divide by."""
    if isinstance(above, Sum):
        above = above.total
    if isinstance(below, Sum):
        below = below.total
    if above is None or not below:
        return None
    return above / below


def _interval_of_ratio(above: Sum | None, below: Sum | None) -> Interval | None:
    """Both sides must be sums over the same units."""
    if above is None or below is None:
        return None
    if above.resampled is None or below.resampled is None:
        return None
    return ratio_interval(above.resampled, below.resampled)


def renyi_efficiency(token_counts: ArrayLike, vocabulary_size: int) -> float | None:
    """Rényi entropy of token use, over that of a vocabulary used evenly (Zouhar et al., ACL 2023)."""
    counts = np.asarray(token_counts, dtype=np.float64)
    if not counts.sum() or vocabulary_size < 2:
        return None
    shares = counts / counts.sum()
    entropy = math.log((shares**_RENYI_ORDER).sum()) / (1 - _RENYI_ORDER)
    return abs(entropy) / math.log(vocabulary_size)


def _count_whole_words(batch: AlignedBatch) -> int:
    """The words that exactly one token covers, with nothing lost."""
    whole_words = 0
    for text, alignment in zip(batch.texts, batch.alignments, strict=True):
        spans = _covering_spans(alignment)
        first = 0  # This is the first token that ends after the word's start.
        for word in _WORD.finditer(text):
            start, end = word.span()
            while first < len(spans) and spans[first][1] <= start:
                first += 1
            # Two tokens are enough to tell one from several.
            touching = sum(token_start < end for token_start, _ in spans[first : first + 2])
            if touching == 1 and alignment.lost.isdisjoint(range(start, end)):
                whole_words += 1
    return whole_words


def _count_cut_characters(batch: AlignedBatch) -> int:
    """The non-space characters that two neighbouring tokens share, as when `ẓ` is cut into its bytes."""
    cut = 0
    for text, alignment in zip(batch.texts, batch.alignments, strict=True):
        shared: set[int] = set()
        for (_, previous_end), (start, end) in pairwise(_covering_spans(alignment)):
            if start < previous_end:
                shared.update(range(start, min(previous_end, end)))
        cut += sum(not text[position].isspace() for position in shared)
    return cut


def _covering_spans(alignment: Alignment) -> list[tuple[int, int]]:
    """Leaves out inserted tokens, which cover no text."""
    return [(start, end) for start, end in alignment.spans if start < end]


def _count_joining_tokens(batch: AlignedBatch) -> int:
    """The tokens that hold both a letter and a punctuation mark, as `berra.` does."""
    joining = 0
    for text, alignment in zip(batch.texts, batch.alignments, strict=True):
        for start, end in alignment.spans:
            covered = text[start:end]
            if _PUNCTUATION.search(covered) and _LETTER.search(covered):
                joining += 1
    return joining


def _count_round_trips(batch: AlignedBatch) -> int:
    """The units that decode to themselves. An empty text is a missing unit, and is not counted."""
    decoded_texts = batch.engine.decode([alignment.ids for alignment in batch.alignments])
    return sum(comes_back(text, decoded) for text, decoded in zip(batch.texts, decoded_texts, strict=True) if text)


def _format_ratio(ratio: float, bounds: Interval | None, sign: str = "", places: int = 2) -> tuple[str, str]:
    return figure_and_interval(ratio, bounds, lambda number, more: f"{number:.{places + more}f}{sign}")


def _format_saving(saving: float) -> str:
    return _format_saving_with_interval(saving, None)[0]


def _format_saving_with_interval(saving: float, bounds: Interval | None) -> tuple[str, str]:
    """From 2× on, a multiple is easier to grasp than a percentage. An interval is in its figure's own terms."""
    if saving >= 2:
        direction = "fewer"
    elif 0 < saving <= 0.5 and (bounds is None or bounds[0] > 0):
        direction = "more"
        saving, bounds = 1 / saving, bounds and (1 / bounds[1], 1 / bounds[0])
    else:
        return figure_and_interval(saving, bounds, lambda number, more: f"{number - 1:+z.{more}%}")
    figure, interval = _format_ratio(saving, bounds, "×", places=1)
    return f"{figure} {direction}", interval.replace("]", f" {direction}]")


# The page and `--measures` offer them in this order.
_TABLE = (
    Measure(
        key="chars_per_token",
        title="Characters per token",
        meaning="How much text one token holds. It compares tokenizers within a language; "
        "to compare languages, use the premium.",
        higher_is_better=True,
        compute=lambda counts: _ratio(counts.characters, counts.tokens),
        compute_interval=lambda counts: _interval_of_ratio(counts.characters, counts.tokens),
        format_with_interval=_format_ratio,
        stars_best=True,
    ),
    Measure(
        key="premium",
        title="Premium",
        meaning="Tokens for a language, divided by tokens for the same content in the reference language. "
        "It compares languages; to compare tokenizers, use characters per token.",
        higher_is_better=False,
        compute=lambda counts: _ratio(counts.shared_tokens, counts.reference_tokens),
        compute_interval=lambda counts: _interval_of_ratio(counts.shared_tokens, counts.reference_tokens),
        compute_rankable=lambda counts: counts.rankable and counts.reference_rankable,
        format=lambda premium: f"{premium:.2f}×",
        format_with_interval=partial(_format_ratio, sign="×"),
        needs_alignment=True,
        own_title=lambda result: f"Premium over {result.reference.name}" if result.reference else None,
        why_missing="There is no premium without aligned texts and a reference language.",
    ),
    Measure(
        key="tokens_per_word",
        title="Tokens per word",
        meaning="Also called fertility. A word is a run between spaces, so languages written without them have none.",
        higher_is_better=False,
        compute=lambda counts: _ratio(counts.tokens, counts.words),
        compute_interval=lambda counts: _interval_of_ratio(counts.tokens, counts.words),
        format_with_interval=_format_ratio,
        stars_best=True,
        why_missing=_WORDS_NOT_COUNTED,
    ),
    Measure(
        key="bytes_per_token",
        title="Bytes per token",
        meaning="How many UTF-8 bytes of text one token holds.",
        higher_is_better=True,
        compute=lambda counts: _ratio(counts.bytes, counts.tokens),
        stars_best=True,
    ),
    Measure(
        key="whole_words",
        title="Words kept whole",
        meaning="The share of words, with any punctuation that touches them, that are a single token.",
        higher_is_better=True,
        compute=lambda counts: _ratio(counts.details.get("whole_words"), counts.words),
        count_batch=_count_whole_words,
        format=percent,
        why_missing=_WORDS_NOT_COUNTED,
    ),
    Measure(
        key="joined_punctuation",
        title="Punctuation joined to words",
        meaning="The share of tokens that hold both letters and punctuation, other than a hyphen or an apostrophe. "
        "That saves tokens, but hides where the word ends.",
        higher_is_better=False,
        compute=lambda counts: _ratio(counts.details.get("joined_punctuation"), counts.tokens),
        count_batch=_count_joining_tokens,
        format=percent,
    ),
    Measure(
        key="cut_characters",
        title="Characters cut apart",
        meaning="The share of characters, spaces aside, that a token boundary runs through, "
        "so that no token holds them.",
        higher_is_better=False,
        compute=lambda counts: _ratio(counts.details.get("cut_characters"), counts.non_space_characters),
        count_batch=_count_cut_characters,
        format=percent,
    ),
    Measure(
        key="saving",
        title="Saving",
        meaning="Against the baseline tokenizer: +76% is 76% more text in each token; 2.3× fewer counts tokens.",
        higher_is_better=True,
        compute=lambda counts: _ratio(counts.baseline_tokens, counts.tokens),
        compute_interval=lambda counts: _interval_of_ratio(counts.baseline_tokens, counts.tokens),
        compute_rankable=lambda counts: counts.rankable and counts.baseline_rankable,
        needs_baseline=True,
        format=_format_saving,
        format_with_interval=_format_saving_with_interval,
        stars_best=True,
        own_title=lambda result: f"Saving against {result.labels[result.baseline]}" if result.baseline else None,
        why_missing="Choose a baseline tokenizer to see savings.",
    ),
    Measure(
        key="words_per_context",
        title="Words per context window",
        meaning="How many words fit a model's context window.",
        higher_is_better=True,
        compute=lambda counts: _ratio(counts.words.total * counts.context, counts.tokens) if counts.words else None,
        format=lambda words: f"{words:,.1f}" if words < 1000 else f"{words:,.0f}",
        own_title=lambda result: f"Words in {result.context:,} tokens",
        why_missing=_WORDS_NOT_COUNTED,
    ),
    Measure(
        key="lost_share",
        title="Lost share",
        meaning="The share of non-space characters that become the unknown token or are silently dropped.",
        higher_is_better=False,
        compute=lambda counts: lost_share(counts.lost_characters, counts.non_space_characters),
        format=percent,
    ),
    Measure(
        key="round_trip_rate",
        title="Round-trip rate",
        meaning="The share of lines that decoding gives back exactly, apart from a space added in front.",
        higher_is_better=True,
        compute=lambda counts: _ratio(counts.details.get("round_trip_rate"), counts.units),
        count_batch=_count_round_trips,
        format=percent,
    ),
    Measure(
        key="vocabulary_used",
        title="Vocabulary used",
        meaning="The share of the vocabulary that the text uses at least once. It grows with the length of the text.",
        higher_is_better=None,
        compute=lambda counts: counts.distinct_tokens / max(counts.vocabulary_size, 1),
        format=percent,
    ),
    Measure(
        key="renyi_efficiency",
        title="Rényi efficiency",
        meaning="How evenly the text uses the vocabulary, from 0 to 1. It falls when a few tokens do most of the work.",
        higher_is_better=True,
        compute=lambda counts: counts.renyi_efficiency,
        format=lambda efficiency: f"{efficiency:.3f}",
    ),
)
MEASURES = {measure.key: measure for measure in _TABLE}
CHARS_PER_TOKEN = MEASURES["chars_per_token"]
PREMIUM = MEASURES["premium"]


def measures_named(keys: Sequence[str]) -> list[Measure]:
    """`all` names every measure."""
    if "all" in keys:
        return list(MEASURES.values())
    for key in keys:
        if key not in MEASURES:
            raise OptionError(f"There is no measure {key}. Choose from: {', '.join(MEASURES)}.")
    return [MEASURES[key] for key in keys]
