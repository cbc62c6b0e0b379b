"""What a visitor first sees.

A reload gives the page as it was. Otherwise a link's settings come first, then those of a project or the last visit,
and then the defaults. The first screen waits half a second at most for default tokenizers, and slower ones are added as
they load.
"""

import json
from collections.abc import Sequence
from typing import Any

import gradio as gr
from pydantic import BaseModel, ValidationError

from tokenloupe.errors import LinkError, TokenloupeError
from tokenloupe.limits import check_count
from tokenloupe.output.html import folded, notes_html, warning_html
from tokenloupe.sharing.links import read_link

from .services import LOAD_WAIT_SECONDS, Failure
from .visit import Updates, Visit
from .widgets.events import changes, in_browser
from .widgets.frame import Page, button_html
from .workspace import Revision, Workspace

_FIRST_PAINT_SECONDS = 0.5


class _Recalled(BaseModel):
    """What the browser has kept of the page (see `static/memory.js`)."""

    reloaded: bool = False
    """Whether the values are this very page's, which outrank the link that it was opened by."""
    values: dict[str, Any] = {}


def wire_arrival(page: Page, blocks: gr.Blocks, tabs: Sequence[str], notice: gr.HTML, unavailable: gr.HTML) -> None:
    """Fill the page when it loads, and from then on have the browser remember it."""
    services = page.services
    offered = gr.JSON(visible=False)  # The defaults that were put in the picker. None if something else chose.
    recalled = gr.Textbox(visible=False)
    first_tab = gr.Textbox(visible=False)
    components = page.settings | {"offered": offered}

    def arrive(visit: Visit, url: str, stored: str) -> Updates:
        updates: Updates = {page.loads: 1}
        try:
            values = _values_to_restore(page, visit.workspace, url, stored, tabs)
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
        return updates | _restoring(components, values)

    locate = "async () => { await tokenloupe.welcomed; return [location.href, tokenloupe.recall()]; }"
    located = in_browser([blocks.load], locate, outputs=[page.url, recalled])
    outputs = [*components.values(), page.loads, first_tab, notice]
    arrived = page.events.call([located.then], arrive, {"url": page.url, "stored": recalled}, outputs, queue=False)
    # The browser decides, since the visitor may have opened a tab while the answer was on its way.
    open_tab = "tab => { tab = tokenloupe.earlyTab() ?? tab; return [{ __type__: 'update', selected: tab }, tab]; }"
    opened = in_browser([arrived.then], open_tab, [first_tab], [page.tabs, page.active])
    _remember_from(opened.then, page, components, offered)
    _add_slow_defaults(arrived.then, page, offered, unavailable)


def _add_slow_defaults(start: Any, page: Page, offered: gr.JSON, unavailable: gr.HTML) -> None:
    """Add the other defaults once they have loaded, unless the visitor has chosen by then. Name those that failed."""
    services = page.services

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

    waited = page.events.call([start], wait_for_the_rest, {"first": offered}, [])
    retried = page.events.task(unavailable.select, try_again, {}, status=unavailable)
    for ending in (waited.then, retried.then):
        # This is a step of its own, so that it sees the picker as it is after the wait.
        inputs = {"selected": page.picker, "first": offered}
        page.events.call([ending], settle, inputs, [page.picker, offered, unavailable])


def _values_to_restore(page: Page, workspace: Workspace, url: str, stored: str, tabs: Sequence[str]) -> dict[str, Any]:
    try:
        recalled = _Recalled.model_validate_json(stored or "")
    except ValidationError:
        recalled = _Recalled()
    linked = None if recalled.reloaded else _values_in_link(page, url, tabs)
    if linked is not None:
        return linked
    if not workspace.settings:
        return recalled.values
    seen = Revision.parse(str(recalled.values.get("revision")))
    is_same_work = seen is not None and seen.workspace == workspace.revision.workspace
    if is_same_work and (recalled.reloaded or not workspace.is_kept):
        return workspace.settings | recalled.values
    return workspace.settings | {"revision": None}


def _values_in_link(page: Page, url: str, tabs: Sequence[str]) -> dict[str, Any] | None:
    """The link's settings, or None if `url` is no link. Nothing is taken from one that is faulty in any part."""
    address, _, fragment = url.partition("#")
    query = address.partition("?")[2]
    state = read_link(query, fragment)
    if state is None:
        return None
    limits = page.services.limits
    check_count("This link", len(state.tokenizers or []), limits.tokenizers, "tokenizers")
    longest_text = max(len(state.text or ""), len(state.gold or ""))
    check_count("This link's text", longest_text, limits.text_characters, "characters")
    values = state.model_dump(exclude_none=True)
    for key, value in values.items():
        exists = value in tabs if key == "tab" else _is_allowed(page.linked[key], value)
        if not exists:
            raise LinkError(f"This link asks for a {key} that does not exist here: {str(value)[:60]}.")
    return values


def _restoring(components: dict[str, Any], values: dict[str, Any]) -> Updates:
    """Put stored settings back. One that an earlier release stored, and that this page lacks, is passed over."""
    known = {components[key]: value for key, value in values.items() if key in components}
    return {
        component: value
        for component, value in known.items()
        if _fits(component, value) and _is_allowed(component, value)
    }


def _fits(component: Any, value: object) -> bool:
    """Whether the value is of the component's type. A project file may hold anything."""
    if isinstance(component, gr.JSON):
        return True
    if isinstance(component, gr.CheckboxGroup) or getattr(component, "multiselect", False):
        return isinstance(value, list) and all(isinstance(item, str) for item in value)
    if isinstance(component, gr.Checkbox):
        return isinstance(value, bool)
    if isinstance(component, gr.Number | gr.Slider):
        return isinstance(value, int | float | None)
    return isinstance(value, str | None) or (hasattr(component, "choices") and isinstance(value, int))


def _is_allowed(component: Any, value: object) -> bool:
    """Whether the value is among the component's choices, if those are fixed."""
    choices = [choice for _, choice in getattr(component, "choices", [])]
    if not choices or getattr(component, "allow_custom_value", False):
        return True
    wanted = value if isinstance(value, list) else [value]
    return all(item in choices for item in wanted)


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
