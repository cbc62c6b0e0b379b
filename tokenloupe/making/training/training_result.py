"""What training gives."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ...comparing.comparison import Comparison
from ...tokenizer.llama_cpp import LlamaCppVerdict
from ..made import Evidence, Made
from ..model_shape import ModelShape
from ..partition import TextSummary
from ..recipe import Recipe
from ..size_advice import Recommendation, SizeTrial
from .fairness import Fairness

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
