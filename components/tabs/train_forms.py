"""The Train tab's two forms: one for a new tokenizer, and one for adapting a model's.

Each lays out its widgets, and turns their values into the pipeline's `Request`. The widgets for a recipe's options are
made from what `Recipe` declares, so a new option appears here by itself.
"""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Protocol

import gradio as gr

from tokenloupe.corpora.loading import Inputs
from tokenloupe.corpora.reading import ONLY_THE_LANGUAGE
from tokenloupe.errors import CorpusError, OptionError
from tokenloupe.limits import check_count
from tokenloupe.linguistics.gold import Gold, gold_of_corpus, gold_text, parse_gold, read_gold
from tokenloupe.making.methods.table import method_of, methods_for
from tokenloupe.making.recipe import (
    CORPUS,
    OPTIONS,
    REPORT,
    STEERING,
    Recipe,
    in_form_words,
    load_recipe,
    read_recipe,
    recipe_names,
)
from tokenloupe.making.request import DEFAULT_EXTENDING_METHOD, GoldFiles, Request, parse_counts, parse_final_size
from tokenloupe.output.blocks import Caution, Heading, Note
from tokenloupe.output.html import to_html

from ..visit import Updates, Visit
from ..widgets.corpus_bar import CorpusChoice
from ..widgets.events import after_update, in_browser, show_by_choice
from ..widgets.frame import Page, output, upload_button
from ..widgets.picker import catalog_choices, tokenizer_choices

TAB = "train"

Values = dict[str, Any]
"""A form's values, by the names of its `inputs`."""

_ALL = "all"
_OTHER_METHODS = ("phrases", "unigram")
# The answers to "What matters most?", by the training method that each stands for.
_GOALS = {
    "bpe": ("A good all-rounder", "Plain BPE: the commonest pieces of words become tokens."),
    "fair": (
        "Fair between languages",
        "The same content costs about the same in each language. It works best with a parallel text: "
        "200 sentences or more, translated into every language of your corpus.",
    ),
    "morphemes": (
        "Follows morphemes",
        "Cuts fall where morphemes meet, for somewhat more tokens. It learns from words that you have cut; "
        "a few hundred are enough.",
    ),
    "phrases": (
        "Fewest tokens",
        "Common phrases become single tokens, so a text gets shorter, and a token may span several words.",
    ),
    _ALL: (
        "Try them all",
        "Plain BPE, BPE with phrases, and Unigram learn from the same text, and one table and figure say which to "
        "pick. It takes longer. Unigram takes only the options about your text, and none about letters or mixtures.",
    ),
}
_UNIGRAM_LABEL = "Unigram instead of BPE"
_GOLD_LABEL = "Words cut into morphemes"
_STANDS_FOR_A_FILE = "# Your file is too long to show here, but all of it is used: "
_NO_CARD = "default"
_MOST_RECIPE_MB = 1
_MOST_COUNTS = 8
_LONGEST_NAME = 40
# A reload restores the recipe's name too, which must not fill in the form again. Sizes that were typed stay.
_FILL_IN = """(name, filled, sizes, ...rest) => {
    const forms = FORMS;
    const [newSizes, ...newRest] = forms[name];
    if (name === filled) return [name, ...[sizes, ...rest].map(() => ({ __type__: "update" }))];
    const wereTyped = sizes && sizes !== forms[filled]?.[0];
    return [name, wereTyped ? sizes : newSizes, ...newRest];
}"""


class Form(Protocol):
    title: str
    verb: str
    """The label of the button that starts it."""
    activity: str
    """As in "Training was cancelled"."""
    fold: str
    """The title of the fold that holds its rarer options."""
    inputs: dict[str, Any]
    corpus_options: list[str]
    """The names of those `inputs` that are a recipe's options about what is learned from, and what is held out."""

    def __init__(self, page: Page) -> None: ...

    def request(self, visit: Visit, inputs: Inputs, out: Path, values: Values) -> Request: ...


class TrainingForm:
    """One question, the input that its answer needs, and the size. Every other option is folded away."""

    title = "Train a new tokenizer"
    verb = "Train"
    activity = "Training"
    fold = "The cards' recipes, and all options"

    def __init__(self, page: Page) -> None:
        choices = [(title, method) for method, (title, _) in _GOALS.items()]
        goal = gr.Radio(choices, value="bpe", label="What matters most?", elem_id="goal")
        answers = {}
        for method, (_, explanation) in _GOALS.items():
            with gr.Column(visible=method == "bpe") as answers[method]:
                output(f"goal-{method}", value=to_html(Note(explanation)))
        with answers["fair"]:
            no_guide = "None, or the corpus itself if it is aligned"
            parallel = CorpusChoice(page, TAB, "parallel", "Parallel text", no_guide)
        with answers["morphemes"]:
            self._gold = _GoldInput(page)
        self._recipe = _RecipeFields(page, goal, self.fold)
        self.inputs = {**self._recipe.inputs, **self._gold.inputs, "parallel": parallel.name}
        self.corpus_options = ["method", *(name for name, option in OPTIONS.items() if option.group == CORPUS)]
        show_by_choice([page.refreshes[TAB].change], goal, {column: [method] for method, column in answers.items()})

    def request(self, visit: Visit, inputs: Inputs, out: Path, values: Values) -> Request:
        recipe = recipe_of({name: values[name] for name in self._recipe.inputs})
        has_sizes = bool(_typed(values, "vocab_sizes"))
        last_special_id = (recipe.first_special_id or 0) + len(recipe.special_tokens)
        largest = max(*recipe.vocab_sizes, last_special_id) if has_sizes else last_special_id
        check_count("The vocabulary", largest, visit.limits.vocabulary, "tokens")
        guide = visit.own_corpus(values["parallel"]) if recipe.method == "fair" else None
        gold, gold_files = self._gold.read(visit, inputs, values) if recipe.method == "morphemes" else (None, None)
        stem = re.sub(r"[^\w-]+", "-", recipe.name)[:_LONGEST_NAME].strip("-") or "custom"  # It names a file too.
        further = _other_methods(recipe) if values["method"] == _ALL else []
        if further:
            recipe, stem = recipe.with_options({"name": "default" if stem in _OTHER_METHODS else stem}), "study"
        return Request(
            inputs=inputs,
            recipe=recipe,
            further_recipes=further,
            out=out,
            name=visit.workspace.free_tokenizer_name(stem),
            parallel=replace(guide.corpus, inputs=guide.inputs) if guide else None,
            gold=gold,
            gold_files=gold_files,
            sweep_up_to=None if has_sizes else visit.limits.vocabulary,
            access=visit.services.anonymous,
            records=visit.workspace.records,
        )


class AdaptingForm:
    """Extends a model's tokenizer, prunes it, or both."""

    title = "Adapt a model's tokenizer"
    verb = "Adapt"
    activity = "Adapting"
    fold = "Your own words, and the method"

    def __init__(self, page: Page) -> None:
        dropdown = partial(gr.Dropdown, catalog_choices(page.services), allow_custom_value=True)
        line = partial(gr.Textbox, max_lines=1)
        with gr.Row():
            base = dropdown(value="smollm2", label="Model", info="From the list, or by Hub id.", elem_id="base")
            add = line("2000", label="Tokens to add", info="Or several to compare: 500, 2000.", elem_id="add")
            keep = line(
                placeholder="Keep every token",
                label="Final size",
                info="Drops what your text needs least.",
                elem_id="keep",
            )
        with gr.Accordion(self.fold, open=False):
            with gr.Row():
                words = gr.Textbox(label="Words", info="Each becomes one token. Put spaces between them.")
                special_tokens = gr.Textbox(label="Special tokens", info="Markers for a model, such as <kab>.")
            with gr.Row():
                methods = [(method.choice, name) for name, method in methods_for("extend").items()]
                method = gr.Radio(
                    methods, value=DEFAULT_EXTENDING_METHOD, label="Method", info="How new tokens are found."
                )
                donor = dropdown(value=None, label="Donor", info="Empty trains one on your corpus.")
            translations = gr.Checkbox(label=OPTIONS["train_on_translations"].label, container=False)
        self.inputs: dict[str, Any] = {
            "base": base,
            "add": add,
            "keep": keep,
            "words": words,
            "special_tokens": special_tokens,
            "method": method,
            "donor": donor,
            "train_on_translations": translations,
        }
        self.corpus_options = ["train_on_translations"]

        def offer_own_too(visit: Visit) -> Updates:
            return {chooser: gr.update(choices=tokenizer_choices(visit)) for chooser in (base, donor)}

        page.events.call([page.refreshes[TAB].change], offer_own_too, {}, [base, donor])

    def request(self, visit: Visit, inputs: Inputs, out: Path, values: Values) -> Request:
        add = _typed(values, "add")
        counts = [] if add in ("", "0") else parse_counts(add)
        keep = _typed(values, "keep")
        if not values["base"] or not (counts or keep):
            raise OptionError("Choose a model, and fill in “Tokens to add”, “Final size” or both.")
        check_count("“Tokens to add”", len(counts), _MOST_COUNTS, "numbers")
        check_count("The addition", max(counts, default=0), visit.limits.vocabulary, "tokens")
        return Request(
            inputs=inputs,
            recipe=Recipe(train_on_translations=bool(values["train_on_translations"])),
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


def form_values(recipe: Recipe) -> Values:
    """Unigram answers no question about what matters most, so the form has it as a tick beside the all-rounder."""
    method_of(recipe)  # A method that the form cannot show must not pass for another.
    is_unigram = recipe.method == "unigram"
    return recipe.as_form() | {"method": "bpe" if is_unigram else recipe.method, "unigram": is_unigram}


def recipe_of(values: Values) -> Recipe:
    """The reverse of `form_values`, for all of the form's values or some. An empty size leaves the default."""
    options = {name: "" if value is None else value for name, value in values.items()}
    if options.get("method") == _ALL:  # The form is then the recipe of plain BPE, from which the others follow.
        options |= {"method": "bpe", "unigram": False}
    if options.pop("unigram", False):
        if options["method"] != "bpe":
            goal, _ = _GOALS[options["method"]]
            raise OptionError(f"“{goal}” needs BPE. Untick “{_UNIGRAM_LABEL}”.")
        options["method"] = "unigram"
    if not _typed(options, "vocab_sizes"):
        options.pop("vocab_sizes", None)
    recipe = Recipe().with_form(options)
    method_of(recipe)

    # A recipe that is named for one method must not keep that name with another.
    names = {method: method for method in methods_for("train")} | {"bpe": "default"}
    name = names[recipe.method]
    if recipe.name == name or recipe.name not in names.values():
        return recipe
    return recipe.with_options({"name": name, "summary": load_recipe(name).summary if recipe.method in _GOALS else ""})


def _other_methods(recipe: Recipe) -> list[Recipe]:
    """What “Try them all” sets beside `recipe`. They read the text as it does, and have its sizes."""
    phrases, unigram = map(load_recipe, _OTHER_METHODS)
    shared = [name for name, option in OPTIONS.items() if option.group in (CORPUS, REPORT)]
    options = recipe.model_dump(include={*shared, "vocab_sizes", "unicode_form", "lowercase", "lowercase_rules"})
    options |= {"temperature": None, "shares": {}, "code_apart": recipe.tells_code_apart}
    phrases = recipe.with_options(phrases.model_dump(include={"name", "summary", "method"}))
    return [phrases, unigram.with_options(options)]


def reworded(message: str) -> str:
    """The library's message, with the forms' labels in place of the names of options."""
    return in_form_words(message).replace("`--gold`", f"“{_GOLD_LABEL}”")


def with_form_advice(notes: Sequence[str], fold: str) -> tuple[str, ...]:
    """The note about translations ends in advice for the command line. A form has a tick in its `fold`."""
    advice = f"To learn from both, open “{fold}”, and tick “{OPTIONS['train_on_translations'].label}”."
    return tuple(
        f"{note.rpartition('. ')[0]}. {advice}" if note.startswith(ONLY_THE_LANGUAGE) else note for note in notes
    )


class _RecipeFields:
    """A widget for each option, which a model card's recipe or an uploaded one can fill in."""

    def __init__(self, page: Page, goal: gr.Radio, fold: str) -> None:
        """`goal` holds the method. A card's recipe leaves it as it is."""
        # The bundled recipes of other methods are answers to the tab's question, and not cards.
        recipes = {name: load_recipe(name) for name in recipe_names()}
        cards = {name: form_values(recipe) for name, recipe in recipes.items() if recipe.method == "bpe"}
        initial = cards[_NO_CARD]
        initial["vocab_sizes"] = ""
        widgets = {"vocab_sizes": _option_widget("vocab_sizes", "")}
        with gr.Accordion(fold, open=False):
            self._card = gr.Dropdown(
                [("None" if name == _NO_CARD else name, name) for name in cards],
                value=_NO_CARD,
                label="Start from a model card's recipe",
                info="It fills in the options below.",
                filterable=False,
                elem_id="recipe",
            )
            upload = upload_button("recipe-file", "Fill in from a recipe.yaml…", _MOST_RECIPE_MB, multiple=False)
            status = output("recipe-status")
            self._made_with = output("recipe-made-with")
            widgets |= _option_groups(initial)
        self.inputs = {**widgets, "method": goal}

        self._filled = gr.Textbox(_NO_CARD, visible=False)
        page.remembered.update(recipe_card=self._card, recipe_filled=self._filled)
        filled_in = [self._filled, *widgets.values()]
        # This runs in the browser, so that Train can never be pressed between the choice and the filling in.
        in_order = {card: [values[name] for name in widgets] for card, values in cards.items()}
        fill_in = _FILL_IN.replace("FORMS", json.dumps(in_order))
        in_browser([after_update([self._card.change]).then], fill_in, [self._card, *filled_in], filled_in)
        outputs = [self._card, goal, self._made_with, *filled_in]
        page.on_upload(upload.upload, self._from_file, {}, outputs, status=status)

    def _from_file(self, visit: Visit, event: gr.EventData) -> Updates:
        with visit.workspace.reading_uploads(event.paths[:1]) as (path,):
            recipe = visit.in_worker("reading", partial(read_recipe, path), "Reading the recipe")
        updates: Updates = {self._card: _NO_CARD, self._filled: _NO_CARD, self._made_with: ""}
        if needs := " and ".join(STEERING[name] for name in recipe.made_with):
            text = f"{path.name} was made with {needs}, which it does not hold. Give the same again."
            updates[self._made_with] = to_html(Caution(text))
        return updates | {self.inputs[name]: value for name, value in form_values(recipe).items()}


def _option_groups(initial: Values) -> dict[str, Any]:
    """Under each heading, a row of what is typed or chosen, and then the ticks, which a row would squeeze."""
    groups: dict[str, list[str]] = {}
    for name, option in OPTIONS.items():
        if name not in ("vocab_sizes", "method"):  # These two stand above the fold.
            groups.setdefault(option.group, []).append(name)
    widgets: dict[str, Any] = {}
    for number, (group, names) in enumerate(groups.items()):
        output(f"recipe-group-{number}", value=to_html(Heading(group)))
        ticks = [name for name in names if isinstance(initial[name], bool)]
        with gr.Row():
            widgets |= {name: _option_widget(name, initial[name]) for name in names if name not in ticks}
        widgets |= {name: _option_widget(name, initial[name]) for name in ticks}
        if group == OPTIONS["method"].group:
            widgets["unigram"] = gr.Checkbox(label=_UNIGRAM_LABEL, elem_id="recipe-unigram")
    return widgets


def _option_widget(name: str, value: str | bool) -> Any:
    option = OPTIONS[name]
    shared: dict[str, Any] = {
        "label": option.label,
        "info": option.help or None,
        "elem_id": f"recipe-{name}",
        "interactive": True,
        "min_width": 270,
    }
    if isinstance(value, bool):
        return gr.Checkbox(value, **shared)
    if option.choices:
        return gr.Dropdown([(title, choice) for choice, title in option.choices.items()], value=value, **shared)
    if name == "vocab_sizes":
        return gr.Textbox(value, placeholder="Try several, and recommend one", max_lines=1, **shared)
    return gr.Textbox(value, lines=2 if name == "chat_template" else 1, **shared)


class _GoldInput:
    """Words cut into morphemes: typed, uploaded, or else taken from the corpus's own tiers."""

    def __init__(self, page: Page) -> None:
        self._text = gr.Textbox(
            label=_GOLD_LABEL,
            info="One word a line, with | between its parts. Leave it empty if your corpus has a tier of morphemes.",
            placeholder="yewwi|-t|-id",
            lines=4,
            max_lines=8,
            elem_id="train-gold",
        )
        self._file_token = gr.Textbox("", visible=False)
        upload = upload_button("train-gold-file", "Upload a file…", page.services.limits.corpus_mb, multiple=False)
        status = output("train-gold-status")
        hyphen = gr.Checkbox(label="Hyphens mark boundaries, as in Leipzig glosses", container=False)
        self.inputs = {"gold": self._text, "gold_file": self._file_token, "hyphen": hyphen}
        outputs = [self._text, self._file_token]
        page.on_upload(upload.upload, self._from_file, {}, outputs, status=status)

    @staticmethod
    def read(visit: Visit, corpus: Inputs, values: Values) -> tuple[Gold | None, GoldFiles | None]:
        """The gold, and the file that it came from, unless it has been edited since."""
        text = values["gold"] or ""
        hyphen = values["hyphen"]
        check_count(f"“{_GOLD_LABEL}”", len(text), visit.limits.text_characters, "characters")
        kept = visit.workspace.find(values["gold_file"])
        files = GoldFiles(kept.files if kept else (), hyphen)
        of_file = partial(read_gold, files.paths, hyphen=hyphen)
        if _STANDS_FOR_A_FILE in text:
            if len(text.strip().splitlines()) > 1:
                raise OptionError(
                    f"“{_GOLD_LABEL}” holds both a long file and typed words. "
                    "Add the words to the file and upload it again, or delete the line that names it."
                )
            if kept is None:
                gone = "Your file of cut words is no longer here, so upload it again."
                raise CorpusError(f"{gone} {visit.keeping_note()}")
            return visit.in_worker("reading", of_file, "Reading the cut words"), files
        if not text.strip():
            of_tiers = partial(gold_of_corpus, corpus, hyphen=hyphen)
            return visit.in_worker("reading", of_tiers, "Looking for morphemes"), GoldFiles((), hyphen)
        typed = parse_gold(text, hyphen=hyphen)
        with suppress(CorpusError):
            if kept and (uploaded := visit.in_worker("reading", of_file, "Reading the cut words")).words == typed.words:
                return uploaded, files
        return typed, None

    def _from_file(self, visit: Visit, event: gr.EventData) -> Updates:
        with visit.workspace.new_folder() as folder:
            (path,) = visit.workspace.uploads.take(event.paths[:1], folder)
            text = visit.in_worker("reading", partial(gold_text, path, visit.limits.corpus_mb), "Reading the file")
        kept = visit.workspace.add_export("training gold", path, is_upload=True)
        shown = text if len(text) <= visit.limits.text_characters else _STANDS_FOR_A_FILE + path.name
        return {self._text: shown, self._file_token: kept.token}


def _typed(values: Values, name: str) -> str:
    return str(values.get(name) or "").strip()
