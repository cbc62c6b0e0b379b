"""The four pictures of a comparison, each as a block: bars, a heat map, a ranked list and a world map.

`colours` are by tokenizer name. `linked` is for the page, where a click on a figure opens its text in the Split tab.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

from ..output.blocks import Bar, BarGroup, Bars, Chart, Drawing, percent
from ..output.charts import INK, Theme, bars_svg, blank_figure, label
from ..output.html import escape, name_html, notes_html, scrolling
from ..text.languages import Language
from ..tokenizer.handle import NOT_RANKABLE
from .comparison import Comparison, Inequality, Row
from .measures import CHARS_PER_TOKEN, PREMIUM, Measure

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Colours = Mapping[str, str]

MOST_BAR_GROUPS = 24
GINI_MEANING = "Gini: how unequal the cost is across these languages, from 0 (all equal) to 1. Lower is fairer."
_VERDICT_SIGNS = {"best": " ★", "too close to call": " ≈", None: ""}

# The map's edges and the places of its regions' names are in degrees of longitude and latitude.
_WEST, _EAST, _SOUTH, _NORTH = -180, 185, -58, 80
_REGIONS = {
    "North America": (-105, 47),
    "South America": (-45, -32),
    "Europe": (-18, 52),
    "Africa": (-5, -12),
    "Asia": (95, 52),
    "Oceania": (135, -28),
}
_GRID_DEGREES = 30
_PIXELS_PER_DEGREE = 3
_CHEAP_TO_DEAR = ["#fde047", "#f97316", "#db2777", "#6d28d9"]


def bars(comparison: Comparison, measure: Measure, colours: Colours, *, linked: bool = False) -> Bars:
    """A group for each language, with a bar for each tokenizer."""

    def bar(row: Row) -> Bar:
        tokenizer = comparison.labels[row.tokenizer]
        return Bar(
            label=tokenizer,
            colour=colours[row.tokenizer],
            value=measure.value(row) or 0,
            text=f"{measure.marked(row)} {loss_text(row)}".strip() + (" (learned from it)" if row.trained_on else ""),
            interval=measure.interval(row),
            hollow=not measure.rankable(row),
            tooltip=_tooltip(tokenizer, measure, row),
        )

    groups = [
        BarGroup(name, list(map(bar, comparison.of_language(code))), code if linked else "")
        for code, name in comparison.language_names().items()
    ]
    notes = ["Lines are 95% intervals."] if any(map(measure.interval, comparison.rows)) else []
    return Bars(measure_heading(comparison, measure), groups, [*notes, *loss_notes(comparison, measure)])


def bars_alone(comparison: Comparison, measure: Measure, colours: Colours) -> Bars:
    """The bars for an image that stands alone, so they carry the warnings."""
    block = bars(comparison, measure, colours)
    return replace(block, notes=[*block.notes, *comparison.warnings])


def chart_svg(comparison: Comparison, measure: Measure, colours: Colours, theme: Theme) -> str:
    return bars_svg(bars_alone(comparison, measure, colours), theme, comparison.signature)


def heat_map(comparison: Comparison, measure: Measure, colours: Colours, *, linked: bool = False) -> Drawing:
    """A languages × tokenizers table that sorts by any column."""
    return Drawing(partial(_heat_map_html, comparison, measure, colours, linked))


def _heat_map_html(comparison: Comparison, measure: Measure, colours: Colours, linked: bool) -> str:
    headings = ["Language", *(name_html(text, colours[name]) for name, text in comparison.labels.items())]
    head = "".join(f'<th scope="col"><button type="button">{heading}</button></th>' for heading in headings)

    shades = _shades(comparison, measure)
    row_at = {(row.tokenizer, row.language): row for row in comparison.rows}
    body = ""
    for language in comparison.languages:
        name = escape(language.name)
        code = escape(language.code) if language.code != language.name else ""
        cells = "".join(_cell(row_at[each, language.code], measure, shades, linked) for each in comparison.labels)
        body += f'<tr><th scope="row" data-value="{name}"><bdi>{name}</bdi><small>{code}</small></th>{cells}</tr>'

    guide = f"{measure.title_in(comparison)}; stronger shading is a higher value, and brackets hold the 95% interval."
    if measure.stars_best:
        guide += " ★ fewest tokens in that language; ≈ too close to call."
    guide += " Choose a heading to sort"
    guide += ", or a figure (the arrow keys reach them) to see that text cut." if linked else "."
    notes = [guide, *loss_notes(comparison, measure)]

    foot = ""
    if measure is PREMIUM and any(inequality.gini is not None for inequality in comparison.inequality):
        cells = "".join(f"<td>{gini_text(inequality)}</td>" for inequality in comparison.inequality)
        foot = f'<tfoot><tr><th scope="row">Gini of cost</th>{cells}</tr></tfoot>'
        notes.append(GINI_MEANING)
    table = f'<table class="tl-table tl-heat"><thead><tr>{head}</tr></thead><tbody>{body}</tbody>{foot}</table>'
    return scrolling(table, "Results") + notes_html(notes)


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


def _cell(row: Row, measure: Measure, shades: Mapping[float, float], linked: bool) -> str:
    value = measure.value(row)
    # A cell with no `data-value` sinks to the bottom, whichever way its column is sorted.
    if value is None:
        attributes = ""
    elif measure.rankable(row):
        attributes = f'style="--heat:{shades[value]:.2f}" data-value="{value}"'
    else:
        attributes = 'class="unranked"'

    content = escape(measure.marked(row))
    if value is not None and measure.stars_best:
        content += _VERDICT_SIGNS[row.verdict]
    for detail in (measure.interval_text(row), loss_text(row)):
        if detail:
            content += f"<small>{escape(detail)}</small>"

    if not linked:
        return f"<td {attributes}><div>{content}</div></td>"
    button = f'<button type="button" tabindex="-1" data-language="{escape(row.language)}">{content}</button>'
    return f"<td {attributes}>{button}</td>"


def ranking(comparison: Comparison, code: str, colours: Colours, *, linked: bool = False) -> Drawing:
    """The tokenizers for one language, with the one that needs the fewest tokens first."""
    rows = sorted(comparison.of_language(code), key=lambda row: (not row.rankable, row.trained_on, row.tokens))
    widest = max((row.chars_per_token or 0 for row in rows if row.rankable), default=1)

    def html() -> str:
        items = [_ranking_item(comparison, row, colours[row.tokenizer], widest, linked) for row in rows]
        return f'<ol class="tl-ranking">{"".join(items)}</ol>'

    return Drawing(html)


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
        content += '<span class="tl-tag bad">loses text</span>'
    content += f"<small>{escape(_ranking_remarks(comparison, row))}</small>"
    return f"<li><b>{row.rank or '–'}</b><div>{content}</div></li>"


def _ranking_remarks(comparison: Comparison, row: Row) -> str:
    remarks = [f"{CHARS_PER_TOKEN.text(row, with_interval=True)} chars per token", f"{row.tokens:,} tokens"]
    reference = comparison.reference
    if reference and row.language not in comparison.reference_codes and row.premium is not None:
        remarks.append(f"{PREMIUM.marked(row, with_interval=True)} the tokens of {reference.name}")
    if row.lost_characters:
        remarks.append(loss_text(row))
    if row.too_close_to:
        rivals = ", ".join(comparison.labels[name] for name in row.too_close_to)
        remarks.append(f"too close to call against {rivals}")
    return " · ".join(remarks)


@dataclass(frozen=True)
class _Place:
    language: Language
    premium: float
    tooltip: str


class _Map:
    """The first tokenizer's premiums, at their languages' coordinates.

    There are no coastlines, since Plotly would fetch them from a third party.
    """

    def __init__(self, comparison: Comparison) -> None:
        tokenizer = comparison.rows[0].tokenizer
        languages = {language.code: language for language in comparison.languages}
        self.description = f"World map: {PREMIUM.title_in(comparison)}, {comparison.labels[tokenizer]}"
        self.dots: list[_Place] = []
        self.crosses: list[_Place] = []
        for row in comparison.of_tokenizer(tokenizer):
            language = languages[row.language]
            if language.latitude is not None and row.premium:
                places = self.dots if row.premium_rankable else self.crosses
                places.append(_Place(language, row.premium, _tooltip(language.name, PREMIUM, row)))
        self.dots.sort(key=lambda place: place.premium)  # The dearest are drawn last, and so on top.

        # The scale stops at the ninetieth percentile, since the few dearest languages would take all of it.
        dear = self.dots[int(0.9 * (len(self.dots) - 1))].premium if self.dots else 0
        self.top = max(round(dear), 2)
        self.ticks = {tick: f"{tick}×" for tick in range(1, self.top)} | {self.top: f"{self.top}×+"}

    def diameter(self, place: _Place) -> float:
        return 5 + 7 * min(place.premium / self.top, 1.5)

    def colour(self, premium: float) -> str:
        from plotly.colors import sample_colorscale

        share = (premium - 1) / (self.top - 1)
        return str(sample_colorscale(_CHEAP_TO_DEAR, [min(max(share, 0), 1)])[0])


def world_map(comparison: Comparison) -> Chart:
    """The page takes a figure that zooms. A report takes an image, since Plotly's script would add 5 MB to it."""
    places = _Map(comparison)
    return Chart(partial(_map_figure, places), [Drawing(partial(_map_html, places))])


def _map_figure(world: _Map) -> "Figure":
    figure = blank_figure(500)

    def add(legend: str, places: Sequence[_Place], **marker: object) -> None:
        figure.add_scatter(
            name=legend,
            mode="markers",
            x=[place.language.longitude for place in places],
            y=[place.language.latitude for place in places],
            customdata=[place.language.code for place in places],
            marker=marker,
            hovertext=[label(place.tooltip) for place in places],
            hoverinfo="text",
        )

    ticks = {"tickvals": list(world.ticks), "ticktext": list(world.ticks.values())}
    add(
        "a language: the larger the dot, the dearer",
        world.dots,
        color=[place.premium for place in world.dots],
        size=list(map(world.diameter, world.dots)),
        colorscale=_CHEAP_TO_DEAR,
        cmin=1,
        cmax=world.top,
        line={"width": 0.5, "color": INK},
        colorbar={"title": "Premium", "thickness": 10, "outlinewidth": 0, **ticks},
    )
    add("loses text", world.crosses, symbol="x-thin", size=7, line={"width": 1.5, "color": INK})
    for region, (longitude, latitude) in _REGIONS.items():
        figure.add_annotation(x=longitude, y=latitude, text=region, showarrow=False)
    axis = {"ticksuffix": "°", "fixedrange": False, "constrain": "domain"}
    figure.update_xaxes(range=[_WEST, _EAST], dtick=2 * _GRID_DEGREES, **axis)
    figure.update_yaxes(range=[_SOUTH, _NORTH], dtick=_GRID_DEGREES, scaleanchor="x", **axis)
    return figure.update_layout(showlegend=True)


def _map_html(world: _Map) -> str:
    width, height = _pixel(_EAST, _SOUTH)
    meridians = [f"M{_pixel(east, 0)[0]} 0V{height}" for east in range(_WEST, _EAST, _GRID_DEGREES)]
    parallels = [f"M0 {_pixel(0, north)[1]}H{width}" for north in range(-_GRID_DEGREES, _NORTH, _GRID_DEGREES)]
    shapes = [f'<path class="grid" d="{"".join(meridians + parallels)}"/>']
    for place in world.dots:
        x, y = _pixel(place.language.longitude, place.language.latitude)
        circle = f'cx="{x}" cy="{y}" r="{world.diameter(place) / 2:.1f}" fill="{world.colour(place.premium)}"'
        shapes.append(f"<circle {circle}><title>{escape(place.tooltip)}</title></circle>")
    for place in world.crosses:
        x, y = _pixel(place.language.longitude, place.language.latitude)
        cross = f'class="cross" d="M{x} {y}m-3 -3l6 6m0 -6l-6 6"'
        shapes.append(f"<path {cross}><title>{escape(place.tooltip)}</title></path>")
    for region, position in _REGIONS.items():
        x, y = _pixel(*position)
        shapes.append(f'<text x="{x}" y="{y}">{region}</text>')

    frame = f'class="tl-map" viewBox="0 0 {width} {height}" role="img" aria-label="{escape(world.description)}"'
    keys = "".join(f"<span>{name_html(text, world.colour(tick))}</span>" for tick, text in world.ticks.items())
    guide = "Each dot is a language: the larger, the dearer. A cross loses text. Point at one for its name."
    legend = f'<div class="tl-legend"><span>Premium</span>{keys}</div>'
    return f"<svg {frame}>{''.join(shapes)}</svg>{legend}{notes_html([guide])}"


def _pixel(longitude: float | None, latitude: float | None) -> tuple[int, int]:
    assert longitude is not None and latitude is not None
    return round((longitude - _WEST) * _PIXELS_PER_DEGREE), round((_NORTH - latitude) * _PIXELS_PER_DEGREE)


def measure_heading(comparison: Comparison, measure: Measure) -> str:
    return f"{measure.title_in(comparison)}. {measure.direction}".strip()


def loss_notes(comparison: Comparison, *measures: Measure) -> list[str]:
    """What † means, if any figure of `measures` has it."""
    is_marked = any(not measure.rankable(row) for measure in measures for row in comparison.rows)
    return [f"† {NOT_RANKABLE}"] if is_marked else []


def loss_text(row: Row) -> str:
    return f"loses {percent(row.lost_share)}" if row.lost_characters else ""


def gini_notes(comparison: Comparison) -> list[str]:
    known = [inequality for inequality in comparison.inequality if inequality.gini is not None]
    figures = ", ".join(f"{comparison.labels[each.tokenizer]} {gini_text(each)}" for each in known)
    return [f"{GINI_MEANING} {figures}."] if known else []


def gini_text(inequality: Inequality) -> str:
    text = "–" if inequality.gini is None else f"{inequality.gini:.3f}"
    if inequality.assumed:
        text += " (assumed)"
    if inequality.rankable:
        return text
    return f"{text} †"


def _tooltip(heading: str, measure: Measure, row: Row) -> str:
    return f"{heading}: {measure.marked(row, with_interval=True)} {loss_text(row)}".strip()
