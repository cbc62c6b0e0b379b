"""The Train tab's field for each option of a recipe, and the way between their values and a `Recipe`."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import gradio as gr

from tokenloupe.errors import OptionError
from tokenloupe.making.recipe import Recipe, load_recipe
from tokenloupe.making.training.training_methods import TRAINING_METHODS, method_of

from .making_job import Values


@dataclass(frozen=True)
class Field:
    kind: Any
    label: str
    info: str | None = None
    more: Mapping[str, Any] = field(default_factory=dict)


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
