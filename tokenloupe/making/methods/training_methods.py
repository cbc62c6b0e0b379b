"""The ways to train a tokenizer. A new one is a file beside this, and a row here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ...errors import OptionError
from ..partition import Partition
from ..recipe import Recipe
from ..training_request import Candidate, TrainingRequest
from . import bpe, fair, morphemes, phrases, unigram
from .bpe import check_bpe_sizes


@dataclass(frozen=True)
class TrainingMethod:
    label: str
    """As in "A … tokenizer"."""
    check: Callable[[TrainingRequest], None]
    """Refuses what can be refused before the corpus is read."""
    train: Callable[[TrainingRequest, Partition], Iterable[Candidate]]
    """Gives a candidate for each of the request's sizes, the smallest first."""


# By the name that a recipe's `method` gives.
TRAINING_METHODS = {
    "bpe": TrainingMethod("BPE", check_bpe_sizes, bpe.train),
    "fair": TrainingMethod("language-fair BPE", check_bpe_sizes, fair.train),
    "morphemes": TrainingMethod("morpheme-following BPE", morphemes.check, morphemes.train),
    "phrases": TrainingMethod("phrase-spanning BPE", phrases.check, phrases.train),
    "unigram": TrainingMethod("Unigram", unigram.check, unigram.train),
}


def method_of(recipe: Recipe) -> TrainingMethod:
    if recipe.method not in TRAINING_METHODS:
        names = ", ".join(TRAINING_METHODS)
        raise OptionError(f"There is no training method “{recipe.method}”. Choose from: {names}.")
    return TRAINING_METHODS[recipe.method]
