"""A cut text as HTML.

Segments are plain inline spans with no margin, border or padding at their sides, so the browser shapes
and orders the text as if it were whole: Arabic stays joined, and directions mix as they should.
"""

import json
from collections.abc import Sequence

import regex

from ..segments.split import Segment, Split
from ..tokenizer.tokenizer import Tokenizer
from .markup import escape, name_html, notes_html
from .table import shown
from .tokens import printable, readable, remark, round_trip_text

# Joiners, variation selectors and tags are invisible too, but shape their neighbours, so they stay.
_NEEDS_A_SIGN = regex.compile(r"([\p{Cc}\p{Cs}\p{Z}\p{Bidi_Control}\u00ad\u200b\u2060-\u2064\ufeff]|^[\u200c\u200d]$)")
_LEGEND = {
    "many": "the number is how many tokens it costs",
    "lost": "lost: unknown or dropped",
    "changed": "changed before cutting",
    "special": "special or inserted token",
}
_FILL = {"many": ("é", ' data-n="2"'), "lost": ("ẓ", ""), "changed": ("A", ""), "special": ("&lt;s&gt;", "")}


def splits_html(results: Sequence[tuple[Tokenizer, str, Split]], *, raw: bool = False, buttons: bool = True) -> str:
    """Each result is a tokenizer, its colour and its split. `raw` shows the vocabulary's own spelling."""
    counts = [len(split.ids) for _, _, split in results if split.rankable and split.chars_per_token]
    fewest = min(counts) if len(set(counts)) > 1 else None
    cards = "".join(_card(*result, fewest, raw, buttons) for result in results)
    used = {kind for _, _, split in results for segment in split.segments for kind in _classes(segment)}
    legend = "".join(
        f'<span><span class="tl-key {kind}"{_FILL[kind][1]}>{_FILL[kind][0]}</span> {meaning}</span>'
        for kind, meaning in _LEGEND.items()
        if kind in used
    )
    not_nfc = any(not split.is_nfc for _, _, split in results)
    note = ["This text is not in composed form (NFC): some accents are separate characters. It is cut as given."]
    notes = notes_html(note if not_nfc else [])
    return f'<div class="tl-legend">{legend}</div>{notes}<div class="tl-cards">{cards}</div>'


def _card(tokenizer: Tokenizer, colour: str, split: Split, fewest: int | None, raw: bool, buttons: bool) -> str:
    tag = ""
    if not split.rankable:
        tag = '<span class="tl-tag bad" title="It loses over 1% of the text">not rankable</span>'
    elif len(split.ids) == fewest:
        tag = '<span class="tl-tag">fewest tokens here</span>'
    copy = (
        '<span class="tl-copy">Copy <button type="button" data-copy="ids">ids</button>'
        '<button type="button" data-copy="table">token table</button></span>'
    )
    vocabulary = {
        token.id: [printable(token.raw), token.bytes.hex(" ").upper()]
        for segment in split.segments
        for token in segment.tokens
    }
    label = escape(tokenizer.label)
    return (
        f'<section class="tl-card" style="--own:{colour}" data-name="{escape(tokenizer.name)}" '
        f'data-tokens="{escape(json.dumps(vocabulary, ensure_ascii=False, separators=(",", ":")))}">'
        f"<header><h2>{name_html(tokenizer.label, colour)}</h2>{tag}{copy if buttons else ''}</header>"
        f'<div class="tl-text" tabindex="0" role="group" aria-label="Cut by {label}. Arrow keys step through it.">'
        f"{_segments(split.segments, raw)}</div>{_figures(split)}"
        f"{notes_html(filter(None, [tokenizer.origin.note]))}</section>"
    )


def _figures(split: Split) -> str:
    figures = [
        ("tokens", shown(len(split.ids)), "The pieces that a model reads, and that its use is priced by"),
        ("chars per token", shown(split.chars_per_token), "Characters in each token. Higher is cheaper"),
        ("tokens per word", shown(split.tokens_per_word), "Lower is cheaper. None for text without spaces"),
        ("lost characters", shown(split.lost_characters), "Characters that a model never gets to see"),
        ("text comes back", round_trip_text(split), "Whether decoding the ids gives the same text"),
    ]
    items = "".join(
        f'<div title="{meaning}"{" class=bad" if name.startswith("lost") and split.lost_characters else ""}>'
        f"<dt>{name}</dt><dd>{value}</dd></div>"
        for name, value, meaning in figures
    )
    return f'<dl class="tl-figures">{items}</dl>'


def _classes(segment: Segment) -> list[str]:
    marks = {
        "many": len(segment.tokens) > 1,
        "lost": segment.lost_characters > 0,
        "changed": segment.read_as is not None,
        "special": segment.kind in ("special", "inserted"),
    }
    return [kind for kind, applies in marks.items() if applies]


def _segments(segments: Sequence[Segment], raw: bool) -> str:
    parts, odd = [], False
    for segment in segments:
        odd ^= bool(segment.tokens)
        classes = " ".join([("a" if odd else "b") if segment.tokens else "gap", *_classes(segment)])
        count = f' data-n="{len(segment.tokens)}"' if len(segment.tokens) > 1 else ""
        note = f' data-note="{escape(said)}"' if (said := remark(segment)) else ""
        parts.append(
            f'<span class="{classes}" data-at="{segment.start} {segment.start + len(segment.text)}" '
            f'data-ids="{" ".join(map(str, segment.ids))}"{count}{note}>{_content(segment, raw)}</span>'
        )
    return "".join(parts)


def _content(segment: Segment, raw: bool) -> str:
    if raw and segment.tokens:
        spelt = " ".join(printable(token.raw) for token in segment.tokens)
        return f"<bdi>{escape(spelt)}</bdi>" + "\n" * segment.text.count("\n")
    if not segment.text:
        return _sign("".join(readable(token.bytes) for token in segment.tokens))
    return text_html(segment.text)


def text_html(text: str) -> str:
    """`text` with its spaces, line ends and invisible characters made visible."""
    parts = _NEEDS_A_SIGN.split(text)
    return "".join(_whitespace_or_sign(part) if at % 2 else escape(part) for at, part in enumerate(parts))


def _whitespace_or_sign(character: str) -> str:
    if kind := {" ": "sp", "\n": "nl", "\t": "tab"}.get(character):
        return f'<i class="{kind}">{character}</i>'
    return _sign(f"U+{ord(character):04X}")


def _sign(label: str) -> str:
    return f'<i class="sign" data-sign="{escape(label)}"></i>'
