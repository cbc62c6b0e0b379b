"""Blocks as HTML, the pieces that drawings share, and a whole document that carries our styles and scripts."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape as _escape
from itertools import starmap
from pathlib import Path

from ..text.characters import encodable
from .blocks import (
    Bars,
    Block,
    Caution,
    Cell,
    Chart,
    Code,
    Cuts,
    Details,
    Drawing,
    Facts,
    Finding,
    Heading,
    Note,
    Plot,
    Problem,
    Signature,
    Table,
    Text,
    best_note,
    is_empty,
    shown,
)
from .charts import inline_bars
from .plots import inline_plot

STATIC = Path(__file__).parent / "static"
_SCRIPTS = ("split.js", "comparison.js")

# Longer than these, in characters, a heading or a cell may wrap. A figure with its interval is shorter.
_LONG_HEADING = 14
_LONG_CELL = 28
# About how many characters fit across a phone, and how many a cell's padding takes.
_PHONE_WIDTH = 44
_PADDING = 2


def to_html(*blocks: Block) -> str:
    return "".join(_block_html(block) for block in blocks if not is_empty(block))


def _block_html(block: Block) -> str:
    match block:
        case Finding(text, explanation):
            return finding_html(text, explanation)
        case Text(text):
            return f"<p>{escape(text)}</p>"
        case Note(text):
            return notes_html([text])
        case Caution(text):
            return warning_html(text)
        case Problem(text):
            return problem_html(text)
        case Heading(text):
            return f'<h2 class="tl-section">{escape(text)}</h2>'
        case Code(text):
            return f'<pre class="tl-snippet" tabindex="0">{escape(text)}</pre>'
        case Signature(text):
            return signature_html(text)
        case Facts(values, link):
            return facts_list(values, link)
        case Cuts(caption, words):
            return f'<p class="tl-cut-words">{escape(caption)}: {" ".join(map(_cut_word_html, words))}</p>'
        case Table():
            return to_html(Heading(block.title)) + table_html(block, block.title or "Table")
        case Bars():
            return f'<div class="tl-bars">{inline_bars(block)}</div>{notes_html(block.notes)}'
        case Plot():
            return inline_plot(block) + notes_html(block.notes)
        case Chart(_, plain):
            return to_html(*plain)
        case Drawing(html):
            return html()
        case Details(title, blocks):
            return folded(title, to_html(*blocks))


def _cut_word_html(pieces: Sequence[str]) -> str:
    """Nothing stands between the pieces, so the letters of a joined script such as Arabic stay joined."""
    spans = "".join(f"<span>{escape(piece)}</span>" for piece in pieces)
    return f'<bdi role="img" aria-label="{escape("|".join(pieces))}">{spans}</bdi>'


def escape(text: str) -> str:
    """`text` as HTML, safe both between tags and in a quoted attribute."""
    return _escape(encodable(text))


def name_html(label: str, own_colour: str) -> str:
    return f'<span class="tl-dot" style="background:{own_colour}"></span><bdi>{escape(label)}</bdi>'


def finding_html(finding: str, explanation: str = "") -> str:
    html = f'<p class="tl-finding">{escape(finding)}</p>'
    if explanation:
        html += notes_html([explanation])
    return html


def notes_html(notes: Iterable[str]) -> str:
    return "".join(f'<p class="tl-note">{escape(note)}</p>' for note in notes)


def problem_html(message: str) -> str:
    return f'<p class="tl-problem" role="alert">{escape(message)}</p>'


def warning_html(message: str) -> str:
    return f'<p class="tl-warning">{escape(message)}</p>'


def progress_html(stage: str, fraction: float | None) -> str:
    value = ""
    if fraction is not None:
        value = f' value="{fraction:.3f}"'
    return f'<label class="tl-progress" role="status">{escape(stage)}<progress{value}></progress></label>'


def signature_html(signature: str | None) -> str:
    if not signature:
        return ""
    return f'<p class="tl-signature">Signature, to reproduce these figures: <code>{escape(signature)}</code></p>'


def folded(summary: str, content: str, style: str = "") -> str:
    return f'<details class="{style}"><summary>{escape(summary)}</summary>{content}</details>'


def facts_list(facts: Mapping[str, str], link: str | None = None) -> str:
    """Facts with no value are left out."""
    items = ""
    for name, value in facts.items():
        if value:
            items += f"<dt>{escape(name)}</dt><dd><bdi>{escape(value)}</bdi></dd>"
    if link:
        _, _, address = link.partition("//")
        anchor = f'<a href="{escape(link)}" target="_blank" rel="noopener">{escape(address)}</a>'
        items += f"<dt>On the Hub</dt><dd>{anchor}</dd>"
    return f'<dl class="tl-facts">{items}</dl>'


def scrolling(table: str, label: str) -> str:
    return f'<div class="tl-scroll" tabindex="0" role="group" aria-label="{escape(label)}">{table}</div>'


def table_html(table: Table, label: str = "Table") -> str:
    """On a phone, a table that is too wide shows each row as a block, with each figure under its heading."""
    classes = "tl-table tl-fits" if _fits_a_phone(table) else "tl-table tl-stacks"
    head = f"<tr>{''.join(map(_heading_html, table.columns))}</tr>"
    if any(table.groups):
        head = f'<tr class="tl-groups">{"".join(starmap(_group_html, table.spans))}</tr>{head}'
    headings = table.full_headings
    contents = table.written(escape, "<b>{}</b>".format)
    rows = ["".join(map(_cell_html, headings, *row)) for row in zip(table.rows, contents, strict=True)]
    body = "".join(f"<tr>{row}</tr>" for row in rows)
    markup = f'<table class="{classes}"><thead>{head}</thead><tbody>{body}</tbody></table>'
    return scrolling(markup, label) + notes_html([*best_note(table), *table.notes]) + signature_html(table.signature)


def _fits_a_phone(table: Table) -> bool:
    width = 0
    for heading, *cells in zip(table.columns, *table.rows, strict=False):
        unbroken = [*heading.split(), *map(shown, cells)]
        width += max(map(len, unbroken), default=0) + _PADDING
    return width <= _PHONE_WIDTH


def _heading_html(heading: str) -> str:
    if len(heading) > _LONG_HEADING:
        return f'<th scope="col" class=long>{escape(heading)}</th>'
    return f'<th scope="col">{escape(heading)}</th>'


def _group_html(group: str, columns: int) -> str:
    if not group:
        return f'<td colspan="{columns}"></td>'
    return f'<th scope="colgroup" colspan="{columns}"><bdi>{escape(group)}</bdi></th>'


def _cell_html(heading: str, cell: Cell, content: str) -> str:
    attributes = f'data-heading="{escape(heading)}"'
    if len(shown(cell)) > _LONG_CELL:
        attributes += " class=long"
    return f"<td {attributes}><bdi>{content}</bdi></td>"


def stylesheet() -> str:
    sheets = [path.read_text(encoding="utf-8") for path in sorted(STATIC.glob("*.css"))]
    # The nesting outranks Gradio's reset rules.
    return ":root:root {" + "".join(sheets) + "}"


def script(name: str) -> str:
    return (STATIC / name).read_text(encoding="utf-8")


def document(title: str, body: str, last_script: str = "") -> str:
    """`body` must hold an element with the id `results`, which the scripts bring to life."""
    widget_scripts = [script(name) for name in _SCRIPTS]
    scripts = script("standalone.js")
    for code in [*widget_scripts, last_script]:
        scripts += "{" + code + "}"  # A block, so that each script's names are its own.
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">'
        f"<title>{escape(title)}</title><style>{stylesheet()}</style></head>"
        f'<body class="tl tl-standalone"><main>{body}</main>'
        f"<script>{scripts}</script></body></html>"
    )
