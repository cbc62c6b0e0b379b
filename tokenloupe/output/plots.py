"""A `Plot` as SVG: panels of lines and points, for the page and for an image of its own.

Each series has a marker as well as a colour, so colour is never the only signal.
"""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import cycle

from .blocks import Panel, Plot, Point
from .charts import COLOURS, GRID, MARGIN, PAGE_THEME, WIDTH, Theme, signature_svg, svg_document, svg_text, xml_text

# Sizes are in pixels.
_PANEL_WIDTH = 364
_PANEL_HEIGHT = 280
_LEFT, _RIGHT, _TOP, _BOTTOM = 54, 10, 28, 42
_CHARACTER_WIDTH = 6.6
_MARKER_RADIUS = 4.5
_MOST_TICKS = 6
_LONGEST_NAME = 44
_MIDDLE = 'text-anchor="middle"'

# The corners of each marker, around its centre, with y pointing down.
_SHAPES: dict[str, Sequence[tuple[float, float]]] = {
    "circle": [(math.cos(step * math.pi / 8), math.sin(step * math.pi / 8)) for step in range(16)],
    "square": [(-0.9, -0.9), (0.9, -0.9), (0.9, 0.9), (-0.9, 0.9)],
    "triangle": [(0, -1.3), (1.15, 0.8), (-1.15, 0.8)],
    "diamond": [(0, -1.3), (1.2, 0), (0, 1.3), (-1.2, 0)],
    "wedge": [(0, 1.3), (1.15, -0.8), (-1.15, -0.8)],
    "star": [(0, -1.5), (0.45, -0.45), (1.5, 0), (0.45, 0.45), (0, 1.5), (-0.45, 0.45), (-1.5, 0), (-0.45, -0.45)],
}

_Box = tuple[float, float, float, float]
"""Left, top, right and bottom."""


@dataclass(frozen=True)
class Style:
    colour: str
    corners: Sequence[tuple[float, float]]
    is_line: bool
    """A line's markers are filled, and a lone point's is hollow."""


def styles(plot: Plot) -> dict[str, Style]:
    """By the name of each series."""
    is_line = {series.name: series.is_line for panel in plot.panels for series in panel.series}
    looks = zip(is_line, cycle(COLOURS), cycle(_SHAPES.values()))
    return {name: Style(colour, corners, is_line[name]) for name, colour, corners in looks}


def inline_plot(plot: Plot) -> str:
    """A legend, and one `<svg>` for each panel, in the colours of the page around it."""
    by_name = styles(plot)
    legend = "".join(
        f'<li><svg width="26" height="14" aria-hidden="true">{_key(0, 7, style)}</svg><bdi>{xml_text(name)}</bdi></li>'
        for name, style in by_name.items()
    )
    images = []
    for panel in plot.panels:
        description = xml_text(f"{panel.title}: {plot.y_title} against {plot.x_title.lower()}")
        frame = f'viewBox="0 0 {_PANEL_WIDTH} {_PANEL_HEIGHT}" role="img" aria-label="{description}"'
        images.append(f"<svg {frame}>{_panel(plot, panel, by_name, PAGE_THEME)}</svg>")
    return f'<ul class="tl-legend">{legend}</ul><div class="tl-plot">{"".join(images)}</div>'


def plot_svg(plot: Plot, theme: Theme, signature: str = "") -> str:
    """A whole image, with the panels two abreast."""
    by_name = styles(plot)
    parts = []
    x, y = float(MARGIN), 24
    for name, style in by_name.items():
        text = name[:_LONGEST_NAME]
        width = 48 + len(text) * _CHARACTER_WIDTH
        if x + width > WIDTH:
            x, y = MARGIN, y + 20
        parts += [_key(x, y - 4, style), svg_text(x + 31, y, text, theme.ink)]
        x += width
    y += 8
    scale = 1 if len(plot.panels) > 1 else 1.5
    for number, panel in enumerate(plot.panels):
        place = f"translate({MARGIN + number % 2 * _PANEL_WIDTH} {y + number // 2 * _PANEL_HEIGHT}) scale({scale})"
        parts.append(f'<g transform="{place}">{_panel(plot, panel, by_name, theme)}</g>')
    y += round(math.ceil(len(plot.panels) / 2) * _PANEL_HEIGHT * scale)
    for line in (line for note in plot.notes for line in textwrap.wrap(note, 125)):
        y += 14
        parts.append(svg_text(MARGIN, y, line, theme.quiet, 10))
    if signature:
        parts.append(signature_svg(signature))
    return svg_document(parts, y + MARGIN, theme, plot.caption or plot.y_title)


class _Axis:
    """It spans its values with a little room, and maps them to pixels."""

    def __init__(self, values: Sequence[float], start: float, end: float) -> None:
        low, high = min(values, default=0), max(values, default=1)
        room = 0.1 * (high - low) or 0.05 * abs(high) or 1
        self._low, self._high = low - room, high + room
        self._start, self._end = start, end

    def __call__(self, value: float) -> float:
        return self._start + (value - self._low) / (self._high - self._low) * (self._end - self._start)

    def ticks(self) -> Iterator[tuple[float, str]]:
        """The place and the text of each round number."""
        least = (self._high - self._low) / _MOST_TICKS
        power = 10 ** math.floor(math.log10(least))
        step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
        places = max(-math.floor(math.log10(step) + 1e-9), 0)
        for number in range(math.ceil(self._low / step), math.floor(self._high / step) + 1):
            yield self(number * step), f"{number * step:,.{places}f}"


def _panel(plot: Plot, panel: Panel, by_name: Mapping[str, Style], theme: Theme) -> str:
    right, bottom = _PANEL_WIDTH - _RIGHT, _PANEL_HEIGHT - _BOTTOM
    points = [point for series in panel.series for point in series.points if can_be_drawn(point)]
    across = _Axis([point.x for point in points], _LEFT, right)
    up = _Axis([point.y for point in points], bottom, _TOP)

    upright = f'{_MIDDLE} transform="translate(12 {(_TOP + bottom) / 2}) rotate(-90)"'
    parts = [
        svg_text(_LEFT, 19, panel.title[:_LONGEST_NAME], theme.ink, 13, 'font-weight="600"'),
        svg_text((_LEFT + right) / 2, _PANEL_HEIGHT - 10, plot.x_title, theme.quiet, 11, _MIDDLE),
        svg_text(0, 0, plot.y_title, theme.quiet, 11, upright),
    ]
    for x, text in across.ticks():
        parts.append(f'<path d="M{x:.1f} {_TOP}V{bottom}" stroke="{GRID}"/>')
        parts.append(svg_text(x, bottom + 15, text, theme.quiet, 11, _MIDDLE))
    for y, text in up.ticks():
        parts.append(f'<path d="M{_LEFT} {y:.1f}H{right}" stroke="{GRID}"/>')
        parts.append(svg_text(_LEFT - 5, y + 4, text, theme.quiet, 11, 'text-anchor="end"'))

    for series in panel.series:
        style = by_name[series.name]
        own = [(across(point.x), up(point.y), point) for point in series.points if can_be_drawn(point)]
        drawn = []
        if series.is_line:
            path = " ".join(f"{x:.1f},{y:.1f}" for x, y, _ in own)
            drawn.append(f'<polyline points="{path}" fill="none" stroke="{style.colour}" stroke-width="1.8"/>')
        for x, y, point in own:
            tooltip = xml_text(f"{series.name} {point.label}".strip() + f": {point.x:.1f}, {point.y:.3f}")
            drawn.append(f"<g><title>{tooltip}</title>{_marker(x, y, style)}</g>")
        parts.append(f'<g class="series">{"".join(drawn)}</g>')

    placed = [(across(point.x), up(point.y), point) for point in sorted(points, key=lambda point: not point.picked)]
    for x, y, point in placed:
        if point.picked:
            parts.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="8.5" fill="none" stroke="{theme.ink}"/>')
    parts += (
        svg_text(x, y, text, theme.ink, 10) for x, y, text in placed_labels(placed, (_LEFT, _TOP, right + 8, bottom))
    )
    return "".join(parts)


def can_be_drawn(point: Point) -> bool:
    """A plot may come from a stored file, with any numbers in it."""
    return all(value == 0 or 1e-9 < abs(value) < 1e12 for value in (point.x, point.y))


def placed_labels(placed: Sequence[tuple[float, float, Point]], frame: _Box) -> Iterator[tuple[float, float, str]]:
    """Each label takes the first free place beside its point. One that repeats or has no room is left out."""
    taken: list[_Box] = []
    written: list[tuple[float, float, str]] = []
    for x, y, point in placed:
        if not point.label or any(text == point.label and math.dist((x, y), at) < 20 for *at, text in written):
            continue
        width = len(point.label) * 6
        gap = 10 if point.picked else 7
        for left, base in ((x + gap, y - 4), (x - gap - width, y + 12), (x + gap, y + 12), (x - gap - width, y - 4)):
            box = (left, base - 9, left + width, base)
            is_inside = frame[0] <= box[0] and frame[1] <= box[1] and box[2] <= frame[2] and box[3] <= frame[3]
            # A label that is nearer to another point would be read as that one's.
            nearest = min(_distance(box, other_x, other_y) for other_x, other_y, _ in placed)
            if is_inside and _distance(box, x, y) <= nearest and not any(_overlap(box, other) for other in taken):
                taken.append(box)
                written.append((x, y, point.label))
                yield left, base, point.label
                break


def _distance(box: _Box, x: float, y: float) -> float:
    return math.hypot(max(box[0] - x, 0, x - box[2]), max(box[1] - y, 0, y - box[3]))


def _overlap(first: _Box, second: _Box) -> bool:
    return first[0] < second[2] and second[0] < first[2] and first[1] < second[3] and second[1] < first[3]


def _key(x: float, y: float, style: Style) -> str:
    line = f'<path d="M{x:.0f} {y}h26" stroke="{style.colour}" stroke-width="1.8"/>' if style.is_line else ""
    return line + _marker(x + 13, y, style)


def _marker(x: float, y: float, style: Style) -> str:
    corners = " ".join(f"{x + dx * _MARKER_RADIUS:.1f},{y + dy * _MARKER_RADIUS:.1f}" for dx, dy in style.corners)
    hollow = f'fill="none" stroke="{style.colour}" stroke-width="2"'
    paint = f'fill="{style.colour}"' if style.is_line else hollow
    return f'<polygon points="{corners}" {paint}/>'
