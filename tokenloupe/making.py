"""Training and extending from start to finish: users' files in, a folder that is fit to publish out."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from .corpora.load import locate
from .corpora.reader import Text, read_texts, with_languages
from .linguistics.spelling import check_spelling
from .render.bundle import bundle_extension, bundle_training
from .render.spelling import KINDS
from .tokenizer.tokenizer import Tokenizer
from .training.extend import Extension, Method, extend_texts
from .training.partition import TextSummary, partition
from .training.recipe import Recipe, load_recipe
from .training.train import Training, train_texts

PathLike = str | os.PathLike[str]
_HINT_TEXTS, _HINT_CHARACTERS = 12, 300_000


@dataclass(frozen=True)
class Inputs:
    """The files to learn from. Picklable, so that a worker does the reading."""

    files: Sequence[Path]
    test_files: Sequence[Path] = ()
    languages: Sequence[str] = ()
    column: str | None = None
    max_mb: int | None = None
    fallback_language: str | None = None
    """For the texts whose names say none."""

    def read(self) -> tuple[list[Text], list[Text], list[str]]:
        texts, notes = read_texts(self.files, column=self.column, max_mb=self.max_mb)
        tests = read_texts(self.test_files, column=self.column, max_mb=self.max_mb)[0] if self.test_files else []
        texts = _named_if_unknown(with_languages(texts, self.languages), self.fallback_language)
        return texts, _named_if_unknown(tests, self.languages[0] if len(self.languages) == 1 else None), notes


def _named_if_unknown(texts: list[Text], language: str | None) -> list[Text]:
    return [
        with_languages([text], [language])[0] if language and text.language.code == text.language.name else text
        for text in texts
    ]


def inputs_from(
    files: PathLike | Sequence[PathLike],
    test: Sequence[PathLike],
    languages: Sequence[str],
    column: str | None,
) -> Inputs:
    files = [files] if isinstance(files, str | os.PathLike) else files
    return Inputs([locate(each) for each in files], [locate(each) for each in test], languages, column)


def summarise_inputs(inputs: Inputs, recipe: Recipe) -> tuple[tuple[TextSummary, ...], list[str]]:
    texts, tests, notes = inputs.read()
    return partition(texts, tests, recipe).summaries, notes


def spelling_hint(inputs: Inputs) -> str | None:
    """A quick look at the start of each text, before training learns its slips."""
    reports = [check_spelling(text, [], most_characters=_HINT_CHARACTERS) for text in inputs.read()[0][:_HINT_TEXTS]]
    slips = [each.slip for report in reports for each in report.findings if each.slip.replacement is not None]
    kinds = ", ".join(dict.fromkeys(KINDS[slip.kind] for slip in slips))
    return f"The corpus has spelling slips that a tokenizer would learn: {kinds}." if slips else None


def make_tokenizer(inputs: Inputs, recipe: Recipe, out: Path, baselines: Sequence[Tokenizer], name: str) -> Training:
    texts, tests, notes = inputs.read()
    training = train_texts(texts, tests, recipe, out, baselines, name)
    training = replace(training, notes=(*training.notes, *notes))
    bundle_training(training)
    return training


def make_extension(
    inputs: Inputs,
    recipe: Recipe,
    out: Path,
    base: Tokenizer,
    add: int,
    method: Method,
    donor: Tokenizer | None,
    name: str,
) -> Extension:
    texts, tests, notes = inputs.read()
    extension = extend_texts(base, texts, tests, recipe, add, method, donor, out, name)
    extension = replace(extension, notes=(*extension.notes, *notes))
    bundle_extension(extension)
    return extension


def train(
    files: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    vocab_size: int | Sequence[int] | None = None,
    recipe: PathLike = "default",
    test: Sequence[PathLike] = (),
    baselines: Sequence[Tokenizer] = (),
    languages: Sequence[str] = (),
    column: str | None = None,
    **options: Any,
) -> Training:
    """Train a BPE and write `out/<size>/` for each size. `options` override the recipe's."""
    if vocab_size is not None:
        options["vocab_sizes"] = [vocab_size] if isinstance(vocab_size, int) else vocab_size
    chosen = load_recipe(os.fspath(recipe)).with_options(options)
    return make_tokenizer(
        inputs_from(files, test, languages, column), chosen, Path(out), baselines, f"my-{chosen.name}"
    )


def extend(
    base: Tokenizer,
    files: PathLike | Sequence[PathLike],
    out: PathLike,
    *,
    add: int,
    method: Method = "continued",
    donor: Tokenizer | None = None,
    test: Sequence[PathLike] = (),
    holdout: float = 0.1,
    languages: Sequence[str] = (),
    column: str | None = None,
) -> Extension:
    """Give `base` up to `add` new tokens for the language of `files`, and write the result to `out`."""
    recipe = Recipe().with_options({"holdout": holdout})
    inputs = inputs_from(files, test, languages, column)
    return make_extension(inputs, recipe, Path(out), base, add, method, donor, "my-extended")
