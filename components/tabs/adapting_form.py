"""The Train tab's form for adapting a model's tokenizer: extending it, pruning it, or both."""

from functools import partial
from pathlib import Path
from typing import Any

import gradio as gr

from tokenloupe.corpora.inputs import Inputs
from tokenloupe.errors import OptionError
from tokenloupe.executor import ThisProcess
from tokenloupe.limits import check_count
from tokenloupe.making.adapting.adapting_methods import EXTENDING_METHODS
from tokenloupe.making.adapting.adapting_request import DEFAULT_METHOD, AdaptingRequest, parse_counts, parse_final_size
from tokenloupe.making.adapting.adapting_run import Adapting, check_adapting, run_adapting
from tokenloupe.making.adapting.adapting_views import adapting_details, adapting_headline
from tokenloupe.making.recipe import Recipe

from ..visitor.visit import Updates, Visit
from ..widgets.frame import Page
from ..widgets.picker import catalog_choices, tokenizer_choices
from .making_job import Order, Outcome, Values

_MOST_COUNTS = 8


class AdaptingForm:
    title = "Adapt a model's tokenizer"
    activity = "Adapting"

    def __init__(self, page: Page) -> None:
        dropdown = partial(gr.Dropdown, catalog_choices(page.services), allow_custom_value=True)
        line = partial(gr.Textbox, max_lines=1)
        with gr.Row():
            self._base = dropdown(value="smollm2", label="Model", info="From the list, or by Hub id.", elem_id="base")
            add = line("2000", label="Tokens to add", info="Or several to compare: 500, 2000.", elem_id="add")
            keep = line(
                placeholder="Keep every token",
                label="Final size",
                info="Drops what your text needs least.",
                elem_id="keep",
            )
        with gr.Accordion("Your own words, and the method", open=False):
            with gr.Row():
                words = gr.Textbox(label="Words", info="Each becomes one token. Put spaces between them.")
                special_tokens = gr.Textbox(label="Special tokens", info="Markers for a model, such as <kab>.")
            with gr.Row():
                methods = [(method.choice, name) for name, method in EXTENDING_METHODS.items()]
                method = gr.Radio(methods, value=DEFAULT_METHOD, label="Method", info="How new tokens are found.")
                self._donor = dropdown(value=None, label="Donor", info="Empty trains one on your corpus.")
            translations = gr.Checkbox(label="Learn from a fieldwork file's translations too", container=False)
        self.button = gr.Button("Adapt", variant="primary", elem_id="adapt")
        self.inputs: dict[str, Any] = {
            "base": self._base,
            "add": add,
            "keep": keep,
            "words": words,
            "special_tokens": special_tokens,
            "method": method,
            "donor": self._donor,
            "adapt_translations": translations,
        }
        page.events.call([page.refreshes["train"].change], self._offer_own, {}, [self._base, self._donor])

    def corpus_options(self, values: Values) -> Recipe:
        return Recipe(train_on_translations=bool(values["adapt_translations"]))

    def order(self, visit: Visit, inputs: Inputs, out: Path, specs: list[str], values: Values) -> Order[Adapting]:
        counts = _counts(_typed(values, "add"))
        keep = _typed(values, "keep")
        if not values["base"] or not (counts or keep):
            raise OptionError("Choose a model, and fill in “Tokens to add”, “Final size” or both.")
        check_count("“Tokens to add”", len(counts), _MOST_COUNTS, "numbers")
        check_count("The addition", max(counts, default=0), visit.limits.vocabulary, "tokens")
        request = AdaptingRequest(
            inputs=inputs,
            recipe=self.corpus_options(values),
            out=out,
            name=visit.workspace.free_tokenizer_name("extended" if counts else "pruned"),
            base=visit.one(values["base"]),
            add=counts,
            keep=parse_final_size(keep) if keep else None,
            method=values["method"],
            donor=visit.one(values["donor"]) if values["donor"] else None,
            words=_typed(values, "words").replace(", ", " ").split(),
            special_tokens=_typed(values, "special_tokens").replace(", ", " ").split(),
            records=visit.workspace.records,
        )
        check_adapting(request)
        return Order(partial(run_adapting, request, ThisProcess()), partial(_present, request))

    def _offer_own(self, visit: Visit) -> Updates:
        choices = tokenizer_choices(visit)
        return {self._base: gr.update(choices=choices), self._donor: gr.update(choices=choices)}


def _typed(values: Values, name: str) -> str:
    return str(values[name] or "").strip()


def _counts(typed: str) -> list[int]:
    """Nothing, or 0, means that the tokenizer is only pruned."""
    if typed in ("", "0"):
        return []
    return parse_counts(typed)


def _present(request: AdaptingRequest, adapting: Adapting) -> Outcome:
    return Outcome(adapting.results, adapting_headline(adapting), adapting_details(request, adapting))
