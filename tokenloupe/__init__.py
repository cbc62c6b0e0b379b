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
    from .linguistics.gold import Gold, GoldWord, Unusable, load_gold, parse_gold
    from .linguistics.morphemes import MorphemeScore, WordCuts, score_morphemes
    from .linguistics.segmenting import Segmented, segment
    from .making.advice import Recommendation
    from .making.api import extend, prune, train
    from .making.bits import Bits, BitsTable, NeuralModel
    from .making.checks import Check, NotRun
    from .making.fairness import Fairness, LanguageCost
    from .making.paper import write_paper
    from .making.partition import TextSummary
    from .making.pinning import NotKept
    from .making.recipe import Recipe
    from .making.request import NewToken
    from .making.result import Extension, Made, Pruning, Trained, Training
    from .making.review import ChangedWord, Changes, ListedWord, Review
    from .making.weights.quality import LanguageQuality, ModelFigures, ModelQuality, Tuning
    from .splitting.segments import Segment, Split, split
    from .text.languages import Language
    from .tokenizer.engine import Token
    from .tokenizer.handle import Origin, Tokenizer
    from .tokenizer.llama_cpp import LlamaCppVerdict
    from .tokenizer.loading import build_tokenizer, load_tokenizer

__all__ = [
    "Bits",
    "BitsTable",
    "ChangedWord",
    "Changes",
    "Check",
    "Comparison",
    "Corpus",
    "Extension",
    "Fairness",
    "Gold",
    "GoldWord",
    "Inequality",
    "Language",
    "LanguageCost",
    "LanguageQuality",
    "ListedWord",
    "LlamaCppVerdict",
    "Made",
    "ModelFigures",
    "ModelQuality",
    "MorphemeScore",
    "NeuralModel",
    "NewToken",
    "NotKept",
    "NotRun",
    "Origin",
    "Placement",
    "Pruning",
    "Recipe",
    "Recommendation",
    "Review",
    "Row",
    "Segment",
    "Segmented",
    "Split",
    "TextSummary",
    "Token",
    "Tokenizer",
    "TokenloupeError",
    "Trained",
    "Training",
    "Tuning",
    "Unusable",
    "WordCuts",
    "__version__",
    "build_tokenizer",
    "compare",
    "extend",
    "load_corpus",
    "load_gold",
    "load_tokenizer",
    "parse_gold",
    "prune",
    "score_morphemes",
    "segment",
    "split",
    "train",
    "write_paper",
]

# Imported on first use, so that a command or a worker pays only for what it runs.
_HOMES = {
    "Bits": ".making.bits",
    "BitsTable": ".making.bits",
    "ChangedWord": ".making.review",
    "Changes": ".making.review",
    "Check": ".making.checks",
    "Comparison": ".comparing.comparison",
    "Corpus": ".corpora.corpus",
    "Extension": ".making.result",
    "Fairness": ".making.fairness",
    "Gold": ".linguistics.gold",
    "GoldWord": ".linguistics.gold",
    "Inequality": ".comparing.comparison",
    "Language": ".text.languages",
    "LanguageCost": ".making.fairness",
    "LanguageQuality": ".making.weights.quality",
    "ListedWord": ".making.review",
    "LlamaCppVerdict": ".tokenizer.llama_cpp",
    "Made": ".making.result",
    "ModelFigures": ".making.weights.quality",
    "ModelQuality": ".making.weights.quality",
    "MorphemeScore": ".linguistics.morphemes",
    "NeuralModel": ".making.bits",
    "NewToken": ".making.request",
    "NotKept": ".making.pinning",
    "NotRun": ".making.checks",
    "Origin": ".tokenizer.handle",
    "Placement": ".corpora.corpus",
    "Pruning": ".making.result",
    "Recipe": ".making.recipe",
    "Recommendation": ".making.advice",
    "Review": ".making.review",
    "Row": ".comparing.comparison",
    "Segment": ".splitting.segments",
    "Segmented": ".linguistics.segmenting",
    "Split": ".splitting.segments",
    "TextSummary": ".making.partition",
    "Token": ".tokenizer.engine",
    "Tokenizer": ".tokenizer.handle",
    "Trained": ".making.result",
    "Training": ".making.result",
    "Tuning": ".making.weights.quality",
    "Unusable": ".linguistics.gold",
    "WordCuts": ".linguistics.morphemes",
    "build_tokenizer": ".tokenizer.loading",
    "compare": ".comparing.compare",
    "extend": ".making.api",
    "load_corpus": ".corpora.loading",
    "load_gold": ".linguistics.gold",
    "load_tokenizer": ".tokenizer.loading",
    "parse_gold": ".linguistics.gold",
    "prune": ".making.api",
    "score_morphemes": ".linguistics.morphemes",
    "segment": ".linguistics.segmenting",
    "split": ".splitting.segments",
    "train": ".making.api",
    "write_paper": ".making.paper",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tokenloupe' has no attribute {name!r}")
        module = import_module(_HOMES[name], __name__)
        return getattr(module, name)
