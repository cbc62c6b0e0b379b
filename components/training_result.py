"""What the Train tab last made, and what was asked of it. It is plain data, so that a project can hold it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tokenloupe.output.blocks import Block
from tokenloupe.output.paper import Paper


@dataclass(frozen=True)
class Asked:
    """All that the visitor had chosen. It tells whether a result still answers the page."""

    corpus: str
    corpus_edition: str
    test: str
    test_edition: str
    mode: str
    values: dict[str, Any]


@dataclass(frozen=True)
class TrainingResult:
    asked: Asked
    tokens: Sequence[str]
    """Those of the workspace's items for the tokenizers that passed their checks."""
    recommended: str | None
    """The name of the tokenizer to pick, if there are several."""
    failed: Sequence[str]
    """The names of the tokenizers that failed a check, and were not kept."""
    summary: Sequence[Block]
    details: Sequence[Block]
    words: Sequence[tuple[str, frozenset[int], int]] = ()
    """The words to check, each with its cuts and its count."""
    checked: str = ""
    """The name of the tokenizer whose cuts those are."""
    checked_size: int = 0
    corrections: Sequence[tuple[str, frozenset[int]]] = ()
    """The corrected words that it was trained with, each with its cuts."""
    paper: Paper | None = None
