"""What pruning gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..comparing.comparison import Comparison
from ..tokenizer.handle import Tokenizer
from ..tokenizer.llama_cpp import LlamaCppVerdict
from .fairness import Fairness
from .made import Evidence, Made
from .partition import TextSummary
from .recipe import Recipe
from .size_advice import ModelShape, Recommendation, SizeTrial

# MERGED What training gives.


Probes = Mapping[str, tuple[tuple[str, ...], int]]
"""Each probe word's pieces, and its number of tokens."""


@dataclass(frozen=True)
class Trained(Made):
    """The tokenizer of one size. Its `notes` are about that size alone."""

    asked_size: int
    size: int
    embedding_share: float
    probes: Probes
    llama_cpp: LlamaCppVerdict
    fairness: Fairness | None
    # These two are internal. Their figures are in `stats`.
    trial: SizeTrial = field(repr=False)
    evidence: tuple[Evidence, ...] = field(repr=False, compare=False)


@dataclass(frozen=True)
class Training:
    recipe: Recipe
    corpus: tuple[TextSummary, ...]
    results: tuple[Trained, ...]
    """The smallest first."""
    comparison: Comparison | None
    """On held-out text, beside the baselines. None when nothing was held out."""
    notes: tuple[str, ...]
    model: ModelShape = field(repr=False)
    """What the embedding shares are for. Internal."""
    recommended: Recommendation | None
    """None unless several sizes were trained, and one of them passed its checks."""
    baselines: tuple[str, ...] = ()
    """Their names in `comparison`, which also has plain BPE where the method is another."""
    baseline_notes: tuple[str, ...] = ()
    """From loading the baselines, such as that one was left out. They are not written to the folders."""
    has_test: bool = field(default=False, repr=False)
    """Whether `comparison` is on the user's own test. Internal."""

    @property
    def featured(self) -> Trained:
        """The recommended size, or else the first."""
        for result in self.results:
            if self.recommended and result.passed and result.trial.size == self.recommended.size:
                return result
        return self.results[0]


# MERGED What extending gives.


@dataclass(frozen=True)
class NewToken:
    id: int
    token: str
    base_ids: tuple[int, ...]
    """The base's pieces for the same text, by their ids in the base. Their embeddings give the new one its start."""


@dataclass(frozen=True)
class Extension(Made):
    comparison: Comparison
    """Beside the base, on held-out text and on English."""
    base: Tokenizer
    method: str
    method_label: str
    """The name of this tokenizer's rows in `comparison`."""
    new_tokens: tuple[NewToken, ...]
    id_map: Mapping[int, int] | None = field(default=None, repr=False, compare=False)
    """If it was pruned too: from the id of each kept token in the base to its id now."""


# MERGED What pruning gives.


@dataclass(frozen=True)
class Pruning(Made):
    comparison: Comparison
    """Beside the base, on held-out text and on English."""
    base: Tokenizer
    id_map: Mapping[int, int] = field(repr=False, compare=False)
    """From the id of each kept token in the base to its id now."""
