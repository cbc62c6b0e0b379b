"""The tables that describe any result: its corpus, its scores and its checks."""

from collections.abc import Sequence
from dataclasses import replace

from ..comparing.comparison import Comparison
from ..comparing.comparison_tables import reading_table, usual_measures
from ..output.table import Cell, Table
from ..text.scripts import script_name
from .checks import Check
from .partition import TextSummary

# From a field of TextSummary to its column's heading.
_COUNT_HEADINGS = {
    "characters": "Characters",
    "documents": "Documents",
    "duplicates": "Duplicates",
    "dropped_short": "Dropped: short",
    "dropped_list_like": "Dropped: list-like",
    "dropped_for_balance": "Dropped: for balance",
    "held_out": "Held out",
    "trained_on": "Trained on",
}


def corpus_table(summaries: Sequence[TextSummary], notes: Sequence[str] = ()) -> Table:
    counts = [count for count in _COUNT_HEADINGS if _is_worth_a_column(count, summaries)]
    columns = ["File", "Language", "Script", "Encoding"]
    columns += [_COUNT_HEADINGS[count] for count in counts]
    rows = []
    for summary in summaries:
        script = script_name(summary.script) if summary.script else None
        row: list[Cell] = [summary.file, summary.language, script, summary.encoding]
        row += [getattr(summary, count) for count in counts]
        rows.append(row)
    return Table(columns, rows, notes)


def _is_worth_a_column(count: str, summaries: Sequence[TextSummary]) -> bool:
    if not count.startswith("dropped"):
        return True
    return any(getattr(summary, count) for summary in summaries)


def scores_table(comparison: Comparison) -> Table:
    """The size with the fewest tokens is seldom the one to pick, so it is not called the best."""
    table = reading_table(comparison, usual_measures(comparison))
    column = table.columns.index("Standing")
    rows = [list(row) for row in table.rows]
    for row in rows:
        if row[column] == "best":
            row[column] = "fewest tokens"
    return replace(table, rows=rows)


def checks_table(checks: Sequence[Check]) -> Table:
    rows = []
    for check in checks:
        result = "✓ passed" if check.passed else "✗ FAILED"
        if check.warning:
            result = "! warning"
        rows.append([check.name, result, check.detail])
    return Table(["Check", "Result", "Detail"], rows)
