"""Copy the page's state as a link, and read it from one."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import gradio as gr

from tokenloupe.errors import LinkError, TokenloupeError
from tokenloupe.limits import check_count
from tokenloupe.output.markup import escape, warning_html
from tokenloupe.sharing.links import LinkState, make_link, read_link

from .samples import quotes_private_sample
from .visitor.visit import BUNDLED, Updates, Visit
from .widgets.areas import button_html
from .widgets.events import Named, changes, in_browser
from .widgets.frame import Page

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
