"""What a language costs beside the reference language, for the same content."""

from ..comparison import Comparison
from ..findings import if_assumed, language_name
from ..measure import Measure
from ..row_counts import interval_of_ratio, ratio


def _title(comparison: Comparison) -> str | None:
    if comparison.reference is None:
        return None
    return f"Premium over {comparison.reference.name}"


def _finding(comparison: Comparison) -> str | None:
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
    own_title=_title,
    own_finding=_finding,
    why_missing="There is no premium without aligned texts and a reference language.",
)
