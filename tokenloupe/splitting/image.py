"""A cut text as an SVG image, for model cards. The reader's own fonts draw it, so widths are estimated."""

import unicodedata
from collections.abc import Iterator, Sequence

from ..output.charts import MARGIN, WIDTH, Theme, svg_document, svg_text, xml_text
from .segments import Segment, Split

_FONT_SIZE = 20
_MOST_LINES = 4
_LONGEST_LABEL = 50
_CAPTION = "Pieces are plain and underlined in turn. One character may cost several tokens."


def splits_svg(results: Sequence[tuple[str, str, Split]], theme: Theme) -> str:
    """Each result is a label, a colour and a split. Widths are unknown here, so segments alternate in style."""
    parts = []
    y = 4.0
    for label, colour, split in results:
        y += 28
        parts.append(_heading(label, colour, split, y, theme))
        lines = list(_wrap(split.segments))
        for line in lines[:_MOST_LINES]:
            y += 32
            parts.append(_line(line, y, theme))
        if len(lines) > _MOST_LINES:
            y += 18
            parts.append(svg_text(MARGIN, y, "…", theme.quiet, 16))
    y += 28
    parts.append(svg_text(MARGIN, y, _CAPTION, theme.quiet, 11))
    return svg_document(parts, y + MARGIN, theme, "One text, cut by each tokenizer")


def _heading(label: str, colour: str, split: Split, y: float, theme: Theme) -> str:
    swatch = f'<rect x="{MARGIN}" y="{y - 11:.0f}" width="11" height="11" rx="3" fill="{colour}"/>'
    heading = f"{label[-_LONGEST_LABEL:]}: {len(split.ids):,} tokens"
    if split.lost_characters:
        heading += f", {split.lost_characters:,} lost (struck out)"
    return swatch + svg_text(MARGIN + 17, y, heading, theme.ink, 14, 'font-weight="600"')


def _wrap(segments: Sequence[Segment]) -> Iterator[list[Segment]]:
    line: list[Segment] = []
    for segment in segments:
        if not segment.text:
            continue
        line.append(segment)
        if len(line) > 1 and sum(map(_width, line)) > WIDTH - 2 * MARGIN:
            index = _where_to_break(line)
            yield line[:index]
            line = line[index:]
        if "\n" in segment.text:
            yield line
            line = []
    if line:
        yield line


def _where_to_break(line: Sequence[Segment]) -> int:
    """Before the last space, so that a word in a joining script stays joined. Failing that, before the last segment."""
    for index in reversed(range(1, len(line))):
        if line[index].text.startswith(" "):
            return index
    return len(line) - 1


def _width(segment: Segment) -> float:
    """A generous guess, since the viewer chooses the font."""
    wide_characters = sum(map(_is_wide, segment.text))
    return _FONT_SIZE * (0.62 * len(segment.text) + 0.4 * wide_characters)


def _is_wide(character: str) -> bool:
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return True
    # From Devanagari on, most scripts are wider than Latin.
    is_extended_latin_or_greek = "\u1e00" <= character <= "\u1fff"
    return character >= "\u0900" and not is_extended_latin_or_greek


def _line(segments: Sequence[Segment], y: float, theme: Theme) -> str:
    spans = ""
    underlined = True
    for segment in segments:
        if segment.tokens:
            underlined = not underlined
        if segment.lost_characters:
            style = f'fill="{theme.bad}" text-decoration="line-through"'
        elif segment.tokens and underlined:
            style = f'fill="{theme.accent}" text-decoration="underline"'
        else:
            style = f'fill="{theme.ink}" text-decoration="none"'
        spans += f"<tspan {style}>{xml_text(segment.text)}</tspan>"

    place = f'x="{MARGIN}"'
    if _is_right_to_left("".join(segment.text for segment in segments)):
        place = f'x="{WIDTH - MARGIN}" direction="rtl"'
    return f'<text {place} y="{y:.0f}" font-size="{_FONT_SIZE}" xml:space="preserve">{spans}</text>'


def _is_right_to_left(text: str) -> bool:
    """The first letter decides, as in Unicode's bidirectional algorithm."""
    for character in text:
        direction = unicodedata.bidirectional(character)
        if direction in ("L", "R", "AL"):
            return direction != "L"
    return False
