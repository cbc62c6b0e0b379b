"""A comparison in HTML: a sortable heat map, a ranked list for one language, and bars."""

from collections.abc import Mapping

from ..output.markup import escape, name_html, notes_html, scrolling, signature_html
from ..text.languages import Language
from ..tokenizer.loss import NOT_RANKABLE
from .comparison import Comparison, Row
from .comparison_tables import BARS_LEGEND, GINI_MEANING, all_rankable, bar_end, gini_text, loss_text, marked
from .measure import Measure
from .measures.compression import CHARS_PER_TOKEN
from .measures.premium import PREMIUM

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
