"""The report: one HTML file that opens offline, with a text cut and a comparison of languages."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ..comparing.comparison import Comparison
from ..comparing.comparison_tables import reading_table, usual_measures
from ..comparing.measures import Measure
from ..output.document import document
from ..output.markup import notes_html, signature_html, table_html
from ..splitting.segments import Split
from ..tokenizer.handle import Tokenizer
from ..tokenizer.signature import signature_of
from .compact_views import compact_comparison_html, compact_splits_html

REPORT_CHARACTERS = 10_000
"""How much of the text a report shows cut."""
_TITLE = "tokenloupe report"


def report_html(
    tokenizers: Sequence[Tokenizer],
    splits: Mapping[str, Split],
    comparison: Comparison,
    measure: Measure,
    colours: Mapping[str, str],
    *,
    options: Sequence[str] = (),
    notes: Sequence[str] = (),
    view: str | None = None,
) -> str:
    """The whole document. `splits` and `colours` are by tokenizer name.

    The splits hold the segments of the text's first `REPORT_CHARACTERS`. `options` are those that it was cut and is
    shown with, as a link names them: `bos_eos`, `specials_as_text` and `raw`. `notes` end the report.
    """
    named_options = ",".join(options) or "none"
    signature = signature_of(tokenizers, "text:as shown", f"options:{named_options}")
    table = reading_table(comparison, usual_measures(comparison, measure))
    parts = [
        '<h2 class="tl-section">The text, cut</h2>',
        compact_splits_html(tokenizers, splits, colours, shown_characters=REPORT_CHARACTERS, raw="raw" in options),
        signature_html(signature),
        '<h2 class="tl-section">What each language costs</h2>',
        compact_comparison_html(comparison, measure, colours, view=view),
        table_html(replace(table, notes=()), "Measures"),  # The chart above has the notes.
        notes_html(notes),
    ]
    results = "".join(parts)
    return document(_TITLE, f'<h1>{_TITLE}</h1><div id="results">{results}</div>')
