"""The Train tab: a corpus goes in, and a new or adapted tokenizer comes out, with the evidence.

The open form builds a `Request`, and one background job hands it to the making pipeline in a worker. The job belongs to
the workspace, so it outlives a reload. Its result is drawn once, and is shown for as long as its corpus is chosen.
"""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import gradio as gr

from tokenloupe.comparing.counting import tally
from tokenloupe.corpora.corpus import Corpus
from tokenloupe.corpora.loading import Inputs
from tokenloupe.errors import CorpusError, OptionError, TokenizerError
from tokenloupe.linguistics.corrections import corrections_of
from tokenloupe.making.paper import paper_of
from tokenloupe.making.pipeline import check_request, make
from tokenloupe.making.preview import preview_corpus
from tokenloupe.making.request import Request
from tokenloupe.making.result import Made, Outcome, Trained
from tokenloupe.making.views import corpus_table, detail_blocks, figure_blocks, model_blocks, summary_blocks
from tokenloupe.output.blocks import Block, Caution, Details, Finding, Note, Problem, Text
from tokenloupe.output.html import escape, folded, progress_html, to_html
from tokenloupe.progress import append_to, run_reporting
from tokenloupe.tokenizer.export import zip_path
from tokenloupe.tokenizer.handle import Tokenizer
from tokenloupe.workers import ThisProcess

from ..examples import TRAINING_EXAMPLES, TrainingExample
from ..importing import import_corpus
from ..routes import FOR_A_PAPER, download_html, paper_parcel
from ..training_result import Asked, TrainingResult
from ..visit import BUNDLED_CORPUS, BackgroundJob, Selection, Updates, Visit
from ..widgets.checking import WORDS_TO_CHECK, Checking, once_saved, result_to_check, subject_of
from ..widgets.corpus_bar import CorpusChoice
from ..widgets.events import changes, in_browser, show_by_choice
from ..widgets.frame import Page, button_html, output, section_radio, upload_button
from ..widgets.import_step import ImportStep
from ..workspace import OwnTokenizer, WorkspaceJob
from .train_forms import TAB, AdaptingForm, Form, TrainingForm, recipe_of, reworded, with_form_advice

_FIRST_STEP = "Use your own text, or try an example. Then press Train."
_NEXT_STEP = "is now one of your tokenizers. Try it in Split, or publish it in Share."
_MADE_EARLIER = "What you made earlier may have seen the held-out text, and so is not among the baselines"
_ONLY_BPE = "Your corrections were not used, since only BPE can keep them, and Unigram was trained."
# The list is gone while the training runs, so the eye and the keyboard go to where its progress shows.
_TO_THE_STATUS = """() => {
    const status = document.getElementById("train-status");
    status.tabIndex = -1;
    status.focus({ preventScroll: true });
    document.getElementById("train").scrollIntoView();
}"""
_MOST_DOWNLOADS_IN_SIGHT = 4
# A baseline is first tried on this much of the corpus.
_TRIAL_LANGUAGES = 5
_TRIAL_UNITS = 100
_TRIAL_CHARACTERS = 1000


class _Settings(Asked):
    @classmethod
    def read(cls, visit: Visit, corpus: str, test: str, mode: str, **fields: Any) -> "_Settings":
        """`fields` are those of both forms, each named as in `new.seed`."""
        prefix = f"{mode}."
        values = {name.removeprefix(prefix): value for name, value in fields.items() if name.startswith(prefix)}
        return cls(corpus, visit.edition_of(corpus), test, visit.edition_of(test), mode, values)

    def inputs(self, visit: Visit) -> Inputs:
        own = visit.own_corpus(self.corpus)
        if own is None:
            raise CorpusError("Upload your text first, or try an example.")
        own_test = visit.own_corpus(self.test)
        return own.inputs.tested_on(own_test.inputs) if own_test else own.inputs


class TrainTab:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._summary = output("train-summary", "buttons.js")
        with gr.Row(elem_classes="tl-buttons"):
            upload = upload_button("train-files", "Upload your text…", page.services.limits.corpus_mb)
            examples = {title: gr.Button(f"Example: {title}", size="sm") for title in TRAINING_EXAMPLES}
        ImportStep(page, "train-corpus", page.corpus, upload, only_unread=True)
        example_status = output("example-status")

        kinds: dict[str, type[Form]] = {"new": TrainingForm, "extend": AdaptingForm}
        self._mode = section_radio({mode: kind.title for mode, kind in kinds.items()}, "What to make", "mode")
        self._forms: dict[str, Form] = {}
        self._buttons = []
        parts = {}
        for mode, kind in kinds.items():
            with gr.Column(visible=mode == "new") as part:
                self._forms[mode] = kind(page)
            parts[part] = [mode]
        with gr.Accordion("Score on a test file of your own", open=False):
            self._test = CorpusChoice(page, TAB, "test", "Score on this, and hold nothing out", "None: hold some out")
        for mode, form in self._forms.items():
            with gr.Column(visible=mode == "new") as part:
                self._buttons.append(gr.Button(form.verb, variant="primary", elem_id=form.verb.lower()))
            parts[part] = [mode]

        self._refusal = output("train-refusal")
        self._status = output("train-status", "buttons.js")
        self._finding = output("train-finding")
        self._downloads = output("downloads", "buttons.js")
        self._details = output("train-details")
        self._checking = Checking(page)
        parts[self._checking.file_fold] = ["new"]
        show_by_choice([page.refreshes[TAB].change], self._mode, parts)

        sizes = self._forms["new"].inputs["vocab_sizes"]
        for title, button in examples.items():
            use = partial(_use_example, TRAINING_EXAMPLES[title], sizes)
            page.events.task(button.click, use, {}, [sizes], status=example_status)
        in_browser([page.corpus.change], "() => ''", outputs=[example_status])
        self._wire()

    def _wire(self) -> None:
        page = self._page
        events = page.events
        fields = {f"{mode}.{name}": field for mode, form in self._forms.items() for name, field in form.inputs.items()}
        known = list(page.remembered.values())
        page.remembered.update({name: field for name, field in fields.items() if field not in known})
        page.remembered.update(train_mode=self._mode)
        inputs = {"corpus": page.corpus, "test": self._test.name, "mode": self._mode, **fields}
        choices = [page.refreshes[TAB], self._test.name, self._mode]

        digraphs = fields["new.digraphs"]
        corpus_options = [form.inputs[name] for form in self._forms.values() for name in form.corpus_options]
        events.view(TAB, changes(*choices, digraphs, *corpus_options), self._summarise, inputs, [self._summary])
        events.call([self._summary.select], self._open_spelling, {}, [page.bench_section, page.tabs, page.active])
        opened = [page.segment_tokenizer, page.bench_section, page.tabs, page.active]
        events.call([self._downloads.select], self._open_segmenting, {}, opened, with_data=True)
        events.hand_over(self._downloads.submit, _for_a_paper, {}, "save")
        events.call([self._summary.submit], partial(_keep_digraphs, digraphs), {}, [digraphs], with_data=True)

        to_start = inputs | {"specs": page.picker}
        for button in self._buttons:
            events.task(once_saved(button.click).then, self._start, to_start, status=self._refusal)
        events.task(self._checking.train_again, partial(self._start, again=True), to_start, status=self._refusal)
        in_browser([self._checking.train_again], _TO_THE_STATUS)
        in_browser(changes(page.corpus, self._mode, *fields.values()), "() => ''", outputs=[self._refusal])
        events.call([self._status.stop], _cancel, {}, [])
        results = [self._finding, self._status, self._downloads, self._details]
        also = [*self._buttons, self._checking.subject]
        drawn = events.view(TAB, changes(*choices, *fields.values()), self._show, inputs, results, also=also)
        self._checking.follow(drawn)

    def _summarise(self, visit: Visit, **chosen: Any) -> Updates:
        """What will be learned from, and what could be put right first."""
        if chosen["corpus"] == BUNDLED_CORPUS:
            return {self._summary: to_html(Text(_FIRST_STEP))}
        settings = _Settings.read(visit, **chosen)
        form = self._forms[settings.mode]
        visit.progress("Reading")
        with _errors_reworded():
            recipe = recipe_of({name: settings.values[name] for name in form.corpus_options})
            look = partial(preview_corpus, settings.inputs(visit), recipe)
            question = (settings.corpus_edition, settings.test_edition, recipe)
            preview = visit.workspace.recall("preview", question, partial(visit.in_worker, "counting", look, "Reading"))
        html = to_html(corpus_table(preview.summaries, with_form_advice(preview.notes, form.fold)))
        if preview.spelling_warning:
            check = button_html("Check the spelling", "select")
            html += f'<div class="tl-warning tl-actions"><span>{escape(preview.spelling_warning)}</span>{check}</div>'
        if "digraphs" in settings.values:
            html += _digraphs_html(preview.digraphs, settings.values["digraphs"] or "")
        return {self._summary: html}

    def _open_spelling(self, visit: Visit) -> Updates:
        return {self._page.bench_section: "spelling"} | self._page.go_to("bench")

    def _open_segmenting(self, visit: Visit, event: gr.EventData) -> Updates:
        page = self._page
        return {page.segment_tokenizer: str(event.name), page.bench_section: "segment"} | page.go_to("bench")

    def _start(self, visit: Visit, specs: list[str], *, again: bool = False, **chosen: Any) -> Updates:
        """What cannot work is refused here, at once. The rest is left to the job."""
        settings = _Settings.read(visit, **chosen)
        form = self._forms[settings.mode]
        inputs = settings.inputs(visit)
        visit.progress("Starting")
        with visit.workspace.new_folder() as folder, _errors_reworded():
            request = form.request(visit, inputs, folder / "made", settings.values)
            if request.base is None:
                request = _with_corrections(visit, request, settings, again=again)
            check_request(request)
            # An adapted tokenizer is compared with its base alone.
            baselines = _baselines(visit, specs, visit.corpus(settings.corpus)) if request.base is None else None
            if baselines:
                request = replace(request, baselines=baselines.ready)
            BackgroundJob(visit, form.activity, settings).start(partial(_make, request, baselines))
        return {}

    def _show(self, visit: Visit, **chosen: Any) -> Updates:
        job = visit.workspace.job
        is_running = job is not None and job.is_running
        updates: Updates = dict.fromkeys([self._status, self._finding, self._downloads, self._details], "")
        updates |= {button: gr.update(interactive=not is_running) for button in self._buttons}
        updates[self._checking.subject] = subject_of(visit, chosen["corpus"] if chosen["mode"] == "new" else None)
        if job and is_running:
            return updates | {self._status: _progress_html(job)}
        if result := visit.workspace.result:
            updates |= self._show_result(visit, result, _Settings.read(visit, **chosen))
        if job and job.problem:
            problem = f"{reworded(job.problem)} The corpus was {job.asked.corpus}."
            if updates[self._finding]:
                problem += " Your earlier result is below."
            updates[self._status] = to_html(Problem(problem)) + updates[self._status]
        return updates

    def _show_result(self, visit: Visit, result: TrainingResult, now: _Settings) -> Updates:
        asked = result.asked
        kept = [own for own in visit.workspace.tokenizers.values() if own.token in result.tokens]
        if result.tokens and not kept:  # The visitor has removed them.
            return {}
        if asked.corpus_edition != now.corpus_edition:
            last = f"What you last made, from {asked.corpus},"
            if not kept:
                return {self._status: to_html(Caution(f"{last} failed its checks."))}
            names = ", ".join(own.name for own in kept)
            return {self._status: to_html(Note(f"{last} is under “Your files and tokenizers”: {names}."))}

        status: list[Block] = [Note(f"Made from {asked.corpus}.")]
        # A result from a project of another release may have other options than this form.
        is_changed = any(asked.values.get(name, value) != value for name, value in now.values.items())
        if is_changed or (asked.test_edition, asked.mode) != (now.test_edition, now.mode):
            status = [Caution(f"This was made from {asked.corpus} with other settings than those above.")]
        if failed := ", ".join(result.failed):
            status.append(Problem(f"Not kept, since a check failed: {failed}. The checks below say why."))
        return {
            self._status: to_html(*status),
            self._finding: to_html(*result.summary),
            self._downloads: _downloads_html(kept, result),
            self._details: to_html(*result.details),
        }


def _with_corrections(visit: Visit, request: Request, settings: _Settings, *, again: bool) -> Request:
    """Training again keeps the size that was checked, unless another was typed, so that like is compared with like."""
    if any(recipe.method == "unigram" for recipe in request.recipes):
        return request
    own = visit.workspace.corpora[settings.corpus]
    words = own.corrections.words
    request = replace(request, corrections=corrections_of(words) if words else None, words_to_check=WORDS_TO_CHECK)
    earlier = result_to_check(visit, own)
    if earlier is None or not (again or words):
        return request
    if again and earlier.asked.values.get("vocab_sizes") == settings.values["vocab_sizes"]:
        request = replace(request.at_sizes([earlier.checked_size]), sweep_up_to=None)
    return replace(request, earlier=visit.one(earlier.checked))


def _make(request: Request, baselines: Selection | None, job: BackgroundJob) -> None:
    """The job: run the pipeline, draw its outcome, and add what it made to the workspace."""
    visit = job.visit
    with visit.workspace.filling(request.out.parent):
        job.log = request.out.with_name("progress")
        work = partial(run_reporting, partial(make, request, ThisProcess()), partial(append_to, job.log))
        outcome = visit.in_worker("training", work, job.what)
        result = _with_words_to_check(visit, _draw(request, outcome, baselines, job.asked), request, outcome.featured)
        visit.check()
    recommended = outcome.featured.folder if outcome.recommended else None
    with visit.workspace.holding_still():
        earlier = request.earlier.name if request.earlier else None
        kept = keep_passed(visit, outcome.results, recommended, job.asked.corpus, earlier)
        visit.workspace.result = replace(result, tokens=[own.token for own in kept])


def keep_passed(
    visit: Visit, results: Sequence[Made], recommended: Path | None, source: str, succeeds: str | None = None
) -> list[OwnTokenizer]:
    """A tokenizer that failed a check is deleted, so that it cannot be chosen, downloaded or published."""
    kept = []
    for made in results:
        if not made.passed:
            shutil.rmtree(made.folder, ignore_errors=True)
            continue
        name = made.tokenizer.name
        own = OwnTokenizer(
            name=name,
            description=f"Made from {source}",
            folder=made.folder,
            files=[zip_path(made.folder).rename(made.folder / f"{name}.zip")],
            tokenizer=made.tokenizer,
            exported=made.folder,
            was_made_here=True,
            succeeds=succeeds,
            # Selecting every size of a sweep would crowd the other tabs, and fill the picker in three runs.
            chosen_at_once=recommended in (None, made.folder),
        )
        kept.append(own)
    visit.workspace.add(*kept)
    return kept


def _draw(request: Request, outcome: Outcome[Made], baselines: Selection | None, asked: Asked) -> TrainingResult:
    form = AdaptingForm if request.base else TrainingForm
    outcome = replace(outcome, notes=with_form_advice(outcome.notes, form.fold))
    above = [*summary_blocks(outcome), *figure_blocks(outcome)]
    below = [*model_blocks(request, outcome), *detail_blocks(outcome)]
    if baselines:
        below.append(Details("About the baselines", [Note(note) for note in baselines.notes]))
    return TrainingResult(
        asked=asked,
        tokens=[],
        recommended=outcome.featured.tokenizer.name if outcome.recommended else None,
        failed=[made.tokenizer.name for made in outcome.results if not made.passed],
        summary=list(map(_block_reworded, above)),
        details=list(map(_block_reworded, below)),
        paper=paper_of(outcome),
    )


def _with_words_to_check(visit: Visit, result: TrainingResult, request: Request, made: Made) -> TrainingResult:
    if not isinstance(made, Trained) or not made.passed:
        return result
    if not request.words_to_check:
        own = visit.workspace.corpora.get(result.asked.corpus)
        unused = [Caution(_ONLY_BPE)] if own and own.corrections.words else []
        return replace(result, summary=[*result.summary, *unused])
    return replace(
        result,
        checked=made.tokenizer.name,
        checked_size=made.asked_size,
        words=[(listed.word, listed.cuts, listed.count) for listed in made.review.words],
        corrections=[(entry.word, entry.cuts) for entry in request.corrections.words] if request.corrections else [],
    )


def _baselines(visit: Visit, specs: list[str], corpus: Corpus) -> Selection:
    """The selected tokenizers that a new one can fairly and safely be compared with."""
    selection = visit.select(specs)
    # One that hangs or crashes on this text does so here, in a worker of its own, and not in the training's.
    with suppress(TokenizerError):  # Raised when none is left, which stops no training.
        visit.run_each(selection, _try_out, corpus)
    selection.notes = [f"Not among the baselines. {note}" for note in selection.notes]
    made_here = {name for name, own in visit.workspace.tokenizers.items() if own.was_made_here}
    if left_out := [tokenizer.label for tokenizer in selection.ready if tokenizer.name in made_here]:
        selection.ready = [tokenizer for tokenizer in selection.ready if tokenizer.name not in made_here]
        selection.notes.append(f"{_MADE_EARLIER}: {', '.join(left_out)}.")
    return selection


def _try_out(tokenizer: Tokenizer, corpus: Corpus) -> None:
    if tokenizer.trusted:
        return
    for read in islice(corpus.readers.values(), _TRIAL_LANGUAGES):
        tally(tokenizer, [unit[:_TRIAL_CHARACTERS] for unit in islice(read(), _TRIAL_UNITS)])


@contextmanager
def _errors_reworded() -> Iterator[None]:
    try:
        yield
    except (OptionError, CorpusError) as error:
        raise type(error)(reworded(str(error))) from None


def _block_reworded(block: Block) -> Block:
    match block:
        case Finding() | Text() | Note() | Caution() | Problem():
            return replace(block, text=reworded(block.text))
        case Details(title, blocks):
            return Details(title, [_block_reworded(inner) for inner in blocks])
    return block


def _digraphs_html(offered: Sequence[str], typed: str) -> str:
    if typed.strip():
        return to_html(Note(f"These digraphs will never be cut: {typed}"))
    if not offered:
        return ""
    listed = " ".join(offered)
    button = button_html("Never cut them", "submit", digraphs=listed)
    return f'<div class="tl-actions"><span>The alphabet has digraphs: <bdi>{escape(listed)}</bdi></span>{button}</div>'


def _progress_html(job: WorkspaceJob) -> str:
    """`presence.js` moves the bar on."""
    bar = progress_html(*job.stage) + button_html("Cancel", "stop")
    note = Note(f"{job.what} on {job.asked.corpus}. It goes on if you reload or close the page.")
    return f'<div class="tl-working" data-job>{bar}</div>{to_html(note)}'


def _downloads_html(kept: Sequence[OwnTokenizer], result: TrainingResult) -> str:
    if not kept:
        return ""
    recommended = result.recommended
    featured = next((own for own in kept if own.name == recommended), kept[0])
    links = [download_html(own, f"Download {own.name}{' ✓' if own.name == recommended else ''}") for own in kept]
    others = ""
    if len(kept) > _MOST_DOWNLOADS_IN_SIGHT:
        pick = links.pop(kept.index(featured))
        others = folded(f"The other {len(links)} tokenizers", f'<div class="tl-actions">{"".join(links)}</div>')
        links = [pick]
    links.append(button_html("Get the corpus as it is cut…", "select", name=featured.name))
    if result.paper:
        links.append(button_html(FOR_A_PAPER, "submit"))
    return f'<div class="tl-actions">{"".join(links)}</div>{to_html(Note(f"{featured.name} {_NEXT_STEP}"))}{others}'


def _for_a_paper(visit: Visit) -> dict[str, str]:
    result = visit.workspace.result
    if result is None or result.paper is None:
        raise OptionError("There is no finished result to download.")
    return paper_parcel(visit, result.paper)


def _keep_digraphs(digraphs: gr.Textbox, visit: Visit, event: gr.EventData) -> Updates:
    return {digraphs: str(event.digraphs)}


def _cancel(visit: Visit) -> Updates:
    if visit.workspace.job:
        visit.workspace.job.cancel()
    return {}


def _use_example(example: TrainingExample, sizes: gr.Textbox, visit: Visit) -> Updates:
    import_corpus(visit, example.write)
    return {sizes: example.sizes}
