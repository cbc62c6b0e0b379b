"""The Languages tab: what each language costs under each tokenizer."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial

import gradio as gr

from tokenloupe.corpora.corpus import Corpus
from tokenloupe.corpora.languages import Language, require_language
from tokenloupe.corpora.udhr import bundled_corpus
from tokenloupe.errors import OptionError, TokenizerError, WorkerError
from tokenloupe.measures.compare import DEFAULT_CONTEXT, default_reference, plan_comparison, summarise
from tokenloupe.measures.definitions import MEASURES, Measure
from tokenloupe.measures.results import Comparison
from tokenloupe.measures.tally import Tally
from tokenloupe.render.charts import bar_chart, world_map
from tokenloupe.render.comparison_html import heat_map_html, ranking_html
from tokenloupe.render.comparison_tables import EXPORT_FORMATS, export, usual_measures
from tokenloupe.render.findings import finding, language_finding
from tokenloupe.render.markup import finding_html, notes_html, progress_html, signature_html

from . import corpus_chooser
from .counting import JOB, Counter
from .services import Selection
from .widgets import Page, Updates, hand_over, in_browser, listen, output, shown

TAB = "languages"
_VIEWS = [("Bars", "bars"), ("Heat map", "heat"), ("World map", "map"), ("Best for my language", "best")]
_MOST_BARS = 24
_SPLIT_CHARACTERS = 1_500
_FORMAT_TITLES = {"csv": "CSV", "json": "JSON", "markdown": "Markdown", "latex": "LaTeX"}


@dataclass(frozen=True)
class Settings:
    view: str
    measure_key: str
    languages: list[str]
    everything: bool
    mine: str | None
    mapped: str | None
    reference: str | None
    baseline: str | None
    context: int | None

    @property
    def measure(self) -> Measure:
        return MEASURES[{"map": "premium", "best": "chars_per_token"}.get(self.view, self.measure_key)]

    @property
    def codes(self) -> list[str]:
        if self.view == "map" or (self.everything and self.view != "best"):
            return ["all"]
        chosen = [self.mine] if self.view == "best" and self.mine else self.languages
        if not chosen:
            raise OptionError("Choose at least one language.")
        return chosen


def _choices(corpus: Corpus) -> list[tuple[str, str]]:
    def searchable(language: Language) -> str:
        return " · ".join(dict.fromkeys(filter(None, [language.name, language.own_name, language.code])))

    return [(searchable(each), each.code) for each in sorted(corpus.languages, key=lambda each: each.name.lstrip("("))]


def _first_codes(corpus: Corpus) -> list[str]:
    return list(corpus.default_codes) or [each.code for each in corpus.languages[:12]]


class LanguagesTab:
    def __init__(self, page: Page) -> None:
        self.page, self.services = page, page.services
        self.counter = Counter(page.services)
        self._lay_out()
        self._wire()

    def _lay_out(self) -> None:
        corpus = bundled_corpus()
        # The choices change with the visitor's corpus and tokenizers, so values are checked by us.
        dropdown = partial(gr.Dropdown, allow_custom_value=True, interactive=True)
        self.view = gr.Radio(_VIEWS, value="bars", label="View", show_label=False, container=False, elem_id="view")
        self.mine = dropdown(_choices(corpus), value="kab_Latn", label="My language", visible=False, elem_id="mine")
        self.mapped = dropdown([], label="Tokenizer on the map", visible=False, elem_id="mapped")
        self.status = output("languages-status")
        self.cancel = gr.Button("Cancel", size="sm", visible=False, elem_id="compare-cancel")
        self.headline = output("finding")
        self.chart = gr.Plot(show_label=False, container=False, visible=False, elem_id="chart", elem_classes="tl-chart")
        self.caveats = output("caveats")
        with gr.Row() as self.controls:
            with gr.Column(scale=1, min_width=240):
                measures = [(measure.title, key) for key, measure in MEASURES.items()]
                self.measure = gr.Dropdown(
                    measures, value="chars_per_token", label="Measure", filterable=False, elem_id="measure"
                )
                self.everything = gr.Checkbox(label="Every language of the corpus", elem_id="everything")
            self.languages = dropdown(
                _choices(corpus),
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
        with gr.Accordion("Reference language, baseline and context window", open=False), gr.Row():
            self.reference = dropdown(
                _choices(corpus),
                value="eng_Latn",
                label="Reference language",
                info="Premiums are against it.",
                elem_id="reference",
            )
            self.baseline = dropdown([], label="Baseline tokenizer", info="Savings are against it.", elem_id="baseline")
            self.context = gr.Number(DEFAULT_CONTEXT, precision=0, label="Context window", info="In tokens.")
        self.corpus_changes = gr.Number(0, visible="hidden")
        changed = [self.languages, self.mine, self.reference, self.corpus_changes]
        corpus_chooser.build(self.page, self._for_corpus, changed)

    def _wire(self) -> None:
        page = self.page
        settings = [self.view, self.measure, self.languages, self.everything, self.mine, self.mapped]
        settings += [self.reference, self.baseline, self.context]
        triggers = [each.change for each in (page.active, page.picker, self.corpus_changes, *settings)]  # type: ignore[attr-defined]
        results = [self.headline, self.chart, self.caveats, self.table]
        blank: Updates = {self.headline: "", self.chart: shown(False), self.caveats: "", self.table: ""}
        listen(
            triggers,
            self._draw,
            [page.active, page.picker, *settings],
            [*results, self.cancel],
            problems=self.status,
            on_problem=blank | {self.cancel: shown(False)},
        )
        listen(
            [self.view.change],
            self._for_view,
            [self.view],
            [self.mine, self.mapped, self.controls],
            queue=False,
        )
        pickers = [self.mapped, self.baseline]
        listen(
            [page.picker.change, page.active.change],
            self._for_tokenizers,
            [page.active, page.picker, *pickers],
            pickers,
        )
        listen([self.cancel.click], self._cancel, [], [], queue=False)
        opened = listen(
            [self.table.select],
            self._open_in_split,
            [],
            [page.text, page.tabs, page.active],
            problems=self.status,
        )
        in_browser(opened.then, "() => window.scrollTo(0, 0)")
        for form, button in self.exports.items():
            hand_over(button.click, self._exporter(form), [self.measure], "save")

    def _for_corpus(self, corpus: Corpus) -> Updates:
        choices, codes, reference = _choices(corpus), _first_codes(corpus), default_reference(corpus)
        others = [code for code in codes if not reference or code != reference.code]
        return {
            self.languages: gr.update(choices=choices, value=codes),
            self.mine: gr.update(choices=choices, value=(others or codes)[0]),
            self.reference: gr.update(choices=choices, value=reference.code if reference else None),
            self.corpus_changes: time.time(),
        }

    def _for_view(self, view: str) -> Updates:
        return {
            self.mine: shown(view == "best"),
            self.mapped: shown(view == "map"),
            self.controls: shown(view in ("bars", "heat")),
        }

    def _for_tokenizers(
        self, active: str, specs: list[str], mapped: str, baseline: str, request: gr.Request
    ) -> Updates:
        if active != TAB:
            return {self.mapped: gr.skip()}
        specs = specs[: self.services.limits.tokenizers]
        ready = self.services.select(specs, self.services.visitor(request), wait=True).ready
        choices, names = [(each.label, each.name) for each in ready], [each.name for each in ready]
        return {
            self.mapped: gr.update(choices=choices, value=mapped if mapped in names else next(iter(names), None)),
            self.baseline: gr.update(choices=choices, value=baseline if baseline in names else None),
        }

    def _cancel(self, request: gr.Request) -> None:
        self.services.visitor(request).cancel(JOB)

    def _draw(self, request: gr.Request, active: str, specs: list[str], *values: object) -> Iterator[Updates]:
        if active != TAB:
            yield {self.status: gr.skip()}
            return
        settings = Settings(*values)  # type: ignore[arg-type]
        visitor = self.services.visitor(request)
        visitor.cancelled.discard(JOB)
        visitor.comparison = None
        if self.services.select(specs, visitor).notes or settings.codes == ["all"]:
            yield {self.status: progress_html("Loading", None)}
        selection = self.services.select(specs, visitor, wait=True)
        wanted = selection.ready
        if settings.view == "map":
            wanted = [each for each in wanted if each.name == settings.mapped] or wanted[:1]
        plan = plan_comparison(visitor.corpus, settings.codes, settings.reference)

        tallies: dict[str, dict[str, Tally]] = {}

        def so_far() -> Comparison:
            done = [each for each in wanted if each.name in tallies]
            first = done[0].name if done and settings.measure.key == "saving" else None
            baseline = settings.baseline if settings.baseline in tallies else first
            return summarise(plan, done, tallies, baseline, settings.context or 0)

        drawn_at = time.monotonic()
        for index, tokenizer in enumerate(wanted):
            counting = self.counter.count(tokenizer, plan, settings.measure.detailed, visitor)
            try:
                while True:
                    share = (index + next(counting)) / len(wanted)
                    yield {
                        self.status: progress_html(f"Counting {tokenizer.label}", share),
                        self.cancel: shown(True),
                    }
            except StopIteration as finished:
                tallies[tokenizer.name] = finished.value
            except (TokenizerError, WorkerError) as error:
                if JOB in visitor.cancelled:
                    raise WorkerError("The comparison was cancelled.") from None
                selection.notes.append(f"{tokenizer.label} is left out. {error}")
            if tallies and tokenizer is not wanted[-1] and time.monotonic() - drawn_at > 2:
                yield self._views(so_far(), settings, selection)
                drawn_at = time.monotonic()
        if not tallies and selection.notes:
            raise TokenizerError(" ".join(selection.notes))
        visitor.comparison = comparison = so_far()
        yield self._views(comparison, settings, selection) | {self.status: "", self.cancel: shown(False)}

    def _views(self, comparison: Comparison, settings: Settings, selection: Selection) -> Updates:
        measure, notes = settings.measure, [*comparison.notes, *selection.notes]
        headline, figure = finding(comparison, measure), None
        if settings.view == "best":
            code = comparison.languages[0].code
            headline = language_finding(comparison, code)
            table = ranking_html(comparison, code, selection.colours) + signature_html(comparison.signature)
            notes.insert(0, "Only the tokenizers chosen at the top of the page are ranked.")
        else:
            table = heat_map_html(comparison, measure, selection.colours)
        has_values = any(measure.value(row) is not None for row in comparison.rows)
        if settings.view == "map" and has_values:
            if any(language.latitude is not None for language in comparison.languages):
                figure = world_map(comparison, measure, next(iter(comparison.labels)))
            else:
                notes.insert(0, "Only the bundled text has coordinates, so your corpus is shown as a heat map.")
        elif settings.view == "bars" and has_values:
            if len(comparison.languages) <= _MOST_BARS:
                figure = bar_chart(comparison, measure, selection.colours)
                notes.insert(
                    0,
                    "Whiskers are 95% intervals. A pale bar with † is not rankable: it loses over 1% of the text.",
                )
            else:
                notes.insert(0, f"Bars are drawn for up to {_MOST_BARS} languages, so these are shown as a heat map.")
        return {
            self.headline: finding_html(headline, f"{measure.title}: {measure.meaning} {measure.direction}"),
            self.chart: gr.update(value=figure, visible=figure is not None),
            self.caveats: notes_html(notes),
            self.table: table,
        }

    def _open_in_split(self, request: gr.Request, event: gr.EventData) -> Updates:
        corpus = self.services.visitor(request).corpus
        units = corpus.units(require_language(corpus.languages, event.language).code)
        text = "\n".join(filter(None, units))[: self.services.limits.text_characters]
        # Whole lines, up to about a screenful.
        end = text.find("\n", _SPLIT_CHARACTERS)
        return {
            self.page.text: text[:end] if end > 0 else text,
            self.page.tabs: gr.Tabs(selected="split"),
            self.page.active: "split",
        }

    def _exporter(self, form: str) -> Callable[..., dict[str, str]]:
        def make(measure_key: str, request: gr.Request) -> dict[str, str]:
            comparison = self.services.visitor(request).comparison
            if comparison is None:
                raise OptionError("There is no finished comparison to download.")
            text = export(comparison, form, usual_measures(comparison, MEASURES[measure_key]))
            return {"name": f"tokenloupe-comparison.{EXPORT_FORMATS[form]}", "text": text}

        return make
