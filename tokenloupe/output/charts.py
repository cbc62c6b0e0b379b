"""Pictures: the tokenizers' colours, SVG made without a browser, the one drawing of bars, and Plotly's layout.

Text in an SVG stays text, so the viewer shapes any script. A group of bars is laid out in percentages of its own width.
The same drawing therefore fills a column of the page on any screen, and an image for a paper or a model card.
"""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING

from ..text.characters import encodable, printable
from .blocks import Bar, BarGroup, Bars

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# Okabe and Ito's colour-blind-safe set comes first, then eight more that also show on light and on dark.
COLOURS = (
    *("#2b83c6", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8a6fdf", "#8c8c8c"),
    *("#a6761d", "#7fb800", "#e7298a", "#17a2b8", "#b5a800", "#c0504d", "#5c7f9c", "#b48ead"),
)
GRID = "rgba(128,128,128,0.25)"
INK = "#808080"

# Sizes are in pixels.
WIDTH = 760
MARGIN = 16
_COLUMN_WIDTH = 340
_NAME_HEIGHT = 24
_BAR_PITCH = 18
_CHARACTER_WIDTH = 6.6
_BOLD = 'font-weight="600"'


@dataclass(frozen=True)
class Theme:
    paper: str
    ink: str
    quiet: str
    accent: str
    bad: str


THEMES = {
    "light": Theme("#ffffff", "#1e293b", "#475569", "#1d4ed8", "#b42318"),
    "dark": Theme("#0b0f19", "#f1f5f9", "#b6c2d2", "#7dd3fc", "#fda29b"),
}
PAGE_THEME = Theme("var(--tl-paper)", "var(--tl-ink)", "var(--tl-quiet)", "var(--tl-accent)", "var(--tl-bad)")


def inline_bars(bars: Bars) -> str:
    """One `<svg>` for each group, in the colours of the page around it."""
    layout = _BarLayout(bars, _COLUMN_WIDTH, PAGE_THEME)
    images = []
    for group in bars.groups:
        description = f"{bars.title} {group.name}: " + "; ".join(f"{bar.label} {bar.text}" for bar in group.bars)
        link = f' data-language="{xml_text(group.language)}"' if group.language else ""
        images.append(layout.draw(group, f'role="img" aria-label="{xml_text(description)}"{link}'))
    return "".join(images)


def bars_svg(bars: Bars, theme: Theme, signature: str) -> str:
    """A whole image, with the groups one under another. The signature is in the file, and not in the picture."""
    width = WIDTH - 2 * MARGIN
    layout = _BarLayout(bars, width, theme)
    parts = [signature_svg(signature), svg_text(MARGIN, 26, bars.title, theme.ink, 16, _BOLD)]
    y = 38
    for group in bars.groups:
        parts.append(layout.draw(group, f'x="{MARGIN}" y="{y}" width="{width}"'))
        y += _height(group)
    y += 6
    for note in bars.notes:
        for line in textwrap.wrap(note, 125):
            y += 14
            parts.append(svg_text(MARGIN, y, line, theme.quiet, 10))
    return svg_document(parts, y + MARGIN, theme, bars.title)


class _BarLayout:
    """Shares a row of at least `width` pixels between the labels, the bars and the figures after them.

    Each bar is named, so neither a legend nor colour is needed to read it.
    """

    def __init__(self, bars: Bars, width: int, theme: Theme) -> None:
        every_bar = [bar for group in bars.groups for bar in group.bars]
        character = 100 * _CHARACTER_WIDTH / width
        self._theme = theme
        self._most_characters = int(36 / character)
        longest_label = max((len(bar.label) for bar in every_bar), default=0)
        self._left = (min(longest_label, self._most_characters) + 1) * character
        # A per cent for each unit of value, such that the figure after every bar still fits.
        self._scale = min(
            (max(98 - self._left - len(bar.text) * character, 10) / bar.reach for bar in every_bar if bar.reach),
            default=0,
        )

    def draw(self, group: BarGroup, attributes: str) -> str:
        parts = [svg_text(0, 17, group.name[:80], self._theme.ink, 14, _BOLD)]
        for index, bar in enumerate(group.bars):
            parts.append(self._bar(bar, _NAME_HEIGHT + index * _BAR_PITCH))
        return f'<svg {attributes} height="{_height(group)}" font-size="12">{"".join(parts)}</svg>'

    def _bar(self, bar: Bar, top: int) -> str:
        theme = self._theme
        name = bar.label
        if len(name) > self._most_characters:  # The end of a Hub id tells more than its start.
            name = "…" + name[1 - self._most_characters :]
        paint = f'fill="none" stroke="{bar.colour}" stroke-dasharray="3 2"' if bar.hollow else f'fill="{bar.colour}"'
        parts = [
            f"<title>{xml_text(bar.tooltip or bar.label)}</title>",
            svg_text(0, top + 11, name, theme.quiet),
            f'<rect x="{self._x(0)}" y="{top}" width="{bar.value * self._scale:.2f}%" height="14" rx="2" {paint}/>',
        ]
        if bar.interval:
            low, high = map(self._x, bar.interval)
            parts.append(f'<line x1="{low}" x2="{high}" y1="{top + 7}" y2="{top + 7}" stroke="{theme.ink}"/>')
        ink = theme.bad if bar.hollow else theme.ink
        parts.append(f'<text x="{self._x(bar.reach)}" dx="5" y="{top + 11}" fill="{ink}">{xml_text(bar.text)}</text>')
        return f'<g class="bar">{"".join(parts)}</g>'

    def _x(self, value: float) -> str:
        return f"{self._left + value * self._scale:.2f}%"


def _height(group: BarGroup) -> int:
    return _NAME_HEIGHT + len(group.bars) * _BAR_PITCH


def svg_document(parts: Sequence[str], height: float, theme: Theme, description: str) -> str:
    content = "".join(parts)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height:.0f}" '
        f'viewBox="0 0 {WIDTH} {height:.0f}" '
        f'role="img" font-family="system-ui, sans-serif"><title>{xml_text(description)}</title>'
        f'<rect width="100%" height="100%" rx="8" fill="{theme.paper}"/>{content}</svg>\n'
    )


def signature_svg(signature: str) -> str:
    return f"<metadata>Signature: {xml_text(signature)}</metadata>"


def svg_text(x: float, y: float, content: str, fill: str, size: int = 12, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{fill}" font-size="{size}" {more}>{xml_text(content)}</text>'


def xml_text(text: str) -> str:
    """XML has no way to write control characters, U+FFFE or U+FFFF, so they get stand-ins."""
    return escape(encodable(re.sub("[\ufffe\uffff]", "\ufffd", printable(text))))


def blank_figure(height: int) -> "Figure":
    """A Plotly figure. The page's styles colour its text, so it serves both light and dark."""
    from plotly.graph_objects import Figure

    axis = {"gridcolor": GRID, "zerolinecolor": GRID, "automargin": True, "fixedrange": True}
    layout = {
        "template": "none",
        "height": height,
        "margin": {"l": 8, "r": 8, "t": 8, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "system-ui, sans-serif", "size": 13, "color": INK},
        "legend": {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom"},
        "hoverlabel": {"bgcolor": "#1f2937", "font": {"color": "#ffffff"}},
        "xaxis": axis,
        "yaxis": axis,
    }
    return Figure(layout=layout)


def label(text: str) -> str:
    """`text` as a Plotly label, in which tags would be read as markup and `$…$` as maths."""
    return escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")
