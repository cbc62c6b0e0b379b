"""The Share tab: a report, an embed, a model card kit, and publishing."""

from dataclasses import replace
from typing import Any

import gradio as gr

from tokenloupe.output.markup import escape, warning_html
from tokenloupe.sharing.links import LinkState, base_of, make_link
from tokenloupe.sharing.report import REPORT_CHARACTERS, report_html

from ..language_settings import SETTING_NAMES, LanguageSettings
from ..linking import link_inputs, public_part, read_shown
from ..visitor.page_counting import compare_on_page
from ..visitor.visit import Updates, Visit
from ..widgets.areas import heading, output, section_radio, snippet_html
from ..widgets.events import changes
from ..widgets.frame import Page
from .kit_section import KitSection
from .publishing import PublishSection

TAB = "share"
_EMBEDDED = {"split": {"text", "options"}, "languages": set(SETTING_NAMES)}


class ShareTab:
    """Built last, since it reads what the other tabs have linked."""

    def __init__(self, page: Page) -> None:
        heading(
            "report-help",
            "Report",
            "One HTML file that opens offline, with your text cut and your language comparison. "
            "It includes tokenizers and corpora of your own.",
        )
        with gr.Row(elem_classes="tl-buttons"):
            report = gr.Button("Download the report", variant="primary", elem_id="report")
        page.events.hand_over(report.click, _report, link_inputs(page), "save")

        heading(
            "embed-help",
            "Embed",
            "A compact live view for your own site. Model cards cannot hold one: use the kit below.",
        )
        kind = section_radio({"split": "The split", "languages": "The language chart"}, "What to embed", "embed-kind")
        self._snippet = output("snippet", "snippet.js")
        page.remembered.update(embed_kind=kind)
        inputs = {"kind": kind, **link_inputs(page)}
        page.events.view(TAB, changes(page.refreshes[TAB], kind), self._embed_code, inputs, [self._snippet])

        KitSection(page, TAB)
        PublishSection(page, TAB)

    def _embed_code(self, visit: Visit, kind: str, **values: Any) -> Updates:
        shown = read_shown(**values)
        # An embed is published, so it must not carry what was typed in the tabs that it does not show.
        embedded = shown.state.model_dump(include={"tokenizers", *_EMBEDDED[kind]})
        public = public_part(visit, replace(shown, state=LinkState(tab=kind, **embedded)))
        link = make_link(base_of(shown.url).rstrip("/") + "/embed", public.state)
        code = f'<iframe src="{escape(link)}" title="tokenloupe" width="100%" height="560" style="border:0"></iframe>'
        html = snippet_html(code, "embed code")
        if public.private:
            html = warning_html(f"The embed leaves out what only you can open: {', '.join(public.private)}.") + html
        return {self._snippet: html}


def _report(visit: Visit, **values: Any) -> dict[str, str]:
    shown = read_shown(**values)
    state = shown.state
    settings = LanguageSettings.from_link(state)
    options = state.options or []
    selection = visit.select(state.tokenizers)
    splits = visit.split_each(selection, state.text or "", options, range(REPORT_CHARACTERS))
    comparison = compare_on_page(visit, selection, settings.request(selection.ready, visit.corpus(shown.corpus)))
    html = report_html(
        selection.ready,
        splits,
        comparison,
        settings.shown_measure,
        selection.colours,
        options=options,
        notes=selection.notes,
        view=settings.view,
    )
    return {"name": "tokenloupe-report.html", "text": html}
