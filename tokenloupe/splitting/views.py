"""A cut text as tables, as JSON, and as a card of HTML for each tokenizer.

In HTML, segments are plain inline spans with no margin, border or padding at their sides. The browser therefore shapes
and orders the text as if it were whole: Arabic stays joined, and directions mix as they should.
"""

import json
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import regex

from ..output.blocks import Block, Cell, Heading, Table, Text, shown
from ..output.html import escape, facts_list, folded, name_html, notes_html
from ..text.characters import direction_of, graphemes, printable, readable, visible
from ..tokenizer.engine import Token
from ..tokenizer.handle import Tokenizer
from .segments import Kind, Segment, Split

_LONGEST_CELL = 200  # Each token repeats its segment, which may be one letter under thousands of accents.
_REMARKS = {
    "unknown": "Lost: it becomes the unknown token",
    "dropped": "Lost: the tokenizer silently drops it",
    "special": "Special token",
    "inserted": "A word-start token that the tokenizer inserts",
}
# Joiners, variation selectors and tags are invisible too, but shape their neighbours, so they stay.
_NEEDS_A_SIGN = regex.compile(r"([\p{Cc}\p{Cs}\p{Z}\p{Bidi_Control}\u00ad\u200b\u2060-\u2064\ufeff]|^[\u200c\u200d]$)")
_WHITESPACE_CLASSES = {" ": "sp", "\n": "nl", "\t": "tab"}
_LARGEST_REMEMBERED = 50  # Characters and tokens together. This bounds the cache's memory.
# One letter can be under thousands of accents.
_MOST_IDS = 16
_MOST_RAW_TOKENS = 200
_TOO_MANY_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")  # Unicode's stream-safe format allows 30.
# For each mark that a segment can have, a sample of it and its meaning.
LEGEND = {
    "many": '<span class="tl-key count" data-n="2">é</span> the number is how many tokens it costs',
    "lost": '<span class="tl-key lost">ẓ</span> lost: unknown or dropped',
    "changed": '<span class="tl-key changed">A</span> changed before cutting',
    "special": '<span class="tl-key special">&lt;s&gt;</span> special or inserted token',
}
MEANINGS = {
    "tokens": "The pieces that a model reads, and that its use is priced by. A shaded segment is one.",
    "chars per token": "Characters in each token. Higher is cheaper.",
    "tokens per word": "Lower is cheaper. There is none for text that is written without spaces.",
    "lost characters": "Characters that a model never gets to see.",
    "text comes back": "Whether turning the tokens back into text gives just what you typed.",
}
LOSES_TEXT = "It loses over 1% of the text, so its low count of tokens means nothing."
NOT_NFC = "This text is not in composed form (NFC): some accents are separate characters. It is cut as given."
_COPY_BUTTONS = (
    '<span class="tl-copy">Copy <button type="button" data-copy="ids">ids</button>'
    '<button type="button" data-copy="table">token table</button></span>'
)


def split_blocks(labels: Sequence[str], splits: Sequence[Split], *, with_tokens: bool = False) -> list[Block]:
    """Each tokenizer's cut as a line of text, and then a table of what they cost."""
    blocks: list[Block] = []
    for label, split in zip(labels, splits, strict=True):
        blocks += [Heading(label), Text(f"  {segments_line(split)}")]
        if with_tokens:
            blocks.append(token_table(split))
    return [*blocks, figures_table(labels, splits)]


def figures_table(labels: Sequence[str], splits: Sequence[Split]) -> Table:
    rows = []
    for label, split in zip(labels, splits, strict=True):
        if not split.rankable:
            label += " (loses text)"
        rows.append([label, *split_figures(split).values()])
    return Table(["Tokenizer", "Tokens", "Chars per token", "Tokens per word", "Lost", "Text comes back"], rows)


def split_figures(split: Split) -> dict[str, Cell]:
    comes_back = "yes, with a space in front" if split.adds_space else "yes"
    return {
        "tokens": len(split.ids),
        "chars per token": split.chars_per_token,
        "tokens per word": split.tokens_per_word,
        "lost characters": split.lost_characters,
        "text comes back": comes_back if split.round_trip else "no",
    }


def token_table(split: Split) -> Table:
    rows = []
    for segment in split.segments:
        text = visible(segment.text[:_LONGEST_CELL])
        note = remark(segment)
        for token in segment.tokens:
            rows.append((token.id, text, printable(token.raw), token.bytes.hex(" ").upper(), note))
    return Table(["id", "text", "raw token", "bytes", "note"], rows)


def remark(segment: Segment) -> str:
    """What is unusual about a segment, in plain words."""
    if segment.kind == "skipped":
        return "Skipped: it gets no token"
    if segment.read_as is not None:
        return f"Changed: read as “{visible(segment.read_as[:_LONGEST_CELL])}”"
    return _REMARKS.get(segment.kind, "")


def segments_line(split: Split) -> str:
    """The cut as a terminal shows it, such as `te·a·␣🫖(3)`."""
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
        "segments": [
            {"text": segment.text, "ids": segment.ids, "kind": segment.kind, "read_as": segment.read_as}
            for segment in result.segments
        ],
    }


@dataclass(frozen=True)
class DrawnSegment:
    """One segment as HTML. It is the same wherever the segment stands, so an edit changes little of the page."""

    marks: tuple[str, ...]
    """Those of its CSS classes that the legend explains."""
    html: str
    lifted_html: str | None
    """The same with its count raised clear of a neighbour's, or None if it has no count or has room for it."""
    vocabulary: tuple[str, ...]
    """For each token, its entry in the card's JSON, escaped."""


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
        notes = notes_html([NOT_NFC])
    legend = "".join(f"<span>{entry}</span>" for mark, entry in LEGEND.items() if mark in marks)
    return f'<div class="tl-legend">{legend}</div>{notes}<div class="tl-cards">{cards}</div>'


def glossary_html() -> str:
    """The cards' titles say the same, but a phone and a keyboard cannot show those."""
    meanings = MEANINGS | {"loses text": LOSES_TEXT}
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
        return f'<span class="tl-tag bad" title="{LOSES_TEXT}">loses text</span>'
    if len(split.ids) == fewest:
        return '<span class="tl-tag">fewest tokens here</span>'
    return ""


def _card(tokenizer: Tokenizer, colour: str, header: str, split: Split, drawings: Sequence[DrawnSegment]) -> str:
    start = split.segments[0].start if split.segments else 0
    segments, any_lifted = _with_counts_apart(drawings)
    crowded = " data-crowded" if any_lifted else ""
    note = notes_html([tokenizer.origin.note]) if tokenizer.origin.note else ""
    # The card lists each of its tokens once, for the tooltip that `split.js` shows.
    vocabulary = ",".join(dict.fromkeys(entry for drawing in drawings for entry in drawing.vocabulary))
    return (
        f'<section class="tl-card" style="--own:{colour}" data-name="{escape(tokenizer.name)}" '
        f'data-tokens="{{{vocabulary}}}"><header>{header}</header>'
        f'<div class="tl-text"{crowded} data-start="{start}" tabindex="0" role="group" '
        f'aria-label="Cut by {escape(tokenizer.label)}. Arrow keys step through it.">{segments}</div>'
        f"{_figures(split)}{note}</section>"
    )


def _with_counts_apart(drawings: Sequence[DrawnSegment]) -> tuple[str, bool]:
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


def _figures(split: Split) -> str:
    items = ""
    for name, value in split_figures(split).items():
        attributes = f'title="{MEANINGS[name]}"'
        if name == "lost characters" and value:
            attributes += " class=bad"
        if isinstance(value, int) and value == 1:
            name = name.removesuffix("s")
        items += f"<div {attributes}><dt>{name}</dt><dd>{shown(value)}</dd></div>"
    return f'<dl class="tl-figures">{items}</dl>'


def draw_segment(segment: Segment, raw: bool) -> DrawnSegment:
    """`raw` shows the vocabulary's own spelling."""
    draw = _draw
    if len(segment.text) + len(segment.tokens) < _LARGEST_REMEMBERED:
        draw = _draw_remembering
    # Field by field, so that the segment's position, which every edit moves, is no part of the cache's key.
    return draw(segment.text, segment.tokens, segment.kind, segment.lost_characters, segment.read_as, raw)


def _draw(text: str, tokens: tuple[Token, ...], kind: Kind, lost: int, read_as: str | None, raw: bool) -> DrawnSegment:
    segment = Segment(text, 0, tokens, kind, lost, read_as)
    marks = _marks(segment, raw)
    inside = f"{_attributes(segment, marks, raw)}>{_content(segment, raw)}"
    lifted_html = None
    if "many" in marks and not _has_room(text):
        lifted_html = f"<span data-lifted {inside}</span>"
    return DrawnSegment(marks, f"<span {inside}</span>", lifted_html, tuple(map(_vocabulary_entry, tokens[:_MOST_IDS])))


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
