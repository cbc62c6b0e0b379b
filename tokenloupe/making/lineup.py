"""The recipes of a run, each made ready to learn. A study has several, which share one reading and one partition.

Their scores compare only if each saw the same text, so they must agree on how it is read and held out. Each recipe then
gets a `Request` of its own, which is what a run with that recipe alone would be. So every folder rebuilds by itself.
"""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from ..corpora.gathering import PathLike
from ..corpora.reading import Text
from ..errors import CorpusError, OptionError
from .advice import sensible_sizes
from .methods.base import Method, fallback_tokens, starting_symbols
from .methods.table import method_for, method_of
from .partition import Partition, is_code, parts_of
from .provenance import with_steering_noted
from .recipe import Recipe, load_recipe
from .request import Request
from .words import count_words, digraph_merges, with_lowercase_rules

_READING_OPTIONS = (
    *("train_on_translations", "documents", "min_document_characters", "max_short_line_share"),
    *("short_line_characters", "balance_languages", "holdout", "seed"),
)
_UNNAMED = Recipe().name
_FOLDER_NAME = re.compile(r"\w[\w .+-]{0,59}(?<![ .])")


@dataclass(frozen=True)
class Entrant:
    """One recipe's method, with what was found in making it ready."""

    method: Method
    notes: Sequence[str] = ()
    lacking: Sequence[str] = ()
    """Warnings about the recipe that was given, and not about the one written, so no file has them."""


def load_recipes(names: PathLike | Sequence[PathLike]) -> list[Recipe]:
    """Each only once. Among several, a file that gives itself no name is called after the file."""
    given = [names] if isinstance(names, str | os.PathLike) else names
    listed = list(dict.fromkeys(os.fspath(name) for name in given))
    if not listed:
        raise OptionError("Choose at least one recipe.")
    recipes = list(map(load_recipe, listed))
    if len(recipes) == 1:
        return recipes
    return [
        recipe.with_options({"name": Path(name).stem}) if recipe.name == _UNNAMED else recipe
        for name, recipe in zip(listed, recipes, strict=True)
    ]


def name_for(recipes: Sequence[Recipe]) -> str:
    """What a command calls its tokenizers. A study adds each recipe's `stem_of` to it."""
    if len(recipes) > 1:
        return "my"
    return "my-default" if (recipes[0].name, recipes[0].method) == ("default", "bpe") else f"my-{stem_of(recipes[0])}"


def stem_of(recipe: Recipe) -> str:
    """“default” says nothing beside other methods, and would mislead if its method was changed."""
    return recipe.method if recipe.name == "default" else recipe.name


def method_title(recipe: Recipe) -> str:
    """The method's name in a table or a figure, with the recipe's where that tells more: “BPE (kabyle)”."""
    label = method_of(recipe).label
    title = label[0].upper() + label[1:]
    return title if stem_of(recipe) in (recipe.method, _UNNAMED) else f"{title} ({recipe.name})"


def requests_by_recipe(request: Request) -> list[Request]:
    """A study writes `out/RECIPE/SIZE`. Any other request is its own."""
    if not request.is_study:
        return [request]
    return [
        replace(
            request,
            recipe=recipe,
            further_recipes=(),
            out=request.out / recipe.name,
            name=f"{request.name}-{stem_of(recipe)}",
        )
        for recipe in request.recipes
    ]


def check_lineup(recipes: Sequence[Recipe]) -> None:
    first, *others = recipes
    if not others:
        return
    for recipe in recipes:
        if not _FOLDER_NAME.fullmatch(recipe.name):
            raise OptionError(f"A recipe's `name` names its folder in a study, and “{recipe.name}” cannot. Use a word.")
    for names in ([recipe.name for recipe in recipes], map(stem_of, recipes)):
        [(name, uses)] = Counter(map(str.casefold, names)).most_common(1)
        if uses > 1:
            raise OptionError(
                f"Two recipes are called “{name}”, so their results could not be told apart. "
                "Give each its own `name` in its file. An option that you set applies to every recipe."
            )
    for other in others:
        # Shares say which texts are languages, and so which are balanced.
        for option in (*_READING_OPTIONS, *(["shares"] if first.balance_languages else [])):
            if getattr(first, option) != getattr(other, option):
                ours, theirs = (str(recipe.as_form()[option]).lower() for recipe in (first, other))
                raise OptionError(
                    f"The recipes of a study must learn from the same text, but `{option}` is {ours or 'empty'} in "
                    f"{first.name} and {theirs or 'empty'} in {other.name}. Set it for all, as in `{option}={ours}`."
                )


def check_texts(recipes: Sequence[Recipe], texts: Sequence[Text]) -> None:
    """Recipes that differ on telling code apart still learn from the same documents, unless there is code."""
    apart = [recipe.name for recipe in recipes if recipe.tells_code_apart]
    if 0 < len(apart) < len(recipes) and (code := next(filter(is_code, texts), None)):
        raise OptionError(
            f"The recipes of a study must learn from the same text, but only {', '.join(apart)} would read "
            f"{code.file} as code. Set `code_apart=true` for all."
        )


def entrant_for(request: Request, parts: Partition, *, is_study: bool) -> Entrant:
    """The method of one recipe, with the casing rules and the sizes that suit the corpus."""
    recipe, notes = with_lowercase_rules(request.recipe, parts.texts)
    request = replace(request, recipe=recipe)
    if request.sweep_up_to:
        request = request.at_sizes(sensible_sizes(recipe, parts.training_characters, request.sweep_up_to))
    if is_study:
        request, size_notes = _within_reach(request, parts)
        notes += size_notes
    return replace(entrant_as_asked(request, is_study=is_study), notes=notes)


def entrant_as_asked(request: Request, *, is_study: bool) -> Entrant:
    """A refusal also names any input that the recipe was made with and now lacks, since that may be the cause."""
    noted, lacking = with_steering_noted(request)
    with errors_naming(request.recipe, is_study=is_study):
        try:
            return Entrant(method_for(noted), lacking=lacking)
        except OptionError as error:
            raise OptionError(" ".join([str(error), *lacking])) from None


def _within_reach(request: Request, parts: Partition) -> tuple[Request, list[str]]:
    """A study goes on without a size that cannot hold one recipe's alphabet, as long as that recipe has another."""
    recipe = request.recipe
    parts_of(parts.texts, recipe)  # It refuses a share of a text that the corpus lacks.
    symbols = set(starting_symbols(recipe, parts.texts))
    if recipe.method == "unigram" and recipe.style == "metaspace":  # It keeps every character that it sees.
        symbols.update("".join(count_words(recipe, parts.training_documents())))
    least = len(symbols) + len(fallback_tokens(recipe)) + len(digraph_merges(recipe)) + len(recipe.special_tokens)
    reachable = [size for size in request.sizes if size >= least]
    if not reachable or reachable == request.sizes:
        return request, []
    left_out = " or ".join(f"{size:,}" for size in request.sizes if size < least)
    note = f"It was not trained at {left_out}, since its single symbols and special tokens need {least:,} ids."
    return request.at_sizes(reachable), [note]


@contextmanager
def errors_naming(recipe: Recipe, *, is_study: bool) -> Iterator[None]:
    """In a study, a refusal says which recipe it is about."""
    try:
        yield
    except (OptionError, CorpusError) as error:
        if not is_study:
            raise
        raise type(error)(f"The recipe {recipe.name} cannot be trained. {error}") from None
