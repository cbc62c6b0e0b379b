"""The Train tab's form for adapting a model's tokenizer: extending it, pruning it, or both."""

import json
import re
import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from dataclasses import field as dataclass_field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

import gradio as gr

from tokenloupe.comparing.counting import tally
from tokenloupe.corpora.corpus import Corpus
from tokenloupe.corpora.loading import Inputs
from tokenloupe.errors import CorpusError, OptionError, TokenizerError
from tokenloupe.limits import check_count
from tokenloupe.linguistics.gold import Gold, gold_of_corpus, gold_text, parse_gold
from tokenloupe.making.adapting_request import DEFAULT_METHOD, AdaptingRequest, parse_counts, parse_final_size
from tokenloupe.making.adapting_run import Adapting, check_adapting, run_adapting
from tokenloupe.making.adapting_views import adapting_details, adapting_headline
from tokenloupe.making.made import Made
from tokenloupe.making.methods.extending import EXTENDING_METHODS
from tokenloupe.making.methods.training_methods import TRAINING_METHODS, method_of
from tokenloupe.making.recipe import Recipe, load_recipe, read_recipe, recipe_names
from tokenloupe.making.result import Training
from tokenloupe.making.training_request import TrainingRequest
from tokenloupe.making.training_run import check_training, run_training
from tokenloupe.making.training_views import sweep_chart, training_details, training_headline
from tokenloupe.output.html import notes_html
from tokenloupe.progress import append_to, run_reporting
from tokenloupe.tokenizer.export import zip_path
from tokenloupe.tokenizer.handle import Tokenizer
from tokenloupe.workers import ThisProcess

from ..visit import BackgroundJob, Selection, Updates, Visit
from ..widgets.corpus_bar import CorpusChoice
from ..widgets.events import after_update, in_browser, show_by_choice
from ..widgets.frame import Page, output, upload_button
from ..widgets.picker import catalog_choices, tokenizer_choices
from ..workspace import OwnTokenizer

# MERGED Making a tokenizer as a background job, whichever form asked for it.


TAB = "train"

T = TypeVar("T")
Values = dict[str, Any]
"""A form's values, by the names of its `inputs`."""


@dataclass(frozen=True)
class Outcome:
    made: Sequence[Made]
    headline: str
    details: str
    """This and the headline are HTML."""
    figure: object = None
    recommended: Made | None = None


@dataclass(frozen=True)
class Order(Generic[T]):
    work: Callable[[], T]
    """Runs in a worker."""
    present: Callable[[T], Outcome]


class MakingForm(Protocol):
    title: str
    activity: str
    """As in "Training was cancelled"."""
    button: gr.Button
    inputs: dict[str, Any]

    def corpus_options(self, values: Values) -> Recipe:
        """A recipe with the options that decide what is learned from, and what is held out."""

    def order(self, visit: Visit, inputs: Inputs, out: Path, specs: list[str], values: Values) -> Order[Any]:
        """Raises at once for what cannot work. `specs`, and `values["corpus"]`, are chosen at the top of the page."""


def make_in_background(order: Order[Any], out: Path, source: str, job: BackgroundJob) -> Outcome:
    """`out` lies in a folder of the workspace's. `source` names the corpus."""
    visit = job.visit
    with visit.workspace.filling(out.parent):
        job.log = out.with_name("progress")
        work = partial(run_reporting, order.work, partial(append_to, job.log))
        outcome = order.present(visit.in_worker("training", work, job.what))
        visit.check()
    # The outcome says which checks failed. Such a tokenizer cannot be chosen, downloaded or published.
    for made in outcome.made:
        if not made.passed:
            shutil.rmtree(made.folder, ignore_errors=True)
    tokenizers = [_own(made, source) for made in outcome.made if made.passed]
    if outcome.recommended:  # Selecting every size would crowd the other tabs, and fill the picker in three runs.
        for tokenizer in tokenizers:
            tokenizer.chosen_at_once = tokenizer.folder == outcome.recommended.folder
    visit.workspace.add(*tokenizers)
    return outcome


def _own(made: Made, source: str) -> OwnTokenizer:
    name = made.tokenizer.name
    archive = zip_path(made.folder).rename(made.folder / f"{name}.zip")
    return OwnTokenizer(
        name=name,
        description=f"Made from {source}",
        folder=made.folder,
        files=[archive],
        tokenizer=made.tokenizer,
        exported=made.folder,
        was_made_here=True,
    )


# MERGED The Train tab's field for each option of a recipe, and the way between their values and a `Recipe`.


@dataclass(frozen=True)
class Field:
    kind: Any
    label: str
    info: str | None = None
    more: Mapping[str, Any] = dataclass_field(default_factory=dict)


def _choice(label: str, titles: Mapping[str, str], info: str | None = None) -> Field:
    return Field(gr.Dropdown, label, info, {"choices": [(title, value) for value, title in titles.items()]})


def _whole_number(label: str, info: str) -> Field:
    return Field(gr.Number, label, info, {"precision": 0})


GOALS = {
    "bpe": "A good all-rounder",
    "fair": "Fair between languages",
    "morphemes": "Follows morphemes",
    "phrases": "Fewest tokens",
}
"""By the method that each stands for."""
SIZES = Field(
    gr.Textbox,
    "Vocabulary size",
    "Or several to compare, such as 4000, 8000.",
    {"placeholder": "Try several, and recommend one", "max_lines": 1},
)
GOLD_LABEL = "Words cut into morphemes"

_SPLITS = {
    "words": "Whole words, any script",
    "letters": "Words, with dividers such as ་ apart",
    "punctuation": "At punctuation, not hyphens",
    "gpt2": "As GPT-2",
    "llama3": "As Llama 3",
    "qwen2": "As Qwen 2",
    "o200k": "As GPT-4o (o200k)",
}
_STYLES = {"byte_level": "Bytes (loses nothing)", "metaspace": "Characters (Metaspace)"}
_LOWERCASE_RULES = {
    "auto": "By the corpus's languages",
    "unicode": "Unicode's (I → i)",
    "turkic": "Turkish (I → ı, İ → i)",
    "mixed": "Mixed (I → i, İ → i)",
}
_STEERING = {"lengths": "Held-out text and usual lengths", "declaration": "The Declaration (less fair)"}
_DOCUMENTS = {"line": "Each line", "paragraph": "Between empty lines", "file": "Each file"}
OPTION_ROWS = [
    {
        "name": Field(gr.Textbox, "Name"),
        "summary": Field(gr.Textbox, "Description", more={"scale": 3}),
    },
    {
        "style": _choice("Smallest pieces", _STYLES),
        "split": _choice("Words are split", _SPLITS),
        "unicode_form": _choice("Unicode normalisation", {form: form for form in ("none", "NFC", "NFD", "NFKC")}),
    },
    {
        "lowercase": Field(gr.Checkbox, "Lowercase"),
        "lowercase_rules": _choice("Rules for lowercase", _LOWERCASE_RULES),
        "prefix_space": Field(gr.Checkbox, "Treat the first word like the rest"),
        "byte_fallback": Field(gr.Checkbox, "Spell unseen characters as bytes"),
    },
    {
        "single_digits": Field(gr.Checkbox, "Each digit is a token"),
        "unigram": Field(gr.Checkbox, "Unigram instead of BPE"),
        "balance_languages": Field(gr.Checkbox, "Equal documents per language"),
        "code_apart": Field(gr.Checkbox, "Code is no language"),
    },
    {
        "steering": _choice("Fair training steers by", _STEERING, "If there is no long parallel text."),
        "guard_phrases": Field(gr.Checkbox, "Keep addresses and repeated lines out of phrases"),
        "hold_back_gold": Field(gr.Checkbox, "Do not learn from held-out cut words"),
        "train_on_translations": Field(gr.Checkbox, "Learn from a fieldwork file's translations too"),
    },
    {
        "digraphs": Field(gr.Textbox, "Digraphs", "Never cut, such as ch dh ny."),
        "alphabet": Field(gr.Textbox, "Guaranteed alphabet", "A language's name or code. For Characters only."),
        "extra_letters": Field(gr.Textbox, "Extra letters", "Single characters, guaranteed too."),
    },
    {
        "temperature": Field(gr.Textbox, "Temperature", "Above 1, small languages count for more."),
        "shares": Field(gr.Textbox, "Shares", "Of a file or language, as in code=5%, maths=2%."),
        "min_frequency": _whole_number("Minimum frequency", "Rarer pairs are not learned."),
    },
    {
        "documents": _choice("A document is", _DOCUMENTS, "In a table, it is a cell."),
        "min_document_characters": _whole_number("Shortest document", "In characters."),
        "max_short_line_share": Field(gr.Number, "Most short lines", "A share: 1 keeps lists.", {"step": 0.1}),
        "short_line_characters": _whole_number("A short line is under", "In characters."),
    },
    {
        "holdout": Field(gr.Number, "Held-out share", "For scoring. 0 trains on everything.", {"step": 0.05}),
        "seed": _whole_number("Seed", "Chooses the held-out part."),
        "probe_words": Field(gr.Textbox, "Probe words", "Shown cut at each size."),
    },
    {
        "special_tokens": Field(gr.Textbox, "Special tokens", "With spaces between."),
        "roles": Field(gr.Textbox, "Their roles", "bos, eos, unk, pad or mask, as in eos=TOKEN."),
        "first_special_id": Field(gr.Textbox, "Id of the first", "Empty puts them at 0."),
        "max_length": Field(gr.Textbox, "Model's maximum length", "In tokens. May be empty."),
    },
    {
        "embedding_model": Field(gr.Textbox, "Hub model", "For the embedding share, as owner/name."),
        "embedding_width": _whole_number("Model width", "If no Hub model is named."),
        "other_parameters": _whole_number("Other parameters", "If no Hub model is named."),
    },
    {"chat_template": Field(gr.Textbox, "Chat template", "In Jinja. May be empty.", {"lines": 2})},
]

# A recipe with one of these names is renamed when its method changes.
_NAMES_BY_METHOD = {method: method for method in TRAINING_METHODS} | {"bpe": "default"}
_LISTS = ("special_tokens", "probe_words", "digraphs")
_TEXTS = ("name", "summary", "extra_letters")
_OPTIONAL = ("alphabet", "chat_template", "first_special_id", "max_length", "temperature", "embedding_model")


def in_form_words(message: str) -> str:
    """The library names an option as a recipe does, in backticks. The page has labels for them."""
    labels = {"vocab_sizes": SIZES.label, "--gold": GOLD_LABEL}
    for row in OPTION_ROWS:
        labels |= {option: own_field.label for option, own_field in row.items()}

    def label(mention: re.Match[str]) -> str:
        option, _, _ = mention[1].partition(".")
        if option in labels:
            return f"“{labels[option]}”"
        return mention[0]

    return re.sub(r"`([^`]+)`", label, message.removeprefix("The recipe: "))


def form_values(recipe: Recipe) -> Values:
    method_of(recipe)  # A method that the form cannot show must not pass for another.
    values = recipe.model_dump(exclude={"version"})
    for option in _LISTS:
        values[option] = _as_typed(values[option], " ".join(values[option]), r"\s")
    for option in _OPTIONAL:
        values[option] = "" if values[option] is None else str(values[option])
    values["roles"] = _as_typed(recipe.roles, _pairs(recipe.roles, " "), r"\s")
    values["shares"] = _as_typed(recipe.shares, _pairs(recipe.shares, ", "), "[=:,;]")
    values["vocab_sizes"] = ", ".join(map(str, recipe.vocab_sizes))
    values["unigram"] = recipe.method == "unigram"
    if values["unigram"]:
        values["method"] = "bpe"
    return values


def _pairs(values: Mapping[Any, object], between: str) -> str:
    return between.join(f"{name}={value}" for name, value in values.items())


def _as_typed(value: Any, typed: str, separators: str) -> str:
    """`typed`, or JSON where an entry holds a character that would be read back as a separator."""
    entries = [*value, *value.values()] if isinstance(value, Mapping) else value
    if any(re.search(separators, str(entry)) for entry in entries):
        return json.dumps(value, ensure_ascii=False)
    return typed


def recipe_of(values: Values) -> Recipe:
    """`values` may be those of only some fields. An empty size leaves the default."""
    options = {option: _option_value(option, value) for option, value in values.items()}
    if options.pop("unigram", False):
        if options["method"] != "bpe":
            goal = GOALS[values["method"]]
            raise OptionError(f"“{goal}” needs BPE. Untick `unigram`.")
        options["method"] = "unigram"
    if not options.get("vocab_sizes"):
        options.pop("vocab_sizes", None)
    recipe = Recipe().with_options(options)
    method_of(recipe)
    if recipe.name not in _NAMES_BY_METHOD.values():
        return recipe
    name = _NAMES_BY_METHOD[recipe.method]
    if name == recipe.name:
        return recipe
    summary = load_recipe(name).summary if recipe.method in GOALS else ""
    return recipe.with_options({"name": name, "summary": summary})


def _option_value(option: str, value: Any) -> object:
    if option in _TEXTS:
        return value or ""
    if option in _OPTIONAL:
        return value if (value or "").strip() else None
    if option not in (*_LISTS, "roles", "shares", "vocab_sizes"):
        return value
    text = (value or "").strip()
    if text.startswith(('["', '{"')):
        with suppress(ValueError, RecursionError):
            return json.loads(text)
    if option == "roles":
        return {role: token for role, _, token in (pair.partition("=") for pair in text.split())}
    if option in ("special_tokens", "probe_words"):
        return text.split()
    return text


# MERGED The part of the Train tab that stands for a recipe: the size, and folded away, the cards' recipes and all
# MERGED options.


_NO_CARD = "default"
_MOST_RECIPE_MB = 1
# A reload restores the recipe's name too, which must not fill in the form again. Sizes that were typed stay.
_FILL_IN = """(name, filled, sizes, ...rest) => {
    const forms = FORMS;
    const [newSizes, ...newRest] = forms[name];
    if (name === filled) return [name, ...[sizes, ...rest].map(() => ({ __type__: "update" }))];
    const wereTyped = sizes && sizes !== forms[filled]?.[0];
    return [name, wereTyped ? sizes : newSizes, ...newRest];
}"""


class RecipeForm:
    def __init__(self, page: Page, goal: gr.Radio) -> None:
        """`goal` holds the method. A card's recipe leaves it as it is."""
        forms = _bundled_forms()
        self._initial = forms[_NO_CARD]
        self.fields: dict[str, Any] = {}
        self._add("vocab_sizes", SIZES)
        with gr.Accordion("The cards' recipes, and all options", open=False):
            self._card = gr.Dropdown(
                [("None", _NO_CARD), *((name, name) for name in forms if name != _NO_CARD)],
                value=_NO_CARD,
                label="Start from a model card's recipe",
                info="It fills in the options below.",
                filterable=False,
                elem_id="recipe",
            )
            upload = upload_button("recipe-file", "Fill in from a recipe.yaml…", _MOST_RECIPE_MB, multiple=False)
            status = output("recipe-status")
            for row in OPTION_ROWS:
                with gr.Row():
                    for option, field in row.items():
                        self._add(option, field)

        self._filled = gr.Textbox(_NO_CARD, visible=False)
        page.remembered.update(recipe_card=self._card, recipe_filled=self._filled)
        filled_in = [self._filled, *self.fields.values()]
        # In the browser, so that Train can never be pressed between the choice and the filling in.
        in_order = {name: [values[option] for option in self.fields] for name, values in forms.items()}
        fill_in = _FILL_IN.replace("FORMS", json.dumps(in_order))
        in_browser([after_update([self._card.change]).then], fill_in, [self._card, *filled_in], filled_in)

        self.fields["method"] = goal
        outputs = [self._card, goal, *filled_in]
        page.events.task(upload.upload, self._from_file, {}, outputs, status=status, with_data=True)

    def _from_file(self, visit: Visit, event: gr.EventData) -> Updates:
        with visit.workspace.new_folder() as folder:
            (path,) = visit.take_uploads(event.paths[:1], folder)
            recipe = visit.in_worker("reading", partial(read_recipe, path), "Reading the recipe")
        shutil.rmtree(folder)
        updates: Updates = {self._card: _NO_CARD, self._filled: _NO_CARD}
        for option, value in form_values(recipe).items():
            updates[self.fields[option]] = value
        return updates

    def _add(self, option: str, field: Field) -> None:
        self.fields[option] = field.kind(
            value=self._initial[option],
            label=field.label,
            info=field.info,
            elem_id=f"recipe-{option}",
            interactive=True,
            min_width=220,
            **field.more,
        )


def _bundled_forms() -> dict[str, Values]:
    """The default recipe and the cards'. The other recipes are answers to the tab's question."""
    forms = {}
    for name in recipe_names():
        recipe = load_recipe(name)
        if recipe.method == "bpe":
            forms[name] = form_values(recipe)
    forms[_NO_CARD]["vocab_sizes"] = ""
    return forms


# MERGED The Train tab's words cut into morphemes: typed, uploaded, or in the corpus's own tiers.


_STANDS_FOR_A_FILE = "# Your file is too long to show here, but all of it is used: "


class GoldInput:
    def __init__(self, page: Page) -> None:
        self._text = gr.Textbox(
            label=GOLD_LABEL,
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
        page.events.task(upload.upload, self._from_file, {}, outputs, status=status, with_data=True)

    def _from_file(self, visit: Visit, event: gr.EventData) -> Updates:
        with visit.workspace.new_folder() as folder:
            (path,) = visit.take_uploads(event.paths[:1], folder)
            text = visit.in_worker("reading", partial(gold_text, path, visit.limits.corpus_mb), "Reading the file")
        if len(text) <= visit.limits.text_characters:
            shutil.rmtree(folder)
            return {self._text: text, self._file_token: ""}
        kept = visit.workspace.add_export("training gold", path)
        return {self._text: _STANDS_FOR_A_FILE + path.name, self._file_token: kept.token}


def read_gold(visit: Visit, corpus: Inputs, values: Values) -> Gold | None:
    text = values["gold"] or ""
    check_count(f"“{GOLD_LABEL}”", len(text), visit.limits.text_characters, "characters")
    if text.startswith(_STANDS_FOR_A_FILE):
        kept = visit.workspace.find(values["gold_file"])
        if kept is None:
            raise CorpusError(f"Your file of cut words is no longer here, so upload it again. {visit.keeping_note()}")
        work = partial(_of_file, kept.files[0], values["hyphen"])
        return visit.in_worker("reading", work, "Reading the cut words")
    if text.strip():
        return parse_gold(text, hyphen=values["hyphen"])
    return visit.in_worker("reading", partial(gold_of_corpus, corpus, hyphen=values["hyphen"]), "Looking for morphemes")


def _of_file(path: Path, hyphen: bool) -> Gold:
    return parse_gold(gold_text(path), hyphen=hyphen)


# MERGED The Train tab's form for a new tokenizer: one question, and the input that its answer needs.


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
        return Order(partial(run_training, request, ThisProcess()), partial(_training_form_present, baselines))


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


def _training_form_present(baselines: Selection, training: Training) -> Outcome:
    figure = None
    if training.comparison and len(training.results) > 1:
        figure = sweep_chart(training, training.comparison, baselines.colours)
    headline = training_headline(training) + notes_html(baselines.notes)
    featured = training.featured if training.recommended else None
    return Outcome(training.results, headline, training_details(training), figure, featured)


# MERGED The Train tab's form for adapting a model's tokenizer: extending it, pruning it, or both.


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
        return Order(partial(run_adapting, request, ThisProcess()), partial(_adapting_form_present, request))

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


def _adapting_form_present(request: AdaptingRequest, adapting: Adapting) -> Outcome:
    return Outcome(adapting.results, adapting_headline(adapting), adapting_details(request, adapting))
