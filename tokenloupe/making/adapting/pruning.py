"""Make a model's tokenizer smaller, keeping what some languages need."""

from collections.abc import Sequence
from pathlib import Path
from typing import cast

from ...corpora.choices import Choices, listed, parse_header
from ...corpora.inputs import CorpusLike, Inputs, PathLike
from ...executor import ThisProcess
from ...tokenizer.handle import Tokenizer
from ..recipe import Recipe
from .adapting_request import AdaptingRequest
from .adapting_run import run_adapting
from .pruning_result import Pruning


def prune(
    base: Tokenizer,
    files: CorpusLike,
    out: PathLike,
    *,
    keep: int,
    test: CorpusLike = (),
    holdout: float = 0.1,
    languages: Sequence[str] = (),
    column: str | Sequence[str] | None = None,
    model: bool = False,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
) -> Pruning:
    """Cut `base` down to `keep` tokens for the languages of `files`, and write the result to `out`.

    `model` also writes the base's model.
    """
    recipe = Recipe().with_options({"holdout": holdout})
    choices = Choices(listed(column), encoding, listed(languages), drop_duplicates, parse_header(header), aligned)
    inputs = Inputs.of(files, choices, test)
    request = AdaptingRequest(inputs, recipe, Path(out), "my-pruned", base, keep=keep, with_model=model)
    return cast(Pruning, run_adapting(request, ThisProcess()).best)
