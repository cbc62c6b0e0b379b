"""The table of measures. The counting, the rows, the exports, `--measures` and the page's list all follow from it.

To add one: define its `Measure` in a file here, list it below, and give `Row` its field.
"""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import regex

from ..bootstrap import Floats, Interval, ratio_interval
from ..output.blocks import percent, two_places
from ..tokenizer.engine import Engine
from ..tokenizer.handle import comes_back, lost_share
from ..tokenizer.offsets import Alignment
from .comparison import Comparison, Row

# MERGED The counts behind one row of a comparison. Every measure is computed from these.


@dataclass(frozen=True)
class Sum:
    """A count that is kept for each unit, so that a ratio of two such sums can have an interval."""

    total: int
    resampled: Floats | None
    """The total in each bootstrap resample. None with fewer than two units."""


@dataclass(frozen=True)
class Counts:
    """Of one tokenizer on one language."""

    tokens: Sum
    characters: Sum
    words: Sum | None
    """None for a language that is written without spaces."""
    baseline_tokens: Sum | None
    """The baseline tokenizer's, on the same text."""
    shared_tokens: Sum | None
    """In the units that the reference language has too."""
    reference_tokens: Sum | None
    """In the reference language's version of those units."""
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


def ratio(above: Sum | int | None, below: Sum | int | None) -> float | None:
    """None where either side was not counted, or there is nothing to divide by."""
    if isinstance(above, Sum):
        above = above.total
    if isinstance(below, Sum):
        below = below.total
    if above is None or not below:
        return None
    return above / below


def interval_of_ratio(above: Sum | None, below: Sum | None) -> Interval | None:
    """Both sides must be sums over the same units."""
    if above is None or below is None:
        return None
    if above.resampled is None or below.resampled is None:
        return None
    return ratio_interval(above.resampled, below.resampled)


# MERGED What a measure is: all that the counting, the views and the exports need to know about it.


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


# MERGED A comparison's point in one plain sentence.


_NONE_RANKABLE = "No figure here is rankable: too much text is lost."


def finding(comparison: Comparison, measure: Measure) -> str:
    """The chart's point: the measure's own sentence if it has one, or else the range of its rankable figures."""
    return _measure_finding(comparison, measure) + _on_trained(comparison, comparison.rows)


def _measure_finding(comparison: Comparison, measure: Measure) -> str:
    if measure.own_finding:
        sentence = measure.own_finding(comparison)
        if sentence:
            return sentence

    rows = [row for row in comparison.rows if measure.value(row) is not None]
    if not rows:
        return _why_missing(comparison, measure)
    rows = [row for row in rows if measure.rankable(row)]
    if measure.needs_baseline and len(comparison.labels) > 1:
        # The baseline's figure against itself says nothing.
        rows = [row for row in rows if row.tokenizer != comparison.baseline]
    if not rows:
        return _NONE_RANKABLE
    return _range_finding(comparison, measure, rows)


def _why_missing(comparison: Comparison, measure: Measure) -> str:
    is_all_deleted = not any(row.tokens or row.rankable for row in comparison.rows)
    if is_all_deleted:
        return _NONE_RANKABLE
    if measure.needs_alignment and comparison.alignment_notes:
        return f"{measure.why_missing} {comparison.alignment_notes[0]}"
    return measure.why_missing


def _on_trained(comparison: Comparison, rows: Sequence[Row]) -> str:
    """A further sentence, if any of `rows` was measured on what its tokenizer learned from."""
    labels = list(dict.fromkeys(comparison.labels[row.tokenizer] for row in rows if row.trained_on))
    if not labels:
        return ""
    if len(labels) == 1:
        return f" {labels[0]} learned from this text, which flatters its figures, so it is not ranked."
    return f" {' and '.join(labels)} learned from this text, which flatters their figures, so they are not ranked."


def if_assumed(row: Row) -> str:
    """The end of a sentence that states the row's premium."""
    return " (assumed: the texts could not be checked for alignment)" if row.premium_assumed else ""


def _range_finding(comparison: Comparison, measure: Measure, rows: Sequence[Row]) -> str:
    in_words = measure.format_in_sentence or measure.format

    def value(row: Row) -> float:
        return measure.value(row) or 0

    def located(row: Row) -> str:
        tokenizer = comparison.labels[row.tokenizer]
        assumed = ", assumed" if measure.is_assumed(row) else ""
        return f"{in_words(value(row))} ({tokenizer}, {language_name(comparison, row.language)}{assumed})"

    title = measure.title_in(comparison)
    lowest = min(rows, key=value)
    highest = max(rows, key=value)
    if value(lowest) != value(highest):
        return f"{title} runs from {located(lowest)} to {located(highest)}."

    figure = in_words(value(lowest)) + (" (assumed)" if any(map(measure.is_assumed, rows)) else "")
    codes = {row.language for row in rows}
    if len(codes) > 1:
        return f"{title} is {figure} in each of {len(codes)} languages."
    return f"{title} is {figure} in {language_name(comparison, lowest.language)}."


def language_finding(comparison: Comparison, code: str) -> str:
    """Which tokenizer needs the fewest tokens for one language."""
    return _best_for(comparison, code) + _on_trained(comparison, comparison.of_language(code))


def _best_for(comparison: Comparison, code: str) -> str:
    language = language_name(comparison, code)
    labels = comparison.labels
    rows = comparison.of_language(code)
    ranked = sorted((row for row in rows if row.rankable and not row.trained_on), key=lambda row: row.tokens)
    if not ranked and any(row.rankable for row in rows):
        return f"No tokenizer here can be ranked for {language}."
    if not ranked:
        return f"None of these tokenizers is rankable for {language}: each loses too much of the text."

    tied = [row for row in ranked if row.verdict == "too close to call"]
    if tied:
        *others, last = (labels[row.tokenizer] for row in tied)
        return f"{', '.join(others)} and {last} are too close to call for {language}."

    best = ranked[0]
    if len(ranked) == 1:
        return f"{labels[best.tokenizer]} is the only rankable tokenizer here for {language}."
    second = ranked[1]
    gap = percent(second.tokens / best.tokens - 1)
    return (
        f"{labels[best.tokenizer]} needs the fewest tokens for {language}: {labels[second.tokenizer]} needs {gap} more."
    )


def cost_finding(comparison: Comparison, code: str) -> str:
    """What a language costs against the reference, under the tokenizer that needs the fewest tokens for it."""
    reference = comparison.reference
    ranked = [row for row in comparison.of_language(code) if row.rankable and not row.trained_on]
    if not ranked or reference is None or code in comparison.reference_codes:
        return ""
    best = min(ranked, key=lambda row: row.tokens)
    if best.premium is None or not best.premium_rankable:
        return ""
    language = language_name(comparison, code)
    tokenizer = comparison.labels[best.tokenizer]
    assumed = if_assumed(best)
    return f"With {tokenizer}, {language} takes {best.premium:.2f}× as many tokens as {reference.name}{assumed}."


def leaders_finding(comparison: Comparison) -> str:
    """Which tokenizers need the fewest tokens in the most languages."""
    if len(comparison.languages) == 1:
        return language_finding(comparison, comparison.languages[0].code)
    return _leaders(comparison) + _on_trained(comparison, comparison.rows)


def _leaders(comparison: Comparison) -> str:
    languages = len(comparison.languages)
    wins = Counter(row.tokenizer for row in comparison.rows if row.verdict == "best")
    if not any(row.verdict for row in comparison.rows) and any(row.trained_on for row in comparison.rows):
        return "Too few tokenizers here can be ranked to name a leader."
    if not wins:
        return "In each of these languages, the leading tokenizers are too close to call."
    most_wins = max(wins.values())
    leaders = [label for name, label in comparison.labels.items() if wins[name] == most_wins]

    subject = f"{leaders[0]} packs"
    if len(leaders) > 1:
        subject = f"{' and '.join(leaders)} each pack"
    sentence = f"{subject} the most text into a token in {most_wins} of these {languages} languages."
    if most_wins <= languages / 2:
        return f"There is no overall winner: {sentence}"
    return sentence


def language_name(comparison: Comparison, code: str) -> str:
    names = {language.code: language.name for language in comparison.languages}
    return names[code]


# MERGED How much text one token holds.


def _compression_finding(comparison: Comparison) -> str | None:
    has_rivals = len(comparison.labels) > 1
    if has_rivals and any(row.rankable and row.tokens for row in comparison.rows):
        return leaders_finding(comparison)
    return None


CHARS_PER_TOKEN = Measure(
    key="chars_per_token",
    title="Characters per token",
    meaning="How much text one token holds. It compares tokenizers within a language; "
    "to compare languages, use the premium.",
    higher_is_better=True,
    compute=lambda counts: ratio(counts.characters, counts.tokens),
    compute_interval=lambda counts: interval_of_ratio(counts.characters, counts.tokens),
    stars_best=True,
    own_finding=_compression_finding,
)

BYTES_PER_TOKEN = Measure(
    key="bytes_per_token",
    title="Bytes per token",
    meaning="How many UTF-8 bytes of text one token holds.",
    higher_is_better=True,
    compute=lambda counts: ratio(counts.bytes, counts.tokens),
    stars_best=True,
)


# MERGED How many characters have a token boundary inside them, as `ẓ` has when it is cut into its bytes.


def _count_cut_characters(batch: AlignedBatch) -> int:
    return sum(map(_cut_characters_in, batch.texts, batch.alignments))


def _cut_characters_in(text: str, alignment: Alignment) -> int:
    """The non-space characters that two neighbouring tokens share."""
    spans = [span for span in alignment.spans if span[0] < span[1]]  # An inserted token covers no text.
    shared: set[int] = set()
    for (_, previous_end), (start, end) in pairwise(spans):
        if start < previous_end:
            shared.update(range(start, min(previous_end, end)))
    return sum(not text[position].isspace() for position in shared)


CUT_CHARACTERS = Measure(
    key="cut_characters",
    title="Characters cut apart",
    meaning="The share of characters, spaces aside, that a token boundary runs through, so that no token holds them.",
    higher_is_better=False,
    compute=lambda counts: ratio(counts.details.get("cut_characters"), counts.non_space_characters),
    count_batch=_count_cut_characters,
    format=percent,
    is_share=True,
)


# MERGED How many tokens a word takes, and so how many words fit a context window.


def _words_per_context(counts: Counts) -> float | None:
    if counts.words is None:
        return None
    return ratio(counts.words.total * counts.context, counts.tokens)


def _format_words(words: float) -> str:
    if words < 1000:
        return f"{words:,.1f}"
    return f"{words:,.0f}"


TOKENS_PER_WORD = Measure(
    key="tokens_per_word",
    title="Tokens per word",
    meaning="Also called fertility. A word is a run between spaces, so languages written without them have none.",
    higher_is_better=False,
    compute=lambda counts: ratio(counts.tokens, counts.words),
    compute_interval=lambda counts: interval_of_ratio(counts.tokens, counts.words),
    stars_best=True,
    why_missing=WORDS_NOT_COUNTED,
)

WORDS_PER_CONTEXT = Measure(
    key="words_per_context",
    title="Words per context window",
    meaning="How many words fit a model's context window.",
    higher_is_better=True,
    compute=_words_per_context,
    format=_format_words,
    own_title=lambda comparison: f"Words in {comparison.context:,} tokens",
    why_missing=WORDS_NOT_COUNTED,
)


# MERGED How many tokens hold both a word's letters and punctuation, as `berra.` does.


# Hyphens and apostrophes belong to the word in many spellings: Kabyle yewwi-t-id, Oromo har'a.
_PUNCTUATION = regex.compile(r"[^\P{P}\-\u2010\u2011'\u2019]")
_LETTER = regex.compile(r"[\p{L}\p{M}]")


def _count_joining_tokens(batch: AlignedBatch) -> int:
    joining = 0
    for text, alignment in zip(batch.texts, batch.alignments, strict=True):
        for start, end in alignment.spans:
            covered = text[start:end]
            if _PUNCTUATION.search(covered) and _LETTER.search(covered):
                joining += 1
    return joining


JOINED_PUNCTUATION = Measure(
    key="joined_punctuation",
    title="Punctuation joined to words",
    meaning="The share of tokens that hold both letters and punctuation, other than a hyphen or an apostrophe. "
    "That saves tokens, but hides where the word ends.",
    higher_is_better=False,
    compute=lambda counts: ratio(counts.details.get("joined_punctuation"), counts.tokens),
    count_batch=_count_joining_tokens,
    format=percent,
    is_share=True,
)


# MERGED How much of a text no token keeps.


def _lost_share_finding(comparison: Comparison) -> str:
    """Unlike other findings it draws on rows that are not rankable, since their loss is the point."""
    worst = max(comparison.rows, key=lambda row: row.lost_share)
    if not worst.lost_characters:
        return "None of these tokenizers loses a character in these languages."
    tokenizer = comparison.labels[worst.tokenizer]
    language = language_name(comparison, worst.language)
    return f"{tokenizer} loses {percent(worst.lost_share)} of the text in {language}."


LOST_SHARE = Measure(
    key="lost_share",
    title="Lost share",
    meaning="The share of non-space characters that become the unknown token or are silently dropped.",
    higher_is_better=False,
    compute=lambda counts: lost_share(counts.lost_characters, counts.non_space_characters),
    format=percent,
    is_share=True,
    own_finding=_lost_share_finding,
)


# MERGED What a language costs beside the reference language, for the same content.


def _premium_title(comparison: Comparison) -> str | None:
    if comparison.reference is None:
        return None
    return f"Premium over {comparison.reference.name}"


def _premium_finding(comparison: Comparison) -> str | None:
    rows = [row for row in comparison.rows if row.premium_rankable and row.premium is not None]
    if not rows or comparison.reference is None:
        return None
    dearest = max(rows, key=lambda row: row.premium or 0)
    if dearest.language in comparison.reference_codes:
        return None
    tokenizer = comparison.labels[dearest.tokenizer]
    language = language_name(comparison, dearest.language)
    cost = f"{dearest.premium:.1f}× as many tokens for {language} as for {comparison.reference.name}"
    return f"{tokenizer} needs {cost}{if_assumed(dearest)}."


PREMIUM = Measure(
    key="premium",
    title="Premium",
    meaning="Tokens for a language, divided by tokens for the same content in the reference language. "
    "It compares languages; to compare tokenizers, use characters per token.",
    higher_is_better=False,
    compute=lambda counts: ratio(counts.shared_tokens, counts.reference_tokens),
    compute_interval=lambda counts: interval_of_ratio(counts.shared_tokens, counts.reference_tokens),
    compute_rankable=lambda counts: counts.rankable and counts.reference_rankable,
    format=lambda premium: f"{premium:.2f}×",
    needs_alignment=True,
    own_title=_premium_title,
    own_finding=_premium_finding,
    why_missing="There is no premium without aligned texts and a reference language.",
)


# MERGED How often decoding gives the text back.


def _count_round_trips(batch: AlignedBatch) -> int:
    decoded_texts = batch.engine.decode([alignment.ids for alignment in batch.alignments])
    round_trips = 0
    for text, decoded in zip(batch.texts, decoded_texts, strict=True):
        # An empty text stands for a missing unit.
        if text and comes_back(text, decoded):
            round_trips += 1
    return round_trips


ROUND_TRIP_RATE = Measure(
    key="round_trip_rate",
    title="Round-trip rate",
    meaning="The share of lines that decoding gives back exactly, apart from a space added in front.",
    higher_is_better=True,
    compute=lambda counts: ratio(counts.details.get("round_trip_rate"), counts.units),
    count_batch=_count_round_trips,
    format=percent,
    is_share=True,
)


# MERGED How many tokens a tokenizer saves against the baseline tokenizer.


def _format(saving: float) -> str:
    """From 2× on, a multiple is easier to grasp than a percentage."""
    if saving >= 2:
        return f"{saving:.1f}× fewer"
    if 0 < saving <= 0.5:
        return f"{1 / saving:.1f}× more"
    return f"{saving - 1:+.0%}"


def _format_interval(saving: float, bounds: Interval) -> str:
    """Both ends are in the figure's own terms, with the lower number first."""
    low, high = bounds
    if saving >= 2:
        return f"[{low:.1f}×, {high:.1f}× fewer]"
    if saving <= 0.5 and low > 0:
        return f"[{1 / high:.1f}×, {1 / low:.1f}× more]"
    return f"[{low - 1:+.0%}, {high - 1:+.0%}]"


def _format_in_sentence(saving: float) -> str:
    """A saving of “6.9× more” would read as a gain, so say what there is more of."""
    figure = _format(saving)
    if "×" in figure:
        return f"{figure} tokens"
    return figure


def _saving_title(comparison: Comparison) -> str | None:
    if not comparison.baseline:
        return None
    return f"Saving against {comparison.labels[comparison.baseline]}"


SAVING = Measure(
    key="saving",
    title="Saving",
    meaning="Against the baseline tokenizer: +76% is 76% more text in each token; 2.3× fewer counts tokens.",
    higher_is_better=True,
    compute=lambda counts: ratio(counts.baseline_tokens, counts.tokens),
    compute_interval=lambda counts: interval_of_ratio(counts.baseline_tokens, counts.tokens),
    compute_rankable=lambda counts: counts.rankable and counts.baseline_rankable,
    needs_baseline=True,
    format=_format,
    format_interval=_format_interval,
    stars_best=True,
    own_title=_saving_title,
    format_in_sentence=_format_in_sentence,
    why_missing="Choose a baseline tokenizer to see savings.",
)


# MERGED How much of the vocabulary a text uses, and how evenly.


VOCABULARY_USED = Measure(
    key="vocabulary_used",
    title="Vocabulary used",
    meaning="The share of the vocabulary that the text uses at least once. It grows with the length of the text.",
    higher_is_better=None,
    compute=lambda counts: counts.distinct_tokens / max(counts.vocabulary_size, 1),
    format=percent,
    is_share=True,
)

RENYI_EFFICIENCY = Measure(
    key="renyi_efficiency",
    title="Rényi efficiency",
    meaning="How evenly the text uses the vocabulary, from 0 to 1. It falls when a few tokens do most of the work.",
    higher_is_better=True,
    compute=lambda counts: counts.renyi_efficiency,
    format=lambda efficiency: f"{efficiency:.3f}",
)


# MERGED How many words are left in one piece.


_WORD = re.compile(r"\S+")


def _count_whole_words(batch: AlignedBatch) -> int:
    return sum(map(_whole_words_in, batch.texts, batch.alignments))


def _whole_words_in(text: str, alignment: Alignment) -> int:
    """The words that exactly one token covers, with nothing lost."""
    spans = [span for span in alignment.spans if span[0] < span[1]]
    whole_words = 0
    first = 0  # The first token that ends after the word's start.
    for word in _WORD.finditer(text):
        start, end = word.span()
        while first < len(spans) and spans[first][1] <= start:
            first += 1
        # Two tokens are enough to tell one from several.
        touching = sum(token_start < end for token_start, _ in spans[first : first + 2])
        if touching == 1 and alignment.lost.isdisjoint(range(start, end)):
            whole_words += 1
    return whole_words


WHOLE_WORDS = Measure(
    key="whole_words",
    title="Words kept whole",
    meaning="The share of words, with any punctuation that touches them, that are a single token.",
    higher_is_better=True,
    compute=lambda counts: ratio(counts.details.get("whole_words"), counts.words),
    count_batch=_count_whole_words,
    format=percent,
    is_share=True,
    why_missing=WORDS_NOT_COUNTED,
)


# MERGED The table of measures. The counting, the rows, the exports, `--measures` and the page's list all follow from
# MERGED it.  To add one: define its `Measure` in a file here, list it below, and give `Row` its field.


__all__ = ["MEASURES", "Measure"]

# In the order in which they are offered.
_TABLE = (
    CHARS_PER_TOKEN,
    PREMIUM,
    TOKENS_PER_WORD,
    BYTES_PER_TOKEN,
    WHOLE_WORDS,
    JOINED_PUNCTUATION,
    CUT_CHARACTERS,
    SAVING,
    WORDS_PER_CONTEXT,
    LOST_SHARE,
    ROUND_TRIP_RATE,
    VOCABULARY_USED,
    RENYI_EFFICIENCY,
)
MEASURES = {measure.key: measure for measure in _TABLE}
