"""What all Plotly charts share. Their text takes its colour from the page, so one figure serves light and dark."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape as _escape

import plotly.graph_objects as go

from ..text.characters import printable
from .html import escape

# MERGED The colours that tell tokenizers apart.


# Okabe and Ito's colour-blind-safe set first, then eight more that also show on light and on dark.
COLOURS = (
    *("#2b83c6", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#8a6fdf", "#8c8c8c"),
    *("#a6761d", "#7fb800", "#e7298a", "#17a2b8", "#b5a800", "#c0504d", "#5c7f9c", "#b48ead"),
)


# MERGED The parts of an SVG image, made without a browser. Text stays text, so the viewer shapes any script.


WIDTH = 760
MARGIN = 16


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


def xml_text(text: str) -> str:
    """XML has no way to write control characters, U+FFFE or U+FFFF, so they get stand-ins."""
    writable = re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
    return escape(writable)


def svg_text(x: float, y: float, content: str, fill: str, size: int = 12, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{fill}" font-size="{size}" {more}>{xml_text(content)}</text>'


def svg_document(parts: Sequence[str], height: float, theme: Theme, description: str) -> str:
    content = "".join(parts)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height:.0f}" '
        f'viewBox="0 0 {WIDTH} {height:.0f}" '
        f'role="img" font-family="system-ui, sans-serif"><title>{xml_text(description)}</title>'
        f'<rect width="100%" height="100%" rx="8" fill="{theme.paper}"/>{content}</svg>\n'
    )


# MERGED What all Plotly charts share. Their text takes its colour from the page, so one figure serves light and
# MERGED dark.


GRID = "rgba(128,128,128,0.25)"
INK = "#808080"


def label(text: str) -> str:
    """Plotly reads tags in any label, and `$…$` as maths."""
    return _escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def blank_figure(height: int) -> go.Figure:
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
    return go.Figure(layout=layout)
