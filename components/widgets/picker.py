"""The one list of tokenizers that every tab uses."""

import json
from dataclasses import replace

import gradio as gr

from tokenloupe.hub.address import parse_address
from tokenloupe.output.html import escape

from ..services import Failure, Services
from ..visit import Updates, Visit
from .events import in_browser
from .frame import Page, button_html, output

_MOST_FILES_OFFERED = 40


def catalog_choices(services: Services) -> list[tuple[str, str]]:
    return [(entry.label, entry.name) for entry in services.catalog.values()]


def tokenizer_choices(visit: Visit) -> list[tuple[str, str]]:
    own = [(name, name) for name in visit.workspace.tokenizers]
    return own + catalog_choices(visit.services)


def make_picker(services: Services) -> gr.Dropdown:
    return gr.Dropdown(
        catalog_choices(services),
        value=[],
        multiselect=True,
        allow_custom_value=True,
        label="Tokenizers",
        info="Choose, or type a Hub id or URL and press Enter.",
        elem_id="picker",
        render=False,
    )


def follow_picker(page: Page) -> None:
    """Wait for what is chosen to load, and say under the picker what did not."""
    picker = page.picker
    problems = output("picker-problems", "buttons.js")
    labels_and_names = escape(json.dumps(catalog_choices(page.services)))
    output("picker-catalog", "picker.js", value=f'<span hidden data-catalog="{labels_and_names}"></span>')

    def draw(visit: Visit, specs: list[str]) -> Updates:
        visit.select(specs)
        return {problems: "".join(_problem_html(visit, spec) for spec in specs if spec.strip())}

    def try_again(visit: Visit, specs: list[str], event: gr.EventData) -> Updates:
        visit.retry(visit.services.key_of(event.spec))
        return draw(visit, specs)

    def choose_file(visit: Visit, specs: list[str], event: gr.EventData) -> Updates:
        repository = parse_address(event.spec.strip().partition("#")[0])
        chosen = str(replace(repository, path=event.file))
        return {picker: [chosen if spec == event.spec else spec for spec in specs]}

    inputs = {"specs": picker}
    loaded = page.events.call([picker.change], draw, inputs, [problems], problems=problems)
    in_browser([loaded.then], "() => 1 + Math.random()", outputs=[page.loads])
    retried = page.events.task(problems.submit, try_again, inputs, status=problems, with_data=True)
    everywhere = [page.loads, *page.refreshes.values()]
    in_browser([retried.then], f"() => Array({len(everywhere)}).fill(1 + Math.random())", outputs=everywhere)
    page.events.call([problems.select], choose_file, inputs, [picker], problems=problems, with_data=True)


def _problem_html(visit: Visit, spec: str) -> str:
    key = visit.services.key_of(spec)
    failure = visit.look_up(key)
    if not isinstance(failure, Failure):
        return ""
    if failure.choices:
        message = f"{spec} holds several tokenizers. Choose one:"
        files = failure.choices[:_MOST_FILES_OFFERED]
        buttons = "".join(button_html(file, "select", spec=spec, file=file) for file in files)
    else:
        (message,) = visit.select([spec], wait=False).notes or [failure.reason]
        buttons = "" if visit.has_gone(key) else button_html("Try again", "submit", spec=spec)
    attributes = f'class="tl-actions tl-note bad" role="alert" data-spec="{escape(spec)}"'
    return f"<div {attributes}><span>{escape(message)}</span>{buttons}</div>"
