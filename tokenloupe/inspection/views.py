"""What is inside a tokenizer, as tables and HTML."""

from collections.abc import Mapping

from ..output.blocks import Cell, Table, percent
from ..output.html import escape, facts_list, folded, notes_html, scrolling, table_html, warning_html
from ..text.characters import Direction, direction_of, printable, readable, visible
from .chat import Chat
from .overview import AddedToken, Overview
from .trace import PieceTrace, Trace, TraceStep
from .vocabulary import Found, Overlap

# MERGED What is inside a tokenizer, as JSON. The keys are a promise to programs that read them.


def trace_as_json(trace: Trace) -> dict[str, object]:
    pieces = []
    for piece in trace.pieces:
        steps = [{"reason": step.reason, "tokens": step.tokens} for step in piece.steps]
        pieces.append({"text": readable(piece.text), "ids": piece.ids, "steps": steps})
    return {"text": trace.text, "normalised": trace.normalised, "pieces": pieces}


def found_as_json(found: Found) -> dict[str, object]:
    tokens = []
    for entry in found.entries:
        tokens.append({"id": entry.id, "text": readable(entry.data), "raw": entry.raw, "kind": entry.kind})
    return {"total": found.total, "tokens": tokens}


def chat_as_json(chat: Chat) -> dict[str, object]:
    return {
        "text": chat.text,
        "ids": chat.split.ids,
        "template_tokens": chat.template_tokens,
        "tool_tokens": chat.tool_tokens,
    }


# MERGED What is inside a tokenizer, as tables and HTML.


_MOST_SPECIALS = 300
HOW_UNREACHABLE_ARE_FOUND = (
    "Each token's own text is cut. If that does not give the token, no text will (Purason et al., arXiv 2512.03989)."
)


def overview_facts(overview: Overview) -> dict[str, str]:
    return {
        "1. Normaliser": printable(overview.normaliser),
        "2. Pre-tokenizer": printable(overview.pre_tokenizer),
        "3. Model": overview.model,
        "4. Start and end": _start_and_end(overview),
        "Vocabulary": f"{overview.vocab_size:,} tokens",
        "Chat template": "Yes" if overview.has_chat_template else "None",
        "Licence": overview.licence or "Not stated",
        "Read from": overview.source,
        "Revision": overview.revision or f"Content hash {overview.fingerprint[:16]}",
    }


def _start_and_end(overview: Overview) -> str:
    names = {token.id: token.token for token in overview.special_tokens}
    start = " ".join(names.get(id_, str(id_)) for id_ in overview.start_ids)
    end = " ".join(names.get(id_, str(id_)) for id_ in overview.end_ids)
    if not start and not end:
        return "Adds no tokens."
    return f"{start} text {end}".strip()


def specials_table(overview: Overview) -> Table:
    """Tokens that have a role come first."""
    tokens = sorted(overview.special_tokens, key=lambda token: not token.roles)
    rows = [[str(token.id), visible(token.token), _role(token)] for token in tokens[:_MOST_SPECIALS]]
    notes = []
    if len(tokens) > _MOST_SPECIALS:
        notes.append(f"And {len(tokens) - _MOST_SPECIALS:,} more.")
    return Table(["Id", "Token", "Role"], rows, notes)


def _role(token: AddedToken) -> str:
    if token.roles:
        return ", ".join(token.roles)
    if token.special:
        return "special"
    return "added"


def overview_html(overview: Overview, label: str, url: str | None) -> str:
    card = f"<h2>{escape(label)}</h2>" + facts_list(overview_facts(overview), url)
    if overview.special_tokens:
        summary = f"Special and added tokens: {len(overview.special_tokens):,}"
        card += folded(summary, table_html(specials_table(overview), "Special tokens"))
    warnings = "".join(map(warning_html, overview.warnings))
    return f'<section class="tl-card">{card}</section>{warnings}'


def trace_table(trace: Trace) -> Table:
    rows = []
    for piece in trace.pieces:
        for step in piece.steps:
            tokens = " · ".join(map(readable, step.pieces))
            rows.append([readable(piece.text), step.reason, tokens])
    return Table(["Piece", "Step", "Tokens so far"], rows)


def trace_facts(trace: Trace) -> dict[str, str]:
    normalised = visible(trace.normalised)
    if trace.normalised == trace.text:
        normalised += " (unchanged)"
    ids: list[int] = []
    for piece in trace.pieces:
        ids += piece.ids
    return {
        "Typed": visible(trace.text),
        "Normalised": normalised,
        "Pre-split": " | ".join(readable(piece.text) for piece in trace.pieces),
        "Ids": " ".join(map(str, ids)),
    }


def trace_html(trace: Trace) -> str:
    note = (
        "A token never crosses the pre-split. Merges with low numbers were learned first, and apply first. "
        "<C3> is one byte of a character."
    )
    bodies = "".join(map(_piece_html, trace.pieces))
    steps = scrolling(f'<table class="tl-table">{bodies}</table>', "Steps")
    return facts_list(trace_facts(trace)) + steps + notes_html([note])


def _piece_html(piece: PieceTrace) -> str:
    direction = direction_of(piece.text.decode(errors="ignore")) or "ltr"
    rows = "".join(_step_html(step, direction) for step in piece.steps)
    return f'<tbody class="tl-steps">{rows}</tbody>'


def _step_html(step: TraceStep, direction: Direction) -> str:
    chips = ""
    for index, data in enumerate(step.pieces):
        classes = "tl-chip"
        if index == step.changed:
            classes += " new"
        chips += f'<bdi class="{classes}">{escape(readable(data))}</bdi>'
    tokens = f'<div class="tl-chips" dir="{direction}">{chips}</div>'
    return f'<tr><th scope="row">{escape(step.reason)}</th><td>{tokens}</td></tr>'


def found_table(found: Found) -> Table:
    rows = [[str(entry.id), readable(entry.data), entry.kind, printable(entry.raw)] for entry in found.entries]
    note = f"Showing {len(rows):,} of {found.total:,} tokens. ␣ is a space, so it marks the start of a word."
    return Table(["Id", "Text", "Script or kind", "As stored"], rows, [note])


def unreachable_finding(found: Found, label: str) -> str:
    if not found.total:
        return f"{label} has no token that was found impossible to produce."
    return f"{label} can never produce {found.total:,} of its tokens, so a model's rows for them are wasted."


def make_up_table(counts: Mapping[str, int]) -> Table:
    total = sum(counts.values())
    rows: list[list[Cell]] = [[kind, count, percent(count / total)] for kind, count in counts.items()]
    return Table(["Script or kind", "Tokens", "Share"], rows)


def overlap_finding(overlap: Overlap, first: str, second: str) -> str:
    shared = overlap.shared
    of_first = percent(shared / max(shared + overlap.only_first, 1))
    of_second = percent(shared / max(shared + overlap.only_second, 1))
    return f"{shared:,} tokens stand for the same text in both: {of_first} of {first}, and {of_second} of {second}."


def chat_finding(chat: Chat) -> str:
    finding = (
        f"The template itself costs {chat.template_tokens:,} of these {len(chat.split.ids):,} tokens; "
        f"the messages alone cost {chat.message_tokens:,}."
    )
    if chat.tool_tokens is None:
        return finding
    if chat.tool_tokens == 0:
        return f"{finding} This template leaves the tools out."
    return f"{finding} The tools take {chat.tool_tokens:,} of the template's."
