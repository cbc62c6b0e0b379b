"""Cut texts as SVG."""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from ..output.blocks import Cell, Table, shown
from ..output.charts import MARGIN, WIDTH, Theme, svg_document, svg_text, xml_text
from ..output.html import escape, facts_list, folded, name_html, notes_html
from ..text.characters import direction_of, graphemes, printable, readable, visible
from ..tokenizer.engine import Token
from ..tokenizer.handle import Tokenizer
from .segments import Kind, Segment, Split

# MERGED A split as tables, as a line of text and as JSON.


_LONGEST_CELL = 200  # Each token repeats its segment, which may be one letter under thousands of accents.
_REMARKS = {
    "unknown": "Lost: it becomes the unknown token",
    "dropped": "Lost: the tokenizer silently drops it",
    "special": "Special token",
    "inserted": "A word-start token that the tokenizer inserts",
}


def remark(segment: Segment) -> str:
    """What is unusual about a segment, in plain words."""
    if segment.kind == "skipped":
        return "Skipped: it gets no token"
    if segment.read_as is not None:
        return f"Changed: read as “{visible(segment.read_as[:_LONGEST_CELL])}”"
    return _REMARKS.get(segment.kind, "")


def token_table(split: Split) -> Table:
    rows = []
    for segment in split.segments:
        text = visible(segment.text[:_LONGEST_CELL])
        note = remark(segment)
        for token in segment.tokens:
            rows.append((token.id, text, printable(token.raw), token.bytes.hex(" ").upper(), note))
    return Table(["id", "text", "raw token", "bytes", "note"], rows)


def split_figures(split: Split) -> dict[str, Cell]:
    return {
        "tokens": len(split.ids),
        "chars per token": split.chars_per_token,
        "tokens per word": split.tokens_per_word,
        "lost characters": split.lost_characters,
        "text comes back": _round_trip_text(split),
    }


def _round_trip_text(split: Split) -> str:
    if not split.round_trip:
        return "no"
    if split.adds_space:
        return "yes, with a space in front"
    return "yes"


def figures_table(labels: Sequence[str], splits: Sequence[Split]) -> Table:
    """A row for each tokenizer."""
    rows = []
    for label, split in zip(labels, splits, strict=True):
        if not split.rankable:
            label += " (not rankable)"
        rows.append([label, *split_figures(split).values()])
    return Table(["Tokenizer", "Tokens", "Chars per token", "Tokens per word", "Lost", "Text comes back"], rows)


def segments_line(split: Split) -> str:
    """For a terminal: `te·a·␣🫖(3)`."""
    parts = []
    for segment in split.segments:
        if segment.tokens or segment.lost_characters:
            parts.append(_segment_text(segment))
    return "·".join(parts)


def _segment_text(segment: Segment) -> str:
    text = visible(segment.text)
    if not text:
        text = "".join(readable(token.bytes) for token in segment.tokens)
    if segment.lost_characters:
        return f"⟦{text} lost⟧"
    if segment.kind == "special" or not segment.text:
        return f"⟨{text}⟩"
    if segment.read_as is not None and segment.read_as.strip() != segment.text.strip():
        text += f"→{visible(segment.read_as.strip())}"
    if len(segment.tokens) > 1:
        text += f"({len(segment.tokens)})"
    return text


def split_as_json(result: Split) -> dict[str, object]:
    return {
        "tokenizer": result.tokenizer,
        "ids": result.ids,
        "characters": result.characters,
        "chars_per_token": result.chars_per_token,
        "tokens_per_word": result.tokens_per_word,
        "lost_characters": result.lost_characters,
        "rankable": result.rankable,
        "round_trip": result.round_trip,
        "segments": [_segment_as_json(segment) for segment in result.segments],
    }


def _segment_as_json(segment: Segment) -> dict[str, object]:
    return {"text": segment.text, "ids": segment.ids, "kind": segment.kind, "read_as": segment.read_as}


# MERGED One segment as HTML.  Segments are plain inline spans with no margin, border or padding at their sides, so
# MERGED the browser shapes and orders the text as if it were whole: Arabic stays joined, and directions mix as they
# MERGED should.


# Joiners, variation selectors and tags are invisible too, but shape their neighbours, so they stay.
_NEEDS_A_SIGN = regex.compile(r"([\p{Cc}\p{Cs}\p{Z}\p{Bidi_Control}\u00ad\u200b\u2060-\u2064\ufeff]|^[\u200c\u200d]$)")
_WHITESPACE_CLASSES = {" ": "sp", "\n": "nl", "\t": "tab"}
_LARGEST_REMEMBERED = 50  # Characters and tokens together. This bounds the cache's memory.
# One letter can be under thousands of accents.
_MOST_IDS = 16
_MOST_RAW_TOKENS = 200
_TOO_MANY_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")  # Unicode's stream-safe format allows 30.


@dataclass(frozen=True)
class Drawing:
    """It is the same wherever the segment stands, so an edit changes little of the page."""

    marks: tuple[str, ...]
    """Those of its CSS classes that the legend explains."""
    html: str
    lifted_html: str | None
    """With its count raised clear of a neighbour's. None if it has no count, or has room for it."""
    vocabulary: tuple[str, ...]
    """For each token, its entry in the card's JSON, escaped."""


def draw_segment(segment: Segment, raw: bool) -> Drawing:
    """`raw` shows the vocabulary's own spelling."""
    draw = _draw
    if len(segment.text) + len(segment.tokens) < _LARGEST_REMEMBERED:
        draw = _draw_remembering
    # Field by field, so that the segment's position, which every edit moves, is no part of the cache's key.
    return draw(segment.text, segment.tokens, segment.kind, segment.lost_characters, segment.read_as, raw)


def _draw(text: str, tokens: tuple[Token, ...], kind: Kind, lost: int, read_as: str | None, raw: bool) -> Drawing:
    segment = Segment(text, 0, tokens, kind, lost, read_as)
    marks = _marks(segment, raw)
    inside = f"{_attributes(segment, marks, raw)}>{_content(segment, raw)}"
    lifted_html = None
    if "many" in marks and not _has_room(text):
        lifted_html = f"<span data-lifted {inside}</span>"
    return Drawing(marks, f"<span {inside}</span>", lifted_html, tuple(map(_vocabulary_entry, tokens[:_MOST_IDS])))


# A keystroke changes few segments, and drawing them all again would double its work.
_draw_remembering = lru_cache(maxsize=20_000)(_draw)


def _marks(segment: Segment, raw: bool) -> tuple[str, ...]:
    marks = []
    if len(segment.tokens) > 1 and not raw:  # Raw tokens are shown one by one, and need no count.
        marks.append("many")
    if segment.lost_characters:
        marks.append("lost")
    if segment.read_as is not None:
        marks.append("changed")
    if segment.kind in ("special", "inserted"):
        marks.append("special")
    return tuple(marks)


def _has_room(text: str) -> bool:
    """Whether a space in front, or the width of a character such as 雨, keeps its count from the one before."""
    if len(text) == 1:
        return unicodedata.east_asian_width(text) == "W"
    return text.startswith(" ")


def _attributes(segment: Segment, marks: tuple[str, ...], raw: bool) -> str:
    classes = " ".join(_classes(segment, marks, raw))
    ids = " ".join(str(token.id) for token in segment.tokens[:_MOST_IDS])
    attributes = f'class="{classes}" data-length="{len(segment.text)}" data-ids="{ids}"'
    if len(segment.tokens) > 1:
        attributes += f' data-n="{len(segment.tokens)}"'
    note = remark(segment)
    if note:
        attributes += f' data-note="{escape(note)}"'
    return attributes


def _classes(segment: Segment, marks: tuple[str, ...], raw: bool) -> list[str]:
    if not segment.tokens:
        return list(marks)
    classes = ["cut", *marks]
    if raw:
        # A spelling such as `Ø¨` or `▁` has lost the direction of the text that it stands for.
        direction = direction_of(segment.text)
        if direction:
            classes.append(direction)
    return classes


def _content(segment: Segment, raw: bool) -> str:
    if raw and segment.tokens:
        spelt = " ".join(f"<bdi>{escape(printable(token.raw))}</bdi>" for token in segment.tokens[:_MOST_RAW_TOKENS])
        if len(segment.tokens) > _MOST_RAW_TOKENS:
            spelt += _sign(f"+{len(segment.tokens) - _MOST_RAW_TOKENS:,} tokens")
        return spelt + "\n" * segment.text.count("\n")
    if not segment.text:
        return _sign("".join(readable(token.bytes) for token in segment.tokens))
    text = _TOO_MANY_MARKS.sub(r"\1", segment.text)
    html = text_html(text)
    if len(segment.tokens) > 1:
        html = _with_count(text, len(segment.tokens))
    if len(text) < len(segment.text):
        html += _sign(f"+{len(segment.text) - len(text):,} marks")
    return html


def _with_count(text: str, tokens: int) -> str:
    """The count stands on the last letter. Centred on a segment that wraps, it would be on neither line's part.

    Even a lone letter gets this inner element, which spares the browser restyling its count when the shading shifts.
    """
    letters = text.rstrip() or text
    last = graphemes(letters)[-1]
    before = text_html(letters.removesuffix(last))
    after = text_html(text.removeprefix(letters))
    return f'{before}<i class="count" data-n="{tokens}">{text_html(last)}</i>{after}'


def _vocabulary_entry(token: Token) -> str:
    spellings = [printable(token.raw), token.bytes.hex(" ").upper()]
    value = json.dumps(spellings, ensure_ascii=False, separators=(",", ":"))
    return escape(f'"{token.id}":{value}')


def text_html(text: str) -> str:
    """`text` with its spaces, line ends and invisible characters made visible."""
    parts = _NEEDS_A_SIGN.split(text)  # Ordinary text and characters that need a sign, in turn.
    parts[0::2] = map(escape, parts[0::2])
    parts[1::2] = map(_invisible_html, parts[1::2])
    return "".join(parts)


def _invisible_html(character: str) -> str:
    if character in _WHITESPACE_CLASSES:
        return f'<i class="{_WHITESPACE_CLASSES[character]}">{character}</i>'
    return _sign(f"U+{ord(character):04X}")


def _sign(label: str) -> str:
    return f'<i class="sign" data-sign="{escape(label)}"></i>'


# MERGED A cut text as HTML: a card for each tokenizer, with its segments and its figures, under one legend.


# For each mark that a segment can have, a sample of it and its meaning.
_LEGEND = {
    "many": '<span class="tl-key count" data-n="2">é</span> the number is how many tokens it costs',
    "lost": '<span class="tl-key lost">ẓ</span> lost: unknown or dropped',
    "changed": '<span class="tl-key changed">A</span> changed before cutting',
    "special": '<span class="tl-key special">&lt;s&gt;</span> special or inserted token',
}
_MEANINGS = {
    "tokens": "The pieces that a model reads, and that its use is priced by. A shaded segment is one.",
    "chars per token": "Characters in each token. Higher is cheaper.",
    "tokens per word": "Lower is cheaper. There is none for text that is written without spaces.",
    "lost characters": "Characters that a model never gets to see.",
    "text comes back": "Whether turning the tokens back into text gives just what you typed.",
}
_NOT_RANKABLE = "It loses over 1% of the text, so its low count of tokens means nothing."
_NOT_NFC = "This text is not in composed form (NFC): some accents are separate characters. It is cut as given."
_COPY_BUTTONS = (
    '<span class="tl-copy">Copy <button type="button" data-copy="ids">ids</button>'
    '<button type="button" data-copy="table">token table</button></span>'
)


def splits_html(results: Sequence[tuple[Tokenizer, str, Split]], *, raw: bool = False, buttons: bool = True) -> str:
    """Each result is a tokenizer, its colour and its split. `raw` shows the vocabulary's own spelling."""
    splits = [split for _, _, split in results]
    fewest = _fewest_tokens(splits)
    cards = ""
    marks: set[str] = set()
    for tokenizer, colour, split in results:
        drawings = [draw_segment(segment, raw) for segment in split.segments]
        for drawing in drawings:
            marks.update(drawing.marks)
        header = f"<h2>{name_html(tokenizer.label, colour)}</h2>{_tag(split, fewest)}"
        if buttons:
            header += _COPY_BUTTONS
        cards += _card(tokenizer, colour, header, split, drawings)

    notes = ""
    if not all(split.is_nfc for split in splits):
        notes = notes_html([_NOT_NFC])
    return f'{_legend(marks)}{notes}<div class="tl-cards">{cards}</div>'


def glossary_html() -> str:
    """The cards' titles say the same, but a phone and a keyboard cannot show those."""
    meanings = _MEANINGS | {"not rankable": _NOT_RANKABLE}
    return folded("What do these figures mean?", facts_list(meanings), "tl-note")


def _fewest_tokens(splits: Sequence[Split]) -> int | None:
    """The winning count, or None if there is no contest."""
    counts = set()
    for split in splits:
        if split.rankable and split.chars_per_token:
            counts.add(len(split.ids))
    if len(counts) < 2:
        return None
    return min(counts)


def _tag(split: Split, fewest: int | None) -> str:
    if not split.rankable:
        return f'<span class="tl-tag bad" title="{_NOT_RANKABLE}">not rankable</span>'
    if len(split.ids) == fewest:
        return '<span class="tl-tag">fewest tokens here</span>'
    return ""


def _legend(marks: set[str]) -> str:
    entries = ""
    for mark, entry in _LEGEND.items():
        if mark in marks:
            entries += f"<span>{entry}</span>"
    return f'<div class="tl-legend">{entries}</div>'


def _card(tokenizer: Tokenizer, colour: str, header: str, split: Split, drawings: Sequence[Drawing]) -> str:
    start = split.segments[0].start if split.segments else 0
    segments, any_lifted = _with_counts_apart(drawings)
    crowded = " data-crowded" if any_lifted else ""
    note = ""
    if tokenizer.origin.note:
        note = notes_html([tokenizer.origin.note])
    return (
        f'<section class="tl-card" style="--own:{colour}" data-name="{escape(tokenizer.name)}" '
        f'data-tokens="{_vocabulary_json(drawings)}"><header>{header}</header>'
        f'<div class="tl-text"{crowded} data-start="{start}" tabindex="0" role="group" '
        f'aria-label="Cut by {escape(tokenizer.label)}. Arrow keys step through it.">{segments}</div>'
        f"{_figures(split)}{note}</section>"
    )


def _with_counts_apart(drawings: Sequence[Drawing]) -> tuple[str, bool]:
    """The segments, with each count lifted that would touch the one before it, and whether any is.

    Lifting every second one by CSS would be simpler, but a key would then move all the counts after it.
    """
    parts = []
    any_lifted = False
    follows_a_low_count = False
    for drawing in drawings:
        if follows_a_low_count and drawing.lifted_html:
            parts.append(drawing.lifted_html)
            any_lifted = True
            follows_a_low_count = False
        else:
            parts.append(drawing.html)
            follows_a_low_count = "many" in drawing.marks
    return "".join(parts), any_lifted


def _vocabulary_json(drawings: Sequence[Drawing]) -> str:
    """Each token of the card once, for the tooltip that `split.js` shows."""
    entries: list[str] = []
    for drawing in drawings:
        entries += drawing.vocabulary
    return "{" + ",".join(dict.fromkeys(entries)) + "}"


def _figures(split: Split) -> str:
    items = ""
    for name, value in split_figures(split).items():
        attributes = f'title="{_MEANINGS[name]}"'
        if name == "lost characters" and value:
            attributes += " class=bad"
        if isinstance(value, int) and value == 1:
            name = name.removesuffix("s")
        items += f"<div {attributes}><dt>{name}</dt><dd>{shown(value)}</dd></div>"
    return f'<dl class="tl-figures">{items}</dl>'


# MERGED Cut texts as SVG.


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
