"""A comparison as tables and as JSON, and the marks that all its views share."""

import json
from collections.abc import Sequence
from dataclasses import asdict, fields
from typing import Any

from ..output.numbers import percent
from ..output.table import Cell, Table, to_csv, to_latex, to_markdown
from ..tokenizer.loss import NOT_RANKABLE
from .comparison import Comparison, Inequality, Row
from .measure import Measure
from .measures.compression import CHARS_PER_TOKEN
from .measures.fertility import TOKENS_PER_WORD
from .measures.lost_share import LOST_SHARE
from .measures.premium import PREMIUM
from .measures.saving import SAVING

MOST_BARS = 24
BARS_LEGEND = "Lines are 95% intervals. A hollow bar with † is not rankable: over 1% of the text is lost."
GINI_MEANING = "Gini: how unequal the cost is across these languages, from 0 (all equal) to 1. Lower is fairer."
EXPORT_FORMATS = {"csv": "csv", "json": "json", "markdown": "md", "latex": "tex"}
"""Each with its file ending."""


def export(comparison: Comparison, form: str, measures: Sequence[Measure]) -> str:
    """CSV and JSON hold every field; Markdown and LaTeX hold `measures`, rounded."""
    if form == "json":
        return json.dumps(as_json(comparison), ensure_ascii=False, allow_nan=False) + "\n"
    if form == "csv":
        return to_csv(data_table(comparison))
    if form == "markdown":
        return to_markdown(reading_table(comparison, measures))
    return to_latex(reading_table(comparison, measures))


def as_json(comparison: Comparison) -> dict[str, Any]:
    return {
        "signature": comparison.signature,
        "reference": comparison.reference.code if comparison.reference else None,
        "baseline": comparison.baseline,
        "context": comparison.context,
        "notes": list(comparison.notes),
        "warnings": list(comparison.warnings),
        "rows": [asdict(row) for row in comparison.rows],
        "inequality": [asdict(inequality) for inequality in comparison.inequality],
    }


def data_table(comparison: Comparison) -> Table:
    """Every field, unrounded, for CSV."""
    names = {language.code: language.name for language in comparison.languages}
    records = [_record(row, names[row.language]) for row in comparison.rows]
    rows = [list(record.values()) for record in records]
    return Table(list(records[0]), rows, signature=comparison.signature)


def _record(row: Row, language_name: str) -> dict[str, Cell]:
    """A row's cells by heading. An interval takes two, and the language's name follows its code."""
    record: dict[str, Cell] = {}
    for field in fields(row):
        value = getattr(row, field.name)
        if field.name.endswith("_interval"):
            key = field.name.removesuffix("_interval")
            record[f"{key}_low"], record[f"{key}_high"] = value or (None, None)
        elif isinstance(value, tuple):
            record[field.name] = "; ".join(value)
        else:
            record[field.name] = value
        if field.name == "language":
            record["language_name"] = language_name
    return record


def reading_table(comparison: Comparison, measures: Sequence[Measure]) -> Table:
    """One row for each language and tokenizer, rounded for people."""
    titles = [measure.title_in(comparison) for measure in measures]
    columns = ["Language", "Tokenizer", "Tokens", *titles, "Standing"]
    rows: list[list[Cell]] = []
    for language in comparison.languages:
        for row in comparison.of_language(language.code):
            figures = [marked(measure, row, with_interval=True) for measure in measures]
            rows.append([language.title, comparison.labels[row.tokenizer], row.tokens, *figures, _standing(row)])
    return Table(columns, rows, _reading_notes(comparison, measures), comparison.signature)


def _reading_notes(comparison: Comparison, measures: Sequence[Measure]) -> list[str]:
    guide = "Brackets hold 95% intervals. Characters per token compares tokenizers within a language"
    if comparison.reference:
        guide += "; premium compares languages"
    notes = [f"{guide}."]

    if not all(all_rankable(comparison, measure) for measure in measures):
        notes.append(f"† {NOT_RANKABLE}")

    ginis = []
    for inequality in comparison.inequality:
        if inequality.gini is not None:
            ginis.append(f"{comparison.labels[inequality.tokenizer]} {gini_text(inequality)}")
    if ginis:
        notes.append(f"{GINI_MEANING} {', '.join(ginis)}.")
    return [*notes, *comparison.notes]


def _standing(row: Row) -> str:
    if not row.rankable:
        return "not rankable"
    if row.trained_on:
        return "learned from this text"
    return row.verdict or ""


def usual_measures(comparison: Comparison, *extra: Measure) -> list[Measure]:
    """The columns of a table for people: those that every reader wants, and `extra`."""
    measures = [CHARS_PER_TOKEN, TOKENS_PER_WORD]
    if comparison.reference:
        measures.append(PREMIUM)
    if comparison.baseline:
        measures.append(SAVING)
    measures += [*extra, LOST_SHARE]
    return list(dict.fromkeys(measures))


def has_figures(comparison: Comparison, measure: Measure) -> bool:
    return any(measure.value(row) is not None for row in comparison.rows)


def suits_bars(comparison: Comparison, measure: Measure) -> bool:
    return has_figures(comparison, measure) and len(comparison.languages) <= MOST_BARS


def bar_end(measure: Measure, row: Row) -> float:
    """How far a bar reaches, with the line of its interval."""
    if bounds := measure.interval(row):
        return bounds[1]
    return measure.value(row) or 0


def all_rankable(comparison: Comparison, measure: Measure) -> bool:
    return all(map(measure.rankable, comparison.rows))


def marked(measure: Measure, row: Row, *, with_interval: bool = False) -> str:
    """The figure, with † if it is not rankable."""
    text = measure.text(row, with_interval=with_interval)
    if measure.value(row) is None or measure.rankable(row):
        return text
    return f"{text} †"


def gini_text(inequality: Inequality) -> str:
    text = "–" if inequality.gini is None else f"{inequality.gini:.3f}"
    if inequality.assumed:
        text += " (assumed)"
    if inequality.rankable:
        return text
    return f"{text} †"


def loss_text(row: Row) -> str:
    if not row.lost_characters:
        return ""
    return f"loses {percent(row.lost_share)}"
