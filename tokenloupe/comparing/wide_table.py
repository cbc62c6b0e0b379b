"""One measure as a languages × tokenizers table, as a paper prints it."""

import json

from ..output.table import Cell, Table, to_csv, to_latex, to_markdown
from ..tokenizer.loss import NOT_RANKABLE
from .comparison import Comparison, Row
from .comparison_tables import all_rankable, has_figures, marked
from .measure import Measure


def export_wide(comparison: Comparison, form: str, measure: Measure) -> str:
    """CSV and JSON are unrounded."""
    if form == "json":
        return json.dumps(_as_json(comparison, measure), ensure_ascii=False, allow_nan=False) + "\n"
    if form == "csv":
        return to_csv(_data_table(comparison, measure))
    if form == "markdown":
        return to_markdown(wide_table(comparison, measure))
    return to_latex(wide_table(comparison, measure))


def wide_table(comparison: Comparison, measure: Measure) -> Table:
    rows = []
    for language in comparison.languages:
        figures = [marked(measure, row, with_interval=True) for row in comparison.of_language(language.code)]
        rows.append([language.title, *figures])

    notes = [f"{measure.title_in(comparison)}. {measure.direction}".strip()]
    if not has_figures(comparison, measure):
        notes.append(measure.why_missing)
    if any(map(measure.interval, comparison.rows)):
        notes.append("Brackets hold 95% intervals.")
    if not all_rankable(comparison, measure):
        notes.append(f"† {NOT_RANKABLE}")
    return Table(["Language", *comparison.labels.values()], rows, [*notes, *comparison.notes], comparison.signature)


def _data_table(comparison: Comparison, measure: Measure) -> Table:
    """A figure stays a number, so those that are not rankable are named in a column of their own."""
    has_assumed = any(map(measure.is_assumed, comparison.rows))
    lines: list[list[Cell]] = []
    for language in comparison.languages:
        rows = comparison.of_language(language.code)
        figures = map(measure.value, rows)
        not_rankable = "; ".join(_not_rankable(rows, measure))
        assumed = [any(map(measure.is_assumed, rows))] if has_assumed else []
        lines.append([language.code, language.name, *figures, not_rankable, measure.key, *assumed])
    columns = ["language", "language_name", *comparison.labels, "not_rankable", "measure"]
    if has_assumed:
        columns.append("assumed")
    return Table(columns, lines, signature=comparison.signature)


def _as_json(comparison: Comparison, measure: Measure) -> dict[str, object]:
    lines = []
    for language in comparison.languages:
        rows = comparison.of_language(language.code)
        lines.append(
            {
                "language": language.code,
                "figures": {row.tokenizer: measure.value(row) for row in rows},
                "intervals": {row.tokenizer: measure.interval(row) for row in rows},
                "not_rankable": _not_rankable(rows, measure),
                "assumed": any(map(measure.is_assumed, rows)),
            }
        )
    return {"signature": comparison.signature, "measure": measure.key, "notes": list(comparison.notes), "rows": lines}


def _not_rankable(rows: list[Row], measure: Measure) -> list[str]:
    return [row.tokenizer for row in rows if not measure.rankable(row)]
