"""A training's outcome in a few sentences."""

from collections.abc import Sequence

from ...comparing.comparison import Comparison, Row
from .training_result import Training


def training_findings(training: Training) -> list[str]:
    """Of the recommended size: what the method achieved and at what price, then how it stands among the baselines."""
    result = training.featured
    if not result.passed:
        return [result.failure]
    findings = [evidence.finding for evidence in result.evidence if evidence.finding]
    if training.comparison:
        standing = _standing(training.comparison, result.tokenizer.name, training.baselines)
        return [*findings, standing]
    return findings or [f"{result.tokenizer.label} is ready."]


def training_notes(training: Training) -> list[str]:
    """Those about the whole run, then each size's."""
    notes = list(training.notes)
    for result in training.results:
        notes += result.notes
    return list(dict.fromkeys(notes))


def _standing(comparison: Comparison, name: str, baselines: Sequence[str]) -> str:
    rows = comparison.of_tokenizer(name)
    if any(row.trained_on for row in rows):
        return _on_learned_text(comparison, rows)
    opening = f"On text that it never saw, {comparison.labels[name]}"
    best_baselines = [_best_baseline(comparison, row.language, baselines) for row in rows]
    if len(rows) == 1:
        standing = opening + _in_one_language(comparison, rows[0], best_baselines[0])
    else:
        standing = opening + _in_several_languages(rows, best_baselines)
    flattered = dict.fromkeys(comparison.labels[row.tokenizer] for row in comparison.rows if row.trained_on)
    if flattered:
        return f"{standing} Not ranked, for having learned from this text: {', '.join(flattered)}."
    return standing


def _on_learned_text(comparison: Comparison, rows: Sequence[Row]) -> str:
    label = comparison.labels[rows[0].tokenizer]
    finding = f"{label} learned from part of the test text, which flatters it, so it is not ranked"
    if len(rows) == 1:
        return f"{finding}. There it fits {rows[0].chars_per_token or 0:.2f} characters in a token."
    names = {language.code: language.name for language in comparison.languages}
    return f"{finding} in {', '.join(names[row.language] for row in rows if row.trained_on)}."


def _best_baseline(comparison: Comparison, code: str, baselines: Sequence[str]) -> Row | None:
    rows = comparison.of_language(code)
    contenders = [row for row in rows if row.tokenizer in baselines and row.rankable and not row.trained_on]
    return min(contenders, key=lambda row: row.tokens, default=None)


def _in_one_language(comparison: Comparison, row: Row, best: Row | None) -> str:
    fit = f" fits {row.chars_per_token or 0:.2f} characters in a token"
    if not row.rankable:
        return f"{fit}, but loses too much of that text to be ranked."
    if best is None:
        return f"{fit}."
    finding = f"{fit}. The best baseline, {comparison.labels[best.tokenizer]}, fits {best.chars_per_token or 0:.2f}"
    if best.tokenizer in row.too_close_to:
        return f"{finding}, which is too close to call."
    return f"{finding}."


def _in_several_languages(rows: Sequence[Row], best_baselines: Sequence[Row | None]) -> str:
    """Languages are counted, never pooled: a character is not worth the same in each."""
    if not any(best_baselines):
        return f" has a score for each of its {len(rows)} languages in the table."
    wins = 0
    too_close = 0
    for row, best in zip(rows, best_baselines, strict=True):
        if best and best.tokenizer in row.too_close_to:
            too_close += 1
        elif row.rankable and (best is None or row.tokens < best.tokens):
            wins += 1
    finding = f" needs fewer tokens than every baseline in {wins} of {len(rows)} languages"
    if too_close:
        return f"{finding}, and is too close to call in {too_close}."
    return f"{finding}."
