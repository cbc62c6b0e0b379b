"""What a tab is built from: the `Page` that it is given, and areas and controls made of our own HTML."""

import json
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import gradio as gr
from gradio.events import Dependency

from tokenloupe.output.html import escape, notes_html

from .. import static
from ..services import Services
from ..visit import Updates, Visit
from ..workspace import Revision
from .events import Events, Handler, Named


def _make_segment_tokenizer() -> gr.Dropdown:
    dropdown = gr.Dropdown([], label="Tokenizer", allow_custom_value=True, elem_id="segment-tokenizer")
    dropdown.unrender()
    return dropdown


@dataclass(frozen=True)
class Page:
    """The components that all tabs share, and the means to wire a tab's own."""

    services: Services
    events: Events
    tabs: gr.Tabs
    active: gr.Textbox
    """The id of the open tab. A tab that is hidden computes nothing."""
    picker: gr.Dropdown
    corpus: gr.Textbox
    """The name of the chosen corpus, for `Visit.corpus`."""
    revision: gr.Textbox
    """The state of the workspace that the page has caught up with."""
    refreshes: Mapping[str, gr.Number]
    """A signal for each tab. It changes when the tab opens, and when a shared choice changes while it is open."""
    loads: gr.Number
    """Changes when tokenizers that were chosen have finished loading."""
    url: gr.Textbox
    """The page's address as the browser has it, which is right behind any proxy."""
    text: gr.Textbox
    """The Split tab's text, which other tabs can fill."""
    sample: gr.Textbox
    """What other tabs have put in place of that text, for `read_samples`."""
    bench_section: gr.Radio
    published: gr.Dropdown
    """The Share tab's choice of a tokenizer to publish, which the list of the visitor's own can set."""
    segment_tokenizer: gr.Dropdown = field(default_factory=_make_segment_tokenizer)
    """The bench's choice of a tokenizer to cut the corpus with, which a training result can set."""
    linked: dict[str, Any] = field(default_factory=dict)
    """The components that a link restores, by their key in the link."""
    remembered: dict[str, Any] = field(default_factory=dict)
    """The other components whose values come back after a reload."""

    @property
    def settings(self) -> dict[str, Any]:
        """Every component that holds a choice of the visitor's, by the key under which its value is stored."""
        return self.linked | self.remembered

    def go_to(self, tab: str) -> Updates:
        return {self.tabs: gr.Tabs(selected=tab), self.active: tab}

    def refresh(self, tab: str) -> Updates:
        return {self.refreshes[tab]: random.random()}

    def on_upload(
        self, trigger: Any, handler: Handler, inputs: Named, outputs: Sequence[Any] = (), *, status: gr.HTML
    ) -> Dependency:
        """A task whose `event.paths` are the ids of uploaded files. What it does not keep is deleted when it ends."""

        def receive(visit: Visit, event: gr.EventData, **arguments: Any) -> Updates:
            with visit.workspace.uploads.claiming(event.paths):
                return handler(visit, event=event, **arguments)

        return self.events.task(trigger, receive, inputs, outputs, status=status, with_data=True)

    def offer_selected(self, tab: str, dropdown: gr.Dropdown, default: int | None) -> None:
        """Keep `dropdown` offering the selected tokenizers. It falls back to the one at `default`, or to none."""

        def offer(visit: Visit, specs: list[str], chosen: str | None, seen: str) -> Updates:
            labels = visit.select(specs[: visit.limits.tokenizers]).labels
            names = list(labels)
            choices = [(label, name) for name, label in labels.items()]
            fallback = names[default] if default is not None and default < len(names) else None
            # A value that is sent back unchanged could undo a choice made meanwhile.
            if chosen in names or chosen == fallback or _is_new_to_page(visit, chosen, seen):
                return {dropdown: gr.update(choices=choices)}
            return {dropdown: gr.update(choices=choices, value=fallback)}

        inputs = {"specs": self.picker, "chosen": dropdown, "seen": self.revision}
        self.events.call([self.refreshes[tab].change], offer, inputs, [dropdown])


def _is_new_to_page(visit: Visit, name: str | None, seen: str) -> bool:
    """Whether this is a tokenizer of the visitor's that is so new that the picker has yet to get it."""
    own = visit.workspace.tokenizers.get(name or "")
    revision = Revision.parse(seen)
    return own is not None and revision is not None and own.added_at > revision.changes


def output(elem_id: str, *scripts: str, value: str = "", calls: Sequence[Callable[..., Any]] = ()) -> gr.HTML:
    """An area whose `scripts` may call the functions in `calls`. With `buttons.js`, it can hold `button_html`.

    Gradio does not sanitise what it is given. With any other template, it would also evaluate `${…}` in users' text.
    """
    return gr.HTML(
        value,
        elem_id=elem_id,
        elem_classes="tl",
        apply_default_css=False,
        js_on_load=static.scripts(*scripts) or None,
        server_functions=list(calls),
    )


def button_html(label: str, event: str, style: str = "tl-button", confirm: str = "", **data: object) -> str:
    """A button that fires `event` on its area, with `data`. The event is one of Gradio's, such as `select`.

    With `confirm`, the first press only shows those words.
    """
    attributes = f'class="{style}" data-event="{event}" data-with="{escape(json.dumps(data))}"'
    if confirm:
        attributes += f' data-confirm="{escape(confirm)}"'
    return f'<button type="button" {attributes}>{escape(label)}</button>'


def upload_button(
    elem_id: str, label: str, most_mb: int, *, multiple: bool = True, is_project: bool = False
) -> gr.HTML:
    """A button that fires `upload`, for `Page.on_upload`. It keeps no list, so no file lingers into the next use."""
    attributes = (
        f'data-most-mb="{most_mb}"' + (" multiple" if multiple else "") + (" data-project" if is_project else "")
    )
    control = f'<label class="tl-button tl-upload">{escape(label)}<input type="file" {attributes}></label>'
    return output(elem_id, "upload.js", value=f'{control}<div aria-live="polite"></div>')


def section_radio(sections: dict[str, str], label: str, elem_id: str) -> gr.Radio:
    """A choice among `sections`, which holds titles by key. The first is chosen."""
    choices = [(title, key) for key, title in sections.items()]
    return gr.Radio(choices, value=choices[0][1], label=label, show_label=False, container=False, elem_id=elem_id)


def shown(visible: bool) -> dict[str, Any]:
    return gr.update(visible=visible)


def heading(elem_id: str, title: str, explanation: str) -> None:
    output(elem_id, value=f'<h2 class="tl-section">{escape(title)}</h2>{notes_html([explanation])}')


def snippet_html(text: str, what: str) -> str:
    """Code with a button that copies it, for an area with `snippet.js`."""
    button = f'<button type="button" class="tl-button" data-what="The {what}">Copy the {what}</button>'
    return f'<pre class="tl-snippet" tabindex="0">{escape(text)}</pre><div class="tl-actions">{button}</div>'
