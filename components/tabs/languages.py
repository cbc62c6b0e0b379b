"""The Languages tab: what each language costs under each tokenizer."""

import json
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import gradio as gr

from tokenloupe.comparing.comparison import DEFAULT_CONTEXT, Comparison
from tokenloupe.comparing.counting import default_reference
from tokenloupe.comparing.measures import MEASURES
from tokenloupe.comparing.paper import comparison_paper
from tokenloupe.comparing.views import EXPORT_FORMATS, VIEW_TITLES, comparison_blocks, export, usual_measures
from tokenloupe.corpora.corpus import Corpus, bundled_corpus
from tokenloupe.errors import OptionError
from tokenloupe.output.blocks import Bars, Caution, Chart, Finding, Note
from tokenloupe.output.html import progress_html, to_html
from tokenloupe.sharing.links import DEFAULT_MEASURE, LANGUAGE_KEYS, LinkState
from tokenloupe.text.languages import require_language

from ..counting import compare_on_page
from ..routes import FOR_A_PAPER, paper_parcel
from ..samples import Sample, with_sample
from ..visit import BUNDLED_CORPUS, Selection, Updates, Visit
from ..widgets.corpus_bar import language_choices
from ..widgets.events import changes, in_browser, show_by_choice
from ..widgets.frame import Page, output, section_radio, shown

TAB = "languages"
_SAMPLE_CHARACTERS = 1_500
_FIRST_LANGUAGES = 12
_FORMAT_TITLES = {"csv": "CSV", "json": "JSON", "markdown": "Markdown", "latex": "LaTeX"}


class LanguagesTab:
    def __init__(self, page: Page) -> None:
        self._page = page
        self._lay_out()
        self._wire()

    def _lay_out(self) -> None:
        corpus = bundled_corpus()
        choices = language_choices(corpus)
        # The choices change with the visitor's corpus and tokenizers, so values are checked by us.
        dropdown = partial(gr.Dropdown, allow_custom_value=True, interactive=True)
        self.view = section_radio(VIEW_TITLES, "View", "view")
        self.mine = dropdown(choices, value="kab_Latn", label="My language", visible=False, elem_id="mine")
        self.mapped = dropdown([], label="Tokenizer on the map", visible=False, elem_id="mapped")
        self.status = output("languages-status")
        self.headline = output("finding")
        self.chart = gr.Plot(show_label=False, container=False, visible=False, elem_id="chart", elem_classes="tl-chart")
        self.bars = output("bars", "comparison.js")
        self.caveats = output("caveats")
        with gr.Row() as self.controls:
            with gr.Column(scale=1, min_width=240):
                measures = [(measure.title, key) for key, measure in MEASURES.items()]
                self.measure = gr.Dropdown(
                    measures, value=DEFAULT_MEASURE, label="Measure", filterable=False, elem_id="measure"
                )
                self.baseline = dropdown(
                    [], label="Baseline tokenizer", info="Savings are against it.", visible=False, elem_id="baseline"
                )
                self.everything = gr.Checkbox(label="Every language of the corpus", elem_id="everything")
            self.languages = dropdown(
                choices,
                value=_first_codes(corpus),
                multiselect=True,
                label="Languages",
                info="Search by name, own name or code.",
                scale=3,
                elem_id="languages",
            )
        self.table = output("comparison", "comparison.js")
        with gr.Row(elem_classes="tl-buttons"):
            self.exports = {form: gr.Button(f"Download {_FORMAT_TITLES[form]}", size="sm") for form in EXPORT_FORMATS}
            self.exports["paper"] = gr.Button(FOR_A_PAPER, size="sm")
        with gr.Accordion("Reference language and context window", open=False), gr.Row():
            self.reference = dropdown(
                choices,
                value="eng_Latn",
                label="Reference language",
                info="Premiums are against it.",
                elem_id="reference",
            )
            self.context = gr.Number(DEFAULT_CONTEXT, precision=0, label="Context window", info="In tokens.")
        # The editions of the corpus that the language dropdowns have their choices from, and their values.
        # They differ after a reload, which restores the values alone.
        self.listed = gr.Textbox(BUNDLED_CORPUS, visible=False, elem_id="listed")
        self.fitted = gr.Textbox(BUNDLED_CORPUS, visible=False, elem_id="fitted")

    def _wire(self) -> None:
        page = self._page
        events = page.events
        refresh = page.refreshes[TAB]
        settings = {name: getattr(self, name) for name in LANGUAGE_KEYS}
        page.linked.update(settings)
        page.remembered.update(languages_fitted=self.fitted)

        inputs = {"specs": page.picker, "corpus": page.corpus, "fitted": self.fitted, **settings}
        events.view(
            TAB,
            changes(refresh, *settings.values()),
            self._draw,
            inputs | {"listed": self.listed},
            [self.headline, self.chart, self.bars, self.caveats, self.table],
            status=self.status,
            also=[self.languages, self.mine, self.reference, self.baseline, self.listed, self.fitted, refresh],
        )
        events.call(
            changes(page.corpus),
            self._fit_while_hidden,
            {"active_tab": page.active, "corpus": page.corpus, "fitted": self.fitted},
            [self.languages, self.mine, self.reference, self.listed, self.fitted, *page.refreshes.values()],
        )
        parts = {self.mine: ["best"], self.mapped: ["map"], self.controls: ["bars", "heat"]}
        show_by_choice([refresh.change], self.view, parts)
        with_baseline = [key for key, measure in MEASURES.items() if measure.needs_baseline]
        # A baseline that is set adds a column to the exports, so it stays in sight under any measure.
        in_browser(
            changes(refresh, self.measure, self.baseline),
            f"(key, name) => ({{ __type__: 'update', visible: !!name || {json.dumps(with_baseline)}.includes(key) }})",
            [self.measure, self.baseline],
            [self.baseline],
        )
        page.offer_selected(TAB, self.mapped, default=0)
        page.offer_selected(TAB, self.baseline, default=None)

        replaced = {"corpus": page.corpus, "text": page.text, "stored": page.sample}
        outputs = [page.text, page.sample, page.tabs, page.active]
        for click in (self.table.select, self.bars.select):  # A call with several triggers gets none of their data.
            opened = events.call([click], self._open_in_split, replaced, outputs, problems=self.status, with_data=True)
            in_browser([opened.then], "() => document.getElementById('heading').scrollIntoView()")
        for form, button in self.exports.items():
            events.hand_over(button.click, partial(_export, form), inputs, "save")

    def _draw(self, visit: Visit, specs: list[str], corpus: str, listed: str, fitted: str, **values: Any) -> Updates:
        edition = visit.edition_of(corpus)
        if edition != listed or edition != fitted:
            return self._fit_to(visit.corpus(corpus), edition, keep_values=edition == fitted)
        settings = LinkState(**values)
        if not settings.shown_languages:
            raise OptionError("Choose at least one language.")
        selection = visit.select(specs)
        if settings.shown_measure.needs_baseline and selection.ready and settings.baseline not in selection.labels:
            # The box must show what savings are against. Its change draws again.
            return {self.baseline: selection.ready[0].name}

        def show_draft(draft: Comparison) -> None:
            visit.so_far = self._views(draft, settings, selection, "So far: ")

        request = settings.request(selection.ready, visit.corpus(corpus))
        comparison = compare_on_page(visit, selection, request, show_draft)
        return self._views(comparison, settings, selection)

    def _fit_to(self, corpus: Corpus, edition: str, *, keep_values: bool) -> Updates:
        """The controls change first, so that a long count can be narrowed. The refresh then draws."""
        return self._controls_for(corpus, edition, keep_values=keep_values) | {
            self.status: progress_html("Counting", None),
            self.headline: "",
            self.chart: shown(False),
            self.bars: "",
            self.caveats: "",
            self.table: "",
            **self._page.refresh(TAB),
        }

    def _fit_while_hidden(self, visit: Visit, active_tab: str, corpus: str, fitted: str) -> Updates:
        """Links, reports and kits read these controls, though this tab may never be opened."""
        has_gone = corpus != BUNDLED_CORPUS and corpus not in visit.workspace.corpora
        if active_tab == TAB or has_gone or fitted == visit.edition_of(corpus):
            return {}
        controls = self._controls_for(visit.corpus(corpus), visit.edition_of(corpus), keep_values=False)
        if active_tab in self._page.refreshes:
            controls |= self._page.refresh(active_tab)
        return controls

    def _controls_for(self, corpus: Corpus, edition: str, *, keep_values: bool) -> Updates:
        choices = language_choices(corpus)
        updates: Updates = {
            self.languages: gr.update(choices=choices),
            self.mine: gr.update(choices=choices),
            self.reference: gr.update(choices=choices),
        }
        if not keep_values:
            codes = _first_codes(corpus)
            reference = default_reference(corpus)
            reference_code = reference.code if reference else None
            others = [code for code in codes if code != reference_code]
            updates[self.languages]["value"] = codes
            updates[self.mine]["value"] = (others or codes)[0]
            updates[self.reference]["value"] = reference_code
        return updates | {self.listed: edition, self.fitted: edition}

    def _views(self, comparison: Comparison, settings: LinkState, selection: Selection, lead: str = "") -> Updates:
        """Deals the comparison's blocks out to their areas, since the controls stand between a chart and a table."""
        blocks = comparison_blocks(
            comparison, settings.shown_measure, selection.colours, view=settings.view, linked=True
        )
        areas = dict.fromkeys([self.headline, self.bars, self.caveats, self.table], "")
        figure = None
        for block in [*blocks, *map(Note, selection.notes)]:
            match block:
                case Finding():
                    areas[self.headline] += to_html(replace(block, text=lead + block.text))
                case Caution():
                    areas[self.headline] += to_html(block)
                case Chart():
                    figure = block.figure()
                case Bars():
                    areas[self.bars] += to_html(block)
                case Note():
                    areas[self.caveats] += to_html(block)
                case _:
                    areas[self.table] += to_html(block)
        return {**areas, self.chart: gr.update(value=figure, visible=figure is not None)}

    def _open_in_split(self, visit: Visit, corpus: str, text: str, stored: str, event: gr.EventData) -> Updates:
        source = visit.corpus(corpus)
        language = require_language(source.languages, event.language)
        sample = Sample(
            source=f"{language.name} from {source.name}",
            text=_first_lines(source, language.code)[: visit.limits.text_characters],
            is_private=corpus != BUNDLED_CORPUS,
            replaced=text or "",
        )
        page = self._page
        return {page.text: sample.text, page.sample: with_sample(stored, sample)} | page.go_to("split")


def _export(form: str, visit: Visit, specs: list[str], corpus: str, fitted: str, **values: Any) -> dict[str, str]:
    """From the controls as they are, so that a file never holds an earlier result. The counts are remembered."""
    settings = LinkState(**values)
    if fitted != visit.edition_of(corpus) or not settings.shown_languages:
        raise OptionError("There is no finished comparison to download.")
    selection = visit.select(specs)
    comparison = compare_on_page(visit, selection, settings.request(selection.ready, visit.corpus(corpus)))
    measures = usual_measures(comparison, settings.shown_measure)
    if form == "paper":
        return paper_parcel(visit, comparison_paper(comparison, measures, settings.shown_measure))
    return {"name": f"tokenloupe-comparison.{EXPORT_FORMATS[form]}", "text": export(comparison, form, measures)}


def _first_codes(corpus: Corpus) -> list[str]:
    return list(corpus.default_codes) or [language.code for language in corpus.languages[:_FIRST_LANGUAGES]]


def _first_lines(corpus: Corpus, code: str) -> str:
    """Whole lines, up to about a screenful."""
    lines = filter(None, corpus.readers[code]())
    text = "\n".join(islice(lines, _SAMPLE_CHARACTERS))
    end = text.find("\n", _SAMPLE_CHARACTERS)
    return text[:end] if end > 0 else text
