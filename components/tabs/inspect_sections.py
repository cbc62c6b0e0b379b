"""What each section of the Inspect tab shows of a tokenizer."""

from dataclasses import dataclass
from functools import partial

from tokenloupe.inspection import inspection_views as views
from tokenloupe.inspection.chat import apply_template, parse_conversation
from tokenloupe.inspection.ids import parse_ids
from tokenloupe.inspection.trace import trace_word
from tokenloupe.inspection.vocabulary import make_up, overlap, search, unreachable
from tokenloupe.limits import check_count
from tokenloupe.output.markup import finding_html, notes_html, table_html
from tokenloupe.splitting.segment_html import text_html
from tokenloupe.splitting.split_html import splits_html
from tokenloupe.tokenizer.handle import Tokenizer

from ..visitor.visit import Visit

_MOST_FOUND = 200
_LONGEST_QUERY = 200


@dataclass(frozen=True)
class Typed:
    """The fields are named as a link names them."""

    word: str | None
    query: str | None
    ids: str | None
    conversation: str | None


def _word(visit: Visit, tokenizer: Tokenizer, typed: Typed) -> str:
    traced = visit.run(tokenizer, partial(trace_word, tokenizer, typed.word or ""))
    return views.trace_html(traced)


def _vocabulary(visit: Visit, tokenizer: Tokenizer, typed: Typed) -> str:
    query = (typed.query or "")[:_LONGEST_QUERY]
    found = visit.run(tokenizer, partial(search, tokenizer, query, _MOST_FOUND))
    html = table_html(views.found_table(found), "Tokens")
    scripts = views.make_up_table(visit.run(tokenizer, partial(make_up, tokenizer)))
    return html + '<h2 class="tl-section">Make-up by script</h2>' + table_html(scripts, "Make-up by script")


def _unreachable(visit: Visit, tokenizer: Tokenizer, typed: Typed) -> str:
    found = visit.run(tokenizer, partial(unreachable, tokenizer, _MOST_FOUND))
    html = finding_html(views.unreachable_finding(found, tokenizer.label), views.HOW_UNREACHABLE_ARE_FOUND)
    if found.total:
        html += table_html(views.found_table(found), "Tokens that are never produced")
    return html


def overlap_html(visit: Visit, tokenizer: Tokenizer, other: Tokenizer) -> str:
    least_trusted = tokenizer if other.trusted else other
    shared = visit.run(least_trusted, partial(overlap, tokenizer, other))
    return finding_html(views.overlap_finding(shared, tokenizer.label, other.label))


def _ids(visit: Visit, tokenizer: Tokenizer, typed: Typed) -> str:
    most_characters = visit.limits.text_characters
    check_count("The list of ids", len(typed.ids or ""), most_characters, "characters")
    text = visit.run(tokenizer, partial(tokenizer.decode, parse_ids(typed.ids or "")))
    check_count("The decoded text", len(text), most_characters, "characters")
    if not text:
        return ""
    html = f'<section class="tl-card"><div class="tl-text">{text_html(text)}</div></section>'
    if "\ufffd" in text:
        html += notes_html(["� stands for bytes that make no whole character."])
    return html


def _chat(visit: Visit, tokenizer: Tokenizer, typed: Typed) -> str:
    visit.progress("Applying the template")
    work = partial(apply_template, tokenizer, parse_conversation(typed.conversation or ""))
    # Even a catalog tokenizer's template is a program, so it never runs in the server's own process.
    chat = visit.in_worker("counting", work, "The chat template", visit.limits.split_seconds)
    colour = visit.workspace.colour_of(tokenizer.name, [tokenizer.name])
    return finding_html(views.chat_finding(chat)) + splits_html([(tokenizer, colour, chat.split)], buttons=False)


def _export(visit: Visit, tokenizer: Tokenizer, typed: Typed) -> str:
    return notes_html(["A zip that AutoTokenizer loads, with the same ids as here."])


SECTION_TITLES = {
    "word": "Why this cut?",
    "vocabulary": "Vocabulary",
    "unreachable": "Never produced",
    "ids": "Ids to text",
    "chat": "Chat",
    "export": "Export",
}
SECTION_DRAWERS = {
    "word": _word,
    "vocabulary": _vocabulary,
    "unreachable": _unreachable,
    "ids": _ids,
    "chat": _chat,
    "export": _export,
}
