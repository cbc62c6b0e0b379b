"""Plotly charts. Their text takes its colour from the page, so one figure serves light and dark."""

import textwrap
from collections.abc import Mapping, Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

import plotly.graph_objects as go
from plotly.colors import sample_colorscale

from ..errors import OptionError
from ..output.charts import COLOURS, INK, MARGIN, THEMES, WIDTH, Theme, blank_figure, label, svg_document, svg_text
from ..output.files import check_file_is_writable, write_text
from ..output.html import document, escape, finding_html, notes_html, signature_html
from ..text.languages import Language
from .comparison import Comparison, Row
from .measures import Measure, finding
from .views import BARS_LEGEND, bar_end, bars_html, has_figures, loss_text, marked

# MERGED Plotly charts. Their text takes its colour from the page, so one figure serves light and dark.


# Where to write each region's name, as longitude and latitude.
_REGIONS = {
    "North America": (-105, 47),
    "South America": (-45, -32),
    "Europe": (-18, 52),
    "Africa": (-5, -12),
    "Asia": (95, 52),
    "Oceania": (135, -28),
}
_CROSSES = {"symbol": "x-thin", "size": 7, "line": {"width": 1.5, "color": INK}}

# How a bar is drawn, by whether it is rankable.
_OUTLINE_WIDTH = {True: 0, False: 1}
_HATCHING = {True: "", False: "x"}


def bar_chart(comparison: Comparison, measure: Measure, colours: Mapping[str, str]) -> go.Figure:
    figure = blank_figure(420)
    names = {language.code: label(language.name) for language in comparison.languages}
    for name, tokenizer in comparison.labels.items():
        _add_bars(figure, label(tokenizer), comparison.of_tokenizer(name), measure, colours[name], names)
    figure.update_layout(barmode="group", showlegend=True)
    figure.update_xaxes(tickvals=list(range(len(names))), ticktext=list(names.values()), showgrid=False, zeroline=False)
    tick_format = ".1~%" if measure.is_share else None
    figure.update_yaxes(title=label(measure.title_in(comparison)), tickformat=tick_format)
    return figure


def _add_bars(
    figure: go.Figure, tokenizer: str, rows: Sequence[Row], measure: Measure, colour: str, names: Mapping[str, str]
) -> None:
    """One tokenizer's bar in each language."""
    rankable = [measure.rankable(row) for row in rows]
    figure.add_bar(
        name=tokenizer,
        x=list(range(len(rows))),
        y=[measure.value(row) for row in rows],
        customdata=[row.language for row in rows],
        marker={
            "color": colour,
            "line": {"color": colour, "width": [_OUTLINE_WIDTH[is_rankable] for is_rankable in rankable]},
            "pattern": {"shape": [_HATCHING[is_rankable] for is_rankable in rankable], "fgcolor": colour},
        },
        error_y=_error_bars(rows, measure),
        text=[_mark(measure, row) for row in rows],
        textposition="outside",
        constraintext="none",
        cliponaxis=False,
        hovertext=[_hover(f"{tokenizer}, {names[row.language]}", measure, row) for row in rows],
        hoverinfo="text",
    )


def _mark(measure: Measure, row: Row) -> str:
    marks = ["assumed" if measure.is_assumed(row) else "", "" if measure.rankable(row) else "†"]
    return " ".join(filter(None, marks))


def _error_bars(rows: Sequence[Row], measure: Measure) -> dict[str, Any]:
    below: list[float | None] = []
    above: list[float | None] = []
    for row in rows:
        value = measure.value(row)
        bounds = measure.interval(row)
        if value and bounds:
            below.append(value - bounds[0])
            above.append(bounds[1] - value)
        else:
            below.append(None)
            above.append(None)
    return {"arrayminus": below, "array": above, "thickness": 1, "width": 2, "color": INK}


def world_map(comparison: Comparison, measure: Measure, tokenizer: str) -> go.Figure:
    """Premiums at their languages' coordinates. There are no coastlines: Plotly would fetch them from a third party."""
    languages = {language.code: language for language in comparison.languages}
    rankable = []
    not_rankable = []
    for row in comparison.of_tokenizer(tokenizer):
        if languages[row.language].latitude is None or not row.premium:
            continue
        if row.premium_rankable:
            rankable.append(row)
        else:
            not_rankable.append(row)
    rankable.sort(key=_premium)

    figure = blank_figure(500)
    dots = _charts_dots([_premium(row) for row in rankable])
    _add_places(figure, "a language: the larger the dot, the dearer", rankable, dots, measure, languages)
    _add_places(figure, "not rankable", not_rankable, _CROSSES, measure, languages)
    for region, (longitude, latitude) in _REGIONS.items():
        figure.add_annotation(x=longitude, y=latitude, text=region, showarrow=False)
    figure.update_xaxes(range=[-180, 185], dtick=60, ticksuffix="°", fixedrange=False, constrain="domain")
    figure.update_yaxes(
        range=[-58, 80], dtick=30, ticksuffix="°", fixedrange=False, scaleanchor="x", constrain="domain"
    )
    return figure.update_layout(showlegend=True)


def _premium(row: Row) -> float:
    return row.premium or 0


def _charts_dots(premiums: Sequence[float]) -> dict[str, Any]:
    """Markers that grow and darken with `premiums`, which are in rising order."""
    top = 2
    if premiums:
        # The scale stops short of the few dearest languages, which would otherwise take all of it.
        ninetieth_percentile = premiums[int(0.9 * (len(premiums) - 1))]
        top = max(round(ninetieth_percentile), top)
    ticks = list(range(1, top + 1))
    tick_texts = [f"{tick}×" for tick in ticks]
    tick_texts[-1] += "+"
    return {
        "color": premiums,
        "colorscale": ["#fde047", "#f97316", "#db2777", "#6d28d9"],
        "cmin": 1,
        "cmax": top,
        "size": [5 + 7 * min(premium / top, 1.5) for premium in premiums],
        "line": {"width": 0.5, "color": INK},
        "colorbar": {"title": "Premium", "thickness": 10, "outlinewidth": 0, "tickvals": ticks, "ticktext": tick_texts},
    }


def _add_places(
    figure: go.Figure,
    legend: str,
    rows: Sequence[Row],
    marker: Mapping[str, Any],
    measure: Measure,
    languages: Mapping[str, Language],
) -> None:
    figure.add_scatter(
        name=legend,
        mode="markers",
        x=[languages[row.language].longitude for row in rows],
        y=[languages[row.language].latitude for row in rows],
        customdata=[row.language for row in rows],
        marker=marker,
        hovertext=[_hover(label(languages[row.language].name), measure, row) for row in rows],
        hoverinfo="text",
    )


def _hover(heading: str, measure: Measure, row: Row) -> str:
    lines = [f"<b>{heading}</b>", label(measure.text(row, with_interval=True))]
    if row.lost_characters:
        lines.append(label(loss_text(row)))
    if not measure.rankable(row):
        lines.append("not rankable")
    return "<br>".join(lines)


# MERGED A comparison's bar chart as SVG.


_BAR_HEIGHT = 15
_BARS_LEFT = 210
_ROOM_FOR_FIGURES = 200
_BOLD = 'font-weight="600"'


def chart_svg(comparison: Comparison, measure: Measure, colours: Mapping[str, str], theme: Theme) -> str:
    """Horizontal bars, each named, so that neither a legend nor colour is needed to read it."""
    longest = max(bar_end(measure, row) for row in comparison.rows) or 1
    scale = (WIDTH - _BARS_LEFT - _ROOM_FOR_FIGURES) / longest

    heading = f"{measure.title_in(comparison)}. {measure.direction}"
    parts = [svg_text(MARGIN, 26, heading, theme.ink, 16, _BOLD)]
    y = 36.0
    for language in comparison.languages:
        y += 22
        parts.append(svg_text(MARGIN, y, language.name[:80], theme.ink, 14, _BOLD))
        for row in comparison.of_language(language.code):
            y += _BAR_HEIGHT + 3
            label = comparison.labels[row.tokenizer][-28:]
            parts.append(svg_text(_BARS_LEFT - 8, y, label, theme.quiet, more='text-anchor="end"'))
            parts.append(_bar(measure, row, y, scale, colours[row.tokenizer]))
            parts.append(_interval_line(measure, row, y, scale, theme))
            parts.append(_figure(measure, row, y, scale, theme))

    y += 10
    for note in [BARS_LEGEND, *comparison.warnings, comparison.signature]:
        for line in textwrap.wrap(note, 125):
            y += 14
            parts.append(svg_text(MARGIN, y, line, theme.quiet, 10))
    return svg_document(parts, y + MARGIN, theme, heading)


def _bar(measure: Measure, row: Row, y: float, scale: float, colour: str) -> str:
    paint = f'fill="{colour}"'
    if not measure.rankable(row):
        paint = f'fill="none" stroke="{colour}" stroke-dasharray="3 2"'
    width = (measure.value(row) or 0) * scale
    return f'<rect x="{_BARS_LEFT}" y="{y - 12:.0f}" width="{width:.1f}" height="{_BAR_HEIGHT}" rx="2" {paint}/>'


def _interval_line(measure: Measure, row: Row, y: float, scale: float, theme: Theme) -> str:
    bounds = measure.interval(row)
    if bounds is None:
        return ""
    start = _BARS_LEFT + bounds[0] * scale
    end = _BARS_LEFT + bounds[1] * scale
    return f'<path d="M{start:.1f} {y - 4.5}H{end:.1f}" stroke="{theme.ink}" stroke-width="1.5"/>'


def _figure(measure: Measure, row: Row, y: float, scale: float, theme: Theme) -> str:
    text = marked(measure, row)
    if row.lost_characters:
        text += f" {loss_text(row)}"
    x = _BARS_LEFT + bar_end(measure, row) * scale + 6
    ink = theme.ink if measure.rankable(row) else theme.bad
    return svg_text(x, y, text, ink)


# MERGED A comparison's chart as a file: an SVG for a paper, or a web page that opens offline.


def check_chart_file(path: Path) -> None:
    """For before the counting starts."""
    if path.suffix.lower() not in _DRAWERS:
        raise OptionError(f"A chart's file must end in {' or '.join(_DRAWERS)}, and {path} does not.")
    check_file_is_writable(path)


def write_chart(path: Path, comparison: Comparison, measure: Measure) -> None:
    if not has_figures(comparison, measure):
        raise OptionError(f"No chart was written. {measure.why_missing}")
    colours = dict(zip(comparison.labels, cycle(COLOURS)))
    draw = _DRAWERS[path.suffix.lower()]
    write_text(path, draw(comparison, measure, colours))


def _image(comparison: Comparison, measure: Measure, colours: Mapping[str, str]) -> str:
    return chart_svg(comparison, measure, colours, THEMES["light"])


def _web_page(comparison: Comparison, measure: Measure, colours: Mapping[str, str]) -> str:
    html = finding_html(finding(comparison, measure), measure.explanation)
    html += bars_html(comparison, measure, colours)
    html += notes_html(comparison.notes) + signature_html(comparison.signature)
    return document(measure.title_in(comparison), f'<div id="results">{html}</div>')


_DRAWERS = {".svg": _image, ".html": _web_page}


# MERGED The world map as an SVG image, which opens offline and prints. Plotly's own script would add 5 MB to a
# MERGED report.


_PIXELS_PER_DEGREE = 3
_WEST, _EAST, _SOUTH, _NORTH = -180, 185, -58, 80
_GRID_DEGREES = 30
_GUIDE = (
    "Each dot is a language: the larger, the dearer. A cross is not rankable. "
    "Point at one for its name. The table below has every figure."
)


def map_html(comparison: Comparison, measure: Measure) -> str:
    """Of the first tokenizer. Places, sizes and colours are read from the page's chart, so that the two agree."""
    tokenizer = comparison.rows[0].tokenizer
    figure = world_map(comparison, measure, tokenizer)
    dots, crosses = figure.data
    names = {language.code: language.name for language in comparison.languages}
    titles = {}
    for row in comparison.of_tokenizer(tokenizer):
        title = f"{names[row.language]}: {marked(measure, row, with_interval=True)}"
        titles[row.language] = f"<title>{escape(title)}</title>"

    shapes = [_grid(), *_map_image_dots(dots, titles), *_crosses(crosses, titles)]
    for region in figure.layout.annotations:
        shapes.append(f'<text x="{_x(region.x)}" y="{_y(region.y)}">{escape(region.text)}</text>')
    description = escape(f"World map: {measure.title_in(comparison)}, {comparison.labels[tokenizer]}")
    frame = f'class="tl-map" viewBox="0 0 {_x(_EAST)} {_y(_SOUTH)}" role="img" aria-label="{description}"'
    return f"<svg {frame}>{''.join(shapes)}</svg>{_legend(dots.marker)}{notes_html([_GUIDE])}"


def _grid() -> str:
    lines = ""
    for longitude in range(_WEST, _EAST, _GRID_DEGREES):
        lines += f"M{_x(longitude)} 0V{_y(_SOUTH)}"
    for latitude in range(-_GRID_DEGREES, _NORTH, _GRID_DEGREES):
        lines += f"M0 {_y(latitude)}H{_x(_EAST)}"
    return f'<path class="grid" d="{lines}"/>'


def _map_image_dots(trace: Any, titles: Mapping[str, str]) -> list[str]:
    marker = trace.marker
    places = zip(trace.customdata, trace.x, trace.y, marker.size, marker.color, strict=True)
    circles = []
    for code, longitude, latitude, size, premium in places:
        shape = f'cx="{_x(longitude)}" cy="{_y(latitude)}" r="{size / 2:.1f}" fill="{_colour(marker, premium)}"'
        circles.append(f"<circle {shape}>{titles[code]}</circle>")
    return circles


def _crosses(trace: Any, titles: Mapping[str, str]) -> list[str]:
    crosses = []
    for code, longitude, latitude in zip(trace.customdata, trace.x, trace.y, strict=True):
        strokes = f"M{_x(longitude)} {_y(latitude)}m-3 -3l6 6m0 -6l-6 6"
        crosses.append(f'<path class="cross" d="{strokes}">{titles[code]}</path>')
    return crosses


def _legend(marker: Any) -> str:
    keys = ""
    for premium, text in zip(marker.colorbar.tickvals, marker.colorbar.ticktext, strict=True):
        keys += f'<span><span class="tl-dot" style="background:{_colour(marker, premium)}"></span>{escape(text)}</span>'
    return f'<div class="tl-legend"><span>Premium</span>{keys}</div>'


def _colour(marker: Any, premium: float) -> str:
    share = (premium - marker.cmin) / (marker.cmax - marker.cmin)
    scale = [colour for _, colour in marker.colorscale]
    (colour,) = sample_colorscale(scale, [min(max(share, 0), 1)])
    return str(colour)


def _x(longitude: float) -> int:
    return round((longitude - _WEST) * _PIXELS_PER_DEGREE)


def _y(latitude: float) -> int:
    return round((_NORTH - latitude) * _PIXELS_PER_DEGREE)
