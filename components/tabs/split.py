"""The Split tab: one text, cut by several tokenizers as you type."""

import math

import gradio as gr
from pydantic import BaseModel, Field, ValidationError

from tokenloupe.errors import TokenizerError, TokenloupeError
from tokenloupe.output.blocks import to_csv
from tokenloupe.output.html import escape, folded, notes_html, problem_html
from tokenloupe.splitting.views import glossary_html, splits_html, token_table

from ..examples import first_example, split_examples
from ..samples import read_samples, write_samples
from ..services import Failure, Services
from ..visit import NONE_CHOSEN, Updates, Visit
from ..widgets.events import changes, in_browser
from ..widgets.frame import Page, button_html, output

PAGE_CHARACTERS = 1_000
_OPTIONS = [
    ("Add start and end tokens (BOS/EOS)", "bos_eos"),
    ("Read special tokens as plain text", "specials_as_text"),
    ("Show raw tokens", "raw"),
]


class _Asked(BaseModel):
    key: str = Field(max_length=100, repr=False)
    text: str
    tokenizers: list[str]
    options: list[str]
    at: int
    """A position on the page to show."""


def make_text(services: Services) -> gr.Textbox:
    return gr.Textbox(
        first_example(services.catalog),
        label="Text",
        placeholder="Type or paste text in any language",
        lines=2,
        max_lines=8,
        elem_id="text",
        html_attributes=gr.InputHTMLAttributes(spellcheck=False, autocorrect="off", autocapitalize="off"),
        render=False,
    )


class SplitTab:
    def __init__(self, page: Page) -> None:
        self._page = page

        def draw(values: object) -> str:
            return _answer(page.services, values)

        self._origin = output("sample", "buttons.js")
        page.text.render()
        output("examples", "examples.js", value=_examples_html(page.services))
        scripts = ("split.js", "segments.js", "typing.js")
        results = output("splits", *scripts, value=notes_html(["Loading the tokenizers…"]), calls=[draw])
        output("glossary", value=glossary_html())
        with gr.Accordion("Options", open=False):
            options = gr.CheckboxGroup(_OPTIONS, show_label=False, container=False, elem_id="split-options")
        page.linked.update(text=page.text, options=options)

        inputs = [page.text, page.picker, options, page.loads]
        in_browser(changes(*inputs), "(...values) => tokenloupe.cut(...values)", inputs)
        events = page.events
        events.hand_over(results.submit, _copy, {"text": page.text, "options": options}, "copy", with_data=True)
        events.call([page.sample.change], self._name_the_sample, {"stored": page.sample}, [self._origin])
        events.call([self._origin.select], self._go_back, {"stored": page.sample}, [page.text, page.sample])

    def _name_the_sample(self, visit: Visit, stored: str) -> Updates:
        samples = read_samples(stored)
        if not samples:
            return {self._origin: ""}
        said = f"<span>A sample of {escape(samples[-1].source)} was put in place of your text.</span>"
        back = button_html("Back to your text", "select")
        return {self._origin: f'<div class="tl-actions tl-note">{said}{back}</div>'}

    def _go_back(self, visit: Visit, stored: str) -> Updates:
        samples = read_samples(stored)
        if not samples:
            return {}
        return {self._page.text: samples[-1].replaced, self._page.sample: write_samples(samples[:-1])}


def _examples_html(services: Services) -> str:
    buttons = ""
    for title, text in split_examples(services.catalog).items():
        buttons += f'<button type="button" data-text="{escape(text)}">{escape(title)}</button>'
    return f'<div class="tl-examples"><span>Examples</span>{buttons}</div>'


def _copy(visit: Visit, text: str, options: list[str], event: gr.EventData) -> dict[str, str]:
    selection = visit.select([event.name])
    (whole,) = visit.split_each(selection, text, options or [], range(len(text))).values()
    if event.what == "ids":
        return {"text": str(list(whole.ids)), "what": "The ids"}
    return {"text": to_csv(token_table(whole), delimiter="\t"), "what": "The token table"}


def _answer(services: Services, values: object) -> str:
    try:
        asked = _Asked.model_validate(values)
        visit = Visit(services, services.workspaces.open(asked.key))
        with visit.interruptible():
            return _cards_html(visit, asked)
    except ValidationError:
        return problem_html("The text could not be read.")
    except TokenloupeError as error:
        return problem_html(str(error))


def _cards_html(visit: Visit, asked: _Asked) -> str:
    selection = visit.select(asked.tokenizers, wait=False)
    pages = max(math.ceil(len(asked.text) / PAGE_CHARACTERS), 1)
    number = min(max(asked.at // PAGE_CHARACTERS + 1, 1), pages)
    window = range((number - 1) * PAGE_CHARACTERS, number * PAGE_CHARACTERS)
    try:
        splits = visit.split_each(selection, asked.text, asked.options, window)
    except TokenizerError:
        return _notes_html(visit, asked.tokenizers, selection.notes or [NONE_CHOSEN])
    visit.services.first_result.set()
    results = [(tokenizer, selection.colours[tokenizer.name], splits[tokenizer.name]) for tokenizer in selection.ready]
    cards = splits_html(results, raw="raw" in asked.options)
    return _pager_html(number, pages) + cards + _notes_html(visit, asked.tokenizers, selection.notes)


def _notes_html(visit: Visit, specs: list[str], notes: list[str]) -> str:
    """Why a tokenizer did not load is said beside the picker, so here it is folded away."""
    labels = []
    reasons = []
    for key in dict.fromkeys(map(visit.services.key_of, specs)):
        if key and key not in visit.workspace.stopped and isinstance(visit.look_up(key), Failure):
            entry = visit.services.catalog.get(key)
            labels.append(entry.label if entry else key)
            reasons += visit.select([key], wait=False).notes
    html = notes_html(note for note in notes if note not in reasons)
    if labels:
        html += folded(f"Not loaded: {', '.join(labels)}", notes_html(reasons), "tl-note")
    return html


def _pager_html(number: int, pages: int) -> str:
    if pages == 1:
        return ""

    def button(label: str, target: int) -> str:
        leads_on = 1 <= target <= pages and target != number
        disabled = "" if leads_on else ' aria-disabled="true"'
        return f'<button type="button" data-from="{(target - 1) * PAGE_CHARACTERS}"{disabled}>{label}</button>'

    back = button("First", 1) + button("Previous", number - 1)
    on = button("Next", number + 1) + button("Last", pages)
    place = f"<span>Page {number} of {pages}. The figures count the whole text.</span>"
    return f'<nav class="tl-pager" aria-label="Pages of the text">{back}{place}{on}</nav>'
