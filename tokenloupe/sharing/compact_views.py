"""A split and a comparison as HTML that needs no server behind it. The report and the embed both show these."""

from collections.abc import Mapping, Sequence

from ..comparing.comparison import Comparison
from ..comparing.comparison_html import bars_html, heat_map_html, ranking_html
from ..comparing.comparison_tables import suits_bars
from ..comparing.findings import cost_finding, finding, language_finding
from ..comparing.measures import Measure
from ..output.markup import finding_html, notes_html, signature_html
from ..splitting.segments import Split
from ..splitting.split_html import splits_html
from ..tokenizer.handle import Tokenizer


def compact_splits_html(
    tokenizers: Sequence[Tokenizer],
    splits: Mapping[str, Split],
    colours: Mapping[str, str],
    *,
    shown_characters: int,
    raw: bool = False,
) -> str:
    """`splits` and `colours` are by tokenizer name. A tokenizer that has no split is left out.

    The splits hold the segments of the text's first `shown_characters`.
    """
    results = []
    for tokenizer in tokenizers:
        if tokenizer.name in splits:
            results.append((tokenizer, colours[tokenizer.name], splits[tokenizer.name]))
    html = splits_html(results, raw=raw, buttons=False)
    if any(split.characters > shown_characters for split in splits.values()):
        html += notes_html([f"The first {shown_characters:,} characters are shown. The figures count the whole text."])
    return html


def compact_comparison_html(
    comparison: Comparison, measure: Measure, colours: Mapping[str, str], *, view: str | None = None
) -> str:
    """`view` is the Languages tab's, as a link names it. Only the bundled text has the coordinates for a `map`."""
    if view == "best":
        code = comparison.languages[0].code
        headline = f"{language_finding(comparison, code)} {cost_finding(comparison, code)}".strip()
        html = finding_html(headline, measure.explanation) + notes_html(comparison.notes)
        return html + ranking_html(comparison, code, colours, linked=False) + signature_html(comparison.signature)
    html = finding_html(finding(comparison, measure), measure.explanation)
    if view == "map" and any(language.latitude is not None for language in comparison.languages):
        from .map_image import map_html  # Plotly is slow to import.

        html += map_html(comparison, measure)
    elif suits_bars(comparison, measure):
        html += bars_html(comparison, measure, colours)
    html += notes_html(comparison.notes)
    return html + heat_map_html(comparison, measure, colours, linked=False)
