"""What adapting did to each language's cost, in words."""

from collections.abc import Iterator
from dataclasses import dataclass

from ...comparing.comparison import Comparison, Row
from ...output.numbers import percent
from ..made import WARNING

_WORRYING_RATIO = 1.1


@dataclass(frozen=True)
class _Change:
    language: str
    before: Row
    after: Row

    @property
    def ratio(self) -> float:
        return self.after.tokens / max(self.before.tokens, 1)


def changes_sentence(comparison: Comparison, base_name: str, label: str) -> str:
    """Tokens are not compared where the base loses the text, since that made its count low."""
    counts = []
    losses = []
    for change in _changes(comparison, base_name, label):
        if change.before.rankable:
            caveat = ""
            if change.before.trained_on:
                caveat = " (on text that the base learned from)"
            elif change.after.trained_on:
                caveat = " (on text that it partly learned from)"
            counts.append(f"{change.language} {change.ratio - 1:+.1%}{caveat}")
        else:
            before = percent(change.before.lost_share)
            after = percent(change.after.lost_share)
            losses.append(f"The share of {change.language} that is lost goes from {before} to {after}.")
    sentences = []
    if counts:
        listed = "; ".join(counts)
        sentences.append(f"The token count changes by: {listed}.")
    return " ".join(losses + sentences)


def cost_warnings(comparison: Comparison, base_name: str, label: str, remedy: str) -> list[str]:
    warnings = []
    for change in _changes(comparison, base_name, label):
        if change.before.rankable and change.ratio > _WORRYING_RATIO:
            warnings.append(
                f"{WARNING}{change.language} gets longer, to {change.ratio:.2f}× the base's tokens, "
                f"and the model has not seen it cut so. {remedy}"
            )
    return warnings


def _changes(comparison: Comparison, base_name: str, label: str) -> Iterator[_Change]:
    rows = zip(comparison.of_tokenizer(base_name), comparison.of_tokenizer(label), strict=True)
    for language, (before, after) in zip(comparison.languages, rows, strict=True):
        yield _Change(language.name, before, after)
