"""The Languages tab's settings, and the comparison that they ask for. The report, kit and embed follow them too."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import gradio as gr
from pydantic import BaseModel, ValidationError

from tokenloupe.comparing.counting import EVERY_LANGUAGE
from tokenloupe.comparing.measures import MEASURES, Measure
from tokenloupe.comparing.request import DEFAULT_CONTEXT, CompareRequest
from tokenloupe.corpora.corpus import Corpus
from tokenloupe.errors import LinkError, TokenloupeError
from tokenloupe.limits import check_count
from tokenloupe.output.html import escape, folded, notes_html, warning_html
from tokenloupe.sharing.links import LinkState, make_link, read_link
from tokenloupe.tokenizer.handle import Tokenizer

from .examples import quotes_private_sample
from .services import LOAD_WAIT_SECONDS, Failure
from .visit import BUNDLED, Updates, Visit
from .widgets.events import Named, changes, in_browser
from .widgets.frame import Page, button_html

# MERGED Copy the page's state as a link, and read it from one.


_NAMING_TOKENIZERS = ("mapped", "baseline", "inspected", "other", "words_first", "words_second")
_NAMING_LANGUAGES = ("languages", "mine", "reference")
_TABS_ON_THE_CORPUS = ("languages", "bench", "cards", "share")


@dataclass(frozen=True)
class Shown:
    """What a page shows, all of which its visitor may put in a report."""

    url: str
    corpus: str
    state: LinkState
    has_private_text: bool


@dataclass(frozen=True)
class Public:
    """A page's state, parted into what a link may hold and the names of what only this visitor can open."""

    state: LinkState
    private: list[str]


def link_inputs(page: Page) -> Named:
    """What `read_shown` needs."""
    return {"url": page.url, "corpus": page.corpus, "sample": page.sample, **page.linked}


def read_shown(url: str, corpus: str, sample: str | None, **linked: Any) -> Shown:
    state = LinkState.model_validate(linked)
    return Shown(url, corpus, state, quotes_private_sample(sample, state.text))


def public_part(visit: Visit, shown: Shown) -> Public:
    state = shown.state
    chosen = state.tokenizers or []
    private = list(filter(visit.is_own_name, chosen))
    changed: dict[str, Any] = {"tokenizers": [name for name in chosen if name not in private] or None}
    for key in _NAMING_TOKENIZERS:
        if visit.is_own_name(getattr(state, key) or ""):
            changed[key] = None
    if shown.corpus != BUNDLED:
        changed |= dict.fromkeys(_NAMING_LANGUAGES)
        if state.tab in _TABS_ON_THE_CORPUS:
            private.append("your corpus")
    if shown.has_private_text and state.text:
        changed["text"] = None
        private.append("the text in Split, which is from your corpus")
    return Public(state.model_copy(update=changed), private)


def values_in_link(page: Page, url: str, tabs: Sequence[str]) -> dict[str, Any] | None:
    """None if `url` is no link. Nothing is taken from one that is faulty in any part."""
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
        exists = value in tabs if key == "tab" else is_allowed(page.linked[key], value)
        if not exists:
            raise LinkError(f"This link asks for a {key} that does not exist here: {str(value)[:60]}.")
    return values


def is_allowed(component: Any, value: object) -> bool:
    """False for what is not among a component's fixed choices."""
    choices = [choice for _, choice in getattr(component, "choices", [])]
    if not choices or getattr(component, "allow_custom_value", False):
        return True
    wanted = value if isinstance(value, list) else [value]
    return all(item in choices for item in wanted)


def wire_copying(page: Page, button: gr.Button, notice: gr.HTML) -> None:
    parcel = gr.JSON(visible=False)

    def copy_or_warn(visit: Visit, *, leaving_out: bool = False, **values: Any) -> Updates:
        try:
            shown = read_shown(**values)
            public = public_part(visit, shown)
            if public.private and not leaving_out:
                return {notice: _private_html(public.private), parcel: {}}
            return {notice: "", parcel: _link_parcel(shown.url, public.state)}
        except TokenloupeError as error:
            return {notice: warning_html(str(error)), parcel: {}}

    def open_share(visit: Visit) -> Updates:
        return page.go_to("share") | {notice: ""}

    made = page.events.call([button.click], copy_or_warn, link_inputs(page), [notice, parcel])
    in_browser([page.tabs.select], "() => ''", outputs=[notice])
    copy_the_rest = partial(copy_or_warn, leaving_out=True)
    rest = page.events.call([notice.submit], copy_the_rest, link_inputs(page), [notice, parcel])
    for copying in (made, rest):
        in_browser([copying.success], "parcel => { if (parcel?.text) tokenloupe.copy(parcel); }", [parcel])
    # What it names may no longer be chosen. The same area tells of a faulty link, while the page is being filled.
    without_refusal = "html => html?.includes('data-refusal') ? '' : { __type__: 'update' }"
    in_browser(changes(page.picker, page.corpus, page.sample), without_refusal, [notice], [notice])
    page.events.call([notice.select], open_share, {}, [page.tabs, page.active, notice])


def _link_parcel(url: str, state: LinkState) -> dict[str, str]:
    try:
        return {"text": make_link(url, state), "what": "The link"}
    except LinkError:
        if state.tab == "bench":
            raise
    shorter = make_link(url, state.model_copy(update={"gold": None}))
    return {"text": shorter, "what": "The link, without the bench's long list of segmentations"}


def _private_html(private: Sequence[str]) -> str:
    buttons = button_html("Report or publish", "select") + button_html("Copy a link to the rest", "submit")
    return (
        '<div class="tl-warning" role="alert" data-refusal>'
        f"<p>No link was copied. Only you can open: {escape(', '.join(private))}. "
        "To share that, download a report, or publish your tokenizer to the Hub and choose it by its id.</p>"
        f'<div class="tl-actions">{buttons}</div></div>'
    )


# MERGED What a visitor first sees: the page as they left it, or their link's, or else the default tokenizers.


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


# MERGED The Languages tab's settings, and the comparison that they ask for. The report, kit and embed follow them
# MERGED too.


DEFAULT_MEASURE = "chars_per_token"
_MEASURE_OF_VIEW = {"map": "premium", "best": DEFAULT_MEASURE}


@dataclass(frozen=True)
class LanguageSettings:
    """The fields are named as a link names them. None is the page's default."""

    view: str | None = None
    measure: str | None = None
    languages: list[str] | None = None
    everything: bool | None = None
    mine: str | None = None
    mapped: str | None = None
    reference: str | None = None
    baseline: str | None = None
    context: int | None = None

    @classmethod
    def from_link(cls, link: LinkState) -> "LanguageSettings":
        return cls(**link.model_dump(include=set(SETTING_NAMES)))

    @property
    def shown_measure(self) -> Measure:
        key = _MEASURE_OF_VIEW.get(self.view or "") or self.measure
        return MEASURES.get(key or "", MEASURES[DEFAULT_MEASURE])

    @property
    def shown_languages(self) -> list[str] | None:
        """None leaves the choice to the corpus."""
        if self.view == "best":
            return [self.mine] if self.mine else self.languages
        if self.view == "map" or self.everything:
            return [EVERY_LANGUAGE]
        return self.languages

    def request(self, tokenizers: list[Tokenizer], corpus: Corpus) -> CompareRequest:
        if self.view == "map":
            mapped = [tokenizer for tokenizer in tokenizers if tokenizer.name == self.mapped]
            tokenizers = mapped or tokenizers[:1]
        baselines = [self.baseline] if self.baseline else []
        if self.shown_measure.needs_baseline:
            baselines += [tokenizer.name for tokenizer in tokenizers]
        context = DEFAULT_CONTEXT if self.context is None else self.context
        detailed = self.shown_measure.detailed
        return CompareRequest(tokenizers, corpus, self.shown_languages, self.reference, baselines, context, detailed)


SETTING_NAMES = tuple(field.name for field in fields(LanguageSettings))
