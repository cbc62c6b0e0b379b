"""The result of a comparison: a row for each tokenizer and language, and how unequal each tokenizer's costs are.

The fields of `Row` and `Inequality` are the JSON keys, and docs/measures.md defines them.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ..bootstrap import Interval
from ..corpora.corpus import Corpus
from ..text.languages import Language
from ..tokenizer.handle import Tokenizer

Verdict = Literal["best", "too close to call"]

DEFAULT_CONTEXT = 4096


@dataclass(frozen=True)
class CompareRequest:
    """A comparison as it is asked for."""

    tokenizers: Sequence[Tokenizer]
    corpus: Corpus
    languages: Sequence[str] | None = None
    """Codes or names. None leaves the choice to the corpus."""
    reference: str | None = None
    baselines: Sequence[str] = ()
    """Names of tokenizers. Savings are against the first of them that could be counted."""
    context: int = DEFAULT_CONTEXT
    detailed: bool = False


@dataclass(frozen=True)
class Row:
    """One tokenizer on one language.

    Each measure has a field here, named for its key. The order is released, so a new field goes at the end.
    """

    tokenizer: str
    language: str
    tokens: int
    characters: int
    words: int | None
    chars_per_token: float | None
    chars_per_token_interval: Interval | None
    bytes_per_token: float | None
    tokens_per_word: float | None
    tokens_per_word_interval: Interval | None
    whole_words: float | None
    premium: float | None
    premium_interval: Interval | None
    saving: float | None
    saving_interval: Interval | None
    words_per_context: float | None
    lost_characters: int
    lost_share: float
    round_trip_rate: float | None
    vocabulary_used: float
    renyi_efficiency: float | None
    rankable: bool
    premium_rankable: bool
    """False also when the tokenizer loses the reference language."""
    saving_rankable: bool
    """False also when the baseline tokenizer loses this language."""
    rank: int | None
    verdict: Verdict | None
    too_close_to: tuple[str, ...]
    joined_punctuation: float | None = None
    cut_characters: float | None = None
    trained_on: bool = False
    """The tokenizer learned from this text, so it takes no rank."""
    premium_assumed: bool = False
    """Only equal line counts suggest that this text translates the reference language's."""


@dataclass(frozen=True)
class Inequality:
    """The Gini coefficient of one tokenizer's premiums. It is None unless two or more languages all have one."""

    tokenizer: str
    gini: float | None
    rankable: bool
    assumed: bool = False
    """Whether any of those premiums rests on an alignment that could not be checked."""


@dataclass(frozen=True)
class Comparison:
    signature: str
    rows: tuple[Row, ...]
    inequality: tuple[Inequality, ...]
    languages: tuple[Language, ...]
    labels: Mapping[str, str]
    """From each tokenizer's name to its label, in the order asked for."""
    reference: Language | None
    baseline: str | None
    context: int
    notes: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    """Those of the notes that undo a figure, such as that a tokenizer was trained on the text."""
    alignment_notes: tuple[str, ...] = ()
    """Those of the notes that say why a premium is missing or assumed."""
    reference_codes: frozenset[str] = frozenset()
    """The texts that premiums are against: that of `reference`, and its counterpart in each further table."""

    # These three are internal: they are what a paper needs beyond the fields above.
    corpus: str = field(default="", repr=False, kw_only=True)
    versions: Mapping[str, str] = field(default_factory=dict, repr=False, kw_only=True)
    """By tokenizer name."""
    lowest_premiums: frozenset[tuple[str, str]] = field(default=frozenset(), repr=False, kw_only=True)
    """The tokenizer and language of each language's lowest premium, and of its ties by the paired test."""

    def of_language(self, code: str) -> list[Row]:
        return [row for row in self.rows if row.language == code]

    def of_tokenizer(self, name: str) -> list[Row]:
        return [row for row in self.rows if row.tokenizer == name]

    def language_names(self) -> dict[str, str]:
        """By code. A name is followed by its code only where two texts share it."""
        uses = Counter(language.name for language in self.languages)
        return {each.code: each.title if uses[each.name] > 1 else each.name for each in self.languages}


def gini(costs: Sequence[float]) -> float:
    """0 when every cost is equal; towards 1 when one dwarfs the rest. For 1 and 3 it is 0.25."""
    count = len(costs)
    weighted = sum((2 * rank - count + 1) * cost for rank, cost in enumerate(sorted(costs)))
    return weighted / (count * sum(costs))
