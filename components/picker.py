"""The one list of tokenizers that every tab uses."""

from collections.abc import Iterable
from typing import Any

import gradio as gr

from tokenloupe.render.markup import folded, notes_html
from tokenloupe.sources.shelf import Failure
from tokenloupe.tokenizer.tokenizer import Tokenizer

from .services import LOAD_WAIT_SECONDS, Services
from .visitors import Visitor
from .widgets import Page, Updates, listen, output

_FIRST_PAINT_SECONDS = 0.5


def choices(services: Services, visitor: Visitor | None = None) -> list[tuple[str, str]]:
    own = [(each.label, each.name) for each in visitor.tokenizers.values()] if visitor else []
    return own + [(entry.label, entry.name) for entry in services.catalog.values()]


def make_picker(services: Services) -> gr.Dropdown:
    return gr.Dropdown(
        choices(services),
        value=[],
        multiselect=True,
        allow_custom_value=True,
        label="Tokenizers",
        info="Choose from the list, or type any Hub id or URL and press Enter.",
        elem_id="picker",
        render=False,
    )


def add_own(
    services: Services, visitor: Visitor, tokenizers: Iterable[Tokenizer], selected: list[str]
) -> dict[str, Any]:
    """Keep what a visitor made, and select it first, so that it is in every tab at once."""
    added = {each.name: each for each in tokenizers}
    visitor.tokenizers |= added
    value = list(dict.fromkeys([*added, *selected]))[: services.limits.tokenizers]
    return gr.update(choices=choices(services, visitor), value=value)


def fill_with_defaults(page: Page) -> None:
    """Start with the defaults that have loaded, and add the slower ones unless the visitor has chosen since."""
    services, picker = page.services, page.picker
    unavailable = output("unavailable")
    offered = gr.State([])

    def at_once() -> Updates:
        services.shelf.request(services.defaults, _FIRST_PAINT_SECONDS)
        return dict.fromkeys((picker, offered), services.loaded_defaults())

    def wait_for_the_rest() -> None:
        services.shelf.request(services.defaults, LOAD_WAIT_SECONDS)

    def settle(selected: list[str], first: list[str]) -> Updates:
        loaded = services.loaded_defaults()
        untouched = selected == first and loaded != first
        return {unavailable: _unavailable_html(services)} | ({picker: loaded} if untouched else {})

    painted = listen([page.blocks.load], at_once, [], [picker, offered])
    waited = listen([painted.then], wait_for_the_rest, [], [])
    listen([waited.then], settle, [picker, offered], [picker, unavailable])


def _unavailable_html(services: Services) -> str:
    failed = {
        services.catalog[name].label: found.reason
        for name in services.defaults
        if isinstance(found := services.shelf.peek(name), Failure)
    }
    if not failed:
        return ""
    reasons = notes_html(f"{label}: {reason}" for label, reason in failed.items())
    return folded(f"Could not be loaded: {', '.join(failed)}", reasons, "tl-note")
