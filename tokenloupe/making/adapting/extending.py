"""Give a model's tokenizer new tokens for a language."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

from ...corpora.choices import Choices, listed, parse_header
from ...corpora.inputs import CorpusLike, Inputs, PathLike
from ...errors import OptionError
from ...executor import ThisProcess
from ...tokenizer.handle import Tokenizer
from ..recipe import Recipe
from .adapting_request import AdaptingRequest
from .adapting_run import run_adapting
from .extension_result import Extension


def extend(
    base: Tokenizer,
    files: CorpusLike,
    out: PathLike,
    *,
    add: int | Sequence[int],
    method: str = "continued",
    donor: Tokenizer | None = None,
    test: CorpusLike = (),
    holdout: float = 0.1,
    languages: Sequence[str] = (),
    column: str | Sequence[str] | None = None,
    keep: int | None = None,
    words: Sequence[str] = (),
    special_tokens: Sequence[str] = (),
    model: bool = False,
    encoding: str | None = None,
    header: int | str | None = None,
    aligned: bool = False,
    drop_duplicates: bool = False,
) -> Extension:
    """Give `base` up to `add` new tokens for the language of `files`, and write the result to `out`.

    Every old token keeps its id, unless `keep` prunes the result to that size. `model` also writes the base's model.
    Several numbers in `add` write `out/<number>/` for each, and the recommended one is returned.
    """
    counts = list(add) if isinstance(add, Sequence) else [add]
    if not counts:
        raise OptionError("Add at least 1 token.")
    if isinstance(words, str) or isinstance(special_tokens, str):
        raise OptionError("`words` and `special_tokens` each take a list of texts.")
    choices = Choices(listed(column), encoding, listed(languages), drop_duplicates, parse_header(header), aligned)
    request = AdaptingRequest(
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
    )
    adapting = run_adapting(request, ThisProcess())
    extension = cast(Extension, adapting.best)
    if adapting.recommended:
        return replace(extension, notes=(adapting.recommended.reason, *extension.notes))
    return extension
