"""What the pipeline gives: an `Outcome` for the run, which holds a `Made` for each tokenizer that it wrote."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Generic, TypeVar, cast

from ..comparing.comparison import Comparison
from ..output.blocks import Cuts
from ..tokenizer.handle import Tokenizer
from ..tokenizer.llama_cpp import LlamaCppVerdict
from .advice import Recommendation, SizeTrial
from .bits import BitsTable
from .checks import Check, NotRun
from .fairness import Fairness
from .model_shape import ModelShape
from .partition import TextSummary
from .recipe import Recipe
from .request import Evidence, NewToken
from .review import Review
from .weights.quality import ModelQuality, Tuning

WARNING = "Warning: "
"""A note that starts with this is a warning."""

GGUF_FILE = "model.gguf"

Probes = Mapping[str, tuple[tuple[str, ...], int]]
"""Each probe word's pieces, and its number of tokens."""


@dataclass(frozen=True)
class Made:
    """A tokenizer that was trained or adapted, with its scores, its checks and its folder."""

    tokenizer: Tokenizer
    folder: Path
    corpus: tuple[TextSummary, ...]
    comparison: Comparison | None
    """Its scores on held-out text, beside other tokenizers. None when nothing was held out."""
    checks: tuple[Check, ...]
    notes: tuple[str, ...]
    stats: Mapping[str, object] = field(repr=False, compare=False)
    """What the folder's stats.json holds."""
    checks_not_run: tuple[NotRun, ...] = field(default=(), kw_only=True)

    recipe: Recipe = field(default=Recipe(), repr=False, compare=False, kw_only=True)

    # These four are internal: they are what the views need beyond the fields above.
    model_type: str = field(default="", repr=False, kw_only=True)
    trial: SizeTrial = field(default=SizeTrial(0, None, 0, 0), repr=False, kw_only=True)
    evidence: tuple[Evidence, ...] = field(default=(), repr=False, compare=False, kw_only=True)
    cuts: tuple[Cuts, ...] = field(default=(), repr=False, compare=False, kw_only=True)
    """A few of the corpus's words as cut. They are the user's own text, so they go into no file."""

    @property
    def passed(self) -> bool:
        """False if a check failed. The folder is then only for finding the cause."""
        return all(check.passed for check in self.checks)

    @property
    def warnings(self) -> tuple[str, ...]:
        """What is amiss, short of a failed check."""
        warnings = [check.detail for check in self.checks if check.warning]
        warnings += [note.removeprefix(WARNING) for note in self.notes if note.startswith(WARNING)]
        return (*warnings, *(self.comparison.warnings if self.comparison else ()))

    @property
    def failure(self) -> str:
        """The headline of a result that has not `passed`."""
        causes = " ".join(f"{check.name}: {check.detail}" for check in self.checks if not check.passed)
        return f"{self.tokenizer.label} failed a check, and is not fit for use. {causes}"


@dataclass(frozen=True)
class Trained(Made):
    """A trained tokenizer of one size. Its `notes` are about that size alone."""

    asked_size: int
    size: int
    embedding_share: float
    probes: Probes
    llama_cpp: LlamaCppVerdict
    fairness: Fairness | None
    model: ModelShape = field(repr=False)
    """The model that `embedding_share` is for. It is internal."""
    review: Review = field(default_factory=Review, repr=False, compare=False, kw_only=True)
    """The corrections that could not be kept, the words to check next, and what changed."""

    @property
    def bits_per_character(self) -> float | None:
        """The n-gram model's, on held-out text. Where it is None, `stats["bits"]["reason"]` says why."""
        return cast(float | None, self.stats["bits_per_character"])


@dataclass(frozen=True)
class Adapted(Made):
    """A tokenizer that was made from another, its base."""

    comparison: Comparison
    """Its scores beside the base's, on held-out text and on English."""
    base: Tokenizer
    size: int
    method_label: str
    """The name of this tokenizer's rows in `comparison`."""
    id_map: Mapping[int, int] | None = field(repr=False, compare=False)
    """If it was pruned: from the id of each kept token in the base to its id now."""
    model_loader: str | None = field(repr=False)
    """The class of transformers that loads the model in the folder, if one was written. It is internal."""
    model_task: str | None = field(default=None, repr=False, kw_only=True)
    """How that model goes on training, for the README. It is internal."""
    model_quality: ModelQuality | None = field(default=None, compare=False, kw_only=True)
    """That model beside the base. If it could not be run, this is None and a note says why."""
    run: "Outcome[Made] | None" = field(default=None, repr=False, compare=False, kw_only=True)
    """The whole run, which `write_paper` describes. It is internal."""

    @property
    def gguf(self) -> Path | None:
        """The file for llama.cpp, if one was written."""
        return self.folder / GGUF_FILE if "gguf" in self.stats else None


@dataclass(frozen=True)
class Extension(Adapted):
    """A base with new tokens."""

    method: str
    new_tokens: tuple[NewToken, ...]
    token_tensors: frozenset[str] = field(default=frozenset(), repr=False, kw_only=True)
    """The model's tensors that have a row for each token. It is internal."""
    tuning: Tuning | None = field(default=None, compare=False, kw_only=True)

    # These two are internal: they are what the methods paragraph needs of the request.
    donor: str = field(default="", repr=False, kw_only=True)
    """The label of a donor that the user named."""
    named_tokens: int = field(default=0, repr=False, kw_only=True)
    """How many words and special tokens the user named."""


@dataclass(frozen=True)
class Pruning(Adapted):
    """A base with fewer tokens."""

    id_map: Mapping[int, int] = field(repr=False, compare=False)


Result_co = TypeVar("Result_co", bound=Made, covariant=True)


@dataclass(frozen=True)
class Outcome(Generic[Result_co]):
    """Everything that one run made."""

    recipe: Recipe
    """That of the `featured` result."""
    corpus: tuple[TextSummary, ...]
    results: tuple[Result_co, ...]
    """One for each recipe and size: the recipes in the order given, and the smallest size first."""
    comparison: Comparison | None
    """Their scores on held-out text, beside the baselines. None when nothing was held out."""
    notes: tuple[str, ...]
    """The notes that are about the whole run."""
    recommended: Recommendation | None
    """None unless several were made, and one of them passed its checks."""
    baselines: tuple[str, ...] = ()
    """Their names in `comparison`, which also has other methods' tokenizers, such as plain BPE."""
    baseline_notes: tuple[str, ...] = ()
    """Notes from loading the baselines, such as that one was left out. They are not written to the folders."""
    bits: BitsTable | None = field(default=None, repr=False)
    """Bits per character for the tokenizers of `comparison`. None if they were adapted, or nothing was held out."""
    neural: BitsTable | None = field(default=None, repr=False)
    """The same by the neural judge, if it was asked for."""

    # These are internal: they are what the views need beyond the fields above.
    sizes: Mapping[str, int] = field(default_factory=dict, repr=False)
    domains: tuple[str, ...] = field(default=(), repr=False)
    has_test: bool = field(default=False, repr=False)
    has_parallel: bool = field(default=False, repr=False)

    @property
    def recipes(self) -> tuple[Recipe, ...]:
        return tuple({result.recipe.name: result.recipe for result in self.results}.values())

    @property
    def featured(self) -> Result_co:
        """The recommended result, or else the first."""
        picked = (self.recommended.recipe or "", self.recommended.size) if self.recommended else None
        for result in self.results:
            if result.passed and (result.trial.recipe, result.trial.size) == picked:
                return result
        return self.results[0]


@dataclass(frozen=True)
class Training(Outcome[Trained]):
    """The outcome of `train`."""

    results: tuple[Trained, ...]
