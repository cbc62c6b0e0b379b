"""The Train tab: a corpus in; a new or adapted tokenizer out, with the evidence."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any

import gradio as gr

from tokenloupe.corpora.loading import Inputs
from tokenloupe.errors import CorpusError, OptionError
from tokenloupe.making.preview import preview_corpus
from tokenloupe.making.views import corpus_table
from tokenloupe.output.html import escape, notes_html, problem_html, progress_html, table_html, warning_html

from ..examples import TRAINING_EXAMPLES, TrainingExample
from ..importing import import_corpus
from ..routes import download_html
from ..visit import BUNDLED, BackgroundJob, Updates, Visit
from ..widgets.corpus_bar import CorpusChoice
from ..widgets.events import changes, in_browser, show_by_choice
from ..widgets.frame import Page, button_html, output, section_radio, shown
from .train_forms import (
    CORPUS_OPTIONS,
    TAB,
    AdaptingForm,
    MakingForm,
    Outcome,
    TrainingForm,
    Values,
    in_form_words,
    make_in_background,
)

_FIRST_STEP = "Press “Use your own text” at the top of the page, or try an example. Then press Train."


@dataclass(frozen=True)
class _Asked:
    corpus: str
    editions: tuple[str, str]
    """Of the corpus and of the test corpus."""
    mode: str
    values: Values


class TrainTab:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._summary = output("train-summary", "buttons.js")
        with gr.Row(elem_classes="tl-buttons"):
            examples = {title: gr.Button(f"Example: {title}", size="sm") for title in TRAINING_EXAMPLES}
        example_status = output("example-status")
        self._mode = section_radio({"new": TrainingForm.title, "extend": AdaptingForm.title}, "What to make", "mode")
        with gr.Column() as training_part:
            training = TrainingForm(page)
        with gr.Column(visible=False) as adapting_part:
            adapting = AdaptingForm(page)
        self._forms: dict[str, MakingForm] = {"new": training, "extend": adapting}
        self._digraphs = training.inputs["digraphs"]
        with gr.Accordion("Score on a test file of your own", open=False):
            self._test = CorpusChoice(page, TAB, "test", "Score on this, and hold nothing out", "None: hold some out")
        parts = {training_part: ["new"], adapting_part: ["extend"]}
        for mode, form in self._forms.items():
            # The fold above serves both forms, so their buttons move below it.
            with gr.Column(visible=mode == "new") as button_part:
                form.button.unrender().render()
            parts[button_part] = [mode]
        self._refusal = output("train-refusal")
        self._status = output("train-status", "buttons.js")
        self._headline = output("train-finding")
        self._chart = gr.Plot(
            show_label=False, container=False, visible=False, elem_id="sweep", elem_classes="tl-chart"
        )
        self._details = output("train-details")

        show_by_choice([page.refreshes[TAB].change], self._mode, parts)
        sizes = training.inputs["vocab_sizes"]
        for title, button in examples.items():
            use = partial(_use_example, TRAINING_EXAMPLES[title], sizes)
            page.events.task(button.click, use, {}, [sizes], status=example_status)
        in_browser([page.corpus.change], "() => ''", outputs=[example_status])
        self._wire()

    def _wire(self) -> None:
        page = self._page
        events = page.events
        refresh = page.refreshes[TAB]
        fields: dict[str, Any] = {}
        for mode, form in self._forms.items():
            fields |= {f"{mode}.{name}": component for name, component in form.inputs.items()}
        known = list(page.remembered.values())
        page.remembered.update({name: field for name, field in fields.items() if field not in known})
        page.remembered.update(train_mode=self._mode)
        inputs = {"corpus": page.corpus, "test": self._test.name, "mode": self._mode, **fields}

        corpus_options = [fields[f"new.{name}"] for name in CORPUS_OPTIONS]
        corpus_options.append(fields["extend.adapt_translations"])
        triggers = changes(refresh, self._test.name, self._mode, self._digraphs, *corpus_options)
        events.view(TAB, triggers, self._summarise, inputs, [self._summary])
        outputs = [page.bench_section, page.tabs, page.active]
        events.call([self._summary.select], self._open_spelling, {}, outputs)
        events.call([self._summary.submit], self._keep_digraphs, {}, [self._digraphs], with_data=True)

        buttons = [form.button for form in self._forms.values()]
        results = [self._headline, self._status, self._chart, self._details]
        events.view(
            TAB,
            changes(refresh, self._test.name, self._mode, *fields.values()),
            self._show,
            inputs,
            results,
            also=buttons,
        )
        for button in buttons:
            events.task(button.click, self._start, inputs | {"specs": page.picker}, status=self._refusal)
        in_browser(changes(page.corpus, self._mode, *fields.values()), "() => ''", outputs=[self._refusal])
        events.call([self._status.stop], _cancel, {}, [])

    def _summarise(self, visit: Visit, corpus: str, test: str, mode: str, **fields: Any) -> Updates:
        if corpus == BUNDLED:
            return {self._summary: notes_html([_FIRST_STEP])}
        inputs = _inputs(visit, corpus, test)
        values = _values_of(mode, fields)
        visit.progress("Reading")
        with _in_form_words():
            recipe = self._forms[mode].corpus_options(values)
            read = partial(visit.in_worker, "counting", partial(preview_corpus, inputs, recipe), "Reading")
            question = (visit.edition_of(corpus), visit.edition_of(test), recipe)
            preview = visit.workspace.recall("preview", question, read)
        html = table_html(corpus_table(preview.summaries, preview.notes), "Your corpus")
        if preview.spelling_warning:
            check = button_html("Check the spelling", "select")
            html += f'<div class="tl-warning tl-actions"><span>{escape(preview.spelling_warning)}</span>{check}</div>'
        if mode == "new":
            html += _digraphs_html(preview.digraphs, values["digraphs"] or "")
        return {self._summary: html}

    def _keep_digraphs(self, visit: Visit, event: gr.EventData) -> Updates:
        return {self._digraphs: str(event.digraphs)}

    def _open_spelling(self, visit: Visit) -> Updates:
        return {self._page.bench_section: "spelling"} | self._page.go_to("bench")

    def _start(self, visit: Visit, corpus: str, test: str, mode: str, specs: list[str], **fields: Any) -> Updates:
        form = self._forms[mode]
        inputs = _inputs(visit, corpus, test)
        asked = _asked(visit, corpus, test, mode, fields)
        visit.progress("Starting")
        with visit.workspace.new_folder() as folder, _in_form_words():
            order = form.order(visit, inputs, folder / "made", specs, asked.values | {"corpus": corpus})
            job = BackgroundJob(visit, form.activity, asked)
            job.start(partial(make_in_background, order, folder / "made", corpus))
        return {}

    def _show(self, visit: Visit, corpus: str, test: str, mode: str, **fields: Any) -> Updates:
        job = visit.workspace.job
        is_running = job is not None and job.is_running
        updates: Updates = {self._status: "", self._headline: "", self._chart: shown(False), self._details: ""}
        for form in self._forms.values():
            updates[form.button] = gr.update(interactive=not is_running)
        if job is None:
            return updates
        if is_running:
            return updates | {self._status: _progress_html(job)}
        if shown_job := visit.workspace.successful_job:
            updates |= self._outcome(
                visit, shown_job.result, shown_job.asked, _asked(visit, corpus, test, mode, fields)
            )
        if job.problem:
            problem = f"{in_form_words(job.problem)} The corpus was {job.asked.corpus}."
            if updates[self._headline]:
                problem += " Your earlier result is below."
            updates[self._status] = problem_html(problem) + updates[self._status]
        return updates

    def _outcome(self, visit: Visit, outcome: Outcome, asked: _Asked, now: _Asked) -> Updates:
        folders = [made.folder for made in outcome.made]
        kept = [own for own in visit.workspace.tokenizers.values() if own.folder in folders]
        if not kept and any(made.passed for made in outcome.made):  # The visitor has removed them.
            return {}
        if asked.editions[0] != now.editions[0]:
            if not kept:
                return {self._status: warning_html(f"What you last made, from {asked.corpus}, failed its checks.")}
            names = ", ".join(own.name for own in kept)
            elsewhere = f"What you last made, from {asked.corpus}, is under “Your files and tokenizers”: {names}."
            return {self._status: notes_html([elsewhere])}
        status = notes_html([f"Made from {asked.corpus}."])
        if asked != now:
            status = warning_html(f"This was made from {asked.corpus} with other settings than those above.")
        downloads = ""
        for own in kept:
            is_recommended = outcome.recommended is not None and own.folder == outcome.recommended.folder
            mark = " ✓" if is_recommended else ""
            downloads += download_html(own, f"Download {own.name}{mark}")
        if failed := [made.tokenizer.name for made in outcome.made if not made.passed]:
            status += problem_html(f"Not kept, since a check failed: {', '.join(failed)}. The checks below say why.")
        return {
            self._status: status,
            self._headline: f'{outcome.headline}<div class="tl-actions" id="downloads">{downloads}</div>',
            self._chart: gr.update(value=outcome.figure, visible=outcome.figure is not None),
            self._details: outcome.details,
        }


@contextmanager
def _in_form_words() -> Iterator[None]:
    try:
        yield
    except (OptionError, CorpusError) as error:
        raise type(error)(in_form_words(str(error))) from None


def _digraphs_html(offered: Sequence[str], typed: str) -> str:
    if typed.strip():
        return notes_html([f"These digraphs will never be cut: {typed}"])
    if not offered:
        return ""
    listed = " ".join(offered)
    button = button_html("Never cut them", "submit", digraphs=listed)
    return f'<div class="tl-actions"><span>The alphabet has digraphs: <bdi>{escape(listed)}</bdi></span>{button}</div>'


def _inputs(visit: Visit, corpus: str, test: str) -> Inputs:
    own = visit.own_corpus(corpus)
    if own is None:
        raise CorpusError("Use your own text first, at the top of the page, or try an example.")
    own_test = visit.own_corpus(test)
    return own.inputs.tested_on(own_test.inputs) if own_test else own.inputs


def _asked(visit: Visit, corpus: str, test: str, mode: str, fields: Values) -> _Asked:
    return _Asked(corpus, (visit.edition_of(corpus), visit.edition_of(test)), mode, _values_of(mode, fields))


def _values_of(mode: str, fields: Values) -> Values:
    prefix = f"{mode}."
    return {name.removeprefix(prefix): value for name, value in fields.items() if name.startswith(prefix)}


def _progress_html(job: BackgroundJob) -> str:
    """`presence.js` moves the bar on."""
    bar = progress_html(*job.stage) + button_html("Cancel", "stop")
    note = f"{job.what} on {job.asked.corpus}. It goes on if you reload or close the page."
    return f'<div class="tl-working" data-job>{bar}</div>{notes_html([note])}'


def _cancel(visit: Visit) -> Updates:
    if visit.workspace.job:
        visit.workspace.job.cancel()
    return {}


def _use_example(example: TrainingExample, sizes: gr.Textbox, visit: Visit) -> Updates:
    import_corpus(visit, example.write)
    return {sizes: example.sizes}
