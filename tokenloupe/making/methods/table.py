"""The methods of training, extending and pruning. A recipe's `method` and `--method` name a row of this table."""

from ...errors import OptionError
from ...tokenizer.handle import engine_of
from ..partition import Partition
from ..recipe import Recipe
from ..request import Request
from .base import Job, Method
from .bpe import PlainBPE
from .continued import ContinuedBPE
from .donor import DonorTokens
from .editing import Adaptation, check_can_be_adapted
from .extending import Extending
from .fair import FairBPE
from .morphemes import MorphemeBPE
from .phrases import PhraseBPE
from .pruning import PruningMethod
from .unigram import Unigram

METHODS: dict[str, type[Method]] = {
    "bpe": PlainBPE,
    "fair": FairBPE,
    "morphemes": MorphemeBPE,
    "phrases": PhraseBPE,
    "unigram": Unigram,
    "continued": ContinuedBPE,
    "donor": DonorTokens,
    "prune": PruningMethod,
}


def method_for(request: Request) -> Method:
    """The method that `request` asks for, ready to propose. What it cannot do is refused before any text is read."""
    if request.corrections and (request.base or method_of(request.recipe) is Unigram):
        raise OptionError("Corrections are kept only in training a BPE. Choose a recipe with another `method`.")
    if request.base is None:
        return method_of(request.recipe)(request)
    check_can_be_adapted(request.base)
    if not request.add:
        return METHODS["prune"](request)
    suitable = _able_to_extend(request)
    if not suitable:
        raise OptionError(
            f"{request.base.label} is a word-level BPE tokenizer. "
            "Of BPEs, only byte-level and SentencePiece-style can be extended."
        )
    if request.method not in suitable:
        names = ", ".join(suitable)
        raise OptionError(f"There is no method “{request.method}” for {request.base.label}. Choose from: {names}.")
    return suitable[request.method](request)


def methods_for(job: Job) -> dict[str, type[Method]]:
    return {name: method for name, method in METHODS.items() if method.job == job}


def method_of(recipe: Recipe) -> type[Method]:
    methods = methods_for("train")
    if recipe.method not in methods:
        raise OptionError(f"There is no training method “{recipe.method}”. Choose from: {', '.join(methods)}.")
    return methods[recipe.method]


def rivals_of(method: Method, corpus: Partition) -> list[Adaptation]:
    """The base as each other method would extend it, to be scored beside a single, unpruned extension."""
    request = method.request
    if not isinstance(method, Extending) or request.is_sweep or request.keep is not None:
        return []
    return [method.rival(other, corpus) for other in _able_to_extend(request).values() if other is not type(method)]


def _able_to_extend(request: Request) -> dict[str, type[Extending]]:
    base = engine_of(request.required_base)
    return {name: method for name, method in METHODS.items() if issubclass(method, Extending) and method.suits(base)}
