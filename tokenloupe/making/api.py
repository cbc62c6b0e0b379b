"""`train`, `extend` and `prune` in Python. Like the commands and the page, each builds a `Request` and calls `make`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from ..corpora.gathering import PathLike
from ..corpora.loading import CorpusLike, Inputs, TestLike
from ..corpora.reading import Choices, listed, parse_header
from ..errors import OptionError
from ..tokenizer.handle import Tokenizer
from ..workers import ThisProcess
from .lineup import (
    load_recipes,
    name_for,
)
from .pipeline import check_request, make
from .recipe import Recipe
from .request import DEFAULT_EXTENDING_METHOD, JUDGES, GoldLike, Request, with_parallel_and_gold
from .result import Adapted, Extension, Made, Outcome, Pruning, Training


def train(
    files: CorpusLike,
    out: PathLike,
    *,
    vocab_size: int | Sequence[int] | None = None,
    recipe: PathLike | Sequence[PathLike] = "default",
    test: TestLike = (),
    save_split: PathLike | None = None,
    baselines: Sequence[Tokenizer] = (),
    languages: Sequence[str] = (),
    column: str | Sequence[str] | None = None,
    parallel: CorpusLike | None = None,
    gold: GoldLike | None = None,
    corrections: GoldLike | None = None,
    earlier: Tokenizer | None = None,
    words_to_check: int = 0,
    judge: str = JUDGES[0],
    hyphen: bool = False,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
    **options: Any,
) -> Training:
    """Train a tokenizer and write `out/<size>/` for each size. `options` override the recipe's.

    A list of recipes is a study, which writes `out/<recipe>/<size>/`. `test` may be a dict of domains, by name.
    `save_split` is a folder for the training, held-out and test text.
    `parallel` is the same text in each language: it guides the recipe `fair`, and gives any recipe premiums.
    `gold` is words cut into morphemes: the recipe `morphemes` learns from them, and any recipe is scored on them.
    With none, that recipe takes the corpus's own tier of morphemes. All files are read by the same options.
    `corrections` is words that any BPE must cut exactly so. Each result's `review` lists those that it cannot keep,
    up to `words_to_check` of the corpus's words, and what changed against an `earlier` tokenizer.
    `judge="neural"` has the advice follow small neural models, and not n-grams. It needs `tokenloupe[models]`.
    """
    if vocab_size is not None:
        options["vocab_sizes"] = vocab_size
    recipes = [loaded.with_options(options) for loaded in load_recipes(recipe)]
    choices = Choices(listed(column), encoding, listed(languages), drop_duplicates, parse_header(header), aligned)
    request = Request(Inputs.of(files, choices, test), recipes[0], Path(out), name_for(recipes), baselines=baselines)
    request = replace(request, further_recipes=recipes[1:], split_folder=Path(save_split) if save_split else None)
    request = with_parallel_and_gold(request, parallel, gold, hyphen=hyphen, corrections=corrections)
    request = replace(request, earlier=earlier, words_to_check=words_to_check, judge=judge)
    check_request(request)
    return Training(**vars(make(request, ThisProcess())))


def extend(
    base: Tokenizer,
    files: CorpusLike,
    out: PathLike,
    *,
    add: int | Sequence[int],
    method: str = DEFAULT_EXTENDING_METHOD,
    donor: Tokenizer | None = None,
    test: TestLike = (),
    save_split: PathLike | None = None,
    holdout: float = 0.1,
    languages: Sequence[str] = (),
    column: str | Sequence[str] | None = None,
    keep: int | None = None,
    words: Sequence[str] = (),
    special_tokens: Sequence[str] = (),
    model: bool = False,
    tune: float | None = None,
    gguf: PathLike | None = None,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
) -> Extension:
    """Give `base` up to `add` new tokens for the language of `files`, and write the result to `out`.

    Every old token keeps its id, unless `keep` prunes the result to that size. `model` also writes the base's model.
    `tune` then trains its new rows for that many seconds.
    `gguf` is the base's GGUF file, from which `out/model.gguf` is written for llama.cpp.
    Several numbers in `add` write `out/<number>/` for each, and the recommended one is returned.
    """
    counts = list(add) if isinstance(add, Sequence) else [add]
    if not counts:
        raise OptionError("Add at least 1 token.")
    if isinstance(words, str) or isinstance(special_tokens, str):
        raise OptionError("`words` and `special_tokens` each take a list of texts.")
    choices = Choices(listed(column), encoding, listed(languages), drop_duplicates, parse_header(header), aligned)
    request = Request(
        inputs=Inputs.of(files, choices, test),
        recipe=Recipe().with_options({"holdout": holdout}),
        out=Path(out),
        name="my-extended",
        base=base,
        add=counts,
        keep=keep,
        method=method,
        donor=donor,
        words=words,
        special_tokens=special_tokens,
        with_model=model,
        tune=tune,
        gguf=Path(gguf) if gguf else None,
        split_folder=Path(save_split) if save_split else None,
    )
    return cast(Extension, _featured_with_all_notes(make(request, ThisProcess())))


def prune(
    base: Tokenizer,
    files: CorpusLike,
    out: PathLike,
    *,
    keep: int,
    test: TestLike = (),
    save_split: PathLike | None = None,
    holdout: float = 0.1,
    languages: Sequence[str] = (),
    column: str | Sequence[str] | None = None,
    model: bool = False,
    gguf: PathLike | None = None,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
) -> Pruning:
    """Cut `base` down to `keep` tokens for the languages of `files`, and write the result to `out`.

    `model` also writes the base's model. `gguf` is the base's GGUF file, from which `out/model.gguf` is written.
    """
    recipe = Recipe().with_options({"holdout": holdout})
    choices = Choices(listed(column), encoding, listed(languages), drop_duplicates, parse_header(header), aligned)
    request = Request(
        Inputs.of(files, choices, test), recipe, Path(out), "my-pruned", base, keep=keep, with_model=model
    )
    request = replace(request, gguf=Path(gguf) if gguf else None, split_folder=Path(save_split) if save_split else None)
    return cast(Pruning, _featured_with_all_notes(make(request, ThisProcess())))


def _featured_with_all_notes(outcome: Outcome[Made]) -> Made:
    """`extend` and `prune` return one result, so it carries the advice and the run's notes too."""
    advice = [outcome.recommended.reason] if outcome.recommended else []
    featured = cast(Adapted, outcome.featured)
    return replace(featured, notes=(*advice, *featured.notes, *outcome.notes), run=outcome)
