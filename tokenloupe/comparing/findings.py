"""A comparison's point in one plain sentence."""

from collections import Counter
from collections.abc import Sequence

from ..output.numbers import percent
from .comparison import Comparison, Row
from .measure import Measure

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
