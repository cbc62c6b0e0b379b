"""See how tokenizers cut a text, what each language costs, and train a better one.

The names here are the public API. Every module beneath is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import TokenloupeError
from .version import __version__

if TYPE_CHECKING:
    from .corpora.load import load_corpus
    from .making import extend, train
    from .measures.compare import compare
    from .segments.split import split
    from .sources.in_code import build_tokenizer
    from .sources.load import load_tokenizer
    from .tokenizer.tokenizer import Tokenizer

__all__ = [
    "Tokenizer",
    "TokenloupeError",
    "__version__",
    "build_tokenizer",
    "compare",
    "extend",
    "load_corpus",
    "load_tokenizer",
    "split",
    "train",
]

# Imported on first use, so that a command or a worker pays only for what it runs.
_HOMES = {
    "Tokenizer": ".tokenizer.tokenizer",
    "build_tokenizer": ".sources.in_code",
    "compare": ".measures.compare",
    "extend": ".making",
    "load_corpus": ".corpora.load",
    "load_tokenizer": ".sources.load",
    "split": ".segments.split",
    "train": ".making",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'tokenloupe' has no attribute {name!r}")
        return getattr(import_module(_HOMES[name], __name__), name)
