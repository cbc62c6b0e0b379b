"""Figures as PDF, drawn by Matplotlib from the same blocks as the SVG.

A figure is drawn at the size at which it is printed, so its text is never under 7 points. Its fonts are embedded as
TrueType, since publishers refuse Type 3. Each bar is named and each line has its own marker, so both read in grey.
"""

import io
import textwrap
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from ..text.characters import encodable, printable
from ..version import __version__
from .blocks import BarGroup, Bars
from .latex import COLUMN_WIDTH, in_latin_letters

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
# Matplotlib's settings are global, and the page serves several visitors at once.
_DRAWING = threading.Lock()


@dataclass(frozen=True)
class Pdf:
    content: bytes
    pages: int
    needs_two_columns: bool
    has_stand_ins: bool
    """Whether a name is in Latin letters, because no font on this computer has its own."""


def to_pdf(block: Bars, signature: str) -> Pdf:
    """The signature is in the file's properties. The same block gives the same bytes."""
    from matplotlib import style
    from matplotlib.backends.backend_pdf import PdfPages

    output = io.BytesIO()
    properties = {"Creator": f"tokenloupe {__version__}", "Subject": encodable(signature), "CreationDate": None}
    with _DRAWING, style.context(["default", _STYLE]), PdfPages(output, metadata=properties) as pdf:
        fonts = _Fonts()
        pages = list(_bar_pages(block, fonts))
        for page in pages:
            fonts.set_in(page)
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
    every_bar = [bar for group in block.groups for bar in group.bars]
    reach = max((max(bar.value, *(bar.interval or (0,))) for bar in every_bar), default=0) or 1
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
            end = (max(bar.value, *(bar.interval or (0,))), y)
            axes.annotate(fonts.text(bar.text), end, (3, 0), textcoords="offset points", va="center")
        y += 1
    axes.set_yticks(list(labels), list(labels.values()))
    axes.tick_params(axis="y", length=0)
    # Each bar has its figure, so the axis needs no numbers, which could not show a share or a saving as the bars do.
    axes.set(xlim=(0, reach * 1.001), ylim=(rows - 0.4, -0.6), xticks=[])
    axes.spines[["left", "bottom"]].set_visible(False)
    figure.supxlabel(fonts.text(title, 52), size=7)
    return figure
