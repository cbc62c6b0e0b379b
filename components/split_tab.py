"""The Split tab: one text, cut by several tokenizers as you type."""

import math
from functools import partial

import gradio as gr

from tokenloupe.errors import TokenizerError, WorkerError
from tokenloupe.limits import check_count
from tokenloupe.render.markup import escape, notes_html
from tokenloupe.render.split_html import splits_html
from tokenloupe.render.table import to_csv
from tokenloupe.render.tokens import token_table
from tokenloupe.segments.split import Split, split_window
from tokenloupe.tokenizer.tokenizer import Tokenizer

from .examples import FIRST_EXAMPLE, split_examples
from .services import Services
from .widgets import Page, hand_over, in_browser, listen, output

PAGE_CHARACTERS = 2_000
_OPTIONS = [
    ("Add start and end tokens (BOS/EOS)", "bos_eos"),
    ("Read special tokens as plain text", "specials_as_text"),
    ("Show raw tokens", "raw"),
]


def make_text(services: Services) -> gr.Textbox:
    return gr.Textbox(
        split_examples(services.catalog)[FIRST_EXAMPLE],
        label="Text",
        placeholder="Type or paste text in any language",
        lines=2,
        max_lines=8,
        elem_id="text",
        html_attributes=gr.InputHTMLAttributes(spellcheck=False, autocorrect="off", autocapitalize="off"),
        render=False,
    )


def build(page: Page) -> None:
    services, text = page.services, page.text
    text.render()
    buttons = "".join(
        f'<button type="button" data-text="{escape(example)}">{escape(title)}</button>'
        for title, example in split_examples(services.catalog).items()
    )
    output("examples", "examples.js", f'<div class="tl-examples"><span>Examples</span>{buttons}</div>')
    results = output("splits", "split.js", notes_html(["Loading the tokenizers…"]))
    with gr.Accordion("Options", open=False):
        options = gr.CheckboxGroup(_OPTIONS, show_label=False, container=False, elem_id="split-options")
    inputs = [text, page.picker, options]
    page.linked.update(text=text, options=options)

    def cut(tokenizer: Tokenizer, typed: str, window: range, switches: list[str]) -> Split:
        check_count("The text", len(typed), services.limits.text_characters, "characters")
        work = partial(split_window, tokenizer, typed, window, "bos_eos" in switches, "specials_as_text" in switches)
        return services.run(tokenizer, work)

    def draw(typed: str, specs: list[str], switches: list[str], request: gr.Request, number: int = 1) -> str:
        typed = typed or ""
        visitor = services.visitor(request)
        selection = services.select(specs, visitor)
        pages = max(math.ceil(len(typed) / PAGE_CHARACTERS), 1)
        number = min(max(number, 1), pages)
        window = range((number - 1) * PAGE_CHARACTERS, number * PAGE_CHARACTERS)
        cuts = []
        for tokenizer in selection.ready:
            try:
                cuts.append((tokenizer, selection.colours[tokenizer.name], cut(tokenizer, typed, window, switches)))
            except WorkerError as error:
                visitor.stopped[tokenizer.name] = str(error)
                selection.notes.append(str(error))
            except TokenizerError as error:
                selection.notes.append(f"{tokenizer.label}: {error}")
        if not cuts:
            return notes_html(selection.notes or ["Choose a tokenizer above."])
        return _pager(number, pages) + splits_html(cuts, raw="raw" in switches) + notes_html(selection.notes)

    def redraw(typed: str, specs: list[str], switches: list[str], request: gr.Request) -> str:
        return draw(typed, specs, switches, request)

    def turn_page(typed: str, specs: list[str], switches: list[str], request: gr.Request, event: gr.EventData) -> str:
        return draw(typed, specs, switches, request, int(event.page))

    def wait_for_loading(specs: list[str], request: gr.Request) -> None:
        visitor = services.visitor(request)
        visitor.stopped = {name: reason for name, reason in visitor.stopped.items() if name in specs}
        services.select(specs[: services.limits.tokenizers], visitor, wait=True)

    def copy(
        typed: str, specs: list[str], switches: list[str], request: gr.Request, event: gr.EventData
    ) -> dict[str, str]:
        whole = cut(services.one(event.name, services.visitor(request)), typed, range(len(typed)), switches)
        if event.what == "ids":
            return {"text": str(list(whole.ids)), "what": "The ids"}
        return {"text": to_csv(token_table(whole), delimiter="\t"), "what": "The token table"}

    # Every redraw goes through one event, so that a late reply never paints over a newer one.
    arrivals = gr.Number(0, visible="hidden")
    loaded = listen([page.picker.change], wait_for_loading, [page.picker], [])
    in_browser(loaded.then, "count => count + 1", [arrivals], [arrivals])
    triggers = [text.change, page.picker.change, options.change, arrivals.change]
    listen(triggers, redraw, inputs, [results], problems=results, queue=False)
    listen([results.select], turn_page, inputs, [results], problems=results, queue=False)
    hand_over(results.submit, copy, inputs, "copy")


def _pager(number: int, pages: int) -> str:
    if pages == 1:
        return ""

    def button(label: str, target: int) -> str:
        disabled = "" if 1 <= target <= pages and target != number else " disabled"
        return f'<button type="button" data-page="{target}"{disabled}>{label}</button>'

    return (
        f'<nav class="tl-pager" aria-label="Pages of the text">{button("First", 1)}{button("Previous", number - 1)}'
        f"<span>Page {number} of {pages}. The figures count the whole text.</span>"
        f"{button('Next', number + 1)}{button('Last', pages)}</nav>"
    )
