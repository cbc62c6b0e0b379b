"""See how tokenizers cut a text, what each language costs, and train a better one.

The names here are the public API. Every module beneath is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import TokenloupeError
from .version import __version__

if TYPE_CHECKING:
    from .comparing.compare import compare
    from .comparing.comparison import Comparison, Inequality, Row
    from .corpora.corpus import Corpus, Placement
    from .corpora.loading import load_corpus
    from .making.advice import Recommendation
    from .making.checks import Check
    from .making.fairness import Fairness, LanguageCost
    from .making.partition import TextSummary
    from .making.pipeline import extend, prune, train
    from .making.recipe import Recipe
    from .making.request import NewToken
    from .making.result import Extension, Made, Pruning, Trained, Training
    from .splitting.segments import Segment, Split, split
    from .text.languages import Language
    from .tokenizer.engine import Token
    from .tokenizer.handle import Origin, Tokenizer
    from .tokenizer.llama_cpp import LlamaCppVerdict
    from .tokenizer.loading import build_tokenizer, load_tokenizer

__all__ = [
    "Check",
    "Comparison",
    "Corpus",
    "Extension",
    "Fairness",
    "Inequality",
    "Language",
    "LanguageCost",
    "LlamaCppVerdict",
    "Made",
    "NewToken",
    "Origin",
    "Placement",
    "Pruning",
    "Recipe",
    "Recommendation",
    "Row",
    "Segment",
    "Split",
    "TextSummary",
    "Token",
    "Tokenizer",
    "TokenloupeError",
    "Trained",
    "Training",
    "__version__",
    "build_tokenizer",
    "compare",
    "extend",
    "load_corpus",
    "load_tokenizer",
    "prune",
    "split",
    "train",
]

# Imported on first use, so that a command or a worker pays only for what it runs.
_HOMES = {
    "Check": ".making.checks",
    "Comparison": ".comparing.comparison",
    "Corpus": ".corpora.corpus",
    "Extension": ".making.result",
    "Fairness": ".making.fairness",
    "Inequality": ".comparing.comparison",
    "Language": ".text.languages",
    "LanguageCost": ".making.fairness",
    "LlamaCppVerdict": ".tokenizer.llama_cpp",
    "Made": ".making.result",
    "NewToken": ".making.request",
    "Origin": ".tokenizer.handle",
    "Placement": ".corpora.corpus",
    "Pruning": ".making.result",
    "Recipe": ".making.recipe",
    "Recommendation": ".making.advice",
    "Row": ".comparing.comparison",
    "Segment": ".splitting.segments",
    "Split": ".splitting.segments",
    "TextSummary": ".making.partition",
    "Token": ".tokenizer.engine",
    "Tokenizer": ".tokenizer.handle",
    "Trained": ".making.result",
    "Training": ".making.result",
    "build_tokenizer": ".tokenizer.loading",
    "compare": ".comparing.compare",
    "extend": ".making.pipeline",
    "load_corpus": ".corpora.loading",
    "load_tokenizer": ".tokenizer.loading",
    "prune": ".making.pipeline",
    "split": ".splitting.segments",
    "train": ".making.pipeline",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tokenloupe' has no attribute {name!r}")
        module = import_module(_HOMES[name], __name__)
        return getattr(module, name)
