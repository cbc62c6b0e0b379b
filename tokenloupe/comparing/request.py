"""A comparison as it is asked for."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..corpora.corpus import Corpus
from ..tokenizer.handle import Tokenizer

DEFAULT_CONTEXT = 4096


@dataclass(frozen=True)
class CompareRequest:
    tokenizers: Sequence[Tokenizer]
    corpus: Corpus
    languages: Sequence[str] | None = None
    """Codes or names. None leaves the choice to the corpus."""
    reference: str | None = None
    baselines: Sequence[str] = ()
    """Names of tokenizers. Savings are against the first of them that could be counted."""
    context: int = DEFAULT_CONTEXT
    detailed: bool = False
