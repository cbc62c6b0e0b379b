"""“Check the cuts”: a training's words as cut, for a linguist to correct.

The browser (`static/checking.js`) shows a click at once, and keeps it until it has arrived. Its one call, `exchange`,
sends the edits that are waiting and brings back one page of words. Corrections go with their corpus, so that a
tokenizer for another language never learns them.
"""

from collections.abc import Sequence
from functools import partial
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import gradio as gr
import regex
from gradio.events import Dependency
from pydantic import BaseModel, Field

from tokenloupe.errors import CorpusError, TokenloupeError
from tokenloupe.linguistics.corrections import corrections_csv, folded, read_corrections
from tokenloupe.linguistics.gold import Gold, GoldWord
from tokenloupe.linguistics.morphemes import cut_words
from tokenloupe.output.blocks import Caution, Note, counted
from tokenloupe.output.html import to_html
from tokenloupe.text.characters import direction_of, gaps_of, graphemes

from ..corrections import LONGEST_WORD, Corrections, Edit
from ..training_result import TrainingResult
from ..visit import Updates, Visit
from ..workspace import OwnCorpus
from .events import in_browser
from .frame import Page, output, upload_button

WORDS_TO_CHECK = 5000
_PAGE_SIZE = 8
_MOST_LIST_MB = 5
_UNUSABLE_SHOWN = 3

_JOINS_NEXT = regex.compile(r"[\p{Joining_Type=D}\p{Joining_Type=L}\p{Joining_Type=C}]\p{Joining_Type=T}*$")
_JOINS_PREVIOUS = regex.compile(r"[\p{Joining_Type=D}\p{Joining_Type=R}\p{Joining_Type=C}]")
_STRETCHERS = {
    regex.compile(r"\p{Nko}"): "\N{NKO LAJANYALAN}",
    regex.compile(r"\p{Mongolian}"): "\N{MONGOLIAN NIRUGU}",
}

_HTML = """
<section class="tl-checking" aria-labelledby="checking-title" hidden>
<h2 class="tl-section" id="checking-title">Check the cuts</h2>
<p class="tl-note">Press between two letters to add or remove a cut, or ✓ if the word is right.
Frequent and doubtful words come first. <span class="keys">By keyboard: the arrow keys, and Space.</span></p>
<div class="tl-actions">
<input type="search" dir="auto" aria-label="Find a word" placeholder="Find a word" maxlength="LONGEST"
 autocapitalize="off" autocorrect="off" spellcheck="false">
<label><input type="checkbox"> <span data-total></span></label>
</div>
<ul></ul>
<div class="tl-actions tl-note" data-pager>
<button type="button" class="tl-button" data-do="previous">Previous</button>
<button type="button" class="tl-button" data-do="next">Next</button>
<span data-place></span>
</div>
<div class="tl-actions">
<button type="button" class="tl-button primary" data-do="train">Train again</button>
<button type="button" class="tl-button" data-do="undo">Undo</button>
<button type="button" class="tl-button" data-do="remove all">Remove all corrections</button>
<button type="button" class="tl-button" data-do="copy"></button>
<span class="tl-note" data-advice></span>
</div>
<p class="tl-warning" role="alert" hidden></p>
<p class="spoken" role="status"></p>
</section>""".replace("LONGEST", str(LONGEST_WORD))


class _Exchange(BaseModel):
    key: str = Field(max_length=100, repr=False)
    corpus: str
    edits: list[Edit] = []
    query: str = Field(default="", max_length=LONGEST_WORD)
    view: Literal["all", "corrected"] = "all"
    page: int | None = Field(default=None, ge=0)
    """None asks for the first page that has a word still to check."""


class _Word(NamedTuple):
    word: str
    cuts: frozenset[int]
    times: int | None = None


class Checking:
    """The list, and below it the corrections as a file. `train_again` is the trigger of that button."""

    def __init__(self, page: Page) -> None:
        def exchange(values: object) -> dict[str, Any]:
            asked = _Exchange.model_validate(values)
            try:
                visit = Visit(page.services, page.services.workspaces.open(asked.key))
                with visit.interruptible():
                    return answer(visit, asked)
            except TokenloupeError as error:
                return {"problem": str(error)}

        area = output("checking", "checking.js", value=_HTML, calls=[exchange])
        self.train_again = area.submit
        self.subject = gr.JSON(visible=False)
        """What to list: an output for `subject_of`. `follow` hands it to the browser."""

        with gr.Accordion("Corrections as a file", open=False, elem_id="corrections-file") as self.file_fold:
            with gr.Row(elem_classes="tl-buttons"):
                download = gr.Button("Download the corrections", size="sm")
                upload = upload_button("corrections-upload", "Bring in a list…", _MOST_LIST_MB)
            status = output("corrections-status")
        corpus = {"corpus": page.corpus}
        page.events.hand_over(once_saved(download.click).then, _as_file, corpus, "save")
        brought = page.on_upload(upload.upload, partial(_bring_in, status), corpus, status=status)
        in_browser([brought.then], "() => tokenloupe.checking?.refresh()")
        in_browser([page.corpus.change], "() => ''", outputs=[status])

    def follow(self, drawn: Dependency) -> None:
        tell = "subject => { tokenloupe.subject = { ...subject }; tokenloupe.checking?.refresh(); }"
        in_browser([drawn.then], tell, [self.subject])


def once_saved(trigger: Any) -> Dependency:
    """An event whose `then` runs once every click on the list has reached the workspace."""
    return in_browser([trigger], "async () => { await tokenloupe.checking?.saved(); }")


def subject_of(visit: Visit, corpus: str | None) -> dict[str, object]:
    """The browser starts the list afresh when this changes. There is none while a training runs."""
    own = visit.workspace.corpora.get(corpus or "")
    job = visit.workspace.job
    if own is None or (job and job.is_running):
        return {"corpus": None}
    result = result_to_check(visit, own)
    return {"corpus": corpus, "tokenizer": result and result.checked}


def result_to_check(visit: Visit, own: OwnCorpus) -> TrainingResult | None:
    """The latest result, if it was trained on this corpus and its tokenizer is still here."""
    result = visit.workspace.result
    if result is None or result.asked.corpus_edition != visit.edition_of(own.name):
        return None
    checked = visit.workspace.tokenizers.get(result.checked)
    return result if checked and checked.token in result.tokens else None


def answer(visit: Visit, asked: _Exchange) -> dict[str, Any]:
    own = _own_corpus(visit, asked.corpus)
    corrections = own.corrections
    undone: list[str] = []
    for edit in asked.edits:
        source = visit.own_corpus(edit.source)
        changed = corrections.apply(edit, source.corrections.words if source else ())
        if edit.action == "undo":
            undone += changed

    result = result_to_check(visit, own)
    words = _words_asked_for(visit, asked, corrections, result)
    page = asked.page
    if page is None:
        page = next((place for place, listed in enumerate(words) if not corrections.of(listed.word)), 0) // _PAGE_SIZE
    start = min(page, max(len(words) - 1, 0) // _PAGE_SIZE) * _PAGE_SIZE
    shown = words[start : start + _PAGE_SIZE]
    return {
        "rows": [_row(listed, corrections.of(listed.word)) for listed in shown],
        "page": start // _PAGE_SIZE,
        "hasNext": start + _PAGE_SIZE < len(words),
        "place": f"{start + 1:,}–{start + len(shown):,} of {counted(len(words), 'word')}" if words else "No words.",
        "total": len(corrections.words),
        "canUndo": corrections.can_undo,
        "undone": counted(len(undone), "word") if len(undone) > 1 else "".join(undone),
        "offer": None if corrections.words else _offer(visit),
        "advice": _advice(corrections.words, result),
    }


def _own_corpus(visit: Visit, name: str) -> OwnCorpus:
    own = visit.own_corpus(name)
    if own is None:
        raise CorpusError("Corrections go with a corpus, so upload your text first.")
    return own


def _words_asked_for(
    visit: Visit, asked: _Exchange, corrections: Corrections, result: TrainingResult | None
) -> list[_Word]:
    """A click must move no row, so the order depends on nothing that it changes."""
    listed = [_Word(*word) for word in result.words] if result else []
    corrected = [_Word(entry.word, entry.cuts) for entry in reversed(corrections.words)]
    typed = asked.query.replace("|", "").strip()
    wanted = folded(typed)
    if asked.view == "corrected" or result is None:
        return [entry for entry in corrected if wanted in folded(entry.word)]
    if not typed:
        return listed

    known = {entry.word: entry for entry in [*(_Word(*word) for word in result.corrections), *listed]}
    found = [entry for entry in known.values() if wanted in folded(entry.word)]
    found.sort(key=lambda entry: folded(entry.word) != wanted)
    if (found and folded(found[0].word) == wanted) or len(typed.split()) > 1:
        return found
    # A word that is too rare to be listed, or not in the corpus at all, can be corrected too.
    tokenizer = visit.one(result.checked)
    (as_cut,) = visit.run(tokenizer, partial(cut_words, tokenizer, Gold((GoldWord(typed, frozenset()),), ())))
    return [*found, _Word(typed, as_cut.cuts)]


def _row(listed: _Word, correction: GoldWord | None) -> dict[str, object]:
    letters = graphemes(listed.word)
    return {
        "word": listed.word,
        "letters": letters,
        "gaps": gaps_of(listed.word),
        "strokes": [joining_stroke(before, after) for before, after in pairwise(letters)],
        "direction": direction_of(listed.word) or "ltr",
        "cuts": sorted(listed.cuts),
        "times": listed.times,
        "correction": sorted(correction.cuts) if correction else None,
    }


def joining_stroke(before: str, after: str) -> str:
    """The character that lengthens the join of two letters, as in Arabic. It is empty if they do not join."""
    if not (_JOINS_NEXT.search(before) and _JOINS_PREVIOUS.match(after)):
        return ""
    return next((stroke for script, stroke in _STRETCHERS.items() if script.match(before)), "\N{ARABIC TATWEEL}")


def _offer(visit: Visit) -> dict[str, str] | None:
    """A fixed copy of a corpus, or a later export of it, starts with no corrections. Those of another can be copied."""
    for other in reversed(visit.workspace.corpora.values()):
        if words := other.corrections.words:
            return {"source": other.name, "label": f"Use the {counted(len(words), 'correction')} of {other.name}"}
    return None


def _advice(words: Sequence[GoldWord], result: TrainingResult | None) -> str:
    if result is None:
        return "Training on this corpus will keep these corrections." if words else ""
    now = {(entry.word, entry.cuts) for entry in words}
    waiting = {word for word, _ in now.symmetric_difference(result.corrections)}
    sentences = [f"{counted(len(waiting), 'word')} changed since this training."] if waiting else []
    if words and result.asked.values.get("method") != "morphemes":
        sentences.append("To have other words follow your cuts, choose “Follows morphemes” above.")
    return " ".join(sentences)


def _as_file(visit: Visit, corpus: str) -> dict[str, str]:
    words = _own_corpus(visit, corpus).corrections.words
    if not words:
        raise CorpusError("There are no corrections yet. Train, and then check the cuts.")
    return {"name": "corrections.csv", "text": corrections_csv(words)}


def _bring_in(status: gr.HTML, visit: Visit, corpus: str, event: gr.EventData) -> Updates:
    own = _own_corpus(visit, corpus)
    with visit.workspace.reading_uploads(event.paths) as paths:
        found = visit.in_worker("reading", partial(read_corrections, paths), "Reading the corrections")
    if too_long := [entry.word for entry in found.words if len(entry.word) > LONGEST_WORD]:
        raise CorpusError(f"“{too_long[0][:20]}…” is too long for a word; the limit is {LONGEST_WORD} characters.")
    own.corrections.add(found.words)
    html = to_html(Note(f"Brought in {counted(len(found.words), 'correction')}."), *map(Note, found.notes))
    if found.unusable:
        reasons = " ".join(f"In line {entry.line}, {entry.reason}." for entry in found.unusable[:_UNUSABLE_SHOWN])
        html += to_html(Caution(f"Left out {counted(len(found.unusable), 'line')}. {reasons}"))
    return {status: html}
