"""A comparison's point, in a plain sentence or two.

A figure that rests on lost text is never quoted, except where the loss is the point. A tokenizer that learned from the
text is never named as a winner, and a further sentence says why.
"""

from collections import Counter
from collections.abc import Callable, Sequence

from ..output.blocks import percent
from .comparison import Comparison, Row
from .measures import Measure

_ALL_LOST = "No figure here can be compared: too much text is lost."
# Every tokenizer beats plain bytes, so a lead over them says nothing.
_BYTES = "bytes"


def finding(comparison: Comparison, measure: Measure) -> str:
    """The measure's own sentence where it has one, or else the range of its figures."""
    own_sentence = _OWN_SENTENCES.get(measure.key)
    sentence = own_sentence(comparison) if own_sentence else None
    return (sentence or _range(comparison, measure)) + _on_trained(comparison, comparison.rows)


def language_finding(comparison: Comparison, code: str) -> str:
    """Which tokenizer needs the fewest tokens for one language, and what the language then costs."""
    rows = comparison.of_language(code)
    sentence = _best_for(comparison, code) + _on_trained(comparison, rows)
    ranked = _ranked(rows)
    if not ranked or comparison.reference is None or code in comparison.reference_codes:
        return sentence
    best = ranked[0]
    if best.premium is None or not best.premium_rankable:
        return sentence
    language = comparison.language_names()[code]
    cost = f"{best.premium:.2f}× as many tokens as {comparison.reference.name}{_if_assumed(best)}"
    return f"{sentence} With {comparison.labels[best.tokenizer]}, {language} takes {cost}."


def _range(comparison: Comparison, measure: Measure) -> str:
    rows = [row for row in comparison.rows if measure.value(row) is not None]
    if not rows:
        return _why_missing(comparison, measure)
    rows = [row for row in rows if measure.rankable(row)]
    if measure.needs_baseline and len(comparison.labels) > 1:
        # The baseline's figure against itself says nothing.
        rows = [row for row in rows if row.tokenizer != comparison.baseline]
    if not rows:
        return _ALL_LOST
    names = comparison.language_names()

    def value(row: Row) -> float:
        return measure.value(row) or 0

    def figure(row: Row) -> str:
        text = measure.format(value(row))
        # A saving of “6.9× more” would read as a gain, so the sentence says what there is more of.
        return f"{text} tokens" if text.endswith(("more", "fewer")) else text

    def located(row: Row) -> str:
        assumed = ", assumed" if measure.is_assumed(row) else ""
        return f"{figure(row)} ({comparison.labels[row.tokenizer]}, {names[row.language]}{assumed})"

    title = measure.title_in(comparison)
    lowest = min(rows, key=value)
    highest = max(rows, key=value)
    if value(lowest) != value(highest):
        return f"{title} runs from {located(lowest)} to {located(highest)}."
    assumed = " (assumed)" if any(map(measure.is_assumed, rows)) else ""
    codes = {row.language for row in rows}
    where = f"each of {len(codes)} languages" if len(codes) > 1 else names[lowest.language]
    return f"{title} is {figure(lowest)}{assumed} in {where}."


def _why_missing(comparison: Comparison, measure: Measure) -> str:
    is_all_deleted = not any(row.tokens or row.rankable for row in comparison.rows)
    if is_all_deleted:
        return _ALL_LOST
    if measure.needs_alignment and comparison.alignment_notes:
        return f"{measure.why_missing} {comparison.alignment_notes[0]}"
    return measure.why_missing


def _leaders(comparison: Comparison) -> str | None:
    """Which tokenizers need the fewest tokens in the most languages."""
    rows = comparison.rows
    if len(comparison.labels) == 1 or not any(row.rankable and row.tokens for row in rows):
        return None
    languages = len(comparison.languages)
    if languages == 1:
        return _best_for(comparison, comparison.languages[0].code)
    if not any(row.verdict for row in rows) and any(row.trained_on for row in rows):
        return "Too few tokenizers here can be ranked to name a leader."
    wins = Counter(row.tokenizer for row in rows if row.verdict == "best")
    if not wins:
        return "In each of these languages, the leading tokenizers are too close to call."

    most_wins = max(wins.values())
    leaders = [label for name, label in comparison.labels.items() if wins[name] == most_wins]
    subject = f"{' and '.join(leaders)} each pack" if len(leaders) > 1 else f"{leaders[0]} packs"
    sentence = f"{subject} the most text into a token in {most_wins} of these {languages} languages."
    return sentence if most_wins > languages / 2 else f"There is no overall winner: {sentence}"


def _best_for(comparison: Comparison, code: str) -> str:
    language = comparison.language_names()[code]
    labels = comparison.labels
    rows = comparison.of_language(code)
    ranked = _ranked(rows)
    if not ranked and any(row.rankable for row in rows):
        return f"No tokenizer here can be ranked for {language}."
    if not ranked:
        return f"Each of these tokenizers loses text in {language}, so none is ranked."

    if tied := [labels[row.tokenizer] for row in ranked if row.verdict == "too close to call"]:
        return f"{', '.join(tied[:-1])} and {tied[-1]} are too close to call for {language}."
    best, *rivals = ranked
    if not rivals:
        return f"{labels[best.tokenizer]} is the only tokenizer here that can be ranked for {language}."
    sentence = f"{labels[best.tokenizer]} needs the fewest tokens for {language}"
    second = rivals[0]
    if second.tokenizer == _BYTES:
        return f"{sentence}."
    return f"{sentence}: {labels[second.tokenizer]} needs {percent(second.tokens / best.tokens - 1)} more."


def _dearest_language(comparison: Comparison) -> str | None:
    rows = [row for row in comparison.rows if row.premium_rankable and row.premium is not None]
    if not rows or comparison.reference is None:
        return None
    dearest = max(rows, key=lambda row: row.premium or 0)
    if dearest.language in comparison.reference_codes:
        return None
    language = comparison.language_names()[dearest.language]
    cost = f"{dearest.premium:.1f}× as many tokens for {language} as for {comparison.reference.name}"
    return f"{comparison.labels[dearest.tokenizer]} needs {cost}{_if_assumed(dearest)}."


def _worst_loss(comparison: Comparison) -> str:
    worst = max(comparison.rows, key=lambda row: row.lost_share)
    if not worst.lost_characters:
        return "None of these tokenizers loses a character in these languages."
    language = comparison.language_names()[worst.language]
    return f"{comparison.labels[worst.tokenizer]} loses {percent(worst.lost_share)} of the text in {language}."


def _ranked(rows: Sequence[Row]) -> list[Row]:
    return sorted((row for row in rows if row.rank), key=lambda row: row.tokens)


def _on_trained(comparison: Comparison, rows: Sequence[Row]) -> str:
    """A further sentence, if any of `rows` was measured on what its tokenizer learned from."""
    labels = list(dict.fromkeys(comparison.labels[row.tokenizer] for row in rows if row.trained_on))
    if not labels:
        return ""
    if len(labels) == 1:
        return f" {labels[0]} learned from this text, which flatters its figures, so it is not ranked."
    return f" {' and '.join(labels)} learned from this text, which flatters their figures, so they are not ranked."


def _if_assumed(row: Row) -> str:
    return " (assumed: the texts could not be checked for alignment)" if row.premium_assumed else ""


_OWN_SENTENCES: dict[str, Callable[[Comparison], str | None]] = {
    "chars_per_token": _leaders,
    "premium": _dearest_language,
    "lost_share": _worst_loss,
}
"""By the measure's key. Each gives None where the range says more."""
