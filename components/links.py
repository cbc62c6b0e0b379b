"""The page's settings as a link, without what only this visitor can open.

`tokenloupe.sharing.links` is the format. Links, embeds and badges all take their settings from `public_part`.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import gradio as gr

from tokenloupe.errors import LinkError, TokenloupeError
from tokenloupe.output.html import escape, warning_html
from tokenloupe.sharing.links import LinkState, make_link

from .samples import quotes_private_sample
from .visit import BUNDLED_CORPUS, Updates, Visit
from .widgets.events import Named, changes, in_browser
from .widgets.frame import Page, button_html

_KEYS_OF_TOKENIZERS = ("mapped", "baseline", "inspected", "other", "words_first", "words_second")
_KEYS_OF_LANGUAGES = ("languages", "mine", "reference")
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
    """The components whose values `read_shown` takes."""
    return {"url": page.url, "corpus": page.corpus, "sample": page.sample, **page.linked}


def read_shown(url: str, corpus: str, sample: str | None, **linked: Any) -> Shown:
    state = LinkState.model_validate(linked)
    return Shown(url, corpus, state, quotes_private_sample(sample, state.text))


def public_part(visit: Visit, shown: Shown) -> Public:
    """Leave out the visitor's own tokenizers, their corpus's languages, and any text that quotes that corpus."""
    state = shown.state
    chosen = state.tokenizers or []
    private = list(filter(visit.is_own_name, chosen))
    changed: dict[str, Any] = {"tokenizers": [name for name in chosen if name not in private] or None}
    for key in _KEYS_OF_TOKENIZERS:
        if visit.is_own_name(getattr(state, key) or ""):
            changed[key] = None
    if shown.corpus != BUNDLED_CORPUS:
        changed |= dict.fromkeys(_KEYS_OF_LANGUAGES)
        if state.tab in _TABS_ON_THE_CORPUS:
            private.append("your corpus")
    if shown.has_private_text and state.text:
        changed["text"] = None
        private.append("the text in Split, which is from your corpus")
    return Public(state.model_copy(update=changed), private)


def wire_copying(page: Page, button: gr.Button, notice: gr.HTML) -> None:
    """Wire “Copy link”. If a part of the page is private, it says so first, and offers a link to the rest."""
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
    # A refusal goes when the choices that it names change. A warning of a faulty link, in the same area, must stay.
    without_refusal = "html => html?.includes('data-refusal') ? '' : { __type__: 'update' }"
    in_browser(changes(page.picker, page.corpus, page.sample), without_refusal, [notice], [notice])
    page.events.call([notice.select], open_share, {}, [page.tabs, page.active, notice])


def _link_parcel(url: str, state: LinkState) -> dict[str, str]:
    """What the browser copies. A link that is too long drops the bench's segmentations, unless it is to the bench."""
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
