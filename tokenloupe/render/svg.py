"""A chart and a split as SVG, made without a browser. Text stays text, so the viewer shapes any script."""

import re
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ..measures.definitions import Measure
from ..measures.results import Comparison
from ..segments.split import Segment, Split
from .comparison_tables import BARS_LEGEND, loss_text, marked, title
from .markup import escape
from .tokens import printable

WIDTH = 760
_MARGIN, _BAR = 16, 15
_SPLIT_SIZE, _MOST_LINES = 20, 4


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


def _plain(text: str) -> str:
    """XML has no way to write control characters or these two."""
    return escape(re.sub("[\ufffe\uffff]", "\ufffd", printable(text)))


def _text(x: float, y: float, content: str, fill: str, size: int = 12, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" fill="{fill}" font-size="{size}" {more}>{_plain(content)}</text>'


def _document(parts: Sequence[str], height: float, theme: Theme, description: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height:.0f}" '
        f'viewBox="0 0 {WIDTH} {height:.0f}" '
        f'role="img" font-family="system-ui, sans-serif"><title>{_plain(description)}</title>'
        f'<rect width="100%" height="100%" rx="8" fill="{theme.paper}"/>{"".join(parts)}</svg>\n'
    )


def chart_svg(comparison: Comparison, measure: Measure, colours: Mapping[str, str], theme: Theme) -> str:
    """Horizontal bars, each named, so that neither a legend nor colour is needed to read it."""
    heading = f"{title(comparison, measure)}. {measure.direction}"
    parts, y = [_text(_MARGIN, 26, heading, theme.ink, 16, 'font-weight="600"')], 36.0
    left, room = 210, WIDTH - 210 - 200
    ends = [(measure.interval(row) or (0, measure.value(row) or 0))[1] for row in comparison.rows]
    scale = room / (max(ends) or 1)
    for language in comparison.languages:
        y += 22
        parts.append(_text(_MARGIN, y, language.name[:80], theme.ink, 14, 'font-weight="600"'))
        for row in comparison.of_language(language.code):
            y += _BAR + 3
            value, bounds, sound = measure.value(row) or 0, measure.interval(row), measure.rankable(row)
            own = colours[row.tokenizer]
            paint = f'fill="{own}"' if sound else f'fill="none" stroke="{own}" stroke-dasharray="3 2"'
            parts.append(
                _text(left - 8, y, comparison.labels[row.tokenizer][-28:], theme.quiet, more='text-anchor="end"')
            )
            parts.append(
                f'<rect x="{left}" y="{y - 12:.0f}" width="{value * scale:.1f}" height="{_BAR}" rx="2" {paint}/>'
            )
            if bounds:
                low, high = (left + each * scale for each in bounds)
                parts.append(f'<path d="M{low:.1f} {y - 4.5}H{high:.1f}" stroke="{theme.ink}" stroke-width="1.5"/>')
            said = " ".join(filter(None, [marked(measure, row), loss_text(row)]))
            parts.append(
                _text(left + (bounds[1] if bounds else value) * scale + 6, y, said, theme.ink if sound else theme.bad)
            )
    y += 10
    for line in [BARS_LEGEND, *textwrap.wrap(comparison.signature, 125)]:
        y += 14
        parts.append(_text(_MARGIN, y, line, theme.quiet, 10))
    return _document(parts, y + _MARGIN, theme, heading)


def splits_svg(results: Sequence[tuple[str, str, Split]], theme: Theme) -> str:
    """Each result is a label, a colour and a split. Widths are unknown here, so pieces alternate in style."""
    parts, y = [], 4.0
    for label, colour, split in results:
        y += 28
        lost = f", {split.lost_characters:,} lost (struck out)" if split.lost_characters else ""
        parts.append(f'<rect x="{_MARGIN}" y="{y - 11:.0f}" width="11" height="11" rx="3" fill="{colour}"/>')
        parts.append(
            _text(
                _MARGIN + 17, y, f"{label[-50:]}: {len(split.ids):,} tokens{lost}", theme.ink, 14, 'font-weight="600"'
            )
        )
        lines = list(_lines(split.segments))
        for line in lines[:_MOST_LINES]:
            y += 32
            parts.append(_line(line, y, theme))
        if len(lines) > _MOST_LINES:
            y += 18
            parts.append(_text(_MARGIN, y, "…", theme.quiet, 16))
    y += 28
    parts.append(
        _text(
            _MARGIN,
            y,
            "Pieces are plain and underlined in turn. One character may cost several tokens.",
            theme.quiet,
            11,
        )
    )
    return _document(parts, y + _MARGIN, theme, "One text, cut by each tokenizer")


def _lines(segments: Sequence[Segment]) -> Iterator[list[Segment]]:
    line: list[Segment] = []
    for segment in filter(lambda each: each.text, segments):
        if line and sum(_width(each.text) for each in [*line, segment]) > WIDTH - 2 * _MARGIN:
            # Break at the last space, so that a word in a joining script stays joined.
            at = max((at for at, each in enumerate([*line, segment]) if at and each.text[0] == " "), default=len(line))
            yield line[:at]
            line = line[at:]
        line.append(segment)
        if "\n" in segment.text:
            yield line
            line = []
    if line:
        yield line


def _width(text: str) -> float:
    """A generous guess, since the viewer chooses the font."""
    wide = sum(
        unicodedata.east_asian_width(each) in "WF" or (ord(each) > 0x8FF and not "\u1e00" <= each <= "\u1fff")
        for each in text
    )
    return _SPLIT_SIZE * (0.62 * len(text) + 0.4 * wide)


def _line(segments: Sequence[Segment], y: float, theme: Theme) -> str:
    directions = (unicodedata.bidirectional(character) for segment in segments for character in segment.text)
    right_to_left = next((each for each in directions if each in ("L", "R", "AL")), "L") != "L"
    spans, underlined = [], True
    for segment in segments:
        underlined ^= bool(segment.tokens)
        fill, line = (theme.accent, "underline") if underlined and segment.tokens else (theme.ink, "none")
        if segment.lost_characters:
            fill, line = theme.bad, "line-through"
        spans.append(f'<tspan fill="{fill}" text-decoration="{line}">{_plain(segment.text)}</tspan>')
    place = f'x="{WIDTH - _MARGIN}" direction="rtl"' if right_to_left else f'x="{_MARGIN}"'
    return f'<text {place} y="{y:.0f}" font-size="{_SPLIT_SIZE}" xml:space="preserve">{"".join(spans)}</text>'


def badge_svg() -> str:
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" width="150" height="22" role="img" '
        'font-family="system-ui, sans-serif">'
        '<title>Open in tokenloupe</title><rect width="150" height="22" rx="4" fill="#0f766e"/>'
        '<text x="75" y="15" fill="#fff" font-size="12" text-anchor="middle">Open in tokenloupe</text></svg>\n'
    )
