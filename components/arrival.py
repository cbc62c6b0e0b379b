"""What a visitor first sees: the page as they left it, or their link's, or else the default tokenizers."""

import json
from collections.abc import Sequence
from typing import Any

import gradio as gr
from pydantic import BaseModel, ValidationError

from tokenloupe.errors import TokenloupeError
from tokenloupe.output.markup import folded, notes_html, warning_html

from .backend.services import LOAD_WAIT_SECONDS
from .backend.shelf import Failure
from .linking import is_allowed, values_in_link
from .visitor.visit import Updates, Visit
from .widgets.areas import button_html
from .widgets.events import changes, in_browser
from .widgets.frame import Page

_FIRST_PAINT_SECONDS = 0.5


class _Recalled(BaseModel):
    reloaded: bool = False
    """Whether the values are this very page's, which outrank the link that it was opened by."""
    values: dict[str, Any] = {}


def wire_arrival(page: Page, blocks: gr.Blocks, tabs: Sequence[str], notice: gr.HTML, unavailable: gr.HTML) -> None:
    """Slower defaults are added as they load, unless the visitor or their link has chosen by then."""
    services = page.services
    offered = gr.JSON(visible=False)  # The defaults that were put in the picker. None if something else chose.
    recalled = gr.Textbox(visible=False)
    first_tab = gr.Textbox(visible=False)
    components = page.linked | page.remembered | {"offered": offered}

    def arrive(visit: Visit, url: str, stored: str) -> Updates:
        updates: Updates = {page.loads: 1}
        try:
            values = _values_to_restore(page, url, stored, tabs)
        except TokenloupeError as error:
            values = {}
            updates[notice] = warning_html(f"{error} The default page is shown instead.")
        if values.get("tokenizers") in (None, values.get("offered")):
            # `bytes` is always there, and alone it is a poor first screen.
            has_enough = len(services.loaded_defaults()) > 1
            services.request_defaults(0 if has_enough else _FIRST_PAINT_SECONDS)
            values["tokenizers"] = values["offered"] = services.loaded_defaults()
        else:
            values["offered"] = None
        if not values.get("revision"):  # What is added from now on is new to this page.
            values["revision"] = str(visit.workspace.revision)
        tab = values.pop("tab", None)
        updates[first_tab] = tab if tab in tabs else tabs[0]
        for key, value in values.items():
            if key in components and is_allowed(components[key], value):
                updates[components[key]] = value
        return updates

    def wait_for_the_rest(visit: Visit, first: list[str] | None) -> Updates:
        if first is not None:
            services.request_defaults(LOAD_WAIT_SECONDS)
        return {}

    def try_again(visit: Visit) -> Updates:
        for name in services.defaults:
            visit.retry(name)
        services.request_defaults(LOAD_WAIT_SECONDS)
        return {}

    def settle(visit: Visit, selected: list[str], first: list[str] | None) -> Updates:
        if first is None:
            return {}
        updates: Updates = {unavailable: _unavailable_html(visit)}
        loaded = services.loaded_defaults()
        if selected == first and loaded != first:
            updates |= {page.picker: loaded, offered: loaded}
        return updates

    located = in_browser([blocks.load], "() => [location.href, tokenloupe.recall()]", outputs=[page.url, recalled])
    outputs = [*components.values(), page.loads, first_tab, notice]
    arrived = page.events.call([located.then], arrive, {"url": page.url, "stored": recalled}, outputs, queue=False)
    # Decided in the browser, since the visitor may have opened a tab while the answer was on its way.
    open_tab = "tab => { tab = tokenloupe.earlyTab() ?? tab; return [{ __type__: 'update', selected: tab }, tab]; }"
    opened = in_browser([arrived.then], open_tab, [first_tab], [page.tabs, page.active])
    _remember_from(opened.then, page, components, offered)
    waited = page.events.call([arrived.then], wait_for_the_rest, {"first": offered}, [])
    retried = page.events.task(unavailable.select, try_again, {}, status=unavailable)
    for ending in (waited.then, retried.then):
        # A step of its own, so that it sees the picker as it is after the wait.
        inputs = {"selected": page.picker, "first": offered}
        page.events.call([ending], settle, inputs, [page.picker, offered, unavailable])


def _values_to_restore(page: Page, url: str, stored: str, tabs: Sequence[str]) -> dict[str, Any]:
    try:
        recalled = _Recalled.model_validate_json(stored or "")
    except ValidationError:
        recalled = _Recalled()
    if recalled.reloaded:
        return recalled.values
    linked = values_in_link(page, url, tabs)
    return recalled.values if linked is None else linked


def _remember_from(start: Any, page: Page, components: dict[str, Any], offered: gr.JSON) -> None:
    by_key = f"Object.fromEntries({json.dumps(list(components))}.map((key, index) => [key, values[index]]))"
    inputs = list(components.values())
    in_browser([start], f"(...values) => {{ tokenloupe.startRemembering({by_key}); tokenloupe.catchUp(); }}", inputs)
    # The Split tab remembers its text itself, since one more event at each key would slow typing.
    watched = [component for component in inputs if component not in (page.text, offered)]
    in_browser(changes(*watched), f"(...values) => tokenloupe.remember({by_key})", inputs)


def _unavailable_html(visit: Visit) -> str:
    reasons = {}
    for name in visit.services.defaults:
        found = visit.look_up(name)
        if isinstance(found, Failure):
            reasons[visit.services.catalog[name].label] = found.reason
    if not reasons:
        return ""
    details = notes_html(f"{label}: {reason}" for label, reason in reasons.items())
    return folded(f"Could not be loaded: {', '.join(reasons)}", details + button_html("Try again", "select"), "tl-note")
