"""The Train tab's form for a new tokenizer: one question, and the input that its answer needs."""

import re
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import gradio as gr

from tokenloupe.comparing.tally import tally
from tokenloupe.corpora.corpus import Corpus
from tokenloupe.corpora.inputs import Inputs
from tokenloupe.errors import TokenizerError
from tokenloupe.executor import ThisProcess
from tokenloupe.limits import check_count
from tokenloupe.making.recipe import Recipe
from tokenloupe.making.training.sweep_chart import sweep_chart
from tokenloupe.making.training.training_html import training_details, training_headline
from tokenloupe.making.training.training_request import TrainingRequest
from tokenloupe.making.training.training_result import Training
from tokenloupe.making.training.training_run import check_training, run_training
from tokenloupe.output.markup import notes_html
from tokenloupe.tokenizer.handle import Tokenizer

from ..visitor.selection import Selection
from ..visitor.visit import Visit
from ..widgets.areas import output
from ..widgets.corpus_choice import CorpusChoice
from ..widgets.events import show_by_choice
from ..widgets.frame import Page
from .gold_input import GoldInput, read_gold
from .making_job import TAB, Order, Outcome, Values
from .recipe_fields import GOALS, recipe_of
from .recipe_form import RecipeForm

CORPUS_OPTIONS = (
    "method",
    "train_on_translations",
    "documents",
    "min_document_characters",
    "max_short_line_share",
    "short_line_characters",
    "balance_languages",
    "code_apart",
    "temperature",
    "shares",
    "holdout",
    "seed",
)
_EXPLANATIONS = {
    "bpe": "Plain BPE: the commonest pieces of words become tokens.",
    "fair": "The same content costs about the same in each language. It works best with a parallel text: "
    "200 sentences or more, translated into every language of your corpus.",
    "morphemes": "Cuts fall where morphemes meet, for somewhat more tokens. It learns from words that you have cut; "
    "a few hundred are enough.",
    "phrases": "Common phrases become single tokens, so a text gets shorter, and a token may span several words.",
}
_MADE_EARLIER = "What you made earlier may have seen the held-out text, and so is not among the baselines"
_LONGEST_NAME = 40
_TRIAL_LANGUAGES = 5
_TRIAL_UNITS = 100
_TRIAL_CHARACTERS = 1000


class TrainingForm:
    title = "Train a new tokenizer"
    activity = "Training"

    def __init__(self, page: Page) -> None:
        choices = [(title, method) for method, title in GOALS.items()]
        goal = gr.Radio(choices, value="bpe", label="What matters most?", elem_id="goal")
        answers = {}
        for method in GOALS:
            with gr.Column(visible=method == "bpe") as answers[method]:
                output(f"goal-{method}", value=notes_html([_EXPLANATIONS[method]]))
        with answers["fair"]:
            parallel = CorpusChoice(
                page, TAB, "parallel", "Parallel text", "None, or the corpus itself if it is aligned"
            )
        with answers["morphemes"]:
            gold = GoldInput(page)
        self._recipe = RecipeForm(page, goal)
        self.inputs = {**self._recipe.fields, **gold.inputs, "parallel": parallel.name}
        self.button = gr.Button("Train", variant="primary", elem_id="train")
        show_by_choice([page.refreshes[TAB].change], goal, {column: [method] for method, column in answers.items()})

    def corpus_options(self, values: Values) -> Recipe:
        return recipe_of({option: values[option] for option in CORPUS_OPTIONS})

    def order(self, visit: Visit, inputs: Inputs, out: Path, specs: list[str], values: Values) -> Order[Training]:
        recipe = recipe_of({option: values[option] for option in self._recipe.fields})
        has_sizes = bool((values["vocab_sizes"] or "").strip())
        last_special_id = (recipe.first_special_id or 0) + len(recipe.special_tokens)
        largest = max(*recipe.vocab_sizes, last_special_id) if has_sizes else last_special_id
        check_count("The vocabulary", largest, visit.limits.vocabulary, "tokens")
        guide = visit.own_corpus(values["parallel"]) if recipe.method == "fair" else None
        stem = re.sub(r"[^\w-]+", "-", recipe.name)[:_LONGEST_NAME].strip("-") or "custom"  # It names a file too.
        request = TrainingRequest(
            inputs=inputs,
            recipe=recipe,
            out=out,
            name=visit.workspace.free_tokenizer_name(stem),
            parallel=guide.corpus if guide else None,
            gold=read_gold(visit, inputs, values) if recipe.method == "morphemes" else None,
            sweep_up_to=None if has_sizes else visit.limits.vocabulary,
            access=visit.services.anonymous,
            records=visit.workspace.records,
        )
        check_training(request)
        baselines = _baselines(visit, specs, visit.corpus(values["corpus"]))
        request = replace(request, baselines=baselines.ready)
        return Order(partial(run_training, request, ThisProcess()), partial(_present, baselines))


def _baselines(visit: Visit, specs: list[str], corpus: Corpus) -> Selection:
    selection = visit.select(specs)
    # One that hangs or crashes on this text does so here, in a worker of its own, and not in the training's.
    with suppress(TokenizerError):  # Raised when none is left, which stops no training.
        visit.run_each(selection, _try_out, corpus)
    selection.notes = [f"Not among the baselines. {note}" for note in selection.notes]
    made_here = {name for name, own in visit.workspace.tokenizers.items() if own.was_made_here}
    left_out = [tokenizer.label for tokenizer in selection.ready if tokenizer.name in made_here]
    if left_out:
        selection.ready = [tokenizer for tokenizer in selection.ready if tokenizer.name not in made_here]
        selection.notes.append(f"{_MADE_EARLIER}: {', '.join(left_out)}.")
    return selection


def _try_out(tokenizer: Tokenizer, corpus: Corpus) -> None:
    if tokenizer.trusted:
        return
    for read in islice(corpus.readers.values(), _TRIAL_LANGUAGES):
        tally(tokenizer, [unit[:_TRIAL_CHARACTERS] for unit in islice(read(), _TRIAL_UNITS)])


def _present(baselines: Selection, training: Training) -> Outcome:
    figure = None
    if training.comparison and len(training.results) > 1:
        figure = sweep_chart(training, training.comparison, baselines.colours)
    headline = training_headline(training) + notes_html(baselines.notes)
    featured = training.featured if training.recommended else None
    return Outcome(training.results, headline, training_details(training), figure, featured)
