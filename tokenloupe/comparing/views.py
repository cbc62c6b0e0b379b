"""A comparison in HTML: a sortable heat map, a ranked list for one language, and bars."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, fields
from typing import Any

from ..output.blocks import Cell, Table, percent, to_csv
from ..output.html import escape, name_html, notes_html, scrolling, signature_html
from ..output.latex import to_latex
from ..output.markdown import to_markdown
from ..text.languages import Language
from ..tokenizer.handle import NOT_RANKABLE
from .comparison import Comparison, Inequality, Row
from .measures import CHARS_PER_TOKEN, LOST_SHARE, PREMIUM, SAVING, TOKENS_PER_WORD, Measure

# MERGED A comparison as tables and as JSON, and the marks that all its views share.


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


# MERGED One measure as a languages × tokenizers table, as a paper prints it.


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


# MERGED A comparison in HTML: a sortable heat map, a ranked list for one language, and bars.


_VERDICT_SIGNS = {"best": " ★", "too close to call": " ≈", None: ""}


def heat_map_html(comparison: Comparison, measure: Measure, colours: Mapping[str, str], *, linked: bool = True) -> str:
    """`linked` is for the page, where a figure opens its text in the Split tab."""
    head = _sorting_heading("Language")
    for name, label in comparison.labels.items():
        head += _sorting_heading(name_html(label, colours[name]))

    shades = _shades(comparison, measure)
    row_at = {(row.tokenizer, row.language): row for row in comparison.rows}
    lines = []
    for language in comparison.languages:
        cells = [_cell(row_at[name, language.code], measure, shades, linked) for name in comparison.labels]
        lines.append(f"<tr>{_language_heading(language)}{''.join(cells)}</tr>")
    body = "".join(lines)

    foot = _gini_foot(comparison)
    table = f'<table class="tl-table tl-heat"><thead><tr>{head}</tr></thead><tbody>{body}</tbody>{foot}</table>'
    notes = [_heat_map_guide(comparison, measure, linked)]
    if not all_rankable(comparison, measure):
        notes.append(f"† {NOT_RANKABLE}")
    if foot:
        notes.append(GINI_MEANING)
    return scrolling(table, "Results") + notes_html(notes) + signature_html(comparison.signature)


def _shades(comparison: Comparison, measure: Measure) -> dict[float, float]:
    """From each rankable figure to its shade, from 0 to 1.

    Shading by rank keeps a few extreme languages from washing out the rest.
    """
    values = []
    for row in comparison.rows:
        value = measure.value(row)
        if value is not None and measure.rankable(row):
            values.append(value)
    last_place = max(len(values) - 1, 1)
    shades: dict[float, float] = {}
    for place, value in enumerate(sorted(values)):
        shades.setdefault(value, place / last_place)
    return shades


def _sorting_heading(content: str) -> str:
    return f'<th scope="col"><button type="button">{content}</button></th>'


def _language_heading(language: Language) -> str:
    name = escape(language.name)
    code = escape(language.code) if language.code != language.name else ""
    return f'<th scope="row" data-value="{name}"><bdi>{name}</bdi><small>{code}</small></th>'


def _cell(row: Row, measure: Measure, shades: Mapping[float, float], linked: bool) -> str:
    value = measure.value(row)
    # A cell with no `data-value` sinks to the bottom, whichever way its column is sorted.
    if value is None:
        attributes = ""
    elif measure.rankable(row):
        attributes = f'style="--heat:{shades[value]:.2f}" data-value="{value}"'
    else:
        attributes = 'class="unranked"'

    content = escape(marked(measure, row))
    if value is not None and measure.stars_best:
        content += _VERDICT_SIGNS[row.verdict]
    for detail in (measure.interval_text(row), loss_text(row)):
        if detail:
            content += f"<small>{escape(detail)}</small>"

    if not linked:
        return f"<td {attributes}><div>{content}</div></td>"
    button = f'<button type="button" tabindex="-1" data-language="{escape(row.language)}">{content}</button>'
    return f"<td {attributes}>{button}</td>"


def _gini_foot(comparison: Comparison) -> str:
    if all(inequality.gini is None for inequality in comparison.inequality):
        return ""
    cells = "".join(f"<td>{gini_text(inequality)}</td>" for inequality in comparison.inequality)
    return f'<tfoot><tr><th scope="row">Gini of cost</th>{cells}</tr></tfoot>'


def _heat_map_guide(comparison: Comparison, measure: Measure, linked: bool) -> str:
    guide = (
        f"{measure.title_in(comparison)}; stronger shading is a higher value, and brackets hold the 95% interval. "
        "★ fewest tokens in that language; ≈ too close to call. Choose a heading to sort"
    )
    if linked:
        guide += ", or a figure (the arrow keys reach them) to see that text cut"
    return f"{guide}."


def ranking_html(comparison: Comparison, code: str, colours: Mapping[str, str], *, linked: bool = True) -> str:
    rows = sorted(comparison.of_language(code), key=lambda row: (not row.rankable, row.trained_on, row.tokens))
    rankable = [row for row in rows if row.rankable]
    widest = max((row.chars_per_token or 0 for row in rankable), default=1)
    items = [_ranking_item(comparison, row, colours[row.tokenizer], widest, linked) for row in rows]
    return f'<ol class="tl-ranking">{"".join(items)}</ol>'


def _ranking_item(comparison: Comparison, row: Row, colour: str, widest: float, linked: bool) -> str:
    name = name_html(comparison.labels[row.tokenizer], colour)
    content = f"<b>{name}</b>"
    if linked:
        content = f'<button type="button" data-language="{escape(row.language)}">{name}</button>'
    if row.trained_on:
        content += '<span class="tl-tag bad">learned from this text</span>'
    if row.verdict == "best":
        content += '<span class="tl-tag">best</span>'
    if row.rankable:
        width = (row.chars_per_token or 0) / widest
        content += f'<span class="tl-bar" style="width:{width:.1%};background:{colour}"></span>'
    else:
        content += '<span class="tl-tag bad">not rankable</span>'
    content += f"<small>{escape(_ranking_remarks(comparison, row))}</small>"
    return f"<li><b>{row.rank or '–'}</b><div>{content}</div></li>"


def _ranking_remarks(comparison: Comparison, row: Row) -> str:
    remarks = [f"{CHARS_PER_TOKEN.text(row, with_interval=True)} chars per token", f"{row.tokens:,} tokens"]
    reference = comparison.reference
    if reference and row.language not in comparison.reference_codes and row.premium is not None:
        remarks.append(f"{marked(PREMIUM, row, with_interval=True)} the tokens of {reference.name}")
    if row.lost_characters:
        remarks.append(loss_text(row))
    if row.too_close_to:
        rivals = ", ".join(comparison.labels[name] for name in row.too_close_to)
        remarks.append(f"too close to call against {rivals}")
    return " · ".join(remarks)


def bars_html(comparison: Comparison, measure: Measure, colours: Mapping[str, str]) -> str:
    """The bar chart with no script, for a report or an embed of any width."""
    widest = max(bar_end(measure, row) for row in comparison.rows) or 1
    sections = []
    for language in comparison.languages:
        bars = ""
        for row in comparison.of_language(language.code):
            label = escape(comparison.labels[row.tokenizer])
            bar = _bar(measure, row, colours[row.tokenizer], widest)
            bars += f"<bdi>{label}</bdi><div>{bar}</div><span>{escape(marked(measure, row))}</span>"
        sections.append(f"<section><h3><bdi>{escape(language.name)}</bdi></h3>{bars}</section>")
    return f'<div class="tl-bars">{"".join(sections)}</div>' + notes_html([BARS_LEGEND])


def _bar(measure: Measure, row: Row, colour: str, widest: float) -> str:
    paint = f"background:{colour}"
    if not measure.rankable(row):
        paint = f"border:1px dashed;border-color:{colour}"
    width = (measure.value(row) or 0) / widest
    bar = f'<span class="tl-bar" style="width:{width:.1%};{paint}"></span>'
    if bounds := measure.interval(row):
        low, high = bounds
        bar += f'<i style="left:{low / widest:.1%};width:{(high - low) / widest:.1%}"></i>'
    return bar
