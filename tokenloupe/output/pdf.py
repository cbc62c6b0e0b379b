"""Figures as PDF, drawn by Matplotlib from the same blocks as the SVG.

A figure is drawn at the size at which it is printed, so its text is never under 7 points. Its fonts are embedded as
TrueType, since publishers refuse Type 3. Each bar is named and each line has its own marker, so both read in grey.
"""

import io
import math
import textwrap
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..text.characters import encodable, printable
from ..version import __version__
from .blocks import BarGroup, Bars, Plot
from .latex import COLUMN_WIDTH, PAGE_WIDTH, in_latin_letters
from .plots import Style, can_be_drawn, placed_labels, styles

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_POINTS_PER_INCH = 72.27
_OWN_FONT = "DejaVu Sans"
_STYLE = {
    "pdf.fonttype": 42,
    "font.size": 7,
    "axes.titlesize": 8,
    "axes.linewidth": 0.5,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "text.parse_math": False,
}
_LONGEST_BAR_LABEL = 22
_LONGEST_TITLE_LINE = 36
_BAR_PITCH = 10
_MOST_BARS_ON_A_PAGE = 52
_PANEL_HEIGHT = 140
_LEGEND_PITCH = 11
_DASHES = ("-", "--", "-.", ":")
# The SVG's labels are placed in pixels, for text of this many points to the pixel.
_POINTS_PER_PIXEL = 0.75
# Matplotlib's settings are global, and the page serves several visitors at once.
_DRAWING = threading.Lock()


@dataclass(frozen=True)
class Pdf:
    content: bytes
    pages: int
    needs_two_columns: bool
    has_stand_ins: bool
    """Whether a name is in Latin letters, because no font on this computer has its own."""


def to_pdf(block: Bars | Plot, signature: str) -> Pdf:
    """The signature is in the file's properties. The same block gives the same bytes."""
    from matplotlib import style
    from matplotlib.backends.backend_pdf import PdfPages

    output = io.BytesIO()
    properties = {"Creator": f"tokenloupe {__version__}", "Subject": encodable(signature), "CreationDate": None}
    with _DRAWING, style.context(["default", _STYLE]), PdfPages(output, metadata=properties) as pdf:
        fonts = _Fonts()
        pages = list(_bar_pages(block, fonts)) if isinstance(block, Bars) else [_plot_page(block, fonts)]
        for page in pages:
            fonts.set_in(page)
            if isinstance(block, Plot):
                _label_points(page, block, fonts)
            pdf.savefig(page)
    is_wide = pages[0].get_figwidth() * _POINTS_PER_INCH > COLUMN_WIDTH + 1
    return Pdf(output.getvalue(), len(pages), is_wide, fonts.has_stand_ins)


class _Fonts:
    """Matplotlib's own font, and this computer's for the letters that it lacks."""

    def __init__(self) -> None:
        from matplotlib import font_manager

        self._families = [_OWN_FONT]
        self._letters = set(font_manager.get_font(font_manager.findfont(_OWN_FONT)).get_charmap())
        self.has_stand_ins = False

    def text(self, text: str, longest_line: int = 200) -> str:
        """`text` in lines, with a Latin stand-in for each word that no font can set."""
        words = encodable(printable(text)).split()
        settable = [word if all(map(self._find, word)) else in_latin_letters(word) for word in words]
        self.has_stand_ins |= settable != words
        return textwrap.fill(" ".join(settable), longest_line)

    def set_in(self, figure: "Figure") -> None:
        from matplotlib.text import Text

        for text in figure.findobj(Text):
            text.set_fontfamily(self._families)

    def _find(self, letter: str) -> bool:
        from matplotlib import font_manager

        if ord(letter) in self._letters:
            return True
        for font in sorted(font_manager.fontManager.ttflist, key=lambda font: ("Sans" not in font.name, font.name)):
            # A last-resort font claims every letter, and draws a box for it.
            is_plain = font.style == "normal" and font.weight == 400 and "Last Resort" not in font.name
            if is_plain and font.fname.lower().endswith(".ttf") and Path(font.fname).is_file():
                letters = font_manager.get_font(font.fname).get_charmap()
                if ord(letter) in letters:
                    self._families.append(font.name)
                    self._letters.update(letters)
                    return True
        return False


def _page(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure((width / _POINTS_PER_INCH, height / _POINTS_PER_INCH), layout="constrained")


def _bar_pages(block: Bars, fonts: _Fonts) -> Iterator["Figure"]:
    """One column wide, on as many pages as the groups need. All pages have one scale."""
    reach = max((bar.reach for group in block.groups for bar in group.bars), default=0) or 1
    groups: list[BarGroup] = []
    for group in block.groups:
        if groups and sum(len(each.bars) + 1 for each in [*groups, group]) > _MOST_BARS_ON_A_PAGE:
            yield _bar_page(block.title, groups, reach, fonts)
            groups = []
        groups.append(group)
    yield _bar_page(block.title, groups, reach, fonts)


def _bar_page(title: str, groups: Sequence[BarGroup], reach: float, fonts: _Fonts) -> "Figure":
    rows = sum(len(group.bars) + 1 for group in groups)
    figure = _page(COLUMN_WIDTH, 42 + rows * _BAR_PITCH)
    axes = figure.add_subplot()
    labels = {}
    y = 0
    for group in groups:
        name = fonts.text(group.name, _LONGEST_TITLE_LINE).split("\n")
        heading = name[0] + ("…" if name[1:] else "")
        edge = ("figure fraction", "data")
        axes.annotate(heading, (0.01, y), xycoords=edge, va="center", weight="bold").set_in_layout(False)
        for bar in group.bars:
            y += 1
            label = fonts.text(bar.label)
            labels[y] = label if len(label) <= _LONGEST_BAR_LABEL else "…" + label[1 - _LONGEST_BAR_LABEL :]
            hatch = "/////" if bar.hollow else None
            axes.barh(y, bar.value, 0.75, fill=not bar.hollow, color=bar.colour, hatch=hatch, linewidth=0.5)
            if bar.interval:
                axes.plot(bar.interval, (y, y), color="black", linewidth=0.7)
            axes.annotate(fonts.text(bar.text), (bar.reach, y), (3, 0), textcoords="offset points", va="center")
        y += 1
    axes.set_yticks(list(labels), list(labels.values()))
    axes.tick_params(axis="y", length=0)
    # Each bar has its figure, so the axis needs no numbers, which could not show a share or a saving as the bars do.
    axes.set(xlim=(0, reach * 1.001), ylim=(rows - 0.4, -0.6), xticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    figure.supxlabel(fonts.text(title, 52), size=7)
    return figure


def _plot_page(plot: Plot, fonts: _Fonts) -> "Figure":
    """One or two panels stand in one column. More take the width of the page."""
    from matplotlib.ticker import LogLocator

    count = len(plot.panels)
    across = 1 if count <= 2 else 2 if count == 4 else 3
    down = math.ceil(count / across)
    by_name = styles(plot)
    names = [fonts.text(name, 24) for name in by_name]
    legend_columns = 2 if across == 1 else 4
    legend_lines = math.ceil(sum(name.count("\n") + 1 for name in names) / legend_columns)
    height = down * _PANEL_HEIGHT + legend_lines * _LEGEND_PITCH + 24
    figure = _page(COLUMN_WIDTH if across == 1 else PAGE_WIDTH, height)

    looks = dict(zip(by_name, map(_look, by_name.values(), cycle(_DASHES)), strict=True))
    lines = {}
    for number, panel in enumerate(plot.panels, 1):
        axes = figure.add_subplot(down, across, number)
        for series in panel.series:
            points = list(filter(can_be_drawn, series.points))
            [lines[series.name]] = axes.plot([at.x for at in points], [at.y for at in points], **looks[series.name])
            for point in points:
                if point.picked:
                    axes.plot(point.x, point.y, "o", markersize=10, fillstyle="none", color="black", mew=0.6)
        axes.set_title(fonts.text(panel.title, 30), loc="left")
        axes.margins(0.12)
        axes.locator_params(nbins=5)
        axes.ticklabel_format(useOffset=False)
        low, high = axes.dataLim.intervalx
        if low > 0 and high > 3 * low:  # A distant baseline would press the lines together.
            axes.set_xscale("log")
            axes.xaxis.set(major_locator=LogLocator(subs=(1, 2, 3, 5)), major_formatter="{x:g}")
            axes.tick_params(which="minor", labelbottom=False)
        axes.grid(color="0.9", linewidth=0.4)
    figure.supxlabel(fonts.text(plot.x_title), size=8)
    figure.supylabel(fonts.text(plot.y_title), size=8)
    keys = [lines[name] for name in by_name]
    figure.legend(keys, names, loc="outside upper center", ncols=legend_columns, frameon=False, columnspacing=1)
    return figure


def _look(style: Style, dash: str) -> dict[str, Any]:
    """The SVG's colour and marker. A line has its own dashes too, for print in grey."""
    corners = [(x, -y) for x, y in style.corners]
    return {
        "color": style.colour,
        "marker": [*corners, corners[0]],
        "markersize": 4 * max(map(abs, corners[0])),
        "markerfacecolor": style.colour if style.is_line else "white",
        "linestyle": dash if style.is_line else "none",
        "linewidth": 1,
    }


def _label_points(figure: "Figure", plot: Plot, fonts: _Fonts) -> None:
    """It comes last, since only the finished layout shows where a label has room."""
    from matplotlib.transforms import Affine2D

    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    scale = _POINTS_PER_INCH / figure.dpi / _POINTS_PER_PIXEL
    to_pixels = Affine2D().scale(scale, -scale)
    for axes, panel in zip(figure.axes, plot.panels, strict=True):
        place = axes.transData + to_pixels
        points = [point for series in panel.series for point in series.points if can_be_drawn(point)]
        placed = []
        for point in sorted(points, key=lambda point: not point.picked):
            x, y = place.transform((point.x, point.y))
            placed.append((x, y, point))
        (left, bottom), (right, top) = to_pixels.transform(axes.bbox.get_points())
        for x, y, text in placed_labels(placed, (left, top, right, bottom)):
            x, y = place.inverted().transform((x, y))
            axes.text(x, y, fonts.text(text))
