"""The bench's Morphemes section: gold segmentations against each tokenizer's cuts."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import gradio as gr

from tokenloupe.corpora.inputs import Inputs
from tokenloupe.errors import CorpusError
from tokenloupe.limits import check_count
from tokenloupe.morphemes.gold import gold_text, parse_gold
from tokenloupe.morphemes.gold_results import GoldResults, has_gold, results_csv, results_html, score_and_present
from tokenloupe.morphemes.scoring import score_morphemes
from tokenloupe.output.markup import escape, notes_html

from ..examples import GOLD_EXAMPLES
from ..visitor.selection import Selection
from ..visitor.visit import Updates, Visit
from ..widgets.areas import button_html, output, shown, upload_button
from ..widgets.events import in_browser
from .bench_frame import Bench

# What the visitor has chosen to score. Anything else is the token of a file that is too large for the text box.
_UNCHOSEN = ""
_LIST = "list"
_CORPUS = "corpus"


@dataclass(frozen=True)
class _Stored:
    """Gold that is not in the text box."""

    title: str
    source: Inputs | Path


class MorphemesSection:
    def __init__(self, bench: Bench) -> None:
        page = bench.page
        # Hidden by CSS: Gradio shows a `visible="hidden"` box again whenever its column is shown.
        self._choice = gr.Textbox(_UNCHOSEN, container=False, elem_id="gold-choice")
        self._sources = output("gold-sources", "buttons.js")
        with gr.Column() as self._list_part:
            self._gold = gr.Textbox(
                next(iter(GOLD_EXAMPLES.values())),
                label="Gold segmentations",
                info="One word a line, with |, + or · between its parts; or a word and its parts in two columns.",
                lines=5,
                max_lines=10,
                elem_id="gold",
            )
        with gr.Row(elem_classes="tl-buttons"):
            upload = upload_button("gold-file", "Upload a file…", page.services.limits.corpus_mb, multiple=False)
            for title, text in GOLD_EXAMPLES.items():
                example = gr.Button(f"Example: {title}", size="sm")
                in_browser([example.click], f"() => {json.dumps([text, _LIST])}", outputs=[self._gold, self._choice])
        hyphen = gr.Checkbox(label="Hyphens mark boundaries, as in Leipzig glosses", container=False, elem_id="hyphen")
        status = output("gold-status")
        self._results = output("morphemes")
        with gr.Row(elem_classes="tl-buttons"):
            download = gr.Button("Download every word's cuts as CSV", size="sm", elem_id="morphemes-csv")
        page.linked.update(gold=self._gold, hyphen=hyphen)
        page.remembered.update(gold_choice=self._choice)

        source = {"choice": self._choice, "corpus": page.corpus, "text": self._gold}
        inputs = source | {"hyphen": hyphen, "specs": page.picker}
        bench.view("morphemes", [self._choice, self._gold], self._offer, source, self._sources, also=[self._list_part])
        bench.view("morphemes", [self._choice, self._gold, hyphen], self._draw, inputs, self._results)
        page.events.call([self._sources.select], self._choose, {}, [self._choice], with_data=True)
        page.events.task(upload.upload, self._from_file, {}, [self._gold, self._choice], status=status, with_data=True)
        in_browser([self._gold.input], "() => ''", outputs=[status])
        in_browser([self._gold.input], f"() => '{_LIST}'", outputs=[self._choice])
        page.events.hand_over(download.click, _as_csv, inputs, "save")

    def _offer(self, visit: Visit, choice: str, corpus: str, text: str | None) -> Updates:
        """Says what is scored, unless that is the list and there is nothing else."""
        try:
            stored = _stored_gold(visit, choice, corpus, text)
            of_corpus = _gold_of_corpus(visit, corpus)
        except CorpusError:  # The results say what has gone.
            return {self._sources: "", self._list_part: shown(True)}
        html = ""
        if stored:
            html += f"<span>Scoring <b><bdi>{escape(stored.title)}</bdi></b>.</span>"
            html += button_html("Type a list instead", "select", choice=_LIST)
        elif not of_corpus and visit.own_corpus(corpus) and text in GOLD_EXAMPLES.values():
            html += f"<span><bdi>{escape(corpus)}</bdi> has no morpheme tier, so an example is scored.</span>"
        if of_corpus and of_corpus != stored:
            html += button_html(f"Score {of_corpus.title}", "select", choice=_CORPUS)
        if html:
            html = f'<div class="tl-actions">{html}</div>'
        return {self._sources: html, self._list_part: shown(stored is None)}

    def _choose(self, visit: Visit, event: gr.EventData) -> Updates:
        return {self._choice: event.choice}

    def _draw(
        self, visit: Visit, choice: str, corpus: str, text: str | None, hyphen: bool, specs: list[str]
    ) -> Updates:
        selection = visit.select(specs)
        html = _score(visit, _stored_gold(visit, choice, corpus, text), text, hyphen, selection, results_html)
        return {self._results: html + notes_html(selection.notes)}

    def _from_file(self, visit: Visit, event: gr.EventData) -> Updates:
        with visit.workspace.new_folder() as folder:
            (path,) = visit.take_uploads(event.paths[:1], folder)
            text = visit.in_worker("reading", partial(gold_text, path, visit.limits.corpus_mb), "Reading the file")
        if len(text) > visit.limits.text_characters:
            return {self._choice: visit.workspace.add_export("gold", path).token}
        shutil.rmtree(folder)
        return {self._gold: text, self._choice: _LIST}


def _stored_gold(visit: Visit, choice: str | None, corpus: str, text: str | None) -> _Stored | None:
    """None for the list. A corpus's own morphemes come before our example, but not before what the visitor typed."""
    if choice == _CORPUS or (not choice and text in GOLD_EXAMPLES.values()):
        return _gold_of_corpus(visit, corpus)
    if not choice or choice == _LIST:
        return None
    upload = visit.workspace.find(choice)
    if upload is None:
        raise CorpusError(f"Your file of gold is no longer here, so upload it again. {visit.keeping_note()}")
    return _Stored(upload.files[0].name, upload.files[0])


def _gold_of_corpus(visit: Visit, corpus: str) -> _Stored | None:
    own = visit.own_corpus(corpus)
    if own is None:
        return None
    look = partial(visit.in_worker, "reading", partial(has_gold, own.inputs), "Looking for morphemes")
    if not visit.workspace.recall("has gold", own.inputs, look):
        return None
    return _Stored(f"the morphemes of {own.name}", own.inputs)


def _score(
    visit: Visit,
    stored: _Stored | None,
    text: str | None,
    hyphen: bool,
    selection: Selection,
    present: Callable[[GoldResults], str],
) -> str:
    if stored:
        selection.require_any()
        visit.progress("Scoring")
        question = (stored.source, hyphen, selection.ready, selection.colours, present)
        work = partial(score_and_present, *question)
        return visit.workspace.recall("morphemes", question, partial(visit.in_worker, "counting", work, "Scoring"))
    check_count("The list", len(text or ""), visit.limits.text_characters, "characters")
    gold = parse_gold(text or "", hyphen=hyphen)
    scores = visit.run_each(selection, score_morphemes, gold)
    return present(GoldResults(gold, selection.ready, list(scores.values()), selection.colours))


def _as_csv(visit: Visit, choice: str, corpus: str, text: str | None, hyphen: bool, specs: list[str]) -> dict[str, str]:
    stored = _stored_gold(visit, choice, corpus, text)
    csv = _score(visit, stored, text, hyphen, visit.select(specs), results_csv)
    return {"name": "tokenloupe-morphemes.csv", "text": csv}
