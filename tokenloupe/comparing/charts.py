"""Plotly charts. Their text takes its colour from the page, so one figure serves light and dark."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from ..output.plots import INK, blank_figure, label
from ..text.languages import Language
from .comparison import Comparison, Row
from .comparison_tables import loss_text
from .measure import Measure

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
    dots = _dots([_premium(row) for row in rankable])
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


def _dots(premiums: Sequence[float]) -> dict[str, Any]:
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
