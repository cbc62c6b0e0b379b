"""A comparison as blocks, for the page, the terminal, reports and model cards, and as files to export."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict, fields, replace
from itertools import cycle
from pathlib import Path
from typing import Any

from ..errors import OptionError
from ..output.blocks import Block, Caution, Cell, Details, Finding, Note, Signature, Table, to_csv, without_quotation
from ..output.charts import COLOURS
from ..output.files import write_text
from ..output.html import document, to_html
from ..output.latex import to_latex
from ..output.markdown import to_markdown
from ..output.paper import write_figure
from .charts import (
    MOST_BAR_GROUPS,
    Colours,
    bars,
    bars_alone,
    gini_notes,
    heat_map,
    loss_notes,
    loss_text,
    measure_heading,
    ranking,
    world_map,
)
from .comparison import Comparison, Row
from .findings import finding, language_finding
from .measures import CHARS_PER_TOKEN, MEASURES, PREMIUM, Measure
from .paper import paper_table, wide_paper_table

VIEW_TITLES = {"bars": "Bars", "heat": "Heat map", "map": "World map", "best": "Best for my language"}
EXPORT_FORMATS = {"csv": "csv", "json": "json", "markdown": "md", "latex": "tex"}
"""From each format to its file ending."""

CHART_ENDINGS = (".pdf", ".svg", ".html")
_INTERVALS = "Brackets hold 95% intervals."


def comparison_blocks(
    comparison: Comparison, measure: Measure, colours: Colours, *, view: str | None = None, linked: bool = False
) -> list[Block]:
    """The finding and one picture, for HTML. `view` is a key of `VIEW_TITLES`, and is bars by default.

    Under bars or a map, the figures are folded. Where those cannot be drawn, the heat map stands in.
    """
    if view == "best":
        code = comparison.languages[0].code
        headline = language_finding(comparison, code)
        caveats = loss_notes(comparison, PREMIUM) if comparison.reference else [PREMIUM.why_missing]
        picture: list[Block] = [
            ranking(comparison, code, colours, linked=linked),
            Note("Only the chosen tokenizers are ranked."),
            *map(Note, caveats),
        ]
    else:
        headline = finding(comparison, measure)
        picture = _picture(comparison, measure, colours, view, linked)
    return _framed(comparison, Finding(headline, measure.explanation), picture)


def _picture(comparison: Comparison, measure: Measure, colours: Colours, view: str | None, linked: bool) -> list[Block]:
    table = heat_map(comparison, measure, colours, linked=linked)
    folded_table = Details("The figures, as a table", [table])
    if view == "heat" or not measure.has_figures(comparison):
        return [table]
    if view == "map":
        if any(language.latitude is not None for language in comparison.languages):
            return [world_map(comparison), folded_table]
        return [Note("Only the bundled text has coordinates, so this corpus is shown as a heat map."), table]
    if len(comparison.languages) <= MOST_BAR_GROUPS:
        return [bars(comparison, measure, colours, linked=linked), folded_table]
    return [Note(f"Bars are drawn for up to {MOST_BAR_GROUPS} languages, so these are shown as a heat map."), table]


def _framed(comparison: Comparison, headline: Finding, picture: Sequence[Block]) -> list[Block]:
    """Warnings come before the picture, since they undo its figures. Other notes follow it."""
    notes = [Note(note) for note in comparison.notes if note not in comparison.warnings]
    return [headline, *map(Caution, comparison.warnings), *picture, *notes, Signature(comparison.signature)]


def table_blocks(comparison: Comparison, measure: Measure, table: Table) -> list[Block]:
    """The finding and one table, for the terminal."""
    inequality = Details("Inequality between languages", list(map(Note, gini_notes(comparison))))
    return [Finding(finding(comparison, measure)), table, inequality]


def card_blocks(comparison: Comparison, measure: Measure) -> list[Block]:
    """The finding and one table, for a model card. The first tokenizer is the card's own, and its premium is added."""

    def cell(row: Row) -> str:
        verdict = row.verdict if measure.stars_best else None
        return ", ".join(filter(None, [measure.marked(row, with_interval=True), loss_text(row), verdict]))

    table = wide_table(comparison, measure, cell)
    notes = [f"{measure_heading(comparison, measure)} {_INTERVALS} No text is lost unless a cell says so."]
    table = replace(table, notes=[*notes, *loss_notes(comparison, measure, PREMIUM), *comparison.notes])
    if _has_premiums(comparison) and measure is not PREMIUM:
        name, label = next(iter(comparison.labels.items()))
        premiums = [PREMIUM.marked(row, with_interval=True) for row in comparison.of_tokenizer(name)]
        rows = [[*cells, premium] for cells, premium in zip(table.rows, premiums, strict=True)]
        table = replace(table, columns=[*table.columns, f"{PREMIUM.title_in(comparison)}, {label}"], rows=rows)
    return [Finding(finding(comparison, measure)), table]


def without_quotations(comparison: Comparison) -> Comparison:
    """For a file that is passed on. A note on how a corpus was read may quote a row of it."""
    return replace(
        comparison,
        notes=tuple(map(without_quotation, comparison.notes)),
        warnings=tuple(map(without_quotation, comparison.warnings)),
        alignment_notes=tuple(map(without_quotation, comparison.alignment_notes)),
    )


def usual_measures(comparison: Comparison, *extra: Measure) -> list[Measure]:
    """The columns of a table for people: those that bear on this comparison, and `extra`."""
    measures = [CHARS_PER_TOKEN, MEASURES["tokens_per_word"]]
    if _has_premiums(comparison):
        measures.append(PREMIUM)
    if comparison.baseline:
        measures.append(MEASURES["saving"])
    return list(dict.fromkeys([*measures, *extra, MEASURES["lost_share"]]))


def headline_measure(comparison: Comparison) -> Measure:
    """The premium where languages can be compared, and otherwise the measure that compares tokenizers."""
    return PREMIUM if comparison.reference and len(comparison.languages) > 1 else CHARS_PER_TOKEN


def _has_premiums(comparison: Comparison) -> bool:
    """The reference language's premium over itself does not count."""
    return any(row.premium is not None and row.language not in comparison.reference_codes for row in comparison.rows)


def reading_table(comparison: Comparison, measures: Sequence[Measure]) -> Table:
    """One row for each language and tokenizer, rounded for people."""
    columns = ["Language", "Tokenizer", "Tokens", *(measure.title_in(comparison) for measure in measures), "Standing"]
    rows: list[list[Cell]] = []
    for code, name in comparison.language_names().items():
        for row in comparison.of_language(code):
            figures = [measure.marked(row, with_interval=True) for measure in measures]
            rows.append([name, comparison.labels[row.tokenizer], row.tokens, *figures, _standing(row)])

    guide = f"{_INTERVALS} Characters per token compares tokenizers within a language"
    guide += "; premium compares languages." if PREMIUM in measures else "."
    return Table(columns, rows, [guide, *loss_notes(comparison, *measures), *comparison.notes], comparison.signature)


def _standing(row: Row) -> str:
    if not row.rankable:
        return "loses text"
    if row.trained_on:
        return "learned from this text"
    return row.verdict or ""


def wide_table(comparison: Comparison, measure: Measure, cell: Callable[[Row], str] | None = None) -> Table:
    """One measure as a languages × tokenizers table, as a paper prints it."""
    cell = cell or (lambda row: measure.marked(row, with_interval=True))
    rows = [[name, *map(cell, comparison.of_language(code))] for code, name in comparison.language_names().items()]
    notes = [measure_heading(comparison, measure)]
    if not measure.has_figures(comparison):
        notes.append(measure.why_missing)
    if any(map(measure.interval, comparison.rows)):
        notes.append(_INTERVALS)
    notes += [*loss_notes(comparison, measure), *comparison.notes]
    return Table(["Language", *comparison.labels.values()], rows, notes, comparison.signature)


def export(comparison: Comparison, form: str, measures: Sequence[Measure]) -> str:
    """CSV and JSON hold every field, unrounded. Markdown and LaTeX hold `measures`, rounded."""
    if form == "json":
        return _json_line(as_json(comparison))
    if form == "csv":
        names = {language.code: language.name for language in comparison.languages}
        records = [_record(row, names[row.language]) for row in comparison.rows]
        return to_csv(Table(list(records[0]), [list(each.values()) for each in records], (), comparison.signature))
    if form == "latex":
        return to_latex(paper_table(comparison, measures))
    table = reading_table(comparison, measures)
    return to_markdown(replace(table, notes=[*table.notes, *gini_notes(comparison)]))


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


def export_wide(comparison: Comparison, form: str, measure: Measure) -> str:
    """In CSV and JSON a figure stays an unrounded number, so those that rest on lost text are named separately."""
    if form == "latex":
        return to_latex(wide_paper_table(comparison, measure))
    if form == "markdown":
        return to_markdown(wide_table(comparison, measure))
    lines: list[dict[str, Any]] = []
    for language in comparison.languages:
        rows = comparison.of_language(language.code)
        lines.append(
            {
                "language": language.code,
                "figures": {row.tokenizer: measure.value(row) for row in rows},
                "intervals": {row.tokenizer: measure.interval(row) for row in rows},
                "not_rankable": [row.tokenizer for row in rows if not measure.rankable(row)],
                "assumed": any(map(measure.is_assumed, rows)),
            }
        )
    if form == "json":
        notes = list(comparison.notes)
        return _json_line({"signature": comparison.signature, "measure": measure.key, "notes": notes, "rows": lines})

    assumed = ["assumed"] if any(line["assumed"] for line in lines) else []
    columns = ["language", "language_name", *comparison.labels, "not_rankable", "measure", *assumed]
    cells = []
    for language, line in zip(comparison.languages, lines, strict=True):
        marks = ["; ".join(line["not_rankable"]), measure.key, *(line[key] for key in assumed)]
        cells.append([language.code, language.name, *line["figures"].values(), *marks])
    return to_csv(Table(columns, cells, signature=comparison.signature))


def _json_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, allow_nan=False) + "\n"


def write_chart(path: Path, comparison: Comparison, measure: Measure) -> list[str]:
    """Writes the bars as a PDF or an SVG, or as a web page that opens offline. Gives what the author should know."""
    if not measure.has_figures(comparison):
        raise OptionError(f"No chart was written. {measure.why_missing}")
    colours = dict(zip(comparison.labels, cycle(COLOURS)))
    if path.suffix.lower() != ".html":
        return write_figure(path, bars_alone(comparison, measure, colours), comparison.signature)
    headline = Finding(finding(comparison, measure), measure.explanation)
    html = to_html(*_framed(comparison, headline, [bars(comparison, measure, colours)]))
    write_text(path, document(measure.title_in(comparison), f'<div id="results">{html}</div>'))
    return []
